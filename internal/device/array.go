package device

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/kernels"
)

// Array is a fixed-width Arrow array in device memory. Its contents never change.
type Array struct {
	refs          atomic.Int64
	device        *Device
	dtype         arrow.DataType
	rows, offset  int
	values, valid *Buffer
	nulls         atomic.Int64 // negative until counted
}

func newArray(d *Device, dtype arrow.DataType, rows, offset int, values, valid *Buffer, nulls int) *Array {
	a := &Array{device: d, dtype: dtype, rows: rows, offset: offset, values: values.retain(), valid: valid.retain()}
	if valid == nil || rows == 0 {
		nulls = 0
	}
	a.nulls.Store(int64(nulls))
	a.refs.Store(1)
	return a
}

// NewArray returns an array, or the work's error. values and valid are the starts
// of their buffers; valid is null if there are no nulls.
func (w *Work) NewArray(dtype arrow.DataType, rows int, values, valid Ptr) (*Array, error) {
	if w.err != nil {
		return nil, w.err
	}
	return newArray(w.stream.device, dtype, rows, 0, values.buffer, valid.buffer, array.UnknownNullCount), nil
}

// Retain adds a reference.
func (a *Array) Retain() { a.refs.Add(1) }

// Release drops a reference.
func (a *Array) Release() {
	if a.refs.Add(-1) == 0 {
		a.values.release()
		a.valid.release()
	}
}

// Check returns an error if the array cannot be used.
func (a *Array) Check() error {
	if a == nil || a.refs.Load() <= 0 {
		return fmt.Errorf("%w: a device array is nil, or was used after its release", arrow.ErrInvalid)
	}
	return nil
}

// Device returns the device that holds the array.
func (a *Array) Device() *Device { return a.device }

// DataType returns the type of the values.
func (a *Array) DataType() arrow.DataType { return a.dtype }

// Len returns the number of rows.
func (a *Array) Len() int { return a.rows }

// Values returns the first row of an array that is not boolean.
func (a *Array) Values() Ptr {
	_, width := data.LayoutOf(a.dtype)
	return Ptr{a.values, a.offset * width}
}

// Bits returns the values of a boolean array.
func (a *Array) Bits() Bits { return Bits{Ptr{buffer: a.values}, a.offset} }

// Nullable reports whether the array may have nulls.
func (a *Array) Nullable() bool { return a.nulls.Load() != 0 }

// Validity returns the zero Bits if the array is known to have no nulls.
func (a *Array) Validity() Bits {
	if !a.Nullable() {
		return Bits{}
	}
	return Bits{Ptr{buffer: a.valid}, a.offset}
}

// Nulls returns the array's null count, which it counts on the device at most once.
func (w *Work) Nulls(a *Array) int {
	if a.nulls.Load() < 0 {
		if valid := w.CountBits(a.Validity(), Bits{}, a.rows); w.err == nil {
			a.nulls.Store(int64(a.rows - valid))
		}
	}
	return int(a.nulls.Load())
}

// Slice returns rows [start, end), without copying.
func (a *Array) Slice(start, end int) (*Array, error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	if start < 0 || start > end || end > a.rows {
		return nil, fmt.Errorf("%w: rows [%d, %d) of an array of %d", arrow.ErrIndex, start, end, a.rows)
	}
	nulls := int(a.nulls.Load())
	if nulls > 0 && end-start < a.rows {
		nulls = array.UnknownNullCount
	}
	return newArray(a.device, a.dtype, end-start, a.offset+start, a.values, a.valid, nulls), nil
}

// CheckType returns an error for a type that a device array cannot have.
func CheckType(dtype arrow.DataType) error {
	if layout, _ := data.LayoutOf(dtype); layout == data.LayoutOther || data.StorageOf(dtype).ID() == arrow.DICTIONARY {
		return fmt.Errorf("%w: columns of type %s on a GPU", arrow.ErrNotImplemented, dtype)
	}
	return nil
}

