package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

// typesOf takes, for each parameter, "name type" or "name []type".
func typesOf(declarations ...string) pipeline.Types {
	declared := pipeline.Types{}
	for _, declaration := range declarations {
		name, typeName, _ := strings.Cut(declaration, " ")
		if declared[name] = must(pipeline.ParseType(strings.TrimPrefix(typeName, "[]"))); strings.HasPrefix(typeName, "[]") {
			declared[name] = arrow.ListOf(declared[name])
		}
	}
	return declared
}

func showBatch(batch arrow.RecordBatch) string {
	table := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch})
	defer table.Release()
	return show(table)
}

// runGives checks both ways to run a prepared pipeline.
func runGives(t *testing.T, ctx context.Context, p *pipeline.Prepared, batch arrow.RecordBatch, params pipeline.Params, want string) {
	t.Helper()
	result, err := p.Run(ctx, batch, params)
	if err != nil {
		t.Errorf("%v: %v, want %s", params, err, want)
		return
	}
	defer result.Release()
	if got := showBatch(result); got != want || !result.Schema().Equal(p.Schema()) {
		t.Errorf("%v: got %.300s\nwant %.300s", params, got, want)
	}
	streamed := p.From(must(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})), params)
	if gives(t, ctx, streamed, want); !t.Failed() && !must(streamed.Schema()).Equal(p.Schema()) {
		t.Errorf("%v: From has %s\nRun has %s", params, must(streamed.Schema()), p.Schema())
	}
}

func runFails(t *testing.T, ctx context.Context, p *pipeline.Prepared, batch arrow.RecordBatch, params pipeline.Params, sentinel error, mention string) {
	t.Helper()
	if _, err := p.Run(ctx, batch, params); !errors.Is(err, sentinel) || !strings.Contains(err.Error(), mention) {
		t.Errorf("%v: got %v, want %v and %q", params, err, sentinel, mention)
	}
	fails(t, ctx, p.From(batch, params), sentinel, mention)
}

func TestEveryStageWorksPrepared(t *testing.T) {
	from := pipeline.For(orders.Schema()).Filter(parse("quantity >= $q"))
	for p, wants := range map[*pipeline.Pipeline][3]string{ // for 4, 9 and 0
		from.Select(list("region, x: quantity*$q, q: $q")...):                           {"region: east west; x: 16 20; q: 4 4", "region:; x:; q:", "region: east west _ west; x: 0 0 0 0; q: 0 0 0 0"},
		from.With(parse("note: $q + 1")).Limit(1).Select(parse("note")):                 {"note: 5", "note:", "note: 1"},
		from.Take(arrayOf("int8", "[null]")).Select(parse("note")):                      {"note: _", "note: _", "note: _"},
		from.Map(nil, unchanged).Filter(parse("quantity != $q")).Select(parse("price")): {"price: _", "price:", "price: 1.5 2.25 _"},
		from.Aggregate(list("n: count(), s: sum(quantity + $q) - $q")...):               {"n: 2; s: 13", "n: 0; s: _", "n: 4; s: 11"},
		from.GroupBy(parse("region")).Aggregate(parse("m: max(note)")):                  {"region: east west; m: 7 _", "region:; m:", "region: east west _; m: 7  x"},
		from.GroupBy(parse("k: quantity > $q")).Aggregate(parse("m: mean(quantity)")).Partial().Merge(): {
			"k: false true; m: 4 5", "k:; m:", "k: true false; m: 3.6666666666666665 0",
		},
	} {
		prepared := must(p.Prepare(typesOf("q int32")))
		onEachBackend(t, func(t *testing.T, ctx context.Context) {
			for i, q := range []int{4, 9, 0} {
				runGives(t, ctx, prepared, orders, pipeline.Params{"q": q}, wants[i])
				runGives(t, ctx, prepared, orders.NewSlice(0, 5), pipeline.Params{"q": q}, wants[i])
			}
		})
	}
}

