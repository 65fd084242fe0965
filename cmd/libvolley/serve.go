package main

// #include "bridge.h"
import "C"

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/foreign"
	"github.com/volley/volley/interop/cabi"
)

// ctx has a pool, which is safe because C's consumers say when they are done with a buffer.
var ctx = compute.WithAllocator(foreign.WithCaller(context.Background(), caller{}), volley.NewPoolWithLimit(256<<20))

// caller asks the thread that has called, to which a call from C is locked.
type caller struct{}

func (caller) MayCancel() bool { return C.caller_may_cancel() != 0 }
func (caller) Cancels() bool   { return C.caller_cancels() != 0 }

var codes = []struct {
	kind error
	code C.int
}{
	{foreign.ErrCancelled, C.VOLLEY_CANCELLED},
	{cabi.ErrStream, C.VOLLEY_STREAM}, {arrow.ErrIndex, C.VOLLEY_INDEX}, {arrow.ErrType, C.VOLLEY_TYPE},
	{arrow.ErrNotImplemented, C.VOLLEY_NOT_IMPLEMENTED}, {arrow.ErrInvalid, C.VOLLEY_INVALID}, {gpu.ErrDevice, C.VOLLEY_DEVICE},
}

// volleyServe is the only way into Go, so no panic gets past it.
//
//export volleyServe
func volleyServe(r *C.struct_Request, failure *C.VolleyError) (code C.int) {
	report := func(problem any) {
		if failure != nil {
			setText(failure.message[:], fmt.Sprint(problem))
		}
	}
	defer func() {
		if problem := recover(); problem != nil {
			report(fmt.Sprint("volley: internal fault: ", problem))
			code = C.VOLLEY_INTERNAL
		}
	}()
	result, err := serve(r)
	if err == nil {
		if result != nil {
			r.result = C.uintptr_t(cgo.NewHandle(result))
		}
		return C.VOLLEY_OK
	}
	report(err)
	for _, c := range codes {
		if errors.Is(err, c.kind) {
			return c.code
		}
	}
	return C.VOLLEY_INVALID
}

// setText stores as many whole characters as fit, and a terminator.
func setText(dst []C.char, text string) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), len(dst))
	bytes[copy(bytes, strings.ToValidUTF8(text[:min(len(text), len(dst)-1)], ""))] = 0
}

var errNull = fmt.Errorf("volley: %w: an argument is null", arrow.ErrInvalid)

func valueOf(data *C.VolleyData) *foreign.Value {
	return cgo.Handle(data.handle).Value().(*foreign.Value)
}

func itemsOf[T any](r *C.struct_Request) []T { return unsafe.Slice((*T)(r.items), r.count) }

// serve does the jobs that are not about one VolleyData.
func serve(r *C.struct_Request) (*foreign.Value, error) {
	if r.count > 0 && r.items == nil || r.parameter_count > 0 && r.parameters == nil {
		return nil, errNull
	}
	switch r.job {
	case C.IMPORT_ARRAY:
		return foreign.ImportArray(ctx, (*cabi.Schema)(r.schema), (*cabi.DeviceArray)(r.items))
	case C.IMPORT_STREAM:
		return foreign.ImportStream(ctx, (*cabi.DeviceStream)(r.items))
	case C.IMPORT_CHUNKS:
		return foreign.ImportChunks(ctx, (*cabi.DeviceStream)(r.items))
	case C.IMPORT_DLPACK:
		return foreign.Of(cabi.ImportTensor(ctx, (*cabi.Tensor)(r.items)))
	case C.BOOLEAN:
		return foreign.Literal(r.integer != 0), nil
	case C.INTEGER:
		return foreign.Literal(int64(r.integer)), nil
	case C.UNSIGNED_INTEGER:
		return foreign.Literal(uint64(r.integer)), nil
	case C.REAL:
		return foreign.Literal(float64(r.real)), nil
	case C.TEXT:
		return foreign.Literal(string(itemsOf[byte](r))), nil
	case C.TYPE:
		field, err := cabi.ImportField((*cabi.Schema)(r.schema))
		return foreign.Literal(field.Type), err
	case C.FUNCTIONS:
		text, err := functionsAsJSON()
		*(**C.char)(r.out) = text
		return nil, err
	case C.CALL, C.LIST:
		return call(r)
	}
	if r.data == nil {
		return nil, errNull
	}
	return serveData(r, valueOf(r.data))
}

