package exec

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// An Output is a result being written. Its memory may be dirty, so an operation
// writes every row, the null ones too.
type Output struct {
	Rows          int
	Values, Valid []byte // valid is nil if there is no validity to write
	IsBitmap      bool

	ValuesBuffer, ValidBuffer *memory.Buffer
	nulls                     int // in a ValidBuffer shared with an input; then valid is nil
}

// Allocate returns a buffer from the caller's allocator, with zeroed padding.
func (c *Context) Allocate(size int) *memory.Buffer {
	buffer := pool.NewPaddedBuffer(c.Mem, size)
	c.Own(buffer)
	return buffer
}

func (c *Context) NewOutput(rows, width int, nullable bool) (Output, error) {
	size, err := data.BytesFor(rows, width)
	if err != nil {
		return Output{}, err
	}
	return c.OutputOfSize(rows, size, nullable), nil
}

func (c *Context) NewBitmapOutput(rows int, nullable bool) Output {
	out := c.OutputOfSize(rows, kernels.BitmapBytes(rows), nullable)
	out.IsBitmap = true
	return out
}

// StartOutput gives an output that is zero its buffers, in col's layout.
func (c *Context) StartOutput(out *Output, col *Column, rows int, nullable bool) error {
	size, err := data.BytesFor(rows, col.Width)
	if out.IsBitmap = col.Layout == data.LayoutBits; out.IsBitmap {
		size = kernels.BitmapBytes(rows)
	} else if err != nil {
		return err
	}
	out.Rows, out.ValuesBuffer = rows, c.Allocate(size)
	if out.Values = out.ValuesBuffer.Bytes(); nullable {
		c.AllocateValidity(out)
	}
	return nil
}

func (c *Context) OutputOfSize(rows, size int, nullable bool) Output {
	out := Output{Rows: rows, ValuesBuffer: c.Allocate(size)}
	out.Values = out.ValuesBuffer.Bytes()
	if nullable {
		c.AllocateValidity(&out)
	}
	return out
}

func (c *Context) AllocateValidity(out *Output) {
	out.ValidBuffer = c.Allocate(kernels.BitmapBytes(out.Rows))
	out.Valid = out.ValidBuffer.Bytes()
}

// ShareValidity gives out the validity buffer of a nullable column, if its bits
// are already where out needs them.
func (c *Context) ShareValidity(out *Output, col *Column) bool {
	if col == nil || len(col.Chunks) != 1 || col.Chunks[0].Valid.Offset != 0 || col.Chunks[0].Data == nil {
		return false
	}
	ch := &col.Chunks[0]
	if out.ValidBuffer, out.nulls = ch.Data.Buffers()[0], ch.Nulls; ch.Nulls < 0 {
		out.nulls = ch.Rows - c.CountBits(ch.Valid, ch.Rows)
	}
	return true
}

// settle completes an output that has been written, and returns its first buffers.
func (c *Context) settle(out *Output) []*memory.Buffer {
	if out.IsBitmap {
		kernels.ClearTrailingBits(out.Values, out.Rows)
	}
	if out.Valid != nil {
		kernels.ClearTrailingBits(out.Valid, out.Rows)
		out.nulls = out.Rows - c.CountBits(Bitmap{Bytes: out.Valid}, out.Rows)
	}
	buffers := []*memory.Buffer{nil, out.ValuesBuffer}
	if out.nulls > 0 {
		buffers[0] = out.ValidBuffer
	}
	return buffers
}

// Finish turns a fixed-width output into an array that the call owns.
func (c *Context) Finish(out *Output, dtype arrow.DataType) data.Column {
	buffers := c.settle(out)
	d := array.NewData(dtype, out.Rows, buffers, nil, out.nulls, 0)
	result := array.MakeFromData(d)
	d.Release()
	c.Own(result)
	return result
}

