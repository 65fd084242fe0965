package dispatch

import (
	"bytes"
	"math/bits"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// Bitmap is a run of bits in Arrow's order, of which the first is bit Offset of
// its Bytes. As a validity bitmap, the zero value means that there are no nulls.
type Bitmap = data.Bitmap

// Constant bitmaps, a task long. Nothing writes to them.
var (
	allSet   = bytes.Repeat([]byte{0xFF}, taskRows/8)
	allClear = make([]byte, taskRows/8)
)

func constantBits(set bool, rows int) []byte {
	if set {
		return allSet[:kernels.BitmapBytes(rows)]
	}
	return allClear[:kernels.BitmapBytes(rows)]
}

// fewBits returns the first rows bits of b, at most eight.
func fewBits(b Bitmap, rows int) byte {
	at, shift := b.Offset>>3, b.Offset&7
	v := b.Bytes[at] >> shift
	if shift+rows > 8 {
		v |= b.Bytes[at+1] << (8 - shift)
	}
	return v & (1<<rows - 1)
}

// aligned returns at most a task's rows of b as kernels take them, from bit 0.
func (c *call) aligned(b Bitmap, rows int) []byte {
	size := kernels.BitmapBytes(rows)
	if b.Offset&7 == 0 {
		return b.Bytes[b.Offset>>3:][:size]
	}
	dst := c.scratch(size)
	bitmaps.shift.pick(c)(dst, b.Bytes[b.Offset>>3:], b.Offset&7)
	return dst
}

// copyBits copies at most a task's rows from src to dst, and keeps dst's other bits.
func (c *call) copyBits(dst, src Bitmap, rows int) {
	if head := min(-dst.Offset&7, rows); head > 0 {
		mergeBits(dst, fewBits(src, head), head)
		dst, src, rows = dst.Skip(head), src.Skip(head), rows-head
	}
	if whole := rows >> 3; whole > 0 {
		to, source := dst.Bytes[dst.Offset>>3:][:whole], src.Bytes[src.Offset>>3:]
		if src.Offset&7 == 0 {
			copy(to, source)
		} else {
			bitmaps.shift.pick(c)(to, source, src.Offset&7)
		}
	}
	if tail := rows & 7; tail > 0 {
		mergeBits(dst.Skip(rows-tail), fewBits(src.Skip(rows-tail), tail), tail)
	}
}

// mergeBits stores rows bits that lie within one byte of dst.
func mergeBits(dst Bitmap, v byte, rows int) {
	at, shift := dst.Offset>>3, dst.Offset&7
	dst.Bytes[at] = dst.Bytes[at]&^((1<<rows-1)<<shift) | v<<shift
}

// countBits returns how many of b's first rows bits are set.
func (c *call) countBits(b Bitmap, rows int) int {
	count := 0
	if head := min(-b.Offset&7, rows); head > 0 {
		count = bits.OnesCount8(fewBits(b, head))
		b, rows = b.Skip(head), rows-head
	}
	for at, end := b.Offset>>3, (b.Offset+rows)>>3; at < end; at += pieceBytes {
		count += bitmaps.count.pick(c)(b.Bytes[at:min(at+pieceBytes, end)])
	}
	if tail := rows & 7; tail > 0 {
		count += bits.OnesCount8(fewBits(b.Skip(rows-tail), tail))
	}
	return count
}

// both returns the intersection of two validity bitmaps, either of which may be nil.
func (c *call) both(a, b []byte) []byte {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	dst := c.scratch(len(a))
	bitmaps.and.pick(c)(dst, a, b)
	return dst
}

// not stores the complement of src, at most a task's rows, in dst.
func (c *call) not(dst, src []byte) { bitmaps.xor.pick(c)(dst, src, allSet) }

// bitRange returns the bytes of rows [start, end) of a bitmap that begins at bit
// 0, or nil if it is nil. start is a multiple of 8.
func bitRange(bitmap []byte, start, end int) []byte {
	if bitmap == nil {
		return nil
	}
	return bitmap[start>>3 : kernels.BitmapBytes(end)]
}
