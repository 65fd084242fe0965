package sink

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
)

// A manner is how a column's values read as text.
type manner uint8

const (
	asOther  manner = iota // such as dates, and binary values in base64
	asNumber               // booleans too
	asString
	asJSON // nested values
)

func mannerOf(dtype arrow.DataType) manner {
	switch t := dtype.(type) {
	case *arrow.DictionaryType:
		return mannerOf(t.ValueType)
	case *arrow.RunEndEncodedType:
		return mannerOf(t.Encoded())
	case arrow.NestedType:
		return asJSON
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return asString
		}
	}
	if id := dtype.ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id) || id == arrow.BOOL || id == arrow.FLOAT16 {
		return asNumber
	}
	return asOther
}

func mannersOf(schema *arrow.Schema) (manners []manner) {
	for _, field := range schema.Fields() {
		manners = append(manners, mannerOf(field.Type))
	}
	return manners
}

// textOf writes a column as Cast does or, where that cannot, as arrow-go does.
func textOf(ctx context.Context, col arrow.Array) (*array.LargeString, error) {
	plain, _ := dispatch.KeyType(col.DataType())
	_, isBinary := plain.(arrow.BinaryDataType)
	if isBinary = isBinary && mannerOf(plain) != asString || plain != nil && plain.ID() == arrow.FIXED_SIZE_BINARY; !isBinary && col.DataType().ID() != arrow.EXTENSION {
		if cast, err := volley.Cast(ctx, col, arrow.BinaryTypes.LargeString); err == nil {
			return cast.(*array.LargeString), nil
		}
	}
	nulls, err := volley.IsNull(ctx, col)
	if err != nil {
		return nil, err
	}
	defer nulls.Release()
	b := array.NewLargeStringBuilder(memory.DefaultAllocator)
	for row := range col.Len() {
		switch {
		case nulls.(*array.Boolean).Value(row):
			b.AppendNull()
		case mannerOf(col.DataType()) == asJSON:
			encoded, err := json.Marshal(col.GetOneForMarshal(row))
			if err != nil {
				return nil, err
			}
			b.Append(string(encoded))
		default:
			b.Append(col.ValueStr(row))
		}
	}
	return b.NewLargeStringArray(), nil
}

// eachRow visits the rows of a batch as text, which lasts until visit returns.
func eachRow(ctx context.Context, batch arrow.RecordBatch, visit func(columns []*array.LargeString, row int) error) error {
	const mostRows = 1 << 14 // of a batch of any length
	some := func(start, end int64) error {
		columns := make([]*array.LargeString, batch.NumCols())
		for i, col := range batch.Columns() {
			slice := array.NewSlice(col, start, end)
			text, err := textOf(ctx, slice)
			if slice.Release(); err != nil {
				return fmt.Errorf("column %q: %w", batch.ColumnName(i), err)
			}
			defer text.Release()
			columns[i] = text
		}
		for row := range int(end - start) {
			if err := visit(columns, row); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for start := int64(0); start < batch.NumRows(); start += mostRows {
		if err := some(start, min(start+mostRows, batch.NumRows())); err != nil {
			return err
		}
	}
	return nil
}

// isPlain reports a character that a terminal only shows.
func isPlain(c rune) bool { return unicode.IsGraphic(c) && c != utf8.RuneError }

// Printable quotes text, such as a column's name, if a terminal would act on it.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return !isPlain(c) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// Escaped is Printable for a message, which needs no quotes around it.
func Escaped(message string) string {
	var out strings.Builder
	for _, c := range message {
		if isPlain(c) {
			out.WriteRune(c)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return out.String()
}
