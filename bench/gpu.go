package bench

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
)

// VolleyGPU returns Volley on inputs that are already on a device. Each call
// waits for the device, and leaves its result there.
func VolleyGPU(device *gpu.Device) Contestant { return residentContestant{device} }

type residentContestant struct{ device *gpu.Device }

func (residentContestant) Name() string { return "volley-cuda" }

func (r residentContestant) Prepare(ctx context.Context, in Input) (entry *Entry, err error) {
	ctx = gpu.WithDevice(ctx, r.device)
	stream, err := r.device.DefaultStream()
	if err != nil {
		return nil, err
	}
	if in.Query != nil {
		return prepareResidentQuery(ctx, in.Query, stream)
	}
	var resident [2]volley.Column
	release := func() {
		for _, col := range resident {
			if col != nil {
				col.Release()
			}
		}
	}
	for i, host := range []arrow.Array{in.Values, in.Other} {
		if host != nil {
			uploaded, err := uploadAtOffset(ctx, host, in.Shape)
			if err != nil {
				release()
				return nil, err
			}
			resident[i] = uploaded
		}
	}
	entry, err = prepareVolley(ctx, func(ctx context.Context) Call {
		call := volleyCall(ctx, in, resident[0], resident[1])
		return func() (any, error) {
			result, err := call()
			return result, cmp.Or(err, stream.Synchronize())
		}
	})
	if err != nil {
		release()
		return nil, err
	}
	entry.Close = release
	return entry, nil
}

// uploadAtOffset slices on the device, since an upload aligns whatever it is given.
func uploadAtOffset(ctx context.Context, host arrow.Array, shape Shape) (*gpu.Array, error) {
	longer, err := gpu.Upload(ctx, shape.padded(host))
	if err != nil {
		return nil, err
	}
	defer longer.Release()
	return longer.Slice(longer.Len()-host.Len(), longer.Len())
}

// prepareResidentQuery gives an entry whose calls bring their answer down.
func prepareResidentQuery(ctx context.Context, q *Query, stream *gpu.Stream) (*Entry, error) {
	batches, err := uploadInBatches(ctx, q.Table, max(q.batches, 1))
	if err != nil {
		return nil, err
	}
	var entry *Entry
	if err = stream.Synchronize(); err == nil { // or the first call's time would have the end of the upload
		entry, err = prepareVolley(ctx, func(ctx context.Context) Call { return queryCall(ctx, q, batches) })
	}
	if err != nil {
		batches.Release()
		return nil, err
	}
	entry.Close = batches.Release
	return entry, nil
}

func uploadInBatches(ctx context.Context, table arrow.RecordBatch, count int) (batches gpu.Batches, err error) {
	rows := table.NumRows()
	for i := range int64(count) {
		part := table.NewSlice(rows*i/int64(count), rows*(i+1)/int64(count))
		batch, err := gpu.UploadBatch(ctx, part)
		if part.Release(); err != nil {
			batches.Release()
			return nil, err
		}
		batches = append(batches, batch)
	}
	return batches, nil
}
