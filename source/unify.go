package source

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// commonType returns the type that holds the values of two, or nil. The order of the two
// decides only that of a struct's fields. A few values may still not fit, such as an int64
// above 2^53 in a float64; casting them is then an error.
func commonType(a, b arrow.DataType) arrow.DataType {
	if arrow.TypeEqual(a, b) {
		return a
	}
	if common := commonOfLikeTypes(a, b); common != nil {
		return common
	}
	if common := commonOfUnlikeTypes(a, b); common != nil {
		return common
	}
	return commonOfUnlikeTypes(b, a)
}

func commonField(a, b arrow.Field) (arrow.Field, bool) {
	a.Nullable = a.Nullable || b.Nullable || a.Type.ID() == arrow.NULL || b.Type.ID() == arrow.NULL
	a.Type = commonType(a.Type, b.Type)
	return a, a.Type != nil
}

// both reports whether two types are each a T.
func both[T any](a, b arrow.DataType) (x, y T, ok bool) {
	x, isA := a.(T)
	y, isB := b.(T)
	return x, y, isA && isB
}

func commonOfLikeTypes(a, b arrow.DataType) arrow.DataType {
	if x, y, ok := both[*arrow.DictionaryType](a, b); ok {
		if values := commonType(x.ValueType, y.ValueType); values != nil {
			index := commonType(x.IndexType, y.IndexType)
			if !arrow.IsInteger(index.ID()) {
				index = arrow.PrimitiveTypes.Int64
			}
			return &arrow.DictionaryType{IndexType: index, ValueType: values, Ordered: x.Ordered && y.Ordered}
		}
	}
	if x, y, ok := both[*arrow.StructType](a, b); ok {
		return commonStruct(x, y)
	}
	if x, y, ok := both[arrow.ListLikeType](a, b); ok {
		return commonList(x, y)
	}
	if x, y, ok := both[*arrow.TimestampType](a, b); ok && (x.TimeZone == "") == (y.TimeZone == "") {
		common := &arrow.TimestampType{Unit: max(x.Unit, y.Unit), TimeZone: x.TimeZone}
		if x.TimeZone != y.TimeZone {
			common.TimeZone = "UTC"
		}
		return common
	}
	if isBytes(a) && isBytes(b) {
		return commonBytes(a, b)
	}
	return commonNumber(a, b)
}

// commonOfUnlikeTypes covers the pairs in which a gives way to b, or to what it encodes.
func commonOfUnlikeTypes(a, b arrow.DataType) arrow.DataType {
	switch t := a.(type) {
	case *arrow.NullType:
		return b
	case *arrow.DictionaryType:
		return commonType(t.ValueType, b)
	case *arrow.RunEndEncodedType:
		return commonType(t.Encoded(), b)
	case arrow.ExtensionType:
		if b.ID() != arrow.EXTENSION && b.ID() != arrow.NULL {
			return commonType(t.StorageType(), b)
		}
	case *arrow.Date32Type, *arrow.Date64Type:
		if instant, ok := b.(*arrow.TimestampType); ok && instant.TimeZone == "" || b.ID() == arrow.DATE64 {
			return b
		}
	case *arrow.Time32Type, *arrow.Time64Type, *arrow.DurationType:
		finer, ok := b.(arrow.TemporalWithUnit)
		if ok && b.ID() != arrow.TIMESTAMP && (a.ID() == arrow.DURATION) == (b.ID() == arrow.DURATION) && finer.TimeUnit() > t.(arrow.TemporalWithUnit).TimeUnit() {
			return b
		}
	}
	return nil
}

func isBytes(dtype arrow.DataType) bool { return types.InfoOf(dtype).Family == types.String }

// commonBytes prefers views, which may repeat more bytes than any offsets could hold.
func commonBytes(a, b arrow.DataType) arrow.DataType {
	has := func(ids ...arrow.Type) bool { return slices.Contains(ids, a.ID()) || slices.Contains(ids, b.ID()) }
	text, binary := arrow.BinaryTypes.String, arrow.BinaryTypes.Binary
	if types.IsView(a) || types.IsView(b) {
		text, binary = arrow.BinaryTypes.StringView, arrow.BinaryTypes.BinaryView
	} else if has(arrow.LARGE_STRING, arrow.LARGE_BINARY) {
		text, binary = arrow.BinaryTypes.LargeString, arrow.BinaryTypes.LargeBinary
	}
	if has(arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY) {
		return binary
	}
	return text
}

