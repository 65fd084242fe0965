package conformance

import (
	"bytes"
	"context"
	"math/big"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
)

// Texts and decimals are worked on as 64-bit numbers wherever those can stand for them.
// These tests draw values on both sides of every limit of that.

var orderings = []struct {
	call  func(context.Context, any, any) (volley.Column, error)
	holds func(order int) bool
}{
	{volley.Equal, func(order int) bool { return order == 0 }}, {volley.NotEqual, func(order int) bool { return order != 0 }},
	{volley.Less, func(order int) bool { return order < 0 }}, {volley.LessEqual, func(order int) bool { return order <= 0 }},
	{volley.Greater, func(order int) bool { return order > 0 }}, {volley.GreaterEqual, func(order int) bool { return order >= 0 }},
}

// rowwise returns a boolean for each row that neither side has a null in.
func rowwise(a, b [][]byte, holds func(a, b []byte) bool) model {
	want := model{boolean, make([][]byte, len(a))}
	for i := range a {
		if other := b[i%len(b)]; a[i] != nil && other != nil {
			want.rows[i] = boolRow(holds(a[i], other))
		}
	}
	return want
}

// alikeTexts differ from one stem in their length, and perhaps in one byte.
func (s *suite) alikeTexts(rows int, stem []byte) [][]byte {
	texts, nulls := make([][]byte, rows), sample.Pick(s.Source, 0, 10, 90)
	for i := range texts {
		if s.IntN(100) >= nulls {
			if texts[i] = append([]byte{}, stem[:s.IntN(len(stem)+1)]...); len(texts[i]) > 0 && s.IntN(2) == 0 {
				texts[i][s.IntN(len(texts[i]))] = sample.Pick[byte](s.Source, 0, 1, 0x80, 0xFF)
			}
		}
	}
	return texts
}

// textColumn has any layout, in sliced chunks, with junk after each inline text.
func (s *suite) textColumn(texts [][]byte) volley.Column {
	dtype := sample.Pick[arrow.DataType](s.Source, arrow.BinaryTypes.Binary, arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView)
	var chunks []arrow.Array
	for some := range slices.Chunk(texts, sample.Pick(s.Source, 50, 700, len(texts), len(texts))) {
		b, skipped := array.NewBuilder(memory.DefaultAllocator, dtype), s.IntN(10)
		b.AppendEmptyValues(skipped)
		for _, text := range some {
			if text == nil {
				b.AppendNull()
			} else {
				b.(interface{ Append([]byte) }).Append(text)
			}
		}
		whole := s.guarded(b.NewArray())
		for i := 0; dtype.ID() == arrow.BINARY_VIEW && i < len(some); i++ {
			if own := whole.Data().Buffers()[1].Bytes()[16*(skipped+i):][:16]; some[i] == nil {
				copy(own, s.Junk(16))
			} else if len(some[i]) < kernels.InlineBytes {
				copy(own[4+len(some[i]):], s.Junk(16))
			}
		}
		chunks = append(chunks, array.NewSlice(whole, int64(skipped), int64(whole.Len())))
	}
	return arrow.NewChunked(dtype, chunks)
}

func TestTextsThatAreNearlyAlike(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(60, func() {
			rows, stem := 1+s.Rows(sample.Pick(s.Source, 200, 5000)), s.Junk(sample.Pick(s.Source, 3, 9, 14, 40, 300))
			if s.IntN(3) == 0 {
				clear(stem)
			}
			a, b := s.alikeTexts(rows, stem), s.alikeTexts(rows, stem)
			left, right, one := s.textColumn(a), s.textColumn(b), stem[:s.IntN(len(stem)+1)]
			for _, op := range orderings {
				holds := func(a, b []byte) bool { return op.holds(bytes.Compare(a, b)) }
				got, err := op.call(s.ctx, left, right)
				s.expect(expectation{model: rowwise(a, b, holds)}, nil, got, err)
				got, err = op.call(s.ctx, left, one)
				s.expect(expectation{model: rowwise(a, [][]byte{one}, holds)}, nil, got, err)
			}

			set := slices.DeleteFunc(b[:min(rows, sample.Pick(s.Source, 5, 60))], func(text []byte) bool { return text == nil })
			got, err := volley.IsIn(s.ctx, left, set)
			s.expect(expectation{model: rowwise(a, a, func(a, _ []byte) bool {
				return slices.ContainsFunc(set, func(member []byte) bool { return bytes.Equal(a, member) })
			})}, nil, got, err)

			if valid := slices.DeleteFunc(a, func(text []byte) bool { return text == nil }); len(valid) > 0 {
				least, err := volley.Min(s.ctx, left)
				s.ok(err)
				greatest, err := volley.Max(s.ctx, left)
				s.ok(err)
				if !bytes.Equal(least.(scalar.BinaryScalar).Data(), slices.MinFunc(valid, bytes.Compare)) || !bytes.Equal(greatest.(scalar.BinaryScalar).Data(), slices.MaxFunc(valid, bytes.Compare)) {
					s.Fatalf("the extremes of %s are %q and %q", left.DataType(), least, greatest)
				}
			}
		})
	})
}

