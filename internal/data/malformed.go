package data

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/mapping"
)

// Malformed returns the error for an array that breaks Arrow's rules.
func Malformed(dtype arrow.DataType, format string, args ...any) error {
	return Invalid("malformed %s array: %s", dtype, fmt.Sprintf(format, args...))
}

// Recovering runs arrow-go's code on an array of a type, and turns its panics into errors.
func Recovering(dtype arrow.DataType, work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cmp.Or(mapping.Explain(cause), Malformed(dtype, "%v", cause))
		}
	}()
	work()
	return nil
}

// ArrayOf is array.MakeFromData, which panics on some malformed buffers and children,
// and writes to data of type null, which another goroutine may be reading.
func ArrayOf(d arrow.ArrayData) (result arrow.Array, err error) {
	err = Recovering(d.DataType(), func() {
		own := withOwnNulls(d)
		if own != d {
			defer own.Release()
		}
		result = array.MakeFromData(own)
	})
	return result, err
}

// withOwnNulls returns d if no part of it is of type null, and else a new reference to a copy of those parts.
func withOwnNulls(d arrow.ArrayData) arrow.ArrayData {
	var children []arrow.ArrayData
	for i, child := range d.Children() {
		if own := withOwnNulls(child); own != child {
			defer own.Release()
			if children == nil {
				children = slices.Clone(d.Children())
			}
			children[i] = own
		}
	}
	if children == nil && StorageOf(d.DataType()).ID() != arrow.NULL {
		return d
	}
	return array.NewData(d.DataType(), d.Len(), d.Buffers(), children, d.NullN(), d.Offset())
}

// SliceOf returns rows [start, end) of data as an array that the caller releases.
func SliceOf(d arrow.ArrayData, start, end int) (arrow.Array, error) {
	if end-start < d.Len() {
		d = array.NewSliceData(d, int64(start), int64(end))
		defer d.Release()
	}
	return ArrayOf(d)
}

// MaxDepth is how deeply types may nest.
const MaxDepth = 256

// ErrTooDeep is the error for a type that nests deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("%w: the type nests more than %d levels deep", arrow.ErrInvalid, MaxDepth)

// CheckDepth comes before anything else that walks a type: even naming a very deep one takes minutes.
func CheckDepth(dtype arrow.DataType) error {
	if !nestsWithin(dtype, MaxDepth) {
		return ErrTooDeep
	}
	return nil
}

func nestsWithin(dtype arrow.DataType, levels int) bool {
	switch t := dtype.(type) {
	case arrow.ExtensionType:
		return levels > 0 && nestsWithin(t.StorageType(), levels-1)
	case *arrow.DictionaryType:
		return levels > 0 && nestsWithin(t.ValueType, levels-1)
	case arrow.NestedType:
		for _, field := range t.Fields() {
			if levels == 0 || !nestsWithin(field.Type, levels-1) {
				return false
			}
		}
	}
	return true
}

// Invalid returns an error that wraps arrow.ErrInvalid, and whatever the format wraps.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", arrow.ErrInvalid, fmt.Errorf(format, args...))
}
