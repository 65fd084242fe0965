package cast

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

func encodeAs(to *arrow.DictionaryType) castFunction {
	return func(c *exec.Context, col *exec.Column, _ exec.CastOptions) (arrow.ArrayData, error) {
		dictionary, codes, err := selection.NumberValues(c, col, false)
		if err != nil {
			return nil, err
		}
		indices := c.TemporaryOutput(col.Rows, 0, col.Nullable)
		indices.Values = view.Bytes(codes)
		c.CopyValidity(indices.Valid, col)
		return selection.Encoded(c, &indices, to, dictionary)
	}
}

// Decoded returns a column as its types.Decoded. Strings become views, so that
// repeated values take no more memory and cannot overflow offsets.
func Decoded(c *exec.Context, col *exec.Column) (*exec.Column, error) {
	target := types.Decoded(col.Type)
	if target == col.Type {
		return col, nil
	}
	if types.InfoOf(target).Family != types.String {
		return To(c, col, target)
	}
	plan, err := planDecodeAsViews(col.Type)
	if err == nil {
		col, err = plan.open(c, col, exec.CastOptions{})
	}
	if err == nil {
		col.Logical = target
	}
	return col, err
}

// planDecodeAsViews casts the stored values before it repeats them.
func planDecodeAsViews(from arrow.DataType) (Plan, error) {
	var stored arrow.DataType
	switch t := from.(type) {
	case *arrow.DictionaryType:
		stored = t.ValueType
	case *arrow.RunEndEncodedType:
		stored = t.Encoded()
	default:
		return NewPlan(from, arrow.BinaryTypes.BinaryView)
	}
	values, err := planDecodeAsViews(stored)
	return Plan{values.to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		stored, indices, err := selection.UsedEncoding(c, col)
		if err == nil {
			stored, err = c.Reopen(values.Apply(c, stored, options))
		}
		if err != nil {
			return nil, err
		}
		return selection.TakeRows(c, stored, indices)
	}}, err
}

func Decode(c *exec.Context, col *exec.Column, _ exec.CastOptions) (arrow.ArrayData, error) {
	values, indices, err := selection.CheckedEncoding(c, col)
	if err != nil {
		return nil, err
	}
	return selection.TakeRows(c, values, indices)
}

// recodeInOrder casts between ordered dictionaries, and leaves out the entries that do not convert.
// rows gives the column's rows in the target's value type, as values does for its dictionary.
func recodeInOrder(rows, values Plan, to *arrow.DictionaryType) castFunction {
	return func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		plain, err := c.Reopen(rows.run(c, col, options))
		if err == nil {
			plain, err = Decoded(c, plain)
		}
		if err != nil {
			return nil, err
		}
		stored, err := c.Reopen(col.Dictionary, nil)
		if err != nil {
			return nil, err
		}
		options.NullOnError = true
		dictionary, err := values.Apply(c, stored, options)
		if err != nil {
			return nil, err
		}
		order := selection.NewOrder(to, To)
		if _, err := order.Learn(c, dictionary); err != nil {
			return nil, err
		}
		codes, err := order.CodesOf(c, plain)
		if err != nil {
			return nil, err
		}
		return order.Encode(c, codes, to)
	}
}
