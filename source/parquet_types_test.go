package source_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/source"
)

// eachBatch reads all of a file.
func eachBatch(ctx context.Context, o source.Options, path string, visit func(arrow.RecordBatch)) error {
	files, err := o.Open(ctx, path)
	if err != nil {
		return err
	}
	defer files.Release()
	rows := must(files.Reader(ctx))
	defer rows.Release()
	for rows.Next() {
		visit(rows.RecordBatch())
	}
	return rows.Err()
}

// lastColumn returns the type of a file's last column, and its values as arrow-go prints them.
func lastColumn(ctx context.Context, path string) (text string, err error) {
	err = eachBatch(ctx, source.Options{}, path, func(batch arrow.RecordBatch) {
		col := batch.Column(int(batch.NumCols()) - 1)
		if text == "" {
			text = col.DataType().String()
		}
		text += " " + strings.Join(strings.Fields(col.String()), " ")
	})
	return text, err
}

func TestParquetOfEveryKindIsRead(t *testing.T) {
	ctx := checked(t)
	for name, want := range map[string]string{
		"zoned-seconds":            "timestamp[s, tz=Asia/Tokyo] [1709323200]",
		"int96-no-zone":            "timestamp[us] [1704099600000000]",
		"int96-year-9999":          "timestamp[us] [1704067200000000 253402214400000000]",
		"duration":                 "duration[s] [1 3]",
		"json-uuid-interval":       "month_day_nano_interval [{1 2 0}]",
		"legacy-lz4":               "int64 [1 2 3]",
		"unknown-logical-type":     `binary ["x"]`,
		"footer-claims-no-rows":    "int64 [1 2 3]",
		"delta-byte-array-decimal": "decimal(12, 2) [1.5 (null) 2.5]",
		"ordered-categories":       `dictionary<values=large_utf8, indices=int8, ordered=true> { dictionary: ["low" "medium" "high"] indices: [0 2 1] }`,
	} {
		gives(t, want)(lastColumn(ctx, "testdata/parquet/"+name+".parquet"))
	}
	gives(t, "sum(h)\n-754596974\n")(ask(ctx, aggregate("sum(h)"))(source.Open("testdata/parquet/wide-int32-deltas.parquet")))
	files := must(source.Open("testdata/parquet/json-uuid-interval.parquet"))
	defer files.Release()
	gives(t, "extension<arrow.json[storage_type=utf8]> extension<arrow.uuid>")(fmt.Sprint(files.Schema().Field(1).Type, files.Schema().Field(2).Type), nil)
}

func TestParquetOfOldWritersIsRead(t *testing.T) {
	ctx, folder := checked(t), sample.PublicFile(t, "../faults/public")
	for name, want := range map[string]string{
		"old_list_structure":                "list<array: list<array: int32>> [[[1 2] [3 4]]]",
		"hadoop_lz4_compressed":             "float64 [42 7.7 42.125 7.7]",
		"datapage_v2_empty_datapage.snappy": "float32 [(null)]",
		"int96_from_spark":                  "timestamp[us] [1704141296123456 1704070800000000 253402225200000000 1735599600000000 (null) 9089380393200000000]",
	} {
		gives(t, want)(lastColumn(ctx, filepath.Join(folder, name+".parquet")))
	}
}

var required, optional, repeated = parquet.Repetitions.Required, parquet.Repetitions.Optional, parquet.Repetitions.Repeated

func int32Node(name string, repetition parquet.Repetition) schema.Node {
	return schema.NewInt32Node(name, repetition, -1)
}

func groupNode(name string, repetition parquet.Repetition, kind schema.ConvertedType, fields ...schema.Node) *schema.GroupNode {
	return must(schema.NewGroupNodeConverted(name, repetition, fields, kind, -1))
}

// shredded is what a leaf stores.
type shredded struct {
	values   any
	def, rep []int16
}

