package data

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Layout is how a column's values are stored.
type Layout uint8

// The layouts.
const (
	LayoutOther Layout = iota
	LayoutBits
	LayoutFixed
)

// LayoutOf returns a type's layout and, for LayoutFixed, the bytes in a value.
func LayoutOf(dtype arrow.DataType) (layout Layout, width int) {
	fixed, ok := StorageOf(dtype).(arrow.FixedWidthDataType)
	switch {
	case !ok:
		return LayoutOther, 0
	case fixed.ID() == arrow.BOOL:
		return LayoutBits, 0
	}
	return LayoutFixed, fixed.BitWidth() / 8
}

// StorageOf returns the type whose layout holds dtype's values.
func StorageOf(dtype arrow.DataType) arrow.DataType {
	for dtype.ID() == arrow.EXTENSION {
		dtype = dtype.(arrow.ExtensionType).StorageType()
	}
	return dtype
}

// HasValidityBitmap is false for the layouts whose nulls are recorded elsewhere.
func HasValidityBitmap(dtype arrow.DataType) bool {
	id := StorageOf(dtype).ID()
	return id != arrow.NULL && id != arrow.RUN_END_ENCODED && !arrow.IsUnion(id)
}

// Host describes a column in host memory whose buffers are known to be long enough.
type Host struct {
	Type     arrow.DataType
	Layout   Layout
	Width    int // bytes in a value of LayoutFixed
	Rows     int
	Chunks   []Chunk // none is empty
	Nullable bool    // some chunk has a validity bitmap
	Chunked  bool    // the caller passed chunks, and gets chunks back

	// Dictionary is the one that all chunks of a LayoutFixed column index into.
	Dictionary arrow.ArrayData
}

// A Chunk is rows [Start, Start+Rows) of a column.
type Chunk struct {
	Start, Rows int
	Values      []byte // LayoutFixed: exactly these rows
	Bits        Bitmap // LayoutBits
	Valid       Bitmap
	Nulls       int         // or negative, if unknown
	Array       arrow.Array // nil at slice level
}

// End returns the row after the chunk's last.
func (ch *Chunk) End() int { return ch.Start + ch.Rows }

