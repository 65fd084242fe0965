package dispatch

import (
	"github.com/volley/volley/kernels"
)

// Operations read a column as pieces that start on block boundaries, however it
// is chunked and sliced. A piece within one chunk is read in place; the few rows
// around a chunk's end, and runs of small chunks, are gathered in scratch.

const (
	smallChunkBytes = 4096 // up to here, a copy costs less than kernel calls of its own
	gatherBytes     = 8192
)

// chunkAt returns the index of the chunk that holds a row.
func (col *column) chunkAt(row int) int {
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

// pieceEnd returns where a piece of col from start should end, at limit or before.
// A nil column, which stands for a scalar, sets no limit of its own.
func (col *column) pieceEnd(start, limit int) int {
	if col == nil || len(col.Chunks) == 1 {
		return limit
	}
	switch ch := &col.Chunks[col.chunkAt(start)]; {
	case ch.End() >= limit:
		return limit
	case len(ch.Values) <= smallChunkBytes:
		return start + min(max(gatherBytes/max(col.Width, 1)&^(kernels.Block-1), kernels.Block), limit-start)
	case ch.End()-start >= kernels.Block:
		return ch.End() &^ (kernels.Block - 1)
	}
	return start + min(kernels.Block, limit-start)
}

// Pieces are as long as scratch allows.
const (
	inPlace = pieceBytes     // rows in a piece whose values are never copied to scratch
	staged  = pieceBytes / 8 // and in one whose values may be
)

func stagedIf(copies bool) int {
	if copies {
		return staged
	}
	return inPlace
}

// pieces cuts rows [start, end), for kernels that read a and b, into pieces of at
// most the given rows. Scratch taken for one piece is reused for the next.
//
//nolint:unparam // it overlooks the operations that have two operands
func (c *call) pieces(start, end, most int, a, b *column) pieceCursor {
	return pieceCursor{c: c, a: a, b: b, end: start, last: end, most: most, mark: c.used}
}

type pieceCursor struct {
	start, end int

	c                *call
	a, b             *column
	last, most, mark int
}

// next moves to the next piece and reports whether there is one. No piece
// crosses a multiple of the longest piece's length, a power of two.
func (p *pieceCursor) next() bool {
	p.c.used, p.start = p.mark, p.end
	if p.start == p.last {
		return false
	}
	limit := p.start + min(p.most-p.start&(p.most-1), p.last-p.start)
	p.end = p.b.pieceEnd(p.start, p.a.pieceEnd(p.start, limit))
	return true
}

// values returns rows [start, end) of a LayoutFixed column, at most a piece.
func (c *call) values(col *column, start, end int) []byte {
	i := col.chunkAt(start)
	if ch := &col.Chunks[i]; end <= ch.End() {
		return ch.Values[(start-ch.Start)*col.Width : (end-ch.Start)*col.Width]
	}
	dst := c.scratch((end - start) * col.Width)
	for rest := dst; len(rest) > 0; i++ {
		ch := &col.Chunks[i]
		rest = rest[copy(rest, ch.Values[max(start-ch.Start, 0)*col.Width:]):]
	}
	return dst
}

// bits returns rows [start, end) of a LayoutBits column, at most a task.
func (c *call) bits(col *column, start, end int) []byte {
	return c.gatherBits(col, start, end, false)
}

// validity returns the validity of rows [start, end), at most a task, or nil if
// the column has no nulls.
func (c *call) validity(col *column, start, end int) []byte {
	if col == nil || !col.Nullable {
		return nil
	}
	return c.gatherBits(col, start, end, true)
}

// shortRun is the most bits that a loop over words copies faster than a vector kernel.
const shortRun = 1024

func (c *call) gatherBits(col *column, start, end int, validity bool) []byte {
	var dst []byte
	for i, row := col.chunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		src := ch.Bits.Skip(row - ch.Start)
		if validity {
			if src = ch.Valid.Skip(row - ch.Start); src.Absent() {
				src = Bitmap{Bytes: allSet}
			}
		}
		if dst == nil {
			if end <= ch.End() {
				return c.aligned(src, end-start)
			}
			dst = c.scratch(kernels.BitmapBytes(end-start) + 8)
		}
		rows := min(end, ch.End()) - row
		if rows <= shortRun {
			kernels.AppendBits(dst, row-start, src.Bytes, src.Offset, rows)
		} else {
			c.copyBits(Bitmap{Bytes: dst, Offset: row - start}, src, rows)
		}
		row += rows
	}
	return dst[:kernels.BitmapBytes(end-start)]
}

// numberAt returns the value stored in a row, null or not.
func (col *column) numberAt(row int) number {
	ch := &col.Chunks[col.chunkAt(row)]
	return loadNumber(col.kind, ch.Values, row-ch.Start)
}

// withoutNulls returns a copy of values, which may repeat, with fill in the null
// rows. Checked kernels ignore validity, so this is how junk is kept from them.
func (c *call) withoutNulls(values, valid []byte, rows, width int, fill cell) []byte {
	dst := c.scratch(rows * width)
	kernelsOfWidth(width).fill.pick(c)(dst, values, valid, fill)
	return dst
}
