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
	return col, col.addPlain(chunk{Rows: len(values), Values: view.Bytes(values), Valid: valid})
}

func (c *call) openBits(bits Bitmap, rows int) (*column, error) {
	if err := checkBitmap(bits, rows); err != nil {
		return nil, err
	}
	col := c.newColumn()
	col.setType(arrow.FixedWidthTypes.Boolean)
	return col, col.addPlain(chunk{Rows: rows, Bits: bits})
}

func (col *column) addPlain(ch chunk) error {
	if col.Nullable = !ch.Valid.Absent(); col.Nullable {
		if err := checkBitmap(ch.Valid, ch.Rows); err != nil {
			return err
		}
		ch.Nulls = -1
	}
	if col.Rows = ch.Rows; ch.Rows > 0 {
		col.Chunks = append(col.Chunks, ch)
	}
	return nil
}

func (col *column) asOperand(o *operand) *operand {
	*o = operand{dtype: col.Type, typeInfo: col.typeInfo, col: col}
	return o
}

func scalarOperand[T kernels.Number](o *operand, value T) *operand {
	dtype := kindTypes[kernels.KindOf[T]()]
	*o = operand{dtype: dtype, typeInfo: infoOf(dtype), cell: pack(value)}
	o.value = kernelsOf[T]().number(o.cell)
	return o
}

func checkBitmap(b Bitmap, rows int) error {
	if rows < 0 || !b.Covers(rows) {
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
		for i := range col.Chunks {
			if ch := &col.Chunks[i]; overlap(dst, ch.Values) || overlap(dst, span(ch.Bits, ch.Rows)) || overlap(dst, span(ch.Valid, ch.Rows)) {
				return nil, fmt.Errorf("%w: the output overlaps an input", arrow.ErrInvalid)
			}
		}
	}
	return dst, nil
}

// span returns the bytes that hold b's first rows bits.
func span(b Bitmap, rows int) []byte {
	if b.Absent() {
		return nil
	}
	return b.Bytes[b.Offset>>3 : kernels.BitmapBytes(b.Offset+rows)]
}

func overlap(a, b []byte) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && x < y+uintptr(len(b)) && y < x+uintptr(len(a))
}
