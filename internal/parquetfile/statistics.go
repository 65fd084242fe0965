package parquetfile

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/scan"
)

// provenBounds returns what a row group's statistics prove of a leaf that is a whole column,
// and is read as dtype. It takes the footer's own fields, since arrow-go's accessors give
// an absent one as zero.
func provenBounds(footer *metadata.FileMetaData, group, leaf int, dtype arrow.DataType) (b scan.Bounds) {
	column, rows, chunks := footer.Schema.Column(leaf), footer.RowGroups[group].NumRows, footer.RowGroups[group].Columns
	if dtype.ID() == arrow.NULL {
		return scan.Bounds{AllNull: true}
	}
	if column.MaxRepetitionLevel() > 0 || leaf >= len(chunks) || chunks[leaf].MetaData == nil || chunks[leaf].MetaData.NumValues != rows {
		return b
	}
	b.NoNulls = column.MaxDefinitionLevel() == 0
	stats := chunks[leaf].MetaData.Statistics
	if stats == nil {
		return b
	}
	if stats.IsSetNullCount() && !b.NoNulls {
		b.NoNulls = *stats.NullCount == 0
		b.AllNull = *stats.NullCount == rows && len(stats.Min)+len(stats.Max)+len(stats.MinValue)+len(stats.MaxValue) == 0
	}
	least, most := stats.MinValue, stats.MaxValue
	switch order := orderOf(footer, leaf); {
	case order == unknownOrder:
		return b
	case order == unstatedOrder || least == nil && most == nil:
		// The deprecated fields compare signed numbers, or signed bytes, whatever the column's type.
		least, most = stats.Min, stats.Max
		if (isBytes(column) || column.SortOrder() != schema.SortSIGNED) && (!bytes.Equal(least, most) || footer.GetCreatedBy() == "") {
			return b
		}
	}
	isCut := stats.IsSetIsMinValueExact() && !*stats.IsMinValueExact || stats.IsSetIsMaxValueExact() && !*stats.IsMaxValueExact
	if _, isDecimal := column.LogicalType().(schema.DecimalLogicalType); isDecimal && isBytes(column) && isCut {
		return b // the first bytes of a number do not bound it
	}
	if least != nil && most != nil && !isMiscounted(footer.WriterVersion(), column, least, most) {
		b.Range = rangeOf(least, most, column, dtype)
		b.MayBeEmpty = len(least) > 0 && column.PhysicalType() == parquet.Types.ByteArray && overlooksEmptyStrings(footer.WriterVersion())
	}
	return b
}

// A columnOrder is what a footer says of the order behind min_value and max_value.
type columnOrder uint8

const (
	unknownOrder columnOrder = iota
	unstatedOrder
	valueOrder // that of the values, apart from NaN and the sign of zero
)

func orderOf(footer *metadata.FileMetaData, leaf int) columnOrder {
	column := footer.Schema.Column(leaf)
	switch orders := footer.ColumnOrders; {
	case column.SortOrder() == schema.SortUNKNOWN:
	case len(orders) == 0:
		return unstatedOrder
	case len(orders) != footer.Schema.NumColumns():
	case orders[leaf].IsSetTYPE_ORDER(), orders[leaf].IsSetIEEE_754_TOTAL_ORDER() && isFloat(column):
		return valueOrder
	}
	return unknownOrder
}

func isBytes(column *schema.Column) bool {
	return column.PhysicalType() == parquet.Types.ByteArray || column.PhysicalType() == parquet.Types.FixedLenByteArray
}

func isFloat(column *schema.Column) bool {
	return column.PhysicalType() == parquet.Types.Float || column.PhysicalType() == parquet.Types.Double
}

// overlooksEmptyStrings reports arrow-go, which leaves an array whose strings are all empty out of
// the bounds. Volley's own writer, which names itself as the build, does not.
func overlooksEmptyStrings(writer *metadata.AppVersion) bool {
	return writer.App == "parquet-go" && writer.Build != "volley"
}

// isMiscounted reports a writer that is known to have got such a column's bounds wrong.
func isMiscounted(writer *metadata.AppVersion, column *schema.Column, least, most []byte) bool {
	physical := column.PhysicalType()
	if isBytes(column) {
		physical = parquet.Types.FixedLenByteArray // the faults with decimals are in both kinds
	}
	bounds := metadata.EncodedStatistics{HasMin: true, Min: least, HasMax: true, Max: most}
	return !writer.HasCorrectStatistics(physical, column.LogicalType(), bounds, column.SortOrder())
}
