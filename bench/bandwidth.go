package bench

import (
	"bytes"
	"sync"
	"time"
)

// readBandwidth returns the bytes a second at which that many goroutines read
// memory far larger than the caches: the best of several passes. The loop is the
// Go runtime's vectorised byte search, so it owes nothing to Volley.
func readBandwidth(threads, size int) float64 {
	memory := inputs.Allocate(size)
	for i := 0; i < size; i += 1 << 10 {
		memory[i] = 1 // untouched pages would all be the one zero page
	}
	best := time.Duration(1<<63 - 1)
	for range 7 {
		var readers sync.WaitGroup
		start := time.Now()
		for i := range threads {
			readers.Go(func() { bytes.IndexByte(memory[size/threads*i:][:size/threads], 2) })
		}
		readers.Wait()
		best = min(best, time.Since(start))
	}
	return float64(size) / max(best, 1).Seconds()
}
