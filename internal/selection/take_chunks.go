package selection

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// gatherChunks writes rows [start, end) of out. The indices are in range.
func gatherChunks(c *exec.Context, col *exec.Column, out *exec.Output, indices []byte, kind kernels.Kind, start, end int) {
	places := view.As[exec.Place](c.Scratch((end - start) * types.SizeOf[exec.Place]()))
	if kind == kernels.Uint32 {
		exec.Locate(&col.Locator, places, view.As[uint32](indices))
	} else {
		exec.Locate(&col.Locator, places, view.As[uint64](indices))
	}
	switch dst := out.Values[start*col.Width : end*col.Width]; {
	case col.Layout == data.LayoutBits:
		gatherPlacedBits(exec.BitRange(out.Values, start, end), col.Chunks, places, false)
	case col.Width == 1:
		gatherPlaced[uint8](dst, col.Chunks, places)
	case col.Width == 2:
		gatherPlaced[uint16](dst, col.Chunks, places)
	case col.Width == 4:
		gatherPlaced[uint32](dst, col.Chunks, places)
	case col.Width == 8:
		gatherPlaced[uint64](dst, col.Chunks, places)
	case col.Width == 16:
		gatherPlaced[[2]uint64](dst, col.Chunks, places)
	case col.Width > 0:
		for i, p := range places {
			copy(dst[i*col.Width:(i+1)*col.Width], col.Chunks[p.Chunk].Values[p.Row*col.Width:])
		}
	}
	if col.Nullable {
		gatherPlacedBits(exec.BitRange(out.Valid, start, end), col.Chunks, places, true)
	}
}

func gatherPlaced[T any](bytes []byte, chunks []exec.Chunk, places []exec.Place) {
	dst := view.As[T](bytes)[:len(places)]
	for i, p := range places {
		dst[i] = view.As[T](chunks[p.Chunk].Values)[p.Row]
	}
}

func gatherPlacedBits(dst []byte, chunks []exec.Chunk, places []exec.Place, validity bool) {
	for i := range dst {
		var packed byte
		for shift, p := range places[8*i : min(8*i+8, len(places))] {
			src, bit := &chunks[p.Chunk].Bits, byte(1)
			if validity {
				src = &chunks[p.Chunk].Valid
			}
			if at := src.Offset + p.Row; !src.Absent() {
				bit = src.Bytes[at>>3] >> (at & 7) & 1
			}
			packed |= bit << (shift & 7)
		}
		dst[i] = packed
	}
}
