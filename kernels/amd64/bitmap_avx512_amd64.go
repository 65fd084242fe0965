//go:build !purego && !noasm

package amd64

//go:noescape
func FillNulls8AVX512(dst, src []uint8, valid []byte, fill uint8)

//go:noescape
func FillNulls16AVX512(dst, src []uint16, valid []byte, fill uint16)

//go:noescape
func FillNulls32AVX512(dst, src []uint32, valid []byte, fill uint32)

//go:noescape
func FillNulls64AVX512(dst, src []uint64, valid []byte, fill uint64)

//go:noescape
func CountBitsAVX512VPOPCNTDQ(bitmap []byte) int
