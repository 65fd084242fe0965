package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
)

// FilterOptions change what a filter keeps.
type FilterOptions struct {
	// KeepNulls gives a null row for a null in the mask, in place of dropping it.
	KeepNulls bool
}

// Filter implements volley.Filter.
func Filter(ctx context.Context, source data.Data, mask data.Column, options FilterOptions) (data.Data, error) {
	return do(ctx, "filter", func(c *call) (data.Data, error) {
		cols, rows, err := c.openData(source)
		if err != nil {
			return nil, err
		}
		selector, err := c.open(mask)
		switch {
		case err != nil:
			return nil, fmt.Errorf("mask: %w", err)
		case selector.class != classBoolean:
			return nil, fmt.Errorf("%w: the mask must be boolean, not %s", arrow.ErrType, selector.dtype)
		case selector.rows != rows:
			return nil, fmt.Errorf("%w: the data has %d rows but the mask has %d", arrow.ErrInvalid, rows, selector.rows)
		}
		results, kept, err := c.engine().filter(c, cols, selector, options.KeepNulls)
		if err != nil {
			return nil, err
		}
		return rebuild(source, results, kept), nil
	})
}

// Take implements volley.Take.
func Take(ctx context.Context, source data.Data, indices data.Column) (data.Data, error) {
	return do(ctx, "take", func(c *call) (data.Data, error) {
		cols, rows, err := c.openData(source)
		if err != nil {
			return nil, err
		}
		selector, err := c.open(indices)
		if err != nil {
			return nil, fmt.Errorf("indices: %w", err)
		}
		if !selector.isInteger() {
			return nil, fmt.Errorf("%w: indices must be integers, not %s", arrow.ErrType, selector.dtype)
		}
		results, err := c.engine().take(c, cols, rows, selector)
		if err != nil {
			return nil, err
		}
		return rebuild(source, results, selector.rows), nil
	})
}

func indexFault(row int, index number, rows int) error {
	return fmt.Errorf("%w: row %d: index %s is out of range for %d rows", arrow.ErrIndex, row, index, rows)
}

// openData opens each column of a column, batch or table.
func (c *call) openData(source data.Data) (cols []*column, rows int, err error) {
	if isNil(source) {
		return nil, 0, fmt.Errorf("%w: the data is nil", arrow.ErrType)
	}
	first := c.opened
	switch source := source.(type) {
	case data.Column:
		_, err = c.open(source)
		if err == nil {
			rows = c.columns[first].rows
		}
	case arrow.RecordBatch:
		rows = int(source.NumRows())
		err = c.openFields(source.Schema(), int(source.NumCols()), rows, func(i int) data.Column { return source.Column(i) })
	case arrow.Table:
		rows = int(source.NumRows())
		err = c.openFields(source.Schema(), int(source.NumCols()), rows, func(i int) data.Column { return source.Column(i) })
	default:
		err = fmt.Errorf("%w: %T is not a column, a record batch or a table", arrow.ErrType, source)
	}
	return c.columns[first:c.opened:c.opened], rows, err
}

func (c *call) openFields(schema *arrow.Schema, count, rows int, columnAt func(int) data.Column) error {
	if count != schema.NumFields() {
		return fmt.Errorf("%w: there are %d columns for %d fields", arrow.ErrInvalid, count, schema.NumFields())
	}
	for i := range count {
		col, err := c.open(columnAt(i))
		if err == nil && col.rows < rows {
			err = fmt.Errorf("%w: it has %d of %d rows", arrow.ErrInvalid, col.rows, rows)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", schema.Field(i).Name, err)
		}
		col.truncate(rows)
	}
	return nil
}

// rebuild returns results, one for each column of source, as source's kind of data.
func rebuild(source data.Data, results []data.Column, rows int) data.Data {
	switch source := source.(type) {
	case *arrow.Chunked:
		return asChunked(results[0])
	case *arrow.Column:
		return asColumn(source.Field(), results[0])
	case arrow.RecordBatch:
		arrays := make([]arrow.Array, len(results))
		for i, result := range results {
			arrays[i] = result.(arrow.Array)
		}
		var metadata arrow.Metadata
		if annotated, ok := source.(arrow.RecordBatchWithMetadata); ok {
			metadata = annotated.Metadata()
		}
		return array.NewRecordBatchWithMetadata(source.Schema(), arrays, int64(rows), metadata)
	case arrow.Table:
		columns := make([]arrow.Column, len(results))
		for i, result := range results {
			columns[i] = *asColumn(source.Schema().Field(i), result)
			defer columns[i].Release()
		}
		return array.NewTable(source.Schema(), columns, int64(rows))
	}
	results[0].Retain()
	return results[0]
}

func asColumn(field arrow.Field, result data.Column) *arrow.Column {
	chunked := asChunked(result)
	defer chunked.Release()
	return arrow.NewColumn(field, chunked)
}

// newOutputs prepares a result of the given length for each column that the
// kernels can move. It returns the bytes that one row of them takes.
func (c *call) newOutputs(cols []*column, rows int, addsNulls bool) (rowBytes int, err error) {
	for _, col := range cols {
		var out output
		if col.layout != layoutOther {
			if out, err = c.newOutputLike(col, rows, col.nullable || addsNulls); err != nil {
				return 0, err
			}
			rowBytes += col.width
		}
		c.outputs = append(c.outputs, out)
	}
	return rowBytes, nil
}

// finishOutputs turns newOutputs' results into arrays, and has the other columns
// taken at the rows that indices returns.
func (c *call) finishOutputs(cols []*column, indices func() (data.Column, error)) (_ []data.Column, err error) {
	var rows data.Column
	for i, col := range cols {
		if col.layout != layoutOther {
			c.results = append(c.results, c.finish(&c.outputs[i], col.dtype, col.dictionary))
			continue
		}
		if rows == nil {
			if rows, err = indices(); err != nil {
				return nil, err
			}
		}
		result, err := c.takeOther(col, rows.(arrow.Array))
		if err != nil {
			return nil, err
		}
		c.results = append(c.results, result)
	}
	return c.results, nil
}
