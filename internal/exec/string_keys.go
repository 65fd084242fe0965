package exec

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Strings are compared first by their keys (see kernels.Keying), with vector kernels. Only
// the rows whose keys tie are then read.

// A view holds the first bytes of its text; a key has room for a few more.
const ViewPrefix, longestPrefix = 4, 7

// PrefixOf returns how many bytes of each text the keys of these types can take at no cost.
func PrefixOf(dtypes ...arrow.DataType) int {
	for _, dtype := range dtypes {
		if types.IsView(dtype) {
			return ViewPrefix
		}
	}
	return longestPrefix
}

// hasKeys is false for fixed-size binary values, and for the strings that a pipeline has selected.
func (col *Column) hasKeys() bool { return col.Source == nil && col.Layout == data.LayoutOther }

// StringKeys returns the keys of a span, or nil if a row is malformed or the column has none.
func (c *Context) StringKeys(col *Column, start, end int, k kernels.Keying) []uint64 {
	if !col.hasKeys() {
		return nil
	}
	keys := view.As[uint64](c.Scratch(8 * (end - start)))
	for i, row := col.ChunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		dst := keys[row-start : min(end, ch.End())-start]
		var done int
		switch {
		case types.IsView(col.Type):
			done = c.viewKeys(dst, ch, row-ch.Start, k)
		case data.OffsetWidth(col.Type) == 4:
			done = offsetKeys[int32](dst, ch, row-ch.Start, k)
		default:
			done = offsetKeys[int64](dst, ch, row-ch.Start, k)
		}
		if row += len(dst); done < len(dst) {
			return nil
		}
	}
	return keys
}

func offsetKeys[O kernels.Offset](keys []uint64, ch *Chunk, first int, k kernels.Keying) int {
	offsets, err := ch.Buffer(1, types.SizeOf[O](), ch.Rows+1)
	if err != nil {
		return 0
	}
	return kernels.OffsetKeys(keys, view.As[O](offsets)[first:], ch.Whole(2), k)
}

func (c *Context) viewKeys(keys []uint64, ch *Chunk, first int, k kernels.Keying) int {
	buffer, err := ch.Buffer(1, ViewBytes, ch.Rows)
	if err != nil {
		return 0
	}
	views := view.As[kernels.View](buffer)[first:][:len(keys)]
	if c.CheckViews(ch.Data, views, ch.Valid.Skip(first)) != nil {
		return 0
	}
	isa.Strings.ViewKeys.For(c.ISA)(keys, views, k)
	return len(keys)
}

// StringLengths returns the lengths of a span of strings that has 32-bit offsets; or else, or if it is malformed, nil.
func (c *Context) StringLengths(col *Column, start, end int) []byte {
	if !col.hasKeys() || types.IsView(col.Type) || data.OffsetWidth(col.Type) != 4 {
		return nil
	}
	lengths := c.Scratch(4 * (end - start))
	for i, row := col.ChunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		offsets, err := ch.Buffer(1, 4, ch.Rows+1)
		if err != nil {
			return nil
		}
		// As unsigned numbers, offsets that run backwards overflow.
		rows := min(end, ch.End()) - row
		offsets = offsets[4*(row-ch.Start):][:4*rows+4]
		if last := types.Load[int32](offsets[4*rows:]); last < 0 || int(last) > len(ch.Whole(2)) ||
			isa.ByKind[kernels.Uint32].Arithmetic[types.Subtract].For(c.ISA)(lengths[4*(row-start):][:4*rows], offsets[4:], offsets[:4*rows]) < rows {
			return nil
		}
		row += rows
	}
	return lengths
}

// TiedRows is SetRows, less those whose keys are whole.
func (c *Context) TiedRows(ties []byte, keys []uint64, k kernels.Keying) []uint32 {
	rows, count := c.SetRows(ties, len(keys)), 0
	for _, row := range rows {
		rows[count] = row
		count += types.BitOf(!k.IsWhole(keys[row]))
	}
	return rows[:count]
}

// SelectedStrings is RowBytes for ascending rows, counted from row start, that are valid and well-formed.
func (c *Context) SelectedStrings(side int, col *Column, start int, selected []uint32) [][]byte {
	texts, mark := c.rowRoom(side, len(selected)), c.Used
	for done := 0; done < len(selected); {
		ch, some := &col.Chunks[col.ChunkAt(start+int(selected[done]))], selected[done:]
		if start+int(some[len(some)-1]) >= ch.End() {
			count, _ := slices.BinarySearch(some, uint32(ch.End()-start))
			some = some[:count]
		}
		if ch.Start > start {
			some = append(view.As[uint32](c.Scratch(4 * len(some)))[:0], some...)
			for i := range some {
				some[i] -= uint32(ch.Start - start)
			}
		}
		_ = stringRows(texts[done:], ch, max(start-ch.Start, 0), some, Bitmap{})
		done, c.Used = done+len(some), mark
	}
	return texts
}
