//go:build !race

// Package race tells tests whether the race detector is on. Under it sync.Pool
// drops items at random, so allocation counts mean nothing.
package race

// Enabled is true under the race detector.
const Enabled = false
