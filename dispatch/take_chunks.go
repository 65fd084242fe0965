package dispatch

import (
	"math/bits"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A locator finds the chunk of a row without joining the chunks. It divides the
// rows into equal buckets, enough of them that most lie within one chunk.
type locator struct {
	shift  int     // a bucket has 1<<shift rows
	first  []int32 // the chunk of each bucket's first row, then the last chunk
	starts []int   // of each chunk, then the number of rows
}

func newLocator(col *column) locator {
	const bucketsPerChunk = 8
	l := locator{shift: bits.Len(uint(col.Rows / bucketsPerChunk / len(col.Chunks)))}
	l.starts = make([]int, 0, len(col.Chunks)+1)
	l.first = make([]int32, 0, col.Rows>>l.shift+2)
	for i := range col.Chunks {
		l.starts = append(l.starts, col.Chunks[i].Start)
		for len(l.first) <= (col.Chunks[i].End()-1)>>l.shift {
			l.first = append(l.first, int32(i))
		}
	}
	l.starts, l.first = append(l.starts, col.Rows), append(l.first, int32(len(col.Chunks)-1))
	return l
}

// A place is a row of one chunk.
type place struct{ chunk, row int }

func locate[I kernels.Index](l *locator, places []place, indices []I) {
	first, starts, shift := l.first, l.starts, uint(l.shift)&63
	for i, index := range indices {
		row := int(index)
		low, high := int(first[row>>shift]), int(first[row>>shift+1])
		for high-low > 1 {
			if middle := (low + high + 1) / 2; starts[middle] <= row {
				low = middle
			} else {
				high = middle - 1
			}
		}
		low -= (starts[low+1] - 1 - row) >> (bits.UintSize - 1) // one more if row is past this chunk, without a branch
		places[i] = place{low, row - starts[low]}
	}
}

// gatherChunks writes rows [start, end) of out. The indices are in range.
func (c *call) gatherChunks(col *column, out *output, indices []byte, kind kernels.Kind, start, end int) {
	places := view.As[place](c.scratch((end - start) * sizeOf[place]()))
	if kind == kernels.Uint32 {
		locate(&col.locator, places, view.As[uint32](indices))
	} else {
		locate(&col.locator, places, view.As[uint64](indices))
	}
	switch dst := out.values[start*col.Width : end*col.Width]; {
	case col.Layout == data.LayoutBits:
		gatherPlacedBits(bitRange(out.values, start, end), col.Chunks, places, false)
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
			copy(dst[i*col.Width:(i+1)*col.Width], col.Chunks[p.chunk].Values[p.row*col.Width:])
		}
	}
	if col.Nullable {
		gatherPlacedBits(bitRange(out.valid, start, end), col.Chunks, places, true)
	}
}

func gatherPlaced[T any](bytes []byte, chunks []chunk, places []place) {
	dst := view.As[T](bytes)[:len(places)]
	for i, p := range places {
		dst[i] = view.As[T](chunks[p.chunk].Values)[p.row]
	}
}

func gatherPlacedBits(dst []byte, chunks []chunk, places []place, validity bool) {
	for i := range dst {
		var packed byte
		for shift, p := range places[8*i : min(8*i+8, len(places))] {
			src, bit := &chunks[p.chunk].Bits, byte(1)
			if validity {
				src = &chunks[p.chunk].Valid
			}
			if at := src.Offset + p.row; !src.Absent() {
				bit = src.Bytes[at>>3] >> (at & 7) & 1
			}
			packed |= bit << (shift & 7)
		}
		dst[i] = packed
	}
}
