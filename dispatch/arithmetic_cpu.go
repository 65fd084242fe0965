package dispatch

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

func (cpu) arithmetic(c *call, plan *arithmeticPlan) (data.Column, error) {
	out, err := c.newOutput(rowsOf(plan.left, plan.right), plan.kind.Size(), false)
	if err == nil {
		c.addValidity(&out, plan.left, plan.right)
		err = c.runArithmetic(out.values, out.valid, plan)
	}
	if err != nil {
		return nil, err
	}
	return c.finish(&out, plan.result), nil
}

func (c *call) runArithmetic(dst, valid []byte, plan *arithmeticPlan) error {
	return runRows(c, arithmeticJob{plan, dst, valid}, rowsOf(plan.left, plan.right), 3*plan.kind.Size())
}

type arithmeticJob struct {
	*arithmeticPlan
	dst, valid []byte
}

func (j arithmeticJob) run(c *call, task int) error {
	left, right, size := j.left, j.right, j.kind.Size()
	start, end := taskRange(task, rowsOf(left, right))
	taskValid := c.intersectValidity(j.valid, left, right, start, end)

	leftBlock, rightBlock := c.scalarBlock(left, j.kind), c.scalarBlock(right, j.kind)
	compute := byKind[j.kind].arithmetic[j.op].pick(c)
	for p := c.pieces(start, end, stagedIf(taskValid != nil || left.converts() || right.converts()), left.col, right.col); p.next(); {
		valid := bitRange(taskValid, p.start-start, p.end-start)
		a, aDone := c.stage(left, leftBlock, valid, p.start, p.end)
		b, bDone := c.stage(right, rightBlock, valid, p.start, p.end)
		rows := min(aDone, bDone)
		dst := j.dst[p.start*size:][:rows*size]
		done := compute(dst, a, b)
		if done < rows && valid != nil && !kernels.Bit(valid, done) {
			one := byKind[j.kind].nearest(boolNumber(true)) // no operator fails on two ones
			done = compute(dst, c.withoutNulls(a, valid, rows, size, one), c.withoutNulls(b, valid, rows, size, one))
		}
		if row := p.start + done; row < p.end {
			return j.fault(row, left.numberAt(row), right.numberAt(row))
		}
	}
	return nil
}

func (o *operand) numberAt(row int) number {
	if o.col == nil {
		return o.value
	}
	return o.col.numberAt(row)
}
