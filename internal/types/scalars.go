package types

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// ScalarOf returns a row, which is nil if null, as a scalar that needs no release. Its family is not Other.
func ScalarOf(dtype arrow.DataType, row []byte) scalar.Scalar {
	switch info := InfoOf(dtype); {
	case row == nil:
		return scalar.MakeNullScalar(dtype)
	case info.Family == Boolean:
		return scalar.NewBooleanScalar(row[0] != 0)
	case info.Family == Decimal:
		return decimalScalar(dtype, kernels.LoadInt256(row[:dtype.(arrow.DecimalType).BitWidth()/8]))
	case info.Family == String:
		return stringScalar(dtype, memory.NewBufferBytes(bytes.Clone(row)))
	default:
		return NewScalar(dtype, LoadNumber(info.Kind, row, 0))
	}
}

// NewScalar returns n, which fits, as a scalar of a numeric or temporal type.
func NewScalar(dtype arrow.DataType, n Number) scalar.Scalar {
	switch v := n.Integer.Lo; dtype.ID() {
	case arrow.INT8:
		return scalar.NewInt8Scalar(int8(v))
	case arrow.INT16:
		return scalar.NewInt16Scalar(int16(v))
	case arrow.INT32:
		return scalar.NewInt32Scalar(int32(v))
	case arrow.INT64:
		return scalar.NewInt64Scalar(int64(v))
	case arrow.UINT8:
		return scalar.NewUint8Scalar(uint8(v))
	case arrow.UINT16:
		return scalar.NewUint16Scalar(uint16(v))
	case arrow.UINT32:
		return scalar.NewUint32Scalar(uint32(v))
	case arrow.UINT64:
		return scalar.NewUint64Scalar(v)
	case arrow.FLOAT32:
		return scalar.NewFloat32Scalar(float32(n.Float))
	case arrow.FLOAT64:
		return scalar.NewFloat64Scalar(n.Float)
	case arrow.DATE32:
		return scalar.NewDate32Scalar(arrow.Date32(v))
	case arrow.DATE64:
		return scalar.NewDate64Scalar(arrow.Date64(v))
	case arrow.TIME32:
		return scalar.NewTime32Scalar(arrow.Time32(v), dtype)
	case arrow.TIME64:
		return scalar.NewTime64Scalar(arrow.Time64(v), dtype)
	case arrow.TIMESTAMP:
		return scalar.NewTimestampScalar(arrow.Timestamp(v), dtype)
	default:
		return scalar.NewDurationScalar(arrow.Duration(v), dtype)
	}
}

func decimalScalar(dtype arrow.DataType, digits kernels.Int256) scalar.Scalar {
	// arrow-go has no constructors for the two narrow kinds.
	low, _ := digits.Int128()
	switch result := scalar.MakeNullScalar(dtype).(type) {
	case *scalar.Decimal32:
		result.Valid, result.Value = true, decimal.Decimal32(low.Lo)
		return result
	case *scalar.Decimal64:
		result.Valid, result.Value = true, decimal.Decimal64(low.Lo)
		return result
	case *scalar.Decimal128:
		return scalar.NewDecimal128Scalar(decimal128.New(low.Hi, low.Lo), dtype)
	}
	var words [4]uint64
	digits.Store(view.Bytes(words[:]))
	return scalar.NewDecimal256Scalar(decimal256.New(words[3], words[2], words[1], words[0]), dtype)
}

// stringScalar takes collected memory, so that the scalar needs no release.
func stringScalar(dtype arrow.DataType, value *memory.Buffer) scalar.Scalar {
	switch dtype.ID() {
	case arrow.STRING:
		return scalar.NewStringScalarFromBuffer(value)
	case arrow.LARGE_STRING:
		return scalar.NewLargeStringScalarFromBuffer(value)
	case arrow.STRING_VIEW:
		return scalar.NewStringViewScalarFromBuffer(value)
	case arrow.LARGE_BINARY:
		return scalar.NewLargeBinaryScalar(value)
	case arrow.BINARY_VIEW:
		return scalar.NewBinaryViewScalar(value)
	case arrow.FIXED_SIZE_BINARY:
		return scalar.NewFixedSizeBinaryScalar(value, dtype)
	}
	return scalar.NewBinaryScalar(value, dtype)
}
