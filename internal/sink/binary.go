package sink

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/mapping"
)

// binary writes Arrow or Parquet through arrow-go, after casting what that cannot write.
type binary struct {
	ctx    context.Context
	schema *arrow.Schema
	put    func(arrow.RecordBatch) error
	close  func() error
}

func newBinary(ctx context.Context, out io.Writer, schema *arrow.Schema, o Options) (_ encoder, err error) {
	fields, metadata := schema.Fields(), schema.Metadata()
	for i := range fields {
		fields[i].Type = o.writable(fields[i].Type)
	}
	b := &binary{ctx: ctx, schema: arrow.NewSchema(fields, &metadata)}
	options := []ipc.Option{ipc.WithSchema(b.schema)}
	if codec := map[string]ipc.Option{"lz4": ipc.WithLZ4(), "zstd": ipc.WithZstd()}[o.Compression]; codec != nil {
		options = append(options, codec)
	}
	err = b.refusing(func() error {
		switch o.Format {
		case ArrowStream:
			w := ipc.NewWriter(out, options...)
			b.put, b.close = w.Write, w.Close
			return nil
		case ArrowFile:
			w, err := ipc.NewFileWriter(out, append(options, ipc.WithDictionaryDeltas(true))...)
			b.put, b.close = w.Write, w.Close
			return err
		}
		codec := map[string]compress.Compression{"": compress.Codecs.Snappy, "snappy": compress.Codecs.Snappy, "zstd": compress.Codecs.Zstd}[o.Compression]
		properties := parquet.NewWriterProperties(parquet.WithCompression(codec), parquet.WithMaxRowGroupLength(1<<20))
		w, err := pqarrow.NewFileWriter(b.schema, out, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
		b.put, b.close = w.WriteBuffered, w.Close
		return err
	})
	return b, err
}

func (o Options) writable(dtype arrow.DataType) arrow.DataType {
	switch t := dtype.(type) {
	case *arrow.DictionaryType:
		if o.Format == Parquet || o.Format == ArrowFile && !o.OneDictionary {
			return o.writable(t.ValueType)
		}
	case *arrow.RunEndEncodedType:
		if o.Format == Parquet {
			return o.writable(t.Encoded())
		}
	case *arrow.Decimal32Type, *arrow.Decimal64Type:
		if narrow := t.(arrow.DecimalType); o.Format == Parquet {
			return &arrow.Decimal128Type{Precision: narrow.GetPrecision(), Scale: narrow.GetScale()}
		}
	case *arrow.StringViewType:
		if o.Format == Parquet {
			return arrow.BinaryTypes.LargeString
		}
	case *arrow.BinaryViewType:
		if o.Format == Parquet {
			return arrow.BinaryTypes.LargeBinary
		}
	}
	return dtype
}

// refusing runs a writer, which panics on some of the types that it lacks.
func (b *binary) refusing(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cmp.Or(mapping.Explain(cause), fmt.Errorf("%w: these columns cannot be written in this format: %v", arrow.ErrNotImplemented, cause))
		}
	}()
	return work()
}

func (b *binary) write(batch arrow.RecordBatch) error {
	columns := make([]arrow.Array, batch.NumCols())
	for i, col := range batch.Columns() {
		cast, err := volley.Cast(b.ctx, col, b.schema.Field(i).Type)
		if err != nil {
			return err
		}
		defer cast.Release()
		columns[i] = cast.(arrow.Array)
	}
	writable := array.NewRecordBatch(b.schema, columns, batch.NumRows())
	defer writable.Release()
	return b.refusing(func() error { return b.put(writable) })
}

func (b *binary) finish() error { return b.refusing(b.close) }
