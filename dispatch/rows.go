package dispatch

import (
	"math/bits"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Operations that have no vector kernel, on text, decimals and calendars, see a
// column as one slice of bytes for each row, whatever its layout: nil for a null,
// and one byte for a boolean.

const rowsAtOnce = 512

var (
	emptyRow = []byte{}
	boolRows = [2][]byte{{0}, {1}}

	// counting picks each row of a piece in turn.
	counting = func() (rows [frameRows]uint32) {
		for i := range rows {
			rows[i] = uint32(i)
		}
		return rows
	}()
)

// eachRows visits rows [start, end) of a column, at most a task, some at a time.
func (c *call) eachRows(col *column, start, end int, visit func(first int, rows [][]byte) error) error {
	for first := start; first < end; first += rowsAtOnce {
		rows, err := c.rowBytes(0, col, first, min(first+rowsAtOnce, end))
		if err == nil {
			err = visit(first, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) rowRoom(side, count int) [][]byte {
	if c.rowSlices[side] == nil {
		c.rowSlices[side] = make([][]byte, 0, rowsAtOnce)
	}
	c.rowSlices[side] = c.rowSlices[side][:max(count, len(c.rowSlices[side]))] // its length is what end must clear
	return c.rowSlices[side][:count]
}

// rowBytes returns rows [start, end), which last until the next call for the same side.
func (c *call) rowBytes(side int, col *column, start, end int) ([][]byte, error) {
	rows := c.rowRoom(side, end-start)
	for i, row := col.chunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		dst, first := rows[row-start:min(end, ch.End())-start], row-ch.Start
		valid, err := ch.Valid.Skip(first), error(nil)
		picks := counting[:len(dst)]
		if col.source != nil {
			ch, picks, first = &col.source.Chunks[0], col.picks[first:][:len(dst)], 0
		}
		switch col.Layout {
		case data.LayoutFixed:
			for j, values := 0, ch.Values[first*col.Width:]; j < len(dst); j, values = j+1, values[col.Width:] {
				if dst[j] = values[:col.Width]; values == nil {
					dst[j] = emptyRow
				}
			}
		case data.LayoutBits:
			for j := range dst {
				dst[j] = boolRows[bitOf(kernels.Bit(ch.Bits.Bytes, ch.Bits.Offset+first+j))]
			}
		default:
			err = textRows(dst, ch, first, picks, valid)
		}
		if err != nil {
			return nil, err
		}
		for j := 0; !valid.Absent() && j < len(dst); j += 8 {
			count := min(8, len(dst)-j)
			for nulls := ^uint(fewBits(valid.Skip(j), count)) & (1<<count - 1); nulls != 0; nulls &= nulls - 1 {
				dst[j+bits.TrailingZeros(nulls)] = nil
			}
		}
		row += len(dst)
	}
	return rows, nil
}

// textRows stores the picked rows of a chunk, counted from its row first. valid is the validity of dst.
func textRows(dst [][]byte, ch *chunk, first int, picks []uint32, valid Bitmap) error {
	switch storage := data.StorageOf(ch.Data.DataType()); {
	case isView(storage):
		return viewRows(dst, ch, first, picks, valid)
	case data.OffsetWidth(storage) == 4:
		return offsetRows[int32](dst, ch, first, picks, valid)
	}
	return offsetRows[int64](dst, ch, first, picks, valid)
}

func offsetRows[O kernels.Offset](dst [][]byte, ch *chunk, first int, picks []uint32, valid Bitmap) error {
	buffer, err := ch.Buffer(1, sizeOf[O](), ch.Rows+1)
	if err != nil {
		return err
	}
	offsets, contents := view.As[O](buffer)[first:], ch.Whole(2)
	if len(contents) == 0 {
		contents = emptyRow
	}
	contents = contents[:len(contents):len(contents)] // parsers may read up to the capacity
	for i, row := range picks {
		if start, end := uint64(offsets[row]), uint64(offsets[row+1]); start <= end && end <= uint64(len(contents)) {
			dst[i] = contents[start:end]
		} else if valid.IsValid(i) {
			return data.Malformed(ch.Data.DataType(), "a row has offsets %d and %d, into %d bytes", offsets[row], offsets[row+1], len(contents))
		}
	}
	return nil
}

func viewRows(dst [][]byte, ch *chunk, first int, picks []uint32, valid Bitmap) error {
	buffer, err := ch.Buffer(1, viewBytes, ch.Rows)
	if err != nil {
		return err
	}
	buffers, views, firstText := ch.Data.Buffers()[1:], view.As[kernels.View](buffer)[first:], uint64((ch.Offset+first)*viewBytes+4)
	for i, row := range picks {
		v := &views[row]
		var contents []byte
		index, start := v.Place(firstText + uint64(row)*viewBytes)
		if index < uint64(len(buffers)) && buffers[index] != nil {
			contents = buffers[index].Bytes()
		}
		if end := start + uint64(v.Length); end <= uint64(len(contents)) {
			dst[i] = contents[start:end:len(contents)]
		} else if valid.IsValid(i) {
			return badView(ch.Data.DataType(), v)
		}
	}
	return nil
}

// copyValidity stores a column's validity in dst, unless that is nil.
func (c *call) copyValidity(dst []byte, col *column) {
	for task := 0; dst != nil && task < taskCount(col.Rows); task++ {
		start, end := taskRange(task, col.Rows)
		mark, valid := c.used, constantBits(true, end-start)
		if col.Nullable {
			valid = c.validity(col, start, end)
		}
		copy(bitRange(dst, start, end), valid)
		c.used = mark
	}
}
