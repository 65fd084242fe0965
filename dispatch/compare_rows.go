package dispatch

import (
	"bytes"
	"cmp"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels/text"
)

// An orderer returns the outcome of comparing two valid rows.
type orderer func(a, b []byte) Comparison

func outcomeFor(order int) Comparison { return Less << (order + 1) }

// ordererOf orders text by its bytes, and a decimal beside any number by true value.
func ordererOf(left, right arrow.DataType) orderer {
	l, r := infoOf(left), infoOf(right)
	switch {
	case l.class == classText:
		return func(a, b []byte) Comparison { return outcomeFor(bytes.Compare(a, b)) }
	case l.class == classNumber && l.kind.IsFloat():
		mirror := ordererOf(right, left)
		return func(a, b []byte) Comparison { return mirror(b, a).mirrored() }
	case r.class == classNumber && r.kind.IsFloat():
		get := decimalLoaderOf(left)
		return func(a, b []byte) Comparison {
			d, _ := get(a)
			return decimalWithFloat(d, loadNumber(r.kind, b, 0).float)
		}
	}
	getLeft, getRight := decimalLoaderOf(left), decimalLoaderOf(right)
	return func(a, b []byte) Comparison {
		x, _ := getLeft(a)
		y, _ := getRight(b)
		if x.Scale > y.Scale {
			return outcomeFor(-y.Digits.CompareShifted(x.Scale-y.Scale, x.Digits))
		}
		return outcomeFor(x.Digits.CompareShifted(y.Scale-x.Scale, y.Digits))
	}
}

func decimalWithFloat(d text.Decimal, v float64) Comparison {
	switch nearest, ok := text.FloatOf[float64](d); {
	case math.IsNaN(v):
		return unordered
	case math.IsInf(v, 0):
		return outcomeFor(cmp.Compare(0, v))
	case ok && nearest != v: // rounding keeps order
		return outcomeFor(cmp.Compare(nearest, v))
	}
	return outcomeFor(ratOf(d.Digits.Big(), d.Scale).Cmp(new(big.Rat).SetFloat64(v)))
}

// comparesRows reports operands that are compared row by row: text and decimals.
func comparesRows(left, right *operand) bool {
	return left.class == classText || left.class == classDecimal || right.class == classDecimal
}

func (c *call) compareRows(op Comparison, left, right *operand) (data.Column, error) {
	out := c.newBitmapOutput(left.col.Rows, false)
	if err := c.eachPair(&out, comparedPairs(op, left, right)); err != nil {
		return nil, err
	}
	return c.finish(&out, arrow.FixedWidthTypes.Boolean), nil
}

func comparedPairs(op Comparison, left, right *operand) *pairPlan {
	if left.class == classText {
		return pairsOf(left, right, compareTexts(op, left, right), func(dst []byte, first int, a, b [][]byte) error {
			packRows(dst, first, len(a), func(i int) bool { return holdsForTexts(op, a[i], b[i]) })
			return nil
		})
	}
	if left.class == classDecimal {
		right.spellLiteral()
	}
	order := ordererOf(left.dtype, right.dtype)
	return pairsOf(left, right, compareWords(op, left, right), func(dst []byte, first int, a, b [][]byte) error {
		packRows(dst, first, len(a), func(i int) bool { return a[i] != nil && b[i] != nil && order(a[i], b[i])&op != 0 })
		return nil
	})
}
