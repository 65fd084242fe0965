//go:build !purego && !noasm

package amd64

import "github.com/volley/volley/kernels"

//go:noescape
func SumInt8AVX2(values []int8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt16AVX2(values []int16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt32AVX2(values []int32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt64AVX2(values []int64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint8AVX2(values []uint8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint16AVX2(values []uint16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint32AVX2(values []uint32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint64AVX2(values []uint64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumFloat32AVX2(lanes *kernels.Lanes, values []float32, valid []byte)

//go:noescape
func SumFloat64AVX2(lanes *kernels.Lanes, values []float64, valid []byte)
