package volley

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/aggregate"
)

// Sum adds the valid values of a column of numbers, decimals, booleans or
// durations. With none, the result is null.
//
// Signed integers give int64; unsigned integers and booleans give uint64; decimals
// give 38 digits, or 76 if they have 38 or more. The sum is exact, and an error
// only if the true total does not fit. Floats give float64, with bits that depend
// only on the values and their order: not on chunks, offsets, threads or the CPU.
// A GPU adds in another order.
func Sum(ctx context.Context, col Column) (scalar.Scalar, error) {
	return as[scalar.Scalar](dispatch.Call(ctx, aggregate.Sum, col))
}

// Mean returns the average of the valid values as float64, or null if there are
// none. It takes the types that [Sum] takes. For integers it comes from the exact
// total, so it never overflows.
func Mean(ctx context.Context, col Column) (scalar.Scalar, error) {
	return as[scalar.Scalar](dispatch.Call(ctx, aggregate.Mean, col))
}

// Min returns the least valid value of a column of numbers, decimals, booleans,
// text or temporal values, or null if there is none.
// It is NaN only if every valid value is. Of an ordered dictionary it is the first by position.
func Min(ctx context.Context, col Column) (scalar.Scalar, error) {
	return as[scalar.Scalar](dispatch.Call(ctx, aggregate.Min, col))
}

// Max is [Min] for the greatest value.
func Max(ctx context.Context, col Column) (scalar.Scalar, error) {
	return as[scalar.Scalar](dispatch.Call(ctx, aggregate.Max, col))
}

// Count returns the number of rows that are not null, as int64, for any type.
func Count(ctx context.Context, col Column) (scalar.Scalar, error) {
	return as[scalar.Scalar](dispatch.Call(ctx, aggregate.Count, col))
}
