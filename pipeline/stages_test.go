package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/race"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

var orders = batchOf(
	"region dictionary string", `["east", "west", null, "east", "west"]`,
	"quantity int32", "[4, 0, 2, null, 5]",
	"price decimal(9,2)", `["1.50", "0.05", "2.25", "9.99", null]`,
	"shipped date32", `["2023-12-31", "2024-01-01", "2024-06-01", null, "2025-01-01"]`,
	"note string", `["7", "", "x", "12", null]`,
)

func TestStages(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		from := pipeline.From(orders)
		for where, want := range map[string]string{
			`region == "west"`: " 0 5", `region == nil`: " 2", `in(region, "east", "north")`: " 4 _", `price >= 0.05 && price < decimal("2.25")`: " 4 0",
			`shipped >= date("2024-01-01") && shipped < timestamp("2024-06-01T00:00:01Z")`: " 0 2", `true`: " 4 0 2 _ 5", `1 > 2`: "", `-quantity < -3`: " 4 5",
			`shipped - duration("24h") < date("2023-12-30") + duration("48h")`: " 4 0",
			// The left side spares the right its errors.
			`quantity != 0 && divide(8, quantity) > 1`: " 4 2", `quantity == 0 || divide(8, quantity) > 2`: " 0 2", `!(quantity != 0 && divide(8, quantity) > 1)`: " 0 5",
			`note == "" || note == "x" || int64(note) > 10`: " 0 2 _",
		} {
			gives(t, ctx, from.Filter(parse(where)).Select(parse("quantity")), "quantity:"+want)
		}
		gives(t, ctx, from.Limit(2).Select(list(`total: price*quantity, one: 1, "x", string(quantity), region`)...),
			`total: 6 0; one: 1 1; "x": x x; cast(quantity, "utf8"): 4 0; region: east west`)
		gives(t, ctx, from.With(list("quantity: quantity/2.0, q: quantity")...).Select(pipeline.Cols("quantity", "q")...).Limit(3), "quantity: 2 0 1; q: 4 0 2")
		gives(t, ctx, from.Take(batchOf("i uint8", "[4, null, 0, 4]").Column(0)).Select(parse("quantity")), "quantity: 5 _ 4 5")
		gives(t, ctx, from.Limit(0).Select(parse("note")), "note:")
		gives(t, ctx, from.Limit(4).Limit(3).Aggregate(parse("count()")), "count(): 3")
		gives(t, ctx, from.GroupBy(parse("region")).Aggregate(list("sum(price), n: count(quantity), r: sum(quantity)*10/count(), max(note)")...),
			"region: east west _; sum(price): 11.49 0.05 2.25; n: 1 2 1; r: 20 25 20; max(note): 7  x")
		gives(t, ctx, from.GroupBy(parse("quantity > 2")).Aggregate(), "quantity > 2: true false _")
		gives(t, ctx, from.GroupBy(parse("region")).Aggregate(parse("q: sum(quantity)")).Filter(parse("q > 2")), "region: east west; q: 4 5")

		fails(t, ctx, from.Filter(parse("divide(8, quantity) > 1")), arrow.ErrInvalid, "divide(8, quantity)", "row 1:", "divides by zero")
		fails(t, ctx, from.Filter(parse("quantity == 5 || divide(8, quantity) > 1")), arrow.ErrInvalid, "row 1:")
		fails(t, ctx, from.Filter(parse(`note != ""`)).Select(parse("int64(note)")), arrow.ErrInvalid, "row 2:", "x")
		fails(t, ctx, from.Take(batchOf("i int8", "[0, 5]").Column(0)), arrow.ErrIndex, "row 1:", "5 rows")
		fails(t, ctx, from.Take(batchOf("i int8", "[-1]").Column(0)), arrow.ErrIndex, "row 0:")
	})
}