// integerDigits is the most that an integer type has.
var integerDigits = map[arrow.Type]int32{
	arrow.INT8: 3, arrow.UINT8: 3, arrow.INT16: 5, arrow.UINT16: 5, arrow.INT32: 10, arrow.UINT32: 10, arrow.INT64: 19, arrow.UINT64: 20,
}

func isNumber(dtype arrow.DataType) bool {
	return arrow.IsInteger(dtype.ID()) || isFloat(dtype) || arrow.IsDecimal(dtype.ID())
}

func isFloat(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.FLOAT16 || arrow.IsFloating(dtype.ID())
}

func commonNumber(a, b arrow.DataType) arrow.DataType {
	if !isNumber(a) || !isNumber(b) {
		return nil
	}
	bits := func(dtype arrow.DataType) int { return dtype.(arrow.FixedWidthDataType).BitWidth() }
	if bits(a) > bits(b) {
		a, b = b, a
	}
	switch hasDecimal := arrow.IsDecimal(a.ID()) || arrow.IsDecimal(b.ID()); {
	case isFloat(a) && isFloat(b):
		return b
	case (isFloat(a) || isFloat(b)) && hasDecimal:
		return nil
	case isFloat(a) || isFloat(b):
		return arrow.PrimitiveTypes.Float64
	case hasDecimal:
		return commonDecimal(a, b)
	case arrow.IsSignedInteger(a.ID()) == arrow.IsSignedInteger(b.ID()):
		return b
	}
	for _, signed := range types.OfKind[kernels.Int8 : kernels.Int64+1] {
		holds := func(dtype arrow.DataType) bool { return bits(dtype) < bits(signed) || dtype.ID() == signed.ID() }
		if holds(a) && holds(b) {
			return signed
		}
	}
	return commonDecimal(a, b)
}

func commonDecimal(a, b arrow.DataType) arrow.DataType {
	var whole, scale int32
	for _, dtype := range []arrow.DataType{a, b} {
		if d, ok := dtype.(arrow.DecimalType); ok {
			whole, scale = max(whole, d.GetPrecision()-d.GetScale()), max(scale, d.GetScale())
		}
		whole = max(whole, integerDigits[dtype.ID()])
	}
	return types.DecimalType(min(int(whole+scale), types.WideDigits), min(int(scale), types.WideDigits))
}

// commonStruct has the fields of both. One that either lacks is null there.
func commonStruct(a, b *arrow.StructType) arrow.DataType {
	fields := a.Fields()
	for _, field := range b.Fields() {
		if _, isShared := a.FieldIdx(field.Name); !isShared {
			fields = append(fields, field)
		}
	}
	for i, field := range fields {
		if len(a.FieldIndices(field.Name)) > 1 || len(b.FieldIndices(field.Name)) > 1 {
			return nil
		}
		other, isShared := b.FieldByName(field.Name)
		if !isShared || i >= a.NumFields() {
			other = arrow.Field{Type: arrow.Null}
		}
		var ok bool
		if fields[i], ok = commonField(field, other); !ok {
			return nil
		}
	}
	return arrow.StructOf(fields...)
}

func commonList(a, b arrow.ListLikeType) arrow.DataType {
	if x, y, ok := both[*arrow.MapType](a, b); ok { // whose entries match by place, since writers name them as they like
		key, hasKey := commonField(x.KeyField(), y.KeyField())
		item, hasItem := commonField(x.ItemField(), y.ItemField())
		if !hasKey || !hasItem {
			return nil
		}
		return arrow.MapOfFields(key, item)
	}
	element, ok := commonField(a.ElemField(), b.ElemField())
	x, y, areFixed := both[*arrow.FixedSizeListType](a, b)
	isSmall := func(dtype arrow.DataType) bool {
		return dtype.ID() == arrow.LIST || dtype.ID() == arrow.FIXED_SIZE_LIST
	}
	switch {
	case !ok || a.ID() == arrow.MAP || b.ID() == arrow.MAP:
		return nil
	case areFixed && x.Len() == y.Len():
		return arrow.FixedSizeListOfField(x.Len(), element)
	case isSmall(a) && isSmall(b):
		return arrow.ListOfField(element)
	}
	return arrow.LargeListOfField(element)
}
