//go:build !purego && !noasm

package arm64

//go:noescape
func Equal8NEON(dst []byte, a, b []uint8, rows int)

//go:noescape
func Equal16NEON(dst []byte, a, b []uint16, rows int)

//go:noescape
func Equal32NEON(dst []byte, a, b []uint32, rows int)

//go:noescape
func Equal64NEON(dst []byte, a, b []uint64, rows int)

//go:noescape
func GreaterInt8NEON(dst []byte, a, b []int8, rows int)

//go:noescape
func GreaterInt16NEON(dst []byte, a, b []int16, rows int)

//go:noescape
func GreaterInt32NEON(dst []byte, a, b []int32, rows int)

//go:noescape
func GreaterInt64NEON(dst []byte, a, b []int64, rows int)

//go:noescape
func GreaterUint8NEON(dst []byte, a, b []uint8, rows int)

//go:noescape
func GreaterUint16NEON(dst []byte, a, b []uint16, rows int)

//go:noescape
func GreaterUint32NEON(dst []byte, a, b []uint32, rows int)

//go:noescape
func GreaterUint64NEON(dst []byte, a, b []uint64, rows int)

//go:noescape
func EqualFloat32NEON(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterFloat32NEON(dst []byte, a, b []float32, rows int)

//go:noescape
func GreaterEqualFloat32NEON(dst []byte, a, b []float32, rows int)

//go:noescape
func EqualFloat64NEON(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterFloat64NEON(dst []byte, a, b []float64, rows int)

//go:noescape
func GreaterEqualFloat64NEON(dst []byte, a, b []float64, rows int)
