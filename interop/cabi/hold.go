package cabi

// #include "callbacks.h"
import "C"

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/volley/volley/internal/device"
)

// The C structs. Keep them in C memory, or zeroed.
type (
	Schema       = cdata.CArrowSchema
	DeviceArray  = C.struct_ArrowDeviceArray
	DeviceStream = C.struct_ArrowDeviceArrayStream
	Tensor       = C.struct_DLManagedTensorVersioned
)

// A hold keeps alive what one exported struct points to.
type hold struct {
	owned  interface{ Release() }
	pins   runtime.Pinner
	device *device.Device // that has the memory, if any
	event  *device.Event
}

func (h *hold) handle() C.uintptr_t { return C.uintptr_t(cgo.NewHandle(h)) }

// pin returns the address of memory that then stays where it is.
func (h *hold) pin(bytes []byte) uintptr {
	if len(bytes) == 0 {
		return uintptr(unsafe.Pointer(&C.cabi_zeros))
	}
	h.pins.Pin(&bytes[0]) // which ignores memory that is not Go's
	return uintptr(unsafe.Pointer(&bytes[0]))
}

//export cabiDrop
func cabiDrop(handle C.uintptr_t) {
	defer func() { _ = recover() }() // a release has no way to fail
	h := cgo.Handle(handle).Value().(*hold)
	cgo.Handle(handle).Delete()
	h.pins.Unpin()
	if h.device != nil {
		// Consumers release memory that their kernels have yet to read, and Volley would reuse it.
		_ = h.device.Quiesce() // after a fault, nothing runs
	}
	h.owned.Release()
}

// recovered turns a panic over a producer's malformed struct into an error.
func recovered(err *error) {
	if problem := recover(); problem != nil {
		*err = invalid("%v", problem)
	}
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("volley: %w: %s", arrow.ErrInvalid, fmt.Sprintf(format, args...))
}

// addressesOf returns an array's buffers as numbers, since a device's are not pointers to Go.
func addressesOf(a *C.struct_ArrowArray) []uintptr {
	return unsafe.Slice((*uintptr)(unsafe.Pointer(a.buffers)), a.n_buffers)
}

func childrenOf(a *C.struct_ArrowArray) []*C.struct_ArrowArray {
	return unsafe.Slice(a.children, a.n_children)
}
