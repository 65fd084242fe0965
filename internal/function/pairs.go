package function

import (
	"cmp"

	"github.com/volley/volley/internal/exec"
)

// ByPairs computes some rows from two operands that have no vector loop for all their values. It tries fast,
// unless that is nil, on each span. visit gets the other rows as bytes, nil on the left where not live.
func ByPairs(c *exec.Context, r Rows, left, right *exec.Operand, fast exec.FastPath, visit func(dst []byte, first int, a, b [][]byte) error) error {
	return c.ByFastPath(fast, r.Values, r.Live, r.Start, r.End, func(first, last int) error {
		a, aErr := c.OperandRows(0, left, first, last)
		b, bErr := c.OperandRows(1, right, first, last)
		if err := cmp.Or(aErr, bErr); err != nil {
			return err
		}
		exec.KeepRows(a, exec.Bitmap{Bytes: r.LiveIn(first, last)})
		return visit(r.Values, first, a, b)
	})
}

// PairKernel returns the kernel that calls ByPairs.
func PairKernel(left, right *exec.Operand, fast exec.FastPath, visit func(dst []byte, first int, a, b [][]byte) error) Kernel {
	return func(c *exec.Context, _ *Bound, r Rows) error { return ByPairs(c, r, left, right, fast, visit) }
}
