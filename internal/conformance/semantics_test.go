package conformance

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
)

func TestGoValuesInComparisons(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		small := s.json(int8Type, "[-128, 2, 3, 127, null]")
		s.is(boolean, "[true,true,true,true,null]")(volley.Less(s.ctx, small, 1000))
		s.is(boolean, "[false,false,true,true,null]")(volley.Greater(s.ctx, small, 2.5))
		s.is(boolean, "[false,false,true,true,null]")(volley.LessEqual(s.ctx, 2.5, small))
		s.is(boolean, "[false,true,false,false,null]")(volley.Equal(s.ctx, small, 2.0))
		s.is(boolean, "[true,true,true,true,null]")(volley.NotEqual(s.ctx, small, math.NaN()))
		s.is(boolean, "[true,true,true,true,null]")(volley.Less(s.ctx, small, uint64(math.MaxUint64)))
		s.is(boolean, "[null,null,null,null,null]")(volley.Equal(s.ctx, small, scalar.ScalarNull))
		s.is(boolean, "[true]")(volley.Less(s.ctx, s.json(int64Type, "[9223372036854775807]"), 0x1p63))

		// A Go float is rounded to a float32 column's type; a typed scalar is not.
		tenth := s.json(float32Type, `[0.1, "+Inf"]`)
		s.is(boolean, "[true,false]")(volley.Equal(s.ctx, tenth, 0.1))
		s.is(boolean, "[false,false]")(volley.Equal(s.ctx, tenth, scalar.NewFloat64Scalar(0.1)))
		s.is(boolean, "[false,true]")(volley.Greater(s.ctx, tenth, 1e300))

		seconds := s.json(arrow.FixedWidthTypes.Timestamp_s, "[-1, 0, 1]")
		s.is(boolean, "[false,true,true]")(volley.GreaterEqual(s.ctx, seconds, time.Unix(0, -1)))
		s.is(boolean, "[true,true,true]")(volley.Less(s.ctx, seconds, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)))
		s.is(boolean, "[false,true,false]")(volley.Equal(s.ctx, seconds, arrow.Date32(0)))
		s.is(boolean, "[false,true]")(volley.Greater(s.ctx, s.json(arrow.FixedWidthTypes.Duration_s, "[1,2]"), 1500*time.Millisecond))
	})
}

func TestGoValuesInArithmetic(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		small, floats := s.json(int8Type, "[7, -7, null]"), s.json(float32Type, "[1, 2]")
		s.is(int8Type, "[8, -6, null]")(volley.Add(s.ctx, small, 1))
		s.is(int8Type, "[3, -3, null]")(volley.Divide(s.ctx, small, 2))
		s.is(int64Type, "[993, 1007, null]")(volley.Subtract(s.ctx, 1000, small))
		s.is(int64Type, "[8, -6, null]")(volley.Add(s.ctx, small, scalar.NewInt64Scalar(1)))
		s.is(float64Type, "[3.5, -3.5, null]")(volley.Divide(s.ctx, small, 2.0))
		s.is(float32Type, "[0.1, 0.2]")(volley.Multiply(s.ctx, floats, 0.1))
		s.is(float32Type, `["+Inf", "+Inf"]`)(volley.Divide(s.ctx, floats, 0))
		s.is(float64Type, "[1e300, 2e300]")(volley.Multiply(s.ctx, floats, 1e300))
		s.is(float64Type, "[1e-300, 2e-300]")(volley.Multiply(s.ctx, floats, 1e-300))
		s.fails(errorOf(volley.Multiply(s.ctx, small, 100)), arrow.ErrInvalid, "multiply", "row 0", "7 * 100 overflows int8")
		s.fails(errorOf(volley.Divide(s.ctx, small, 0)), arrow.ErrInvalid, "divide", "zero")
	})
}

