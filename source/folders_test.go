package source_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(folder, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600)))
	}
	return folder
}

// stored returns a file that has some rows, which are given in JSON.
func stored(format sink.Format, rows string, fields ...arrow.Field) string {
	return string(encoded(readerOf(batchOf(rows, fields...)), sink.Options{Format: format}))
}

func parquetOfX(x int) string {
	return stored(sink.Parquet, fmt.Sprintf(`[{"x": %d}]`, x), field("x", arrow.PrimitiveTypes.Int32))
}

func keeping(filter string) query {
	return func(p *pipeline.Pipeline) *pipeline.Pipeline { return p.Filter(pipeline.Parse(filter)) }
}

func TestFolderNamesAreTypedColumns(t *testing.T) {
	ctx := checked(t)
	for _, c := range []struct{ values, dtype, want string }{
		{"-5 2024 __HIVE_DEFAULT_PARTITION__", "int64", "[-5 2024 (null)]"},
		{"01 12 NULL", "int64", "[1 12 (null)]"},
		{"01 1", "utf8", `["01" "1"]`},
		{"00501 90210", "utf8", `["00501" "90210"]`},
		{"1.0E-7 1.5 1e-07 2.0", "float64", "[1e-07 1.5 1e-07 2]"},
		{"12 5e3", "utf8", `["12" "5e3"]`},
		{"1.1 1.10", "utf8", `["1.1" "1.10"]`},
		{"18446744073709552000", "utf8", `["18446744073709552000"]`},
		{"False true", "bool", "[false true]"},
		{"1970-01-03", "date32", "[1970-01-03]"},
		{"1970-01-01%2000%3A00%3A01", "timestamp[us]", "[1000000]"},
		{"100% NA NULL __HIVE_DEFAULT_PARTITION__ a%2Fb+c caf%C3%A9 x=y", "utf8", `["100%" "NA" "NULL" (null) "a/b+c" "café" "x=y"]`},
	} {
		contents := map[string]string{}
		for _, value := range strings.Fields(c.values) {
			contents["my%20key="+value+"/0.parquet"] = parquetOfX(1)
		}
		files := must(source.Open(folderOf(t, contents)))
		rows := must(pipeline.From(files).Select(pipeline.Col("my key")).Collect(ctx))
		var got []string
		for _, chunk := range rows.Column(0).Data().Chunks() {
			got = append(got, strings.Trim(chunk.String(), "[]"))
		}
		if dtype := rows.Column(0).DataType().String(); dtype != c.dtype || fmt.Sprint(got) != c.want {
			t.Errorf("%s gave %s %v, want %s %s", c.values, dtype, got, c.dtype, c.want)
		}
		rows.Release()
		files.Release()
	}

	folder := folderOf(t, map[string]string{"a=1/_b=x/0.parquet": parquetOfX(1), "a=2/more/0.csv": "x\n2\n", "top.parquet": parquetOfX(3)})
	gives(t, "x,a,_b\n1,1,x\n2,2,\n3,,\n")(ask(ctx, all)(source.Open(folder)))
	gives(t, "x,a,_b\n1,1,x\n")(ask(ctx, all)(source.Open(filepath.Join(folder, "a=1/_b=x/0.parquet"))))
	gives(t, "x,a\n2,2\n")(ask(ctx, all)(source.Open(filepath.Join(folder, "a=2") + "/")))
	gives(t, "x\n2\n")(ask(ctx, all)(source.Open(filepath.Join(folder, "a=2/more/0.csv"))))
	asText := source.Options{CSV: source.CSVOptions{Types: map[string]arrow.DataType{"a": arrow.BinaryTypes.String}}}
	gives(t, "x,a,_b\n1,1,x\n")(ask(ctx, func(p *pipeline.Pipeline) *pipeline.Pipeline {
		return keeping(`a == "1"`)(p).With(pipeline.Parse("int8(a)").As("a"))
	})(asText.Open(ctx, folder)))
	fails(t, "two values")(ask(ctx, all)(source.Open(folderOf(t, map[string]string{"a=1/a=2/0.parquet": parquetOfX(1)}))))
}

func TestAFilesOwnColumnOutranksItsFolder(t *testing.T) {
	ctx := checked(t)
	folder := folderOf(t, map[string]string{"x=1/0.parquet": parquetOfX(1), "x=2/0.parquet": parquetOfX(1), "x=3/0.parquet": parquetOfX(3)})
	options := source.Options{Where: []pipeline.Expr{pipeline.Parse("x == 1")}}
	gives(t, "x\n1\n1\n")(ask(ctx, keeping("x == 1"))(options.Open(ctx, folder)))
}

