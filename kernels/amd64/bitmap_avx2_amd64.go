//go:build !purego && !noasm

package amd64

//go:noescape
func AndAVX2(dst, a, b []byte)

//go:noescape
func OrAVX2(dst, a, b []byte)

//go:noescape
func XorAVX2(dst, a, b []byte)

//go:noescape
func AndNotAVX2(dst, a, b []byte)

// ShiftBitsAVX2 needs src to be longer than dst.
//
//go:noescape
func ShiftBitsAVX2(dst, src []byte, by int)

//go:noescape
func CountBitsAVX2(bitmap []byte) int

//go:noescape
func FillNulls8AVX2(dst, src []uint8, valid []byte, fill uint8)

//go:noescape
func FillNulls16AVX2(dst, src []uint16, valid []byte, fill uint16)

//go:noescape
func FillNulls32AVX2(dst, src []uint32, valid []byte, fill uint32)

//go:noescape
func FillNulls64AVX2(dst, src []uint64, valid []byte, fill uint64)
