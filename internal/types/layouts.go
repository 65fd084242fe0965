package types

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
)

// Decoded returns the type in which the values of a dictionary, run-end
// encoded or float16 column are computed on.
func Decoded(dtype arrow.DataType) arrow.DataType {
	switch t := dtype.(type) {
	case *arrow.DictionaryType:
		return Decoded(t.ValueType)
	case *arrow.RunEndEncodedType:
		return Decoded(t.Encoded())
	case *arrow.Float16Type:
		return arrow.PrimitiveTypes.Float32
	}
	return dtype
}

// Ordered returns the ordered dictionary type whose positions order a column's values, or nil.
func Ordered(dtype arrow.DataType) *arrow.DictionaryType {
	switch t := dtype.(type) {
	case *arrow.RunEndEncodedType:
		return Ordered(t.Encoded())
	case *arrow.DictionaryType:
		if t.Ordered {
			return t
		}
	}
	return nil
}

// IsPlainDictionary reports a dictionary whose values can be computed on as they are.
func IsPlainDictionary(dtype arrow.DataType) bool {
	t, ok := dtype.(*arrow.DictionaryType)
	return ok && Decoded(t) == t.ValueType && IsHashable(t.ValueType)
}

// MayHideNulls reports a type that can have nulls outside its own validity bitmap.
func MayHideNulls(dtype arrow.DataType) bool {
	return !data.HasValidityBitmap(dtype) || data.StorageOf(dtype).ID() == arrow.DICTIONARY
}

// IsHashable reports a type whose values are each one run of bytes.
func IsHashable(dtype arrow.DataType) bool {
	layout, _ := data.LayoutOf(dtype)
	return layout != data.LayoutOther || InfoOf(data.StorageOf(dtype)).Family == String
}

// IsStrings reports strings or binary values that each have their own length.
func IsStrings(dtype arrow.DataType) bool {
	return InfoOf(dtype).Family == String && dtype.ID() != arrow.FIXED_SIZE_BINARY
}

func IsUTF8(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.STRING || dtype.ID() == arrow.LARGE_STRING || dtype.ID() == arrow.STRING_VIEW
}

func IsView(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.STRING_VIEW || dtype.ID() == arrow.BINARY_VIEW
}

func IsListView(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.LIST_VIEW || dtype.ID() == arrow.LARGE_LIST_VIEW
}
