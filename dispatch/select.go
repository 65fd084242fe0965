package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/gpu"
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
		selector, err := c.openSelector(mask)
		switch {
		case err != nil:
			return nil, fmt.Errorf("mask: %w", err)
		case selector.class != classBoolean:
			return nil, fmt.Errorf("%w: the mask must be boolean, not %s", arrow.ErrType, selector.Type)
		case selector.Rows != rows:
			return nil, fmt.Errorf("%w: the data has %d rows but the mask has %d", arrow.ErrInvalid, rows, selector.Rows)
		}
		results, kept, err := c.engine().filter(c, cols, selector, options.KeepNulls)
		if err != nil {
			return nil, err
		}
		return c.rebuild(source, results, kept)
	})
}

// Take implements volley.Take.
func Take(ctx context.Context, source data.Data, indices data.Column) (data.Data, error) {
	return do(ctx, "take", func(c *call) (data.Data, error) {
		cols, rows, err := c.openData(source)
		if err != nil {
			return nil, err
		}
		selector, err := c.openSelector(indices)
		if err != nil {
			return nil, fmt.Errorf("indices: %w", err)
		}
		if !selector.isInteger() {
			return nil, fmt.Errorf("%w: indices must be integers, not %s", arrow.ErrType, selector.Type)
		}
		results, err := c.engine().take(c, cols, rows, selector)
		if err != nil {
			return nil, err
		}
		return c.rebuild(source, results, selector.Rows)
	})
}

func indexFault(row int, index number, rows int) error {
	return &rowFault{arrow.ErrIndex, row, fmt.Sprintf("index %s is out of range for %d rows", index, rows)}
}

// openData opens each column of a column, batch or table.
func (c *call) openData(source data.Data) (cols []*column, rows int, err error) {
	if data.IsNil(source) {
		return nil, 0, fmt.Errorf("%w: the data is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case data.Column:
		_, err = c.open(source)
		rows = c.columns[0].Rows
	case *gpu.Batch:
		rows = int(source.NumRows())
		for i := 0; i < int(source.NumCols()) && err == nil; i++ {
			_, err = c.open(source.Column(i))
		}
	default:
		_, rows, err = data.EachField(source, func(source data.Column, rows int) error {
			col := c.newColumn()
			err := col.OpenRows(source, rows)
			if err == nil {
				col.typeInfo = infoOf(col.Type)
			}
			return err
		})
	}
	return c.columns[:c.opened:c.opened], rows, err
}

// openSelector opens a mask or indices, after the data. The data's place is the
// result's, so a selector on a GPU comes down to data on the host.
func (c *call) openSelector(source data.Column) (*column, error) {
	dataOnHost := c.device == nil
	selector, err := c.open(source)
	if err != nil || !dataOnHost || selector.device == nil {
		return selector, err
	}
	downloaded, err := source.(*gpu.Array).Download(c.ctx)
	if err != nil {
		return nil, err
	}
	c.own(downloaded)
	c.device, selector.Host, selector.device = nil, data.Host{}, nil
	return selector, selector.openHost(downloaded)
}

// rebuild returns results, one for each column of source, as source's kind of data.
func (c *call) rebuild(source data.Data, results []data.Column, rows int) (_ data.Data, err error) {
	for i := range results {
		if results[i], err = c.inPlace(results[i]); err != nil {
			return nil, err
		}
	}
	switch source := source.(type) {
	case *gpu.Batch:
		arrays := make([]*gpu.Array, len(results))
		for i, result := range results {
			arrays[i] = result.(*gpu.Array)
		}
		return gpu.NewBatch(source.Schema(), arrays, rows)
	case *arrow.Chunked:
		return asChunked(results[0]), nil
	case *arrow.Column:
		return asColumn(source.Field(), results[0]), nil
	case arrow.RecordBatch:
		arrays := make([]arrow.Array, len(results))
		for i, result := range results {
			arrays[i] = result.(arrow.Array)
		}
		var metadata arrow.Metadata
		if annotated, ok := source.(arrow.RecordBatchWithMetadata); ok {
			metadata = annotated.Metadata()
		}
		return array.NewRecordBatchWithMetadata(source.Schema(), arrays, int64(rows), metadata), nil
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
	chunked := asChunked(result)
	defer chunked.Release()
	return arrow.NewColumn(field, chunked)
}
