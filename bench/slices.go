package bench

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Slices returns the slice-level calls of package dispatch, writing to one reused
// buffer. They race on whole arrays of numbers without nulls.
func Slices() Contestant { return sliceContestant{} }

type sliceContestant struct{}

func (sliceContestant) Name() string { return "volley-slices" }

// A sliceCall writes its result to dst, and returns the number of rows.
type sliceCall func(dst []byte) (int, error)

var sliceCalls = map[arrow.Type]func(dispatch.Config, Input) (sliceCall, arrow.DataType){
	arrow.INT8: integerCall[int8], arrow.INT16: integerCall[int16], arrow.INT32: integerCall[int32], arrow.INT64: integerCall[int64],
	arrow.UINT8: integerCall[uint8], arrow.UINT16: integerCall[uint16], arrow.UINT32: integerCall[uint32], arrow.UINT64: integerCall[uint64],
	arrow.FLOAT32: floatCall[float32], arrow.FLOAT64: floatCall[float64],
}

func (sliceContestant) Prepare(ctx context.Context, in Input) (*Entry, error) {
	if in.Query != nil || in.Shape != (Shape{}) || in.Values.NullN() > 0 || sliceCalls[in.Values.DataType().ID()] == nil {
		return nil, errors.ErrUnsupported
	}
	call, result := sliceCalls[in.Values.DataType().ID()](dispatch.ConfigOf(ctx), in)
	if call == nil {
		return nil, errors.ErrUnsupported
	}
	dst := inputs.Allocate(8 * in.Values.Len())
	rows, err := call(dst)
	answer := array.MakeFromData(array.NewData(result, rows, []*memory.Buffer{nil, memory.NewBufferBytes(dst)}, nil, 0, 0))
	return &Entry{Answer: answer, Time: Call(func() (any, error) { _, err := call(dst); return nil, err }).time}, err
}

func valuesOf[T kernels.Number](a arrow.Array) []T { return arrow.GetValues[T](a.Data(), 1) }

func one[T any](dst []byte, value T, err error) (int, error) {
	view.As[T](dst)[0] = value
	return 1, err
}

func integerCall[T kernels.Integer](config dispatch.Config, in Input) (sliceCall, arrow.DataType) {
	if values := valuesOf[T](in.Values); in.Op == Sum {
		return func(dst []byte) (int, error) {
			total, err := dispatch.SumInts(config, values, dispatch.Bitmap{})
			return one(dst, total.Lo, err)
		}, i64
	}
	return numberCall[T](config, in)
}

func floatCall[T kernels.Float](config dispatch.Config, in Input) (sliceCall, arrow.DataType) {
	if values := valuesOf[T](in.Values); in.Op == Sum {
		return func(dst []byte) (int, error) {
			total, err := dispatch.SumFloats(config, values, dispatch.Bitmap{})
			return one(dst, total, err)
		}, f64
	}
	return numberCall[T](config, in)
}

var sliceOperators = map[Op]dispatch.Operator{Add: dispatch.Add, Multiply: dispatch.Multiply, Divide: dispatch.Divide}

func numberCall[T kernels.Number](config dispatch.Config, in Input) (sliceCall, arrow.DataType) {
	values, rows, same, noNulls := valuesOf[T](in.Values), in.Values.Len(), in.Values.DataType(), dispatch.Bitmap{}
	switch operator, isArithmetic := sliceOperators[in.Op]; {
	case in.Op == Max:
		return func(dst []byte) (int, error) {
			greatest, _, err := dispatch.MaxValues(config, values, noNulls)
			return one(dst, greatest, err)
		}, same
	case in.Op == Filter:
		mask := dispatch.Bitmap{Bytes: in.Other.Data().Buffers()[1].Bytes()}
		return func(dst []byte) (int, error) { return dispatch.FilterValues(config, view.As[T](dst), values, mask) }, same
	case in.Op == Take && in.Other.DataType() == i32:
		indices := valuesOf[int32](in.Other)
		return func(dst []byte) (int, error) {
			return rows, dispatch.TakeValues(config, view.As[T](dst), values, indices, noNulls)
		}, same
	case in.Op == Cast && in.To == i32:
		return castCall[T, int32](config, values), i32
	case in.Op == Cast && in.To == f64:
		return castCall[T, float64](config, values), f64
	case in.Op == Greater && in.Scalar != nil:
		row, err := data.OneRow(in.Scalar, inputs)
		if err != nil {
			break
		}
		limit := valuesOf[T](row)[0]
		return func(dst []byte) (int, error) {
			return rows, dispatch.CompareScalar(config, dst, dispatch.Greater, values, limit)
		}, boolean
	case isArithmetic && in.Other != nil:
		right := valuesOf[T](in.Other)
		return func(dst []byte) (int, error) {
			return rows, dispatch.ArithmeticValues(config, view.As[T](dst), operator, values, right, noNulls)
		}, same
	}
	return nil, nil
}

func castCall[F, T kernels.Number](config dispatch.Config, values []F) sliceCall {
	return func(dst []byte) (int, error) {
		return len(values), dispatch.CastValues(config, view.As[T](dst), values, dispatch.Bitmap{}, false)
	}
}
