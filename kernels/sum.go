package kernels

import (
	"math"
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
	if len(valid) == 0 {
		for _, v := range values {
			wrapped += uint64(v)
			upper += int64(v >> half)
		}
	}
	for start := 0; len(valid) != 0 && start < len(values); start += Block {
		end := min(start+Block, len(values))
		word := Word(valid, start, end)
		for _, v := range values[start:end] {
			v &= -T(word & 1)
			word >>= 1
			wrapped += uint64(v)
			upper += int64(v >> half)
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
	if len(valid) == 0 {
		for i, v := range values {
			lanes[i&31] += float64(v)
		}
		return
	}
	for start := 0; start < len(values); start += Block {
		end := min(start+Block, len(values))
		word := Word(valid, start, end)
		for i, v := range values[start:end] {
			// A null adds +0, which changes nothing: lanes start at +0, so none is -0.
			lanes[i&31] += math.Float64frombits(math.Float64bits(float64(v)) & -(word & 1))
			word >>= 1
		}
	}
}

// Drain returns the pairwise sum of the lanes and zeroes them.
func (l *Lanes) Drain() float64 {
	eighth := func(i int) float64 { return (l[i] + l[i+16]) + (l[i+8] + l[i+24]) }
	sum := ((eighth(0) + eighth(4)) + (eighth(2) + eighth(6))) + ((eighth(1) + eighth(5)) + (eighth(3) + eighth(7)))
	*l = Lanes{}
	return sum
}
