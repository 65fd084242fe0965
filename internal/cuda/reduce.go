package cuda

import (
	"math"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// reducer is the aggregate.Reducer of a GPU.
type reducer struct{}

func (reducer) CountValid(c *exec.Context, col *exec.Column) (int, error) {
	if col.Device == nil {
		return c.CountValid(col), nil
	}
	return col.Rows - c.Work.Nulls(col.Device), c.Work.Err()
}

func (reducer) Sum(c *exec.Context, col *exec.Column) (total types.Number, err error) {
	in := onDevice(c, col)
	if col.Family == types.Boolean {
		return types.IntNumber(int64(c.Work.CountBits(in.bits, in.valid, col.Rows))), c.Work.Err()
	}
	join := "join_integers"
	if col.Kind.IsFloat() {
		join = "join_floats"
	}
	low, high := c.Work.Reduce("aggregate", "sum_"+col.Kind.String(), join, packs(col.Rows, col.Width), in.values, in.valid, col.Rows)
	if col.Kind.IsFloat() {
		return types.FloatNumber(math.Float64frombits(low)), c.Work.Err()
	}
	return types.Number{Integer: kernels.Int128{Lo: low, Hi: int64(high)}}, c.Work.Err()
}

func (reducer) MinOrMax(c *exec.Context, col *exec.Column, greatest bool) (best types.Number, found bool, err error) {
	in, sign := onDevice(c, col), uint64(1)<<(8*col.Width-1)
	flip := sign | (sign - 1)
	if greatest {
		flip = 0
	}
	key, seen := c.Work.Reduce("aggregate", "extreme_"+col.Kind.String(), "join_greatest", packs(col.Rows, col.Width), in.values, in.valid, col.Rows, flip)
	// Undo the kernel's mapping of values to keys.
	switch key ^= flip; {
	case col.Kind.IsFloat() && key&sign == 0:
		key = ^key
	case col.Kind.IsFloat() || col.Kind.IsSigned():
		key ^= sign
	}
	return types.NumberOf(col.Kind, types.ScalarBits(key)), seen != 0, c.Work.Err()
}
