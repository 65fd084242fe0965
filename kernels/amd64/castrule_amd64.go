//go:build !purego && !noasm

package amd64

import (
	"math/bits"

	"github.com/volley/volley/kernels"
)

// A castRule tells a conversion loop what to check, so that one loop serves
// signed and unsigned types, with and without rounding. Each field is a pattern
// repeated over 64 bits; convert_avx2.h says where they apply.
type castRule struct {
	bias    uint64 // added to each lane, to make the range start at zero
	unbias  uint64 // the same, at the width of the result
	outside uint64 // bits that no biased lane may have
	inexact uint64 // bits that no difference from the exact value may have
}

type castLoop func(dst, src *byte, rows int, rule *castRule) int

// magicBits is the magnitude up to which AVX2 converts between 64-bit integers
// and floats. Larger values are left to the portable twin.
const magicBits = 51

// CastAVX2 returns kernels.Cast for a pair of kinds, over the values' bytes.
func CastAVX2(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int {
	var loop castLoop
	var rule *castRule
	if to.IsFloat() {
		loop, rule = castLoopsAVX2[from][4+to-kernels.Float32], toFloatRule(from, to, round)
	} else {
		loop, rule = castLoopsAVX2[from][bits.TrailingZeros(uint(to.Size()))], toIntegerRule(from, to, round)
	}
	return func(dst, src []byte, rows int) int { return loop(&dst[0], &src[0], rows, rule) }
}

// rangeRule admits magnitudes of the given number of bits, and their negatives
// if signed, in lanes of laneSize bytes that become results of resultSize.
func rangeRule(magnitude int, signed bool, laneSize, resultSize int) *castRule {
	var bias uint64
	if signed {
		bias = 1 << magnitude
		magnitude++
	}
	return &castRule{
		bias:    repeat(bias, laneSize),
		unbias:  repeat(bias, resultSize),
		outside: repeat(^uint64(0)<<magnitude, laneSize),
	}
}

func toIntegerRule(from, to kernels.Kind, round bool) *castRule {
	lane := max(from.Size(), to.Size())
	if !from.IsFloat() {
		if to.Size() >= from.Size() && from.IsSigned() && to.IsSigned() {
			return &castRule{}
		}
		return rangeRule(min(from.MagnitudeBits(), to.MagnitudeBits()), from.IsSigned() && to.IsSigned(), lane, to.Size())
	}
	if lane == 4 {
		rule := rangeRule(min(to.MagnitudeBits(), 31), to.IsSigned(), lane, to.Size())
		rule.inexact = repeat(1<<31-1, 4)
		if round {
			rule.inexact = repeat(1<<30, 4)
		}
		return rule
	}
	rule := rangeRule(min(to.MagnitudeBits(), magicBits), to.IsSigned(), lane, to.Size())
	if !round {
		rule.inexact = ^uint64(0)
	}
	return rule
}

func toFloatRule(from, to kernels.Kind, round bool) *castRule {
	rule := &castRule{}
	switch {
	case from == kernels.Float64 && to == kernels.Float32:
		return &castRule{bias: repeat(0x7F800000<<1, 4), outside: ^uint64(0)}
	case from.IsFloat():
		return rule
	case from.Size() == 8:
		rule = rangeRule(magicBits, from.IsSigned(), 8, 8)
	case from == kernels.Uint32:
		rule = rangeRule(31, false, 4, 4)
	}
	if !round {
		rule.inexact = ^uint64(0)
	}
	return rule
}

// repeat fills 64 bits with the low size bytes of v.
func repeat(v uint64, size int) uint64 {
	lane := ^uint64(0) >> (64 - 8*size)
	return (v & lane) * (^uint64(0) / lane)
}