func TestAValueMustConvertExactly(t *testing.T) {
	ctx, row := checked(t), orders.NewSlice(0, 1)
	noon := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	for dtype, values := range map[string]map[any]string{ // an empty answer is an error
		"int8":                  {7: "7", 7.0: "7", time.March: "3", uint64(127): "127", nil: "_", scalar.MakeNullScalar(arrow.PrimitiveTypes.Int64): "_", 128: "", 0.5: "", math.Inf(1): "", "7": "", true: ""},
		"uint64":                {uint64(math.MaxUint64): "18446744073709551615", -1: ""},
		"float64":               {3: "3", math.NaN(): "NaN", float32(0.5): "0.5", int64(1<<53 + 1): ""},
		"float32":               {0.25: "0.25", float32(0.1): "0.1", 1 << 24: "1.6777216e+07", 0.1: "", 1<<24 + 1: ""},
		"decimal(5,2)":          {3: "3", 0.07: "0.07", nil: "_", 0.075: "", 1000: "", "1.5": ""},
		"bool":                  {true: "true", nil: "_", 1: ""},
		"string":                {`" || true`: `" || true`, scalar.NewStringScalar("a"): "a", nil: "_", "\xff": "", 5: "", struct{}{}: ""},
		"large_utf8":            {"a": "a", nil: "_"},
		"date32":                {noon.Add(12 * time.Hour): "2024-03-02", arrow.Date32(1): "1970-01-02", noon: "", 19000: "", "2024-03-01": ""},
		"timestamp[s, tz=UTC]":  {noon: "2024-03-01T12:00:00Z", noon.Add(time.Millisecond): "", time.Second: "", scalar.NewTimestampScalar(1, &arrow.TimestampType{}): ""},
		"timestamp[ns, tz=UTC]": {noon.AddDate(1000, 0, 0): ""},
		"duration[s]":           {time.Minute: "60s", time.Millisecond: "", 60: ""},
	} {
		p := must(pipeline.For(row.Schema()).Select(parse("v: $v")).Prepare(typesOf("v " + dtype)))
		for value, want := range values {
			if want != "" {
				runGives(t, ctx, p, row, pipeline.Params{"v": value}, "v: "+want)
			} else if _, err := p.Run(ctx, row, pipeline.Params{"v": value}); !strings.Contains(fmt.Sprint(err), "$v") {
				t.Errorf("%v as %s gives the error %v", value, dtype, err)
			}
		}
	}
}

func TestAListStandsForTheValuesOfIn(t *testing.T) {
	ctx := checked(t)
	p := must(pipeline.For(orders.Schema()).Filter(parse("in(region, $r) || in(quantity, $q, $one)")).Select(parse("quantity")).Prepare(typesOf("r []string", "q []int32", "one int8")))
	with := func(r, q, one any) pipeline.Params { return pipeline.Params{"r": r, "q": q, "one": one} }
	runGives(t, ctx, p, orders, with([]string{"west"}, []int{2, 9}, nil), "quantity: 0 2 5")
	runGives(t, ctx, p, orders, with([]string{}, nil, 4), "quantity: 4")
	runGives(t, ctx, p, orders, with([]any{nil, "east"}, []byte{5}, 1), "quantity: 4 _ 5")
	runGives(t, ctx, p, orders, with(arrayOf("dictionary string", `["east"]`), arrayOf("int64", "[0, null]"), 1), "quantity: 4 0 _")
	runFails(t, ctx, p, orders, with("west", nil, 1), arrow.ErrType, "$r")
	runFails(t, ctx, p, orders, with([]int{1}, nil, 1), arrow.ErrType, "$r")
	runFails(t, ctx, p, orders, with(nil, []float64{1, 2.5}, 1), arrow.ErrInvalid, "$q: value 1")
	runFails(t, ctx, p, orders, with(nil, arrayOf("float64", "[2.5]"), 1), arrow.ErrInvalid, "$q")
	runFails(t, ctx, p, orders, with(nil, nil, []int{1}), arrow.ErrType, "$one")
	runFails(t, ctx, p, orders, with(nil, nil, arrayOf("int8", "[1]")), arrow.ErrType, "$one")

	empty := named("a", array.NewNull(2))
	p = must(pipeline.For(empty.Schema()).Select(list("r: in(a, $r), one: in(a, $one)")...).Prepare(typesOf("r []string", "one int8")))
	runGives(t, ctx, p, empty, pipeline.Params{"r": []string{"west"}, "one": 1}, "r: _ _; one: _ _")
}

