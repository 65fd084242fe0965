package parquetfile

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/scan"
)

// bounds returns what a row group's statistics say of a column. arrow-go leaves out
// those of writers that are known to have got them wrong.
func (f *File) bounds(group *metadata.RowGroupMetaData, column int) (b scan.Bounds) {
	field := &f.manifest.Fields[column]
	if !field.IsLeaf() || field.LevelInfo.RepLevel > 0 {
		return b
	}
	chunk, err := group.ColumnChunk(field.ColIndex)
	if err != nil {
		return b // reading it will say why
	}
	if set, err := chunk.StatsSet(); !set || err != nil {
		return b
	}
	stats, err := chunk.Statistics()
	if err != nil || stats == nil {
		return b
	}
	if stats.HasNullCount() {
		b.NoNulls, b.AllNull = stats.NullCount() == 0, stats.NullCount() == group.NumRows()
	}
	if stats.HasMinMax() {
		b.Range = rangeOf(stats, field.Field.Type)
	}
	return b
}

// rangeOf returns nil unless the statistics are in the column's own terms.
func rangeOf(stats metadata.TypedStatistics, dtype arrow.DataType) arrow.Array {
	if encoded, ok := dtype.(*arrow.DictionaryType); ok {
		dtype = encoded.ValueType
	}
	least, most := stats.EncodeMin(), stats.EncodeMax()
	switch s := stats.(type) {
	case *metadata.Float32Statistics:
		if math.IsNaN(float64(s.Min())) || math.IsNaN(float64(s.Max())) {
			return nil
		}
	case *metadata.Float64Statistics:
		if math.IsNaN(s.Min()) || math.IsNaN(s.Max()) {
			return nil
		}
	}
	isNumber := stats.Type() != parquet.Types.ByteArray && stats.Type() != parquet.Types.FixedLenByteArray
	switch id := dtype.ID(); {
	case !isNumber && (arrow.IsBaseBinary(id) || id == arrow.STRING_VIEW || id == arrow.BINARY_VIEW):
		b := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
		b.AppendValues([][]byte{least, most}, nil)
		return b.NewArray()
	case !isNumber && arrow.IsDecimal(id): // these are big-endian
		least, most = slices.Clone(least), slices.Clone(most)
		slices.Reverse(least)
		slices.Reverse(most)
	case !isNumber || !isStoredAsItIs(dtype, stats.Descr()):
		return nil
	}
	width := dtype.(arrow.FixedWidthDataType).Bytes()
	if len(least) == 0 || len(most) == 0 || !isNumber && max(len(least), len(most)) > width {
		return nil
	}
	values := memory.NewBufferBytes(slices.Concat(resized(least, width), resized(most, width)))
	return array.MakeFromData(array.NewData(dtype, 2, []*memory.Buffer{nil, values}, nil, 0, 0))
}

func isStoredAsItIs(dtype arrow.DataType, column *schema.Column) bool {
	physical := column.PhysicalType()
	switch t := dtype.(type) {
	case *arrow.TimestampType, *arrow.Time32Type, *arrow.Time64Type:
		stored, ok := column.LogicalType().(interface{ TimeUnit() schema.TimeUnitType })
		units := map[schema.TimeUnitType]arrow.TimeUnit{schema.TimeUnitMillis: arrow.Millisecond, schema.TimeUnitMicros: arrow.Microsecond, schema.TimeUnitNanos: arrow.Nanosecond}
		return ok && units[stored.TimeUnit()] == t.(arrow.TemporalWithUnit).TimeUnit()
	case *arrow.Float32Type, *arrow.Float64Type:
		return physical == parquet.Types.Float || physical == parquet.Types.Double
	}
	return (physical == parquet.Types.Int32 || physical == parquet.Types.Int64) && (arrow.IsInteger(dtype.ID()) || arrow.IsDecimal(dtype.ID()) || dtype.ID() == arrow.DATE32)
}

// resized cuts or sign-extends a little-endian integer.
func resized(value []byte, width int) []byte {
	sign := byte(int8(value[len(value)-1]) >> 7)
	return slices.Concat(value, slices.Repeat([]byte{sign}, max(width-len(value), 0)))[:width]
}
