package source_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	const rows = 140_001
	ctx, want := checked(t), orders(rows, sink.Options{Format: sink.CSV})
	for _, form := range append(binaryForms, sink.Options{Format: sink.CSV}) {
		path := fileOf(t, orders(rows, form))
		for how, open := range openers {
			t.Run(fmt.Sprint(form.Format, form.Compression, "/", how), func(t *testing.T) {
				gives(t, string(want))(ask(ctx, all)(open(ctx, source.Options{}, path)))
				gives(t, "count()\n140001\n")(ask(ctx, aggregate("count()"))(open(ctx, source.Options{}, path)))
			})
		}
	}
}

func TestOnlyNeededColumnsAreRead(t *testing.T) {
	const rows = 200_000
	for _, form := range binaryForms {
		path := fileOf(t, orders(rows, form))
		for _, how := range []string{"open", "map"} {
			mem, most := new(meteredAllocator), 2*rows+10_000
			if how == "map" && form.Compression == "" && form.Format != sink.Parquet && mapping.Supported {
				most = 1000
			} else if form.Format == sink.Parquet {
				most = 12 * rows // it is decoded through int32
			}
			ctx := compute.WithAllocator(t.Context(), mem)
			if gives(t, "max(store)\n99\n")(ask(ctx, aggregate("max(store)"))(openers[how](ctx, source.Options{}, path))); mem.total > most {
				t.Errorf("%s %+v took %d bytes for a column of %d", how, form, mem.total, rows)
			}
		}
	}
}

func TestArraysKeepTheirMapping(t *testing.T) {
	ctx, mapped := checked(t), mapping.Count()
	files := must(source.Map(fileOf(t, orders(1000, binaryForms[0]))))
	reader := must(files.Reader(ctx))
	must(0, errors.Join(files.Close(), files.Close()))
	reader.Next()
	ids := array.NewSlice(reader.RecordBatch().Column(0), 990, 1000)
	defer ids.Release()
	reader.Release()
	if total := must(volley.Sum(ctx, ids)); total.String() != "9945" || mapping.Count() > mapped != mapping.Supported {
		t.Errorf("the sum is %s; %d files are mapped", total, mapping.Count())
	}
	if _, err := files.Reader(ctx); !errors.Is(err, arrow.ErrInvalid) {
		t.Errorf("after Close, got %v", err)
	}
}

func TestAFileThatShrinksIsAnError(t *testing.T) {
	if !mapping.Supported {
		sample.Lacks(t, "mmap", "this system maps nothing")
	}
	ctx := t.Context() // a fault inside one of arrow-go's constructors leaves a reference behind
	for _, form := range binaryForms[:5] {
		contents := orders(300_000, form)
		for _, size := range []int{0, len(contents) / 2, len(contents) - 1} { // the last causes no fault
			path := fileOf(t, contents)
			fails(t, path, "shrank")(ask(ctx, func(p *pipeline.Pipeline) *pipeline.Pipeline {
				return p.Map(nil, func(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
					return batch, os.Truncate(path, int64(size))
				}).GroupBy(pipeline.Col("region")).Aggregate(pipeline.ParseList("sum(price), max(id)")...)
			})(source.Map(path)))
		}
	}

	path := fileOf(t, orders(600_000, binaryForms[0]))
	files := must(source.Map(path))
	defer files.Release()
	table := must(pipeline.From(files).Collect(ctx))
	defer table.Release()
	must(0, os.Truncate(path, 0))
	for _, backend := range sample.Backends(t, dispatch.Statuses()) {
		for _, threads := range []int{1, 0} {
			ctx := volley.WithThreads(volley.WithBackend(ctx, backend), threads)
			_, err := volley.Sum(ctx, table.Column(0))
			fails(t, path, "shrank")("", err)
			_, err = volley.Equal(ctx, table.Column(2), "east")
			fails(t, path, "shrank")("", err)
		}
	}
}

func TestSeveralFilesAreOneTable(t *testing.T) {
	ctx := checked(t)
	a, b := field("a", arrow.PrimitiveTypes.Int8), field("b", arrow.BinaryTypes.String)
	folder := folderOf(t, map[string]string{
		"1.csv": "a,b\n1,07\n", "2/x.csv": stored(sink.Parquet, `[{"a": 2, "b": "y"}]`, b, a),
		"3": stored(sink.ArrowStream, `[{"a": 3}]`, a, b), "_SUCCESS": "", ".hidden/x": "",
	})
	files := must(source.Map(folder, filepath.Join(folder, "1.csv")))
	for range 2 {
		files.Retain()
		gives(t, "a,b\n1,07\n2,y\n3,\n1,07\n")(ask(ctx, all)(files, nil))
	}
	must(0, os.WriteFile(filepath.Join(folder, "3"), orders(1, binaryForms[0]), 0o600))
	fails(t, "3: ", "changed")(ask(ctx, all)(files, nil))

	gives(t, "a\n1.0\n2.5\n")(ask(ctx, all)(source.Open(fileOf(t, "a\n1"), fileOf(t, "a\n2.5"))))
	fails(t, "no column in common")(ask(ctx, all)(source.Open(fileOf(t, "a\n1"), fileOf(t, "b\n2"))))
	gives(t, "a,b\n1,\n2,3\n")(ask(ctx, all)(source.Open(fileOf(t, "a\n1"), fileOf(t, "a,b\n2,3"))))
	other := fileOf(t, stored(sink.ArrowFile, "[]", field("a", b.Type), b))
	fails(t, other, "utf8, but int8")(ask(ctx, all)(source.Open(filepath.Join(folder, "2"), other)))
	fails(t, "no files")(ask(ctx, all)(source.Open(t.TempDir())))
}

