package data

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// OneRow returns a scalar, null or not, as an array that the caller releases.
func OneRow(s scalar.Scalar, mem memory.Allocator) (arrow.Array, error) {
	if !s.IsValid() {
		return array.MakeArrayOfNull(mem, s.DataType(), 1), nil
	}
	return scalar.MakeArrayFromScalar(s, 1, mem)
}

// NewArray returns an array that retains its buffers and children, which are well formed.
func NewArray(dtype arrow.DataType, rows, nulls int, buffers []*memory.Buffer, children ...arrow.ArrayData) arrow.Array {
	d := array.NewData(dtype, rows, buffers, children, nulls, 0)
	defer d.Release()
	return array.MakeFromData(d)
}

// ArrayOver returns an array with no nulls that shares the memory of values, which have dtype's width.
func ArrayOver[T arrow.FixedWidthType](dtype arrow.DataType, values []T) arrow.Array {
	return NewArray(dtype, len(values), 0, []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))})
}

// Sequence returns first, first+1 and so on.
func Sequence[T int | int32 | int64](first T, count int) []T {
	numbers := make([]T, count)
	for i := range numbers {
		numbers[i] = first + T(i)
	}
	return numbers
}
