package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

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
	var col volley.Column
	var event uintptr
	if in.sync_event != nil {
		event = *(*uintptr)(in.sync_event)
	}
	switch in.device_type {
	case C.ARROW_DEVICE_CUDA, C.ARROW_DEVICE_CUDA_MANAGED:
		col, err = importResident(ctx, field.Type, in, event)
	case C.ARROW_DEVICE_CUDA_HOST:
		if event != 0 {
			if _, err := device.Do(ctx, nil, func(w *device.Work) (any, error) { w.After(event); w.Finish(); return nil, w.Err() }); err != nil {
				return nil, err
			}
		}
		fallthrough
	case C.ARROW_DEVICE_CPU:
		col, err = importHost(field.Type, &in.array)
	default:
		err = otherDevice(int(in.device_type))
	}
	if err != nil {
		return nil, err
	}
	schema := BatchSchema(field)
	if schema == nil || col.NullN() != 0 {
		return col, nil
	}
	defer col.Release()
	return BatchOf(schema, col)
}

// BatchOf returns an *array.Struct, or a *gpu.Array of structs, as a batch of its fields,
// which the caller releases. A null row is an error.
func BatchOf(schema *arrow.Schema, structs volley.Column) (volley.Data, error) {
	if structs.NullN() != 0 {
		return nil, invalid("a table cannot have null rows, and this struct has %d", structs.NullN())
	}
	resident, isResident := structs.(*gpu.Array)
	if !isResident {
		return array.RecordFromStructArray(structs.(*array.Struct), schema), nil
	}
	var columns []*gpu.Array
	for _, child := range (*device.Array)(resident).Parts().Children {
		columns = append(columns, (*gpu.Array)(child))
	}
	return orNil(gpu.NewBatch(schema, columns, resident.Len()))
}

// A loan is a producer's array, which goes back when its last buffer is released.
type loan struct {
	memory.Allocator // only Free is called
	moved            *C.struct_ArrowArray
	refs             atomic.Int64
}

// takeOver moves an array into a loan, which the caller drops.
func takeOver(in *C.struct_ArrowArray) *loan {
	l := &loan{moved: C.cabi_move_array(in)}
	l.refs.Store(1)
	return l
}

func (l *loan) drop() {
	if l.refs.Add(-1) == 0 {
		C.cabi_free_array(l.moved)
	}
}

func (l *loan) Free([]byte) { l.drop() }

func (l *loan) buffer(bytes []byte) *memory.Buffer {
	l.refs.Add(1)
	return memory.NewBufferWithAllocator(bytes, l)
}

// hasForm checks what does not depend on an array's type, but for its number of children.
func hasForm(in *C.struct_ArrowArray, children int) bool {
	return in != nil && in.offset >= 0 && in.length >= 0 && in.length < math.MaxInt-8-in.offset && in.null_count >= -1 && in.null_count <= in.length &&
		(in.n_buffers == 0 || in.n_buffers > 0 && in.buffers != nil) && int64(in.n_children) == int64(children) && (children == 0 || in.children != nil)
}

func malformed(dtype arrow.DataType) error {
	return invalid("an ArrowArray does not have the form of %s", dtype)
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
