package exec

import (
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// Operations read a column as spans that start on block boundaries, however it
// is chunked and sliced. A span within one chunk is read in place; the few rows
// around a chunk's end, and runs of small chunks, are gathered in scratch.

const (
	smallChunkBytes = 4096 // up to here, a copy costs less than kernel calls of its own
	gatherBytes     = 8192
)

// ChunkAt returns the index of the chunk that holds a row.
func (col *Column) ChunkAt(row int) int {
	low, high := 0, len(col.Chunks)-1
	for low < high {
		if middle := int(uint(low+high+1) / 2); col.Chunks[middle].Start <= row {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

// spanEnd returns where a span of col from start should end, at limit or before.
// A nil column, which stands for a scalar, sets no limit of its own.
func (col *Column) spanEnd(start, limit int) int {
	if col == nil || len(col.Chunks) == 1 {
		return limit
	}
	switch ch := &col.Chunks[col.ChunkAt(start)]; {
	case ch.End() >= limit:
		return limit
	case len(ch.Values) <= smallChunkBytes:
		return start + min(max(gatherBytes/max(col.Width, 1)&^(kernels.Block-1), kernels.Block), limit-start)
	case ch.End()-start >= kernels.Block:
		return ch.End() &^ (kernels.Block - 1)
	}
	return start + min(kernels.Block, limit-start)
}

// Spans are as long as scratch allows.
const (
	InPlace = SpanBytes     // rows in a span whose values are never copied to scratch
	Staged  = SpanBytes / 8 // and in one whose values may be
)

func StagedIf(copies bool) int {
	if copies {
		return Staged
	}
	return InPlace
}

// Spans cuts rows [start, end), for kernels that read a and b, into spans of at
// most the given rows. Scratch taken for one span is reused for the next.
//
//nolint:unparam // it overlooks the operations that have two operands
func (c *Context) Spans(start, end, most int, a, b *Column) SpanCursor {
	return SpanCursor{c: c, a: a, b: b, End: start, last: end, most: most, mark: c.Used}
}

type SpanCursor struct {
	Start, End int

	c                *Context
	a, b             *Column
	last, most, mark int
}

// Next moves to the next span and reports whether there is one. No span
// crosses a multiple of the longest span's length, a power of two.
func (p *SpanCursor) Next() bool {
	p.c.Used, p.Start = p.mark, p.End
	if p.Start == p.last {
		return false
	}
	limit := p.Start + min(p.most-p.Start&(p.most-1), p.last-p.Start)
	p.End = p.b.spanEnd(p.Start, p.a.spanEnd(p.Start, limit))
	return true
}

// Values returns rows [start, end) of a LayoutFixed column, at most a span.
func (c *Context) Values(col *Column, start, end int) []byte {
	i := col.ChunkAt(start)
	if ch := &col.Chunks[i]; end <= ch.End() {
		return ch.Values[(start-ch.Start)*col.Width : (end-ch.Start)*col.Width]
	}
	dst := c.Scratch((end - start) * col.Width)
	for rest := dst; len(rest) > 0; i++ {
		ch := &col.Chunks[i]
		rest = rest[copy(rest, ch.Values[max(start-ch.Start, 0)*col.Width:]):]
	}
	return dst
}

// Bits returns rows [start, end) of a LayoutBits column, at most a morsel.
func (c *Context) Bits(col *Column, start, end int) []byte {
	return c.gatherBits(col, start, end, false)
}

// Validity returns the validity of rows [start, end), at most a morsel, or nil if
// the column has no nulls.
func (c *Context) Validity(col *Column, start, end int) []byte {
	if col == nil || !col.Nullable {
		return nil
	}
	return c.gatherBits(col, start, end, true)
}

// shortRun is the most bits that a loop over words copies faster than a vector kernel.
const shortRun = 1024

func (c *Context) gatherBits(col *Column, start, end int, validity bool) []byte {
	var dst []byte
	for i, row := col.ChunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		src := ch.Bits.Skip(row - ch.Start)
		if validity {
			if src = ch.Valid.Skip(row - ch.Start); src.Absent() {
				src = Bitmap{Bytes: AllSet}
			}
		}
		if dst == nil {
			if end <= ch.End() {
				return c.Aligned(src, end-start)
			}
			dst = c.Scratch(kernels.BitmapBytes(end-start) + 8)
		}
		rows := min(end, ch.End()) - row
		if rows <= shortRun {
			kernels.AppendBits(dst, row-start, src.Bytes, src.Offset, rows)
		} else {
			c.CopyBits(Bitmap{Bytes: dst, Offset: row - start}, src, rows)
		}
		row += rows
	}
	return dst[:kernels.BitmapBytes(end-start)]
}

// NumberAt returns the value stored in a row, null or not.
func (col *Column) NumberAt(row int) types.Number {
	ch := &col.Chunks[col.ChunkAt(row)]
	return types.LoadNumber(col.Kind, ch.Values, row-ch.Start)
}

// WithoutNulls returns a copy of values, which may repeat, with fill in the null
// rows. Checked kernels ignore validity, so this is how junk is kept from them.
func (c *Context) WithoutNulls(values, valid []byte, rows, width int, fill types.ScalarBits) []byte {
	dst := c.Scratch(rows * width)
	isa.OfWidth(width).Fill.For(c.ISA)(dst, values, valid, fill)
	return dst
}
