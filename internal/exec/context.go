package exec

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/kernels"
)

// Settings is what the goroutines of one call share.
type Settings struct {
	Ctx     context.Context
	Mem     memory.Allocator // of results
	ISA     isa.Target
	Threads int // the most goroutines, or zero for no limit
}

// Planning is for work on types and literals. The collector frees its results.
var Planning = Settings{Ctx: context.Background(), Mem: memory.DefaultAllocator, Threads: 1}

// A Context is the state of one call on one goroutine. Contexts are reused, so
// that a call allocates nothing but its result.
type Context struct {
	Settings

	Device *device.Device // that holds any of the caller's operands
	Work   *device.Work   // once the call runs on a GPU

	columns []*Column // the first opened are in use
	opened  int
	owned   []data.Data // released when the call ends

	// Room for what would otherwise escape to the heap.
	Attached   any // kept from call to call, for package function
	Results    []data.Column
	Offsets    []int
	Outputs    []Output
	Lanes      kernels.Lanes
	Edges      sync.Mutex // guards output bytes that two morsels share
	conversion Conversion

	rowSlices   [][][]byte // see RowBytes
	bufferSizes [2]bufferSizes

	arena []byte // see Scratch
	Used  int
}

var contexts = sync.Pool{New: func() any { return new(Context) }}

// Blank starts a call whose Settings are zero. The caller sets those, and ends it.
func Blank() *Context { return contexts.Get().(*Context) }

// New is Blank with settings.
func New(s Settings) *Context {
	c := Blank()
	c.Settings = s
	return c
}

// End releases what the call owns and forgets the caller's memory.
func (c *Context) End() {
	for _, col := range c.Opened() {
		chunks := col.Chunks
		for i := range chunks {
			chunks[i].Values, chunks[i].Bits.Bytes, chunks[i].Valid.Bytes, chunks[i].Data = nil, nil, nil, nil
		}
		*col = Column{}
		col.Chunks = chunks[:0]
	}
	if len(c.owned)+len(c.Results)+len(c.Outputs) > 0 {
		for _, owned := range c.owned {
			owned.Release()
		}
		c.owned, c.Results, c.Outputs = Emptied(c.owned), Emptied(c.Results), Emptied(c.Outputs)
	}
	if c.Work != nil {
		c.Work.End()
	}
	c.ForgetRows()
	c.Settings, c.Device, c.Work, c.opened, c.Used, c.Offsets = Settings{}, nil, nil, 0, 0, c.Offsets[:0]
	contexts.Put(c)
}

// ForgetRows drops what the context has noted of the columns that it has read.
func (c *Context) ForgetRows() {
	for i := range c.rowSlices {
		c.rowSlices[i] = Emptied(c.rowSlices[i])
	}
	c.bufferSizes[0].of, c.bufferSizes[1].of = nil, nil
}

// Inner starts a call for a step of this one, whose results are temporary.
func (c *Context) Inner() *Context {
	inner := New(c.Settings)
	inner.Mem = Temporaries
	return inner
}

// Opened returns the columns that the call has opened so far.
func (c *Context) Opened() []*Column { return c.columns[:c.opened:c.opened] }

// Emptied clears a slice, and returns its room.
func Emptied[T any](s []T) []T {
	if len(s) > 0 {
		clear(s)
	}
	return s[:0]
}

// Retained runs steps as a call, and returns their array or nil. The caller releases it.
func Retained(s Settings, steps func(c *Context) (arrow.ArrayData, error)) (arrow.Array, error) {
	c := New(s)
	defer c.End()
	d, err := steps(c)
	if d == nil || err != nil {
		return nil, err
	}
	return data.ArrayOf(d)
}

// Own has the call release d when it ends.
func (c *Context) Own(d data.Data) { c.owned = append(c.owned, d) }

// arenaBytes is what a span of two operands can need: for each, four stages of values and as many bitmaps.
const arenaBytes = 10 * SpanBytes

// Scratch returns dirty, aligned memory. It lasts until Used is wound back, which
// the loop over spans does.
func (c *Context) Scratch(size int) []byte {
	start := c.Used
	if c.Used += pool.Padded(size); c.Used > len(c.arena) {
		c.arena = make([]byte, max(arenaBytes, 2*c.Used)) // earlier scratch keeps the old one alive
	}
	return c.arena[start : start+size : c.Used]
}

// Temporaries holds scratch memory whose size follows the input's.
var Temporaries = pool.New(64 << 20)

// Temporary returns dirty memory that lasts until the call ends.
func (c *Context) Temporary(size int) []byte {
	buffer := pool.NewDirtyBuffer(Temporaries, size)
	c.Own(buffer)
	return buffer.Bytes()
}
