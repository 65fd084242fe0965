package exec

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/kernels"
)

// Work is cut twice. A morsel is the rows that one goroutine claims, and how often the
// context is checked. A span is what one kernel call takes: small enough that
// scratch stays in cache and that assembly does not hold up the scheduler.
const (
	MorselRows = 1 << 17
	SpanBytes  = kernels.MaxSumRows

	// parallelBytes is the memory traffic from which waking other cores pays.
	parallelBytes = 3 << 20
	// SlowRowBytes is the traffic that a row counts as, if it takes some nanoseconds.
	SlowRowBytes = 64
)

// A job is work that falls into numbered tasks, such as morsels, which may run at the same time.
type job interface {
	Run(c *Context, task int) error
}

// VectorRows is the length of a pipeline's spans: several columns of it stay in the
// second-level cache, and a kernel call's fixed cost is lost in it.
const VectorRows = 1 << 13

func MorselCount(rows int) int { return int((uint(rows) + MorselRows - 1) / MorselRows) }

func MorselRange(morsel, rows int) (start, end int) {
	start = morsel * MorselRows
	return start, start + min(MorselRows, rows-start)
}

// TrafficOf estimates the bytes that a job moves: its values, and a few bitmaps.
func TrafficOf(rows, bytesPerRow int) int64 { return int64(rows)*int64(bytesPerRow) + int64(rows)/4 }

// RunRows runs a job that has a task for each morsel.
func RunRows[J job](c *Context, j J, rows, bytesPerRow int) error {
	return RunJob(c, j, MorselCount(rows), TrafficOf(rows, bytesPerRow))
}

// RunJob returns the error of the first task that fails. It takes the job by
// value, so that the job reaches the heap only if other goroutines need it.
func RunJob[J job](c *Context, j J, tasks int, traffic int64) error {
	if tasks > 1 && traffic >= parallelBytes && c.Threads != 1 {
		threads := runtime.GOMAXPROCS(0)
		if c.Threads > 0 {
			threads = min(threads, c.Threads)
		}
		if threads = int(min(int64(threads), int64(tasks), 2*traffic/parallelBytes)); threads > 1 {
			return runParallel(c, j, tasks, threads)
		}
	}
	for task := range tasks {
		if task > 0 {
			if err := c.Ctx.Err(); err != nil {
				return err
			}
		}
		mark := c.Used
		err := j.Run(c, task)
		if c.Used = mark; err != nil {
			return err
		}
	}
	return nil
}

// A workerPool shares out one job's tasks, in order.
type workerPool struct {
	Settings
	job     job
	tasks   int64
	next    atomic.Int64
	pending sync.WaitGroup // counts tasks, so nobody waits for a helper that woke too late to get one

	mu       sync.Mutex
	failedAt atomic.Int64 // the first task known to have failed
	err      error
}

// A carriedPanic carries a panic to the caller's goroutine, where it can be recovered.
type carriedPanic struct{ value any }

func (carriedPanic) Error() string { return "a task panicked" }

func runParallel(c *Context, j job, tasks, threads int) error {
	w := &workerPool{Settings: c.Settings, job: j, tasks: int64(tasks)}
	w.failedAt.Store(w.tasks)
	w.pending.Add(tasks)
	for range threads - 1 {
		go w.work()
	}
	// The newest goroutine is kept for this core, and others wait some 50 µs before they steal it.
	go func() {}()
	w.work()
	w.pending.Wait()
	if carried, ok := errors.AsType[carriedPanic](w.err); ok {
		panic(carried.value)
	}
	return w.err
}

func (w *workerPool) work() {
	c := New(w.Settings)
	defer c.End()
	for task := w.next.Add(1) - 1; task < w.tasks; task = w.next.Add(1) - 1 {
		if task < w.failedAt.Load() {
			err := w.Ctx.Err()
			if c.Used = 0; err == nil {
				err = w.attempt(c, int(task))
			}
			if err != nil {
				w.fail(task, err)
			}
		}
		w.pending.Done()
	}
}

func (w *workerPool) attempt(c *Context, task int) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = carriedPanic{value}
		}
	}()
	return mapping.Guard(func() error { return w.job.Run(c, task) })
}

func (w *workerPool) fail(task int64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if task < w.failedAt.Load() {
		w.failedAt.Store(task)
		w.err = err
	}
}

// A FuncJob is a function of each task's number.
type FuncJob func(task int) error

func (j FuncJob) Run(_ *Context, task int) error { return j(task) }

// A rangeJob is a function of each morsel's rows, for work that dwarfs a closure's allocation.
type rangeJob struct {
	rows int
	work func(c *Context, morsel, start, end int) error
}

func (j rangeJob) Run(c *Context, task int) error {
	start, end := MorselRange(task, j.rows)
	return j.work(c, task, start, end)
}

// EachMorsel runs work, which takes some nanoseconds a row, over all rows.
func (c *Context) EachMorsel(rows int, work func(c *Context, morsel, start, end int) error) error {
	return RunRows(c, rangeJob{rows, work}, rows, SlowRowBytes)
}
