package exec

import (
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// CompareValues reduces the six comparisons to the kernels that exist.
func (c *Context) CompareValues(dst []byte, op types.Comparison, kind kernels.Kind, a, b []byte, rows int) {
	if op == types.Less || op == types.LessEqual {
		op, a, b = op.Mirrored(), b, a
	}
	switch k := &isa.ByKind[kind]; {
	case op == types.Equal:
		k.Equal.For(c.ISA)(dst, a, b, rows)
	case op == types.NotEqual:
		k.Equal.For(c.ISA)(dst, a, b, rows)
		c.Not(dst, dst)
	case op == types.Greater:
		k.Greater.For(c.ISA)(dst, a, b, rows)
	case kind.IsFloat():
		k.GreaterEqual.For(c.ISA)(dst, a, b, rows)
	default:
		k.Greater.For(c.ISA)(dst, b, a, rows)
		c.Not(dst, dst)
	}
}

// CompareBits orders false before true.
func (c *Context) CompareBits(dst []byte, op types.Comparison, a, b []byte) {
	switch op {
	case types.Equal, types.NotEqual:
		isa.Bitmaps.Xor.For(c.ISA)(dst, a, b)
	case types.Greater, types.LessEqual:
		isa.Bitmaps.AndNot.For(c.ISA)(dst, a, b)
	default:
		isa.Bitmaps.AndNot.For(c.ISA)(dst, b, a)
	}
	if op&types.Equal != 0 {
		c.Not(dst, dst)
	}
}