func TestFolderNamesRuleFilesOut(t *testing.T) {
	ctx := checked(t)
	for _, contents := range []map[string]string{
		{"year=2022/0.parquet": "PAR1\x15 damaged", "year=2023/0.parquet": parquetOfX(1), "year=2024/0.parquet": parquetOfX(2)},
		{"year=2022/0.csv": "x\n\"damaged", "year=2023/0.csv": "x\n1\n", "year=2024/0.csv": "x\n2\n"},
		{"year=2022/0.csv": "x\n" + strings.Repeat("1\n", 600_000) + "\"damaged", "year=2023/0.csv": "x\n1\n", "year=2024/0.csv": "x\n2\n"},
	} {
		folder := folderOf(t, contents)
		for _, filter := range []string{"year == 2024", "x > 1 && year >= 2023", "in(year, 2024, 2025)", "year == 2024 || year == 2023 && x == 9"} {
			gives(t, "x,year\n2,2024\n")(ask(ctx, keeping(filter))(source.Open(folder)))
			gives(t, "x,year\n2,2024\n")(ask(ctx, keeping(filter))(source.Options{Where: []pipeline.Expr{pipeline.Parse(filter)}}.Open(ctx, folder)))
		}
		gives(t, "x,year\n")(ask(ctx, keeping("year == 1999"))(source.Options{Where: []pipeline.Expr{pipeline.Parse("year == 1999")}}.Open(ctx, folder)))
		fails(t, "year=2022")(ask(ctx, keeping("year != 2023"))(source.Open(folder)))
		fails(t, "year=2022")(ask(ctx, aggregate("sum(x)"))(source.Open(folder)))
	}

	folder := folderOf(t, map[string]string{"year=2023/0.parquet": parquetOfX(1), "year=2024/0.parquet": parquetOfX(2), "year=NULL/0.parquet": parquetOfX(3)})
	files := must(source.Options{Where: []pipeline.Expr{pipeline.Parse("x > 0 && year*2 > 4046")}}.Open(ctx, folder))
	if opened := files.Files(); len(opened) != 1 || files.RuledOut() != 2 {
		t.Errorf("it opened %v", opened)
	}
	gives(t, "x,year\n1,2023\n2,2024\n3,\n")(ask(ctx, all)(files.Reopen(ctx, source.Options{})))
	files.Release()
	gives(t, "x,year\n3,\n")(ask(ctx, keeping("year == nil"))(source.Open(folder)))
}

