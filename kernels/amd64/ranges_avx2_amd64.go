//go:build !purego && !noasm

package amd64

// These take any number of rows, and return how many they did, not the last end.

//go:noescape
func CopyRanges32AVX2(dst []byte, at int, offsets []int32, src []byte, starts, ends []int32) int

//go:noescape
func CopyRanges64AVX2(dst []byte, at int, offsets []int64, src []byte, starts, ends []int64) int
