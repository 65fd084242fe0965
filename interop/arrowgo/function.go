package arrowgo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/dispatch"
	table "github.com/volley/volley/internal/function"
)

// A server answers a call that has the right number of arguments, or returns errPassOn.
type server func(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error)

var errPassOn = errors.New("the original function answers this call")

// A function is one of arrow-go's, with Volley in front of it.
type function struct {
	compute.Function
	serve            server
	replaces         func(types []arrow.DataType) bool
	kernels          sync.Map // from each of the original's to its replacement
	served, passedOn atomic.Int64
}

func (f *function) Execute(ctx context.Context, options compute.FunctionOptions, args ...compute.Datum) (compute.Datum, error) {
	if arity := f.Arity(); (len(args) == arity.NArgs || arity.IsVarArgs && len(args) > arity.NArgs) && !slices.Contains(args, nil) {
		if result, err := f.serve(withThreadLimit(ctx), options, args); !errors.Is(err, errPassOn) {
			f.served.Add(1)
			return result, err
		}
	}
	f.passedOn.Add(1)
	return f.Function.Execute(ctx, options, args...)
}

func (f *function) DispatchExact(types ...arrow.DataType) (exec.Kernel, error) {
	kernel, err := f.Function.DispatchExact(types...)
	return f.replace(kernel, types), err
}

func (f *function) DispatchBest(types ...arrow.DataType) (exec.Kernel, error) {
	kernel, err := f.Function.DispatchBest(types...)
	return f.replace(kernel, types), err
}

// serveAdded serves a row-wise function or an aggregate that arrow-go lacks, by Volley's own rules.
func serveAdded(entry *table.Function) server {
	return func(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
		given, ok := optionsOf(options, *compute.DefaultScalarAggregateOptions())
		switch {
		case entry.Kind == table.RowWise && options != nil, len(args) > 1 && !isLenient(given): // reduce counts one operand's nulls
			return nil, errPassOn
		case !ok:
			return nil, fmt.Errorf("%w: the options must be a *compute.ScalarAggregateOptions, not a %T", arrow.ErrInvalid, options)
		}
		operands, err := appendOperands(ctx, make([]any, 0, fewOperands), args)
		if err != nil {
			return nil, err
		}
		defer releaseColumns(operands)
		if entry.Kind == table.Aggregate {
			return scalarDatumOf(reduce(ctx, entry, given, operands...))
		}
		result, err := dispatch.Call(ctx, entry, operands...)
		if row, ok := result.(arrow.Array); ok && areScalars(args) {
			defer row.Release()
			return scalarDatumOf(scalar.GetScalar(row, 0))
		}
		return datumOf(result, passOnTypeErrors(err))
	}
}

// withThreadLimit hands a limit that was set for arrow-go on to Volley.
func withThreadLimit(ctx context.Context) context.Context {
	limit := compute.GetExecCtx(ctx).NumParallel
	if limit == compute.DefaultExecCtx().NumParallel {
		return ctx
	}
	config := dispatch.ConfigOf(ctx)
	if config.Threads != 0 {
		return ctx
	}
	config.Threads = max(limit, 1)
	return dispatch.WithConfig(ctx, config)
}

// keepsRowsTogether is false where the program has asked arrow-go for results in
// chunks of its own choosing.
func keepsRowsTogether(ctx context.Context) bool {
	settings := compute.GetExecCtx(ctx)
	return settings.ChunkSize == compute.DefaultMaxChunkSize && settings.PreallocContiguous
}
