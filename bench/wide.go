package bench

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// maxBulkyRows keeps wide batches and long strings to a few hundred megabytes.
const maxBulkyRows = 1 << 21

// GeneratedWide returns every operation on every family of types, and then awkward inputs:
// sliced, in small chunks, mostly null, in wide batches, with extreme and clustered masks,
// skewed indices and long strings. Each other function of the table follows, on the usual types
// that it accepts. The data is the same every time.
func GeneratedWide(rows int) []Case {
	g := generator{rows: rows}
	g.everyNumber()
	g.timesAndDecimals()
	g.texts()
	g.nulls = 10
	for _, t := range layoutTypes {
		if rows <= MaxLayoutRows || t == text || t == textView {
			g.filter(t, 50)
			g.take(t)
		}
	}
	for _, g.shape = range []Shape{{Offset: 3}, {ChunkRows: 250}} {
		g.everyOperation()
	}
	g.shape, g.nulls = Shape{}, 95
	g.everyOperation()
	g.nulls = 0
	g.awkwardSelections()
	if rows <= maxBulkyRows {
		g.bulky()
	}
	g.shape, g.longText = Shape{}, false
	g.everyFunction()
	return g.cases
}

func (g *generator) everyNumber() {
	for _, t := range numberTypes {
		g.unary(Sum, t)
		g.unary(Max, t)
		g.withScalar(Greater, t)
		g.arithmetic(Add, t)
		g.arithmetic(Multiply, t)
		g.arithmetic(Divide, t)
		if t != f64 {
			g.cast(t, f64)
		}
		if t != i32 {
			g.cast(t, i32)
		}
	}
	for _, t := range oneTypeOfEachWidth {
		g.filter(t, 50)
		g.take(t)
	}
	g.isIn(i32)
	g.isIn(f64)
}

func (g *generator) timesAndDecimals() {
	milliseconds, microseconds := &arrow.TimestampType{Unit: arrow.Millisecond}, &arrow.TimestampType{Unit: arrow.Microsecond}
	for _, t := range []arrow.DataType{arrow.FixedWidthTypes.Date32, milliseconds, money} {
		g.unary(Min, t)
		g.withColumn(Equal, t)
		g.withScalar(Greater, t)
	}
	g.cast(milliseconds, microseconds)
	g.cast(arrow.FixedWidthTypes.Date32, milliseconds)
	g.withColumn(Subtract, milliseconds)
	g.unary(Sum, money)
	g.withColumn(Add, money)
	g.withColumn(Multiply, money)
	g.cast(money, f64)
	g.cast(money, &arrow.Decimal128Type{Precision: 20, Scale: 4})
	g.cast(i32, money)
}

func (g *generator) texts() {
	for _, t := range []arrow.DataType{text, textView} {
		g.unary(Min, t)
		g.withColumn(Equal, t)
		g.withScalar(Equal, t)
		g.withScalar(Greater, t)
		g.isIn(t)
		g.textCasts(t, i64)
		g.textCasts(t, f64)
	}
	g.add(Equal, encodedText, " scalar", func(_ draw, in *Input) { in.Scalar = scalar.NewStringScalar("ab") })
	g.cast(text, textView)
	g.cast(textView, text)
	g.cast(text, arrow.BinaryTypes.LargeString)
	g.cast(encodedText, text)
}

// everyOperation adds each operation once or twice, in the generator's shape and null rate.
func (g *generator) everyOperation() {
	for _, t := range []arrow.DataType{i8, i64, f64} {
		g.unary(Sum, t)
		g.unary(Min, t)
		g.withScalar(Greater, t)
		g.withColumn(Equal, t)
		g.arithmetic(Add, t)
		g.withScalar(Subtract, t)
	}
	g.unary(Mean, i32)
	g.arithmetic(Multiply, f32)
	g.arithmetic(Divide, i32)
	g.cast(i32, i64)
	g.cast(i64, i32)
	g.cast(i32, f64)
	g.withColumn(And, boolean)
	g.withColumn(Or, boolean)
	g.unary(Not, boolean)
	g.unary(IsNull, i32)
	g.unary(Count, i32)
	g.withScalar(Equal, text)
	for _, t := range []arrow.DataType{boolean, i8, i32, f64, text} {
		g.filter(t, 50)
		g.take(t)
	}
}

func (g *generator) awkwardSelections() {
	for _, t := range []arrow.DataType{boolean, i8, i32, f64, text, textView} {
		g.filter(t, 0.1)
		g.filter(t, 99.9)
		g.add(Filter, t, " keep=50% clustered", func(d draw, in *Input) { in.Other = d.clusteredMask() })
		g.add(Take, t, " skewed", func(d draw, in *Input) { in.Other = d.skewed(i32, uint64(d.rows)) })
	}
}

func (g *generator) bulky() {
	g.shape = Shape{Columns: 32}
	for _, g.nulls = range []int{0, 10} {
		for _, t := range []arrow.DataType{i8, f64} {
			g.filter(t, 2)
			g.filter(t, 50)
			g.take(t)
		}
	}
	g.shape, g.nulls, g.longText = Shape{}, 0, true
	for _, t := range []arrow.DataType{text, textView} {
		g.filter(t, 50)
		g.take(t)
		g.unary(Max, t)
		g.withColumn(Equal, t)
		g.withScalar(Greater, t)
	}
}

func (g *generator) isIn(t arrow.DataType) {
	g.add(IsIn, t, " 10 values", func(d draw, in *Input) {
		step := max(d.rows/10, 1)
		var some []arrow.Array
		for row := 0; row < d.rows && len(some) < 10; row += step {
			some = append(some, array.NewSlice(in.Values, int64(row), int64(row+1)))
		}
		in.Other = joined(some...)
	})
}

// GeneratedWidePipelines returns group-bys on awkward keys.
func GeneratedWidePipelines(rows int) (cases []Case) {
	words := func(count, least, limit int) func(draw) arrow.Array {
		return func(d draw) arrow.Array {
			choices := make([][]byte, count)
			for i := range choices {
				choices[i] = d.letters(least, limit)
			}
			return d.built(text, func(b array.Builder) { b.(*array.StringBuilder).BinaryBuilder.Append(choices[d.IntN(count)]) })
		}
	}
	type keys struct {
		name string
		draw func(draw) arrow.Array
	}
	all := []keys{
		{"skewed keys", func(d draw) arrow.Array { return d.skewed(i64, 1<<40) }},
		{"one key", func(d draw) arrow.Array { return d.wholeNumbers(i32, 7, 8) }},
		{"sorted keys", func(d draw) arrow.Array {
			return build(i64, d.rows, func(row int) float64 { return float64(row / 100 * 1009) }, nil)
		}},
		{"mostly null keys", func(d draw) arrow.Array { d.nulls = 95; return d.wholeNumbers(i32, 0, 1000) }},
		{"float keys", func(d draw) arrow.Array { return d.wholeNumbers(f64, 0, 1000) }},
		{"short string keys", words(10_000, 4, 20)},
	}
	if rows <= maxBulkyRows {
		all = slices.Concat(all, []keys{{"long string keys", words(1000, 100, 400)}})
	}
	for _, k := range all {
		columns := map[string]func(draw) arrow.Array{"k": k.draw, "price": func(d draw) arrow.Array { return d.values(f64) }}
		cases = append(cases, queryCase(rows, "k price", columns, Query{
			Name: k.name, Keys: "k", Aggregates: "sum(price), max(price), count()",
			SQL: "SELECT k, sum(price) AS a, max(price) AS b, count(*) AS c FROM t GROUP BY k",
		}))
	}
	return cases
}
