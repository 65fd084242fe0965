package source_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/source"
)

// readsInSmallBatches checks that no batch is large unless it is one row, that there are not far
// more than that needs, and that the scan's memory is bounded too.
func readsInSmallBatches(t *testing.T, path string, rows int, check func(batch arrow.RecordBatch, start int)) {
	mem, start, batches, total := new(meteredAllocator), 0, 0, 0
	err := eachBatch(compute.WithAllocator(t.Context(), mem), source.Options{}, path, func(batch arrow.RecordBatch) {
		size := 0
		for _, col := range batch.Columns() {
			size += int(col.Data().SizeInBytes())
		}
		if size > scan.BatchBytes*9/8 && batch.NumRows() > 1 {
			t.Errorf("%d rows take %d MiB", batch.NumRows(), size>>20)
		}
		check(batch, start)
		start, batches, total = start+int(batch.NumRows()), batches+1, total+size
	})
	if err != nil || start != rows || batches > 10+4*total/scan.BatchBytes || mem.peak > 400<<20 || mem.used != 0 {
		t.Errorf("got %d of %d rows in %d batches, with %d MiB at most and %d bytes left (%v)", start, rows, batches, mem.peak>>20, mem.used, err)
	}
}

func TestParquetBatchesOfLongTextAreBounded(t *testing.T) {
	const rows = 20_000
	long := []byte(strings.Repeat("a", 20<<20))
	for name, c := range map[string]struct {
		encoding parquet.Encoding
		length   func(row int) int
	}{
		"one value repeated": {parquet.Encodings.RLEDict, func(int) int { return 4000 }},
		"long prefixes":      {parquet.Encodings.DeltaByteArray, func(row int) int { return 4000 + row%2 }},
		"long at the end":    {parquet.Encodings.Plain, func(row int) int { return row / (rows - 500) * 100_000 }},
		"one huge row":       {parquet.Encodings.DeltaLengthByteArray, func(row int) int { return map[bool]int{true: len(long)}[row == 777] }},
	} {
		options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Zstd), parquet.WithStats(false)}
		if c.encoding != parquet.Encodings.RLEDict {
			options = append(options, parquet.WithDictionaryDefault(false), parquet.WithEncoding(c.encoding))
		}
		lists := array.NewListBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
		for row := range rows {
			if row%4 == 0 {
				lists.Append(true)
			}
			lists.ValueBuilder().(*array.BinaryBuilder).Append(long[:c.length(row)])
		}
		nested := lists.NewListArray()
		for _, col := range []arrow.Array{nested.ListValues(), nested} {
			t.Run(name+"/"+col.DataType().Name(), func(t *testing.T) {
				batch := array.NewRecordBatch(schemaOfX(col.DataType()), []arrow.Array{col}, -1)
				readsInSmallBatches(t, fileOf(t, parquetWithSchema(nil, []arrow.RecordBatch{batch}, options...)), col.Len(), func(got arrow.RecordBatch, start int) {
					if !array.SliceEqual(got.Column(0), 0, got.NumRows(), col, int64(start), int64(start)+got.NumRows()) {
						t.Errorf("the rows from %d differ", start)
					}
				})
			})
		}
	}
}

func TestParquetBatchesOfCategoriesAreSmallWhenDecoded(t *testing.T) {
	const rows, length = 10_000, 10_000
	dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	text := batchOf(`[{"x": "`+strings.Repeat("a", length)+`"}]`, field("x", dtype.ValueType)).Column(0)
	zeros := data.ArrayOver(dtype.IndexType, make([]int8, rows))
	batch := array.NewRecordBatch(schemaOfX(dtype), []arrow.Array{array.NewDictionaryArray(dtype, zeros, text)}, rows)
	readsInSmallBatches(t, fileOf(t, parquetWithSchema(batch.Schema(), []arrow.RecordBatch{batch}, parquet.WithCompression(compress.Codecs.Snappy))), rows, func(got arrow.RecordBatch, _ int) {
		if got.NumRows()*length > scan.BatchBytes {
			t.Errorf("a batch has %d rows", got.NumRows())
		}
	})
}

func TestAHugeParquetDictionaryIsNotInEveryBatch(t *testing.T) {
	const rows = 700
	dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	values := array.NewStringBuilder(memory.DefaultAllocator)
	for row := range rows {
		values.Append(fmt.Sprintf("%0100000d", row))
	}
	want := values.NewStringArray()
	batch := array.NewRecordBatch(schemaOfX(dtype.ValueType), []arrow.Array{want}, rows)
	contents := parquetWithSchema(schemaOfX(dtype), []arrow.RecordBatch{batch}, parquet.WithCompression(compress.Codecs.Zstd), parquet.WithDictionaryPageSizeLimit(1<<30))
	readsInSmallBatches(t, fileOf(t, contents), rows, func(got arrow.RecordBatch, start int) {
		for row := range int(got.NumRows()) {
			if got.Column(0).ValueStr(row) != want.Value(start+row) {
				t.Fatalf("row %d differs", start+row)
			}
		}
	})
}

