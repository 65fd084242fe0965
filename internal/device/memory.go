package device

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/pool"
)

// A Buffer is reference-counted device memory. Work on it may still be queued when
// it is released; the allocator orders any reuse after that work.
type Buffer struct {
	*block
	asked     int // bytes, or zero for memory that is not the allocator's
	refs      atomic.Int64
	forgotten runtime.Cleanup
}

type block struct {
	device  *Device
	address uintptr
	size    int
	foreign func()      // gives back memory that is not the allocator's
	lent    atomic.Bool // others have its address, so may have queued work that users does not show

	mu    sync.Mutex
	users []use // the first wrote the contents
}

// A use is a stream that has queued work on a block, up to an epoch.
type use struct {
	stream *Stream
	epoch  int64
}

func (u use) pending() bool { return u.stream.finished.Load() <= u.epoch }

func newBuffer(b *block) *Buffer {
	buffer := &Buffer{block: b}
	buffer.refs.Store(1)
	buffer.forgotten = runtime.AddCleanup(buffer, (*block).release, b)
	return buffer
}

// length returns the bytes that the buffer was allocated for, or zero if that is not known.
func (b *Buffer) length() int {
	if b == nil {
		return 0
	}
	return b.asked
}

func (b *Buffer) retain() *Buffer {
	if b != nil {
		b.refs.Add(1)
	}
	return b
}

func (b *Buffer) release() {
	if b != nil && b.refs.Add(-1) == 0 {
		b.forgotten.Stop()
		b.block.release()
		runtime.KeepAlive(b) // or the cleanup could already be queued when it is stopped
	}
}

// useOn orders a stream's later work after the writing of the block.
func (b *block) useOn(s *Stream) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.ContainsFunc(b.users, func(u use) bool { return u.stream == s }) {
		return nil
	}
	if err := s.follow(b.users[0].stream); err != nil {
		return err
	}
	b.users = append(b.users, use{stream: s})
	return nil
}

func (b *block) release() {
	if b.lent.Swap(false) {
		_ = b.device.Quiesce() // after a fault, nothing runs
	}
	b.mu.Lock()
	for i := range b.users {
		b.users[i].epoch = b.users[i].stream.epoch.Load()
	}
	b.mu.Unlock()
	if b.foreign != nil {
		b.awaitUsers()
		b.foreign()
	} else {
		b.device.memory.put(b)
	}
}

// awaitUsers ignores errors: after one, the device runs nothing more.
func (b *block) awaitUsers() {
	for _, u := range b.users {
		if u.pending() {
			_ = u.stream.drain()
		}
	}
}

// An allocator keeps released blocks, because the driver's allocation is slow and
// its free waits for the device.
type allocator struct {
	device *Device

	mu                   sync.Mutex
	idle                 map[int][]*block // by size
	limit, cached, inUse int64

	// The last block that was too large for the cache is kept beside it, so that calls with
	// such results do not each allocate, wait and free. A limit that the user set allows none.
	oversized   *block
	isUserLimit bool
}

func (a *allocator) init(d *Device) {
	a.device, a.idle, a.limit = d, map[int][]*block{}, d.info.Bytes/4
}

func (a *allocator) usage() (inUse, cached int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.oversized != nil {
		cached = int64(a.oversized.size)
	}
	return a.inUse, cached + a.cached
}

// SetCacheLimit bounds the released memory that is kept, and frees any excess.
func (d *Device) SetCacheLimit(bytes int64) {
	d.memory.mu.Lock()
	d.memory.limit, d.memory.isUserLimit = max(bytes, 0), true
	d.memory.mu.Unlock()
	d.memory.freeOversized()
	d.memory.shrinkTo(bytes)
}

// get returns a buffer for work on a stream to write.
func (a *allocator) get(size int, s *Stream) (*Buffer, error) {
	if int64(size) > a.device.info.Bytes {
		return nil, fmt.Errorf("%w: %d bytes are more than %s has", driver.ErrOutOfMemory, size, a.device.info.Name)
	}
	b := a.take(size)
	if b.address == 0 {
		var err error
		if b.address, err = a.device.context.Alloc(b.size); errors.Is(err, driver.ErrOutOfMemory) {
			a.freeOversized()
			a.shrinkTo(0)
			b.address, err = a.device.context.Alloc(b.size)
		}
		if err != nil {
			a.account(-b.size)
			return nil, err
		}
	}
	for _, u := range b.users {
		if u.pending() {
			if err := s.follow(u.stream); err != nil {
				a.put(b)
				return nil, err
			}
		}
	}
	b.users = append(b.users[:0], use{stream: s})
	buffer := newBuffer(b)
	buffer.asked = size
	return buffer, nil
}

// take returns an idle block, or else one that has no memory yet.
func (a *allocator) take(size int) *block {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Kernels write bitmaps in whole words. Memory that will not be kept is rounded
	// no further, so that a checker sees any stray access.
	if size = (size + 15) &^ 15; int64(size) <= a.limit {
		_, size = pool.ClassOf(size)
	}
	b := a.pop(size)
	// Sizes of results vary, but what is lent and not used cannot be taken back.
	if kept := a.oversized; b == nil && kept != nil && size <= kept.size && kept.size-size <= size/8 {
		b, a.oversized = kept, nil
	}
	if b == nil {
		b = &block{device: a.device, size: size}
	}
	a.inUse += int64(b.size)
	return b
}

func (a *allocator) pop(size int) *block {
	blocks := a.idle[size]
	if len(blocks) == 0 {
		return nil
	}
	if a.idle[size] = blocks[:len(blocks)-1]; len(blocks) == 1 {
		delete(a.idle, size)
	}
	a.cached -= int64(size)
	return blocks[len(blocks)-1]
}

func (a *allocator) account(change int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inUse += int64(change)
}

func (a *allocator) put(b *block) {
	a.mu.Lock()
	a.inUse -= int64(b.size)
	limit := a.limit
	keep := int64(b.size) <= limit
	if keep {
		a.cached += int64(b.size)
		a.idle[b.size] = append(a.idle[b.size], b)
	} else if !a.isUserLimit {
		b, a.oversized = a.oversized, b
	}
	a.mu.Unlock()
	if keep {
		a.shrinkTo(limit)
	} else if b != nil {
		b.free()
	}
}

func (a *allocator) freeOversized() {
	a.mu.Lock()
	b := a.oversized
	a.oversized = nil
	a.mu.Unlock()
	if b != nil {
		b.free()
	}
}

// shrinkTo frees idle blocks, of sizes picked at random by the map's order.
func (a *allocator) shrinkTo(bytes int64) {
	var victims []*block
	a.mu.Lock()
	for a.cached > max(bytes, 0) {
		for size := range a.idle {
			victims = append(victims, a.pop(size))
			break
		}
	}
	a.mu.Unlock()
	for _, b := range victims {
		b.free()
	}
}

func (b *block) free() {
	b.awaitUsers()
	_ = b.device.context.Free(b.address) // it fails only if the context, and its memory, is gone
}
