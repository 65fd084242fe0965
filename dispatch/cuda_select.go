package dispatch

import (
	"fmt"
	"math"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/kernels"
)

// tileRows is TILE_ROWS in filter.cu.
const tileRows = 32 * device.Threads

// movesWhole reports whether a kernel can move each value with one instruction.
func movesWhole(values device.Ptr, width int) bool {
	return width <= 16 && kernelsOfWidth(width) != nil && values.IsAligned(width)
}

func (cuda) filter(c *call, cols []*column, mask *column, keepNulls bool) ([]data.Column, int, error) {
	w, rows, selector := c.work, mask.Rows, c.resident(mask)
	keep, nulls := selector.bits, device.Bits{}
	if selector.valid != (device.Bits{}) {
		table := inputA & inputB
		if keepNulls {
			table, nulls = inputA|^inputB, selector.valid
		}
		keep = device.Bits{Ptr: c.combine(rows, table, selector.bits, selector.valid)}
	}

	tiles := device.Grid{Wanted: (rows + tileRows - 1) / tileRows}
	offsets := w.Alloc(8 * (tiles.Wanted + 1))
	w.Launch("filter", "filter_count", tiles, offsets, keep, rows)
	w.Launch("filter", "filter_scan", device.Grid{Wanted: 1}, offsets, tiles.Wanted)
	kept := int(c.readWord(offsets.Plus(8 * tiles.Wanted)))
	if kept == 0 {
		tiles = device.Grid{}
	}

	filterBits := func(a, b device.Bits) device.Ptr {
		dst := w.Filled(4*device.Words(kept), 0)
		w.Launch("filter", "filter_bits", tiles, dst, a, b, keep, offsets, rows)
		return dst
	}
	keptRows := deviceIndices{count: kept, reach: uint64(rows), width: 8}
	for _, col := range cols {
		in := c.resident(col)
		var values, valid device.Ptr
		switch {
		case col.Layout == data.LayoutBits:
			values = filterBits(in.bits, device.Bits{})
		case movesWhole(in.values, col.Width):
			values = c.deviceValues(kept, col.Width)
			w.Launch("filter", fmt.Sprint("filter_", 8*col.Width), tiles, values, in.values, keep, offsets, rows)
		default:
			if keptRows.values == (device.Ptr{}) {
				keptRows.values = c.deviceValues(kept, 8)
				w.Launch("filter", "filter_rows", tiles, keptRows.values, keep, offsets, rows)
			}
			values = keptRows.takeValues(c, in.values, col.Width)
		}
		if in.valid != (device.Bits{}) || nulls != (device.Bits{}) {
			valid = filterBits(in.valid, nulls)
		}
		result, _ := c.deviceResult(col.Type, kept, values, valid) // the work keeps the error
		c.results = append(c.results, result)
	}
	return c.results, kept, w.Err()
}

// deviceIndices are the arguments that every take kernel ends with.
type deviceIndices struct {
	values       device.Ptr
	valid        device.Bits
	count, width int
	reach        uint64
	faults       faultSlot
}

func (in deviceIndices) launch(c *call, name string, grid device.Grid, arguments ...any) {
	c.work.Launch("take", fmt.Sprint(name, "_by", 8*in.width), grid, append(arguments, in.values, in.valid, in.count, in.reach, in.faults.Ptr)...)
}

func (in deviceIndices) takeValues(c *call, src device.Ptr, width int) device.Ptr {
	switch dst := c.deviceValues(in.count, width); {
	case movesWhole(src, width):
		in.launch(c, fmt.Sprint("take_", 8*width), forPacks(in.count, max(width, in.width)), dst, src)
		return dst
	case width%8 == 0 && src.IsAligned(8):
		in.launch(c, "take_units64", device.ForEach(in.count*width/8), dst, src, width/8)
		return dst
	default:
		in.launch(c, "take_units8", device.ForEach(in.count*width), dst, src, width)
		return dst
	}
}

func (in deviceIndices) takeBits(c *call, src device.Bits) device.Ptr {
	dst := c.deviceBitmap(in.count)
	in.launch(c, "take_bits", forPacks(in.count, in.width), dst, src)
	return dst
}

func (cuda) take(c *call, cols []*column, rows int, indices *column) ([]data.Column, error) {
	kind := indices.kind
	if kind.Size() < 4 {
		kind = kernels.Int32
	}
	in := deviceIndices{c.as(indices, kind), c.resident(indices).valid, indices.Rows, kind.Size(), uint64(rows), c.faultSlotIf(true)}
	if kind == kernels.Int32 {
		in.reach = min(in.reach, math.MaxInt32+1) // read as unsigned, negative indices start there
	}

	checked := false
	for _, col := range cols {
		src := c.resident(col)
		var values, valid device.Ptr
		if col.Layout == data.LayoutBits {
			values = in.takeBits(c, src.bits)
		} else {
			values = in.takeValues(c, src.values, col.Width)
		}
		if src.valid != (device.Bits{}) {
			valid = in.takeBits(c, src.valid)
		} else {
			valid = c.intersect(in.count, in.valid, device.Bits{})
		}
		result, _ := c.deviceResult(col.Type, in.count, values, valid) // the work keeps the error
		c.results, checked = append(c.results, result), checked || values != device.Ptr{}
	}
	if !checked { // no kernel has read the indices
		in.takeBits(c, device.Bits{})
	}
	c.checkFault(in.faults, func(row int) error { return indexFault(row, c.residentNumber(indices, row), rows) })
	return c.results, c.work.Err()
}
