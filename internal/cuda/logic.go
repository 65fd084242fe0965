package cuda

import (
	"slices"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
)

// tableOf returns a boolean operand's values and validity, given as these inputs if it is a column.
func tableOf(o *exec.Operand, values, valid truthTable) (truthTable, truthTable) {
	switch {
	case o.Col != nil:
		return values, valid
	case o.Null:
		return 0, 0
	case o.Value == types.Number{}:
		return 0, allTrue
	}
	return allTrue, allTrue
}

// comparisonTable compares the booleans inputA and inputB.
func comparisonTable(op types.Comparison) (table truthTable) {
	for outcome, where := range map[types.Comparison]truthTable{types.Less: inputB &^ inputA, types.Equal: ^(inputA ^ inputB), types.Greater: inputA &^ inputB} {
		if op&outcome != 0 {
			table |= where
		}
	}
	return table
}

// A connective returns the values and validity of a three-valued And or Or.
type connective func(a, b, aValid, bValid truthTable) (values, valid truthTable)

func and(a, b, aValid, bValid truthTable) (values, valid truthTable) {
	return a & b, aValid&bValid | aValid&^a | bValid&^b
}

func or(a, b, aValid, bValid truthTable) (values, valid truthTable) {
	return a | b, aValid&bValid | aValid&a | bValid&b
}

func (tables connective) emit(g *generator, b *function.Bound, args []value) (value, ptx.Reg) {
	x, y := g.operand(&b.Args[0], args[0]), g.operand(&b.Args[1], args[1])
	values, valid := tables(inputA, inputB, inputC, inputD)
	return value{[]ptx.Reg{g.Logic(uint16(values), x.regs[0], y.regs[0])}, g.Logic(uint16(valid), x.regs[0], y.regs[0], x.valid, y.valid)}, ptx.True
}

func (g *generator) not(_ *function.Bound, args []value) (value, ptx.Reg) {
	return valueOf(g.Not(args[0].regs[0])), ptx.True
}

func (g *generator) isNull(_ *function.Bound, args []value) (value, ptx.Reg) {
	return value{[]ptx.Reg{g.Not(args[0].valid)}, ptx.True}, ptx.True
}

// chooses refuses an if_else with a scalar that may not have converted, since that fails only if it is chosen.
func chooses(b *function.Bound) bool {
	return computes(b) && !(b.CanFail && slices.ContainsFunc(b.Args, func(o exec.Operand) bool { return o.Null }))
}

func (g *generator) ifElse(b *function.Bound, args []value) (value, ptx.Reg) {
	condition, x, y := g.operand(&b.Args[0], args[0]), g.operand(&b.Args[1], args[1]), g.operand(&b.Args[2], args[2])
	return value{g.choose(condition.regs[0], x.regs, y.regs), g.And(condition.valid, g.Select(condition.regs[0], x.valid, y.valid))}, ptx.True
}

// The one calls of these take 32 rows at a time.

func (tables connective) call(c *exec.Context, b *function.Bound) (data.Column, error) {
	l, r := onDevice(c, b.Args[0].Col), onDevice(c, b.Args[1].Col)
	x, xValid := tableOf(&b.Args[0], inputA, inputC)
	y, yValid := tableOf(&b.Args[1], inputB, inputD)
	values, validity := tables(x, y, xValid, yValid)
	var valid device.Ptr
	if b.Nullable() {
		valid = combine(c, b.Rows, validity, l.bits, r.bits, l.valid, r.valid)
	}
	return deviceResult(c, b.Result, b.Rows, combine(c, b.Rows, values, l.bits, r.bits), valid)
}

func not(c *exec.Context, b *function.Bound) (data.Column, error) {
	x := onDevice(c, b.Args[0].Col)
	return deviceResult(c, b.Result, b.Rows, combine(c, b.Rows, ^inputA, x.bits), intersect(c, b.Rows, x.valid, device.Bits{}))
}

func isNull(c *exec.Context, b *function.Bound) (data.Column, error) {
	return deviceResult(c, b.Result, b.Rows, combine(c, b.Rows, ^inputA, onDevice(c, b.Args[0].Col).valid), device.Ptr{})
}
