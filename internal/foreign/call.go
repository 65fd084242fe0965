//go:build cgo

package foreign

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/interop/tensor"
	"github.com/volley/volley/pipeline"
)

// Call runs the function of that name, or to_gpu or to_host.
func Call(ctx context.Context, name string, values []*Value) (*Value, error) {
	if name == "to_gpu" || name == "to_host" {
		if len(values) != 1 {
			return nil, invalid("%s takes one operand, not %d", name, len(values))
		}
		return cancellably(ctx, values, lightEffort, func(ctx context.Context) (*Value, error) { return values[0].moved(ctx, name == "to_gpu") })
	}
	f, err := function.Lookup(name)
	if err != nil {
		return nil, fmt.Errorf("volley: %w", err)
	}
	effort := int64(lightEffort)
	if f.Kind == function.Selection || len(f.Settings) > 0 { // these gather, search or parse
		effort = heavyEffort
	}
	return cancellably(ctx, values, effort, func(ctx context.Context) (*Value, error) { return call(ctx, f, values) })
}

func call(ctx context.Context, f *function.Function, values []*Value) (*Value, error) {
	operands := make([]any, len(values))
	for i, v := range values {
		owner, err := v.operand(ctx, &operands[i])
		if err != nil {
			return nil, err
		}
		defer owner.Release()
	}
	switch {
	case f.Kind == function.Selection && len(values) > 0 && values[0].literal != nil:
		return nil, fmt.Errorf("volley: %s: %w: a literal has no rows to select", f.Name, arrow.ErrType)
	case f.Kind == function.Selection:
		rows, err := dispatch.Call(ctx, f, operands...)
		if err != nil {
			return nil, err
		}
		result, err := Of(rows.(volley.Data), nil)
		return result.named(values[0].field), err
	case f.Name == "cast" && len(operands) > 1:
		operands[1] = castTarget(values[0].field.Type, operands[1])
		result, err := Of(volley.Call(ctx, f.Name, operands...))
		return result.named(arrow.Field{Name: values[0].field.Name}), err
	}
	return Of(volley.Call(ctx, f.Name, operands...))
}

// castTarget lets a number type stand for the elements of tensors.
func castTarget(from arrow.DataType, target any) any {
	to, _ := target.(arrow.DataType)
	if name, isName := target.(string); isName {
		to, _ = pipeline.ParseType(name) // the cast reports a bad name
	}
	if to != nil && (arrow.IsInteger(to.ID()) || arrow.IsFloating(to.ID())) {
		switch from := from.(type) {
		case *tensor.FixedShapeType:
			return from.WithElement(to)
		case *tensor.VariableShapeType:
			return from.WithElement(to)
		}
	}
	return target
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
