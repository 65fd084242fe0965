// Package ipcwriter writes Arrow files and streams through arrow-go, with every type as it is.
// It gives arrow-go only what that writes correctly, and one dictionary to a field of a file.
package ipcwriter

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/rowkey"
)

// A Stream writes the streaming format. Each batch keeps its own dictionaries.
type Stream struct {
	ctx     context.Context
	schema  *arrow.Schema
	options []ipc.Option
	out     *messages
	writer  *ipc.Writer
	sent    []sentDictionary // in the order in which they are met
}

// A sentDictionary is the latest of one field.
type sentDictionary struct {
	source arrow.ArrayData // only to know it again
	values arrow.Array
}

// messages is one stream, which several of arrow-go's writers may write in turn.
type messages struct {
	io.Writer
	hasSchema, skipsNext bool
}

func (m *messages) Start() error { return nil }

func (m *messages) WritePayload(p ipc.Payload) (err error) {
	if !m.skipsNext {
		_, err = p.WritePayload(m)
	}
	m.hasSchema, m.skipsNext = true, false
	return err
}

func (m *messages) Close() error {
	_, err := io.WriteString(m, "\xff\xff\xff\xff\x00\x00\x00\x00")
	return err
}

// NewStream writes nothing yet. The caller releases the result.
func NewStream(ctx context.Context, out io.Writer, schema *arrow.Schema, options ...ipc.Option) (*Stream, error) {
	schema, err := writable(schema)
	if err != nil {
		return nil, err
	}
	s := &Stream{ctx: ctx, schema: schema, options: append(options, ipc.WithSchema(schema)), out: &messages{Writer: out}}
	s.writer = ipc.NewWriterWithPayloadWriter(s.out, s.options...)
	return s, nil
}

// Write writes a batch, after those of its dictionaries that have changed.
func (s *Stream) Write(batch arrow.RecordBatch) error {
	e, met, forgets := &editor{ctx: s.ctx}, 0, false
	defer e.release()
	replace := func(d arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error) {
		if !isDictionary(dtype) {
			return nil, nil
		}
		if met++; met > len(s.sent) {
			s.sent = append(s.sent, sentDictionary{})
		}
		sent := &s.sent[met-1]
		looksSent, err := sent.update(e, d.Dictionary())
		if forgets = forgets || looksSent; err != nil {
			return nil, err
		}
		return e.encoded(dtype, d, sent.values), nil
	}
	batch, err := e.batch(batch, s.schema, func(d arrow.ArrayData, dtype arrow.DataType) (_ arrow.ArrayData, err error) {
		if d, err = e.compact(d); err != nil || !data.Holds(dtype, arrow.DICTIONARY) {
			return d, err
		}
		return e.rebuilt(d, dtype, replace)
	})
	if err != nil {
		return err
	}
	if forgets {
		s.dropWriter()
		s.writer, s.out.skipsNext = ipc.NewWriterWithPayloadWriter(s.out, s.options...), s.out.hasSchema
	}
	return s.writer.Write(batch)
}

// update reports a new dictionary that arrow-go could leave out, since it takes one that is
// nearly equal to the last for the same. A fresh writer has no last one.
func (s *sentDictionary) update(e *editor, source arrow.ArrayData) (looksSent bool, err error) {
	if source == s.source {
		return false, nil
	}
	if s.source = source; rowkey.Same(s.values, e.arrayOf(source)) {
		return false, nil
	}
	if source, err = e.compact(source); err != nil {
		return false, err
	}
	if s.values != nil {
		looksSent = s.values.Len() == source.Len() || data.Holds(source.DataType(), arrow.DICTIONARY)
		s.values.Release()
	}
	s.values = array.MakeFromData(source)
	return looksSent, nil
}

// dropWriter frees what the writer holds, and writes nothing.
func (s *Stream) dropWriter() {
	out := *s.out
	s.out.Writer = io.Discard
	_ = s.writer.Close()
	*s.out = out
}

// Finish ends the stream.
func (s *Stream) Finish() error { return s.writer.Close() }

// Release frees the stream, whether or not it is finished.
func (s *Stream) Release() {
	s.dropWriter()
	for _, sent := range s.sent {
		if !data.IsNil(sent.values) {
			sent.values.Release()
		}
	}
}
