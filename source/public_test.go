package source_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

// sameAsPyarrow takes pairs of a file and of a stream of what we read in it.
const sameAsPyarrow = `
import sys, pyarrow as pa, pyarrow.csv, pyarrow.parquet
def read(path):
    if path.endswith(".csv"):
        return pyarrow.csv.read_csv(path)
    if path.endswith(".parquet"):
        return pyarrow.parquet.read_table(path)
    return (pa.ipc.open_file if path.endswith(".arrow") else pa.ipc.open_stream)(path).read_all()
def same(a, b):
    if pa.types.is_floating(a.type):
        return repr(a.to_pylist()) == repr(b.to_pylist())
    return a.equals(b) or a.cast(b.type).equals(b)
wrong = []
for path, ours in zip(sys.argv[1::2], sys.argv[2::2]):
    want, got = read(path), read(ours)
    if want.column_names != got.column_names or want.num_rows != got.num_rows:
        wrong.append(path)
    wrong += [(path, name) for name, a, b in zip(want.column_names, got.columns, want.columns) if not same(a, b)]
sys.exit(str(wrong) if wrong else 0)
`

func TestPublicFilesReadAsInPyarrow(t *testing.T) {
	ctx, python := checked(t), sample.Python(t)
	paths := sample.PublicFiles(t, "penguins*", "*/*")
	if len(paths) < 40 {
		t.Fatalf("there are only %d files", len(paths))
	}
	arguments := []string{"-c", sameAsPyarrow}
	for _, path := range paths {
		for how, open := range openers {
			files, err := open(ctx, source.Options{}, path)
			if err != nil {
				t.Fatalf("%s: %v", how, err)
			}
			arguments = append(arguments, path, fileOf(t, encoded(must(files.Reader(ctx)), sink.Options{Format: sink.ArrowStream})))
			// Each column by itself is found among those that are skipped.
			for i := range files.Schema().NumFields() {
				if how == "open" {
					checkColumn(t, ctx, files, i)
				}
			}
			files.Release()
		}
	}
	command := exec.Command(python, arguments...)
	if command.Stderr = os.Stderr; command.Run() != nil {
		t.Error("pyarrow reads them differently")
	}
}

func checkColumn(t *testing.T, ctx context.Context, files *source.Source, column int) {
	whole, alone := must(files.Reader(ctx)), must(files.Scan(ctx, pipeline.Scan{Columns: []int{column}}))
	defer whole.Release()
	defer alone.Release()
	for whole.Next() {
		if !alone.Next() || !array.ApproxEqual(alone.RecordBatch().Column(0), whole.RecordBatch().Column(column), array.WithNaNsEqual(true)) {
			t.Fatalf("%s: column %d differs by itself (%v)", files.Files()[0].Name, column, alone.Err())
		}
	}
}

// The expected figures are pyarrow's.
func TestPenguins(t *testing.T) {
	ctx := checked(t)
	for name, sexed := range map[string]string{"penguins.csv": "344", "penguins.arrow": "333"} { // among text, NA is text
		gives(t, "rows,n,mass,flipper,sexed\n344,342,1437000,200.91520467836258,"+sexed+"\n")(ask(ctx,
			aggregate("rows: count(), n: count(body_mass_g), mass: sum(body_mass_g), flipper: mean(flipper_length_mm), sexed: count(sex)"))(source.Map(sample.PublicFile(t, name))))
	}
}

// pyarrow links its LZ4 blocks, and Polars adds checksums; arrow-go's writer does neither.
func TestOtherWritersCompression(t *testing.T) {
	ctx, plain := checked(t), fileOf(t, orders(100_000, binaryForms[0]))
	const rewrite = `
import sys, polars as pl, pyarrow as pa
table = pa.ipc.open_file(sys.argv[1]).read_all()
for codec in ("lz4", "zstd"):
    with pa.ipc.new_file(sys.argv[1] + "-pyarrow-" + codec, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
        writer.write_table(table)
    pl.DataFrame(table).write_ipc(sys.argv[1] + "-polars-" + codec, compression=codec)
`
	must(exec.Command(sample.Python(t), "-c", rewrite, plain).Output())
	want := must(ask(ctx, all)(source.Open(plain)))
	for _, suffix := range []string{"-pyarrow-lz4", "-pyarrow-zstd", "-polars-lz4", "-polars-zstd"} {
		gives(t, want)(ask(ctx, all)(source.Map(plain + suffix)))
	}
}
