//go:build (amd64 || arm64) && !purego && !noasm

package prefetch

import "unsafe"

// fetch asks for the first and last bytes of each value. A prefetch never faults.
//
//go:noescape
func fetch(table unsafe.Pointer, size uintptr, indices []uint32)
