package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

var shouted atomic.Int64 // the rows that shout has had

var _ = must(0, volley.Register("shout", "returns a string in capitals.", func(dst, s []string) {
	shouted.Add(int64(len(s)))
	for i := range dst {
		dst[i] = strings.ToUpper(s[i])
	}
}))

// decodedCopy returns a pipeline on a table with each dictionary column as its values.
func decodedCopy(ctx context.Context, table arrow.Table) *pipeline.Pipeline {
	p := pipeline.From(table)
	for _, field := range table.Schema().Fields() {
		if dictionary, ok := field.Type.(*arrow.DictionaryType); ok {
			p = p.With(pipeline.Col(field.Name).Cast(dictionary.ValueType).As(field.Name))
		}
	}
	return pipeline.From(must(p.Collect(ctx)))
}

func TestAnExpressionOfADictionaryRunsOnItsValues(t *testing.T) {
	const rows, values = 18_000, 4
	words := `"ab", "Ab", null, "c", "", "ab"`
	batch := batchOf("d dictionary utf8", "["+strings.Repeat(words+",", rows/6-1)+words+"]")
	table, ctx := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch.NewSlice(0, 9000), batch.NewSlice(9000, rows)}), volley.WithThreads(t.Context(), 1)
	for name, c := range map[string]struct {
		stages func(*pipeline.Pipeline) *pipeline.Pipeline
		calls  int64
	}{
		"a predicate": {func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.Filter(pipeline.Parse(`shout(d) == "AB" || d == ""`))
		}, 1},
		"a chain": {func(p *pipeline.Pipeline) *pipeline.Pipeline { return p.Select(pipeline.Parse(`shout(shout(d))`)) }, 2},
		"a key": {func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.GroupBy(pipeline.Parse(`shout(d)`)).Aggregate(pipeline.CountRows())
		}, 1},
		"after other stages": {func(p *pipeline.Pipeline) *pipeline.Pipeline {
			return p.Filter(pipeline.Parse(`d != "c"`)).Limit(rows / 2).Aggregate(pipeline.Parse(`max(shout(d))`))
		}, 1},
	} {
		want := show(must(c.stages(decodedCopy(ctx, table)).Collect(ctx)))
		shouted.Store(0)
		if gives(t, ctx, c.stages(pipeline.From(table)), want); shouted.Load() != c.calls*values {
			t.Errorf("%s: the function had %d rows, for %d values", name, shouted.Load(), values)
		}
	}
}

func TestDictionariesGiveWhatTheirValuesDo(t *testing.T) {
	first := batchOf("d dictionary int64", "[5, 0, null, 2, 5, -9223372036854775808]", "x int64", "[1, 0, 1, 1, 0, 0]")
	second := batchOf("d dictionary int64", "[2, null, 7, 7]", "x int64", "[1, 1, 0, 1]")
	table, ctx := array.NewTableFromRecords(first.Schema(), []arrow.RecordBatch{first, second, first.NewSlice(3, 5)}), t.Context()
	plain := decodedCopy(ctx, table)
	for _, filter := range []string{"x >= 0", "x == 1", "d > 0", "d != 0 && divide(10, d) > 1", "d == nil || d > 2"} {
		for _, e := range []string{
			"divide(10, d)", "abs(d) * 2 + x", "isnull(d + 1)", "d > 1 || d == nil", "if_else(d == nil, 1, d)", "if_else(d > 0, divide(10, d), 0)",
			"if_else(x == 1, divide(10, d), d)", "string(d)", `if_else(d > 2, "big", string(d))`, "in(d - 1, 4, 6)",
		} {
			for _, stages := range []func(*pipeline.Pipeline) *pipeline.Pipeline{
				func(p *pipeline.Pipeline) *pipeline.Pipeline { return p.Select(pipeline.Parse(e)) },
				func(p *pipeline.Pipeline) *pipeline.Pipeline {
					return p.GroupBy(pipeline.Parse(e)).Aggregate(pipeline.ParseList("count(), count(d)")...)
				},
			} {
				outcome := func(p *pipeline.Pipeline) string {
					result, err := stages(p.Filter(pipeline.Parse(filter))).Collect(ctx)
					if err != nil {
						return fmt.Sprint(err)
					}
					return show(result)
				}
				if got, want := outcome(pipeline.From(table)), outcome(plain); got != want {
					t.Errorf("%s where %s:\ngot  %s\nwant %s", e, filter, got, want)
				}
			}
		}
	}
}
