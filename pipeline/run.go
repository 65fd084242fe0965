package pipeline

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/engine"
	"github.com/volley/volley/internal/program"
)

// A PanicError is the error of a run in which a source or a [MapFunc] panicked. It has the panic's Value and Stack.
type PanicError = engine.PanicError

// A run is a plan that has been placed for one context.
type run struct {
	*engine.Run
	*engine.Plan
	pipeline *Pipeline

	choice   dispatch.Choice // zero in a build without the GPU
	route    *dispatch.Route // if the router made the choice
	unplaced *engine.Plan    // for the CPU, if the router chose the GPU
}

func (p *Pipeline) newRun(ctx context.Context, goal purpose) (run, error) {
	if p.source != nil && p.source.Err == nil && p.source.Data == nil {
		return run{}, named(data.Invalid("a pipeline that starts with For has no data; Prepare it, and run that"))
	}
	return p.placedRun(ctx, goal)
}

func (p *Pipeline) placedRun(ctx context.Context, goal purpose) (run, error) {
	plan, err := p.plan(ctx, nil)
	if err != nil {
		return run{}, named(err)
	}
	backend, err := dispatch.ConfigOf(ctx).Backend.Resolve()
	if err != nil {
		return run{}, named(err)
	}
	r := run{Plan: plan, pipeline: p}
	if driver.Built {
		r.choose(ctx, goal, backend)
	}
	if r.route != nil && r.route.OnGPU {
		r.Plan, r.unplaced = copyOf(plan), plan
	}
	resident, _ := p.source.Data.(gpu.Batches)
	r.Steps = placed(r.Steps, len(resident), goal == toEndOnGPU || r.choice.OnGPU, goal == toEndOnGPU)
	r.Run, err = engine.NewRun(ctx, r.Plan, p.source)
	return r, named(err)
}

// execute calls sink with each batch of the result as convert makes it, and leaves the figures for Explain.
func execute[T any](r run, convert func(*arrow.Schema, program.Batch) (T, error), sink func(T) error) (err error) {
	started, schema := time.Now(), r.Schema
	emit := func(b program.Batch) error {
		batch, err := convert(schema, b)
		if err != nil {
			return err
		}
		return sink(batch)
	}
	if r.route == nil {
		err = r.Execute(emit)
	} else {
		err = r.executeRouted(emit)
	}
	if err == nil {
		r.pipeline.lastRun.Store(r.explain(max(time.Since(started), 1)))
	}
	return named(err)
}

func collect[T data.Data](r run, convert func(*arrow.Schema, program.Batch) (T, error)) (all []T, err error) {
	if err = execute(r, convert, func(batch T) error { all = append(all, batch); return nil }); err != nil {
		data.ReleaseAll(&all)
		return nil, err
	}
	return all, nil
}

// Collect runs the pipeline and returns all its rows. The caller releases them.
func (p *Pipeline) Collect(ctx context.Context) (arrow.Table, error) {
	r, err := p.newRun(ctx, toEndOnHost)
	if err != nil {
		return nil, err
	}
	batches, err := collect(r, r.RecordOf)
	if err != nil {
		return nil, err
	}
	defer data.ReleaseAll(&batches)
	return engine.TableOf(r.Schema, batches), nil
}

// CollectOnGPU runs the pipeline on a GPU and leaves its rows there: as one batch if
// the source is a *gpu.Batch or the rows are aggregates, and as none if there are no
// rows. The caller releases each.
func (p *Pipeline) CollectOnGPU(ctx context.Context) ([]*gpu.Batch, error) {
	r, err := p.newRun(ctx, toEndOnGPU)
	if err != nil {
		return nil, err
	}
	return collect(r, func(schema *arrow.Schema, b program.Batch) (*gpu.Batch, error) {
		return gpu.NewBatch(schema, data.AllAs[*gpu.Array](b.Columns), b.Rows)
	})
}
