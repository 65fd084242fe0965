//go:build !purego && !noasm

package amd64

//go:noescape
func MultiplyInt64AVX512(dst, a, b []int64) int

//go:noescape
func MultiplyUint64AVX512(dst, a, b []uint64) int
