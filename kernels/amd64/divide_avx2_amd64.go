//go:build !purego && !noasm

package amd64

import "github.com/volley/volley/kernels"

// The integer divisions.
var (
	DivideInt8AVX2   = withRule(divideInt8AVX2)
	DivideInt16AVX2  = withRule(divideInt16AVX2)
	DivideInt32AVX2  = withRule(divideInt32AVX2)
	DivideInt64AVX2  = withRule(divideInt64AVX2)
	DivideUint8AVX2  = withRule(divideUint8AVX2)
	DivideUint16AVX2 = withRule(divideUint16AVX2)
	DivideUint32AVX2 = withRule(divideUint32AVX2)
	DivideUint64AVX2 = withRule(divideUint64AVX2)
)

func withRule[T kernels.Integer](divide func(dst, a, b []T, rule *castRule) int) func(dst, a, b []T) int {
	rule := toIntegerRule(kernels.Float64, kernels.KindOf[T](), true)
	return func(dst, a, b []T) int { return divide(dst, a, b, rule) }
}

//go:noescape
func divideInt8AVX2(dst, a, b []int8, rule *castRule) int

//go:noescape
func divideInt16AVX2(dst, a, b []int16, rule *castRule) int

//go:noescape
func divideInt32AVX2(dst, a, b []int32, rule *castRule) int

//go:noescape
func divideInt64AVX2(dst, a, b []int64, rule *castRule) int

//go:noescape
func divideUint8AVX2(dst, a, b []uint8, rule *castRule) int

//go:noescape
func divideUint16AVX2(dst, a, b []uint16, rule *castRule) int

//go:noescape
func divideUint32AVX2(dst, a, b []uint32, rule *castRule) int

//go:noescape
func divideUint64AVX2(dst, a, b []uint64, rule *castRule) int
