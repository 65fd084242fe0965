package bench

import (
	"fmt"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/view"
)

// GeneratedForGPU returns a few null-free cases of sum, filter, take, cast,
// comparison and arithmetic, which is what CuPy and PyTorch can race.
func GeneratedForGPU(rows int) []Case { return operationsForGPU(func(int) int { return rows }) }

// operationsForGPU asks for each case's length, given the bytes in a row of its values and any right operand.
func operationsForGPU(rowsOf func(rowBytes int) int) []Case {
	var g generator
	sized := func(t arrow.DataType, columns int) arrow.DataType {
		g.rows = rowsOf(columns * t.(arrow.FixedWidthDataType).Bytes())
		return t
	}
	for _, t := range []arrow.DataType{i32, i64, f32, f64} {
		g.unary(Sum, sized(t, 1))
	}
	g.filter(sized(i32, 1), 50)
	g.filter(sized(f64, 1), 50)
	g.filter(sized(f32, 1), 10)
	g.take(sized(f32, 2))
	g.cast(sized(i64, 1), i32)
	g.cast(sized(i32, 1), f64)
	g.withScalar(Greater, sized(f32, 1))
	g.withColumn(Equal, sized(i64, 2))
	g.arithmetic(Add, sized(i32, 2))
	g.arithmetic(Multiply, sized(f64, 2))
	return g.cases
}

// GeneratedWideForGPU returns operations on whole columns, beside the same on slices that are not aligned for a
// GPU's 16-byte loads. Filter and take follow, on fewer rows: of values 12 bytes wide, of tensors, and of text with a few huge strings.
func GeneratedWideForGPU(rows int) []Case {
	g := generator{rows: rows}
	each := func(add func()) {
		for _, g.shape = range []Shape{{}, {Offset: 1}} {
			add()
		}
	}
	for _, t := range []arrow.DataType{i8, i32, f64} {
		each(func() { g.unary(Sum, t) })
	}
	each(func() { g.withScalar(Greater, i8) })
	each(func() { g.arithmetic(Add, i32) })
	each(func() { g.cast(i8, i32) })
	each(func() { g.filter(i32, 50) })

	const mostTexts = 1 << 22 // within 32-bit offsets, however often a take repeats the huge ones
	for _, wide := range []struct {
		name   string
		rows   int
		values func(draw) arrow.Array
	}{
		{"width 12", rows / 4, draw.twelveBytes},
		{"tensors of 49 float32", rows / 64, draw.tensors},
		{"text with 16 huge strings", min(rows/8, mostTexts), draw.lopsidedText},
	} {
		add := func(op Op, detail string, other func(draw) arrow.Array) {
			rows := max(wide.rows, 1)
			g.cases = append(g.cases, Case{op, wide.name + detail, rows, func() Input {
				d := draw{Rand: rand.New(rand.NewPCG(0, 3)), rows: rows}
				return Input{Op: op, Values: wide.values(d), Other: other(d)}
			}})
		}
		add(Filter, " keep=50%", func(d draw) arrow.Array { return d.mask(50) })
		add(Take, " random", draw.randomIndices)
	}
	return g.cases
}

func (d draw) twelveBytes() arrow.Array {
	words := buildNumbers[uint32](3*d.rows, func(int) float64 { return float64(d.Uint32()) })
	return array.MakeFromData(array.NewData(&arrow.FixedSizeBinaryType{ByteWidth: 12}, d.rows, []*memory.Buffer{nil, words}, nil, 0, 0))
}

func (d draw) tensors() arrow.Array {
	const size = 7 * 7
	elements := draw{Rand: d.Rand, rows: size * d.rows}.values(f32)
	return array.MakeFromData(array.NewData(arrow.FixedSizeListOf(size, f32), d.rows, []*memory.Buffer{nil}, []arrow.ArrayData{elements.Data()}, 0, 0))
}

