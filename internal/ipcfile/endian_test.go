package ipcfile

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func TestSwapBytes(t *testing.T) {
	const given = "abcdefghijklmnop"
	for _, c := range []struct {
		dtype       arrow.DataType
		index       int
		given, want string
	}{
		{arrow.PrimitiveTypes.Int16, 0, given, given},
		{arrow.PrimitiveTypes.Int16, 1, "abcde", "badce"},
		{&arrow.Decimal128Type{}, 1, given, "ponmlkjihgfedcba"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 4}, 1, given, given},
		{arrow.FixedWidthTypes.Boolean, 1, given, given},
		{arrow.FixedWidthTypes.DayTimeInterval, 1, given[:8], "dcbahgfe"},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, 1, given, "dcbahgfeponmlkji"},
		{arrow.BinaryTypes.LargeString, 1, given[:8], "hgfedcba"},
		{arrow.BinaryTypes.LargeString, 2, given, given},
		{arrow.ListViewOf(arrow.Null), 2, given[:4], "dcba"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.Null}, 1, given[:4], "dcba"},
		{arrow.DenseUnionOf(nil, nil), 1, given, given},
		{arrow.DenseUnionOf(nil, nil), 2, given[:4], "dcba"},
		{arrow.BinaryTypes.StringView, 1, "\x00\x00\x00\x0c" + given[4:], "\x0c\x00\x00\x00" + given[4:]},
		{arrow.BinaryTypes.StringView, 1, "\x00\x00\x00\x0d" + given[4:], "\x0d\x00\x00\x00efghlkjiponm"},
		{arrow.BinaryTypes.StringView, 2, given, given},
	} {
		buffer := []byte(c.given)
		if swapBytes(c.dtype, c.index, buffer); string(buffer) != c.want {
			t.Errorf("buffer %d of %s becomes %q, want %q", c.index, c.dtype, buffer, c.want)
		}
	}
}
