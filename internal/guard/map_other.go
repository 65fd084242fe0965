//go:build !unix

package guard

// mapRegion has no guard pages on this system.
func mapRegion(size int) region { return make([]byte, size) }
