package selection

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A Mask is a mask, prepared once for all the columns that it filters.
type Mask struct {
	Bits    exec.Bitmap
	valid   exec.Bitmap // the mask's validity, if its nulls become null rows
	Rows    int
	Offsets []int // where each morsel's output starts; the last is the total
}

func (s *Mask) Kept() int { return s.Offsets[len(s.Offsets)-1] }

func MaskOf(c *exec.Context, mask *exec.Column, keepNulls bool) Mask {
	var bits, valid exec.Bitmap
	if len(mask.Chunks) == 1 && !mask.Nullable {
		bits = mask.Chunks[0].Bits
	} else if mask.Rows > 0 {
		if bits.Bytes = c.Temporary(kernels.BitmapBytes(mask.Rows)); keepNulls && mask.Nullable {
			valid.Bytes = c.Temporary(len(bits.Bytes))
		}
		for morsel := range exec.MorselCount(mask.Rows) {
			flattenMask(c, bits.Bytes, valid.Bytes, mask, morsel)
		}
	}
	return MaskOver(c, bits, valid, mask.Rows)
}

func MaskOver(c *exec.Context, bits, valid exec.Bitmap, rows int) Mask {
	first, kept := len(c.Offsets), 0
	c.Offsets = append(c.Offsets, 0)
	for morsel := range exec.MorselCount(rows) {
		start, end := exec.MorselRange(morsel, rows)
		kept += c.CountBits(bits.Skip(start), end-start)
		c.Offsets = append(c.Offsets, kept)
	}
	return Mask{bits, valid, rows, c.Offsets[first:]}
}

// validity returns nil unless the mask's nulls become null rows.
func (s *Mask) validity(c *exec.Context, start, end int) []byte {
	if s.valid.Absent() {
		return nil
	}
	return c.Aligned(s.valid.Skip(start), end-start)
}

// flattenMask keeps the mask's nulls, and records them in nulls, unless that is nil.
func flattenMask(c *exec.Context, bitmap, nulls []byte, mask *exec.Column, morsel int) {
	mark := c.Used
	start, end := exec.MorselRange(morsel, mask.Rows)
	switch dst, set, valid := exec.BitRange(bitmap, start, end), c.Bits(mask, start, end), c.Validity(mask, start, end); {
	case valid == nil:
		copy(dst, set)
	case nulls != nil:
		copy(exec.BitRange(nulls, start, end), valid)
		isa.Bitmaps.AndNot.For(c.ISA)(dst, valid, set)
		c.Not(dst, dst)
	default:
		isa.Bitmaps.And.For(c.ISA)(dst, set, valid)
	}
	c.Used = mark
}

func Filter(c *exec.Context, cols []*exec.Column, mask *exec.Column, keepNulls bool) ([]data.Column, int, error) {
	s := MaskOf(c, mask, keepNulls)
	results, err := gatherAll(c, cols, SelectorFor(c, s, cols), mask.Rows)
	return results, s.Kept(), err
}

// SelectorFor turns a sparse mask into indices. Walking it then costs more than moving the
// rows, so it is done once, and skips the empty stretches.
func SelectorFor(c *exec.Context, s Mask, cols []*exec.Column) Selector {
	p, oneIn := Selector{Rows: s.Kept(), Mask: s}, 400
	// Narrow values stream by faster than they can be fetched.
	isSlow := func(col *exec.Column) bool {
		return col.Width > 8 || col.Width > 2 && len(cols) > 1 || col.Layout == data.LayoutOther
	}
	if slices.ContainsFunc(cols, isSlow) {
		oneIn = 24
	}
	if p.Rows > 0 && p.Rows < s.Rows/oneIn && !slices.ContainsFunc(cols, func(col *exec.Column) bool { return len(col.Chunks) > 1 }) {
		p.Indices = SelectedRows(c, &s)
	}
	return p
}

func RunFilter(c *exec.Context, cols []*exec.Column, outputs []exec.Output, s Mask) error {
	rowBytes := 0
	for _, col := range cols {
		rowBytes += col.Width
	}
	traffic := exec.TrafficOf(s.Rows, rowBytes) + exec.TrafficOf(s.Kept(), rowBytes)
	return exec.RunJob(c, filterJob{s, cols, outputs, &c.Edges}, exec.MorselCount(s.Rows)*len(cols), traffic)
}

