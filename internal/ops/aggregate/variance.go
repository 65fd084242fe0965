package aggregate

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// Variance is that of a sample.
var Variance = function.Register(function.Function{
	Name: "variance", Kind: function.Aggregate, Operands: []string{"x"}, Nulls: function.SkipsNulls, GPU: function.CPUOnly,
	Doc: "returns the sample variance of the valid numbers or decimals as float64, or null if there are fewer than two.",
	Rules: "It works on the differences between values, so it is as accurate far from zero as near it. " +
		"Any NaN or infinity gives NaN, and squares that overflow give infinity.",
	Examples: []function.Example{
		{Operands: []string{"int64 [1000000000000000001, null, 1000000000000000002, 1000000000000000003]"}, Want: "float64 [1]"},
		{Operands: []string{"float64 [5]"}, Want: "float64 [null]"},
	},
	Bind: func(_ *exec.Context, b *function.Bound) error {
		err := function.Expect(&b.Args[0], arrow.PrimitiveTypes.Float64, types.Numeric, types.Decimal)
		b.Result, b.Accumulation, b.Form, b.State = arrow.PrimitiveTypes.Float64, &findingMoments, formVariance, b.Args[0].Type
		return err
	},
	Roles:   []string{"variance", "rows", "origin", "offset"},
	Partial: func(b *function.Bound) []function.Output { return stateOfMoments(b.State.(arrow.DataType)) },
	BindMerge: func(b *function.Bound, _ string) error {
		origin := &b.Args[2]
		b.Result, b.Accumulation, b.Form, b.State = arrow.PrimitiveTypes.Float64, &mergingMoments, formVariance, origin.Type
		for i, want := range stateOfMoments(origin.Type) {
			if o := &b.Args[i]; !arrow.TypeEqual(o.Given, want.Type) || o.Family != types.Numeric && o.Family != types.Decimal {
				return notFromPartial(o.Given)
			}
		}
		return nil
	},
})

// The forms of moments, besides FormRows.
const (
	formVariance = "variance"
	formSquares  = "squares"
	formOrigin   = "origin"
	formOffset   = "offset"
)

func stateOfMoments(origin arrow.DataType) []function.Output {
	return []function.Output{
		{Form: formSquares, Type: arrow.PrimitiveTypes.Float64, NeverNull: true},
		{Form: FormRows, Type: arrow.PrimitiveTypes.Int64, NeverNull: true},
		{Form: formOrigin, Type: origin, NeverNull: true},
		{Form: formOffset, Type: arrow.PrimitiveTypes.Float64, NeverNull: true},
	}
}

// These accumulate rows, and the states of partial aggregates. State is the type of the values.
var (
	findingMoments = function.Accumulation{Name: "moments", New: func(b *function.Bound) function.Accumulator { return newMoments(b) }}
	mergingMoments = function.Accumulation{Name: "merge of moments", New: func(b *function.Bound) function.Accumulator { return mergedMoments{newMoments(b)} }}
)

// A spread describes some values by their distances from an origin, which is one of them.
// Decimals count in units of their last digit.
type spread struct {
	rows      int64
	offset    float64 // of the mean
	squares   float64 // the sum of the squared distances from the mean
	hasOrigin bool
}

// join takes in other values, measured from the same origin. The conversions keep a CPU from fusing two roundings.
func (s *spread) join(rows int64, offset, squares float64) {
	apart, share := offset-s.offset, float64(rows)/float64(s.rows+rows)
	s.squares += squares + float64(apart*(float64(s.rows)*share)*apart)
	s.offset += float64(apart * share)
	if s.rows += rows; s.squares > math.MaxFloat64 {
		s.offset = 0 // an infinite one would turn the infinite result into NaN
	}
}

// moments keep each group's origin in the column's own type, so that nothing is rounded before it is subtracted.
type moments struct {
	spreads []spread
	origins []byte
	column  exec.Column // of that type, for reading values
}

func newMoments(b *function.Bound) *moments {
	a := new(moments)
	a.column.SetType(b.State.(arrow.DataType))
	return a
}

func (a *moments) Grow(groups int) {
	a.spreads, a.origins = pool.Grown(a.spreads, groups), pool.Grown(a.origins, groups*a.column.Width)
}

func (a *moments) Bytes() int64 {
	return int64(cap(a.spreads))*int64(types.SizeOf[spread]()) + int64(cap(a.origins))
}

func (a *moments) Close() {
	pool.Recycle(a.spreads)
	pool.Recycle(a.origins)
}

func (a *moments) origin(group uint32) []byte {
	return a.origins[int(group)*a.column.Width:][:a.column.Width]
}

