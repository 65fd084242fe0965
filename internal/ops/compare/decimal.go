package compare

import (
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

func decimalKernel(op types.Comparison, left, right *exec.Operand) function.Kernel {
	if left.Family == types.Decimal {
		right.SpellLiteral()
	}
	order := types.OrdererOf(left.Type, right.Type)
	return function.PairKernel(left, right, compareWords(op, left, right), func(dst []byte, first int, a, b [][]byte) error {
		exec.PackRows(dst, first, len(a), func(i int) bool { return a[i] != nil && b[i] != nil && order(a[i], b[i])&op != 0 })
		return nil
	})
}

func compareWords(op types.Comparison, left, right *exec.Operand) exec.FastPath {
	_, leftScale := left.Shape()
	_, rightScale := right.Shape()
	scale := max(leftScale, rightScale)
	return exec.OnWords(left.WordsAt(scale), right.WordsAt(scale), func(c *exec.Context, dst, a, b []byte, start, end int) bool {
		c.CompareValues(exec.BitRange(dst, start, end), op, kernels.Int64, a, b, end-start)
		return true
	})
}
