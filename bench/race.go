package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/cpuid/v2"
	"gonum.org/v1/gonum/stat"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
)

// A Race times a subject beside other contestants. Only Subject is required.
type Race struct {
	// Subject is the contestant under study. The others' answers are held to its answer.
	Subject Contestant
	// Peers are what the subject's speed is stated against.
	Peers []Contestant
	// Others are timed and shown, but are no part of any ratio.
	Others []Contestant

	// Threads limits each contestant in this process; zero means GOMAXPROCS.
	Threads int
	// Pool gives the contestants in this process a volley.Pool to allocate from.
	Pool bool
	// Samples is the number of turns that each contestant gets; zero means 9.
	Samples int
	// SampleTime is the least length of a turn; zero means 2 ms.
	SampleTime time.Duration
	// BandwidthBytes is how much memory is read to measure bandwidth; zero means
	// 512 MiB, or 1 GiB on a GPU.
	BandwidthBytes int
	// Device, if set, is the GPU that the contestants use. Its rates are measured in
	// place of the host memory's.
	Device *gpu.Device
	// CheckOnly compares answers and times nothing.
	CheckOnly bool
	// Progress, if set, is called before each case.
	Progress func(done, total int, next Case)
	// Finished, if set, is called after each case, with the report that now ends with it.
	// An error stops the race.
	Finished func(sofar *Report) error
	// Versions are added to the report's.
	Versions map[string]string
}

