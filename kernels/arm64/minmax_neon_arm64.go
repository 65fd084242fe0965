//go:build !purego && !noasm

package arm64

//go:noescape
func MinInt8NEON(best int8, values []int8, valid []byte) int8

//go:noescape
func MinInt16NEON(best int16, values []int16, valid []byte) int16

//go:noescape
func MinInt32NEON(best int32, values []int32, valid []byte) int32

//go:noescape
func MinInt64NEON(best int64, values []int64, valid []byte) int64

//go:noescape
func MinUint8NEON(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MinUint16NEON(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MinUint32NEON(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MinUint64NEON(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MinFloat32NEON(best float32, values []float32, valid []byte) float32

//go:noescape
func MinFloat64NEON(best float64, values []float64, valid []byte) float64

//go:noescape
func MaxInt8NEON(best int8, values []int8, valid []byte) int8

//go:noescape
func MaxInt16NEON(best int16, values []int16, valid []byte) int16

//go:noescape
func MaxInt32NEON(best int32, values []int32, valid []byte) int32

//go:noescape
func MaxInt64NEON(best int64, values []int64, valid []byte) int64

//go:noescape
func MaxUint8NEON(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MaxUint16NEON(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MaxUint32NEON(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MaxUint64NEON(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MaxFloat32NEON(best float32, values []float32, valid []byte) float32

//go:noescape
func MaxFloat64NEON(best float64, values []float64, valid []byte) float64
