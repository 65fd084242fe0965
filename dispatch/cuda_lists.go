package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
)

// isElementCast reports a cast that a GPU has: of the numbers in fixed-size lists,
// such as tensors.
func isElementCast(from, to arrow.DataType) bool {
	source, _ := data.StorageOf(from).(*arrow.FixedSizeListType)
	target, _ := data.StorageOf(to).(*arrow.FixedSizeListType)
	return source != nil && target != nil && isNumberCast(source.Elem(), target.Elem())
}

func (e cuda) castElements(c *call, col *column, to arrow.DataType, options CastOptions) (data.Column, error) {
	valid, size := c.resident(col).valid, device.ChildRows(to)
	if err := c.work.Err(); err != nil {
		return nil, err
	}
	child := col.device.Parts().Children[0]
	if valid != (device.Bits{}) { // the elements of a null row become null, so they raise no error
		child = c.everyRow(col.Rows, valid).expanded(c, size).pick(c, child)
	}
	if err := c.work.Err(); err != nil {
		return nil, err
	}
	elements := c.newColumn()
	elements.setType(child.DataType())
	elements.Rows, elements.Nullable, elements.device = child.Len(), child.Nullable(), child
	converted, err := e.cast(c, elements, conversionTo(elements.typeInfo, data.StorageOf(to).(*arrow.FixedSizeListType).Elem(), options))
	if err != nil {
		return nil, moveFault(err, func(element int) int { return element / size })
	}
	parts := device.Parts{Children: []*device.Array{(*device.Array)(converted.(*gpu.Array))}}
	return (*gpu.Array)(c.deviceArray(to, col.Rows, device.Ptr{}, c.intersect(col.Rows, valid, device.Bits{}), parts)), c.work.Err()
}

// everyRow returns the indices from zero up, null where valid is clear.
func (c *call) everyRow(rows int, valid device.Bits) deviceIndices {
	all := device.Bits{Ptr: c.combine(rows, allTrue)}
	tiles, offsets := c.countTiles(all, rows)
	in := deviceIndices{values: c.deviceValues(rows, 8), valid: valid, count: rows, width: 8, reach: uint64(rows)}
	c.work.Launch("filter", "filter_rows", tiles, in.values, all, offsets, rows)
	return in
}
