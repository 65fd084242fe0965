package arith

import (
	"fmt"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// decimalResult is the rule for a result's type, which docs/semantics.md states.
func decimalResult(op types.Operator, left, right *exec.Operand) (arrow.DataType, error) {
	leftWhole, leftScale := left.Shape()
	rightWhole, rightScale := right.Shape()
	most := types.NarrowDigits
	if left.Type.ID() == arrow.DECIMAL256 || right.Type.ID() == arrow.DECIMAL256 {
		most = types.WideDigits
	}
	whole, scale := max(leftWhole, rightWhole)+1, max(leftScale, rightScale)
	switch op {
	case types.Multiply:
		whole, scale = leftWhole+rightWhole+1, leftScale+rightScale
	case types.Divide:
		const leastScale = 6
		whole = leftWhole + rightScale
		scale = max(min(leftScale+rightWhole+1, most-whole), leastScale)
	}
	if scale > most {
		most = types.WideDigits
	}
	if scale > most || scale < -types.MaxExactScale || max(leftScale, rightScale, -leftScale, -rightScale) > types.MaxExactScale {
		return nil, fmt.Errorf("%w: the result for %s and %s would need %d digits after the point", arrow.ErrInvalid, left.Type, right.Type, scale)
	}
	precision := min(max(whole+scale, scale, 1), most)
	if most == types.WideDigits {
		return &arrow.Decimal256Type{Precision: int32(precision), Scale: int32(scale)}, nil
	}
	return types.DecimalType(precision, scale), nil
}

// bindDecimals binds exact arithmetic, or else brings the decimal beside a float to float64.
func bindDecimals(b *function.Bound, op types.Operator) (isExact bool, err error) {
	left, right := &b.Args[0], &b.Args[1]
	if err := exec.CheckComparable(left, right); err != nil {
		return false, err
	}
	left.SpellLiteral()
	right.SpellLiteral()
	if left.IsFloat() || right.IsFloat() {
		return false, function.Convert(&b.Args[types.BitOf(left.IsFloat())], arrow.PrimitiveTypes.Float64, exec.CastOptions{})
	}
	if b.Result, err = decimalResult(op, left, right); err == nil {
		b.Kernel, b.CanFail = decimalKernel(op, left, right, b.Result), true
	}
	return true, err
}

func decimalKernel(op types.Operator, left, right *exec.Operand, dtype arrow.DataType) function.Kernel {
	_, width := data.LayoutOf(dtype)
	precision, scale, getLeft, getRight := types.PrecisionOf(dtype), types.ScaleOf(dtype), types.DecimalLoaderOf(left.Type), types.DecimalLoaderOf(right.Type)
	return function.PairKernel(left, right, wordArithmetic(op, left, right, dtype), func(dst []byte, first int, lefts, rights [][]byte) error {
		for i := range lefts {
			var result kernels.Int256
			if lefts[i] != nil && rights[i] != nil {
				a, _ := getLeft(lefts[i])
				b, _ := getRight(rights[i])
				if op == types.Divide && b.Digits == (kernels.Int256{}) {
					return types.ErrorAt(first+i, "%s / 0 divides by zero", text.AppendDecimal(nil, a))
				}
				var ok bool
				if result, ok = decimalOperation(op, a, b, scale); !ok || !result.Fits(precision) {
					return types.ErrorAt(first+i, "%s %c %s overflows %s", text.AppendDecimal(nil, a), "+-*/"[op], text.AppendDecimal(nil, b), dtype)
				}
			}
			result.Store(dst[(first+i)*width:][:width])
		}
		return nil
	})
}

// decimalOperation returns the result's digits at a scale, and whether 256 bits hold them.
func decimalOperation(op types.Operator, a, b text.Decimal, scale int) (kernels.Int256, bool) {
	switch op {
	case types.Multiply:
		return a.Digits.Mul(b.Digits)
	case types.Divide:
		numerator, _, ok := a.At(scale + b.Scale)
		if divisor, isSmall := b.Digits.Abs().Int64(); ok && isSmall {
			quotient, _ := numerator.Abs().DivMod(uint64(divisor))
			return quotient.NegateIf(numerator.IsNegative() != b.Digits.IsNegative()), true
		}
		exact := types.RatOf(a.Digits.Big(), a.Scale-b.Scale-scale)
		return kernels.Int256FromBig(new(big.Int).Quo(exact.Num(), new(big.Int).Mul(exact.Denom(), b.Digits.Big())))
	}
	x, _, xFits := a.At(scale)
	y, _, yFits := b.At(scale)
	sum, fits := x.Add(y.NegateIf(op == types.Subtract))
	return sum, xFits && yFits && fits
}

func wordArithmetic(op types.Operator, left, right *exec.Operand, result arrow.DataType) exec.FastPath {
	switch op {
	case types.Multiply:
		return multiplyWords(left, right, result)
	case types.Divide: // its numerator is seldom a word
		return nil
	}
	return exec.OnWords(left.WordsAt(types.ScaleOf(result)), right.WordsAt(types.ScaleOf(result)), func(c *exec.Context, dst, a, b []byte, start, end int) bool {
		words := c.Scratch(8 * (end - start))
		return exec.WordLoops.Arithmetic[op].For(c.ISA)(words, a, b) == end-start && c.StoreWords(dst, words, start, result)
	})
}

func multiplyWords(left, right *exec.Operand, result arrow.DataType) exec.FastPath {
	_, leftScale := left.Shape()
	_, rightScale := right.Shape()
	precision, isWidest := types.PrecisionOf(result), result.ID() == arrow.DECIMAL256
	return exec.OnWords(left.WordsAt(leftScale), right.WordsAt(rightScale), func(c *exec.Context, dst, a, b []byte, start, end int) bool {
		switch x, y := view.As[int64](a), view.As[int64](b); {
		case !kernels.Int256From(kernels.Widen(c.Magnitude(a)).Times(c.Magnitude(b))).Fits(precision):
			return false
		case isWidest:
			kernels.MultiplyWide(view.As[[4]uint64](dst)[start:end], x, y)
		default:
			kernels.MultiplyWide(view.As[[2]uint64](dst)[start:end], x, y)
		}
		return true
	})
}
