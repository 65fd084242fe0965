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