// Run races every case. A wrong answer or a contestant's failure is recorded in its case,
// and the race goes on; see [Report.Err]. A race that is stopped returns the cases that
// it finished along with the error.
func (r Race) Run(ctx context.Context, cases []Case) (*Report, error) {
	if r.Subject == nil || r.Threads < 0 || r.Samples < 0 || r.BandwidthBytes < 0 {
		return nil, errors.New("a race needs a Subject, and no setting may be negative")
	}
	r.Threads = min(cmp.Or(r.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	r.Samples, r.SampleTime = cmp.Or(r.Samples, 9), cmp.Or(r.SampleTime, 2*time.Millisecond)
	report := &Report{
		Format: ReportFormat, CPU: cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH), Threads: r.Threads, Pool: r.Pool,
		Versions: map[string]string{"go": runtime.Version(), "arrow-go": arrow.PkgVersion},
	}
	maps.Copy(report.Versions, r.Versions)
	r.measureBandwidth(ctx, report)
	execution := compute.DefaultExecCtx()
	execution.NumParallel = r.Threads
	ctx = compute.SetExecCtx(volley.WithThreads(ctx, r.Threads), execution)

	for i, c := range cases {
		if r.Progress != nil {
			r.Progress(i, len(cases), c)
		}
		result := r.runCase(ctx, c)
		if err := ctx.Err(); err != nil {
			return report, fmt.Errorf("%s %s: %w", c.Op, c.Name, err)
		}
		if report.Cases = append(report.Cases, result); r.Finished != nil {
			if err := r.Finished(report); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

func (r Race) measureBandwidth(ctx context.Context, report *Report) {
	if r.Device != nil {
		report.GPU = &GPUReport{Name: r.Device.Name(), CacheDisabled: os.Getenv("CUDA_CACHE_DISABLE") == "1"}
	}
	switch {
	case r.CheckOnly:
	case r.Device != nil:
		if rates, err := r.Device.Measure(ctx, cmp.Or(r.BandwidthBytes, 1<<30)); err != nil {
			report.GPU.Failed = err.Error()
		} else {
			report.GPU.Rates, report.Bandwidth = rates, rates.Copy
		}
	default:
		report.Bandwidth = readBandwidth(r.Threads, cmp.Or(r.BandwidthBytes, 512<<20))
	}
}

// A runner is an entry that is being timed.
type runner struct {
	*Entry
	timing  *Timing
	calls   int
	samples []float64
}

// attempt runs a step, unless the contestant has failed, and records an error or a panic.
func (t *Timing) attempt(step func() error) {
	if t.Failed != "" {
		return
	}
	defer func() {
		if problem := recover(); problem != nil {
			t.Failed = fmt.Sprint("panic: ", problem)
		}
	}()
	if err := step(); err != nil {
		t.Failed = err.Error()
	}
}

func (r Race) runCase(ctx context.Context, c Case) CaseResult {
	contestants := slices.Concat([]Contestant{r.Subject}, r.Peers, r.Others)
	result := CaseResult{Op: c.Op, Name: c.Name, Rows: c.Rows, Timings: make([]Timing, len(contestants))}
	for i, contestant := range contestants {
		result.Timings[i] = Timing{Contestant: contestant.Name(), Peer: i > 0 && i <= len(r.Peers)}
	}

	var in Input
	result.Timings[0].attempt(func() error { in = c.Make().inShape(); return nil })
	if in.Target != nil {
		result.Target, result.InputBytes = in.Target, in.bytes()
	}
	ctx = compute.WithAllocator(ctx, r.allocator())
	var runners []*runner
	for i, contestant := range contestants {
		timing := &result.Timings[i]
		if in.bytes() > 256<<20 { // or every contestant's answer would be in memory at once
			debug.FreeOSMemory()
		}
		entry := timing.prepare(ctx, contestant, in)
		if entry == nil && i == 0 { // there is no answer to hold the others to
			return result
		} else if entry == nil {
			continue
		}
		if entry.Close != nil {
			defer entry.Close()
		}
		if i == 0 {
			defer entry.Answer.Release()
			result.Bytes = in.bytes() + bytesOf(entry.Answer)
			if in.Target != nil && in.Target.Compile > 0 && !r.CheckOnly {
				timing.First = float64(entry.First)
			}
		} else {
			if err := agree(in, entry.Answer, runners[0].Answer); err != nil {
				timing.Disagrees = err.Error()
			}
			entry.Answer.Release()
			entry.Answer = nil
		}
		if timing.Disagrees == "" || entry.LessWork != "" {
			runners = append(runners, &runner{Entry: entry, timing: timing})
		}
	}
	if !r.CheckOnly {
		r.time(ctx, runners)
	}
	return result
}

// prepare returns nil if the contestant sits the case out, or fails.
func (t *Timing) prepare(ctx context.Context, contestant Contestant, in Input) (entry *Entry) {
	t.attempt(func() error {
		prepared, err := contestant.Prepare(ctx, in)
		if isRefusal(err) {
			t.Skipped, err = err.Error(), nil
		} else if err == nil {
			entry = prepared
			t.LessWork, t.Kernels, t.FromPython, t.Checked = entry.LessWork, entry.Kernels, entry.FromPython, true
		}
		return err
	})
	return entry
}

// isRefusal reports an error that is about the input, not a failure of the race.
func isRefusal(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, arrow.ErrInvalid) || errors.Is(err, arrow.ErrNotImplemented)
}

func (r Race) allocator() memory.Allocator {
	if r.Pool {
		return volley.NewPool()
	}
	return memory.DefaultAllocator
}

func (in Input) bytes() (bytes int64) {
	if in.Query == nil {
		for _, argument := range in.Rest {
			col, _ := argument.(arrow.Array)
			bytes += bytesOf(col)
		}
		return bytes + bytesOf(in.Values)*int64(max(in.Shape.Columns, 1)) + bytesOf(in.Other)
	}
	if in.Query.Table == nil {
		return sizeOfFiles(in.Query.Files)
	}
	for _, col := range in.Query.Table.Columns() {
		bytes += bytesOf(col)
	}
	return bytes
}

func bytesOf(values arrow.Array) int64 {
	if values == nil {
		return 0
	}
	fixed, ok := values.DataType().(arrow.FixedWidthDataType)
	if !ok {
		return int64(values.Data().SizeInBytes())
	}
	bits := fixed.BitWidth()
	if values.NullN() > 0 {
		bits++
	}
	return (int64(values.Len())*int64(bits) + 7) / 8
}

func (r Race) time(ctx context.Context, runners []*runner) {
	runtime.GC() // so that no contestant pays for the building of the input
	for _, runner := range runners {
		runner.timing.attempt(func() error { return runner.calibrate(r.SampleTime) })
	}
	for round := 0; round < r.Samples && ctx.Err() == nil; round++ {
		for i := range runners {
			runner := runners[(i+round)%len(runners)]
			runner.timing.attempt(runner.sample)
		}
	}
	for _, runner := range runners {
		runner.summarise()
	}
}

// calibrate finds how many calls fill a turn, and warms up on the way.
func (r *runner) calibrate(turn time.Duration) error {
	doubted := false
	for r.calls = 1; ; {
		start := time.Now()
		_, err := r.Time(r.calls)
		switch elapsed := time.Since(start); {
		case err != nil || elapsed >= turn && (doubted || elapsed > 20*turn):
			return err
		case elapsed >= turn: // which a cold call or a pause can cause
			doubted = true
		default:
			r.calls, doubted = 2*r.calls, false
		}
	}
}

// sample first runs untimed, to undo what the last contestant did to the caches.
func (r *runner) sample() error {
	if _, err := r.Time(r.calls / 4); err != nil {
		return err
	}
	elapsed, err := r.Time(r.calls)
	r.samples = append(r.samples, float64(max(elapsed, 1))/float64(r.calls))
	return err
}

func (r *runner) summarise() {
	if len(r.samples) == 0 || r.timing.Failed != "" {
		return
	}
	sorted := slices.Sorted(slices.Values(r.samples))
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	r.timing.Calls, r.timing.Samples, r.timing.Median = r.calls, r.samples, quantile(0.5)
	r.timing.Spread = (quantile(0.75) - quantile(0.25)) / r.timing.Median
	if r.Overhead != nil {
		r.timing.Overhead = float64(r.Overhead())
	}
}
