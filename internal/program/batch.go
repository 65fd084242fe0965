package program

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
)

// A Batch is the columns that later stages need: all arrow.Arrays or all
// *gpu.Arrays, of exactly Rows rows. There may be none.
type Batch struct {
	Columns []data.Column
	Rows    int
}

// Retain adds a reference to each column.
func (b Batch) Retain() {
	for _, col := range b.Columns {
		col.Retain()
	}
}

// Release drops a reference to each column.
func (b Batch) Release() {
	for _, col := range b.Columns {
		col.Release()
	}
}

// Build returns a batch of new references, or releases them if one fails.
func Build(columns, rows int, column func(i int) (data.Column, error)) (Batch, error) {
	b := Batch{make([]data.Column, 0, columns), rows}
	defer func() {
		if len(b.Columns) < columns {
			b.Release()
		}
	}()
	for i := range columns {
		col, err := column(i)
		if err != nil {
			return Batch{}, err
		}
		b.Columns = append(b.Columns, col)
	}
	return b, nil
}

// Record returns a batch on the host as one that the caller releases.
func (b Batch) Record(schema *arrow.Schema) arrow.RecordBatch {
	return array.NewRecordBatch(schema, data.AllAs[arrow.Array](b.Columns), int64(b.Rows))
}

// Slice returns rows [start, end) without copying. The caller releases it.
func (b Batch) Slice(start, end int) (Batch, error) {
	return Build(len(b.Columns), end-start, func(i int) (data.Column, error) { return Slice(b.Columns[i], start, end) })
}

// Slice returns rows [start, end) of one of a Batch's columns.
func Slice(col data.Column, start, end int) (data.Column, error) {
	if end-start == col.Len() {
		col.Retain()
		return col, nil
	}
	if resident, ok := col.(*gpu.Array); ok {
		return resident.Slice(start, end)
	}
	return data.SliceOf(col.(arrow.Array).Data(), start, end)
}

// A Morsel is rows [Start, End) of a batch: a worker's share at one time.
type Morsel struct {
	Batch      Batch
	Start, End int
	First      int64 // the number of row Start, among all that reach the program
}
