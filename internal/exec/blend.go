package exec

import (
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// BlendBits stores a's bit where mask's is set, and b's elsewhere. A nil bitmap has all its bits set.
func (c *Context) BlendBits(dst, mask, a, b []byte) {
	if a == nil {
		a = AllSet
	}
	if b == nil {
		b = AllSet
	}
	isa.Bitmaps.Xor.For(c.ISA)(dst, a, b)
	isa.Bitmaps.And.For(c.ISA)(dst, dst, mask)
	isa.Bitmaps.Xor.For(c.ISA)(dst, dst, b)
}

// Blend is BlendBits for rows [start, end), a span, of two operands whose width isa.OfWidth knows.
// A null scalar gives zeros.
func (c *Context) Blend(dst, mask []byte, a, b *Operand, start, end int) {
	width := len(dst) / (end - start)
	if width <= 8 && a.Col == nil && b.Col != nil {
		inverse := c.Scratch(len(mask))
		c.Not(inverse, mask)
		a, b, mask = b, a, inverse
	}
	x := c.spanOf(a, width, start, end)
	if width <= 8 && b.Col == nil {
		var fill types.ScalarBits
		copy(fill.Bytes()[:width], c.ScalarRow(b))
		isa.OfWidth(width).Fill.For(c.ISA)(dst, x, mask, fill)
		return
	}
	y := c.spanOf(b, width, start, end)
	for ; width > 8; width /= 2 {
		doubled := c.Scratch(2 * len(mask))
		kernels.DoubleBits(doubled, mask)
		mask = doubled
	}
	isa.Bitmaps.Xor.For(c.ISA)(dst, x, y)
	isa.OfWidth(width).Fill.For(c.ISA)(dst, dst, mask, 0)
	isa.Bitmaps.Xor.For(c.ISA)(dst, dst, y)
}

// spanOf is Values for a column or a scalar.
func (c *Context) spanOf(o *Operand, width, start, end int) []byte {
	if o.Col != nil {
		return c.Values(o.Col, start, end)
	}
	return c.RepeatedRow(c.ScalarRow(o), width, end-start)
}

// RepeatedRow returns copies of the first bytes of a row, or zeros for a null.
func (c *Context) RepeatedRow(row []byte, width, copies int) []byte {
	dst := c.Scratch(width * copies)
	clear(dst[copy(dst[:width], row):width])
	for filled := width; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
	return dst
}
