package conformance

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

var text, largeText, textView = arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView

func dictionaryOf(values arrow.DataType) arrow.DataType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: values}
}

func decimal(precision, scale int32) arrow.DataType {
	if precision > 38 {
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

func timestamp(unit arrow.TimeUnit, zone string) arrow.DataType {
	return &arrow.TimestampType{Unit: unit, TimeZone: zone}
}

func structOf(name string, dtype arrow.DataType) arrow.DataType {
	return arrow.StructOf(arrow.Field{Name: name, Type: dtype, Nullable: true})
}

// gives is is for any layout.
func (s *suite) gives(dtype arrow.DataType, json string) func(volley.Column, error) {
	return func(got volley.Column, err error) {
		s.Helper()
		s.ok(err)
		s.hasRows(hold(s, got), err, dtype, s.rowsOf(s.json(dtype, json)))
	}
}

func TestCastsBetweenKindsOfType(t *testing.T) {
	half, date, uuid := arrow.FixedWidthTypes.Float16, arrow.FixedWidthTypes.Date32, extensions.NewUUIDType()
	const texts = `["a", null, "", "a", "longer than an inline view", "é"]`
	cases := []struct {
		from, to    arrow.DataType
		given, want string
		back        bool
	}{
		{text, int64Type, `["0", null, "-9223372036854775808", "42"]`, `[0, null, -9223372036854775808, 42]`, true},
		{textView, arrow.PrimitiveTypes.Uint8, `["255", null]`, `[255, null]`, true},
		{largeText, float64Type, `["0.1", null, "-2.5", "1e+300"]`, `[0.1, null, -2.5, 1e300]`, true},
		{text, boolean, `["true", "false", null]`, `[true, false, null]`, true},
		{text, decimal(10, 2), `["12.30", "-0.05", null]`, `["12.30", "-0.05", null]`, true},
		{text, date, `["1969-12-31", "2024-02-29"]`, `[-1, 19782]`, true},
		{text, arrow.FixedWidthTypes.Time32ms, `["01:00:00.250"]`, `[3600250]`, true},
		{text, timestamp(arrow.Second, ""), `["1970-01-02 00:00:01"]`, `[86401]`, true},
		{text, timestamp(arrow.Second, "UTC"), `["1970-01-02T01:00:00+01:00"]`, `[86400]`, false},
		{decimal(10, 2), decimal(50, 4), `["1.25", null, "-3"]`, `["1.25", null, "-3"]`, true},
		{decimal(10, 2), &arrow.Decimal32Type{Precision: 5, Scale: 1}, `["1.20", "-9999.90"]`, `["1.2", "-9999.9"]`, true},
		{decimal(10, 2), int32Type, `["12.00", "-7.00"]`, `[12, -7]`, true},
		{float64Type, decimal(10, 2), `[0.05, -1.1, null]`, `["0.05", "-1.10", null]`, true},
		{half, float64Type, `[1.5, null, 65504]`, `[1.5, null, 65504]`, true},
		{half, int32Type, `[2048, -3]`, `[2048, -3]`, true},
		{timestamp(arrow.Second, "UTC"), timestamp(arrow.Millisecond, "+09:00"), `[-1]`, `[-1000]`, true},
		{timestamp(arrow.Second, ""), date, `[-86400, 86400]`, `[-1, 1]`, false},
		{timestamp(arrow.Second, "-05:00"), date, `[-68400]`, `[-1]`, false},
		{timestamp(arrow.Second, "+09:00"), arrow.FixedWidthTypes.Time32s, `[-1]`, `[32399]`, false},
		{text, largeText, texts, texts, true},
		{text, textView, texts, texts, true},
		{largeText, arrow.BinaryTypes.BinaryView, `["a", null]`, `["YQ==", null]`, true},
		{text, &arrow.FixedSizeBinaryType{ByteWidth: 1}, `["a", null]`, `["YQ==", null]`, true},
		{text, dictionaryOf(text), texts, texts, true},
		{int64Type, dictionaryOf(text), `[7, null, 7]`, `["7", null, "7"]`, true},
		{arrow.RunEndEncodedOf(int32Type, text), largeText, `["a", "a", null, "b"]`, `["a", "a", null, "b"]`, false},
		{arrow.ListOf(text), arrow.LargeListOf(int32Type), `[["1", null], null, []]`, `[[1, null], null, []]`, true},
		{arrow.ListViewOf(int32Type), arrow.FixedSizeListOf(2, int64Type), `[[1, 2], null]`, `[[1, 2], null]`, true},
		{structOf("a", text), structOf("a", int32Type), `[{"a": "1"}, null]`, `[{"a": 1}, null]`, true},
		{arrow.MapOf(text, int32Type), arrow.MapOf(largeText, text), `[[{"key": "k", "value": 1}], null]`, `[[{"key": "k", "value": "1"}], null]`, true},
		{uuid, uuid.StorageType(), `["00000000-0000-0000-0000-000000000000", null]`, `["AAAAAAAAAAAAAAAAAAAAAA==", null]`, true},
		{arrow.Null, arrow.ListOf(text), `[null]`, `[null]`, false},
	}
	onEachBackend(t, func(s *suite) {
		for _, c := range cases {
			if !volley.CanCast(c.from, c.to) {
				s.Errorf("CanCast(%s, %s) is false", c.from, c.to)
			}
			given := s.json(c.from, c.given)
			s.gives(c.to, c.want)(volley.Cast(s.ctx, given, c.to))
			if c.back {
				s.gives(c.from, c.given)(volley.Cast(s.ctx, s.json(c.to, c.want), c.from))
			}
			tail := hold(s, array.NewSlice(given, 1, int64(given.Len())))
			got, err := volley.Cast(s.ctx, hold(s, arrow.NewChunked(c.from, []arrow.Array{tail, given})), c.to)
			s.ok(err)
			want := s.rowsOf(s.json(c.to, c.want))
			s.hasRows(hold(s, got), err, c.to, slices.Concat(want[1:], want))
		}
	})
}

func TestCastsThatWouldChangeAValueFail(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, c := range []struct {
			from, to arrow.DataType
			given    string // of which row 1 is at fault
		}{
			{text, int32Type, `["1", "2147483648"]`}, {text, int32Type, `["1", "1.5"]`}, {text, int32Type, `["1", ""]`},
			{text, float64Type, `["1", "1,5"]`}, {text, boolean, `["true", "yes"]`},
			{text, arrow.FixedWidthTypes.Date32, `[null, "2023-02-29"]`},
			{text, timestamp(arrow.Second, ""), `[null, "2023-01-01 00:00:00Z"]`},
			{text, timestamp(arrow.Second, "UTC"), `[null, "2023-01-01 00:00:00"]`},
			{text, decimal(5, 2), `["1", "1.234"]`},
			{decimal(24, 2), decimal(6, 2), `["1", "12345.67"]`}, {decimal(10, 2), int32Type, `["1", "1.50"]`},
			{int32Type, decimal(4, 2), `[99, 100]`}, {float64Type, arrow.FixedWidthTypes.Float16, `[1, 70000]`},
			{arrow.BinaryTypes.Binary, text, `["YQ==", "/w=="]`}, {arrow.BinaryTypes.BinaryView, textView, `["YQ==", "ww=="]`},
			{arrow.ListOf(text), arrow.ListOf(int32Type), `[["1", "2"], ["x"]]`},
			{arrow.ListOf(text), arrow.FixedSizeListOf(1, text), `[["1"], []]`},
			{dictionaryOf(text), int32Type, `["1", "x"]`},
		} {
			s.fails(errorOf(volley.Cast(s.ctx, s.json(c.from, c.given), c.to)), arrow.ErrInvalid, "row 1:")
		}
		// What a slice leaves out is not converted.
		for dtype, given := range map[arrow.DataType]string{arrow.ListOf(text): `[["x"], ["1"]]`, arrow.ListOf(dictionaryOf(text)): `[["x"], ["1"]]`} {
			s.gives(arrow.ListOf(int32Type), "[[1]]")(volley.Cast(s.ctx, hold(s, array.NewSlice(s.json(dtype, given), 1, 2)), arrow.ListOf(int32Type)))
		}
		if from, to := structOf("a", text), structOf("b", text); volley.CanCast(from, to) || volley.CanCast(arrow.ListOf(text), text) {
			s.Error("CanCast allows a cast that loses a field or a level")
		}
	})
}

