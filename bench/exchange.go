package bench

import (
	"context"
	"errors"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/source"
)

// readAnswer returns the first column of a file.
func readAnswer(ctx context.Context, path string) (arrow.Array, error) {
	schema, columns, err := readColumns(ctx, path)
	if err != nil {
		return nil, err
	}
	return flattened(arrow.NewChunked(schema.Field(0).Type, columns[0]))
}

// readColumns returns the chunks of each column of a file.
func readColumns(ctx context.Context, path string) (*arrow.Schema, [][]arrow.Array, error) {
	files, err := source.Options{}.Open(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	defer files.Release()
	reader, err := files.Reader(compute.WithAllocator(ctx, memory.DefaultAllocator))
	if err != nil {
		return nil, nil, err
	}
	defer reader.Release()
	columns := make([][]arrow.Array, reader.Schema().NumFields())
	for reader.Next() {
		for i, column := range reader.RecordBatch().Columns() {
			column.Retain()
			columns[i] = append(columns[i], column)
		}
	}
	return reader.Schema(), columns, reader.Err()
}

func writeArray(path string, values arrow.Array) error {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: values.DataType(), Nullable: true}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))
	defer batch.Release()
	return writeBatch(path, batch)
}

func writeBatch(path string, batch arrow.RecordBatch) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	writer, err := ipc.NewFileWriter(file, ipc.WithSchema(batch.Schema()))
	if err != nil {
		return err
	}
	return errors.Join(writer.Write(batch), writer.Close())
}
