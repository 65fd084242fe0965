//go:build cgo

package foreign

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/interop/cabi"
)

// A Value is a column or a table in any number of parts, or a literal. It is safe
// for concurrent use.
type Value struct {
	refs    atomic.Int64
	literal any
	field   arrow.Field
	onGPU   bool

	mu     sync.Mutex
	unread *cabi.Stream
	parts  []volley.Data // each is one array or batch
	err    error         // why the parts are gone
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("volley: %w: %s", arrow.ErrInvalid, fmt.Sprintf(format, args...))
}

var errUsedUp = invalid("the stream has already been read")

func (v *Value) start() *Value {
	v.refs.Store(1)
	return v
}

// Literal returns a Go value as an operand.
func Literal(value any) *Value {
	return (&Value{literal: value, err: fmt.Errorf("volley: %w: the literal %#v is not a column or a table", arrow.ErrType, value)}).start()
}

// Of takes over the result of an operation.
func Of[T volley.Data](result T, err error) (*Value, error) {
	if err != nil {
		return nil, err
	}
	v := &Value{field: cabi.FieldOf(result)}
	switch whole := any(result).(type) {
	case *arrow.Chunked:
		defer whole.Release()
		for _, chunk := range whole.Chunks() {
			chunk.Retain()
			v.parts = append(v.parts, chunk)
		}
	case arrow.Table:
		defer whole.Release()
		batches := array.NewTableReader(whole, 0)
		defer batches.Release()
		for batches.Next() {
			batches.RecordBatch().Retain()
			v.parts = append(v.parts, batches.RecordBatch())
		}
	default:
		v.parts, v.onGPU = []volley.Data{result}, deviceOf(result) != nil
	}
	return v.start(), nil
}

func ofStream(stream cabi.Stream) *Value {
	return (&Value{field: stream.Field, onGPU: stream.OnGPU, unread: &stream}).start()
}

// named gives a column the name and metadata of the one that its rows came from, which
// may be all that marks an extension type.
func (v *Value) named(like arrow.Field) *Value {
	if v != nil && cabi.BatchSchema(v.field) == nil {
		v.field.Name, v.field.Metadata = like.Name, like.Metadata
	}
	return v
}

// ImportArray takes over an array and its schema.
func ImportArray(ctx context.Context, schema *cabi.Schema, in *cabi.DeviceArray) (*Value, error) {
	field, err := cabi.ImportField(schema)
	if err != nil {
		return nil, err
	}
	v, err := Of(cabi.ImportArray(ctx, field, in))
	return v.named(field), err
}

// ImportStream takes over a stream, and reads only its schema.
func ImportStream(ctx context.Context, in *cabi.DeviceStream) (*Value, error) {
	stream, err := cabi.ImportStream(ctx, in)
	if err != nil {
		return nil, err
	}
	return ofStream(stream), nil
}

// Release drops a reference.
func (v *Value) Release() {
	if v.refs.Add(-1) == 0 {
		if v.unread != nil {
			v.unread.Close()
		}
		data.ReleaseAll(&v.parts)
	}
}

// OnGPU reports whether the rows are in device memory.
func (v *Value) OnGPU() bool { return v.onGPU }

// load reads any stream to its end, and returns the parts, which the value keeps.
func (v *Value) load() ([]volley.Data, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for v.unread != nil {
		part, err := v.unread.Next()
		if err == nil {
			v.parts = append(v.parts, part)
			continue
		}
		if v.unread.Close(); err != io.EOF { //nolint:errorlint // an error that wraps it is a stream cut short
			v.err = err
		}
		v.unread = nil
	}
	return v.parts, v.err
}

// stream returns the parts in order. An unread stream is used up by the first Next,
// and no sooner: DuckDB opens one only to learn its schema.
func (v *Value) stream() cabi.Stream {
	v.refs.Add(1)
	var taken *cabi.Stream
	position := 0
	return cabi.Stream{Field: v.field, OnGPU: v.onGPU, Next: func() (volley.Data, error) {
		v.mu.Lock()
		if v.unread != nil {
			taken, v.unread, v.err = v.unread, nil, errUsedUp
		}
		v.mu.Unlock()
		if taken != nil {
			return taken.Next()
		}
		if v.err != nil || position == len(v.parts) {
			return nil, cmp.Or(v.err, io.EOF)
		}
		position++
		v.parts[position-1].Retain()
		return v.parts[position-1], nil
	}, Close: func() {
		if taken != nil {
			taken.Close()
		}
		v.Release()
	}}
}

// whole returns all the rows as one operand, which the caller releases.
func (v *Value) whole() (volley.Data, error) {
	parts, err := v.load()
	switch {
	case err != nil:
		return nil, err
	case len(parts) == 1:
		parts[0].Retain()
		return parts[0], nil
	case len(parts) > 1 && v.onGPU:
		return nil, fmt.Errorf("volley: %w: an operation on %d chunks on a GPU; a pipeline can read them", arrow.ErrNotImplemented, len(parts))
	}
	if schema := cabi.BatchSchema(v.field); schema != nil {
		return array.NewTableFromRecords(schema, data.AllAs[arrow.RecordBatch](parts)), nil
	}
	return arrow.NewChunked(v.field.Type, data.AllAs[arrow.Array](parts)), nil
}

// joined is whole, as one array or batch, which takes a copy if there are several.
func (v *Value) joined(mem memory.Allocator) (volley.Data, error) {
	whole, err := v.whole()
	join := func(col *arrow.Chunked) (arrow.Array, error) {
		if len(col.Chunks()) == 0 {
			return array.MakeArrayOfNull(mem, col.DataType(), 0), nil
		}
		return array.Concatenate(col.Chunks(), mem)
	}
	switch whole := whole.(type) {
	case *arrow.Chunked:
		defer whole.Release()
		return join(whole)
	case arrow.Table:
		defer whole.Release()
		columns := make([]arrow.Array, whole.NumCols())
		for i := range columns {
			if columns[i], err = join(whole.Column(i).Data()); err != nil {
				return nil, err
			}
			defer columns[i].Release()
		}
		return array.NewRecordBatch(whole.Schema(), columns, whole.NumRows()), nil
	}
	return whole, err
}

func deviceOf(part volley.Data) *gpu.Device {
	if batch, ok := part.(*gpu.Batch); ok && batch.NumCols() > 0 {
		return batch.Column(0).Device()
	} else if col, ok := part.(*gpu.Array); ok {
		return col.Device()
	}
	return nil
}

// Info describes a value. The device's type and number are DLPack's.
type Info struct {
	Type                     string
	Rows                     int64 // -1 if not known
	DeviceType, DeviceNumber int
}

// Describe reads no stream.
func (v *Value) Describe() Info {
	const cpu, cuda = 1, 2
	v.mu.Lock()
	defer v.mu.Unlock()
	info := Info{Type: fmt.Sprint(v.field.Type), DeviceType: cpu}
	if v.onGPU {
		info.DeviceType = cuda
	}
	for _, part := range v.parts {
		if col, ok := part.(volley.Column); ok {
			info.Rows += int64(col.Len())
		} else {
			info.Rows += part.(interface{ NumRows() int64 }).NumRows()
		}
		if d := deviceOf(part); d != nil {
			info.DeviceNumber = (*device.Device)(d).Info().Number
		}
	}
	if v.unread != nil || v.err != nil {
		info.Rows = -1
	}
	if v.literal != nil {
		info.Type = fmt.Sprintf("%T", v.literal)
	}
	return info
}
