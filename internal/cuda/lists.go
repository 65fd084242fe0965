package cuda

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/types"
)

// castColumn is the one call of cast, which also takes the elements of fixed-size lists.
func castColumn(c *exec.Context, b *function.Bound) (data.Column, error) {
	if b.Kernel != nil {
		return callRowWise(c, b)
	}
	col, to := b.Args[0].Col, b.Result
	valid, size := onDevice(c, col).valid, device.ChildRows(to)
	if err := c.Work.Err(); err != nil {
		return nil, err
	}
	child := col.Device.Parts().Children[0]
	if valid != (device.Bits{}) { // the elements of a null row become null, so they raise no error
		child = everyRow(c, col.Rows, valid).gatherRuns(c, child, size)
	}
	if err := c.Work.Err(); err != nil {
		return nil, err
	}
	elements := function.Bound{Function: convert.Cast, Args: make([]exec.Operand, 1), Rows: child.Len()}
	elements.Settings = convert.Settings(nil, data.StorageOf(b.Result).(*arrow.FixedSizeListType).Elem(), b.Args[0].Conversion.CastOptions)
	elements.Args[0].SetColumn(c.NewColumnOf(child.DataType()))
	elements.Args[0].Col.Device = child
	converted, err := data.Column((*gpu.Array)(child)), elements.Bind(c)
	if err == nil && !elements.IsIdentity {
		converted, err = callRowWise(c, &elements)
	}
	if err != nil {
		return nil, types.MoveError(err, func(element int) int { return element / size })
	}
	parts := device.Parts{Children: []*device.Array{(*device.Array)(converted.(*gpu.Array))}}
	return (*gpu.Array)(deviceArray(c, to, col.Rows, device.Ptr{}, intersect(c, col.Rows, valid, device.Bits{}), parts)), c.Work.Err()
}

// everyRow returns the indices from zero up, null where valid is clear.
func everyRow(c *exec.Context, rows int, valid device.Bits) deviceIndices {
	all := device.Bits{Ptr: combine(c, rows, allTrue)}
	tiles, offsets := countTiles(c, all, rows)
	in := deviceIndices{values: deviceValues(c, rows, 8), valid: valid, count: rows, width: 8, reach: uint64(rows)}
	c.Work.Launch("filter", "filter_rows", tiles, in.values, all, offsets, rows)
	return in
}

// isElementCast reports a cast that a GPU has: of the numbers in fixed-size lists,
// such as tensors.
func isElementCast(from, to arrow.DataType) bool {
	source, _ := data.StorageOf(from).(*arrow.FixedSizeListType)
	target, _ := data.StorageOf(to).(*arrow.FixedSizeListType)
	return source != nil && target != nil && cast.IsNumberCast(source.Elem(), target.Elem())
}
