package cuda

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// A generator describes one kernel over some rows. The call's work keeps any error.
type generator struct {
	*ptx.Kernel
	c    *exec.Context
	rows int

	bad     ptx.Reg                 // the row has no result
	bitmaps map[ptx.Reg]device.Bits // that were loaded
	sets    memberSets
}

func newGenerator(c *exec.Context, name string, rows int) *generator {
	return &generator{Kernel: ptx.New(name), c: c, rows: rows, bad: ptx.False, bitmaps: map[ptx.Reg]device.Bits{}, sets: memberSets{}}
}

// A value is a row of an expression. A boolean is a predicate, and other types are as ptx.Kernel.Load
// gives them. Of a type that is not computable there is only the validity.
type value struct {
	regs  []ptx.Reg
	valid ptx.Reg
}

// isComputable reports the types that fit in registers.
func isComputable(dtype arrow.DataType) bool {
	info := types.InfoOf(dtype)
	return info.IsWord() || info.Family == types.Decimal
}

func isBoolean(dtype arrow.DataType) bool { return dtype.ID() == arrow.BOOL }

func (g *generator) address(p device.Ptr) ptx.Reg { return g.Argument(g.c.Work.Address(p)) }

func (g *generator) loadBit(bits device.Bits) ptx.Reg {
	if bits == (device.Bits{}) {
		return ptx.True
	}
	bit := g.LoadBit(g.c.Work.Bitmap(bits))
	g.bitmaps[bit] = bits
	return bit
}

// load reads a column. The compiler drops the loads of what no step uses.
func (g *generator) load(dtype arrow.DataType, at resident) (v value) {
	if v.valid = g.loadBit(at.valid); isBoolean(dtype) {
		v.regs = []ptx.Reg{g.loadBit(at.bits)}
	} else if isComputable(dtype) {
		width := device.ValueWidth(dtype)
		if !at.values.IsAligned(min(width, 8)) { // another library's decimals may be anywhere
			aligned := deviceValues(g.c, g.rows, width)
			g.c.Work.Copy(aligned, at.values, g.rows*width)
			at.values = aligned
		}
		v.regs = g.Load(g.c.Work.Address(at.values), width)
	}
	return v
}

// store returns the values of the live rows, in an array that the call owns. It is written once the kernel has run.
func (g *generator) store(dtype arrow.DataType, v value) *device.Array {
	var values, valid device.Ptr
	if isBoolean(dtype) {
		values = g.storeBit(v.regs[0])
	} else {
		values = deviceValues(g.c, g.rows, device.ValueWidth(dtype))
		g.Store(g.c.Work.Address(values), device.ValueWidth(dtype), v.regs)
	}
	if loaded, isLoaded := g.bitmaps[v.valid]; isLoaded && loaded.Offset == 0 {
		valid = loaded.Ptr
	} else if v.valid != ptx.True {
		valid = g.storeBit(v.valid)
	}
	return deviceArray(g.c, dtype, g.rows, values, valid, device.Parts{})
}

func (g *generator) storeBit(bit ptx.Reg) device.Ptr {
	dst := deviceBitmap(g.c, g.rows)
	g.StoreBit(g.c.Work.Address(dst), bit)
	return dst
}

// literal makes arguments of a row's bytes, so that other values need no other kernel. nil is null.
func (g *generator) literal(dtype arrow.DataType, row []byte) value {
	var padded [32]byte
	copy(padded[:], row)
	if types.InfoOf(dtype).Family == types.Decimal && row != nil {
		kernels.LoadInt256(row).Store(padded[:])
	}
	v := value{valid: ptx.Truth(row != nil)}
	if !isComputable(dtype) {
		return v
	}
	_, width := data.LayoutOf(dtype)
	for word := range max(width/8, 1) {
		v.regs = append(v.regs, g.Argument(binary.LittleEndian.Uint64(padded[8*word:])))
	}
	if isBoolean(dtype) {
		v.regs[0] = g.IsSet(v.regs[0])
	} else if width < 8 {
		v.regs[0] = g.Low(v.regs[0])
	}
	return v
}