func TestDictionariesChangeAlongAStream(t *testing.T) {
	ctx, encodedField := checked(t), field("x", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithDictionaryDeltas(true))
	for _, rows := range []string{`[{"x":"a"}]`, `[{"x":"a"}, {"x":"b"}]`, `[{"x":"a"}, {"x":"b"}]`, `[{"x":"c"}, {}]`} { // a delta, and a replacement
		must(0, w.Write(batchOf(rows, encodedField)))
	}
	must(0, w.Close())
	for _, open := range openers {
		gives(t, "x\na\na\nb\na\nb\n\"c\"\n\n")(ask(ctx, all)(open(ctx, source.Options{}, fileOf(t, out.Bytes()))))
	}
}

func TestABatchOfAnySize(t *testing.T) {
	sample.Long(t, "takes 300 MB")
	const rows = 300 << 20 // past arrow-go's limit on a batch
	zeros := data.ArrayOver(arrow.PrimitiveTypes.Int8, make([]int8, rows))
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{field("x", zeros.DataType())}, nil), []arrow.Array{zeros}, rows)
	for _, form := range binaryForms[:2] {
		gives(t, "n\n314572800\n")(ask(checked(t), aggregate("n: sum(x == 0)"))(source.Map(fileOf(t, encoded(readerOf(batch), form)))))
	}
}

func TestAPipeThatStaysOpenDoesNotHoldUpALimit(t *testing.T) {
	stream := orders(10, binaryForms[3])
	rest, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	files := must(source.Options{}.Read(t.Context(), "live", io.MultiReader(bytes.NewReader(stream[:len(stream)-8]), rest)))
	files.Retain()
	gives(t, "id\n0\n")(ask(t.Context(), func(p *pipeline.Pipeline) *pipeline.Pipeline { return p.Select(pipeline.Col("id")).Limit(1) })(files, nil))
	fails(t, "live", "only once")(ask(t.Context(), all)(files, nil))
}

func TestStatisticsSkipRowGroupsButNoRows(t *testing.T) {
	ctx := checked(t)
	batch := batchOf(`[
		{"i": 1, "u": 1, "f": 1, "s": "a", "d": "-1.5", "t": 0}, {"i": 2, "u": 2, "f": "NaN", "s": "b", "d": "-1.0", "t": 1000},
		{"i": 3, "u": 4000000000, "f": 1, "s": "c", "d": "0.5", "t": 2000}, {"i": 3, "u": 5, "f": 1, "s": "é", "d": "2.0", "t": 3000},
		{"f": "NaN"}, {"f": -0.0}]`,
		field("i", arrow.PrimitiveTypes.Int8), field("u", arrow.PrimitiveTypes.Uint32), field("f", arrow.PrimitiveTypes.Float64),
		field("s", arrow.BinaryTypes.String), field("d", &arrow.Decimal128Type{Precision: 20, Scale: 1}), field("t", arrow.FixedWidthTypes.Timestamp_ms))
	var out bytes.Buffer
	must(0, pqarrow.WriteTable(array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch}), &out, 2, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps()))
	files := must(source.Open(fileOf(t, out.Bytes())))
	defer files.Release()
	for where, read := range map[string]int64{
		"i > 2": 2, "2 < i": 2, "2 >= i": 2, "i >= 2": 4, "i == 7": 0, "i != 3": 2, "3 != i": 2, "i > 2.5 && i < 1000": 2, "i == 1 || i == nil": 4, "i != nil": 4, "in(i, 0, 3)": 2,
		"u > 3000000000": 2, "f != 1": 6, "f > 1": 0, "f == 0": 2, "!(f >= 0)": 6, `s > "z"`: 2, "d < -1.2": 2, "d > 1": 2, `t >= timestamp("1970-01-01T00:00:02.5Z")`: 2,
		"i + 1 == 7": 2, "i < u": 4,
	} {
		p := pipeline.From(files).Filter(pipeline.Parse(where))
		got, want := must(p.Collect(ctx)), must(pipeline.From(batch).Filter(pipeline.Parse(where)).Collect(ctx))
		if rows := must(p.Explain(ctx)).Steps[0].Rows; got.NumRows() != want.NumRows() || rows != read {
			t.Errorf("%s keeps %d of %d rows read, want %d of %d", where, got.NumRows(), rows, want.NumRows(), read)
		}
		got.Release()
		want.Release()
	}
}

func TestProgressReachesTheEnd(t *testing.T) {
	var shares []float64
	options := source.Options{Progress: func(done, total int64) { shares = append(shares, float64(done)/float64(total)) }}
	must(ask(t.Context(), aggregate("count()"))(options.Open(t.Context(), fileOf(t, orders(600_000, binaryForms[0])))))
	if len(shares) < 2 || shares[0] > 0.9 || shares[len(shares)-1] < 0.99 || strings.Contains(fmt.Sprint(shares), "NaN") {
		t.Errorf("the shares are %v", shares)
	}
}
