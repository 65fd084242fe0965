// Package foreign is what the C library does, in Go: it holds other languages' data,
// and runs operations and pipelines that are given by name. It needs cgo.
package foreign
