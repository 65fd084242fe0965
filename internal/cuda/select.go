package cuda

import (
	"fmt"
	"math"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/kernels"
)

// tileRows is TILE_ROWS in filter.cu.
const tileRows = 32 * device.Threads

// movesWhole reports whether a kernel can move each value with one instruction.
func movesWhole(values device.Ptr, width int) bool {
	return width <= 16 && isa.OfWidth(width) != nil && values.IsAligned(width)
}

// filter makes the checks of earlier kernels in the wait for its length.
func filter(c *exec.Context, cols []*exec.Column, mask *exec.Column, keepNulls bool, checks ...rowCheck) ([]data.Column, int, error) {
	w, rows, selector := c.Work, mask.Rows, onDevice(c, mask)
	keep, nulls := selector.bits, device.Bits{}
	if selector.valid != (device.Bits{}) {
		table := inputA & inputB
		if keepNulls {
			table, nulls = inputA|^inputB, selector.valid
		}
		keep = device.Bits{Ptr: combine(c, rows, table, selector.bits, selector.valid)}
	}

	tiles, offsets := countTiles(c, keep, rows)
	kept := readSizes(c, checks, offsets.Plus(8*tiles.Wanted))[0]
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
		in := onDevice(c, col)
		var values, valid device.Ptr
		switch {
		case col.Layout == data.LayoutBits:
			values = filterBits(in.bits, device.Bits{})
		case device.IsFlat(col.Type) && movesWhole(in.values, col.Width):
			values = deviceValues(c, kept, col.Width)
			w.Launch("filter", fmt.Sprint("filter_", 8*col.Width), tiles, values, in.values, keep, offsets, rows)
		default:
			if keptRows.values == (device.Ptr{}) {
				keptRows.values = deviceValues(c, kept, 8)
				w.Launch("filter", "filter_rows", tiles, keptRows.values, keep, offsets, rows)
				if nulls != (device.Bits{}) {
					keptRows.valid.Ptr = filterBits(nulls, device.Bits{})
				}
			}
			c.Results = append(c.Results, (*gpu.Array)(keptRows.gather(c, col.Device)))
			continue
		}
		if in.valid != (device.Bits{}) || nulls != (device.Bits{}) {
			valid = filterBits(in.valid, nulls)
		}
		result, _ := deviceResult(c, col.Type, kept, values, valid) // the work keeps the error
		c.Results = append(c.Results, result)
	}
	return c.Results, kept, w.Err()
}

// deviceIndices are the arguments that every take kernel ends with.
type deviceIndices struct {
	values       device.Ptr
	valid        device.Bits
	count, width int
	reach        uint64
	errors       errorSlot
}

func (in deviceIndices) launch(c *exec.Context, name string, grid device.Grid, arguments ...any) {
	c.Work.Launch("take", fmt.Sprint(name, "_by", 8*in.width), grid, append(arguments, in.values, in.valid, in.count, in.reach, in.errors.Ptr)...)
}

