package cuda

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// A resident is a column's place on the device.
type resident struct {
	values      device.Ptr
	bits, valid device.Bits
}

// onDevice uploads a host column when it is first needed. For nil it returns nulls.
func onDevice(c *exec.Context, col *exec.Column) resident {
	if col == nil {
		return resident{}
	}
	if col.Device == nil {
		uploaded, err := c.Work.Upload(&col.Host)
		if err != nil {
			return resident{}
		}
		c.Own(uploaded)
		col.Device = uploaded
	}
	return residentOf(col.Device)
}

func residentOf(a *device.Array) resident { return resident{a.Values(), a.Bits(), a.Validity()} }

// deviceResult returns an array that the call owns.
func deviceResult(c *exec.Context, dtype arrow.DataType, rows int, values, valid device.Ptr) (data.Column, error) {
	return (*gpu.Array)(deviceArray(c, dtype, rows, values, valid, device.Parts{})), c.Work.Err()
}

// deviceArray returns nil if the work has failed.
func deviceArray(c *exec.Context, dtype arrow.DataType, rows int, values, valid device.Ptr, parts device.Parts) *device.Array {
	result, err := c.Work.NewArray(dtype, rows, values, valid, parts)
	if err == nil {
		c.Own(result)
	}
	return result
}

func deviceValues(c *exec.Context, rows, width int) device.Ptr {
	return c.Work.Alloc(c.Work.Size(rows, width))
}

func deviceBitmap(c *exec.Context, rows int) device.Ptr { return c.Work.Alloc(4 * device.Words(rows)) }

// A truthTable is a function of four bitmaps. The operators &, |, ^ and &^ build
// one from the tables of the inputs.
type truthTable uint16

const (
	inputA, inputB, inputC, inputD truthTable = 0xAAAA, 0xCCCC, 0xF0F0, 0xFF00
	allTrue                        truthTable = 0xFFFF
)

// combine returns a new bitmap. Inputs that are left out have every bit set.
func combine(c *exec.Context, rows int, table truthTable, inputs ...device.Bits) device.Ptr {
	var in [4]device.Bits
	copy(in[:], inputs)
	dst := deviceBitmap(c, rows)
	c.Work.Launch("bitmap", "combine_bits", device.ForEach(device.Words(rows)), dst, in[0], in[1], in[2], in[3], rows, uint64(table))
	return dst
}

// intersect returns a result's validity, or null if neither input has nulls. It
// shares an input's buffer where it can.
func intersect(c *exec.Context, rows int, a, b device.Bits) device.Ptr {
	if a == (device.Bits{}) {
		a, b = b, a
	}
	if b == (device.Bits{}) && a.Offset == 0 {
		return a.Ptr
	}
	return combine(c, rows, inputA&inputB, a, b)
}

// kept is device memory that outlasts a call.
type kept struct{ array *device.Array }

func (k *kept) at() (at device.Ptr) {
	if k.array != nil {
		at = k.array.Values()
	}
	return at
}

func (k *kept) replace(c *exec.Context, at device.Ptr) {
	if a, err := c.Work.NewArray(arrow.PrimitiveTypes.Uint8, 0, at, device.Ptr{}, device.Parts{}); err == nil {
		k.hold(a)
	}
}

// hold takes over a reference, or nil.
func (k *kept) hold(a *device.Array) {
	if k.array != nil {
		k.array.Release()
	}
	k.array = a
}

// An errorSlot is where kernels record the first row that has no result. The zero
// value is for kernels that cannot fail, and spares the wait.
type errorSlot struct{ device.Ptr }

func errorSlotIf(c *exec.Context, canFail bool) errorSlot {
	if !canFail {
		return errorSlot{}
	}
	return errorSlot{c.Work.Filled(8, 0xFF)}
}

// checkRows waits for the slot, and fails the work with describe's error if a row has none.
func checkRows(c *exec.Context, slot errorSlot, describe func(row int) error) {
	if slot != (errorSlot{}) {
		readSizes(c, []rowCheck{{slot, describe}})
	}
}

// residentNumber is NumberAt for a column that is on the device.
func residentNumber(c *exec.Context, col *exec.Column, row int) types.Number {
	value := make([]byte, col.Width)
	c.Work.Read(value, onDevice(c, col).values.Plus(row*col.Width))
	return types.LoadNumber(col.Kind, value, 0)
}

// forPacks returns the grid of a kernel whose threads take two 16-byte packs a step.
func forPacks(rows, width int) device.Grid { return device.ForEach(packs(rows, width)) }

func packs(rows, width int) int { return (rows + 32/width - 1) / (32 / width) }
