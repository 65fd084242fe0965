//go:build !purego && !noasm

package arm64

import (
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/internal/castrule"
)

// The integer divisions.
var (
	DivideInt8NEON   = castrule.Divide(divideInt8NEON, kernels.Float32)
	DivideInt16NEON  = castrule.Divide(divideInt16NEON, kernels.Float32)
	DivideInt32NEON  = castrule.Divide(divideInt32NEON, kernels.Float64)
	DivideInt64NEON  = castrule.Divide(divideInt64NEON, kernels.Float64)
	DivideUint8NEON  = castrule.Divide(divideUint8NEON, kernels.Float32)
	DivideUint16NEON = castrule.Divide(divideUint16NEON, kernels.Float32)
	DivideUint32NEON = castrule.Divide(divideUint32NEON, kernels.Float64)
	DivideUint64NEON = castrule.Divide(divideUint64NEON, kernels.Float64)
)

//go:noescape
func divideInt8NEON(dst, a, b []int8, rule *castrule.Rule) int

//go:noescape
func divideInt16NEON(dst, a, b []int16, rule *castrule.Rule) int

//go:noescape
func divideInt32NEON(dst, a, b []int32, rule *castrule.Rule) int

//go:noescape
func divideInt64NEON(dst, a, b []int64, rule *castrule.Rule) int

//go:noescape
func divideUint8NEON(dst, a, b []uint8, rule *castrule.Rule) int

//go:noescape
func divideUint16NEON(dst, a, b []uint16, rule *castrule.Rule) int

//go:noescape
func divideUint32NEON(dst, a, b []uint32, rule *castrule.Rule) int

//go:noescape
func divideUint64NEON(dst, a, b []uint64, rule *castrule.Rule) int
