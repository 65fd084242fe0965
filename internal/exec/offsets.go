package exec

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// OrderedOffsets returns a chunk's offsets, if they never run backwards or leave its bytes.
func (c *Context) OrderedOffsets(ch *Chunk, kind kernels.Kind) (offsets []byte, ok bool) {
	width := kind.Size()
	offsets, err := ch.Buffer(1, width, ch.Rows+1)
	if err != nil || len(ch.Data.Buffers()) < 3 ||
		types.LoadNumber(kind, offsets, 0).Integer.Hi < 0 || types.LoadNumber(kind, offsets, ch.Rows).Integer.Lo > uint64(len(ch.Whole(2))) {
		return nil, false
	}
	ok = true
	for p := c.Spans(0, ch.Rows, InPlace, nil, nil); p.Next(); {
		backwards := c.Scratch(kernels.BitmapBytes(p.End - p.Start))
		c.CompareValues(backwards, types.Greater, kind, offsets[p.Start*width:p.End*width], offsets[(p.Start+1)*width:(p.End+1)*width], p.End-p.Start)
		ok = ok && c.CountBits(Bitmap{Bytes: backwards}, p.End-p.Start) == 0
	}
	return offsets, ok
}

// NewOffsets returns an output of one more offset than rows, the first of them zero.
func (c *Context) NewOffsets(rows, width int) (Output, error) {
	out, err := c.NewOutput(rows+1, width, false)
	if out.Rows = rows; err == nil {
		clear(out.Values[:width])
	}
	return out, err
}

// PlaceMorsels returns where each morsel's contents start in a result, and then their
// end, if the type's offsets can count them.
func PlaceMorsels(dtype arrow.DataType, sizes []float64) ([]int, error) {
	// A start that an int cannot hold is nonsense, but then so is the total, which is refused.
	total, starts := 0.0, make([]int, 1, len(sizes)+1)
	for _, size := range sizes {
		total += size
		starts = append(starts, int(total))
	}
	storage := data.StorageOf(dtype)
	return starts, CheckOffsets(storage, total, data.OffsetWidth(storage))
}

// CheckOffsets refuses a result whose offsets, of the given width, cannot count its contents.
func CheckOffsets(dtype arrow.DataType, total float64, width int) error {
	const wordBits = 32 << (^uint(0) >> 63)
	if total < float64(uint64(1)<<min(8*width-1, wordBits-1, 47)) {
		return nil
	}
	advice := map[arrow.Type]string{
		arrow.STRING: "; use large_utf8", arrow.BINARY: "; use large_binary", arrow.LIST: "; use large_list", arrow.LIST_VIEW: "; use large_list_view",
	}[dtype.ID()]
	return fmt.Errorf("%w: the result needs an offset of %.0f, which overflows %s%s", arrow.ErrInvalid, total, dtype, advice)
}
