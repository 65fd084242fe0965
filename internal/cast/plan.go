package cast

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// A castFunction casts a column of one chunk on the CPU.
type castFunction func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error)

// A Plan is made from the types alone, so making one is also how CanCast answers.
type Plan struct {
	to  arrow.DataType
	run castFunction
}

func (p Plan) Apply(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
	if col.Rows == 0 {
		return selection.AllNull(c, p.to, 0)
	}
	return p.run(c, col, options)
}

// then returns a plan that goes on from p's result.
func (p Plan) then(next Plan) Plan {
	return Plan{next.to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		between, err := c.Reopen(p.run(c, col, options))
		if err != nil {
			return nil, err
		}
		return next.run(c, between, options)
	}}
}

// relabel gives the same buffers another type.
func relabel(to arrow.DataType) Plan {
	return Plan{to, func(c *exec.Context, col *exec.Column, _ exec.CastOptions) (arrow.ArrayData, error) {
		ch := &col.Chunks[0]
		if data.StorageOf(to).ID() == arrow.NULL {
			return c.NullArray(to, ch.Rows), nil
		}
		d := array.NewData(to, ch.Rows, ch.Data.Buffers(), ch.Data.Children(), ch.Rows-c.CountValid(col), ch.Offset)
		if dictionary := ch.Data.Dictionary(); !data.IsNil(dictionary) {
			d.SetDictionary(dictionary)
		}
		c.Own(d)
		return d, nil
	}}
}

func cannotCast(from, to arrow.DataType) error {
	return fmt.Errorf("%w: %s cannot be cast to %s", arrow.ErrType, from, to)
}

// via plans a cast through another type.
func via(from, between, to arrow.DataType) (Plan, error) {
	first, err := NewPlan(from, between)
	if err != nil {
		return first, cannotCast(from, to)
	}
	second, err := NewPlan(between, to)
	if err != nil {
		return second, cannotCast(from, to)
	}
	return first.then(second), nil
}

// keepsMeaning is false for two extension types, whatever their storage, unless the
// source says otherwise, as tensors of one shape do.
func keepsMeaning(from, to arrow.ExtensionType) bool {
	source, ok := from.(interface {
		CastsTo(arrow.ExtensionType) bool
	})
	return ok && source.CastsTo(to)
}

func NewPlan(from, to arrow.DataType) (Plan, error) {
	switch {
	case from.ID() == arrow.NULL:
		return Plan{to, func(c *exec.Context, col *exec.Column, _ exec.CastOptions) (arrow.ArrayData, error) {
			return selection.AllNull(c, to, col.Rows)
		}}, nil
	case from.ID() == to.ID() && !arrow.IsNested(to.ID()) && arrow.TypeEqual(from, to), from == to:
		return relabel(to), nil
	case IsNumberCast(from, to):
		return numberCast(to), nil
	}

	onward := func(first Plan) (Plan, error) {
		rest, err := NewPlan(first.to, to)
		return first.then(rest), err
	}
	switch source := from.(type) {
	case arrow.ExtensionType:
		if target, ok := to.(arrow.ExtensionType); ok && !keepsMeaning(source, target) {
			return Plan{}, cannotCast(from, to)
		}
		return onward(relabel(source.StorageType()))
	case *arrow.RunEndEncodedType:
		if !arrow.TypeEqual(from, to) {
			return onward(Plan{source.Encoded(), Decode})
		}
	case *arrow.DictionaryType:
		if target, ok := to.(*arrow.DictionaryType); ok {
			return planRecode(source, target)
		}
		return onward(Plan{source.ValueType, Decode})
	}

	switch target := to.(type) {
	case arrow.ExtensionType:
		first, err := NewPlan(from, target.StorageType())
		return first.then(relabel(to)), err
	case *arrow.DictionaryType:
		if !types.IsHashable(target.ValueType) || !types.InfoOf(target.IndexType).IsInteger() {
			return Plan{}, cannotCast(from, to)
		}
		first, err := NewPlan(from, target.ValueType)
		return first.then(Plan{to, encodeAs(target)}), err
	case arrow.ListLikeType:
		if source, ok := from.(arrow.ListLikeType); ok {
			return planLists(source, target)
		}
	case *arrow.StructType:
		if source, ok := from.(*arrow.StructType); ok {
			return planStructs(source, target, false)
		}
	}
	if arrow.TypeEqual(from, to) {
		return relabel(to), nil
	}
	return planValues(from, to)
}

func numberCast(to arrow.DataType) Plan {
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		var out exec.Output
		if err := c.StartOutput(&out, c.NewColumnOf(to), col.Rows, false); err != nil {
			return nil, err
		}
		if options.NullOnError || col.Nullable && !c.ShareValidity(&out, col) {
			c.AllocateValidity(&out)
		}
		err := c.RunCast(out.Values, out.Valid, col, exec.ConversionTo(col.Info, to, options))
		return c.Assemble(&out, to, nil), err
	}}
}

// planRecode casts the indices and the dictionary apart, which keeps its order. If
// that fails, perhaps on an entry that no row uses, the rows are encoded afresh.
func planRecode(from, to *arrow.DictionaryType) (Plan, error) {
	values, err := NewPlan(from.ValueType, to.ValueType)
	if err != nil || !types.InfoOf(to.IndexType).IsInteger() {
		return Plan{}, cannotCast(from, to)
	}
	rows := Plan{from.ValueType, Decode}.then(values)
	afresh, encoding := rows.then(Plan{to, encodeAs(to)}).run, selection.CheckedEncoding
	if to.Ordered {
		afresh = recodeInOrder(rows, values, to)
	} else if !arrow.TypeEqual(from.ValueType, to.ValueType) {
		encoding = selection.UsedEncoding
	}
	var known, dictionary arrow.ArrayData // the last chunk's, and what it became
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		stored, indices, err := encoding(c, col)
		if err != nil {
			return nil, err
		}
		strict := exec.CastOptions{AllowRounding: options.AllowRounding}
		if isWhole := stored.Rows == col.Dictionary.Len(); !isWhole || known != col.Dictionary {
			known = nil
			if dictionary, err = values.Apply(c, stored, strict); err == nil && isWhole {
				known = col.Dictionary
			}
		}
		if err == nil {
			out := c.OutputOfSize(col.Rows, col.Rows*types.InfoOf(to.IndexType).Kind.Size(), col.Nullable)
			if err = c.RunCast(out.Values, out.Valid, indices, exec.ConversionTo(indices.Info, to.IndexType, strict)); err == nil {
				return c.WithDictionary(&out, to, dictionary), nil
			}
		}
		if !types.IsHashable(to.ValueType) {
			return nil, err
		}
		return afresh(c, col, options)
	}}, nil
}
