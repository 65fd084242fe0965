//go:build !purego && !noasm

package amd64

//go:noescape
func AddInt8AVX512(dst, a, b []int8) int

//go:noescape
func AddInt16AVX512(dst, a, b []int16) int

//go:noescape
func AddInt32AVX512(dst, a, b []int32) int

//go:noescape
func AddInt64AVX512(dst, a, b []int64) int

//go:noescape
func AddUint8AVX512(dst, a, b []uint8) int

//go:noescape
func AddUint16AVX512(dst, a, b []uint16) int

//go:noescape
func AddUint32AVX512(dst, a, b []uint32) int

//go:noescape
func AddUint64AVX512(dst, a, b []uint64) int

//go:noescape
func SubtractInt8AVX512(dst, a, b []int8) int

//go:noescape
func SubtractInt16AVX512(dst, a, b []int16) int

//go:noescape
func SubtractInt32AVX512(dst, a, b []int32) int

//go:noescape
func SubtractInt64AVX512(dst, a, b []int64) int

//go:noescape
func SubtractUint8AVX512(dst, a, b []uint8) int

//go:noescape
func SubtractUint16AVX512(dst, a, b []uint16) int

//go:noescape
func SubtractUint32AVX512(dst, a, b []uint32) int

//go:noescape
func SubtractUint64AVX512(dst, a, b []uint64) int

//go:noescape
func MultiplyInt8AVX512(dst, a, b []int8) int

//go:noescape
func MultiplyInt16AVX512(dst, a, b []int16) int

//go:noescape
func MultiplyInt32AVX512(dst, a, b []int32) int

//go:noescape
func MultiplyInt64AVX512(dst, a, b []int64) int

//go:noescape
func MultiplyUint8AVX512(dst, a, b []uint8) int

//go:noescape
func MultiplyUint16AVX512(dst, a, b []uint16) int

//go:noescape
func MultiplyUint32AVX512(dst, a, b []uint32) int

//go:noescape
func MultiplyUint64AVX512(dst, a, b []uint64) int
