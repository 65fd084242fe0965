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

// Write returns new device memory that holds the parts, concatenated. They are not
// needed afterwards. The copy runs on the device's upload stream, beside any kernels.
func (w *Work) Write(parts ...[]byte) Ptr {
	if w.err != nil {
		return Ptr{}
	}
	size, ends := 0, make([]int, len(parts))
	for i, part := range parts {
		size += len(part)
		ends[i] = size
	}
	d := w.stream.device
	dst := w.allocOn(d.uploads, size)
	w.inSlabs(size, func(b *slab, start, end int) error {
		i, _ := slices.BinarySearch(ends, start+1)
		for at := start; at < end; i++ {
			at += copy(b.bytes[at-start:end-start], parts[i][len(parts[i])-(ends[i]-at):])
		}
		d.uploaded.Add(int64(end - start))
		return b.start(d.uploads, func(q driver.Stream) error { return q.Upload(dst.address()+uintptr(start), b.bytes[:end-start]) })
	})
	w.use(dst)
	return dst
}

// Read waits for the work queued so far, and fills dst from device memory.
func (w *Work) Read(dst []byte, src Ptr) {
	if w.err != nil || len(dst) == 0 {
		return
	}
	address, s := w.use(src), w.stream
	epoch := s.epoch.Add(1)
	w.inSlabs(len(dst), func(b *slab, start, end int) error {
		err := b.start(s, func(q driver.Stream) error { return q.Download(b.bytes[:end-start], address+uintptr(start)) })
		if err == nil {
			err = b.await()
		}
		if err == nil {
			copy(dst[start:end], b.bytes)
		}
		return err
	})
	if w.err == nil {
		s.reached(epoch)
		s.device.waits.Add(1)
		s.device.downloaded.Add(int64(len(dst)))
	}
}
