package gpu_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

func TestWithNoDeviceEveryWayInSaysWhy(t *testing.T) {
	_, why := gpu.Devices()
	if why == nil {
		sample.NotApplicable(t, "there is a device")
	}
	values := counting(3, 0)
	for _, err := range []error{why, sample.ErrorOf(gpu.Upload(t.Context(), values)), sample.ErrorOf(gpu.Wrap(t.Context(), values.DataType(), 1, gpu.Pointers{}, nil))} {
		if !errors.Is(err, gpu.ErrNoDevice) {
			t.Errorf("got %v, want ErrNoDevice", err)
		}
	}
	if _, err := volley.Sum(volley.WithBackend(t.Context(), "cuda"), values); err == nil || !strings.Contains(err.Error(), "this machine has: go") {
		t.Errorf("forcing cuda gave %v", err)
	}
	if sum := must(volley.Sum(t.Context(), values)); sum.String() != "3" {
		t.Errorf("on the CPU the sum is %s", sum)
	}
}

func TestAChainOfCallsMakesNoHiddenCopy(t *testing.T) {
	f := newFixture(t)
	const rows = 50000
	host := counting(rows, 7)
	var values *gpu.Array
	if moved := f.during(func() { values = f.upload(host) }); moved.BytesUploaded != rows*8+rows/8 || moved.Waits != 0 {
		t.Fatalf("the upload did %+v", moved)
	}

	ctx, trace := volley.WithTrace(f.ctx)
	var mask, half volley.Column
	queued := f.during(func() {
		mask = keep(f, must(volley.And(ctx, keep(f, must(volley.Less(ctx, values, 100))), true)))
		half = keep(f, must(volley.Divide(ctx, keep(f, must(volley.Cast(ctx, values, arrow.PrimitiveTypes.Float64, volley.AllowRounding()))), 2)))
	})
	if queued.Waits != 0 || queued.BytesUploaded != 0 || queued.BytesDownloaded != 0 || queued.Launches != 5 {
		t.Errorf("operations that cannot fail did %+v", queued)
	}
	rest := f.during(func() {
		indices := keep(f, must(volley.Filter(ctx, values, mask)))
		if sum := must(volley.Sum(ctx, keep(f, must(volley.Take(ctx, half, indices))))); sum.String() != "2107.5" {
			t.Errorf("the sum is %s", sum)
		}
	})
	if rest.BytesUploaded != 0 || rest.BytesDownloaded > 64 || rest.Waits > 4 {
		t.Errorf("filter, take and sum did %+v", rest)
	}
	if used := trace.Kernels(); !slices.Contains(used, dispatch.Kernel{Name: "filter_64", Backend: "cuda"}) ||
		slices.ContainsFunc(used, func(k dispatch.Kernel) bool { return k.Backend != "cuda" }) {
		t.Errorf("the kernels were %v", used)
	}
}

func TestMixedOperandsMoveOnlyWhatTheyMust(t *testing.T) {
	f := newFixture(t)
	host := counting(800, 0)
	resident := f.upload(host)
	if moved := f.during(func() {
		f.holds(keep(f, must(volley.Add(f.ctx, host, resident))), must(volley.Multiply(t.Context(), host, 2)).(arrow.Array))
	}); moved.BytesUploaded != 6400 {
		t.Errorf("adding a host column did %+v", moved)
	}
	mask := keep(f, must(volley.Less(f.ctx, resident, 5)))
	if moved := f.during(func() {
		if kept := keep(f, must(volley.Filter(f.ctx, host, mask))); !array.Equal(kept, counting(5, 0)) {
			t.Errorf("the filter gave %v", kept)
		}
	}); moved.BytesUploaded != 0 || moved.BytesDownloaded != 100 {
		t.Errorf("filtering host data by a device mask did %+v", moved)
	}
}

func TestHostOperandsGoToTheDeviceOnlyWhenForced(t *testing.T) {
	f := newFixture(t)
	host := counting(800, 0)
	for backend, want := range map[volley.Backend]int64{"go": 0, "cuda": 6400} {
		if moved := f.during(func() { _ = keep(f, must(volley.Add(volley.WithBackend(f.ctx, backend), host, 1))).(arrow.Array) }); moved.BytesUploaded != want {
			t.Errorf("on %s: %+v", backend, moved)
		}
	}
}

func TestTransfersLongerThanAllTheStagingMemory(t *testing.T) {
	f := newFixture(t)
	whole := counting(sample.Rounds(9_000_001), 1000)
	cuts := []int64{0, 3, 3, 600001, int64(whole.Len())}
	var chunks []arrow.Array
	for i := range cuts[1:] {
		chunks = append(chunks, array.NewSlice(whole, cuts[i], cuts[i+1]))
	}
	resident := f.upload(arrow.NewChunked(whole.DataType(), chunks))
	f.holds(resident, whole)
	f.holds(keep(f, must(resident.Slice(5, whole.Len()-1))), array.NewSlice(whole, 5, int64(whole.Len())-1))
}

