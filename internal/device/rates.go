package device

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/driver"
)

// Rates are measured bytes per second.
type Rates struct {
	Copy         float64 `json:"copy"`         // within the device, counting bytes read plus bytes written
	PinnedUpload float64 `json:"pinnedUpload"` // one plain copy from pinned memory
	Upload       float64 `json:"upload"`       // from ordinary memory, as arrays go
	Download     float64 `json:"download"`
}

// Measure times transfers of the given size, and returns the best of a few of each.
func (w *Work) Measure(size int) (Rates, error) {
	if size <= 0 {
		w.Fail(fmt.Errorf("%w: cannot measure transfers of %d bytes", arrow.ErrInvalid, size))
	}
	src, dst := w.Filled(size, 1), w.Alloc(size)
	if w.err != nil {
		return Rates{}, w.err
	}
	d := w.stream.device
	pinned, err := d.context.AllocPinned(size)
	if err != nil {
		return Rates{}, err
	}
	rate := func(transfer func()) (best float64) {
		for range 4 {
			start := time.Now()
			transfer()
			w.Fail(w.stream.Synchronize())
			best = max(best, float64(size)/time.Since(start).Seconds())
		}
		return best
	}
	host := make([]byte, size)
	rates := Rates{
		Copy: 2 * rate(func() {
			w.enqueue(func(q driver.Stream) error { return q.Copy(dst.address(), src.address(), size) })
		}),
		PinnedUpload: rate(func() { w.enqueue(func(q driver.Stream) error { return q.Upload(dst.address(), pinned) }) }),
		Download:     rate(func() { w.Read(host, src) }),
		Upload: rate(func() {
			once := &Work{ctx: w.ctx, stream: w.stream, err: w.err}
			once.Write(host)
			once.End()
			w.Fail(once.err)
		}),
	}
	if w.stream.drain() == nil { // or a copy may still be reading it
		w.Fail(d.context.FreePinned(pinned))
	}
	return rates, w.err
}
