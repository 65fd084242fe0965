package volley

import (
	"context"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/arith"
)

// Add returns left + right for each row, or null where either is null. Operands
// are as for [Equal].
//
// A Go number takes the column's type if it fits (a float never fits an integer
// column); otherwise types promote as in arrow-go. Integer overflow is an error,
// and floats follow IEEE 754. A duration can be added to any temporal value.
// Decimals are exact; docs/semantics.md has the rule for their result's type.
func Add(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, arith.Add, left, right))
}

// Subtract returns left - right, by the rules of [Add]. The difference of two
// timestamps, dates or times is a duration.
func Subtract(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, arith.Subtract, left, right))
}

// Multiply returns left * right, by the rules of [Add]. A duration can be
// multiplied by an integer.
func Multiply(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, arith.Multiply, left, right))
}

// Divide returns left / right, by the rules of [Add]. Integer division
// truncates, and by zero is an error. A duration can be divided by an integer.
func Divide(ctx context.Context, left, right any) (Column, error) {
	return as[Column](dispatch.Call(ctx, arith.Divide, left, right))
}
