package types

import (
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal"

	"github.com/volley/volley/kernels"
)

var (
	bytesType      = reflect.TypeFor[[]byte]()
	underlyingType = [...]reflect.Type{
		reflect.Bool: reflect.TypeFor[bool](), reflect.String: reflect.TypeFor[string](),
		reflect.Int: reflect.TypeFor[int](), reflect.Int8: reflect.TypeFor[int8](), reflect.Int16: reflect.TypeFor[int16](),
		reflect.Int32: reflect.TypeFor[int32](), reflect.Int64: reflect.TypeFor[int64](),
		reflect.Uint: reflect.TypeFor[uint](), reflect.Uint8: reflect.TypeFor[uint8](), reflect.Uint16: reflect.TypeFor[uint16](),
		reflect.Uint32: reflect.TypeFor[uint32](), reflect.Uint64: reflect.TypeFor[uint64](),
		reflect.Float32: reflect.TypeFor[float32](), reflect.Float64: reflect.TypeFor[float64](),
		reflect.Slice: bytesType, reflect.Struct: reflect.TypeFor[time.Time](), reflect.UnsafePointer: nil,
	}
)

// Underlying returns a value of a named Go type, such as time.Month, as the operand that it
// stands for. It returns any other value as it is.
func Underlying(value any) any {
	switch value.(type) {
	case nil, time.Duration, arrow.Date32, arrow.Date64: // operands of their own
		return value
	case decimal.Decimal32, decimal.Decimal64, arrow.Timestamp, arrow.Time32, arrow.Time64, arrow.Duration: // these lack their scale or unit
		return value
	}
	v := reflect.ValueOf(value)
	if to := underlyingType[v.Kind()]; to != nil && v.Type() != to && v.Type().ConvertibleTo(to) {
		return v.Convert(to).Interface()
	}
	return value
}

// IsList reports a slice that stands for its elements among the values of IsIn.
func IsList(value reflect.Value) bool {
	return value.Kind() == reflect.Slice && !value.Type().ConvertibleTo(bytesType)
}

// LiteralValue returns a nil type for a value that cannot be an operand.
func LiteralValue(source any) (arrow.DataType, Number) {
	switch v := source.(type) {
	case bool:
		return arrow.FixedWidthTypes.Boolean, BoolNumber(v)
	case int:
		return integerLiteral(int64(v))
	case int8:
		return integerLiteral(v)
	case int16:
		return integerLiteral(v)
	case int32:
		return integerLiteral(v)
	case int64:
		return integerLiteral(v)
	case uint:
		return integerLiteral(uint64(v))
	case uint8:
		return integerLiteral(v)
	case uint16:
		return integerLiteral(v)
	case uint32:
		return integerLiteral(v)
	case uint64:
		return integerLiteral(v)
	case float32:
		return arrow.PrimitiveTypes.Float32, FloatNumber(float64(v))
	case float64:
		return arrow.PrimitiveTypes.Float64, FloatNumber(v)
	case arrow.Date32:
		return arrow.FixedWidthTypes.Date32, IntNumber(v)
	case arrow.Date64:
		return arrow.FixedWidthTypes.Date64, IntNumber(v)
	case time.Duration:
		return arrow.FixedWidthTypes.Duration_ns, IntNumber(v)
	case time.Time:
		nanoseconds := kernels.Widen(v.Unix()).Times(uint64(time.Second)).Add(kernels.Widen(int64(v.Nanosecond())))
		return arrow.FixedWidthTypes.Timestamp_ns, Number{Integer: nanoseconds}
	}
	return nil, Number{}
}

func integerLiteral[T kernels.Integer](v T) (arrow.DataType, Number) {
	return OfKind[kernels.KindOf[T]()], IntNumber(v)
}
