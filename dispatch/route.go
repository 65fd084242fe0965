package dispatch

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
)

func trafficOf(c *exec.Context) (bytes int64) {
	for _, col := range c.Opened() {
		bytes += exec.TrafficOf(col.Rows, col.Width)
	}
	return bytes
}

func isWorthAsking(c *exec.Context, place placement) bool {
	return place == onGPU || trafficOf(c) >= theRouter.leastBytes
}

// offloads decides whether host operands go to a GPU. Types that it lacks never do, nor ordered
// dictionaries that would have to be concatenated. Those whose size is not known from their
// length go only by demand, as does a call whose bits would otherwise depend on timing.
func offloads(c *exec.Context, b *function.Bound, place placement, routed *route) bool {
	key := routeKey{operation: b.Function.Name, size: bits.Len64(uint64(trafficOf(c))), threads: c.Threads}
	for i, col := range c.Opened() {
		if device.CheckType(col.Type) != nil || place == whereFaster && !device.IsFlat(col.Type) || len(col.Chunks) > 1 && data.HoldsOrdered(col.Type) {
			return false
		}
		key.types[min(i, 1)] = col.Type.ID()
	}
	if place == whereFaster && !cuda.ChangesBits(b) {
		*routed = theRouter.choose(c.Ctx, key, trafficOf(c))
	}
	return place == onGPU || routed.toGPU
}

// A router sends a call on host operands to the GPU only where that has been
// measured to be faster, transfers included. It times the calls that it routes.
type router struct {
	// leastBytes is the size below which a call is not worth the bookkeeping.
	leastBytes int64
	// patience is the CPU time that large calls take before the GPU is opened,
	// which itself takes a while and some of its memory.
	patience time.Duration
	// measure returns the upload rate in bytes a second, or zero if there is no GPU.
	measure func(context.Context) float64

	mu         sync.Mutex
	spent      time.Duration
	asked      bool
	uploadRate float64
	histories  map[routeKey]*history
}

var theRouter = &router{leastBytes: 32 << 20, patience: 2 * time.Second, measure: measureUpload}

func measureUpload(ctx context.Context) float64 {
	rates, err := device.Do(context.WithoutCancel(ctx), nil, func(w *device.Work) (device.Rates, error) { return w.Measure(64 << 20) })
	if err != nil {
		return 0
	}
	return rates.Upload
}

// A routeKey groups calls that should take about the same time per byte.
type routeKey struct {
	operation     string
	types         [2]arrow.Type // of the first and the last column
	size, threads int
}

// A history holds the seconds per byte of recent calls, in each place.
type history struct {
	cpu, gpu       float64
	calls, gpuRuns int
}

// retrial is how often a call goes to the slower place, to see if it still is.
const retrial = 32

// A route is one call's place, and what is needed to learn from it.
type route struct {
	toGPU   bool
	router  *router
	history *history
	bytes   int64
	started time.Time
}

func (r *router) choose(ctx context.Context, key routeKey, bytes int64) route {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spent >= r.patience && !r.asked {
		r.asked = true
		r.mu.Unlock()
		rate := r.measure(ctx)
		r.mu.Lock()
		r.uploadRate = rate
	}
	h := r.histories[key]
	if h == nil {
		if h = new(history); r.histories == nil {
			r.histories = map[routeKey]*history{}
		}
		r.histories[key] = h
	}
	h.calls++
	couldPay := h.cpu*r.uploadRate > 1 // the upload alone takes less than the CPU
	const trials = 2                   // the first also compiles the kernels
	toGPU := couldPay && (h.gpuRuns < trials || h.gpu < h.cpu != (h.calls%retrial == 0))
	return route{toGPU, r, h, bytes, time.Now()}
}

// finish records how the call went, and reports whether it must run again on the CPU.
func (rt *route) finish(err error) bool {
	return rt.router != nil && rt.learn(time.Since(rt.started), err)
}

func (rt *route) learn(elapsed time.Duration, err error) (again bool) {
	rt.router.mu.Lock()
	defer rt.router.mu.Unlock()
	h, perByte := rt.history, elapsed.Seconds()/float64(rt.bytes)
	switch {
	case errors.Is(err, gpu.ErrDevice):
		h.gpu, h.gpuRuns = math.Inf(1), h.gpuRuns+1
		return rt.toGPU
	case err != nil: // it may have stopped early
	case rt.toGPU:
		h.gpu, h.gpuRuns = perByte, h.gpuRuns+1
	default:
		h.cpu = perByte
		rt.router.spent += elapsed
	}
	return false
}
