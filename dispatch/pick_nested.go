package dispatch

import (
	"fmt"
	"math/bits"
	"slices"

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

// runEnds returns the ends of a chunk's runs, as int64.
func (c *call) runEnds(col *column, ch *chunk) ([]int64, error) {
	d, values := ch.Child(0), ch.Child(1)
	if data.IsNil(d) || data.IsNil(values) || !infoOf(d.DataType()).isInteger() {
		return nil, data.Malformed(col.Type, "a child is missing")
	}
	stored, err := c.reopen(d, nil)
	if err != nil {
		return nil, err
	}
	ends, _, err := c.rowNumbers(picker{rows: stored.Rows, indices: stored})
	if err == nil && (len(ends) == 0 || ends[0] <= 0 || len(ends) > values.Len() || ends[len(ends)-1] < int64(ch.Offset+ch.Rows) || !slices.IsSorted(ends)) {
		err = data.Malformed(col.Type, "the run ends are out of order, or do not cover the rows")
	}
	return ends, err
}

// A runFinder finds the value of each row of a run-end encoded column.
type runFinder struct {
	col    *column
	values *column
	bases  []int
	ends   [][]int64 // of each chunk, once it is needed
	last   int       // the run that was found last
}

func (c *call) newRunFinder(col *column, t *arrow.RunEndEncodedType) (f runFinder, err error) {
	f.col, f.ends = col, make([][]int64, len(col.Chunks))
	f.values, f.bases, err = c.childOf(col, t.Encoded(), nthChild(1))
	return f, err
}

// find returns the index in f.values of a row's value, and the rows [start, end) that share it.
func (f *runFinder) find(c *call, row int) (index, start, end int, err error) {
	i := f.col.chunkAt(row)
	ch := &f.col.Chunks[i]
	if f.ends[i] == nil {
		if f.ends[i], err = c.runEnds(f.col, ch); err != nil {
			return 0, 0, 0, err
		}
	}
	ends, shift := f.ends[i], int64(ch.Start-ch.Offset)
	run, stored := f.last+1, int64(row)-shift
	if run >= len(ends) || stored != ends[f.last] || stored == ends[run] { // not the start of the next run
		run = 0
		for size := len(ends); size > 1; size -= size / 2 { // no branch depends on the row
			run += size / 2 & int((ends[run+size/2-1]-1-stored)>>63)
		}
	}
	f.last = run
	if start = ch.Start; run > 0 {
		start = int(max(ends[run-1]+shift, int64(start)))
	}
	return f.bases[i] + run, start, int(min(ends[run]+shift, int64(ch.End()))), nil
}

// A runList collects the runs of a result.
type runList struct {
	ends, indices []int64 // an index of -1 is null
}

func (l *runList) add(index, rows int) {
	last := len(l.ends) - 1
	switch {
	case rows == 0:
	case last < 0:
		l.ends, l.indices = append(l.ends, int64(rows)), append(l.indices, int64(index))
	case l.indices[last] == int64(index):
		l.ends[last] += int64(rows)
	default:
		l.ends, l.indices = append(l.ends, l.ends[last]+int64(rows)), append(l.indices, int64(index))
	}
}

// pickRuns joins neighbouring rows that come from one run.
func (c *call) pickRuns(col *column, t *arrow.RunEndEncodedType, p picker) (arrow.ArrayData, error) {
	if endKind := infoOf(t.RunEnds()).kind; uint64(p.rows)>>endKind.MagnitudeBits() != 0 {
		return nil, fmt.Errorf("%w: %d rows overflow the run ends of %s", arrow.ErrInvalid, p.rows, t)
	}
	f, err := c.newRunFinder(col, t)
	if err != nil {
		return nil, err
	}
	var runs runList
	if p.indices == nil && !p.addsNulls() {
		for row := 0; row < col.Rows; {
			index, _, end, err := f.find(c, row)
			if err != nil {
				return nil, err
			}
			runs.add(index, c.countBits(p.mask.bits.Skip(row), end-row))
			row = end
		}
	} else if runs, err = f.runsOf(c, p); err != nil {
		return nil, err
	}

	indices := c.temporaryOutput(len(runs.indices), 0, p.addsNulls())
	indices.values = view.Bytes(runs.indices)
	for i := 0; indices.valid != nil && i < indices.rows; i++ {
		bitutil.SetBitTo(indices.valid, i, runs.indices[i] >= 0)
	}
	values, err := c.pickRows(f.values, c.asColumn(&indices, arrow.PrimitiveTypes.Int64))
	if err != nil {
		return nil, err
	}
	ends, err := c.narrowed(&output{rows: len(runs.ends), values: view.Bytes(runs.ends)}, t.RunEnds())
	if err != nil {
		return nil, err
	}
	return c.assemble(&output{rows: p.rows}, col.Type, []arrow.ArrayData{c.assemble(ends, t.RunEnds(), nil), values}), nil
}

func (f *runFinder) runsOf(c *call, p picker) (runs runList, err error) {
	rows, numbers, err := c.rowNumbers(p)
	if err != nil {
		return runs, err
	}
	runs = runList{view.As[int64](c.temporary(8 * p.rows))[:0], view.As[int64](c.temporary(8 * p.rows))[:0]}
	var index, start, end int
	for i, row := range rows {
		if !numbers.isValid(i) {
			runs.add(-1, 1)
			continue
		}
		if int(row) < start || int(row) >= end {
			if index, start, end, err = f.find(c, int(row)); err != nil {
				return runs, err
			}
		}
		runs.add(index, 1)
	}
	return runs, nil
}

// narrowed casts an output of int64 to a result of another integer type.
func (c *call) narrowed(wide *output, dtype arrow.DataType) (*output, error) {
	plan := conversionTo(infoOf(arrow.PrimitiveTypes.Int64), dtype, CastOptions{})
	out := c.outputOfSize(wide.rows, wide.rows*plan.to.kind.Size(), wide.valid != nil)
	return &out, c.runCast(out.values, out.valid, c.asColumn(wide, arrow.PrimitiveTypes.Int64), plan)
}

func dictionaryOf(ch *chunk) arrow.ArrayData { return ch.Data.Dictionary() }

// pickAcrossDictionaries takes from chunks that have different dictionaries. The
// result's holds the distinct values that it uses.
func (c *call) pickAcrossDictionaries(col *column, t *arrow.DictionaryType, p picker) (arrow.ArrayData, error) {
	values, bases, err := c.childOf(col, t.ValueType, dictionaryOf)
	if err != nil {
		return nil, err
	}
	picked, err := c.pickBuffer(col, bufferRef{1, infoOf(t.IndexType).kind.Size(), 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := c.chunksOf(col, p)
	if err != nil {
		return nil, err
	}
	indices, wide, err := c.rowNumbers(picker{rows: p.rows, indices: c.asColumn(picked, t.IndexType)})
	if err != nil {
		return nil, err
	}

	used := make([]uint64, values.Rows/64+1)
	for row := range indices {
		if chunk := chunks.of(row); wide.isValid(row) {
			if indices[row] < 0 || indices[row] >= int64(bases[chunk+1]-bases[chunk]) {
				return nil, data.Malformed(col.Type, "a row has index %d", indices[row])
			}
			indices[row] += int64(bases[chunk])
			used[indices[row]/64] |= 1 << (indices[row] % 64)
		}
	}
	s := c.selectionOver(Bitmap{Bytes: view.Bytes(used)}, Bitmap{}, values.Rows)
	dictionary, err := c.pickRows(values, c.selectedRows(&s))
	var codes []int64
	if err == nil && isHashable(t.ValueType) {
		dictionary, codes, err = c.distinct(dictionary)
	}
	if err != nil {
		return nil, err
	}

	before := make([]int, len(used))
	for i := 1; i < len(used); i++ {
		before[i] = before[i-1] + bits.OnesCount64(used[i-1])
	}
	for row, index := range indices {
		if wide.isValid(row) {
			if indices[row] = int64(before[index/64] + bits.OnesCount64(used[index/64]&(1<<(index%64)-1))); codes != nil {
				indices[row] = codes[indices[row]]
			}
		}
	}
	return c.encoded(&wide, col.Type, dictionary)
}
