//go:build !purego && !noasm

package amd64

//go:noescape
func Equal8AVX512(dst []byte, a, b []uint8, rows int)

//go:noescape
func Equal16AVX512(dst []byte, a, b []uint16, rows int)

//go:noescape
func Equal32AVX512(dst []byte, a, b []uint32, rows int)

//go:noescape
func Equal64AVX512(dst []byte, a, b []uint64, rows int)

//go:noescape
func GreaterInt8AVX512(dst []byte, a, b []int8, rows int)

//go:noescape
func GreaterInt16AVX512(dst []byte, a, b []int16, rows int)

//go:noescape
func GreaterInt32AVX512(dst []byte, a, b []int32, rows int)

//go:noescape
func GreaterInt64AVX512(dst []byte, a, b []int64, rows int)

//go:noescape
func GreaterUint8AVX512(dst []byte, a, b []uint8, rows int)

//go:noescape
func GreaterUint16AVX512(dst []byte, a, b []uint16, rows int)

//go:noescape
func GreaterUint32AVX512(dst []byte, a, b []uint32, rows int)

//go:noescape
func GreaterUint64AVX512(dst []byte, a, b []uint64, rows int)

//go:noescape
func EqualFloat32AVX512(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterFloat32AVX512(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterEqualFloat32AVX512(dst []byte, a, b []float32, rows int)

//go:noescape
func EqualFloat64AVX512(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterFloat64AVX512(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterEqualFloat64AVX512(dst []byte, a, b []float64, rows int)
