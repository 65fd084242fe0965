package dispatch

import (
	"context"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
)

// Operator is an arithmetic operation.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Subtract
	Multiply
	Divide
	operatorCount
)

func (op Operator) String() string {
	if op >= operatorCount {
		return "arithmetic"
	}
	return [...]string{"add", "subtract", "multiply", "divide"}[op]
}

func (op Operator) check() error {
	if op >= operatorCount {
		return fmt.Errorf("%w: %d is not an Operator", arrow.ErrInvalid, uint8(op))
	}
	return nil
}

// An arithmeticPlan brings both operands to the kind of the result.
type arithmeticPlan struct {
	op          Operator
	left, right *operand
	result      arrow.DataType
	kind        kernels.Kind
	isTimeOfDay bool // the result is durations since midnight; see toTimeOfDay
}

// fault returns the error for a row with no result. a and b are its operands as
// they are stored.
func (p *arithmeticPlan) fault(row int, a, b number) error {
	switch {
	case p.left.converts() && !p.left.conversion.accepts(a):
		return p.left.conversion.fault(row, a)
	case p.right.converts() && !p.right.conversion.accepts(b):
		return p.right.conversion.fault(row, b)
	case p.op == Divide && b == number{}:
		return faultAt(row, "%s / 0 divides by zero", a)
	}
	return faultAt(row, "%s %c %s overflows %s", a, "+-*/"[p.op], b, p.result)
}

// Arithmetic implements volley.Add, Subtract, Multiply and Divide.
func Arithmetic(ctx context.Context, op Operator, left, right any) (data.Column, error) {
	return do(ctx, op.String(), func(c *call) (data.Column, error) {
		if err := op.check(); err != nil {
			return nil, err
		}
		l, r, err := c.openPlainOperands(left, right)
		if err != nil {
			return nil, err
		}
		if l.class == classDecimal || r.class == classDecimal {
			return c.deliver(c.decimalArithmetic(op, l, r))
		}
		return c.deliver(c.plainArithmetic(op, l, r))
	})
}

// plainArithmetic is for numbers and temporal values.
func (c *call) plainArithmetic(op Operator, left, right *operand) (data.Column, error) {
	plan := &c.arithmetic
	if err := plan.resolve(op, left, right); err != nil {
		return nil, err
	}
	result, err := c.engine().arithmetic(c, plan)
	if err != nil || !plan.isTimeOfDay {
		return result, err
	}
	col, err := c.open(result)
	if err != nil {
		return nil, err
	}
	return c.engine().cast(c, col, toTimeOfDay(col.typeInfo))
}

func (p *arithmeticPlan) resolve(op Operator, left, right *operand) error {
	*p = arithmeticPlan{op: op, left: left, right: right}
	if left.class != classNumber || right.class != classNumber {
		return p.resolveTemporal()
	}
	left.adoptIfFits(right)
	right.adoptIfFits(left)
	p.result = kindTypes[promote(left.kind, right.kind)]
	return p.convert(p.result, p.result)
}

// adoptIfFits gives a Go number the type of the column beside it, if it fits.
// A float never fits an integer column, so that x/2.0 does not truncate; any
// number within range fits a float column, rounded.
func (o *operand) adoptIfFits(column *operand) {
	if !o.literal || o.value.isFloat && !column.kind.IsFloat() {
		return
	}
	k := &byKind[column.kind]
	nearest := k.number(k.nearest(o.value))
	fits := nearest == o.value
	if column.kind.IsFloat() && !fits {
		fits = nearest.float != 0 && !math.IsInf(nearest.float, 0) || o.value == number{}
	}
	if fits {
		o.dtype, o.typeInfo, o.value = column.dtype, column.typeInfo, nearest
	}
}

// convert plans each operand's way to a type; both types have one kind.
func (p *arithmeticPlan) convert(left, right arrow.DataType) error {
	p.kind = infoOf(left).kind
	if err := p.left.convert(left); err != nil {
		return err
	}
	return p.right.convert(right)
}

func (o *operand) convert(target arrow.DataType) error {
	o.conversion = conversionTo(o.typeInfo, target, CastOptions{})
	if o.col != nil {
		return nil
	}
	value, to := o.value, o.conversion.to
	if o.isTemporal() {
		value.integer, _ = value.integer.Times(uint64(o.tick)).Over(uint64(to.tick)) // the unit was chosen to be exact
	}
	if value.isNaN() {
		o.cell = byKind[to.kind].nearest(value)
		return nil
	}
	var order int
	if o.cell, order = value.neighbour(to.kind); order != 0 {
		return fmt.Errorf("%w: the %s scalar %s cannot be held by %s", arrow.ErrInvalid, o.dtype, o.value, target)
	}
	return nil
}
