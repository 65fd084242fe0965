package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

type logicOp uint8

const (
	logicAnd logicOp = iota
	logicOr
)

// And implements volley.And.
func And(ctx context.Context, left, right any) (data.Column, error) {
	return do(ctx, "and", func(c *call) (data.Column, error) { return c.logic(logicAnd, left, right) })
}

// Or implements volley.Or.
func Or(ctx context.Context, left, right any) (data.Column, error) {
	return do(ctx, "or", func(c *call) (data.Column, error) { return c.logic(logicOr, left, right) })
}

func (c *call) logic(op logicOp, left, right any) (data.Column, error) {
	l, r, err := c.openPlainOperands(left, right)
	if err != nil {
		return nil, err
	}
	if l.class != classBoolean || r.class != classBoolean {
		return nil, notBoolean(l, r)
	}
	return c.deliver(c.engine().logic(c, op, l, r))
}

// Not implements volley.Not.
func Not(ctx context.Context, source data.Column) (data.Column, error) {
	return do(ctx, "not", func(c *call) (data.Column, error) {
		l, r, err := c.openPlainOperands(source, false)
		if err != nil {
			return nil, err
		}
		if l.class != classBoolean {
			return nil, notBoolean(l, r)
		}
		return c.deliver(c.engine().compare(c, c.comparison.resolve(Equal, l, r)))
	})
}

func notBoolean(left, right *operand) error {
	if left.class == classBoolean {
		left = right
	}
	return fmt.Errorf("%w: operands must be boolean, not %s", arrow.ErrType, left.dtype)
}

func (cpu) logic(c *call, op logicOp, left, right *operand) (data.Column, error) {
	out := c.newBitmapOutput(rowsOf(left, right), left.nullable() || right.nullable())
	if err := runRows(c, logicJob{op, left, right, out.values, out.valid}, out.rows, 0); err != nil {
		return nil, err
	}
	return c.finish(&out, arrow.FixedWidthTypes.Boolean), nil
}

type logicJob struct {
	op          logicOp
	left, right *operand
	dst, valid  []byte
}

func (j logicJob) run(c *call, task int) error {
	start, end := taskRange(task, rowsOf(j.left, j.right))
	a, b := c.operandBits(j.left, start, end), c.operandBits(j.right, start, end)
	// A valid false decides And whatever the other side is; a valid true decides Or.
	combine, decides := &bitmaps.and, &bitmaps.andNot
	if j.op == logicOr {
		combine, decides = &bitmaps.or, &bitmaps.and
	}
	combine.pick(c)(bitRange(j.dst, start, end), a, b)
	if j.valid == nil {
		return nil
	}

	valid, decided := bitRange(j.valid, start, end), c.scratch(kernels.BitmapBytes(end-start))
	aValid, bValid := c.operandValidity(j.left, start, end), c.operandValidity(j.right, start, end)
	if aValid == nil {
		aValid = allSet
	} else if bValid == nil {
		bValid = allSet
	}
	bitmaps.and.pick(c)(valid, aValid, bValid)
	decides.pick(c)(decided, aValid, a)
	bitmaps.or.pick(c)(valid, valid, decided)
	decides.pick(c)(decided, bValid, b)
	bitmaps.or.pick(c)(valid, valid, decided)
	return nil
}
