package logic

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// IfElse chooses between two values.
var IfElse = function.Register(function.Function{
	Name: "if_else", Kind: function.RowWise, Operands: []string{"condition", "a", "b"}, Nulls: function.HandlesNulls, TakesNil: true, GPU: "if_else", ArrowGo: []string{"if_else"},
	Doc: "returns a where the condition is true, b where it is false, and null where it is null.",
	Rules: "Only the chosen side can fail, and either may be nil. Numbers promote as in add, times take the finer unit, and decimals and strings " +
		"a type that holds both; dictionaries count as their values, but for ordered ones of one type, which stay so. " +
		"Timestamps must have one time zone, and nested or extension values one type.",
	Examples: []function.Example{
		{Operands: []string{"bool [true, false, null]", "int8 [1, 2, 3]", "0"}, Want: "int8 [1, 0, null]"},
		{Operands: []string{"bool [true, false]", `"yes"`, "nil"}, Want: `utf8 ["yes", null]`},
		{Operands: []string{"bool [true, false]", "int8 [-1, -2]", "uint64 [18446744073709551615, 7]"}, Want: "int64 [-1, 7]"},
	},
	Skips: func(operand int) []function.Skip { return unchosen[operand] },
	Bind:  bindIfElse,
})

var unchosen = [...][]function.Skip{
	1: {{Operand: 0, Where: function.False | function.Null}},
	2: {{Operand: 0, Where: function.True | function.Null}},
}

func bindIfElse(_ *exec.Context, b *function.Bound) (err error) {
	if function.Expect(&b.Args[0], arrow.FixedWidthTypes.Boolean, types.Boolean) != nil {
		return fmt.Errorf("%w: the condition must be boolean, not %s", arrow.ErrType, b.Args[0].Type)
	}
	if b.Result = sharedOrder(&b.Args[1], &b.Args[2]); b.Result != nil {
		for side := 1; side <= 2; side++ {
			if o := &b.Args[side]; o.Col == nil || o.IsUntyped() {
				o.SetType(b.Result)
			} else {
				o.SetType(types.Ordered(o.Given)) // which undoes any runs around it
			}
		}
		b.Whole = chooseByTake
		return nil
	}
	if b.Result, err = function.CommonType(b.Args[1:]); err != nil {
		return err
	}
	b.Kernel = choose
	for side := 1; side <= 2; side++ {
		switch o := &b.Args[side]; o.Family {
		case types.String: // which is read in any layout
		case types.Other:
			if layout, _ := data.LayoutOf(b.Result); layout == data.LayoutOther || o.Col == nil && !o.Null {
				b.Kernel, b.Whole = nil, chooseByTake
			}
		default:
			b.CanFail = b.CanFail || o.Col == nil && !o.Literal && !arrow.TypeEqual(o.Type, b.Result) // it may be a parameter, with no value yet
			if err := function.Convert(o, b.Result, exec.CastOptions{}); err != nil {
				o.SetRow(b.Result, nil)
				b.Kernel, b.CanFail = failingIfChosen(b.Kernel, side, err), true
			}
		}
	}
	return nil
}

// sharedOrder returns the ordered dictionary type that each side has, unless it is an untyped null; or else nil.
func sharedOrder(x, y *exec.Operand) arrow.DataType {
	if x.Col == nil || x.IsUntyped() {
		x, y = y, x
	}
	ordered, other := types.Ordered(x.Given), types.Ordered(y.Given)
	if y.Null && y.Nested != nil {
		other = types.Ordered(y.Nested.DataType())
	}
	if ordered != nil && (y.IsUntyped() || other != nil && arrow.TypeEqual(ordered, other)) {
		return ordered
	}
	return nil
}

// failingIfChosen returns the kernel for a side that is a scalar which does not convert.
func failingIfChosen(otherwise function.Kernel, side int, err error) function.Kernel {
	return func(c *exec.Context, b *function.Bound, r function.Rows) error {
		if c.CountBits(exec.Bitmap{Bytes: c.Both(b.Needed(c, side, r.Start, r.End), r.Live)}, r.End-r.Start) > 0 {
			return err
		}
		return otherwise(c, b, r)
	}
}

