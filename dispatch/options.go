package dispatch

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// Bitmap is a run of bits in Arrow's order, of which the first is bit Offset of
// its Bytes. As a validity bitmap, the zero value means that there are no nulls.
type Bitmap = data.Bitmap

// Operator is an arithmetic operation.
type Operator = types.Operator

// Comparison is one of the six comparisons.
type Comparison = types.Comparison

// The operators and comparisons.
const (
	Add, Subtract, Multiply, Divide = types.Add, types.Subtract, types.Multiply, types.Divide
	Equal, NotEqual                 = types.Equal, types.NotEqual
	Less, LessEqual                 = types.Less, types.LessEqual
	Greater, GreaterEqual           = types.Greater, types.GreaterEqual
)

// CastOptions loosen a cast, by the fields AllowRounding and NullOnError. The zero value allows no value to change.
type CastOptions = exec.CastOptions

// FilterOptions change what a filter keeps.
type FilterOptions struct {
	// KeepNulls gives a null row for a null in the mask, in place of dropping it.
	KeepNulls bool
}
