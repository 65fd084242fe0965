package cast

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// OneRow returns a scalar as an array that the collector frees.
func OneRow(o *exec.Operand) (arrow.Array, error) {
	return exec.Retained(exec.Planning, func(c *exec.Context) (arrow.ArrayData, error) {
		row := c.ScalarRow(o)
		switch {
		case o.Null:
			return selection.AllNull(c, o.Type, 1)
		case o.Family == types.Other:
			return nil, types.Unsupported(o.Type)
		case o.IsTemporal() && types.LoadNumber(o.Kind, row, 0) != o.Value:
			return nil, data.Invalid("the count %s %s %s", o.Value, types.OutOfRange, o.Type)
		}
		return c.ArrayOfRows(o.Type, 1, func(int) ([]byte, error) { return row, nil })
	})
}

// Column returns a scalar, even a nested one, as one row that the call owns.
func Column(c *exec.Context, o *exec.Operand) (*exec.Column, error) {
	value, row, err := o.Nested, arrow.Array(nil), error(nil)
	if extension, ok := value.(*scalar.Extension); ok { // arrow-go makes no array of these, or of large lists
		value = extension.Value
	}
	if large, ok := value.(*scalar.LargeList); ok && !o.Null {
		list := scalar.NewListScalar(large.Value)
		defer list.Release()
		value = list
	}
	if o.Null || o.Family != types.Other {
		row, err = OneRow(o)
	} else if broken := data.Recovering(o.Type, func() { row, err = scalar.MakeArrayFromScalar(value, 1, memory.DefaultAllocator) }); broken != nil {
		return nil, broken
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", arrow.ErrNotImplemented, err)
	}
	col := c.NewColumn()
	if err == nil {
		c.Own(row)
		err = col.OpenHost(row)
	}
	if err != nil {
		return nil, err
	}
	return To(c, col, o.Type)
}

// Scalar converts a scalar as a cast would. It allocates nothing where the value stays as it is.
func Scalar(o *exec.Operand, to arrow.DataType, options exec.CastOptions) error {
	if o.Null || keepsValue(o, to) {
		o.SetType(to)
		o.Literal = false
		return nil
	}
	row, err := OneRow(o)
	if err != nil {
		return err
	}
	c := exec.New(exec.Planning)
	defer c.End()
	col, err := c.Open(row)
	if err == nil {
		col, err = convert(c, col, to, options)
	}
	if failed, ok := errors.AsType[*types.RowError](err); ok {
		return data.Invalid("%s", failed.Text)
	} else if err != nil {
		return err
	} else if col.Family == types.Other {
		return types.Unsupported(to)
	}
	return c.EachRows(col, 0, 1, func(_ int, rows [][]byte) error {
		o.SetRow(to, bytes.Clone(rows[0]))
		return nil
	})
}

// keepsValue restates a scalar for another type, if that plainly has the same value.
func keepsValue(o *exec.Operand, dtype arrow.DataType) bool {
	to, value, exact := types.InfoOf(dtype), o.Value, true
	switch {
	case to.Family != o.Family || to.Family == types.Decimal || to.Family == types.Other:
		return false
	case to.Family == types.String:
		return types.IsStrings(dtype) && (!types.IsUTF8(dtype) || utf8.Valid(o.Bytes))
	case to.Family == types.Boolean:
		return true
	case to.IsTemporal():
		value.Integer, exact = value.Integer.Times(uint64(o.Tick)).Over(uint64(to.Tick))
		exact = exact && o.Type.ID() == dtype.ID()
	}
	if !exact || value.IsNaN() {
		return false
	}
	bits, order := value.Neighbour(to.Kind)
	if order == 0 {
		o.Value = types.NumberOf(to.Kind, bits)
	}
	return order == 0
}
