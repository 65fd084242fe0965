package tensor_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/tensor"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

// echo checks what Go wrote, and writes it back with pyarrow's own metadata.
const echo = `
import sys, pyarrow as pa, pyarrow.feather as feather, pyarrow.parquet as pq
folder = sys.argv[1]
own = pa.fixed_shape_tensor(pa.float64(), [1, 2], dim_names=["x", "y"], permutation=[1, 0])
table, parquet = feather.read_table(folder + "/go.arrow"), pq.read_table(folder + "/go.parquet")
for read in table, parquet:
    assert read["fixed"].type == own, read.schema
    assert read["fixed"].combine_chunks().to_numpy_ndarray().tolist() == [[[1], [2]], [[3], [4]]]
assert table["variable"].type.extension_name == "arrow.variable_shape_tensor", table.schema
assert table["variable"].to_pylist() == [None, {"data": [1, 2, 3, 4], "shape": [2, 2]}]
table = table.set_column(0, "fixed", pa.ExtensionArray.from_storage(own, table["fixed"].chunk(0).storage))
feather.write_feather(table, folder + "/py.arrow")
pq.write_table(table.select([0]), folder + "/py.parquet")
`

func TestRoundTripsWithPyarrow(t *testing.T) {
	python, folder, elements := sample.Python(t), t.TempDir(), sample.FromJSON(float, "[1, 2, 3, 4]")
	fields := []arrow.Field{{Name: "fixed", Type: fixed, Nullable: true}, {Name: "variable", Type: variable, Nullable: true}}
	columns := []arrow.Array{must(tensor.NewFixedShapeArray(fixed, elements)), must(tensor.NewVariableShapeArray(variable, elements, [][]int32{nil, {2, 2}}))}
	arrowFile, both := must(os.Create(filepath.Join(folder, "go.arrow"))), array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 2)
	arrowWriter := must(ipc.NewFileWriter(arrowFile, ipc.WithSchema(both.Schema())))
	must(0, errors.Join(arrowWriter.Write(both), arrowWriter.Close(), arrowFile.Close()))
	stored := tensor.ForParquet(array.NewRecordBatch(arrow.NewSchema(fields[:1], nil), columns[:1], 2))
	parquetWriter := must(pqarrow.NewFileWriter(stored.Schema(), must(os.Create(filepath.Join(folder, "go.parquet"))), nil,
		pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())))
	must(0, errors.Join(parquetWriter.Write(stored), parquetWriter.Close()))

	if output, err := exec.Command(python, "-c", echo, folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, count := range map[string]int64{"py.arrow": 2, "py.parquet": 1, "go.arrow": 2, "go.parquet": 1} {
		file := must(source.Open(filepath.Join(folder, name)))
		table := must(pipeline.From(file).Collect(t.Context()))
		for i, want := range columns[:count] {
			if got := table.Column(i).Data(); !array.ChunkedEqual(got, arrow.NewChunked(want.DataType(), []arrow.Array{want})) {
				t.Errorf("%s: got %s %v, want %v", name, got.DataType(), got.Chunks(), want)
			}
		}
		table.Release()
		must(0, file.Close())
	}
}
