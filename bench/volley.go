package bench

import (
	"context"
	"fmt"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/function"
)

// Volley returns Volley's one-call API on a backend; "" is the default backend.
func Volley(backend volley.Backend) Contestant { return volleyContestant{backend} }

type volleyContestant struct{ backend volley.Backend }

func (v volleyContestant) Name() string {
	if v.backend == "" {
		return "volley"
	}
	return "volley-" + string(v.backend)
}

func (v volleyContestant) Prepare(ctx context.Context, in Input) (*Entry, error) {
	return prepareVolley(volley.WithBackend(ctx, v.backend), func(ctx context.Context) Call {
		if in.Query != nil {
			return queryCall(ctx, in.Query, in.Query.Table)
		}
		values, other := in.Operands()
		return volleyCall(ctx, in, values, other)
	})
}

// prepareVolley makes one more call, with a trace, to name the kernels.
func prepareVolley(ctx context.Context, callWith func(context.Context) Call) (*Entry, error) {
	entry, err := callWith(ctx).prepare(ctx)
	if err != nil {
		return nil, err
	}
	traced, trace := volley.WithTrace(ctx)
	if _, err := callWith(traced).time(1); err != nil {
		return nil, fmt.Errorf("with a trace: %w", err)
	}
	for _, kernel := range trace.Kernels() {
		entry.Kernels = append(entry.Kernels, kernel.String())
	}
	return entry, nil
}

// volleyAggregates are the entries of that kind.
var volleyAggregates = func() map[Op]*function.Function {
	aggregates := map[Op]*function.Function{}
	for _, f := range function.All() {
		if f.Kind == function.Aggregate {
			aggregates[Op(f.Name)] = f
		}
	}
	return aggregates
}()

// arguments returns the operands and settings of the input's function, given its first two columns.
func (in Input) arguments(values, other any) []any {
	arguments := []any{values}
	switch {
	case in.Other != nil:
		arguments = append(arguments, other)
	case in.Scalar != nil:
		arguments = append(arguments, in.Scalar)
	case in.To != nil:
		arguments = append(arguments, in.To)
	}
	return append(arguments, in.Rest...)
}

// volleyCall passes the entry, as package volley's typed functions do.
func volleyCall(ctx context.Context, in Input, rows volley.Data, other volley.Column) Call {
	f, err := function.Lookup(string(in.Op))
	if err != nil {
		return nil
	}
	arguments := in.arguments(rows, other)
	return func() (any, error) { return dispatch.Call(ctx, f, arguments...) }
}