func TestTemporalArithmetic(t *testing.T) {
	types := arrow.FixedWidthTypes
	onEachBackend(t, func(s *suite) {
		tokyo := func(unit arrow.TimeUnit) arrow.DataType {
			return &arrow.TimestampType{Unit: unit, TimeZone: "Asia/Tokyo"}
		}
		stamps, waits := s.json(tokyo(arrow.Second), "[10, 20, null]"), s.json(types.Duration_ms, "[1, -1500, 3]")
		s.is(tokyo(arrow.Millisecond), "[10001, 18500, null]")(volley.Add(s.ctx, stamps, waits))
		s.is(tokyo(arrow.Millisecond), "[10001, 18500, null]")(volley.Add(s.ctx, waits, stamps))
		s.is(tokyo(arrow.Second), "[-50, -40, null]")(volley.Subtract(s.ctx, stamps, time.Minute))
		s.is(tokyo(arrow.Nanosecond), "[10000000001, 20000000001, null]")(volley.Add(s.ctx, stamps, time.Nanosecond))
		s.is(types.Duration_s, "[5, 15, null]")(volley.Subtract(s.ctx, stamps, time.Unix(5, 0)))
		s.is(types.Duration_ms, "[2, -3000, 6]")(volley.Add(s.ctx, waits, waits))
		s.is(types.Duration_ms, "[3, -4500, 9]")(volley.Multiply(s.ctx, 3, waits))
		s.is(types.Duration_ms, "[0, -750, 1]")(volley.Divide(s.ctx, waits, 2))
		s.is(types.Duration_ns, "[2000000000]")(volley.Multiply(s.ctx, s.json(int8Type, "[2]"), time.Second))

		dates := s.json(types.Date32, "[1, 3]")
		s.is(types.Duration_s, "[-86400, 86400]")(volley.Subtract(s.ctx, dates, arrow.Date32(2)))
		s.is(&arrow.TimestampType{Unit: arrow.Second}, "[90000, 262800]")(volley.Add(s.ctx, dates, time.Hour))

		times := s.json(types.Time32s, "[0, 86000]")
		s.is(types.Time32s, "[399, 86399]")(volley.Add(s.ctx, times, 399*time.Second))
		s.is(types.Duration_s, "[0, 0]")(volley.Subtract(s.ctx, times, times))
		s.fails(errorOf(volley.Add(s.ctx, times, 400*time.Second)), arrow.ErrInvalid, "row 1")
		s.fails(errorOf(volley.Subtract(s.ctx, times, time.Second)), arrow.ErrInvalid, "row 0")
		s.fails(errorOf(volley.Add(s.ctx, s.json(types.Time64us, "[0, 1]"), 24*time.Hour-time.Microsecond)), arrow.ErrInvalid, "row 1")
		s.fails(errorOf(volley.Subtract(s.ctx, s.json(types.Time64ns, "[1, 0]"), time.Nanosecond)), arrow.ErrInvalid, "row 1")
		s.fails(errorOf(volley.Add(s.ctx, s.json(types.Timestamp_s, "[0, 10000000000]"), time.Nanosecond)), arrow.ErrInvalid, "row 1")

		naive := s.json(&arrow.TimestampType{Unit: arrow.Second}, "[1, 2, 3]")
		s.fails(errorOf(volley.Subtract(s.ctx, stamps, naive)), arrow.ErrType, "time zone")
		s.fails(errorOf(volley.Less(s.ctx, stamps, naive)), arrow.ErrType, "time zone")
		s.fails(errorOf(volley.Add(s.ctx, stamps, stamps)), arrow.ErrType)
		s.fails(errorOf(volley.Subtract(s.ctx, waits, stamps)), arrow.ErrType)
		s.fails(errorOf(volley.Add(s.ctx, stamps, 1)), arrow.ErrType)
		s.fails(errorOf(volley.Sum(s.ctx, stamps)), arrow.ErrType)
	})
}

type foreignColumn struct{ volley.Column }

type wrappedArray struct{ arrow.Array }

