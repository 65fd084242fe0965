//go:build !purego && !noasm

package amd64

import (
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/internal/castrule"
)

// The integer divisions.
var (
	DivideInt8AVX2   = castrule.Divide(divideInt8AVX2, kernels.Float64)
	DivideInt16AVX2  = castrule.Divide(divideInt16AVX2, kernels.Float64)
	DivideInt32AVX2  = castrule.Divide(divideInt32AVX2, kernels.Float64)
	DivideInt64AVX2  = castrule.Divide(divideInt64AVX2, kernels.Float64)
	DivideUint8AVX2  = castrule.Divide(divideUint8AVX2, kernels.Float64)
	DivideUint16AVX2 = castrule.Divide(divideUint16AVX2, kernels.Float64)
	DivideUint32AVX2 = castrule.Divide(divideUint32AVX2, kernels.Float64)
	DivideUint64AVX2 = castrule.Divide(divideUint64AVX2, kernels.Float64)
)

//go:noescape
func divideInt8AVX2(dst, a, b []int8, rule *castrule.Rule) int

//go:noescape
func divideInt16AVX2(dst, a, b []int16, rule *castrule.Rule) int

//go:noescape
func divideInt32AVX2(dst, a, b []int32, rule *castrule.Rule) int

//go:noescape
func divideInt64AVX2(dst, a, b []int64, rule *castrule.Rule) int

//go:noescape
func divideUint8AVX2(dst, a, b []uint8, rule *castrule.Rule) int

//go:noescape
func divideUint16AVX2(dst, a, b []uint16, rule *castrule.Rule) int

//go:noescape
func divideUint32AVX2(dst, a, b []uint32, rule *castrule.Rule) int

//go:noescape
func divideUint64AVX2(dst, a, b []uint64, rule *castrule.Rule) int
