package selection

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// Filter and take are one operation, gathering rows, on every layout. A layout's
// buffers are each selected as a fixed-width column, by the same kernels as numbers;
// what they refer to is then shared, copied by ranges, or selected in its turn.

// A Selector says which rows to gather: by indices, or else by a mask. A mask only
// ever meets a fixed-width column or one chunk.
type Selector struct {
	Rows    int // in the result
	Mask    Mask
	Indices *exec.Column
}

func (p Selector) AddsNulls() bool {
	if p.Indices != nil {
		return p.Indices.Nullable
	}
	return !p.Mask.valid.Absent()
}

// indicesOf returns the rows that p selects.
func indicesOf(c *exec.Context, p Selector) *exec.Column {
	if p.Indices != nil {
		return p.Indices
	}
	return SelectedRows(c, &p.Mask)
}

// Move fills an output from each fixed-width column. They all have sourceRows rows.
func Move(c *exec.Context, p Selector, sourceRows int, cols []*exec.Column, outputs []exec.Output) error {
	if p.Indices != nil {
		return RunTake(c, cols, outputs, sourceRows, p.Indices)
	}
	return RunFilter(c, cols, outputs, p.Mask)
}

// gatherAll moves the fixed-width columns together, and then gathers each of the others.
func gatherAll(c *exec.Context, cols []*exec.Column, p Selector, sourceRows int) (_ []data.Column, err error) {
	for _, col := range cols {
		if c.Outputs = append(c.Outputs, exec.Output{}); col.Layout != data.LayoutOther {
			if err := c.StartOutput(&c.Outputs[len(c.Outputs)-1], col, p.Rows, col.Nullable || p.AddsNulls()); err != nil {
				return nil, err
			}
		}
	}
	if err := Move(c, p, sourceRows, cols, c.Outputs); err != nil {
		return nil, err
	}
	for i, col := range cols {
		var result data.Column
		switch {
		case col.Dictionary != nil:
			result, err = c.ArrayOf(gatheredFrom(c, &c.Outputs[i], col))
		case col.Layout != data.LayoutOther:
			result = c.Finish(&c.Outputs[i], col.Type)
		case p.Indices != nil || len(col.Chunks) <= 1:
			result, err = c.ArrayOf(Gather(c, col, p))
		default: // chunk by chunk, so that each keeps its dictionary and its own offsets
			result, err = c.EachChunk(col, col.Type, func(part *exec.Column, start int) (arrow.ArrayData, error) {
				s := MaskOver(c, p.Mask.Bits.Skip(start), p.Mask.valid.Skip(start), part.Rows)
				return Gather(c, part, Selector{Rows: s.Kept(), Mask: s})
			})
		}
		if err != nil {
			return nil, err
		}
		c.Results = append(c.Results, result)
	}
	return c.Results, nil
}

// gatheredFrom completes the selected rows of a fixed-width column, and checks them if they are a dictionary's indices.
func gatheredFrom(c *exec.Context, out *exec.Output, col *exec.Column) (arrow.ArrayData, error) {
	if col.Dictionary != nil {
		indices := c.AsColumn(out, data.StorageOf(col.Type).(*arrow.DictionaryType).IndexType)
		if err := checkIndices(c, col, indices, col.Dictionary.Len()); err != nil {
			return nil, err
		}
	}
	return c.WithDictionary(out, col.Type, col.Dictionary), nil
}

// Gather returns the selected rows of a column of any layout.
func Gather(c *exec.Context, col *exec.Column, p Selector) (arrow.ArrayData, error) {
	if col.Layout != data.LayoutOther {
		outputs, err := gatherBuffers(c, p, col)
		if err != nil {
			return nil, err
		}
		return gatheredFrom(c, &outputs[0], col)
	}
	switch t := data.StorageOf(col.Type).(type) {
	case *arrow.NullType:
		return c.NullArray(col.Type, p.Rows), nil
	case arrow.BinaryViewDataType:
		return gatherViews(c, col, p)
	case *arrow.FixedSizeListType:
		return gatherFixedSizeLists(c, col, t, p)
	case arrow.BinaryDataType, arrow.ListLikeType:
		if data.OffsetWidth(t) == 4 {
			return gatherVariable[int32](c, col, p)
		}
		return gatherVariable[int64](c, col, p)
	case *arrow.StructType:
		return gatherStructs(c, col, t, p)
	case arrow.UnionType:
		return gatherUnions(c, col, t, p)
	case *arrow.RunEndEncodedType:
		return gatherRuns(c, col, t, p)
	case *arrow.DictionaryType:
		return gatherAcrossDictionaries(c, col, t, p)
	}
	return nil, types.Unsupported(col.Type)
}

// TakeRows is Gather by indices.
func TakeRows(c *exec.Context, col, indices *exec.Column) (arrow.ArrayData, error) {
	return Gather(c, col, Selector{Rows: indices.Rows, Indices: indices})
}

// AllNull returns null rows of any type.
func AllNull(c *exec.Context, dtype arrow.DataType, rows int) (arrow.ArrayData, error) {
	indices := c.TemporaryOutput(rows, rows, true)
	clear(indices.Valid)
	return TakeRows(c, c.NewColumnOf(dtype), c.AsColumn(&indices, arrow.PrimitiveTypes.Uint8))
}

// gatherBuffers moves fixed-width columns into outputs for a result. The first has
// the result's validity.
func gatherBuffers(c *exec.Context, p Selector, cols ...*exec.Column) (outputs []exec.Output, err error) {
	outputs = make([]exec.Output, len(cols))
	for i, col := range cols {
		if err := c.StartOutput(&outputs[i], col, p.Rows, i == 0 && (col.Nullable || p.AddsNulls())); err != nil {
			return nil, err
		}
	}
	return outputs, Move(c, p, cols[0].Rows, cols, outputs)
}

