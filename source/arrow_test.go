package source_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/source"
)

func TestCompressionThatIsNamedInAMessagesMetadata(t *testing.T) {
	const path = "testdata/arrow/v4-compression.arrows"
	for _, open := range openers {
		ctx := checked(t)
		gives(t, "n\n4522852032075000211\n")(ask(ctx, aggregate("n: max(x)"))(open(ctx, source.Options{}, path)))
	}
	unknown := strings.NewReplacer("zstd", "gzip", "ZSTD", "GZIP", "lz4", "bz2", "LZ4", "BZ2").Replace(string(must(os.ReadFile(path))))
	fails(t, "neither LZ4 nor zstd")(ask(checked(t), all)(source.Open(fileOf(t, unknown))))
}

func TestAStreamEndsOnlyBetweenMessages(t *testing.T) {
	whole := must(os.ReadFile("testdata/arrow/no-end-marker.arrows"))
	const mark = "\xff\xff\xff\xff\x00\x00\x00\x00"
	for _, open := range openers {
		ctx := checked(t)
		count := func(parts ...[]byte) (string, error) {
			return ask(ctx, aggregate("n: count(x)"))(open(ctx, source.Options{}, fileOf(t, slices.Concat(parts...))))
		}
		gives(t, "n\n100\n")(count(whole))
		gives(t, "n\n100\n")(count(whole, []byte(mark)))
		fails(t, "cut short")(count(whole[:len(whole)-8]))
		for size := 1; size < len(mark); size++ {
			fails(t, "cut short")(count(whole, []byte(mark[:size])))
		}
	}

	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	open := io.MultiReader(bytes.NewReader(whole), strings.NewReader(mark), silent)
	gives(t, "n\n100\n")(ask(t.Context(), aggregate("n: count(x)"))(source.Options{}.Read(t.Context(), "open", open)))
}

func TestAnErrorThatWrapsEOFDoesNotEndAnArrowStream(t *testing.T) {
	whole, lost := must(os.ReadFile("testdata/arrow/no-end-marker.arrows")), fmt.Errorf("connection lost: %w", io.EOF)
	for size := 64; size <= len(whole); size += 4 {
		broken := io.MultiReader(bytes.NewReader(whole[:size]), iotest.ErrReader(lost))
		if _, err := ask(t.Context(), all)(source.Options{}.Read(t.Context(), "broken", broken)); !errors.Is(err, lost) {
			t.Errorf("after %d bytes the error is %v", size, err)
		}
	}
}

func TestCompressedArrowIsReadAheadByItsPlainSize(t *testing.T) {
	sample.Long(t, "takes 800 MB")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	values := array.NewStringBuilder(memory.DefaultAllocator)
	values.AppendValues(slices.Repeat([]string{strings.Repeat("a", 100_000)}, 640), nil)
	batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{field("s", values.Type())}, nil), []arrow.Array{values.NewArray()}, -1)
	path := fileOf(t, encoded(readerOf(slices.Repeat([]arrow.RecordBatch{batch}, 24)...), sink.Options{Format: sink.ArrowFile, Compression: "zstd"}))
	mem := new(meteredAllocator)
	gives(t, "n\n15360\n")(ask(compute.WithAllocator(t.Context(), mem), aggregate("n: count(s)"))(source.Map(path)))
	if mem.peak > 900<<20 {
		t.Errorf("%d MiB were in use at once", mem.peak>>20)
	}
}
