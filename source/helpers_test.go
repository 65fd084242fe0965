package source_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/internal/synthetic"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

func must[T any](result T, err error) T { return sample.Must(result, err) }

// checked returns a context, and fails the test if it leaks a buffer or a mapping.
func checked(t *testing.T) context.Context {
	mem, mapped := memory.NewCheckedAllocator(memory.DefaultAllocator), mapping.Count()
	t.Cleanup(func() {
		if mem.AssertSize(t, 0); mapping.Count() > mapped {
			t.Error("a file is still mapped")
		}
	})
	return compute.WithAllocator(t.Context(), mem)
}

// A meteredAllocator counts the bytes that are in use, the most that were at once, and all that were ever asked for.
type meteredAllocator struct {
	mu                sync.Mutex
	used, peak, total int
}

func (a *meteredAllocator) count(more int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used += more
	a.peak, a.total = max(a.peak, a.used), a.total+max(more, 0)
}

func (a *meteredAllocator) Reallocate(size int, old []byte) []byte {
	a.count(size - len(old))
	return memory.DefaultAllocator.Reallocate(size, old)
}

func (a *meteredAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }
func (a *meteredAllocator) Free(old []byte)          { a.count(-len(old)) }

func fileOf[T string | []byte](t testing.TB, contents T) string {
	path := filepath.Join(t.TempDir(), "some.data")
	must(0, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func encoded(rows array.RecordReader, o sink.Options) []byte {
	defer rows.Release()
	var out bytes.Buffer
	must(0, sink.Write(context.Background(), &out, rows, o))
	return out.Bytes()
}

func readerOf(batches ...arrow.RecordBatch) array.RecordReader {
	return must(array.NewRecordReader(batches[0].Schema(), batches))
}

func orders(rows int64, o sink.Options) []byte {
	return encoded(must(synthetic.Orders(context.Background(), rows, synthetic.Names(), 1)), o)
}

var binaryForms = []sink.Options{
	{Format: sink.ArrowFile}, {Format: sink.ArrowFile, Compression: "lz4"}, {Format: sink.ArrowFile, Compression: "zstd"},
	{Format: sink.ArrowStream}, {Format: sink.ArrowStream, Compression: "lz4"}, {Format: sink.Parquet},
}

// An opener is one of the ways to read a file.
type opener func(ctx context.Context, o source.Options, path string) (*source.Source, error)

var openers = map[string]opener{
	"open": func(ctx context.Context, o source.Options, path string) (*source.Source, error) {
		return o.Open(ctx, path)
	},
	"map": func(ctx context.Context, o source.Options, path string) (*source.Source, error) {
		return o.Map(ctx, path)
	},
	"pipe": func(ctx context.Context, o source.Options, path string) (*source.Source, error) {
		return o.Read(ctx, path, bytes.NewReader(must(os.ReadFile(path))))
	},
}

type query func(*pipeline.Pipeline) *pipeline.Pipeline

func all(p *pipeline.Pipeline) *pipeline.Pipeline { return p }

func aggregate(text string) query {
	return func(p *pipeline.Pipeline) *pipeline.Pipeline { return p.Aggregate(pipeline.ParseList(text)...) }
}

// ask returns a query's answer as CSV, and closes the source.
func ask(ctx context.Context, q query) func(*source.Source, error) (string, error) {
	return func(files *source.Source, err error) (string, error) {
		if err != nil {
			return "", err
		}
		defer files.Release()
		rows, err := q(pipeline.From(files)).Reader(ctx)
		if err != nil {
			return "", err
		}
		defer rows.Release()
		var out strings.Builder
		err = sink.Write(ctx, &out, rows, sink.Options{Format: sink.CSV})
		return out.String(), err
	}
}

func gives(t *testing.T, want string) func(string, error) {
	return func(got string, err error) {
		t.Helper()
		if got != want || err != nil {
			t.Errorf("got %.400q (%v), want %.400q", got, err, want)
		}
	}
}

func fails(t *testing.T, mentions ...string) func(string, error) {
	return func(got string, err error) {
		t.Helper()
		if !errors.Is(err, arrow.ErrInvalid) && !errors.Is(err, arrow.ErrType) {
			t.Errorf("got %.100q and error %v, want one about the input", got, err)
		}
		for _, mention := range mentions {
			if !strings.Contains(fmt.Sprint(err), mention) {
				t.Errorf("error %q does not mention %q", err, mention)
			}
		}
	}
}

func batchOf(json string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(json))
	return must(batch, err)
}

func field(name string, dtype arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dtype, Nullable: true}
}
