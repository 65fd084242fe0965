// Package dispatch runs Volley's operations. It resolves types, nulls and
// chunks, picks the backend, spreads large inputs over the cores and allocates
// the results.
//
// Programs that hold Arrow arrays call package volley, which documents each
// operation. Engines that own their buffers call the slice-level functions here:
// [SumInts], [SumFloats], and those whose names end in Values, Scalar or Bits.
// They check lengths, stay on the caller's goroutine and do not allocate.
package dispatch
