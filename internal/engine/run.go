package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/dispatch"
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
	plan      *Plan
	steps     []StepRun
	source    *Source
	sink      Emit
	ctx       context.Context
	settings  exec.Settings // of the steps on the host
	arguments []program.Argument
	isReused  bool // see Runner

	scanCtx     context.Context    // ends with the run
	scanned     array.RecordReader // of a scanner, which the run releases
	sourceUsers atomic.Int32       // see leaveSource
	stopped     chan struct{}      // see stopReading
	stopping    sync.Once
	abandoned   bool  // the run has not waited for its source; see detached
	readErr     error // that ended the source's stream
}

// NewRun returns a run under the context's settings.
func NewRun(ctx context.Context, plan *Plan, source *Source) (*Run, error) {
	r := newRun(plan)
	return r, r.begin(ctx, source)
}

// WithPlan returns a new run of another plan, on the same source and under the same settings.
func (r *Run) WithPlan(plan *Plan) *Run {
	other := newRun(plan)
	other.ctx, other.source, other.settings = r.ctx, r.source, r.settings
	return other
}

func (r *Run) begin(ctx context.Context, source *Source) (err error) {
	r.ctx, r.source = ctx, source
	r.settings, err = dispatch.Settings(ctx)
	return err
}

// CPU returns the backend of the steps on the host.
func (r *Run) CPU() dispatch.Backend {
	backend, _ := dispatch.ConfigOf(r.ctx).Backend.Resolve() // begin has checked it
	if backend == dispatch.CUDA {
		cpus := dispatch.CPUBackends()
		return cpus[len(cpus)-1]
	}
	return backend
}

// onCPU returns a context whose calls stay on the host.
func (r *Run) onCPU() context.Context {
	config := dispatch.ConfigOf(r.ctx)
	config.Backend = r.CPU()
	return dispatch.WithConfig(r.ctx, config)
}

func newRun(plan *Plan) *Run {
	r := &Run{plan: plan, steps: make([]StepRun, len(plan.Steps))}
	for i := range r.steps {
		s := &r.steps[i]
		if s.Step, s.Run = plan.Steps[i], r; i > 0 {
			s.previous, r.steps[i-1].next, s.workers = &r.steps[i-1], s, []*worker{newWorker(s)}
		}
	}
	return r
}

// Execute calls sink with each batch of the result, in order and one at a time, though perhaps on several
// goroutines. When it returns, so have all of those, but for one that a source blocks.
func (r *Run) Execute(sink Emit) (err error) {
	if r.sink = sink; r.source.streams {
		var endScan context.CancelFunc
		r.scanCtx, endScan = context.WithCancel(r.onCPU())
		r.stopped = make(chan struct{})
		defer endScan()
		defer func() { err = cmp.Or(err, recovering(r.leaveSource)) }()
	}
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

func (r *Run) closeSpares() {
	for i := range r.steps {
		if spare := r.steps[i].spare; spare != nil {
			spare.Close()
		}
	}
}

// Figures returns the rows that a step has given, and the time that it took on all goroutines together.
func (r *Run) Figures(step int) (int64, time.Duration) {
	return r.steps[step].rows.Load(), time.Duration(r.steps[step].nanoseconds.Load())
}

// RecordOf returns a batch on the host as a record batch.
func (r *Run) RecordOf(schema *arrow.Schema, b program.Batch) (_ arrow.RecordBatch, err error) {
	counted := make([]arrow.Array, 0, 16) // which need not be on the heap
	for _, col := range b.Columns {
		counted = append(counted, col.(arrow.Array))
	}
	if slices.ContainsFunc(counted, func(col arrow.Array) bool { return col.Data().NullN() < 0 }) {
		c := exec.New(r.settings)
		defer c.End()
		for i, col := range counted {
			if counted[i], err = c.Counted(col); err != nil {
				return nil, err
			}
		}
	}
	return array.NewRecordBatch(schema, counted, int64(b.Rows)), nil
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
