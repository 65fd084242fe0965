package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

// A Query is a filter, and an aggregate or a projection, over a table, for [Pipeline].
type Query struct {
	Name string
	// Table holds the rows, or else Files do.
	Table arrow.RecordBatch
	Files []string
	// Filter, Keys and Aggregates are as pipeline.Parse reads them. The first two may be empty.
	Filter, Keys, Aggregates string
	// Select, unless it is empty, takes the place of Keys and Aggregates.
	Select string
	// Params has the value of each parameter, and Types its type for [Prepared].
	Params pipeline.Params
	Types  pipeline.Types
	// SQL is the same query, on the table t.
	SQL string

	batches   int // into which the table is cut on a GPU, if more than one
	inArrowGo func(context.Context, arrow.RecordBatch) (arrow.RecordBatch, error)
}

// On returns the query as a pipeline on its table, wherever that is.
func (q *Query) On(table volley.Data) *pipeline.Pipeline {
	p := q.after(pipeline.From(table))
	if q.Params != nil {
		return p.Bind(q.Params)
	}
	return p
}

// Prepare returns the query, prepared for the schema of its Table.
func (q *Query) Prepare() (*pipeline.Prepared, error) {
	return q.after(pipeline.For(q.Table.Schema())).Prepare(q.Types)
}

func (q *Query) after(p *pipeline.Pipeline) *pipeline.Pipeline {
	if q.Filter != "" {
		p = p.Filter(pipeline.Parse(q.Filter))
	}
	if q.Select != "" {
		return p.Select(pipeline.ParseList(q.Select)...)
	}
	return p.GroupBy(q.keys()...).Aggregate(pipeline.ParseList(q.Aggregates)...)
}

// Prepared returns each query or operation as a pipeline that is prepared once, where [Volley] and [OneStage] build and plan it for each call.
func Prepared() Contestant {
	return Func("volley-prepared", func(ctx context.Context, in Input) Call {
		q := in.Query
		if q == nil {
			return preparedStageCall(ctx, in)
		} else if q.Table == nil {
			return nil
		}
		prepared, err := q.Prepare()
		if err != nil {
			return func() (any, error) { return nil, err }
		}
		return func() (any, error) { return prepared.Run(ctx, q.Table, q.Params) }
	})
}

// ArrowGoSteps returns a query as one call of arrow-go's compute package for each step. It sits out aggregates, which that lacks.
func ArrowGoSteps() Contestant {
	return Func("arrow-go", func(ctx context.Context, in Input) Call {
		if in.Query == nil || in.Query.inArrowGo == nil {
			return nil
		}
		return func() (any, error) { return in.Query.inArrowGo(ctx, in.Query.Table) }
	})
}

func (q *Query) keys() []pipeline.Expr {
	if q.Keys == "" {
		return nil
	}
	return pipeline.ParseList(q.Keys)
}

// GeneratedPipelines returns four queries: the shapes of TPC-H's Q6 and Q1, a filter
// with a mean by a small key, and a sum over a million groups. Each column's values
// are independent and in random order, so no statistics can rule out a range of rows.
// On up to 131,072 rows, which is an engine's batch, a filter and a projection follow them.
func GeneratedPipelines(rows int) []Case {
	cases := pipelineCases(rows, generatedColumns(draw.flags))
	if rows > 1<<17 {
		return cases
	}
	const least = 25.0
	return append(cases, queryCase(rows, "quantity store price discount", generatedColumns(nil), Query{
		Name: "filter and project", Filter: "quantity > $least", Select: "store, net: price*(1-discount)",
		Params: pipeline.Params{"least": least}, Types: pipeline.Types{"least": f64},
		SQL: fmt.Sprint("SELECT store, price*(1-discount) AS net FROM t WHERE quantity > ", least), inArrowGo: filterAndProject(least),
	}))
}

