package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
)

// inputs keeps nothing. It is a Pool so that large inputs get huge pages, as they
// do from pyarrow's allocator.
var inputs = volley.NewPoolWithLimit(0)

var (
	boolean            = arrow.FixedWidthTypes.Boolean
	i8, i16, i32, i64  = arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	u8, u16, u32, u64  = arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64
	f32, f64           = arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64
	numberTypes        = []arrow.DataType{i8, i16, i32, i64, u8, u16, u32, u64, f32, f64}
	oneTypeOfEachWidth = []arrow.DataType{boolean, i8, i16, i32, f64}
)

// Generated returns the standard cases at one length: each operation across
// types, null rates and, for filter, selectivities. The data is the same every time.
func Generated(rows int) []Case {
	g := generator{rows: rows}
	for _, g.nulls = range []int{0, 10, 50} {
		for _, t := range numberTypes {
			if g.nulls < 50 || t == i32 || t == f64 {
				g.unary(Sum, t)
			}
		}
	}
	for _, t := range oneTypeOfEachWidth {
		for _, g.nulls = range []int{0, 10} {
			for _, kept := range []float64{1, 10, 50, 90, 99} {
				g.filter(t, kept)
			}
		}
	}
	for _, t := range oneTypeOfEachWidth {
		for _, g.nulls = range []int{0, 10} {
			g.take(t)
			g.add(Take, t, " ascending", func(d draw, in *Input) { in.Other = d.ascendingIndices() })
		}
	}
	for _, pair := range [][2]arrow.DataType{
		{i8, i32}, {i32, i64}, {u16, i64}, {i32, u32}, {i64, i32}, {i32, i8}, {i32, f64}, {i64, f64}, {i32, f32},
		{f64, i32}, {f64, i64}, {f32, i16}, {f32, f64}, {f64, f32}, {boolean, i32}, {i32, boolean},
	} {
		for _, g.nulls = range []int{0, 10} {
			g.cast(pair[0], pair[1])
		}
	}
	g.otherOperations()
	return g.cases
}

func (g *generator) otherOperations() {
	for _, g.nulls = range []int{0, 10} {
		for _, t := range []arrow.DataType{i8, i32, i64, f64} {
			g.unary(Mean, t)
			g.unary(Min, t)
			g.unary(Max, t)
			g.withColumn(Equal, t)
			g.withScalar(Greater, t)
			for _, op := range []Op{Add, Multiply, Divide} {
				g.arithmetic(op, t)
			}
			g.withScalar(Subtract, t)
		}
		g.withColumn(And, boolean)
		g.withColumn(Or, boolean)
		g.unary(Not, boolean)
	}
	g.unary(IsNull, i32)
	g.unary(Count, i32)
}

type generator struct {
	rows, nulls int
	shape       Shape
	longText    bool
	cases       []Case
}

func (g *generator) unary(op Op, t arrow.DataType) { g.add(op, t, "", func(draw, *Input) {}) }

func (g *generator) filter(t arrow.DataType, percent float64) {
	g.add(Filter, t, fmt.Sprintf(" keep=%v%%", percent), func(d draw, in *Input) { in.Other = d.mask(percent) })
}

func (g *generator) take(t arrow.DataType) {
	g.add(Take, t, " random", func(d draw, in *Input) { in.Other = d.randomIndices() })
}

func (g *generator) withColumn(op Op, t arrow.DataType) {
	g.add(op, t, " column", func(d draw, in *Input) { in.Other = d.values(t) })
}

func (g *generator) withScalar(op Op, t arrow.DataType) {
	g.add(op, t, " scalar", func(d draw, in *Input) { in.Scalar = d.scalar(t) })
}

// arithmetic has operands so small that no operator overflows or divides by zero.
func (g *generator) arithmetic(op Op, t arrow.DataType) {
	g.add(op, t, " column", func(d draw, in *Input) { in.Values, in.Other = d.wholeNumbers(t, 0, 11), d.wholeNumbers(t, 1, 11) })
}

func (g *generator) cast(from, to arrow.DataType) {
	g.add(Cast, from, " to "+nameOf(to), func(d draw, in *Input) {
		if in.To = to; arrow.IsFloating(from.ID()) && arrow.IsInteger(to.ID()) {
			in.Values = d.wholeNumbers(from, 0, 100)
		}
	})
}

// add appends a case whose values have type t; complete adds the other arguments.
func (g *generator) add(op Op, t arrow.DataType, detail string, complete func(draw, *Input)) {
	d, shape, seed := draw{rows: g.rows, nulls: g.nulls, longText: g.longText}, g.shape, uint64(len(g.cases))
	if g.longText {
		detail += " long"
	}
	g.cases = append(g.cases, Case{op, fmt.Sprintf("%s%s%s nulls=%d%%", nameOf(t), detail, shape, g.nulls), g.rows, func() Input {
		d := d
		d.Rand = rand.New(rand.NewPCG(seed, 1))
		in := Input{Op: op, Values: d.values(t), Shape: shape}
		complete(d, &in)
		return in
	}})
}

// nameOf leaves out the long descriptions of nested types.
func nameOf(t arrow.DataType) string {
	if t.ID() == arrow.TIMESTAMP || t.ID() == arrow.DECIMAL128 {
		return strings.ReplaceAll(t.String(), " ", "")
	}
	return t.Name()
}
