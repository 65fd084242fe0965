//go:build !purego && !noasm

package arm64

//go:noescape
func Filter8NEON(dst, src []uint8, mask []byte) int

//go:noescape
func Filter16NEON(dst, src []uint16, mask []byte) int

//go:noescape
func Filter32NEON(dst, src []uint32, mask []byte) int

//go:noescape
func Filter64NEON(dst, src []uint64, mask []byte) int

//go:noescape
func FilterBitsNEON(dst []byte, at int, src, mask []byte, rows int) int
