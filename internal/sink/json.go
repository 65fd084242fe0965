package sink

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
)

// jsonRows writes an array of objects, one to a line.
type jsonRows struct {
	ctx    context.Context
	out    *bufio.Writer
	keys   [][]byte
	before string // the next row
	line   []byte
}

func newJSON(ctx context.Context, out *bufio.Writer, schema *arrow.Schema) *jsonRows {
	return &jsonRows{ctx: ctx, out: out, keys: keysOf(schema.Fields()), before: "[\n"}
}

// keysOf returns what comes before each value of an object.
func keysOf(fields []arrow.Field) (keys [][]byte) {
	for i, field := range fields {
		keys = append(keys, append(appendString([]byte(",")[:min(i, 1):min(i, 1)], []byte(field.Name)), ':'))
	}
	return keys
}

func appendString(dst, text []byte) []byte {
	return append(appendEscaped(append(dst, '"'), text, true), '"')
}

// appendEscaped escapes all that a terminal would act on, which is more than JSON asks.
// Text that is already JSON keeps its quotes.
func appendEscaped(dst, text []byte, isRaw bool) []byte {
	for _, c := range string(text) {
		switch {
		case isRaw && (c == '"' || c == '\\'):
			dst = append(dst, '\\', byte(c))
		case c >= ' ' && c < 127:
			dst = append(dst, byte(c))
		case isPlain(c):
			dst = utf8.AppendRune(dst, c)
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
	}
	return dst
}

// A jsonSpeller appends a row as a JSON value, which may be null.
type jsonSpeller func(dst []byte, row int) ([]byte, error)

func (s *spelling) jsonOf(a arrow.Array) jsonSpeller {
	spell, how := s.of(a), mannerOf(a.DataType())
	var room []byte
	return func(dst []byte, row int) ([]byte, error) {
		start := len(dst)
		dst, isNull, err := spell(dst, row)
		switch text := dst[start:]; {
		case isNull:
			return append(dst, "null"...), nil
		case err != nil, how == asNumber, how == asNested, how == asFloat && text[len(text)-1] <= '9': // not nan or inf
			return dst, err
		case how == asJSON:
			compact := bytes.NewBuffer(room[:0])
			if err := json.Compact(compact, text); err != nil {
				return dst, fmt.Errorf("%w: %.60q is not JSON: %w", arrow.ErrInvalid, text, err)
			}
			room = compact.Bytes()
			return appendEscaped(dst[:start], room, false), nil
		default:
			room = append(room[:0], text...)
			return appendString(dst[:start], room), nil
		}
	}
}

func (s *spelling) ofList(a array.ListLike) speller {
	element := s.jsonOf(a.ListValues())
	return unlessNull(a, func(dst []byte, row int) (_ []byte, err error) {
		dst = append(dst, '[')
		start, end := a.ValueOffsets(row)
		for i := start; i < end && err == nil; i++ {
			if i > start {
				dst = append(dst, ',')
			}
			dst, err = element(dst, int(i))
		}
		return append(dst, ']'), err
	})
}

func (s *spelling) ofStruct(a *array.Struct) speller {
	keys, fields := keysOf(a.DataType().(*arrow.StructType).Fields()), make([]jsonSpeller, a.NumField())
	for i := range fields {
		fields[i] = s.jsonOf(a.Field(i))
	}
	return unlessNull(a, func(dst []byte, row int) (_ []byte, err error) {
		dst = append(dst, '{')
		for i := 0; i < len(fields) && err == nil; i++ {
			dst, err = fields[i](append(dst, keys[i]...), row)
		}
		return append(dst, '}'), err
	})
}

// ofUnion writes each row's own value.
func (s *spelling) ofUnion(a array.Union) speller {
	members := make([]jsonSpeller, a.NumFields())
	for i := range members {
		members[i] = s.jsonOf(a.Field(i))
	}
	return func(dst []byte, row int) ([]byte, bool, error) {
		member := members[a.ChildID(row)]
		if dense, ok := a.(*array.DenseUnion); ok {
			row = int(dense.ValueOffset(row))
		}
		longer, err := member(dst, row)
		if string(longer[len(dst):]) == "null" {
			return dst, true, nil
		}
		return longer, false, err
	}
}

func (j *jsonRows) write(batch arrow.RecordBatch) error {
	s := &spelling{ctx: j.ctx, forPrograms: true}
	return eachRow(s, batch, s.jsonOf, func(columns []jsonSpeller, row int) (err error) {
		line := append(append(j.line[:0], j.before...), '{')
		for i, spell := range columns {
			if line, err = spell(append(line, j.keys[i]...), row); err != nil {
				return data.InColumn(batch.ColumnName(i), err)
			}
		}
		j.line, j.before = append(line, '}'), ",\n"
		_, err = j.out.Write(j.line)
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
