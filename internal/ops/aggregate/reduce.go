package aggregate

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// A Reducer has the loops over a whole column of numbers, times or booleans. The one call of count, sum, mean,
// min and max takes them in place of an accumulator: they allocate nothing, and add floats in a fixed order.
type Reducer interface {
	CountValid(c *exec.Context, col *exec.Column) (int, error)
	Sum(c *exec.Context, col *exec.Column) (types.Number, error)
	// MinOrMax finds no value if all valid ones are NaN.
	MinOrMax(c *exec.Context, col *exec.Column, greatest bool) (best types.Number, found bool, err error)
}

// reduceOnCPU also takes the other types, and reads a run-end encoded column as one value for each run.
func reduceOnCPU(c *exec.Context, b *function.Bound) (_ scalar.Scalar, err error) {
	x := &b.Args[0]
	var lengths []int64
	if x.Col.Family == types.Other {
		if x.Col, lengths, err = openRuns(c, x.Col); err == nil && b.Form == FormRows {
			err = c.MarkNulls(x.Col)
		} else if err == nil {
			err = cast.Operand(c, x)
		}
	}
	_, isMinOrMax := b.State.(bool)
	switch {
	case err != nil:
		return nil, err
	case lengths != nil && x.Family == types.Decimal && b.Form != FormRows && !isMinOrMax:
		return b.ScalarOf(c, sumDecimalRuns(x, lengths))
	case !x.IsWord() && b.Form != FormRows:
		return b.Accumulate(c)
	case lengths != nil && !isMinOrMax:
		return Reduce(c, b, runs{lengths: lengths})
	}
	return Reduce(c, b, CPU{})
}

// Reduce returns the result of one of those aggregates.
func Reduce(c *exec.Context, b *function.Bound, r Reducer) (scalar.Scalar, error) {
	col := b.Args[0].Col
	count, err := r.CountValid(c, col)
	switch {
	case err != nil:
		return nil, err
	case b.Form == FormRows:
		return scalar.NewInt64Scalar(int64(count)), nil
	case count == 0:
		return scalar.MakeNullScalar(b.Result), nil
	}
	greatest, isMinOrMax := b.State.(bool)
	if isMinOrMax && col.Family != types.Boolean {
		best, found, err := r.MinOrMax(c, col, greatest)
		if err != nil {
			return nil, err
		} else if !found {
			best = types.FloatNumber(math.NaN())
		}
		return types.NewScalar(b.Result, best), nil
	}
	total, err := r.Sum(c, col)
	if total = total.Canonical(); err == nil && !total.IsFloat && !isMinOrMax && b.Form == FormValue {
		err = CheckTotal(total.Integer, b.Result, col.WideKind())
	}
	switch {
	case err != nil:
		return nil, err
	case isMinOrMax:
		return scalar.NewBooleanScalar(bestBoolean(total, count, greatest) != types.Number{}), nil
	case b.Form == FormValue:
		return types.NewScalar(b.Result, total), nil
	case total.IsFloat:
		return scalar.NewFloat64Scalar(total.Float / float64(count)), nil
	}
	return scalar.NewFloat64Scalar(total.Integer.Ratio(uint64(count))), nil
}
