package dispatch

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
)

// A routedCall is the route of one call. Its zero value is that of a call that the router did not see.
type routedCall struct {
	route   *Route
	started time.Time
}

// finish reports whether the call must run again on the CPU.
func (rc *routedCall) finish(err error) bool {
	return rc.route != nil && rc.route.Finish(time.Since(rc.started), err)
}

func trafficOf(c *exec.Context) (bytes int64) {
	for _, col := range c.Opened() {
		bytes += exec.TrafficOf(col.Rows, col.Width)
	}
	return bytes
}

func isWorthAsking(c *exec.Context, place placement) bool {
	return place == onGPU || trafficOf(c) >= DefaultRouter.LeastBytes
}

// offloads decides whether host operands go to a GPU. Types that it lacks never do, nor ordered
// dictionaries that would have to be concatenated. Those whose size is not known from their
// length go only by demand, as does a call whose bits would otherwise depend on timing.
func offloads(c *exec.Context, b *function.Bound, place placement, routed *routedCall) bool {
	kind := struct {
		operation string
		types     [2]arrow.Type // of the first and the last column
	}{operation: b.Function.Name}
	for i, col := range c.Opened() {
		if device.CheckType(col.Type) != nil || place == whereFaster && !device.IsFlat(col.Type) || len(col.Chunks) > 1 && data.HoldsOrdered(col.Type) {
			return false
		}
		kind.types[min(i, 1)] = col.Type.ID()
	}
	if place == whereFaster && !cuda.ChangesBits(b) {
		routed.route = DefaultRouter.Choose(c.Ctx, Work{kind, trafficOf(c)})
		routed.started = time.Now()
		return routed.route.OnGPU
	}
	return place == onGPU
}
