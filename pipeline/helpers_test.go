package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

var (
	parse = pipeline.Parse
	list  = pipeline.ParseList
)

func must[T any](v T, err error) T { return sample.Must(v, err) }

// checked returns a context on four threads, and fails the test if it leaks a buffer or a goroutine.
func checked(t *testing.T) context.Context {
	mem, goroutines, procs := memory.NewCheckedAllocator(memory.DefaultAllocator), runtime.NumGoroutine(), runtime.GOMAXPROCS(4)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(procs)
		mem.AssertSize(t, 0)
		for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("there are %d goroutines, up from %d", runtime.NumGoroutine(), goroutines)
			}
		}
	})
	return compute.WithAllocator(t.Context(), mem)
}

func onEachBackend(t *testing.T, test func(t *testing.T, ctx context.Context)) {
	for _, backend := range sample.Backends(t, dispatch.Statuses()) {
		t.Run(string(backend), func(t *testing.T) {
			if test(t, volley.WithBackend(checked(t), backend)); backend == dispatch.CUDA && sample.GPU(t).Counters().BytesInUse != 0 {
				t.Error("device memory leaked")
			}
		})
	}
}

// batchOf takes, for each column, "name type" and then its values in JSON.
func batchOf(columns ...string) arrow.RecordBatch {
	var fields []arrow.Field
	var arrays []arrow.Array
	for i := 0; i < len(columns); i += 2 {
		name, typeName, _ := strings.Cut(columns[i], " ")
		dtype := must(pipeline.ParseType(strings.TrimPrefix(typeName, "dictionary ")))
		if strings.HasPrefix(typeName, "dictionary ") {
			dtype = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: dtype}
		}
		values, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(columns[i+1]))
		fields, arrays = append(fields, arrow.Field{Name: name, Type: dtype, Nullable: true}), append(arrays, must(values, err))
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, -1)
}

var countingSchema = arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)

// counting returns a column n of the numbers from first.
func counting(mem memory.Allocator, first, rows int) arrow.RecordBatch {
	b := array.NewRecordBuilder(mem, countingSchema)
	defer b.Release()
	b.Reserve(rows)
	for n := range rows {
		b.Field(0).(*array.Int64Builder).UnsafeAppend(int64(first + n))
	}
	return b.NewRecordBatch()
}

// endless counts on, in batches, until before returns an error.
func endless(ctx context.Context, rows int, before func(batch int) error) (array.RecordReader, *atomic.Int64) {
	made := new(atomic.Int64)
	return array.ReaderFromIter(countingSchema, func(yield func(arrow.RecordBatch, error) bool) {
		for i := 0; ; i++ {
			if before != nil {
				if err := before(i); err != nil {
					yield(nil, err)
					return
				}
			}
			if made.Add(1); !yield(counting(compute.GetAllocator(ctx), i*rows, rows), nil) {
				return
			}
		}
	}), made
}

// show writes a table's columns as "name: values", with semicolons between.
func show(table arrow.Table) string {
	var columns []string
	for i := range int(table.NumCols()) {
		text := table.Column(i).Name() + ":"
		for _, chunk := range table.Column(i).Data().Chunks() {
			for row := range chunk.Len() {
				text += " " + strings.ReplaceAll(chunk.ValueStr(row), array.NullValueStr, "_")
			}
		}
		columns = append(columns, text)
	}
	return strings.Join(columns, "; ")
}

func gives(t *testing.T, ctx context.Context, p *pipeline.Pipeline, want string) {
	t.Helper()
	table, err := p.Collect(ctx)
	if err != nil {
		t.Errorf("%v, want %s", err, want)
		return
	}
	defer table.Release()
	if got := show(table); got != want {
		t.Errorf("got %.500s\nwant %.500s", got, want)
	}
}

func fails(t *testing.T, ctx context.Context, p *pipeline.Pipeline, sentinel error, mentions ...string) {
	t.Helper()
	_, err := p.Collect(ctx)
	if !errors.Is(err, sentinel) {
		t.Errorf("got error %v, want %v", err, sentinel)
	}
	for _, mention := range mentions {
		if !strings.Contains(fmt.Sprint(err), mention) {
			t.Errorf("error %q does not mention %q", err, mention)
		}
	}
}

func unchanged(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	return batch, nil
}