// offer makes one of some values a group's origin, unless it has one.
func (a *moments) offer(group uint32, values []byte, row int) {
	if s := &a.spreads[group]; !s.hasOrigin {
		s.hasOrigin = true
		copy(a.origin(group), values[row*a.column.Width:])
	}
}

func (a *moments) originsOf(c *exec.Context, groups []uint32) []byte {
	origins := c.Scratch(len(groups) * a.column.Width)
	isa.OfWidth(a.column.Width).Take[0].For(c.ISA)(origins, a.origins, view.Bytes(groups))
	return origins
}

var floatLoops = &isa.ByKind[kernels.Float64]

// widened returns values as float64 or else int64, and whether they all fit.
func (a *moments) widened(c *exec.Context, values []byte) ([]byte, bool) {
	a.column.Set(len(values)/a.column.Width, values, nil)
	defer clear(a.column.Chunks)
	if a.isFloat() {
		return view.Bytes(c.Widened(&a.column, 0, a.column.Rows)), true
	}
	return c.Words(&a.column, 0, a.column.Rows, 0)
}

func (a *moments) isFloat() bool { return a.column.Family == types.Numeric && a.column.Kind.IsFloat() }

// distances returns the float nearest to each value less its origin. origins may be a block that repeats.
func (a *moments) distances(c *exec.Context, values, origins []byte) []float64 {
	width := a.column.Width
	rows := len(values) / width
	dst := c.Scratch(8 * rows)
	x, xFits := a.widened(c, values)
	y, yFits := a.widened(c, origins)
	if a.isFloat() {
		floatLoops.Arithmetic[types.Subtract].For(c.ISA)(dst, x, y)
	} else if exact := c.Scratch(8 * rows); xFits && yFits && exec.WordLoops.Arithmetic[types.Subtract].For(c.ISA)(exact, x, y) == rows {
		exec.WordLoops.Cast[kernels.Float64][1].For(c.ISA)(dst, exact, rows)
	} else {
		for row := range rows {
			distance, _ := a.digits(values[row*width:]).Add(a.digits(origins[row*width%len(origins):]).NegateIf(true))
			view.As[float64](dst)[row] = nearestFloat(distance)
		}
	}
	return view.As[float64](dst)
}

// digits reads the first of some integers or decimals.
func (a *moments) digits(values []byte) kernels.Int256 {
	if a.column.Family == types.Decimal {
		return kernels.LoadInt256(values[:a.column.Width])
	}
	return kernels.Int256From(types.LoadNumber(a.column.Kind, values, 0).Integer)
}

func nearestFloat(x kernels.Int256) float64 {
	if narrow, fits := x.Int128(); fits {
		return narrow.Float64()
	}
	nearest, _ := text.FloatOf[float64](text.Decimal{Digits: x})
	return nearest
}

// liveValues returns the values of rows [start, end), a span, that live has. It starts at row 0.
func liveValues(c *exec.Context, col *exec.Column, live []byte, start, end int) []byte {
	values := c.Values(col, start, end)
	if live == nil {
		return values
	}
	dst := c.Scratch(len(values))
	return dst[:col.Width*isa.OfWidth(col.Width).Filter.For(c.ISA)(dst, values, exec.BitRange(live, start, end))]
}

// Update finds the mean of each span, and then the squares about it. Chunks do not move the spans, so they do not change the result.
func (a *moments) Update(c *exec.Context, in function.Input, group uint32) error {
	sum := func(values []byte) float64 {
		floatLoops.SumFloats.For(c.ISA)(&c.Lanes, values, nil)
		return c.Lanes.Drain()
	}
	for p := c.Spans(0, in.Rows, exec.FastPathRows, nil, nil); p.Next(); {
		values := liveValues(c, in.Args[0], in.Live, p.Start, p.End)
		if len(values) == 0 {
			continue
		}
		a.offer(group, values, 0)
		distances := a.distances(c, values, c.RepeatedRow(a.origin(group), a.column.Width, kernels.Block))
		room, fromMean := view.Bytes(distances), c.Scratch(8*len(distances))
		offset := sum(room) / float64(len(distances))
		floatLoops.Arithmetic[types.Subtract].For(c.ISA)(fromMean, room, c.Repeated(types.Pack(offset), 8))
		floatLoops.Arithmetic[types.Multiply].For(c.ISA)(room, fromMean, fromMean)
		squares := sum(room)
		if squares-squares != 0 { // the values tell an overflow from a NaN
			offset, squares = 0, math.Inf(1)
			for row := range distances {
				squares += a.squaresOfOne(values, row)
			}
		}
		a.spreads[group].join(int64(len(distances)), offset, squares)
	}
	return nil
}

