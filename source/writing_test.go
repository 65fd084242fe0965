package source_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/interop/tensor"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

var writtenFormats = []sink.Format{sink.ArrowFile, sink.ArrowStream, sink.Parquet}

func oneColumn(column arrow.Array) arrow.RecordBatch {
	x := field("x", column.DataType())
	x.Metadata = arrow.NewMetadata([]string{"unit"}, []string{"m"})
	metadata := arrow.NewMetadata([]string{"origin"}, []string{"a test"})
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{x}, &metadata), []arrow.Array{column}, -1)
}

func categorical(values arrow.Array, indices string, ordered bool) arrow.Array {
	dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: values.DataType(), Ordered: ordered}
	return array.NewDictionaryArray(dtype, sample.FromJSON(dtype.IndexType, indices), values)
}

func words(text string) arrow.Array {
	return sample.FromJSON(arrow.BinaryTypes.String, string(must(json.Marshal(strings.Fields(text)))))
}

// everyLeaf has four rows of each type that does not nest.
func everyLeaf() (columns []arrow.Array) {
	const long = `["more than twelve bytes", null, "", "é and still more than twelve"]`
	for rows, types := range map[string][]arrow.DataType{
		"[1, null, 0, 127]": {
			arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time32ms,
			arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64ns,
		},
		"[-128, null, 0, 127]": {
			arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.FixedWidthTypes.Date32,
			arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ns,
			&arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, &arrow.TimestampType{Unit: arrow.Second}, &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "+05:30"},
		},
		"[4000000000, null, 0, 1]": {arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64},
		`["-999.99", null, "0", "1.28"]`: {
			&arrow.Decimal32Type{Precision: 5, Scale: 2}, &arrow.Decimal64Type{Precision: 18, Scale: 2},
			&arrow.Decimal128Type{Precision: 38, Scale: 2}, &arrow.Decimal256Type{Precision: 76, Scale: 2},
		},
		`["1969-12-31", null, "2024-02-29", "1970-01-01"]`: {arrow.FixedWidthTypes.Date64},
		"[true, null, false, true]":                        {arrow.FixedWidthTypes.Boolean},
		"[null, null, null, null]":                         {arrow.Null},
		long:                                               {arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView},
		`["AAE=", null, "//8=", "AAA="]`:                   {arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView, &arrow.FixedSizeBinaryType{ByteWidth: 2}},

		`[{"months": 14}, null, {"months": 0}, {"months": 1}]`:                      {arrow.FixedWidthTypes.MonthInterval},
		`[{"days": 2, "milliseconds": 3}, null, {"days": 0}, {"days": 1}]`:          {arrow.FixedWidthTypes.DayTimeInterval},
		`[{"months": 1, "days": 2, "nanoseconds": 3000000}, null, {}, {"days": 1}]`: {arrow.FixedWidthTypes.MonthDayNanoInterval},

		`["00010203-0405-0607-0809-0a0b0c0d0e0f", null, "ffffffff-0405-0607-0809-0a0b0c0d0e0f", null]`: {extensions.NewUUIDType()},
	} {
		for _, dtype := range types {
			columns = append(columns, sample.FromJSON(dtype, rows))
		}
	}
	columns = append(columns,
		array.NewExtensionArrayWithStorage(must(extensions.NewJSONType(arrow.BinaryTypes.String)), sample.FromJSON(arrow.BinaryTypes.String, `["{\"a\":1}", null, "[]", "2"]`)),
		categorical(words("low medium unused high"), "[3, null, 0, 1]", true), categorical(words("z unused a"), "[2, null, 0, 0]", false),
		categorical(sample.FromJSON(arrow.PrimitiveTypes.Int64, "[30, 10, 20]"), "[2, null, 0, 0]", true),
		array.NewRunEndEncodedArray(sample.FromJSON(arrow.PrimitiveTypes.Int32, "[2, 3, 4]"), sample.FromJSON(arrow.BinaryTypes.String, `["a", null, "b"]`), 4, 0),
	)
	slices.SortFunc(columns, func(a, b arrow.Array) int { return strings.Compare(a.DataType().String(), b.DataType().String()) })
	return columns
}

