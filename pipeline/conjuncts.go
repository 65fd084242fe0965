package pipeline

import (
	"slices"

	"github.com/volley/volley/internal/ops/logic"
)

// Conjuncts returns the expressions that && joins in e, in order: e is true where they all are.
func (e Expr) Conjuncts() []Expr {
	if e.function != logic.And {
		return []Expr{e}
	}
	return slices.Concat(mapped(e.args, Expr.Conjuncts)...)
}