func TestDecimalsAsInTPCH(t *testing.T) {
	money := decimal(15, 2)
	onEachBackend(t, func(s *suite) {
		kept := func(col volley.Column, err error) volley.Column {
			s.Helper()
			s.ok(err)
			return hold(s, col)
		}
		sums := func(col volley.Column, dtype arrow.DataType, want string) {
			s.Helper()
			total, err := volley.Sum(s.ctx, col)
			s.ok(err)
			if expected, _ := scalar.GetScalar(s.json(dtype, `["`+want+`"]`), 0); !scalar.Equals(total, expected) {
				s.Fatalf("the sum is %s %s, want %s %s", total.DataType(), total, dtype, want)
			}
		}
		price, discount := s.json(money, `["9999999999999.99", "0.10", null]`), s.json(money, `["0.05", "0.04", "0.07"]`)
		sums(price, decimal(38, 2), "10000000000000.09")
		s.yields(float64Type, "0.05333333333333334")(volley.Mean(s.ctx, discount))
		s.gives(boolean, "[true, false, true]")(volley.GreaterEqual(s.ctx, discount, 0.05))
		s.gives(boolean, "[true, true, false]")(volley.Less(s.ctx, discount, 0.055))
		s.gives(boolean, "[true, false, false]")(volley.Equal(s.ctx, discount, s.json(decimal(50, 3), `["0.050", "0.041", "7"]`)))
		sums(kept(volley.Multiply(s.ctx, price, discount)), decimal(38, 4), "500000000000.0035")
		net := kept(volley.Multiply(s.ctx, price, kept(volley.Subtract(s.ctx, 1, discount))))
		sums(kept(volley.Multiply(s.ctx, net, kept(volley.Add(s.ctx, 1, discount)))), decimal(76, 6), "9975000000000.089865")

		nines := s.json(decimal(38, 0), `["1", "99999999999999999999999999999999999999"]`)
		sums(nines, decimal(76, 0), "100000000000000000000000000000000000000")
		s.fails(errorOf(volley.Add(s.ctx, nines, 1)), arrow.ErrInvalid, "row 1:")
		s.fails(errorOf(volley.Divide(s.ctx, discount, s.json(money, `["1", "0", null]`))), arrow.ErrInvalid, "row 1:")
		s.gives(decimal(20, 6), `["0.016666", "-0.013333", null]`)(volley.Cast(s.ctx,
			kept(volley.Divide(s.ctx, discount, s.json(int32Type, "[3, -3, null]"))), decimal(20, 6), volley.AllowRounding()))
	})
}