// lopsidedText has strings of up to 24 bytes, and 16 that hold more than half of all the bytes.
func (d draw) lopsidedText() arrow.Array {
	end, apart := 0, max(d.rows/16, 1)
	offsets := buildNumbers[int32](d.rows+1, func(row int) float64 {
		if row > 0 && row%apart == 0 {
			end += d.rows
		} else if row > 0 {
			end += d.IntN(25)
		}
		return float64(end)
	})
	letters := buildNumbers[uint8](end, func(int) float64 { return float64('a' + d.IntN(26)) })
	return array.MakeFromData(array.NewData(text, d.rows, []*memory.Buffer{nil, offsets, letters}, nil, 0, 0))
}

// GeneratedWidePipelinesForGPU returns sums by 6 to ten million possible keys: drawn evenly, and skewed, with one key in nine
// rows of ten. Before the slowest come one key, one more than 2^20 keys, a million in batches of 2^17 rows, and on a quarter of the rows, all distinct.
func GeneratedWidePipelinesForGPU(rows int) (cases []Case) {
	add := func(rows int, name string, batches int, keys func(draw) arrow.Array) {
		columns := map[string]func(draw) arrow.Array{"k": keys, "price": func(d draw) arrow.Array { return d.values(f64) }}
		cases = append(cases, queryCase(rows, "k price", columns, Query{
			Name: "sum by " + name, Keys: "k", Aggregates: "sum(price)", SQL: "SELECT k, sum(price) FROM t GROUP BY k", batches: batches,
		}))
	}
	scattered := func(groups int, hotShare float64) func(draw) arrow.Array {
		return func(d draw) arrow.Array { return d.scatteredKeys(groups, hotShare) }
	}
	evenAndSkewed := func(groups int) {
		add(rows, fmt.Sprint(groups, " even keys"), 1, scattered(groups, 0))
		add(rows, fmt.Sprint(groups, " skewed keys"), 1, scattered(groups, 0.9))
	}
	for _, groups := range []int{6, 100, 10_000, 1_000_000} {
		evenAndSkewed(groups)
	}
	add(rows, "one key", 1, scattered(1, 0))
	add(rows, "1048577 even keys", 1, scattered(1<<20+1, 0))
	add(rows, "1000000 even keys in many batches", max(rows>>17, 3), scattered(1_000_000, 0))
	add(max(rows/4, 1), "distinct keys", 1, func(d draw) arrow.Array { return build(i64, d.rows, scatteredKey, nil) })
	evenAndSkewed(10_000_000)
	return cases
}

// GeneratedPipelinesForGPU is the four queries of GeneratedPipelines, with dictionaries for Q1's strings.
func GeneratedPipelinesForGPU(rows int) []Case {
	return pipelineCases(rows, generatedColumns(draw.encodedFlags))
}

// GeneratedDecimalPipelines returns the cases "q6 decimal" and "q1 decimal". They are those of
// [GeneratedPipelinesForGPU], with the same values as decimal(15, 2), which is TPC-H's type for them.
func GeneratedDecimalPipelines(rows int) []Case {
	columns := generatedColumns(draw.encodedFlags)
	for _, name := range []string{"quantity", "price", "discount", "tax"} {
		floats := columns[name]
		columns[name] = func(d draw) arrow.Array { return asMoney(floats(d).(*array.Float64).Values()) }
	}
	return []Case{q6Case(rows, "q6 decimal", columns), q1Case(rows, "q1 decimal", columns)}
}

// asMoney rounds amounts that are not negative to cents.
func asMoney(amounts []float64) arrow.Array {
	bytes := inputs.Allocate(len(amounts) * money.Bytes())
	for row, decimals := 0, view.As[decimal128.Num](bytes); row < len(amounts); row++ {
		decimals[row] = decimal128.FromU64(uint64(100*amounts[row] + 0.5))
	}
	return array.MakeFromData(array.NewData(money, len(amounts), []*memory.Buffer{nil, memory.NewBufferBytes(bytes)}, nil, 0, 0))
}
