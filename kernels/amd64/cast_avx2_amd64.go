//go:build !purego && !noasm

package amd64

import (
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/internal/castrule"
)

// rule puts the offsets of a Rule's fields in go_asm.h.
type rule castrule.Rule //nolint:unused

// CastAVX2 returns kernels.Cast for a pair of physical types, over the values' bytes.
func CastAVX2(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int {
	return castLoopsAVX2.Cast(from, to, round, castrule.Reach{Narrow: 31, Wide: 51})
}

var castLoopsAVX2 = castrule.Loops{
	kernels.Int8:    {castCopy8AVX2, castInt8To16AVX2, castInt8To32AVX2, castInt8To64AVX2, castInt8ToFloat32AVX2, castInt8ToFloat64AVX2},
	kernels.Int16:   {cast16To8AVX2, castCopy16AVX2, castInt16To32AVX2, castInt16To64AVX2, castInt16ToFloat32AVX2, castInt16ToFloat64AVX2},
	kernels.Int32:   {cast32To8AVX2, cast32To16AVX2, castCopy32AVX2, castInt32To64AVX2, cast32ToFloat32AVX2, castInt32ToFloat64AVX2},
	kernels.Int64:   {cast64To8AVX2, cast64To16AVX2, cast64To32AVX2, castCopy64AVX2, cast64ToFloat32AVX2, cast64ToFloat64AVX2},
	kernels.Uint8:   {castCopy8AVX2, castUint8To16AVX2, castUint8To32AVX2, castUint8To64AVX2, castUint8ToFloat32AVX2, castUint8ToFloat64AVX2},
	kernels.Uint16:  {cast16To8AVX2, castCopy16AVX2, castUint16To32AVX2, castUint16To64AVX2, castUint16ToFloat32AVX2, castUint16ToFloat64AVX2},
	kernels.Uint32:  {cast32To8AVX2, cast32To16AVX2, castCopy32AVX2, castUint32To64AVX2, cast32ToFloat32AVX2, castUint32ToFloat64AVX2},
	kernels.Uint64:  {cast64To8AVX2, cast64To16AVX2, cast64To32AVX2, castCopy64AVX2, cast64ToFloat32AVX2, cast64ToFloat64AVX2},
	kernels.Float32: {castFloat32To8AVX2, castFloat32To16AVX2, castFloat32To32AVX2, castFloat32To64AVX2, castCopy32AVX2, castFloat32ToFloat64AVX2},
	kernels.Float64: {castFloat64To8AVX2, castFloat64To16AVX2, castFloat64To32AVX2, castFloat64To64AVX2, castFloat64ToFloat32AVX2, castCopy64AVX2},
}

//go:noescape
func castCopy8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast16To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To8AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To16AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32ToFloat64AVX2(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64ToFloat32AVX2(dst, src *byte, rows int, rule *castrule.Rule) int
