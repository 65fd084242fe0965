package exec

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

const ViewBytes = 16

func BadView(dtype arrow.DataType, v *kernels.View) error {
	return data.Malformed(dtype, "a view has %d bytes at offset %d of buffer %d", int32(v.Length), int32(v.Offset), int32(v.Buffer))
}

// bufferSizes is what kernels.CheckViews takes for one array. A call keeps those of
// its last two arrays, which may have thousands of buffers each.
type bufferSizes struct {
	of    *array.Data
	sizes []uint32
}

func (c *Context) sizesOf(d *array.Data) []uint32 {
	known := &c.bufferSizes
	if known[0].of != d {
		known[0], known[1] = known[1], known[0]
	}
	if known[0].of != d {
		sizes := known[0].sizes[:0]
		for _, buffer := range d.Buffers()[2:] {
			if sizes = append(sizes, 0); buffer != nil {
				sizes[len(sizes)-1] = uint32(min(uint64(buffer.Len()), math.MaxUint32))
			}
		}
		known[0] = bufferSizes{d, append(sizes, make([]uint32, max(kernels.MinSizes-len(sizes), 0))...)}
	}
	return known[0].sizes
}

// CheckViews checks views, at most a morsel of them, against the buffers of d. valid is their validity.
func (c *Context) CheckViews(d *array.Data, views []kernels.View, valid Bitmap) error {
	sizes := c.sizesOf(d)
	for row := 0; row < len(views); {
		end := min(row+InPlace, len(views))
		if row += isa.Strings.CheckViews.For(c.ISA)(views[row:end], sizes); row == end {
			continue
		}
		if valid.IsValid(row) {
			return BadView(d.DataType(), &views[row])
		}
		row++
	}
	return nil
}

func (c *Context) Window(buffer *memory.Buffer, start, size int) *memory.Buffer {
	window := memory.SliceBuffer(buffer, start, size)
	c.Own(window)
	return window
}

// viewOf returns the view of a text that, if it is long, is at a place in the data buffers.
// It reads past a short text where it can, so as not to branch on its length.
func viewOf(src []byte, place uint64) (low, high uint64) {
	length := uint64(len(src))
	if cap(src) < kernels.InlineBytes {
		var padded [kernels.InlineBytes]byte
		copy(padded[:], src)
		src = padded[:]
	}
	src = src[:kernels.InlineBytes]
	head := uint64(binary.LittleEndian.Uint32(src)) & (1<<(8*min(length, 4)&63) - 1)
	if tail := binary.LittleEndian.Uint64(src[4:]) & (1<<(8*(max(length, 4)-4)) - 1); length <= kernels.InlineBytes {
		place = tail
	}
	return length | head<<32, place
}

// ToViews points into the source's bytes. A view's offset has 32 bits, so those are
// shared as overlapping windows, each of which starts a gibibyte after the last.
func (c *Context) ToViews(out *Output, col *Column, to arrow.DataType) (arrow.ArrayData, error) {
	const stride = 1 << 30
	ch, index := &col.Chunks[0], 2
	if col.Layout == data.LayoutFixed {
		index = 1
	}
	contents := ch.Whole(index)
	var windows []*memory.Buffer
	for start := int64(0); start < int64(len(contents)); start += stride {
		windows = append(windows, c.Window(ch.Data.Buffers()[index], int(start), min(len(contents)-int(start), math.MaxInt32)))
	}
	views, err := c.NewOutput(col.Rows, ViewBytes, false)
	if err != nil {
		return nil, err
	}
	err = c.EachMorsel(col.Rows, func(c *Context, _, start, end int) error {
		return c.EachRows(col, start, end, func(first int, rows [][]byte) error {
			dst := view.As[[2]uint64](views.Values)[first:][:len(rows)]
			for i, src := range rows {
				at := uint64(view.Distance(contents, src))
				if uint64(len(src)) > math.MaxInt32-at%stride {
					return types.ErrorAt(first+i, "a value of %d bytes is too long for %s", len(src), to)
				}
				dst[i][0], dst[i][1] = viewOf(src, at/stride|at%stride<<32)
			}
			return nil
		})
	})
	out.ValuesBuffer = views.ValuesBuffer
	return c.Assemble(out, to, nil, windows...), err
}
