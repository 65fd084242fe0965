package device

import (
	"testing"

	"github.com/volley/volley/internal/driver"
)

const deviceBytes = 1 << 20

// A countingContext has only addresses to give.
type countingContext struct {
	driver.Context
	sizes             map[uintptr]int
	held, allocations int
}

func (c *countingContext) Alloc(size int) (uintptr, error) {
	if c.held+size > deviceBytes {
		return 0, driver.ErrOutOfMemory
	}
	c.allocations++
	c.sizes[uintptr(c.allocations)], c.held = size, c.held+size
	return uintptr(c.allocations), nil
}

func (c *countingContext) Free(address uintptr) error {
	c.held -= c.sizes[address]
	return nil
}

func TestOneOversizedBlockIsKept(t *testing.T) {
	c := &countingContext{sizes: map[uintptr]int{}}
	d := &Device{info: driver.Info{Bytes: deviceBytes}, context: c}
	d.memory.init(d)
	idle := &Stream{device: d}
	idle.finished.Store(1)
	step := func(what string, size, allocations, cached int) {
		t.Helper()
		before := c.allocations
		b, err := d.memory.get(size, idle)
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		b.release()
		if got := d.Counters(); c.allocations-before != allocations || got.BytesCached != int64(cached) || c.held != cached || got.BytesInUse != 0 {
			t.Errorf("%s: %d allocations hold %d bytes, and left %+v", what, c.allocations-before, c.held, got)
		}
	}
	step("the first", 400_000, 1, 400_000)
	step("the same again", 400_000, 0, 400_000)
	step("a little less", 380_000, 0, 400_000)
	step("a small one beside it", 1024, 1, 401_024)
	step("far less", 300_000, 1, 301_024)
	step("more than is free", 900_000, 1, 900_000)
	if d.SetCacheLimit(deviceBytes / 4); c.held != 0 {
		t.Errorf("a limit left %d bytes", c.held)
	}
	step("over a limit that was set", 400_000, 1, 0)
}
