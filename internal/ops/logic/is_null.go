package logic

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// IsNull tests for nulls.
var IsNull = function.Register(function.Function{
	Name: "is_null", Kind: function.RowWise, Operands: []string{"x"}, Nulls: function.HandlesNulls, GPU: "is_null", ArrowGo: []string{"is_null"},
	Doc: "returns whether each row of a column of any type is null.",
	Examples: []function.Example{
		{Operands: []string{"int64 [1, null]"}, Want: "bool [false, true]"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		x := &b.Args[0]
		function.Keep(x)
		b.Result, b.NeverNull, b.RowBytes, b.Kernel = arrow.FixedWidthTypes.Boolean, true, 1, invertValidity
		if x.Family == types.Other && types.MayHideNulls(x.Type) {
			b.Kernel, b.Whole = nil, findHiddenNulls
		}
		return nil
	},
})

func invertValidity(c *exec.Context, b *function.Bound, r function.Rows) error {
	if dst, valid := exec.BitRange(r.Values, r.Start, r.End), c.OperandValidity(&b.Args[0], r.Start, r.End); valid != nil {
		c.Not(dst, valid)
	} else {
		clear(dst)
	}
	return nil
}

func findHiddenNulls(c *exec.Context, b *function.Bound) (data.Column, error) {
	if err := c.MarkNulls(b.Args[0].Col); err != nil {
		return nil, err
	}
	marked := *b
	marked.Kernel, marked.Whole = invertValidity, nil
	return marked.Run(c)
}
