package dispatch

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"sync"
	"time"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/types"
)

// A Router sends calls and pipelines on host data to the GPU only where that has been measured to be
// faster, transfers included. It is safe for concurrent use. Its methods serve Volley's own packages.
type Router struct {
	// LeastBytes is the size of input below which work stays on the CPU, untimed.
	LeastBytes int64
	// Patience is how long larger work takes on the CPU, in all, before the GPU is
	// opened, which itself takes a while and some of its memory.
	Patience time.Duration
	// MeasureUpload returns the bytes a second that go up to the GPU. If nil, 64 MiB are timed.
	// It is called again only after the GPU had no memory for it.
	MeasureUpload func(context.Context) (float64, error)

	mu         sync.Mutex
	spent      time.Duration
	asked      bool
	uploadRate float64
	noUpload   error
	histories  map[historyKey]*history
	choices    int64 // so far
}

// DefaultRouter serves the process. Change or replace it only while no call or pipeline is running.
var DefaultRouter = &Router{LeastBytes: 32 << 20, Patience: 2 * time.Second}

// Work is one call, or one run of a pipeline.
type Work struct {
	Kind  any // a comparable value, equal for work that should take about the same time for each byte
	Bytes int64
}

// A Choice says where work runs, and why.
type Choice struct {
	OnGPU  bool
	Reason string
	// The measured bytes of input a second that the choice rests on; zero where there is no measurement.
	// GPURate includes the transfers.
	CPURate, UploadRate, GPURate float64
}

// String returns a line for the place and the reason, and one for the rates if there are any.
func (c Choice) String() string {
	text := "on the CPU: " + c.Reason
	if c.OnGPU {
		text = "on the GPU: " + c.Reason
	}
	var rates []string
	for i, rate := range []float64{c.CPURate, c.UploadRate, c.GPURate} {
		if rate > 0 {
			rates = append(rates, fmt.Sprintf("%s %.3g GB/s", []string{"CPU", "upload", "GPU with transfers"}[i], rate/1e9))
		}
	}
	if len(rates) > 0 {
		text += "\nmeasured: " + strings.Join(rates, ", ")
	}
	return text
}

type historyKey struct {
	kind          any
	size, threads int
}

func keyOf(ctx context.Context, w Work) historyKey {
	return historyKey{w.Kind, bits.Len64(uint64(w.Bytes)), ConfigOf(ctx).Threads}
}

// A history is what is known of one kind of work.
type history struct {
	cpuRate, gpuRate float64 // of the latest run in each place
	compiled         bool    // a run on the GPU has finished
	failed           bool    // the latest run on the GPU did
	runs             int
	lastChoice       int64
}

const (
	retrial       = 32 // how often work goes to the slower place, to see if it still is
	mostHistories = 1024
)

// A Route is the choice for some work, and what is needed to learn from it.
type Route struct {
	Choice
	router   *Router
	history  *history
	bytes    int64
	compiles bool // so its time says nothing of the GPU
}

// Choose returns the route of work that is about to run.
func (r *Router) Choose(ctx context.Context, w Work) *Route {
	r.measureIfDue(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.historyOf(keyOf(ctx, w))
	route := &Route{r.decide(*h), r, h, w.Bytes, !h.compiled}
	r.choices++
	h.runs, h.lastChoice = h.runs+1, r.choices
	return route
}

// Preview returns the choice that the rates so far would give. It measures and records nothing.
func (r *Router) Preview(ctx context.Context, w Work) Choice {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.histories[keyOf(ctx, w)]; h != nil {
		return r.decide(*h)
	}
	return r.decide(history{})
}

func (r *Router) decide(h history) Choice {
	choice := func(onGPU bool, reason string) Choice {
		return Choice{onGPU, reason, h.cpuRate, r.uploadRate, h.gpuRate}
	}
	switch {
	case r.noUpload != nil:
		return choice(false, r.noUpload.Error())
	case h.cpuRate == 0:
		return choice(false, "its rate there is not measured yet")
	case r.uploadRate == 0:
		return choice(false, "the upload rate is not measured yet")
	case r.uploadRate <= h.cpuRate:
		return choice(false, "the upload alone would take longer")
	case h.gpuRate == 0 && !h.failed:
		return choice(true, "its rate there is not measured yet")
	case (h.runs+1)%retrial == 0:
		return choice(h.gpuRate <= h.cpuRate, "its rate there is being measured again")
	case h.failed:
		return choice(false, "its last run on the GPU failed")
	}
	return choice(h.gpuRate > h.cpuRate, "it measured faster there")
}

// measureIfDue holds no lock while it measures, so other work goes on meanwhile, on the CPU.
func (r *Router) measureIfDue(ctx context.Context) {
	r.mu.Lock()
	isDue := !r.asked && r.spent >= r.Patience
	r.asked = r.asked || isDue
	r.mu.Unlock()
	if !isDue {
		return
	}
	measure := r.MeasureUpload
	if measure == nil {
		measure = measureUpload
	}
	rate, err := measure(context.WithoutCancel(ctx))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.noUpload = err; err == nil {
		r.uploadRate = rate
	} else if errors.Is(err, gpu.ErrOutOfMemory) { // which may pass
		r.asked, r.spent = false, 0
	}
}

func measureUpload(ctx context.Context) (float64, error) {
	rates, err := device.Do(ctx, nil, func(w *device.Work) (device.Rates, error) { return w.Measure(64 << 20) })
	return rates.Upload, err
}

// historyOf makes room for a new history by forgetting the one that has gone unused longest.
func (r *Router) historyOf(key historyKey) *history {
	if h := r.histories[key]; h != nil {
		return h
	}
	if r.histories == nil {
		r.histories = map[historyKey]*history{}
	}
	if len(r.histories) >= mostHistories {
		var stalest historyKey
		earliest := r.choices + 1
		for other, h := range r.histories {
			if h.lastChoice < earliest {
				stalest, earliest = other, h.lastChoice
			}
		}
		delete(r.histories, stalest)
	}
	h := new(history)
	r.histories[key] = h
	return h
}

// Finish records how the work went, and reports whether it must run again on the CPU.
// That follows any failure on the GPU, so that an error is always the CPU's own.
func (rt *Route) Finish(elapsed time.Duration, err error) (again bool) {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	rt.router.mu.Lock()
	defer rt.router.mu.Unlock()
	h, rate := rt.history, float64(rt.bytes)/max(elapsed, 1).Seconds()
	switch {
	case err != nil && rt.OnGPU:
		if _, isTheData := errors.AsType[*types.RowError](err); !isTheData {
			h.gpuRate, h.failed = 0, true
		}
		return true
	case err != nil: // it may have stopped early
	case !rt.OnGPU:
		h.cpuRate = rate
		rt.router.spent += elapsed
	case rt.compiles:
		h.compiled, h.failed = true, false
	default:
		h.gpuRate, h.failed = rate, false
	}
	return false
}
