package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

var severity = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true}

// ordered returns an array with a dictionary of its own, whose values spaces separate.
func ordered(values, indices string) arrow.Array {
	return array.NewDictionaryArray(severity, arrayOf("int8", indices), arrayOf("string", `["`+strings.ReplaceAll(values, " ", `", "`)+`"]`))
}

func tableOf(name string, chunks ...arrow.Array) arrow.Table {
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: chunks[0].DataType(), Nullable: true}}, nil)
	return array.NewTableFromSlice(schema, [][]arrow.Array{chunks})
}

func showColumn(name string, col volley.Column) string {
	table := tableOf(name, col.(*arrow.Chunked).Chunks()...)
	defer table.Release()
	return show(table)
}

func streamOf(table arrow.Table) *pipeline.Pipeline {
	return pipeline.From(array.NewTableReader(table, -1))
}

func categoriesOf(col volley.Column) string {
	if chunked, ok := col.(*arrow.Chunked); ok {
		col = chunked.Chunk(0)
	}
	return col.(*array.Dictionary).Dictionary().String()
}

// severities are the rows high, low, null, medium, high, laid out in several ways.
func severities() map[string]arrow.Table {
	const all = "low medium high"
	return map[string]arrow.Table{
		"one":      tableOf("s", ordered(all, "[2, 0, null, 1, 2]")),
		"equal":    tableOf("s", ordered(all, "[2, 0]"), ordered(all, "[null, 1, 2]")),
		"agreeing": tableOf("s", ordered("medium high", "[1]"), ordered("low medium", "[0, null]"), ordered("medium", "[0]"), ordered("low high", "[1]")),
		"repeats":  tableOf("s", ordered("low medium low high", "[3, 2, null, 1, 3]")),
	}
}

func TestOneCallGoesByPosition(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		for name, table := range severities() {
			col := table.Column(0).Data()
			shown := func(result volley.Column, err error) string {
				defer must(result, err).Release()
				return showColumn("r", result)
			}
			got := fmt.Sprintln(must(volley.Min(ctx, col)), must(volley.Max(ctx, col)), shown(volley.Less(ctx, col, "high")), shown(volley.Less(ctx, "low", col)),
				shown(volley.GreaterEqual(ctx, col, ordered("medium high", "[0, 0, 0, 0, 0]"))), shown(volley.Less(ctx, arrayOf("large_string", `["low", "high", "low", null, "medium"]`), col)))
			if want := "low high r: false true _ true false r: true false _ true true r: true false _ true true r: true false _ _ true\n"; got != want {
				t.Errorf("%s: got %swant %s", name, got, want)
			}
			if _, err := volley.Less(ctx, col, "urgent"); !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), `"urgent"`) {
				t.Errorf("%s: got %v", name, err)
			}
			taken := must(volley.Take(ctx, col, arrayOf("int8", "[4, null, 2, 1]")))
			if got := showColumn("s", taken); got != "s: high _ _ low" || name != "repeats" && categoriesOf(taken) != `["low" "medium" "high"]` {
				t.Errorf("%s: took %s of %s", name, got, categoriesOf(taken))
			}
			taken.Release()
		}
	})
}

func TestPipelinesGoByPosition(t *testing.T) {
	tables := severities()
	tables["runs"] = tableOf("s", array.NewRunEndEncodedArray(arrayOf("int32", "[1, 2, 3, 4, 5]"), tables["one"].Column(0).Data().Chunk(0), 5, 0))
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		for _, table := range tables {
			from := pipeline.From(table)
			gives(t, ctx, from.Select(list(`a: s < "high", b: "low" < s, c: s <= s`)...), "a: false true _ true false; b: true false _ true true; c: true true _ true true")
			gives(t, ctx, streamOf(table).Filter(parse(`s >= "medium"`)).Aggregate(list("count(), min(s)")...), "count(): 3; min(s): medium")
			gives(t, ctx, streamOf(table).Aggregate(list("min(s), max(s)")...), "min(s): low; max(s): high")
			extremes := from.GroupBy(parse(`k: s == "medium"`)).Aggregate(list("a: min(s), b: max(s)")...)
			for _, p := range []*pipeline.Pipeline{extremes, extremes.Partial().Merge().Partial().Merge()} {
				gives(t, ctx, p, "k: false _ true; a: low _ medium; b: high _ medium")
				gives(t, ctx, p.Aggregate(list("min(b), max(a)")...), "min(b): medium; max(a): medium")
			}
			gives(t, ctx, from.GroupBy(parse("s")).Aggregate(parse("count()")).Partial().Merge().Filter(parse(`s > "low"`)), "s: high medium; count(): 2 1")
			gives(t, ctx, from.Take(arrayOf("int8", "[4, 1]")).Aggregate(parse("min(s)")), "min(s): low")
			gives(t, ctx, from.Filter(parse("s == nil")).Aggregate(parse("min(s)")), "min(s): _")
			fails(t, ctx, from.Filter(parse(`s < "urgent"`)), arrow.ErrInvalid, `"urgent"`)
			gives(t, ctx, from.Select(list(`a: s == "none" && s < "urgent", b: if_else(s == "none", s < "urgent", true)`)...), "a: false false _ false false; b: true true _ true true")
			gives(t, ctx, from.Aggregate(list(`a: min(if_else(s == "low", nil, s)), b: max(if_else(s == "low", s, s))`)...), "a: medium; b: high")
		}
		state := pipeline.Col("m@volley1:min:ordered")
		stripped := pipeline.From(tables["one"]).Aggregate(parse("m: min(s)")).Partial().Select(state.Cast(arrow.BinaryTypes.String).As(state.Name()))
		fails(t, ctx, stripped.Merge(), arrow.ErrType, "lost the order")
	})
}

