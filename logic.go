package volley

import (
	"context"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/logic"
)

// And returns left && right for boolean columns, scalars or Go bools, at least one
// of them a [Column]. It is three-valued: false and null is false.
func And(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, logic.And, left, right))
}

// Or is [And] for left || right: true or null is true.
func Or(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, logic.Or, left, right))
}

// Not negates a boolean column. Nulls stay null.
func Not(ctx context.Context, col Column) (Column, error) {
	return as[Column](dispatch.Call(ctx, logic.Not, col))
}

// IsNull returns whether each row of a column of any type is null.
func IsNull(ctx context.Context, col Column) (Column, error) {
	return as[Column](dispatch.Call(ctx, logic.IsNull, col))
}
