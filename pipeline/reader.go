package pipeline

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/engine"
)

// Reader returns the rows as a stream. The run starts with the first Next, and keeps
// only a bounded number of bytes ahead of the caller. Check Err when Next returns
// false. The reader retains the source; releasing it ends the run, and waits for that,
// though not for a source that blocks.
func (p *Pipeline) Reader(ctx context.Context) (array.RecordReader, error) {
	ctx, cancel := context.WithCancel(ctx)
	r, err := p.newRun(ctx, toEndOnHost)
	if err != nil {
		cancel()
		return nil, err
	}
	p.source.Data.Retain()
	out := &reader{run: r, ctx: ctx, cancel: cancel}
	out.Retain()
	return out, nil
}

type reader struct {
	run     run
	ctx     context.Context
	cancel  context.CancelFunc
	refs    atomic.Int64
	batches chan arrow.RecordBatch // nil until the run starts; closed when it has ended
	runErr  error                  // set by then
	current arrow.RecordBatch
	err     error
}

func (r *reader) Schema() *arrow.Schema          { return r.run.Schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Next() bool {
	if r.batches == nil {
		r.batches = make(chan arrow.RecordBatch)
		go r.produce()
	}
	if r.current != nil {
		r.current.Release()
	}
	if r.current = <-r.batches; r.current == nil {
		r.err = named(r.runErr)
	}
	return r.current != nil
}

func (r *reader) produce() {
	defer close(r.batches)
	r.runErr = engine.ErrExited
	r.runErr = execute(r.run, r.run.RecordOf, func(batch arrow.RecordBatch) error {
		select {
		case r.batches <- batch:
			return r.ctx.Err()
		case <-r.ctx.Done():
			batch.Release()
			return r.ctx.Err()
		}
	})
}

func (r *reader) Release() {
	if r.refs.Add(-1) != 0 {
		return
	}
	r.cancel()
	for r.batches != nil && r.Next() {
	}
	r.run.pipeline.source.Data.Release()
}
