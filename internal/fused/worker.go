package fused

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// A Worker runs a program on one goroutine. It serves one run at a time, from Start to Stop.
type Worker struct {
	span
	program   *program.Program
	arguments []program.Argument
	threads   int   // that the run may use
	err       error // from binding
	running   bool

	vectors, decodings map[*program.Node]*vector
	dictionaries       program.Dictionaries
	filters            []*vector

	// What a run leaves behind.
	allVectors []*vector
	calls      []*call // those that must be bound anew for each run
	holders    []*holder

	inputs    []*vector
	inputRows int
	firstRow  int64 // the number of the inputs' first row, among all that reach the program

	selecting
	grouping
}

// NewWorker returns a worker that has started a run. The caller closes it.
func NewWorker(settings exec.Settings, p *program.Program, arguments []program.Argument) (*Worker, error) {
	w := &Worker{
		program: p, arguments: arguments,
		vectors: map[*program.Node]*vector{}, decodings: map[*program.Node]*vector{}, dictionaries: program.Dictionaries{},
	}
	w.init(exec.New(settings))
	for range p.Inputs {
		w.inputs = append(w.inputs, w.spareVector())
	}
	for _, n := range p.Filters {
		w.filters = append(w.filters, w.decoded(n))
	}
	if p.Aggregates {
		w.prepareGroups()
	} else {
		w.prepareOutputs()
	}
	if w.err != nil {
		w.Close()
		return nil, w.err
	}
	w.begin(settings)
	return w, nil
}

// Start begins another run, after Stop. It binds only the calls that depend on the run. After an error, close the worker.
func (w *Worker) Start(settings exec.Settings, arguments []program.Argument) error {
	w.c.Settings, w.arguments = settings, arguments
	for _, call := range w.calls {
		w.bind(call)
	}
	if w.err == nil {
		w.begin(settings)
	}
	return w.err
}

func (w *Worker) begin(settings exec.Settings) {
	w.threads, w.c.Threads, w.running = settings.Threads, 1, true
	w.startGroups()
}

// Stop ends a run, and forgets its context, arguments, columns and groups.
func (w *Worker) Stop() {
	for _, h := range w.holders {
		h.end()
	}
	for _, v := range w.allVectors {
		if v.Dictionary = nil; len(v.Chunks) > 0 && v.Chunks[0].Data != nil { // or it is in scratch
			v.Chunks[0], v.Chunks = data.Chunk{}, v.Chunks[:0]
		}
	}
	if w.running {
		w.freeGroups()
	}
	for _, call := range w.calls {
		call.forgetArguments()
	}
	w.c.ForgetRows()
	w.given = exec.Emptied(w.given)
	w.c.Settings, w.arguments, w.running = exec.Settings{}, nil, false
}

func (call *call) forgetArguments() {
	call.State, call.Binding = nil, function.Binding{}
	for i := range call.Args {
		call.Args[i].Bytes = nil
	}
	for i, setting := range call.node.Settings {
		if _, isParameter := setting.(*program.Node); isParameter {
			call.Settings[i] = nil
		}
	}
}

// Close frees the worker's memory.
func (w *Worker) Close() {
	w.Stop()
	w.c.End()
}

// A holder keeps what one vector has made, until it is renewed or the run ends.
type holder struct {
	c *exec.Context
	// of is what that was made from, for a vector that can use it again.
	of any
}

func (w *Worker) newHolder() *holder {
	w.holders = append(w.holders, new(holder))
	return w.holders[len(w.holders)-1]
}

func (h *holder) renew(w *Worker) *exec.Context {
	h.end()
	h.c = w.c.Inner()
	return h.c
}

func (h *holder) end() {
	if h.c != nil {
		h.c.End()
	}
	*h = holder{}
}

func (w *Worker) open(m program.Morsel) error {
	w.inputRows, w.firstRow = m.End-m.Start, m.First
	w.needsNumbers = w.program.Aggregates
	for i, col := range m.Batch.Columns {
		if err := w.inputs[i].open(col.(arrow.Array).Data(), m.Start, w.inputRows); err != nil {
			return err
		}
		w.needsNumbers = w.needsNumbers || w.inputs[i].Layout == data.LayoutOther
	}
	return w.c.Ctx.Err()
}

// eachSpan moves the span over the inputs.
func (w *Worker) eachSpan(visit func() error) error {
	for start := 0; start < w.inputRows; start += exec.VectorRows {
		w.moveTo(start, min(exec.VectorRows, w.inputRows-start))
		if err := cmp.Or(visit(), w.c.Ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// inputRow returns where a row of the span is in the inputs.
func (w *Worker) inputRow(row int) int { return w.start + int(w.selected[row]) }

// applyFilters stops as soon as no row survives.
func (w *Worker) applyFilters() error {
	for _, filter := range w.filters {
		if err := w.eval(filter); err != nil {
			return err
		}
		w.keep(w.trues(filter))
		if w.c.Used = 0; w.survivors == 0 {
			return nil
		}
		if w.isSparse() {
			w.compact()
		}
	}
	return nil
}

// A nodeError names the expression that raised it.
type nodeError struct{ error }

func (e nodeError) Unwrap() error { return e.error }

// wrap names a node in an error, and turns any row into one of the program's input.
func (w *Worker) wrap(n *program.Node, err error, inputRow func(row int) int) error {
	if _, wrapped := errors.AsType[nodeError](err); wrapped {
		return err
	}
	if failed, ok := errors.AsType[*types.RowError](err); ok && errors.Is(failed, arrow.ErrInvalid) && inputRow != nil {
		w.numberRows()
		err = fmt.Errorf("%w: row %d: %s", failed.Sentinel, w.firstRow+int64(inputRow(failed.Row)), failed.Text)
	}
	return nodeError{fmt.Errorf("%s: %w", n.Text, err)}
}
