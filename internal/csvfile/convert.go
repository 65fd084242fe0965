package csvfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A Column says how to read one.
type Column struct {
	Type arrow.DataType
	// IsInferred makes a cell an error if it would have changed the inference, even though it converts.
	IsInferred bool
	hasCodes   bool // of two capitals, among which NA is Namibia
}

// A TypeError is a cell that is not of its column's type.
type TypeError struct {
	Line         int64
	Column, Cell string
	Type         arrow.DataType
}

func (e *TypeError) Error() string {
	better := typeOf(kindOf([]byte(e.Cell)))
	if e.Type.ID() != arrow.NULL && (!arrow.IsInteger(e.Type.ID()) || better.ID() != arrow.FLOAT64) {
		better = arrow.BinaryTypes.String
	}
	return fmt.Sprintf("%v: line %d: column %q has %.60q, which is not %s; pass --type %s=%s", arrow.ErrInvalid, e.Line, e.Column, e.Cell, e.Type, e.Column, better)
}

func (e *TypeError) Unwrap() error { return arrow.ErrInvalid }

// A cellReader applies the options to cells.
type cellReader struct {
	*Options
	nulls      []string
	mayBeNull  [256]bool // by first byte
	separators [][]byte
	respells   bool
	room       []byte
}

func newCellReader(o *Options) *cellReader {
	r := &cellReader{Options: o, nulls: o.Nulls, respells: o.DecimalComma || o.Thousands != "" || o.DateLayout != ""}
	if r.nulls == nil {
		r.nulls = DefaultNulls
	}
	for _, null := range r.nulls {
		if null != "" {
			r.mayBeNull[null[0]] = true
		}
	}
	if r.separators = [][]byte{[]byte(o.Thousands)}; o.Thousands == " " {
		r.separators = append(r.separators, []byte("\u00a0"), []byte("\u202f"), []byte("\u2009"))
	}
	return r
}

func (r *cellReader) isNull(value []byte) bool {
	return len(value) == 0 || r.mayBeNull[value[0]] && r.isNullWord(value)
}

func (r *cellReader) isNullWord(value []byte) bool {
	return slices.ContainsFunc(r.nulls, func(null string) bool { return null == string(value) })
}

// respelled returns a number or a date as casts read it, which lasts until the next call.
func (r *cellReader) respelled(value []byte, asNumber, asDate bool) []byte {
	if !r.respells {
		return value
	}
	return r.respell(value, asNumber, asDate)
}

func (r *cellReader) respell(value []byte, asNumber, asDate bool) []byte {
	if asDate && r.DateLayout != "" {
		if t, err := time.Parse(r.DateLayout, string(value)); err == nil {
			layout := "2006-01-02T15:04:05.999999999"
			switch {
			case strings.Contains(r.DateLayout, "07"):
				layout += "Z07:00"
			case !strings.Contains(r.DateLayout, "15") && !strings.Contains(r.DateLayout, "3"):
				layout = time.DateOnly
			}
			r.room = t.AppendFormat(r.room[:0], layout)
			return r.room
		}
	}
	if !asNumber {
		return value
	}
	r.room = r.room[:0]
	for rest := value; len(rest) > 0; {
		separator := slices.IndexFunc(r.separators, func(s []byte) bool { return len(s) > 0 && bytes.HasPrefix(rest, s) })
		switch {
		case separator >= 0 && isGroupOfThree(rest[len(r.separators[separator]):]):
			rest = rest[len(r.separators[separator]):]
		case r.DecimalComma && (rest[0] == ',' || rest[0] == '.'):
			r.room, rest = append(r.room, ','+'.'-rest[0]), rest[1:] // so that a point makes it no number
		default:
			r.room, rest = append(r.room, rest[0]), rest[1:]
		}
	}
	if kindOf(r.room)&(kindInt|kindLongInt|kindFloat) == 0 && kindOf(value)&(kindInt|kindLongInt|kindFloat) == 0 {
		return value // perhaps a timestamp, with a point
	}
	return r.room
}

func isGroupOfThree(text []byte) bool { return len(text)-len(bytes.TrimLeft(text, "0123456789")) == 3 }

// Scan reads the wanted columns, each as given.
func (f *File) Scan(s *scan.Scan, columns []Column) error {
	return f.eachChunk(s, func(c *chunk) scan.Job {
		return func(emit func([]arrow.Array, int) error) error {
			return f.withCells(c, s.Columns, func(split *splitter, cells [][]cell, rows int) (err error) {
				arrays, reader := make([]arrow.Array, len(cells)), newCellReader(f.options)
				for i := range arrays {
					if arrays[i], err = reader.convert(s, split, cells[i], columns[i], f.Names[s.Columns[i]]); err != nil {
						return err
					}
					defer arrays[i].Release()
				}
				return emit(arrays, rows)
			})
		}
	})
}

