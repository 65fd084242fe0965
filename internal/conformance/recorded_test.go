package conformance

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/sample"
)

// Every CPU backend, on every architecture, must give these very bits.
func TestFloatSumsMatchRecordedBits(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		if s.device != nil {
			sample.NotApplicable(s, "a GPU adds in another order")
		}
		for _, c := range []struct {
			dtype       arrow.DataType
			rows, nulls int // every nulls-th row is null
			bits        uint64
		}{
			{float64Type, 33, 0, 0xc14bbeedfc9e97af},
			{float64Type, 1000, 7, 0xc1540a4a23d8e417},
			{float64Type, 4097, 0, 0x4171adc9b43747f2},
			{float64Type, 30011, 3, 0xc164e4bfdc107a04},
			{float64Type, 700001, 0, 0xc195ea79275cb34b},
			{float64Type, 700001, 5, 0x4182d5391da6712a},
			{float32Type, 33, 0, 0xc14bbeedfdc2a741},
			{float32Type, 1000, 7, 0xc1540a4a20e18525},
			{float32Type, 4097, 0, 0x4171adc9bb632bd4},
			{float32Type, 30011, 3, 0xc164e4bfb81fb796},
			{float32Type, 700001, 0, 0xc195ea791ca11a82},
			{float32Type, 700001, 5, 0x4182d53946ec256e},
		} {
			if c.rows > 100000 && testing.Short() {
				continue
			}
			m, state := repeat(c.dtype, nil, c.rows), uint64(1)
			for row := range m.rows {
				state = state*6364136223846793005 + 1442695040888963407
				if c.nulls == 0 || row%c.nulls != 0 {
					m.rows[row] = floatRow(c.dtype, math.Ldexp(float64(int64(state)>>11), int(state>>20%40)-70))
				}
			}
			if got := math.Float64bits(s.floatSum(s.ctx, s.column(m))); got != c.bits {
				s.Errorf("%d rows of %s: the sum is %#x, want %#x", c.rows, c.dtype, got, c.bits)
			}
		}
	})
}