type filterJob struct {
	Mask
	cols    []*exec.Column
	outputs []exec.Output
	edges   *sync.Mutex
}

func (j filterJob) Run(c *exec.Context, morsel int) error {
	morsel, i := morsel/len(j.cols), morsel%len(j.cols)
	col, out := j.cols[i], &j.outputs[i]
	start, end := exec.MorselRange(morsel, j.Rows)
	at, kept := j.Offsets[morsel], j.Offsets[morsel+1]-j.Offsets[morsel]
	if kept == 0 || col.Layout == data.LayoutOther {
		return nil
	}
	mask := c.Aligned(j.Bits.Skip(start), end-start)
	if col.Layout == data.LayoutBits {
		j.filterBits(c, exec.Bitmap{Bytes: out.Values, Offset: at}, c.Bits(col, start, end), mask, end-start)
	} else if col.Width > 0 {
		filterValues(c, out.Values[at*col.Width:(at+kept)*col.Width], col, mask, start, end)
	}
	if out.Valid != nil {
		valid := c.Both(c.Validity(col, start, end), j.validity(c, start, end))
		j.filterBits(c, exec.Bitmap{Bytes: out.Valid, Offset: at}, valid, mask, end-start)
	}
	return nil
}

// filterBits packs in scratch, because the kernel writes whole words and the
// ends of dst may share a byte with another morsel's output.
func (j filterJob) filterBits(c *exec.Context, dst exec.Bitmap, src, mask []byte, rows int) {
	packed := c.Scratch(rows/kernels.Block*8 + 8)
	kept := isa.Bitmaps.Filter.For(c.ISA)(packed, 0, src, mask, rows)
	j.edges.Lock()
	c.CopyBits(dst, exec.Bitmap{Bytes: packed}, kept)
	j.edges.Unlock()
}

// filterValues reads each chunk in place; it is the mask that is shifted to match.
func filterValues(c *exec.Context, dst []byte, col *exec.Column, morselMask []byte, start, end int) {
	k, width, kept, mark := isa.OfWidth(col.Width), col.Width, len(dst)/col.Width, c.Used
	for i, row := col.ChunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		rows := min(end, ch.End()) - row
		src, mask := ch.Values[(row-ch.Start)*width:][:rows*width], c.Aligned(exec.Bitmap{Bytes: morselMask, Offset: row - start}, rows)
		switch {
		case width == 16 && c.ISA.Set != isa.Portable && 6*kept > end-start: // as pairs of words, which have vector kernels
			pairs := c.Scratch(2 * len(mask))
			kernels.DoubleBits(pairs, mask)
			dst = dst[isa.OfWidth(8).Filter.For(c.ISA)(dst, src, pairs)*8:]
		case k != nil && (width < 16 || 4*kept < 3*(end-start)):
			dst = dst[k.Filter.For(c.ISA)(dst, src, mask)*width:]
		default:
			dst = dst[kernels.FilterBytes(dst, src, mask, width)*width:]
		}
		row, c.Used = row+rows, mark
	}
}

// SelectedRows returns the indices that take what s filters.
func SelectedRows(c *exec.Context, s *Mask) *exec.Column {
	out := c.TemporaryOutput(s.Kept(), 8*s.Kept(), !s.valid.Absent())
	indices, mark := view.As[int64](out.Values), c.Used
	for morsel := range exec.MorselCount(s.Rows) {
		start, end := exec.MorselRange(morsel, s.Rows)
		mask := c.Aligned(s.Bits.Skip(start), end-start)
		kernels.SetRows(indices[s.Offsets[morsel]:s.Offsets[morsel+1]], int64(start), mask, end-start)
		if out.Valid != nil {
			filterJob{edges: &c.Edges}.filterBits(c, exec.Bitmap{Bytes: out.Valid, Offset: s.Offsets[morsel]}, s.validity(c, start, end), mask, end-start)
		}
		c.Used = mark
	}
	return c.AsColumn(&out, arrow.PrimitiveTypes.Int64)
}
