package volley

import (
	"context"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/compare"
)

// IsIn returns whether each row equals any of the values, by the rules of [Equal];
// a null row gives null. Each value is an operand as for Equal, or a slice of
// those. A column stands for all its valid rows.
func IsIn(ctx context.Context, col Column, values ...any) (Column, error) {
	operands := append(make([]any, 0, 16), col) // a short list stays on the stack
	return as[Column](dispatch.Call(ctx, compare.IsIn, append(operands, values...)...))
}