func parquetOfLeaves(column schema.Node, leaves ...shredded) []byte {
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, groupNode("root", required, schema.ConvertedTypes.None, column))
	group := w.AppendRowGroup() //nolint:staticcheck // a failure here fails the test
	for _, leaf := range leaves {
		switch chunk := must(group.NextColumn()).(type) {
		case *file.Int32ColumnChunkWriter:
			must(chunk.WriteBatch(leaf.values.([]int32), leaf.def, leaf.rep))
		case *file.Int64ColumnChunkWriter:
			must(chunk.WriteBatch(leaf.values.([]int64), leaf.def, leaf.rep))
		case *file.Int96ColumnChunkWriter:
			must(chunk.WriteBatch(leaf.values.([]parquet.Int96), leaf.def, leaf.rep))
		case *file.ByteArrayColumnChunkWriter:
			must(chunk.WriteBatch(leaf.values.([]parquet.ByteArray), leaf.def, leaf.rep))
		case *file.FixedLenByteArrayColumnChunkWriter:
			must(chunk.WriteBatch(leaf.values.([]parquet.FixedLenByteArray), leaf.def, leaf.rep))
		}
	}
	must(0, w.Close())
	return out.Bytes()
}

// withFooter returns a file with its footer edited, and with more bytes before that.
func withFooter(contents, added []byte, edit func(footer *metadata.FileMetaData, addedAt int64)) []byte {
	start := len(contents) - 8 - int(binary.LittleEndian.Uint32(contents[len(contents)-8:]))
	footer := must(metadata.NewFileMetaData(contents[start:len(contents)-8], nil))
	edit(footer, int64(start))
	edited := must(footer.Serialize(context.Background()))
	return slices.Concat(contents[:start], added, edited, binary.LittleEndian.AppendUint32(nil, uint32(len(edited))), []byte("PAR1"))
}

func TestOldListsAndMapsInParquet(t *testing.T) {
	ctx, kinds := checked(t), schema.ConvertedTypes
	list := func(item schema.Node) schema.Node { return groupNode("x", optional, kinds.List, item) }
	group := func(name string, fields ...schema.Node) schema.Node {
		return groupNode(name, repeated, kinds.None, fields...)
	}
	a, b := int32Node("a", required), int32Node("b", required)
	flat := shredded{[]int32{1, 2}, []int16{2, 2, 1, 0}, []int16{0, 1, 0, 0}} // two items, none, and null
	sparse := shredded{[]int32{1}, []int16{3, 2, 1, 0}, flat.rep}
	deep := shredded{[]int32{1, 2}, []int16{3, 3, 2, 0}, []int16{0, 2, 1, 0}}
	bare := shredded{[]int32{1, 2}, []int16{1, 1, 0}, []int16{0, 1, 0}}
	check := func(want string, column schema.Node, leaves ...shredded) {
		t.Helper()
		var got string
		err := eachBatch(ctx, source.Options{}, fileOf(t, parquetOfLeaves(column, leaves...)), func(batch arrow.RecordBatch) {
			got = batch.Column(0).DataType().Name() + strings.Join(strings.Fields(string(must(batch.Column(0).MarshalJSON()))), "")
		})
		gives(t, want)(got, err)
	}
	check(`list[[1,2],[],null]`, list(int32Node("element", repeated)), flat)
	check(`list[[{"a":1,"b":1},{"a":2,"b":2}],[],null]`, list(group("element", a, b)), flat, flat)
	check(`list[[[1,2],[]],null]`, list(groupNode("array", repeated, kinds.List, int32Node("array", repeated))), deep)
	check(`list[[{"a":[1,2]},{"a":[]}],null]`, list(group("element", int32Node("a", repeated))), deep)
	check(`list[[{"a":1},{"a":2}],[],null]`, list(group("array", a)), flat)
	check(`list[[{"a":1},{"a":2}],[],null]`, list(group("x_tuple", a)), flat)
	check(`list[[1,null],[],null]`, list(group("bag", int32Node("array", optional))), sparse)
	check(`list[[1,2],[]]`, int32Node("x", repeated), bare)
	check(`list[[{"a":1},{"a":2}],[]]`, group("x", a), bare)

	const pairs = `map[[{"key":1,"value":1},{"key":2,"value":2}],[],null]`
	check(pairs, groupNode("x", optional, kinds.Map, groupNode("map", repeated, kinds.MapKeyValue, a, b)), flat, flat)
	check(pairs, groupNode("x", optional, kinds.MapKeyValue, group("map", a, b)), flat, flat)
	check(`list[[1,2],[],null]`, groupNode("x", optional, kinds.Map, group("key_value", a)), flat)
	check(`list[[[{"key":1,"value":1},{"key":2,"value":2}],[]],null]`, list(groupNode("array", repeated, kinds.Map, group("map", a, b))), deep, deep)
	optionalKeys := groupNode("x", optional, kinds.Map, group("key_value", int32Node("key", optional), b))
	check(pairs, optionalKeys, shredded{flat.values, []int16{3, 3, 1, 0}, flat.rep}, flat)
	fails(t, `column "x"`, "null key")(lastColumn(ctx, fileOf(t, parquetOfLeaves(optionalKeys, sparse, flat))))
}

