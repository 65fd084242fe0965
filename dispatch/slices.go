package dispatch

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The slice-level calls describe their arguments as columns, and run the same
// jobs as the calls on Arrow data.

// onSlices runs one slice-level operation as a call.
func onSlices(config Config, name string, operation func(c *call) error) error {
	config.Threads = 1
	c, err := beginWith(context.Background(), config)
	if err == nil {
		err = operation(c)
		c.end()
	}
	return named(name, err)
}

func openSlice[T kernels.Number](c *call, values []T, valid Bitmap) (*column, error) {
	col := c.newColumn()
	col.setType(kindTypes[kernels.KindOf[T]()])
	return col, col.addPlain(chunk{rows: len(values), values: view.Bytes(values), valid: valid})
}

func (c *call) openBits(bits Bitmap, rows int) (*column, error) {
	if err := checkBitmap(bits, rows); err != nil {
		return nil, err
	}
	col := c.newColumn()
	col.setType(arrow.FixedWidthTypes.Boolean)
	return col, col.addPlain(chunk{rows: rows, bits: bits})
}

func (col *column) addPlain(ch chunk) error {
	if col.nullable = !ch.valid.absent(); col.nullable {
		if err := checkBitmap(ch.valid, ch.rows); err != nil {
			return err
		}
		ch.nulls = -1
	}
	if col.rows = ch.rows; ch.rows > 0 {
		col.chunks = append(col.chunks, ch)
	}
	return nil
}

func (col *column) asOperand(o *operand) *operand {
	*o = operand{dtype: col.dtype, typeInfo: col.typeInfo, col: col}
	return o
}

func scalarOperand[T kernels.Number](o *operand, value T) *operand {
	dtype := kindTypes[kernels.KindOf[T]()]
	*o = operand{dtype: dtype, typeInfo: infoOf(dtype), cell: pack(value)}
	o.value = kernelsOf[T]().number(o.cell)
	return o
}

func checkBitmap(b Bitmap, rows int) error {
	if rows < 0 || !b.covers(rows) {
		return fmt.Errorf("%w: a bitmap of %d bytes does not hold %d rows at offset %d", arrow.ErrInvalid, len(b.Bytes), rows, b.Offset)
	}
	return nil
}

// outputFor returns the first size bytes of dst, if it has that many and they
// overlap no input.
func (c *call) outputFor(dst []byte, size int) ([]byte, error) {
	if len(dst) < size {
		return nil, fmt.Errorf("%w: the output has %d bytes but needs %d", arrow.ErrInvalid, len(dst), size)
	}
	dst = dst[:size]
	for _, col := range c.columns[:c.opened] {
		for i := range col.chunks {
			if ch := &col.chunks[i]; overlap(dst, ch.values) || overlap(dst, ch.bits.span(ch.rows)) || overlap(dst, ch.valid.span(ch.rows)) {
				return nil, fmt.Errorf("%w: the output overlaps an input", arrow.ErrInvalid)
			}
		}
	}
	return dst, nil
}

// span returns the bytes that hold b's first rows bits.
func (b Bitmap) span(rows int) []byte {
	if b.absent() {
		return nil
	}
	return b.Bytes[b.Offset>>3 : kernels.BitmapBytes(b.Offset+rows)]
}

func overlap(a, b []byte) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && x < y+uintptr(len(b)) && y < x+uintptr(len(a))
}
