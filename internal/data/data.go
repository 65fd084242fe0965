// Package data names the kinds of operand that every layer passes around.
package data

import "github.com/apache/arrow-go/v18/arrow"

// Data is a Column, an arrow.RecordBatch or an arrow.Table.
type Data interface {
	Retain()
	Release()
}

// Column is an arrow.Array, an *arrow.Chunked or an *arrow.Column.
type Column interface {
	Data
	DataType() arrow.DataType
	Len() int
	NullN() int
}
