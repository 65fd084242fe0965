package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	"github.com/volley/volley/pipeline"
)

// control is the most that a run moves besides data: its programs go up, and counts come down.
const control = 2048

func moved(d *gpu.Device, work func()) gpu.Counters {
	before := d.Counters()
	work()
	after := d.Counters()
	return gpu.Counters{
		BytesUploaded: after.BytesUploaded - before.BytesUploaded, BytesDownloaded: after.BytesDownloaded - before.BytesDownloaded,
		Launches: after.Launches - before.Launches, Waits: after.Waits - before.Waits,
	}
}

// route lists each step's backend, with the transfers.
func route(ctx context.Context, p *pipeline.Pipeline) string {
	var places []string
	for _, step := range must(p.Explain(ctx)).Steps {
		switch {
		case step.IsTransfer:
			places = append(places, step.Stages[0])
		case step.Backend == dispatch.CUDA:
			places = append(places, "gpu")
		default:
			places = append(places, "cpu")
		}
	}
	return strings.Join(places, " > ")
}

func TestOnlyNeededColumnsGoUpAndOnlyTheResultComesDown(t *testing.T) {
	d, ctx, batch := sample.GPU(t), volley.WithBackend(checked(t), dispatch.CUDA), wide()
	p := pipeline.From(batch).Filter(parse("k < 2")).Select(list("k, y: x*2")...).GroupBy(parse("k")).Aggregate(parse("m: max(y)")).Filter(parse("m > 0"))
	if got := route(ctx, p); got != "cpu > upload k, x > gpu > gpu > download k, m" {
		t.Errorf("the route is %s", got)
	}
	c := moved(d, func() { gives(t, ctx, p, "k: 0 1; m: 131060 131061") })
	if extra := c.BytesUploaded - 16*batch.NumRows(); extra < 0 || extra > control || c.BytesDownloaded > 128 {
		t.Errorf("moved %+v", c)
	}
}

func TestResidentDataStaysOnTheDevice(t *testing.T) {
	d, ctx := sample.GPU(t), checked(t)
	resident := must(gpu.UploadBatch(ctx, wide()))
	defer resident.Release()
	from := pipeline.From(resident).Filter(parse("k == 3 && x > 10"))

	ctx, trace := volley.WithTrace(ctx)
	c := moved(d, func() {
		gives(t, ctx, from.Select(parse("y: x*2")).Aggregate(list("min(y), count()")...), "min(y): 23; count(): 6553")
	})
	if used := fmt.Sprint(trace.Kernels()); c.BytesUploaded != 0 || c.BytesDownloaded > 32 || c.Launches != 2 || c.Waits != 1 || used != "[totals@cuda results@cuda]" {
		t.Errorf("moved %+v with %s; want one pass over the rows, one kernel for the results, and one wait", c, used)
	}

	for want, p := range map[string]*pipeline.Pipeline{
		"s: 3 3; y: 24 44":           from.Select(list("s, y: n+1")...).Limit(2),
		"n: 63 23":                   from.Select(parse("n")).Take(batchOf("i int8", "[2, 0]").Column(0)),
		"n: _":                       from.Filter(parse("n < 0")).Select(parse("n")).Take(batchOf("i int8", "[null]").Column(0)),
		"e: 3; k: 3; mean(n): 65543": from.GroupBy(list("e, k")...).Aggregate(parse("mean(n)")),
	} {
		var results []*gpu.Batch
		c := moved(d, func() { results = must(p.CollectOnGPU(ctx)) })
		if c.BytesUploaded > control || c.BytesDownloaded > 256 || len(results) != 1 || strings.Contains(route(ctx, p), "load") {
			t.Errorf("%s: moved %+v along %s, for %d batches", want, c, route(ctx, p), len(results))
		}
		gives(t, ctx, pipeline.From(results[0]), want)
		results[0].Release()
	}
}

