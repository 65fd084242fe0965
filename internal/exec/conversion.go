package exec

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// CastOptions loosen a cast. The zero value allows no value to change.
type CastOptions struct {
	// AllowRounding lets a float lose its fraction (toward zero), an integer become
	// the nearest float, and a time round down. The range is still checked.
	AllowRounding bool
	// NullOnError gives null for a value that does not convert.
	NullOnError bool
}

// A Conversion is the plan for turning values of one type into another's.
type Conversion struct {
	CastOptions
	From, To types.Info
	Target   arrow.DataType
	Scale    kernels.Scale // zero unless the time unit changes, or the range narrows
}

func (v *Conversion) Rescales() bool { return v.Scale.Multiply != 0 }

func (v *Conversion) isIdentity() bool { return v.From.Kind == v.To.Kind && !v.Rescales() }

// ConversionTo plans the conversion of a number to a number, or of a temporal
// value to the unit of target.
func ConversionTo(from types.Info, target arrow.DataType, options CastOptions) Conversion {
	v := Conversion{CastOptions: options, From: from, To: types.InfoOf(target), Target: target}
	if !from.IsTemporal() || !v.To.IsTemporal() {
		return v
	}
	grain := max(from.Tick, v.To.Tick)
	if target.ID() == arrow.DATE64 {
		grain = types.Day // it counts milliseconds, but holds whole days
	}
	if grain != from.Tick || grain != v.To.Tick {
		v.Scale = kernels.Scale{Divide: grain / from.Tick, Multiply: grain / v.To.Tick, Min: math.MinInt64, Max: math.MaxInt64}
		if v.To.Kind == kernels.Int32 {
			v.Scale.Min, v.Scale.Max = math.MinInt32, math.MaxInt32
		}
	}
	return v
}

// ErrorAt returns the error for a value that does not convert.
func (v *Conversion) ErrorAt(row int, value types.Number) error {
	rounding := *v
	rounding.AllowRounding = true
	problem := types.OutOfRange
	if !v.AllowRounding && rounding.Accepts(value) {
		problem = types.Inexact
	}
	return types.ErrorAt(row, "value %s %s %s", value, problem, v.Target)
}

// RunCast writes the result's values to dst and, unless it is nil, its validity to valid.
func (c *Context) RunCast(dst, valid []byte, col *Column, plan Conversion) error {
	c.conversion = plan
	return RunRows(c, castJob{col, &c.conversion, dst, valid}, col.Rows, col.Width+plan.To.Kind.Size())
}

type castJob struct {
	col        *Column
	plan       *Conversion
	dst, valid []byte
}

func (j castJob) Run(c *Context, morsel int) error {
	start, end := MorselRange(morsel, j.col.Rows)
	valid := c.IntersectValidity(BitRange(j.valid, start, end), []Operand{{Col: j.col}}, start, end)
	return c.ConvertRows(j.plan, j.dst, j.col, valid, start, end)
}

// ConvertRows converts rows [start, end), at most a morsel, to the same rows of all.
// valid is their validity, which NullOnError changes.
func (c *Context) ConvertRows(plan *Conversion, all []byte, col *Column, valid []byte, start, end int) error {
	switch size := plan.To.Kind.Size(); {
	case plan.From.Family == types.Boolean:
		ones := c.Repeated(types.Nearest(plan.To.Kind, types.BoolNumber(true)), size)
		for p := c.Spans(start, end, InPlace, nil, nil); p.Next(); {
			isa.OfWidth(size).Fill.For(c.ISA)(all[p.Start*size:p.End*size], ones, c.Bits(col, p.Start, p.End), 0)
		}
	case plan.To.Family == types.Boolean:
		zeros := c.Repeated(0, col.Width)
		for p := c.Spans(start, end, InPlace, col, nil); p.Next(); {
			c.CompareValues(BitRange(all, p.Start, p.End), types.NotEqual, col.Kind, c.Values(col, p.Start, p.End), zeros, p.End-p.Start)
		}
	default:
		for p := c.Spans(start, end, StagedIf(valid != nil), col, nil); p.Next(); {
			dst, rows := all[p.Start*size:p.End*size], p.End-p.Start
			if done := c.Convert(plan, dst, c.Values(col, p.Start, p.End), BitRange(valid, p.Start-start, p.End-start), rows); done < rows {
				return plan.ErrorAt(p.Start+done, col.NumberAt(p.Start+done))
			}
		}
	}
	return nil
}

