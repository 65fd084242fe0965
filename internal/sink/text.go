package sink

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/volley/volley/internal/types"
)

// A manner is how a column's values read as text. Those from asString on may be any text.
type manner uint8

const (
	asNumber manner = iota // booleans too
	asFloat
	asTime   // dates, durations and intervals too
	asString // and binary values, in base64
	asJSON   // text that should be
	asNested // which is spelled as JSON
)

func mannerOf(dtype arrow.DataType) manner {
	dtype = types.Decoded(dtype)
	switch t := dtype.(type) {
	case *extensions.JSONType, *extensions.VariantType:
		return asJSON
	case arrow.ExtensionType:
		return mannerOf(t.StorageType())
	case arrow.NestedType:
		return asNested
	}
	switch info := types.InfoOf(dtype); {
	case info.Family == types.String:
		return asString
	case info.IsInteger(), info.Family == types.Decimal, info.Family == types.Boolean:
		return asNumber
	case info.Family == types.Numeric:
		return asFloat
	}
	return asTime
}

func mannersOf(schema *arrow.Schema) (manners []manner) {
	for _, field := range schema.Fields() {
		manners = append(manners, mannerOf(field.Type))
	}
	return manners
}

// eachRow visits the rows of a batch with a speller for each column, and then releases the spelling.
func eachRow[S any](s *spelling, batch arrow.RecordBatch, spellerOf func(arrow.Array) S, visit func(columns []S, row int) error) error {
	const rowsBetweenChecks = 64
	defer s.release()
	columns := make([]S, batch.NumCols())
	for i, col := range batch.Columns() {
		columns[i] = spellerOf(col)
	}
	for row := range int(batch.NumRows()) {
		if row%rowsBetweenChecks == 0 && s.ctx.Err() != nil {
			break
		}
		if err := visit(columns, row); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

// isPlain reports a character that a terminal only shows.
func isPlain(c rune) bool { return c >= ' ' && c < 127 || unicode.IsGraphic(c) && c != utf8.RuneError }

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
