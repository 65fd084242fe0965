package arith

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Abs drops signs.
var Abs = function.Register(function.Function{
	Name: "abs", Kind: function.RowWise, Operands: []string{"x"}, Nulls: function.PropagatesNulls, GPU: "abs", ArrowGo: []string{"abs"},
	Doc:   "returns the magnitude of each number, decimal or duration, in the same type.",
	Rules: "The least signed integer overflows, which is an error. -0 gives 0, and NaN stays NaN.",
	Examples: []function.Example{
		{Operands: []string{"int8 [-3, null, 4]"}, Want: "int8 [3, null, 4]"},
		{Operands: []string{`decimal(5, 2) ["-1.25"]`}, Want: `decimal(5, 2) ["1.25"]`},
		{Operands: []string{"int8 [1, -128]"}, Err: "row 1: abs(-128) overflows int8"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		x := &b.Args[0]
		err := function.Expect(x, arrow.PrimitiveTypes.Float64, types.Numeric, types.Decimal, types.Duration)
		b.Result, b.Kernel, b.CanFail = x.Type, absKernel, !x.IsFloat()
		b.IsIdentity = x.IsInteger() && !x.Kind.IsSigned() && x.Type == x.Given
		return err
	},
})

var absKernel = function.Unary(func(c *exec.Context, x *exec.Column, dst, values, live []byte) (done int) {
	switch {
	case x.Width == 32:
		absWide(view.As[[4]uint64](dst), view.As[[4]uint64](values))
	case x.Width == 16:
		absWide(view.As[[2]uint64](dst), view.As[[2]uint64](values))
	case x.Family == types.Decimal:
		return absIntegers(c, types.SignedKind(x.Width), dst, values, live)
	case x.Kind.IsFloat():
		isa.Bitmaps.And.For(c.ISA)(dst, values, allButSigns[x.Kind])
	default:
		return absIntegers(c, x.Kind, dst, values, live)
	}
	return len(dst) / x.Width
})

var allButSigns = [...][]byte{
	kernels.Float32: bytes.Repeat(view.Bytes([]uint32{math.MaxInt32}), exec.FastPathRows),
	kernels.Float64: bytes.Repeat(view.Bytes([]uint64{math.MaxInt64}), exec.FastPathRows),
}

// absIntegers subtracts the negative values from the others, each with zeros in the remaining
// rows. The subtraction finds an overflow, and a row that is not live never counts as negative.
func absIntegers(c *exec.Context, kind kernels.Kind, dst, values, live []byte) (done int) {
	rows := len(dst) / kind.Size()
	isNegative, others := c.Scratch(kernels.BitmapBytes(rows)), c.Scratch(len(dst))
	c.CompareValues(isNegative, types.Less, kind, values, c.Repeated(0, kind.Size()), rows)
	negatives := c.WithoutNulls(values, c.Both(isNegative, live), rows, kind.Size(), 0)
	isa.Bitmaps.Xor.For(c.ISA)(others, values, negatives)
	return isa.ByKind[kind].Arithmetic[types.Subtract].For(c.ISA)(dst, others, negatives)
}

// absWide needs no check, since no decimal has the digits to reach the least value of its width.
func absWide[W kernels.Wide](dst, values []W) {
	for i := range dst {
		to, from := &dst[i], &values[i]
		sign := uint64(int64((*from)[len(*from)-1]) >> 63)
		for word, carry := 0, sign&1; word < len(*from); word++ {
			(*to)[word], carry = bits.Add64((*from)[word]^sign, 0, carry)
		}
	}
}
