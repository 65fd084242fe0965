package cabi

// #include "callbacks.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/cgo"
	"syscall"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/scan"
)

// ErrStream is wrapped by the failure of another library's stream.
var ErrStream = errors.New("the input stream failed")

// A Stream is a sequence of arrays or batches of one type, for one goroutine at a time.
type Stream struct {
	Field arrow.Field
	OnGPU bool
	// Next returns what [ImportArray] does, which the caller releases, and io.EOF at the end.
	Next func() (volley.Data, error)
	// Close ends the stream. It is called once.
	Close func()
}

type served struct {
	Stream
	ctx context.Context
}

func (s *served) Release() { s.Close() }

// ExportStream fills out with a stream, which its consumer then closes. The context
// lasts as long.
func ExportStream(ctx context.Context, stream Stream, out *DeviceStream) {
	place := C.ArrowDeviceType(C.ARROW_DEVICE_CPU)
	if stream.OnGPU {
		place = C.ARROW_DEVICE_CUDA
	}
	C.cabi_serve(out, (&hold{owned: &served{stream, ctx}}).handle(), place)
}

// serve runs a callback of an exported stream, and returns its error as text that C frees.
func serve(handle C.uintptr_t, callback func(*served) error) *C.char {
	err := func() (err error) {
		defer recovered(&err)
		return callback(cgo.Handle(handle).Value().(*hold).owned.(*served))
	}()
	if err == nil {
		return nil
	}
	return C.CString(err.Error())
}

//export cabiSchema
func cabiSchema(handle C.uintptr_t, out *C.struct_ArrowSchema) *C.char {
	return serve(handle, func(s *served) error { return ExportField(s.Field, (*Schema)(unsafe.Pointer(out))) })
}

//export cabiNext
func cabiNext(handle C.uintptr_t, out *C.struct_ArrowDeviceArray) *C.char {
	return serve(handle, func(s *served) error {
		next, err := s.Next()
		if scan.IsEnd(err) {
			return nil
		} else if err != nil {
			return err
		}
		defer next.Release()
		return ExportArray(s.ctx, next, out)
	})
}

// ImportStream takes a stream over, and reads its schema. The caller closes the result.
func ImportStream(ctx context.Context, in *DeviceStream) (_ Stream, err error) {
	if in == nil || in.release == nil {
		return Stream{}, invalid("the stream is null or released")
	}
	own := (*struct {
		stream DeviceStream
		schema C.struct_ArrowSchema
		next   DeviceArray
	})(C.calloc(1, C.sizeof_struct_ArrowDeviceArrayStream+C.sizeof_struct_ArrowSchema+C.sizeof_struct_ArrowDeviceArray))
	C.memcpy(unsafe.Pointer(&own.stream), unsafe.Pointer(in), C.sizeof_struct_ArrowDeviceArrayStream)
	in.release = nil
	failure := func(code C.int) error {
		if text := C.cabi_get_error(&own.stream); text != nil {
			return fmt.Errorf("volley: %w: %s", ErrStream, C.GoString(text))
		}
		return fmt.Errorf("volley: %w: %w", ErrStream, syscall.Errno(code))
	}

	s := Stream{OnGPU: own.stream.device_type == C.ARROW_DEVICE_CUDA || own.stream.device_type == C.ARROW_DEVICE_CUDA_MANAGED}
	s.Close = func() {
		C.cabi_release_stream(&own.stream)
		C.free(unsafe.Pointer(own))
	}
	if code := C.cabi_get_schema(&own.stream, &own.schema); code != 0 {
		err = failure(code)
	} else {
		s.Field, err = ImportField((*Schema)(unsafe.Pointer(&own.schema)))
	}
	if err != nil {
		s.Close()
		return Stream{}, err
	}
	read := func() (volley.Data, error) {
		C.memset(unsafe.Pointer(&own.next), 0, C.sizeof_struct_ArrowDeviceArray)
		switch code := C.cabi_get_next(&own.stream, &own.next); {
		case code != 0:
			return nil, failure(code)
		case own.next.array.release == nil:
			return nil, io.EOF
		case own.next.device_type != own.stream.device_type:
			C.cabi_release_array(&own.next.array)
			return nil, invalid("a stream of device type %d has an array of type %d", own.stream.device_type, own.next.device_type)
		}
		next, err := ImportArray(ctx, s.Field, &own.next)
		if _, isColumn := next.(volley.Column); isColumn && BatchSchema(s.Field) != nil {
			next.Release()
			return nil, invalid("a struct that is not nullable has null rows")
		}
		return next, err
	}
	var ended error // a producer need not survive a call after its last
	s.Next = func() (next volley.Data, _ error) {
		if ended == nil {
			next, ended = read()
		}
		return next, ended
	}
	return s, nil
}
