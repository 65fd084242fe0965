package dispatch

import (
	"fmt"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

func (o *operand) isFloat() bool { return o.class == classNumber && o.kind.IsFloat() }

// spellLiteral makes a finite Go number the decimal of its shortest spelling.
func (o *operand) spellLiteral() {
	if !o.literal || o.class != classNumber {
		return
	}
	d, ok := decimalLoaderOf(o.dtype)(o.scalarBytes())
	if !ok || d.Truncated {
		return
	}
	precision := max(d.Scale, 1)
	for precision < wideDigits && !d.Digits.Fits(precision) {
		precision++
	}
	o.dtype = decimalType(precision, d.Scale)
	o.typeInfo = infoOf(o.dtype)
	o.setDigits(d.Digits)
}

// shape returns the digits that an integer or decimal operand can have before and after the point.
func (o *operand) shape() (whole, scale int) {
	if o.class == classDecimal {
		return precisionOf(o.dtype) - scaleOf(o.dtype), scaleOf(o.dtype)
	}
	return int(math.Ceil(float64(o.kind.MagnitudeBits()) * math.Log10(2))), 0
}

// decimalResult is the rule for a result's type, which docs/semantics.md states.
func decimalResult(op Operator, left, right *operand) (arrow.DataType, error) {
	leftWhole, leftScale := left.shape()
	rightWhole, rightScale := right.shape()
	most := narrowDigits
	if left.dtype.ID() == arrow.DECIMAL256 || right.dtype.ID() == arrow.DECIMAL256 {
		most = wideDigits
	}
	whole, scale := max(leftWhole, rightWhole)+1, max(leftScale, rightScale)
	switch op {
	case Multiply:
		whole, scale = leftWhole+rightWhole+1, leftScale+rightScale
	case Divide:
		const leastScale = 6
		whole = leftWhole + rightScale
		scale = max(min(leftScale+rightWhole+1, most-whole), leastScale)
	}
	if scale > most {
		most = wideDigits
	}
	if scale > most || scale < -maxExactScale || max(leftScale, rightScale, -leftScale, -rightScale) > maxExactScale {
		return nil, fmt.Errorf("%w: the result for %s and %s would need %d digits after the point", arrow.ErrInvalid, left.dtype, right.dtype, scale)
	}
	precision := min(max(whole+scale, scale, 1), most)
	if most == wideDigits {
		return &arrow.Decimal256Type{Precision: int32(precision), Scale: int32(scale)}, nil
	}
	return decimalType(precision, scale), nil
}

func (c *call) decimalArithmetic(op Operator, left, right *operand) (data.Column, error) {
	if err := checkComparable(left, right); err != nil {
		return nil, err
	}
	left.spellLiteral()
	right.spellLiteral()
	if left.isFloat() || right.isFloat() {
		return c.floatArithmetic(op, left, right)
	}
	dtype, err := decimalResult(op, left, right)
	if err != nil {
		return nil, err
	}
	_, width := data.LayoutOf(dtype)
	out, err := c.newOutput(rowsOf(left, right), width, false)
	if err != nil {
		return nil, err
	}
	if err := c.eachPair(&out, decimalPairs(op, left, right, dtype)); err != nil {
		return nil, err
	}
	return c.finish(&out, dtype), nil
}

func decimalPairs(op Operator, left, right *operand, dtype arrow.DataType) *pairPlan {
	_, width := data.LayoutOf(dtype)
	precision, scale, getLeft, getRight := precisionOf(dtype), scaleOf(dtype), decimalLoaderOf(left.dtype), decimalLoaderOf(right.dtype)
	return pairsOf(left, right, wordArithmetic(op, left, right, dtype), func(dst []byte, first int, lefts, rights [][]byte) error {
		for i := range lefts {
			var result kernels.Int256
			if lefts[i] != nil && rights[i] != nil {
				a, _ := getLeft(lefts[i])
				b, _ := getRight(rights[i])
				if op == Divide && b.Digits == (kernels.Int256{}) {
					return faultAt(first+i, "%s / 0 divides by zero", text.AppendDecimal(nil, a))
				}
				var ok bool
				if result, ok = decimalOperation(op, a, b, scale); !ok || !result.Fits(precision) {
					return faultAt(first+i, "%s %c %s overflows %s", text.AppendDecimal(nil, a), "+-*/"[op], text.AppendDecimal(nil, b), dtype)
				}
			}
			result.Store(dst[(first+i)*width:][:width])
		}
		return nil
	})
}

// decimalOperation returns the result's digits at a scale, and whether 256 bits hold them.
func decimalOperation(op Operator, a, b text.Decimal, scale int) (kernels.Int256, bool) {
	switch op {
	case Multiply:
		return a.Digits.Mul(b.Digits)
	case Divide:
		numerator, _, ok := a.At(scale + b.Scale)
		if divisor, isSmall := b.Digits.Abs().Int64(); ok && isSmall {
			quotient, _ := numerator.Abs().DivMod(uint64(divisor))
			return quotient.NegateIf(numerator.IsNegative() != b.Digits.IsNegative()), true
		}
		exact := ratOf(a.Digits.Big(), a.Scale-b.Scale-scale)
		return kernels.Int256FromBig(new(big.Int).Quo(exact.Num(), new(big.Int).Mul(exact.Denom(), b.Digits.Big())))
	}
	x, _, xFits := a.At(scale)
	y, _, yFits := b.At(scale)
	sum, fits := x.Add(y.NegateIf(op == Subtract))
	return sum, xFits && yFits && fits
}

// floatArithmetic brings the decimal beside a float to float64.
func (c *call) floatArithmetic(op Operator, left, right *operand) (data.Column, error) {
	o, wide := left, arrow.PrimitiveTypes.Float64
	if o.isFloat() {
		o = right
	}
	if o.col == nil {
		d, _ := decimalLoaderOf(o.dtype)(o.bytes)
		v, ok := text.FloatOf[float64](d)
		if !ok {
			return nil, fmt.Errorf("%w: the %s scalar overflows float64", arrow.ErrInvalid, o.dtype)
		}
		o.dtype, o.typeInfo, o.value = wide, infoOf(wide), floatNumber(v)
	} else {
		if err := c.onHost(o.dtype); err != nil {
			return nil, err
		}
		floats, err := c.castChunks(o.col, byRows(wide, wide, decimalCast(o.dtype, wide)), CastOptions{})
		if err == nil {
			err = c.openOperand(o, floats)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.plainArithmetic(op, left, right)
}