func TestParquetBatchesOfWideNullsAreBounded(t *testing.T) {
	const rows = 10_000
	items := arrow.PrimitiveTypes.Float64
	for written, stored := range map[arrow.DataType]arrow.DataType{
		arrow.ListOf(items): arrow.FixedSizeListOf(1000, items), &arrow.FixedSizeBinaryType{ByteWidth: 8000}: arrow.Null,
	} {
		nulls := array.NewRecordBatch(schemaOfX(written), []arrow.Array{array.MakeArrayOfNull(memory.DefaultAllocator, written, rows)}, rows)
		readsInSmallBatches(t, fileOf(t, parquetWithSchema(schemaOfX(stored), []arrow.RecordBatch{nulls})), rows, func(got arrow.RecordBatch, _ int) {
			if got.Column(0).NullN() != int(got.NumRows()) {
				t.Errorf("a row of %s is not null", written)
			}
		})
	}
}

// timesOver repeats a file's one column, which stays in one place in the file.
func timesOver(contents []byte, columns int) []byte {
	return withFooter(contents, nil, func(footer *metadata.FileMetaData, _ int64) {
		elements := footer.FileMetaData.Schema
		*elements[0].NumChildren, footer.ColumnOrders = int32(columns), nil
		for i := 1; i < columns; i++ {
			top := *elements[1]
			top.Name = fmt.Sprint("x", i)
			footer.FileMetaData.Schema = append(append(footer.FileMetaData.Schema, &top), elements[2:]...)
			for _, group := range footer.RowGroups {
				group.Columns = append(group.Columns, group.Columns[0])
			}
		}
	})
}

// Each column's page and dictionary are small, but together they take more than a scan may.
func TestWideParquetIsReadInBoundedMemory(t *testing.T) {
	const rows, columns = 2000, 1200
	lists := array.NewListBuilder(memory.DefaultAllocator, arrow.BinaryTypes.String)
	for row := range rows {
		lists.Append(row%7 != 0)
		for item := range row % 7 / 2 {
			lists.ValueBuilder().(*array.StringBuilder).Append(fmt.Sprintf("%0200d", row*7+item))
		}
	}
	want := lists.NewArray()
	one := parquetWithSchema(nil, []arrow.RecordBatch{array.NewRecordBatch(schemaOfX(want.DataType()), []arrow.Array{want}, rows)}, parquet.WithBatchSize(100), parquet.WithDataPageSize(3000))
	readsInSmallBatches(t, fileOf(t, timesOver(one, columns)), rows, func(got arrow.RecordBatch, start int) {
		for column := start % 50; column < columns; column += 50 {
			if !array.SliceEqual(got.Column(column), 0, got.NumRows(), want, int64(start), int64(start)+got.NumRows()) {
				t.Fatalf("column %d differs from row %d", column, start)
			}
		}
	})
}

func TestAParquetScanEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(checked(t))
	rows := int64(0)
	err := eachBatch(ctx, source.Options{}, "testdata/parquet/one-long-string-repeated.parquet", func(batch arrow.RecordBatch) {
		rows += batch.NumRows()
		cancel()
	})
	if cancel(); !errors.Is(err, context.Canceled) || rows == 0 || rows > 10_000 {
		t.Errorf("got %d rows, and %v", rows, err)
	}
}

func TestADenselyCompressedParquetPageIsNotDamage(t *testing.T) {
	const size = 20 << 20
	column := must(schema.NewPrimitiveNode("x", required, parquet.Types.ByteArray, -1, -1))
	one, body := parquetOfLeaves(column, shredded{values: []parquet.ByteArray{{}}}), append(littleEndian(size), make([]byte, size)...)
	for _, kind := range []compress.Compression{compress.Codecs.Brotli, compress.Codecs.Zstd, compress.Codecs.Gzip} {
		stored := must(compress.GetCodec(kind)).Encode(nil, body)
		claiming := func(plain int) string {
			return fileOf(t, withPages(one, kind, pageOf(dataPage, plain, stored, 1, parquet.Encodings.Plain, parquet.Encodings.RLE, parquet.Encodings.RLE)))
		}
		readsInSmallBatches(t, claiming(len(body)), 1, func(got arrow.RecordBatch, _ int) {
			if length := got.Column(0).(*array.Binary).ValueLen(0); length != size {
				t.Errorf("%s gives %d bytes", kind, length)
			}
		})
		survive(t, stored, claiming(1<<31-1), openers["open"])
	}
}
