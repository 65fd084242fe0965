//go:build !purego && !noasm

package amd64

//go:noescape
func Filter8AVX512VBMI2(dst, src []uint8, mask []byte) int

//go:noescape
func Filter16AVX512VBMI2(dst, src []uint16, mask []byte) int

//go:noescape
func Filter32AVX512(dst, src []uint32, mask []byte) int

//go:noescape
func Filter64AVX512(dst, src []uint64, mask []byte) int
