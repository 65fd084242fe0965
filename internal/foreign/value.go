//go:build cgo

package foreign

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"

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

	streamWork int64  // the work of reading the stream, or a list's columns
	abort      func() // ends the run that makes the stream, if Volley does

	settled atomic.Bool // once it is set, the fields below are final and need no lock
	mu      sync.Mutex
	unread  *cabi.Stream  // what follows the parts
	parts   []volley.Data // each is one array or batch; of a literal, what it refers to
	err     error         // why there are no rows
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("volley: %w: %s", arrow.ErrInvalid, fmt.Sprintf(format, args...))
}

func (v *Value) start() *Value {
	v.Retain()
	v.settled.Store(true)
	return v
}

var errLiteral = fmt.Errorf("volley: %w: a literal is not a column or a table", arrow.ErrType)

// Literal returns a Go value as an operand.
func Literal(value any) *Value { return (&Value{literal: value, err: errLiteral}).start() }

// List returns values as one literal, a slice of their operands. It reads any stream among them.
func List(ctx context.Context, values []*Value) (*Value, error) {
	return cancellably(ctx, values, lightEffort, func(ctx context.Context) (*Value, error) {
		operands := make([]any, len(values))
		list := Literal(operands)
		for i, v := range values {
			owner, err := v.operand(ctx, &operands[i])
			if err != nil {
				list.Release()
				return nil, err
			}
			list.parts, list.streamWork = append(list.parts, owner), list.streamWork+v.work()
		}
		return list, nil
	})
}

// operand stores the literal, or all the rows. They last until the caller releases the result.
func (v *Value) operand(ctx context.Context, out *any) (volley.Data, error) {
	if *out = v.literal; v.literal != nil {
		v.Retain()
		return v, nil
	}
	whole, err := v.whole(ctx)
	*out = whole
	return whole, err
}

// Scalar returns the only row of a column on the host as a literal that keeps its type.
func (v *Value) Scalar(ctx context.Context) (*Value, error) {
	single, err := v.joined(ctx)
	if err != nil {
		return nil, err
	}
	defer single.Release()
	row, ok := single.parts[0].(arrow.Array)
	if !ok || row.Len() != 1 {
		return nil, invalid("a literal is made from a column of one row, on the host")
	}
	value, err := scalar.GetScalar(row, 0)
	if err != nil {
		return nil, invalid("%v", err)
	}
	result := Literal(value)
	if owned, ok := value.(scalar.Releasable); ok {
		result.parts = []volley.Data{owned}
	}
	return result, nil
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

// Retain adds a reference.
func (v *Value) Retain() { v.refs.Add(1) }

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

// whole returns all the rows as one operand, which the caller releases.
func (v *Value) whole(ctx context.Context) (volley.Data, error) {
	parts, err := v.load(ctx)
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

func rowsOf(part volley.Data) int64 {
	if col, ok := part.(volley.Column); ok {
		return int64(col.Len())
	}
	return part.(interface{ NumRows() int64 }).NumRows()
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
	info := Info{Type: fmt.Sprint(v.field.Type), Rows: -1, DeviceType: cpu}
	if v.onGPU {
		info.DeviceType = cuda
	}
	if v.literal != nil {
		info.Type = fmt.Sprintf("%T", v.literal)
	}
	if !v.settled.Load() || v.err != nil {
		return info
	}
	info.Rows = 0
	for _, part := range v.parts {
		info.Rows += rowsOf(part)
		if d := deviceOf(part); d != nil {
			info.DeviceNumber = (*device.Device)(d).Info().Number
		}
	}
	return info
}