// nestings puts four rows into four rows of each nested layout, of which the third is null.
func nestings(child arrow.Array) (columns []arrow.Array) {
	numbers := func(dtype arrow.DataType, rows string) *memory.Buffer {
		return sample.FromJSON(dtype, rows).Data().Buffers()[1]
	}
	nest := func(dtype arrow.DataType, child arrow.Array, buffers ...*memory.Buffer) arrow.Array {
		buffers = append([]*memory.Buffer{memory.NewBufferBytes([]byte{0b1011})}, buffers...)
		return array.MakeFromData(array.NewData(dtype, 4, buffers, []arrow.ArrayData{child.Data()}, 1, 0))
	}
	item, narrow, wide := child.DataType(), arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	pairs := arrow.MapOf(arrow.BinaryTypes.String, item)
	entries := array.MakeFromData(array.NewData(pairs.Elem(), 4, []*memory.Buffer{nil}, []arrow.ArrayData{words("a b c d").Data(), child.Data()}, 0, 0))
	return []arrow.Array{
		nest(arrow.ListOf(item), child, numbers(narrow, "[0, 2, 2, 3, 4]")),
		nest(arrow.LargeListOf(item), child, numbers(wide, "[1, 1, 2, 2, 4]")),
		nest(arrow.ListViewOf(item), child, numbers(narrow, "[2, 1, 0, 1]"), numbers(narrow, "[2, 3, 1, 0]")),
		nest(arrow.LargeListViewOf(item), child, numbers(wide, "[0, 3, 0, 2]"), numbers(wide, "[1, 1, 0, 2]")),
		nest(arrow.FixedSizeListOf(1, item), child),
		nest(arrow.StructOf(field("f", item)), child),
		nest(pairs, entries, numbers(narrow, "[0, 1, 3, 3, 4]")),
	}
}

func rowTexts(chunks ...arrow.Array) (rows []string) {
	for _, chunk := range chunks {
		if extension, ok := chunk.(array.ExtensionArray); ok {
			chunk = extension.Storage()
		}
		for row := range chunk.Len() {
			text := string(must(json.Marshal(chunk.GetOneForMarshal(row))))
			if lists, ok := chunk.(array.ListLike); ok && lists.IsValid(row) { // arrow-go gives some empty ones as null
				start, end := lists.ValueOffsets(row)
				text = fmt.Sprint(rowTexts(array.NewSlice(lists.ListValues(), start, end)))
			} else if records, ok := chunk.(*array.Struct); ok && records.IsValid(row) {
				text = "{"
				for i := range records.NumField() {
					text += rowTexts(array.NewSlice(records.Field(i), int64(row), int64(row+1)))[0] + ";"
				}
			}
			rows = append(rows, text)
		}
	}
	return rows
}

func write(ctx context.Context, o sink.Options, chunks ...arrow.Array) ([]byte, error) {
	var batches []arrow.RecordBatch
	for _, chunk := range chunks {
		batches = append(batches, oneColumn(chunk))
	}
	var out bytes.Buffer
	err := sink.Write(ctx, &out, readerOf(batches...), o)
	return out.Bytes(), err
}

// readBack writes a batch for each chunk, and reads the file.
func readBack(t *testing.T, format sink.Format, chunks ...arrow.Array) arrow.Table {
	t.Helper()
	contents, err := write(checked(t), sink.Options{Format: format}, chunks...)
	if err != nil {
		t.Fatalf("%s as %s: %v", chunks[0].DataType(), format, err)
	}
	files := must(source.Options{}.Read(t.Context(), "written", bytes.NewReader(contents)))
	defer files.Release()
	table, err := pipeline.From(files).Collect(t.Context())
	if err != nil {
		t.Fatalf("%s as %s: %v", chunks[0].DataType(), format, err)
	}
	return table
}

func TestEveryTypeSurvivesEveryBinaryFormat(t *testing.T) {
	vectors := must(tensor.NewFixedShapeType(arrow.PrimitiveTypes.Float32, []int64{1, 2}, tensor.Dims{}))
	columns := []arrow.Array{array.NewExtensionArrayWithStorage(vectors, sample.FromJSON(vectors.StorageType(), "[[1, 2], null, [3, 4], [5, 6]]"))}
	for i, leaf := range everyLeaf() {
		nested := nestings(leaf)
		columns = slices.Concat(columns, []arrow.Array{leaf}, nested, nestings(nested[i%len(nested)]))
	}
	for _, format := range writtenFormats {
		for _, column := range columns {
			chunks := []arrow.Array{array.NewSlice(column, 1, 4), array.NewSlice(column, 2, 2), column, array.NewSlice(column, 0, 1)}
			table := readBack(t, format, chunks...)
			if got, want := table.Schema().String(), oneColumn(column).Schema().String(); got != want {
				t.Errorf("as %s, %q becomes %q", format, want, got)
			}
			if got, want := rowTexts(table.Column(0).Data().Chunks()...), rowTexts(chunks...); !slices.Equal(got, want) {
				t.Errorf("as %s, %s has %s, want %s", format, column.DataType(), got, want)
			}
		}
	}
}

