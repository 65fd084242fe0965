package aggregate

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// Count counts rows.
var Count = function.Register(function.Function{
	Name: "count", Kind: function.Aggregate, Operands: []string{"[x]"}, Nulls: function.SkipsNulls, GPU: "count", ArrowGo: []string{"count"},
	Doc: "returns the number of rows that are not null, as int64, for any type.", Rules: "In a pipeline, count() counts all rows.",
	Examples: []function.Example{
		{Operands: []string{`utf8 ["a", null, "b"]`}, Want: "int64 [2]"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		for i := range b.Args {
			function.Keep(&b.Args[i])
		}
		b.Result, b.NeverNull, b.Accumulation, b.Form, b.Reduce = arrow.PrimitiveTypes.Int64, true, &Counting, FormRows, reduceOnCPU
		return nil
	},
	Partial: asItIs, Roles: []string{"count"},
	BindMerge: func(b *function.Bound, _ string) error {
		b.Result, b.NeverNull, b.Accumulation, b.Form = arrow.PrimitiveTypes.Int64, true, &Summing, FormTally
		if b.Args[0].Given.ID() != arrow.INT64 {
			return notFromPartial(b.Args[0].Given)
		}
		return nil
	},
})

// Counting accumulates the number of rows.
var Counting = function.Accumulation{Name: "count", New: func(*function.Bound) function.Accumulator { return new(counts) }}

type counts struct{ totals }

func (a *counts) Update(c *exec.Context, in function.Input, group uint32) error {
	err := dropHiddenNulls(c, &in)
	a.all[group].Count += int64(in.Count)
	return err
}

func (a *counts) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	err := dropHiddenNulls(c, &in)
	if in.Live != nil {
		groups = exec.Filtered(c, groups, in.Live)
	}
	a.inCache(groups, func(start, end int) { kernels.CountEach(a.all, groups[start:end]) })
	return err
}

// dropHiddenNulls takes the nulls that a layout keeps outside its validity out of the live rows.
func dropHiddenNulls(c *exec.Context, in *function.Input) error {
	if len(in.Args) == 0 || !types.MayHideNulls(in.Args[0].Type) || in.Args[0].Dictionary != nil && !exec.MayHaveNulls(in.Args[0].Dictionary) {
		return nil
	}
	inner := c.Inner()
	defer inner.End()
	col, err := selection.Copy(inner, in.Args[0], in.Live)
	if err == nil {
		err = inner.MarkNulls(col)
	}
	if err == nil {
		live := c.Scratch(kernels.BitmapBytes(in.Rows))
		inner.CopyValidity(live, col)
		in.Live = c.Both(live, in.Live)
		in.Count = c.CountBits(exec.Bitmap{Bytes: in.Live}, in.Rows)
	}
	return err
}

func (a *counts) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*counts).all
	return eachGroup(c, into, func(from int, to uint32) { a.all[to].Count += theirs[from].Count })
}

func (a *counts) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	return a.finish(c, out, groups, nil)
}
