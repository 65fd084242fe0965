package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The slice-level calls describe their arguments as columns, and run the same
// kernels as the calls on Arrow data.

// onSlices runs one slice-level operation as a call.
func onSlices(config Config, name string, operation func(c *exec.Context) error) error {
	config.Threads = 1
	c := exec.Blank()
	_, err := config.apply(context.Background(), &c.Settings)
	if err == nil {
		err = operation(c)
	}
	c.End()
	return named(name, err)
}

func openSlice[T kernels.Number](c *exec.Context, values []T, valid Bitmap) (*exec.Column, error) {
	col := c.NewColumn()
	col.SetType(types.OfKind[kernels.KindOf[T]()])
	return col, addPlain(col, len(values), view.Bytes(values), Bitmap{}, valid)
}

func openBits(c *exec.Context, bits Bitmap, rows int) (*exec.Column, error) {
	if err := checkBitmap(bits, rows); err != nil {
		return nil, err
	}
	col := c.NewColumn()
	col.SetType(arrow.FixedWidthTypes.Boolean)
	return col, addPlain(col, rows, nil, bits, Bitmap{})
}

func addPlain(col *exec.Column, rows int, values []byte, bits, valid Bitmap) error {
	if col.Nullable = !valid.Absent(); col.Nullable {
		if err := checkBitmap(valid, rows); err != nil {
			return err
		}
	}
	if col.Rows = rows; rows > 0 {
		col.Chunks = append(col.Chunks, exec.Chunk{})
		ch := &col.Chunks[0]
		ch.Rows, ch.Values, ch.Bits, ch.Valid, ch.Nulls = rows, values, bits, valid, -types.BitOf(col.Nullable)
	}
	return nil
}

func checkBitmap(b Bitmap, rows int) error {
	if rows < 0 || !b.Covers(rows) {
		return fmt.Errorf("%w: a bitmap of %d bytes does not hold %d rows at offset %d", arrow.ErrInvalid, len(b.Bytes), rows, b.Offset)
	}
	return nil
}

// outputFor returns the first size bytes of dst, if it has that many and they
// overlap no input.
func outputFor(c *exec.Context, dst []byte, size int) ([]byte, error) {
	if len(dst) < size {
		return nil, fmt.Errorf("%w: the output has %d bytes but needs %d", arrow.ErrInvalid, len(dst), size)
	}
	dst = dst[:size]
	for _, col := range c.Opened() {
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

// rowWise runs a function of a and either a scalar or, if that is nil, b into the first size bytes of dst.
func rowWise[T kernels.Number](c *exec.Context, f *function.Function, dst []byte, size int, a, b []T, scalar *T, valid Bitmap) error {
	if scalar == nil && len(a) != len(b) {
		return data.Invalid("the operands have %d and %d rows", len(a), len(b))
	}
	bound := function.BoundOf(c, f)
	defer bound.Close()
	left, err := openSlice(c, a, valid)
	bound.NewArg().SetColumn(left)
	if bound.Rows = len(a); scalar != nil {
		exec.SetNumber(bound.NewArg(), *scalar)
	} else {
		right, _ := openSlice(c, b, Bitmap{}) // only a bitmap can be wrong
		bound.NewArg().SetColumn(right)
	}
	out, outErr := outputFor(c, dst, size)
	if err := cmp.Or(err, outErr, bound.Bind(c)); err != nil {
		return err
	}
	return bound.Into(c, out)
}
