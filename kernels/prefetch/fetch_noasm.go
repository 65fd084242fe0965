//go:build !(amd64 || arm64) || purego || noasm

package prefetch

import "unsafe"

// Go has no prefetch, and a load in its place makes the loop wait.
func fetch(unsafe.Pointer, uintptr, []uint32) {}