func filterAndProject(least float64) func(context.Context, arrow.RecordBatch) (arrow.RecordBatch, error) {
	bound, one := compute.NewDatum(least), compute.NewDatum(1.0)
	schema := arrow.NewSchema([]arrow.Field{{Name: "store", Type: i32}, {Name: "net", Type: f64, Nullable: true}}, nil)
	return func(ctx context.Context, t arrow.RecordBatch) (_ arrow.RecordBatch, err error) {
		made := make([]compute.Datum, 0, 6)
		defer func() {
			for _, result := range made {
				result.Release()
			}
		}()
		call := func(name string, options compute.FunctionOptions, args ...compute.Datum) (result compute.Datum) {
			if err == nil {
				if result, err = compute.CallFunction(ctx, name, options, args...); err == nil {
					made = append(made, result)
				}
			}
			return result
		}
		mask := call("greater", nil, compute.NewDatumWithoutOwning(t.Column(0)), bound)
		kept := func(i int) compute.Datum {
			return call("array_filter", compute.DefaultFilterOptions(), compute.NewDatumWithoutOwning(t.Column(i)), mask)
		}
		store, net := kept(1), call("multiply", nil, kept(2), call("subtract", nil, one, kept(3)))
		if err != nil {
			return nil, err
		}
		columns := []arrow.Array{store.(*compute.ArrayDatum).MakeArray(), net.(*compute.ArrayDatum).MakeArray()}
		defer columns[0].Release()
		defer columns[1].Release()
		return array.NewRecordBatch(schema, columns, -1), nil
	}
}

func generatedColumns(flags func(draw, string) arrow.Array) map[string]func(draw) arrow.Array {
	const firstDay, days, groups = 8036, 2526, 1_000_000 // from 1992-01-02
	uniform := func(t arrow.DataType, least, count int, per float64) func(draw) arrow.Array {
		return func(d draw) arrow.Array {
			return build(t, d.rows, func(int) float64 { return float64(least+d.IntN(count)) / per }, nil)
		}
	}
	return map[string]func(draw) arrow.Array{
		"shipdate": uniform(arrow.FixedWidthTypes.Date32, firstDay, days, 1),
		"quantity": uniform(f64, 1, 50, 1), "price": uniform(f64, 90_000, 10_400_000, 100),
		"discount": uniform(f64, 0, 11, 100), "tax": uniform(f64, 0, 9, 100), "store": uniform(i32, 0, 100, 1),
		"flag": func(d draw) arrow.Array { return flags(d, "ANR") }, "status": func(d draw) arrow.Array { return flags(d, "FO") },
		"customer": func(d draw) arrow.Array { return d.scatteredKeys(groups, 0) },
	}
}

var q6Steps = []queryStep{
	{"shipdate", `shipdate >= date("1994-01-01") && shipdate < date("1995-01-01")`},
	{"discount", "discount >= 0.05 && discount <= 0.07"}, {"quantity", "quantity < 24"}, {"price", ""},
}

func q6Case(rows int, name string, columns map[string]func(draw) arrow.Array) Case {
	return queryCase(rows, "shipdate discount quantity price", columns, Query{
		Name: name, Filter: filterOf(q6Steps), Aggregates: "sum(price * discount)",
		SQL: `SELECT sum(price * discount) FROM t WHERE shipdate >= DATE '1994-01-01' AND shipdate < DATE '1995-01-01'
			AND discount >= 0.05 AND discount <= 0.07 AND quantity < 24`,
	})
}

func q1Case(rows int, name string, columns map[string]func(draw) arrow.Array) Case {
	return queryCase(rows, "shipdate flag status quantity price discount tax", columns, Query{
		Name: name, Filter: `shipdate <= date("1998-09-02")`, Keys: "flag, status",
		Aggregates: "sum(quantity), sum(price), sum(price*(1-discount)), sum(price*(1-discount)*(1+tax)), mean(quantity), mean(price), mean(discount), count()",
		SQL: `SELECT flag, status, sum(quantity) AS a, sum(price) AS b, sum(price*(1-discount)) AS c, sum(price*(1-discount)*(1+tax)) AS d,
			avg(quantity) AS e, avg(price) AS f, avg(discount) AS g, count(*) AS h FROM t WHERE shipdate <= DATE '1998-09-02' GROUP BY flag, status`,
	})
}

const millionKeys = "sum by a million keys"

func pipelineCases(rows int, columns map[string]func(draw) arrow.Array) []Case {
	cases := []Case{q6Case(rows, "q6", columns), q1Case(rows, "q1", columns)}
	add := func(names string, q Query) { cases = append(cases, queryCase(rows, names, columns, q)) }
	add("quantity store price", Query{
		Name: "mean by 100 keys", Filter: "quantity > 25", Keys: "store", Aggregates: "mean(price)",
		SQL: "SELECT store, avg(price) FROM t WHERE quantity > 25 GROUP BY store",
	})
	add("customer price", Query{
		Name: millionKeys, Keys: "customer", Aggregates: "sum(price)",
		SQL: "SELECT customer, sum(price) FROM t GROUP BY customer",
	})
	return cases
}

