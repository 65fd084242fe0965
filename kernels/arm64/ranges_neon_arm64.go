//go:build !purego && !noasm

package arm64

// These take any number of rows, and return how many they did, not the last end.

//go:noescape
func CopyRanges32NEON(dst []byte, at int, offsets []int32, src []byte, starts, ends []int32) int

//go:noescape
func CopyRanges64NEON(dst []byte, at int, offsets []int64, src []byte, starts, ends []int64) int
