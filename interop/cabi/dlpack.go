package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/interop/tensor"
)

// numberTypes holds the types that DLPack and Arrow store alike, by DLPack's type code.
var numberTypes = [...][]arrow.DataType{
	{arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64},
	{arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64},
	{arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64},
}

func bytesOf(dtype arrow.DataType) int { return dtype.(arrow.FixedWidthDataType).Bytes() }

func notDense(format string, args ...any) error {
	return fmt.Errorf("volley: %w: DLPack carries one dense block of integers or floats; %s", arrow.ErrType, fmt.Sprintf(format, args...))
}

// ExportTensor returns an arrow.Array or a *gpu.Array of numbers or of fixed-shape
// tensors, without nulls, as a read-only DLPack tensor whose first dimension is the
// rows. Device memory is completely written by then. The consumer calls its deleter.
func ExportTensor(ctx context.Context, col volley.Column) (*Tensor, error) {
	return exportTensor(ctx, col, C.DLPACK_FLAG_BITMASK_READ_ONLY)
}

// ExportTensorCopy is [ExportTensor] with memory of the consumer's own, on the same
// device, which it may write to.
func ExportTensorCopy(ctx context.Context, col volley.Column) (*Tensor, error) {
	return exportTensor(ctx, col, C.DLPACK_FLAG_BITMASK_IS_COPIED)
}

func exportTensor(ctx context.Context, col volley.Column, flags C.uint64_t) (*Tensor, error) {
	shape, strides, elements, err := elementsOf(ctx, col)
	if err != nil {
		return nil, err
	}
	defer elements.Release()
	dtype := elements.DataType()
	code := slices.IndexFunc(numberTypes[:], func(types []arrow.DataType) bool {
		return slices.ContainsFunc(types, func(t arrow.DataType) bool { return t.ID() == dtype.ID() })
	})
	if code < 0 {
		return nil, notDense("this is %s", dtype)
	}
	if err := checkNoNulls(ctx, elements); err != nil {
		return nil, err
	}
	if flags == C.DLPACK_FLAG_BITMASK_IS_COPIED {
		if elements, err = copyOf(ctx, elements); err != nil {
			return nil, err
		}
		defer elements.Release()
	}

	h, place, number := &hold{owned: elements}, C.ARROW_DEVICE_CPU, 0
	var address uintptr
	switch elements := elements.(type) {
	case *gpu.Array:
		pointers, err := elements.Pointers(ctx)
		if err != nil {
			return nil, err
		}
		h.device = (*device.Device)(elements.Device())
		place, number, address = C.ARROW_DEVICE_CUDA, h.device.Info().Number, pointers.Values+uintptr(pointers.Offset*bytesOf(dtype))
	case arrow.Array:
		address = h.pin(valuesOf(elements))
	default:
		return nil, notDense("this is in chunks")
	}
	elements.Retain()
	out := C.cabi_new_tensor(h.handle(), C.int32_t(len(shape)), flags)
	t := &out.dl_tensor
	if elements.Len() > 0 {
		*(*uintptr)(unsafe.Pointer(&t.data)) = address
	}
	t.device.device_type, t.device.device_id = C.int32_t(place), C.int32_t(number)
	t.dtype.code, t.dtype.bits, t.dtype.lanes = C.uint8_t(code), C.uint8_t(8*bytesOf(dtype)), 1
	copy(extents(t.shape, t.ndim), shape)
	copy(extents(t.strides, t.ndim), strides)
	return out, nil
}

func valuesOf(numbers arrow.Array) []byte {
	if numbers.Len() == 0 {
		return nil
	}
	width := bytesOf(numbers.DataType())
	return numbers.Data().Buffers()[1].Bytes()[numbers.Data().Offset()*width:][:numbers.Len()*width]
}

