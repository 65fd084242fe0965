package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

// useEagerRouter installs a router with no history, to which uploads take no time.
// It tries the GPU on the second and third run of any plan that may move.
func useEagerRouter(t *testing.T) {
	real := dispatch.DefaultRouter
	t.Cleanup(func() { dispatch.DefaultRouter = real })
	dispatch.DefaultRouter = &dispatch.Router{LeastBytes: 8, MeasureUpload: func(context.Context) (float64, error) { return 1e30, nil }}
}

// drained reads a pipeline's rows as a stream, and shows them with any error.
func drained(ctx context.Context, p *pipeline.Pipeline) string {
	reader := must(p.Reader(ctx))
	defer reader.Release()
	var rows []string
	for reader.Next() {
		for row := range int(reader.RecordBatch().NumRows()) {
			for _, col := range reader.RecordBatch().Columns() {
				rows = append(rows, col.ValueStr(row))
			}
		}
	}
	return fmt.Sprint(rows, reader.Err())
}

func TestAPipelineMovesByMeasuredRatesAndExplainsThem(t *testing.T) {
	d, ctx := sample.GPU(t), checked(t)
	useEagerRouter(t)
	batch := batchOf("n int64", "[1, 2, 3, 4]", "x float64", "[0.5, null, 1, 2]")
	above := func(least int) *pipeline.Pipeline {
		return pipeline.From(batch).Filter(pipeline.Col("n").Greater(least)).Aggregate(list("s: sum(n), c: count(x)")...)
	}
	for run, want := range []string{"s: 10; c: 3", "s: 9; c: 2", "s: 7; c: 2"} { // the literals differ, and the history is shared
		p := above(run)
		var before *pipeline.Explanation
		if c := moved(d, func() { before = must(p.Explain(ctx)) }); c != (gpu.Counters{}) {
			t.Errorf("Explain used the device: %+v", c)
		}
		launches := moved(d, func() { gives(t, ctx, p, want) }).Launches
		choice := must(p.Explain(ctx)).Choice
		if onGPU := run > 0; choice.OnGPU != onGPU || before.Choice.OnGPU != onGPU || (launches > 0) != onGPU || strings.Contains(route(ctx, p), "upload") != onGPU ||
			(choice.CPURate > 0) != onGPU || choice.GPURate != 0 {
			t.Errorf("run %d launched %d kernels along %s, %s", run, launches, route(ctx, p), choice)
		}
	}
	next := must(above(0).Explain(ctx))
	if c := next.Choice; c.GPURate == 0 || c.OnGPU != (c.GPURate > c.CPURate) || !strings.Contains(next.String(), "it measured faster there\nmeasured: CPU ") {
		t.Errorf("after three runs:\n%s", next)
	}
	if other := must(pipeline.From(batch).Filter(parse("n > 0")).Aggregate(list("s: max(n), c: count(x)")...).Explain(ctx)); other.Choice.CPURate != 0 {
		t.Errorf("another plan shares the history:\n%s", other)
	}
}

