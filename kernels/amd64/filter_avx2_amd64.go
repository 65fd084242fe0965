//go:build !purego && !noasm

package amd64

//go:noescape
func Filter8AVX2(dst, src []uint8, mask []byte) int

//go:noescape
func Filter16AVX2(dst, src []uint16, mask []byte) int

//go:noescape
func Filter32AVX2(dst, src []uint32, mask []byte) int

//go:noescape
func Filter64AVX2(dst, src []uint64, mask []byte) int

// FilterBitsBMI2 is slower than the portable version on AMD before Zen 3, where PEXT is microcode.
//
//go:noescape
func FilterBitsBMI2(dst []byte, at int, src, mask []byte, rows int) int
