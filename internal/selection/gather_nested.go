package selection

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// gatherAligned gathers each child that has a row beside each of col's.
func gatherAligned(c *exec.Context, col *exec.Column, fields []arrow.Field, p Selector) ([]arrow.ArrayData, error) {
	children := make([]arrow.ArrayData, len(fields))
	for i, field := range fields {
		child, err := AlignedChild(c, col, i, field.Type, 1)
		if err == nil {
			children[i], err = Gather(c, child, p)
		}
		if err != nil {
			return nil, err
		}
	}
	return children, nil
}

func gatherStructs(c *exec.Context, col *exec.Column, t *arrow.StructType, p Selector) (arrow.ArrayData, error) {
	out, err := gatherValidity(c, col, p)
	if err != nil {
		return nil, err
	}
	children, err := gatherAligned(c, col, t.Fields(), p)
	if err != nil {
		return nil, err
	}
	return c.Assemble(out, col.Type, children), nil
}

func gatherFixedSizeLists(c *exec.Context, col *exec.Column, t *arrow.FixedSizeListType, p Selector) (arrow.ArrayData, error) {
	size := int(t.Len())
	child, err := AlignedChild(c, col, 0, t.Elem(), size)
	if err != nil {
		return nil, err
	}
	count, err := data.BytesFor(p.Rows, size)
	if err != nil {
		return nil, err
	}
	if child.Layout == data.LayoutFixed && !child.Nullable && child.Dictionary == nil && size > 0 { // a whole list is one wide value
		wide, _ := BufferOf(c, col, BufferRef{}, true)
		for i := range wide.Chunks {
			wide.Chunks[i].Values = child.Chunks[i].Values
		}
		wide.Width = size * child.Width
		outputs, err := gatherBuffers(c, p, wide)
		if err != nil {
			return nil, err
		}
		elements := c.Assemble(&exec.Output{Rows: count, ValuesBuffer: outputs[0].ValuesBuffer}, t.Elem(), nil)
		outputs[0].ValuesBuffer = nil
		return c.Assemble(&outputs[0], col.Type, []arrow.ArrayData{elements}), nil
	}

	out, err := gatherValidity(c, col, p)
	if err != nil {
		return nil, err
	}
	rows, numbers, err := RowNumbers(c, p)
	if err != nil {
		return nil, err
	}
	elements, err := TakeGroups(c, child, size, rows, numbers.Valid, func(row int64) int64 { return row * int64(size) })
	if err != nil {
		return nil, err
	}
	return c.Assemble(out, col.Type, []arrow.ArrayData{elements}), nil
}

// TakeGroups gathers size elements from each row's start on, or nulls for a row that is not valid.
func TakeGroups(c *exec.Context, child *exec.Column, size int, rows []int64, valid []byte, startOf func(row int64) int64) (arrow.ArrayData, error) {
	bytes, err := data.BytesFor(len(rows), 8*size)
	if err != nil {
		return nil, err
	}
	out := c.TemporaryOutput(len(rows)*size, bytes, valid != nil)
	indices := view.As[int64](out.Values)
	for i, row := range rows {
		for j, start := 0, startOf(row); j < size; j++ {
			indices[i*size+j] = start + int64(j)
		}
		if out.Valid != nil {
			bitutil.SetBitsTo(out.Valid, int64(i*size), int64(size), kernels.Bit(valid, i))
		}
	}
	return TakeRows(c, child, c.AsColumn(&out, arrow.PrimitiveTypes.Int64))
}

// gatherUnions makes a null row a null of the first member, since a union has no validity.
func gatherUnions(c *exec.Context, col *exec.Column, t arrow.UnionType, p Selector) (arrow.ArrayData, error) {
	picked, err := gatherBuffer(c, col, BufferRef{1, 1, 0}, p)
	if err != nil {
		return nil, err
	}
	if t.NumFields() == 0 && p.Rows > 0 {
		return nil, fmt.Errorf("%w: a union with no members cannot hold a row", arrow.ErrInvalid)
	}
	codes := view.As[int8](picked.Values)
	for row := 0; picked.Valid != nil && row < p.Rows; row++ {
		if !picked.IsValid(row) {
			codes[row] = t.TypeCodes()[0]
		}
	}
	var isMember [256]bool
	for _, code := range t.TypeCodes() {
		isMember[uint8(code)] = true
	}
	for _, code := range picked.Values {
		if !isMember[code] {
			return nil, data.Malformed(col.Type, "a row has type code %d", int8(code))
		}
	}
	out := &exec.Output{Rows: p.Rows, ValuesBuffer: picked.ValuesBuffer}
	if t.Mode() == arrow.DenseMode {
		return gatherDenseMembers(c, col, t, p, picked, out)
	}
	children, err := gatherAligned(c, col, t.Fields(), p)
	if err != nil {
		return nil, err
	}
	return c.Assemble(out, col.Type, children), nil
}

func gatherDenseMembers(c *exec.Context, col *exec.Column, t arrow.UnionType, p Selector, picked, out *exec.Output) (arrow.ArrayData, error) {
	positions, err := gatherBuffer(c, col, BufferRef{2, 4, 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := chunksOf(c, col, p)
	if err != nil {
		return nil, err
	}
	type member struct {
		values  *exec.Column
		bases   []int
		out     exec.Output
		indices []int64
	}
	var counts [256]int
	for _, code := range picked.Values {
		counts[code]++
	}
	var byCode [256]*member
	members := make([]member, t.NumFields())
	for i, field := range t.Fields() {
		m, code := &members[i], uint8(t.TypeCodes()[i])
		if m.values, m.bases, err = ChildOf(c, col, field.Type, NthChild(i)); err != nil {
			return nil, err
		}
		if err := exec.CheckOffsets(t, float64(counts[code]), 4); err != nil {
			return nil, err
		}
		m.out = c.TemporaryOutput(counts[code], 8*counts[code], i == 0 && picked.Valid != nil)
		byCode[code], m.indices = m, view.As[int64](m.out.Values)[:0]
	}

	offsets := view.As[int32](positions.Values)
	for row, code := range picked.Values {
		m, index := byCode[code], int(offsets[row])
		if m.out.Valid != nil {
			bitutil.SetBitTo(m.out.Valid, len(m.indices), picked.IsValid(row))
		}
		if chunk := chunks.of(row); picked.IsValid(row) {
			if index < 0 || index >= m.bases[chunk+1]-m.bases[chunk] {
				return nil, data.Malformed(col.Type, "a row has offset %d", index)
			}
			index += m.bases[chunk]
		}
		offsets[row], m.indices = int32(len(m.indices)), append(m.indices, int64(index))
	}

	children := make([]arrow.ArrayData, len(members))
	for i := range members {
		if children[i], err = TakeRows(c, members[i].values, c.AsColumn(&members[i].out, arrow.PrimitiveTypes.Int64)); err != nil {
			return nil, err
		}
	}
	return c.Assemble(out, col.Type, children, positions.ValuesBuffer), nil
}
