package parquetfile

import (
	"bytes"
	"math/big"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// bounds returns what a row group's statistics prove of a column.
func (f *File) bounds(group, column int) scan.Bounds {
	leaf := f.columns[column].leaf
	if leaf == nil {
		return scan.Bounds{}
	}
	return provenBounds(f.metadata, group, leaf.number, f.Schema.Field(column).Type)
}

// rangeOf decodes two bounds as the values of a column that is read as dtype; text as binary,
// since a bound may end within a character. It returns nil unless they are such values, in order.
func rangeOf(least, most []byte, column *schema.Column, dtype arrow.DataType) arrow.Array {
	id, physical := dtype.ID(), column.PhysicalType()
	switch t := dtype.(type) {
	case *arrow.DictionaryType:
		return rangeOf(least, most, column, t.ValueType)
	case *arrow.RunEndEncodedType:
		return rangeOf(least, most, column, t.Encoded())
	case arrow.BinaryDataType, *arrow.FixedSizeBinaryType:
		if !isBytes(column) || column.SortOrder() != schema.SortUNSIGNED || bytes.Compare(least, most) > 0 {
			return nil
		}
		b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
		b.AppendValues([][]byte{least, most}, nil)
		return b.NewArray()
	}
	if !isWhole(least, column) || !isWhole(most, column) {
		return nil
	}
	switch {
	case id == arrow.BOOL && physical == parquet.Types.Boolean:
		if least[0] <= most[0] && most[0] <= 1 {
			return pairOf(dtype, []byte{least[0] | most[0]<<1})
		}
	case id == arrow.FLOAT32 && physical == parquet.Types.Float:
		if ends := pairOf(dtype, least, most).(*array.Float32); ends.Value(0) <= ends.Value(1) { // which NaN is not
			return ends
		}
	case id == arrow.FLOAT64 && physical == parquet.Types.Double:
		if ends := pairOf(dtype, least, most).(*array.Float64); ends.Value(0) <= ends.Value(1) {
			return ends
		}
	default:
		return integerRange(least, most, column, dtype)
	}
	return nil
}

func pairOf(dtype arrow.DataType, values ...[]byte) arrow.Array {
	return data.NewArray(dtype, 2, 0, []*memory.Buffer{nil, memory.NewBufferBytes(slices.Concat(values...))})
}

// isWhole reports a bound that has the length of one value.
func isWhole(bound []byte, column *schema.Column) bool {
	switch column.PhysicalType() {
	case parquet.Types.ByteArray:
		return len(bound) > 0
	case parquet.Types.FixedLenByteArray:
		return len(bound) > 0 && len(bound) == column.TypeLength()
	}
	return len(bound) == column.PhysicalType().ByteSize()
}

// integerRange is rangeOf for integers, decimals, dates and times.
func integerRange(least, most []byte, column *schema.Column, dtype arrow.DataType) arrow.Array {
	storedUnit, unit := unitsOf(column, dtype)
	low, high := integerOf(least, column), integerOf(most, column)
	if storedUnit == 0 || low.Cmp(high) > 0 {
		return nil
	}
	bits := uint(dtype.(arrow.FixedWidthDataType).BitWidth())
	span, lowest := new(big.Int).Lsh(big.NewInt(1), bits), new(big.Int)
	if !arrow.IsUnsignedInteger(dtype.ID()) {
		lowest.Neg(lowest.Rsh(span, 1))
	}
	var ends [][]byte
	for _, end := range []*big.Int{low, high} {
		_, rest := end.QuoRem(end.Mul(end, big.NewInt(int64(storedUnit))), big.NewInt(int64(unit)), new(big.Int))
		if rest.Sign() != 0 || end.Cmp(lowest) < 0 || new(big.Int).Sub(end, lowest).Cmp(span) >= 0 {
			return nil
		}
		value := end.Mod(end, span).FillBytes(make([]byte, bits/8))
		slices.Reverse(value)
		ends = append(ends, value)
	}
	return pairOf(dtype, ends...)
}

func integerOf(bound []byte, column *schema.Column) *big.Int {
	bigEndian := slices.Clone(bound)
	if !isBytes(column) {
		slices.Reverse(bigEndian)
	}
	value := new(big.Int).SetBytes(bigEndian)
	if column.SortOrder() == schema.SortSIGNED && bigEndian[0] >= 0x80 {
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bound))))
	}
	return value
}

// unitsOf returns what 1 stands for in a stored integer and in a value of dtype, or zeros
// if the one is not simply a multiple of the other.
func unitsOf(column *schema.Column, dtype arrow.DataType) (stored, read time.Duration) {
	const day = 24 * time.Hour
	id := dtype.ID()
	if decimal, ok := column.LogicalType().(schema.DecimalLogicalType); ok {
		if t, ok := dtype.(arrow.DecimalType); ok && t.GetScale() == decimal.Scale() {
			return 1, 1
		}
		return 0, 0
	}
	if physical := column.PhysicalType(); physical != parquet.Types.Int32 && physical != parquet.Types.Int64 {
		return 0, 0
	}
	switch logical := column.LogicalType().(type) {
	case schema.NoLogicalType, schema.IntLogicalType:
		if arrow.IsInteger(id) || id == arrow.DURATION {
			return 1, 1
		}
	case schema.DateLogicalType:
		stored = day
	case interface{ TimeUnit() schema.TimeUnitType }:
		stored = map[schema.TimeUnitType]time.Duration{
			schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
		}[logical.TimeUnit()]
	}
	switch t := dtype.(type) {
	case *arrow.Date32Type:
		return stored, day
	case *arrow.Date64Type:
		return stored, time.Millisecond
	case arrow.TemporalWithUnit:
		return stored, t.TimeUnit().Multiplier()
	}
	return 0, 0
}
