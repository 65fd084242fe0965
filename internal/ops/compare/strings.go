package compare

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

func compareStrings(c *exec.Context, b *function.Bound, r function.Rows) error {
	left, right := Sides(b)
	op := b.State.(types.Comparison)
	return function.ByPairs(c, r, left, right, func(c *exec.Context, dst, live []byte, start, end int) bool {
		if right.Null || len(right.Bytes) > math.MaxInt32 {
			return false
		}
		dst, prefix := exec.BitRange(dst, start, end), exec.PrefixOf(left.Col.Type, cmp.Or(right.Col, left.Col).Type)
		if op != types.Equal && op != types.NotEqual {
			return compareKeys(c, dst, live, op, left, right, start, end, kernels.OrderKeying(prefix))
		}
		return compareLengths(c, dst, live, op, left, right, start, end) || compareKeys(c, dst, live, op, left, right, start, end, kernels.EqualityKeying(prefix))
	}, func(dst []byte, first int, a, b [][]byte) error {
		exec.PackRows(dst, first, len(a), func(i int) bool { return holdsForStrings(op, a[i], b[i]) })
		return nil
	})
}

// settleTies compares the selected rows of a span by all their bytes. dst is the span's bitmap.
func settleTies(c *exec.Context, dst []byte, op types.Comparison, left, right *exec.Operand, start int, tied []uint32) {
	for selected := range slices.Chunk(tied, exec.RowsAtOnce) {
		other, others := right.Bytes, [][]byte(nil)
		if right.Col != nil {
			others = c.SelectedStrings(1, right.Col, start, selected)
		}
		for i, text := range c.SelectedStrings(0, left.Col, start, selected) {
			if others != nil {
				other = others[i]
			}
			exec.PutBit(dst, selected[i], holdsForStrings(op, text, other))
		}
	}
}

func holdsForStrings(op types.Comparison, a, b []byte) bool {
	if op == types.Equal || op == types.NotEqual {
		return bytes.Equal(a, b) == (op == types.Equal)
	}
	return types.OutcomeFor(bytes.Compare(a, b))&op != 0
}

// compareLengths tests a span for equality, if the lengths decide most rows.
func compareLengths(c *exec.Context, dst, valid []byte, op types.Comparison, left, right *exec.Operand, start, end int) bool {
	const tiesPerKeys = 6 // a tie costs as much as this many keys
	a, b, rows := c.StringLengths(left.Col, start, end), c.Repeated(types.ScalarBits(len(right.Bytes)), 4), end-start
	if a != nil && right.Col != nil {
		b = c.StringLengths(right.Col, start, end)
	}
	if a == nil || b == nil {
		return false
	}
	c.CompareValues(dst, types.Equal, kernels.Uint32, a, b, rows)
	tied := c.SetRows(c.Both(dst, valid), rows)
	if tiesPerKeys*len(tied) > rows {
		return false
	}
	if op == types.NotEqual {
		c.Not(dst, dst)
	}
	settleTies(c, dst, op, left, right, start, tied)
	return true
}

func compareKeys(c *exec.Context, dst, valid []byte, op types.Comparison, left, right *exec.Operand, start, end int, k kernels.Keying) bool {
	a, b := c.StringKeys(left.Col, start, end, k), view.As[uint64](c.Repeated(types.ScalarBits(k.KeyOf(right.Bytes)), 8))
	if right.Col != nil {
		b = c.StringKeys(right.Col, start, end, k)
	}
	if a == nil || b == nil {
		return false
	}
	c.CompareValues(dst, op, kernels.Uint64, view.Bytes(a), view.Bytes(b), len(a))
	if right.Col != nil || !k.IsWhole(b[0]) {
		ties := c.Scratch(len(dst))
		c.CompareValues(ties, types.Equal, kernels.Uint64, view.Bytes(a), view.Bytes(b), len(a))
		settleTies(c, dst, op, left, right, start, c.TiedRows(c.Both(ties, valid), a, k))
	}
	return true
}
