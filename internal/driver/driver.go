// Package driver is the only code that calls the CUDA driver. With the tag cuda it
// goes through gorgonia.org/cu; without it, there are no devices. Every method may
// be called from any goroutine.
package driver

import (
	"errors"
	"fmt"
	"time"
)

// The errors. Every error from this package is an ErrDevice.
var (
	ErrDevice      = errors.New("gpu")
	ErrNoDevice    = fmt.Errorf("%w: no device", ErrDevice)
	ErrOutOfMemory = fmt.Errorf("%w: out of memory", ErrDevice)
)

// Info describes a device that can run Volley's kernels.
type Info struct {
	Number          int // in the driver's order
	Name            string
	Bytes           int64
	Multiprocessors int
	// Open starts using the device's primary context, which CUDA's runtime, and so
	// PyTorch and CuPy, use too.
	Open func() (Context, error)
}

// A Context is an open device.
type Context interface {
	Alloc(size int) (uintptr, error)
	Free(address uintptr) error
	// Extent returns the bytes from an address to the end of its allocation, which
	// must be on this device.
	Extent(address uintptr) (int, error)
	AllocPinned(size int) ([]byte, error)
	FreePinned([]byte) error
	NewStream() (Stream, error)
	NewEvent(timed bool) (Event, error)
	// ForeignEvent is another library's CUevent, which that library destroys.
	ForeignEvent(handle uintptr) Event
	// Synchronize waits for every stream of the context, other libraries' too.
	Synchronize() error
	// Load compiles PTX, and returns the compiler's notes. An error holds its complaints.
	Load(ptx string) (m Module, log string, err error)
}

// A Module is loaded PTX.
type Module interface {
	// Function also returns how many blocks of that many threads one multiprocessor holds.
	Function(name string, threads int) (f Function, resident int, err error)
	// Unload frees a module, all of whose launches have run.
	Unload() error
}

// A Function is a kernel of a Module.
type Function any

// A Stream runs work in order. Host memory given to it is pinned, and stays in use
// until the work has run.
type Stream interface {
	Upload(dst uintptr, src []byte) error
	Download(dst []byte, src uintptr) error
	Copy(dst, src uintptr, size int) error
	Fill(dst uintptr, value byte, size int) error
	Launch(f Function, blocks, threads int, arguments []uint64) error
	Record(Event) error
	Wait(Event) error
	Synchronize() error
	Handle() uintptr
	Destroy() error
}

// An Event marks a point in a stream. It may be destroyed before it is reached.
type Event interface {
	Synchronize() error
	Since(start Event) (time.Duration, error)
	Handle() uintptr
	Destroy() error
}