func TestExplainSaysWhyThereWasNoChoice(t *testing.T) {
	sample.GPU(t)
	useEagerRouter(t)
	ctx, batch := checked(t), batchOf("n int64", "[1, 2]", "x float64", "[0.5, 1]", "small int8", "[1, 2]")
	resident := must(gpu.UploadBatch(ctx, batch))
	defer resident.Release()
	words := batchOf("n int64", "[1, 2]", "d dictionary utf8", `["a", "b"]`)
	from, sum := pipeline.From(batch), parse("sum(n)")
	unchanged := func(_ context.Context, b arrow.RecordBatch) (arrow.RecordBatch, error) { return b, nil }
	for _, c := range []struct {
		p       *pipeline.Pipeline
		backend volley.Backend
		want    string
	}{
		{from.Aggregate(sum), dispatch.Go, "CPU: the backend is forced"},
		{from.Aggregate(sum), dispatch.CUDA, "GPU: the backend is forced"},
		{from.Limit(1), dispatch.CUDA, "CPU: the backend cuda is forced, but has no step"},
		{pipeline.From(resident).Aggregate(sum), "", "GPU: the source is there"},
		{pipeline.For(batch.Schema()).Aggregate(sum), "", "CPU: it has no data"},
		{pipeline.From(must(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch}))).Aggregate(sum), "", "CPU: a reader or a scan"},
		{from.Aggregate(parse("sum(small)")), "", "CPU: the input is too small"},
		{from.Aggregate(list("count(x), mean(x)")...), "", "CPU: the last bits"},
		{from.Aggregate(parse("sum(x)")).Partial(), "", "CPU: the last bits"},
		{from.Filter(parse("n > 0")).Limit(1), "", "CPU: a limit or a take"},
		{from.Map(nil, unchanged).Aggregate(sum), "", "CPU: a GPU lacks Go functions"},
		{from.Aggregate(sum).Map(nil, unchanged), "", "CPU: a GPU lacks Go functions"},
		{from.Filter(parse("n > 0")).Select(parse("string(n)")), "", "CPU: a GPU lacks cast(n"},
		{pipeline.From(words).Filter(parse(`n > 0 && shout(d) == "A"`)).Aggregate(sum), "", "CPU: a GPU lacks "},
		{pipeline.From(words).Filter(parse(`n > 0 && d == "A"`)).Aggregate(sum), "", "CPU: its rate there is not measured yet"},
		{from.Select(parse("n")), "", "CPU: it computes nothing"},
		{from.Aggregate(sum).Limit(1), "", "CPU: its rate there is not measured yet"},
	} {
		if got := must(c.p.Explain(volley.WithBackend(ctx, c.backend))).String(); !strings.Contains(got, "\n\non the "+c.want) {
			t.Errorf("want %q in\n%s", c.want, got)
		}
	}
}

func TestOnlyABuildWithTheGPUExplainsAChoice(t *testing.T) {
	e := must(pipeline.From(orders).Filter(parse("quantity > 1")).Explain(t.Context()))
	if (e.Choice != dispatch.Choice{}) != driver.Built || strings.Contains(e.String(), "\n\n") != driver.Built {
		t.Errorf("%+v in\n%s", e.Choice, e)
	}
}

func TestARoutedRunThatFailsOnTheGPUGivesTheRowsOfTheCPU(t *testing.T) {
	d, ctx := sample.Emulator(t), checked(t)
	d.SetCacheLimit(0)
	defer d.SetCacheLimit(d.Memory() / 4)
	// The limit cuts the one batch into three loads, so a fault can come after some rows have been read.
	from := pipeline.From(counting(memory.DefaultAllocator, 0, 3000)).MemoryLimit(40_000).Filter(parse("n > 4"))
	for _, p := range []*pipeline.Pipeline{from.Select(parse("n * 2")), from.Aggregate(list("sum(n), count()")...)} {
		want := drained(volley.WithBackend(ctx, dispatch.Go), p)
		for _, kind := range []string{"alloc", "launch", "copy"} {
			for nth, onGPU := 1, false; !onGPU; nth++ {
				useEagerRouter(t)
				drained(ctx, p)
				t.Setenv("VOLLEY_EMULATOR_FAIL", fmt.Sprint(kind, ":", nth))
				got, choice := drained(ctx, p), must(p.Explain(ctx)).Choice
				if onGPU = choice.OnGPU; got != want || d.Counters().BytesInUse != 0 || onGPU && nth == 1 ||
					!onGPU && (!strings.HasPrefix(choice.Reason, "it failed on the GPU: ") || strings.Contains(route(ctx, p), "gpu")) {
					t.Fatalf("%s %d: the same rows: %t; %s along %s; %+v", kind, nth, got == want, choice, route(ctx, p), d.Counters())
				}
			}
		}
	}
}

func TestARoutedRunHasTheErrorOfTheCPU(t *testing.T) {
	d, ctx := sample.GPU(t), checked(t)
	useEagerRouter(t)
	inverses := func(first int) *pipeline.Pipeline {
		return pipeline.From(counting(memory.DefaultAllocator, first, 100)).Aggregate(parse("sum(divide(1000, n))"))
	}
	drained(ctx, inverses(1))
	var got string
	launches := moved(d, func() { got = drained(ctx, inverses(-50)) }).Launches
	if want := drained(volley.WithBackend(ctx, dispatch.Go), inverses(-50)); got != want || launches == 0 || !strings.Contains(got, "row 50") {
		t.Errorf("after %d launches got %s, want %s", launches, got, want)
	}
}
