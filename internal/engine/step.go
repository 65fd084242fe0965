package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/program"
)

// The most that a CPU worker of a Parallel stage takes at one time.
const morselRows, morselBytes = 1 << 17, 16 << 20

// A StepRun is a step's part in one run.
type StepRun struct {
	*Step
	*Run
	previous, next    *StepRun
	rows, nanoseconds atomic.Int64

	blocks   bool
	lastRow  int64 // of its input, that it needs
	mayBeCut bool  // it or a later step is Bounded
	adapt    Adapter
	seen     int64         // rows of input
	lent     []data.Column // room for the columns of a batch that it gives

	workers []*worker   // the first works on the goroutine that brings the input, and the rest in the pool
	pool    *workerPool // nil until a batch is worth sharing
	spare   Reusable    // from an earlier run, for the first worker

	spilling sync.Mutex
	spilled  Stage // has merged the workers that grew past their share
}

type worker struct {
	step  *StepRun
	stage Stage // nil until it has work
	job   int64
	emit  Emit // giveInTurn, as a value
}

func newWorker(s *StepRun) *worker {
	w := &worker{step: s}
	w.emit = w.giveInTurn
	return w
}

// enough ends the input of a Bounded step.
type enough struct{ step *StepRun }

func (enough) Error() string { return "enough rows" }

// drive runs the steps up to this one. When it returns, so have their goroutines.
func (s *StepRun) drive() error {
	if s.previous == nil {
		return s.source.read(s)
	}
	defer s.close()
	err := s.start()
	if err == nil && s.lastRow >= 0 {
		err = s.readInput()
	}
	if err != nil && !errors.Is(err, enough{s}) {
		return err
	}
	if s.blocks {
		return s.finish()
	}
	return nil
}

func (s *StepRun) start() (err error) {
	_, s.blocks = s.Stage.(Blocking)
	_, isBounded := s.Stage.(Bounded)
	s.seen, s.lastRow, s.mayBeCut = 0, math.MaxInt64, isBounded || s.next != nil && s.next.mayBeCut
	if !s.Parallel {
		if err = s.workers[0].start(); err == nil && isBounded {
			s.lastRow = s.workers[0].stage.(Bounded).LastRow()
		}
	}
	if err == nil && s.NewAdapter != nil {
		s.adapt, err = s.NewAdapter(s)
	}
	return err
}

func (s *StepRun) readInput() (err error) {
	defer func() {
		if s.pool != nil {
			err, s.pool = cmp.Or(s.pool.wait(), err), nil
		}
	}()
	err = s.previous.drive()
	if flusher, ok := s.workers[0].stage.(Flusher); ok {
		err = cmp.Or(flusher.Flush(), err)
	}
	return err
}

func (s *StepRun) close() {
	if kept, ok := s.workers[0].stage.(Reusable); ok && s.isReused && s.spare == nil {
		kept.Stop()
		s.spare, s.workers[0].stage = kept, nil
	}
	for _, w := range s.workers {
		closeStage(&w.stage)
	}
	closeStage(&s.spilled)
	s.workers, s.adapt = s.workers[:1:1], nil
}

func closeStage(stage *Stage) {
	if *stage != nil {
		(*stage).Close()
		*stage = nil
	}
}

// now spares the clock in a run that is not timed.
func (s *StepRun) now() (now time.Time) {
	if !s.isReused {
		now = time.Now()
	}
	return now
}

// since adds to the step's time, or with a sign of -1 takes from it.
func (s *StepRun) since(start time.Time, sign int64) {
	if !s.isReused {
		s.nanoseconds.Add(sign * int64(time.Since(start)))
	}
}

// readsMemory reports that the step's input is the source's own rows, which cost nothing to hold.
func (s *StepRun) readsMemory() bool { return s.previous.previous == nil && !s.source.streams }

// give passes on one of the step's batches, unless it is empty.
func (s *StepRun) give(b program.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	if s.rows.Add(int64(b.Rows)); s.next == nil {
		return s.sink(b)
	}
	return s.next.receive(b)
}

// receive cuts a batch into morsels for the workers. Batches come in order, and one at a time.
func (s *StepRun) receive(b program.Batch) (err error) {
	if s.adapt != nil {
		if b, err = s.adapt(b); err != nil {
			return err
		}
		defer b.Release()
	}
	most, perRow, poolSize := b.Rows, 0.0, 0
	switch {
	case !s.Parallel:
	case s.OnGPU:
		if most = cuda.MaxRows; s.previous.IsTransfer {
			poolSize = 1 // so that the next load goes up meanwhile
		}
	case b.Rows >= smallChunk:
		perRow = min(bytesPerRow(b)+s.MadeBytes, morselBytes)
		if most = int(min(morselRows, morselBytes/max(perRow, 1))); s.seen+int64(b.Rows) > morselRows {
			poolSize = s.cpuPoolSize()
		}
	}
	queues := poolSize > 0
	if queues && s.pool == nil {
		s.pool = newWorkerPool(s, poolSize)
	}
	if !queues || s.blocks && s.readsMemory() {
		perRow = 0 // no morsel waits, or those that do take no room
	}
	for m := (Morsel{Batch: b}); m.End < b.Rows && err == nil; s.seen += int64(m.End - m.Start) {
		if m.Start, m.End, m.First = m.End, m.End+min(most, b.Rows-m.End), s.seen; s.pool == nil {
			err = s.workers[0].work(m)
		} else {
			err = s.pool.submit(m, queues, int64(perRow*float64(m.End-m.Start)))
		}
	}
	return err
}

