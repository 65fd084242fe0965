package kernels

import (
	"math"
	"math/bits"
	"unsafe"
)

// MaxSumRows is the most rows that one call of SumInts takes. The bound lets
// assembly keep its partial sums in narrow lanes.
const MaxSumRows = 1 << 15

// SumInts returns the exact sum of the valid values, at most [MaxSumRows] of them.
func SumInts[T Integer](values []T, valid []byte) Int128 {
	// wrapped is the sum modulo 2^64. Only 64-bit values can wrap it; for them,
	// the sum of their upper halves tells how often.
	var wrapped uint64
	var upper int64
	half := 4 * unsafe.Sizeof(T(0))
	for start := 0; start < len(values); start += Block {
		end := min(start+Block, len(values))
		block, word := values[start:end], validWord(valid, start, end)
		sign := int64(1)
		if bits.OnesCount64(word) > Block/2 && len(block) == Block { // add all, and take the nulls off
			for all := block; len(all) >= 8; all = all[8:] {
				wrapped += uint64(all[0]) + uint64(all[1]) + uint64(all[2]) + uint64(all[3]) + uint64(all[4]) + uint64(all[5]) + uint64(all[6]) + uint64(all[7])
				if half == 32 {
					upper += int64(all[0]>>half) + int64(all[1]>>half) + int64(all[2]>>half) + int64(all[3]>>half) +
						int64(all[4]>>half) + int64(all[5]>>half) + int64(all[6]>>half) + int64(all[7]>>half)
				}
			}
			sign, word = -1, ^word
		}
		for ; word != 0; word &= word - 1 {
			v := block[bits.TrailingZeros64(word)]
			wrapped, upper = wrapped+uint64(sign)*uint64(v), upper+sign*int64(v>>half)
		}
	}
	if half < 32 {
		return Widen(int64(wrapped))
	}
	return Widen(upper).Times(1 << 32).Add(Widen(wrapped - uint64(upper)<<32))
}

// Lanes holds the running sums of a float sum. Row i is added to lane i%32 on
// every CPU backend, which is what makes their results identical.
type Lanes [32]float64

// SumFloats adds each valid value to its lane, in row order.
func SumFloats[T Float](lanes *Lanes, values []T, valid []byte) {
	start := 0
	if len(valid) == 0 {
		start = len(values) &^ (Block - 1)
		for lane := 0; lane < len(lanes); lane += 8 {
			sumEightLanes((*[8]float64)(lanes[lane:]), values[min(lane, start):start])
		}
	}
	for ; start < len(values); start += Block {
		end := min(start+Block, len(values))
		// Skipping a null is the same as adding +0: lanes start at +0, so none is -0.
		block, word := values[start:end], validWord(valid, start, end)
		if bits.OnesCount64(word) > Block/4 {
			for i, v := range block {
				lanes[i&31] += math.Float64frombits(math.Float64bits(float64(v)) & -(word & 1))
				word >>= 1
			}
		}
		for ; word != 0; word &= word - 1 {
			row := bits.TrailingZeros64(word)
			lanes[row&31] += float64(block[row])
		}
	}
}

// sumEightLanes keeps its lanes in registers, while it steps over the others' values.
func sumEightLanes[T Float](l *[8]float64, values []T) {
	a, b, c, d, e, f, g, h := l[0], l[1], l[2], l[3], l[4], l[5], l[6], l[7]
	for i := 0; i+8 <= len(values); i += len(Lanes{}) {
		v := (*[8]T)(values[i:])
		a, b, c, d = a+float64(v[0]), b+float64(v[1]), c+float64(v[2]), d+float64(v[3])
		e, f, g, h = e+float64(v[4]), f+float64(v[5]), g+float64(v[6]), h+float64(v[7])
	}
	*l = [8]float64{a, b, c, d, e, f, g, h}
}

// Drain returns the pairwise sum of the lanes and zeroes them.
func (l *Lanes) Drain() float64 {
	eighth := func(i int) float64 { return (l[i] + l[i+16]) + (l[i+8] + l[i+24]) }
	sum := ((eighth(0) + eighth(4)) + (eighth(2) + eighth(6))) + ((eighth(1) + eighth(5)) + (eighth(3) + eighth(7)))
	*l = Lanes{}
	return sum
}
