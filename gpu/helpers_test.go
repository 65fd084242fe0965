package gpu_test

import (
	"context"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

func must[T any](result T, err error) T { return sample.Must(result, err) }

var background = context.Background()

// A fixture is a test with a device. It checks that no memory of either kind leaks.
type fixture struct {
	*testing.T
	ctx    context.Context
	device *gpu.Device
}

func newFixture(t *testing.T) fixture {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	f := fixture{t, compute.WithAllocator(context.Background(), mem), sample.GPU(t)}
	t.Cleanup(func() {
		mem.AssertSize(t, 0)
		for _, d := range must(gpu.Devices()) {
			if leaked := d.Counters().BytesInUse; leaked != 0 {
				t.Errorf("%d bytes of device memory leaked", leaked)
			}
		}
	})
	return f
}

// keep releases d when the test ends.
func keep[T volley.Data](f fixture, d T) T {
	f.Cleanup(d.Release)
	return d
}

func (f fixture) upload(col volley.Column) *gpu.Array { return keep(f, must(gpu.Upload(f.ctx, col))) }

// holds checks that a column is on the device and has these rows.
func (f fixture) holds(got volley.Column, want arrow.Array) {
	f.Helper()
	downloaded := must(got.(*gpu.Array).Download(f.ctx))
	defer downloaded.Release()
	if !array.Equal(downloaded, want) {
		f.Fatalf("the device has %.200v, want %.200v", downloaded.String(), want.String())
	}
}

// counting returns 0, 1, 2 and so on, with every row null whose number divides by nullEvery, if that is not zero.
func counting(rows, nullEvery int) arrow.Array {
	builder := array.NewInt64Builder(memory.DefaultAllocator)
	for row := range rows {
		if nullEvery > 0 && row%nullEvery == 0 {
			builder.AppendNull()
		} else {
			builder.Append(int64(row))
		}
	}
	return builder.NewArray()
}

// during returns how the device's counters change while steps run.
func (f fixture) during(steps func()) gpu.Counters {
	before := f.device.Counters()
	steps()
	after := f.device.Counters()
	return gpu.Counters{
		BytesUploaded: after.BytesUploaded - before.BytesUploaded, BytesDownloaded: after.BytesDownloaded - before.BytesDownloaded,
		Launches: after.Launches - before.Launches, Waits: after.Waits - before.Waits,
		BytesInUse: after.BytesInUse - before.BytesInUse, BytesCached: after.BytesCached - before.BytesCached, Compilations: after.Compilations - before.Compilations,
	}
}
