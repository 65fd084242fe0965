package types

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels"
)

// A Family groups the types whose values can meet in one operation.
type Family uint8

const (
	Other Family = iota
	Boolean
	String // strings and binary values, in every layout
	Decimal
	Numeric
	Instant // dates and timestamps
	TimeOfDay
	Duration
)

const Day = int64(24 * time.Hour)

// Info is what the kernels need to know of a type.
type Info struct {
	Family Family
	Kind   kernels.Kind // how numbers and temporal values are stored
	Tick   int64        // nanoseconds in one unit of a temporal type; 1 for numbers
}

func (t Info) IsTemporal() bool { return t.Family >= Instant }

// HasKind reports whether values are stored as numbers.
func (t Info) HasKind() bool { return t.Family >= Numeric }

func (t Info) IsInteger() bool { return t.Family == Numeric && !t.Kind.IsFloat() }

var OfKind = [kernels.KindCount]arrow.DataType{
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
}

var Durations = [...]arrow.DataType{
	arrow.Second: arrow.FixedWidthTypes.Duration_s, arrow.Millisecond: arrow.FixedWidthTypes.Duration_ms,
	arrow.Microsecond: arrow.FixedWidthTypes.Duration_us, arrow.Nanosecond: arrow.FixedWidthTypes.Duration_ns,
}

// TimesOfDay has the type of each unit.
var TimesOfDay = [...]arrow.DataType{
	arrow.Second: arrow.FixedWidthTypes.Time32s, arrow.Millisecond: arrow.FixedWidthTypes.Time32ms,
	arrow.Microsecond: arrow.FixedWidthTypes.Time64us, arrow.Nanosecond: arrow.FixedWidthTypes.Time64ns,
}

// Infos leaves tick zero where the type's unit sets it.
var Infos = [...]Info{
	arrow.BOOL:   {Family: Boolean},
	arrow.STRING: {Family: String}, arrow.LARGE_STRING: {Family: String}, arrow.STRING_VIEW: {Family: String},
	arrow.BINARY: {Family: String}, arrow.LARGE_BINARY: {Family: String}, arrow.BINARY_VIEW: {Family: String},
	arrow.FIXED_SIZE_BINARY: {Family: String},
	arrow.DECIMAL32:         {Family: Decimal}, arrow.DECIMAL64: {Family: Decimal},
	arrow.DECIMAL128: {Family: Decimal}, arrow.DECIMAL256: {Family: Decimal},

	arrow.INT8:      {Numeric, kernels.Int8, 1},
	arrow.INT16:     {Numeric, kernels.Int16, 1},
	arrow.INT32:     {Numeric, kernels.Int32, 1},
	arrow.INT64:     {Numeric, kernels.Int64, 1},
	arrow.UINT8:     {Numeric, kernels.Uint8, 1},
	arrow.UINT16:    {Numeric, kernels.Uint16, 1},
	arrow.UINT32:    {Numeric, kernels.Uint32, 1},
	arrow.UINT64:    {Numeric, kernels.Uint64, 1},
	arrow.FLOAT32:   {Numeric, kernels.Float32, 1},
	arrow.FLOAT64:   {Numeric, kernels.Float64, 1},
	arrow.DATE32:    {Instant, kernels.Int32, Day},
	arrow.DATE64:    {Instant, kernels.Int64, int64(time.Millisecond)},
	arrow.TIMESTAMP: {Instant, kernels.Int64, 0},
	arrow.TIME32:    {TimeOfDay, kernels.Int32, 0},
	arrow.TIME64:    {TimeOfDay, kernels.Int64, 0},
	arrow.DURATION:  {Duration, kernels.Int64, 0},
}

func InfoOf(dtype arrow.DataType) (info Info) {
	if id := uint(dtype.ID()); id < uint(len(Infos)) {
		info = Infos[id]
	}
	if info.IsTemporal() && info.Tick == 0 {
		info.Tick = int64(dtype.(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	}
	return info
}

// UnitOf returns the coarsest time unit that can count ticks of this length.
func UnitOf(tick int64) arrow.TimeUnit {
	unit := arrow.Second
	for tick%int64(unit.Multiplier()) != 0 {
		unit++
	}
	return unit
}

// Promote returns the kind in which arrow-go does arithmetic on a and b.
func Promote(a, b kernels.Kind) kernels.Kind {
	if a > b {
		a, b = b, a
	}
	if b.IsFloat() || a.IsSigned() == b.IsSigned() {
		return b
	}
	return max(a, min(b-kernels.Uint8+1, kernels.Int64))
}

// Widest returns the 64-bit kind of the same family.
func Widest(kind kernels.Kind) kernels.Kind {
	switch {
	case kind.IsFloat():
		return kernels.Float64
	case kind.IsSigned():
		return kernels.Int64
	}
	return kernels.Uint64
}

// IsWord reports a type whose values can be widened.
func (t Info) IsWord() bool { return t.HasKind() || t.Family == Boolean }

// WideKind returns the kind of what widened returns.
func (t Info) WideKind() kernels.Kind {
	if t.Family == Boolean {
		return kernels.Uint64
	}
	return Widest(t.Kind)
}

// Narrowed is the inverse of widened for one value, in its first bytes.
func (t Info) Narrowed(wide uint64) ScalarBits {
	if t.HasKind() && t.Kind == kernels.Float32 {
		return Pack(float32(math.Float64frombits(wide)))
	}
	return ScalarBits(wide)
}

// SignedKind returns the kind of offsets, or of a decimal's low digits, that are stored in a width.
func SignedKind(width int) kernels.Kind { return kernels.Int32 + kernels.Kind(BitOf(width > 4)) }

func ZoneOf(dtype arrow.DataType) string {
	if timestamp, ok := dtype.(*arrow.TimestampType); ok {
		return timestamp.TimeZone
	}
	return ""
}
