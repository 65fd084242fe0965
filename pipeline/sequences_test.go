package pipeline_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

// A pair is a row of the int64 columns k and v, which each stage here takes and gives.
type pair struct{ k, v int64 }

const null = math.MinInt64

func plus(a, b int64) int64 {
	if a == null || b == null {
		return null
	}
	return a + b
}

func int64sOf(values []int64) arrow.Array {
	b := array.NewInt64Builder(memory.DefaultAllocator)
	b.AppendValues(values, each(values, func(v int64) bool { return v != null }))
	return b.NewArray()
}

func each[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func sumsByKey(rows []pair) (groups []pair) {
	places := map[int64]int{}
	for _, r := range rows {
		if i, known := places[r.k]; !known {
			places[r.k], groups = len(groups), append(groups, r)
		} else if r.v != null {
			groups[i].v = max(groups[i].v, 0) + r.v // no value is negative
		}
	}
	return groups
}

// A modelledStage adds a stage to a pipeline that gives the rows, and returns what it should give then.
type modelledStage struct {
	name string
	add  func(p *pipeline.Pipeline, rows []pair, random *rand.Rand) (*pipeline.Pipeline, []pair)
}

var modelledStages = []modelledStage{
	{"filter", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		return p.Filter(parse("divide(v, 16)*16 != v")), slices.DeleteFunc(slices.Clone(rows), func(r pair) bool { return r.v == null || r.v%16 == 0 })
	}},
	{"select", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		return p.Select(list("k: v, v: k")...), each(rows, func(r pair) pair { return pair{r.v, r.k} })
	}},
	{"with", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		return p.With(parse("v: v + k")), each(rows, func(r pair) pair { return pair{r.k, plus(r.v, r.k)} })
	}},
	{"limit", func(p *pipeline.Pipeline, rows []pair, random *rand.Rand) (*pipeline.Pipeline, []pair) {
		limit := []int{0, 1000, len(rows) - len(rows)/20, len(rows) + 1}[random.IntN(4)]
		return p.Limit(int64(limit)), rows[:min(limit, len(rows))]
	}},
	{"take", func(p *pipeline.Pipeline, rows []pair, random *rand.Rand) (*pipeline.Pipeline, []pair) {
		indices, taken := []int64{null}, []pair{{null, null}}
		for range min(len(rows), []int{100, len(rows)}[random.IntN(2)]) {
			index := random.IntN(len(rows))
			indices, taken = append(indices, int64(index)), append(taken, rows[index])
		}
		return p.Take(int64sOf(indices)), taken
	}},
	{"map", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		return p.Map(nil, func(_ context.Context, b arrow.RecordBatch) (arrow.RecordBatch, error) {
			return array.NewRecordBatch(b.Schema(), []arrow.Array{b.Column(0), b.Column(0)}, b.NumRows()), nil
		}), each(rows, func(r pair) pair { return pair{r.k, r.k} })
	}},
	{"aggregate", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		greatest := int64(null)
		for _, r := range rows {
			greatest = max(greatest, r.v)
		}
		return p.Aggregate(list("k: count(), v: max(v)")...), []pair{{int64(len(rows)), greatest}}
	}},
	{"group-by", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		return p.GroupBy(parse("k")).Aggregate(parse("v: sum(v)")), sumsByKey(rows)
	}},
	{"partial+merge", func(p *pipeline.Pipeline, rows []pair, _ *rand.Rand) (*pipeline.Pipeline, []pair) {
		parts := p.GroupBy(list("k, half: v > 500")...).Aggregate(parse("v: sum(v)")).Partial()
		return parts.Select(pipeline.Cols("k", "v@volley1:sum:int64")...).Merge(), sumsByKey(rows)
	}},
}

// rescanned streams a table to each run.
type rescanned struct{ arrow.Table }

func (s rescanned) Scan(_ context.Context, request pipeline.Scan) (array.RecordReader, error) {
	return pipeline.From(s.Table).Select(each(request.Columns, func(i int) pipeline.Expr { return pipeline.Col(s.Column(i).Name()) })...).Reader(context.Background())
}

func pairsOf(table arrow.Table) []pair {
	rows := make([]pair, table.NumRows())
	for i, place := range []func(row int) *int64{func(row int) *int64 { return &rows[row].k }, func(row int) *int64 { return &rows[row].v }} {
		start := 0
		for _, chunk := range table.Column(i).Data().Chunks() {
			for row, value := range chunk.(*array.Int64).Values() {
				if *place(start + row) = value; chunk.IsNull(row) {
					*place(start + row) = null
				}
			}
			start += chunk.Len()
		}
	}
	return rows
}

func TestAnyStageMayFollowAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	rows := each(make([]pair, 180_000), func(pair) pair {
		return pair{random.Int64N(300), []int64{random.Int64N(1000), null}[random.IntN(50)/49]}
	})
	table := array.NewTableFromSlice(batchOf("k int64", "[]", "v int64", "[]").Schema(), [][]arrow.Array{
		slicesOf(int64sOf(each(rows, func(r pair) int64 { return r.k })), 10_000).Column(0).Data().Chunks(),
		{int64sOf(each(rows, func(r pair) int64 { return r.v }))},
	})
	var extend func(t *testing.T, ctx context.Context, name string, p *pipeline.Pipeline, rows []pair, more int)
	extend = func(t *testing.T, ctx context.Context, name string, p *pipeline.Pipeline, rows []pair, more int) {
		for _, stage := range modelledStages {
			longer, want := stage.add(p, rows, random)
			for _, threads := range []int{1, 4} {
				got, err := longer.Collect(volley.WithThreads(ctx, threads))
				if err != nil || !slices.Equal(pairsOf(got), want) {
					t.Fatalf("%s > %s, on %d threads, gives wrong rows or %v", name, stage.name, threads, err)
				}
				got.Release()
			}
			if more > 1 {
				extend(t, ctx, name+" > "+stage.name, longer, want, more-1)
			}
		}
	}
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		extend(t, ctx, "table", pipeline.From(table).Limit(3000), rows[:3000], 2)
	})
	if !testing.Short() { // enough rows for the worker pool
		ctx := checked(t)
		extend(t, ctx, "table", pipeline.From(table), rows, 2)
		extend(t, ctx, "stream", pipeline.From(rescanned{table}), rows, 3)
	}
}
