package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

func (cpu) compare(c *call, plan *comparisonPlan) (data.Column, error) {
	out := c.newBitmapOutput(plan.left.col.Rows, false)
	c.addValidity(&out, plan.left, plan.right)
	if err := c.runComparison(out.values, out.valid, plan); err != nil {
		return nil, err
	}
	return c.finish(&out, arrow.FixedWidthTypes.Boolean), nil
}

func (c *call) runComparison(dst, valid []byte, plan *comparisonPlan) error {
	return runRows(c, compareJob{plan, dst, valid}, plan.left.col.Rows, 2*plan.left.col.Width)
}

type compareJob struct {
	*comparisonPlan
	dst, valid []byte
}

func (j compareJob) run(c *call, task int) error {
	left, right := j.left, j.right
	start, end := taskRange(task, left.col.Rows)
	taskValid := c.intersectValidity(j.valid, left, right, start, end)
	switch dst := bitRange(j.dst, start, end); {
	case j.op == never || j.op == always:
		copy(dst, constantBits(j.op == always, end-start))
		return nil
	case left.class == classBoolean:
		c.compareBits(dst, j.op, c.operandBits(left, start, end), c.operandBits(right, start, end))
		return nil
	}

	block := c.scalarBlock(right, j.kind)
	for p := c.pieces(start, end, stagedIf(left.converts() || right.converts()), left.col, right.col); p.next(); {
		dst, valid, rows := bitRange(j.dst, p.start, p.end), bitRange(taskValid, p.start-start, p.end-start), p.end-p.start
		a, aDone := c.stage(left, nil, valid, p.start, p.end)
		b, bDone := c.stage(right, block, valid, p.start, p.end)
		if min(aDone, bDone) == rows {
			c.compareValues(dst, j.op, j.kind, a, b, rows)
			continue
		}
		a, b = c.values(left.col, p.start, p.end), c.values(right.col, p.start, p.end)
		for row := range rows {
			outcome := outcomeOf(loadNumber(left.kind, a, row).times(left.tick), loadNumber(right.kind, b, row).times(right.tick))
			bitutil.SetBitTo(dst, row, j.op&outcome != 0)
		}
	}
	return nil
}

// compareValues reduces the six comparisons to the kernels that exist.
func (c *call) compareValues(dst []byte, op Comparison, kind kernels.Kind, a, b []byte, rows int) {
	if op == Less || op == LessEqual {
		op, a, b = op.mirrored(), b, a
	}
	switch k := &byKind[kind]; {
	case op == Equal:
		k.equal.pick(c)(dst, a, b, rows)
	case op == NotEqual:
		k.equal.pick(c)(dst, a, b, rows)
		c.not(dst, dst)
	case op == Greater:
		k.greater.pick(c)(dst, a, b, rows)
	case kind.IsFloat():
		k.greaterEqual.pick(c)(dst, a, b, rows)
	default:
		k.greater.pick(c)(dst, b, a, rows)
		c.not(dst, dst)
	}
}

// compareBits orders false before true.
func (c *call) compareBits(dst []byte, op Comparison, a, b []byte) {
	switch op {
	case Equal, NotEqual:
		bitmaps.xor.pick(c)(dst, a, b)
	case Greater, LessEqual:
		bitmaps.andNot.pick(c)(dst, a, b)
	default:
		bitmaps.andNot.pick(c)(dst, b, a)
	}
	if op&Equal != 0 {
		c.not(dst, dst)
	}
}
