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
	if hasViews(col.Type) {
		// arrow-go would panic on these, in a goroutine of its own.
		return nil, unsupported(col.Type)
	}
	if col.Rows == 0 {
		nulls := array.MakeArrayOfNull(c.mem, col.Type, indices.Len())
		c.own(nulls)
		return nulls, nil
	}
	arrays := make([]arrow.Array, len(col.Chunks))
	for i := range col.Chunks {
		if err := validate(col.Chunks[i].Array); err != nil {
			return nil, err
		}
		arrays[i] = array.NewSlice(col.Chunks[i].Array, 0, int64(col.Chunks[i].Rows))
		c.own(arrays[i])
	}
	values := arrays[0]
	if len(arrays) > 1 {
		joined, err := array.Concatenate(arrays, c.mem)
		if err != nil {
			return nil, fmt.Errorf("%w: joining %s chunks: %w", arrow.ErrInvalid, col.Type, err)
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
	switch t := data.StorageOf(dtype).(type) {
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
