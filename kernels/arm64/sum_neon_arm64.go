//go:build !purego && !noasm

package arm64

import "github.com/volley/volley/kernels"

//go:noescape
func SumInt8NEON(values []int8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt16NEON(values []int16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt32NEON(values []int32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumInt64NEON(values []int64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint8NEON(values []uint8, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint16NEON(values []uint16, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint32NEON(values []uint32, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumUint64NEON(values []uint64, valid []byte) (lo uint64, hi int64)

//go:noescape
func SumFloat32NEON(lanes *kernels.Lanes, values []float32, valid []byte)

//go:noescape
func SumFloat64NEON(lanes *kernels.Lanes, values []float64, valid []byte)
