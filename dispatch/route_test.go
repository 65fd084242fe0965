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
)

func TestTheRouterFollowsWhatItMeasures(t *testing.T) {
	const calls, gigabyte = 100, 1e9
	for name, c := range map[string]struct {
		uploadRate  float64
		cpu, gpu    time.Duration // for a gigabyte
		gpuErr      error
		least, most int // calls on the GPU
	}{
		"no device":              {0, time.Second, 0, nil, 0, 0},
		"the upload is too slow": {0.9 * gigabyte, time.Second, 0, nil, 0, 0},
		"the GPU is faster":      {10 * gigabyte, time.Second, time.Second / 2, nil, 93, 96},
		"the GPU is slower":      {10 * gigabyte, time.Second, 2 * time.Second, nil, 2, 5},
		"the GPU fails":          {10 * gigabyte, time.Second, 0, gpu.ErrOutOfMemory, 2, 5},
		"the work is too brief":  {1000 * gigabyte, 10 * time.Millisecond, 0, nil, 0, 0},
	} {
		measured, onGPU := 0, 0
		r := &router{patience: 2 * time.Second, measure: func(context.Context) float64 { measured++; return c.uploadRate }}
		for range calls {
			if rt := r.choose(t.Context(), routeKey{}, gigabyte); !rt.toGPU {
				rt.learn(c.cpu, nil)
			} else if onGPU++; rt.learn(c.gpu, c.gpuErr) != (c.gpuErr != nil) {
				t.Errorf("%s: a call must run again if and only if the GPU failed", name)
			}
		}
		if onGPU < c.least || onGPU > c.most || (measured == 1) != (calls*c.cpu > r.patience) {
			t.Errorf("%s: %d calls went to the GPU, and it was measured %d times", name, onGPU, measured)
		}
	}
}

func TestARoutedCallFinishesOnTheCPUIfTheGPUFails(t *testing.T) {
	sample.Emulator(t)
	defer func(real *router) { theRouter = real }(theRouter)
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	builder.AppendValues([]float64{1, 2, 300}, nil)
	values := builder.NewArray()

	// routed runs a call where the GPU looks infinitely fast, and reports whether that served it.
	routed := func(call func(context.Context) error) (bool, error) {
		theRouter = &router{measure: func(context.Context) float64 { return 1e30 }}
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
