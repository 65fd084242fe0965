package cuda

import (
	"fmt"
	"math"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/kernels"
)

// tileRows is TILE_ROWS in filter.cu.
const tileRows = 32 * device.Threads

// unitOf returns the most bytes that one instruction can move, of values of that width at that place.
func unitOf(values device.Ptr, width int) int {
	unit := 16
	for width%unit != 0 || !values.IsAligned(unit) {
		unit /= 2
	}
	return unit
}

// filter makes the checks of earlier kernels in the wait for its length.
func filter(c *exec.Context, cols []*exec.Column, mask *exec.Column, keepNulls bool, checks ...rowCheck) ([]data.Column, int, error) {
	selector := onDevice(c, mask)
	m := &deviceMask{keep: selector.bits, rows: mask.Rows}
	if selector.valid != (device.Bits{}) {
		table := inputA & inputB
		if keepNulls {
			table, m.valid = inputA|^inputB, selector.valid
		}
		m.keep = device.Bits{Ptr: combine(c, m.rows, table, selector.bits, selector.valid)}
	}
	m.tiles, m.offsets = countTiles(c, m.keep, m.rows)
	sources := arraysOf(c, cols) // any uploads overlap the count
	if m.kept = readSizes(c, checks, totalOf(m.offsets, m.tiles))[0]; m.kept == 0 {
		m.tiles = device.Grid{}
	}
	g := gathering{Context: c, selector: m, rows: m.kept}
	return resultsOf(c, g.finish(g.startAll(sources))), m.kept, c.Work.Err()
}

// arraysOf returns the columns on the device, or none if the work has failed.
func arraysOf(c *exec.Context, cols []*exec.Column) []*device.Array {
	arrays := make([]*device.Array, len(cols))
	for i, col := range cols {
		onDevice(c, col)
		arrays[i] = col.Device
	}
	if c.Work.Err() != nil {
		return nil
	}
	return arrays
}

func resultsOf(c *exec.Context, arrays []*device.Array) []data.Column {
	for _, a := range arrays {
		c.Results = append(c.Results, (*gpu.Array)(a))
	}
	return c.Results
}

// A deviceMask is the selector of a filter, once its kept rows are counted.
type deviceMask struct {
	keep, valid device.Bits // a kept row that is not valid gives a null
	rows, kept  int
	tiles       device.Grid
	offsets     device.Ptr
	numbers     deviceIndices // made when first needed
}

func (m *deviceMask) takeValues(c *exec.Context, src device.Ptr, width int) device.Ptr {
	if unitOf(src, width) != width {
		return m.indices(c).takeValues(c, src, width)
	}
	dst := deviceValues(c, m.kept, width)
	c.Work.Launch("filter", fmt.Sprint("filter_", 8*width), m.tiles, dst, src, m.keep, m.offsets, m.rows)
	return dst
}

func (m *deviceMask) takeRuns(c *exec.Context, src device.Bits, length int) device.Ptr {
	if length != 1 {
		return m.indices(c).takeRuns(c, src, length)
	}
	dst := c.Work.Filled(4*device.Words(m.kept), 0)
	c.Work.Launch("filter", "filter_bits", m.tiles, dst, src, m.valid, m.keep, m.offsets, m.rows)
	return dst
}

func (m *deviceMask) validity(c *exec.Context, length int) device.Ptr {
	if m.valid == (device.Bits{}) {
		return device.Ptr{}
	}
	return m.takeRuns(c, device.Bits{}, length)
}