// cpuPoolSize is zero for one thread.
func (r *Run) cpuPoolSize() int {
	threads := runtime.GOMAXPROCS(0)
	if r.settings.Threads > 0 {
		threads = min(threads, r.settings.Threads)
	}
	if threads == 1 {
		return 0
	}
	return threads
}

func (w *worker) start() (err error) {
	switch s := w.step; {
	case w.stage != nil:
	case w == s.workers[0] && s.spare != nil:
		w.stage, s.spare = s.spare, nil
		err = w.stage.(Reusable).Restart()
	default:
		w.stage, err = s.Stage.Start(s)
	}
	return err
}

func (w *worker) work(m Morsel) error {
	s := w.step
	defer s.since(s.now(), 1)
	err := w.start()
	switch {
	case err != nil:
	case !s.blocks:
		err = w.push(m)
	default:
		if err = w.stage.(Blocking).Consume(m); err == nil {
			err = w.spill()
		}
	}
	if err == nil && m.First+int64(m.End-m.Start) > s.lastRow {
		return enough{s}
	}
	return err
}

// push also emits the results of the rows before one that fails, if they may be all that a later step needs.
func (w *worker) push(m Morsel) error {
	stage := w.stage.(Streaming)
	if !w.step.Parallel || !w.step.mayBeCut {
		return stage.Push(m, w.emit)
	}
	emitted := false
	failure := stage.Push(m, func(b program.Batch) error { emitted = true; return w.emit(b) })
	if emitted || !errors.Is(failure, arrow.ErrInvalid) {
		return failure
	}
	good := m.Start
	for bad := m.End; bad-good > 1; {
		m.End = good + (bad-good)/2
		if err := stage.Push(m, func(program.Batch) error { return nil }); err != nil {
			bad, failure = m.End, err
		} else {
			good = m.End
		}
	}
	if m.End = good; good == m.Start {
		return failure
	}
	return cmp.Or(stage.Push(m, w.emit), failure)
}

// giveInTurn waits for the worker's turn. Neither that nor the later steps count toward this one's time.
func (w *worker) giveInTurn(b program.Batch) error {
	s := w.step
	defer s.since(s.now(), -1)
	if s.pool != nil && !s.pool.await(w.job, true) {
		return errStopped
	}
	return s.give(b)
}

// spill keeps memory near the limit however many workers hold the same things: one
// that outgrows its share hands them over, and starts afresh.
func (w *worker) spill() error {
	s := w.step
	if sharers := len(s.workers) - 1; sharers < 2 || bytesOf(w.stage) <= s.plan.MemoryLimit/int64(4*sharers) {
		return s.checkMemory(w.stage)
	}
	s.spilling.Lock()
	defer s.spilling.Unlock()
	return s.merge(&s.spilled, &w.stage)
}

// bytesOf takes a Blocking stage, or nil.
func bytesOf(stage Stage) int64 {
	if stage == nil {
		return 0
	}
	return stage.(Blocking).Bytes()
}

func (s *StepRun) checkMemory(stage Stage) error { return s.checkBytes(bytesOf(stage)) }

func (s *StepRun) checkBytes(held int64) error {
	if limit := s.plan.MemoryLimit; held > limit {
		return fmt.Errorf("%w: %s need more than %d bytes; raise the limit, or use fewer keys or rows", ErrMemoryLimit, s.Holds, limit)
	}
	return nil
}

// merge leaves what two workers hold in the first. Either may be nil.
func (s *StepRun) merge(to, from *Stage) (err error) {
	if *to == nil || bytesOf(*from) > bytesOf(*to) {
		*to, *from = *from, *to
	}
	if other := *from; other != nil {
		defer other.Close()
		*from = nil
		err = recovering(func() error { return (*to).(Merger).Merge(other) })
	}
	return cmp.Or(err, s.checkMemory(*to))
}

// finish merges the workers in pairs, and emits the results.
func (s *StepRun) finish() error {
	defer s.since(s.now(), 1)
	const worthWaking = 1 << 20 // bytes
	for stride := 1; stride < len(s.workers); stride *= 2 {
		errs := make([]error, len(s.workers))
		var merging sync.WaitGroup
		for i := 0; i+stride < len(s.workers); i += 2 * stride {
			if to, from := &s.workers[i].stage, &s.workers[i+stride].stage; bytesOf(*from) > worthWaking {
				merging.Go(func() { errs[i] = s.merge(to, from) })
			} else {
				errs[i] = s.merge(to, from)
			}
		}
		if merging.Wait(); cmp.Or(errs...) != nil {
			return cmp.Or(errs...)
		}
	}
	w := s.workers[0]
	if err := cmp.Or(s.merge(&w.stage, &s.spilled), w.start()); err != nil {
		return err
	}
	return w.stage.(Blocking).Finish(w.emit)
}
