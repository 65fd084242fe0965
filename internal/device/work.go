package device

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/driver"
)

// Ptr is a place in a Buffer. The zero value is the null pointer.
type Ptr struct {
	buffer *Buffer
	offset int
}

// Plus returns the place that many bytes on.
func (p Ptr) Plus(bytes int) Ptr { return Ptr{p.buffer, p.offset + bytes} }

func (p Ptr) address() uintptr {
	if p.buffer == nil {
		return 0
	}
	return p.buffer.address + uintptr(p.offset)
}

// IsAligned reports whether the address is a multiple of bytes.
func (p Ptr) IsAligned(bytes int) bool { return p.address()%uintptr(bytes) == 0 }

// Bits is a bitmap in device memory. In the zero value, every bit is set.
type Bits struct {
	Ptr    Ptr
	Offset int
}

// A Work queues the steps of one operation on a stream. Its first error sticks:
// later steps do nothing and return zero values, so callers check Err at the end,
// and before they trust anything that they read.
type Work struct {
	// Launched, if set, hears of each kernel.
	Launched func(name string)

	ctx    context.Context
	stream *Stream
	err    error
	held   []*Buffer

	followsProducer bool // its later steps come after whatever writes the memory that it wraps
}

// Begin starts work on a device; nil means the one that ctx chooses. The caller ends it.
func Begin(ctx context.Context, d *Device) *Work {
	w := &Work{ctx: ctx}
	if w.err = ctx.Err(); w.err == nil {
		w.stream, w.err = streamFor(ctx, d)
	}
	return w
}

// End releases the buffers that no Array took.
func (w *Work) End() {
	for _, b := range w.held {
		b.release()
	}
	w.held = nil
}

// Err returns the first error.
func (w *Work) Err() error { return w.err }

// Fail records an error, unless it is nil or there is one already.
func (w *Work) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Alloc returns dirty memory that lasts until End. For no bytes it returns null.
func (w *Work) Alloc(size int) Ptr { return w.allocOn(w.stream, size) }

func (w *Work) allocOn(s *Stream, size int) Ptr {
	if w.err != nil || size == 0 {
		return Ptr{}
	}
	var b *Buffer
	if b, w.err = s.device.memory.get(size, s); w.err == nil {
		w.held = append(w.held, b)
	}
	return Ptr{buffer: b}
}

// use makes p's contents ready for the stream, and keeps them until End.
func (w *Work) use(p Ptr) uintptr {
	if w.err == nil && p.buffer != nil {
		w.held = append(w.held, p.buffer.retain())
		w.err = p.buffer.useOn(w.stream)
	}
	return p.address()
}

// Address returns a pointer as the kernels of this work take it.
func (w *Work) Address(p Ptr) uint64 { return uint64(w.use(p)) }

// Bitmap is Address for a bitmap, which kernels read in aligned 32-bit words.
func (w *Work) Bitmap(b Bits) (address, offset uint64) {
	address = w.Address(b.Ptr)
	return address &^ 3, uint64(b.Offset) + 8*(address&3)
}

// Size returns count*each, or fails the work if that is too large.
func (w *Work) Size(count, each int) int {
	size, err := data.BytesFor(count, each)
	w.Fail(err)
	return size
}

// Copy queues a copy within the device.
func (w *Work) Copy(dst, src Ptr, size int) {
	if to, from := w.use(dst), w.use(src); size > 0 {
		w.enqueue(func(q driver.Stream) error { return q.Copy(to, from, size) })
	}
}

func (w *Work) enqueue(step func(driver.Stream) error) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err == nil {
		w.err = w.stream.do(step)
	}
}

// Filled is Alloc with every byte set to value.
func (w *Work) Filled(size int, value byte) Ptr {
	p := w.Alloc(size)
	if size > 0 {
		w.enqueue(func(q driver.Stream) error { return q.Fill(p.address(), value, size) })
	}
	return p
}

// A Grid says how many blocks to launch: as many as are wanted, but no more than
// the device holds at once, unless more are needed.
type Grid struct{ Wanted, Needed int }

