package cuda

import (
	"fmt"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/arith"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// deviceConvert queues a conversion. Its failures go to the slot or, if it is not null, to nullify.
func deviceConvert(c *exec.Context, v *exec.Conversion, src device.Ptr, valid device.Bits, rows int, failures errorSlot, nullify device.Ptr) device.Ptr {
	from, to := v.From.Kind, v.To.Kind
	dst, grid := deviceValues(c, rows, to.Size()), forPacks(rows, max(from.Size(), to.Size()))
	pair, arguments := "_"+from.String()+"_"+to.String(), []any{dst, src, valid, rows, failures.Ptr, nullify, types.BitOf(v.AllowRounding)}
	switch s := v.Scale; {
	case v.Rescales():
		c.Work.Launch("rescale", "rescale"+pair, grid, append(arguments, s.Divide, s.Multiply, s.Min/s.Multiply, s.Max/s.Multiply)...)
	case from == to:
		c.Work.Copy(dst, src, rows*to.Size())
	case from.IsFloat():
		c.Work.Launch("cast_float", "cast"+pair, grid, arguments...)
	default:
		c.Work.Launch(fmt.Sprint("cast_int", 8*from.Size()), "cast"+pair, grid, arguments...)
	}
	return dst
}

// as returns a column's values as a kind that holds them all.
func as(c *exec.Context, col *exec.Column, kind kernels.Kind) device.Ptr {
	values := onDevice(c, col).values
	if col.Kind == kind {
		return values
	}
	widening := exec.ConversionTo(col.Info, types.OfKind[kind], exec.CastOptions{})
	return deviceConvert(c, &widening, values, device.Bits{}, col.Rows, errorSlot{}, device.Ptr{})
}

func castCall(c *exec.Context, b *function.Bound) (data.Column, error) {
	if x := &b.Args[0]; b.Kernel == nil {
		return castElements(c, x.Col, b.Result, x.Conversion.CastOptions)
	}
	return castNumbers(c, b.Args[0].Col, b.Args[0].Conversion)
}

func castNumbers(c *exec.Context, col *exec.Column, plan exec.Conversion) (data.Column, error) {
	in, rows := onDevice(c, col), col.Rows
	var values, valid device.Ptr
	switch size := plan.To.Kind.Size(); {
	case plan.From.Family == types.Boolean && plan.To.Family == types.Boolean: // the elements of lists
		values = combine(c, rows, inputA, in.bits)
	case plan.From.Family == types.Boolean:
		values = deviceValues(c, rows, size)
		one := types.Nearest(plan.To.Kind, types.BoolNumber(true))
		c.Work.Launch("bitmap", fmt.Sprint("expand_bits_", 8*size), forPacks(rows, size), values, in.bits, rows, uint64(one))
	case plan.To.Family == types.Boolean:
		values = deviceCompare(c, types.NotEqual, col.Kind, col.Kind, in.values, device.Ptr{}, 0, rows)
	case plan.NullOnError && plan.CanFail():
		valid = combine(c, rows, inputA, in.valid)
		values = deviceConvert(c, &plan, in.values, in.valid, rows, errorSlot{}, valid)
	default:
		failures := errorSlotIf(c, plan.CanFail())
		values = deviceConvert(c, &plan, in.values, in.valid, rows, failures, device.Ptr{})
		checkRows(c, failures, func(row int) error { return plan.ErrorAt(row, residentNumber(c, col, row)) })
	}
	if valid == (device.Ptr{}) {
		valid = intersect(c, rows, in.valid, device.Bits{})
	}
	return deviceResult(c, plan.Target, rows, values, valid)
}

// deviceCompare compares with scalar if right is null.
func deviceCompare(c *exec.Context, op types.Comparison, leftKind, rightKind kernels.Kind, left, right device.Ptr, scalar types.ScalarBits, rows int) device.Ptr {
	dst, name := deviceBitmap(c, rows), "compare_"+leftKind.String()+"_"+rightKind.String()
	c.Work.Launch("compare", name, forPacks(rows, leftKind.Size()), dst, left, right, uint64(scalar), rows, int(op))
	return dst
}

func comparison(c *exec.Context, b *function.Bound) (data.Column, error) {
	left, right := compare.Sides(b)
	op, kind := b.State.(types.Comparison), left.StagedKind()
	var values device.Ptr
	switch {
	case left.Family == types.Boolean:
		y, _ := tableOf(right, inputB, 0)
		values = combine(c, b.Rows, comparisonTable(op, y), onDevice(c, left.Col).bits, onDevice(c, right.Col).bits)
	case right.Col == nil:
		values = deviceCompare(c, op, kind, kind, onDevice(c, left.Col).values, device.Ptr{}, right.Bits, b.Rows)
	case left.Tick == right.Tick && kind.Holds(left.Kind) && kind.Holds(right.Kind):
		values = deviceCompare(c, op, kind, kind, as(c, left.Col, kind), as(c, right.Col, kind), 0, b.Rows)
	default:
		values = compareTrueValues(c, op, left.Col, right.Col)
	}
	return deviceResult(c, b.Result, b.Rows, values, operandsValidity(c, b))
}

// comesSecond reports that kernels compare two types only the other way round.
func comesSecond(left, right types.Info) bool {
	return left.Tick < right.Tick || left.Tick == right.Tick && left.Kind > right.Kind
}

// compareTrueValues is for columns that no one type holds. Each is widened within its family.
func compareTrueValues(c *exec.Context, op types.Comparison, left, right *exec.Column) device.Ptr {
	if comesSecond(left.Info, right.Info) {
		op, left, right = op.Mirrored(), right, left
	}
	leftKind, rightKind := types.Widest(left.Kind), types.Widest(right.Kind)
	a, b := as(c, left, leftKind), as(c, right, rightKind)
	if left.Tick == right.Tick {
		return deviceCompare(c, op, leftKind, rightKind, a, b, 0, left.Rows)
	}
	dst := deviceBitmap(c, left.Rows)
	c.Work.Launch("compare", "compare_scaled", forPacks(left.Rows, 8), dst, a, b, 0, left.Rows, int(op), left.Tick/right.Tick)
	return dst
}

func arithmetic(c *exec.Context, b *function.Bound) (data.Column, error) {
	left, right, valid := &b.Args[0], &b.Args[1], device.Bits{Ptr: operandsValidity(c, b)}
	op, kind := b.State.(types.Operator), left.Conversion.To.Kind
	failures := errorSlotIf(c, b.CanFail) // conversions report there too, so the first row wins whatever its cause
	staged := func(o *exec.Operand) device.Ptr {
		if o.Converts() {
			return deviceConvert(c, &o.Conversion, onDevice(c, o.Col).values, valid, b.Rows, failures, device.Ptr{})
		}
		return onDevice(c, o.Col).values
	}
	x, y, dst := staged(left), staged(right), deviceValues(c, b.Rows, kind.Size())
	c.Work.Launch(op.String(), op.String()+"_"+kind.String(), forPacks(b.Rows, kind.Size()),
		dst, x, uint64(left.Bits), y, uint64(right.Bits), valid, b.Rows, failures.Ptr)
	checkRows(c, failures, func(row int) error {
		at := func(o *exec.Operand) types.Number {
			if o.Col == nil {
				return o.Value
			}
			return residentNumber(c, o.Col, row)
		}
		return arith.ErrorAt(b, row, at(left), at(right))
	})
	if types.InfoOf(b.Result).Family != types.TimeOfDay {
		return deviceResult(c, b.Result, b.Rows, dst, valid.Ptr)
	}
	durations := c.NewColumnOf(left.Conversion.Target)
	if durations.Rows, durations.Device = b.Rows, deviceArray(c, durations.Type, b.Rows, dst, valid.Ptr, device.Parts{}); c.Work.Err() != nil {
		return nil, c.Work.Err()
	}
	return castNumbers(c, durations, exec.ToTimeOfDay(durations.Info))
}
