//go:build !purego && !noasm

package arm64

//go:noescape
func AddInt8NEON(dst, a, b []int8) int

//go:noescape
func AddInt16NEON(dst, a, b []int16) int

//go:noescape
func AddInt32NEON(dst, a, b []int32) int

//go:noescape
func AddInt64NEON(dst, a, b []int64) int

//go:noescape
func AddUint8NEON(dst, a, b []uint8) int

//go:noescape
func AddUint16NEON(dst, a, b []uint16) int

//go:noescape
func AddUint32NEON(dst, a, b []uint32) int

//go:noescape
func AddUint64NEON(dst, a, b []uint64) int

//go:noescape
func SubtractInt8NEON(dst, a, b []int8) int

//go:noescape
func SubtractInt16NEON(dst, a, b []int16) int

//go:noescape
func SubtractInt32NEON(dst, a, b []int32) int

//go:noescape
func SubtractInt64NEON(dst, a, b []int64) int

//go:noescape
func SubtractUint8NEON(dst, a, b []uint8) int

//go:noescape
func SubtractUint16NEON(dst, a, b []uint16) int

//go:noescape
func SubtractUint32NEON(dst, a, b []uint32) int

//go:noescape
func SubtractUint64NEON(dst, a, b []uint64) int

//go:noescape
func MultiplyInt8NEON(dst, a, b []int8) int

//go:noescape
func MultiplyInt16NEON(dst, a, b []int16) int

//go:noescape
func MultiplyInt32NEON(dst, a, b []int32) int

//go:noescape
func MultiplyInt64NEON(dst, a, b []int64) int

//go:noescape
func MultiplyUint8NEON(dst, a, b []uint8) int

//go:noescape
func MultiplyUint16NEON(dst, a, b []uint16) int

//go:noescape
func MultiplyUint32NEON(dst, a, b []uint32) int

//go:noescape
func MultiplyUint64NEON(dst, a, b []uint64) int

//go:noescape
func AddFloat32NEON(dst, a, b []float32) int

//go:noescape
func SubtractFloat32NEON(dst, a, b []float32) int

//go:noescape
func MultiplyFloat32NEON(dst, a, b []float32) int

//go:noescape
func DivideFloat32NEON(dst, a, b []float32) int

//go:noescape
func AddFloat64NEON(dst, a, b []float64) int

//go:noescape
func SubtractFloat64NEON(dst, a, b []float64) int

//go:noescape
func MultiplyFloat64NEON(dst, a, b []float64) int

//go:noescape
func DivideFloat64NEON(dst, a, b []float64) int
