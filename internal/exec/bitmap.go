package exec

import (
	"bytes"
	"math/bits"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Bitmap is a run of bits in Arrow's order, of which the first is bit Offset of
// its Bytes. As a validity bitmap, the zero value means that there are no nulls.
type Bitmap = data.Bitmap

// Constant bitmaps, a morsel long. Nothing writes to them.
var (
	AllSet   = bytes.Repeat([]byte{0xFF}, MorselRows/8)
	allClear = make([]byte, MorselRows/8)
)

func ConstantBits(set bool, rows int) []byte {
	if set {
		return AllSet[:kernels.BitmapBytes(rows)]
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

// Aligned returns at most a morsel's rows of b as kernels take them, from bit 0.
func (c *Context) Aligned(b Bitmap, rows int) []byte {
	size := kernels.BitmapBytes(rows)
	if b.Offset&7 == 0 {
		return b.Bytes[b.Offset>>3:][:size]
	}
	dst := c.Scratch(size)
	isa.Bitmaps.Shift.For(c.ISA)(dst, b.Bytes[b.Offset>>3:], b.Offset&7)
	return dst
}

// CopyBits copies at most a morsel's rows from src to dst, and keeps dst's other bits.
func (c *Context) CopyBits(dst, src Bitmap, rows int) {
	if head := min(-dst.Offset&7, rows); head > 0 {
		mergeBits(dst, fewBits(src, head), head)
		dst, src, rows = dst.Skip(head), src.Skip(head), rows-head
	}
	if whole := rows >> 3; whole > 0 {
		to, source := dst.Bytes[dst.Offset>>3:][:whole], src.Bytes[src.Offset>>3:]
		if src.Offset&7 == 0 {
			copy(to, source)
		} else {
			isa.Bitmaps.Shift.For(c.ISA)(to, source, src.Offset&7)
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

// CountBits returns how many of b's first rows bits are set.
func (c *Context) CountBits(b Bitmap, rows int) int {
	count := 0
	if head := min(-b.Offset&7, rows); head > 0 {
		count = bits.OnesCount8(fewBits(b, head))
		b, rows = b.Skip(head), rows-head
	}
	for at, end := b.Offset>>3, (b.Offset+rows)>>3; at < end; at += SpanBytes {
		count += isa.Bitmaps.Count.For(c.ISA)(b.Bytes[at:min(at+SpanBytes, end)])
	}
	if tail := rows & 7; tail > 0 {
		count += bits.OnesCount8(fewBits(b.Skip(rows-tail), tail))
	}
	return count
}

// Both returns the intersection of two validity bitmaps, either of which may be nil.
func (c *Context) Both(a, b []byte) []byte {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	dst := c.Scratch(len(a))
	isa.Bitmaps.And.For(c.ISA)(dst, a, b)
	return dst
}

// Not stores the complement of src, at most a morsel's rows, in dst.
func (c *Context) Not(dst, src []byte) { isa.Bitmaps.Xor.For(c.ISA)(dst, src, AllSet) }

// BitRange returns the bytes of rows [start, end) of a bitmap that begins at bit
// 0, or nil if it is nil. start is a multiple of 8.
func BitRange(bitmap []byte, start, end int) []byte {
	if bitmap == nil {
		return nil
	}
	return bitmap[start>>3 : kernels.BitmapBytes(end)]
}

// Filtered returns the values that mask keeps, in scratch.
func Filtered[T uint32 | uint64](c *Context, values []T, mask []byte) []T {
	dst := c.Scratch(len(values) * types.SizeOf[T]())
	return view.As[T](dst)[:isa.OfWidth(types.SizeOf[T]()).Filter.For(c.ISA)(dst, view.Bytes(values), mask)]
}

// PackRows sets each row's bit in a bitmap, from a first row that is a multiple of 8.
// It is small enough to inline, and isSet with it.
func PackRows(bitmap []byte, first, count int, isSet func(i int) bool) {
	clear(bitmap[first>>3 : (first+count+7)>>3])
	for i := range count {
		bitmap[(first+i)>>3] |= byte(types.BitOf(isSet(i))) << (i & 7)
	}
}

// SetRows returns the rows that a bitmap of a span has.
func (c *Context) SetRows(bitmap []byte, rows int) []uint32 {
	return Filtered(c, Counting[:rows], bitmap)
}

func PutBit(bitmap []byte, row uint32, set bool) {
	bitmap[row>>3] = bitmap[row>>3]&^(1<<(row&7)) | byte(types.BitOf(set))<<(row&7)
}
