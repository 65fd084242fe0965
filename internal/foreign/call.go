//go:build cgo

package foreign

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/interop/tensor"
)

var (
	unary = map[string]func(context.Context, volley.Column) (volley.Column, error){
		"sum": oneRow(volley.Sum), "mean": oneRow(volley.Mean), "min": oneRow(volley.Min), "max": oneRow(volley.Max),
		"count": oneRow(volley.Count), "not": volley.Not, "is_null": volley.IsNull,
	}
	binary = map[string]func(context.Context, any, any) (volley.Column, error){
		"equal": volley.Equal, "not_equal": volley.NotEqual, "less": volley.Less, "less_equal": volley.LessEqual,
		"greater": volley.Greater, "greater_equal": volley.GreaterEqual, "and": volley.And, "or": volley.Or,
		"add": volley.Add, "subtract": volley.Subtract, "multiply": volley.Multiply, "divide": volley.Divide,
	}
)

func oneRow(aggregate func(context.Context, volley.Column) (scalar.Scalar, error)) func(context.Context, volley.Column) (volley.Column, error) {
	return func(ctx context.Context, col volley.Column) (volley.Column, error) {
		result, err := aggregate(ctx, col)
		if err != nil {
			return nil, err
		}
		return data.OneRow(result, compute.GetAllocator(ctx))
	}
}

// Call runs the operation of that name. keepNulls is an option of filter.
func Call(ctx context.Context, name string, values []*Value, keepNulls bool) (*Value, error) {
	effort := int64(lightEffort)
	if name == "take" || name == "is_in" {
		effort = heavyEffort
	}
	return cancellably(ctx, values, effort, func(ctx context.Context) (*Value, error) { return call(ctx, name, values, keepNulls) })
}

func call(ctx context.Context, name string, values []*Value, keepNulls bool) (*Value, error) {
	if len(values) == 1 && (name == "to_gpu" || name == "to_host") {
		return values[0].moved(ctx, name == "to_gpu")
	}
	operands := make([]any, len(values))
	for i, v := range values {
		if operands[i] = v.literal; v.literal == nil {
			whole, err := v.whole(ctx)
			if err != nil {
				return nil, err
			}
			defer whole.Release()
			operands[i] = whole
		}
	}
	switch count := len(operands); {
	case count == 2 && binary[name] != nil:
		operands[0], operands[1] = typed(name, operands[0], operands[1]), typed(name, operands[1], operands[0])
		return Of(binary[name](ctx, operands[0], operands[1]))
	case count == 2 && (name == "filter" || name == "take"):
		rows, isData := operands[0].(volley.Data)
		selector, err := columnOf(name, operands[1])
		if !isData || err != nil {
			return nil, cmp.Or(err, values[0].err)
		}
		if name == "take" {
			rows, err = volley.Take(ctx, rows, selector)
		} else {
			rows, err = volley.Filter[volley.Data](ctx, rows, selector, func(dispatch.FilterOptions) dispatch.FilterOptions {
				return dispatch.FilterOptions{KeepNulls: keepNulls}
			})
		}
		result, err := Of(rows, err)
		return result.named(values[0].field), err
	case count == 1 && unary[name] != nil, count > 0 && name == "is_in":
		col, err := columnOf(name, operands[0])
		if err != nil {
			return nil, err
		} else if name == "is_in" {
			return Of(volley.IsIn(ctx, col, slices.DeleteFunc(operands[1:], isUntyped)...))
		}
		return Of(unary[name](ctx, col))
	}
	return nil, invalid("no operation %q takes %d operands", name, len(operands))
}

// typed gives a null of no type one that the operation takes, where that is not the other operand's.
func typed(operation string, operand, other any) any {
	if _, isNull := operand.(*scalar.Null); !isNull {
		return operand
	}
	col, ok := other.(volley.Column)
	if !ok {
		return operand
	}
	switch id := col.DataType().ID(); {
	case (operation == "multiply" || operation == "divide") && id == arrow.DURATION:
		return scalar.MakeNullScalar(arrow.PrimitiveTypes.Int64)
	case operation == "add" && slices.Contains([]arrow.Type{arrow.TIMESTAMP, arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64}, id):
		return scalar.MakeNullScalar(arrow.FixedWidthTypes.Duration_s)
	}
	return operand
}

// isUntyped reports a column of the null type, which other libraries make of an empty list.
func isUntyped(operand any) bool {
	col, ok := operand.(volley.Column)
	return ok && col.DataType().ID() == arrow.NULL
}

func columnOf(operation string, operand any) (volley.Column, error) {
	if col, ok := operand.(volley.Column); ok {
		return col, nil
	}
	return nil, fmt.Errorf("volley: %s: %w: a table or a literal stands where a column must", operation, arrow.ErrType)
}

// Cast converts a column. For tensors, a number type stands for their elements.
func (v *Value) Cast(ctx context.Context, to arrow.DataType, options dispatch.CastOptions) (*Value, error) {
	return cancellably(ctx, []*Value{v}, heavyEffort, func(ctx context.Context) (*Value, error) { return v.cast(ctx, to, options) })
}

func (v *Value) cast(ctx context.Context, to arrow.DataType, options dispatch.CastOptions) (*Value, error) {
	whole, err := v.whole(ctx)
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	col, err := columnOf("cast", whole)
	if err != nil {
		return nil, err
	}
	if arrow.IsInteger(to.ID()) || arrow.IsFloating(to.ID()) {
		switch from := col.DataType().(type) {
		case *tensor.FixedShapeType:
			to = from.WithElement(to)
		case *tensor.VariableShapeType:
			to = from.WithElement(to)
		}
	}
	result, err := Of(volley.Cast(ctx, col, to, func(dispatch.CastOptions) dispatch.CastOptions { return options }))
	return result.named(arrow.Field{Name: v.field.Name}), err
}

// moved returns the rows on the first GPU, as one part, or on the host.
func (v *Value) moved(ctx context.Context, toGPU bool) (result *Value, err error) {
	parts, err := v.load(ctx)
	switch {
	case err != nil:
		return nil, err
	case toGPU == v.onGPU:
		v.Retain()
		return v, nil
	case toGPU:
		whole, err := v.whole(ctx)
		if err != nil {
			return nil, err
		}
		defer whole.Release()
		if col, ok := whole.(volley.Column); ok {
			result, err = Of(gpu.Upload(ctx, col))
			return result.named(v.field), err
		}
		return Of(gpu.UploadBatch(ctx, whole))
	}
	result = (&Value{field: v.field}).start()
	for _, part := range parts {
		if col, ok := part.(*gpu.Array); ok {
			part, err = col.Download(ctx)
		} else {
			part, err = part.(*gpu.Batch).Download(ctx)
		}
		if err != nil {
			result.Release()
			return nil, err
		}
		result.parts = append(result.parts, part)
	}
	return result, nil
}
