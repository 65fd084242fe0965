package parquetwriter

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/rowkey"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A leaf is one column of a Parquet file.
type leaf struct {
	physical parquet.Type
	logical  schema.LogicalType
	length   int // of a fixed-length value
	mayFail  bool
	valueWriter

	dictionary *arrow.DictionaryType // that of its field, if it has one
	latest     arrow.Array           // the values of the last dictionary in this row group
}

// A valueWriter writes some rows of an array, none of which is null.
type valueWriter interface {
	write(w file.ColumnChunkWriter, a arrow.Array, s slots) error
	// list puts values in a chunk's dictionary page, in order, before any row is written.
	list(w file.ColumnChunkWriter, a arrow.Array, rows []int) error
}

// A converter gives rows as values of a physical type.
type converter[T any] struct {
	convert func(dst []T, a arrow.Array, rows []int) error
}

func (c converter[T]) values(a arrow.Array, rows []int) ([]T, error) {
	values := make([]T, len(rows))
	if len(rows) == 0 {
		return values, nil
	}
	return values, c.convert(values, a, rows)
}

func (c converter[T]) write(w file.ColumnChunkWriter, a arrow.Array, s slots) error {
	values, err := c.values(a, s.rows)
	if err == nil {
		_, err = w.(interface {
			WriteBatch(values []T, definition, repetition []int16) (int64, error)
		}).WriteBatch(values, s.definition, s.repetition)
	}
	return err
}

func (c converter[T]) list(w file.ColumnChunkWriter, a arrow.Array, rows []int) error {
	values, err := c.values(a, rows)
	if err != nil || len(values) == 0 {
		return err
	}
	w.CurrentEncoder().(interface{ Put([]T) }).Put(values)
	indices, err := w.CurrentEncoder().FlushValues() // which belong to no row
	if err == nil {
		indices.Release()
	}
	return err
}

