package source

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/csvfile"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/pipeline"
)

// Reader returns all the rows. Batches come from the context's allocator. Check Err after the last.
func (s *Source) Reader(ctx context.Context) (array.RecordReader, error) {
	return s.Scan(ctx, pipeline.Scan{Columns: data.Sequence(0, s.schema.NumFields())})
}

// Scan is Reader for only some columns, and perhaps not the rows that cannot match.
func (s *Source) Scan(ctx context.Context, request pipeline.Scan) (array.RecordReader, error) {
	if s.refs.Load() <= 0 {
		return nil, named(errClosed)
	}
	fields := make([]arrow.Field, len(request.Columns))
	for i, column := range request.Columns {
		if column < 0 || column >= s.schema.NumFields() || i > 0 && column <= request.Columns[i-1] {
			return nil, named(data.Invalid("the columns %v are not ascending numbers below %d", request.Columns, s.schema.NumFields()))
		}
		fields[i] = s.schema.Field(column)
	}
	var files []*file
	for _, f := range s.files {
		if err := ctx.Err(); err != nil {
			return nil, named(err)
		}
		if s.isRuledOut(f, request) {
			continue
		}
		if files = append(files, f); f.err != nil {
			return nil, named(f.err)
		}
	}
	metadata := s.schema.Metadata()
	schema := arrow.NewSchema(fields, &metadata)
	return s.newReader(ctx, schema, files, func(f *file, opened *openFile, one *scan.Scan, start starter) error {
		return s.scanFile(f, opened, one, start, request, schema)
	}), nil
}

// isRuledOut judges a file by its folders' names. One whose types are only a guess is read, which tests them.
func (s *Source) isRuledOut(f *file, request pipeline.Scan) bool {
	isGuess := f.isSampled && slices.ContainsFunc(request.Columns, func(column int) bool { return s.columns[column].isSampled })
	return request.MayMatch != nil && len(f.folders) > 0 && !isGuess && !request.MayMatch(func(column int) scan.Bounds {
		if c := s.columns[column]; f.place(column) < 0 && (f.err == nil || c.isGivenBy(f)) {
			return c.constantBounds(f)
		}
		return scan.Bounds{}
	})
}

func (c *column) isGivenBy(f *file) bool {
	return slices.ContainsFunc(f.folders, func(p partition) bool { return p.key == c.Name })
}

// constantBounds are those of a column in a file that does not have it.
func (c *column) constantBounds(f *file) scan.Bounds {
	if c.folders == nil || c.folders.IsNull(f.number) {
		return scan.Bounds{AllNull: true}
	}
	value, err := c.constant(f)
	if err == nil {
		value, err = repeated(context.Background(), value, 2)
	}
	if err != nil || isFloat(c.Type) && strings.EqualFold(c.folders.ValueStr(f.number), "nan") {
		return scan.Bounds{}
	}
	return scan.Bounds{Range: value, NoNulls: true}
}

// widenedBounds restates a file's bounds in the table's type, by which a literal is read.
func (c *column) widenedBounds(own scan.Bounds, inFile arrow.DataType) scan.Bounds {
	if own.Range != nil && !isBytes(own.Range.DataType()) && !arrow.TypeEqual(inFile, c.Type) {
		own.Range, _ = cast(context.Background(), own.Range, c.Type) // nil, which is no bounds, if that fails
	}
	return own
}

func (s *Source) scanFile(f *file, opened *openFile, one *scan.Scan, start starter, request pipeline.Scan, schema *arrow.Schema) (err error) {
	c := &conformer{ctx: one.Ctx, schema: schema, constants: make([]arrow.Array, len(request.Columns))}
	var csv []csvfile.Column
	for i, column := range request.Columns {
		if place := f.place(column); place >= 0 {
			one.Columns, csv = append(one.Columns, place), append(csv, s.columns[column].csv)
		} else if c.constants[i], err = s.columns[column].constant(f); err != nil {
			return err
		}
	}
	one.Start = func(bytes int64, job scan.Job) error {
		return start(bytes, func(emit func(arrow.RecordBatch) error) error {
			return job(func(columns []arrow.Array, rows int) error { return c.emit(columns, rows, emit) })
		})
	}
	if opened.csv != nil {
		return opened.csv.Scan(one, csv)
	}
	if request.MayMatch != nil {
		one.MayMatch = func(bounds func(int) scan.Bounds) bool {
			return request.MayMatch(func(column int) scan.Bounds {
				if place := f.place(column); place >= 0 {
					return s.columns[column].widenedBounds(bounds(place), f.schema.Field(place).Type)
				}
				return s.columns[column].constantBounds(f)
			})
		}
	}
	return opened.scan(one)
}