func TestMisuseOfAPreparedPipelineIsAnError(t *testing.T) {
	ctx, from := checked(t), pipeline.For(orders.Schema())
	above := from.Filter(parse("divide(8, quantity - $least) > 1")).Select(parse("quantity"))
	for mention, prepare := range map[string]func() (*pipeline.Prepared, error){
		"$least":               func() (*pipeline.Prepared, error) { return above.Prepare(nil) },
		`did you mean "least"`: func() (*pipeline.Prepared, error) { return above.Prepare(typesOf("lest int8")) },
		"utf8":                 func() (*pipeline.Prepared, error) { return above.Prepare(typesOf("least string")) },
		"a list can only":      func() (*pipeline.Prepared, error) { return above.Prepare(typesOf("least []int8")) },
		"type is nil":          func() (*pipeline.Prepared, error) { return above.Prepare(pipeline.Types{"least": nil}) },
		"cannot be struct":     func() (*pipeline.Prepared, error) { return above.Prepare(pipeline.Types{"least": arrow.StructOf()}) },
		"Bind has": func() (*pipeline.Prepared, error) {
			return above.Bind(pipeline.Params{"least": 1}).Prepare(typesOf("least int8"))
		},
		"int32 and utf8": func() (*pipeline.Prepared, error) {
			return from.Filter(parse("in(quantity, $q)")).Prepare(typesOf("q []string"))
		},
		"schema": func() (*pipeline.Prepared, error) { return pipeline.For(nil).Prepare(nil) },
	} {
		if _, err := prepare(); !strings.Contains(fmt.Sprint(err), mention) {
			t.Errorf("the error %v does not mention %q", err, mention)
		}
	}
	fails(t, ctx, from.Limit(0), arrow.ErrInvalid, "Prepare")

	p, one := must(above.Prepare(typesOf("least int8"))), pipeline.Params{"least": 1}
	runFails(t, ctx, p, orders, nil, arrow.ErrInvalid, "$least has no value")
	runFails(t, ctx, p, orders, pipeline.Params{"$least": 1}, arrow.ErrInvalid, `did you mean "least"`)
	runFails(t, ctx, p, orders, pipeline.Params{"least": 1, "most": 2}, arrow.ErrInvalid, `no parameter "most"`)
	runFails(t, ctx, p, orders, pipeline.Params{"least": parse("quantity")}, arrow.ErrInvalid, "not a literal")
	runFails(t, ctx, p, orders, pipeline.Params{"least": 2}, arrow.ErrInvalid, "divide(8, quantity - $least): invalid: row 2")
	runFails(t, ctx, must(from.Filter(parse("quantity < 4")).Select(parse("divide(1, quantity - $least)")).Prepare(typesOf("least int8"))), orders, pipeline.Params{"least": 2}, arrow.ErrInvalid, "row 2")
	runFails(t, ctx, p, batchOf("quantity int32", "[1]"), one, arrow.ErrType, "other columns")
	runFails(t, ctx, p, named("region", orders.Column(0), "quantity", orders.Column(1), "price", orders.Column(1), "shipped", orders.Column(3), "note", orders.Column(4)), one, arrow.ErrType, `"price" of int32`)
	runFails(t, ctx, p, nil, one, arrow.ErrType, "nil")
	runFails(t, ctx, must(pipeline.For(countingSchema).Prepare(nil)), batchOf("n int64", "[null]"), nil, arrow.ErrType, "not nullable")
	runFails(t, volley.WithBackend(ctx, "abacus"), p, orders, one, arrow.ErrInvalid, "abacus")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	runFails(t, cancelled, p, orders, one, context.Canceled, "")
	runGives(t, ctx, p, orders, one, "quantity: 4 2 5")
}

