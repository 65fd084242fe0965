package custom

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// A parameter is one of a user's function.
type parameter struct {
	declared reflect.Type
	dtype    arrow.DataType
	newSlice func() slice
}

func parameterOf(declared reflect.Type) (parameter, error) {
	element := reflect.TypeFor[any]()
	if declared.Kind() == reflect.Slice {
		element = declared.Elem()
	}
	// A named type has the memory of the one that it is declared as.
	switch zero := types.Underlying(reflect.Zero(element).Interface()); zero.(type) {
	case bool:
		return parameter{declared, arrow.FixedWidthTypes.Boolean, func() slice { return new(booleans) }}, nil
	case string:
		return parameter{declared, arrow.BinaryTypes.String, func() slice { return new(strings[string]) }}, nil
	case []byte:
		return parameter{declared, arrow.BinaryTypes.Binary, func() slice { return new(strings[[]byte]) }}, nil
	case time.Time:
		return parameter{declared, arrow.FixedWidthTypes.Timestamp_ns, func() slice { return new(instants) }}, nil
	case int8, int16, int32, int64, int, uint8, uint16, uint32, uint64, uint, float32, float64, time.Duration:
		dtype, _ := types.LiteralValue(zero)
		if kind := types.InfoOf(dtype).Kind; kind.Size() > int(element.Size()) { // an int of 32 bits
			dtype = types.OfKind[kind-1]
		}
		return parameter{declared, dtype, numbersOfSize[element.Size()]}, nil
	}
	return parameter{}, fmt.Errorf("%w: a parameter is %s, not a slice of numbers, bool, string, []byte, time.Time or time.Duration", arrow.ErrType, declared)
}

// A span is the rows [start, end), of which the function sees those that are live.
type span struct {
	start, end int
	live       []byte   // nil if all are
	rows       []uint32 // the live ones, counted from start
}

// A slice holds a span's live rows as Go values. They are copies, so the function cannot harm a column.
type slice interface {
	address() unsafe.Pointer // of the Go slice
	zero(length int)
	load(c *exec.Context, o *exec.Operand, s span) error
	// store writes the span's result, with zeros in the rows that are not live.
	store(b *function.Bound, r function.Rows, s span) error
}

type values[T any] struct{ all []T }

func (v *values[T]) address() unsafe.Pointer { return unsafe.Pointer(&v.all) }

func (v *values[T]) resize(length int) { v.all = slices.Grow(v.all[:0], length)[:length] }

func (v *values[T]) zero(length int) {
	v.resize(length)
	clear(v.all)
}

// numbers are those of any type that is as wide as T.
type numbers[T kernels.Integer] struct{ values[T] }

var numbersOfSize = [...]func() slice{
	1: func() slice { return new(numbers[uint8]) },
	2: func() slice { return new(numbers[uint16]) },
	4: func() slice { return new(numbers[uint32]) },
	8: func() slice { return new(numbers[uint64]) },
}

func (v *numbers[T]) load(c *exec.Context, o *exec.Operand, s span) error {
	v.resize(len(s.rows))
	dst, width := view.Bytes(v.all), types.SizeOf[T]()
	if o.Col == nil {
		copy(dst, c.RepeatedRow(c.ScalarRow(o), width, len(s.rows)))
		return nil
	}
	switch src, done := c.Stage(o, nil, s.live, s.start, s.end); {
	case s.start+done < s.end:
		return o.Conversion.ErrorAt(s.start+done, o.NumberAt(s.start+done))
	case s.live == nil:
		copy(dst, src)
	default:
		isa.OfWidth(width).Filter.For(c.ISA)(dst, src, s.live)
	}
	return nil
}

func (v *numbers[T]) store(_ *function.Bound, r function.Rows, s span) error {
	dst := view.As[T](r.Values)[s.start:s.end]
	if len(v.all) == len(dst) {
		copy(dst, v.all)
		return nil
	}
	clear(dst)
	for i, row := range s.rows {
		dst[row] = v.all[i]
	}
	return nil
}

type booleans struct{ values[bool] }

