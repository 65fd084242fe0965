//go:build !purego && !noasm

package amd64

//go:noescape
func MinInt8AVX2(best int8, values []int8, valid []byte) int8

//go:noescape
func MinInt16AVX2(best int16, values []int16, valid []byte) int16

//go:noescape
func MinInt32AVX2(best int32, values []int32, valid []byte) int32

//go:noescape
func MinInt64AVX2(best int64, values []int64, valid []byte) int64

//go:noescape
func MinUint8AVX2(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MinUint16AVX2(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MinUint32AVX2(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MinUint64AVX2(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MinFloat32AVX2(best float32, values []float32, valid []byte) float32

//go:noescape
func MinFloat64AVX2(best float64, values []float64, valid []byte) float64

//go:noescape
func MaxInt8AVX2(best int8, values []int8, valid []byte) int8

//go:noescape
func MaxInt16AVX2(best int16, values []int16, valid []byte) int16

//go:noescape
func MaxInt32AVX2(best int32, values []int32, valid []byte) int32

//go:noescape
func MaxInt64AVX2(best int64, values []int64, valid []byte) int64

//go:noescape
func MaxUint8AVX2(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MaxUint16AVX2(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MaxUint32AVX2(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MaxUint64AVX2(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MaxFloat32AVX2(best float32, values []float32, valid []byte) float32

//go:noescape
func MaxFloat64AVX2(best float64, values []float64, valid []byte) float64
