package gpu

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
)

// Batch is a record batch whose columns are on one device. It is a volley.Data.
type Batch struct {
	refs    atomic.Int64
	schema  *arrow.Schema
	columns []*Array
	rows    int
}

// NewBatch returns a batch that retains the columns, each of which has rows rows.
func NewBatch(schema *arrow.Schema, columns []*Array, rows int) (*Batch, error) {
	if schema == nil || len(columns) != schema.NumFields() || rows < 0 {
		return nil, fmt.Errorf("volley: %w: a batch needs a schema with a field for each column, and a length", arrow.ErrInvalid)
	}
	for i, column := range columns {
		field, err := schema.Field(i), column.inner().Check()
		switch {
		case err != nil:
		case column.Len() != rows || !arrow.TypeEqual(column.DataType(), field.Type):
			err = fmt.Errorf("%w: it is %d rows of %s, not %d of %s", arrow.ErrInvalid, column.Len(), column.DataType(), rows, field.Type)
		case column.Device() != columns[0].Device():
			err = fmt.Errorf("%w: it is on another device than the first", arrow.ErrInvalid)
		}
		if err != nil {
			return nil, fmt.Errorf("volley: column %q: %w", field.Name, err)
		}
	}
	b := &Batch{schema: schema, columns: slices.Clone(columns), rows: rows}
	for _, column := range columns {
		column.Retain()
	}
	b.Retain()
	return b, nil
}

// UploadBatch copies an arrow.RecordBatch or an arrow.Table to the context's device.
func UploadBatch(ctx context.Context, source data.Data) (*Batch, error) {
	var hosts []*data.Host
	schema, rows, err := data.EachField(source, func(col data.Column, rows int) error {
		host := new(data.Host)
		if err := host.OpenRows(col, rows); err != nil {
			return err
		}
		hosts = append(hosts, host)
		return device.CheckType(host.Type)
	})
	if err != nil {
		return nil, named("upload", err)
	}
	return buildBatch(schema, rows, func(i int) (*Array, error) { return upload(ctx, hosts[i]) })
}

func buildBatch(schema *arrow.Schema, rows int, column func(i int) (*Array, error)) (_ *Batch, err error) {
	columns := make([]*Array, schema.NumFields())
	for i := range columns {
		if columns[i], err = column(i); err != nil {
			return nil, err
		}
		defer columns[i].Release()
	}
	return NewBatch(schema, columns, rows)
}

// Download waits for the batch and copies it to memory from the context's allocator.
func (b *Batch) Download(ctx context.Context) (arrow.RecordBatch, error) {
	arrays := make([]*device.Array, len(b.columns))
	for i, column := range b.columns {
		arrays[i] = column.inner()
	}
	columns, err := device.DownloadAll(ctx, arrays)
	if err != nil {
		return nil, named("download", err)
	}
	defer data.ReleaseAll(&columns)
	return array.NewRecordBatch(b.schema, columns, int64(b.rows)), nil
}

// Slice returns rows [start, end) without copying. The caller releases it.
func (b *Batch) Slice(start, end int) (*Batch, error) {
	if start < 0 || start > end || end > b.rows {
		return nil, named("slice", fmt.Errorf("%w: rows [%d, %d) of a batch of %d", arrow.ErrIndex, start, end, b.rows))
	}
	return buildBatch(b.schema, end-start, func(i int) (*Array, error) { return b.columns[i].Slice(start, end) })
}

// Schema returns the batch's schema.
func (b *Batch) Schema() *arrow.Schema { return b.schema }

// NumRows returns the number of rows.
func (b *Batch) NumRows() int64 { return int64(b.rows) }

// NumCols returns the number of columns.
func (b *Batch) NumCols() int64 { return int64(len(b.columns)) }

// Column returns the i-th column, which the batch still owns.
func (b *Batch) Column(i int) *Array { return b.columns[i] }

// Retain adds a reference.
func (b *Batch) Retain() { b.refs.Add(1) }

// Release drops a reference.
func (b *Batch) Release() {
	if b.refs.Add(-1) == 0 {
		for _, column := range b.columns {
			column.Release()
		}
	}
}

// Batches are the batches of one table, at least one, all on one device. A pipeline can read them.
type Batches []*Batch

// Schema returns the first batch's schema, or nil if there is none.
func (all Batches) Schema() *arrow.Schema {
	if len(all) == 0 {
		return nil
	}
	return all[0].schema
}

// Retain adds a reference to each batch.
func (all Batches) Retain() {
	for _, b := range all {
		b.Retain()
	}
}

// Release drops a reference to each batch.
func (all Batches) Release() {
	for _, b := range all {
		b.Release()
	}
}