func TestTextIsOrderedByItsBytes(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range []arrow.DataType{text, largeText, textView, dictionaryOf(text), arrow.RunEndEncodedOf(int32Type, text)} {
			col := s.json(dtype, `["xxxxaz", "xxxxba", null, "", "é", "xxxxba and much more"]`)
			s.gives(boolean, "[true, false, null, true, false, false]")(volley.Less(s.ctx, col, "xxxxba"))
			s.gives(boolean, "[true, false, null, true, null, true]")(volley.Equal(s.ctx, col, s.json(textView, `["xxxxaz", "xxxxb", "", "", null, "xxxxba and much more"]`)))
			s.gives(boolean, "[false, true, null, true, false, false]")(volley.IsIn(s.ctx, col, s.json(text, `["", "xxxxba", "other"]`)))
			greatest, err := volley.Max(s.ctx, col)
			if s.ok(err); greatest.String() != "é" {
				s.Errorf("the greatest %s is %s", dtype, greatest)
			}
			if held, ok := greatest.(scalar.Releasable); ok {
				held.Release()
			}
			s.fails(errorOf(volley.Equal(s.ctx, col, 1)), arrow.ErrType)
		}
	})
}

func TestIsInFollowsEqual(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.gives(boolean, "[true, false, null]")(volley.IsIn(s.ctx, s.json(int32Type, "[1, 2, null]"), s.json(float64Type, "[1, 2.5, 1e30]")))
		s.gives(boolean, "[true, false]")(volley.IsIn(s.ctx, s.json(float64Type, `[-0.0, "NaN"]`), s.json(float64Type, `[0, "NaN"]`)))
		s.gives(boolean, "[true, false]")(volley.IsIn(s.ctx, s.json(decimal(5, 2), `["0.05", "1"]`), s.json(decimal(9, 3), `["0.050", "1.001"]`)))
		s.gives(boolean, "[true, false]")(volley.IsIn(s.ctx, s.json(timestamp(arrow.Second, "UTC"), "[1, 2]"), s.json(timestamp(arrow.Millisecond, "UTC"), "[1000, 2001]")))
		s.gives(boolean, "[false]")(volley.IsIn(s.ctx, s.json(text, `["a"]`), s.json(text, "[]")))
		s.fails(errorOf(volley.IsIn(s.ctx, s.json(text, `["1"]`), s.json(int32Type, "[1]"))), arrow.ErrType)
		s.yields(int64Type, "9")(volley.Sum(s.ctx, s.json(dictionaryOf(int32Type), "[2, 5, null, 2]")))
	})
}