// ForEach returns the grid that has a thread for each item.
func ForEach(items int) Grid { return Grid{Wanted: (items + Threads - 1) / Threads} }

func (w *Work) blocks(family, name string, grid Grid) (k *kernel, blocks int) {
	if w.err != nil || grid.Wanted == 0 {
		return nil, 0
	}
	if k, w.err = w.stream.device.kernel(family, name); w.err != nil {
		return nil, 0
	}
	return k, w.blocksOf(k, grid)
}

func (w *Work) blocksOf(k *kernel, grid Grid) int {
	return max(min(grid.Wanted, cmp.Or(int(w.stream.device.blockLimit.Load()), k.resident)), grid.Needed)
}

// LimitBlocks is for tests: it makes the device seem to hold only so many blocks, so that
// each takes several tiles of a small input. Zero is no limit. It returns the last limit.
func (d *Device) LimitBlocks(blocks int) int { return int(d.blockLimit.Swap(int64(blocks))) }

// Blocks returns how many blocks Launch would launch.
func (w *Work) Blocks(family, name string, grid Grid) int {
	_, blocks := w.blocks(family, name, grid)
	return blocks
}

// Launch queues a kernel, unless the grid is empty. An argument is a Ptr, an int,
// an int64, a uint64, or Bits, which fills two parameters.
func (w *Work) Launch(family, name string, grid Grid, arguments ...any) {
	k, blocks := w.blocks(family, name, grid)
	if blocks == 0 {
		return
	}
	words := make([]uint64, 0, k.parameters)
	for _, argument := range arguments {
		switch a := argument.(type) {
		case Ptr:
			words = append(words, w.Address(a))
		case Bits:
			address, offset := w.Bitmap(a)
			words = append(words, address, offset)
		case int:
			words = append(words, uint64(a))
		case int64:
			words = append(words, uint64(a))
		default:
			words = append(words, argument.(uint64))
		}
	}
	w.launch(k, blocks, words)
}

func (w *Work) launch(k *kernel, blocks int, words []uint64) {
	if len(words) != k.parameters {
		w.Fail(fmt.Errorf("%w: kernel %s takes %d parameters, not %d", driver.ErrDevice, k.name, k.parameters, len(words)))
	}
	if w.enqueue(func(q driver.Stream) error { return q.Launch(k.function, blocks, Threads, words) }); w.err == nil {
		w.stream.device.launches.Add(1)
		if w.Launched != nil {
			w.Launched(k.name)
		}
	}
}

// Reduce launches a kernel whose first parameter takes a 16-byte partial result
// from each block, merges those with another, and waits for the two words.
func (w *Work) Reduce(family, name, merge string, items int, arguments ...any) (low, high uint64) {
	// A bound on each thread's share bounds a float sum's rounding error.
	const mostPerThread, partialBytes = 1 << 12, 16
	grid := ForEach(items)
	grid.Needed = grid.Wanted / mostPerThread
	blocks := w.Blocks(family, name, grid)
	if blocks == 0 {
		return 0, 0
	}
	partials := w.Alloc((blocks + 1) * partialBytes)
	total := partials
	w.Launch(family, name, grid, append([]any{partials}, arguments...)...)
	if blocks > 1 {
		total = partials.Plus(blocks * partialBytes)
		w.Launch("bitmap", merge, Grid{Wanted: 1}, total, partials, blocks)
	}
	var result [partialBytes]byte
	w.Read(result[:], total)
	return binary.LittleEndian.Uint64(result[:]), binary.LittleEndian.Uint64(result[8:])
}

// CountBits returns how many rows are set in both bitmaps.
func (w *Work) CountBits(a, b Bits, rows int) int {
	count, _ := w.Reduce("bitmap", "count_bits", "join_integers", Words(rows), a, b, rows)
	return int(count)
}

// Words returns the 32-bit words in a bitmap of that many rows.
func Words(rows int) int { return int((uint(rows) + 31) / 32) }