func TestExtremesByPositionOnManyCores(t *testing.T) {
	const rows = 70_000
	var batches []arrow.RecordBatch
	for i, values := range []string{"c", "a", "b", "d", "d c", "b a", "c b"} { // only all of them together give the order
		keys := counting(memory.DefaultAllocator, i*1000, rows)
		batches = append(batches, named("n", keys.Column(0), "s", ordered(values, "[0"+strings.Repeat(", 0", rows-1)+"]")))
	}
	grouped := pipeline.From(array.NewTableFromRecords(batches[0].Schema(), batches)).GroupBy(parse("n")).Aggregate(list("lo: min(s), hi: max(s)")...)
	gives(t, checked(t), grouped.GroupBy(list("lo, hi")...).Aggregate(parse("n: count()")), "lo: c c d d c; hi: c a a b b; n: 2000 2000 68000 3000 1000")
}

func TestIfElseKeepsAnOrder(t *testing.T) {
	ctx, other := checked(t), *severity
	a, b := ordered("low medium high", "[0, 1, 2, null]"), array.NewDictionaryArray(&other, arrayOf("int8", "[1, 0, 0, 0]"), arrayOf("string", `["low", "high"]`))
	batch := named("c", arrayOf("bool", "[false, true, false, true]"), "a", a, "b", b, "empty", array.NewNull(4))
	gives(t, ctx, pipeline.From(batch).Select(list(`x: if_else(c, a, b), y: if_else(c, a, b) < "high", z: if_else(!c, a, empty) < "high"`)...),
		"x: high medium low _; y: false true true _; z: true _ false _")
	runs := array.NewRunEndEncodedArray(arrayOf("int32", "[1, 2, 3, 4]"), b, 4, 0)
	for _, otherwise := range []any{nil, scalar.MakeNullScalar(severity), runs} {
		chosen := must(volley.IfElse(ctx, arrayOf("bool", "[false, true, true, true]"), a, otherwise))
		if least := must(volley.Min(ctx, chosen)); least.String() != "medium" {
			t.Errorf("beside %T, the least is %s", otherwise, least)
		}
		chosen.Release()
	}
	chosen := must(volley.IfElse(ctx, batch.Column(0), a, b))
	defer chosen.Release()
	if got := categoriesOf(chosen); !arrow.TypeEqual(chosen.DataType(), severity) || got != `["low" "medium" "high"]` {
		t.Errorf("got %s, with the values %s", chosen.DataType(), got)
	}
}

func TestAChunkThatFillsAMorselKeepsItsDictionary(t *testing.T) {
	long := ordered("low high", "[1"+strings.Repeat(", 1", 1<<17-1)+"]")
	col := tableOf("s", long, ordered("low high", "[0, 1]")).Column(0)
	if got := fmt.Sprint(must(volley.Min(checked(t), col)), must(volley.Max(checked(t), col))); got != "low high" {
		t.Errorf("got %s", got)
	}
}

func TestOrdersThatConflictOrLeaveDoubtAreErrors(t *testing.T) {
	conflicting := tableOf("s", ordered("a b", "[0]"), ordered("b c", "[0]"), ordered("c a", "[0]"))
	doubtful := tableOf("s", ordered("a c", "[0]"), ordered("b c", "[0]"))
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		from := pipeline.From(conflicting)
		for _, p := range []*pipeline.Pipeline{
			from.Aggregate(parse("min(s)")), from.GroupBy(parse("s")).Aggregate(), from.Take(arrayOf("int8", "[2, 0]")), from.Filter(parse(`s < "b"`)), streamOf(conflicting).Filter(parse(`s <= s`)),
		} {
			fails(t, ctx, p, arrow.ErrInvalid, "conflicting")
		}
		gives(t, ctx, from.Filter(parse(`s == "b"`)), "s: b")
		fails(t, ctx, pipeline.From(doubtful).Aggregate(parse("min(s)")), arrow.ErrInvalid, `"a" or "b"`)
		for _, table := range []arrow.Table{conflicting, doubtful} {
			if _, err := volley.Min(ctx, table.Column(0)); !errors.Is(err, arrow.ErrInvalid) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestACastKeepsTheOrder(t *testing.T) {
	ctx := checked(t)
	numbers := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.PrimitiveTypes.Int8, Ordered: true}
	for want, source := range map[string]volley.Column{
		"[3 1 2] 1": ordered("3 unused 1 2", "[3, 2, null]"),
		"[2 1] 2":   arrow.NewChunked(arrow.PrimitiveTypes.Int64, []arrow.Array{arrayOf("int64", "[2, 1]"), arrayOf("int64", "[1, 2]")}),
	} {
		cast := must(volley.Cast(ctx, source, numbers))
		if got := categoriesOf(cast) + " " + must(volley.Min(ctx, cast)).String(); got != want {
			t.Errorf("the dictionary and the least row are %s, want %s", got, want)
		}
		cast.Release()
	}
}
