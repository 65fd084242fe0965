package ipcwriter

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley/internal/data"
)

// A File writes the file format, in which a field has one dictionary for all batches. That is
// known only after the last, so batches that have any wait in a spool, with codes in their place.
type File struct {
	ctx     context.Context
	schema  *arrow.Schema
	options []ipc.Option
	out     struct{ io.Writer }
	writer  *ipc.FileWriter

	mergers []*merger // in the order in which they are met
	spool   io.ReadWriteSeeker
	spooled *bufio.Writer
	waiting *Stream
}

// NewFile writes nothing yet. It calls newSpool if it needs one. The caller releases the result.
func NewFile(ctx context.Context, out io.Writer, schema *arrow.Schema, newSpool func() (io.ReadWriteSeeker, error), options ...ipc.Option) (*File, error) {
	schema, err := writable(schema)
	if err != nil {
		return nil, err
	}
	f := &File{ctx: ctx, schema: schema, options: options}
	f.out.Writer = out
	coded := withDictionariesAs(schema, func(t *arrow.DictionaryType) arrow.DataType {
		f.mergers = append(f.mergers, &merger{dtype: t})
		return codeType
	})
	if len(f.mergers) == 0 {
		return f, f.open()
	}
	if f.spool, err = newSpool(); err != nil {
		return nil, err
	}
	f.spooled = bufio.NewWriter(f.spool)
	f.waiting, err = NewStream(ctx, f.spooled, coded)
	return f, err
}

func (f *File) open() (err error) {
	f.writer, err = ipc.NewFileWriter(&f.out, append(f.options, ipc.WithSchema(f.schema))...)
	return err
}

// Write writes or spools a batch.
func (f *File) Write(batch arrow.RecordBatch) (err error) {
	e := &editor{ctx: f.ctx}
	defer e.release()
	if f.waiting == nil {
		batch, err = e.batch(batch, f.schema, func(d arrow.ArrayData, _ arrow.DataType) (arrow.ArrayData, error) { return e.compact(d) })
		if err != nil {
			return err
		}
		return f.writer.Write(batch)
	}
	mergers := f.mergers
	replace := func(d arrow.ArrayData, _ arrow.DataType) (arrow.ArrayData, error) {
		if !isDictionary(d.DataType()) {
			return nil, nil
		}
		m := mergers[0]
		mergers = mergers[1:]
		return m.encode(e, d)
	}
	batch, err = e.batch(batch, f.waiting.schema, func(d arrow.ArrayData, dtype arrow.DataType) (_ arrow.ArrayData, err error) {
		if !data.Holds(d.DataType(), arrow.DICTIONARY) {
			return d, nil
		}
		if d, err = e.trimmed(d); err != nil {
			return nil, err
		}
		return e.rebuilt(d, dtype, replace)
	})
	if err != nil {
		return err
	}
	return f.waiting.Write(batch)
}

// Finish writes what is spooled, and the footer.
func (f *File) Finish() error {
	if f.waiting != nil {
		if err := f.writeSpooled(); err != nil {
			return err
		}
	}
	return f.writer.Close()
}

func (f *File) writeSpooled() error {
	merged := &editor{ctx: f.ctx}
	defer merged.release()
	if err := cmp.Or(f.waiting.Finish(), f.spooled.Flush(), f.merge(merged)); err != nil {
		return err
	}
	if _, err := f.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	batches, err := ipc.NewReader(bufio.NewReader(f.spool), ipc.WithBodySizeLimit(0), ipc.WithMetadataSizeLimit(0))
	if err != nil {
		return err
	}
	defer batches.Release()
	for err = f.open(); err == nil && batches.Next(); {
		err = cmp.Or(f.writeDecoded(batches.RecordBatch()), f.ctx.Err())
	}
	return cmp.Or(err, batches.Err())
}

// merge settles each dictionary, and with them the schema.
func (f *File) merge(e *editor) (err error) {
	fields, metadata, mergers := f.schema.Fields(), f.schema.Metadata(), f.mergers
	for i := range fields {
		fields[i] = fieldWithDictionariesAs(fields[i], func(*arrow.DictionaryType) arrow.DataType {
			m := mergers[0]
			mergers, err = mergers[1:], cmp.Or(err, m.settle(e))
			return m.dtype
		})
		if err != nil {
			return data.InColumn(fields[i].Name, err)
		}
	}
	f.schema = arrow.NewSchema(fields, &metadata)
	return nil
}

func (f *File) writeDecoded(batch arrow.RecordBatch) error {
	e, mergers := &editor{ctx: f.ctx}, f.mergers
	defer e.release()
	replace := func(codes arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error) {
		if !isDictionary(dtype) {
			return nil, nil
		}
		m := mergers[0]
		mergers = mergers[1:]
		return m.decode(e, codes)
	}
	batch, err := e.batch(batch, f.schema, func(d arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error) {
		return e.rebuilt(d, dtype, replace)
	})
	if err != nil {
		return err
	}
	return f.writer.Write(batch)
}

// Release frees the file's memory, whether or not it is finished.
func (f *File) Release() {
	if f.out.Writer = io.Discard; f.writer != nil {
		_ = f.writer.Close()
	}
	if f.waiting != nil {
		f.waiting.Release()
	}
	for _, m := range f.mergers {
		m.release()
	}
}