func TestStagesAreCheckedBeforeAnyDataIsRead(t *testing.T) {
	ctx := checked(t)
	source := array.ReaderFromIter(orders.Schema(), func(func(arrow.RecordBatch, error) bool) { t.Error("the source was read") })
	defer source.Release()
	from := pipeline.From(source)
	fails(t, ctx, from.Filter(parse("quantty > 1")), arrow.ErrInvalid, `did you mean "quantity"`)
	fails(t, ctx, from.Select(parse("q: quantity")).GroupBy(parse("Q")).Aggregate(), arrow.ErrInvalid, `did you mean "q"`)
	fails(t, ctx, from.Filter(parse("quantity + 1")), arrow.ErrType, "not boolean")
	fails(t, ctx, from.Filter(parse(`shipped > "2024-01-01"`)), arrow.ErrType, `date("2024-01-01")`)
	fails(t, ctx, from.Filter(parse("sum(quantity) > 1")), arrow.ErrInvalid, "aggregate")
	fails(t, ctx, from.Filter(pipeline.Expr{}), arrow.ErrInvalid, "empty")
	fails(t, ctx, from.Filter(pipeline.Col("note").Equal(struct{}{})), arrow.ErrType)
	fails(t, ctx, from.Select(list("note, note")...), arrow.ErrInvalid, "two columns")
	fails(t, ctx, from.Aggregate(parse("sum(note)")), arrow.ErrType, "sum(note)")
	fails(t, ctx, from.Aggregate(parse("quantity")), arrow.ErrInvalid, "inside an aggregate")
	fails(t, ctx, from.Aggregate(parse("max(sum(quantity))")), arrow.ErrInvalid, "inside another")
	fails(t, ctx, from.Limit(-1), arrow.ErrInvalid)
	fails(t, ctx, from.Partial(), arrow.ErrInvalid)
	fails(t, ctx, from.Map(nil, nil), arrow.ErrInvalid)
	fails(t, ctx, from.Take(orders.Column(4)), arrow.ErrType)
	fails(t, ctx, from.MemoryLimit(0), arrow.ErrInvalid)
	fails(t, ctx, pipeline.From(nil), arrow.ErrType)
	fails(t, ctx, pipeline.From(orders.Column(0)), arrow.ErrType)
	fails(t, ctx, pipeline.From(batchOf("x int8", "[1]", "x int8", "[2]")).Select(parse("x")), arrow.ErrInvalid, "several")
	fails(t, volley.WithBackend(ctx, "abacus"), from, arrow.ErrInvalid, "abacus")
}

func TestAnyLayoutPassesThrough(t *testing.T) {
	dtype := arrow.StructOf(arrow.Field{Name: "l", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true})
	nested, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(`[{"l":["a"]}, null, {"l":[]}, {"l":null}, {"l":["b"]}]`))
	runs := array.NewRunEndEncodedArray(batchOf("e int32", "[2, 3, 5]").Column(0), batchOf("v int8", "[1, null, 3]").Column(0), 5, 0)
	schema := arrow.NewSchema([]arrow.Field{orders.Schema().Field(1), {Name: "s", Type: dtype}, {Name: "r", Type: runs.DataType()}, {Name: "z", Type: arrow.Null}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{orders.Column(1), must(nested, err), runs, array.NewNull(5)}, 5)
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		kept := pipeline.From(batch).Filter(parse("quantity < 5"))
		gives(t, ctx, kept.Select(list("s, r, r+1")...), `s: {"l":["a"]} _ {"l":[]}; r: 1 1 _; r + 1: 2 2 _`)
		gives(t, ctx, kept.GroupBy(parse("r")).Aggregate(list("count(s), count(z), count(r), sum(int8(z))")...),
			`r: 1 _; count(s): 1 1; count(z): 0 0; count(r): 2 0; sum(cast(z, "int8")): _ _`)
		fails(t, ctx, kept.GroupBy(parse("s")).Aggregate(), arrow.ErrNotImplemented, "grouping by")
	})
}

func TestRowsKeepTheirOrderAndNumbers(t *testing.T) {
	const rows = 700_001
	batch := counting(memory.DefaultAllocator, 0, rows)
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		from := pipeline.From(batch)
		table := must(from.Filter(parse("divide(n, 3)*3 == n")).Select(parse("divide(n, 3)")).Collect(ctx))
		defer table.Release()
		var got []int64
		for _, chunk := range table.Column(0).Data().Chunks() {
			got = append(got, chunk.(*array.Int64).Values()...)
		}
		if want := batch.Column(0).(*array.Int64).Values()[:rows/3+1]; !slices.Equal(got, want) {
			t.Errorf("got %d rows out of order, want %d", len(got), len(want))
		}
		gives(t, ctx, from.Filter(parse("n > 5")).Take(batchOf("i int32", "[699994, 0, 300000]").Column(0)), "n: 700000 6 300006")
		fails(t, ctx, from.Filter(parse("divide(n, 1000)*1000 == n")).Aggregate(parse("sum(divide(1, n-400000) + divide(1, n-650000))")), arrow.ErrInvalid, "divide(1, n - 400000)", "row 400000:")
	})
}

func TestAFunctionNeverGetsScratch(t *testing.T) {
	ctx := checked(t)
	var held []arrow.RecordBatch
	p := pipeline.From(counting(memory.DefaultAllocator, 0, 400_000)).Filter(parse("n >= 10")).Select(parse("n: n - 10")).
		Map(nil, func(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
			batch.Retain()
			held = append(held, batch)
			return nil, nil
		})
	gives(t, ctx, p, "n:")
	next := int64(0)
	for _, batch := range held {
		for _, n := range batch.Column(0).(*array.Int64).Values() {
			if next++; n != next-1 {
				t.Fatalf("row %d has become %d", next-1, n)
			}
		}
		batch.Release()
	}
	if next != 399_990 {
		t.Errorf("the function saw %d rows", next)
	}
}

