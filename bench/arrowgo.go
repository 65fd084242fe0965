package bench

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	arrowmath "github.com/apache/arrow-go/v18/arrow/math"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/interop/arrowgo"
)

// ArrowGo returns arrow-go's compute package.
func ArrowGo() Contestant { return wrappingSums{Func("arrow-go", computeCall)} }

// ArrowGoMath returns arrow-go's math package, which sums three types and ignores
// validity, so it races only where there are no nulls.
func ArrowGoMath() Contestant { return wrappingSums{Func("arrow-go-math", mathCall)} }

// DropIn returns the calls of [ArrowGo], unchanged, with Volley behind them.
func DropIn() Contestant { return dropIn{} }

type dropIn struct{}

func (dropIn) Name() string { return "volley-drop-in" }

// Prepare sits out the functions that arrow-go lacks, since there is nothing to compare.
func (dropIn) Prepare(ctx context.Context, in Input) (*Entry, error) {
	if in.Query != nil {
		return nil, errors.ErrUnsupported
	}
	return prepareVolley(arrowgo.WithVolley(ctx), func(ctx context.Context) Call { return computeCall(ctx, in) })
}

// wrappingSums marks a contestant's 64-bit integer sums as unchecked.
type wrappingSums struct{ Contestant }

func (w wrappingSums) Prepare(ctx context.Context, in Input) (*Entry, error) {
	if in.Query != nil {
		return nil, errors.ErrUnsupported
	}
	entry, err := w.Contestant.Prepare(ctx, in)
	if id := in.Values.DataType().ID(); err == nil && in.Op == Sum && (id == arrow.INT64 || id == arrow.UINT64) {
		entry.LessWork = "wraps on overflow"
	}
	return entry, err
}

func computeCall(ctx context.Context, in Input) Call {
	name := string(in.Op)
	if !arrowGoHandles(in.Values.DataType()) || in.To != nil && !arrowGoHandles(in.To) {
		return nil
	}
	switch in.Op {
	case Filter:
		if in.Values.DataType().ID() == arrow.BOOL && in.Values.NullN() > 0 {
			return nil // arrow-go 18.9 returns wrong rows
		}
		return func() (any, error) { return compute.FilterArray(ctx, in.Values, in.Other, compute.FilterOptions{}) }
	case Take:
		return func() (any, error) { return compute.TakeArray(ctx, in.Values, in.Other) }
	case Cast:
		options := compute.SafeCastOptions(in.To)
		return func() (any, error) { return compute.CastArray(ctx, in.Values, options) }
	case And, Or:
		name += "_kleene"
	}
	if _, ok := compute.GetFunctionRegistry().GetFunction(name); !ok {
		return nil
	}
	args := []compute.Datum{compute.NewDatumWithoutOwning(in.Values)}
	if in.Other != nil {
		args = append(args, compute.NewDatumWithoutOwning(in.Other))
	} else if in.Scalar != nil {
		args = append(args, compute.NewDatumWithoutOwning(in.Scalar))
	}
	return func() (any, error) {
		result, err := compute.CallFunction(ctx, name, nil, args...)
		if err != nil {
			return nil, err
		}
		defer result.Release()
		if aggregate, ok := result.(*compute.ScalarDatum); ok {
			return aggregate.Value, nil
		}
		return result.(*compute.ArrayDatum).MakeArray(), nil
	}
}

// arrowGoHandles is false for the layouts that arrow-go 18.9 refuses or panics on.
func arrowGoHandles(dtype arrow.DataType) bool {
	return !slices.Contains([]arrow.Type{arrow.STRING_VIEW, arrow.LIST_VIEW, arrow.MAP, arrow.SPARSE_UNION, arrow.RUN_END_ENCODED}, dtype.ID())
}

func mathCall(_ context.Context, in Input) Call {
	if in.Op != Sum || in.Values.NullN() > 0 || in.Values.Len() == 0 {
		return nil
	}
	switch values := in.Values.(type) {
	case *array.Int64:
		return func() (any, error) { return scalar.NewInt64Scalar(arrowmath.Int64.Sum(values)), nil }
	case *array.Uint64:
		return func() (any, error) { return scalar.NewUint64Scalar(arrowmath.Uint64.Sum(values)), nil }
	case *array.Float64:
		return func() (any, error) { return scalar.NewFloat64Scalar(arrowmath.Float64.Sum(values)), nil }
	}
	return nil
}
