//go:build !purego && !noasm

package amd64

//go:noescape
func AddInt8AVX2(dst, a, b []int8) int

//go:noescape
func AddInt16AVX2(dst, a, b []int16) int

//go:noescape
func AddInt32AVX2(dst, a, b []int32) int

//go:noescape
func AddInt64AVX2(dst, a, b []int64) int

//go:noescape
func AddUint8AVX2(dst, a, b []uint8) int

//go:noescape
func AddUint16AVX2(dst, a, b []uint16) int

//go:noescape
func AddUint32AVX2(dst, a, b []uint32) int

//go:noescape
func AddUint64AVX2(dst, a, b []uint64) int

//go:noescape
func SubtractInt8AVX2(dst, a, b []int8) int

//go:noescape
func SubtractInt16AVX2(dst, a, b []int16) int

//go:noescape
func SubtractInt32AVX2(dst, a, b []int32) int

//go:noescape
func SubtractInt64AVX2(dst, a, b []int64) int

//go:noescape
func SubtractUint8AVX2(dst, a, b []uint8) int

//go:noescape
func SubtractUint16AVX2(dst, a, b []uint16) int

//go:noescape
func SubtractUint32AVX2(dst, a, b []uint32) int

//go:noescape
func SubtractUint64AVX2(dst, a, b []uint64) int

//go:noescape
func MultiplyInt8AVX2(dst, a, b []int8) int

//go:noescape
func MultiplyInt16AVX2(dst, a, b []int16) int

//go:noescape
func MultiplyInt32AVX2(dst, a, b []int32) int

//go:noescape
func MultiplyInt64AVX2(dst, a, b []int64) int

//go:noescape
func MultiplyUint8AVX2(dst, a, b []uint8) int

//go:noescape
func MultiplyUint16AVX2(dst, a, b []uint16) int

//go:noescape
func MultiplyUint32AVX2(dst, a, b []uint32) int

//go:noescape
func MultiplyUint64AVX2(dst, a, b []uint64) int

//go:noescape
func AddFloat32AVX2(dst, a, b []float32) int

//go:noescape
func SubtractFloat32AVX2(dst, a, b []float32) int

//go:noescape
func MultiplyFloat32AVX2(dst, a, b []float32) int

//go:noescape
func DivideFloat32AVX2(dst, a, b []float32) int

//go:noescape
func AddFloat64AVX2(dst, a, b []float64) int

//go:noescape
func SubtractFloat64AVX2(dst, a, b []float64) int

//go:noescape
func MultiplyFloat64AVX2(dst, a, b []float64) int

//go:noescape
func DivideFloat64AVX2(dst, a, b []float64) int
