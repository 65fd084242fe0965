package dispatch

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A selection is a mask, prepared once for all the columns that it filters.
type selection struct {
	bits    Bitmap
	valid   Bitmap // the mask's validity, if its nulls become null rows
	rows    int
	offsets []int // where each task's output starts; the last is the total
}

func (s *selection) kept() int { return s.offsets[len(s.offsets)-1] }

func (c *call) selectionOf(mask *column, keepNulls bool) selection {
	var bits, valid Bitmap
	if len(mask.Chunks) == 1 && !mask.Nullable {
		bits = mask.Chunks[0].Bits
	} else if mask.Rows > 0 {
		if bits.Bytes = c.temporary(kernels.BitmapBytes(mask.Rows)); keepNulls && mask.Nullable {
			valid.Bytes = c.temporary(len(bits.Bytes))
		}
		for task := range taskCount(mask.Rows) {
			c.flattenMask(bits.Bytes, valid.Bytes, mask, task)
		}
	}
	return c.selectionOver(bits, valid, mask.Rows)
}

func (c *call) selectionOver(bits, valid Bitmap, rows int) selection {
	first, kept := len(c.offsets), 0
	c.offsets = append(c.offsets, 0)
	for task := range taskCount(rows) {
		start, end := taskRange(task, rows)
		kept += c.countBits(bits.Skip(start), end-start)
		c.offsets = append(c.offsets, kept)
	}
	return selection{bits, valid, rows, c.offsets[first:]}
}

// validity returns nil unless the mask's nulls become null rows.
func (s *selection) validity(c *call, start, end int) []byte {
	if s.valid.Absent() {
		return nil
	}
	return c.aligned(s.valid.Skip(start), end-start)
}

// flattenMask keeps the mask's nulls, and records them in nulls, unless that is nil.
func (c *call) flattenMask(bitmap, nulls []byte, mask *column, task int) {
	mark := c.used
	start, end := taskRange(task, mask.Rows)
	switch dst, set, valid := bitRange(bitmap, start, end), c.bits(mask, start, end), c.validity(mask, start, end); {
	case valid == nil:
		copy(dst, set)
	case nulls != nil:
		copy(bitRange(nulls, start, end), valid)
		bitmaps.andNot.pick(c)(dst, valid, set)
		c.not(dst, dst)
	default:
		bitmaps.and.pick(c)(dst, set, valid)
	}
	c.used = mark
}

func (cpu) filter(c *call, cols []*column, mask *column, keepNulls bool) ([]data.Column, int, error) {
	s := c.selectionOf(mask, keepNulls)
	results, err := c.pickAll(cols, c.pickerFor(s, cols), mask.Rows)
	return results, s.kept(), err
}

// pickerFor turns a sparse mask into indices. Walking it then costs more than moving the
// rows, so it is done once, and skips the empty stretches.
func (c *call) pickerFor(s selection, cols []*column) picker {
	p, oneIn := picker{rows: s.kept(), mask: s}, 400
	// Narrow values stream by faster than they can be fetched.
	isSlow := func(col *column) bool {
		return col.Width > 8 || col.Width > 2 && len(cols) > 1 || col.Layout == data.LayoutOther
	}
	if slices.ContainsFunc(cols, isSlow) {
		oneIn = 24
	}
	if p.rows > 0 && p.rows < s.rows/oneIn && !slices.ContainsFunc(cols, func(col *column) bool { return len(col.Chunks) > 1 }) {
		p.indices = c.selectedRows(&s)
	}
	return p
}

func (c *call) runFilter(cols []*column, outputs []output, s selection) error {
	rowBytes := 0
	for _, col := range cols {
		rowBytes += col.Width
	}
	traffic := trafficOf(s.rows, rowBytes) + trafficOf(s.kept(), rowBytes)
	return runTasks(c, filterJob{s, cols, outputs, &c.edges}, taskCount(s.rows)*len(cols), traffic)
}

type filterJob struct {
	selection
	cols    []*column
	outputs []output
	edges   *sync.Mutex
}

func (j filterJob) run(c *call, task int) error {
	task, i := task/len(j.cols), task%len(j.cols)
	col, out := j.cols[i], &j.outputs[i]
	start, end := taskRange(task, j.rows)
	at, kept := j.offsets[task], j.offsets[task+1]-j.offsets[task]
	if kept == 0 || col.Layout == data.LayoutOther {
		return nil
	}
	mask := c.aligned(j.bits.Skip(start), end-start)
	if col.Layout == data.LayoutBits {
		j.filterBits(c, Bitmap{Bytes: out.values, Offset: at}, c.bits(col, start, end), mask, end-start)
	} else if col.Width > 0 {
		c.filterValues(out.values[at*col.Width:(at+kept)*col.Width], col, mask, start, end)
	}
	if out.valid != nil {
		valid := c.both(c.validity(col, start, end), j.validity(c, start, end))
		j.filterBits(c, Bitmap{Bytes: out.valid, Offset: at}, valid, mask, end-start)
	}
	return nil
}

// filterBits packs in scratch, because the kernel writes whole words and the
// ends of dst may share a byte with another task's output.
func (j filterJob) filterBits(c *call, dst Bitmap, src, mask []byte, rows int) {
	packed := c.scratch(rows/kernels.Block*8 + 8)
	kept := bitmaps.filter.pick(c)(packed, 0, src, mask, rows)
	j.edges.Lock()
	c.copyBits(dst, Bitmap{Bytes: packed}, kept)
	j.edges.Unlock()
}

// filterValues reads each chunk in place; it is the mask that is shifted to match.
func (c *call) filterValues(dst []byte, col *column, taskMask []byte, start, end int) {
	k, width, kept, mark := kernelsOfWidth(col.Width), col.Width, len(dst)/col.Width, c.used
	for i, row := col.chunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		rows := min(end, ch.End()) - row
		src, mask := ch.Values[(row-ch.Start)*width:][:rows*width], c.aligned(Bitmap{Bytes: taskMask, Offset: row - start}, rows)
		switch {
		case width == 16 && c.tier != tierGo && 6*kept > end-start: // as pairs of words, which have vector kernels
			pairs := c.scratch(2 * len(mask))
			kernels.DoubleBits(pairs, mask)
			dst = dst[kernelsOfWidth(8).filter.pick(c)(dst, src, pairs)*8:]
		case k != nil && (width < 16 || 4*kept < 3*(end-start)):
			dst = dst[k.filter.pick(c)(dst, src, mask)*width:]
		default:
			dst = dst[kernels.FilterBytes(dst, src, mask, width)*width:]
		}
		row, c.used = row+rows, mark
	}
}

// selectedRows returns the indices that take what s filters.
func (c *call) selectedRows(s *selection) *column {
	out := c.temporaryOutput(s.kept(), 8*s.kept(), !s.valid.Absent())
	indices, mark := view.As[int64](out.values), c.used
	for task := range taskCount(s.rows) {
		start, end := taskRange(task, s.rows)
		mask := c.aligned(s.bits.Skip(start), end-start)
		kernels.SetRows(indices[s.offsets[task]:s.offsets[task+1]], int64(start), mask, end-start)
		if out.valid != nil {
			filterJob{edges: &c.edges}.filterBits(c, Bitmap{Bytes: out.valid, Offset: s.offsets[task]}, s.validity(c, start, end), mask, end-start)
		}
		c.used = mark
	}
	return c.asColumn(&out, arrow.PrimitiveTypes.Int64)
}