// choose is the kernel of strings and fixed-width values.
func choose(c *exec.Context, b *function.Bound, r function.Rows) error {
	condition, x, y := &b.Args[0], &b.Args[1], &b.Args[2]
	mask := c.OperandBits(condition, r.Start, r.End)
	if r.Valid != nil {
		c.BlendBits(r.Valid, mask, c.OperandValidity(x, r.Start, r.End), c.OperandValidity(y, r.Start, r.End))
		copy(r.Valid, c.Both(r.Valid, c.OperandValidity(condition, r.Start, r.End)))
	}
	switch layout, width := data.LayoutOf(b.Result); {
	case layout == data.LayoutBits:
		c.BlendBits(exec.BitRange(r.Values, r.Start, r.End), mask, c.OperandBits(x, r.Start, r.End), c.OperandBits(y, r.Start, r.End))
	case x.Family == types.String || isa.OfWidth(width) == nil:
		return chooseRows(c, x, y, r, mask, width)
	default:
		for p := c.Spans(r.Start, r.End, exec.FastPathRows, x.Col, y.Col); p.Next(); {
			c.Blend(r.Values[p.Start*width:p.End*width], exec.BitRange(mask, p.Start-r.Start, p.End-r.Start), x, y, p.Start, p.End)
		}
	}
	return nil
}

// chooseRows copies each row's bytes.
func chooseRows(c *exec.Context, x, y *exec.Operand, r function.Rows, mask []byte, width int) error {
	for p := c.Spans(r.Start, r.End, exec.RowsAtOnce, nil, nil); p.Next(); {
		ifTrue, xErr := c.OperandRows(0, x, p.Start, p.End)
		ifFalse, yErr := c.OperandRows(1, y, p.Start, p.End)
		if err := cmp.Or(xErr, yErr); err != nil {
			return err
		}
		sides, first := [...][][]byte{ifFalse, ifTrue}, p.Start-r.Start
		for i := range ifTrue {
			ifTrue[i] = sides[types.BitOf(kernels.Bit(mask, first+i))][i]
		}
		exec.KeepRows(ifTrue, exec.Bitmap{Bytes: r.Valid, Offset: first})
		for i, row := range ifTrue {
			if r.Strings != nil {
				r.Strings.Append(row)
			} else if dst := r.Values[(p.Start+i)*width:][:width]; copy(dst, row) == 0 {
				clear(dst)
			}
		}
	}
	return nil
}

// chooseByTake serves any layout: it takes from a column that has the rows of one side and then the other's.
func chooseByTake(c *exec.Context, b *function.Bound) (_ data.Column, err error) {
	both := c.NewColumnOf(b.Result)
	var firsts, steps [2]int64 // where the condition is false, and true
	for truth := range firsts {
		o := &b.Args[2-truth]
		col := o.Col
		if firsts[truth] = int64(both.Rows); col != nil {
			steps[truth] = 1
		} else if col, err = cast.Column(c, o); err != nil {
			return nil, err
		}
		for _, ch := range col.Chunks {
			if err := both.Add(ch.Data, ch.Offset-ch.Data.Offset(), ch.Rows); err != nil {
				return nil, err
			}
		}
	}
	condition, indices := &b.Args[0], c.TemporaryOutput(b.Rows, 8*b.Rows, b.Args[0].Nullable())
	for p := c.Spans(0, b.Rows, exec.MorselRows, nil, nil); p.Next(); {
		mask, dst := c.OperandBits(condition, p.Start, p.End), view.As[int64](indices.Values)[p.Start:p.End]
		copy(exec.BitRange(indices.Valid, p.Start, p.End), c.OperandValidity(condition, p.Start, p.End))
		for i := range dst {
			truth := types.BitOf(kernels.Bit(mask, i))
			dst[i] = firsts[truth] + steps[truth]*int64(p.Start+i)
		}
	}
	return c.ArrayOf(selection.TakeRows(c, both, c.AsColumn(&indices, arrow.PrimitiveTypes.Int64)))
}
