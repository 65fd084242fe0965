package dispatch

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

func (cpu) cast(c *call, col *column, plan conversion) (_ data.Column, err error) {
	var out output
	if plan.to.class == classBoolean {
		out = c.newBitmapOutput(col.Rows, false)
	} else if out, err = c.newOutput(col.Rows, plan.to.kind.Size(), false); err != nil {
		return nil, err
	}
	if plan.NullOnError || col.Nullable && !c.shareValidity(&out, col) {
		c.allocateValidity(&out)
	}
	if err := c.runCast(out.values, out.valid, col, plan); err != nil {
		return nil, err
	}
	return c.finish(&out, plan.target), nil
}

// runCast writes the result's values to dst and, unless it is nil, its validity to valid.
func (c *call) runCast(dst, valid []byte, col *column, plan conversion) error {
	c.conversion = plan
	return runRows(c, castJob{col, &c.conversion, dst, valid}, col.Rows, col.Width+plan.to.kind.Size())
}

type castJob struct {
	col        *column
	plan       *conversion
	dst, valid []byte
}

func (j castJob) run(c *call, task int) error {
	col, plan, size := j.col, j.plan, j.plan.to.kind.Size()
	start, end := taskRange(task, col.Rows)
	valid := c.validity(col, start, end)
	if j.valid != nil {
		if valid == nil {
			valid = constantBits(true, end-start)
		}
		copy(bitRange(j.valid, start, end), valid)
		valid = bitRange(j.valid, start, end)
	}

	switch {
	case plan.from.class == classBoolean:
		ones := c.repeated(byKind[plan.to.kind].nearest(boolNumber(true)), size)
		for p := c.pieces(start, end, inPlace, nil, nil); p.next(); {
			kernelsOfWidth(size).fill.pick(c)(j.dst[p.start*size:p.end*size], ones, c.bits(col, p.start, p.end), 0)
		}
	case plan.to.class == classBoolean:
		zeros := c.repeated(0, col.Width)
		for p := c.pieces(start, end, inPlace, col, nil); p.next(); {
			c.compareValues(bitRange(j.dst, p.start, p.end), NotEqual, col.kind, c.values(col, p.start, p.end), zeros, p.end-p.start)
		}
	default:
		for p := c.pieces(start, end, stagedIf(valid != nil), col, nil); p.next(); {
			dst, rows := j.dst[p.start*size:p.end*size], p.end-p.start
			if done := c.convert(plan, dst, c.values(col, p.start, p.end), bitRange(valid, p.start-start, p.end-start), rows); done < rows {
				return plan.fault(p.start+done, col.numberAt(p.start+done))
			}
		}
	}
	return nil
}

// convert converts one piece, and returns the number of rows before the first
// valid one that does not convert. With NullOnError it clears that row's bit in
// valid instead, and goes on.
func (c *call) convert(v *conversion, dst, src, valid []byte, rows int) int {
	srcSize, dstSize := v.from.kind.Size(), v.to.kind.Size()
	for row, end := 0, rows; row < rows; {
		row += c.attempt(v, dst[row*dstSize:], src[row*srcSize:], end-row)
		switch {
		case row == end:
			end = rows
		case valid != nil && !kernels.Bit(valid, row):
			src = c.withoutNulls(src, valid, rows, srcSize, 0) // zero always converts, so this happens once
		case !v.NullOnError:
			return row
		default:
			bitutil.ClearBit(valid, row)
			clear(dst[row*dstSize : (row+1)*dstSize])
			// Faults cluster: finish this block without trying the vector loop again.
			row, end = row+1, min(row|(kernels.Block-1)+1, rows)
		}
	}
	return rows
}

// attempt is a checked kernel for v.
func (c *call) attempt(v *conversion, dst, src []byte, rows int) int {
	if v.rescales() {
		return c.rescale(v, dst, src, rows)
	}
	return byKind[v.from.kind].cast[v.to.kind][bitOf(v.AllowRounding)].pick(c)(dst, src, rows)
}

func (c *call) rescale(v *conversion, dst, src []byte, rows int) int {
	if src = src[:rows*v.from.kind.Size()]; v.scale.Divide == 1 && v.scale.Max == math.MaxInt64 && c.tier != tierGo {
		return c.scaleUp(dst, src, v.from.kind, v.scale.Multiply)
	}
	if v.from.kind == kernels.Int32 {
		return rescaleFrom(v, dst, view.As[int32](src))
	}
	return rescaleFrom(v, dst, view.As[int64](src))
}

// scaleUp is a checked kernel that multiplies int32 or int64 values into int64.
func (c *call) scaleUp(dst, src []byte, kind kernels.Kind, factor int64) int {
	defer func(mark int) { c.used = mark }(c.used)
	rows, factors := len(src)/kind.Size(), c.repeated(cell(factor), 8)
	for p := c.pieces(0, rows, shortcutRows, nil, nil); p.next(); {
		values, count := src[p.start*kind.Size():p.end*kind.Size()], p.end-p.start
		if kind != kernels.Int64 {
			wide := c.scratch(8 * count)
			byKind[kind].cast[kernels.Int64][0].pick(c)(wide, values, count)
			values = wide
		}
		if done := wordKernels.arithmetic[Multiply].pick(c)(dst[8*p.start:8*p.end], values, factors); done < count {
			return p.start + done
		}
	}
	return rows
}

func rescaleFrom[F int32 | int64](v *conversion, dst []byte, src []F) int {
	if v.to.kind == kernels.Int32 {
		return kernels.Rescale(view.As[int32](dst), src, v.scale, v.AllowRounding)
	}
	return kernels.Rescale(view.As[int64](dst), src, v.scale, v.AllowRounding)
}

// accepts reports whether a value of the source type converts.
func (v *conversion) accepts(value number) bool {
	cells := []cell{0, byKind[v.from.kind].nearest(value)}
	return new(call).attempt(v, view.Bytes(cells[:1]), view.Bytes(cells[1:]), 1) == 1
}
