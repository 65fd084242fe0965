package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels"
)

// resolveTemporal counts both operands in the finer of their units, as int64.
func (p *arithmeticPlan) resolveTemporal() error {
	l, r := p.left, p.right
	if err := checkZones(l, r); err != nil {
		return err
	}
	unit := commonUnit(l, r)
	duration, count := durationTypes[unit], arrow.PrimitiveTypes.Int64
	p.result = duration

	var moved *operand // an instant or a time of day that a duration moves
	var err error
	switch additive := p.op == Add || p.op == Subtract; {
	case !additive && l.class == classDuration && r.isInteger():
		err = p.convert(duration, count)
	case p.op == Multiply && l.isInteger() && r.class == classDuration:
		err = p.convert(count, duration)
	case additive && l.isTemporal() && r.class == classDuration:
		moved, err = l, p.convert(duration, duration)
	case p.op == Add && l.class == classDuration && r.isTemporal():
		moved, err = r, p.convert(duration, duration)
	case p.op == Subtract && l.isTemporal() && l.class == r.class:
		err = p.convert(duration, duration)
	default:
		err = mismatch(l, r)
	}
	if moved != nil && moved.class == classInstant {
		p.result = &arrow.TimestampType{Unit: unit, TimeZone: zoneOf(moved.dtype)}
	}
	p.isTimeOfDay = moved != nil && moved.class == classTimeOfDay
	return err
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

// toTimeOfDay converts durations since midnight, and refuses those outside the day.
func toTimeOfDay(durations typeInfo) conversion {
	unit := unitOf(durations.tick)
	var target arrow.DataType = &arrow.Time64Type{Unit: unit}
	if unit <= arrow.Millisecond {
		target = &arrow.Time32Type{Unit: unit}
	}
	plan := conversionTo(durations, target, CastOptions{})
	plan.scale = kernels.Scale{Divide: 1, Multiply: 1, Max: day/durations.tick - 1}
	return plan
}
