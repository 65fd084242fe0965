package cuda

import (
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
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

// comparisonTable compares the booleans inputA and b.
func comparisonTable(op types.Comparison, b truthTable) (table truthTable) {
	for outcome, where := range map[types.Comparison]truthTable{types.Less: b &^ inputA, types.Equal: ^(inputA ^ b), types.Greater: inputA &^ b} {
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
