package dispatch

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// pickAligned picks each child that has a row beside each of col's.
func (c *call) pickAligned(col *column, fields []arrow.Field, p picker) ([]arrow.ArrayData, error) {
	children := make([]arrow.ArrayData, len(fields))
	for i, field := range fields {
		child, err := c.alignedChild(col, i, field.Type, 1)
		if err == nil {
			children[i], err = c.pick(child, p)
		}
		if err != nil {
			return nil, err
		}
	}
	return children, nil
}

func (c *call) pickStructs(col *column, t *arrow.StructType, p picker) (arrow.ArrayData, error) {
	out, err := c.pickValidity(col, p)
	if err != nil {
		return nil, err
	}
	children, err := c.pickAligned(col, t.Fields(), p)
	if err != nil {
		return nil, err
	}
	return c.assemble(out, col.Type, children), nil
}

func (c *call) pickFixedSizeLists(col *column, t *arrow.FixedSizeListType, p picker) (arrow.ArrayData, error) {
	size := int(t.Len())
	child, err := c.alignedChild(col, 0, t.Elem(), size)
	if err != nil {
		return nil, err
	}
	count, err := data.BytesFor(p.rows, size)
	if err != nil {
		return nil, err
	}
	if child.Layout == data.LayoutFixed && !child.Nullable && child.Dictionary == nil && size > 0 { // a whole list is one wide value
		wide, _ := c.bufferOf(col, bufferRef{}, true)
		for i := range wide.Chunks {
			wide.Chunks[i].Values = child.Chunks[i].Values
		}
		wide.Width = size * child.Width
		outputs, err := c.pickBuffers(p, wide)
		if err != nil {
			return nil, err
		}
		elements := c.assemble(&output{rows: count, valuesBuffer: outputs[0].valuesBuffer}, t.Elem(), nil)
		outputs[0].valuesBuffer = nil
		return c.assemble(&outputs[0], col.Type, []arrow.ArrayData{elements}), nil
	}

	out, err := c.pickValidity(col, p)
	if err != nil {
		return nil, err
	}
	rows, numbers, err := c.rowNumbers(p)
	if err != nil {
		return nil, err
	}
	elements, err := c.pickGroups(child, size, rows, numbers.valid, func(row int64) int64 { return row * int64(size) })
	if err != nil {
		return nil, err
	}
	return c.assemble(out, col.Type, []arrow.ArrayData{elements}), nil
}

// pickGroups picks size elements from each row's start on, or nulls for a row that is not valid.
func (c *call) pickGroups(child *column, size int, rows []int64, valid []byte, startOf func(row int64) int64) (arrow.ArrayData, error) {
	bytes, err := data.BytesFor(len(rows), 8*size)
	if err != nil {
		return nil, err
	}
	out := c.temporaryOutput(len(rows)*size, bytes, valid != nil)
	indices := view.As[int64](out.values)
	for i, row := range rows {
		for j, start := 0, startOf(row); j < size; j++ {
			indices[i*size+j] = start + int64(j)
		}
		if out.valid != nil {
			bitutil.SetBitsTo(out.valid, int64(i*size), int64(size), kernels.Bit(valid, i))
		}
	}
	return c.pickRows(child, c.asColumn(&out, arrow.PrimitiveTypes.Int64))
}

// pickUnions makes a null row a null of the first member, since a union has no validity.
func (c *call) pickUnions(col *column, t arrow.UnionType, p picker) (arrow.ArrayData, error) {
	picked, err := c.pickBuffer(col, bufferRef{1, 1, 0}, p)
	if err != nil {
		return nil, err
	}
	if t.NumFields() == 0 && p.rows > 0 {
		return nil, fmt.Errorf("%w: a union with no members cannot hold a row", arrow.ErrInvalid)
	}
	codes := view.As[int8](picked.values)
	for row := 0; picked.valid != nil && row < p.rows; row++ {
		if !picked.isValid(row) {
			codes[row] = t.TypeCodes()[0]
		}
	}
	var isMember [256]bool
	for _, code := range t.TypeCodes() {
		isMember[uint8(code)] = true
	}
	for _, code := range picked.values {
		if !isMember[code] {
			return nil, data.Malformed(col.Type, "a row has type code %d", int8(code))
		}
	}
	out := &output{rows: p.rows, valuesBuffer: picked.valuesBuffer}
	if t.Mode() == arrow.DenseMode {
		return c.pickDenseMembers(col, t, p, picked, out)
	}
	children, err := c.pickAligned(col, t.Fields(), p)
	if err != nil {
		return nil, err
	}
	return c.assemble(out, col.Type, children), nil
}

func (c *call) pickDenseMembers(col *column, t arrow.UnionType, p picker, picked, out *output) (arrow.ArrayData, error) {
	positions, err := c.pickBuffer(col, bufferRef{2, 4, 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := c.chunksOf(col, p)
	if err != nil {
		return nil, err
	}
	type member struct {
		values  *column
		bases   []int
		out     output
		indices []int64
	}
	var counts [256]int
	for _, code := range picked.values {
		counts[code]++
	}
	var byCode [256]*member
	members := make([]member, t.NumFields())
	for i, field := range t.Fields() {
		m, code := &members[i], uint8(t.TypeCodes()[i])
		if m.values, m.bases, err = c.childOf(col, field.Type, nthChild(i)); err != nil {
			return nil, err
		}
		if err := checkOffsets(t, float64(counts[code]), 4); err != nil {
			return nil, err
		}
		m.out = c.temporaryOutput(counts[code], 8*counts[code], i == 0 && picked.valid != nil)
		byCode[code], m.indices = m, view.As[int64](m.out.values)[:0]
	}

	offsets := view.As[int32](positions.values)
	for row, code := range picked.values {
		m, index := byCode[code], int(offsets[row])
		if m.out.valid != nil {
			bitutil.SetBitTo(m.out.valid, len(m.indices), picked.isValid(row))
		}
		if chunk := chunks.of(row); picked.isValid(row) {
			if index < 0 || index >= m.bases[chunk+1]-m.bases[chunk] {
				return nil, data.Malformed(col.Type, "a row has offset %d", index)
			}
			index += m.bases[chunk]
		}
		offsets[row], m.indices = int32(len(m.indices)), append(m.indices, int64(index))
	}

	children := make([]arrow.ArrayData, len(members))
	for i := range members {
		if children[i], err = c.pickRows(members[i].values, c.asColumn(&members[i].out, arrow.PrimitiveTypes.Int64)); err != nil {
			return nil, err
		}
	}
	return c.assemble(out, col.Type, children, positions.valuesBuffer), nil
}
