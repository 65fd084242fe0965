package dispatch

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/kernels"
)

// Work is cut twice. A task is what one goroutine claims, and how often the
// context is checked. A piece is what one kernel call takes: small enough that
// scratch stays in cache and that assembly does not hold up the scheduler.
const (
	taskRows   = 1 << 17
	pieceBytes = kernels.MaxSumRows

	// parallelBytes is the memory traffic from which waking other cores pays.
	parallelBytes = 3 << 20
	// slowRowBytes is the traffic that a row counts as, if it takes some nanoseconds.
	slowRowBytes = 64
)

// A job is work that falls into numbered tasks, which may run at the same time.
type job interface {
	run(c *call, task int) error
}

func taskCount(rows int) int { return int((uint(rows) + taskRows - 1) / taskRows) }

func taskRange(task, rows int) (start, end int) {
	start = task * taskRows
	return start, start + min(taskRows, rows-start)
}

// trafficOf estimates the bytes that a job moves: its values, and a few bitmaps.
func trafficOf(rows, bytesPerRow int) int64 { return int64(rows)*int64(bytesPerRow) + int64(rows)/4 }

// runRows runs a job that has one task per taskRows rows.
func runRows[J job](c *call, j J, rows, bytesPerRow int) error {
	return runTasks(c, j, taskCount(rows), trafficOf(rows, bytesPerRow))
}

// runTasks returns the error of the first task that fails. It takes the job by
// value, so that the job reaches the heap only if other goroutines need it.
func runTasks[J job](c *call, j J, tasks int, traffic int64) error {
	if tasks > 1 && traffic >= parallelBytes && c.threads != 1 {
		threads := runtime.GOMAXPROCS(0)
		if c.threads > 0 {
			threads = min(threads, c.threads)
		}
		if threads = int(min(int64(threads), int64(tasks), 2*traffic/parallelBytes)); threads > 1 {
			return runParallel(c, j, tasks, threads)
		}
	}
	for task := range tasks {
		if task > 0 {
			if err := c.ctx.Err(); err != nil {
				return err
			}
		}
		mark := c.used
		err := j.run(c, task)
		if c.used = mark; err != nil {
			return err
		}
	}
	return nil
}

// A crew shares out one job's tasks, in order.
type crew struct {
	settings
	job     job
	tasks   int64
	next    atomic.Int64
	pending sync.WaitGroup // counts tasks, so nobody waits for a helper that woke too late to get one

	mu       sync.Mutex
	failedAt atomic.Int64 // the first task known to have failed
	err      error
}

// A taskPanic carries a panic to the caller's goroutine, where it can be recovered.
type taskPanic struct{ value any }

func (taskPanic) Error() string { return "a task panicked" }

func runParallel(c *call, j job, tasks, threads int) error {
	w := &crew{settings: c.settings, job: j, tasks: int64(tasks)}
	w.failedAt.Store(w.tasks)
	w.pending.Add(tasks)
	for range threads - 1 {
		go w.work()
	}
	// The newest goroutine is kept for this core, and others wait some 50 µs before they steal it.
	go func() {}()
	w.work()
	w.pending.Wait()
	if carried, ok := errors.AsType[taskPanic](w.err); ok {
		panic(carried.value)
	}
	return w.err
}

func (w *crew) work() {
	c := newCall(w.settings)
	defer c.end()
	for task := w.next.Add(1) - 1; task < w.tasks; task = w.next.Add(1) - 1 {
		if task < w.failedAt.Load() {
			err := w.ctx.Err()
			if c.used = 0; err == nil {
				err = w.attempt(c, int(task))
			}
			if err != nil {
				w.fail(task, err)
			}
		}
		w.pending.Done()
	}
}

func (w *crew) attempt(c *call, task int) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = taskPanic{value}
		}
	}()
	return mapping.Guard(func() error { return w.job.run(c, task) })
}

func (w *crew) fail(task int64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if task < w.failedAt.Load() {
		w.failedAt.Store(task)
		w.err = err
	}
}

// A taskJob is a function of each task's number.
type taskJob func(task int) error

func (j taskJob) run(_ *call, task int) error { return j(task) }

// A rangeJob is a function of each task's rows, for work that dwarfs a closure's allocation.
type rangeJob struct {
	rows int
	work func(c *call, task, start, end int) error
}

func (j rangeJob) run(c *call, task int) error {
	start, end := taskRange(task, j.rows)
	return j.work(c, task, start, end)
}

// eachTask runs work, which takes some nanoseconds a row, over all rows.
func (c *call) eachTask(rows int, work func(c *call, task, start, end int) error) error {
	return runRows(c, rangeJob{rows, work}, rows, slowRowBytes)
}
