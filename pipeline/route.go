package pipeline

import (
	"context"
	"time"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/engine"
	"github.com/volley/volley/internal/program"
)

// A purpose is what a plan is placed for.
type purpose uint8

const (
	toExplain purpose = iota
	toEndOnHost
	toEndOnGPU
)

// choose says where the run's work goes. It asks the router unless something else settles that.
func (r *run) choose(ctx context.Context, goal purpose, backend dispatch.Backend) {
	router, source := dispatch.DefaultRouter, r.pipeline.source
	_, isResident := source.Data.(gpu.Batches)
	bytes, isInMemory := r.InputBytes(source)
	switch {
	case isResident:
		r.choice = dispatch.Choice{OnGPU: true, Reason: "the source is there"}
	case goal == toEndOnGPU:
		r.choice = dispatch.Choice{OnGPU: true, Reason: "the result is wanted there"}
	case dispatch.ConfigOf(ctx).ForcesBackend():
		r.choice = dispatch.Choice{OnGPU: backend == dispatch.CUDA, Reason: "the backend is forced"}
	case source.Data == nil:
		r.choice.Reason = "it has no data yet"
	case !isInMemory:
		r.choice.Reason = "a reader or a scan cannot be read again if the GPU fails"
	case bytes < router.LeastBytes:
		r.choice.Reason = "the input is too small to gain from a GPU"
	default:
		r.choice.Reason = r.WhyNotMovable()
	}
	if r.choice.Reason != "" {
		return
	}
	if work := (dispatch.Work{Kind: r.Fingerprint(), Bytes: bytes}); goal == toExplain {
		r.choice = router.Preview(ctx, work)
	} else {
		r.route = router.Choose(ctx, work)
		r.choice = r.route.Choice
	}
}

// copyOf returns a plan whose steps can be placed without changing the original's.
func copyOf(plan *engine.Plan) *engine.Plan {
	copied := *plan
	copied.Steps = mapped(plan.Steps, func(s *engine.Step) *engine.Step { return new(*s) })
	return &copied
}

// executeRouted tells the router the run's time. If the GPU fails, the run becomes one on the CPU,
// which leaves out the rows that the sink has had: both places give the same ones, in the same order.
func (r *run) executeRouted(sink engine.Emit) error {
	var given int64
	var waited time.Duration // for the caller, whose pace says nothing of the place
	started := time.Now()
	failure := r.Execute(func(b program.Batch) error {
		defer func(from time.Time) { waited += time.Since(from) }(time.Now())
		err := sink(b)
		if err == nil {
			given += int64(b.Rows)
		}
		return err
	})
	if !r.route.Finish(time.Since(started)-waited, failure) {
		return failure
	}
	r.Run, r.Plan = r.WithPlan(r.unplaced), r.unplaced
	r.choice.OnGPU, r.choice.Reason = false, "it failed on the GPU: "+failure.Error()
	return r.Execute(skipping(given, sink))
}

// skipping drops the first rows.
func skipping(rows int64, sink engine.Emit) engine.Emit {
	return func(b program.Batch) error {
		skipped := int(min(rows, int64(b.Rows)))
		if rows -= int64(skipped); skipped == b.Rows {
			return nil
		}
		rest, err := b.Slice(skipped, b.Rows)
		if err != nil {
			return err
		}
		defer rest.Release()
		return sink(rest)
	}
}
