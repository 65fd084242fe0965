package pool

import "github.com/volley/volley/internal/view"

// Grown lengthens a slice of pointer-free values that has never been shortened, with
// zeros. Unlike append it doubles even large ones, and asks for huge pages under them.
func Grown[T any](s []T, length int) []T {
	if length <= cap(s) {
		return s[:length]
	}
	return moved(s, length)
}

func moved[T any](s []T, length int) []T {
	larger := make([]T, max(length, 2*cap(s)))
	adviseHugePages(view.Bytes(larger))
	copy(larger, s)
	return larger[:length]
}
