package volley

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/rows"
)

// FilterOption changes what [Filter] keeps.
type FilterOption func(dispatch.FilterOptions) dispatch.FilterOptions

// KeepNulls makes a null in the mask give a null row, in place of dropping it.
func KeepNulls() FilterOption {
	return func(o dispatch.FilterOptions) dispatch.FilterOptions { o.KeepNulls = true; return o }
}

// Filter returns the rows of data where the boolean mask is true, in order, as
// the same kind of data. A null in the mask drops its row.
func Filter[T Data](ctx context.Context, data T, mask Column, opts ...FilterOption) (T, error) {
	if apply(opts).KeepNulls {
		return as[T](dispatch.Call(ctx, rows.Filter, data, mask, rows.KeepNulls))
	}
	return as[T](dispatch.Call(ctx, rows.Filter, data, mask))
}

// Take returns the rows of data at the integer indices, as the same kind of data.
// A null index gives a null row. A negative or too large one is arrow.ErrIndex.
func Take[T Data](ctx context.Context, data T, indices Column) (T, error) {
	return as[T](dispatch.Call(ctx, rows.Take, data, indices))
}

// as fails for a caller's own type that wraps an Arrow one: Volley cannot make those.
func as[T any](result any, err error) (T, error) {
	typed, ok := result.(T)
	if err == nil && !ok {
		result.(Data).Release()
		err = fmt.Errorf("volley: %w: the result is a %T, not a %T", arrow.ErrType, result, typed)
	}
	return typed, err
}

// apply passes options by value, so that they stay off the heap.
func apply[Option ~func(T) T, T any](opts []Option) (options T) {
	for _, option := range opts {
		options = option(options)
	}
	return options
}
