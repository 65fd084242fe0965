// Package parquetwriter writes arrays of any layout as Parquet. It takes rows apart into levels
// and values, which arrow-go's column writers encode; pqarrow's writer lacks many types.
package parquetwriter

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/ipcwriter"
	"github.com/volley/volley/internal/rowkey"
	"github.com/volley/volley/internal/scan"
)

const (
	// A row group is held in memory until it has these rows, or these bytes before encoding.
	groupRows, groupBytes = 1 << 20, 64 << 20
	// chunkBytes is the most for one leaf after compression, since its buffer doubles as it grows. A step more stays below 32 MiB.
	chunkBytes = 23 << 20
	// A step is the rows that are taken apart at once, and so the least between two pages.
	stepRows, stepBytes = 1 << 12, 8 << 20
	// A plain column stops using a dictionary at these bytes, or at its share of these entries.
	dictionaryBytes, allEntries = 1 << 20, 1 << 20
)

// A Writer writes one file.
type Writer struct {
	ctx         context.Context
	columns     *arrow.Schema
	exactSchema string
	codec       compress.Compression
	nodes       []*node // of each column
	root        *schema.GroupNode
	planner

	file        *file.Writer
	group       file.BufferedRowGroupWriter // nil between groups
	rows, bytes int64                       // in the group
	step        int
}

// New returns an error that names any column whose type Parquet cannot hold. The caller releases the result.
func New(ctx context.Context, columns *arrow.Schema, codec compress.Compression) (_ *Writer, err error) {
	w := &Writer{ctx: ctx, columns: columns, codec: codec, step: stepRows}
	if columns.NumFields() == 0 {
		return nil, cannotHold("a table with no columns")
	}
	if w.exactSchema, err = ipcwriter.SchemaText(columns); err != nil {
		return nil, err
	}
	var roots schema.FieldList
	for i, field := range columns.Fields() {
		n, err := w.plan(field)
		if err != nil {
			return nil, w.inColumn(i, err)
		}
		w.nodes, roots = append(w.nodes, n), append(roots, n.stored)
	}
	w.root, err = schema.NewGroupNode("schema", parquet.Repetitions.Required, roots, -1)
	return w, err
}

// properties leave it to this package where pages may end, and when to give up a dictionary.
func (w *Writer) properties() *parquet.WriterProperties {
	options := []parquet.WriterProperty{
		parquet.WithCompression(w.codec), parquet.WithBatchSize(math.MaxInt32), parquet.WithDictionaryPageSizeLimit(math.MaxInt32),
		parquet.WithCreatedBy(parquet.DefaultCreatedBy + " (build volley)"), // by which the reader trusts the bounds of text
	}
	columns := schema.NewSchema(w.root)
	for i, l := range w.leaves {
		if l.dictionary != nil {
			options = append(options, parquet.WithDictionaryCostFallbackFor(columns.Column(i).Path(), false))
		}
	}
	return parquet.NewWriterProperties(options...)
}

func (w *Writer) inColumn(column int, err error) error {
	return data.InColumn(w.columns.Field(column).Name, err)
}

// MayFail reports whether some column could have a value that Parquet cannot hold.
func (w *Writer) MayFail() bool { return w.mayFail }

// Start writes the start of the file, and precedes Write and Finish.
func (w *Writer) Start(out io.Writer) (err error) {
	w.file, err = file.NewParquetWriterWithError(struct{ io.Writer }{out}, w.root, file.WithWriterProps(w.properties())) // which would close a file
	return err
}

// Write adds a batch's rows to the file.
func (w *Writer) Write(batch arrow.RecordBatch) error {
	for start, end := 0, int(batch.NumRows()); start < end; {
		rows := min(w.step, end-start, int(groupRows-w.rows))
		sh, err := w.shred(batch, start, start+rows)
		if errors.Is(err, errTooLarge) {
			w.step = rows / 2
			continue
		}
		if err == nil {
			err = cmp.Or(w.writeStep(sh, rows), w.ctx.Err())
		}
		if err != nil {
			return err
		}
		if start += rows; sh.bytes < stepBytes/2 {
			w.step = min(max(w.step, 2*rows), stepRows)
		}
	}
	return nil
}

