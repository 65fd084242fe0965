package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// IsNull implements volley.IsNull.
func IsNull(ctx context.Context, source data.Column) (data.Column, error) {
	return do(ctx, "is null", func(c *call) (data.Column, error) {
		col, err := c.openNulls(source)
		if err != nil {
			return nil, err
		}
		return c.deliver(c.engine().isNull(c, col))
	})
}

// openNulls is open for operations that read only validity. Where a layout keeps
// nulls outside its own bitmap, the chunk gets a bitmap of all its nulls.
func (c *call) openNulls(source data.Column) (*column, error) {
	col, err := c.open(source)
	if err != nil || col.class != classOther {
		return col, err
	}
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		if !hasIndirectNulls(ch.Array.Data()) {
			continue
		}
		if err := validate(ch.Array); err != nil {
			return nil, err
		}
		valid := c.temporary(kernels.BitmapBytes(ch.Rows))
		for row := range ch.Rows {
			bitutil.SetBitTo(valid, row, !isNullAt(ch.Array, row))
		}
		ch.Valid, ch.Nulls, col.Nullable = Bitmap{Bytes: valid}, -1, true
	}
	return col, nil
}

func hasIndirectNulls(d arrow.ArrayData) bool {
	if dictionary := d.Dictionary(); !data.IsNil(dictionary) {
		return dictionary.NullN() != 0 || hasIndirectNulls(dictionary)
	}
	return !data.HasValidityBitmap(d.DataType())
}

func isNullAt(values arrow.Array, row int) bool {
	switch a := values.(type) {
	case *array.Null:
		return true
	case array.ExtensionArray:
		return isNullAt(a.Storage(), row)
	case *array.Dictionary:
		return a.IsNull(row) || isNullAt(a.Dictionary(), a.GetValueIndex(row))
	case *array.RunEndEncoded:
		return isNullAt(a.Values(), a.GetPhysicalIndex(row))
	case *array.SparseUnion:
		return isNullAt(a.Field(a.ChildID(row)), row)
	case *array.DenseUnion:
		return isNullAt(a.Field(a.ChildID(row)), int(a.ValueOffset(row)))
	}
	return values.IsNull(row)
}

// validate checks every offset and index of an array. arrow-go's validation
// panics on some faults, and caches null counts, so it runs on a private view.
func validate(values arrow.Array) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: malformed %s array: %v", arrow.ErrInvalid, values.DataType(), cause)
		}
	}()
	private := array.NewSlice(values, 0, int64(values.Len()))
	defer private.Release()
	if err := array.ValidateFull(private); err != nil {
		return fmt.Errorf("%w: malformed %s array: %w", arrow.ErrInvalid, values.DataType(), err)
	}
	return nil
}

func (cpu) isNull(c *call, col *column) (data.Column, error) {
	out := c.newBitmapOutput(col.Rows, false)
	if err := runRows(c, isNullJob{col, out.values}, col.Rows, 0); err != nil {
		return nil, err
	}
	return c.finish(&out, arrow.FixedWidthTypes.Boolean, nil), nil
}

type isNullJob struct {
	col *column
	dst []byte
}

func (j isNullJob) run(c *call, task int) error {
	start, end := taskRange(task, j.col.Rows)
	if dst, valid := bitRange(j.dst, start, end), c.validity(j.col, start, end); valid != nil {
		c.not(dst, valid)
	} else {
		clear(dst)
	}
	return nil
}
