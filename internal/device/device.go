// Package device is the GPU runtime behind packages gpu and dispatch: devices,
// streams, memory, transfers and launches. Everything here is safe for concurrent
// use, except a Work.
package device

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/internal/driver"
)

// Device is one GPU. It is opened when it is first given work.
type Device struct {
	info driver.Info

	opening          sync.Mutex
	opened           atomic.Bool
	context          driver.Context
	compute, uploads *Stream

	memory  allocator
	staging staging

	modules    sync.Map // family to *module
	kernels    sync.Map // name to *kernel
	generated  kernelCache
	blockLimit atomic.Int64

	uploaded, downloaded, launches, waits, compilations atomic.Int64
}

// All returns the usable devices, or why there is none.
var All = sync.OnceValues(func() ([]*Device, error) {
	infos, err := driver.Devices()
	var devices []*Device
	for _, info := range infos {
		d := &Device{info: info}
		d.memory.init(d)
		d.staging.init(d)
		devices = append(devices, d)
	}
	return devices, err
})

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// open may be tried again after a failure, which can be a passing lack of memory.
func (d *Device) open() (err error) {
	if d.opened.Load() {
		return nil
	}
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.context == nil {
		context, err := d.info.Open()
		if err != nil {
			return err
		}
		d.context = context
	}
	for _, s := range []**Stream{&d.compute, &d.uploads} {
		if *s == nil && err == nil {
			*s, err = d.newStream()
		}
	}
	d.opened.Store(err == nil)
	return err
}

// Counters are a device's running totals.
type Counters struct {
	BytesUploaded, BytesDownloaded int64
	Launches                       int64 // of kernels
	Waits                          int64 // times that the host waited for results
	BytesInUse, BytesCached        int64 // device memory now
	Compilations                   int64 // of generated kernels
}

// Counters returns the device's totals.
func (d *Device) Counters() Counters {
	inUse, cached := d.memory.usage()
	return Counters{d.uploaded.Load(), d.downloaded.Load(), d.launches.Load(), d.waits.Load(), inUse, cached, d.compilations.Load()}
}

// A Choice is the device, and perhaps the stream, that a context asks for.
type Choice struct {
	Device *Device
	Stream *Stream
}

type choiceKey struct{}

// Choose returns a context that asks for a device.
func Choose(ctx context.Context, choice Choice) context.Context {
	return context.WithValue(ctx, choiceKey{}, choice)
}

// streamFor returns the stream on which to work with data on a device. If that is
// nil the context chooses, and by default the first.
func streamFor(ctx context.Context, d *Device) (*Stream, error) {
	choice, _ := ctx.Value(choiceKey{}).(Choice)
	if choice.Stream != nil && (d == nil || d == choice.Device) {
		return choice.Stream, nil
	}
	if d == nil {
		d = choice.Device
	}
	if d == nil {
		devices, err := All()
		if err != nil {
			return nil, err
		}
		d = devices[0]
	}
	return d.DefaultStream()
}
