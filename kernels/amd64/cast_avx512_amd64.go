//go:build !purego && !noasm

package amd64

import (
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/internal/castrule"
)

// CastAVX512 returns kernels.Cast for a pair of physical types, over the values' bytes, or nil.
func CastAVX512(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int {
	return castLoopsAVX512.Cast(from, to, round, castrule.Reach{Narrow: 31, Wide: 63})
}

var castLoopsAVX512 = castrule.Loops{
	kernels.Int32:   {4: cast32ToFloat32AVX512},
	kernels.Uint32:  {4: cast32ToFloat32AVX512},
	kernels.Int64:   {4: cast64ToFloat32AVX512, 5: cast64ToFloat64AVX512},
	kernels.Uint64:  {4: cast64ToFloat32AVX512, 5: cast64ToFloat64AVX512},
	kernels.Float32: {castFloat32To8AVX512, castFloat32To16AVX512, castFloat32To32AVX512, castFloat32To64AVX512},
	kernels.Float64: {castFloat64To8AVX512, castFloat64To16AVX512, castFloat64To32AVX512, castFloat64To64AVX512},
}

//go:noescape
func castFloat32To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
