package device

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/driver"
)

// Stream is a queue of work on one device.
type Stream struct {
	device *Device

	closing sync.RWMutex
	queue   driver.Stream // nil once closed

	// Each wait starts a new epoch. Work queued in an epoch before finished has run,
	// which lets memory be reused without asking the driver.
	epoch, finished atomic.Int64
}

var errClosed = fmt.Errorf("%w: the stream is closed", arrow.ErrInvalid)

// DefaultStream returns the stream that calls use unless their context has another.
func (d *Device) DefaultStream() (*Stream, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	return d.compute, nil
}

// NewStream returns a stream that the caller closes.
func (d *Device) NewStream() (*Stream, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	return d.newStream()
}

func (d *Device) newStream() (*Stream, error) {
	queue, err := d.context.NewStream()
	if err != nil {
		return nil, err
	}
	return &Stream{device: d, queue: queue}, nil
}

// Device returns the stream's device.
func (s *Stream) Device() *Device { return s.device }

func (s *Stream) do(work func(driver.Stream) error) error {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.queue == nil {
		return errClosed
	}
	return work(s.queue)
}

// Handle returns the CUstream, or zero once the stream is closed.
func (s *Stream) Handle() (handle uintptr) {
	_ = s.do(func(q driver.Stream) error { handle = q.Handle(); return nil })
	return handle
}

// Synchronize waits for all the work queued so far.
func (s *Stream) Synchronize() error {
	s.device.waits.Add(1)
	return s.drain()
}

func (s *Stream) drain() error {
	epoch := s.epoch.Add(1)
	if err := s.do(driver.Stream.Synchronize); err != nil {
		return err
	}
	s.reached(epoch)
	return nil
}

func (s *Stream) reached(epoch int64) {
	for old := s.finished.Load(); old < epoch && !s.finished.CompareAndSwap(old, epoch); {
		old = s.finished.Load()
	}
}

func (s *Stream) isClosed() bool { return s.finished.Load() == math.MaxInt64 }

// Close waits for the stream's work and destroys it.
func (s *Stream) Close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	switch {
	case s == s.device.compute:
		return fmt.Errorf("%w: the default stream cannot be closed", arrow.ErrInvalid)
	case s.queue == nil:
		return nil
	}
	if err := s.queue.Synchronize(); err != nil {
		return err
	}
	queue := s.queue
	s.queue = nil
	s.finished.Store(math.MaxInt64)
	return queue.Destroy()
}

// follow makes s's later work wait for all that other has queued so far.
func (s *Stream) follow(other *Stream) error {
	if s == other {
		return nil
	}
	event, err := s.device.context.NewEvent(false)
	if err != nil {
		return err
	}
	switch err = other.do(func(q driver.Stream) error { return q.Record(event) }); {
	case err == nil:
		err = s.do(func(q driver.Stream) error { return q.Wait(event) })
	case other.isClosed():
		err = nil // its work is done
	}
	return cmp.Or(err, event.Destroy())
}

// Event is a point in a stream's work. The collector frees it.
type Event struct {
	device *Device
	mark   driver.Event
}

// Record returns an event that happens when the work queued so far is done.
func (s *Stream) Record() (*Event, error) {
	mark, err := s.device.context.NewEvent(true)
	if err != nil {
		return nil, err
	}
	e := &Event{s.device, mark}
	runtime.AddCleanup(e, func(mark driver.Event) { _ = mark.Destroy() }, mark)
	if err := s.do(func(q driver.Stream) error { return q.Record(mark) }); err != nil {
		return nil, err
	}
	return e, nil
}

// Wait makes the stream's later work wait for an event.
func (s *Stream) Wait(e *Event) error {
	defer runtime.KeepAlive(e)
	return s.do(func(q driver.Stream) error { return q.Wait(e.mark) })
}

// Synchronize waits for the event.
func (e *Event) Synchronize() error {
	defer runtime.KeepAlive(e)
	e.device.waits.Add(1)
	return e.mark.Synchronize()
}

// Since waits for both events and returns the device's time between them.
func (e *Event) Since(start *Event) (time.Duration, error) {
	defer runtime.KeepAlive([]*Event{e, start})
	if err := cmp.Or(start.Synchronize(), e.Synchronize()); err != nil {
		return 0, err
	}
	return e.mark.Since(start.mark)
}
