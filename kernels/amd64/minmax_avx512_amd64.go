//go:build !purego && !noasm

package amd64

//go:noescape
func MinInt8AVX512(best int8, values []int8, valid []byte) int8

//go:noescape
func MinInt16AVX512(best int16, values []int16, valid []byte) int16

//go:noescape
func MinInt32AVX512(best int32, values []int32, valid []byte) int32

//go:noescape
func MinInt64AVX512(best int64, values []int64, valid []byte) int64

//go:noescape
func MinUint8AVX512(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MinUint16AVX512(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MinUint32AVX512(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MinUint64AVX512(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MinFloat32AVX512(best float32, values []float32, valid []byte) float32

//go:noescape
func MinFloat64AVX512(best float64, values []float64, valid []byte) float64

//go:noescape
func MaxInt8AVX512(best int8, values []int8, valid []byte) int8

//go:noescape
func MaxInt16AVX512(best int16, values []int16, valid []byte) int16

//go:noescape
func MaxInt32AVX512(best int32, values []int32, valid []byte) int32

//go:noescape
func MaxInt64AVX512(best int64, values []int64, valid []byte) int64

//go:noescape
func MaxUint8AVX512(best uint8, values []uint8, valid []byte) uint8

//go:noescape
func MaxUint16AVX512(best uint16, values []uint16, valid []byte) uint16

//go:noescape
func MaxUint32AVX512(best uint32, values []uint32, valid []byte) uint32

//go:noescape
func MaxUint64AVX512(best uint64, values []uint64, valid []byte) uint64

//go:noescape
func MaxFloat32AVX512(best float32, values []float32, valid []byte) float32

//go:noescape
func MaxFloat64AVX512(best float64, values []float64, valid []byte) float64
