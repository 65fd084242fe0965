package cast

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

func toFloat16(from kernels.Kind) rowCast {
	return func(dst, src []byte, round bool) types.Problem {
		v := types.LoadNumber(from, src, 0).Float64() // any integer that this rounds is out of range
		half, inRange := kernels.ToFloat16(v)
		types.Store(dst, half)
		return problemOf(inRange, round || from.IsFloat() || float64(kernels.FromFloat16(half)) == v)
	}
}

func parseFloat16(dst, src []byte, _ bool) types.Problem {
	v, ok := text.ParseFloat[float64](src)
	if !ok {
		return types.Unparsable
	}
	if kernels.IsFloat16Tie(v) {
		exact, _ := text.ParseDecimal(src)
		v = nudged(v, exact)
	}
	return storeFloat16(dst, v)
}

func decimalToFloat16(from arrow.DataType) rowCast {
	get := types.DecimalLoaderOf(from)
	return func(dst, src []byte, _ bool) types.Problem {
		exact, _ := get(src)
		v, ok := text.FloatOf[float64](exact)
		if !ok {
			return types.OutOfRange
		}
		if kernels.IsFloat16Tie(v) {
			v = nudged(v, exact)
		}
		return storeFloat16(dst, v)
	}
}

func storeFloat16(dst []byte, v float64) types.Problem {
	half, inRange := kernels.ToFloat16(v)
	types.Store(dst, half)
	return problemOf(inRange, true)
}

// nudged moves a tie towards the number that was rounded to it, so that rounding it
// again gives what rounding that number once would.
func nudged(tie float64, exact text.Decimal) float64 {
	switch outcome := types.DecimalWithFloat(exact, tie); {
	case outcome == types.Less:
		return math.Nextafter(tie, math.Inf(-1))
	case outcome == types.Greater:
		return math.Nextafter(tie, math.Inf(1))
	case exact.Truncated:
		return math.Nextafter(tie, 2*tie)
	}
	return tie
}
