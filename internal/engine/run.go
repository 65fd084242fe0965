package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/program"
)

var (
	// ErrMemoryLimit is wrapped by the error of a Blocking stage that holds too much.
	ErrMemoryLimit = fmt.Errorf("%w: over the memory limit", arrow.ErrInvalid)
	// ErrExited is the error of a run in which a user's function called runtime.Goexit.
	ErrExited = errors.New("a goroutine of the run was made to exit")
)

// A Run has all the state of one execution of a plan.
type Run struct {
	CPU dispatch.Backend // that serves the steps on the host

	plan     *Plan
	steps    []StepRun
	source   *Source
	sink     Emit
	ctx      context.Context
	cpuCtx   context.Context // for the calls of steps on the host
	settings exec.Settings   // the same
	threads  int

	scanned     array.RecordReader // of a scanner, which the run releases
	sourceUsers atomic.Int32       // see leaveSource
	stopped     chan struct{}      // see stopReading
	stopping    sync.Once
	abandoned   bool  // the run has not waited for its source; see detached
	readErr     error // that ended the source's stream
}

// NewRun takes the context's settings, whose Backend must resolve to backend.
func NewRun(ctx context.Context, backend dispatch.Backend, plan *Plan, source *Source) *Run {
	r := &Run{CPU: backend, plan: plan, steps: make([]StepRun, len(plan.Steps)), source: source, ctx: ctx, threads: runtime.GOMAXPROCS(0), stopped: make(chan struct{})}
	config := dispatch.ConfigOf(ctx)
	if config.Threads > 0 {
		r.threads = min(r.threads, config.Threads)
	}
	if backend == dispatch.CUDA {
		cpus := dispatch.CPUBackends()
		r.CPU = cpus[len(cpus)-1]
	}
	config.Backend = r.CPU
	r.cpuCtx = dispatch.WithConfig(ctx, config)
	r.settings, _ = dispatch.Settings(r.cpuCtx) // the backend has been resolved
	for i := range r.steps {
		if r.steps[i].Step, r.steps[i].Run = plan.Steps[i], r; i > 0 {
			r.steps[i].previous, r.steps[i-1].next = &r.steps[i-1], &r.steps[i]
		}
	}
	return r
}

// Execute calls sink with each batch of the result, in order and one at a time, though perhaps on several
// goroutines. When it returns, so have all of those, but for one that a source blocks.
func (r *Run) Execute(sink Emit) (err error) {
	if r.sink = sink; r.source.streams {
		var endScan context.CancelFunc
		r.cpuCtx, endScan = context.WithCancel(r.cpuCtx)
		defer endScan()
	}
	defer func() { err = cmp.Or(err, recovering(r.leaveSource)) }()
	if err = r.ctx.Err(); err != nil {
		return err
	}
	if err = recovering(r.steps[len(r.steps)-1].drive); err != nil || r.abandoned || r.scanned == nil {
		return err
	}
	// A scanner may have found something wrong with rows that it has already given. If its stream failed
	// and the run did not, that was past a limit; but a file that shrank may have changed any row.
	if err = recovering(r.scanned.Err); r.readErr != nil && !errors.Is(err, mapping.ErrShrank) {
		return nil
	}
	return err
}

// Figures returns the rows that a step has given, and the time that it took on all goroutines together.
func (r *Run) Figures(step int) (int64, time.Duration) {
	return r.steps[step].rows.Load(), time.Duration(r.steps[step].nanoseconds.Load())
}

// RecordOf returns a batch on the host as a record batch.
func (r *Run) RecordOf(schema *arrow.Schema, b program.Batch) (arrow.RecordBatch, error) {
	c, counted := exec.New(r.settings), make([]data.Column, len(b.Columns))
	defer c.End()
	for i, col := range b.Columns {
		var err error
		if counted[i], err = c.Counted(col.(arrow.Array)); err != nil {
			return nil, err
		}
	}
	return program.Batch{Columns: counted, Rows: b.Rows}.Record(schema), nil
}

// TableOf is array.NewTableFromRecords, which forgets the rows if there are no columns.
func TableOf(schema *arrow.Schema, batches []arrow.RecordBatch) arrow.Table {
	if schema.NumFields() > 0 {
		return array.NewTableFromRecords(schema, batches)
	}
	var rows int64
	for _, batch := range batches {
		rows += batch.NumRows()
	}
	return array.NewTable(schema, nil, rows)
}

// A PanicError is the error of a run in which a source or a user's function panicked.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Unwrap returns the value, if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

func recovering(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return mapping.Guard(work)
}

// handOn emits a batch that the caller has just made, and releases it.
func handOn(emit Emit, b program.Batch, err error) error {
	if err != nil {
		return err
	}
	defer b.Release()
	return emit(b)
}
