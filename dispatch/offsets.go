package dispatch

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// orderedOffsets returns a chunk's offsets, if they never run backwards or leave its bytes.
func (c *call) orderedOffsets(ch *chunk, kind kernels.Kind) (offsets []byte, ok bool) {
	width := kind.Size()
	offsets, err := ch.Buffer(1, width, ch.Rows+1)
	if err != nil || len(ch.Data.Buffers()) < 3 ||
		loadNumber(kind, offsets, 0).integer.Hi < 0 || loadNumber(kind, offsets, ch.Rows).integer.Lo > uint64(len(ch.Whole(2))) {
		return nil, false
	}
	ok = true
	for p := c.pieces(0, ch.Rows, inPlace, nil, nil); p.next(); {
		backwards := c.scratch(kernels.BitmapBytes(p.end - p.start))
		c.compareValues(backwards, Greater, kind, offsets[p.start*width:p.end*width], offsets[(p.start+1)*width:(p.end+1)*width], p.end-p.start)
		ok = ok && c.countBits(Bitmap{Bytes: backwards}, p.end-p.start) == 0
	}
	return offsets, ok
}

// signedKind returns the kind of offsets, or of a decimal's low digits, that are stored in a width.
func signedKind(width int) kernels.Kind { return kernels.Int32 + kernels.Kind(bitOf(width > 4)) }

// newOffsets returns an output of one more offset than rows, the first of them zero.
func (c *call) newOffsets(rows, width int) (output, error) {
	out, err := c.newOutput(rows+1, width, false)
	if out.rows = rows; err == nil {
		clear(out.values[:width])
	}
	return out, err
}

// placeTasks returns where each task's contents start in a result, and then their
// end, if the type's offsets can count them.
func placeTasks(dtype arrow.DataType, sizes []float64) ([]int, error) {
	// A start that an int cannot hold is nonsense, but then so is the total, which is refused.
	total, starts := 0.0, make([]int, 1, len(sizes)+1)
	for _, size := range sizes {
		total += size
		starts = append(starts, int(total))
	}
	storage := data.StorageOf(dtype)
	return starts, checkOffsets(storage, total, data.OffsetWidth(storage))
}

// checkOffsets refuses a result whose offsets, of the given width, cannot count its contents.
func checkOffsets(dtype arrow.DataType, total float64, width int) error {
	const wordBits = 32 << (^uint(0) >> 63)
	if total < float64(uint64(1)<<min(8*width-1, wordBits-1, 47)) {
		return nil
	}
	advice := map[arrow.Type]string{
		arrow.STRING: "; use large_utf8", arrow.BINARY: "; use large_binary", arrow.LIST: "; use large_list", arrow.LIST_VIEW: "; use large_list_view",
	}[dtype.ID()]
	return fmt.Errorf("%w: the result needs an offset of %.0f, which overflows %s%s", arrow.ErrInvalid, total, dtype, advice)
}
