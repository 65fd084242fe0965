package exec

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Strings collects strings whose lengths are not known beforehand.
type Strings struct {
	Offsets []int64 // where each starts in Bytes, and then the end of the last
	Bytes   []byte
}

// NewStrings returns room for some rows, which lasts until the call ends. More bytes than the guess are allowed.
func (c *Context) NewStrings(rows, bytesPerRow int) Strings {
	return Strings{append(view.As[int64](c.Temporary(8 * (rows + 1)))[:0], 0), c.Temporary(rows*bytesPerRow + 64)[:0]}
}

// NewParts is NewStrings for each morsel of some rows.
func (c *Context) NewParts(rows, bytesPerRow int) []Strings {
	parts := make([]Strings, MorselCount(rows))
	for i := range parts {
		start, end := MorselRange(i, rows)
		parts[i] = c.NewStrings(end-start, bytesPerRow)
	}
	return parts
}

// Append adds a row.
func (s *Strings) Append(row []byte) {
	s.Bytes = append(s.Bytes, row...)
	s.Offsets = append(s.Offsets, int64(len(s.Bytes)))
}

// AssembleStrings returns the rows of some parts as data that the call owns. out has only their validity.
func (c *Context) AssembleStrings(out *Output, dtype arrow.DataType, parts ...Strings) (arrow.ArrayData, error) {
	if types.IsView(data.StorageOf(dtype)) {
		large, err := c.Reopen(c.AssembleStrings(out, arrow.BinaryTypes.LargeBinary, parts...))
		if err != nil {
			return nil, err
		} else if out.Rows == 0 {
			return c.Assemble(out, dtype, nil), nil
		}
		return c.ToViews(out, large, dtype)
	}
	sizes, firsts := make([]float64, len(parts)), make([]int, len(parts)+1)
	for i, part := range parts {
		sizes[i], firsts[i+1] = float64(len(part.Bytes)), firsts[i]+len(part.Offsets)-1
	}
	bases, err := PlaceMorsels(dtype, sizes)
	if err != nil {
		return nil, err
	}
	width := data.OffsetWidth(data.StorageOf(dtype))
	offsets, err := c.NewOffsets(out.Rows, width)
	if err != nil {
		return nil, err
	}
	contents := c.Allocate(bases[len(parts)])
	err = RunJob(c, FuncJob(func(i int) error {
		if copy(contents.Bytes()[bases[i]:], parts[i].Bytes); width == 4 {
			shiftOffsets(view.As[int32](offsets.Values)[firsts[i]+1:], parts[i].Offsets[1:], bases[i])
		} else {
			shiftOffsets(view.As[int64](offsets.Values)[firsts[i]+1:], parts[i].Offsets[1:], bases[i])
		}
		return nil
	}), len(parts), TrafficOf(out.Rows, SlowRowBytes))
	out.ValuesBuffer = offsets.ValuesBuffer
	return c.Assemble(out, dtype, nil, contents), err
}

func shiftOffsets[O kernels.Offset](dst []O, offsets []int64, base int) {
	for i, offset := range offsets {
		dst[i] = O(offset) + O(base)
	}
}

// ArrayOfRows builds data of a type that IsHashable, which the call owns. row
// returns what RowBytes would, or a fixed-width value with more bytes after it.
func (c *Context) ArrayOfRows(dtype arrow.DataType, rows int, row func(i int) ([]byte, error)) (_ arrow.ArrayData, err error) {
	col, out := c.NewColumnOf(dtype), Output{Rows: rows}
	var strings Strings
	if col.Layout == data.LayoutOther {
		strings = c.NewStrings(rows, 8)
	} else if err = c.StartOutput(&out, col, rows, false); err != nil {
		return nil, err
	}
	c.AllocateValidity(&out)
	clear(out.Values)
	clear(out.Valid)
	for i := range rows {
		value, err := row(i)
		if err == nil && i%RowsAtOnce == 0 {
			err = c.Ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		out.Valid[i>>3] |= byte(types.BitOf(value != nil)) << (i & 7)
		switch {
		case col.Layout == data.LayoutOther:
			strings.Append(value)
		case value == nil:
		case out.IsBitmap:
			out.Values[i>>3] |= value[0] << (i & 7)
		case col.Width == 8:
			types.Store(out.Values[8*i:], types.Load[uint64](value))
		default:
			copy(out.Values[i*col.Width:][:col.Width], value)
		}
	}
	if col.Layout == data.LayoutOther {
		return c.AssembleStrings(&out, dtype, strings)
	}
	return c.Assemble(&out, dtype, nil), nil
}