func TestBadArguments(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		ints, mask := s.json(int32Type, "[1,2,3]"), s.json(boolean, "[true,false]")
		for _, bad := range []volley.Column{nil, (*array.Int32)(nil), (*arrow.Chunked)(nil), (*arrow.Column)(nil), foreignColumn{ints}} {
			s.fails(errorOf(volley.Sum(s.ctx, bad)), arrow.ErrType)
			s.fails(errorOf(volley.Filter(s.ctx, bad, mask)), arrow.ErrType)
			s.fails(errorOf(volley.Take(s.ctx, ints, bad)), arrow.ErrType)
			s.fails(errorOf(volley.Cast(s.ctx, bad, int64Type)), arrow.ErrType)
			s.fails(errorOf(volley.Add(s.ctx, ints, bad)), arrow.ErrType)
			s.fails(errorOf(volley.Not(s.ctx, bad)), arrow.ErrType)
		}
		s.fails(errorOf(volley.Add(s.ctx, 1, 2)), arrow.ErrType, "column")
		s.fails(errorOf(volley.Add(s.ctx, ints, []int{1})), arrow.ErrType, "[]int")
		s.fails(errorOf(volley.Add(s.ctx, mask, mask)), arrow.ErrType)
		s.fails(errorOf(volley.Equal(s.ctx, ints, true)), arrow.ErrType)
		s.fails(errorOf(volley.And(s.ctx, ints, ints)), arrow.ErrType, "boolean")
		s.fails(errorOf(volley.Not(s.ctx, ints)), arrow.ErrType, "boolean")
		s.fails(errorOf(volley.Filter(s.ctx, ints, ints)), arrow.ErrType, "boolean")
		s.fails(errorOf(volley.Take(s.ctx, ints, mask)), arrow.ErrType, "integers")
		s.fails(errorOf(volley.Take(s.ctx, wrappedArray{ints}, s.json(int8Type, "[0]"))), arrow.ErrType)
		s.fails(errorOf(volley.Cast(s.ctx, ints, nil)), arrow.ErrType)
		s.fails(errorOf(volley.Filter(s.ctx, ints, mask)), arrow.ErrInvalid, "3 rows", "has 2")
		s.fails(errorOf(volley.Add(s.ctx, ints, s.json(int32Type, "[1]"))), arrow.ErrInvalid, "3 and 1")
		s.fails(errorOf(volley.Take(s.ctx, ints, s.json(int8Type, "[0,-1]"))), arrow.ErrIndex, "take", "row 1", "-1")
		s.fails(errorOf(volley.Sum(volley.WithBackend(s.ctx, "abacus"), ints)), arrow.ErrInvalid, "abacus", string(s.backend))

		released := array.NewSlice(ints, 0, 1)
		released.Release()
		s.fails(errorOf(volley.Sum(s.ctx, released)), arrow.ErrInvalid, "release")
	})
}

func TestShortBuffersAreRefused(t *testing.T) {
	sized := func(size int) *memory.Buffer { return memory.NewBufferBytes(make([]byte, size)) }
	onEachBackend(t, func(s *suite) {
		for _, d := range []*array.Data{
			array.NewData(int64Type, 128, []*memory.Buffer{nil, nil}, nil, 0, 0),
			array.NewData(int64Type, 128, []*memory.Buffer{sized(15), sized(1024)}, nil, -1, 0),
			array.NewData(int64Type, 128, []*memory.Buffer{sized(16), sized(1032)}, nil, 1, 1),
			array.NewData(int64Type, 128, []*memory.Buffer{nil, sized(1024)}, nil, 5, 0),
			array.NewData(boolean, 128, []*memory.Buffer{nil, sized(16)}, nil, 0, 1),
			array.NewData(boolean, 128, []*memory.Buffer{nil, sized(16)}, nil, 0, -1),
			array.NewData(boolean, 128, []*memory.Buffer{nil, sized(16)}, nil, 0, math.MaxInt-5),
			array.NewData(&arrow.FixedSizeBinaryType{ByteWidth: 8}, 128, []*memory.Buffer{nil, sized(1023)}, nil, 0, 0),
		} {
			col, mask := array.MakeFromData(d), s.json(boolean, many("true", 128))
			s.fails(errorOf(volley.Max(s.ctx, col)), arrow.ErrInvalid)
			s.fails(errorOf(volley.Filter(s.ctx, col, mask)), arrow.ErrInvalid)
			s.fails(errorOf(volley.Filter(s.ctx, mask, col)), arrow.ErrInvalid)
			s.fails(errorOf(volley.Equal(s.ctx, col, col)), arrow.ErrInvalid)
		}
	})
}