func TestParquetValuesAreExactOrAnError(t *testing.T) {
	ctx, kinds, types := checked(t), schema.ConvertedTypes, parquet.Types
	read := func(physical parquet.Type, kind schema.ConvertedType, values any) (string, error) {
		column := must(schema.NewPrimitiveNodeConverted("x", required, physical, kind, 12, 9, 0, -1))
		return lastColumn(ctx, fileOf(t, withFooter(parquetOfLeaves(column, shredded{values: values}), nil, func(footer *metadata.FileMetaData, _ int64) {
			footer.FileMetaData.Schema[1].LogicalType = nil
		})))
	}
	interval := func(counts ...uint32) []parquet.FixedLenByteArray {
		return []parquet.FixedLenByteArray{must(binary.Append(nil, binary.LittleEndian, counts))}
	}
	gives(t, "month_day_nano_interval [{1 2 4294967295000000}]")(read(types.FixedLenByteArray, kinds.Interval, interval(1, 2, 1<<32-1)))
	fails(t, `column "x"`, "2147483648 months")(read(types.FixedLenByteArray, kinds.Interval, interval(1<<31, 0, 0)))
	fails(t, "2147483648 days")(read(types.FixedLenByteArray, kinds.Interval, interval(0, 1<<31, 0)))
	gives(t, `utf8 ["red"]`)(read(types.ByteArray, kinds.Enum, []parquet.ByteArray{[]byte("red")}))
	fails(t, `column "x"`)(read(types.ByteArray, kinds.UTF8, []parquet.ByteArray{{0xff}}))
	gives(t, "uint8 [238 238]")(read(types.Int32, kinds.Uint8, []int32{238, -18}))
	fails(t, "256")(read(types.Int32, kinds.Uint8, []int32{256}))
	fails(t, "-32769")(read(types.Int32, kinds.Int16, []int32{-32769}))
	gives(t, "timestamp[ms, tz=UTC] [5]")(read(types.Int64, kinds.TimestampMillis, []int64{5}))
	gives(t, "decimal(9, 0) [5 -1]")(read(types.ByteArray, kinds.Decimal, []parquet.ByteArray{{5}, bytes.Repeat([]byte{0xff}, 20)}))
	fails(t, "digits")(read(types.ByteArray, kinds.Decimal, []parquet.ByteArray{bytes.Repeat([]byte{1}, 17)}))

	at := func(days uint32, nanos uint64) parquet.Int96 {
		return parquet.NewInt96([3]uint32{uint32(nanos), uint32(nanos >> 32), 2440588 + days})
	}
	gives(t, "timestamp[us] [1 259200000000000000]")(read(types.Int96, kinds.None, []parquet.Int96{at(0, 1000), at(3e6, 0)}))
	gives(t, "timestamp[ns] [1000 86400000000001]")(read(types.Int96, kinds.None, []parquet.Int96{at(0, 1000), at(1, 1)}))
	gives(t, "timestamp[ns] [1000]")(read(types.Int96, kinds.None, []parquet.Int96{at(0, 1000)}))
	alone := func(value parquet.Int96) string {
		return fileOf(t, parquetOfLeaves(schema.NewInt96Node("x", required, -1), shredded{values: []parquet.Int96{value}}))
	}
	gives(t, "x\n1970-01-01 00:00:00.000001\n2517-08-01 00:00:00.000000\n")(ask(ctx, all)(source.Open(alone(at(0, 1000)), alone(at(2e5, 0)))))
	fails(t, "nanoseconds", "years")(read(types.Int96, kinds.None, []parquet.Int96{at(3e6, 0), at(0, 1)}))
}

