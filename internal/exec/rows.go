package exec

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Operations that have no vector kernel, on text, decimals and calendars, see a
// column as one slice of bytes for each row, whatever its layout: nil for a null,
// and one byte for a boolean.

const RowsAtOnce = 512

var (
	EmptyRow = []byte{}
	BoolRows = [2][]byte{{0}, {1}}

	// Counting selects each row of a span in turn.
	Counting = func() (rows [VectorRows]uint32) {
		for i := range rows {
			rows[i] = uint32(i)
		}
		return rows
	}()
)

// EachRows visits rows [start, end) of a column, at most a morsel, some at a time.
func (c *Context) EachRows(col *Column, start, end int, visit func(first int, rows [][]byte) error) error {
	for first := start; first < end; first += RowsAtOnce {
		rows, err := c.RowBytes(0, col, first, min(first+RowsAtOnce, end))
		if err == nil {
			err = visit(first, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Context) rowRoom(side, count int) [][]byte {
	for len(c.rowSlices) <= side {
		c.rowSlices = append(c.rowSlices, make([][]byte, 0, RowsAtOnce))
	}
	c.rowSlices[side] = c.rowSlices[side][:max(count, len(c.rowSlices[side]))] // its length is what end must clear
	return c.rowSlices[side][:count]
}

// RowBytes returns rows [start, end), which last until the next call for the same side.
func (c *Context) RowBytes(side int, col *Column, start, end int) ([][]byte, error) {
	rows := c.rowRoom(side, end-start)
	for i, row := col.ChunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		dst, first := rows[row-start:min(end, ch.End())-start], row-ch.Start
		valid, err := ch.Valid.Skip(first), error(nil)
		selected := Counting[:len(dst)]
		if col.Source != nil {
			ch, selected, first = &col.Source.Chunks[0], col.Selected[first:][:len(dst)], 0
		}
		switch col.Layout {
		case data.LayoutFixed:
			for j, values := 0, ch.Values[first*col.Width:]; j < len(dst); j, values = j+1, values[col.Width:] {
				if dst[j] = values[:col.Width]; values == nil {
					dst[j] = EmptyRow
				}
			}
		case data.LayoutBits:
			for j := range dst {
				dst[j] = BoolRows[types.BitOf(kernels.Bit(ch.Bits.Bytes, ch.Bits.Offset+first+j))]
			}
		default:
			err = stringRows(dst, ch, first, selected, valid)
		}
		if err != nil {
			return nil, err
		}
		KeepRows(dst, valid)
		row += len(dst)
	}
	return rows, nil
}

// stringRows stores the selected rows of a chunk, counted from its row first. valid is the validity of dst.
func stringRows(dst [][]byte, ch *Chunk, first int, selected []uint32, valid Bitmap) error {
	switch storage := data.StorageOf(ch.Data.DataType()); {
	case types.IsView(storage):
		return viewRows(dst, ch, first, selected, valid)
	case data.OffsetWidth(storage) == 4:
		return offsetRows[int32](dst, ch, first, selected, valid)
	}
	return offsetRows[int64](dst, ch, first, selected, valid)
}

func offsetRows[O kernels.Offset](dst [][]byte, ch *Chunk, first int, selected []uint32, valid Bitmap) error {
	buffer, err := ch.Buffer(1, types.SizeOf[O](), ch.Rows+1)
	if err != nil {
		return err
	}
	offsets, contents := view.As[O](buffer)[first:], ch.Whole(2)
	if len(contents) == 0 {
		contents = EmptyRow
	}
	contents = contents[:len(contents):len(contents)] // parsers may read up to the capacity
	for i, row := range selected {
		if start, end := uint64(offsets[row]), uint64(offsets[row+1]); start <= end && end <= uint64(len(contents)) {
			dst[i] = contents[start:end]
		} else if valid.IsValid(i) {
			return data.Malformed(ch.Data.DataType(), "a row has offsets %d and %d, into %d bytes", offsets[row], offsets[row+1], len(contents))
		}
	}
	return nil
}

func viewRows(dst [][]byte, ch *Chunk, first int, selected []uint32, valid Bitmap) error {
	buffer, err := ch.Buffer(1, ViewBytes, ch.Rows)
	if err != nil {
		return err
	}
	buffers, views, firstText := ch.Data.Buffers()[1:], view.As[kernels.View](buffer)[first:], uint64((ch.Offset+first)*ViewBytes+4)
	for i, row := range selected {
		v := &views[row]
		var contents []byte
		index, start := v.Place(firstText + uint64(row)*ViewBytes)
		if index < uint64(len(buffers)) && buffers[index] != nil {
			contents = buffers[index].Bytes()
		}
		if end := start + uint64(v.Length); end <= uint64(len(contents)) {
			dst[i] = contents[start:end:len(contents)]
		} else if valid.IsValid(i) {
			return BadView(ch.Data.DataType(), v)
		}
	}
	return nil
}

// CopyValidity stores a column's validity in dst, unless that is nil.
func (c *Context) CopyValidity(dst []byte, col *Column) {
	for morsel := 0; dst != nil && morsel < MorselCount(col.Rows); morsel++ {
		start, end := MorselRange(morsel, col.Rows)
		mark, valid := c.Used, ConstantBits(true, end-start)
		if col.Nullable {
			valid = c.Validity(col, start, end)
		}
		copy(BitRange(dst, start, end), valid)
		c.Used = mark
	}
}

// ScalarOf returns the first row of a column, as a scalar that needs no release.
func (c *Context) ScalarOf(col *Column) (scalar.Scalar, error) {
	if col.Family == types.Other {
		return nil, types.Unsupported(col.Type)
	}
	rows, err := c.RowBytes(0, col, 0, 1)
	if err != nil {
		return nil, err
	}
	return types.ScalarOf(col.Type, rows[0]), nil
}

// OperandRows is RowBytes for a column or a scalar.
func (c *Context) OperandRows(side int, o *Operand, start, end int) ([][]byte, error) {
	if o.Col != nil {
		return c.RowBytes(side, o.Col, start, end)
	}
	rows, scalar := c.rowRoom(side, end-start), c.ScalarRow(o)
	for i := range rows {
		rows[i] = scalar
	}
	return rows, nil
}

// KeepRows makes nil the rows that a bitmap lacks. An absent one lacks none.
func KeepRows(rows [][]byte, valid Bitmap) {
	for j := 0; !valid.Absent() && j < len(rows); j += 8 {
		count := min(8, len(rows)-j)
		for nulls := ^uint(fewBits(valid.Skip(j), count)) & (1<<count - 1); nulls != 0; nulls &= nulls - 1 {
			rows[j+bits.TrailingZeros(nulls)] = nil
		}
	}
}
