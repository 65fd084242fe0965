package data

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// ChildrenOf returns the fields of an array's children, which a dictionary's values are not.
func ChildrenOf(dtype arrow.DataType) []arrow.Field {
	if nested, ok := StorageOf(dtype).(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// Holds reports whether a type or one of its children, at any depth, has one of these layouts.
func Holds(dtype arrow.DataType, layouts ...arrow.Type) bool {
	return slices.Contains(layouts, StorageOf(dtype).ID()) ||
		slices.ContainsFunc(ChildrenOf(dtype), func(child arrow.Field) bool { return Holds(child.Type, layouts...) })
}

// WithChildren returns a nested type like another, with other children.
func WithChildren(dtype arrow.DataType, children []arrow.Field) arrow.DataType {
	switch t := dtype.(type) {
	case *arrow.ListType:
		return arrow.ListOfField(children[0])
	case *arrow.LargeListType:
		return arrow.LargeListOfField(children[0])
	case *arrow.ListViewType:
		return arrow.ListViewOfField(children[0])
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(children[0])
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), children[0])
	case *arrow.MapType:
		entries := children[0].Type.(*arrow.StructType)
		changed := arrow.MapOfFields(entries.Field(0), entries.Field(1))
		changed.KeysSorted = t.KeysSorted
		return changed
	case *arrow.RunEndEncodedType:
		changed := arrow.RunEndEncodedOf(children[0].Type, children[1].Type)
		changed.ValueNullable = t.ValueNullable
		return changed
	case arrow.UnionType:
		return arrow.UnionOf(t.Mode(), children, t.TypeCodes())
	}
	return arrow.StructOf(children...)
}
