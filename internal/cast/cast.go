package cast

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// Run applies a plan to a column, and returns an array or a chunked array that the call owns.
func (p Plan) Run(c *exec.Context, col *exec.Column, options exec.CastOptions) (_ data.Column, err error) {
	if len(col.Chunks) > 1 && data.HoldsOrdered(p.to) && !data.HoldsOrdered(col.Type) { // or each chunk would get an order of its own
		if col, err = selection.OneChunk(c, col); err != nil {
			return nil, err
		}
	}
	return c.EachChunk(col, p.to, func(part *exec.Column, _ int) (arrow.ArrayData, error) { return p.Apply(c, part, options) })
}

// To returns a column in another type, as the operand of the next step.
func To(c *exec.Context, col *exec.Column, to arrow.DataType) (*exec.Column, error) {
	return convert(c, col, to, exec.CastOptions{})
}

func convert(c *exec.Context, col *exec.Column, to arrow.DataType, options exec.CastOptions) (*exec.Column, error) {
	plan, err := NewPlan(col.Type, to)
	if err != nil {
		return nil, err
	}
	return plan.open(c, col, options)
}

func (p Plan) open(c *exec.Context, col *exec.Column, options exec.CastOptions) (*exec.Column, error) {
	result, err := p.Run(c, col, options)
	if err != nil {
		return nil, err
	}
	return c.Open(result)
}

// Operand brings an operand's column to the operand's type. Strings may get another layout of it.
func Operand(c *exec.Context, o *exec.Operand) (err error) {
	switch {
	case o.Col == nil || o.Col.Type == o.Type || o.Col.Logical == o.Type:
	case types.Decoded(o.Col.Type) == o.Type:
		o.Col, err = Decoded(c, o.Col)
	default:
		o.Col, err = convert(c, o.Col, o.Type, exec.CastOptions{AllowRounding: o.Rounds})
	}
	return err
}

// CanCast implements volley.CanCast.
func CanCast(from, to arrow.DataType) bool {
	if data.IsNil(from) || data.IsNil(to) || cmp.Or(data.CheckDepth(from), data.CheckDepth(to)) != nil {
		return false
	}
	_, err := NewPlan(from, to)
	return err == nil
}

// IsNumberCast reports a cast that every engine has: between booleans, numbers and
// the counts behind temporal values.
func IsNumberCast(source, target arrow.DataType) bool {
	switch from, to := types.InfoOf(source), types.InfoOf(target); {
	case !from.HasKind() && from.Family != types.Boolean, !to.HasKind() && to.Family != types.Boolean:
		return false
	case !from.IsTemporal() && !to.IsTemporal(), from.IsInteger(), to.IsInteger():
		return true
	default: // the date of a zoned timestamp needs the zone's rules
		return from.Family == to.Family && (target.ID() == arrow.TIMESTAMP || types.ZoneOf(source) == "" || types.ZoneOf(source) == "UTC")
	}
}

func problemOf(inRange, exact bool) types.Problem {
	switch {
	case !inRange:
		return types.OutOfRange
	case !exact:
		return types.Inexact
	}
	return types.Converts
}
