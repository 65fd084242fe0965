// Package rows holds the entries of the functions that select rows.
package rows

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// KeepNulls is the option of Filter.
const KeepNulls = "keep_nulls"

// Filter selects by a mask. Its State is whether it keeps nulls.
var Filter = function.Register(function.Function{
	Name: "filter", Kind: function.Selection, Operands: []string{"data", "mask"}, Settings: []string{"[option]"}, Nulls: function.HandlesNulls, GPU: "filter",
	Doc:   "returns the rows of data where the boolean mask is true, in order.",
	Rules: `A null in the mask drops its row or, with the option "keep_nulls", gives a null row.`,
	Examples: []function.Example{
		{Operands: []string{"int64 [1, 2, 3]", "bool [true, null, true]"}, Want: "int64 [1, 3]"},
		{Operands: []string{"int64 [1, 2]", "bool [true, null]", `"keep_nulls"`}, Want: "int64 [1, null]"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		switch mask := &b.Args[0]; {
		case mask.Family != types.Boolean:
			return fmt.Errorf("%w: the mask must be boolean, not %s", arrow.ErrType, mask.Type)
		case mask.Col != nil && mask.Col.Rows != b.Rows:
			return data.Invalid("the data has %d rows but the mask has %d", b.Rows, mask.Col.Rows)
		case len(b.Settings) > 0 && b.Settings[0] != KeepNulls:
			return data.Invalid("the only option of filter is %q", KeepNulls)
		}
		b.State, b.Select = len(b.Settings) > 0, func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			return selection.Filter(c, b.Table, b.Args[0].Col, b.State.(bool))
		}
		return nil
	},
})

// Take selects by indices.
var Take = function.Register(function.Function{
	Name: "take", Kind: function.Selection, Operands: []string{"data", "indices"}, Nulls: function.HandlesNulls, GPU: "take",
	Doc:   "returns the rows of data at the integer indices.",
	Rules: "A null index gives a null row. A negative or too large one is an error.",
	Examples: []function.Example{
		{Operands: []string{`utf8 ["a", "b"]`, "int32 [1, null, 0]"}, Want: `utf8 ["b", null, "a"]`},
		{Operands: []string{"int64 [1]", "int64 [1]"}, Err: "index 1 is out of range"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		if !b.Args[0].IsInteger() {
			return fmt.Errorf("%w: indices must be integers, not %s", arrow.ErrType, b.Args[0].Type)
		}
		b.Select = func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			columns, err := selection.Take(c, b.Table, b.Rows, b.Args[0].Col)
			return columns, b.Args[0].Col.Rows, err
		}
		return nil
	},
})
