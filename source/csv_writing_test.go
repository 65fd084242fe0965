package source_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/source"
)

var (
	csvText, csvInt, csvFloat = arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64

	awkwardStrings = []string{
		"", " ", "x", " x", "x ", "NA", "NULL", "1", "-3", "+5", "007", "1.50", "1.234", "1,5", "nan", "true", "2024-01-01", "10:00",
		"Total", "#x", "'x'", "a,b", "a;b", "a|b", "a\tb", "a\nb", `"`, `5'10"`, "\ufeffx",
	}
	awkwardFloats = []float64{7, 0, math.Copysign(0, -1), 1.234, 0.1 + 0.2, 1e20, 123456789012345678901, 1e21, 5e-324, math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
)

// awkwardColumn has at least one value, since a column of none has no type in CSV.
func awkwardColumn(s sample.Source, rows int, words []string, floats []float64) arrow.Array {
	b := array.NewBuilder(memory.DefaultAllocator, sample.Pick[arrow.DataType](s, csvText, csvText, csvInt, csvFloat))
	for row, valid := 0, s.IntN(rows); row < rows; row++ {
		if row != valid && s.IntN(2) == 0 {
			b.AppendNull()
			continue
		}
		switch b := b.(type) {
		case *array.StringBuilder:
			b.Append(sample.Pick(s, words...))
		case *array.Int64Builder:
			b.Append(sample.Pick[int64](s, 0, -3, math.MaxInt64, math.MinInt64))
		case *array.Float64Builder:
			b.Append(sample.Pick(s, floats...))
		}
	}
	return b.NewArray()
}

func namedBatch(names []string, columns ...arrow.Array) arrow.RecordBatch {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = field(names[i], column.DataType())
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, -1)
}

func TestCSVReadsBackAsItWasWritten(t *testing.T) {
	s := sample.New(t)
	for range sample.Rounds(3000) {
		rows, columns := 1+s.IntN(4), make([]arrow.Array, 1+s.IntN(3))
		for i := range columns {
			columns[i] = awkwardColumn(s, rows, awkwardStrings, awkwardFloats)
		}
		names := []string{"a", "b", "c"}
		if len(columns) > 1 && s.IntN(2) == 0 {
			names[s.IntN(2)] = sample.Pick(s, awkwardStrings[1:]...)
		}
		batch := namedBatch(names, columns...)
		text := encoded(readerOf(batch), sink.Options{Format: sink.CSV})
		files, err := source.Options{}.Read(t.Context(), "written", strings.NewReader(string(text)))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		schema, asJSON := files.Schema(), sink.Options{Format: sink.JSON}
		var got strings.Builder
		back := must(files.Reader(t.Context()))
		err = sink.Write(t.Context(), &got, back, asJSON)
		back.Release()
		if files.Release(); err != nil || !schema.Equal(batch.Schema()) || got.String() != string(encoded(readerOf(batch), asJSON)) {
			t.Fatalf("%q reads as %v, %v and\n%s", text, schema, err, &got)
		}
	}
}

// DuckDB reads "" as null unless it is told not to.
const peersReadCSV = `
import glob, sys, duckdb, polars, pyarrow as pa
for path in glob.glob(sys.argv[1] + "/*.csv"):
    want = pa.ipc.open_file(path[:-3] + "arrow").read_all()
    ducks = duckdb.read_csv(path, allow_quoted_nulls=False).arrow().read_all()
    for peer, got in ("Polars", polars.read_csv(path).to_arrow()), ("DuckDB", ducks):
        if repr(got.to_pylist()) != repr(want.to_pylist()):
            print(peer, "reads", repr(open(path, newline="").read()), "as", got.to_pylist())
`