// parquetWithSchema writes batches as arrow-go does, a row group for each, and stores any schema beside them.
func parquetWithSchema(stored *arrow.Schema, batches []arrow.RecordBatch, options ...parquet.WriterProperty) []byte {
	var out, message bytes.Buffer
	w := must(pqarrow.NewFileWriter(batches[0].Schema(), &out, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps()))
	for _, batch := range batches {
		must(0, w.Write(batch))
	}
	if stored != nil {
		must(0, ipc.NewWriter(&message, ipc.WithSchema(stored)).Close())
		must(0, w.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(message.Bytes())))
	}
	must(0, w.Close())
	return out.Bytes()
}

func schemaOfX(dtype arrow.DataType) *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{field("x", dtype)}, nil)
}

func TestParquetTakesItsStoredTypesWhereTheyFit(t *testing.T) {
	ctx, text, ints, times := checked(t), arrow.BinaryTypes.String, arrow.PrimitiveTypes, arrow.FixedWidthTypes
	tokyo, lists := &arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, `[{"x": [1, 2]}, {}, {"x": [3, 4]}]`
	for _, c := range []struct {
		written, stored arrow.DataType
		rows            string
		fits            bool
	}{
		{ints.Int64, times.Duration_ms, `[{"x": 1}, {}]`, true},
		{times.Date32, times.Date64, `[{"x": "2024-03-01"}, {}]`, true},
		{text, arrow.BinaryTypes.StringView, `[{"x": "more than twelve bytes"}, {}]`, true},
		{text, arrow.RunEndEncodedOf(ints.Int16, text), `[{"x": "a"}, {"x": "a"}, {}]`, true},
		{arrow.ListOf(times.Timestamp_ms), arrow.LargeListOf(tokyo), `[{"x": ["2024-03-01T20:00:00Z", null]}, {}]`, true},
		{arrow.ListOf(ints.Int8), arrow.ListViewOf(ints.Int8), lists, true},
		{arrow.ListOf(ints.Int8), arrow.LargeListViewOf(ints.Int8), lists, true},
		{arrow.ListOfNonNullable(ints.Int8), arrow.FixedSizeListOfNonNullable(2, ints.Int8), lists, true},
		{ints.Int32, arrow.BinaryTypes.LargeString, `[{"x": 1}]`, false},
		{ints.Float64, times.Duration_ms, `[{"x": 1}]`, false},
		{&arrow.TimestampType{Unit: arrow.Millisecond}, tokyo, `[{"x": 1}]`, false},
		{&arrow.Decimal128Type{Precision: 5, Scale: 1}, &arrow.Decimal32Type{Precision: 5, Scale: 2}, `[{"x": "1.5"}]`, false},
		{arrow.ListOf(ints.Int8), arrow.StructOf(field("a", ints.Int8)), lists, false},
	} {
		want := batchOf(c.rows, field("x", c.written))
		path := fileOf(t, parquetWithSchema(schemaOfX(c.stored), []arrow.RecordBatch{want}))
		if c.fits {
			want = batchOf(c.rows, field("x", c.stored))
		}
		var isSame bool
		if err := eachBatch(ctx, source.Options{}, path, func(got arrow.RecordBatch) { isSame = array.Equal(got.Column(0), want.Column(0)) }); err != nil || !isSame {
			t.Errorf("%s stored as %s is read otherwise (%v)", c.stored, c.written, err)
		}
	}
	fraction := batchOf(`[{"x": 1500}]`, field("x", times.Timestamp_ms))
	fails(t, `column "x"`)(lastColumn(ctx, fileOf(t, parquetWithSchema(schemaOfX(tokyo), []arrow.RecordBatch{fraction}))))
}

func TestParquetThatLacksTheOrderOfCategoriesSaysSo(t *testing.T) {
	ordered := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true}
	batch := batchOf(`[{"x": "high"}, {"x": "low"}]`, field("x", ordered.ValueType))
	var notices string
	path := fileOf(t, parquetWithSchema(schemaOfX(ordered), []arrow.RecordBatch{batch}, parquet.WithDictionaryDefault(false)))
	must(0, eachBatch(checked(t), source.Options{Notice: func(message string) { notices += message }}, path, func(got arrow.RecordBatch) {
		if got.Column(0).DataType().(*arrow.DictionaryType).Ordered {
			t.Error("it claims an order")
		}
	}))
	if !strings.Contains(notices, `column "x" had ordered categories`) {
		t.Errorf("the notices are %q", notices)
	}
}
