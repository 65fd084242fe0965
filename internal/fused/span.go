package fused

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A span is the part of the input that a worker is on, and which of its rows survive.
// At first columns are read in place, and filters only clear bits of live. Once the
// span is compacted, its rows are the survivors alone, and only those are read.
type span struct {
	c             *exec.Context
	start, length int // in the worker's inputs
	stamp         int // changes whenever the rows do

	rows, survivors int
	live            []byte // nil if all rows survive

	// Without needsNumbers, selected is nil once a mask has compacted the span, which then is not compacted again.
	compacted, needsNumbers bool
	selected                []uint32           // each row's number before any compaction
	selector                selection.Selector // the same, in the form that reads a column quicker

	liveRoom, keptRoom []byte
	selectedRoom       [2][]uint32
	indices            exec.Column
	bounds             [2]int
	moving             [1]*exec.Column
	moved              [1]exec.Output
}

func (s *span) init(c *exec.Context) {
	s.c, s.liveRoom, s.keptRoom = c, c.Temporary(exec.VectorRows/8), c.Temporary(exec.VectorRows/8)
	for i := range s.selectedRoom {
		s.selectedRoom[i] = view.As[uint32](c.Temporary(4 * exec.VectorRows))
	}
	s.indices.SetType(arrow.PrimitiveTypes.Uint32)
}

func (s *span) moveTo(start, length int) {
	s.start, s.length, s.rows, s.survivors = start, length, length, length
	s.live, s.compacted, s.selected = nil, false, exec.Counting[:length]
	s.c.Used = 0
	s.stamp++
}

// keep drops the rows whose bit is clear.
func (s *span) keep(mask []byte) {
	live := s.liveRoom[:kernels.BitmapBytes(s.rows)]
	if s.live == nil {
		copy(live, mask)
	} else {
		isa.Bitmaps.And.For(s.c.ISA)(live, live, mask)
	}
	if s.survivors = s.c.CountBits(exec.Bitmap{Bytes: live}, s.rows); s.survivors < s.rows {
		s.live = live
	}
}

// isSparse reports that fetching the survivors one by one, which leaves the other
// cache lines alone, beats streaming through a column.
func (s *span) isSparse() bool { return s.survivors*sparseRatio < s.rows }

// A fetched line costs about three streamed ones, and holds eight wide values.
const sparseRatio = 32

func (s *span) compact() {
	if s.live == nil {
		return
	}
	byIndices := s.compacted || s.isSparse()
	if byIndices || s.needsNumbers {
		s.selectedRoom[0], s.selectedRoom[1] = s.selectedRoom[1], s.selectedRoom[0]
		isa.OfWidth(4).Filter.For(s.c.ISA)(view.Bytes(s.selectedRoom[0]), view.Bytes(s.selected), s.live)
		s.selected = s.selectedRoom[0][:s.survivors]
	} else {
		s.selected = nil
	}
	if byIndices {
		s.indices.Set(s.survivors, view.Bytes(s.selected), nil)
		s.selector = selection.Selector{Rows: s.survivors, Indices: &s.indices}
	} else {
		s.liveRoom, s.keptRoom, s.bounds[1] = s.keptRoom, s.liveRoom, s.survivors
		s.selector = selection.Selector{Rows: s.survivors, Mask: selection.Mask{Bits: exec.Bitmap{Bytes: s.live}, Rows: s.length, Offsets: s.bounds[:]}}
	}
	s.rows, s.live, s.compacted = s.survivors, nil, true
	s.stamp++
}

// numberRows sets selected, if compact has not.
func (s *span) numberRows() {
	if s.selected == nil && s.compacted {
		s.selected = s.c.SetRows(s.selector.Mask.Bits.Bytes, s.length)
	}
}

// storeSurvivors writes a bitmap of the span's rows.
func (s *span) storeSurvivors(dst []byte) {
	switch {
	case s.compacted || s.survivors == 0:
		clear(dst)
		s.compact()
		for _, row := range s.selected {
			dst[row>>3] |= 1 << (row & 7)
		}
	case s.live != nil:
		copy(dst, s.live)
	default:
		copy(dst, exec.AllSet)
	}
}

// A vector is a column of one chunk that holds an expression's values for the span's rows.
type vector struct {
	exec.Column
	compute func() error // nil for a vector that its owner sets
	stamp   int

	valuesRoom, validRoom []byte
	strings               *stringRoom
}

// open makes v a view of rows of an array.
func (v *vector) open(d arrow.ArrayData, start, rows int) error {
	if dtype := d.DataType(); v.Type != dtype || !v.HasKind() {
		v.Column = exec.Column{Host: data.Host{Chunks: v.Chunks}}
		v.SetType(dtype)
	}
	v.Chunks, v.Rows, v.Nullable = v.Chunks[:0], 0, false
	return v.Add(d, start, rows)
}

