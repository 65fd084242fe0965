package exec

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// A Column is a checked operand. One that the caller keeps on a GPU has no Chunks.
type Column struct {
	data.Host
	types.Info
	Device  *device.Array  // the caller's, or a copy uploaded for this call
	Logical arrow.DataType // of strings that are held in another layout than their type's, or nil
	Locator locator        // set by a take from several chunks

	// A pipeline does not copy the rows that it selects of a LayoutOther column. Then
	// the one chunk has only their validity, and the values are these rows of source.
	Source   *Column
	Selected []uint32
}

type Chunk = data.Chunk

func (c *Context) NewColumn() *Column {
	if c.opened == len(c.columns) {
		c.columns = append(c.columns, new(Column))
	}
	c.opened++
	return c.columns[c.opened-1]
}

func (col *Column) SetType(dtype arrow.DataType) {
	col.Host.SetType(dtype)
	col.Info = types.InfoOf(dtype)
}

// Open checks a caller's column and describes it.
func (c *Context) Open(source data.Column) (*Column, error) {
	col := c.NewColumn()
	if resident, ok := source.(*gpu.Array); ok && resident != nil {
		return col, c.OpenResident(col, (*device.Array)(resident))
	}
	return col, col.OpenHost(source)
}

func (col *Column) OpenHost(source data.Column) error {
	err := col.Open(source)
	if err == nil {
		col.Info = types.InfoOf(col.Type)
	}
	return err
}

func (c *Context) OpenResident(col *Column, a *device.Array) error {
	if err := a.Check(); err != nil {
		return err
	}
	if c.Device != nil && c.Device != a.Device() {
		return fmt.Errorf("%w: the operands are on different GPUs", arrow.ErrInvalid)
	}
	col.SetType(a.DataType())
	c.Device, col.Device, col.Rows, col.Nullable = a.Device(), a, a.Len(), a.Nullable()
	return nil
}

// NewColumnOf starts a column of the call's own, to which windows are added.
func (c *Context) NewColumnOf(dtype arrow.DataType) *Column {
	col := c.NewColumn()
	col.SetType(dtype)
	return col
}

// OpenWindow opens rows [start, start+rows) of data.
func (c *Context) OpenWindow(d arrow.ArrayData, start, rows int) (*Column, error) {
	col := c.NewColumnOf(d.DataType())
	return col, col.Add(d, start, rows)
}

// OpenChunk opens one chunk of a column by itself.
func (c *Context) OpenChunk(ch *Chunk) (*Column, error) {
	return c.OpenWindow(ch.Data, ch.Offset-ch.Data.Offset(), ch.Rows)
}

// Reopen opens the result of one step as the operand of the next.
func (c *Context) Reopen(d arrow.ArrayData, err error) (*Column, error) {
	if err != nil {
		return nil, err
	}
	return c.OpenWindow(d, 0, d.Len())
}

// Widened returns rows [start, end), at most a vector, of a column that HasKind or is boolean.
func (c *Context) Widened(col *Column, start, end int) []uint64 {
	rows, kind := end-start, col.WideKind()
	if col.Width == 8 {
		return view.As[uint64](c.Values(col, start, end))
	}
	dst := c.Scratch(8 * rows)
	if col.Family == types.Boolean {
		isa.OfWidth(8).Fill.For(c.ISA)(dst, c.Repeated(1, 8), c.Bits(col, start, end), 0)
	} else {
		isa.ByKind[col.Kind].Cast[kind][0].For(c.ISA)(dst, c.Values(col, start, end), rows)
	}
	return view.As[uint64](dst)
}

// AsColumn reads a fixed-width output.
func (c *Context) AsColumn(out *Output, dtype arrow.DataType) *Column {
	col := c.NewColumnOf(dtype)
	if col.Rows, col.Nullable = out.Rows, len(out.Valid) > 0; out.Rows > 0 {
		col.Chunks = append(col.Chunks, Chunk{Rows: out.Rows, Values: out.Values, Valid: Bitmap{Bytes: out.Valid}, Nulls: -1})
	}
	return col
}

func (c *Context) Int64Column(values []int64) *Column {
	return c.AsColumn(&Output{Rows: len(values), Values: view.Bytes(values)}, arrow.PrimitiveTypes.Int64)
}

// OpenRange returns a view of rows [start, end) of a column, which are not none.
func (c *Context) OpenRange(of *Column, start, end int) (*Column, error) {
	col := c.NewColumn()
	if col.Window(of, start, end); len(col.Chunks) == 1 && len(of.Chunks) > 1 && of.Layout == data.LayoutOther && !data.IsNil(col.Chunks[0].Data.Dictionary()) {
		return c.OpenChunk(&col.Chunks[0]) // which, unlike the whole, has one dictionary
	}
	return col, nil
}

// Window is OpenRange, into col, for a column that has one dictionary or none.
func (col *Column) Window(of *Column, start, end int) {
	chunks := col.Chunks[:0]
	for i := of.ChunkAt(start); i < len(of.Chunks) && of.Chunks[i].Start < end; i++ {
		chunks = append(chunks, of.Chunks[i])
		ch := &chunks[len(chunks)-1]
		skip := max(start-ch.Start, 0)
		ch.Start, ch.Rows, ch.Offset, ch.Nulls = ch.Start+skip-start, min(end, ch.End())-ch.Start-skip, ch.Offset+skip, -1
		ch.Values, ch.Bits, ch.Valid = ch.Values[skip*of.Width:][:ch.Rows*of.Width], ch.Bits.Skip(skip), ch.Valid.Skip(skip)
	}
	*col = *of
	if col.Chunks, col.Rows = chunks, end-start; of.Source != nil {
		col.Selected = of.Selected[start:end]
	}
}

// Set points col at fixed-width values or bits. valid is nil if there are no nulls.
func (col *Column) Set(rows int, values, valid []byte) {
	col.Chunks, col.Rows, col.Nullable = append(col.Chunks[:0], Chunk{}), rows, valid != nil
	ch := &col.Chunks[0]
	if ch.Rows, ch.Valid.Bytes, ch.Nulls = rows, valid, -1; col.Layout == data.LayoutBits {
		ch.Bits.Bytes = values
	} else {
		ch.Values = values
	}
}
