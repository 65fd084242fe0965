package device

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/volley/volley/internal/driver"
	"github.com/volley/volley/internal/mapping"
)

// inSlabs calls step for each slab's worth of size bytes, on several goroutines.
func (w *Work) inSlabs(size int, step func(b *slab, start, end int) error) {
	if w.err != nil || size == 0 {
		return
	}
	count := (size-1)/slabBytes + 1
	errs := make([]error, min(count, mostCopiers, runtime.GOMAXPROCS(0)))
	var next atomic.Int64
	copier := func(err *error) {
		for i := int(next.Add(1) - 1); i < count && *err == nil; i = int(next.Add(1) - 1) {
			if *err = w.ctx.Err(); *err == nil {
				*err = w.stream.device.staging.with(func(b *slab) error {
					return mapping.Guard(func() error { return step(b, i*slabBytes, min((i+1)*slabBytes, size)) })
				})
			}
		}
	}
	var others sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		others.Go(func() { copier(&errs[i]) })
	}
	copier(&errs[0])
	others.Wait()
	w.err = cmp.Or(errs...)
}

// A concatenation is where each of several parts ends, when they are laid end to end.
type concatenation []int

func concatenate[T any](parts []T, size func(T) int) (ends concatenation, total int) {
	ends = make(concatenation, len(parts))
	for i, part := range parts {
		total += size(part)
		ends[i] = total
	}
	return ends, total
}

// A piece is the bytes of one part, from an offset on, that pass through a slab.
type piece struct {
	part, offset int
	staged       []byte
}

// pieces cuts up a slab that holds bytes [start, end) of the whole.
func (ends concatenation) pieces(b *slab, start, end int) (pieces []piece) {
	for at := start; at < end; {
		part, _ := slices.BinarySearch(ends, at+1)
		offset, next := at, min(ends[part], end)
		if part > 0 {
			offset -= ends[part-1]
		}
		pieces, at = append(pieces, piece{part, offset, b.bytes[at-start : next-start]}), next
	}
	return pieces
}

// Write returns new device memory that holds the parts, concatenated. They are not
// needed afterwards. The copy runs on the device's upload stream, beside any kernels.
func (w *Work) Write(parts ...[]byte) Ptr {
	if w.err != nil {
		return Ptr{}
	}
	ends, size := concatenate(parts, func(part []byte) int { return len(part) })
	d := w.stream.device
	dst := w.allocOn(d.uploads, size)
	w.inSlabs(size, func(b *slab, start, end int) error {
		for _, p := range ends.pieces(b, start, end) {
			copy(p.staged, parts[p.part][p.offset:])
		}
		d.uploaded.Add(int64(end - start))
		return b.start(d.uploads, func(q driver.Stream) error { return q.Upload(dst.address()+uintptr(start), b.bytes[:end-start]) })
	})
	w.use(dst)
	return dst
}

// A Reading is host memory to fill from a place on the device.
type Reading struct {
	Dst []byte
	Src Ptr
}

// Read waits for the work queued so far, and fills dst from device memory.
func (w *Work) Read(dst []byte, src Ptr) { w.ReadAll(Reading{dst, src}) }

// ReadAll is Read for several places, with one wait. If all are empty it does not wait.
func (w *Work) ReadAll(readings ...Reading) {
	ends, size := concatenate(readings, func(r Reading) int { return len(r.Dst) })
	if w.err != nil || size == 0 {
		return
	}
	for _, r := range readings {
		w.use(r.Src)
	}
	s := w.stream
	epoch := s.epoch.Add(1)
	w.inSlabs(size, func(b *slab, start, end int) error {
		pieces := ends.pieces(b, start, end)
		for _, p := range pieces {
			src := readings[p.part].Src.Plus(p.offset)
			if err := b.start(s, func(q driver.Stream) error { return q.Download(p.staged, src.address()) }); err != nil {
				return err
			}
		}
		if err := b.await(); err != nil {
			return err
		}
		for _, p := range pieces {
			copy(readings[p.part].Dst[p.offset:], p.staged)
		}
		return nil
	})
	if w.err == nil {
		s.reached(epoch)
		s.device.waits.Add(1)
		s.device.downloaded.Add(int64(size))
	}
}