// IsNil reports a nil interface, or a nil pointer in one.
func IsNil(v any) bool {
	value := reflect.ValueOf(v)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

// SetType starts the description of an empty column.
func (col *Host) SetType(dtype arrow.DataType) {
	col.Type = dtype
	col.Layout, col.Width = LayoutOf(dtype)
}

// Open checks a caller's column and describes it in col, which is empty.
func (col *Host) Open(source Column) error {
	if IsNil(source) {
		return fmt.Errorf("%w: a column is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case arrow.Array:
		if IsNil(source.Data()) {
			return fmt.Errorf("%w: an array was used after its release", arrow.ErrInvalid)
		}
		col.SetType(source.DataType())
		return col.add(source)
	case *arrow.Chunked:
		return col.openChunked(source)
	case *arrow.Column:
		return col.Open(source.Data())
	}
	return fmt.Errorf("%w: %T is not an array, a chunked array or a column", arrow.ErrType, source)
}

func (col *Host) openChunked(source *arrow.Chunked) error {
	col.SetType(source.DataType())
	col.Chunked = true
	if len(source.Chunks()) == 0 && StorageOf(col.Type).ID() == arrow.DICTIONARY {
		col.Layout = LayoutOther // there is no dictionary to share
	}
	for i, array := range source.Chunks() {
		if IsNil(array) || IsNil(array.Data()) {
			return fmt.Errorf("%w: a chunked array was used after its release", arrow.ErrInvalid)
		}
		if err := col.add(array); err != nil {
			return fmt.Errorf("chunk %d: %w", i, err)
		}
	}
	return nil
}

func (col *Host) add(array arrow.Array) error {
	d := array.Data()
	buffers, offset, rows := d.Buffers(), d.Offset(), d.Len()
	if offset < 0 || rows < 0 || offset+rows < 0 || col.Rows+rows < 0 {
		return fmt.Errorf("%w: an array has offset %d and length %d", arrow.ErrInvalid, offset, rows)
	}
	if dictionary := d.Dictionary(); !IsNil(dictionary) {
		if len(col.Chunks) == 0 {
			col.Dictionary = dictionary
		} else if rows > 0 && col.Dictionary != dictionary {
			col.Layout = LayoutOther
		}
	}
	if rows == 0 {
		return nil
	}
	col.Chunks = append(col.Chunks, Chunk{})
	ch := &col.Chunks[len(col.Chunks)-1]
	ch.Start, ch.Rows, ch.Array = col.Rows, rows, array
	col.Rows += rows

	// Array.NullN would write its cache, and so race with other readers.
	if ch.Nulls = d.NullN(); ch.Nulls != 0 {
		ch.Valid = Bitmap{bytesOf(buffers, 0), offset}
		switch {
		case ch.Valid.Absent() && (ch.Nulls < 0 || !HasValidityBitmap(col.Type)):
			ch.Nulls = 0
		case !ch.Valid.Covers(rows):
			return shortBuffer("validity", len(ch.Valid.Bytes), d)
		case ch.Nulls > rows:
			return fmt.Errorf("%w: an array of %d rows claims %d nulls", arrow.ErrInvalid, rows, ch.Nulls)
		default:
			col.Nullable = true
		}
	}

	switch values := bytesOf(buffers, 1); col.Layout {
	case LayoutBits:
		if ch.Bits = (Bitmap{values, offset}); !ch.Bits.Covers(rows) {
			return shortBuffer("values", len(values), d)
		}
	case LayoutFixed:
		end, err := BytesFor(offset+rows, col.Width)
		if err != nil || end > len(values) || end < 0 {
			return shortBuffer("values", len(values), d)
		}
		ch.Values = values[offset*col.Width : end]
	}
	return nil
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

// BytesFor returns rows*width, if a padded buffer can be that long.
func BytesFor(rows, width int) (int, error) {
	const padding = 64
	if width > 0 && (rows|width)>>15 != 0 && rows > (math.MaxInt-padding)/width {
		return 0, fmt.Errorf("%w: %d values of %d bytes do not fit in memory", arrow.ErrInvalid, rows, width)
	}
	return rows * width, nil
}

// OpenRows is Open for the first rows rows: a batch or table may be shorter than its columns.
func (col *Host) OpenRows(source Column, rows int) error {
	if err := col.Open(source); err != nil {
		return err
	}
	if col.Rows < rows {
		return fmt.Errorf("%w: it has %d of %d rows", arrow.ErrInvalid, col.Rows, rows)
	}
	for col.Rows > rows {
		last := &col.Chunks[len(col.Chunks)-1]
		if col.Rows = max(last.Start, rows); col.Rows == last.Start {
			*last = Chunk{}
			col.Chunks = col.Chunks[:len(col.Chunks)-1]
			continue
		}
		last.Rows, last.Nulls = rows-last.Start, -1
		last.Values = last.Values[:min(last.Rows*col.Width, len(last.Values))]
	}
	col.Nullable = slices.ContainsFunc(col.Chunks, func(ch Chunk) bool { return !ch.Valid.Absent() })
	return nil
}

// EachField visits the columns of a record batch or a table, and names the column in any error.
func EachField(source Data, visit func(col Column, rows int) error) (schema *arrow.Schema, rows int, err error) {
	var count int
	var columnAt func(int) Column
	if IsNil(source) {
		return nil, 0, fmt.Errorf("%w: the data is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case arrow.RecordBatch:
		schema, rows, count = source.Schema(), int(source.NumRows()), int(source.NumCols())
		columnAt = func(i int) Column { return source.Column(i) }
	case arrow.Table:
		schema, rows, count = source.Schema(), int(source.NumRows()), int(source.NumCols())
		columnAt = func(i int) Column { return source.Column(i) }
	default:
		return nil, 0, fmt.Errorf("%w: %T is not a record batch or a table", arrow.ErrType, source)
	}
	if count != schema.NumFields() {
		return nil, 0, fmt.Errorf("%w: there are %d columns for %d fields", arrow.ErrInvalid, count, schema.NumFields())
	}
	for i := range count {
		if err := visit(columnAt(i), rows); err != nil {
			return nil, 0, fmt.Errorf("column %q: %w", schema.Field(i).Name, err)
		}
	}
	return schema, rows, nil
}
