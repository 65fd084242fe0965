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

// AllAs asserts that each item is a T.
func AllAs[T any, Item Data](items []Item) []T {
	all := make([]T, len(items))
	for i, item := range items {
		all[i] = any(item).(T)
	}
	return all
}

// ReleaseAll releases the items and forgets them. It takes a pointer so that it can be deferred.
func ReleaseAll[Item Data](items *[]Item) {
	for _, item := range *items {
		item.Release()
	}
	*items = nil
}