// Upload joins a host column's chunks in one device array.
func (w *Work) Upload(col *data.Host) (*Array, error) {
	w.Fail(CheckType(col.Type))
	if w.err != nil {
		return nil, w.err
	}
	var values, valid Ptr
	if col.Layout == data.LayoutBits {
		values = w.Write(joinBits(col, func(ch *data.Chunk) data.Bitmap { return ch.Bits }))
	} else {
		parts := make([][]byte, len(col.Chunks))
		for i := range col.Chunks {
			parts[i] = col.Chunks[i].Values
		}
		values = w.Write(parts...)
	}
	nulls := 0
	if col.Nullable {
		joined := joinBits(col, func(ch *data.Chunk) data.Bitmap { return ch.Valid })
		if nulls = col.Rows - bitutil.CountSetBits(joined, 0, col.Rows); nulls > 0 {
			valid = w.Write(joined)
		}
	}
	a, err := w.NewArray(col.Type, col.Rows, values, valid)
	if err == nil {
		a.nulls.Store(int64(nulls))
	}
	return a, err
}

// joinBits returns one of each chunk's bitmaps as one, from bit 0. An absent one is all set.
func joinBits(col *data.Host, of func(*data.Chunk) data.Bitmap) []byte {
	size := kernels.BitmapBytes(col.Rows)
	if len(col.Chunks) == 1 {
		if b := of(&col.Chunks[0]); b.Offset%8 == 0 && len(b.Bytes) > 0 {
			return b.Bytes[b.Offset/8:][:size]
		}
	}
	joined := make([]byte, size)
	for i := range col.Chunks {
		if ch, b := &col.Chunks[i], of(&col.Chunks[i]); len(b.Bytes) == 0 {
			bitutil.SetBitsTo(joined, int64(ch.Start), int64(ch.Rows), true)
		} else {
			bitutil.CopyBitmap(b.Bytes, b.Offset, ch.Rows, joined, ch.Start)
		}
	}
	return joined
}

// Download copies an array to host memory from mem.
func (w *Work) Download(a *Array, mem memory.Allocator) (arrow.Array, error) {
	if w.err != nil {
		return nil, w.err
	}
	buffers, nulls := make([]*memory.Buffer, 2), 0
	if layout, width := data.LayoutOf(a.dtype); layout == data.LayoutBits {
		buffers[1] = w.readBits(a.Bits(), a.rows, mem)
	} else {
		buffers[1] = pool.NewPaddedBuffer(mem, a.rows*width)
		w.Read(buffers[1].Bytes(), a.Values())
	}
	defer buffers[1].Release()
	if valid := a.Validity(); valid != (Bits{}) {
		bitmap := w.readBits(valid, a.rows, mem)
		defer bitmap.Release()
		if nulls = a.rows - bitutil.CountSetBits(bitmap.Bytes(), 0, a.rows); nulls > 0 {
			buffers[0] = bitmap
		}
	}
	if w.err != nil {
		return nil, w.err
	}
	d := array.NewData(a.dtype, a.rows, buffers, nil, nulls, 0)
	defer d.Release()
	return array.MakeFromData(d), nil
}

func (w *Work) readBits(b Bits, rows int, mem memory.Allocator) *memory.Buffer {
	buffer := pool.NewPaddedBuffer(mem, kernels.BitmapBytes(rows))
	dst, src, shift := buffer.Bytes(), b.Ptr.Plus(b.Offset/8), b.Offset%8
	if shift == 0 || rows == 0 {
		w.Read(dst, src)
	} else {
		unshifted := make([]byte, kernels.BitmapBytes(shift+rows))
		w.Read(unshifted, src)
		kernels.ShiftBits(dst, unshifted, shift)
	}
	kernels.ClearTrailingBits(dst, rows)
	return buffer
}

// Do runs steps as one Work.
func Do[T any](ctx context.Context, d *Device, steps func(*Work) (T, error)) (T, error) {
	w := Begin(ctx, d)
	defer w.End()
	return steps(w)
}