func TestWhatAGPULacksMovesAtOneBoundary(t *testing.T) {
	d, ctx := sample.GPU(t), volley.WithBackend(checked(t), dispatch.CUDA)
	from := pipeline.From(wide())
	p := from.Filter(parse("n < 30")).GroupBy(parse("s")).Aggregate(list("total: sum(n), min(s)")...).Filter(parse("total > 27")).Select(list("s, total")...)
	gives(t, ctx, p, "s: 4 5 6 7 8 9; total: 28 30 32 34 36 38")
	if got := route(ctx, p); got != "cpu > upload n, s > gpu > download n, s > cpu > cpu" || !strings.Contains(must(p.Explain(ctx)).String(), "a GPU lacks grouping by s") {
		t.Errorf("the route is %s", got)
	}
	p = from.Filter(parse(`x < 20 && s == "3"`)).Select(parse("n"))
	if gives(t, ctx, p, "n: 3 23"); route(ctx, p) != "cpu > upload n, x, s > gpu > download n, s > cpu" {
		t.Errorf("the route is %s", route(ctx, p))
	}
	p = from.Filter(parse(`s == "3"`)).Aggregate(parse("count()"))
	if c := moved(d, func() { gives(t, ctx, p, "count(): 6554") }); c != (gpu.Counters{}) || route(ctx, p) != "cpu > cpu" {
		t.Errorf("moved %+v along %s", c, route(ctx, p))
	}
}

func TestLongInputStreamsThroughTheDevice(t *testing.T) {
	const rows, limit = 1_000_000, 1 << 20
	d, ctx := sample.GPU(t), volley.WithBackend(checked(t), dispatch.CUDA)
	most := int64(0)
	source, _ := endless(ctx, 10_000, func(int) error { most = max(most, d.Counters().BytesInUse); return nil })
	defer source.Release()
	p := pipeline.From(source).Limit(rows).GroupBy(parse("n > 9")).Aggregate(parse("sum(n)")).MemoryLimit(limit)
	c := moved(d, func() { gives(t, ctx, p, "n > 9: false true; sum(n): 45 499999499955") })
	if most > 2*limit || c.BytesUploaded < 8*rows || c.BytesUploaded > 8*rows*101/100 || c.BytesDownloaded > control {
		t.Errorf("held %d bytes at once, and moved %+v", most, c)
	}
}

func TestDeviceFaultsAreErrors(t *testing.T) {
	d, ctx := sample.Emulator(t), volley.WithBackend(checked(t), dispatch.CUDA)
	d.SetCacheLimit(0)
	defer d.SetCacheLimit(d.Memory() / 4)
	halves := array.NewTableFromRecords(orders.Schema(), []arrow.RecordBatch{orders.NewSlice(0, 2), orders.NewSlice(2, 5)})
	from := pipeline.From(halves).Filter(parse("quantity > 0"))
	for want, p := range map[string]*pipeline.Pipeline{
		"region: east _ west; s: 2 4 1": from.GroupBy(parse("region")).Aggregate(parse("s: sum(divide(8, quantity))")),
		"note: 7 x _; q: 5 3 6":         from.Select(list("note, q: quantity+1")...),
	} {
		for _, kind := range []string{"alloc", "launch", "copy"} {
			for nth := 1; ; nth++ {
				t.Setenv("VOLLEY_EMULATOR_FAIL", fmt.Sprint(kind, ":", nth))
				table, err := p.Collect(ctx)
				if inUse := d.Counters().BytesInUse; inUse != 0 || err != nil && !errors.Is(err, gpu.ErrDevice) {
					t.Fatalf("%s %d: got %v, with %d bytes in use", kind, nth, err, inUse)
				}
				if err == nil {
					if show(table) != want || nth == 1 {
						t.Errorf("%s %d: got %s", kind, nth, show(table))
					}
					table.Release()
					break
				}
			}
		}
	}
}

func TestAPartialLoadDoesNotWaitForTheSource(t *testing.T) {
	sample.GPU(t)
	ctx, quiet := volley.WithBackend(t.Context(), dispatch.CUDA), make(chan struct{})
	defer close(quiet)
	source := func(then func() error) *pipeline.Pipeline {
		first, second := counting(memory.DefaultAllocator, 0, 1000), counting(memory.DefaultAllocator, 1000, 10)
		return pipeline.From(array.ReaderFromIter(first.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
			_ = yield(first, nil) && yield(second, nil) && yield(nil, then())
		})).Filter(parse("n > 1004"))
	}
	waits, breaks := func() error { <-quiet; return io.EOF }, func() error { return io.ErrUnexpectedEOF }
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	gives(t, ctx, source(waits).Limit(2), "n: 1005 1006")
	gives(t, ctx, source(breaks).Limit(2), "n: 1005 1006")
	fails(t, ctx, source(breaks), io.ErrUnexpectedEOF)
	fails(t, ctx, source(waits).Select(parse("divide(n, n - 1007)")), arrow.ErrInvalid)
}
