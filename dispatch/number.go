package dispatch

import (
	"cmp"
	"math"
	"strconv"

	"github.com/volley/volley/kernels"
)

// A number is the true value of any integer or float. It is for scalars, error
// messages and rare rows, never for inner loops.
type number struct {
	integer kernels.Int128
	float   float64
	isFloat bool
}

func intNumber[T kernels.Integer](v T) number { return number{integer: kernels.Widen(v)} }

func floatNumber(v float64) number { return number{float: v, isFloat: true} }

func loadNumber(kind kernels.Kind, values []byte, row int) number {
	return byKind[kind].number(byKind[kind].load(values, row))
}

func (n number) isNaN() bool { return n.isFloat && math.IsNaN(n.float) }

// canonical makes all NaNs one: which survives an addition depends on the hardware.
func (n number) canonical() number {
	if n.isNaN() {
		n.float = math.NaN()
	}
	return n
}

func (n number) float64() float64 {
	if n.isFloat {
		return n.float
	}
	return n.integer.Float64()
}

// times scales an integer; a float is only ever scaled by one.
func (n number) times(factor int64) number {
	n.integer = n.integer.Times(uint64(factor))
	return n
}

// truncated drops n's fraction. A magnitude beyond 2^126 saturates.
func (n number) truncated() kernels.Int128 {
	if !n.isFloat {
		return n.integer
	}
	magnitude := min(math.Trunc(math.Abs(n.float)), 0x1p126)
	high := math.Floor(magnitude / 0x1p64)
	whole := kernels.Int128{Lo: uint64(magnitude - float64(high*0x1p64)), Hi: int64(high)}
	if n.float < 0 {
		return whole.Negate()
	}
	return whole
}

func (n number) clamp(least, most kernels.Int128) kernels.Int128 {
	switch whole := n.truncated(); {
	case whole.Compare(least) < 0:
		return least
	case whole.Compare(most) > 0:
		return most
	default:
		return whole
	}
}

// compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
// Neither is NaN.
func (n number) compare(other number) int {
	// Rounding keeps order, so the floats decide unless they tie. A tie with an
	// integer means that both are whole.
	if n.isFloat || other.isFloat {
		if order := cmp.Compare(n.float64(), other.float64()); order != 0 || n.isFloat == other.isFloat {
			return order
		}
	}
	return n.truncated().Compare(other.truncated())
}

// neighbour returns a value of kind such that no other lies between it and n,
// and how it compares with n, which is not NaN.
func (n number) neighbour(kind kernels.Kind) (value cell, order int) {
	value = byKind[kind].nearest(n)
	return value, byKind[kind].number(value).compare(n)
}

func (n number) String() string {
	if n.isFloat {
		return strconv.FormatFloat(n.float, 'g', -1, 64)
	}
	return n.integer.String()
}
