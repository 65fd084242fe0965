package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// temporalArithmetic counts both operands in the finer of their units, as int64.
func (c *call) temporalArithmetic(plan *arithmeticPlan) (data.Column, error) {
	l, r := plan.left, plan.right
	if err := checkZones(l, r); err != nil {
		return nil, err
	}
	unit := commonUnit(l, r)
	duration, count := durationTypes[unit], arrow.PrimitiveTypes.Int64
	plan.result = duration

	var moved *operand // an instant or a time of day that a duration moves
	var err error
	switch additive := plan.op == Add || plan.op == Subtract; {
	case !additive && l.class == classDuration && r.isInteger():
		err = plan.convert(duration, count)
	case plan.op == Multiply && l.isInteger() && r.class == classDuration:
		err = plan.convert(count, duration)
	case additive && l.isTemporal() && r.class == classDuration:
		moved, err = l, plan.convert(duration, duration)
	case plan.op == Add && l.class == classDuration && r.isTemporal():
		moved, err = r, plan.convert(duration, duration)
	case plan.op == Subtract && l.isTemporal() && l.class == r.class:
		err = plan.convert(duration, duration)
	default:
		err = mismatch(l, r)
	}
	if err != nil {
		return nil, err
	}

	if moved != nil && moved.class == classInstant {
		plan.result = &arrow.TimestampType{Unit: unit, TimeZone: zoneOf(moved.dtype)}
	}
	result, err := c.engine().arithmetic(c, plan)
	if err != nil || moved == nil || moved.class != classTimeOfDay {
		return result, err
	}
	return c.asTimeOfDay(result, unit)
}

// commonUnit returns the finer of the operands' units. A Go value counts as the
// column's unit if it is a whole number of those.
func commonUnit(left, right *operand) arrow.TimeUnit {
	if left.literal {
		left, right = right, left
	}
	if !left.isTemporal() {
		return unitOf(right.tick)
	}
	unit := unitOf(left.tick)
	if !right.isTemporal() {
		return unit
	}
	if right.literal {
		if _, whole := right.value.integer.Times(uint64(right.tick)).Over(uint64(unit.Multiplier())); whole {
			return unit
		}
	}
	return max(unit, unitOf(right.tick))
}

// asTimeOfDay casts durations since midnight, and refuses those outside the day.
func (c *call) asTimeOfDay(durations data.Column, unit arrow.TimeUnit) (data.Column, error) {
	col, err := c.open(durations)
	if err != nil {
		return nil, err
	}
	var target arrow.DataType = &arrow.Time64Type{Unit: unit}
	if unit <= arrow.Millisecond {
		target = &arrow.Time32Type{Unit: unit}
	}
	plan := conversionTo(col.typeInfo, target, CastOptions{})
	plan.scale = kernels.Scale{Divide: 1, Multiply: 1, Max: day/col.tick - 1}
	return c.engine().cast(c, col, plan)
}
