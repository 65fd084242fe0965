// Package guard gives tests memory that ends, or begins, at an unreadable page,
// so that a kernel that strays by one byte crashes.
package guard

import (
	"os"
	"sync"
)

// Side is the end of a buffer that touches the unreadable page.
type Side bool

// The sides.
const (
	Start Side = false
	End   Side = true
)

// Arena hands out guarded buffers. The zero value is ready.
type Arena struct {
	mu         sync.Mutex
	used, idle []region
}

// A region is the usable pages between two unreadable ones.
type region []byte

// Bytes returns size bytes of junk that last until Reset.
func (a *Arena) Bytes(size int, side Side) []byte {
	r := a.region(size)
	b := r[:size:size]
	if side == End {
		b = r[len(r)-size:]
	}
	for i := range b {
		b[i] = 0xA5
	}
	return b
}

// Copy returns a guarded copy of src.
func (a *Arena) Copy(src []byte, side Side) []byte {
	b := a.Bytes(len(src), side)
	copy(b, src)
	return b
}

// Reset makes every buffer available for reuse.
func (a *Arena) Reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle, a.used = append(a.idle, a.used...), a.used[:0]
}

func (a *Arena) region(size int) region {
	a.mu.Lock()
	defer a.mu.Unlock()
	capacity := os.Getpagesize()
	for capacity < size {
		capacity *= 2
	}
	for i := len(a.idle) - 1; i >= 0; i-- {
		if r := a.idle[i]; len(r) == capacity {
			a.idle[i] = a.idle[len(a.idle)-1]
			a.idle, a.used = a.idle[:len(a.idle)-1], append(a.used, r)
			return r
		}
	}
	r := mapRegion(capacity)
	a.used = append(a.used, r)
	return r
}
