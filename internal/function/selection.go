package function

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// openSelection opens each column of a column, batch or table, and then the operands that choose its rows.
func (b *Bound) openSelection(c *exec.Context, operands []any) (err error) {
	if data.IsNil(operands[0]) {
		return fmt.Errorf("%w: the data is nil", arrow.ErrType)
	}
	switch source := operands[0].(type) {
	case data.Column:
		_, err = c.Open(source)
		b.Rows = c.Opened()[0].Rows
	case *gpu.Batch:
		b.Rows = int(source.NumRows())
		for i := 0; i < int(source.NumCols()) && err == nil; i++ {
			_, err = c.Open(source.Column(i))
		}
	case data.Data:
		_, b.Rows, err = data.EachField(source, func(source data.Column, rows int) error {
			col := c.NewColumn()
			err := col.OpenRows(source, rows)
			if err == nil {
				col.Info = types.InfoOf(col.Type)
			}
			return err
		})
	default:
		err = fmt.Errorf("%w: %T is not a column, a record batch or a table", arrow.ErrType, source)
	}
	if b.Table = c.Opened(); err != nil {
		return err
	}
	for i, operand := range operands[1:] {
		if err := openSelector(c, b.NewArg(), operand); err != nil {
			return fmt.Errorf("%s: %w", b.Function.Operands[1+i], err)
		}
	}
	return b.Bind(c)
}

// openSelector opens a mask or indices, after the data. The data's place is the
// result's, so a selector on a GPU comes down to data on the host.
func openSelector(c *exec.Context, o *exec.Operand, operand any) error {
	source, isColumn := operand.(data.Column)
	if !isColumn {
		return fmt.Errorf("%w: %T is not a column", arrow.ErrType, operand)
	}
	if resident, ok := source.(*gpu.Array); ok && resident != nil && c.Device == nil {
		downloaded, err := resident.Download(c.Ctx)
		if err != nil {
			return err
		}
		c.Own(downloaded)
		source = downloaded
	}
	return c.OpenOperand(o, source)
}

// callSelection returns the selected rows as the first operand's kind of data.
func (b *Bound) callSelection(c *exec.Context) (data.Data, error) {
	if err := cast.Operand(c, &b.Args[0]); err != nil {
		return nil, err
	}
	results, rows, err := b.Select(c, b)
	if err != nil {
		return nil, err
	}
	switch source := b.first.(type) {
	case *gpu.Batch:
		return gpu.NewBatch(source.Schema(), data.AllAs[*gpu.Array](results), rows)
	case *arrow.Chunked:
		return exec.AsChunked(results[0]), nil
	case *arrow.Column:
		return asColumn(source.Field(), results[0]), nil
	case arrow.RecordBatch:
		var metadata arrow.Metadata
		if annotated, ok := source.(arrow.RecordBatchWithMetadata); ok {
			metadata = annotated.Metadata()
		}
		return array.NewRecordBatchWithMetadata(source.Schema(), data.AllAs[arrow.Array](results), int64(rows), metadata), nil
	case arrow.Table:
		columns := make([]arrow.Column, len(results))
		for i, result := range results {
			columns[i] = *asColumn(source.Schema().Field(i), result)
			defer columns[i].Release()
		}
		return array.NewTable(source.Schema(), columns, int64(rows)), nil
	}
	results[0].Retain()
	return results[0], nil
}

func asColumn(field arrow.Field, result data.Column) *arrow.Column {
	chunked := exec.AsChunked(result)
	defer chunked.Release()
	return arrow.NewColumn(field, chunked)
}
