package device

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
)

// Unsupported is the error for work on a type that only the CPU can do.
func Unsupported(dtype arrow.DataType) error {
	return fmt.Errorf("%w: a GPU cannot do this with %s: download first, or keep the column on the host", arrow.ErrNotImplemented, dtype)
}

// CheckType returns an error for a type that a device array cannot have.
func CheckType(dtype arrow.DataType) error {
	if !holds(dtype, data.MaxDepth) {
		return Unsupported(dtype)
	}
	return nil
}

func holds(dtype arrow.DataType, depth int) bool {
	if depth == 0 {
		return false
	}
	switch t := data.StorageOf(dtype).(type) {
	case *arrow.DictionaryType:
		return holds(t.ValueType, depth-1)
	case *arrow.StructType, *arrow.FixedSizeListType:
		return !slices.ContainsFunc(data.ChildrenOf(t), func(f arrow.Field) bool { return !holds(f.Type, depth-1) })
	}
	return IsFlat(dtype) || IsText(dtype)
}

// IsFlat reports a type that has only validity and values.
func IsFlat(dtype arrow.DataType) bool {
	layout, _ := data.LayoutOf(dtype)
	return layout != data.LayoutOther
}

// IsText reports the string and binary types that have offsets.
func IsText(dtype arrow.DataType) bool { return arrow.IsBaseBinary(data.StorageOf(dtype).ID()) }

// ValueWidth returns the bytes in each value, offset or index, or zero if the type has none.
func ValueWidth(dtype arrow.DataType) int {
	storage := data.StorageOf(dtype)
	switch {
	case IsText(storage):
		return data.OffsetWidth(storage)
	case storage.ID() == arrow.DICTIONARY:
		storage = storage.(*arrow.DictionaryType).IndexType
	}
	_, width := data.LayoutOf(storage)
	return width
}

// ChildRows returns the rows that a child has for each of its parent's.
func ChildRows(dtype arrow.DataType) int {
	if list, ok := data.StorageOf(dtype).(*arrow.FixedSizeListType); ok {
		return int(list.Len())
	}
	return 1
}

// BytesPerRow estimates the device memory that a row of an array takes, on average.
func BytesPerRow(d arrow.ArrayData) float64 {
	bytes := 0.25 + float64(ValueWidth(d.DataType()))
	if buffers := d.Buffers(); IsText(d.DataType()) && len(buffers) == 3 && buffers[1] != nil && buffers[2] != nil {
		bytes += float64(buffers[2].Len()) / float64(max(buffers[1].Len()/ValueWidth(d.DataType())-1, 1))
	}
	for _, child := range d.Children() {
		bytes += float64(ChildRows(d.DataType())) * BytesPerRow(child)
	}
	return bytes
}
