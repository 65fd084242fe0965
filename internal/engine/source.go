package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/selection"
)

// A Source is what runs read.
type Source struct {
	Data    data.Data
	Schema  *arrow.Schema
	Err     error
	record  arrow.RecordBatch // a Runner's, in place of Data
	streams bool              // its rows are made as they are read
	device  *device.Device    // that holds it; otherwise the context chooses
	started atomic.Bool       // for a reader
}

// A scanner is a pipeline.Scanner.
type scanner interface {
	Schema() *arrow.Schema
	Scan(context.Context, scan.Request) (array.RecordReader, error)
}

// NewSource takes what pipeline.From does. It reports anything else in Err.
func NewSource(d data.Data) *Source {
	if batch, ok := d.(*gpu.Batch); ok && batch != nil {
		d = gpu.Batches{batch}
	}
	s := &Source{Data: d}
	switch d.(type) {
	case scanner, array.RecordReader:
		s.streams = true
	case arrow.Table, arrow.RecordBatch, gpu.Batches:
	default:
		d = nil
	}
	if !data.IsNil(d) {
		s.Schema = d.(interface{ Schema() *arrow.Schema }).Schema()
	}
	if s.Schema == nil {
		s.Err = fmt.Errorf("%w: the source must be a record reader, a table or a batch, with a schema; it is %T", arrow.ErrType, s.Data)
		return s
	}
	if resident, ok := d.(gpu.Batches); ok && resident[0].NumCols() > 0 {
		s.device = (*device.Device)(resident[0].Column(0).Device())
	}
	s.Err = checkSchema(s.Schema)
	return s
}

// SourceFor returns a source that can be planned for, and not read.
func SourceFor(schema *arrow.Schema) *Source {
	return &Source{Schema: schema, Err: checkSchema(schema)}
}

func checkSchema(schema *arrow.Schema) (err error) {
	if schema == nil {
		return fmt.Errorf("%w: the schema is nil", arrow.ErrType)
	}
	for i := range schema.NumFields() {
		err = cmp.Or(err, data.CheckDepth(schema.Field(i).Type))
	}
	return err
}

func (src *Source) read(s *StepRun) error {
	if src.record != nil {
		if len(s.lent) > 0 {
			return s.give(program.Batch{Columns: s.lent, Rows: int(src.record.NumRows())})
		}
		return s.emitColumns(src.record, s.Out, s.Gives, s.give)
	}
	switch d := src.Data.(type) {
	case gpu.Batches:
		return emitResident(d, s.Gives, s.give)
	case scanner:
		return s.detached(func(emit Emit) error { return s.scan(d, emit) }, s.give)
	case array.RecordReader:
		if src.started.Swap(true) {
			return data.Invalid("the source is a reader that an earlier run has read")
		}
		return s.detached(func(emit Emit) error { return s.readStream(d, s.Out, s.Gives, emit) }, s.give)
	}
	return s.emitColumns(src.Data, s.Out, s.Gives, s.give)
}

func (s *StepRun) scan(source scanner, emit Emit) error {
	request := scan.Request{Columns: slices.Clone(s.Gives)}
	if s.plan.MayMatch != nil {
		request.MayMatch = func(bounds func(int) scan.Bounds) bool { return s.plan.MayMatch(s.scanCtx, bounds) }
	}
	reader, err := source.Scan(s.scanCtx, request)
	if err != nil {
		return err
	}
	s.scanned = reader
	return s.readStream(reader, s.Carried(), AllColumns(s.Carried()), emit)
}

func emitResident(batches gpu.Batches, wanted []int, emit Emit) error {
	for _, batch := range batches {
		if !batch.Schema().Equal(batches.Schema()) {
			return data.Invalid("the batches on the GPU have different schemas")
		}
		b := program.Batch{Rows: int(batch.NumRows())}
		for _, number := range wanted {
			col := batch.Column(number)
			if err := (*device.Array)(col).Check(); err != nil {
				return err
			}
			if col.Device() != batches[0].Column(0).Device() {
				return data.Invalid("the batches are on different GPUs")
			}
			b.Columns = append(b.Columns, col)
		}
		if err := emit(b); err != nil {
			return err
		}
	}
	return nil
}

