package kernels

import (
	"math/bits"
	"unsafe"
)

// The arithmetic kernels are checked: they stop at an integer overflow or an
// integer division by zero. Floats follow IEEE 754 and never stop. Either input
// may repeat; dst overlaps neither.

// Add stores a[i]+b[i] in dst[i].
func Add[T Number](dst, a, b []T) int { return zip(dst, a, b, addBlock[T]) }

// Subtract stores a[i]-b[i] in dst[i].
func Subtract[T Number](dst, a, b []T) int { return zip(dst, a, b, subtractBlock[T]) }

// Multiply stores a[i]*b[i] in dst[i].
func Multiply[T Number](dst, a, b []T) int { return zip(dst, a, b, multiplyBlock[T]) }

// Divide stores a[i]/b[i] in dst[i]. Integers truncate.
func Divide[T Number](dst, a, b []T) int { return zip(dst, a, b, divideBlock[T]) }

func zip[T any](dst, a, b []T, block func(dst, a, b []T) int) int {
	for start := 0; start < len(dst); start += Block {
		end := min(start+Block, len(dst))
		done := block(dst[start:end], Rows(a, start, end, len(dst)), Rows(b, start, end, len(dst)))
		if start+done < end {
			return start + done
		}
	}
	return len(dst)
}

// In the loops below, T(1)/2 == 0 says that T is an integer type. It is spelled
// out so that the compiler drops the check from the float instances.

func addBlock[T Number](dst, a, b []T) int {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		sum := a[i] + b[i]
		if T(1)/2 == 0 && (sum < a[i]) != (b[i] < 0) {
			return i
		}
		dst[i] = sum
	}
	return len(dst)
}

func subtractBlock[T Number](dst, a, b []T) int {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		difference := a[i] - b[i]
		if T(1)/2 == 0 && (difference > a[i]) != (b[i] < 0) {
			return i
		}
		dst[i] = difference
	}
	return len(dst)
}

func multiplyBlock[T Number](dst, a, b []T) int {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		x, y := a[i], b[i]
		product := x * y
		switch {
		case T(1)/2 != 0:
		case unsafe.Sizeof(x) < 8:
			if int64(x)*int64(y) != int64(product) {
				return i
			}
		default:
			high, _ := bits.Mul64(uint64(x), uint64(y))
			high -= uint64(y)&-bit(x < 0) + uint64(x)&-bit(y < 0)
			if high != -bit(product < 0) {
				return i
			}
		}
		dst[i] = product
	}
	return len(dst)
}

func divideBlock[T Number](dst, a, b []T) int {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		x, y := a[i], b[i]
		if T(1)/2 == 0 && y == 0 {
			return i
		}
		quotient := x / y
		// Only the least integer over -1 gives a negative from two negatives.
		if T(1)/2 == 0 && bit(x < 0)&bit(y < 0)&bit(quotient < 0) != 0 {
			return i
		}
		dst[i] = quotient
	}
	return len(dst)
}
