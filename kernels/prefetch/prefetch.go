// Package prefetch hides the latency of memory from loops that index a large table.
// It changes no result, and every CPU of an architecture has its instruction, so it is
// not in the dispatch table.
package prefetch

import "unsafe"

// Rows is how many rows to work on between calls of Ahead: few enough that their
// misses are all in flight while the last ones are worked on.
const Rows = 128

// Ahead starts to fetch the table's values for the Rows indices after the next Rows,
// which begin at a row.
func Ahead[T any](table []T, indices []uint32, row int) {
	start := min(row+Rows, len(indices))
	if row == 0 {
		start = 0
	}
	fetch(unsafe.Pointer(unsafe.SliceData(table)), unsafe.Sizeof(table[0]), indices[start:min(row+2*Rows, len(indices))])
}
