//go:build !purego && !noasm

package arm64

import (
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/internal/castrule"
)

// rule puts the offsets of a Rule's fields in go_asm.h.
type rule castrule.Rule //nolint:unused

// CastNEON returns kernels.Cast for a pair of physical types, over the values' bytes.
func CastNEON(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int {
	// A conversion that saturates must land outside the range, so that stops a bit short.
	reach := castrule.Reach{Narrow: 30, Wide: 62}
	switch {
	case from.Size() == 8 && !from.IsFloat() && to == kernels.Float32:
		reach.Wide = 53
	case round && !from.IsFloat():
		reach = castrule.Reach{Narrow: 31, Wide: 63}
	}
	return castLoopsNEON.Cast(from, to, round, reach)
}

var castLoopsNEON = castrule.Loops{
	kernels.Int8:    {castCopy8NEON, castInt8To16NEON, castInt8To32NEON, castInt8To64NEON, castInt8ToFloat32NEON, castInt8ToFloat64NEON},
	kernels.Int16:   {cast16To8NEON, castCopy16NEON, castInt16To32NEON, castInt16To64NEON, castInt16ToFloat32NEON, castInt16ToFloat64NEON},
	kernels.Int32:   {cast32To8NEON, cast32To16NEON, castCopy32NEON, castInt32To64NEON, cast32ToFloat32NEON, castInt32ToFloat64NEON},
	kernels.Int64:   {cast64To8NEON, cast64To16NEON, cast64To32NEON, castCopy64NEON, cast64ToFloat32NEON, cast64ToFloat64NEON},
	kernels.Uint8:   {castCopy8NEON, castUint8To16NEON, castUint8To32NEON, castUint8To64NEON, castUint8ToFloat32NEON, castUint8ToFloat64NEON},
	kernels.Uint16:  {cast16To8NEON, castCopy16NEON, castUint16To32NEON, castUint16To64NEON, castUint16ToFloat32NEON, castUint16ToFloat64NEON},
	kernels.Uint32:  {cast32To8NEON, cast32To16NEON, castCopy32NEON, castUint32To64NEON, cast32ToFloat32NEON, castUint32ToFloat64NEON},
	kernels.Uint64:  {cast64To8NEON, cast64To16NEON, cast64To32NEON, castCopy64NEON, cast64ToFloat32NEON, cast64ToFloat64NEON},
	kernels.Float32: {castFloat32To8NEON, castFloat32To16NEON, castFloat32To32NEON, castFloat32To64NEON, castCopy32NEON, castFloat32ToFloat64NEON},
	kernels.Float64: {castFloat64To8NEON, castFloat64To16NEON, castFloat64To32NEON, castFloat64To64NEON, castFloat64ToFloat32NEON, castCopy64NEON},
}

//go:noescape
func castCopy8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castCopy64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast16To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To8NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To16NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64To64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt8ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt16ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castInt32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint8ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint16ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castUint32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast32ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func cast64ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat32ToFloat64NEON(dst, src *byte, rows int, rule *castrule.Rule) int

//go:noescape
func castFloat64ToFloat32NEON(dst, src *byte, rows int, rule *castrule.Rule) int
