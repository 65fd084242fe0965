//go:build cuda && cgo && linux

package driver

/*
#cgo LDFLAGS: -L${SRCDIR} -ldl -lpthread
#include <cuda.h>
#include <stdlib.h>
const char *volley_load_problem(void);

// cu's form of this call hides the logs' addresses from the collector.
static CUresult load_module(CUmodule *module, const char *ptx, char *notes, char *errors, size_t size) {
  CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_LOG_VERBOSE};
  void *values[] = {notes, (void *)size, errors, (void *)size, (void *)1};
  return cuModuleLoadDataEx(module, ptx, sizeof options / sizeof *options, options, values);
}

// cu's form stores pointers over whatever malloc returns. The collector's write barrier
// takes those stale bytes for pointers, and crashes if they point into Go's heap.
static CUresult launch(CUfunction function, unsigned blocks, unsigned threads, CUstream stream, cuuint64_t *arguments, size_t count) {
  void *addresses[count + 1];
  for (size_t i = 0; i < count; i++) addresses[i] = &arguments[i];
  return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, addresses, NULL);
}
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"gorgonia.org/cu"
)

// Built reports whether this program can use a GPU at all.
const Built = true

// What the committed PTX needs.
const (
	leastDriver     = 12000
	leastCapability = 75
)

// Devices lists the usable devices. If there is none, the error says why.
func Devices() ([]Info, error) {
	if problem := C.GoString(C.volley_load_problem()); problem != "" {
		return nil, fmt.Errorf("%w: the NVIDIA driver did not load: %s", ErrNoDevice, problem)
	}
	count, err := cu.NumDevices()
	if err != nil {
		return nil, fmt.Errorf("%w: the NVIDIA driver reports %w", ErrNoDevice, err)
	}
	if version := cu.Version(); version < leastDriver {
		return nil, fmt.Errorf("%w: the NVIDIA driver is for CUDA %d.%d, and Volley needs 12", ErrNoDevice, version/1000, version%1000/10)
	}
	var infos []Info
	why := errors.New("the NVIDIA driver lists none")
	for index := range count {
		if info, err := describe(index); err == nil {
			infos = append(infos, info)
		} else {
			why = err
		}
	}
	if len(infos) == 0 {
		return nil, fmt.Errorf("%w: %w", ErrNoDevice, why)
	}
	return infos, nil
}

func describe(index int) (Info, error) {
	device, err := cu.GetDevice(index)
	if err != nil {
		return Info{}, err
	}
	name, nameErr := device.Name()
	bytes, bytesErr := device.TotalMem()
	attributes, err := device.Attributes(cu.MultiprocessorCount, cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor)
	if err = cmp.Or(nameErr, bytesErr, err); err != nil {
		return Info{}, err
	}
	if major, minor := attributes[1], attributes[2]; 10*major+minor < leastCapability {
		return Info{}, fmt.Errorf("%s has compute capability %d.%d, and Volley needs 7.5", name, major, minor)
	}
	return Info{index, name, bytes, attributes[0], func() (Context, error) {
		primary, err := device.RetainPrimaryCtx()
		return &context{primary, index}, failed("opening "+name, err)
	}}, nil
}

func failed(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cu.OutOfMemory):
		return fmt.Errorf("%w: %s", ErrOutOfMemory, action)
	}
	return fmt.Errorf("%w: %s: %w", ErrDevice, action, err)
}

// result is cu's error handling, for the calls that cu lacks.
func result(code C.CUresult) error {
	switch code {
	case C.CUDA_SUCCESS:
		return nil
	case C.CUDA_ERROR_OUT_OF_MEMORY:
		return cu.OutOfMemory
	}
	return fmt.Errorf("CUDA error %d", int(code))
}

type context struct {
	primary cu.CUContext
	index   int
}

// do makes driver calls. They act on the thread's current context, so it holds the
// thread, and afterwards restores what the program had there.
func (c *context) do(action string, calls func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(c.primary); err != nil {
		return failed(action, err)
	}
	err := calls()
	_, popErr := cu.PopCurrentCtx()
	return failed(action, cmp.Or(err, popErr))
}

func (c *context) Alloc(size int) (uintptr, error) {
	var address cu.DevicePtr
	err := c.do(fmt.Sprintf("allocating %d bytes", size), func() (err error) {
		address, err = cu.MemAlloc(int64(size))
		return err
	})
	return uintptr(address), err
}

func (c *context) Free(address uintptr) error {
	return c.do("freeing memory", func() error { return cu.MemFree(cu.DevicePtr(address)) })
}

func (c *context) Extent(address uintptr) (bytes int, err error) {
	err = c.do(fmt.Sprintf("looking up address %#x", address), func() error {
		var owner C.int
		if err := result(C.cuPointerGetAttribute(unsafe.Pointer(&owner), C.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, C.CUdeviceptr(address))); err != nil {
			return err
		}
		if int(owner) != c.index {
			return fmt.Errorf("it is on CUDA device %d, not %d", int(owner), c.index)
		}
		size, base, err := cu.DevicePtr(address).AddressRange()
		bytes = int(size) - int(address-uintptr(base))
		return err
	})
	return bytes, err
}

func (c *context) AllocPinned(size int) ([]byte, error) {
	var host unsafe.Pointer
	if err := c.do("allocating pinned memory", func() error { return result(C.cuMemHostAlloc(&host, C.size_t(size), 0)) }); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(host), size), nil
}

func (c *context) FreePinned(host []byte) error {
	return c.do("freeing pinned memory", func() error { return cu.MemFreeHost(unsafe.Pointer(&host[0])) })
}

type module struct {
	*context
	handle cu.Module
}

// Load relies on a cu.Module holding nothing but its CUmodule.
func (c *context) Load(ptx string) (_ Module, log string, err error) {
	const logBytes = 64 << 10
	text, notes, problems := C.CString(ptx), make([]C.char, logBytes), make([]C.char, logBytes)
	defer C.free(unsafe.Pointer(text))
	var handle C.CUmodule
	err = c.do("compiling kernels", func() error { return result(C.load_module(&handle, text, &notes[0], &problems[0], logBytes)) })
	if problem := strings.TrimSpace(C.GoString(&problems[0])); err != nil && problem != "" {
		err = fmt.Errorf("%w: %s", err, problem)
	}
	return &module{c, *(*cu.Module)(unsafe.Pointer(&handle))}, strings.TrimSpace(C.GoString(&notes[0])), err
}

func (m *module) Function(name string, threads int) (f Function, resident int, err error) {
	err = m.do("loading kernel "+name, func() error {
		function, err := m.handle.Function(name)
		if f = function; err == nil {
			resident, err = function.MaxActiveBlocksPerMultiProcessor(threads, 0)
		}
		return err
	})
	return f, resident, err
}

func (m *module) Unload() error { return m.do("unloading kernels", m.handle.Unload) }

type stream struct {
	*context
	handle cu.Stream
}

func (c *context) NewStream() (Stream, error) {
	s := &stream{context: c}
	return s, c.do("creating a stream", func() (err error) {
		s.handle, err = cu.MakeStream(cu.NonBlocking)
		return err
	})
}

func (s *stream) Upload(dst uintptr, src []byte) error {
	return s.do("uploading", func() error {
		return cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), s.handle)
	})
}

func (s *stream) Download(dst []byte, src uintptr) error {
	return s.do("downloading", func() error {
		return cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), s.handle)
	})
}

func (s *stream) Copy(dst, src uintptr, size int) error {
	return s.do("copying", func() error { return cu.MemcpyDtoDAsync(cu.DevicePtr(dst), cu.DevicePtr(src), int64(size), s.handle) })
}

func (s *stream) Fill(dst uintptr, value byte, size int) error {
	return s.do("filling memory", func() error { return cu.MemsetD8Async(cu.DevicePtr(dst), value, int64(size), s.handle) })
}

// Launch relies on a cu.Function holding nothing but its CUfunction.
func (s *stream) Launch(f Function, blocks, threads int, arguments []uint64) error {
	function := f.(cu.Function)
	return s.do("launching a kernel", func() error {
		return result(C.launch(*(*C.CUfunction)(unsafe.Pointer(&function)), C.unsigned(blocks), C.unsigned(threads), C.CUstream(unsafe.Pointer(s.handle.C())),
			(*C.cuuint64_t)(unsafe.Pointer(unsafe.SliceData(arguments))), C.size_t(len(arguments))))
	})
}

func (s *stream) Record(e Event) error {
	return s.do("recording an event", func() error { return e.(*event).handle.Record(s.handle) })
}

func (s *stream) Wait(e Event) error {
	return s.do("ordering streams", func() error { return s.handle.Wait(e.(*event).handle, 0) })
}

func (s *stream) Synchronize() error { return s.do("waiting for a stream", s.handle.Synchronize) }

func (s *stream) Handle() uintptr { return uintptr(unsafe.Pointer(s.handle.C())) }

func (s *stream) Destroy() error { return s.do("destroying a stream", s.handle.Destroy) }

type event struct {
	*context
	handle cu.Event
}

func (c *context) NewEvent(timed bool) (Event, error) {
	e, flags := &event{context: c}, cu.DisableTiming
	if timed {
		flags = cu.DefaultEvent
	}
	return e, c.do("creating an event", func() (err error) {
		e.handle, err = cu.MakeEvent(flags)
		return err
	})
}

// ForeignEvent and Handle rely on a cu.Event holding nothing but its CUevent.
func (c *context) ForeignEvent(handle uintptr) Event {
	return &event{c, *(*cu.Event)(unsafe.Pointer(&handle))}
}

func (e *event) Handle() uintptr { return *(*uintptr)(unsafe.Pointer(&e.handle)) }

func (c *context) Synchronize() error { return c.do("waiting for the device", cu.Synchronize) }

func (e *event) Synchronize() error { return e.do("waiting for an event", e.handle.Synchronize) }

func (e *event) Since(start Event) (time.Duration, error) {
	var milliseconds float64
	err := e.do("timing events", func() (err error) {
		milliseconds, err = start.(*event).handle.Elapsed(e.handle)
		return err
	})
	return time.Duration(milliseconds * float64(time.Millisecond)), err
}

func (e *event) Destroy() error {
	return e.do("destroying an event", func() error { return cu.DestroyEvent(&e.handle) })
}
