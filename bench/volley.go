package bench

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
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

var (
	volleyAggregates = map[Op]func(context.Context, volley.Column) (scalar.Scalar, error){
		Sum: volley.Sum, Mean: volley.Mean, Min: volley.Min, Max: volley.Max, Count: volley.Count,
	}
	volleyUnary  = map[Op]func(context.Context, volley.Column) (volley.Column, error){Not: volley.Not, IsNull: volley.IsNull}
	volleyBinary = map[Op]func(context.Context, any, any) (volley.Column, error){
		Equal: volley.Equal, Greater: volley.Greater, And: volley.And, Or: volley.Or,
		Add: volley.Add, Subtract: volley.Subtract, Multiply: volley.Multiply, Divide: volley.Divide,
	}
)

func volleyCall(ctx context.Context, in Input, rows volley.Data, other volley.Column) Call {
	values, _ := rows.(volley.Column)
	var right any = other
	if in.Other == nil {
		right = in.Scalar
	}
	switch aggregate, unary, binary := volleyAggregates[in.Op], volleyUnary[in.Op], volleyBinary[in.Op]; {
	case in.Op == Filter:
		return func() (any, error) { return volley.Filter(ctx, rows, other) }
	case in.Op == Take:
		return func() (any, error) { return volley.Take(ctx, rows, other) }
	case in.Op == Cast:
		return func() (any, error) { return volley.Cast(ctx, values, in.To) }
	case in.Op == IsIn:
		return func() (any, error) { return volley.IsIn(ctx, values, other) }
	case aggregate != nil:
		return func() (any, error) { return aggregate(ctx, values) }
	case unary != nil:
		return func() (any, error) { return unary(ctx, values) }
	case binary != nil:
		return func() (any, error) { return binary(ctx, values, right) }
	}
	return nil
}
