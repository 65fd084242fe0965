package volley_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
)

func ExampleCall() {
	ctx, prices := context.Background(), fromJSON(arrow.PrimitiveTypes.Float64, "[9.5, null, 120]")
	whole, _ := volley.Call(ctx, "cast", prices, "int32", "round")
	total, _ := volley.Call(ctx, "sum", whole)
	fmt.Println(whole, total)
	// Output: [9 (null) 120] [129]
}

func TestCallRefusesBadArguments(t *testing.T) {
	col := fromJSON(arrow.FixedWidthTypes.Boolean, "[true]")
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: col.DataType()}}, nil), []arrow.Array{col}, 1)
	for _, c := range []struct {
		name, mention string
		operands      []any
	}{
		{"multiplied", "multiply", []any{col, col}},
		{"filter", "Filter and Take", []any{batch, col}},
		{"sum", "Filter and Take", []any{array.NewTableFromRecords(batch.Schema(), nil)}},
		{"sum", "sum", []any{1}},
		{"sum", "sum", []any{col.DataType()}},
		{"take", "take", []any{col, 0}},
		{"filter", "keep_nulls", []any{col, col, "keep"}},
		{"cast", "round", []any{col, "int8", "nearest"}},
	} {
		_, err := volley.Call(t.Context(), c.name, c.operands...)
		if !errors.Is(err, arrow.ErrInvalid) && !errors.Is(err, arrow.ErrType) || !strings.HasPrefix(err.Error(), "volley: ") || !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%s%v: got %v, want an error that mentions %q", c.name, c.operands, err, c.mention)
		}
	}
	for _, f := range volley.Functions() {
		for _, operands := range [][]any{{}, {nil}, {nil, nil}, {col, nil, nil}, {1, 2, 3}} {
			if _, err := volley.Call(t.Context(), f.Name, operands...); err == nil {
				t.Errorf("%s%v gave no error", f.Name, operands)
			}
		}
	}
}