// dictionariesIn describes the different dictionaries of a column, at any depth.
func dictionariesIn(table arrow.Table) string {
	var found []string
	for _, chunk := range table.Column(0).Data().Chunks() {
		d := chunk.Data()
		for d.DataType().ID() != arrow.DICTIONARY {
			d = d.Children()[len(d.Children())-1]
		}
		found = append(found, strings.ReplaceAll(array.MakeFromData(d.Dictionary()).String(), `"`, ""))
	}
	return strings.Join(slices.Compact(found), " ")
}

func TestFixedSizeListsWithoutNullsSurviveParquet(t *testing.T) {
	column := sample.FromJSON(arrow.ListOf(arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int8)), "[[[1, null]], null, []]")
	if got := readBack(t, sink.Parquet, column).Column(0).Data().Chunk(0); !array.Equal(got, column) {
		t.Errorf("it is %s: %s", got.DataType(), got)
	}
}

func TestOrderedDictionariesKeepTheirOrderWhenTheyDiffer(t *testing.T) {
	first, second := categorical(words("low high"), "[1, 0, null, 1]", true), categorical(words("none low medium high"), "[3, 2, 2, 1]", true)
	firsts, seconds := append(nestings(first), first), append(nestings(second), second)
	for _, format := range writtenFormats {
		want := "[low high] [none low medium high]"
		if format == sink.ArrowFile {
			want = "[none low medium high]"
		}
		for i := range firsts {
			table := readBack(t, format, firsts[i], seconds[i])
			if got := dictionariesIn(table); got != want || !slices.Equal(rowTexts(table.Column(0).Data().Chunks()...), rowTexts(firsts[i], seconds[i])) {
				t.Errorf("as %s, %s has the dictionaries %s, want %s; its rows are %s", format, firsts[i].DataType(), got, want, table.Column(0).Data().Chunks())
			}
		}
	}
}

func TestDictionariesThatOutgrowTheirIndicesAreWritten(t *testing.T) {
	var chunks []arrow.Array
	for chunk := range 3 {
		var values, indices []string
		for i := range 100 {
			values, indices = append(values, fmt.Sprint("v", 60*chunk+i)), append(indices, strconv.Itoa(99-i))
		}
		chunks = append(chunks, categorical(words(strings.Join(values, " ")), "["+strings.Join(indices, ",")+"]", false))
	}
	for _, format := range writtenFormats {
		column := readBack(t, format, chunks...).Column(0)
		if column.DataType().ID() != arrow.DICTIONARY || !slices.Equal(rowTexts(column.Data().Chunks()...), rowTexts(chunks...)) {
			t.Errorf("as %s it is %s: %s", format, column.DataType(), column.Data().Chunks())
		}
	}
}

func TestValuesThatAreNearlyEqualStayApart(t *testing.T) {
	values := []float64{1, 1 + 1e-9, 0, math.Copysign(0, -1), math.NaN()}
	var plain, encoded []arrow.Array
	for _, value := range values {
		b := array.NewFloat64Builder(memory.DefaultAllocator)
		b.Append(value)
		plain = append(plain, b.NewArray())
		encoded = append(encoded, categorical(plain[len(plain)-1], "[0]", false))
	}
	for _, format := range writtenFormats {
		for _, chunks := range [][]arrow.Array{plain, encoded} {
			var got []float64
			for _, chunk := range readBack(t, format, chunks...).Column(0).Data().Chunks() {
				got = append(got, must(volley.Cast(t.Context(), chunk, arrow.PrimitiveTypes.Float64)).(*array.Float64).Float64Values()...)
			}
			if fmt.Sprint(got) != fmt.Sprint(values) {
				t.Errorf("as %s, %s has %v, want %v", format, chunks[0].DataType(), got, values)
			}
		}
	}
}