// copyOf takes numbers with no nulls.
func copyOf(ctx context.Context, numbers volley.Column) (volley.Column, error) {
	dtype, count := numbers.DataType(), numbers.Len()
	switch numbers := numbers.(type) {
	case *gpu.Array:
		original := (*device.Array)(numbers)
		copied, err := device.Do(ctx, original.Device(), func(w *device.Work) (*device.Array, error) {
			values := w.Alloc(count * bytesOf(dtype))
			w.Copy(values, original.Values(), count*bytesOf(dtype))
			return w.NewArray(dtype, count, values, device.Ptr{}, device.Parts{})
		})
		return (*gpu.Array)(copied), err
	case arrow.Array:
		values := memory.NewResizableBuffer(compute.GetAllocator(ctx))
		defer values.Release()
		values.Resize(count * bytesOf(dtype))
		copy(values.Bytes(), valuesOf(numbers))
		return data.NewArray(dtype, count, 0, []*memory.Buffer{nil, values}), nil
	}
	return nil, notDense("this is in chunks")
}

func extents(first *C.int64_t, rank C.int32_t) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(first)), rank)
}

// elementsOf returns a column's numbers, which the caller releases, and their logical arrangement.
func elementsOf(ctx context.Context, col volley.Column) (shape, strides []int64, elements volley.Column, err error) {
	tensors, ok := col.DataType().(*tensor.FixedShapeType)
	if !ok {
		col.Retain()
		return []int64{int64(col.Len())}, []int64{1}, col, nil
	}
	if err := checkNoNulls(ctx, col); err != nil {
		return nil, nil, nil, err
	}
	switch col := col.(type) {
	case *tensor.FixedShapeArray:
		elements = col.Elements(0, col.Len())
	case *gpu.Array:
		elements = (*gpu.Array)((*device.Array)(col).Parts().Children[0])
		elements.Retain()
	default:
		return nil, nil, nil, notDense("this is in chunks")
	}
	stored := append([]int64{int64(col.Len())}, tensors.Shape()...)
	steps := rowMajor(stored)
	shape, strides = slices.Clone(stored), slices.Clone(steps)
	for meant, dimension := range tensors.Dims().Permutation {
		shape[1+meant], strides[1+meant] = stored[1+dimension], steps[1+dimension]
	}
	return shape, strides, elements, nil
}

func rowMajor(shape []int64) []int64 {
	strides, step := make([]int64, len(shape)), int64(1)
	for i, extent := range slices.Backward(shape) {
		strides[i], step = step, step*extent
	}
	return strides
}

func checkNoNulls(ctx context.Context, col volley.Column) error {
	valid, err := volley.Count(ctx, col)
	if err == nil && valid.(*scalar.Int64).Value < int64(col.Len()) {
		return invalid("DLPack has no nulls, and %d of %d values are null", int64(col.Len())-valid.(*scalar.Int64).Value, col.Len())
	}
	return err
}

// ImportTensor returns a row-major DLPack tensor as a column: of numbers if it has
// one dimension, and else of fixed-shape tensors. DLPack has no event, so for CUDA
// memory it waits for all the work on the device. The producer must not write to the
// memory until the column, and every result that shares it, is released. Booleans, of one
// dimension, are packed into bits, which is a copy.
func ImportTensor(ctx context.Context, in *Tensor) (volley.Column, error) {
	if in == nil {
		return nil, invalid("the tensor is null")
	}
	isMask := in.version.major == 1 && isBoolean(&in.dl_tensor)
	col, err := wrapTensor(ctx, in)
	if err != nil || !isMask {
		return col, err
	}
	defer col.Release()
	return volley.Cast(ctx, col, arrow.FixedWidthTypes.Boolean)
}

func isBoolean(t *C.DLTensor) bool {
	const booleanCode = 6
	return t.dtype.code == booleanCode && t.dtype.bits == 8 && t.dtype.lanes == 1 && t.ndim == 1
}