// Long columns are cut into tasks. Whatever stands for the numbers must pick and compare as they do.
func TestLongColumnsAgreeWithTheNumbersTheyStandFor(t *testing.T) {
	rows := 2*131072 + 77
	if testing.Short() {
		rows = 1500
	}
	s := &suite{T: t, Source: sample.New(t)}
	s.use(memory.DefaultAllocator)
	kept := func(col volley.Column, err error) volley.Column {
		s.Helper()
		s.ok(err)
		return hold(s, col)
	}
	for _, dtype := range []arrow.DataType{text, largeText, textView, decimal(22, 2), decimal(60, 0), &arrow.DictionaryType{IndexType: int32Type, ValueType: text}} {
		numbers := s.model(int64Type, rows)
		indices, mask := s.randomRows(rows, rows, true), s.array(s.model(boolean, rows))
		for _, plain := range []volley.Column{s.array(numbers), s.chunked(numbers)} {
			col := kept(volley.Cast(s.ctx, plain, dtype))
			taken, takenPlain := kept(volley.Take(s.ctx, col, indices)), kept(volley.Take(s.ctx, plain, indices))
			s.equal(kept(volley.Cast(s.ctx, taken, int64Type)), read(takenPlain))
			s.equal(kept(volley.Cast(s.ctx, kept(volley.Filter(s.ctx, col, mask)), int64Type)), read(kept(volley.Filter(s.ctx, plain, mask))))
			s.equal(kept(volley.Equal(s.ctx, col, taken)), read(kept(volley.Equal(s.ctx, plain, takenPlain))))
			s.equal(kept(volley.IsIn(s.ctx, col, taken)), read(kept(volley.IsIn(s.ctx, plain, takenPlain))))
		}
		s.endRound()
	}
}

func TestDecimalArithmeticEqualsExactArithmetic(t *testing.T) {
	operations := []struct {
		volley func(context.Context, any, any) (volley.Column, error)
		exact  func(z, a, b *big.Rat) *big.Rat
	}{{volley.Add, (*big.Rat).Add}, {volley.Subtract, (*big.Rat).Sub}, {volley.Multiply, (*big.Rat).Mul}, {volley.Divide, (*big.Rat).Quo}}
	s := &suite{T: t, Source: sample.New(t)}
	draw := func() (arrow.Array, *big.Rat) {
		precision := 1 + s.IntN(sample.Pick(s.Source, 10, 38, 76))
		scale, digits := s.IntN(min(precision, 30)+1), []byte{sample.Pick[byte](s.Source, '+', '-'), byte('1' + s.IntN(9))}
		for range s.IntN(precision) {
			digits = append(digits, sample.Pick(s.Source, '0', '9', byte('0'+s.IntN(10))))
		}
		spelled := fmt.Sprintf("%se-%d", digits, scale)
		col, err := volley.Cast(s.ctx, s.json(text, `["`+spelled+`"]`), decimal(int32(precision), int32(scale)))
		s.ok(err)
		exact, _ := new(big.Rat).SetString(spelled)
		return hold(s, col).(arrow.Array), exact
	}
	s.rounds(4000, func() {
		op := sample.Pick(s.Source, operations...)
		left, a := draw()
		right, b := draw()
		empty, err := op.volley(s.ctx, hold(s, array.NewSlice(left, 0, 0)), hold(s, array.NewSlice(right, 0, 0)))
		s.ok(err)
		dtype := hold(s, empty).DataType().(arrow.DecimalType)
		unit := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(dtype.GetScale())), nil))
		scaled := new(big.Rat).Mul(op.exact(new(big.Rat), a, b), unit)
		digits := new(big.Int).Quo(scaled.Num(), scaled.Denom())
		got, err := op.volley(s.ctx, left, right)
		if len(new(big.Int).Abs(digits).String()) > int(dtype.GetPrecision()) {
			s.fails(err, arrow.ErrInvalid, "row 0:")
			return
		}
		s.ok(err)
		want := new(big.Rat).Quo(new(big.Rat).SetInt(digits), unit).FloatString(int(dtype.GetScale()))
		s.gives(text, `["`+want+`"]`)(volley.Cast(s.ctx, hold(s, got), text))
	})
}
