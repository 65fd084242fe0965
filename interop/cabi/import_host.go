package cabi

// #include "callbacks.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
)

// importHost stands in for arrow-go's importer, which refuses extension types and Polars'
// null columns, and would call the producer's release without the guard of callbacks.c.
func importHost(dtype arrow.DataType, in *C.struct_ArrowArray) (arrow.Array, error) {
	l := takeOver(in)
	defer l.drop()
	d, err := l.hostData(dtype, l.moved)
	if err != nil {
		return nil, err
	}
	defer d.Release()
	return array.MakeFromData(d), nil
}

func (l *loan) hostData(dtype arrow.DataType, in *C.struct_ArrowArray) (*array.Data, error) {
	storage := data.StorageOf(dtype)
	fields := data.ChildrenOf(storage)
	if !hasForm(in, len(fields)) {
		return nil, malformed(dtype)
	}
	buffers, ok := l.hostBuffers(storage, in)
	defer memory.ReleaseBuffers(buffers)
	nulls := int(in.null_count)
	switch {
	case !ok || storage.ID() != arrow.NULL && nulls > 0 && buffers[0] == nil:
		return nil, malformed(dtype)
	case storage.ID() == arrow.NULL:
		nulls = int(in.length)
	case buffers[0] == nil:
		nulls = 0
	}
	children := make([]arrow.ArrayData, len(fields))
	for i, field := range fields {
		child, err := l.hostData(field.Type, childrenOf(in)[i])
		if err != nil {
			return nil, err
		}
		defer child.Release()
		children[i] = child
	}
	var dictionary *array.Data
	if encoded, ok := storage.(*arrow.DictionaryType); ok {
		var err error
		if dictionary, err = l.hostData(encoded.ValueType, in.dictionary); err != nil {
			return nil, err
		}
		defer dictionary.Release()
	}
	d := array.NewData(dtype, int(in.length), buffers, children, nulls, int(in.offset))
	if dictionary != nil {
		d.SetDictionary(dictionary)
	}
	return d, nil
}

// hostBuffers returns an array's buffers as arrow-go keeps them, with the first for a bitmap
// whatever the type, and whether they are all there. The caller releases them either way.
func (l *loan) hostBuffers(storage arrow.DataType, in *C.struct_ArrowArray) (buffers []*memory.Buffer, ok bool) {
	addresses, layout, rows := unsafe.Slice(in.buffers, in.n_buffers), storage.Layout(), int64(in.offset+in.length)
	specs := layout.Buffers
	if !arrow.IsUnion(storage.ID()) {
		specs = specs[1:]
	}
	buffers, ok = make([]*memory.Buffer, 1, len(addresses)+1), true
	wrap := func(address unsafe.Pointer, count int64, width int) *memory.Buffer {
		if ok = ok && count >= 0 && count <= int64(math.MaxInt/max(width, 1)) && (address != nil || count == 0); !ok || count == 0 {
			return memory.NewBufferBytes([]byte{})
		}
		return l.buffer(unsafe.Slice((*byte)(address), int(count)*width))
	}
	if hasBitmap := data.HasValidityBitmap(storage); len(addresses) > len(specs) {
		// Some producers keep a place for a bitmap that the type cannot have.
		if hasBitmap && addresses[0] != nil {
			buffers[0] = wrap(addresses[0], (rows+7)/8, 1)
		}
		addresses = addresses[1:]
	} else if hasBitmap {
		return buffers, false
	}
	if (layout.VariadicSpec == nil) != (len(addresses) == len(specs)) || len(addresses) < len(specs) {
		return buffers, false
	}
	for i, spec := range specs {
		address, count, width := addresses[i], rows, spec.ByteWidth
		switch {
		case spec.Kind == arrow.KindBitmap:
			count, width = (rows+7)/8, 1
		case spec.Kind == arrow.KindVarWidth && ok:
			count, width = lastOffset(buffers[1].Bytes(), specs[0].ByteWidth), 1
		case i == 0 && endsWithOffset(storage.ID()):
			if count++; rows == 0 && address == nil {
				address = unsafe.Pointer(&C.cabi_zeros)
			}
		}
		buffers = append(buffers, wrap(address, count, width))
	}
	if layout.VariadicSpec != nil { // the last buffer has the sizes of the data buffers before it
		variadic, sizes := addresses[len(specs):len(addresses)-1], (*int64)(addresses[len(addresses)-1])
		if len(variadic) > 0 && sizes == nil {
			return buffers, false
		}
		for i, size := range unsafe.Slice(sizes, len(variadic)) {
			buffers = append(buffers, wrap(variadic[i], size, 1))
		}
	}
	return buffers, ok
}

// endsWithOffset reports the types that have one more offset than rows.
func endsWithOffset(id arrow.Type) bool {
	return arrow.IsBaseBinary(id) || id == arrow.LIST || id == arrow.LARGE_LIST || id == arrow.MAP
}

func lastOffset(offsets []byte, width int) int64 {
	last := offsets[len(offsets)-width:]
	if width == 4 {
		return int64(arrow.GetData[int32](last)[0])
	}
	return arrow.GetData[int64](last)[0]
}
