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

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/interop/arrowgo"
)

// ArrowGo returns arrow-go's compute package.
func ArrowGo() Contestant { return lenient{Func("arrow-go", computeCall)} }

// ArrowGoMath returns arrow-go's math package, which sums three types and ignores
// validity, so it races only where there are no nulls.
func ArrowGoMath() Contestant { return lenient{Func("arrow-go-math", mathCall)} }

// DropIn returns the calls of [ArrowGo], unchanged, with Volley behind them.
func DropIn() Contestant { return lenient{dropIn{}} }

type dropIn struct{}

func (dropIn) Name() string { return "volley-drop-in" }

// Prepare sits out the functions that arrow-go lacks, since there is nothing to compare.
func (dropIn) Prepare(ctx context.Context, in Input) (*Entry, error) {
	return prepareVolley(arrowgo.WithVolley(ctx), func(ctx context.Context) Call { return computeCall(ctx, in) })
}

// lenient marks the cases in which arrow-go's answers are not exact.
type lenient struct{ Contestant }

func (w lenient) Prepare(ctx context.Context, in Input) (*Entry, error) {
	if in.Query != nil {
		return nil, errors.ErrUnsupported
	}
	entry, err := w.Contestant.Prepare(ctx, in)
	if id := in.Values.DataType().ID(); err == nil && in.Op == Sum && (id == arrow.INT64 || id == arrow.UINT64) {
		entry.LessWork = "wraps on overflow"
	} else if err == nil && in.Op == Cast && id == arrow.DECIMAL128 && in.To == f64 {
		entry.LessWork = "rounds twice"
	}
	return entry, err
}

func computeCall(ctx context.Context, in Input) Call {
	if !arrowGoHandles(in.Values.DataType()) || in.To != nil && !arrowGoHandles(in.To) {
		return nil
	}
	f, err := function.Lookup(string(in.Op))
	if err != nil {
		return nil
	}
	name := f.Name
	if len(f.ArrowGo) > 0 {
		name = f.ArrowGo[0]
	}
	var args []compute.Datum
	for _, argument := range in.arguments(in.Operands()) {
		if in.To == nil || len(args) == 0 {
			args = append(args, compute.NewDatumWithoutOwning(argument))
		}
	}
	var options compute.FunctionOptions
	switch in.Op {
	case Filter:
		if in.Values.DataType().ID() == arrow.BOOL && in.Values.NullN() > 0 {
			return nil // arrow-go 18.9 returns wrong rows
		}
		options = compute.DefaultFilterOptions()
	case Take:
		options = compute.DefaultTakeOptions()
	case Cast:
		options = compute.SafeCastOptions(in.To)
	case IsIn:
		args, options = args[:1], &compute.SetOptions{ValueSet: args[1], NullBehavior: compute.NullMatchingEmitNull}
	}
	if _, ok := compute.GetFunctionRegistry().GetFunction(name); !ok {
		return nil
	}
	return func() (any, error) {
		switch result, err := compute.CallFunction(ctx, name, options, args...); result := result.(type) {
		case *compute.ScalarDatum:
			return result.Value, err
		case *compute.ChunkedDatum:
			return result.Value, err
		case *compute.RecordDatum:
			return result.Value, err
		case *compute.ArrayDatum:
			defer result.Release()
			return result.MakeArray(), err
		default:
			return nil, err
		}
	}
}

// arrowGoHandles is false for the layouts that arrow-go 18.9 refuses or panics on.
func arrowGoHandles(dtype arrow.DataType) bool {
	return !slices.Contains([]arrow.Type{arrow.STRING_VIEW, arrow.LIST_VIEW, arrow.MAP, arrow.SPARSE_UNION, arrow.RUN_END_ENCODED}, dtype.ID())
}

func mathCall(_ context.Context, in Input) Call {
	if in.Op != Sum || in.Shape != (Shape{}) || in.Values.NullN() > 0 || in.Values.Len() == 0 {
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
