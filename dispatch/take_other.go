package dispatch

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley/internal/data"
)

// takeOther has arrow-go take from a layout that is not fixed-width. The indices
// are int64 and in range.
func (c *call) takeOther(col *column, indices arrow.Array) (data.Column, error) {
	if hasViews(col.dtype) {
		// arrow-go would panic on these, in a goroutine of its own.
		return nil, unsupported(col.dtype)
	}
	if col.rows == 0 {
		nulls := array.MakeArrayOfNull(c.mem, col.dtype, indices.Len())
		c.own(nulls)
		return nulls, nil
	}
	arrays := make([]arrow.Array, len(col.chunks))
	for i := range col.chunks {
		if err := validate(col.chunks[i].array); err != nil {
			return nil, err
		}
		arrays[i] = array.NewSlice(col.chunks[i].array, 0, int64(col.chunks[i].rows))
		c.own(arrays[i])
	}
	values := arrays[0]
	if len(arrays) > 1 {
		joined, err := array.Concatenate(arrays, c.mem)
		if err != nil {
			return nil, fmt.Errorf("%w: joining %s chunks: %w", arrow.ErrInvalid, col.dtype, err)
		}
		c.own(joined)
		values = joined
	}
	result, err := compute.TakeArray(c.ctx, values, indices)
	if err != nil {
		return nil, err
	}
	c.own(result)
	return result, nil
}

func hasViews(dtype arrow.DataType) bool {
	switch t := storageOf(dtype).(type) {
	case arrow.BinaryViewDataType:
		return true
	case *arrow.DictionaryType:
		return hasViews(t.ValueType)
	case arrow.NestedType:
		for _, field := range t.Fields() {
			if hasViews(field.Type) {
				return true
			}
		}
	}
	return false
}
