package data

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Host describes a column in host memory whose buffers are known to be long enough.
type Host struct {
	Type     arrow.DataType
	Layout   Layout
	Width    int // bytes in a value of LayoutFixed
	Rows     int
	Chunks   []Chunk // none is empty
	Nullable bool    // some chunk has a validity bitmap
	Chunked  bool    // the caller passed chunks, and gets chunks back

	// Dictionary is set if all chunks index into this one. Then the column is its
	// indices, of LayoutFixed.
	Dictionary arrow.ArrayData
}

// A Chunk is rows [Start, Start+Rows) of a column.
type Chunk struct {
	Start, Rows int
	Values      []byte // LayoutFixed: exactly these rows
	Bits        Bitmap // LayoutBits
	Valid       Bitmap
	Nulls       int         // or negative, if unknown
	Data        *array.Data // nil at slice level
	Offset      int         // of the first row in Data's buffers
}

// End returns the row after the chunk's last.
func (ch *Chunk) End() int { return ch.Start + ch.Rows }

// IsNil reports a nil interface, or a nil pointer in one. It reads the interface's
// data word, since reflection would be a tenth of a small call. A failed type assertion leaves junk in that.
func IsNil(v any) bool { return v == nil || (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1] == nil }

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
		d := dataOf(source)
		if d == nil {
			return fmt.Errorf("%w: an array was used after its release", arrow.ErrInvalid)
		}
		if err := col.start(d.DataType()); err != nil {
			return err
		}
		return col.Add(d, 0, d.Len())
	case *arrow.Chunked:
		return col.openChunked(source)
	case *arrow.Column:
		return col.Open(source.Data())
	}
	return fmt.Errorf("%w: %T is not an array, a chunked array or a column", arrow.ErrType, source)
}

// start is SetType for a caller's type.
func (col *Host) start(dtype arrow.DataType) error {
	if col.SetType(dtype); col.Layout == LayoutOther {
		return CheckDepth(dtype)
	}
	return nil
}

// dataOf returns nil for an array that has been released.
func dataOf(a arrow.Array) (d *array.Data) {
	if a != nil {
		d, _ = a.Data().(*array.Data)
	}
	return d
}

func (col *Host) openChunked(source *arrow.Chunked) error {
	if err := col.start(source.DataType()); err != nil {
		return err
	}
	col.Chunked = true
	col.Chunks = slices.Grow(col.Chunks, len(source.Chunks()))
	for i, chunk := range source.Chunks() {
		d := dataOf(chunk)
		if d == nil {
			return fmt.Errorf("%w: a chunked array was used after its release", arrow.ErrInvalid)
		}
		if err := col.Add(d, 0, d.Len()); err != nil {
			return fmt.Errorf("chunk %d: %w", i, err)
		}
	}
	return nil
}

// Add appends rows [start, start+rows) of an array's data as a chunk.
func (col *Host) Add(source arrow.ArrayData, start, rows int) error {
	d, _ := source.(*array.Data) // as arrow-go's own arrays require
	if d == nil || !sameID(d.DataType(), col.Type) {
		return fmt.Errorf("%w: an array of %s is missing, or has another type", arrow.ErrInvalid, col.Type)
	}
	buffers, offset := d.Buffers(), d.Offset()+start
	if d.Offset() < 0 || start < 0 || rows < 0 || start > d.Len()-rows || offset < 0 || offset+rows < 0 || col.Rows+rows < 0 {
		return fmt.Errorf("%w: an array of %s with offset %d and length %d lacks %d rows from row %d",
			arrow.ErrInvalid, col.Type, d.Offset(), d.Len(), rows, start)
	}
	if dictionary, _ := d.Dictionary().(*array.Data); dictionary != nil {
		col.noteDictionary(dictionary, rows)
	}
	if rows == 0 {
		return nil
	}
	col.Chunks = append(col.Chunks, Chunk{})
	ch := &col.Chunks[len(col.Chunks)-1]
	ch.Start, ch.Rows, ch.Data, ch.Offset = col.Rows, rows, d, offset
	col.Rows += rows

	// Array.NullN would write its cache, and so race with other readers.
	if ch.Nulls = d.NullN(); ch.Nulls != 0 {
		ch.Valid = Bitmap{bytesOf(buffers, 0), offset}
		switch {
		case ch.Valid.Absent() && ch.Nulls < 0, col.Layout == LayoutOther && !HasValidityBitmap(col.Type):
			ch.Valid, ch.Nulls = Bitmap{}, 0
		case !ch.Valid.Covers(rows):
			return shortBuffer("validity", len(ch.Valid.Bytes), d)
		case ch.Nulls > d.Len():
			return fmt.Errorf("%w: an array of %d rows claims %d nulls", arrow.ErrInvalid, d.Len(), ch.Nulls)
		default:
			if col.Nullable = true; rows < d.Len() {
				ch.Nulls = -1
			}
		}
	}

	var err error
	switch col.Layout {
	case LayoutBits:
		if ch.Bits = (Bitmap{bytesOf(buffers, 1), offset}); !ch.Bits.Covers(rows) {
			err = shortBuffer("values", len(ch.Bits.Bytes), d)
		}
	case LayoutFixed:
		ch.Values, err = ch.window(bytesOf(buffers, 1), col.Width, rows)
	}
	return err
}

func sameID(a, b arrow.DataType) bool { return a != nil && a.ID() == b.ID() }

// AddChildren appends the rows of one child that lie beside parent's, so many to each.
func (col *Host) AddChildren(parent *Host, index, each int) error {
	for i := range parent.Chunks {
		ch := &parent.Chunks[i]
		if _, err := BytesFor(ch.Offset+ch.Rows, each); err != nil {
			return err
		}
		if err := col.Add(ch.Child(index), ch.Offset*each, ch.Rows*each); err != nil {
			return err
		}
	}
	return nil
}

func (col *Host) noteDictionary(dictionary arrow.ArrayData, rows int) {
	dtype, ok := StorageOf(col.Type).(*arrow.DictionaryType)
	switch {
	case !ok:
	case len(col.Chunks) == 0:
		col.Dictionary = dictionary
		col.Layout, col.Width = LayoutOf(dtype.IndexType)
	case rows > 0 && col.Dictionary != dictionary:
		col.Dictionary, col.Layout, col.Width = nil, LayoutOther, 0
	}
}

// Buffer returns one of the chunk's buffers from its first row on, which must hold
// count values of a width.
func (ch *Chunk) Buffer(index, width, count int) ([]byte, error) {
	return ch.window(ch.Whole(index), width, count)
}

func (ch *Chunk) window(values []byte, width, count int) ([]byte, error) {
	end, err := BytesFor(ch.Offset+count, width)
	if err != nil || end > len(values) || end < 0 {
		return nil, shortBuffer("values", len(values), ch.Data)
	}
	return values[ch.Offset*width : end], nil
}

// Whole returns all of one of the chunk's buffers, or nil if there is none.
func (ch *Chunk) Whole(index int) []byte { return bytesOf(ch.Data.Buffers(), index) }

// Child returns one of the chunk's children, or nil if there is none.
func (ch *Chunk) Child(index int) arrow.ArrayData {
	if children := ch.Data.Children(); index < len(children) {
		return children[index]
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
	high, size := bits.Mul(uint(rows), uint(width))
	if high != 0 || size > math.MaxInt-padding {
		return 0, fmt.Errorf("%w: %d values of %d bytes do not fit in memory", arrow.ErrInvalid, rows, width)
	}
	return int(size), nil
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
