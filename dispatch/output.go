package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/kernels"
)

// An output is a result being written. Its memory may be dirty, so an operation
// writes every row, the null ones too.
type output struct {
	rows          int
	values, valid []byte // valid is nil if there is no validity to write
	isBitmap      bool

	valuesBuffer, validBuffer *memory.Buffer
	nulls                     int // in a validBuffer shared with an input; then valid is nil
}

// allocate returns a buffer from the caller's allocator, with zeroed padding.
func (c *call) allocate(size int) *memory.Buffer {
	if size == 0 {
		return memory.NewBufferBytes([]byte{})
	}
	buffer := pool.NewDirtyBuffer(c.mem, padded(size))
	c.own(buffer)
	clear(buffer.Buf()[size:])
	buffer.ResizeNoShrink(size)
	return buffer
}

func (c *call) newOutput(rows, width int, nullable bool) (output, error) {
	size, err := bytesFor(rows, width)
	if err != nil {
		return output{}, err
	}
	return c.outputOfSize(rows, size, nullable), nil
}

func (c *call) newBitmapOutput(rows int, nullable bool) output {
	out := c.outputOfSize(rows, kernels.BitmapBytes(rows), nullable)
	out.isBitmap = true
	return out
}

// newOutputLike returns an output with col's layout.
func (c *call) newOutputLike(col *column, rows int, nullable bool) (output, error) {
	if col.layout == layoutBits {
		return c.newBitmapOutput(rows, nullable), nil
	}
	return c.newOutput(rows, col.width, nullable)
}

func (c *call) outputOfSize(rows, size int, nullable bool) output {
	out := output{rows: rows, valuesBuffer: c.allocate(size)}
	out.values = out.valuesBuffer.Bytes()
	if nullable {
		c.allocateValidity(&out)
	}
	return out
}

func (c *call) allocateValidity(out *output) {
	out.validBuffer = c.allocate(kernels.BitmapBytes(out.rows))
	out.valid = out.validBuffer.Bytes()
}

// addValidity prepares out to be null where either operand is.
func (c *call) addValidity(out *output, left, right *operand) {
	if !left.nullable() {
		left, right = right, left
	}
	if left.nullable() && (right.nullable() || !c.shareValidity(out, left.col)) {
		c.allocateValidity(out)
	}
}

// shareValidity gives out the validity buffer of a nullable column, if its bits
// are already where out needs them.
func (c *call) shareValidity(out *output, col *column) bool {
	if col == nil || len(col.chunks) != 1 || col.chunks[0].valid.Offset != 0 {
		return false
	}
	ch := &col.chunks[0]
	if out.validBuffer, out.nulls = ch.array.Data().Buffers()[0], ch.nulls; ch.nulls < 0 {
		out.nulls = ch.rows - c.countBits(ch.valid, ch.rows)
	}
	return true
}

// finish turns an output into an array that the call owns.
func (c *call) finish(out *output, dtype arrow.DataType, dictionary arrow.ArrayData) data.Column {
	if out.isBitmap {
		clearTrailingBits(out.values, out.rows)
	}
	if out.valid != nil {
		clearTrailingBits(out.valid, out.rows)
		out.nulls = out.rows - c.countBits(Bitmap{Bytes: out.valid}, out.rows)
	}
	buffers := []*memory.Buffer{nil, out.valuesBuffer}
	if out.nulls > 0 {
		buffers[0] = out.validBuffer
	}
	d := array.NewData(dtype, out.rows, buffers, nil, out.nulls, 0)
	if dictionary != nil {
		d.SetDictionary(dictionary)
	}
	result := array.MakeFromData(d)
	d.Release()
	c.own(result)
	return result
}

// deliver hands an engine's result to the caller, chunked if any operand was.
func (c *call) deliver(result data.Column, err error) (data.Column, error) {
	if err != nil {
		return nil, err
	}
	for _, col := range c.columns[:c.opened] {
		if col.chunked {
			return asChunked(result), nil
		}
	}
	result.Retain()
	return result, nil
}

// asChunked returns a new reference to an array or chunked array, as the latter.
func asChunked(result data.Column) *arrow.Chunked {
	if chunked, ok := result.(*arrow.Chunked); ok {
		chunked.Retain()
		return chunked
	}
	return arrow.NewChunked(result.DataType(), []arrow.Array{result.(arrow.Array)})
}
