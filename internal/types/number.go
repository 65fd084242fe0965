package types

import (
	"cmp"
	"math"
	"strconv"

	"github.com/volley/volley/kernels"
)

// A Number is the true value of any integer or float. It is for scalars, error
// messages and rare rows, never for inner loops.
type Number struct {
	Integer kernels.Int128
	Float   float64
	IsFloat bool
}

func IntNumber[T kernels.Integer](v T) Number { return Number{Integer: kernels.Widen(v)} }

func FloatNumber(v float64) Number { return Number{Float: v, IsFloat: true} }

func LoadNumber(kind kernels.Kind, values []byte, row int) Number {
	return NumberOf(kind, LoadBits(kind, values, row))
}

func (n Number) IsNaN() bool { return n.IsFloat && math.IsNaN(n.Float) }

// Canonical makes all NaNs one: which survives an addition depends on the hardware.
func (n Number) Canonical() Number {
	if n.IsNaN() {
		n.Float = math.NaN()
	}
	return n
}

func (n Number) Float64() float64 {
	if n.IsFloat {
		return n.Float
	}
	return n.Integer.Float64()
}

// Times scales an integer; a float is only ever scaled by one.
func (n Number) Times(factor int64) Number {
	n.Integer = n.Integer.Times(uint64(factor))
	return n
}

// truncated drops n's fraction. A magnitude beyond 2^126 saturates.
func (n Number) truncated() kernels.Int128 {
	if !n.IsFloat {
		return n.Integer
	}
	magnitude := min(math.Trunc(math.Abs(n.Float)), 0x1p126)
	high := math.Floor(magnitude / 0x1p64)
	whole := kernels.Int128{Lo: uint64(magnitude - float64(high*0x1p64)), Hi: int64(high)}
	if n.Float < 0 {
		return whole.Negate()
	}
	return whole
}

func (n Number) clamp(least, most kernels.Int128) kernels.Int128 {
	switch whole := n.truncated(); {
	case whole.Compare(least) < 0:
		return least
	case whole.Compare(most) > 0:
		return most
	default:
		return whole
	}
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
// Neither is NaN.
func (n Number) Compare(other Number) int {
	// Rounding keeps order, so the floats decide unless they tie. A tie with an
	// integer means that both are whole.
	if n.IsFloat || other.IsFloat {
		if order := cmp.Compare(n.Float64(), other.Float64()); order != 0 || n.IsFloat == other.IsFloat {
			return order
		}
	}
	return n.truncated().Compare(other.truncated())
}

// Neighbour returns a value of kind such that no other lies between it and n,
// and how it compares with n, which is not NaN.
func (n Number) Neighbour(kind kernels.Kind) (value ScalarBits, order int) {
	value = Nearest(kind, n)
	return value, NumberOf(kind, value).Compare(n)
}

func (n Number) String() string {
	if n.IsFloat {
		return strconv.FormatFloat(n.Float, 'g', -1, 64)
	}
	return n.Integer.String()
}

// NumberOf returns the true value of a number of a kind.
func NumberOf(kind kernels.Kind, value ScalarBits) Number {
	switch unused := 64 - 8*kind.Size(); {
	case kind == kernels.Float32:
		return FloatNumber(float64(Unpack[float32](value)))
	case kind == kernels.Float64:
		return FloatNumber(Unpack[float64](value))
	case kind.IsSigned():
		return IntNumber(int64(value) << unused >> unused)
	default:
		return IntNumber(uint64(value) << unused >> unused)
	}
}

// Nearest returns the value of a kind that is closest to n, less any fraction if that is an integer.
func Nearest(kind kernels.Kind, n Number) ScalarBits {
	switch kind {
	case kernels.Float32:
		return Pack(float32(n.Float64()))
	case kernels.Float64:
		return Pack(n.Float64())
	}
	most, least := uint64(math.MaxUint64)>>(64-kind.MagnitudeBits()), int64(0)
	if kind.IsSigned() {
		least = ^int64(most)
	}
	unused := 64 - 8*kind.Size()
	return ScalarBits(n.clamp(kernels.Widen(least), kernels.Widen(most)).Lo << unused >> unused)
}

func BoolNumber(v bool) Number {
	if v {
		return IntNumber(int8(1))
	}
	return Number{}
}
