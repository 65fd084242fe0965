package selection

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// ShortStringBytes is the greatest mean length of strings that are concatenated.
const ShortStringBytes = 64

// Neighbours is Concatenate for some neighbouring chunks of a column.
func Neighbours(c *exec.Context, source *data.Host) (arrow.ArrayData, error) {
	col := c.NewColumn()
	chunks := append(col.Chunks, source.Chunks...)
	col.Host, col.Chunks = *source, chunks
	for i := range chunks {
		chunks[i].Start -= source.Chunks[0].Start
	}
	return Concatenate(c, col)
}

// concatenateInPlace makes col one chunk of the call's own, where that is cheap.
func concatenateInPlace(c *exec.Context, col *exec.Column) error {
	defer func(mem memory.Allocator) { c.Mem = mem }(c.Mem)
	c.Mem = exec.Temporaries
	whole, err := Concatenate(c, col)
	if whole == nil || err != nil {
		return err
	}
	col.Chunks, col.Rows, col.Nullable = exec.Emptied(col.Chunks), 0, false
	return col.Add(whole, 0, whole.Len())
}

// OneChunk returns a column of any layout as one chunk.
func OneChunk(c *exec.Context, col *exec.Column) (*exec.Column, error) {
	rows := view.As[int64](c.Temporary(8 * col.Rows))
	for row := range rows {
		rows[row] = int64(row)
	}
	return c.Reopen(TakeRows(c, col, c.Int64Column(rows)))
}

// Concatenate returns nil for any but fixed-width values, and short strings with offsets.
func Concatenate(c *exec.Context, col *exec.Column) (arrow.ArrayData, error) {
	switch {
	case col.Layout != data.LayoutOther:
	case !arrow.IsBaseBinary(col.Type.ID()):
		return nil, nil
	case data.OffsetWidth(col.Type) == 4:
		return concatenateStrings[int32](c, col)
	default:
		return concatenateStrings[int64](c, col)
	}
	var out exec.Output
	if err := c.StartOutput(&out, col, col.Rows, col.Nullable); err != nil {
		return nil, err
	}
	for i := range col.Chunks {
		copy(out.Values[col.Chunks[i].Start*col.Width:], col.Chunks[i].Values)
	}
	for p := c.Spans(0, col.Rows, exec.MorselRows, nil, nil); out.IsBitmap && p.Next(); {
		copy(exec.BitRange(out.Values, p.Start, p.End), c.Bits(col, p.Start, p.End))
	}
	c.CopyValidity(out.Valid, col)
	return c.WithDictionary(&out, col.Type, col.Dictionary), nil
}

// concatenateStrings also returns nil if a chunk is malformed, or the strings are too many for their offsets.
func concatenateStrings[O kernels.Offset](c *exec.Context, col *exec.Column) (arrow.ArrayData, error) {
	offsets, total := make([][]O, len(col.Chunks)), int64(0)
	for i := range col.Chunks {
		ordered, ok := c.OrderedOffsets(&col.Chunks[i], kernels.KindOf[O]())
		if !ok {
			return nil, nil
		}
		offsets[i] = view.As[O](ordered)
		total += int64(offsets[i][col.Chunks[i].Rows] - offsets[i][0])
	}
	if total > ShortStringBytes*int64(col.Rows) || int64(int(O(total))) != total {
		return nil, nil
	}
	out, err := c.NewOffsets(col.Rows, types.SizeOf[O]())
	if err != nil {
		return nil, err
	}
	contents, at := c.Allocate(int(total)), O(0)
	for i, own := range offsets {
		dst, shift := view.As[O](out.Values)[col.Chunks[i].Start:][:len(own)], at-own[0]
		for row, offset := range own {
			dst[row] = offset + shift
		}
		at += O(copy(contents.Bytes()[at:], col.Chunks[i].Whole(2)[own[0]:own[len(own)-1]]))
	}
	c.RowValidity(&out, col, exec.CastOptions{})
	return c.Assemble(&out, col.Type, nil, contents), nil
}