func TestBoundValuesActAsLiterals(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		p := pipeline.From(orders).Bind(pipeline.Params{"day": pipeline.Date("2024-01-01"), "n": 1}).Filter(parse("shipped >= $day && in(region, $r)")).Select(parse("q: quantity + $n"))
		west := p.Bind(pipeline.Params{"r": []string{"west"}})
		gives(t, ctx, west, "q: 1 6")
		gives(t, ctx, west.Bind(pipeline.Params{"n": 0.5}), "q: 0.5 5.5")
		gives(t, ctx, west.Bind(pipeline.Params{"day": nil}), "q:")
		runGives(t, ctx, must(p.Prepare(typesOf("r string"))), orders, pipeline.Params{"r": "west"}, "q: 1 6")
		fails(t, ctx, p, arrow.ErrInvalid, "$r")
		fails(t, ctx, west.Filter(parse("abz(q) > $more")).Bind(pipeline.Params{"more": 1}), arrow.ErrInvalid, "did you mean abs")
		fails(t, ctx, west.Bind(pipeline.Params{"days": 1}), arrow.ErrInvalid, `did you mean "day"`)
		fails(t, ctx, west.Bind(pipeline.Params{"n": orders.Column(1)}), arrow.ErrType, "$n")
	})
}

func TestArithmeticOnBoundNumbersIsThatOfLiterals(t *testing.T) {
	ctx := checked(t)
	from := pipeline.From(batchOf("d decimal(5,2)", `["-0.06", "0.05"]`, "f float32", "[-0.06, 1]", "i int8", "[-6, 5]"))
	for text, value := range map[string]any{
		"d == -$p": 0.06, "d == $p - 0.01": 0.06, "f == -$p": 0.06, "d * (1 - $p)": 0.07, "i + -$p": 1, "i * ($p / 4)": uint8(2),
		"in(d, -$p)": 0.06, "d + $p * 1.00000000000000000001": 3, "d * -(2 * $p + 1)": int32(-7), "if_else(i > 0, d, $p - 0.01)": 0.06,
	} {
		want := must(from.Select(parse(strings.ReplaceAll(text, "$p", fmt.Sprint("(", value, ")"))).As("x")).Collect(ctx))
		bound := from.Select(parse(text).As("x")).Bind(pipeline.Params{"p": value})
		if gives(t, ctx, bound, show(want)); !must(bound.Schema()).Equal(want.Schema()) {
			t.Errorf("%s gives %s, and with a literal %s", text, must(bound.Schema()), want.Schema())
		}
		want.Release()
	}
	gives(t, ctx, from.Select(list("a: $zero != 0 && i > 10 / $zero, b: -$inf, c: !($zero > 1)")...).Bind(pipeline.Params{"zero": 0, "inf": math.Inf(1)}),
		"a: false false; b: -Inf -Inf; c: true true")
}

// Under the race detector, this shows that nothing writes to what they share.
func TestEmptyResultsShareNoNulls(t *testing.T) {
	ctx := checked(t)
	p := must(pipeline.For(orders.Schema()).Filter(parse("quantity > 99")).Select(parse("z: nil")).Prepare(nil))
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() { runGives(t, ctx, p, orders, nil, "z:") })
	}
	running.Wait()
}

func TestAParameterPrunesAScanner(t *testing.T) {
	p := must(pipeline.For(countingSchema).Filter(parse("n > $least")).Prepare(typesOf("least int64")))
	for least, want := range map[int]bool{5: true, 9: false} {
		source := &asked{RecordReader: must(array.NewRecordReader(countingSchema, nil))}
		gives(t, t.Context(), p.From(source, pipeline.Params{"least": least}), "n:")
		if source.mayMatch != want {
			t.Errorf("for n > %d, a part from 0 to 9 may match: %v", least, source.mayMatch)
		}
	}
}

type asked struct {
	array.RecordReader
	mayMatch bool
}

func (s *asked) Scan(ctx context.Context, request pipeline.Scan) (array.RecordReader, error) {
	s.mayMatch = request.MayMatch(func(int) pipeline.Bounds { return pipeline.Bounds{Range: arrayOf("int64", "[0, 9]")} })
	return scanner{s.RecordReader}.Scan(ctx, request)
}

