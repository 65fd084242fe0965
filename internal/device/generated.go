package device

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/view"
)

// MostGenerated is how many generated kernels a device keeps, besides any that are being launched.
const MostGenerated = 256

// A kernelCache drops the kernel that has gone longest unused.
type kernelCache struct {
	mu      sync.Mutex
	kernels map[[sha256.Size]byte]*generated
	clock   int64
}

type generated struct {
	compiling sync.Mutex // so that other kernels need not wait for it
	module    driver.Module
	*kernel

	// The cache's lock guards these.
	launching int
	lastUsed  int64
	users     []use
}

// acquire returns a kernel, perhaps not yet compiled, that stays until release.
func (c *kernelCache) acquire(key [sha256.Size]byte) *generated {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.kernels[key]
	if g == nil {
		if g = new(generated); c.kernels == nil {
			c.kernels = map[[sha256.Size]byte]*generated{}
		}
		c.kernels[key] = g
	}
	c.clock++
	g.launching, g.lastUsed = g.launching+1, c.clock
	return g
}

// release notes that a stream may have queued the kernel, and returns those that the cache has dropped.
func (c *kernelCache) release(g *generated, s *Stream) (dropped []*generated) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g.launching--
	g.users = append(slices.DeleteFunc(g.users, func(u use) bool { return u.stream == s || !u.pending() }), use{s, s.epoch.Load()})
	for len(c.kernels) > MostGenerated {
		var oldest *generated
		var itsKey [sha256.Size]byte
		for key, other := range c.kernels {
			if other.launching == 0 && (oldest == nil || other.lastUsed < oldest.lastUsed) {
				oldest, itsKey = other, key
			}
		}
		if oldest == nil {
			break
		}
		delete(c.kernels, itsKey)
		dropped = append(dropped, oldest)
	}
	return dropped
}

// compile does not remember a failure.
func (g *generated) compile(d *Device, l *ptx.Launch) error {
	g.compiling.Lock()
	defer g.compiling.Unlock()
	if g.kernel != nil {
		return nil
	}
	text := l.Text()
	module, _, err := d.context.Load(text)
	if err != nil {
		return fmt.Errorf("the generated kernel %s: %w", l.Name(), err)
	}
	if g.kernel, err = d.kernelOf(module, text, l.Name()); err != nil {
		_ = module.Unload() // the first error says more
		return err
	}
	g.module = module
	d.compilations.Add(1)
	return nil
}

// unload leaves the module loaded if a launch may still be queued, which is only after a fault.
func (g *generated) unload() {
	if g.module != nil && !slices.ContainsFunc(g.users, func(u use) bool { return u.pending() && u.stream.drain() != nil && u.pending() }) {
		_ = g.module.Unload() // it fails only if the context, and its modules, are gone
	}
}

// Run queues a generated kernel on some rows, compiling it if it is new. It returns the blocks, of which there are at most mostBlocks.
func (w *Work) Run(k *ptx.Kernel, rows, mostBlocks int) (blocks int) {
	if w.err != nil || rows == 0 {
		return 0
	}
	d, l := w.stream.device, k.Launch(rows)
	words := l.Parameters
	if len(l.Spilled) > 0 {
		words = append(words, w.Address(w.Write(view.Bytes(l.Spilled))))
	}
	g := d.generated.acquire(l.Key)
	defer func() {
		for _, dropped := range d.generated.release(g, w.stream) {
			dropped.unload()
		}
	}()
	if w.Fail(g.compile(d, l)); w.err != nil {
		return 0
	}
	blocks = w.blocksOf(g.kernel, Grid{Wanted: min(l.Blocks, mostBlocks)})
	w.launch(g.kernel, blocks, words)
	return blocks
}
