package source_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/klauspost/compress/zstd"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/sink"
	"github.com/volley/volley/source"
)

var compressors = map[string]func([]byte) []byte{
	"gzip": func(plain []byte) []byte {
		var out bytes.Buffer
		w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
		must(w.Write(plain))
		must(0, w.Close())
		return out.Bytes()
	},
	"zstd": func(plain []byte) []byte { return must(zstd.NewWriter(nil)).EncodeAll(plain, nil) },
}

func TestCompressedFiles(t *testing.T) {
	ctx := checked(t)
	for _, form := range []sink.Options{{Format: sink.CSV}, {Format: sink.Parquet}, {Format: sink.ArrowStream}} {
		plain := orders(40_000, form)
		for name, compressed := range compressors {
			half := len(plain) / 2
			whole := slices.Concat(compressed(plain[:half]), compressed(plain[half:])) // as cat joins them
			changed := slices.Concat(whole[:len(whole)-3], []byte("???"))
			for how, open := range openers {
				t.Run(fmt.Sprint(form.Format, "/", name, "/", how), func(t *testing.T) {
					gives(t, "sum(id)\n799980000\n")(ask(ctx, aggregate("sum(id)"))(open(ctx, source.Options{}, fileOf(t, whole))))
					for _, damaged := range [][]byte{whole[:9], whole[:len(whole)*3/4], whole[:len(whole)-1], changed} {
						path := fileOf(t, damaged)
						fails(t, path)(ask(ctx, aggregate("count()"))(open(ctx, source.Options{}, path)))
					}
				})
			}
		}
	}
}

func TestACopiedPipeHasTheTypesOfAllItsRows(t *testing.T) {
	ctx, late := checked(t), []byte("x\n"+strings.Repeat("1\n", 600_000)+"0.5\n")
	for _, contents := range [][]byte{late, compressors["gzip"](late)} {
		files := must(source.Options{CopyPipes: true}.Read(ctx, "late", bytes.NewReader(contents)))
		again, err := files.Reopen(ctx, source.Options{})
		gives(t, "sum(x)\n600000.5\n")(ask(ctx, aggregate("sum(x)"))(files, nil))
		gives(t, "sum(x)\n600000.5\n")(ask(ctx, aggregate("sum(x)"))(again, err))

		files = must(source.Options{}.Read(ctx, "late", bytes.NewReader(contents)))
		fails(t, "only once")(ask(ctx, all)(files.Reopen(ctx, source.Options{})))
		fails(t, "--type")(ask(ctx, aggregate("sum(x)"))(files, nil))
	}
}

func TestTwoArrowStreamsInOnePipeAreRefused(t *testing.T) {
	ctx, one := checked(t), orders(3, sink.Options{Format: sink.ArrowStream})
	two := slices.Concat(one, one)
	fails(t, "more follows")(ask(ctx, all)(source.Options{Stdin: bytes.NewReader(two)}.Open(ctx, "-")))
	gives(t, "count()\n3\n")(ask(ctx, aggregate("count()"))(source.Options{}.Read(ctx, "a connection", bytes.NewReader(two))))
}

func TestAStreamThatFailsAtOnceIsAnError(t *testing.T) {
	lost := fmt.Errorf("connection lost: %w", io.EOF)
	for _, start := range [][]byte{[]byte("x\n1\n"), compressors["gzip"]([]byte("x\n1\n")), orders(1, sink.Options{Format: sink.Parquet})} {
		if _, err := ask(t.Context(), all)(source.Options{}.Read(t.Context(), "broken", io.MultiReader(bytes.NewReader(start), iotest.ErrReader(lost)))); !errors.Is(err, lost) {
			t.Errorf("%.8q gave %v", start, err)
		}
	}
}

func TestOpeningASilentStreamEndsWithItsContext(t *testing.T) {
	for _, start := range []string{"", strings.Repeat("x\n", 100), "PAR1\x15" + strings.Repeat("\x00", 100)} {
		synctest.Test(t, func(t *testing.T) {
			silent, writer := io.Pipe()
			defer func() { _ = writer.Close() }()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			files, err := source.Options{CopyPipes: true}.Read(ctx, "silent", io.MultiReader(strings.NewReader(start), silent))
			if files != nil || !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("after %.5q, got %v", start, err)
			}
		})
	}
}

func TestReadingAheadIsBoundedInBytes(t *testing.T) {
	sample.Long(t, "takes 300 MB")
	// Each file has eight batches of 16 MB.
	text := field("s", arrow.BinaryTypes.String)
	batch := batchOf(`[{"s": "`+strings.Repeat("a", 16<<20)+`"}]`, text)
	path := fileOf(t, encoded(readerOf(slices.Repeat([]arrow.RecordBatch{batch}, 8)...), sink.Options{Format: sink.ArrowFile, Compression: "lz4"}))
	files := must(source.Open(slices.Repeat([]string{path}, 5)...))
	defer files.Release()
	synctest.Test(t, func(t *testing.T) {
		mem := new(meteredAllocator)
		rows := must(files.Reader(volley.WithThreads(compute.WithAllocator(t.Context(), mem), 8)))
		defer rows.Release()
		batches, most := 0, 0
		for ; rows.Next(); batches++ {
			synctest.Wait() // until the jobs have gone as far as they will
			most = max(most, mem.used)
		}
		if batches != 40 || rows.Err() != nil || most > 320<<20 {
			t.Errorf("%d batches took up to %d MiB (%v)", batches, most>>20, rows.Err())
		}
	})
}