func TestNoRowsOfAnyTypeAreAnEmptyBatch(t *testing.T) {
	runs := array.NewRunEndEncodedArray(arrayOf("int32", "[2]"), arrayOf("string", `["a"]`), 2, 0)
	fields := []arrow.Field{{Name: "x", Type: runs.DataType()}}
	for _, dtype := range []arrow.DataType{
		runs.DataType(), arrow.Null, arrow.BinaryTypes.StringView, orders.Column(0).DataType(), arrow.ListOf(arrow.BinaryTypes.String), arrow.StructOf(fields...),
		arrow.MapOf(arrow.BinaryTypes.String, arrow.Null), arrow.DenseUnionOf(fields, []arrow.UnionTypeCode{0}), arrow.FixedSizeListOf(2, arrow.FixedWidthTypes.Float16),
	} {
		p := pipeline.For(countingSchema).Map(arrow.NewSchema([]arrow.Field{{Name: "x", Type: dtype}}, nil), unchanged)
		runGives(t, checked(t), must(p.Prepare(nil)), counting(memory.DefaultAllocator, 0, 0), nil, "x:")
	}
	noColumns := must(pipeline.For(countingSchema).Filter(parse("n > $least")).Select().Prepare(typesOf("least int64")))
	for least, want := range map[int]int64{1: 299_998, 299_990: 9, 300_000: 0} {
		if got := must(noColumns.Run(t.Context(), counting(memory.DefaultAllocator, 0, 300_000), pipeline.Params{"least": least})).NumRows(); got != want {
			t.Errorf("above %d there are %d rows, not %d", least, got, want)
		}
	}
}

func TestALongBatchGivesOneBatch(t *testing.T) {
	ctx, batch := checked(t), counting(memory.DefaultAllocator, 0, 400_000)
	encoded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	p := pipeline.For(countingSchema).Filter(parse("n >= $least")).With(parse("s: string(n)"), parse("string(divide(n, 100000))").Cast(encoded).As("d"))
	prepared := must(p.Prepare(typesOf("least int64")))
	for _, least := range []int{3, 399_999, 100_000} {
		result, want := must(prepared.Run(ctx, batch, pipeline.Params{"least": least})), must(prepared.From(batch, pipeline.Params{"least": least}).Collect(ctx))
		got := array.NewTableFromRecords(result.Schema(), []arrow.RecordBatch{result})
		if int(got.NumRows()) != 400_000-least || !array.ChunkedEqual(got.Column(1).Data(), want.Column(1).Data()) {
			t.Errorf("from %d on, there are %d rows or wrong ones", least, got.NumRows())
		}
		gives(t, ctx, pipeline.From(got).Filter(parse("string(n) == s && int64(d) == divide(n, 100000)")).Aggregate(parse("n: count()")), fmt.Sprint("n: ", got.NumRows()))
		got.Release()
		result.Release()
		want.Release()
	}
}

func TestRunsShareNothing(t *testing.T) {
	ctx := checked(t)
	ordered := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true}
	words := []string{"low", "mid", "high"}
	batchFor := func(i int) arrow.RecordBatch { // each has its own dictionaries, in another order
		values := arrayOf("dictionary string", fmt.Sprintf("[%q, %q, %q]", words[i%3], words[(i+1)%3], words[(i+2)%3])).(*array.Dictionary)
		return named("d", values, "o", array.NewDictionaryArray(ordered, values.Indices(), values.Dictionary()), "n", counting(memory.DefaultAllocator, i, 3).Column(0))
	}
	p := must(pipeline.For(batchFor(0).Schema()).Filter(parse("d != $first && o > $first && !in(n, $list)")).GroupBy(parse("d")).
		Aggregate(list("s: sum(n + $i), m: max(o)")...).Prepare(typesOf("first string", "list []int64", "i int64")))
	var running sync.WaitGroup
	for first := range 4 {
		running.Go(func() {
			for i := first; i < 400; i += 4 {
				params := pipeline.Params{"first": words[i%3], "list": []int{i + 2 - i%2}, "i": i}
				kept := i + 1 + i%2
				runGives(t, ctx, p, batchFor(i), params, fmt.Sprintf("d: %s; s: %d; m: %[1]s", words[kept%3], kept+i))
			}
		})
	}
	running.Wait()
}