// Convert converts one span, and returns the number of rows before the first
// valid one that does not convert. With NullOnError it clears that row's bit in
// valid instead, and goes on.
func (c *Context) Convert(v *Conversion, dst, src, valid []byte, rows int) int {
	srcSize, dstSize := v.From.Kind.Size(), v.To.Kind.Size()
	for row, end := 0, rows; row < rows; {
		row += c.attempt(v, dst[row*dstSize:], src[row*srcSize:], end-row)
		switch {
		case row == end:
			end = rows
		case valid != nil && !kernels.Bit(valid, row):
			src = c.WithoutNulls(src, valid, rows, srcSize, 0) // zero always converts, so this happens once
		case !v.NullOnError:
			return row
		default:
			bitutil.ClearBit(valid, row)
			clear(dst[row*dstSize : (row+1)*dstSize])
			// Failures cluster: finish this block without trying the vector loop again.
			row, end = row+1, min(row|(kernels.Block-1)+1, rows)
		}
	}
	return rows
}

// attempt is a checked kernel for v.
func (c *Context) attempt(v *Conversion, dst, src []byte, rows int) int {
	if v.Rescales() {
		return c.rescale(v, dst, src, rows)
	}
	return isa.ByKind[v.From.Kind].Cast[v.To.Kind][types.BitOf(v.AllowRounding)].For(c.ISA)(dst, src, rows)
}

func (c *Context) rescale(v *Conversion, dst, src []byte, rows int) int {
	if src = src[:rows*v.From.Kind.Size()]; v.Scale.Divide == 1 && v.Scale.Max == math.MaxInt64 && c.ISA.Set != isa.Portable {
		return c.scaleUp(dst, src, v.From.Kind, v.Scale.Multiply)
	}
	if v.From.Kind == kernels.Int32 {
		return rescaleFrom(v, dst, view.As[int32](src))
	}
	return rescaleFrom(v, dst, view.As[int64](src))
}

// scaleUp is a checked kernel that multiplies int32 or int64 values into int64.
func (c *Context) scaleUp(dst, src []byte, kind kernels.Kind, factor int64) int {
	defer func(mark int) { c.Used = mark }(c.Used)
	rows, factors := len(src)/kind.Size(), c.Repeated(types.ScalarBits(factor), 8)
	for p := c.Spans(0, rows, FastPathRows, nil, nil); p.Next(); {
		values, count := src[p.Start*kind.Size():p.End*kind.Size()], p.End-p.Start
		if kind != kernels.Int64 {
			wide := c.Scratch(8 * count)
			isa.ByKind[kind].Cast[kernels.Int64][0].For(c.ISA)(wide, values, count)
			values = wide
		}
		if done := WordLoops.Arithmetic[types.Multiply].For(c.ISA)(dst[8*p.Start:8*p.End], values, factors); done < count {
			return p.Start + done
		}
	}
	return rows
}

func rescaleFrom[F int32 | int64](v *Conversion, dst []byte, src []F) int {
	if v.To.Kind == kernels.Int32 {
		return kernels.Rescale(view.As[int32](dst), src, v.Scale, v.AllowRounding)
	}
	return kernels.Rescale(view.As[int64](dst), src, v.Scale, v.AllowRounding)
}

// Accepts reports whether a value of the source type converts.
func (v *Conversion) Accepts(value types.Number) bool {
	cells := []types.ScalarBits{0, types.Nearest(v.From.Kind, value)}
	return new(Context).attempt(v, view.Bytes(cells[:1]), view.Bytes(cells[1:]), 1) == 1
}

// CanFail reports whether some value of the source type does not convert.
func (v *Conversion) CanFail() bool {
	from, to := v.From.Kind, v.To.Kind
	return v.Rescales() || !to.Holds(from) && (!v.AllowRounding || from.IsFloat() || !to.IsFloat())
}

// ToTimeOfDay converts durations since midnight, and refuses those outside the day.
func ToTimeOfDay(durations types.Info) Conversion {
	plan := ConversionTo(durations, types.TimesOfDay[types.UnitOf(durations.Tick)], CastOptions{})
	plan.Scale = kernels.Scale{Divide: 1, Multiply: 1, Max: types.Day/durations.Tick - 1}
	return plan
}