// number is literal for a scalar's Bits.
func (g *generator) number(kind kernels.Kind, bits types.ScalarBits) ptx.Reg {
	return g.literal(types.OfKind[kind], bits.Bytes()).regs[0]
}

// operand returns a column's value, which the caller gives, or else a scalar's.
func (g *generator) operand(o *exec.Operand, column value) value {
	if o.Col != nil {
		return column
	}
	return g.literal(o.Type, g.c.ScalarRow(o))
}

// choose returns the registers of a where a predicate is true, and else those of b, or zeros if that is nil.
func (g *generator) choose(condition ptx.Reg, a, b []ptx.Reg) []ptx.Reg {
	chosen := make([]ptx.Reg, len(a))
	for i := range a {
		if b == nil {
			chosen[i] = g.Select(condition, a[i], g.Zero(a[i]))
		} else {
			chosen[i] = g.Select(condition, a[i], b[i])
		}
	}
	return chosen
}

// call applies a row-wise function's operator, under its null rule. args has the values of its columns.
// It fails only in the live rows where needed is true.
func (g *generator) call(b *function.Bound, args []value, needed ptx.Reg) value {
	valid, args, converts := ptx.True, slices.Clone(args), ptx.True
	for i := range b.Args {
		o := &b.Args[i]
		if o.Col == nil {
			args[i].valid = ptx.Truth(!o.Null)
		} else if from := types.Decoded(o.Given); isComputable(o.Type) && !arrow.TypeEqual(from, o.Type) {
			var ok ptx.Reg
			args[i].regs, ok = g.cast(args[i].regs, from, o.Type, o.Rounds)
			converts = g.And(converts, g.Or(ok, g.Not(g.And(args[i].valid, g.needs(b, args, i)))))
		}
		if b.Function.Nulls == function.PropagatesNulls {
			valid = g.And(valid, args[i].valid)
		}
	}
	if valid == ptx.False {
		return g.literal(b.Result, nil)
	}
	result, ok := operators[b.Function.GPU].emit(g, b, args)
	if b.Function.Nulls == function.PropagatesNulls {
		result.valid = valid
	}
	if b.AddsNulls {
		result.valid = g.And(result.valid, ok)
		result.regs = g.choose(ok, result.regs, nil)
	} else if b.CanFail {
		converts = g.And(converts, g.Or(ok, g.Not(result.valid)))
	}
	if converts != ptx.True {
		g.bad = g.Or(g.bad, g.And(g.Not(converts), g.Live(), needed))
	}
	return result
}

// needs returns whether a row needs an operand, by the function's Skips.
func (g *generator) needs(b *function.Bound, args []value, operand int) ptx.Reg {
	needed := ptx.True
	if b.Function.Skips != nil {
		for _, skip := range b.Function.Skips(operand) {
			needed = g.And(needed, g.isOutside(g.operand(&b.Args[skip.Operand], args[skip.Operand]), skip.Where))
		}
	}
	return needed
}

// isOutside returns whether a boolean has none of some values.
func (g *generator) isOutside(condition value, values function.Truth) ptx.Reg {
	lacks := func(truth function.Truth) ptx.Reg { return ptx.Truth(values&truth == 0) }
	return g.Select(condition.valid, g.Select(condition.regs[0], lacks(function.True), lacks(function.False)), lacks(function.Null))
}

// check has the kernel record the first row so far that has no result.
func (g *generator) check() errorSlot {
	slot := errorSlotIf(g.c, g.bad != ptx.False)
	if g.bad != ptx.False {
		g.Check(g.c.Work.Address(slot.Ptr), g.bad)
	}
	g.bad = ptx.False
	return slot
}

func (g *generator) run() { g.c.Work.Run(g.Kernel, g.rows, math.MaxInt) }
