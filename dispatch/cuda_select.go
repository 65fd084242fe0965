package dispatch

import (
	"fmt"
	"math"

	"github.com/volley/volley/gpu"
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

	tiles, offsets := c.countTiles(keep, rows)
	kept := c.totalOfTiles(offsets, tiles)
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
		case device.IsFlat(col.Type) && movesWhole(in.values, col.Width):
			values = c.deviceValues(kept, col.Width)
			w.Launch("filter", fmt.Sprint("filter_", 8*col.Width), tiles, values, in.values, keep, offsets, rows)
		default:
			if keptRows.values == (device.Ptr{}) {
				keptRows.values = c.deviceValues(kept, 8)
				w.Launch("filter", "filter_rows", tiles, keptRows.values, keep, offsets, rows)
				if nulls != (device.Bits{}) {
					keptRows.valid.Ptr = filterBits(nulls, device.Bits{})
				}
			}
			c.results = append(c.results, (*gpu.Array)(keptRows.pick(c, col.device)))
			continue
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

// pick takes the rows of an array of any layout. It returns nil if the work has failed.
func (in deviceIndices) pick(c *call, src *device.Array) *device.Array {
	if c.work.Err() != nil {
		return nil
	}
	dtype, parts := src.DataType(), device.Parts{Dictionary: src.Parts().Dictionary}
	var values, valid device.Ptr
	switch layout, _ := data.LayoutOf(dtype); {
	case layout == data.LayoutBits:
		values = in.takeBits(c, src.Bits())
	case device.IsText(dtype):
		values, parts.Text = in.takeText(c, src)
	case layout == data.LayoutFixed || parts.Dictionary != nil:
		values = in.takeValues(c, src.Values(), device.ValueWidth(dtype))
	default:
		elements := in.expanded(c, device.ChildRows(dtype))
		for _, child := range src.Parts().Children {
			parts.Children = append(parts.Children, elements.pick(c, child))
		}
	}
	if src.Validity() != (device.Bits{}) {
		valid = in.takeBits(c, src.Validity())
	} else {
		valid = c.intersect(in.count, in.valid, device.Bits{})
	}
	return c.deviceArray(dtype, in.count, values, valid, parts)
}

// expanded returns the indices of the elements of fixed-size lists.
func (in deviceIndices) expanded(c *call, size int) deviceIndices {
	if size == 1 {
		return in
	}
	count := c.work.Size(in.count, size)
	elements := deviceIndices{values: c.deviceValues(count, 8), count: count, width: 8, reach: in.reach * uint64(size)}
	elements.faults = c.faultSlotIf(true) // never read: a faulty row is reported as the list's
	in.launch(c, "take_elements", device.ForEach(count), elements.values, size)
	if in.valid != (device.Bits{}) {
		elements.valid.Ptr = elements.takeBits(c, device.Bits{})
	}
	return elements
}

// takeText takes each row's bounds, and learns the size of the text before it allocates that.
func (in deviceIndices) takeText(c *call, src *device.Array) (offsets, text device.Ptr) {
	w, width := c.work, device.ValueWidth(src.DataType())
	if in.count == 0 {
		return w.Filled(width, 0), device.Ptr{}
	}
	starts, ends := in.takeValues(c, src.Values(), width), in.takeValues(c, src.Values().Plus(width), width)
	tiles := device.ForEach(in.count)
	totals := w.Alloc(8 * (tiles.Wanted + 1))
	w.Launch("filter", fmt.Sprint("text_count_", 8*width), tiles, totals, starts, ends, in.count)
	c.scanTiles(totals, tiles)
	size := c.totalOfTiles(totals, tiles)
	w.Fail(checkOffsets(src.DataType(), float64(size), width))
	offsets, text = c.deviceValues(in.count+1, width), w.Alloc(size)
	w.Launch("filter", fmt.Sprint("text_pack_", 8*width), tiles, offsets, text, src.Parts().Text, starts, ends, totals, in.count)
	return offsets, text
}

// countTiles returns the tiles of a mask, and where each one's kept rows go.
func (c *call) countTiles(mask device.Bits, rows int) (tiles device.Grid, offsets device.Ptr) {
	tiles.Wanted = (rows + tileRows - 1) / tileRows
	offsets = c.work.Alloc(8 * (tiles.Wanted + 1))
	c.work.Launch("filter", "filter_count", tiles, offsets, mask, rows)
	c.scanTiles(offsets, tiles)
	return tiles, offsets
}

// scanTiles turns each tile's count into its offset.
func (c *call) scanTiles(counts device.Ptr, tiles device.Grid) {
	c.work.Launch("filter", "filter_scan", device.Grid{Wanted: 1}, counts, tiles.Wanted)
}

// totalOfTiles waits for the sum of the counts.
func (c *call) totalOfTiles(offsets device.Ptr, tiles device.Grid) int {
	return int(c.readWord(offsets.Plus(8 * tiles.Wanted)))
}

// deviceIndicesOf prepares to take from a source of so many rows.
func (c *call) deviceIndicesOf(indices *column, rows int) deviceIndices {
	kind := indices.kind
	if kind.Size() < 4 {
		kind = kernels.Int32
	}
	in := deviceIndices{c.as(indices, kind), c.resident(indices).valid, indices.Rows, kind.Size(), uint64(rows), c.faultSlotIf(true)}
	if kind == kernels.Int32 {
		in.reach = min(in.reach, math.MaxInt32+1) // read as unsigned, negative indices start there
	}
	return in
}

func (cuda) take(c *call, cols []*column, rows int, indices *column) ([]data.Column, error) {
	in := c.deviceIndicesOf(indices, rows)
	checked := false
	for _, col := range cols {
		c.resident(col)
		c.results = append(c.results, (*gpu.Array)(in.pick(c, col.device)))
		checked = checked || col.Width > 0 || col.Layout == data.LayoutBits
	}
	if !checked { // perhaps no kernel has read the indices
		in.takeBits(c, device.Bits{})
	}
	c.checkFault(in.faults, func(row int) error { return indexFault(row, c.residentNumber(indices, row), rows) })
	return c.results, c.work.Err()
}
