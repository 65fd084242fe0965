//go:build !purego && !noasm

package amd64

import "github.com/volley/volley/kernels"

//go:noescape
func SumInt8AVX512(values []int8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt16AVX512(values []int16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt32AVX512(values []int32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt64AVX512(values []int64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint8AVX512(values []uint8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint16AVX512(values []uint16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint32AVX512(values []uint32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint64AVX512(values []uint64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumFloat32AVX512(lanes *kernels.Lanes, values []float32, valid []byte)

//go:noescape
func SumFloat64AVX512(lanes *kernels.Lanes, values []float64, valid []byte)
