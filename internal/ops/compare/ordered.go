package compare

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// bindPositions binds a comparison of order that has an ordered dictionary on either side.
func bindPositions(b *function.Bound, op types.Comparison) error {
	left, right := Sides(b)
	dtype := cmp.Or(types.Ordered(left.Given), types.Ordered(right.Given))
	values := emptySet(dtype).of
	if values.Family == types.Other {
		return types.Unsupported(dtype)
	}
	for _, o := range [...]*exec.Operand{left, right} {
		switch {
		case o.Col == nil:
			if err := exec.CheckComparable(&values, o); err != nil {
				return err
			}
		case !arrow.TypeEqual(o.Type, values.Type) && (o.Family != types.String || values.Family != types.String):
			return fmt.Errorf("%w: the order of %s is not defined for %s", arrow.ErrType, dtype, o.Given)
		case types.Ordered(o.Given) != nil:
			o.SetType(types.Ordered(o.Given)) // which undoes any runs around it
		}
	}
	// A pipeline learns each pair of dictionaries once.
	var order *selection.Order
	var known [2]arrow.ArrayData
	b.State, b.Kernel, b.CanFail = types.ByPosition(op), nil, true
	b.Whole = func(c *exec.Context, b *function.Bound) (data.Column, error) {
		for i, o := range [...]*exec.Operand{left, right} {
			if o.Col != nil && (order == nil || o.Col.Dictionary != known[i]) {
				order, known[i] = selection.NewOrder(dtype, cast.To), o.Col.Dictionary
			}
		}
		return comparePositions(c, order, op, function.Bound{Function: b.Function, Args: []exec.Operand{*left, *right}})
	}
	return nil
}

// comparePositions takes an order that knows no other dictionaries than the operands', and a copy of those.
func comparePositions(c *exec.Context, order *selection.Order, op types.Comparison, positions function.Bound) (data.Column, error) {
	for _, o := range positions.Args {
		if types.Ordered(o.Type) != nil {
			if err := order.LearnChunks(c, o.Col); err != nil {
				return nil, err
			}
		}
	}
	r, err := order.Total()
	if err != nil {
		return nil, err
	}
	column, other := &positions.Args[0], &positions.Args[1]
	if err := toPositions(c, order, r, column); err != nil {
		return nil, err
	}
	other.Null = other.Null || other.Col == nil && c.CountValid(column.Col) == 0 // no row needs its position
	if err := toPositions(c, order, r, other); err != nil {
		return nil, err
	}
	if err := bind(&positions, op); err != nil {
		return nil, err
	}
	return positions.Run(c)
}

// toPositions replaces an operand's values by their positions.
func toPositions(c *exec.Context, order *selection.Order, r *selection.Ranking, o *exec.Operand) error {
	if o.Col != nil {
		codes, err := order.CodesOf(c, o.Col)
		if err == nil {
			o.SetColumn(c.AsColumn(r.PositionsOf(c, codes), arrow.PrimitiveTypes.Int64))
		}
		return err
	}
	if o.Null {
		o.SetRow(arrow.PrimitiveTypes.Int64, nil)
		return nil
	}
	equal := emptySet(order.Type)
	equal.addScalar(o)
	for key := range equal.keys {
		if code, known := order.Codes[key]; known {
			exec.SetNumber(o, int64(r.Positions[code]))
			return nil
		}
	}
	if o.Family == types.String {
		return data.Invalid("%.100q %s", o.Bytes, selection.HasNoPosition)
	}
	return data.Invalid("the %s scalar %s", o.Type, selection.HasNoPosition)
}
