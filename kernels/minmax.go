package kernels

import "math/bits"

// Min returns the least of best and the valid values, skipping NaN. best is not NaN.
func Min[T Number](best T, values []T, valid []byte) T {
	for i, v := range values {
		if v < best && (len(valid) == 0 || Bit(valid, i)) {
			best = v
		}
	}
	return best
}

// Max returns the greatest of best and the valid values, skipping NaN. best is not NaN.
func Max[T Number](best T, values []T, valid []byte) T {
	for i, v := range values {
		if v > best && (len(valid) == 0 || Bit(valid, i)) {
			best = v
		}
	}
	return best
}

// FirstNumber returns the first row that is valid and not NaN, or -1.
// Its value is a start for Min and Max.
func FirstNumber[T Number](values []T, valid []byte) int {
	for start := 0; start < len(values); start += Block {
		end := min(start+Block, len(values))
		for word := validWord(valid, start, end); word != 0; word &= word - 1 {
			if row := start + bits.TrailingZeros64(word); !isNaN(values[row]) {
				return row
			}
		}
	}
	return -1
}

func isNaN[T Number](v T) bool { return v != v }
