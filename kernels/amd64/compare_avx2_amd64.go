//go:build !purego && !noasm

package amd64

//go:noescape
func Equal8AVX2(dst []byte, a, b []uint8, rows int)

//go:noescape
func Equal16AVX2(dst []byte, a, b []uint16, rows int)

//go:noescape
func Equal32AVX2(dst []byte, a, b []uint32, rows int)

//go:noescape
func Equal64AVX2(dst []byte, a, b []uint64, rows int)

//go:noescape
func GreaterInt8AVX2(dst []byte, a, b []int8, rows int)

//go:noescape
func GreaterInt16AVX2(dst []byte, a, b []int16, rows int)

//go:noescape
func GreaterInt32AVX2(dst []byte, a, b []int32, rows int)

//go:noescape
func GreaterInt64AVX2(dst []byte, a, b []int64, rows int)

//go:noescape
func GreaterUint8AVX2(dst []byte, a, b []uint8, rows int)

//go:noescape
func GreaterUint16AVX2(dst []byte, a, b []uint16, rows int)

//go:noescape
func GreaterUint32AVX2(dst []byte, a, b []uint32, rows int)

//go:noescape
func GreaterUint64AVX2(dst []byte, a, b []uint64, rows int)

//go:noescape
func EqualFloat32AVX2(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterFloat32AVX2(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterEqualFloat32AVX2(dst []byte, a, b []float32, rows int)

//go:noescape
func EqualFloat64AVX2(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterFloat64AVX2(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterEqualFloat64AVX2(dst []byte, a, b []float64, rows int)
