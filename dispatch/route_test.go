package dispatch

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
)

const gigabyte = 1e9

func uploadingAt(rate float64, err error) *Router {
	return &Router{MeasureUpload: func(context.Context) (float64, error) { return rate, err }}
}

func TestTheRouterFollowsWhatItMeasures(t *testing.T) {
	const calls = 100
	for name, c := range map[string]struct {
		uploadRate  float64
		cpu, gpu    time.Duration // for a gigabyte
		gpuErr      error
		least, most int // calls on the GPU
	}{
		"the upload is too slow": {0.9 * gigabyte, time.Second, 0, nil, 0, 0},
		"the GPU is faster":      {10 * gigabyte, time.Second, time.Second / 2, nil, 93, 96},
		"the GPU is slower":      {10 * gigabyte, time.Second, 2 * time.Second, nil, 2, 5},
		"the GPU fails":          {10 * gigabyte, time.Second, 0, gpu.ErrOutOfMemory, 2, 5},
		"the work is too brief":  {1000 * gigabyte, 10 * time.Millisecond, 0, nil, 0, 0},
	} {
		measured, onGPU := 0, 0
		r := &Router{Patience: 2 * time.Second, MeasureUpload: func(context.Context) (float64, error) { measured++; return c.uploadRate, nil }}
		for range calls {
			if rt := r.Choose(t.Context(), Work{Bytes: gigabyte}); !rt.OnGPU {
				rt.Finish(c.cpu, nil)
			} else if onGPU++; rt.Finish(c.gpu, c.gpuErr) != (c.gpuErr != nil) {
				t.Errorf("%s: a call must run again if and only if the GPU failed", name)
			}
		}
		if onGPU < c.least || onGPU > c.most || (measured == 1) != (calls*c.cpu > r.Patience) {
			t.Errorf("%s: %d calls went to the GPU, and it was measured %d times", name, onGPU, measured)
		}
	}
}

func TestAChoiceGivesItsReasonAndItsRates(t *testing.T) {
	r, work := uploadingAt(10*gigabyte, nil), Work{Bytes: gigabyte}
	r.Patience = time.Second
	for i, run := range []struct {
		want  string
		takes time.Duration
		err   error
	}{
		{"on the CPU: its rate there is not measured yet", time.Second / 2, nil},
		{"on the CPU: the upload rate is not measured yet\nmeasured: CPU 2 GB/s", time.Second, nil},
		{"on the GPU: its rate there is not measured yet\nmeasured: CPU 1 GB/s, upload 10 GB/s", time.Hour, nil}, // it compiles
		{"on the GPU: its rate there is not measured yet\nmeasured: CPU 1 GB/s, upload 10 GB/s", time.Second / 4, nil},
		{"on the GPU: it measured faster there\nmeasured: CPU 1 GB/s, upload 10 GB/s, GPU with transfers 4 GB/s", time.Hour, context.Canceled},
		{"on the GPU: it measured faster there\nmeasured: CPU 1 GB/s, upload 10 GB/s, GPU with transfers 4 GB/s", 0, gpu.ErrOutOfMemory},
		{"on the CPU: its last run on the GPU failed\nmeasured: CPU 1 GB/s, upload 10 GB/s", time.Second / 20, nil},
		{"on the CPU: the upload alone would take longer\nmeasured: CPU 20 GB/s, upload 10 GB/s", 0, nil},
	} {
		route := r.Choose(t.Context(), work)
		if again := route.Finish(run.takes, run.err); route.String() != run.want || again != errors.Is(run.err, gpu.ErrDevice) {
			t.Errorf("run %d: again: %t; %s", i, again, route)
		}
	}
	if got := uploadingAt(1e30, gpu.ErrNoDevice).Choose(t.Context(), work).String(); got != "on the CPU: gpu: no device" {
		t.Error(got)
	}
}

func TestNoRunThatWaitsForTheCompilerCountsAgainstTheGPU(t *testing.T) {
	r, work := uploadingAt(10*gigabyte, nil), Work{Bytes: gigabyte}
	r.Choose(t.Context(), work).Finish(time.Second, nil)
	for _, overlapping := range []*Route{r.Choose(t.Context(), work), r.Choose(t.Context(), work), r.Choose(t.Context(), work)} {
		overlapping.Finish(time.Hour, nil)
	}
	if next := r.Preview(t.Context(), work); !next.OnGPU || next.GPURate != 0 {
		t.Error(next)
	}
}

