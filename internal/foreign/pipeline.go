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
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/interop/cabi"
	"github.com/volley/volley/pipeline"
)

// A Stage is one step of a pipeline, as text.
type Stage struct{ Name, Text string }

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

// Run runs a pipeline on a table, where that is. A lazy one on the host runs as its result is read.
func (v *Value) Run(ctx context.Context, stages []Stage, lazy bool) (*Value, error) {
	schema := cabi.BatchSchema(v.field)
	if schema == nil {
		return nil, fmt.Errorf("volley: %w: a pipeline needs a table, not %s", arrow.ErrType, v.Describe().Type)
	}
	if v.onGPU {
		if parts, err := v.load(); err != nil {
			return nil, err
		} else if len(parts) > 0 {
			return runResident(ctx, data.AllAs[*gpu.Batch](parts), stages)
		}
	}
	source := &batchReader{stream: v.stream(), schema: schema}
	source.Retain()
	defer source.Release()
	p, err := build(pipeline.From(source), stages)
	if err != nil {
		return nil, err
	}
	if !lazy {
		return Of(p.Collect(ctx))
	}
	rows, err := p.Reader(ctx)
	if err != nil {
		return nil, err
	}
	return ofStream(cabi.Stream{Field: cabi.FieldOf(rows), Close: rows.Release, Next: func() (volley.Data, error) {
		if !rows.Next() {
			return nil, cmp.Or(rows.Err(), io.EOF)
		}
		rows.RecordBatch().Retain()
		return rows.RecordBatch(), nil
	}}), nil
}

func runResident(ctx context.Context, source gpu.Batches, stages []Stage) (*Value, error) {
	p, err := build(pipeline.From(source), stages)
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
	stream  cabi.Stream
	schema  *arrow.Schema
	refs    atomic.Int64
	current arrow.RecordBatch
	err     error
}

func (r *batchReader) Schema() *arrow.Schema          { return r.schema }
func (r *batchReader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *batchReader) Record() arrow.RecordBatch      { return r.current }
func (r *batchReader) Err() error                     { return r.err }
func (r *batchReader) Retain()                        { r.refs.Add(1) }

func (r *batchReader) Next() bool {
	r.drop()
	next, err := r.stream.Next()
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
		r.stream.Close()
	}
}
