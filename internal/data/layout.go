package data

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// OffsetWidth returns the bytes in each offset of a string, binary or list type.
func OffsetWidth(dtype arrow.DataType) int {
	switch dtype.ID() {
	case arrow.LARGE_STRING, arrow.LARGE_BINARY, arrow.LARGE_LIST, arrow.LARGE_LIST_VIEW:
		return 8
	}
	return 4
}

// A Layout is how a column's values are stored.
type Layout uint8

// The layouts.
const (
	LayoutOther Layout = iota
	LayoutBits
	LayoutFixed
)

// numberWidths saves the commonest calls three dynamic ones.
var numberWidths = [...]int{
	arrow.INT8: 1, arrow.UINT8: 1, arrow.INT16: 2, arrow.UINT16: 2, arrow.INT32: 4, arrow.UINT32: 4,
	arrow.INT64: 8, arrow.UINT64: 8, arrow.FLOAT32: 4, arrow.FLOAT64: 8,
}

// LayoutOf returns a type's layout and, for LayoutFixed, the bytes in a value.
func LayoutOf(dtype arrow.DataType) (layout Layout, width int) {
	if id := uint(dtype.ID()); id < uint(len(numberWidths)) && numberWidths[id] > 0 {
		return LayoutFixed, numberWidths[id]
	} else if id == uint(arrow.BOOL) {
		return LayoutBits, 0
	}
	fixed, ok := StorageOf(dtype).(arrow.FixedWidthDataType)
	switch {
	case !ok || fixed.ID() == arrow.DICTIONARY:
		return LayoutOther, 0
	case fixed.ID() == arrow.BOOL:
		return LayoutBits, 0
	}
	return LayoutFixed, fixed.BitWidth() / 8
}

// StorageOf returns the type whose layout holds dtype's values.
func StorageOf(dtype arrow.DataType) arrow.DataType {
	for dtype.ID() == arrow.EXTENSION {
		dtype = dtype.(arrow.ExtensionType).StorageType()
	}
	return dtype
}

// HasValidityBitmap is false for the layouts whose nulls are recorded elsewhere.
func HasValidityBitmap(dtype arrow.DataType) bool {
	id := StorageOf(dtype).ID()
	return id != arrow.NULL && id != arrow.RUN_END_ENCODED && !arrow.IsUnion(id)
}

// HoldsOrdered reports a type with an ordered dictionary at any depth.
func HoldsOrdered(dtype arrow.DataType) bool {
	switch t := StorageOf(dtype).(type) {
	case *arrow.DictionaryType:
		return t.Ordered || HoldsOrdered(t.ValueType)
	case arrow.NestedType:
		return slices.ContainsFunc(t.Fields(), func(f arrow.Field) bool { return HoldsOrdered(f.Type) })
	}
	return false
}