var functionsAsJSON = sync.OnceValues(func() (*C.char, error) {
	text, err := json.Marshal(volley.Functions())
	return C.CString(string(text)), err
})

// flagSettings are what the flags of volley_call stand for.
var flagSettings = []struct {
	flag              C.uint
	function, setting string
}{{C.VOLLEY_KEEP_NULLS, "filter", "keep_nulls"}, {C.VOLLEY_ALLOW_ROUNDING, "cast", "round"}, {C.VOLLEY_NULL_ON_ERROR, "cast", "null"}}

// call does the jobs whose items are operands.
func call(r *C.struct_Request) (*foreign.Value, error) {
	name, operands := C.GoString(r.text), make([]*foreign.Value, r.count)
	for i, data := range itemsOf[*C.VolleyData](r) {
		if data == nil {
			return nil, errNull
		}
		operands[i] = valueOf(data)
	}
	if r.job == C.LIST {
		return foreign.List(ctx, operands)
	}
	for _, s := range flagSettings {
		if r.flags&s.flag != 0 && name == s.function {
			operands = append(operands, foreign.Literal(s.setting))
		}
	}
	return foreign.Call(ctx, name, operands)
}

func copyingOf(flags C.uint) foreign.Copying {
	switch {
	case flags&C.VOLLEY_COPY != 0:
		return foreign.CopyAlways
	case flags&C.VOLLEY_NO_COPY != 0:
		return foreign.CopyNever
	}
	return foreign.CopyIfNeeded
}

func serveData(r *C.struct_Request, v *foreign.Value) (_ *foreign.Value, err error) {
	if r.on_host != 0 && v.OnGPU() {
		return nil, fmt.Errorf("volley: %w: the data is on a GPU; use the device interface or DLPack, or to_host first", arrow.ErrInvalid)
	}
	switch r.job {
	case C.RELEASE:
		cgo.Handle(r.data.handle).Delete()
		v.Release()
	case C.DESCRIBE:
		info, out := v.Describe(), (*C.VolleyInfo)(r.out)
		out.rows, out.device_type, out.device_id = C.int64_t(info.Rows), C.int32_t(info.DeviceType), C.int32_t(info.DeviceNumber)
		setText(out._type[:], info.Type)
	case C.EXPORT_SCHEMA:
		err = v.ExportSchema((*cabi.Schema)(r.out))
	case C.EXPORT_ARRAY:
		err = v.ExportArray(ctx, (*cabi.DeviceArray)(r.out))
	case C.EXPORT_STREAM:
		err = v.ExportStream(ctx, (*cabi.DeviceStream)(r.out))
	case C.EXPORT_DLPACK:
		*(**cabi.Tensor)(r.out), err = v.ExportTensor(ctx, copyingOf(r.flags))
	case C.SCALAR:
		return v.Scalar(ctx)
	case C.PIPELINE:
		var query foreign.Query
		for _, stage := range itemsOf[C.VolleyStage](r) {
			query.Stages = append(query.Stages, foreign.Stage{Name: C.GoString(stage.name), Text: C.GoString(stage.text)})
		}
		for _, parameter := range unsafe.Slice(r.parameters, r.parameter_count) {
			if parameter.value == nil {
				return nil, errNull
			}
			query.Names, query.Values = append(query.Names, C.GoString(parameter.name)), append(query.Values, valueOf(parameter.value))
		}
		return v.Run(ctx, query, r.flags&C.VOLLEY_LAZY != 0)
	}
	return nil, err
}
