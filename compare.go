package volley

import (
	"context"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/compare"
)

// Equal returns left == right for each row, or null where either is null.
//
// Each operand is a [Column], a scalar.Scalar, or a Go number, bool, string, []byte,
// time.Time, time.Duration, arrow.Date32 or arrow.Date64; at least one is a Column.
// Text compares by its bytes. Different numeric types, and different time units,
// compare by their true values. A Go float beside a float32 column is first rounded
// to float32. NaN is unequal to everything, and -0 equals 0. A value of a named Go
// type counts as one of its underlying type.
func Equal(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.Equal, left, right))
}

// NotEqual returns left != right, by the rules of [Equal].
func NotEqual(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.NotEqual, left, right))
}

// Less returns left < right, by the rules of [Equal]. An ordered dictionary compares
// by position, here and in the other three comparisons of order.
func Less(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.Less, left, right))
}

// LessEqual returns left <= right, by the rules of [Equal].
func LessEqual(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.LessEqual, left, right))
}

// Greater returns left > right, by the rules of [Equal].
func Greater(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.Greater, left, right))
}

// GreaterEqual returns left >= right, by the rules of [Equal].
func GreaterEqual(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.GreaterEqual, left, right))
}

// IsIn returns whether each row equals any of the values, by the rules of [Equal];
// a null row gives null. Each value is an operand as for Equal, or a slice of
// those. A column stands for all its valid rows.
func IsIn(ctx context.Context, col Column, values ...any) (Column, error) {
	return as[Column](dispatch.Call(ctx, compare.IsIn, append([]any{col}, values...)...))
}
