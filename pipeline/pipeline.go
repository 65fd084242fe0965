// Package pipeline runs several operations over Arrow data in one pass.
//
// Stages are chained onto [From], and nothing is read until the result is asked for:
//
//	totals, err := pipeline.From(orders).
//		Filter(pipeline.Parse(`shipped >= date("2024-01-01")`)).
//		GroupBy(pipeline.Col("region")).
//		Aggregate(pipeline.ParseList("revenue: sum(price*quantity), count()")...).
//		Collect(ctx)
//
// A pipeline that runs on many small batches is planned once by [Pipeline.Prepare], with named parameters.
//
// Neighbouring filters, projections and an aggregate are fused: on the CPU they run
// on cache-sized spans, on all cores; on a GPU, as one kernel. Answers are those of
// package volley's functions, and its context settings (allocator, backend, threads
// and trace) apply. Rows keep their order. docs/pipelines.md is the manual.
package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/engine"
)

// DefaultMemoryLimit is the most bytes that the groups of an aggregate may take,
// unless [Pipeline.MemoryLimit] says otherwise.
const DefaultMemoryLimit = 8 << 30

// ErrMemoryLimit is wrapped by the error of an aggregate that has too many groups.
var ErrMemoryLimit = engine.ErrMemoryLimit

// A Pipeline is a source and the stages after it. Adding a stage returns a new one,
// so a pipeline can be shared, extended in several ways, and run by several goroutines.
// It holds no reference to its source: keep that until the run ends.
//
// A wrong stage is reported when the pipeline is run or explained, before any data is read.
type Pipeline struct {
	source      *engine.Source
	stages      []stage
	params      Params
	memoryLimit int64
	lastRun     atomic.Pointer[Explanation]
}

// A stage adds itself to a plan.
type stage struct {
	name  string
	add   func(*planner) error
	exprs []Expr
}

// From starts a pipeline on a [Scanner], an array.RecordReader, an arrow.Table, an
// arrow.RecordBatch, a *gpu.Batch or gpu.Batches. A reader can be run through only once.
func From(data volley.Data) *Pipeline {
	return &Pipeline{source: engine.NewSource(data), memoryLimit: DefaultMemoryLimit}
}

func (p *Pipeline) clone() *Pipeline {
	return &Pipeline{source: p.source, stages: slices.Clip(p.stages), params: p.params, memoryLimit: p.memoryLimit}
}

func (p *Pipeline) then(name string, add func(*planner) error, exprs ...Expr) *Pipeline {
	longer := p.clone()
	longer.stages = append(longer.stages, stage{name, add, exprs})
	return longer
}

// MemoryLimit bounds the bytes that each aggregate's groups may take. It also keeps
// what is sent to a GPU at one time to a quarter of that.
func (p *Pipeline) MemoryLimit(bytes int64) *Pipeline {
	limited := p.clone()
	limited.memoryLimit = bytes
	return limited
}

// Filter keeps the rows where a boolean expression is true.
func (p *Pipeline) Filter(predicate Expr) *Pipeline {
	return p.then("filter", func(pl *planner) error { return pl.filter(predicate) }, predicate)
}

// Select replaces the columns by those that the expressions make.
func (p *Pipeline) Select(exprs ...Expr) *Pipeline {
	exprs = slices.Clone(exprs)
	return p.then("select", func(pl *planner) error { return pl.project("select", exprs, false) }, exprs...)
}

// With adds the columns that the expressions make. One that has an existing column's
// name replaces it, which is how to cast one: With(Col("x").Cast(t).As("x")).
func (p *Pipeline) With(exprs ...Expr) *Pipeline {
	exprs = slices.Clone(exprs)
	return p.then("with", func(pl *planner) error { return pl.project("with", exprs, true) }, exprs...)
}

// Limit keeps the first rows, and then stops reading.
func (p *Pipeline) Limit(rows int64) *Pipeline {
	return p.then("limit", func(pl *planner) error { return pl.limit(rows) })
}

// Take keeps the rows at the indices, in their order, as volley.Take does. It holds
// only those rows, and reads no further than the last.
func (p *Pipeline) Take(indices volley.Column) *Pipeline {
	return p.then("take", func(pl *planner) error { return pl.take(indices) })
}

// A MapFunc turns one batch into another, or into nil to drop it. The pipeline
// releases the result, unless that is the very batch it gave. To keep that batch
// after returning, retain it: its memory is never reused while you hold it.
type MapFunc func(ctx context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error)

// Map calls a function on the CPU with each batch, in order and one at a time.
// schema is that of its results; nil means that they keep their input's.
func (p *Pipeline) Map(schema *arrow.Schema, f MapFunc) *Pipeline {
	return p.then("map", func(pl *planner) error { return pl.mapBatches(schema, f) })
}

// Aggregate gives one row, of expressions in which every column is inside an
// aggregate such as [Sum].
func (p *Pipeline) Aggregate(exprs ...Expr) *Pipeline { return p.GroupBy().Aggregate(exprs...) }

// Grouped is a pipeline that waits for its aggregates.
type Grouped struct {
	p    *Pipeline
	keys []Expr
}

// GroupBy groups the rows by some keys. Null is a key; all NaNs are one key, and so are 0 and -0.
func (p *Pipeline) GroupBy(keys ...Expr) Grouped { return Grouped{p, slices.Clone(keys)} }

// Aggregate gives a row for each group, in order of their first rows: the keys, and
// then the expressions. With no expressions that is the distinct keys.
func (g Grouped) Aggregate(exprs ...Expr) *Pipeline {
	all := slices.Concat(g.keys, exprs)
	return g.p.then("aggregate", func(pl *planner) error { return pl.aggregate(g.keys, all[len(g.keys):]) }, all...)
}

// Partial follows Aggregate or Merge. It gives the state of each group in place of its
// results: plain Arrow columns, which can be stored or sent elsewhere for [Pipeline.Merge].
func (p *Pipeline) Partial() *Pipeline { return p.then("partial", (*planner).partial) }

// Merge reads the rows of [Pipeline.Partial], from any number of runs of one aggregate,
// and gives what that aggregate would have given over all their input.
func (p *Pipeline) Merge() *Pipeline { return p.then("merge", (*planner).merge) }

// Schema checks the stages, and returns the schema of the result.
func (p *Pipeline) Schema() (*arrow.Schema, error) {
	planned, err := p.plan(context.Background(), nil)
	if err != nil {
		return nil, named(err)
	}
	return planned.Schema, nil
}

func named(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "volley: ") {
		return err
	}
	return fmt.Errorf("volley: pipeline: %w", err)
}
