package kernels

import "math/bits"

// Wide is the digits of a decimal128 or decimal256, least significant word first.
type Wide interface{ [2]uint64 | [4]uint64 }

// Narrow stores each value's low word, and reports whether all fit in an int64.
func Narrow[W Wide](dst []int64, src []W) bool {
	var excess uint64
	dst = dst[:len(src)]
	for i := range src {
		v := &src[i]
		sign := (*v)[0] >> 63
		dst[i] = int64((*v)[0])
		if excess |= (*v)[1] + sign; len(*v) > 2 {
			excess |= ((*v)[len(*v)-2] + sign) | ((*v)[len(*v)-1] + sign)
		}
	}
	return excess == 0
}

func putWide[W Wide](dst *W, low, high uint64) {
	if len(*dst) > 2 {
		sign := uint64(int64(high) >> 63)
		(*dst)[len(*dst)-2], (*dst)[len(*dst)-1] = sign, sign
	}
	(*dst)[0], (*dst)[1] = low, high
}

// Extend is the inverse of Narrow.
func Extend[W Wide](dst []W, src []int64) {
	dst = dst[:len(src)]
	for i, v := range src {
		putWide(&dst[i], uint64(v), uint64(v>>63))
	}
}

// MultiplyWide stores a[i]*b[i], which cannot overflow. Either input may repeat.
func MultiplyWide[W Wide](dst []W, a, b []int64) {
	for start := 0; start < len(dst); start += Block {
		end := min(start+Block, len(dst))
		out := dst[start:end]
		xs, ys := Rows(a, start, end, len(dst))[:len(out)], Rows(b, start, end, len(dst))[:len(out)]
		for i := range out {
			x, y := xs[i], ys[i]
			high, low := bits.Mul64(uint64(x), uint64(y))
			putWide(&out[i], low, high-uint64(x>>63&y+y>>63&x))
		}
	}
}
