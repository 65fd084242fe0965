package device

import "github.com/volley/volley/internal/driver"

// The GPU copies at full speed, and while it computes, only from and to pinned
// memory. So data passes through pinned slabs: while some are in flight, several
// goroutines fill others, since one core copies far slower than the bus.
const (
	slabBytes   = 4 << 20
	mostCopiers = 8
	mostSlabs   = 2 * mostCopiers
)

// A slab gets its memory when it is first lent.
type slab struct {
	bytes []byte
	done  driver.Event

	// busy is the stream that may still be copying; marked says that done follows the copy.
	busy   *Stream
	marked bool
}

// staging lends slabs, the longest idle first.
type staging struct {
	device *Device
	idle   chan *slab
}

func (s *staging) init(d *Device) {
	s.device, s.idle = d, make(chan *slab, mostSlabs)
	for range mostSlabs {
		s.idle <- new(slab)
	}
}

// with lends a slab that the device is not using.
func (s *staging) with(work func(*slab) error) (err error) {
	lent := <-s.idle
	defer func() { s.idle <- lent }()
	if lent.bytes == nil {
		if lent.bytes, err = s.device.context.AllocPinned(slabBytes); err != nil {
			return err
		}
	}
	if lent.done == nil {
		done, err := s.device.context.NewEvent(false)
		if err != nil {
			return err
		}
		lent.done = done
	}
	if err := lent.await(); err != nil {
		return err
	}
	return work(lent)
}

// start queues a copy that uses the slab.
func (b *slab) start(s *Stream, transfer func(driver.Stream) error) error {
	return s.do(func(q driver.Stream) error {
		if err := transfer(q); err != nil {
			return err
		}
		err := q.Record(b.done)
		b.busy, b.marked = s, err == nil
		return err
	})
}

func (b *slab) await() (err error) {
	switch {
	case b.busy == nil || b.busy.isClosed():
	case b.marked:
		err = b.done.Synchronize()
	default:
		err = b.busy.drain()
	}
	if err == nil {
		b.busy = nil
	}
	return err
}
