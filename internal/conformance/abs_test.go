package conformance

import (
	"math"
	"math/big"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/pipeline"
)

func TestAbsIsTheTrueMagnitude(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range append(numberTypes[:10:10], arrow.FixedWidthTypes.Duration_ms) {
			s.rounds(60, func() {
				x, want := s.model(dtype, s.length()), expectation{model: model{dtype: dtype}}
				for _, row := range x.rows {
					if row == nil || decode(dtype, row) == nil {
						want.add(row, true)
					} else {
						magnitude, _ := encode(dtype, exact().Abs(decode(dtype, row)))
						want.add(magnitude, magnitude != nil)
					}
				}
				got, err := volley.Abs(s.ctx, s.hostColumn(x))
				s.expect(want, arrow.ErrInvalid, got, err)
			})
		}
		zero, err := volley.Abs(s.ctx, s.array(repeat(float64Type, floatRow(float64Type, math.Copysign(0, -1)), 1)))
		if s.ok(err); math.Signbit(floatOf(read(hold(s, zero)).rows[0])) {
			s.Error("-0 keeps its sign")
		}
		s.fails(errorOf(volley.Abs(s.ctx, s.json(text, `["1"]`))), arrow.ErrType, "utf8")
	})
}

func TestAbsOfDecimalsOfEveryWidth(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range []arrow.DataType{&arrow.Decimal32Type{Precision: 9}, &arrow.Decimal64Type{Precision: 18, Scale: 2}, decimal(38, 3), decimal(76, 0)} {
			s.rounds(20, func() {
				x, want := s.model(dtype, s.length()), model{dtype: dtype}
				for i, row := range x.rows {
					if row != nil {
						// A shift leaves the low words zero, so that the carry runs through them.
						digits := new(big.Int).Lsh(big.NewInt(s.Int64N(16)), uint(s.IntN(8*len(row)-8)))
						row = decimalRow(dtype, digits)
						x.rows[i] = decimalRow(dtype, digits.Mul(digits, big.NewInt(2*s.Int64N(2)-1)))
					}
					want.rows = append(want.rows, row)
				}
				got, err := volley.Abs(s.ctx, s.hostColumn(x))
				s.expect(expectation{model: want}, nil, got, err)
			})
		}
	})
}

func decimalRow(dtype arrow.DataType, digits *big.Int) []byte {
	wide, _ := kernels.Int256FromBig(digits)
	row := make([]byte, widthOf(dtype))
	wide.Store(row)
	return row
}

func TestAbsOverflowsOnlyInRowsThatCount(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		x := s.json(int8Type, many("-1,-128", 100))
		s.is(int8Type, many("1,null", 100))(volley.Abs(s.ctx, s.masked(x, func(row int) bool { return row%2 == 1 })))
		from := pipeline.From(s.tableOf([]any{x}, func(int, string) {}))
		for _, p := range []*pipeline.Pipeline{
			from.Filter(pipeline.Parse("c0 > -128")).Aggregate(pipeline.Parse("sum(abs(c0))")),
			from.Filter(pipeline.Parse("c0 > -128 && abs(c0) == 1")).Aggregate(pipeline.CountRows()),
		} {
			got := s.collected(p)
			s.ok(got.err)
			s.equal(s.json(int64Type, "[100]"), got.model)
		}
		s.fails(s.collected(from.Select(pipeline.Abs(pipeline.Col("c0")))).err, arrow.ErrInvalid, "row 1: abs(-128) overflows int8")
	})
}
