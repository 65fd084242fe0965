// Package device is the GPU runtime behind packages gpu and dispatch: devices,
// streams, memory, transfers and launches. Everything here is safe for concurrent
// use, except a Work.
package device

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/gpu/cuda"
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

	loading sync.Mutex
	modules map[string]module
	kernels sync.Map // name to *kernel

	uploaded, downloaded, launches, waits atomic.Int64
}

// All returns the usable devices, or why there is none.
var All = sync.OnceValues(func() ([]*Device, error) {
	infos, err := driver.Devices()
	var devices []*Device
	for _, info := range infos {
		d := &Device{info: info, modules: map[string]module{}}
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
}

// Counters returns the device's totals.
func (d *Device) Counters() Counters {
	inUse, cached := d.memory.usage()
	return Counters{d.uploaded.Load(), d.downloaded.Load(), d.launches.Load(), d.waits.Load(), inUse, cached}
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

// Threads is the size of every block, as in the kernels' sources.
const Threads = 256

type module struct {
	driver.Module
	ptx string
}

type kernel struct {
	function   driver.Function
	parameters int
	resident   int // blocks that the whole device holds at once
}

// kernel loads a kernel's family when it is first needed.
func (d *Device) kernel(family, name string) (*kernel, error) {
	if k, ok := d.kernels.Load(name); ok {
		return k.(*kernel), nil
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	m, ok := d.modules[family]
	if !ok {
		var err error
		if m.ptx, err = cuda.PTX(family); err == nil {
			m.Module, err = d.context.Load(m.ptx)
		}
		if err != nil {
			return nil, fmt.Errorf("family %s: %w", family, err)
		}
		d.modules[family] = m
	}
	function, resident, err := m.Function(name, Threads)
	if err != nil {
		return nil, err
	}
	_, entry, _ := strings.Cut(m.ptx, ".entry "+name+"(")
	parameters, _, _ := strings.Cut(entry, ")")
	k := &kernel{function, strings.Count(parameters, ".param"), max(resident, 1) * d.info.Multiprocessors}
	d.kernels.Store(name, k)
	return k, nil
}