func TestPolarsAndDuckDBReadCSVAsItWasWritten(t *testing.T) {
	python := sample.Python(t)
	// Both take a quoted number for a number, and DuckDB takes a first inf for a date.
	words := []string{"", " x", "x ", "NA", "NULL", "Total", "#x", "'x'", "a,b", "a;b", "a|b", "a\tb", "a\nb", `"`}
	s, folder := sample.New(t), t.TempDir()
	for i := range 60 {
		rows, columns := 1+s.IntN(4), make([]arrow.Array, 1+s.IntN(3))
		for i := range columns {
			columns[i] = awkwardColumn(s, rows, words, awkwardFloats[:len(awkwardFloats)-2])
		}
		for _, format := range []sink.Format{sink.CSV, sink.ArrowFile} {
			contents := encoded(readerOf(namedBatch([]string{"a", "b", "c"}, columns...)), sink.Options{Format: format})
			must(0, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".", format)), contents, 0o600))
		}
	}
	if out, err := exec.Command(python, "-c", peersReadCSV, folder).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheApostropheIsOnlyBeforeFormulas(t *testing.T) {
	for text, runs := range map[string]bool{
		"=1+1": true, " =A1": true, "@SUM(A1)": true, "+sum (1)": true, "-2+cmd|x!A0": true, "+Sheet1!A1": true,
		"=": false, "=====": false, "=> next": false, "=)": false, "- see below (later)": false, "@bob hi!!": false, "-5": false, "+49 (30) 123": false, "a=1": false,
	} {
		batch := batchOf(fmt.Sprintf(`[{"x": %q}]`, text), field("x", csvText))
		if got := string(encoded(readerOf(batch), sink.Options{Format: sink.CSV, OnFormula: func() {}})); strings.Contains(got, "'"+text) != runs {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}

// inLayouts returns a column of one value in each nested and encoded layout, with what JSON puts around that value.
func inLayouts(value arrow.Array) map[arrow.Array]string {
	zero, offsets := sample.FromJSON(arrow.PrimitiveTypes.Int32, "[0]"), sample.FromJSON(arrow.PrimitiveTypes.Int32, "[0, 1]")
	listOf := func(a arrow.Array) arrow.Array {
		return array.MakeFromData(array.NewData(arrow.ListOf(a.DataType()), 1, offsets.Data().Buffers(), []arrow.ArrayData{a.Data()}, 0, 0))
	}
	inStruct := must(array.NewStructArray([]arrow.Array{value, zero}, []string{"z", "a"}))
	return map[arrow.Array]string{
		value: "%s", listOf(value): "[%s]", listOf(inStruct): `[{"z":%s,"a":0}]`,
		array.NewDictionaryArray(&arrow.DictionaryType{IndexType: zero.DataType(), ValueType: value.DataType()}, zero, value): "%s",
		array.NewRunEndEncodedArray(sample.FromJSON(arrow.PrimitiveTypes.Int32, "[1]"), value, 1, 0):                          "%s",
		must(array.NewSparseUnionFromArrays(sample.FromJSON(arrow.PrimitiveTypes.Int8, "[1]"), []arrow.Array{zero, value})):   "%s",
	}
}

func writtenAs(ctx context.Context, format sink.Format, column arrow.Array) (string, error) {
	contents, err := write(ctx, sink.Options{Format: format}, column)
	return string(contents), err
}

func TestEachTypeIsSpelledAtAnyDepth(t *testing.T) {
	ctx, jsonType := checked(t), must(extensions.NewJSONType(csvText))
	const id = "12345678-1234-5678-1234-567812345678"
	for _, c := range []struct {
		value            arrow.Array
		table, csv, json string
	}{
		{sample.FromJSON(csvFloat, "[7]"), "7", "7.0", "7.0"},
		{sample.FromJSON(arrow.PrimitiveTypes.Float32, `["NaN"]`), "nan", "NaN", `"nan"`},
		{sample.FromJSON(&arrow.Decimal128Type{Precision: 30, Scale: 2}, `["1234567890123456.78"]`), "1234567890123456.78", "1234567890123456.78", "1234567890123456.78"},
		{array.NewExtensionArrayWithStorage(jsonType, sample.FromJSON(csvText, `["{\"a\": 1}"]`)), `{"a": 1}`, `"{""a"": 1}"`, `{"a":1}`},
		{sample.FromJSON(extensions.NewUUIDType(), `["`+id+`"]`), id, id, `"` + id + `"`},
		{sample.FromJSON(extensions.NewBool8Type(), `[true]`), "true", "true", "true"},
		{sample.FromJSON(arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months": 1, "days": 2}]`), "1 month 2 days", "1 month 2 days", `"1 month 2 days"`},
		{sample.FromJSON(arrow.FixedWidthTypes.DayTimeInterval, `[{"days": -1, "milliseconds": -500}]`), "-1 day -0.5 seconds", "-1 day -0.5 seconds", `"-1 day -0.5 seconds"`},
		{sample.FromJSON(arrow.FixedWidthTypes.MonthInterval, `[{"months": 0}]`), "0 seconds", "0 seconds", `"0 seconds"`},
		{sample.FromJSON(arrow.FixedWidthTypes.Duration_ms, "[1500]"), "1500ms", "1500", `"1500"`},
		{sample.FromJSON(&arrow.TimestampType{TimeZone: "+09:00"}, "[0]"), "1970-01-01 09:00:00+0900", "1970-01-01 09:00:00+0900", `"1970-01-01 09:00:00+0900"`},
		{sample.FromJSON(arrow.BinaryTypes.Binary, `["1234"]`), "1234", `"1234"`, `"1234"`},
	} {
		table, err := writtenAs(ctx, sink.Table, c.value)
		gives(t, "x\n"+c.table+"\n")(strings.TrimSpace(table)+"\n", err)
		gives(t, "x\n"+c.csv+"\n")(writtenAs(ctx, sink.CSV, c.value))
		for column, around := range inLayouts(c.value) {
			gives(t, "[\n{\"x\":"+fmt.Sprintf(around, c.json)+"}\n]\n")(writtenAs(ctx, sink.JSON, column))
		}
	}
}

func TestAValueWithNoSpellingIsAnError(t *testing.T) {
	ctx, count := checked(t), sample.FromJSON(csvInt, "[4000000000000000000]").Data()
	for mention, dtype := range map[string]arrow.DataType{"Mars/Olympus": &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Mars/Olympus"}, "outside the range": &arrow.TimestampType{}} {
		for column := range inLayouts(array.MakeFromData(array.NewData(dtype, 1, count.Buffers(), nil, 0, 0))) {
			for _, format := range []sink.Format{sink.Table, sink.CSV, sink.JSON} {
				if got, err := writtenAs(ctx, format, column); !strings.Contains(fmt.Sprint(err), mention) || !strings.Contains(fmt.Sprint(err), `column "x"`) {
					t.Errorf("%s as %s gives %q and %v", column.DataType(), format, got, err)
				}
			}
		}
	}
}

func TestADictionaryIsSpelledInAnyOrder(t *testing.T) {
	const size = 50_000
	s, values, indices := sample.New(t), array.NewInt64Builder(memory.DefaultAllocator), array.NewInt64Builder(memory.DefaultAllocator)
	var want strings.Builder
	for i := range int64(size) {
		index := sample.Pick(s, i, s.Int64N(size))
		values.Append(-i - 1)
		indices.Append(index)
		fmt.Fprintln(&want, -index-1)
	}
	column := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: csvInt, ValueType: csvInt}, indices.NewArray(), values.NewArray())
	gives(t, "x\n"+want.String())(writtenAs(checked(t), sink.CSV, column))
}

// A heapWatcher notes the most memory in use, as of every 16 MiB that it is given.
type heapWatcher struct{ written, most uint64 }

func (w *heapWatcher) Write(p []byte) (int, error) {
	if w.most == 0 || w.written>>24 != (w.written+uint64(len(p)))>>24 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.most = max(w.most, stats.HeapAlloc)
	}
	w.written += uint64(len(p))
	return len(p), nil
}

func TestLongCellsAreWrittenInLittleMemory(t *testing.T) {
	const rows, most = 600, 40 << 20
	long := sample.FromJSON(csvText, `["`+strings.Repeat("x", 100_000)+`"]`)
	column := array.NewRunEndEncodedArray(sample.FromJSON(arrow.PrimitiveTypes.Int32, fmt.Sprint([]int{rows})), long, rows, 0)
	for _, format := range []sink.Format{sink.Table, sink.CSV, sink.JSON} {
		var before, during heapWatcher
		must(io.WriteString(&before, ""))
		must(0, sink.Write(t.Context(), &during, readerOf(namedBatch([]string{"x"}, column)), sink.Options{Format: format}))
		if during.written < rows*100_000 || during.most > before.most+most {
			t.Errorf("%s: writing %d bytes took %d", format, during.written, during.most-before.most)
		}
	}
}
