package dispatch

import (
	"context"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/kernels"
)

// An engine executes operations whose operands have been checked and whose types
// have been resolved. Every CPU backend is the cpu engine with other kernels.
// Results are single arrays that the call owns.
type engine interface {
	countValid(c *call, col *column) (int, error)
	sum(c *call, col *column) (number, error)
	extreme(c *call, col *column, greatest bool) (best number, found bool, err error)
	filter(c *call, cols []*column, mask *column, keepNulls bool) (results []data.Column, rows int, err error)
	take(c *call, cols []*column, rows int, indices *column) ([]data.Column, error)
	cast(c *call, col *column, plan conversion) (data.Column, error)
	compare(c *call, plan *comparisonPlan) (data.Column, error)
	logic(c *call, op logicOp, left, right *operand) (data.Column, error)
	isNull(c *call, col *column) (data.Column, error)
	arithmetic(c *call, plan *arithmeticPlan) (data.Column, error)
}

// cpu is the engine of the CPU backends.
type cpu struct{}

// settings is what the goroutines of one call share.
type settings struct {
	ctx     context.Context
	tier    tier
	trace   *Trace
	threads int
}

// A call is the state of one operation on one goroutine. Calls are reused, so
// that an operation allocates nothing but its result.
type call struct {
	settings
	mem memory.Allocator

	name      string
	placement placement
	device    *device.Device // that holds any of the caller's operands
	work      *device.Work   // once the call runs on a GPU
	route     route          // once the router has had a say
	chosen    engine

	columns  []*column // the first opened are in use
	opened   int
	operands [2]operand
	owned    []data.Data // released when the call ends
	results  []data.Column

	// Room for what would otherwise escape to the heap.
	conversion conversion
	comparison comparisonPlan
	arithmetic arithmeticPlan
	partials   []partial
	offsets    []int
	outputs    []output
	lanes      kernels.Lanes
	edges      sync.Mutex // guards output bytes that two tasks share

	rowSlices   [2][][]byte // see rowBytes
	bufferSizes [2]bufferSizes

	arena []byte // see scratch
	used  int
}

var calls = sync.Pool{New: func() any { return new(call) }}

// begin starts a call on Arrow data. The caller ends it.
func begin(ctx context.Context) (*call, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c, err := beginWith(ctx, ConfigOf(ctx))
	if err == nil {
		c.mem = exec.GetAllocator(ctx)
	}
	return c, err
}

func beginWith(ctx context.Context, config Config) (*call, error) {
	t, err := config.Backend.tier()
	if err != nil {
		return nil, err
	}
	c := newCall(settings{ctx, t, config.Trace, config.Threads})
	switch {
	case t == tierCUDA:
		c.placement, c.tier = onGPU, fastestCPU()
	case driver.Built && config.Backend == "" && forcedByEnvironment() == "":
		c.placement = whereFaster
	}
	return c, nil
}

func newCall(s settings) *call {
	c := calls.Get().(*call)
	c.settings = s
	return c
}

// end releases what the call owns and forgets the caller's memory.
func (c *call) end() {
	for _, col := range c.columns[:c.opened] {
		*col = column{Host: data.Host{Chunks: emptied(col.Chunks)}}
	}
	for _, owned := range c.owned {
		owned.Release()
	}
	if c.work != nil {
		c.work.End()
	}
	c.placement, c.device, c.work, c.route, c.chosen = onCPU, nil, nil, route{}, nil
	for i := range c.operands {
		c.operands[i].dtype, c.operands[i].bytes, c.rowSlices[i], c.bufferSizes[i].of = nil, nil, emptied(c.rowSlices[i]), nil
	}
	c.owned, c.results, c.outputs = emptied(c.owned), emptied(c.results), emptied(c.outputs)
	c.settings, c.mem, c.opened, c.used, c.offsets = settings{}, nil, 0, 0, c.offsets[:0]
	calls.Put(c)
}

func emptied[T any](s []T) []T {
	if len(s) > 0 {
		clear(s)
	}
	return s[:0]
}

// do runs one operation as a call, and names it in any error. If the router sent
// it to a GPU that failed, it runs again on the CPU.
func do[T any](ctx context.Context, name string, operation func(c *call) (T, error)) (T, error) {
	var result T
	for retry := false; ; retry = true {
		c, err := begin(ctx)
		if err != nil {
			return result, named(name, err)
		}
		if c.name = name; retry {
			c.placement = onCPU
		}
		if mapping.Count() > 0 {
			err = mapping.Guard(func() (err error) { result, err = operation(c); return err })
		} else {
			result, err = operation(c)
		}
		again := c.route.finish(err)
		if c.end(); !again {
			return result, named(name, err)
		}
	}
}

func named(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("volley: %s: %w", operation, err)
}

// own has the call release d when it ends.
func (c *call) own(d data.Data) { c.owned = append(c.owned, d) }

// arenaBytes covers the most that one piece needs: for each of two operands, four
// stages of values and as many bitmaps.
const arenaBytes = 10 * pieceBytes

// scratch returns dirty, aligned memory. It lasts until used is wound back, which
// the loop over pieces does.
func (c *call) scratch(size int) []byte {
	if c.arena == nil {
		c.arena = make([]byte, arenaBytes)
	}
	start := c.used
	c.used += pool.Padded(size)
	return c.arena[start : start+size : c.used]
}

// temporaries holds scratch memory whose size follows the input's.
var temporaries = pool.New(64 << 20)

// temporary returns dirty memory that lasts until the call ends.
func (c *call) temporary(size int) []byte {
	buffer := pool.NewDirtyBuffer(temporaries, size)
	c.own(buffer)
	return buffer.Bytes()
}
