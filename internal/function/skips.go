package function

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Outside stores the rows where a condition has none of these values, which include one of True and False.
func (t Truth) Outside(c *exec.Context, dst, condition, valid []byte) {
	if copy(dst, condition); t&True != 0 {
		c.Not(dst, dst)
	}
	if valid != nil && t&Null != 0 {
		isa.Bitmaps.And.For(c.ISA)(dst, dst, valid)
	} else if valid != nil {
		nulls := c.Scratch(len(valid))
		c.Not(nulls, valid)
		isa.Bitmaps.Or.For(c.ISA)(dst, dst, nulls)
	}
}

// Needed returns which of rows [start, end), at most a morsel, need an operand by the function's Skips.
func (b *Bound) Needed(c *exec.Context, operand, start, end int) []byte {
	needed := exec.ConstantBits(true, end-start)
	for _, skip := range b.Function.Skips(operand) {
		condition, own := &b.Args[skip.Operand], c.Scratch(len(needed))
		skip.Where.Outside(c, own, c.OperandBits(condition, start, end), c.OperandValidity(condition, start, end))
		needed = c.Both(needed, own)
	}
	return needed
}

// convertNeeded tries a conversion that has failed again, on a copy of the column that is null where it is not needed.
func (b *Bound) convertNeeded(c *exec.Context, operand int, col *exec.Column) (err error) {
	indices := c.TemporaryOutput(col.Rows, 8*col.Rows, true)
	for p := c.Spans(0, col.Rows, exec.MorselRows, nil, nil); p.Next(); {
		copy(exec.BitRange(indices.Valid, p.Start, p.End), b.Needed(c, operand, p.Start, p.End))
		kernels.SetRows(view.As[int64](indices.Values)[p.Start:], int64(p.Start), exec.AllSet, p.End-p.Start)
	}
	if b.Args[operand].Col, err = c.Reopen(selection.TakeRows(c, col, c.AsColumn(&indices, arrow.PrimitiveTypes.Int64))); err != nil {
		return err
	}
	return cast.Operand(c, &b.Args[operand])
}
