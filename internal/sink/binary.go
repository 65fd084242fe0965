package sink

import (
	"bufio"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/volley/volley/internal/ipcwriter"
	"github.com/volley/volley/internal/parquetwriter"
	"github.com/volley/volley/internal/scan"
)

// binary writes Arrow or Parquet. Nothing reaches the output if a column cannot be written.
type binary struct {
	writer interface {
		Write(arrow.RecordBatch) error
		Finish() error
		Release()
	}
	spool *scan.TempFile
	// passOn, unless it is nil, copies a file that was held back to the output.
	passOn func() error
}

func newBinary(ctx context.Context, out io.Writer, schema *arrow.Schema, o Options) (_ encoder, err error) {
	b, options := new(binary), map[string][]ipc.Option{"lz4": {ipc.WithLZ4()}, "zstd": {ipc.WithZstd()}}[o.Compression]
	switch o.Format {
	case ArrowStream:
		b.writer, err = ipcwriter.NewStream(ctx, out, schema, options...)
	case ArrowFile:
		b.writer, err = ipcwriter.NewFile(ctx, out, schema, b.newSpool, options...)
	default:
		err = b.startParquet(ctx, out, schema, o)
	}
	if err != nil {
		b.dropSpool()
		return nil, err
	}
	return b, nil
}

func (b *binary) startParquet(ctx context.Context, out io.Writer, schema *arrow.Schema, o Options) error {
	codec := map[string]compress.Compression{"": compress.Codecs.Snappy, "snappy": compress.Codecs.Snappy, "zstd": compress.Codecs.Zstd}[o.Compression]
	w, err := parquetwriter.New(ctx, schema, codec)
	if err != nil {
		return err
	}
	if b.writer = w; o.IsDraft || !w.MayFail() {
		return w.Start(out)
	}
	spool, err := b.newSpool()
	if err != nil {
		return err
	}
	held := bufio.NewWriter(spool)
	b.passOn = func() error {
		if err := held.Flush(); err != nil {
			return err
		}
		if _, err := spool.Seek(0, io.SeekStart); err != nil {
			return err
		}
		return scan.Copy(ctx, out, spool)
	}
	return w.Start(held)
}

func (b *binary) newSpool() (_ io.ReadWriteSeeker, err error) {
	b.spool, err = scan.NewTempFile("output")
	return b.spool, err
}

func (b *binary) dropSpool() {
	if b.spool != nil {
		b.spool.Drop()
	}
}

func (b *binary) write(batch arrow.RecordBatch) error { return b.writer.Write(batch) }

func (b *binary) finish() error {
	if err := b.writer.Finish(); err != nil || b.passOn == nil {
		return err
	}
	return b.passOn()
}

func (b *binary) release() {
	b.writer.Release()
	b.dropSpool()
}
