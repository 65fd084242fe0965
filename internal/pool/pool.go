// Package pool is an Arrow allocator that keeps released buffers for reuse.
package pool

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Alignment is Arrow's preferred alignment and padding, in bytes.
const Alignment = 64

// Each doubling of size has 1<<classBits size classes, so at most a fifth of a
// buffer is waste.
const (
	classBits  = 2
	classCount = bits.UintSize << classBits
)

// Pool is a memory.Allocator that is safe for concurrent use. Its memory is
// ordinary Go memory, and it remembers only idle buffers, so one that is never
// freed is simply collected.
type Pool struct {
	limit   int64
	idle    atomic.Int64  // bytes
	victim  atomic.Uint32 // the class that eviction visited last
	classes [classCount]class
}

type class struct {
	sync.Mutex
	blocks []*block
}

// A block is one piece of pooled memory. As the allocator of a memory.Buffer, it
// goes back to its pool when the buffer is released.
type block struct {
	pool  *Pool
	bytes []byte
	known bool // to blockOf
}

// New returns a pool that holds at most limit bytes of idle buffers.
func New(limit int64) *Pool { return &Pool{limit: limit} }

// ClassOf returns the smallest class that holds size bytes, and its capacity.
func ClassOf(size int) (index, capacity int) {
	last := uint(max(size, 1) - 1)
	shift := max(bits.Len(last)-classBits-1, bits.Len(Alignment-1))
	step := int(last >> shift)
	return shift<<classBits + step, (step + 1) << shift
}

// Allocate returns size zeroed bytes, aligned to 64. They have no spare capacity:
// arrow-go's kernels would count on it, and then lose what they write there.
func (p *Pool) Allocate(size int) []byte {
	b, reused := p.get(size)
	if reused {
		clear(b.bytes)
	}
	b.makeKnown()
	return b.bytes[:size:size]
}

// Reallocate returns b at a new size. Bytes beyond b's length are zero.
func (p *Pool) Reallocate(size int, b []byte) []byte {
	if whole := blockOf(b); size <= len(whole) && size > 0 {
		clear(whole[min(len(b), size):size])
		return whole[:size:size]
	}
	grown := p.Allocate(size)
	copy(grown, b)
	p.Free(b)
	return grown
}

// Free takes back a buffer from Allocate or Reallocate. Nothing may use it afterwards.
func (p *Pool) Free(b []byte) {
	if whole := blockOf(b); whole != nil {
		p.put(&block{p, whole, true})
	}
}

// Idle returns the bytes that the pool is holding for reuse.
func (p *Pool) Idle() int64 { return p.idle.Load() }

// NewDirtyBuffer returns a buffer of exactly size bytes from mem. If mem is a
// Pool they are not zeroed, so the caller writes every one.
func NewDirtyBuffer(mem memory.Allocator, size int) *memory.Buffer {
	if p, ok := mem.(*Pool); ok {
		b, _ := p.get(size)
		return memory.NewBufferWithAllocator(b.bytes[:size:size], b)
	}
	return memory.NewBufferWithAllocator(mem.Allocate(size), mem)
}

// Padded rounds a size up to Arrow's padding.
func Padded(size int) int { return (size + Alignment - 1) &^ (Alignment - 1) }

// NewPaddedBuffer is NewDirtyBuffer with zeroed padding after the size bytes.
func NewPaddedBuffer(mem memory.Allocator, size int) *memory.Buffer {
	if size == 0 {
		return memory.NewBufferBytes([]byte{})
	}
	buffer := NewDirtyBuffer(mem, Padded(size))
	clear(buffer.Buf()[size:])
	buffer.ResizeNoShrink(size)
	return buffer
}

func (p *Pool) get(size int) (b *block, reused bool) {
	index, capacity := ClassOf(size)
	if b := p.pop(index); b != nil {
		return b, true
	}
	bytes := make([]byte, capacity+Alignment)
	skip := (Alignment - misalignment(bytes)) % Alignment
	bytes = bytes[skip : skip+capacity : skip+capacity]
	adviseHugePages(bytes)
	return &block{pool: p, bytes: bytes}, false
}

func (p *Pool) pop(index int) *block {
	c := &p.classes[index]
	c.Lock()
	last := len(c.blocks) - 1
	if last < 0 {
		c.Unlock()
		return nil
	}
	b := c.blocks[last]
	c.blocks[last], c.blocks = nil, c.blocks[:last]
	c.Unlock()
	p.idle.Add(-int64(len(b.bytes)))
	return b
}

func (p *Pool) put(b *block) {
	if !p.reserve(int64(len(b.bytes))) {
		return
	}
	index, _ := ClassOf(len(b.bytes))
	c := &p.classes[index]
	c.Lock()
	c.blocks = append(c.blocks, b)
	c.Unlock()
}

// reserve makes room for size more idle bytes. It evicts from every class in
// turn, so that sizes no longer in use cannot keep the pool full.
func (p *Pool) reserve(size int64) bool {
	for empty := 0; size <= p.limit && empty < classCount; {
		if idle := p.idle.Load(); idle+size <= p.limit {
			if p.idle.CompareAndSwap(idle, idle+size) {
				return true
			}
		} else if p.pop(int(p.victim.Add(1)%classCount)) != nil {
			empty = 0
		} else {
			empty++
		}
	}
	return false
}

func misalignment(b []byte) int { return int(addressOf(b) % Alignment) }

func (b *block) Allocate(size int) []byte { return b.pool.Allocate(size) }

// Reallocate moves a buffer out of the block, which is then left to the collector.
func (b *block) Reallocate(size int, old []byte) []byte {
	moved := b.pool.Allocate(size)
	copy(moved, old)
	return moved
}

func (b *block) Free(bytes []byte) {
	if unsafe.SliceData(bytes) == unsafe.SliceData(b.bytes) {
		b.pool.put(b)
	}
}