func TestSlicesShareMemoryAndOutliveTheirParent(t *testing.T) {
	f := newFixture(t)
	host := counting(1000, 3)
	whole := must(gpu.Upload(f.ctx, host))
	var slice *gpu.Array
	if did := f.during(func() { slice = keep(f, must(whole.Slice(10, 20))) }); did != (gpu.Counters{}) {
		t.Errorf("slicing did %+v", did)
	}
	if !errors.Is(sample.ErrorOf(whole.Slice(5, 1001)), arrow.ErrIndex) {
		t.Error("a slice may pass the end")
	}
	whole.Release()
	f.upload(counting(1000, 2)) // would take the memory, if it were free
	if f.holds(slice, array.NewSlice(host, 10, 20)); slice.NullN() != 3 {
		t.Errorf("the slice has %d nulls", slice.NullN())
	}
	for _, err := range []error{sample.ErrorOf(volley.Sum(f.ctx, whole)), sample.ErrorOf(whole.Download(f.ctx)), sample.ErrorOf(whole.Slice(0, 1))} {
		if !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("using a released array gave %v", err)
		}
	}
}

func TestBatches(t *testing.T) {
	f := newFixture(t)
	ids := counting(300, 0)
	flags := must(volley.Greater(t.Context(), counting(300, 4), 100)).(arrow.Array)
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: ids.DataType()}, {Name: "flag", Type: flags.DataType(), Nullable: true}}, nil)
	host := array.NewRecordBatch(schema, []arrow.Array{ids, flags}, 290)

	for _, source := range []volley.Data{host, array.NewTableFromRecords(schema, []arrow.RecordBatch{host.NewSlice(0, 70), host.NewSlice(70, 290)})} {
		batch := keep(f, must(keep(f, must(gpu.UploadBatch(f.ctx, source))).Slice(3, 290)))
		kept := keep(f, must(volley.Filter(f.ctx, batch, batch.Column(1))))
		got := keep(f, must(keep(f, must(volley.Take(f.ctx, kept, counting(50, 9)))).Download(f.ctx)))

		want := host.NewSlice(3, 290)
		want = must(volley.Take(t.Context(), must(volley.Filter(t.Context(), want, want.Column(1))), counting(50, 9)))
		if !array.RecordEqual(got, want) || kept.Schema() != schema {
			t.Fatalf("got %v, want %v", got, want)
		}
	}

	text := array.MakeArrayOfNull(memory.DefaultAllocator, arrow.ListOf(arrow.BinaryTypes.String), 300)
	withText := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{schema.Field(0), {Name: "name", Type: text.DataType()}}, nil), []arrow.Array{ids, text}, 300)
	if _, err := gpu.UploadBatch(f.ctx, withText); !errors.Is(err, arrow.ErrNotImplemented) || !strings.Contains(err.Error(), `"name"`) {
		t.Errorf("uploading lists gave %v", err)
	}
	if _, err := gpu.NewBatch(schema, []*gpu.Array{f.upload(ids), f.upload(ids)}, 300); !errors.Is(err, arrow.ErrInvalid) {
		t.Errorf("a column of the wrong type gave %v", err)
	}
}

func TestPointersOutAndIn(t *testing.T) {
	f := newFixture(t)
	host := counting(1000, 3)
	owner := keep(f, must(volley.Add(f.ctx, f.upload(host), 0))).(*gpu.Array)
	p := must(owner.Pointers(f.ctx))

	// Row 8 on: the bitmap's address is odd, and the values' is not a multiple of 16 at offset 1.
	releases := 0
	inside := gpu.Pointers{Values: p.Values + 64, Validity: p.Validity + 1, Offset: 1}
	wrapped := must(gpu.Wrap(f.ctx, host.DataType(), 900, inside, func() { releases++ }))
	doubled := keep(f, must(volley.Cast(f.ctx, wrapped, arrow.PrimitiveTypes.Float64, volley.AllowRounding())))
	if wrapped.Release(); releases != 1 {
		t.Errorf("release was called %d times", releases)
	}
	f.holds(doubled, must(volley.Cast(t.Context(), array.NewSlice(host, 9, 909), arrow.PrimitiveTypes.Float64)).(arrow.Array))

	for name, bad := range map[string]gpu.Pointers{
		"null": {}, "host": {Values: 4096}, "too short": {Values: p.Values, Offset: 1 << 27}, "unaligned": {Values: p.Values + 4},
		"short validity": {Values: p.Values, Validity: 4096}, "negative": {Values: p.Values, Offset: -1},
	} {
		if _, err := gpu.Wrap(f.ctx, host.DataType(), 900, bad, func() { t.Error("release was called") }); !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("wrapping a %s pointer gave %v", name, err)
		}
	}
}

func TestMemoryIsCachedWithinItsLimit(t *testing.T) {
	f := newFixture(t)
	defer f.device.SetCacheLimit(f.device.Memory() / 4)
	f.device.SetCacheLimit(0)
	f.device.SetCacheLimit(20000)
	address := func(rows int) uintptr {
		a := must(gpu.Upload(f.ctx, counting(rows, 0)))
		defer a.Release()
		return must(a.Pointers(f.ctx)).Values
	}
	if first := address(1000); f.device.Counters().BytesCached != 8192 || address(990) != first {
		t.Errorf("memory was not reused: %+v", f.device.Counters())
	}
	for rows := 100; rows < 5000; rows += 300 {
		if address(rows); f.device.Counters().BytesCached > 20000 {
			t.Fatalf("the cache passed its limit: %+v", f.device.Counters())
		}
	}
}

func TestAForgottenArrayIsCollected(t *testing.T) {
	f := newFixture(t)
	must(gpu.Upload(f.ctx, counting(1000, 0)))
	for tries := 0; f.device.Counters().BytesInUse != 0 && tries < 1000; tries++ {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
	if f.device.Counters().BytesInUse != 0 {
		t.Error("the array's memory did not come back")
	}
}