// shred returns errTooLarge only for several rows.
func (w *Writer) shred(batch arrow.RecordBatch, start, end int) (*shredder, error) {
	sh, rows := &shredder{most: stepBytes}, slotsOf(start, end)
	if end-start == 1 {
		sh.most = math.MaxInt64
	}
	for sh.column = range w.nodes {
		if err := sh.shred(w.nodes[sh.column], batch.Column(sh.column), rows); err != nil {
			return nil, w.inColumn(sh.column, err)
		}
	}
	return sh, nil
}

func (w *Writer) writeStep(sh *shredder, rows int) (err error) {
	for i := 0; i < len(w.leaves) && w.group != nil; i++ {
		if !w.leaves[i].admits(w.chunk(i), sh.leaves[i].dictionary) {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
	}
	if w.group == nil {
		if w.group, err = w.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	var largest int64
	for i, p := range sh.leaves {
		if err := w.leaves[i].writeRows(w.chunk(i), p, allEntries/len(w.leaves)); err != nil {
			return w.inColumn(p.column, err)
		}
		largest = max(largest, w.chunk(i).TotalCompressedBytes())
	}
	if w.rows, w.bytes = w.rows+int64(rows), w.bytes+sh.bytes; w.rows == groupRows || w.bytes >= groupBytes || largest >= chunkBytes {
		defer runtime.GC() // or else spent groups pile up to the size of all that the readers hold
		return w.endGroup()
	}
	if len(w.leaves) >= scan.ManyColumns {
		scan.LimitGarbage()
	}
	return nil
}

func (w *Writer) chunk(leaf int) file.ColumnChunkWriter {
	chunk, _ := w.group.Column(leaf) // which fails only for a leaf that does not exist
	return chunk
}

func (w *Writer) endGroup() error {
	group := w.group
	w.group, w.rows, w.bytes = nil, 0, 0
	w.Release()
	return group.Close()
}

// Finish writes the last row group and the footer.
func (w *Writer) Finish() error {
	if err := w.storeMetadata(); err != nil {
		return err
	}
	return w.file.Close()
}

// Release drops the writer's references to dictionaries, whether or not it is finished.
func (w *Writer) Release() {
	for _, l := range w.leaves {
		l.setLatest(nil)
	}
}

// A dictionaryEncoder is arrow-go's, until its chunk falls back to plain values.
type dictionaryEncoder interface {
	NumEntries() int
	DictEncodedSize() int
}

func (l *leaf) setLatest(dictionary arrow.Array) {
	if dictionary != nil {
		dictionary.Retain()
	}
	if l.latest != nil {
		l.latest.Release()
	}
	l.latest = dictionary
}

// admits reports whether rows with some dictionary can join a chunk. A reader makes one dictionary
// of the chunk's page, so that must have the right order, and no more values than the indices can count.
func (l *leaf) admits(chunk file.ColumnChunkWriter, dictionary arrow.Array) bool {
	if l.dictionary == nil || rowkey.Same(l.latest, dictionary) {
		return true
	}
	bits := min(l.dictionary.IndexType.(arrow.FixedWidthDataType).BitWidth()-1, 30)
	return !l.dictionary.Ordered && chunk.CurrentEncoder().(dictionaryEncoder).NumEntries()+dictionary.Len() <= 1<<bits
}

func (l *leaf) writeRows(chunk file.ColumnChunkWriter, p leafRows, mostEntries int) error {
	if l.dictionary != nil {
		if l.latest == nil {
			if err := l.listDictionary(chunk, p.dictionary); err != nil {
				return err
			}
		}
		l.setLatest(p.dictionary)
	}
	if err := l.write(chunk, p.values, p.slots); err != nil || l.dictionary != nil {
		return err
	}
	if e, ok := chunk.CurrentEncoder().(dictionaryEncoder); ok && (e.DictEncodedSize() >= dictionaryBytes || e.NumEntries() > mostEntries) {
		chunk.FallbackToPlain()
	}
	return nil
}

// listDictionary starts a chunk's dictionary page with all of a dictionary's values, which keeps their
// order and the unused ones. A large one without an order is not worth repeating in each row group.
func (l *leaf) listDictionary(chunk file.ColumnChunkWriter, dictionary arrow.Array) error {
	if !l.dictionary.Ordered && dictionary.Len() > dictionaryBytes {
		return nil
	}
	values, rows, _ := decoded(dictionary, data.Sequence(0, dictionary.Len()))
	if rows = slices.DeleteFunc(rows, isNull); !l.dictionary.Ordered && sizeOf(values, rows) > dictionaryBytes {
		return nil
	}
	return l.list(chunk, values, rows)
}
