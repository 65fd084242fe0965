package dispatch

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels"
)

// A class groups the types whose values can meet in one operation.
type class uint8

const (
	classOther class = iota
	classBoolean
	classText // strings and binary values, in every layout
	classDecimal
	classNumber
	classInstant // dates and timestamps
	classTimeOfDay
	classDuration
)

const day = int64(24 * time.Hour)

// typeInfo is what the kernels need to know of a type.
type typeInfo struct {
	class class
	kind  kernels.Kind // how numbers and temporal values are stored
	tick  int64        // nanoseconds in one unit of a temporal type; 1 for numbers
}

func (t typeInfo) isTemporal() bool { return t.class >= classInstant }

// hasKind reports whether values are stored as numbers.
func (t typeInfo) hasKind() bool { return t.class >= classNumber }

func (t typeInfo) isInteger() bool { return t.class == classNumber && !t.kind.IsFloat() }

var kindTypes = [kernels.KindCount]arrow.DataType{
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
}

var durationTypes = [...]arrow.DataType{
	arrow.Second: arrow.FixedWidthTypes.Duration_s, arrow.Millisecond: arrow.FixedWidthTypes.Duration_ms,
	arrow.Microsecond: arrow.FixedWidthTypes.Duration_us, arrow.Nanosecond: arrow.FixedWidthTypes.Duration_ns,
}

// typeInfos leaves tick zero where the type's unit sets it.
var typeInfos = [...]typeInfo{
	arrow.BOOL:   {class: classBoolean},
	arrow.STRING: {class: classText}, arrow.LARGE_STRING: {class: classText}, arrow.STRING_VIEW: {class: classText},
	arrow.BINARY: {class: classText}, arrow.LARGE_BINARY: {class: classText}, arrow.BINARY_VIEW: {class: classText},
	arrow.FIXED_SIZE_BINARY: {class: classText},
	arrow.DECIMAL32:         {class: classDecimal}, arrow.DECIMAL64: {class: classDecimal},
	arrow.DECIMAL128: {class: classDecimal}, arrow.DECIMAL256: {class: classDecimal},

	arrow.INT8:      {classNumber, kernels.Int8, 1},
	arrow.INT16:     {classNumber, kernels.Int16, 1},
	arrow.INT32:     {classNumber, kernels.Int32, 1},
	arrow.INT64:     {classNumber, kernels.Int64, 1},
	arrow.UINT8:     {classNumber, kernels.Uint8, 1},
	arrow.UINT16:    {classNumber, kernels.Uint16, 1},
	arrow.UINT32:    {classNumber, kernels.Uint32, 1},
	arrow.UINT64:    {classNumber, kernels.Uint64, 1},
	arrow.FLOAT32:   {classNumber, kernels.Float32, 1},
	arrow.FLOAT64:   {classNumber, kernels.Float64, 1},
	arrow.DATE32:    {classInstant, kernels.Int32, day},
	arrow.DATE64:    {classInstant, kernels.Int64, int64(time.Millisecond)},
	arrow.TIMESTAMP: {classInstant, kernels.Int64, 0},
	arrow.TIME32:    {classTimeOfDay, kernels.Int32, 0},
	arrow.TIME64:    {classTimeOfDay, kernels.Int64, 0},
	arrow.DURATION:  {classDuration, kernels.Int64, 0},
}

func infoOf(dtype arrow.DataType) (info typeInfo) {
	if id := uint(dtype.ID()); id < uint(len(typeInfos)) {
		info = typeInfos[id]
	}
	if info.isTemporal() && info.tick == 0 {
		info.tick = int64(dtype.(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	}
	return info
}

// unitOf returns the coarsest time unit that can count ticks of this length.
func unitOf(tick int64) arrow.TimeUnit {
	unit := arrow.Second
	for tick%int64(unit.Multiplier()) != 0 {
		unit++
	}
	return unit
}

// promote returns the kind in which arrow-go does arithmetic on a and b.
func promote(a, b kernels.Kind) kernels.Kind {
	if a > b {
		a, b = b, a
	}
	if b.IsFloat() || a.IsSigned() == b.IsSigned() {
		return b
	}
	return max(a, min(b-kernels.Uint8+1, kernels.Int64))
}

// widest returns the 64-bit kind of the same class.
func widest(kind kernels.Kind) kernels.Kind {
	switch {
	case kind.IsFloat():
		return kernels.Float64
	case kind.IsSigned():
		return kernels.Int64
	}
	return kernels.Uint64
}
