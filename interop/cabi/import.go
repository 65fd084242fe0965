package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
)

// ImportArray returns an arrow.Array or an arrow.RecordBatch for host memory, pinned
// or not, and a *gpu.Array or a *gpu.Batch for device or managed memory. Volley's
// work on it follows its event. The caller releases the result.
func ImportArray(ctx context.Context, field arrow.Field, in *DeviceArray) (_ volley.Data, err error) {
	if in == nil || in.array.release == nil {
		return nil, invalid("the array is null or released")
	}
	defer C.cabi_release_array(&in.array) // unless it has been moved
	defer recovered(&err)
	schema, event := BatchSchema(field), uintptr(0)
	if in.sync_event != nil {
		event = *(*uintptr)(in.sync_event)
	}
	switch in.device_type {
	case C.ARROW_DEVICE_CUDA, C.ARROW_DEVICE_CUDA_MANAGED:
		resident, err := importResident(ctx, field.Type, in, event)
		if err != nil || schema == nil || resident.NullN() != 0 {
			return orNil(resident, err)
		}
		defer resident.Release()
		var columns []*gpu.Array
		for _, child := range (*device.Array)(resident).Parts().Children {
			columns = append(columns, (*gpu.Array)(child))
		}
		return orNil(gpu.NewBatch(schema, columns, resident.Len()))
	case C.ARROW_DEVICE_CUDA_HOST:
		if event != 0 {
			if _, err := device.Do(ctx, nil, func(w *device.Work) (any, error) { w.After(event); w.Finish(); return nil, w.Err() }); err != nil {
				return nil, err
			}
		}
	case C.ARROW_DEVICE_CPU:
	default:
		return nil, otherDevice(int(in.device_type))
	}
	stored, err := cdata.ImportCArrayWithType((*cdata.CArrowArray)(unsafe.Pointer(&in.array)), withoutExtensions(field.Type))
	if err != nil {
		return nil, invalid("%v", err)
	}
	defer stored.Release()
	typed := relabelled(stored.Data(), field.Type)
	defer typed.Release()
	col := array.MakeFromData(typed)
	if schema == nil || col.NullN() != 0 {
		return col, nil
	}
	defer col.Release()
	return array.RecordFromStructArray(col.(*array.Struct), schema), nil
}

// orNil keeps a nil pointer from becoming a Data that is not nil.
func orNil[T volley.Data](d T, err error) (volley.Data, error) {
	if err != nil {
		return nil, err
	}
	return d, nil
}

func otherDevice(number int) error {
	return fmt.Errorf("volley: %w: memory of device type %d, which is neither a CPU's nor CUDA's", arrow.ErrNotImplemented, number)
}
