//go:build !purego && !noasm

package dispatch

import (
	"math"

	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/amd64"
)

// The glue of the loops that only AVX-512 has.

// registerWide enters the loops on 16-byte values, which leave their tails to their portable versions.
func registerWide(t isa.Set) {
	isa.Narrow128.Register(t, func(dst []int64, src [][2]uint64) bool {
		whole := len(src) &^ (kernels.Block - 1)
		return amd64.Narrow128AVX512(dst[:whole], src[:whole]) && kernels.Narrow(dst[whole:], src[whole:])
	})
	isa.Strings.CheckViews.Register(t, func(views []kernels.View, sizes []uint32) int {
		whole := len(views) &^ (kernels.Block - 1)
		done := amd64.CheckViewsAVX512(views[:whole], sizes[:max(len(sizes), kernels.MinSizes)])
		if done < whole && isa.OnHandBack != nil {
			isa.OnHandBack()
		}
		return done + kernels.CheckViews(views[done:], sizes)
	})
	isa.Strings.ViewKeys.Register(t, func(keys []uint64, views []kernels.View, k kernels.Keying) {
		whole := len(views) &^ (kernels.Block - 1)
		amd64.ViewKeysAVX512(keys[:whole], views[:whole], k)
		kernels.ViewKeys(keys[whole:], views[whole:], k)
	})
}

// registerNearTake leaves the rest of an input, from where near stops, to the instruction set's base.
func registerNearTake[T any, I kernels.Index](t isa.Set, near func(dst, src []T, indices []I) int) {
	k := &isa.OfWidth(types.SizeOf[T]()).Take[isa.IndexSlot(types.SizeOf[I]())]
	far := k.Versions[t]
	k.Register(t, func(dstBytes, srcBytes, indexBytes []byte) (done int) {
		dst, src, indices := view.As[T](dstBytes), view.As[T](srcBytes), view.As[I](indexBytes)
		if whole := len(indices) &^ (kernels.Block - 1); uint64(len(src)) <= uint64(^I(0)) {
			done = near(dst[:whole], src, indices[:whole]) &^ (kernels.Block - 1)
		}
		return done + far(view.Bytes(dst[done:]), srcBytes, view.Bytes(indices[done:]))
	})
}

func registerNearTakeBits[I kernels.Index](t isa.Set, near func(dst, src []byte, offset int, indices []I) int) {
	k := &isa.Bitmaps.Take[isa.IndexSlot(types.SizeOf[I]())]
	far := k.Versions[t]
	k.Register(t, func(dst, src []byte, offset int, indexBytes []byte) {
		indices, done := view.As[I](indexBytes), 0
		if whole := len(indices) &^ (kernels.Block - 1); len(src) >= 4 && len(src) < math.MaxUint32/8 {
			done = near(dst[:whole/8], src, offset, indices[:whole]) &^ (kernels.Block - 1)
		}
		far(dst[done/8:], src, offset, view.Bytes(indices[done:]))
	})
}
