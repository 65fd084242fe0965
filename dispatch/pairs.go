package dispatch

import (
	"cmp"

	"github.com/volley/volley/internal/view"
)

// A pairFunc stores the results of some rows of two operands, from row first of dst.
type pairFunc func(dst []byte, first int, a, b [][]byte) error

// A shortcut stores the results of a piece, from row start of dst, with vector kernels.
// If it returns false, the piece must be done row by row. valid is the piece's validity.
type shortcut func(c *call, dst, valid []byte, start, end int) bool

// shortcutRows is the length of a shortcut's pieces, whose scratch stays in the first-level cache.
const shortcutRows = 2048

// eachPair prepares out's validity, and fills out on all cores.
func (c *call) eachPair(out *output, plan *pairPlan) error {
	if err := c.onHost(plan.left.dtype); err != nil {
		return err
	}
	c.addValidity(out, plan.left, plan.right)
	return runRows(c, pairJob{plan, out.values, out.valid}, out.rows, slowRowBytes)
}

// A pairPlan visits the rows of two operands side by side.
type pairPlan struct {
	left, right             *operand
	leftScalar, rightScalar []byte
	quick                   shortcut // or nil
	visit                   pairFunc
}

func pairsOf(left, right *operand, quick shortcut, visit pairFunc) *pairPlan {
	return &pairPlan{left, right, left.scalarBytes(), right.scalarBytes(), quick, visit}
}

type pairJob struct {
	*pairPlan
	dst, valid []byte
}

func (j pairJob) run(c *call, task int) error {
	start, end := taskRange(task, rowsOf(j.left, j.right))
	valid := c.intersectValidity(j.valid, j.left, j.right, start, end)
	return c.byShortcut(j.quick, j.dst, valid, start, end, func(first, last int) error {
		a, aErr := c.operandRows(0, j.left, j.leftScalar, first, last)
		b, bErr := c.operandRows(1, j.right, j.rightScalar, first, last)
		if err := cmp.Or(aErr, bErr); err != nil {
			return err
		}
		return j.visit(j.dst, first, a, b)
	})
}

// byShortcut does rows [start, end), at most a task, by a shortcut if there is one, and
// what that leaves by rowsAtOnce. After a failure it rests the shortcut for some pieces.
func (c *call) byShortcut(quick shortcut, dst, valid []byte, start, end int, slow func(first, last int) error) error {
	const rest = 7
	resting := 0
	for p := c.pieces(start, end, shortcutRows, nil, nil); p.next(); {
		if resting--; quick != nil && resting < 0 {
			if quick(c, dst, bitRange(valid, p.start-start, p.end-start), p.start, p.end) {
				continue
			}
			resting = rest
		}
		for first := p.start; first < p.end; first += rowsAtOnce {
			if err := slow(first, min(first+rowsAtOnce, p.end)); err != nil {
				return err
			}
		}
	}
	return nil
}

// packRows sets each row's bit in a bitmap, from a first row that is a multiple of 8.
// It is small enough to inline, and isSet with it.
func packRows(bitmap []byte, first, count int, isSet func(i int) bool) {
	clear(bitmap[first>>3 : (first+count+7)>>3])
	for i := range count {
		bitmap[(first+i)>>3] |= byte(bitOf(isSet(i))) << (i & 7)
	}
}

// operandRows is rowBytes for a column or a scalar.
func (c *call) operandRows(side int, o *operand, scalar []byte, start, end int) ([][]byte, error) {
	if o.col != nil {
		return c.rowBytes(side, o.col, start, end)
	}
	rows := c.rowRoom(side, end-start)
	for i := range rows {
		rows[i] = scalar
	}
	return rows, nil
}

// scalarBytes returns a scalar operand as a row.
func (o *operand) scalarBytes() []byte {
	switch {
	case o.null || o.col != nil:
		return nil
	case o.hasKind():
		return view.Bytes([]cell{byKind[o.kind].nearest(o.value)})[:o.kind.Size()]
	case o.bytes == nil:
		return emptyRow
	}
	return o.bytes
}