// squaresOfOne is the squares of one float by itself: zero, or NaN if it is not finite. No other type overflows.
func (a *moments) squaresOfOne(values []byte, row int) float64 {
	value := types.LoadNumber(a.column.Kind, values, row).Float
	return value - value
}

func (a *moments) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	values := liveValues(c, in.Args[0], in.Live, 0, in.Rows)
	if in.Live != nil {
		groups = exec.Filtered(c, groups, in.Live)
	}
	if len(groups) == 0 {
		return nil
	}
	for row, group := range groups {
		a.offer(group, values, row)
	}
	for row, distance := range a.distances(c, values, a.originsOf(c, groups)) {
		squares := 0.0
		if distance-distance != 0 {
			squares = a.squaresOfOne(values, row)
		}
		a.spreads[groups[row]].join(1, distance, squares)
	}
	return nil
}

var errBadMoments = data.Invalid("a partial variance has a null, a negative count or sum, or too many rows")

// joinAll takes some spreads, with their origins, into groups.
func (a *moments) joinAll(c *exec.Context, parts []spread, origins []byte, groups []uint32) error {
	for i, part := range parts {
		if part.rows > 0 {
			a.offer(groups[i], origins, i)
		}
	}
	for i, distance := range a.distances(c, origins, a.originsOf(c, groups)) {
		switch s, part := &a.spreads[groups[i]], parts[i]; {
		case part.rows < 0 || s.rows+part.rows < 0 || part.squares < 0:
			return errBadMoments
		case part.rows > 0:
			s.join(part.rows, distance+part.offset, part.squares)
		}
	}
	return c.Ctx.Err()
}

func (a *moments) Merge(c *exec.Context, other function.Accumulator, into []uint32) (err error) {
	theirs, width := other.(*moments), a.column.Width
	for p := c.Spans(0, len(into), exec.FastPathRows, nil, nil); err == nil && p.Next(); {
		err = a.joinAll(c, theirs.spreads[p.Start:p.End], theirs.origins[p.Start*width:p.End*width], into[p.Start:p.End])
	}
	return err
}

func (a *moments) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	room := c.Scratch(8)
	return c.ArrayOfRows(out.Type, len(groups), func(i int) ([]byte, error) {
		switch s := &a.spreads[groups[i]]; {
		case out.Form == formOrigin:
			return a.origin(groups[i]), nil
		case out.Form == FormRows:
			types.Store(room, s.rows)
		case out.Form == formOffset:
			types.Store(room, s.offset)
		case out.Form == formSquares:
			types.Store(room, s.squares)
		case s.rows < 2:
			return nil, nil
		default:
			types.Store(room, a.inTrueUnits(s.squares/float64(s.rows-1)))
		}
		return room, nil
	})
}

// inTrueUnits applies a decimal's scale to a square.
func (a *moments) inTrueUnits(square float64) float64 {
	if a.column.Family != types.Decimal || square == 0 {
		return types.FloatNumber(square).Canonical().Float
	}
	scale := types.ScaleOf(a.column.Type)
	return square / math.Pow10(2*max(scale, 0)) * math.Pow10(-2*min(scale, 0))
}

// mergedMoments has the columns of stateOfMoments as its operands. Only a pipeline has one, so they are a span.
type mergedMoments struct{ *moments }

func (a mergedMoments) Update(c *exec.Context, in function.Input, group uint32) error {
	return a.UpdateGroups(c, in, view.As[uint32](c.RepeatedRow(view.Bytes([]uint32{group}), 4, in.Rows)))
}

func (a mergedMoments) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	if slices.ContainsFunc(in.Args, func(col *exec.Column) bool { return c.CountValid(col) < in.Rows }) {
		return errBadMoments
	}
	if in.Live != nil {
		groups = exec.Filtered(c, groups, in.Live)
	}
	state := func(i int) []byte { return liveValues(c, in.Args[i], in.Live, 0, in.Rows) }
	squares, rows, offsets := view.As[float64](state(0)), view.As[int64](state(1)), view.As[float64](state(3))
	parts := view.As[spread](c.Scratch(len(groups) * types.SizeOf[spread]()))
	for i := range parts {
		parts[i] = spread{rows: rows[i], offset: offsets[i], squares: squares[i]}
	}
	return a.joinAll(c, parts, state(2), groups)
}

func (a mergedMoments) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	return a.moments.Merge(c, other.(mergedMoments).moments, into)
}
