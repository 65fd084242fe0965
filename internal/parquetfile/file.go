// Package parquetfile reads Parquet files, a row group to a job. arrow-go decodes the footer
// and the pages' encodings; the pages themselves, the types and the sizes of batches are decided here.
package parquetfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/scan"
)

// IsParquet reports the start of a Parquet file, plain or encrypted. The first page's
// header, or the footer, follows at once, and starts with the byte of an integer field.
func IsParquet(start []byte) bool {
	return (bytes.HasPrefix(start, []byte("PAR1")) || bytes.HasPrefix(start, []byte("PARE"))) &&
		(len(start) == 4 || bytes.ContainsFunc(start[4:], func(c rune) bool { return c == 0 || c == 0x15 }))
}

// A File is a Parquet file whose footer has been read.
type File struct {
	Schema *arrow.Schema

	contents *io.SectionReader
	metadata *metadata.FileMetaData
	columns  []*node
}

// Open reads the footer, and the values of any INT96 column whose unit only they can tell.
// int96Unit, microseconds or nanoseconds, is for those that either would hold.
func Open(ctx context.Context, contents io.ReaderAt, size int64, int96Unit arrow.TimeUnit) (_ *File, err error) {
	f := &File{contents: io.NewSectionReader(contents, 0, size)}
	if f.metadata, err = readFooter(f.contents); err != nil {
		return nil, err
	}
	stored, err := storedSchema(f.metadata)
	if err != nil {
		return nil, err
	}
	if f.columns, err = columnsOf(f.metadata.Schema); err != nil {
		return nil, err
	}
	f.restoreFields(f.columns, stored.Fields())
	fields := make([]arrow.Field, len(f.columns))
	for i, column := range f.columns {
		if err := f.findInt96Units(ctx, column, int96Unit); err != nil {
			return nil, column.wrap(err)
		}
		fields[i] = column.settleType()
	}
	pairs := stored.Metadata()
	f.Schema = arrow.NewSchema(fields, &pairs)
	return f, nil
}

// Scan reads the wanted columns of the row groups that may match.
func (f *File) Scan(s *scan.Scan) error {
	wanted := make([]*node, len(s.Columns))
	for i, column := range s.Columns {
		wanted[i] = f.columns[column]
		if slices.ContainsFunc(wanted[i].leaves(), func(n *node) bool { return n.leaf.lostOrder }) {
			s.Notice(fmt.Sprintf("column %q had ordered categories, but the file does not record their order", wanted[i].field.Name))
		}
	}
	entrance := newGate()
	for number := range f.metadata.NumRowGroups() {
		job := scan.Job(func(func([]arrow.Array, int) error) error { return nil })
		if s.MayMatch == nil || s.MayMatch(func(column int) scan.Bounds { return f.bounds(number, column) }) {
			job = f.groupJob(s, number, wanted, entrance.queue())
		}
		if err := s.Start(f.contents.Size()/int64(f.metadata.NumRowGroups()), job); err != nil {
			return err
		}
	}
	return entrance.makeWay(s.Ctx)
}

// wrap names a column in an error.
func (n *node) wrap(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, arrow.ErrInvalid):
		return data.InColumn(n.field.Name, err)
	}
	return data.Invalid("%w", data.InColumn(n.field.Name, err))
}