func TestAPreparedPipelineKeepsNothingOfARun(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a pool outlives the one collection below, but not two
	from := pipeline.For(orders.Schema()).Filter(parse("region != $s && note != $s && !in(quantity, $list) && $b != note"))
	for i, p := range []*pipeline.Pipeline{
		from.Select(list("region, note, s: $s, x: quantity + 1, y: int64(region == $s), z: string(quantity)")...),
		from.GroupBy(list("region, note")...).Aggregate(list("min(note), max(region), sum(quantity)")...).Select(parse("note")),
		from.Limit(4).Map(nil, unchanged).Take(arrayOf("int8", "[0]")),
	} {
		prepared := must(p.Prepare(typesOf("s string", "b binary", "list []int64")))
		var alive sync.Map
		var count atomic.Int64
		watch := func(name string, pointer *byte) {
			alive.Store(name, true)
			count.Add(1)
			runtime.AddCleanup(pointer, func(name string) { alive.Delete(name); count.Add(-1) }, name)
		}
		func() {
			columns := make([]arrow.Array, orders.NumCols())
			for i, col := range orders.Columns() {
				columns[i] = must(array.Concatenate([]arrow.Array{col, col}, memory.NewGoAllocator()))
				for _, d := range []arrow.ArrayData{columns[i].Data(), columns[i].Data().Dictionary()} {
					if d.(*array.Data) != nil && d != col.Data().Dictionary() {
						watch(fmt.Sprint("column ", i, d.DataType()), &d.Buffers()[len(d.Buffers())-1].Buf()[0])
					}
				}
			}
			inContext, bytes, members := new([64]byte), make([]byte, 64), make([]byte, 64)
			watch("the context", &inContext[0])
			watch("a value", &bytes[0])
			watch("a list", &members[0])
			ctx := compute.WithAllocator(context.WithValue(t.Context(), pair{}, inContext), memory.NewGoAllocator())
			must(prepared.Run(ctx, array.NewRecordBatch(orders.Schema(), columns, -1), pipeline.Params{"s": "x", "b": bytes, "list": members}))
		}()
		runtime.GC()
		for deadline := time.Now().Add(5 * time.Second); count.Load() > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		for name := range alive.Range {
			t.Errorf("pipeline %d keeps %s", i, name)
		}
		runtime.KeepAlive(prepared)
	}
}

// A run binds again only what reads a parameter, so nothing else may depend on its value.
func TestAPlanServesEveryValue(t *testing.T) {
	ctx := checked(t)
	batch := batchOf("i int8", "[-128, 0, 3, null, 127]", "u uint64", `[0, 3, "18446744073709551615", 1, null]`, "f float32", "[0.5, -0, 3, 1e30, null]",
		"d decimal(9,2)", `["0.5", "3", "-0.01", null, "1000"]`, "e dictionary int16", "[3, 3, null, 0, 300]", "s string", `["", "3", "b", null, "a"]`,
		"w dictionary string", `["b", null, "3", "b", ""]`, "b bool", "[true, false, null, true, false]", "day date32", "[0, 3, null, -1, 19000]", "at timestamp[ms]", "[0, 3000, null, -1, 1]")
	numbers, day := []any{3, nil, 0, 1, 127}, time.Unix(0, 0).UTC()
	for dtype, values := range map[string][]any{
		"int8": numbers, "uint64": append(numbers, uint64(math.MaxUint64)), "float64": append(numbers, 0.5, math.NaN(), math.Inf(-1)), "decimal(20,3)": append(numbers, -0.01, 0.001),
		"string": {"3", nil, "", "b"}, "bool": {nil, true, false}, "date32": {day, nil, day.AddDate(0, 0, 3)},
		"timestamp[ns]": {nil, day.Add(1), day.Add(3 * time.Second)}, "duration[s]": {time.Second, nil, time.Duration(0), 24 * time.Hour},
	} {
		for _, field := range batch.Schema().Fields() {
			for _, form := range []string{"X == $p", "$p < X", "X + $p", "$p - X", "X * $p", "X / $p", "divide($p, X)", "X && $p", "$p || X", "in(X, $p)", "if_else(b, X, $p)", "if_else($p, X, nil)", "abs($p) > X", "string($p) == string(X)", "!($p == X || X > $p)"} {
				text := strings.ReplaceAll(form, "X", field.Name)
				p, err := pipeline.For(batch.Schema()).Select(parse(text).As("y")).Prepare(typesOf("p " + dtype))
				for i := 0; err == nil && i < len(values); i++ {
					params := pipeline.Params{"p": values[i]}
					if want, err := p.From(batch, params).Collect(ctx); err != nil {
						runFails(t, ctx, p, batch, params, arrow.ErrInvalid, "")
					} else {
						runGives(t, ctx, p, batch, params, show(want))
						want.Release()
					}
					if t.Failed() {
						t.Fatalf("that is %s, for %v as %s", text, values[i], dtype)
					}
				}
			}
		}
	}
}