// A BufferRef names the fixed-width values that a layout keeps in one buffer.
type BufferRef struct {
	Index, Width int
	Skip         int // values: the ends of ranges are their offsets, one on
}

// BufferOf returns one buffer of every chunk as a column, with or without col's validity.
func BufferOf(c *exec.Context, col *exec.Column, ref BufferRef, withValidity bool) (*exec.Column, error) {
	result := c.NewColumn()
	result.Layout, result.Width, result.Rows, result.Nullable = data.LayoutFixed, ref.Width, col.Rows, withValidity && col.Nullable
	for _, ch := range col.Chunks {
		if ref.Width > 0 {
			values, err := ch.Buffer(ref.Index, ref.Width, ref.Skip+ch.Rows)
			if err != nil {
				return nil, err
			}
			ch.Values = values[ref.Skip*ref.Width:]
		}
		if !withValidity {
			ch.Valid = exec.Bitmap{}
		}
		result.Chunks = append(result.Chunks, ch)
	}
	return result, nil
}

// gatherBuffer gathers one buffer of a column, with its validity.
func gatherBuffer(c *exec.Context, col *exec.Column, ref BufferRef, p Selector) (*exec.Output, error) {
	values, err := BufferOf(c, col, ref, true)
	if err != nil {
		return nil, err
	}
	outputs, err := gatherBuffers(c, p, values)
	if err != nil {
		return nil, err
	}
	return &outputs[0], nil
}

// gatherValidity returns an output without values.
func gatherValidity(c *exec.Context, col *exec.Column, p Selector) (*exec.Output, error) {
	if !col.Nullable && !p.AddsNulls() {
		return &exec.Output{Rows: p.Rows}, nil
	}
	out, err := gatherBuffer(c, col, BufferRef{}, p)
	if err == nil {
		out.ValuesBuffer = nil
	}
	return out, err
}

// ChildOf returns one child of every chunk, whole, as a column; and where each
// chunk's child starts in it.
func ChildOf(c *exec.Context, col *exec.Column, dtype arrow.DataType, of func(*exec.Chunk) arrow.ArrayData) (child *exec.Column, starts []int, err error) {
	child = c.NewColumnOf(dtype)
	for i := range col.Chunks {
		d := of(&col.Chunks[i])
		if data.IsNil(d) {
			return nil, nil, data.Malformed(col.Type, "a child is missing")
		}
		starts = append(starts, child.Rows)
		if err := child.Add(d, 0, d.Len()); err != nil {
			return nil, nil, err
		}
	}
	return child, append(starts, child.Rows), nil
}

func NthChild(index int) func(*exec.Chunk) arrow.ArrayData {
	return func(ch *exec.Chunk) arrow.ArrayData { return ch.Child(index) }
}

// AlignedChild returns the rows of a child that lie beside col's, so many to each.
func AlignedChild(c *exec.Context, col *exec.Column, index int, dtype arrow.DataType, each int) (*exec.Column, error) {
	child := c.NewColumnOf(dtype)
	return child, child.AddChildren(&col.Host, index, each)
}

// RowNumbers returns the indices of a selector as int64, with row 0 for the nulls.
func RowNumbers(c *exec.Context, p Selector) (numbers []int64, out exec.Output, err error) {
	indices := indicesOf(c, p)
	out = c.TemporaryOutput(p.Rows, 8*p.Rows, indices.Nullable)
	if err := c.RunCast(out.Values, out.Valid, indices, exec.ConversionTo(indices.Info, arrow.PrimitiveTypes.Int64, exec.CastOptions{})); err != nil {
		return nil, out, err
	}
	c.ZeroNulls(out.Values, out.Valid, 8)
	return view.As[int64](out.Values), out, nil
}

// A chunkMap gives the chunk that each selected row comes from. It is nil if there is only one.
type chunkMap []exec.Place

func (m chunkMap) of(row int) int {
	if m == nil {
		return 0
	}
	return m[row].Chunk
}

// run returns the end of the rows from start, up to limit, that share a chunk.
func (m chunkMap) run(start, limit int) int {
	if m == nil {
		return limit
	}
	end := start + 1
	for end < limit && m[end].Chunk == m[start].Chunk {
		end++
	}
	return end
}

// chunksOf follows a step that has checked the selector's indices.
func chunksOf(c *exec.Context, col *exec.Column, p Selector) (chunkMap, error) {
	if len(col.Chunks) <= 1 || p.Rows == 0 {
		return nil, nil
	}
	_, numbers, err := RowNumbers(c, p)
	if err != nil {
		return nil, err
	}
	places, l := view.As[exec.Place](c.Temporary(p.Rows*types.SizeOf[exec.Place]())), exec.NewLocator(col)
	exec.Locate(&l, places, view.As[uint64](numbers.Values))
	return places, nil
}

// Copy returns the rows of a pipeline's vector as an array of the call's own, null where live is clear.
func Copy(c *exec.Context, col *exec.Column, live []byte) (*exec.Column, error) {
	src, selected := col, exec.Counting[:col.Rows]
	if col.Source != nil {
		src, selected = col.Source, col.Selected
	}
	indices := exec.Output{Rows: col.Rows, Values: view.Bytes(selected), Valid: c.Both(c.Validity(col, 0, col.Rows), live)}
	return c.Reopen(TakeRows(c, src, c.AsColumn(&indices, arrow.PrimitiveTypes.Uint32)))
}
