package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
)

// ExportArray fills out with an arrow.Array, an arrow.RecordBatch, a *gpu.Array or a
// *gpu.Batch, which [FieldOf] describes. Device memory comes with an event that
// follows its writing. Releasing it waits for all the work on its device.
func ExportArray(ctx context.Context, d volley.Data, out *DeviceArray) error {
	C.memset(unsafe.Pointer(out), 0, C.sizeof_struct_ArrowDeviceArray)
	out.device_type, out.device_id = C.ARROW_DEVICE_CPU, -1
	switch d := d.(type) {
	case arrow.Array:
		exportHost(d.Data(), &out.array)
	case arrow.RecordBatch:
		columns := make([]arrow.ArrayData, d.NumCols())
		for i, col := range d.Columns() {
			columns[i] = col.Data()
		}
		whole := array.NewData(arrow.StructOf(), int(d.NumRows()), []*memory.Buffer{nil}, columns, 0, 0)
		defer whole.Release()
		exportHost(whole, &out.array)
	case *gpu.Array:
		return exportResident(ctx, (*device.Array)(d), out)
	case *gpu.Batch:
		if d.NumCols() == 0 {
			return invalid("a batch with no columns is on no device")
		}
		var parts device.Parts
		for i := range int(d.NumCols()) {
			if parts.Children = append(parts.Children, (*device.Array)(d.Column(i))); parts.Children[i].Check() != nil {
				return parts.Children[i].Check()
			}
		}
		whole := parts.Children[0].Device().Compose(FieldOf(d).Type, 0, int(d.NumRows()), device.Buffers{}, parts)
		defer whole.Release()
		return exportResident(ctx, whole, out)
	default:
		return fmt.Errorf("volley: %w: a %T is not one array or batch; export it as a stream", arrow.ErrType, d)
	}
	return nil
}

// exportHost gives each level a hold of its own, since a child may outlive its parent.
func exportHost(d arrow.ArrayData, out *C.struct_ArrowArray) {
	d.Retain()
	h, storage := &hold{owned: d}, data.StorageOf(d.DataType())
	specs, buffers := storage.Layout().Buffers, d.Buffers()
	count := len(specs)
	if _, isView := storage.(arrow.BinaryViewDataType); isView {
		count = len(buffers)
	}
	var addresses []uintptr
	hasBitmap := data.HasValidityBitmap(storage)
	if arrow.IsUnion(storage.ID()) { // arrow-go keeps a place for a bitmap, but leaves it out of the layout
		count++
	}
	var sizes []int64
	for i := range count {
		var bytes []byte
		if i < len(buffers) && buffers[i] != nil {
			bytes = buffers[i].Bytes()
		}
		switch {
		case i == 0 && !hasBitmap:
		case i == 0 && len(bytes) == 0:
			addresses = append(addresses, 0)
		default:
			addresses = append(addresses, h.pin(bytes))
		}
		if i >= 2 && storage.Layout().VariadicSpec != nil {
			sizes = append(sizes, int64(len(bytes)))
		}
	}
	if storage.Layout().VariadicSpec != nil {
		addresses = append(addresses, h.pin(arrow.GetBytes(sizes)))
	}
	nulls := d.NullN()
	if storage.ID() != arrow.NULL && (!hasBitmap || addresses[0] == 0) {
		nulls = 0
	}
	hasDictionary := storage.ID() == arrow.DICTIONARY
	layOut(out, h, addresses, len(d.Children()), hasDictionary, d.Offset(), d.Len(), nulls)
	for i, child := range childrenOf(out) {
		exportHost(d.Children()[i], child)
	}
	if hasDictionary {
		exportHost(d.Dictionary(), out.dictionary)
	}
}

func layOut(out *C.struct_ArrowArray, h *hold, addresses []uintptr, children int, hasDictionary bool, offset, rows, nulls int) {
	var dictionaries C.int
	if hasDictionary {
		dictionaries = 1
	}
	C.cabi_lay_out(out, h.handle(), C.int64_t(len(addresses)), C.int64_t(children), dictionaries)
	copy(addressesOf(out), addresses)
	out.offset, out.length, out.null_count = C.int64_t(offset), C.int64_t(rows), C.int64_t(nulls)
}

func exportResident(ctx context.Context, a *device.Array, out *DeviceArray) error {
	if err := a.Check(); err != nil {
		return err
	}
	w := device.Begin(ctx, a.Device())
	defer w.End()
	layout, event := w.Describe(a), w.Record()
	defer layout.Release()
	if err := w.Err(); err != nil {
		return err
	}
	exportLayout(layout, event, &out.array)
	exported := (*C.struct_Exported)(out.array.private_data)
	exported.event = C.uintptr_t(event.Handle())
	out.device_type, out.device_id, out.sync_event = C.ARROW_DEVICE_CUDA, C.int64_t(a.Device().Info().Number), unsafe.Pointer(&exported.event)
	return nil
}

func exportLayout(l *device.Layout, event *device.Event, out *C.struct_ArrowArray) {
	l.Array.Retain()
	h := &hold{owned: l.Array, device: l.Array.Device(), event: event}
	addresses := []uintptr{l.Validity, l.Values, l.Text}[:bufferCount(l.Array.DataType())]
	layOut(out, h, addresses, len(l.Children), l.Dictionary != nil, l.Offset, l.Array.Len(), l.Nulls)
	for i, child := range childrenOf(out) {
		exportLayout(l.Children[i], nil, child)
	}
	if l.Dictionary != nil {
		exportLayout(l.Dictionary, nil, out.dictionary)
	}
}

// bufferCount is for the types that a device can hold.
func bufferCount(dtype arrow.DataType) int { return len(data.StorageOf(dtype).Layout().Buffers) }