func leafOf(plain plainType) (*leaf, error) {
	l, dtype := &leaf{dictionary: plain.dictionary}, plain.dtype
	stored := dtype // a type that pqarrow stores in the same way
	switch t := dtype.(type) {
	case *arrow.BooleanType:
		l.valueWriter, l.dictionary = converter[bool]{booleans}, nil
	case *arrow.NullType:
		l.valueWriter, l.dictionary = numbers[int32, int32](), nil
	case *arrow.Int8Type:
		l.valueWriter = numbers[int8, int32]()
	case *arrow.Uint8Type:
		l.valueWriter = numbers[uint8, int32]()
	case *arrow.Int16Type:
		l.valueWriter = numbers[int16, int32]()
	case *arrow.Uint16Type:
		l.valueWriter = numbers[uint16, int32]()
	case *arrow.Int32Type, *arrow.Uint32Type, *arrow.Date32Type:
		l.valueWriter = numbers[int32, int32]()
	case *arrow.Int64Type, *arrow.Uint64Type, *arrow.Time64Type:
		l.valueWriter = numbers[int64, int64]()
	case *arrow.DurationType:
		l.valueWriter, stored = numbers[int64, int64](), arrow.PrimitiveTypes.Int64
	case *arrow.Float32Type:
		l.valueWriter = numbers[float32, float32]()
	case *arrow.Float64Type:
		l.valueWriter = numbers[float64, float64]()
	case *arrow.Date64Type:
		l.valueWriter, l.mayFail = converter[int32]{days}, true
	case *arrow.Time32Type:
		l.valueWriter, l.mayFail = inParquetUnit[int32](t.Unit)
	case *arrow.TimestampType:
		l.valueWriter, l.mayFail = inParquetUnit[int64](t.Unit)
	case arrow.BinaryDataType:
		if l.valueWriter, stored = (converter[parquet.ByteArray]{byteArrays[parquet.ByteArray]}), arrow.BinaryTypes.Binary; t.IsUtf8() {
			stored = arrow.BinaryTypes.String
		}
	case *arrow.FixedSizeBinaryType, *arrow.Float16Type:
		if _, width := data.LayoutOf(t); width == 0 {
			return nil, cannotHold("%s", t)
		}
		l.valueWriter = converter[parquet.FixedLenByteArray]{byteArrays[parquet.FixedLenByteArray]}
	case arrow.DecimalType:
		if t.GetPrecision() < 1 || t.GetScale() < 0 || t.GetScale() > t.GetPrecision() {
			return nil, cannotHold("%s, whose scale is not from 0 to its precision", t)
		}
		l.valueWriter, l.mayFail = fixedLength(int(pqarrow.DecimalSize(t.GetPrecision())), putDecimal), true
		stored = &arrow.Decimal256Type{Precision: t.GetPrecision(), Scale: t.GetScale()}
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		l.valueWriter, l.mayFail = fixedLength(intervalBytes, putInterval), true
		stored, plain.annotation = &arrow.FixedSizeBinaryType{ByteWidth: intervalBytes}, schema.IntervalLogicalType{}
	default:
		return nil, cannotHold("%s", t)
	}
	one := arrow.NewSchema([]arrow.Field{{Type: stored, Nullable: true}}, nil)
	columns, err := pqarrow.ToParquet(one, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	column := columns.Column(0)
	l.physical, l.logical, l.length = column.PhysicalType(), cmp.Or(plain.annotation, column.LogicalType()), column.TypeLength()
	return l, nil
}

func numbersOf[T kernels.Number](a arrow.Array) []T {
	return view.As[T](a.Data().Buffers()[1].Bytes())[a.Data().Offset():]
}

func numbers[From, To kernels.Number]() converter[To] {
	return converter[To]{func(dst []To, a arrow.Array, rows []int) error {
		values := numbersOf[From](a)
		for i, row := range rows {
			dst[i] = To(values[row])
		}
		return nil
	}}
}

func booleans(dst []bool, a arrow.Array, rows []int) error {
	values := a.(*array.Boolean)
	for i, row := range rows {
		dst[i] = values.Value(row)
	}
	return nil
}

func byteArrays[T ~[]byte](dst []T, a arrow.Array, rows []int) error {
	for i, row := range rows {
		dst[i] = rowkey.Stored(a, row)
	}
	return nil
}

// inParquetUnit turns seconds, which Parquet lacks, into milliseconds.
func inParquetUnit[T int32 | int64](unit arrow.TimeUnit) (_ converter[T], mayFail bool) {
	if unit != arrow.Second {
		return numbers[T, T](), false
	}
	return converter[T]{func(dst []T, a arrow.Array, rows []int) error {
		seconds := numbersOf[T](a)
		for i, row := range rows {
			if dst[i] = seconds[row] * 1000; dst[i]/1000 != seconds[row] {
				return cannotHold("%d seconds as milliseconds", seconds[row])
			}
		}
		return nil
	}}, true
}

func days(dst []int32, a arrow.Array, rows []int) error {
	const day = int64(24 * time.Hour / time.Millisecond)
	milliseconds := numbersOf[int64](a)
	for i, row := range rows {
		if dst[i] = int32(milliseconds[row] / day); int64(dst[i])*day != milliseconds[row] {
			return cannotHold("the date64 of %d ms as a number of days; cast it to a timestamp", milliseconds[row])
		}
	}
	return nil
}

func fixedLength(length int, put func(dst []byte, a arrow.Array, row int) error) valueWriter {
	return converter[parquet.FixedLenByteArray]{func(dst []parquet.FixedLenByteArray, a arrow.Array, rows []int) error {
		all := make([]byte, length*len(rows))
		for i, row := range rows {
			dst[i] = all[i*length:][:length:length]
			if err := put(dst[i], a, row); err != nil {
				return err
			}
		}
		return nil
	}}
}

// putDecimal stores the digits big-endian, without the bytes that only repeat the sign.
func putDecimal(dst []byte, a arrow.Array, row int) error {
	digits := rowkey.Stored(a, row)
	kept := copy(dst, digits)
	sign := byte(int8(digits[kept-1]) >> 7)
	if slices.ContainsFunc(digits[kept:], func(b byte) bool { return b != sign }) {
		return cannotHold("%s, which has more digits than %s", a.ValueStr(row), a.DataType())
	}
	for i := kept; i < len(dst); i++ {
		dst[i] = sign
	}
	slices.Reverse(dst)
	return nil
}

// An INTERVAL is months, days and milliseconds, each of 32 bits and none negative.
const intervalBytes = 12

func putInterval(dst []byte, a arrow.Array, row int) error {
	var interval arrow.MonthDayNanoInterval
	switch a := a.(type) {
	case *array.MonthInterval:
		interval.Months = int32(a.Value(row))
	case *array.DayTimeInterval:
		interval.Days, interval.Nanoseconds = a.Value(row).Days, int64(a.Value(row).Milliseconds)*1e6
	case *array.MonthDayNanoInterval:
		interval = a.Value(row)
	}
	for i, part := range [...]int64{int64(interval.Months), int64(interval.Days), interval.Nanoseconds / 1e6} {
		if part < 0 || part > math.MaxUint32 || interval.Nanoseconds%1e6 != 0 {
			return cannotHold("the interval of %d months, %d days and %s: its parts are never negative, and its time is whole milliseconds within 49 days",
				interval.Months, interval.Days, time.Duration(interval.Nanoseconds))
		}
		binary.LittleEndian.PutUint32(dst[4*i:], uint32(part))
	}
	return nil
}
