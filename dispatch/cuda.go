package dispatch

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/kernels"
)

// cuda is the engine that launches the kernels of gpu/cuda. Its steps go through
// the call's Work, whose first error sticks.
type cuda struct{}

// A resident is a column's place on the device.
type resident struct {
	values      device.Ptr
	bits, valid device.Bits
}

// resident uploads a host column when it is first needed. For nil it returns nulls.
func (c *call) resident(col *column) resident {
	if col == nil {
		return resident{}
	}
	if col.device == nil {
		uploaded, err := c.work.Upload(&col.Host)
		if err != nil {
			return resident{}
		}
		c.own(uploaded)
		col.device = uploaded
	}
	return residentOf(col.device)
}

func residentOf(a *device.Array) resident { return resident{a.Values(), a.Bits(), a.Validity()} }

// deviceResult returns an array that the call owns.
func (c *call) deviceResult(dtype arrow.DataType, rows int, values, valid device.Ptr) (data.Column, error) {
	return (*gpu.Array)(c.deviceArray(dtype, rows, values, valid, device.Parts{})), c.work.Err()
}

// deviceArray returns nil if the work has failed.
func (c *call) deviceArray(dtype arrow.DataType, rows int, values, valid device.Ptr, parts device.Parts) *device.Array {
	result, err := c.work.NewArray(dtype, rows, values, valid, parts)
	if err == nil {
		c.own(result)
	}
	return result
}

func (c *call) deviceValues(rows, width int) device.Ptr {
	return c.work.Alloc(c.work.Size(rows, width))
}

func (c *call) deviceBitmap(rows int) device.Ptr { return c.work.Alloc(4 * device.Words(rows)) }

// A truthTable is a function of four bitmaps. The operators &, |, ^ and &^ build
// one from the tables of the inputs.
type truthTable uint16

const (
	inputA, inputB, inputC, inputD truthTable = 0xAAAA, 0xCCCC, 0xF0F0, 0xFF00
	allTrue                        truthTable = 0xFFFF
)

// combine returns a new bitmap. Inputs that are left out have every bit set.
func (c *call) combine(rows int, table truthTable, inputs ...device.Bits) device.Ptr {
	var in [4]device.Bits
	copy(in[:], inputs)
	dst := c.deviceBitmap(rows)
	c.work.Launch("bitmap", "combine_bits", device.ForEach(device.Words(rows)), dst, in[0], in[1], in[2], in[3], rows, uint64(table))
	return dst
}

// intersect returns a result's validity, or null if neither input has nulls. It
// shares an input's buffer where it can.
func (c *call) intersect(rows int, a, b device.Bits) device.Ptr {
	if a == (device.Bits{}) {
		a, b = b, a
	}
	if b == (device.Bits{}) && a.Offset == 0 {
		return a.Ptr
	}
	return c.combine(rows, inputA&inputB, a, b)
}

func (c *call) operandsValidity(left, right *operand) device.Ptr {
	if left.null || right.null {
		return c.combine(rowsOf(left, right), 0)
	}
	return c.intersect(rowsOf(left, right), c.resident(left.col).valid, c.resident(right.col).valid)
}

// A faultSlot is where kernels record the first row that has no result. The zero
// value is for kernels that cannot fail, and spares the wait.
type faultSlot struct{ device.Ptr }

func (c *call) faultSlotIf(canFail bool) faultSlot {
	if !canFail {
		return faultSlot{}
	}
	return faultSlot{c.work.Filled(8, 0xFF)}
}

// checkFault waits for the slot, and fails the work with describe's error if a row is faulty.
func (c *call) checkFault(slot faultSlot, describe func(row int) error) {
	if slot == (faultSlot{}) {
		return
	}
	if row := c.readWord(slot.Ptr); c.work.Err() == nil && row != math.MaxUint64 {
		c.work.Fail(describe(int(row)))
	}
}

func (c *call) readWord(at device.Ptr) uint64 {
	var word [8]byte
	c.work.Read(word[:], at)
	return binary.LittleEndian.Uint64(word[:])
}

