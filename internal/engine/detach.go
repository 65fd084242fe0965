package engine

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/volley/volley/internal/program"
)

// patience is how long a run that has ended waits for its source's Next, which may never return.
const patience = 250 * time.Millisecond

// errStopped ends work that is no longer needed. The step that stopped it has the reason.
var errStopped = errors.New("the run has stopped reading")

// stopReading tells the source that a later step has failed, or has had enough.
func (r *Run) stopReading() {
	if r.source.streams {
		r.stopping.Do(func() { close(r.stopped) })
	}
}

// whyStopped returns nil while the source is needed.
func (r *Run) whyStopped() error {
	select {
	case <-r.stopped:
		return cmp.Or(r.ctx.Err(), errStopped)
	default:
		return r.ctx.Err()
	}
}

// detached reads a source that may block on a goroutine of its own, so that the run can end without it.
func (r *Run) detached(read func(Emit) error, emit Emit) error {
	var emitting sync.Mutex // guards r.abandoned
	done := make(chan error, 1)
	r.source.Data.Retain()
	r.sourceUsers.Store(2)
	go func() {
		err := ErrExited
		defer func() { done <- cmp.Or(err, recovering(r.leaveSource)) }()
		err = recovering(func() error {
			return read(func(b program.Batch) error {
				emitting.Lock()
				defer emitting.Unlock()
				if r.abandoned {
					return errStopped
				}
				return emit(b)
			})
		})
	}()
	select {
	case err := <-done:
		return err
	case <-r.stopped:
	case <-r.ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
	}
	emitting.Lock()
	defer emitting.Unlock()
	r.abandoned = true
	return r.whyStopped()
}

// leaveSource is called by the run and by the goroutine that reads. The later of them releases the source.
func (r *Run) leaveSource() error {
	if r.sourceUsers.Add(-1) == 0 {
		if r.scanned != nil {
			r.scanned.Release()
		}
		r.source.Data.Release()
	}
	return nil
}
