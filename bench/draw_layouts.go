package bench

import (
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

func mustAppend(b array.Builder, value string) {
	if err := b.AppendValueFromString(value); err != nil {
		panic(err) // the value was spelled for this type
	}
}

// spelled returns an integer of any length that the type allows, or a float that is
// a price or has every digit.
func (d draw) spelled(t arrow.DataType) string {
	bits := t.(arrow.FixedWidthDataType).BitWidth()
	if arrow.IsInteger(t.ID()) {
		return strconv.FormatInt(int64(d.Uint64())>>(64-bits+d.IntN(bits)), 10)
	}
	value := 1000 * d.NormFloat64()
	if d.IntN(2) == 0 {
		value = math.Round(100*value) / 100
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}

// built makes an array of any type, from a function that appends one valid row.
func (d draw) built(t arrow.DataType, appendRow func(array.Builder)) arrow.Array {
	b := array.NewBuilder(inputs, t)
	for valid := d.validity(); b.Len() < d.rows; {
		if valid == nil || valid(0) {
			appendRow(b)
		} else {
			b.AppendNull()
		}
	}
	return b.NewArray()
}

// letters returns a word of a length below limit.
func (d draw) letters(least, limit int) []byte {
	word := make([]byte, least+d.IntN(limit-least))
	for i := range word {
		word[i] = byte('a' + d.IntN(26))
	}
	return word
}

// appendValue appends text of up to 24 bytes (or 100 to 400), lists of up to 7 values, and runs of up to 8 rows.
func (d draw) appendValue(b array.Builder) {
	switch b := b.(type) {
	case *array.Int64Builder:
		b.Append(d.Int64())
	case *array.Decimal128Builder:
		b.Append(decimal128.FromI64(d.Int64N(1e12)))
	case *array.FixedSizeBinaryBuilder:
		width := b.Type().(*arrow.FixedSizeBinaryType).ByteWidth
		b.Append(d.letters(width, width+1))
	case array.DictionaryBuilder:
		mustAppend(b, string(d.letters(2, 3)))
	case *array.MapBuilder:
		b.Append(true)
		for range d.IntN(8) {
			d.appendValue(b.KeyBuilder())
			d.appendValue(b.ItemBuilder())
		}
	case *array.FixedSizeListBuilder:
		b.Append(true)
		for range b.Type().(*arrow.FixedSizeListType).Len() {
			d.appendValue(b.ValueBuilder())
		}
	case array.VarLenListLikeBuilder:
		size := d.IntN(8)
		b.AppendWithSize(true, size)
		for range size {
			d.appendValue(b.ValueBuilder())
		}
	case *array.StructBuilder:
		b.Append(true)
		for i := range b.NumField() {
			d.appendValue(b.FieldBuilder(i))
		}
	case array.UnionBuilder:
		member := d.IntN(2)
		b.Append(arrow.UnionTypeCode(member))
		if d.appendValue(b.Child(member)); b.Mode() == arrow.SparseMode {
			d.appendValue(b.Child(1 - member))
		}
	case *array.RunEndEncodedBuilder:
		b.Append(uint64(min(1+d.IntN(8), d.rows-b.Len())))
		d.appendValue(b.ValueBuilder())
	default:
		if d.longText {
			mustAppend(b, string(d.letters(100, 401)))
		} else {
			mustAppend(b, string(d.letters(0, 25)))
		}
	}
}
