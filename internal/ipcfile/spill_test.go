package ipcfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/scan"
)

// scanMapped returns a stream's batches, and the most memory that was allocated as one was emitted.
func scanMapped(t *testing.T, stream []byte, wanted ...int) (batches [][]arrow.Array, allocated int, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "batch.arrows")
	sample.Must(0, os.WriteFile(path, stream, 0o600))
	handle := sample.Must(os.Open(path))
	defer func() { _ = handle.Close() }()
	size := int64(len(stream))
	store := Store{Mapped: sample.Must(mapping.Map(handle, path, size)), Size: size}
	defer store.Mapped.Release()
	f := sample.Must(OpenStream(store))
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	err = f.Scan(&scan.Scan{Request: scan.Request{Columns: wanted}, Ctx: t.Context(), Mem: mem, Start: func(_ int64, job scan.Job) error {
		return job(func(emitted []arrow.Array, _ int) error {
			for _, column := range emitted {
				column.Retain()
			}
			batches, allocated = append(batches, slices.Clone(emitted)), max(allocated, mem.CurrentAlloc())
			return nil
		})
	}})
	return batches, allocated, err
}

func TestHugeCompressedBatchesTakeNoMemory(t *testing.T) {
	if !mapping.Supported {
		sample.Lacks(t, "mmap", "this system cannot map files")
	}
	defer func(usual int64) { hugeBytes = usual }(hugeBytes)
	hugeBytes = 128 << 10
	const rows = 50_001
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "s", Type: arrow.BinaryTypes.String, Nullable: true}, {Name: "unread", Type: arrow.PrimitiveTypes.Int8}, {Name: "n", Type: arrow.PrimitiveTypes.Int64},
	}, nil))
	for i := range rows {
		b.Field(0).(*array.StringBuilder).AppendValues([]string{strings.Repeat("é", i%17)}, []bool{i%5 > 0})
		b.Field(1).AppendEmptyValue()
		b.Field(2).(*array.Int64Builder).Append(int64(i))
	}
	batch := b.NewRecordBatch()
	for name, codec := range map[string]ipc.Option{"lz4": ipc.WithLZ4(), "zstd": ipc.WithZstd()} {
		var stream bytes.Buffer
		w := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()), codec)
		sample.Must(0, errors.Join(w.Write(batch), w.Close()))
		mapped := mapping.Count()
		batches, allocated, err := scanMapped(t, stream.Bytes(), 0, 2)
		var start int64
		for _, columns := range batches {
			count := int64(columns[0].Len())
			for i, column := range columns {
				if !array.SliceEqual(column, 0, count, batch.Column(2*i), start, start+count) {
					t.Errorf("%s: the rows from %d differ", name, start)
				}
				column.Release()
			}
			start += count
		}
		if err != nil || allocated > 0 || start != rows || len(batches) < 4 {
			t.Errorf("%s: %d rows in %d batches took %d bytes, with error %v", name, start, len(batches), allocated, err)
		}
		for _, claim := range []uint64{8*rows - 8, 8*rows + 8, 1 << 60} {
			size := binary.LittleEndian.AppendUint64(nil, 8*rows)
			damaged := bytes.Replace(stream.Bytes(), size, binary.LittleEndian.AppendUint64(nil, claim), 1)
			if _, _, err := scanMapped(t, damaged, 2); !errors.Is(err, arrow.ErrInvalid) {
				t.Errorf("%s: a false size of %d gives %v", name, claim, err)
			}
		}
		if left := mapping.Count() - mapped; left != 0 {
			t.Errorf("%s: %d files are still mapped", name, left)
		}
	}
}
