package engine

import (
	"math"
	"slices"
	"sync"
)

// A workerPool works on the morsels of one step. A worker holds its result until its turn,
// so the input is read only a little ahead.
type workerPool struct {
	step    *StepRun
	queue   chan job
	started int // goroutines
	running sync.WaitGroup
	jobs    int64 // so far

	mu       sync.Mutex
	changed  sync.Cond
	turn     int64 // the job that may emit
	failedAt int64 // the first job known to have failed
	err      error
	held     int64
}

type job struct {
	Morsel
	number int64
	bytes  int64 // that it counts toward heldBytes
}

// heldBytes bounds the morsels that a pool's workers have or that wait for them, however many cores there are.
const heldBytes = 128 << 20

func newWorkerPool(s *StepRun, size int) *workerPool {
	for range size {
		s.workers = append(s.workers, newWorker(s))
	}
	p := &workerPool{step: s, queue: make(chan job, size/2*4), failedAt: math.MaxInt64}
	p.changed.L = &p.mu
	return p
}

// submit queues a morsel, or else works on it here. It returns the error of any so far.
func (p *workerPool) submit(m Morsel, queues bool, bytes int64) error {
	j := job{m, p.jobs, bytes}
	p.jobs++
	p.mu.Lock()
	for bytes > 0 && p.held > 0 && p.held+bytes > heldBytes {
		p.changed.Wait()
	}
	p.held += bytes
	p.mu.Unlock()
	if m.Batch.Retain(); queues {
		if p.started < len(p.step.workers)-1 {
			p.started++
			w := p.step.workers[p.started]
			p.running.Go(func() {
				defer p.serve(w) // jobs are left only if a user's function has ended this goroutine
				p.serve(w)
			})
		}
		j.Batch.Columns = slices.Clone(m.Batch.Columns)
		p.queue <- j
	} else {
		p.do(p.step.workers[0], j)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// wait ends the goroutines, and returns the error of the first morsel that failed.
func (p *workerPool) wait() error {
	close(p.queue)
	p.running.Wait()
	return p.err
}

func (p *workerPool) serve(w *worker) {
	for j := range p.queue {
		p.do(w, j)
	}
}

func (p *workerPool) do(w *worker, j job) {
	defer j.Batch.Release()
	err := ErrExited
	defer func() { p.finish(j, err) }()
	if w.job = j.number; !p.await(j.number, false) {
		return // and the earlier job's error stands
	}
	if err = recovering(func() error { return w.work(j.Morsel) }); err == nil && !p.step.blocks {
		p.await(j.number, true)
	}
}

// await reports whether no earlier job has failed. With inTurn it waits for them all.
func (p *workerPool) await(number int64, inTurn bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for inTurn && p.turn < number && number < p.failedAt {
		p.changed.Wait()
	}
	return number < p.failedAt
}

func (p *workerPool) finish(j job, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held -= j.bytes; err != nil && j.number < p.failedAt {
		p.failedAt, p.err = j.number, err
		p.step.stopReading() // the input may be waiting for its source
	} else if j.number == p.turn {
		p.turn++
	}
	p.changed.Broadcast()
}
