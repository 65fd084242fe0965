//go:build cgo

package foreign

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/interop/cabi"
)

// ExportSchema reads no stream.
func (v *Value) ExportSchema(out *cabi.Schema) error {
	if v.literal != nil {
		return v.err
	}
	return cabi.ExportField(v.field, out)
}

// ExportArray joins several parts.
func (v *Value) ExportArray(ctx context.Context, out *cabi.DeviceArray) error {
	single, err := v.joined(compute.GetAllocator(ctx))
	if err != nil {
		return err
	}
	defer single.Release()
	return cabi.ExportArray(ctx, single, out)
}

// ExportStream hands the parts over one by one.
func (v *Value) ExportStream(ctx context.Context, out *cabi.DeviceStream) error {
	if v.literal != nil {
		return v.err
	}
	cabi.ExportStream(ctx, v.stream(), out)
	return nil
}

// ExportTensor takes a column, or a table that has only one. It joins several parts.
func (v *Value) ExportTensor(ctx context.Context) (*cabi.Tensor, error) {
	single, err := v.joined(compute.GetAllocator(ctx))
	if err != nil {
		return nil, err
	}
	defer single.Release()
	col, _ := single.(volley.Column)
	if batch, ok := single.(arrow.RecordBatch); ok && batch.NumCols() == 1 {
		col = batch.Column(0)
	} else if batch, ok := single.(*gpu.Batch); ok && batch.NumCols() == 1 {
		col = batch.Column(0)
	} else if col == nil {
		return nil, fmt.Errorf("volley: %w: DLPack carries one column; select it first", arrow.ErrType)
	}
	return cabi.ExportTensor(ctx, col)
}