func (f *File) eachChunk(s *scan.Scan, jobOf func(*chunk) scan.Job) error {
	for {
		c, err := f.nextChunk()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		job := jobOf(c)
		if err := s.Start(int64(len(c.text)), func(emit func([]arrow.Array, int) error) error {
			defer c.buffer.Release()
			if err := s.Ctx.Err(); err != nil {
				return err
			}
			return job(emit)
		}); err != nil {
			return err
		}
	}
}

func (f *File) withCells(c *chunk, columns []int, visit func(s *splitter, cells [][]cell, rows int) error) error {
	c, err := f.withoutFooter(*c)
	if err != nil {
		return err
	}
	s, err := newSplitter(c, f.chunks.delimiter)
	if err != nil {
		return err
	}
	defer s.release()
	cells, rows, err := s.split(len(f.Names), columns)
	if err != nil {
		return err
	}
	return visit(s, cells, rows)
}

// convert gathers cells as strings, and casts those.
func (r *cellReader) convert(scanning *scan.Scan, s *splitter, cells []cell, column Column, name string) (arrow.Array, error) {
	wrong := func(row int) error {
		return &TypeError{s.lineOf(int(cells[row].start)), name, string(s.bytes(cells[row])), column.Type}
	}
	var mem memory.Allocator = chunkPool
	if column.Type.ID() == arrow.STRING {
		mem = scanning.Mem
	}
	texts, refused := r.gather(s, cells, column, mem)
	defer texts.Release()
	switch {
	case refused >= 0:
		return nil, wrong(refused)
	case column.Type.ID() == arrow.NULL:
		return array.NewNull(len(cells)), nil
	case isText(column.Type) && scan.Validate(texts.Data().(*array.Data)) != nil:
		row := slices.IndexFunc(cells, func(c cell) bool { return !utf8.Valid(s.bytes(c)) })
		return nil, notUTF8(s.lineOf(int(cells[row].start)))
	}
	config := dispatch.ConfigOf(scanning.Ctx)
	config.Threads = 1
	ctx := exec.WithAllocator(dispatch.WithConfig(scanning.Ctx, config), scanning.Mem)
	cast, err := dispatch.Cast(ctx, texts, column.Type, dispatch.CastOptions{NullOnError: true})
	if err != nil {
		return nil, err
	}
	values := cast.(arrow.Array)
	for row := 0; values.NullN() > texts.NullN(); row++ {
		if values.IsNull(row) && texts.IsValid(row) {
			values.Release()
			return nil, wrong(row)
		}
	}
	return values, nil
}

func isText(dtype arrow.DataType) bool {
	if encoded, ok := dtype.(*arrow.DictionaryType); ok {
		dtype = encoded.ValueType
	}
	_, ok := dtype.(arrow.BinaryDataType)
	return ok
}

// gather also returns the first row that an inferred type does not allow, or -1. In a
// column of text, quotes keep a cell from being null.
func (r *cellReader) gather(s *splitter, cells []cell, column Column, mem memory.Allocator) (_ arrow.Array, refused int) {
	id, asText := column.Type.ID(), isText(column.Type)
	asNumber := arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)
	asDate := id == arrow.DATE32 || id == arrow.DATE64 || id == arrow.TIMESTAMP
	offsetsBuffer, validBuffer := pool.NewPaddedBuffer(mem, 4*len(cells)+4), pool.NewPaddedBuffer(mem, kernels.BitmapBytes(len(cells)))
	offsets, valid, nulls := view.As[int32](offsetsBuffer.Bytes()), validBuffer.Bytes(), 0
	memory.Set(valid, 0xFF)
	offsets[0], refused, s.joined = 0, -1, s.joined[:0]
	for row, c := range cells {
		value := s.bytes(c)
		if r.isNull(value) && (!asText || !c.isQuoted && (!column.hasCodes || r.Nulls != nil || string(value) != "NA")) {
			bitutil.ClearBit(valid, row)
			nulls++
		} else {
			value = r.respelled(value, asNumber, asDate)
			if column.IsInferred && refused < 0 && (asNumber && hasLeadingZero(value) || id == arrow.BOOL && !isBool(value) || id == arrow.NULL) {
				refused = row
			}
			s.joined = append(s.joined, value...)
		}
		offsets[row+1] = int32(len(s.joined))
	}
	kernels.ClearTrailingBits(valid, len(cells))
	buffers := []*memory.Buffer{validBuffer, offsetsBuffer, pool.NewPaddedBuffer(mem, len(s.joined))}
	defer memory.ReleaseBuffers(buffers)
	copy(buffers[2].Bytes(), s.joined)
	d := array.NewData(arrow.BinaryTypes.String, len(cells), buffers, nil, nulls, 0)
	defer d.Release()
	return array.MakeFromData(d), refused
}
