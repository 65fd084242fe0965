package conformance

import (
	"math/big"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
)

func isFloat(dtype arrow.DataType) bool { return kindOf(dtype).IsFloat() }

// castRow returns a valid row as another type, and whether it converts.
func castRow(from, to arrow.DataType, row []byte, round bool) ([]byte, bool) {
	v := decode(from, row)
	if to.ID() == arrow.BOOL {
		return boolRow(v == nil || v.Sign() != 0), true
	}
	result, unchanged := encode(to, v)
	return result, result != nil && (unchanged || round || isFloat(from) && isFloat(to))
}

// castTime is castRow between temporal types.
func castTime(from, to arrow.DataType, row []byte, round bool) ([]byte, bool) {
	if arrow.TypeEqual(from, to) {
		return row, true
	}
	whole := func(v *big.Float) *big.Int { i, _ := v.Int(nil); return i }
	grain := tickOf(to)
	if to.ID() == arrow.DATE64 {
		grain = tickOf(arrow.FixedWidthTypes.Date32)
	}
	nanoseconds := whole(exact().Mul(decode(from, row), tickOf(from)))
	lost := new(big.Int).Mod(nanoseconds, whole(grain))
	result, _ := encode(to, exact().Quo(exact().SetInt(nanoseconds.Sub(nanoseconds, lost)), tickOf(to)))
	return result, result != nil && (lost.Sign() == 0 || round)
}

func (s *suite) checkCast(m model, to arrow.DataType, oracle func(from, to arrow.DataType, row []byte, round bool) ([]byte, bool)) {
	s.Helper()
	round := s.IntN(2) == 0
	var opts []volley.CastOption
	if round {
		opts = append(opts, volley.AllowRounding())
	}
	want := expectation{model: model{dtype: to}}
	for _, row := range m.rows {
		if row == nil {
			want.add(nil, true)
		} else {
			want.add(oracle(m.dtype, to, row, round))
		}
	}
	got, err := volley.Cast(s.ctx, s.column(m), to, opts...)
	s.expect(want, arrow.ErrInvalid, got, err)

	lenient := expectation{model: want.model}
	got, err = volley.Cast(s.ctx, s.column(m), to, append(opts, volley.NullOnError())...)
	s.expect(lenient, nil, got, err)

	for _, row := range want.faults {
		m.rows[row] = nil
	}
	got, err = volley.Cast(s.ctx, s.column(m), to, opts...)
	s.expect(lenient, nil, got, err)
}

func TestCastEveryPair(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, from := range booleanAndNumber {
			for _, to := range booleanAndNumber {
				s.rounds(10, func() { s.checkCast(s.model(from, s.length()), to, castRow) })
			}
		}
	})
}

func TestCastTemporal(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, family := range temporalFamilies {
			for _, from := range family {
				s.rounds(4, func() {
					for _, to := range family {
						s.checkCast(s.model(from, s.length()), to, castTime)
					}
					s.checkCast(s.model(from, s.length()), arrow.PrimitiveTypes.Int32, castRow)
					s.checkCast(s.model(int64Type, s.length()), from, castRow)
				})
			}
		}
	})
}