// byHand builds a batch like another, with new buffers from an allocator, as arrow-go's own kernels would.
func byHand(mem memory.Allocator, like arrow.RecordBatch) arrow.RecordBatch {
	columns := make([]arrow.Array, 0, 8)
	for _, col := range like.Columns() {
		values := memory.NewResizableBuffer(mem)
		values.Resize(col.Data().Buffers()[1].Len())
		d := array.NewData(col.DataType(), col.Len(), []*memory.Buffer{nil, values}, nil, 0, 0)
		columns = append(columns, array.MakeFromData(d))
		values.Release()
		d.Release()
	}
	batch := array.NewRecordBatch(like.Schema(), columns, like.NumRows())
	for _, col := range columns {
		col.Release()
	}
	return batch
}

func TestAPreparedRunAllocatesOnlyItsResult(t *testing.T) {
	ctx, batch := onOneCore(t), wide().NewSlice(0, 1024)
	from := pipeline.For(batch.Schema()).Filter(parse(`k > $k && s != $s`))
	params := pipeline.Params{"k": 9, "s": "12"}
	for _, exprs := range []string{"k, y: x*(1 - x)", "n, k, x", "y: n*$k + k"} {
		p := must(from.Select(list(exprs)...).Prepare(typesOf("k int64", "s string")))
		like := must(p.Run(ctx, batch, params))
		got := sample.Allocations(100, func() { must(p.Run(ctx, batch, params)).Release() })
		if want := sample.Allocations(100, func() { byHand(compute.GetAllocator(ctx), like).Release() }); got > want || slices.Contains([]int64{0, 1024}, like.NumRows()) {
			t.Errorf("%s takes %v allocations for %d rows, and its result alone takes %v", exprs, got, like.NumRows(), want)
		}
	}
}

func TestTextThatIsBoundCanBeCast(t *testing.T) {
	ctx, text := checked(t), pipeline.Params{"p": "4"}
	const test = `in(quantity, cast($p, "int64"), 2)`
	if got := parse(test).String(); got != test {
		t.Errorf("it prints as %s", got)
	}
	gives(t, ctx, pipeline.From(orders).Filter(parse(test)).Select(parse("quantity")).Bind(text), "quantity: 4 2")
	fails(t, ctx, pipeline.From(orders).Filter(parse("quantity > $p")).Bind(text), arrow.ErrType, `write cast($p, "int32")`)
	fails(t, ctx, pipeline.From(orders).Filter(parse("in(quantity, -quantity)")), arrow.ErrInvalid, "must be literals")
	fails(t, ctx, pipeline.From(orders).Filter(parse("in(quantity, count())")), arrow.ErrInvalid, "is an aggregate")
	if _, err := pipeline.For(orders.Schema()).Filter(parse(test)).Prepare(typesOf("p string")); !errors.Is(err, arrow.ErrInvalid) {
		t.Errorf("a value that is computed for each run gave %v", err)
	}
}
