package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/types"
)

// An importer builds a device array over a producer's memory, which it gives back when
// the last buffer is released. Kernels trust offsets and indices, so it checks those,
// on the device. Its first error sticks, in the work.
type importer struct {
	ctx    context.Context
	work   *device.Work
	device *device.Device
	*loan
	steps []volley.Data // released when the import ends
}

func importResident(ctx context.Context, dtype arrow.DataType, in *DeviceArray, event uintptr) (*gpu.Array, error) {
	d, err := device.Numbered(int64(max(in.device_id, 0)))
	if err == nil {
		err = device.CheckType(dtype)
	}
	if err != nil {
		return nil, err
	}
	imp := &importer{ctx: ctx, work: device.Begin(ctx, d), device: d, loan: takeOver(&in.array)}
	defer func() {
		imp.work.End()
		data.ReleaseAll(&imp.steps)
		imp.drop()
	}()
	if event != 0 {
		imp.work.After(event)
	}
	result := imp.array(dtype, imp.moved)
	if err := imp.work.Err(); err != nil {
		return nil, err
	}
	result.Retain()
	return (*gpu.Array)(result), nil
}

// keep returns nil if there is an error.
func (imp *importer) keep(a *device.Array, err error) *device.Array {
	if imp.work.Fail(err); err != nil {
		return nil
	}
	imp.steps = append(imp.steps, a)
	return a
}

func (imp *importer) wrap(dtype arrow.DataType, rows int, pointers device.Pointers) *device.Array {
	imp.refs.Add(1)
	a, err := imp.work.Wrap(dtype, rows, pointers, imp.drop)
	if err != nil {
		imp.drop()
	}
	return imp.keep(a, err)
}

// array returns nil if the work has failed.
func (imp *importer) array(dtype arrow.DataType, in *C.struct_ArrowArray) *device.Array {
	storage := data.StorageOf(dtype)
	fields := data.ChildrenOf(storage)
	dictionary, encoded := storage.(*arrow.DictionaryType)
	if !hasForm(in, len(fields)) || in.length >= math.MaxInt>>8-in.offset || int(in.n_buffers) != bufferCount(dtype) || in.null_count > 0 && addressesOf(in)[0] == 0 {
		imp.work.Fail(malformed(dtype))
	}
	if imp.work.Err() != nil {
		return nil
	}
	offset, rows, addresses := int(in.offset), int(in.length), addressesOf(in)
	var buffers device.Buffers
	var parts device.Parts
	if addresses[0] != 0 && in.null_count != 0 {
		buffers.Validity = imp.wrap(arrow.FixedWidthTypes.Boolean, offset+rows, device.Pointers{Values: addresses[0]})
	}
	switch {
	case encoded:
		buffers.Values = imp.wrap(dictionary.IndexType, offset+rows, device.Pointers{Values: addresses[1]})
		if parts.Dictionary = imp.array(dictionary.ValueType, in.dictionary); imp.work.Err() == nil {
			indices := imp.keep(imp.device.Compose(dictionary.IndexType, offset, rows, buffers, device.Parts{}), nil)
			if least, most := imp.reduce(volley.Min, indices, 0), imp.reduce(volley.Max, indices, -1); least < 0 || most >= parts.Dictionary.Len() {
				imp.work.Fail(invalid("the indices of a dictionary of %d values go from %d to %d", parts.Dictionary.Len(), least, most))
			}
		}
	case device.IsText(dtype):
		offsetType := types.OfKind[types.SignedKind(device.ValueWidth(dtype))]
		buffers.Values = imp.wrap(offsetType, offset+rows+1, device.Pointers{Values: addresses[1]})
		buffers.Text = imp.wrap(arrow.PrimitiveTypes.Uint8, imp.endOfStrings(buffers.Values, offset), device.Pointers{Values: addresses[2]})
	case device.IsFlat(dtype):
		buffers.Values = imp.wrap(dtype, offset+rows, device.Pointers{Values: addresses[1]})
	}
	for i, field := range fields {
		if child := imp.array(field.Type, childrenOf(in)[i]); child != nil {
			parts.Children = append(parts.Children, imp.keep(child.Slice(0, imp.work.Size(offset+rows, device.ChildRows(dtype)))))
		}
	}
	if imp.work.Err() != nil {
		return nil
	}
	return imp.keep(imp.device.Compose(dtype, offset, rows, buffers, parts), nil)
}

// endOfStrings returns the last of some offsets, once it has checked them from the first on.
func (imp *importer) endOfStrings(offsets *device.Array, first int) int {
	if imp.work.Err() != nil {
		return 0
	}
	last := offsets.Len() - 1
	starts, ends := imp.keep(offsets.Slice(first, last)), imp.keep(offsets.Slice(first+1, last+1))
	backwards, err := volley.Greater(imp.ctx, (*gpu.Array)(starts), (*gpu.Array)(ends))
	if imp.work.Fail(err); err != nil {
		return 0
	}
	defer backwards.Release()
	own := imp.keep(offsets.Slice(first, last+1))
	if imp.reduce(volley.Sum, (*device.Array)(backwards.(*gpu.Array)), 0) > 0 || imp.reduce(volley.Min, own, 0) < 0 {
		imp.work.Fail(invalid("the offsets of a text array are negative or out of order"))
	}
	return imp.reduce(volley.Max, own, 0)
}

// reduce returns an aggregate as an int, or ifNone if there is no valid row.
func (imp *importer) reduce(aggregate func(context.Context, volley.Column) (scalar.Scalar, error), of *device.Array, ifNone int) int {
	result, err := aggregate(imp.ctx, (*gpu.Array)(of))
	if err == nil && result.IsValid() {
		if result, err = result.CastTo(arrow.PrimitiveTypes.Int64); err == nil {
			if value := result.(*scalar.Int64).Value; value >= 0 {
				return int(min(value, math.MaxInt))
			}
			imp.work.Fail(invalid("an offset or an index is negative, or too large"))
		}
	}
	imp.work.Fail(err)
	return ifNone
}
