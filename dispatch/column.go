package dispatch

import (
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
)

// A layout is how a column's values are stored.
type layout uint8

const (
	layoutOther layout = iota
	layoutBits
	layoutFixed
)

// A column is an operand whose buffers are known to be long enough.
type column struct {
	dtype arrow.DataType
	typeInfo
	layout   layout
	width    int // bytes in a value of layoutFixed
	rows     int
	chunks   []chunk // none is empty
	nullable bool    // some chunk has a validity bitmap
	chunked  bool    // the caller passed chunks, and gets chunks back

	// dictionary is the one that all chunks of a layoutFixed column index into.
	dictionary arrow.ArrayData
	locator    locator // set by a take from several chunks
}

// A chunk is rows [start, start+rows) of a column.
type chunk struct {
	start, rows int
	values      []byte // layoutFixed: exactly these rows
	bits        Bitmap // layoutBits
	valid       Bitmap
	nulls       int         // or negative, if unknown
	array       arrow.Array // nil at slice level
}

func (ch *chunk) end() int { return ch.start + ch.rows }

func (c *call) newColumn() *column {
	if c.opened == len(c.columns) {
		c.columns = append(c.columns, new(column))
	}
	c.opened++
	return c.columns[c.opened-1]
}

func isNil(v any) bool {
	value := reflect.ValueOf(v)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// open checks a caller's column and describes it.
func (c *call) open(source data.Column) (*column, error) {
	if isNil(source) {
		return nil, fmt.Errorf("%w: a column is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case arrow.Array:
		if isNil(source.Data()) {
			return nil, fmt.Errorf("%w: an array was used after its release", arrow.ErrInvalid)
		}
		col := c.newColumn()
		col.setType(source.DataType())
		return col, col.add(source)
	case *arrow.Chunked:
		return c.openChunked(source)
	case *arrow.Column:
		return c.open(source.Data())
	}
	return nil, fmt.Errorf("%w: %T is not an array, a chunked array or a column", arrow.ErrType, source)
}

func (c *call) openChunked(source *arrow.Chunked) (*column, error) {
	col := c.newColumn()
	col.setType(source.DataType())
	col.chunked = true
	if len(source.Chunks()) == 0 && storageOf(col.dtype).ID() == arrow.DICTIONARY {
		col.layout = layoutOther // there is no dictionary to share
	}
	for i, array := range source.Chunks() {
		if isNil(array) || isNil(array.Data()) {
			return nil, fmt.Errorf("%w: a chunked array was used after its release", arrow.ErrInvalid)
		}
		if err := col.add(array); err != nil {
			return nil, fmt.Errorf("chunk %d: %w", i, err)
		}
	}
	return col, nil
}

func (col *column) setType(dtype arrow.DataType) {
	col.dtype, col.typeInfo = dtype, infoOf(dtype)
	if col.hasKind() {
		col.layout, col.width = layoutFixed, col.kind.Size()
	} else if fixed, ok := storageOf(dtype).(arrow.FixedWidthDataType); ok {
		if col.layout, col.width = layoutFixed, fixed.BitWidth()/8; fixed.ID() == arrow.BOOL {
			col.layout = layoutBits
		}
	}
}

func (col *column) add(array arrow.Array) error {
	d := array.Data()
	buffers, offset, rows := d.Buffers(), d.Offset(), d.Len()
	if offset < 0 || rows < 0 || offset+rows < 0 || col.rows+rows < 0 {
		return fmt.Errorf("%w: an array has offset %d and length %d", arrow.ErrInvalid, offset, rows)
	}
	if col.class == classOther && !isNil(d.Dictionary()) {
		if len(col.chunks) == 0 {
			col.dictionary = d.Dictionary()
		} else if rows > 0 && col.dictionary != d.Dictionary() {
			col.layout = layoutOther
		}
	}
	if rows == 0 {
		return nil
	}
	col.chunks = append(col.chunks, chunk{})
	ch := &col.chunks[len(col.chunks)-1]
	ch.start, ch.rows, ch.array = col.rows, rows, array

	// Array.NullN would write its cache, and so race with other readers.
	if ch.nulls = d.NullN(); ch.nulls != 0 {
		ch.valid = Bitmap{bytesOf(buffers, 0), offset}
		switch {
		case ch.valid.absent() && (ch.nulls < 0 || !hasValidityBitmap(col.dtype)):
			ch.nulls = 0
		case !ch.valid.covers(ch.rows):
			return shortBuffer("validity", len(ch.valid.Bytes), d)
		case ch.nulls > ch.rows:
			return fmt.Errorf("%w: an array of %d rows claims %d nulls", arrow.ErrInvalid, ch.rows, ch.nulls)
		default:
			col.nullable = true
		}
	}

	switch values := bytesOf(buffers, 1); col.layout {
	case layoutBits:
		if ch.bits = (Bitmap{values, offset}); !ch.bits.covers(ch.rows) {
			return shortBuffer("values", len(values), d)
		}
	case layoutFixed:
		end, err := bytesFor(offset+ch.rows, col.width)
		if err != nil || end > len(values) || end < 0 {
			return shortBuffer("values", len(values), d)
		}
		ch.values = values[offset*col.width : end]
	}
	col.rows += ch.rows
	return nil
}

// hasValidityBitmap is false for the layouts whose nulls are recorded elsewhere.
func hasValidityBitmap(dtype arrow.DataType) bool {
	id := storageOf(dtype).ID()
	return id != arrow.NULL && id != arrow.RUN_END_ENCODED && !arrow.IsUnion(id)
}

func bytesOf(buffers []*memory.Buffer, i int) []byte {
	if i >= len(buffers) || buffers[i] == nil {
		return nil
	}
	return buffers[i].Bytes()
}

func shortBuffer(role string, size int, d arrow.ArrayData) error {
	return fmt.Errorf("%w: a %s buffer of %d bytes is too short for %d rows of %s at offset %d",
		arrow.ErrInvalid, role, size, d.Len(), d.DataType(), d.Offset())
}

// truncate keeps the first rows rows. Batches and tables may be shorter than their columns.
func (col *column) truncate(rows int) {
	for col.rows > rows {
		last := &col.chunks[len(col.chunks)-1]
		if col.rows = max(last.start, rows); col.rows == last.start {
			*last = chunk{}
			col.chunks = col.chunks[:len(col.chunks)-1]
			continue
		}
		last.rows, last.nulls = rows-last.start, -1
		last.values = last.values[:min(last.rows*col.width, len(last.values))]
	}
}

func unsupported(dtype arrow.DataType) error {
	if infoOf(dtype).class == classOther {
		return fmt.Errorf("%w: columns of type %s", arrow.ErrNotImplemented, dtype)
	}
	return fmt.Errorf("%w: not defined for %s", arrow.ErrType, dtype)
}
