package exec

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Loops take both operands in one kind: a column converted a span at a time, a scalar as a block that repeats.

// AdoptIfFits gives a Go number the type of the column beside it, if it fits.
// A float never fits an integer column, so that x/2.0 does not truncate; any
// number within range fits a float column, rounded.
func (o *Operand) AdoptIfFits(column *Operand) {
	if !o.Literal || o.Value.IsFloat && !column.Kind.IsFloat() {
		return
	}
	rounded := types.NumberOf(column.Kind, types.Nearest(column.Kind, o.Value))
	fits := rounded == o.Value
	if column.Kind.IsFloat() && !fits {
		fits = rounded.Float != 0 && !math.IsInf(rounded.Float, 0) || o.Value == types.Number{}
	}
	if fits {
		o.Type, o.Info, o.Value = column.Type, column.Info, rounded
	}
}

func (o *Operand) StageAs(target arrow.DataType) error {
	if o.Col != nil && o.Type == target {
		o.Conversion.From, o.Conversion.To, o.Conversion.Target = o.Info, o.Info, target
		return nil
	}
	o.Conversion = ConversionTo(o.Info, target, CastOptions{})
	if o.Col != nil {
		return nil
	}
	value, to := o.Value, o.Conversion.To
	if o.IsTemporal() {
		value.Integer, _ = value.Integer.Times(uint64(o.Tick)).Over(uint64(to.Tick)) // the unit was chosen to be exact
	}
	if value.IsNaN() {
		o.Bits = types.Nearest(to.Kind, value)
		return nil
	}
	var order int
	if o.Bits, order = value.Neighbour(to.Kind); order != 0 {
		return fmt.Errorf("%w: the %s scalar %s cannot be held by %s", arrow.ErrInvalid, o.Type, o.Value, target)
	}
	return nil
}

func (o *Operand) Converts() bool { return o.Col != nil && !o.Conversion.isIdentity() }

// StagedKind returns the kind of what Stage gives for a column.
func (o *Operand) StagedKind() kernels.Kind {
	if o.Converts() {
		return o.Conversion.To.Kind
	}
	return o.Kind
}

// Repeated returns a block of copies of value, which kernels take as a scalar.
func (c *Context) Repeated(value types.ScalarBits, width int) []byte {
	block := c.Scratch(kernels.Block * width)
	view.As[types.ScalarBits](block)[0] = value
	for filled := width; filled < 8; filled *= 2 {
		copy(block[filled:2*filled], block)
	}
	value = view.As[types.ScalarBits](block)[0]
	for lines := view.As[[8]types.ScalarBits](block); len(lines) > 0; lines = lines[1:] {
		l := &lines[0]
		l[0], l[1], l[2], l[3], l[4], l[5], l[6], l[7] = value, value, value, value, value, value, value, value
	}
	return block
}

// ScalarBlock returns nil for a column.
func (c *Context) ScalarBlock(o *Operand, kind kernels.Kind) []byte {
	if o.Col != nil {
		return nil
	}
	return c.Repeated(o.Bits, kind.Size())
}

// Stage returns rows [start, end) of an operand as its kernel takes them: block
// for a scalar, else the column's values, converted. If a valid row does not
// convert, done counts the rows before it.
func (c *Context) Stage(o *Operand, block, valid []byte, start, end int) (values []byte, done int) {
	rows := end - start
	if o.Col == nil {
		return block, rows
	}
	values = c.Values(o.Col, start, end)
	if !o.Converts() {
		return values, rows
	}
	dst := c.Scratch(rows * o.Conversion.To.Kind.Size())
	return dst, c.Convert(&o.Conversion, dst, values, valid, rows)
}

// CommonUnit returns the finer of the operands' units. A Go value counts as the
// column's unit if it is a whole number of those.
func CommonUnit(left, right *Operand) arrow.TimeUnit {
	if left.Literal {
		left, right = right, left
	}
	if !left.IsTemporal() {
		return types.UnitOf(right.Tick)
	}
	unit := types.UnitOf(left.Tick)
	if !right.IsTemporal() {
		return unit
	}
	if right.Literal {
		if _, whole := right.Value.Integer.Times(uint64(right.Tick)).Over(uint64(unit.Multiplier())); whole {
			return unit
		}
	}
	return max(unit, types.UnitOf(right.Tick))
}