func (in deviceIndices) takeValues(c *exec.Context, src device.Ptr, width int) device.Ptr {
	switch dst := deviceValues(c, in.count, width); {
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

func (in deviceIndices) takeBits(c *exec.Context, src device.Bits) device.Ptr {
	dst := deviceBitmap(c, in.count)
	in.launch(c, "take_bits", forPacks(in.count, in.width), dst, src)
	return dst
}

// gather takes the rows of an array of any layout. It returns nil if the work has failed.
func (in deviceIndices) gather(c *exec.Context, src *device.Array) *device.Array {
	if c.Work.Err() != nil {
		return nil
	}
	dtype, parts := src.DataType(), device.Parts{Dictionary: src.Parts().Dictionary}
	var values, valid device.Ptr
	switch layout, _ := data.LayoutOf(dtype); {
	case layout == data.LayoutBits:
		values = in.takeBits(c, src.Bits())
	case device.IsText(dtype):
		values, parts.Text = in.takeStrings(c, src)
	case layout == data.LayoutFixed || parts.Dictionary != nil:
		values = in.takeValues(c, src.Values(), device.ValueWidth(dtype))
	default:
		elements := in.expanded(c, device.ChildRows(dtype))
		for _, child := range src.Parts().Children {
			parts.Children = append(parts.Children, elements.gather(c, child))
		}
	}
	if src.Validity() != (device.Bits{}) {
		valid = in.takeBits(c, src.Validity())
	} else {
		valid = intersect(c, in.count, in.valid, device.Bits{})
	}
	return deviceArray(c, dtype, in.count, values, valid, parts)
}

// expanded returns the indices of the elements of fixed-size lists.
func (in deviceIndices) expanded(c *exec.Context, size int) deviceIndices {
	if size == 1 {
		return in
	}
	count := c.Work.Size(in.count, size)
	elements := deviceIndices{values: deviceValues(c, count, 8), count: count, width: 8, reach: in.reach * uint64(size)}
	elements.errors = errorSlotIf(c, true) // never read: a failing row is reported as the list's
	in.launch(c, "take_elements", device.ForEach(count), elements.values, size)
	if in.valid != (device.Bits{}) {
		elements.valid.Ptr = elements.takeBits(c, device.Bits{})
	}
	return elements
}

// takeStrings takes each row's bounds, and learns the size of the text before it allocates that.
func (in deviceIndices) takeStrings(c *exec.Context, src *device.Array) (offsets, text device.Ptr) {
	w, width := c.Work, device.ValueWidth(src.DataType())
	if in.count == 0 {
		return w.Filled(width, 0), device.Ptr{}
	}
	starts, ends := in.takeValues(c, src.Values(), width), in.takeValues(c, src.Values().Plus(width), width)
	tiles := device.ForEach(in.count)
	totals := w.Alloc(8 * (tiles.Wanted + 1))
	w.Launch("filter", fmt.Sprint("text_count_", 8*width), tiles, totals, starts, ends, in.count)
	scanTiles(c, totals, tiles)
	size := totalOfTiles(c, totals, tiles)
	w.Fail(exec.CheckOffsets(src.DataType(), float64(size), width))
	offsets, text = deviceValues(c, in.count+1, width), w.Alloc(size)
	w.Launch("filter", fmt.Sprint("text_pack_", 8*width), tiles, offsets, text, src.Parts().Text, starts, ends, totals, in.count)
	return offsets, text
}

// countTiles returns the tiles of a mask, and where each one's kept rows go.
func countTiles(c *exec.Context, mask device.Bits, rows int) (tiles device.Grid, offsets device.Ptr) {
	tiles.Wanted = (rows + tileRows - 1) / tileRows
	offsets = c.Work.Alloc(8 * (tiles.Wanted + 1))
	c.Work.Launch("filter", "filter_count", tiles, offsets, mask, rows)
	scanTiles(c, offsets, tiles)
	return tiles, offsets
}

// scanTiles turns each tile's count into its offset.
func scanTiles(c *exec.Context, counts device.Ptr, tiles device.Grid) {
	c.Work.Launch("filter", "filter_scan", device.Grid{Wanted: 1}, counts, tiles.Wanted)
}

// totalOfTiles waits for the sum of the counts.
func totalOfTiles(c *exec.Context, offsets device.Ptr, tiles device.Grid) int {
	return int(readWord(c, offsets.Plus(8*tiles.Wanted)))
}

// deviceIndicesOf prepares to take from a source of so many rows.
func deviceIndicesOf(c *exec.Context, indices *exec.Column, rows int) deviceIndices {
	kind := indices.Kind
	if kind.Size() < 4 {
		kind = kernels.Int32
	}
	in := deviceIndices{as(c, indices, kind), onDevice(c, indices).valid, indices.Rows, kind.Size(), uint64(rows), errorSlotIf(c, true)}
	if kind == kernels.Int32 {
		in.reach = min(in.reach, math.MaxInt32+1) // read as unsigned, negative indices start there
	}
	return in
}

func take(c *exec.Context, cols []*exec.Column, rows int, indices *exec.Column) ([]data.Column, error) {
	in := deviceIndicesOf(c, indices, rows)
	checked := false
	for _, col := range cols {
		onDevice(c, col)
		c.Results = append(c.Results, (*gpu.Array)(in.gather(c, col.Device)))
		checked = checked || col.Width > 0 || col.Layout == data.LayoutBits
	}
	if !checked { // perhaps no kernel has read the indices
		in.takeBits(c, device.Bits{})
	}
	checkRows(c, in.errors, func(row int) error { return selection.IndexError(row, residentNumber(c, indices, row), rows) })
	return c.Results, c.Work.Err()
}
