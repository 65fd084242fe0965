//go:build !purego && !noasm

package amd64

// These take whole blocks, and stop where the indices are far apart or out of range.
// The indices' type can count the source's rows, and a source of bits has four bytes.

//go:noescape
func TakeNear8By32AVX512(dst, src []uint8, indices []uint32) int

//go:noescape
func TakeNear16By32AVX512(dst, src []uint16, indices []uint32) int

//go:noescape
func TakeNear32By32AVX512(dst, src []uint32, indices []uint32) int

//go:noescape
func TakeNearBitsBy32AVX512(dst, src []byte, offset int, indices []uint32) int

//go:noescape
func TakeNear8By64AVX512(dst, src []uint8, indices []uint64) int

//go:noescape
func TakeNear16By64AVX512(dst, src []uint16, indices []uint64) int

//go:noescape
func TakeNear32By64AVX512(dst, src []uint32, indices []uint64) int

//go:noescape
func TakeNearBitsBy64AVX512(dst, src []byte, offset int, indices []uint64) int
