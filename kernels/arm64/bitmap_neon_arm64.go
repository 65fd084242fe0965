//go:build !purego && !noasm

package arm64

//go:noescape
func AndNEON(dst, a, b []byte)

//go:noescape
func OrNEON(dst, a, b []byte)

//go:noescape
func XorNEON(dst, a, b []byte)

//go:noescape
func AndNotNEON(dst, a, b []byte)

// ShiftBitsNEON needs src to be longer than dst.
//
//go:noescape
func ShiftBitsNEON(dst, src []byte, by int)

// CountBitsNEON takes less than 64 KiB, which lets it count in 16-bit lanes.
//
//go:noescape
func CountBitsNEON(bitmap []byte) int

//go:noescape
func FillNulls8NEON(dst, src []uint8, valid []byte, fill uint8)

//go:noescape
func FillNulls16NEON(dst, src []uint16, valid []byte, fill uint16)

//go:noescape
func FillNulls32NEON(dst, src []uint32, valid []byte, fill uint32)

//go:noescape
func FillNulls64NEON(dst, src []uint64, valid []byte, fill uint64)