// residentNumber is numberAt for a column that is on the device.
func (c *call) residentNumber(col *column, row int) number {
	value := make([]byte, col.Width)
	c.work.Read(value, c.resident(col).values.Plus(row*col.Width))
	return loadNumber(col.kind, value, 0)
}

// forPacks returns the grid of a kernel whose threads take two 16-byte packs a step.
func forPacks(rows, width int) device.Grid { return device.ForEach(packs(rows, width)) }

func packs(rows, width int) int { return (rows + 32/width - 1) / (32 / width) }

func (cuda) countValid(c *call, col *column) (int, error) {
	if col.device == nil {
		return cpu{}.countValid(c, col)
	}
	return col.Rows - c.work.Nulls(col.device), c.work.Err()
}

func (cuda) sum(c *call, col *column) (total number, err error) {
	in := c.resident(col)
	if col.class == classBoolean {
		return intNumber(int64(c.work.CountBits(in.bits, in.valid, col.Rows))), c.work.Err()
	}
	join := "join_integers"
	if col.kind.IsFloat() {
		join = "join_floats"
	}
	low, high := c.work.Reduce("aggregate", "sum_"+col.kind.String(), join, packs(col.Rows, col.Width), in.values, in.valid, col.Rows)
	if col.kind.IsFloat() {
		return floatNumber(math.Float64frombits(low)), c.work.Err()
	}
	return number{integer: kernels.Int128{Lo: low, Hi: int64(high)}}, c.work.Err()
}

func (cuda) extreme(c *call, col *column, greatest bool) (best number, found bool, err error) {
	in, sign := c.resident(col), uint64(1)<<(8*col.Width-1)
	flip := sign | (sign - 1)
	if greatest {
		flip = 0
	}
	key, seen := c.work.Reduce("aggregate", "extreme_"+col.kind.String(), "join_greatest", packs(col.Rows, col.Width), in.values, in.valid, col.Rows, flip)
	// Undo the kernel's mapping of values to keys.
	switch key ^= flip; {
	case col.kind.IsFloat() && key&sign == 0:
		key = ^key
	case col.kind.IsFloat() || col.kind.IsSigned():
		key ^= sign
	}
	return byKind[col.kind].number(cell(key)), seen != 0, c.work.Err()
}

func (cuda) isNull(c *call, col *column) (data.Column, error) {
	return c.deviceResult(arrow.FixedWidthTypes.Boolean, col.Rows, c.combine(col.Rows, ^inputA, c.resident(col).valid), device.Ptr{})
}

// tableOf returns a boolean operand's values and validity, given as these inputs if it is a column.
func tableOf(o *operand, values, valid truthTable) (truthTable, truthTable) {
	switch {
	case o.col != nil:
		return values, valid
	case o.null:
		return 0, 0
	case o.value == number{}:
		return 0, allTrue
	}
	return allTrue, allTrue
}

// logicTables returns the values and validity of a three-valued And or Or.
func logicTables(op logicOp, a, b, aValid, bValid truthTable) (values, valid truthTable) {
	if op == logicOr {
		return a | b, aValid&bValid | aValid&a | bValid&b
	}
	return a & b, aValid&bValid | aValid&^a | bValid&^b
}

// comparisonTable compares the booleans inputA and b.
func comparisonTable(op Comparison, b truthTable) (table truthTable) {
	for outcome, where := range map[Comparison]truthTable{Less: b &^ inputA, Equal: ^(inputA ^ b), Greater: inputA &^ b} {
		if op&outcome != 0 {
			table |= where
		}
	}
	return table
}

func (cuda) logic(c *call, op logicOp, left, right *operand) (data.Column, error) {
	rows, l, r := rowsOf(left, right), c.resident(left.col), c.resident(right.col)
	a, aValid := tableOf(left, inputA, inputC)
	b, bValid := tableOf(right, inputB, inputD)
	values, validity := logicTables(op, a, b, aValid, bValid)
	var valid device.Ptr
	if left.nullable() || right.nullable() {
		valid = c.combine(rows, validity, l.bits, r.bits, l.valid, r.valid)
	}
	return c.deviceResult(arrow.FixedWidthTypes.Boolean, rows, c.combine(rows, values, l.bits, r.bits), valid)
}
