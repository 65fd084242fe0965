package exec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// CountValid returns the rows that a column's validity has.
func (c *Context) CountValid(col *Column) int {
	count := col.Rows
	for i := range col.Chunks {
		if ch := &col.Chunks[i]; ch.Nulls >= 0 {
			count -= ch.Nulls
		} else if !ch.Valid.Absent() {
			count -= ch.Rows - c.CountBits(ch.Valid, ch.Rows)
		}
	}
	return count
}

// MarkNulls is for operations that read only validity. Where a layout keeps
// nulls outside its own bitmap, the chunk gets a bitmap of all its nulls.
func (c *Context) MarkNulls(col *Column) error {
	if col.Family != types.Other {
		return nil
	}
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		if !hasIndirectNulls(ch.Data) {
			continue
		}
		valid := c.Temporary(kernels.BitmapBytes(ch.Rows))
		values, err := c.ArrayOf(ch.Data, nil)
		if err != nil {
			return err
		}
		// An offset or index out of range makes arrow-go's accessors panic.
		if err := data.Recovering(col.Type, func() {
			for row := range ch.Rows {
				bitutil.SetBitTo(valid, row, !isNullAt(values, ch.Offset-ch.Data.Offset()+row))
			}
		}); err != nil {
			return err
		}
		ch.Valid, ch.Nulls, col.Nullable = Bitmap{Bytes: valid}, -1, true
	}
	return nil
}

// MayHaveNulls is false for an array that plainly has none.
func MayHaveNulls(d arrow.ArrayData) bool { return d.NullN() != 0 || hasIndirectNulls(d) }

func hasIndirectNulls(d arrow.ArrayData) bool {
	if dictionary := d.Dictionary(); !data.IsNil(dictionary) {
		return MayHaveNulls(dictionary)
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

// Counted returns an array, or the call's own view of it, whose number of nulls is known.
// Left unknown, that would be written by whoever asks for it first.
func (c *Context) Counted(source arrow.Array) (arrow.Array, error) {
	if source.Data().NullN() >= 0 || !data.HasValidityBitmap(source.DataType()) {
		return source, nil
	}
	col, err := c.Open(source)
	if err != nil {
		return nil, err
	}
	counted := array.NewSliceData(source.Data(), 0, int64(col.Rows)).(*array.Data)
	defer counted.Release()
	counted.SetNullN(col.Rows - c.CountValid(col))
	return c.ArrayOf(counted, nil)
}
