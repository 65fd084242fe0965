package dispatch

import (
	"bytes"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Texts are compared first by their keys (see kernels.Keying), with vector kernels. Only
// the rows whose keys tie are then read.

// A view holds the first bytes of its text; a key has room for a few more.
const viewPrefix, longestPrefix = 4, 7

// prefixOf returns how many bytes of each text the keys of these types can take at no cost.
func prefixOf(types ...arrow.DataType) int {
	for _, dtype := range types {
		if isView(dtype) {
			return viewPrefix
		}
	}
	return longestPrefix
}

// hasKeys is false for fixed-size binary values, and for the texts that a pipeline has picked.
func (col *column) hasKeys() bool { return col.source == nil && col.Layout == data.LayoutOther }

// textKeys returns the keys of a piece, or nil if a row is malformed or the column has none.
func (c *call) textKeys(col *column, start, end int, k kernels.Keying) []uint64 {
	if !col.hasKeys() {
		return nil
	}
	keys := view.As[uint64](c.scratch(8 * (end - start)))
	for i, row := col.chunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		dst := keys[row-start : min(end, ch.End())-start]
		var done int
		switch {
		case isView(col.Type):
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

func offsetKeys[O kernels.Offset](keys []uint64, ch *chunk, first int, k kernels.Keying) int {
	offsets, err := ch.Buffer(1, sizeOf[O](), ch.Rows+1)
	if err != nil {
		return 0
	}
	return kernels.OffsetKeys(keys, view.As[O](offsets)[first:], ch.Whole(2), k)
}

func (c *call) viewKeys(keys []uint64, ch *chunk, first int, k kernels.Keying) int {
	buffer, err := ch.Buffer(1, viewBytes, ch.Rows)
	if err != nil {
		return 0
	}
	views := view.As[kernels.View](buffer)[first:][:len(keys)]
	if c.checkViews(ch.Data, views, ch.Valid.Skip(first)) != nil {
		return 0
	}
	texts.viewKeys.pick(c)(keys, views, k)
	return len(keys)
}

// textLengths returns the lengths of a piece of texts that has 32-bit offsets; or else, or if it is malformed, nil.
func (c *call) textLengths(col *column, start, end int) []byte {
	if !col.hasKeys() || isView(col.Type) || data.OffsetWidth(col.Type) != 4 {
		return nil
	}
	lengths := c.scratch(4 * (end - start))
	for i, row := col.chunkAt(start), start; row < end; i++ {
		ch := &col.Chunks[i]
		offsets, err := ch.Buffer(1, 4, ch.Rows+1)
		if err != nil {
			return nil
		}
		// As unsigned numbers, offsets that run backwards overflow.
		rows := min(end, ch.End()) - row
		offsets = offsets[4*(row-ch.Start):][:4*rows+4]
		if last := load[int32](offsets[4*rows:]); last < 0 || int(last) > len(ch.Whole(2)) ||
			byKind[kernels.Uint32].arithmetic[Subtract].pick(c)(lengths[4*(row-start):][:4*rows], offsets[4:], offsets[:4*rows]) < rows {
			return nil
		}
		row += rows
	}
	return lengths
}

// setRows returns the rows that a bitmap of a piece has.
func (c *call) setRows(bitmap []byte, rows int) []uint32 { return filtered(c, counting[:rows], bitmap) }

// tiedRows is setRows, less those whose keys are whole.
func (c *call) tiedRows(ties []byte, keys []uint64, k kernels.Keying) []uint32 {
	rows, count := c.setRows(ties, len(keys)), 0
	for _, row := range rows {
		rows[count] = row
		count += bitOf(!k.IsWhole(keys[row]))
	}
	return rows[:count]
}

// pickedTexts is rowBytes for ascending picks, counted from row start, that are valid and well-formed.
func (c *call) pickedTexts(side int, col *column, start int, picks []uint32) [][]byte {
	texts, mark := c.rowRoom(side, len(picks)), c.used
	for done := 0; done < len(picks); {
		ch, some := &col.Chunks[col.chunkAt(start+int(picks[done]))], picks[done:]
		if start+int(some[len(some)-1]) >= ch.End() {
			count, _ := slices.BinarySearch(some, uint32(ch.End()-start))
			some = some[:count]
		}
		if ch.Start > start {
			some = append(view.As[uint32](c.scratch(4 * len(some)))[:0], some...)
			for i := range some {
				some[i] -= uint32(ch.Start - start)
			}
		}
		_ = textRows(texts[done:], ch, max(start-ch.Start, 0), some, Bitmap{})
		done, c.used = done+len(some), mark
	}
	return texts
}

// settleTies compares the picked rows of a piece by all their bytes. dst is the piece's bitmap.
func (c *call) settleTies(dst []byte, op Comparison, left, right *operand, start int, tied []uint32) {
	for picks := range slices.Chunk(tied, rowsAtOnce) {
		other, others := right.bytes, [][]byte(nil)
		if right.col != nil {
			others = c.pickedTexts(1, right.col, start, picks)
		}
		for i, text := range c.pickedTexts(0, left.col, start, picks) {
			if others != nil {
				other = others[i]
			}
			putBit(dst, picks[i], holdsForTexts(op, text, other))
		}
	}
}

func putBit(bitmap []byte, row uint32, set bool) {
	bitmap[row>>3] = bitmap[row>>3]&^(1<<(row&7)) | byte(bitOf(set))<<(row&7)
}

func holdsForTexts(op Comparison, a, b []byte) bool {
	if op == Equal || op == NotEqual {
		return bytes.Equal(a, b) == (op == Equal)
	}
	return outcomeFor(bytes.Compare(a, b))&op != 0
}

// compareTexts is the shortcut for a column of texts, beside another or a scalar.
func compareTexts(op Comparison, left, right *operand) shortcut {
	if right.null || len(right.bytes) > math.MaxInt32 {
		return nil
	}
	prefix, isEquality := prefixOf(left.dtype), op == Equal || op == NotEqual
	if right.col != nil {
		prefix = prefixOf(left.dtype, right.dtype)
	}
	k := kernels.OrderKeying(prefix)
	if isEquality {
		k = kernels.EqualityKeying(prefix)
	}
	return func(c *call, dst, valid []byte, start, end int) bool {
		dst = bitRange(dst, start, end)
		return isEquality && c.compareLengths(dst, valid, op, left, right, start, end) || c.compareKeys(dst, valid, op, left, right, start, end, k)
	}
}

// compareLengths tests a piece for equality, if the lengths decide most rows.
func (c *call) compareLengths(dst, valid []byte, op Comparison, left, right *operand, start, end int) bool {
	const tiesPerKeys = 6 // a tie costs as much as this many keys
	a, b, rows := c.textLengths(left.col, start, end), c.repeated(cell(len(right.bytes)), 4), end-start
	if a != nil && right.col != nil {
		b = c.textLengths(right.col, start, end)
	}
	if a == nil || b == nil {
		return false
	}
	c.compareValues(dst, Equal, kernels.Uint32, a, b, rows)
	tied := c.setRows(c.both(dst, valid), rows)
	if tiesPerKeys*len(tied) > rows {
		return false
	}
	if op == NotEqual {
		c.not(dst, dst)
	}
	c.settleTies(dst, op, left, right, start, tied)
	return true
}

func (c *call) compareKeys(dst, valid []byte, op Comparison, left, right *operand, start, end int, k kernels.Keying) bool {
	a, b := c.textKeys(left.col, start, end, k), view.As[uint64](c.repeated(cell(k.KeyOf(right.bytes)), 8))
	if right.col != nil {
		b = c.textKeys(right.col, start, end, k)
	}
	if a == nil || b == nil {
		return false
	}
	c.compareValues(dst, op, kernels.Uint64, view.Bytes(a), view.Bytes(b), len(a))
	if right.col != nil || !k.IsWhole(b[0]) {
		ties := c.scratch(len(dst))
		c.compareValues(ties, Equal, kernels.Uint64, view.Bytes(a), view.Bytes(b), len(a))
		c.settleTies(dst, op, left, right, start, c.tiedRows(c.both(ties, valid), a, k))
	}
	return true
}