func TestAPreviewLeavesNoMark(t *testing.T) {
	r, work := uploadingAt(10*gigabyte, nil), Work{Bytes: gigabyte}
	if r.Preview(t.Context(), work); r.asked || len(r.histories) > 0 {
		t.Fatal("it measured the upload, or made a history")
	}
	for run := 1; run <= 2*retrial; run++ {
		preview, route := r.Preview(t.Context(), work), r.Choose(t.Context(), work)
		if route.Finish(time.Second, nil); run > 1 && preview != route.Choice || run > 3 && route.OnGPU != (run%retrial == 0) {
			t.Fatalf("run %d went %s, after the preview %s", run, route, preview)
		}
	}
}

func TestTheRouterForgetsTheWorkThatHasGoneUnusedLongest(t *testing.T) {
	r := uploadingAt(0, gpu.ErrNoDevice)
	for kind := range 2 * mostHistories {
		r.Choose(t.Context(), Work{kind, gigabyte}).Finish(time.Second, nil)
		if kind > 0 && r.Choose(t.Context(), Work{0, gigabyte}).CPURate == 0 {
			t.Fatalf("it forgot work in use, after %d other kinds", kind)
		}
	}
	if len(r.histories) != mostHistories || r.Preview(t.Context(), Work{1, gigabyte}).CPURate != 0 {
		t.Errorf("it holds %d histories", len(r.histories))
	}
}

func TestARoutedCallFinishesOnTheCPUIfTheGPUFails(t *testing.T) {
	sample.Emulator(t)
	defer func(real *Router) { DefaultRouter = real }(DefaultRouter)
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	builder.AppendValues([]float64{1, 2, 300}, nil)
	values := builder.NewArray()

	// routed runs a call where the GPU looks infinitely fast, and reports whether that served it.
	routed := func(call func(context.Context) error) (bool, error) {
		DefaultRouter = uploadingAt(1e30, nil)
		if err := call(t.Context()); err != nil {
			return false, err
		}
		config := Config{Trace: new(Trace)}
		err := call(WithConfig(t.Context(), config))
		return !slices.ContainsFunc(config.Trace.Kernels(), func(k Kernel) bool { return k.Backend != CUDA }), err
	}
	cast := func(ctx context.Context) error {
		result, err := Call(ctx, convert.Cast, values, arrow.PrimitiveTypes.Int16)
		if err == nil && result.(arrow.Array).String() != "[1 2 300]" {
			err = errors.New("wrong result: " + result.(arrow.Array).String())
		}
		return err
	}
	for _, fault := range []string{"", "launch:1", "copy:2", "lost:1"} {
		t.Setenv("VOLLEY_EMULATOR_FAIL", fault)
		if onGPU, err := routed(cast); err != nil || onGPU != (fault == "") {
			t.Errorf("with fault %q: on the GPU: %t; error: %v", fault, onGPU, err)
		}
	}
	t.Setenv("VOLLEY_EMULATOR_FAIL", "")
	if onGPU, err := routed(func(ctx context.Context) error { _, err := Call(ctx, aggregate.Sum, values); return err }); onGPU || err != nil {
		t.Errorf("a float sum was routed to the GPU (error: %v)", err)
	}
}

func TestPassingTroublesDoNotEndTheRouting(t *testing.T) {
	measurements := 0
	r := &Router{Patience: time.Second, MeasureUpload: func(context.Context) (float64, error) {
		if measurements++; measurements == 1 {
			return 0, gpu.ErrOutOfMemory
		}
		return 1e12, nil
	}}
	run := func(err error) bool {
		route := r.Choose(t.Context(), Work{Bytes: 1e9})
		route.Finish(time.Second, err)
		return route.OnGPU
	}
	if onGPU := [...]bool{run(nil), run(nil), run(types.ErrorAt(0, "1 / 0")), run(nil)}; onGPU != [...]bool{false, false, true, true} {
		t.Errorf("after %d measurements, the choice is %+v", measurements, r.Preview(t.Context(), Work{Bytes: 1e9}))
	}
}