// wrapTensor gives booleans as bytes.
func wrapTensor(ctx context.Context, in *Tensor) (volley.Column, error) {
	giveBack := func() { C.cabi_delete_tensor(in) }
	wrapped := false
	defer func() {
		if !wrapped {
			giveBack()
		}
	}()
	if in.version.major != 1 {
		return nil, fmt.Errorf("volley: %w: DLPack version %d", arrow.ErrNotImplemented, in.version.major)
	}
	t := &in.dl_tensor
	element, dtype, rows, count, err := typeOfTensor(t)
	if err != nil {
		return nil, err
	}
	switch t.device.device_type {
	case C.ARROW_DEVICE_CPU, C.ARROW_DEVICE_CUDA_HOST:
		bytes := unsafe.Slice((*byte)(unsafe.Add(t.data, t.byte_offset)), count*bytesOf(element))
		buffer := memory.NewBufferWithAllocator(bytes, borrowed{giveBack: giveBack})
		defer buffer.Release()
		wrapped = true
		numbers := array.NewData(element, count, []*memory.Buffer{nil, buffer}, nil, 0, 0)
		defer numbers.Release()
		if dtype == element {
			return array.MakeFromData(numbers), nil
		}
		return data.NewArray(dtype, rows, 0, []*memory.Buffer{nil}, numbers), nil
	case C.ARROW_DEVICE_CUDA, C.ARROW_DEVICE_CUDA_MANAGED:
		d, err := device.Numbered(int64(t.device.device_id))
		if err != nil {
			return nil, err
		}
		pointers := device.Pointers{Values: *(*uintptr)(unsafe.Pointer(&t.data)) + uintptr(t.byte_offset)}
		numbers, err := device.Do(ctx, d, func(w *device.Work) (*device.Array, error) { return w.Wrap(element, count, pointers, giveBack) })
		if wrapped = err == nil; err != nil {
			return nil, err
		} else if dtype == element {
			return (*gpu.Array)(numbers), nil
		}
		defer numbers.Release()
		return (*gpu.Array)(d.Compose(dtype, 0, rows, device.Buffers{}, device.Parts{Children: []*device.Array{numbers}})), nil
	}
	return nil, otherDevice(int(t.device.device_type))
}

// typeOfTensor returns the types of a tensor's numbers and of its rows, and how many it has of each.
func typeOfTensor(t *C.DLTensor) (element, dtype arrow.DataType, rows, count int, err error) {
	if isBoolean(t) {
		element = arrow.PrimitiveTypes.Uint8
	} else if int(t.dtype.code) < len(numberTypes) && t.dtype.lanes == 1 {
		for _, candidate := range numberTypes[t.dtype.code] {
			if 8*bytesOf(candidate) == int(t.dtype.bits) {
				element = candidate
			}
		}
	}
	if element == nil {
		return nil, nil, 0, 0, notDense("this has type code %d, %d bits and %d lanes", t.dtype.code, t.dtype.bits, t.dtype.lanes)
	}
	if t.ndim < 1 || t.shape == nil {
		return nil, nil, 0, 0, invalid("a tensor needs a dimension for its rows")
	}
	shape := extents(t.shape, t.ndim)
	if dtype = element; len(shape) > 1 {
		if dtype, err = tensor.NewFixedShapeType(element, shape[1:], tensor.Dims{}); err != nil {
			return nil, nil, 0, 0, err
		}
	}
	steps := rowMajor(shape)
	if shape[0] < 0 || shape[0] > math.MaxInt/8/steps[0] || shape[0] > 0 && t.data == nil {
		return nil, nil, 0, 0, invalid("a tensor of shape %v at %p", shape, t.data)
	}
	for i, extent := range shape {
		if t.strides != nil && shape[0] > 0 && extent > 1 && extents(t.strides, t.ndim)[i] != steps[i] {
			return nil, nil, 0, 0, invalid("the tensor is not contiguous and row-major; copy it first")
		}
	}
	return element, dtype, int(shape[0]), int(shape[0] * steps[0]), nil
}

// borrowed is the allocator of one buffer that belongs to another library.
type borrowed struct {
	memory.Allocator
	giveBack func()
}

func (b borrowed) Free([]byte) { b.giveBack() }