func TestDriftedTypesAreUnified(t *testing.T) {
	ctx := checked(t)
	of := func(name string) arrow.DataType { return must(pipeline.ParseType(name)) }
	i32, i64, text := of("int32"), of("int64"), arrow.BinaryTypes.String
	a, b := field("a", i32), field("b", text)
	zoned := func(unit arrow.TimeUnit, zone string) arrow.DataType {
		return &arrow.TimestampType{Unit: unit, TimeZone: zone}
	}
	coded := func(index arrow.DataType) arrow.DataType {
		return &arrow.DictionaryType{IndexType: index, ValueType: text}
	}
	for _, c := range []struct {
		first, second, common arrow.DataType
		x, y                  string
	}{
		{i32, i64, i64, "-1", "5000000000"},
		{of("uint8"), of("int8"), of("int16"), "255", "-128"},
		{of("uint32"), i64, i64, "4000000000", "-1"},
		{of("uint64"), i32, of("decimal(20, 0)"), `"18446744073709551615"`, "-1"},
		{i64, of("float32"), of("float64"), "16777217", "0.5"},
		{of("float32"), of("float64"), of("float64"), "0.5", "0.1"},
		{of("decimal(5, 1)"), of("decimal(4, 3)"), of("decimal(7, 3)"), `"1234.5"`, `"1.234"`},
		{i32, of("decimal(38, 30)"), &arrow.Decimal256Type{Precision: 40, Scale: 30}, "2000000000", `"0.5"`},
		{arrow.Null, text, text, "null", `"y"`},
		{text, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.LargeString, `"x"`, `"y"`},
		{arrow.BinaryTypes.StringView, text, arrow.BinaryTypes.StringView, `"x"`, `"y"`},
		{coded(i32), text, text, `"x"`, `"y"`},
		{coded(of("int8")), coded(i32), coded(i32), `"x"`, `"y"`},
		{zoned(arrow.Second, "Asia/Tokyo"), zoned(arrow.Millisecond, "Asia/Tokyo"), zoned(arrow.Millisecond, "Asia/Tokyo"), `"2024-01-01T00:00:00Z"`, `"2024-01-01T00:00:00.5Z"`},
		{zoned(arrow.Second, "Asia/Tokyo"), zoned(arrow.Second, "+01:00"), zoned(arrow.Second, "UTC"), `"2024-01-01T00:00:00Z"`, `"2024-01-01T05:00:00Z"`},
		{of("date32"), zoned(arrow.Second, ""), zoned(arrow.Second, ""), `"2024-01-01"`, `"2024-01-01T05:00:00"`},
		{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64us, `"09:30:00"`, `"09:30:00.5"`},
		{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ms, arrow.FixedWidthTypes.Duration_ms, `"2s"`, `"1ms"`},
		{arrow.ListOf(arrow.Null), arrow.LargeListOf(i32), arrow.LargeListOf(i32), "[null]", "[1, 2]"},
		{arrow.ListOfNonNullable(i32), arrow.ListOf(i32), arrow.ListOf(i32), "[1]", "[null]"},
		{arrow.StructOf(a), arrow.StructOf(a, b), arrow.StructOf(a, b), `{"a": 1}`, `{"a": 2, "b": "y"}`},
		{arrow.ListOf(arrow.StructOf(a)), arrow.ListOf(arrow.StructOf(field("a", i64), b)), arrow.ListOf(arrow.StructOf(field("a", i64), b)), `[null, {"a": 1}]`, `[{"b": "y"}]`},
		{arrow.MapOf(text, arrow.StructOf(a)), arrow.MapOf(text, arrow.StructOf(a, b)), arrow.MapOf(text, arrow.StructOf(a, b)), `[{"key": "k", "value": {"a": 1}}]`, `[]`},
	} {
		paths := []string{
			fileOf(t, stored(sink.ArrowStream, `[{}, {"v": `+c.x+`}]`, field("v", c.first))), fileOf(t, stored(sink.ArrowStream, `[{}, {"v": `+c.y+`}]`, field("v", c.second))),
		}
		values := []string{c.x, c.y}
		for range 2 {
			files := must(source.Open(paths...))
			if got := files.Schema().Field(0).Type; !arrow.TypeEqual(got, c.common) {
				t.Errorf("%s and %s gave %s, want %s", c.first, c.second, got, c.common)
			}
			gives(t, stored(sink.CSV, fmt.Sprintf(`[{}, {"v": %s}, {}, {"v": %s}]`, values[0], values[1]), field("v", c.common)))(ask(ctx, all)(files, nil))
			slices.Reverse(paths)
			slices.Reverse(values)
		}
	}

	pair := func(first arrow.DataType, x string, second arrow.DataType) (*source.Source, error) {
		return source.Open(fileOf(t, stored(sink.ArrowFile, `[{"v": `+x+`}]`, field("v", first))), fileOf(t, stored(sink.ArrowFile, "[]", field("v", second))))
	}
	fails(t, `"v"`, "9007199254740993")(ask(ctx, all)(pair(i64, `"9007199254740993"`, of("float64"))))
	fails(t, `"v"`)(ask(ctx, all)(pair(zoned(arrow.Second, ""), `"9999-01-01T00:00:00"`, zoned(arrow.Nanosecond, ""))))
	for _, types := range [][2]arrow.DataType{{i32, text}, {of("bool"), i32}, {of("float64"), of("decimal(5, 1)")}, {zoned(arrow.Second, ""), zoned(arrow.Second, "UTC")}} {
		fails(t, "no type holds both")(ask(ctx, all)(pair(types[0], "null", types[1])))
	}
}

