// Package data names the kinds of operand that every layer passes around, and
// checks those in host memory.
package data

import "github.com/apache/arrow-go/v18/arrow"

// Data is a Column, an arrow.RecordBatch, an arrow.Table or a *gpu.Batch.
type Data interface {
	Retain()
	Release()
}

// Column is an arrow.Array, an *arrow.Chunked, an *arrow.Column or a *gpu.Array.
type Column interface {
	Data
	DataType() arrow.DataType
	Len() int
	NullN() int
}
