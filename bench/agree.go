package bench

import (
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// agree returns an error that shows the first difference between two answers.
func agree(in Input, got, want arrow.Array) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("it has %d rows, not %d", got.Len(), want.Len())
	}
	if in.Query != nil {
		return agreeOnQuery(in.Query, got, want)
	}
	if _, isAggregate := volleyAggregates[in.Op]; isAggregate {
		return agreeOnAggregate(in, got, want)
	}
	if got.DataType().ID() == arrow.DECIMAL128 && want.DataType().ID() == arrow.DECIMAL128 && scaleOf(got) == scaleOf(want) {
		// Libraries give a result different precisions.
		got = array.MakeFromData(array.NewData(want.DataType(), got.Len(), got.Data().Buffers(), nil, got.NullN(), got.Data().Offset()))
		defer got.Release()
	}
	if !arrow.TypeEqual(got.DataType(), want.DataType()) {
		return fmt.Errorf("it has type %s, not %s", got.DataType(), want.DataType())
	}
	if array.Equal(got, want) {
		return nil
	}
	for row := range got.Len() { // as text, NaN equals NaN
		if a, b := got.ValueStr(row), want.ValueStr(row); a != b && (in.To == nil || !spellSameFloat(in.Values.DataType(), in.To, a, b)) {
			return fmt.Errorf("row %d is %s, not %s", row, a, b)
		}
	}
	return nil
}

func scaleOf(decimals arrow.Array) int32 { return decimals.DataType().(arrow.DecimalType).GetScale() }

// spellSameFloat allows for libraries that write a float differently, as 1 and 1.0.
func spellSameFloat(dtype, to arrow.DataType, a, b string) bool {
	if !arrow.IsFloating(dtype.ID()) || to != text && to != textView {
		return false
	}
	bits := dtype.(arrow.FixedWidthDataType).BitWidth()
	x, xErr := strconv.ParseFloat(a, bits)
	y, yErr := strconv.ParseFloat(b, bits)
	return xErr == nil && yErr == nil && x == y
}

// agreeOnAggregate ignores the type, which libraries choose differently, and lets
// float sums differ as far as the order of addition can make them.
func agreeOnAggregate(in Input, got, want arrow.Array) error {
	a, b := got.ValueStr(0), want.ValueStr(0)
	if a == b {
		return nil
	}
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	if xErr == nil && yErr == nil && arrow.IsFloating(want.DataType().ID()) {
		tolerance := 0.0
		switch in.Op {
		case Sum:
			tolerance = 1e-9 * magnitude(in.Values)
		case Min, Max:
		default:
			tolerance = 1e-9 * max(magnitude(in.Values)/float64(in.Values.Len()-in.Values.NullN()), math.Abs(y))
		}
		if want.DataType().ID() == arrow.FLOAT32 {
			x, y = float64(float32(x)), float64(float32(y))
		}
		if math.Abs(x-y) <= tolerance {
			return nil
		}
	}
	return fmt.Errorf("it is %s, not %s", a, b)
}

// magnitude returns the sum of a float array's valid magnitudes; for others, zero.
func magnitude(values arrow.Array) float64 {
	switch values := values.(type) {
	case *array.Float32:
		return sumMagnitudes(values, values.Values())
	case *array.Float64:
		return sumMagnitudes(values, values.Values())
	}
	return 0
}

func sumMagnitudes[T float32 | float64](values arrow.Array, raw []T) (sum float64) {
	for row, v := range raw {
		if values.IsValid(row) {
			sum += math.Abs(float64(v))
		}
	}
	return sum
}
