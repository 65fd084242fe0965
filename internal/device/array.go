package device

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/mapping"
)

// Array is an Arrow array in device memory. Its contents never change.
type Array struct {
	refs          atomic.Int64
	device        *Device
	dtype         arrow.DataType
	rows, offset  int
	values, valid *Buffer
	nulls         atomic.Int64 // negative until counted
	parts         Parts
	onHost        atomic.Pointer[array.Data] // see OnHost
}

// Parts are what an array has besides one buffer of values (or offsets, or indices).
type Parts struct {
	Text       Ptr      // what the offsets of strings point into
	Children   []*Array // exactly the fields or elements of the array's rows
	Dictionary *Array
}

func (p Parts) arrays() []*Array {
	if p.Dictionary != nil {
		return []*Array{p.Dictionary}
	}
	return p.Children
}

// ReleaseArrays drops a reference to the children or the dictionary.
func (p Parts) ReleaseArrays() {
	for _, a := range p.arrays() {
		a.Release()
	}
}

func (a *Array) with(parts Parts) *Array {
	a.parts = parts
	parts.Text.buffer.retain()
	for _, part := range parts.arrays() {
		part.Retain()
	}
	return a
}

// Parts returns the array's parts, which it keeps.
func (a *Array) Parts() Parts { return a.parts }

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
func (w *Work) NewArray(dtype arrow.DataType, rows int, values, valid Ptr, parts Parts) (*Array, error) {
	if w.err != nil {
		return nil, w.err
	}
	return newArray(w.stream.device, dtype, rows, 0, values.buffer, valid.buffer, array.UnknownNullCount).with(parts), nil
}

// Retain adds a reference.
func (a *Array) Retain() { a.refs.Add(1) }

// Release drops a reference.
func (a *Array) Release() {
	if a.refs.Add(-1) == 0 {
		a.values.release()
		a.valid.release()
		a.parts.Text.buffer.release()
		a.parts.ReleaseArrays()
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
func (a *Array) Values() Ptr { return Ptr{a.values, a.offset * ValueWidth(a.dtype)} }

// HasIndirectNulls reports whether a dictionary may hold nulls that the validity does not show.
func (a *Array) HasIndirectNulls() bool {
	d := a.parts.Dictionary
	return d != nil && (d.Nullable() || d.HasIndirectNulls())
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
	return a.slice(start, end), nil
}

func (a *Array) slice(start, end int) *Array {
	parts, each := a.parts, ChildRows(a.dtype)
	parts.Children = make([]*Array, len(a.parts.Children))
	for i, child := range a.parts.Children {
		parts.Children[i] = child.slice(start*each, end*each)
		defer parts.Children[i].Release()
	}
	nulls := int(a.nulls.Load())
	if nulls > 0 && end-start != a.rows {
		nulls = array.UnknownNullCount
	}
	return newArray(a.device, a.dtype, end-start, a.offset+start, a.values, a.valid, nulls).with(parts)
}

// Do runs steps as one Work.
func Do[T any](ctx context.Context, d *Device, steps func(*Work) (T, error)) (result T, err error) {
	w := Begin(ctx, d)
	defer w.End()
	err = mapping.Guard(func() (err error) { result, err = steps(w); return err })
	return result, err
}
