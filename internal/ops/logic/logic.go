package logic

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
)

// The functions of three-valued logic.
var (
	And = function.Register(function.Function{
		Name: "and", Kind: function.RowWise, Operands: []string{"left", "right"}, Nulls: function.HandlesNulls, GPU: "and", ArrowGo: []string{"and_kleene"},
		Doc: "returns left && right for booleans.", Rules: "False and null is false.",
		Examples: []function.Example{
			{Operands: []string{"bool [true, false, true]", "bool [true, null, null]"}, Want: "bool [true, false, null]"},
		},
		Skips: rightSkipped(function.False), Bind: booleans(kleene(&isa.Bitmaps.And, &isa.Bitmaps.AndNot)),
	})
	Or = function.Register(function.Function{
		Name: "or", Kind: function.RowWise, Operands: []string{"left", "right"}, Nulls: function.HandlesNulls, GPU: "or", ArrowGo: []string{"or_kleene"},
		Doc: "returns left || right for booleans.", Rules: "True or null is true.",
		Examples: []function.Example{
			{Operands: []string{"bool [false, true, false]", "bool [false, null, null]"}, Want: "bool [false, true, null]"},
		},
		Skips: rightSkipped(function.True), Bind: booleans(kleene(&isa.Bitmaps.Or, &isa.Bitmaps.And)),
	})
	Not = function.Register(function.Function{
		Name: "not", Kind: function.RowWise, Operands: []string{"x"}, Nulls: function.PropagatesNulls, GPU: "not", ArrowGo: []string{"not"},
		Doc: "negates each boolean.",
		Examples: []function.Example{
			{Operands: []string{"bool [true, null]"}, Want: "bool [false, null]"},
		},
		Bind: booleans(func(c *exec.Context, b *function.Bound, r function.Rows) error {
			c.Not(exec.BitRange(r.Values, r.Start, r.End), c.OperandBits(&b.Args[0], r.Start, r.End))
			return nil
		}),
	})
)

func rightSkipped(where function.Truth) func(int) []function.Skip {
	return func(operand int) []function.Skip { return []function.Skip{{Operand: 0, Where: where}}[:operand] }
}

// booleans returns the type rule of a kernel whose operands and result are booleans.
func booleans(kernel function.Kernel) func(*exec.Context, *function.Bound) error {
	return func(_ *exec.Context, b *function.Bound) error {
		b.Result, b.Kernel = arrow.FixedWidthTypes.Boolean, kernel
		for i := range b.Args {
			if function.TypeNulls(b.Args[i:i+1], b.Result); b.Args[i].Family != types.Boolean {
				return fmt.Errorf("%w: operands must be boolean, not %s", arrow.ErrType, b.Args[i].Type)
			}
		}
		return nil
	}
}

// kleene returns the kernel of And or Or. decides takes a side's validity and values,
// and gives the rows that it settles whatever the other side is.
func kleene(combine, decides *isa.Loop[isa.BitwiseFunc]) function.Kernel {
	return func(c *exec.Context, b *function.Bound, r function.Rows) error {
		left, right := &b.Args[0], &b.Args[1]
		x, y := c.OperandBits(left, r.Start, r.End), c.OperandBits(right, r.Start, r.End)
		combine.For(c.ISA)(exec.BitRange(r.Values, r.Start, r.End), x, y)
		if r.Valid == nil {
			return nil
		}
		c.IntersectValidity(r.Valid, b.Args, r.Start, r.End)
		decided := c.Scratch(len(r.Valid))
		for i, values := range [...][]byte{x, y} {
			valid := c.OperandValidity(&b.Args[i], r.Start, r.End)
			if valid == nil {
				valid = exec.AllSet
			}
			decides.For(c.ISA)(decided, valid, values)
			isa.Bitmaps.Or.For(c.ISA)(r.Valid, r.Valid, decided)
		}
		return nil
	}
}
