// Package engine runs the plans that package pipeline makes.
//
// A stage is one type, [Streaming] or [Blocking]. The engine does the rest for all of them: it cuts batches
// into morsels, schedules those, keeps rows in order, counts rows and time, holds stages to the memory
// limit, turns panics into errors, and stops reading early.
package engine

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/scan"
)

// A Plan is read-only once it has been made, so runs share it.
type Plan struct {
	Steps       []*Step // the first reads the source, and has no Stage
	Schema      *arrow.Schema
	MemoryLimit int64
	// MayMatch, unless it is nil, is false for a part of the source that has no row for the first filters.
	MayMatch func(ctx context.Context, bounds func(column int) scan.Bounds) bool
}

// A Step is a stage in its place in a plan.
type Step struct {
	Stage   Stage
	In, Out []arrow.Field
	Gives   []int // the numbers of the columns of Out that later steps need, which are all that its batches carry
	Traits
	OnGPU bool
	Note  string // why it is not on the GPU
}

// Carried returns the fields of the step's batches.
func (s *Step) Carried() []arrow.Field { return picked(s.Out, s.Gives) }

// readAndCarried returns the fields that the step reads, if its input is in, and those that it gives.
func (s *Step) readAndCarried(in []arrow.Field) []arrow.Field {
	return append(picked(in, s.Needs), s.Carried()...)
}

// A Stage in a plan holds its arguments. The copies that Start makes of it hold the state of one worker.
type Stage interface {
	// Plan is called once the step's Gives is known.
	Plan(s *Step) Traits
	// Start returns a copy that one goroutine uses at a time. Beside an error it may return one to be closed.
	Start(s *StepRun) (Stage, error)
	Close()
}

// Traits are what a stage tells the planner and the engine.
type Traits struct {
	Lines []string // for Explain
	Needs []int    // the numbers of the columns of In that it reads, in order

	// A Parallel stage is given morsels on several workers. If it is Streaming, what it emits depends on
	// the morsel alone; if Blocking, it is a Merger. Any other has one worker, and gets whole batches in order.
	Parallel  bool
	MadeBytes float64 // about what it makes of one row, which shortens the morsels
	Holds     string  // what its Bytes counts, in the plural, for errors
	// NewAdapter, unless it is nil, returns what replaces each batch of a run, in order, before it is cut into morsels.
	NewAdapter func(s *StepRun) (Adapter, error)

	WorthUpload bool // host data goes to a GPU for its sake
	IsTransfer  bool
}

type (
	// A Morsel is the rows of a batch that a worker has at one time. There is at least one. Whoever keeps them retains them,
	// and copies the slice of columns.
	Morsel = program.Morsel
	// Emit lends a batch to the later steps. A stage returns its error at once.
	Emit = func(program.Batch) error
	// An Adapter returns a batch that the caller releases.
	Adapter = func(program.Batch) (program.Batch, error)
)

// A Streaming stage emits any number of batches for each morsel.
type Streaming interface {
	Stage
	Push(m Morsel, emit Emit) error
}

// A Blocking stage emits only once its input has ended.
type Blocking interface {
	Stage
	Consume(m Morsel) error
	Bytes() int64           // which count against the memory limit
	Finish(emit Emit) error // on a GPU, it emits at most one batch
}

// What a stage may also be.
type (
	// A Merger takes over what another worker of its step has consumed, in any order.
	Merger interface{ Merge(other Stage) error }
	// A Bounded stage is not Parallel, and needs no row of its input after LastRow, which is -1 if it
	// needs none. Reading stops once it has had that row, and later rows raise no error.
	Bounded interface{ LastRow() int64 }
	// A Flusher is a Streaming stage that holds rows back. Flush is called when its input ends, even
	// in an error, since the rows before that may be all that a Bounded stage needs.
	Flusher interface{ Flush() error }
	// A Reusable copy may serve another run in place of a new one. Stop forgets all of a run; Close may follow it.
	Reusable interface {
		Stage
		Stop()
		Restart() error
	}
	// A GPUStage returns what keeps its step off a GPU, or nothing. Any other stage stays on the CPU.
	// If a GPU has only the start of its work, it may move that to an earlier step, the head.
	GPUStage interface {
		FitToGPU(s *Step, isOneBatch bool) (lacks string, head *Step)
	}
)

// AllColumns returns the numbers of some fields.
func AllColumns(fields []arrow.Field) []int {
	all := make([]int, len(fields))
	for i := range all {
		all[i] = i
	}
	return all
}

func picked[T any](items []T, places []int) []T {
	results := make([]T, len(places))
	for i, place := range places {
		results[i] = items[place]
	}
	return results
}
