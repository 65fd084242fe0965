// Package dispatch chooses the backend: it finds what the CPU can run, enters that assembly
// in the table of loops, and sends each call to the CPU or a GPU.
//
// Programs that hold Arrow arrays call package volley, which documents each
// operation. Engines that own their buffers call the slice-level functions here:
// [SumInts], [SumFloats], and those whose names end in Values, Scalar or Bits.
// They check lengths, stay on the caller's goroutine and do not allocate.
package dispatch