func TestAColumnThatCannotBeWrittenIsNamedBeforeAnyOutput(t *testing.T) {
	// late has more good rows than any buffer holds, and then a bad one.
	late := func(dtype arrow.DataType, good, bad string) []arrow.Array {
		return []arrow.Array{sample.FromJSON(dtype, "["+strings.Repeat(good+",", 5000)+good+"]"), sample.FromJSON(dtype, "["+bad+"]")}
	}
	deep := arrow.PrimitiveTypes.Int8
	for range 64 {
		deep = arrow.ListOf(deep)
	}
	for _, c := range []struct {
		format sink.Format
		chunks []arrow.Array
	}{
		{sink.Parquet, late(arrow.FixedWidthTypes.MonthInterval, `{"months": 1}`, `{"months": -1}`)},
		{sink.Parquet, late(arrow.FixedWidthTypes.MonthDayNanoInterval, `{"days": 1}`, `{"nanoseconds": 1}`)},
		{sink.Parquet, late(arrow.ListOf(arrow.FixedWidthTypes.Timestamp_s), "[1]", "[90000000000000000]")},
		{sink.Parquet, late(arrow.FixedWidthTypes.Date64, "86400000", "1")},
		{sink.Parquet, late(&arrow.Decimal128Type{Precision: 3, Scale: -1}, "null", "null")},
		{sink.Parquet, late(arrow.ListOf(arrow.StructOf()), "[{}]", "[]")},
		{sink.Parquet, late(arrow.SparseUnionOf([]arrow.Field{field("a", arrow.PrimitiveTypes.Int8)}, []arrow.UnionTypeCode{0}), "[0, 1]", "[0, 2]")},
		{sink.Parquet, []arrow.Array{categorical(sample.FromJSON(arrow.FixedWidthTypes.Boolean, "[true, false]"), "[0, 1]", true)}},
		{sink.ArrowFile, []arrow.Array{categorical(words("a b"), "[0]", true), categorical(words("b a"), "[0]", true)}},
		{sink.ArrowStream, late(deep, "null", "null")},
	} {
		contents, err := write(checked(t), sink.Options{Format: c.format}, c.chunks...)
		if !strings.Contains(fmt.Sprint(err), `column "x"`) || len(contents) > 0 {
			t.Errorf("%.80s as %s: %d bytes are written, and the error is %v", c.chunks[0].DataType(), c.format, len(contents), err)
		}
	}
}

func TestSlicesOfViewsAreWrittenWithoutWhatTheyShare(t *testing.T) {
	var rows []string
	for i := range 2000 {
		rows = append(rows, fmt.Sprintf(`["%0200d"]`, i))
	}
	for _, dtype := range []arrow.DataType{arrow.ListOf(arrow.BinaryTypes.StringView), arrow.ListViewOf(arrow.BinaryTypes.String)} {
		whole, parts := sample.FromJSON(dtype, "["+strings.Join(rows, ",")+"]"), []arrow.Array(nil)
		for start := int64(0); start < 2000; start += 20 {
			parts = append(parts, array.NewSlice(whole, start, start+20))
		}
		for _, format := range writtenFormats {
			if size := len(must(write(checked(t), sink.Options{Format: format}, parts...))); size > 2*2000*200 {
				t.Errorf("as %s, %s takes %d bytes", format, dtype, size)
			}
		}
	}
}

func TestRowGroupsAreBoundedInBytes(t *testing.T) {
	const rows, length = 3000, 100_000
	column := categorical(words(strings.Repeat("a", length)), "["+strings.Repeat("0,", rows-1)+"0]", false)
	footer := must(file.NewParquetReader(bytes.NewReader(must(write(checked(t), sink.Options{Format: sink.Parquet}, column))))).MetaData()
	for _, group := range footer.RowGroups {
		if group.NumRows*length > 72<<20 || footer.NumRows != rows {
			t.Errorf("a row group has %d of %d rows", group.NumRows, footer.NumRows)
		}
	}
}

func TestEveryPublicFileIsWrittenInEachFormatOrNamesItsColumn(t *testing.T) {
	paths := sample.PublicFiles(t, "arrow/*", "parquet/*")
	var refused []string
	for _, path := range append(paths, "testdata/arrow/list-of-views.arrow") {
		for _, format := range writtenFormats {
			ctx, out := checked(t), new(bytes.Buffer)
			files := must(source.Map(path))
			rows := must(files.Reader(ctx))
			err := sink.Write(ctx, out, rows, sink.Options{Format: format})
			if rows.Release(); err != nil {
				if refused = append(refused, filepath.Base(path)+" as "+string(format)); !errors.Is(err, arrow.ErrNotImplemented) || out.Len() > 0 || !strings.HasPrefix(err.Error(), "column ") {
					t.Errorf("%s as %s: %d bytes are written, and the error is %v", path, format, out.Len(), err)
				}
			} else {
				want, _ := ask(ctx, all)(source.Open(path))
				gives(t, want)(ask(ctx, all)(source.Open(fileOf(t, out.Bytes()))))
			}
			files.Release()
		}
	}
	want := []string{"interval.arrow as parquet", "interval_mdn.arrow as parquet", "union.arrow as parquet"}
	if !slices.Equal(refused, want) {
		t.Errorf("%q are refused, want %q", refused, want)
	}
}

func TestOthersReadWhatIsWritten(t *testing.T) {
	python, folder := sample.Python(t), t.TempDir()
	for i, leaf := range everyLeaf() {
		for j, column := range append(nestings(leaf), leaf) {
			for _, format := range writtenFormats {
				contents := must(write(t.Context(), sink.Options{Format: format}, array.NewSlice(column, 1, 4), column))
				must(0, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d-%d.%s", i, j, format)), contents, 0o600))
			}
		}
	}
	if out, err := exec.Command(python, "testdata/read_written.py", folder).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
