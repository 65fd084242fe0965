package kernels

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Int128 is a two's-complement integer, wide enough for the exact sum of any column.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen returns v as an Int128.
func Widen[T Integer](v T) Int128 { return Int128{uint64(v), -int64(bit(v < 0))} }

// Add returns x+y.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{lo, x.Hi + y.Hi + int64(carry)}
}

// Negate returns -x.
func (x Int128) Negate() Int128 { return Int128{^x.Lo, ^x.Hi}.Add(Int128{Lo: 1}) }

// Times returns x*factor.
func (x Int128) Times(factor uint64) Int128 {
	hi, lo := bits.Mul64(x.Lo, factor)
	return Int128{lo, int64(hi) + x.Hi*int64(factor)}
}

// Over returns x/divisor, rounded down, and whether nothing was lost.
func (x Int128) Over(divisor uint64) (quotient Int128, exact bool) {
	sign := x.Hi >> 63 // complementing a negative x before and after rounds it down
	hi, lo := uint64(x.Hi^sign), x.Lo^uint64(sign)
	low, _ := bits.Div64(hi%divisor, lo, divisor)
	quotient = Int128{low ^ uint64(sign), int64(hi/divisor) ^ sign}
	return quotient, quotient.Times(divisor) == x
}

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Compare(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Int64 returns x and whether it fits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Uint64 returns x and whether it fits.
func (x Int128) Uint64() (uint64, bool) { return x.Lo, x.Hi == 0 }

// Float64 returns the float nearest to x.
func (x Int128) Float64() float64 {
	if v, ok := x.Int64(); ok {
		return float64(v)
	}
	if x.Hi < 0 && x.Hi != math.MinInt64 {
		return -x.Negate().Float64()
	}
	// Keep the top 64 bits; a sticky lowest bit stands for the rest in rounding.
	shift := bits.Len64(uint64(x.Hi))
	top := uint64(x.Hi)<<(64-shift) | x.Lo>>shift | bit(x.Lo<<(64-shift) != 0)
	return math.Copysign(math.Ldexp(float64(top), shift), float64(x.Hi))
}

// Ratio returns the float nearest to x/divisor, which is below 2^63.
func (x Int128) Ratio(divisor uint64) float64 {
	if x.Hi < 0 {
		return -x.Negate().Ratio(divisor)
	}
	if x.Hi == 0 && x.Lo|divisor < 1<<53 {
		return float64(x.Lo) / float64(divisor)
	}
	// Scale up until the quotient has more bits than a float keeps.
	shift := 0
	for ; x.Hi < 1<<54 && x != (Int128{}); shift += 8 {
		x = x.Times(1 << 8)
	}
	quotient, exact := x.Over(divisor)
	quotient.Lo |= bit(!exact)
	return math.Ldexp(quotient.Float64(), -shift)
}

// Big returns x as a big.Int.
func (x Int128) Big() *big.Int {
	v := big.NewInt(x.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(x.Lo))
}

func (x Int128) String() string { return x.Big().String() }
