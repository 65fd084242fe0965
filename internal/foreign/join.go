//go:build cgo

package foreign

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
)

// joined returns the rows in one part, which takes a copy if there are several. The caller releases it.
func (v *Value) joined(ctx context.Context) (*Value, error) {
	if v.settled.Load() && v.err == nil && len(v.parts) == 1 {
		v.Retain()
		return v, nil
	}
	return cancellably(ctx, []*Value{v}, lightEffort, func(ctx context.Context) (*Value, error) { return Of(v.concatenated(ctx)) })
}

func (v *Value) concatenated(ctx context.Context) (volley.Data, error) {
	whole, err := v.whole(ctx)
	switch whole := whole.(type) {
	case *arrow.Chunked:
		defer whole.Release()
		return join(ctx, whole)
	case arrow.Table:
		defer whole.Release()
		columns := make([]arrow.Array, whole.NumCols())
		for i := range columns {
			if columns[i], err = join(ctx, whole.Column(i).Data()); err != nil {
				return nil, err
			}
			defer columns[i].Release()
		}
		return array.NewRecordBatch(whole.Schema(), columns, whole.NumRows()), nil
	}
	return whole, err
}

func join(ctx context.Context, col *arrow.Chunked) (arrow.Array, error) {
	mem := compute.GetAllocator(ctx)
	switch {
	case len(col.Chunks()) == 0:
		return array.MakeArrayOfNull(mem, col.DataType(), 0), nil
	case !data.HoldsOrdered(col.DataType()):
		return array.Concatenate(col.Chunks(), mem)
	}
	// Concatenate would order a dictionary's values as it meets them.
	every := data.ArrayOver(arrow.PrimitiveTypes.Int64, data.Sequence(int64(0), col.Len()))
	defer every.Release()
	taken, err := volley.Take(ctx, col, every)
	if err != nil {
		return nil, err
	}
	defer taken.Release()
	only := taken.Chunk(0) // as the indices are one array
	only.Retain()
	return only, nil
}