// Assemble turns an output into data that the call owns, of any layout. more are
// its buffers after the output's own; an output without values has only validity.
func (c *Context) Assemble(out *Output, dtype arrow.DataType, children []arrow.ArrayData, more ...*memory.Buffer) *array.Data {
	buffers := c.settle(out)
	if out.ValuesBuffer == nil {
		buffers = buffers[:1]
	}
	d := array.NewData(dtype, out.Rows, append(buffers, more...), children, out.nulls, 0)
	c.Own(d)
	return d
}

// ArrayOf returns data as an array that the call owns.
func (c *Context) ArrayOf(d arrow.ArrayData, err error) (result arrow.Array, _ error) {
	if err == nil {
		result, err = data.ArrayOf(d)
	}
	if err == nil {
		c.Own(result)
	}
	return result, err
}

// EachChunk applies an operation to each chunk of col by itself, and returns an
// array or a chunked array that the call owns.
func (c *Context) EachChunk(col *Column, dtype arrow.DataType, operation func(part *Column, start int) (arrow.ArrayData, error)) (data.Column, error) {
	if len(col.Chunks) <= 1 {
		return c.ArrayOf(operation(col, 0))
	}
	results := make([]arrow.Array, len(col.Chunks))
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		part, err := c.OpenChunk(ch)
		if err = cmp.Or(err, c.Ctx.Err()); err == nil {
			results[i], err = c.ArrayOf(operation(part, ch.Start))
		}
		if err != nil {
			return nil, types.MoveError(err, func(row int) int { return ch.Start + row })
		}
	}
	chunked := arrow.NewChunked(dtype, results)
	c.Own(chunked)
	return chunked, nil
}

// AsChunked returns a new reference to an array or chunked array, as the latter.
func AsChunked(result data.Column) *arrow.Chunked {
	if chunked, ok := result.(*arrow.Chunked); ok {
		chunked.Retain()
		return chunked
	}
	return arrow.NewChunked(result.DataType(), []arrow.Array{result.(arrow.Array)})
}

func (c *Context) WithDictionary(out *Output, dtype arrow.DataType, dictionary arrow.ArrayData) arrow.ArrayData {
	d := c.Assemble(out, dtype, nil)
	if dictionary != nil {
		d.SetDictionary(dictionary)
	}
	return d
}

func (c *Context) NullArray(dtype arrow.DataType, rows int) arrow.ArrayData {
	d := array.NewData(dtype, rows, []*memory.Buffer{nil}, nil, rows, 0)
	c.Own(d)
	return d
}

// TemporaryOutput is an output for a step's own use.
func (c *Context) TemporaryOutput(rows, size int, nullable bool) Output {
	out := Output{Rows: rows, Values: c.Temporary(size)}
	if nullable && rows > 0 {
		out.Valid = c.Temporary(kernels.BitmapBytes(rows))
	}
	return out
}

func (out *Output) IsValid(row int) bool { return out.Valid == nil || kernels.Bit(out.Valid, row) }

// ZeroNulls clears the values of null rows, in place.
func (c *Context) ZeroNulls(values, valid []byte, width int) {
	for start, rows := 0, len(values)/width; valid != nil && start < rows; start += InPlace {
		end := min(start+InPlace, rows)
		span := values[start*width : end*width]
		isa.OfWidth(width).Fill.For(c.ISA)(span, span, BitRange(valid, start, end), 0)
	}
}

// RowValidity prepares the validity of a cast that goes row by row.
func (c *Context) RowValidity(out *Output, col *Column, options CastOptions) {
	if options.NullOnError || col.Nullable && !c.ShareValidity(out, col) {
		c.AllocateValidity(out)
		c.CopyValidity(out.Valid, col)
	}
}

// Narrowed casts an output of int64 to a result of another integer type.
func (c *Context) Narrowed(wide *Output, dtype arrow.DataType) (*Output, error) {
	plan := ConversionTo(types.InfoOf(arrow.PrimitiveTypes.Int64), dtype, CastOptions{})
	out := c.OutputOfSize(wide.Rows, wide.Rows*plan.To.Kind.Size(), wide.Valid != nil)
	return &out, c.RunCast(out.Values, out.Valid, c.AsColumn(wide, arrow.PrimitiveTypes.Int64), plan)
}