// decimals draws a column whose digits have up to some number of bits, and a few that have more.
func (s *suite) decimals(rows int) model {
	scale := int32(sample.Pick(s.Source, 0, 2, 2, 7))
	dtype := sample.Pick[arrow.DecimalType](s.Source, &arrow.Decimal32Type{Precision: 9, Scale: scale}, &arrow.Decimal64Type{Precision: 18, Scale: scale},
		&arrow.Decimal128Type{Precision: 15, Scale: scale}, &arrow.Decimal128Type{Precision: 30, Scale: scale}, &arrow.Decimal256Type{Precision: 30, Scale: scale})
	m, usual, limit := model{dtype, make([][]byte, rows)}, sample.Pick[uint](s.Source, 4, 20, 31, 53, 63), power(int(dtype.GetPrecision())).Num()
	for i := range m.rows {
		bits := usual + uint(sample.Pick(s.Source, 1, 12)*(s.IntN(1500)/1499))
		digits := new(big.Int).Rsh(new(big.Int).SetBytes(s.Junk(16)), 128-bits)
		if digits.Mod(digits, limit); s.IntN(10) > 0 {
			value, _ := kernels.Int256FromBig(digits)
			m.rows[i] = make([]byte, dtype.BitWidth()/8)
			value.NegateIf(s.IntN(2) == 0).Store(m.rows[i])
		}
	}
	return m
}

func power(digits int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil))
}

func valueOf(dtype arrow.DataType, row []byte) *big.Rat {
	value := new(big.Rat).SetInt(kernels.LoadInt256(row).Big())
	return value.Quo(value, power(int(dtype.(arrow.DecimalType).GetScale())))
}

// inDecimals returns the rows of a type that have these values, and which it cannot hold.
func inDecimals(dtype arrow.DataType, rows int, value func(row int) *big.Rat) expectation {
	want, t := expectation{model: model{dtype: dtype}}, dtype.(arrow.DecimalType)
	for i := range rows {
		exact := value(i)
		if exact == nil {
			want.add(nil, true)
			continue
		}
		digits, _ := kernels.Int256FromBig(exact.Mul(exact, power(int(t.GetScale()))).Num())
		row := make([]byte, t.BitWidth()/8)
		digits.Store(row)
		want.add(row, exact.IsInt() && exact.Abs(exact).Cmp(power(int(t.GetPrecision()))) < 0)
	}
	return want
}

func TestDecimalsAroundSixtyFourBits(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(40, func() {
			rows := 1 + s.Rows(sample.Pick(s.Source, 200, 200, 4500))
			a, b := s.decimals(rows), s.decimals(rows)
			left, right := s.hostColumn(a), s.hostColumn(b)
			op := sample.Pick(s.Source, orderings...)
			got, err := op.call(s.ctx, left, right)
			s.expect(expectation{model: rowwise(a.rows, b.rows, func(x, y []byte) bool { return op.holds(valueOf(a.dtype, x).Cmp(valueOf(b.dtype, y))) })}, nil, got, err)
			got, err = op.call(s.ctx, left, 0.125)
			s.expect(expectation{model: rowwise(a.rows, a.rows, func(x, _ []byte) bool { return op.holds(valueOf(a.dtype, x).Cmp(big.NewRat(1, 8))) })}, nil, got, err)

			each := func(dtype arrow.DataType, combine func(z, x, y *big.Rat) *big.Rat, others [][]byte) expectation {
				return inDecimals(dtype, rows, func(i int) *big.Rat {
					if a.rows[i] == nil || others[i] == nil {
						return nil
					}
					return combine(new(big.Rat), valueOf(a.dtype, a.rows[i]), valueOf(b.dtype, others[i]))
				})
			}
			for _, operator := range []struct {
				call    func(context.Context, any, any) (volley.Column, error)
				combine func(z, x, y *big.Rat) *big.Rat
			}{{volley.Add, (*big.Rat).Add}, {volley.Subtract, (*big.Rat).Sub}, {volley.Multiply, (*big.Rat).Mul}} {
				none, err := operator.call(s.ctx, s.array(model{dtype: a.dtype}), s.array(model{dtype: b.dtype}))
				s.ok(err)
				got, err := operator.call(s.ctx, left, right)
				s.expect(each(hold(s, none).DataType(), operator.combine, b.rows), arrow.ErrInvalid, got, err)
			}

			got, err = volley.Cast(s.ctx, left, b.dtype)
			s.expect(each(b.dtype, func(_, x, _ *big.Rat) *big.Rat { return x }, a.rows), arrow.ErrInvalid, got, err)
			floats, total := model{float64Type, make([][]byte, rows)}, new(big.Rat)
			var greatest *big.Rat
			for i, row := range a.rows {
				if row != nil {
					value := valueOf(a.dtype, row)
					nearest, _ := value.Float64()
					floats.rows[i] = arrow.GetBytes([]float64{nearest})
					if total.Add(total, value); greatest == nil || value.Cmp(greatest) > 0 {
						greatest = value
					}
				}
			}
			got, err = volley.Cast(s.ctx, left, float64Type)
			s.expect(expectation{model: floats}, nil, got, err)
			if greatest != nil {
				s.isWorth(total)(volley.Sum(s.ctx, left))
				s.isWorth(greatest)(volley.Max(s.ctx, left))
			}
		})
	})
}

func (s *suite) isWorth(want *big.Rat) func(scalar.Scalar, error) {
	return func(got scalar.Scalar, err error) {
		s.Helper()
		s.ok(err)
		var digits *big.Int
		switch got := got.(type) {
		case *scalar.Decimal32:
			digits = big.NewInt(int64(got.Value))
		case *scalar.Decimal64:
			digits = big.NewInt(int64(got.Value))
		case *scalar.Decimal128:
			digits = got.Value.BigInt()
		case *scalar.Decimal256:
			digits = got.Value.BigInt()
		}
		if value := new(big.Rat).SetFrac(digits, power(int(got.DataType().(arrow.DecimalType).GetScale())).Num()); value.Cmp(want) != 0 {
			s.Fatalf("got %s, want %s", value, want)
		}
	}
}