func (v *booleans) load(c *exec.Context, o *exec.Operand, s span) error {
	v.resize(len(s.rows))
	bits := c.OperandBits(o, s.start, s.end)
	for i, row := range s.rows {
		v.all[i] = kernels.Bit(bits, int(row))
	}
	return nil
}

func (v *booleans) store(_ *function.Bound, r function.Rows, s span) error {
	dst := exec.BitRange(r.Values, s.start, s.end)
	clear(dst)
	for i, row := range s.rows {
		exec.PutBit(dst, row, v.all[i])
	}
	return nil
}

// strings of one span share one new allocation, since a Go string must never change.
type strings[T string | []byte] struct {
	values[T]
	joined exec.Strings
}

func (v *strings[T]) load(c *exec.Context, o *exec.Operand, s span) error {
	v.joined = exec.Strings{Offsets: append(v.joined.Offsets[:0], 0), Bytes: v.joined.Bytes[:0]}
	for first, rest := s.start, s.rows; first < s.end; first += exec.RowsAtOnce {
		rows, err := c.OperandRows(0, o, first, min(first+exec.RowsAtOnce, s.end))
		if err != nil {
			return err
		}
		for ; len(rest) > 0 && s.start+int(rest[0]) < first+len(rows); rest = rest[1:] {
			v.joined.Append(rows[s.start+int(rest[0])-first])
		}
	}
	v.resize(len(s.rows))
	switch offsets := v.joined.Offsets; all := any(v.all).(type) {
	case []string:
		for i, own := 0, string(v.joined.Bytes); i < len(all); i++ {
			all[i] = own[offsets[i]:offsets[i+1]]
		}
	case [][]byte:
		for i, own := 0, slices.Clone(v.joined.Bytes); i < len(all); i++ {
			all[i] = own[offsets[i]:offsets[i+1]:offsets[i+1]]
		}
	}
	return nil
}

func (v *strings[T]) store(b *function.Bound, r function.Rows, s span) error {
	dst, isText := r.Strings, types.IsUTF8(b.Result)
	for i, row := 0, 0; row < s.end-s.start; row++ {
		if at := len(dst.Bytes); i < len(s.rows) && int(s.rows[i]) == row {
			if dst.Bytes = append(dst.Bytes, v.all[i]...); isText && !utf8.Valid(dst.Bytes[at:]) {
				return types.ErrorAt(s.start+row, "the result %.60q is not UTF-8; give bytes as []byte", v.all[i])
			}
			i++
		}
		dst.Offsets = append(dst.Offsets, int64(len(dst.Bytes)))
	}
	return nil
}

// instants are in UTC. They are read in their own unit, whose range may be wider than that of nanoseconds.
type instants struct{ values[time.Time] }

func (v *instants) load(c *exec.Context, o *exec.Operand, s span) error {
	v.resize(len(s.rows))
	var counts []uint64
	if o.Col != nil {
		counts = c.Widened(o.Col, s.start, s.end)
	}
	for i, row := range s.rows {
		count := o.Value.Integer
		if o.Col != nil {
			count = kernels.Widen(int64(counts[row]))
		}
		nanoseconds := count.Times(uint64(o.Tick))
		whole, _ := nanoseconds.Over(uint64(time.Second))
		seconds, _ := whole.Int64()
		if seconds <= -text.MaxSeconds || seconds >= text.MaxSeconds {
			return types.ErrorAt(s.start+int(row), "value %s %s time.Time", count, types.OutOfRange)
		}
		v.all[i] = time.Unix(seconds, int64(nanoseconds.Lo)-seconds*int64(time.Second)).UTC()
	}
	return nil
}

func (v *instants) store(b *function.Bound, r function.Rows, s span) error {
	dst := view.As[int64](r.Values)[s.start:s.end]
	clear(dst)
	for i, row := range s.rows {
		if dst[row] = v.all[i].UnixNano(); !time.Unix(0, dst[row]).Equal(v.all[i]) {
			return types.ErrorAt(s.start+int(row), "the result %s %s %s", v.all[i], types.OutOfRange, b.Result)
		}
	}
	return nil
}