func queryCase(rows int, names string, columns map[string]func(draw) arrow.Array, q Query) Case {
	return Case{Pipeline, q.Name, rows, func() Input {
		q := q
		q.Table = drawTable(rows, strings.Fields(names), columns)
		return Input{Op: Pipeline, Query: &q}
	}}
}

func drawTable(rows int, names []string, columns map[string]func(draw) arrow.Array) arrow.RecordBatch {
	fields, arrays := make([]arrow.Field, len(names)), make([]arrow.Array, len(names))
	var drawing sync.WaitGroup
	for i, name := range names {
		drawing.Go(func() {
			arrays[i] = columns[name](draw{Rand: rand.New(rand.NewPCG(uint64(i), 2)), rows: rows})
			fields[i] = arrow.Field{Name: name, Type: arrays[i].DataType(), Nullable: arrays[i].NullN() > 0}
		})
	}
	drawing.Wait()
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(rows))
}

// flags returns strings of one letter each.
func (d draw) flags(choices string) arrow.Array {
	offsets := buildNumbers[int32](d.rows+1, func(row int) float64 { return float64(row) })
	contents := buildNumbers[uint8](d.rows, func(int) float64 { return float64(choices[d.IntN(len(choices))]) })
	return array.MakeFromData(array.NewData(text, d.rows, []*memory.Buffer{nil, offsets, contents}, nil, 0, 0))
}

func (d draw) encodedFlags(choices string) arrow.Array {
	values := array.NewStringBuilder(inputs)
	values.AppendValues(strings.Split(choices, ""), nil)
	return array.NewDictionaryArray(encodedText, d.wholeNumbers(i32, 0, len(choices)), values.NewArray())
}

// queryCall builds the pipeline for each call, as the peers parse their SQL.
func queryCall(ctx context.Context, q *Query, table volley.Data) Call {
	if q.Files != nil {
		return fileCall(ctx, q)
	}
	return func() (any, error) { return q.On(table).Collect(ctx) }
}

// agreeOnQuery matches groups by their keys, since peers keep no order. The
// queries' values are positive, so a float's own size bounds its rounding error.
func agreeOnQuery(q *Query, got, want arrow.Array) error {
	columnsOf := func(answer arrow.Array) (columns []arrow.Array) {
		rows, ok := answer.(*array.Struct)
		if !ok {
			return []arrow.Array{answer}
		}
		for i := range rows.NumField() {
			columns = append(columns, rows.Field(i))
		}
		return columns
	}
	gots, wants, keys := columnsOf(got), columnsOf(want), len(q.keys())
	if len(gots) != len(wants) {
		return fmt.Errorf("it has %d columns, not %d", len(gots), len(wants))
	}
	keyOf := func(columns []arrow.Array, row int) (key string) {
		for _, col := range columns[:keys] {
			key += col.ValueStr(row) + ","
		}
		return key
	}
	// Volley's backends keep one order, which spares matching millions of groups by their text.
	inOrder, unmatched := got.Len() == want.Len() && slices.EqualFunc(gots[:keys], wants[:keys], array.Equal), map[string]int{}
	for row := 0; !inOrder && row < want.Len(); row++ {
		unmatched[keyOf(wants, row)] = row
	}
	for row := range got.Len() {
		match := row
		if !inOrder {
			key := keyOf(gots, row)
			found, ok := unmatched[key]
			if delete(unmatched, key); !ok {
				return fmt.Errorf("it has another group %s", key)
			}
			match = found
		}
		for i := keys; i < len(gots); i++ {
			if !sameTotal(gots[i], row, wants[i], match) {
				return fmt.Errorf("column %d of group %s is %s, not %s", i, keyOf(gots, row), gots[i].ValueStr(row), wants[i].ValueStr(match))
			}
		}
	}
	return nil
}

func sameTotal(got arrow.Array, row int, want arrow.Array, match int) bool {
	x, xOK := floatAt(got, row)
	y, yOK := floatAt(want, match)
	isRounded := arrow.IsFloating(want.DataType().ID()) || arrow.IsDecimal(want.DataType().ID()) && arrow.IsFloating(got.DataType().ID())
	return xOK && yOK && isRounded && math.Abs(x-y) <= 1e-9*math.Abs(y) || got.ValueStr(row) == want.ValueStr(match)
}

func floatAt(values arrow.Array, row int) (float64, bool) {
	if floats, ok := values.(*array.Float64); ok {
		return floats.Value(row), floats.IsValid(row)
	}
	value, err := strconv.ParseFloat(values.ValueStr(row), 64)
	return value, err == nil
}
