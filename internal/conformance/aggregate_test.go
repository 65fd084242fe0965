package conformance

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

func (m model) valid() [][]byte {
	return slices.DeleteFunc(slices.Clone(m.rows), func(row []byte) bool { return row == nil })
}

func (s *suite) sameScalar(got scalar.Scalar, err error, dtype arrow.DataType, want []byte) {
	s.Helper()
	s.ok(err)
	var row []byte
	if got.IsValid() {
		row = got.(scalar.PrimitiveScalar).Data()
	}
	if !arrow.TypeEqual(got.DataType(), dtype) || !sameRow(dtype, row, want) {
		s.Fatalf("got %s %s, want %s %s", got.DataType(), show(row), dtype, show(want))
	}
}

func (s *suite) checkIntegerSum(m model, col volley.Column) {
	s.Helper()
	valid, total := m.valid(), exact()
	for _, row := range valid {
		total.Add(total, decode(m.dtype, row))
	}
	dtype := arrow.PrimitiveTypes.Uint64
	if m.dtype.ID() == arrow.DURATION {
		dtype = m.dtype
	} else if kindOf(m.dtype).IsSigned() {
		dtype = int64Type
	}
	var wantSum, wantMean []byte
	if len(valid) > 0 {
		wantSum, _ = encode(dtype, total)
		wantMean, _ = encode(float64Type, exact().Quo(total, big.NewFloat(float64(len(valid)))))
	}
	if sum, err := volley.Sum(s.ctx, col); wantSum == nil && len(valid) > 0 {
		s.fails(err, arrow.ErrInvalid, "sum", total.Text('f', 0))
	} else {
		s.sameScalar(sum, err, dtype, wantSum)
	}
	mean, err := volley.Mean(s.ctx, col)
	s.sameScalar(mean, err, float64Type, wantMean)
	s.yields(int64Type, strconv.Itoa(len(valid)))(volley.Count(s.ctx, col))
}

func TestIntegerSumMeanAndCount(t *testing.T) {
	types := slices.Concat(booleanAndNumber[:9], temporalFamilies[2][:1])
	onEachBackend(t, func(s *suite) {
		s.rounds(600, func() {
			m := s.model(sample.Pick(s.Source, types...), s.length())
			s.checkIntegerSum(m, s.column(m))
		})
	})
}

func (s *suite) floatSum(ctx context.Context, col volley.Column) float64 {
	s.Helper()
	sum, err := volley.Sum(ctx, col)
	s.ok(err)
	return sum.(*scalar.Float64).Value
}

func (s *suite) checkFloatSum(m model) {
	s.Helper()
	total, magnitudes, special := exact(), 0.0, 0.0
	for _, row := range m.valid() {
		if v := floatOf(row); math.IsNaN(v) || math.IsInf(v, 0) {
			special += v
		} else {
			total.Add(total, big.NewFloat(v))
			magnitudes += math.Abs(v)
		}
	}
	want, _ := total.Float64()
	got := s.floatSum(s.ctx, s.column(m))
	switch {
	case math.IsInf(magnitudes, 0): // whether a partial sum overflows depends on the order
	case special != 0:
		if !sameRow(float64Type, floatRow(float64Type, got), floatRow(float64Type, special)) {
			s.Fatalf("the sum is %v, want %v", got, special)
		}
	case !(math.Abs(got-want) <= 1e-13*magnitudes):
		s.Fatalf("the sum is %v, want %v", got, want)
	}

	if s.device != nil {
		return // only the CPU backends promise the same bits
	}
	portable := s.floatSum(volley.WithThreads(volley.WithBackend(s.ctx, "go"), 1), s.array(m))
	if math.Float64bits(got) != math.Float64bits(portable) {
		s.Fatalf("the sum is %x, but %x on one thread of the portable backend with another layout", got, portable)
	}
	if count := len(m.valid()); count > 0 {
		mean, err := volley.Mean(s.ctx, s.column(m))
		s.sameScalar(mean, err, float64Type, floatRow(float64Type, got/float64(count)))
	}
}

// roughen replaces values with ones whose sum depends on the order of addition.
func (s *suite) roughen(m model) model {
	for i, row := range m.rows {
		if row != nil {
			m.rows[i] = floatRow(m.dtype, math.Ldexp(s.NormFloat64(), s.IntN(20)))
		}
	}
	return m
}

func TestFloatSum(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(100, func() {
			dtype := sample.Pick(s.Source, numberTypes[8:]...)
			s.checkFloatSum(s.model(dtype, s.length()))
			s.checkFloatSum(s.roughen(s.model(dtype, s.Rows(sample.Pick(s.Source, 300, 300, 22000)))))
		})
	})
}

func (s *suite) checkExtremes(m model, col volley.Column) {
	s.Helper()
	for sign, aggregate := range map[int]func(context.Context, volley.Column) (scalar.Scalar, error){-1: volley.Min, 1: volley.Max} {
		var want []byte
		var best *big.Float
		for _, row := range m.valid() {
			if v := decode(m.dtype, row); best == nil || v != nil && v.Cmp(best) == sign {
				want, best = row, v
			}
		}
		got, err := aggregate(s.ctx, col)
		if s.ok(err); best != nil && best.Sign() == 0 && got.IsValid() {
			if zero := got.(scalar.PrimitiveScalar).Data(); decode(m.dtype, zero).Sign() == 0 {
				want = zero // of either sign
			}
		}
		s.sameScalar(got, err, m.dtype, want)
	}
}

func TestMinAndMax(t *testing.T) {
	types := slices.Concat(append(temporalFamilies, booleanAndNumber, numberTypes)...)
	onEachBackend(t, func(s *suite) {
		s.rounds(800, func() {
			m := s.model(sample.Pick(s.Source, types...), s.length())
			s.checkExtremes(m, s.column(m))
		})
	})
}
