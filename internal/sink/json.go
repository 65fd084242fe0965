package sink

import (
	"bufio"
	"context"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// jsonRows writes an array of objects, one to a line.
type jsonRows struct {
	ctx     context.Context
	out     *bufio.Writer
	manners []manner
	keys    [][]byte
	before  string // the next row
	line    []byte
}

func newJSON(ctx context.Context, out *bufio.Writer, schema *arrow.Schema) *jsonRows {
	j := &jsonRows{ctx: ctx, out: out, manners: mannersOf(schema), before: "[\n"}
	for i, field := range schema.Fields() {
		j.keys = append(j.keys, append(appendString([]byte(",")[:min(i, 1):min(i, 1)], field.Name), ':'))
	}
	return j
}

func appendString(dst []byte, text string) []byte {
	return append(appendEscaped(append(dst, '"'), text, true), '"')
}

// appendEscaped escapes all that a terminal would act on, which is more than JSON asks.
// Text that is already JSON keeps its quotes.
func appendEscaped(dst []byte, text string, isRaw bool) []byte {
	for _, c := range text {
		switch {
		case isRaw && (c == '"' || c == '\\'):
			dst = append(dst, '\\', byte(c))
		case c >= ' ' && c < 127 || isPlain(c):
			dst = utf8.AppendRune(dst, c)
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
	}
	return dst
}

func (j *jsonRows) write(batch arrow.RecordBatch) error {
	return eachRow(j.ctx, batch, func(columns []*array.LargeString, row int) error {
		line := append(append(j.line[:0], j.before...), '{')
		for i, col := range columns {
			line = append(line, j.keys[i]...)
			switch text := col.Value(row); {
			case col.IsNull(row):
				line = append(line, "null"...)
			case j.manners[i] == asJSON || j.manners[i] == asNumber && text != "nan" && text != "inf" && text != "-inf":
				line = appendEscaped(line, text, false)
			default:
				line = appendString(line, text)
			}
		}
		j.line, j.before = append(line, '}'), ",\n"
		_, err := j.out.Write(j.line)
		return err
	})
}

func (j *jsonRows) finish() error {
	end := "\n]\n"
	if j.line == nil {
		end = "[]\n"
	}
	_, err := j.out.WriteString(end)
	return err
}
