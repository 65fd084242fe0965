package kernels

// The other comparisons come from these three by swapping the inputs or
// inverting the result. GreaterEqual is its own kernel because of NaN.

// Equal sets bit i of dst to a[i] == b[i], for the given number of rows.
// Either input may repeat.
func Equal[T Number](dst []byte, a, b []T, rows int) {
	for start := 0; start < rows; start += Block {
		end := min(start+Block, rows)
		x, y := Rows(a, start, end, rows), Rows(b, start, end, rows)
		putWord(dst, start, end, compareBlock(x, y, func(x, y T) bool { return x == y }))
	}
}

// Greater is Equal for a[i] > b[i].
func Greater[T Number](dst []byte, a, b []T, rows int) {
	for start := 0; start < rows; start += Block {
		end := min(start+Block, rows)
		x, y := Rows(a, start, end, rows), Rows(b, start, end, rows)
		putWord(dst, start, end, compareBlock(x, y, func(x, y T) bool { return x > y }))
	}
}

// GreaterEqual is Equal for a[i] >= b[i].
func GreaterEqual[T Float](dst []byte, a, b []T, rows int) {
	for start := 0; start < rows; start += Block {
		end := min(start+Block, rows)
		x, y := Rows(a, start, end, rows), Rows(b, start, end, rows)
		putWord(dst, start, end, compareBlock(x, y, func(x, y T) bool { return x >= y }))
	}
}

// compareBlock is small enough to inline, and its test with it.
func compareBlock[T any](a, b []T, test func(x, y T) bool) (word uint64) {
	b = b[:len(a)]
	for i := len(a) - 1; i >= 0; i-- {
		word = word*2 + bit(test(a[i], b[i]))
	}
	return word
}