func (s *StepRun) readStream(reader array.RecordReader, fields []arrow.Field, wanted []int, emit Emit) error {
	for {
		if err := s.whyStopped(); err != nil {
			return err
		}
		started := time.Now()
		more := reader.Next()
		if s.since(started, 1); !more {
			s.readErr = reader.Err()
			return cmp.Or(s.ctx.Err(), s.readErr)
		}
		if err := s.emitColumns(reader.RecordBatch(), fields, wanted, emit); err != nil {
			return err
		}
	}
}

// emitColumns checks some columns of a record batch or a table against their fields.
// It emits them in batches that end wherever one's chunk does.
func (r *Run) emitColumns(d data.Data, fields []arrow.Field, wanted []int, emit Emit) error {
	schema, rows, columnAt, err := data.FieldsOf(d)
	switch {
	case err != nil:
		return err
	case schema.NumFields() != len(fields):
		return data.Invalid("a batch has %d columns, not %d", schema.NumFields(), len(fields))
	}
	columns, rowBytes := make([]data.Host, len(wanted)), 1
	for i, number := range wanted {
		err := columns[i].OpenRows(columnAt(number), rows)
		if field := fields[number]; err == nil && (schema.Field(number).Name != field.Name || !arrow.TypeEqual(columns[i].Type, field.Type)) {
			err = fmt.Errorf("%w: a batch has %q of %s in its place, not %s", arrow.ErrType, schema.Field(number).Name, columns[i].Type, field.Type)
		}
		if err != nil {
			return data.InColumn(fields[number].Name, err)
		}
		rowBytes += bytesOfType(columns[i].Type, selection.ShortStringBytes)
	}
	joiners := make([]joiner, len(columns))
	defer func() {
		for i := range joiners {
			joiners[i].release()
		}
	}()
	for start, end := 0, rows; start < rows; start, end = end, rows {
		for i := range columns {
			if columns[i].Chunks[0].End() == start {
				columns[i].Chunks = columns[i].Chunks[1:]
			}
			if err := joiners[i].joinFirst(r, &columns[i], start, min(joinedRows, morselBytes/rowBytes)); err != nil {
				return err
			}
			end = min(end, columns[i].Chunks[0].End())
		}
		b, err := program.Build(len(columns), end-start, func(i int) (data.Column, error) {
			ch := &columns[i].Chunks[0]
			return data.SliceOf(ch.Data, start-ch.Start, end-ch.Start)
		})
		if err := cmp.Or(handOn(emit, b, err), r.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A joiner turns a column's runs of small chunks into larger ones, since a batch costs
// about as much as copying smallChunk rows does.
type joiner struct {
	last    arrow.Array
	refused bool
}

const smallChunk, joinedRows = 2048, 1 << 15

// joinFirst replaces the small chunks that begin at row start with one, of about the most rows.
func (j *joiner) joinFirst(r *Run, col *data.Host, start, most int) error {
	count := 0
	for !j.refused && count < len(col.Chunks) && col.Chunks[count].Rows < smallChunk && col.Chunks[count].Start < start+most {
		count++
	}
	if count < 2 || col.Chunks[0].Start != start {
		return nil
	}
	some := *col
	some.Chunks, some.Rows = col.Chunks[:count], col.Chunks[count-1].End()-start
	whole, err := exec.Retained(r.settings, func(c *exec.Context) (arrow.ArrayData, error) { return selection.Neighbours(c, &some) })
	if j.refused = whole == nil; j.refused {
		return err
	}
	j.release()
	j.last, col.Chunks = whole, col.Chunks[count-1:]
	col.Chunks[0] = data.Chunk{Start: start, Rows: some.Rows, Data: whole.Data().(*array.Data)}
	return nil
}

func (j *joiner) release() {
	if j.last != nil {
		j.last.Release()
	}
}
