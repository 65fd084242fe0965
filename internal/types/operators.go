package types

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels/text"
)

// Operator is an arithmetic operation.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Subtract
	Multiply
	Divide
	OperatorCount
)

func (op Operator) String() string {
	if op >= OperatorCount {
		return "arithmetic"
	}
	return [...]string{"add", "subtract", "multiply", "divide"}[op]
}

func (op Operator) Check() error {
	if op >= OperatorCount {
		return fmt.Errorf("%w: %d is not an Operator", arrow.ErrInvalid, uint8(op))
	}
	return nil
}

// Comparison is the set of outcomes for which a comparison is true.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
	unordered // either side is NaN

	LessEqual    = Less | Equal
	GreaterEqual = Greater | Equal
	NotEqual     = Less | Greater | unordered

	Never  Comparison = 0
	Always            = NotEqual | Equal
)

var comparisonNames = [...]string{
	Less: "less", Equal: "equal", Greater: "greater",
	LessEqual: "less_equal", GreaterEqual: "greater_equal", NotEqual: "not_equal",
}

func (op Comparison) String() string {
	if op.Check() != nil {
		return "compare"
	}
	return comparisonNames[op]
}

func (op Comparison) Check() error {
	if int(op) >= len(comparisonNames) || comparisonNames[op] == "" {
		return fmt.Errorf("%w: %d is not a Comparison", arrow.ErrInvalid, uint8(op))
	}
	return nil
}

// Mirrored returns the comparison that holds with the operands swapped.
func (op Comparison) Mirrored() Comparison {
	return op&^(Less|Greater) | op&Less<<2 | op&Greater>>2
}

func OutcomeOf(a, b Number) Comparison {
	if a.IsNaN() || b.IsNaN() {
		return unordered
	}
	return Less << (a.Compare(b) + 1)
}

// An Orderer returns the outcome of comparing two valid rows.
type Orderer func(a, b []byte) Comparison

func OutcomeFor(order int) Comparison { return Less << (order + 1) }

// OrdererOf orders text by its bytes, and a decimal beside any number by true value.
func OrdererOf(left, right arrow.DataType) Orderer {
	l, r := InfoOf(left), InfoOf(right)
	switch {
	case l.Family == String:
		return func(a, b []byte) Comparison { return OutcomeFor(bytes.Compare(a, b)) }
	case l.Family == Numeric && l.Kind.IsFloat():
		mirror := OrdererOf(right, left)
		return func(a, b []byte) Comparison { return mirror(b, a).Mirrored() }
	case r.Family == Numeric && r.Kind.IsFloat():
		get := DecimalLoaderOf(left)
		return func(a, b []byte) Comparison {
			d, _ := get(a)
			return DecimalWithFloat(d, LoadNumber(r.Kind, b, 0).Float)
		}
	}
	getLeft, getRight := DecimalLoaderOf(left), DecimalLoaderOf(right)
	return func(a, b []byte) Comparison {
		x, _ := getLeft(a)
		y, _ := getRight(b)
		if x.Scale > y.Scale {
			return OutcomeFor(-y.Digits.CompareShifted(x.Scale-y.Scale, x.Digits))
		}
		return OutcomeFor(x.Digits.CompareShifted(y.Scale-x.Scale, y.Digits))
	}
}

func DecimalWithFloat(d text.Decimal, v float64) Comparison {
	switch nearest, ok := text.FloatOf[float64](d); {
	case math.IsNaN(v):
		return unordered
	case math.IsInf(v, 0):
		return OutcomeFor(cmp.Compare(0, v))
	case ok && nearest != v: // rounding keeps order
		return OutcomeFor(cmp.Compare(nearest, v))
	}
	return OutcomeFor(RatOf(d.Digits.Big(), d.Scale).Cmp(new(big.Rat).SetFloat64(v)))
}

// ByPosition is a Comparison that goes by the positions in an ordered dictionary.
type ByPosition Comparison