func TestDriftedColumnsAreUnified(t *testing.T) {
	ctx, notices := checked(t), []string(nil)
	options := source.Options{Notice: func(message string) { notices = append(notices, message) }}
	required := arrow.Field{Name: "b", Type: arrow.BinaryTypes.String}
	folder := folderOf(t, map[string]string{
		"0.parquet": stored(sink.Parquet, `[{"a": 0.1}]`, field("a", arrow.PrimitiveTypes.Float32)),
		"1.parquet": stored(sink.Parquet, `[{"a": 0.1, "b": "y"}]`, required, field("a", arrow.PrimitiveTypes.Float64)),
		"2.csv":     "a,B\n3,4\n",
	})
	files := must(options.Open(ctx, folder))
	if !files.Schema().Field(1).Nullable || len(notices) != 1 || !strings.Contains(notices[0], `"b" and others "B"`) {
		t.Errorf("the schema is %v, with the notices %q", files.Schema(), notices)
	}
	gives(t, "a,b,B\n0.10000000149011612,,\n0.1,y,\n")(ask(ctx, keeping("a < 1"))(files, nil))
	gives(t, "a,b,B\n0.10000000149011612,,\n")(ask(ctx, keeping("a > 0.1 && b == nil && B == nil"))(source.Open(folder)))
	gives(t, "count(b),sum(B),count()\n1,4,3\n")(ask(ctx, aggregate("count(b), sum(B), count()"))(source.Open(folder)))
	gives(t, "x\n1\n5000000000\n")(ask(ctx, all)(source.Open(fileOf(t, parquetOfX(1)), fileOf(t, "x\n5000000000\n"))))

	long := folderOf(t, map[string]string{"k=7/0.arrow": string(orders(200_000, binaryForms[0]))})
	gives(t, "sum(k),sum(id)\n1400000,19999900000\n")(ask(ctx, aggregate("sum(k), sum(id)"))(source.Map(long)))
	gives(t, "sum(k)\n1400000\n")(ask(ctx, aggregate("sum(k)"))(source.Map(long)))
}

func TestWhatIsNotDataIsLeftOut(t *testing.T) {
	ctx := checked(t)
	for name, contents := range map[string]string{
		"README.md": "x\n5\n", "LICENSE": "Some words\n", "schema.json": `{"x": "int"}`, "notes.txt": "Made in May\nby a script\n", "plot.PNG": "\x89PNG\x00",
		"0.parquet.bak": parquetOfX(1), "_1.parquet": parquetOfX(1), "core": "\x7fELF\x00", "empty.csv": "",
	} {
		var notices []string
		options := source.Options{Notice: func(message string) { notices = append(notices, message) }}
		folder := folderOf(t, map[string]string{"0.parquet": parquetOfX(1), "more.txt": "x\n2\n", "_SUCCESS": "", ".0.parquet.crc": "?", name: contents})
		if gives(t, "x\n1\n2\n")(ask(ctx, all)(options.Open(ctx, folder))); len(notices) != 1 || !strings.Contains(notices[0], name+" is left out") {
			t.Errorf("%s: the notices are %q", name, notices)
		}
	}
	for name, contents := range map[string]string{"1.parquet": "x\n5\n", "2.parquet": "", "3.csv": "\x00", "4.csv.bz2": "BZh\x00", "5": parquetOfX(1)[:40], "6.txt": "x\n\"1"} {
		fails(t, name)(ask(ctx, all)(source.Open(folderOf(t, map[string]string{"0.parquet": parquetOfX(1), name: contents}))))
	}
	gives(t, "x\n5\n")(ask(ctx, all)(source.Open(filepath.Join(folderOf(t, map[string]string{"README.md": "x\n5\n"}), "README.md"))))
}

func TestADeltaTableWithRemovedFilesIsRefused(t *testing.T) {
	ctx, table := checked(t), map[string]string{"0.parquet": parquetOfX(1), "_delta_log/0.json": `{"add":{"path":"0.parquet"}}`}
	gives(t, "x\n1\n")(ask(ctx, all)(source.Open(folderOf(t, table))))
	table["_delta_log/1.json"] = `{"remove":{"path":"0.parquet"}}`
	fails(t, "Delta Lake")(ask(ctx, all)(source.Open(folderOf(t, table))))
}

func TestMoreFilesThanCanBeMapped(t *testing.T) {
	sample.Long(t, "opens a file 40,000 times")
	const count = 20_000
	ctx, contents := checked(t), stored(sink.ArrowFile, `[{"x": 1}]`, field("x", arrow.PrimitiveTypes.Int64))
	files := must(source.Map(slices.Repeat([]string{fileOf(t, contents)}, count)...))
	defer files.Release()
	rows := must(files.Reader(ctx))
	defer rows.Release()
	kept := 0
	for ; rows.Next(); kept++ {
		rows.RecordBatch().Retain()
		defer rows.RecordBatch().Release()
	}
	if kept != count || rows.Err() != nil || mapping.Count() >= count {
		t.Errorf("%d batches hold %d mappings (%v)", kept, mapping.Count(), rows.Err())
	}
}
