package arith

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// bindTemporal counts both operands in the finer of their units, as int64.
func bindTemporal(b *function.Bound, op types.Operator) error {
	l, r := &b.Args[0], &b.Args[1]
	if err := exec.CheckZones(l, r); err != nil {
		return err
	}
	if !l.IsTemporal() && !r.IsTemporal() {
		return exec.Mismatch(l, r)
	}
	unit := exec.CommonUnit(l, r)
	duration, count := types.Durations[unit], arrow.PrimitiveTypes.Int64
	b.Result, b.CanFail = duration, true
	var moved *exec.Operand // what a duration moves
	switch additive := op == types.Add || op == types.Subtract; {
	case !additive && l.Family == types.Duration && r.IsInteger():
		return stage(b, duration, count)
	case op == types.Multiply && l.IsInteger() && r.Family == types.Duration:
		return stage(b, count, duration)
	case additive && l.IsTemporal() && r.Family == types.Duration:
		moved = l
	case op == types.Add && l.Family == types.Duration && r.IsTemporal():
		moved = r
	case op == types.Subtract && l.IsTemporal() && l.Family == r.Family:
		return stage(b, duration, duration)
	default:
		return exec.Mismatch(l, r)
	}
	switch moved.Family {
	case types.Instant:
		b.Result = &arrow.TimestampType{Unit: unit, TimeZone: types.ZoneOf(moved.Type)}
	case types.TimeOfDay:
		toTime := exec.ToTimeOfDay(types.InfoOf(duration))
		b.Result, b.Kernel = toTime.Target, func(c *exec.Context, b *function.Bound, r function.Rows) error { return compute(c, b, r, &toTime) }
	}
	return stage(b, duration, duration)
}
