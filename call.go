package volley

//go:generate go run ./tools/functions

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
)

// Call runs the function that has a name, as [Functions] lists them. An unknown name is an
// arrow.ErrInvalid that suggests the nearest.
//
// Each operand is a [Column], a scalar.Scalar, or a Go number, bool, string, []byte,
// time.Time, time.Duration, arrow.Date32 or arrow.Date64; at least one is a Column. Settings,
// such as the type of a cast, follow them. An aggregate gives an arrow.Array of one row.
func Call(ctx context.Context, name string, operands ...any) (Column, error) {
	f, err := function.Lookup(name)
	if err != nil {
		return nil, fmt.Errorf("volley: %w", err)
	}
	for _, operand := range operands {
		if _, isTable := operand.(interface{ NumRows() int64 }); isTable {
			return nil, fmt.Errorf("volley: %s: %w: an operand is a batch or table, not a column; Filter and Take accept those", name, arrow.ErrType)
		}
	}
	result, err := dispatch.Call(ctx, f, operands...)
	value, isAggregate := result.(scalar.Scalar)
	if err != nil || !isAggregate {
		return as[Column](result, err)
	}
	if owned, ok := value.(scalar.Releasable); ok {
		defer owned.Release()
	}
	if !value.IsValid() { // arrow-go's nulls need memory that is zeroed, as an allocator's may not be
		return data.OneRow(value, memory.DefaultAllocator)
	}
	return data.OneRow(value, compute.GetAllocator(ctx))
}

// FunctionInfo describes a function that [Call] and expressions know.
type FunctionInfo struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`      // "row-wise", "aggregate" or "selection"
	Signature string `json:"signature"` // such as "cast(x, type, options...)"; a name in [brackets] is optional
	Doc       string `json:"doc"`       // one sentence that goes on from the name
	Rules     string `json:"rules"`     // any more that there is to say
	Nulls     string `json:"nulls"`     // what it makes of a null operand, in words
	GPU       bool   `json:"gpu"`       // whether it also runs on a GPU

	Examples []FunctionExample `json:"examples"`
}

// A FunctionExample is a call and its outcome. A column is written as its type and its rows
// in JSON, such as `int8 [-3, null]`, and anything else as a literal of an expression.
type FunctionExample struct {
	Operands []string `json:"operands"`
	Want     string   `json:"want"` // a column
	Err      string   `json:"err"`  // or part of the error's text
}

// Functions describes every function, with those that the program has registered, in order of name.
func Functions() []FunctionInfo {
	var all []FunctionInfo
	for _, f := range function.All() {
		info := FunctionInfo{
			Name: f.Name, Kind: f.Kind.String(), Signature: f.Signature(), Doc: f.Doc, Rules: f.Rules,
			Nulls: f.Nulls.String(), GPU: f.GPU != function.CPUOnly,
		}
		for _, e := range f.Examples {
			info.Examples = append(info.Examples, FunctionExample{slices.Clone(e.Operands), e.Want, e.Err})
		}
		all = append(all, info)
	}
	return all
}