func TestAFunctionMayChangeTheSchema(t *testing.T) {
	ctx := checked(t)
	replace := func(ctx context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
		return counting(compute.GetAllocator(ctx), 7, int(batch.NumRows())), nil
	}
	gives(t, ctx, pipeline.From(orders).Map(countingSchema, replace).Aggregate(parse("max(n)")), "max(n): 11")
	fails(t, ctx, pipeline.From(orders).Map(nil, replace), arrow.ErrInvalid, "1 columns, not 5")
	fails(t, ctx, pipeline.From(orders).Select(parse("n: quantity")).Map(nil, replace), arrow.ErrType, "int64")
}

var wide = func() arrow.RecordBatch {
	table := must(pipeline.From(counting(memory.DefaultAllocator, 0, 1<<17)).With(list(`k: n - divide(n, 20)*20, x: n*0.5`)...).With(list(`s: string(k), d: cast(k, "decimal(9,2)")`)...).
		With(pipeline.Col("s").Cast(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}).As("e")).
		Collect(volley.WithBackend(context.Background(), dispatch.Go)))
	reader := array.NewTableReader(table, -1)
	reader.Next()
	return reader.RecordBatch()
}

func TestPiecesAllocateNothing(t *testing.T) {
	if race.Enabled {
		sample.NotApplicable(t, "the race detector makes sync.Pool drop things")
	}
	ctx, batch := volley.WithBackend(t.Context(), dispatch.CPUBackends()[len(dispatch.CPUBackends())-1]), wide()
	for _, query := range []func(*pipeline.Pipeline) *pipeline.Pipeline{
		func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.Filter(parse(`k == 3 && (x < 0 || n/k > 1) && s != "a" && e != "b" && in(k, 1, 3)`)).Aggregate(list("sum(x*2), min(n), count(e), sum(d*2)")...)
		},
		func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.Filter(parse("k > 1")).GroupBy(list("s, e, k")...).Aggregate(list("mean(x), max(float32(k)), min(s)")...)
		},
		func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.Filter(parse("k > 1")).Select(list("x + k, s")...)
		},
	} {
		allocations := func(rows int64) float64 {
			p := query(pipeline.From(batch.NewSlice(1, rows)))
			return sample.Allocations(5, func() { must(p.Collect(ctx)).Release() })
		}
		if one, sixteen := allocations(1<<13), allocations(1<<17); sixteen >= one+8 {
			t.Errorf("one span takes %v allocations, and sixteen take %v", one, sixteen)
		}
	}
}

func TestLaterColumnsAreReadOnlyWhereRowsSurvive(t *testing.T) {
	batch := wide().NewSlice(3, 50_000)
	for _, backend := range sample.CPUBackends(t, dispatch.Statuses()) {
		for where, want := range map[string]string{"n > 10": "", "divide(n, 100)*100 == n": "take/64/32", "n < 0": "none"} {
			ctx, trace := volley.WithTrace(volley.WithBackend(t.Context(), backend))
			must(pipeline.From(batch).Filter(parse(where)).Aggregate(parse("sum(x)")).Collect(ctx)).Release()
			used := fmt.Sprint(trace.Kernels())
			if strings.Contains(used, "sum/float64@"+string(backend)) == (want == "none") || strings.Contains(used, "filter/64") ||
				strings.Contains(used, "take/64/32") != (want == "take/64/32") {
				t.Errorf("%s on %s used %s", where, backend, used)
			}
		}
	}
}

func TestMalformedInputIsAnError(t *testing.T) {
	buffer := func(json string) *memory.Buffer { return batchOf("x int32", json).Column(0).Data().Buffers()[1] }
	encoded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	for name, d := range map[string]*array.Data{
		"offsets": array.NewData(arrow.BinaryTypes.String, 2, []*memory.Buffer{nil, buffer("[0, 1000000, 2]"), buffer("[1, 2, 3, 4]")}, nil, 0, 0),
		"index":   array.NewDataWithDictionary(encoded, 2, []*memory.Buffer{nil, buffer("[0, 99]")}, 0, 0, orders.Column(4).Data().(*array.Data)),
		"empty":   array.NewDataWithDictionary(encoded, 1, []*memory.Buffer{nil, buffer("[0]")}, 0, 0, batchOf("x string", "[]").Column(0).Data().(*array.Data)),
	} {
		batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: d.DataType()}}, nil), []arrow.Array{array.MakeFromData(d)}, -1)
		onEachBackend(t, func(t *testing.T, ctx context.Context) {
			for _, p := range []*pipeline.Pipeline{pipeline.From(batch).GroupBy(parse("x")).Aggregate(), pipeline.From(batch).Filter(parse(`x < "b"`))} {
				if _, err := p.Collect(ctx); !errors.Is(err, arrow.ErrInvalid) {
					t.Errorf("%s: got %v", name, err)
				}
			}
		})
	}
}
