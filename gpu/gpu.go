// Package gpu keeps Arrow arrays in the memory of an NVIDIA GPU.
//
// [Upload] a column once, pass the [Array] to the functions of package volley, and
// [Array.Download] only what you need: results stay on the device. Operations are
// queued, and wait only when they must return something that the device knows,
// such as a sum, a filter's length or an overflow. So a device fault can surface
// in a later call; it is always an error that wraps [ErrDevice].
//
// GPUs need a Linux build with cgo and the tag cuda. In any other build, and on a
// machine with no driver or device, this package compiles and reports [ErrNoDevice].
// Everything in it is safe for concurrent use.
package gpu

import (
	"context"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/driver"
)

var (
	// ErrDevice is wrapped by every fault of a GPU or its driver.
	ErrDevice = driver.ErrDevice
	// ErrNoDevice is the ErrDevice for a build or a machine with no usable GPU.
	ErrNoDevice = driver.ErrNoDevice
	// ErrOutOfMemory is the ErrDevice for a lack of device or pinned memory.
	ErrOutOfMemory = driver.ErrOutOfMemory
)

// Device is one GPU.
type Device device.Device

func (d *Device) inner() *device.Device { return (*device.Device)(d) }

// Devices returns the usable GPUs, in the driver's order. If there is none, the
// error wraps [ErrNoDevice] and says why.
func Devices() ([]*Device, error) {
	all, err := device.All()
	devices := make([]*Device, len(all))
	for i, d := range all {
		devices[i] = (*Device)(d)
	}
	return devices, err
}

// WithDevice chooses where calls with the returned context put host data; the
// default is the first device. Operations on device arrays run where those are.
func WithDevice(ctx context.Context, d *Device) context.Context {
	return device.Choose(ctx, device.Choice{Device: d.inner()})
}

// Name returns the device's model.
func (d *Device) Name() string { return d.inner().Info().Name }

// Memory returns the device's memory in bytes.
func (d *Device) Memory() int64 { return d.inner().Info().Bytes }

// Counters are a device's running totals: BytesUploaded, BytesDownloaded, kernel
// Launches, and the host's Waits for results. BytesInUse and BytesCached are the
// device memory that Volley holds now.
type Counters = device.Counters

// Counters returns the totals of all goroutines. Their change over a chain of
// calls shows whether it made a copy.
func (d *Device) Counters() Counters { return d.inner().Counters() }

// SetCacheLimit bounds the released device memory that is kept for reuse, and
// frees any excess. The default is a quarter of the device's memory and, until the
// first call of this, one larger block besides.
func (d *Device) SetCacheLimit(bytes int64) { d.inner().SetCacheLimit(bytes) }

// Rates are measured bytes per second: Copy within the device, counting bytes
// read plus written; PinnedUpload, one plain copy from pinned memory; and Upload
// and Download, as arrays go.
type Rates = device.Rates

// Measure times transfers of the given number of bytes.
func (d *Device) Measure(ctx context.Context, bytes int) (Rates, error) {
	return device.Do(ctx, d.inner(), func(w *device.Work) (Rates, error) { return w.Measure(bytes) })
}
