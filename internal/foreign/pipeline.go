//go:build cgo

package foreign

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/interop/cabi"
	"github.com/volley/volley/pipeline"
)

// A Stage is one step of a pipeline, as text.
type Stage struct{ Name, Text string }

// A Query is a pipeline without its source.
type Query struct {
	Stages []Stage
	Names  []string // of the parameters
	Values []*Value // one for each name
}

func build(p *pipeline.Pipeline, stages []Stage) (*pipeline.Pipeline, error) {
	var keys []pipeline.Expr
	for i, stage := range stages {
		switch stage.Name {
		case "filter":
			p = p.Filter(pipeline.Parse(stage.Text))
		case "select":
			p = p.Select(pipeline.ParseList(stage.Text)...)
		case "with":
			p = p.With(pipeline.ParseList(stage.Text)...)
		case "group_by":
			if keys = pipeline.ParseList(stage.Text); i+1 == len(stages) || stages[i+1].Name != "aggregate" {
				return nil, invalid("group_by must be followed by aggregate")
			}
		case "aggregate":
			p, keys = p.GroupBy(keys...).Aggregate(pipeline.ParseList(stage.Text)...), nil
		case "limit":
			rows, err := strconv.ParseInt(stage.Text, 10, 64)
			if err != nil {
				return nil, invalid("the limit %q is not a number of rows", stage.Text)
			}
			p = p.Limit(rows)
		case "partial":
			p = p.Partial()
		case "merge":
			p = p.Merge()
		default:
			return nil, invalid("no stage is called %q", stage.Name)
		}
	}
	return p, nil
}

// A planner adds a query to a source.
type planner func(source volley.Data) (*pipeline.Pipeline, error)

// Run runs a pipeline on a table, where that is. A lazy one on the host runs as its result is
// read. A column of structs is a table too, as long as none of its rows is null.
func (v *Value) Run(ctx context.Context, query Query, lazy bool) (*Value, error) {
	root := v.field
	root.Nullable = false
	schema := cabi.BatchSchema(root)
	if schema == nil {
		return nil, fmt.Errorf("volley: %w: a pipeline needs a table, not %s", arrow.ErrType, v.Describe().Type)
	}
	const bytesPerOperation = 32 // a rough guess at how much of an expression's text is one more pass
	effort := int64(heavyEffort)
	for _, stage := range query.Stages {
		effort += int64(len(stage.Text) / bytesPerOperation)
	}
	values, err := List(ctx, query.Values)
	if err != nil {
		return nil, err
	}
	defer values.Release()
	params := pipeline.Params{}
	for i, value := range values.literal.([]any) {
		params[query.Names[i]] = value
	}
	plan := func(source volley.Data) (*pipeline.Pipeline, error) {
		return build(pipeline.From(source).Bind(params), query.Stages)
	}
	if lazy && !v.onGPU {
		return v.runLazily(ctx, schema, plan, values, min((v.work()+values.work())*effort, unknownWork))
	}
	return cancellably(ctx, []*Value{v, values}, effort, func(ctx context.Context) (*Value, error) { return v.collect(ctx, schema, plan) })
}

func (v *Value) collect(ctx context.Context, schema *arrow.Schema, plan planner) (*Value, error) {
	if v.onGPU {
		if parts, err := v.load(ctx); err != nil {
			return nil, err
		} else if len(parts) > 0 {
			return runResident(ctx, schema, parts, plan)
		}
	}
	source := v.source(ctx, schema)
	defer source.Release()
	p, err := plan(source)
	if err != nil {
		return nil, err
	}
	return Of(p.Collect(ctx))
}

// runLazily keeps the parameters' values until its result is closed.
func (v *Value) runLazily(ctx context.Context, schema *arrow.Schema, plan planner, values *Value, work int64) (*Value, error) {
	ctx, abort := context.WithCancel(ctx)
	source := v.source(ctx, schema)
	defer source.Release()
	var rows array.RecordReader
	p, err := plan(source)
	if err == nil {
		rows, err = p.Reader(ctx)
	}
	if err != nil {
		abort()
		return nil, err
	}
	values.Retain()
	return ofStream(cabi.Stream{Field: cabi.FieldOf(rows), Close: func() { abort(); rows.Release(); values.Release() }, Next: func() (volley.Data, error) {
		if !rows.Next() {
			return nil, cmp.Or(rows.Err(), io.EOF)
		}
		rows.RecordBatch().Retain()
		return rows.RecordBatch(), nil
	}}, work, abort), nil
}

// asBatch returns a part as a batch, which the caller releases.
func asBatch(schema *arrow.Schema, part volley.Data) (volley.Data, error) {
	if structs, ok := part.(volley.Column); ok {
		return cabi.BatchOf(schema, structs)
	}
	part.Retain()
	return part, nil
}

func runResident(ctx context.Context, schema *arrow.Schema, parts []volley.Data, plan planner) (*Value, error) {
	var source gpu.Batches
	for _, part := range parts {
		batch, err := asBatch(schema, part)
		if err != nil {
			return nil, err
		}
		defer batch.Release()
		source = append(source, batch.(*gpu.Batch))
	}
	p, err := plan(source)
	if err != nil {
		return nil, err
	}
	batches, err := p.CollectOnGPU(ctx)
	if err != nil {
		return nil, err
	}
	if len(batches) == 0 { // an empty result is a table on the GPU too
		schema, _ := p.Schema() // the run has checked it
		empty := array.NewTableFromRecords(schema, nil)
		defer empty.Release()
		return Of(gpu.UploadBatch(gpu.WithDevice(ctx, deviceOf(source[0])), empty))
	}
	result := &Value{field: cabi.FieldOf(batches[0]), onGPU: true}
	for _, batch := range batches {
		result.parts = append(result.parts, batch)
	}
	return result.start(), nil
}

// A batchReader is a stream of host batches as an array.RecordReader.
type batchReader struct {
	ctx     context.Context
	parts   *cursor
	schema  *arrow.Schema
	refs    atomic.Int64
	current arrow.RecordBatch
	err     error
}

// source returns what a pipeline reads, which the caller releases. Rows that are all in memory
// go as a table, since a run gives any reader a goroutine.
func (v *Value) source(ctx context.Context, schema *arrow.Schema) volley.Data {
	if v.settled.Load() && !v.field.Nullable && schema.NumFields() > 0 {
		if whole, err := v.whole(ctx); err == nil {
			return whole
		}
	}
	r := &batchReader{ctx: ctx, parts: v.newCursor(), schema: schema}
	r.Retain()
	return r
}

func (r *batchReader) Schema() *arrow.Schema          { return r.schema }
func (r *batchReader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *batchReader) Record() arrow.RecordBatch      { return r.current }
func (r *batchReader) Err() error                     { return r.err }
func (r *batchReader) Retain()                        { r.refs.Add(1) }

func (r *batchReader) Next() bool {
	r.drop()
	next, err := r.parts.next(r.ctx)
	if err == nil {
		defer next.Release()
		next, err = asBatch(r.schema, next)
	}
	if r.current, _ = next.(arrow.RecordBatch); err != io.EOF { //nolint:errorlint // an error that wraps it is a stream cut short
		r.err = err
	}
	return err == nil
}

func (r *batchReader) drop() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *batchReader) Release() {
	if r.refs.Add(-1) == 0 {
		r.drop()
		r.parts.Release()
	}
}