func (m *deviceMask) indices(c *exec.Context) deviceIndices {
	if m.numbers.width == 0 {
		name, width := "filter_rows_32", 4
		if uint64(m.rows) > 1<<32 {
			name, width = "filter_rows", 8
		}
		m.numbers = deviceIndices{values: deviceValues(c, m.kept, width), count: m.kept, width: width, reach: uint64(m.rows)}
		c.Work.Launch("filter", name, m.tiles, m.numbers.values, m.keep, m.offsets, m.rows)
		m.numbers.valid.Ptr = m.validity(c, 1)
	}
	return m.numbers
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

// totalOf returns where scanTiles stores the sum of the counts.
func totalOf(offsets device.Ptr, tiles device.Grid) device.Ptr { return offsets.Plus(8 * tiles.Wanted) }

// deviceIndices are the selector of a take, and the arguments that each of its kernels ends with.
type deviceIndices struct {
	values       device.Ptr
	valid        device.Bits
	count, width int
	reach        uint64
	errors       errorSlot
}

// deviceIndicesOf prepares to take from a source of so many rows.
func deviceIndicesOf(c *exec.Context, indices *exec.Column, rows int) deviceIndices {
	kind := indices.Kind
	canFail := indices.Rows > 0 && (kind.IsSigned() || uint64(rows)>>(8*kind.Size()) == 0)
	if kind.Size() < 4 {
		kind = kernels.Int32
	}
	in := deviceIndices{as(c, indices, kind), onDevice(c, indices).valid, indices.Rows, kind.Size(), uint64(rows), errorSlotIf(c, canFail)}
	if kind == kernels.Int32 {
		in.reach = min(in.reach, math.MaxInt32+1) // read as unsigned, negative indices start there
	}
	return in
}

func (in deviceIndices) launch(c *exec.Context, name string, grid device.Grid, arguments ...any) {
	c.Work.Launch("take", fmt.Sprint(name, "_by", 8*in.width), grid, append(arguments, in.values, in.valid, in.count, in.reach, in.errors.Ptr)...)
}

func (in deviceIndices) takeValues(c *exec.Context, src device.Ptr, width int) device.Ptr {
	dst, unit := deviceValues(c, in.count, width), unitOf(src, width)
	if unit == width {
		in.launch(c, fmt.Sprint("take_", 8*width), forPacks(in.count, max(width, in.width)), dst, src)
	} else {
		const inFlight = 4 // DEPTH in takeUnits
		units := width / unit
		in.launch(c, fmt.Sprint("take_units", 8*unit), device.ForEach((in.count*units+inFlight-1)/inFlight), dst, src, units)
	}
	return dst
}

func (in deviceIndices) takeBits(c *exec.Context, src device.Bits) device.Ptr {
	dst := deviceBitmap(c, in.count)
	in.launch(c, "take_bits", forPacks(in.count, in.width), dst, src)
	return dst
}

func (in deviceIndices) takeRuns(c *exec.Context, src device.Bits, length int) device.Ptr {
	if length == 1 {
		return in.takeBits(c, src)
	}
	bits := c.Work.Size(in.count, length)
	dst := deviceBitmap(c, bits)
	in.launch(c, "take_runs", device.ForEach(device.Words(bits)), dst, src, length)
	return dst
}

func (in deviceIndices) validity(c *exec.Context, length int) device.Ptr {
	if length == 1 || in.valid == (device.Bits{}) {
		return intersect(c, in.count, in.valid, device.Bits{})
	}
	return in.takeRuns(c, device.Bits{}, length)
}

func (in deviceIndices) indices(*exec.Context) deviceIndices { return in }

// gather takes the rows of an array of any layout. It returns nil if the work has failed.
func (in deviceIndices) gather(c *exec.Context, src *device.Array) *device.Array {
	return in.gatherRuns(c, src, 1)
}

// gatherRuns is gather for indices that each stand for so many neighbouring rows.
func (in deviceIndices) gatherRuns(c *exec.Context, src *device.Array, length int) *device.Array {
	if c.Work.Err() != nil {
		return nil
	}
	g := gathering{Context: c, selector: in, rows: in.count}
	return g.finish([]unfinished{g.start(src, length)})[0]
}

func take(c *exec.Context, cols []*exec.Column, rows int, indices *exec.Column) ([]data.Column, error) {
	in := deviceIndicesOf(c, indices, rows)
	g := gathering{Context: c, selector: in, rows: in.count}
	started := g.startAll(arraysOf(c, cols))
	if !g.hasMoved && in.errors != (errorSlot{}) { // no kernel has checked the indices
		in.takeBits(c, device.Bits{})
	}
	check := rowCheck{in.errors, func(row int) error { return selection.IndexError(row, residentNumber(c, indices, row), rows) }}
	return resultsOf(c, g.finish(started, check)), c.Work.Err()
}
