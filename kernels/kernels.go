// Package kernels holds Volley's loops in portable, generic Go. Each is the
// specification of its assembly versions, finishes the rows that they leave, and
// serves machines that have no assembly. Programs should call package dispatch,
// which checks lengths and picks the fastest version.
//
// All kernels follow these conventions:
//
//   - A bitmap is a []byte in Arrow's bit order whose first row is bit 0.
//     Bits past the last row are ignored. An empty validity bitmap means no nulls.
//   - An input shorter than the number of rows holds exactly [Block] copies of a
//     scalar and repeats. Only kernels that say so take one.
//   - A checked kernel returns how many leading rows it finished. Fewer than all
//     means that the next row has no valid result; later output is unspecified.
package kernels

// Block is the number of rows that one word of a bitmap describes.
const Block = 64

// Rows returns the part of an input that lies beside rows [start, end) of the
// output, which is total rows long. For an input that repeats, that is at most
// one block.
func Rows[T any](input []T, start, end, total int) []T {
	if len(input) < total {
		return input[:min(end-start, Block)]
	}
	return input[start:end]
}

// bit compiles to a flag move, so loops that use it do not branch on data.
func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