// alias makes v another view of a column.
func (v *vector) alias(col *exec.Column) { v.Window(col, 0, col.Rows) }

// A stringRoom holds computed strings, as an array with large offsets that is used again and again.
type stringRoom struct {
	exec.Strings
	data *array.Data
}

// stringRoom returns v's own, emptied.
func (v *vector) stringRoom() *exec.Strings {
	if v.strings == nil {
		large := arrow.DataType(arrow.BinaryTypes.LargeBinary)
		if types.IsUTF8(v.Type) {
			large = arrow.BinaryTypes.LargeString
		}
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(nil), memory.NewBufferBytes(nil)}
		v.strings, v.Logical = &stringRoom{data: array.NewData(large, exec.VectorRows, buffers, nil, 0, 0)}, v.Type
		v.SetType(large)
	}
	v.strings.Offsets, v.strings.Bytes = append(v.strings.Offsets[:0], 0), v.strings.Bytes[:0]
	return &v.strings.Strings
}

// showStrings points v, which has its validity, at what has been appended to its stringRoom.
func (v *vector) showStrings() {
	v.strings.data.Buffers()[1].Reset(view.Bytes(v.strings.Offsets))
	v.strings.data.Buffers()[2].Reset(v.strings.Bytes)
	v.Chunks[0].Data = v.strings.data
}

// eval computes each vector, unless it already holds the span's rows.
func (s *span) eval(vectors ...*vector) error {
	for _, v := range vectors {
		if v == nil || v.stamp == s.stamp {
			continue
		}
		mark := s.c.Used
		err := v.compute()
		if s.c.Used = mark; err != nil {
			return err
		}
		v.stamp = s.stamp
	}
	return nil
}

func (s *span) validRoom(v *vector) []byte {
	if v.validRoom == nil {
		v.validRoom = s.c.Temporary(exec.VectorRows / 8)
	}
	return v.validRoom[:kernels.BitmapBytes(s.rows)]
}

// room points v at scratch of its own, and returns that to be filled.
func (s *span) room(v *vector, nullable bool) (values, valid []byte) {
	size, most := s.rows*v.Width, min(2*s.length, exec.VectorRows)*v.Width // a morsel of many columns is short
	if v.Layout == data.LayoutBits {
		size, most = kernels.BitmapBytes(s.rows), exec.VectorRows/8
	}
	if len(v.valuesRoom) < size {
		v.valuesRoom = s.c.Temporary(min(most, max(size*64, 1<<16))) // few rows of a very wide type take little
	}
	if nullable {
		valid = s.validRoom(v)
	}
	v.Set(s.rows, v.valuesRoom[:size], valid)
	return v.valuesRoom[:size], valid
}

// gather fills v with the rows of src that p selected. Of a LayoutOther column only the
// validity moves, and the caller sets v.Selected.
func (s *span) gather(v *vector, src *vector, p *selection.Selector) error {
	layout := src.Layout
	v.Type, v.Logical, v.Layout, v.Width, v.Dictionary = src.Type, src.Logical, layout, src.Width, src.Dictionary
	if layout == data.LayoutOther {
		src.Layout, v.Source = data.LayoutFixed, &src.Column
		defer func() { src.Layout = layout }()
	}
	values, valid := s.room(v, src.Nullable || p.AddsNulls())
	return s.move(&exec.Output{Rows: s.rows, Values: values, Valid: valid, IsBitmap: layout == data.LayoutBits}, &src.Column, p)
}

// move fills out with the selected rows of a fixed-width column of one chunk. Any mask starts on a byte.
func (s *span) move(out *exec.Output, src *exec.Column, p *selection.Selector) error {
	if loops := isa.OfWidth(src.Width); p.Indices == nil && out.Valid == nil && loops != nil && src.Width < 16 && src.Rows <= exec.VectorRows {
		loops.Filter.For(s.c.ISA)(out.Values, src.Chunks[0].Values, p.Mask.Bits.Bytes) // on so few rows, Move's steps would cost as much
		return nil
	}
	s.moving[0], s.moved[0] = src, *out
	err := selection.Move(s.c, *p, src.Rows, s.moving[:], s.moved[:])
	s.moved[0] = exec.Output{}
	return err
}

// trues returns the rows of a boolean vector that are valid and true.
func (s *span) trues(v *vector) []byte {
	return s.c.Both(s.c.Bits(&v.Column, 0, s.rows), s.c.Validity(&v.Column, 0, s.rows))
}
