package arrowgo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"

	"github.com/volley/volley/dispatch"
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
