// Package castrule tells the conversion loops of every architecture what to check,
// so that one loop serves signed and unsigned types, with and without rounding.
package castrule

import (
	"math/bits"

	"github.com/volley/volley/kernels"
)

// Each field of a Rule is a lane's pattern, repeated over 64 bits. A loop works
// in lanes as wide as the wider of its two types.
type Rule struct {
	Bias    uint64 // added to an integer lane, to make its range start at zero
	Unbias  uint64 // the same, at the width of the result
	Outside uint64 // bits that no biased lane may have
	Inexact uint64 // bits that no difference from the exact value may have
}

// Reach is the bits of magnitude up to which loops convert between integers and
// floats, in 32-bit and in 64-bit lanes. Larger values are left to the portable version.
type Reach struct{ Narrow, Wide int }

func (r Reach) in(lane int) int {
	if lane == 8 {
		return r.Wide
	}
	return r.Narrow
}

// For returns the rule of a conversion.
func For(from, to kernels.Kind, round bool, reach Reach) *Rule {
	lane := max(from.Size(), to.Size())
	switch {
	case from == kernels.Float64 && to == kernels.Float32:
		// Bias is an infinity shifted past its sign. The portable version tells overflow from an infinite input.
		return &Rule{Bias: repeat(0x7F800000<<1, 4), Outside: ^uint64(0)}
	case from.IsFloat() && to.IsFloat():
		return &Rule{}
	case from.IsFloat():
		rule := within(min(to.MagnitudeBits(), reach.in(lane)), to.IsSigned(), lane, to.Size())
		sign := uint64(1) << (8*lane - 1)
		if rule.Inexact = repeat(sign-1, lane); round {
			rule.Inexact = repeat(sign>>1, lane) // the top exponent bit: only NaN, or 2 and more
		}
		return rule
	case to.IsFloat():
		rule := within(min(from.MagnitudeBits(), reach.in(lane)), from.IsSigned(), lane, lane)
		if from.Size() < lane {
			rule.Outside = 0
		}
		if !round {
			rule.Inexact = ^uint64(0)
		}
		return rule
	case to.Size() >= from.Size() && (to.IsSigned() == from.IsSigned() || to.Size() > from.Size() && to.IsSigned()):
		return &Rule{}
	case to.Size() >= from.Size():
		return &Rule{Outside: repeat(1<<(8*from.Size()-1), from.Size())} // the sign, before or after its extension
	}
	return within(to.MagnitudeBits(), from.IsSigned() && to.IsSigned(), lane, to.Size())
}

// within admits magnitudes of the given number of bits, and their negatives if signed.
func within(magnitude int, signed bool, lane, resultSize int) *Rule {
	var bias uint64
	if signed {
		bias = 1 << magnitude
		magnitude++
	}
	return &Rule{Bias: repeat(bias, lane), Unbias: repeat(bias, resultSize), Outside: repeat(^uint64(0)<<magnitude, lane)}
}

// repeat fills 64 bits with the low size bytes of v.
func repeat(v uint64, size int) uint64 {
	lane := ^uint64(0) >> (64 - 8*size)
	return (v & lane) * (^uint64(0) / lane)
}

// A Loop converts rows values, and returns how many it finished.
type Loop func(dst, src *byte, rows int, rule *Rule) int

// Loops lists, for each source type, the loops to integers of 8, 16, 32 and 64
// bits, then to float32 and float64. Any may be nil.
type Loops [kernels.KindCount][6]Loop

// Cast returns kernels.Cast for a pair of physical types, over the values' bytes, or nil.
func (l *Loops) Cast(from, to kernels.Kind, round bool, reach Reach) func(dst, src []byte, rows int) int {
	column := bits.TrailingZeros(uint(to.Size()))
	if to.IsFloat() {
		column += 2
	}
	loop, rule := l[from][column], For(from, to, round, reach)
	if loop == nil {
		return nil
	}
	return func(dst, src []byte, rows int) int { return loop(&dst[0], &src[0], rows, rule) }
}

// Divide returns kernels.Divide from a loop that divides in a float type and checks
// the truncated quotient like a cast.
func Divide[T kernels.Integer](loop func(dst, a, b []T, rule *Rule) int, in kernels.Kind) func(dst, a, b []T) int {
	// Below 2^51, the float64 quotient of two integers truncates to the exact one.
	rule := For(in, kernels.KindOf[T](), true, Reach{Narrow: 16, Wide: 51})
	return func(dst, a, b []T) int { return loop(dst, a, b, rule) }
}
