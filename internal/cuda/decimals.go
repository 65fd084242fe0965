package cuda

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// Decimals are computed on as integers of two words, or of four where a type or a change of scale needs them.

// suffixOf returns how the names of a computable type's operators end.
func suffixOf(dtype arrow.DataType) string {
	if width := device.ValueWidth(dtype); width > 8 {
		return strconv.Itoa(width / 8)
	}
	return kindOf(dtype).String()
}

// kindOf takes a number, a time, or a decimal of at most a word.
func kindOf(dtype arrow.DataType) kernels.Kind {
	if info := types.InfoOf(dtype); info.HasKind() {
		return info.Kind
	}
	return types.SignedKind(device.ValueWidth(dtype))
}

func inWords(operator string, words []ptx.Reg) string {
	return operator + "_" + strconv.Itoa(len(words))
}

func powerOfTen(digits int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
}

// shapeOf returns the digits that an integer or a decimal can have, and how many of them follow the point.
func shapeOf(dtype arrow.DataType) (precision, scale int) {
	var o exec.Operand
	o.SetType(dtype)
	whole, scale := o.Shape()
	return whole + scale, scale
}

// rangeOf returns the least and the most that the digits of an integer or a decimal can be.
func rangeOf(dtype arrow.DataType) (least, most *big.Int) {
	info, one := types.InfoOf(dtype), big.NewInt(1)
	if info.Family == types.Decimal {
		most = powerOfTen(types.PrecisionOf(dtype))
		return new(big.Int).Neg(most.Sub(most, one)), most
	}
	if least, most = new(big.Int), new(big.Int).Lsh(one, uint(info.Kind.MagnitudeBits())); info.Kind.IsSigned() {
		least.Neg(most)
	}
	return least, most.Sub(most, one)
}

// wordsFor returns the words that hold some types, and so many digits.
func wordsFor(digits int, dtypes ...arrow.DataType) int {
	if digits > types.NarrowDigits || slices.ContainsFunc(dtypes, func(t arrow.DataType) bool { return t.ID() == arrow.DECIMAL256 }) {
		return 4
	}
	return 2
}

// integer makes arguments of a number, modulo so many words.
func (g *generator) integer(n *big.Int, words int) []ptx.Reg {
	regs, rest, mask := make([]ptx.Reg, words), new(big.Int).Set(n), new(big.Int).SetUint64(^uint64(0))
	for i := range regs {
		regs[i] = g.Argument(new(big.Int).And(rest, mask).Uint64())
		rest.Rsh(rest, 64)
	}
	return regs
}

// extend returns an integer in at least so many words.
func (g *generator) extend(x []ptx.Reg, isSigned bool, words int) []ptx.Reg {
	if len(x) >= words {
		return x
	}
	filler := g.Constant(0)
	if isSigned {
		filler = g.Sign(x[len(x)-1])
	}
	return slices.Concat(x, slices.Repeat([]ptx.Reg{filler}, words-len(x)))
}

// digits returns an integer's or a decimal's, in at least so many words.
func (g *generator) digits(x []ptx.Reg, dtype arrow.DataType, words int) []ptx.Reg {
	if len(x) > 1 {
		return g.extend(x, true, words)
	}
	kind := kindOf(dtype)
	return g.extend([]ptx.Reg{g.as(x[0], kind, types.Widest(kind))}, kind.IsSigned(), words)
}

// narrowed is the inverse of digits. It also returns whether the type holds them.
func (g *generator) narrowed(digits []ptx.Reg, dtype arrow.DataType) (result []ptx.Reg, ok ptx.Reg) {
	ok = ptx.True
	if least, most := rangeOf(dtype); most.BitLen() < 64*len(digits) {
		bounds := slices.Concat(digits, g.integer(least, len(digits)), g.integer(most.Sub(most, least), len(digits)))
		ok = g.Apply(inWords("is_within", digits), bounds...)[0]
	}
	width := device.ValueWidth(dtype)
	if width < 8 {
		return []ptx.Reg{g.Low(digits[0])}, ok
	}
	return g.extend(digits, true, width/8)[:width/8], ok
}

// shifted multiplies by a power of ten that the words hold. A result that overflows is the nearer end of their range.
func (g *generator) shifted(digits []ptx.Reg, shift int) (result []ptx.Reg, ok ptx.Reg) {
	if shift == 0 {
		return digits, ptx.True
	}
	return g.checked(inWords("multiply", digits), digits, g.integer(powerOfTen(shift), len(digits)))
}

// shiftsOf returns the powers of ten that line the operands of an arithmetic up with its result, and the most digits that either then has.
func shiftsOf(b *function.Bound) (shifts [2]int, digits int) {
	leftDigits, left := shapeOf(b.Args[0].Type)
	rightDigits, right := shapeOf(b.Args[1].Type)
	switch scale := types.ScaleOf(b.Result); b.State.(types.Operator) {
	case types.Multiply:
	case types.Divide:
		shifts = [2]int{max(scale+right-left, 0), max(left-right-scale, 0)}
	default:
		shifts = [2]int{scale - left, scale - right}
	}
	return shifts, max(leftDigits+shifts[0], rightDigits+shifts[1])
}

func calculates(b *function.Bound) bool {
	if !hasDecimals(b) {
		return computes(b)
	}
	_, digits := shiftsOf(b)
	return computes(b) && digits <= types.WideDigits
}

func (g *generator) decimalArithmetic(b *function.Bound, args []value) (value, ptx.Reg) {
	shifts, digits := shiftsOf(b)
	for i, o := range b.Args { // nothing holds a column to its precision
		if o.Col != nil && shifts[i] > 0 {
			digits = max(digits, int(math.Ceil(float64(bitsOf(o.Type))*math.Log10(2)))+shifts[i])
		}
	}
	words, ok := wordsFor(digits, b.Result), ptx.True
	var staged [2][]ptx.Reg
	for i := range staged {
		var fits ptx.Reg
		if o := &b.Args[i]; o.Col != nil {
			staged[i], fits = g.shifted(g.digits(args[i].regs, o.Type, words), shifts[i])
		} else {
			literal, _ := o.Digits() // it is not a float
			n := new(big.Int).Mul(literal.Digits.Big(), powerOfTen(shifts[i]))
			staged[i], fits = g.integer(n, words), ptx.Truth(n.BitLen() < 64*words)
		}
		ok = g.And(ok, fits)
	}
	exact, fits := g.checked(inWords(b.State.(types.Operator).String(), staged[0]), staged[:]...)
	result, isHeld := g.narrowed(exact[:words], b.Result)
	return valueOf(result...), g.And(ok, fits, isHeld)
}

func comparesDecimals(b *function.Bound) bool {
	left, right := compare.Sides(b)
	if left.IsFloat() || right.IsFloat() && right.Col != nil {
		return false
	}
	_, leftScale := left.Shape()
	rightScale := 0
	if right.Col != nil {
		_, rightScale = right.Shape()
	}
	return max(leftScale-rightScale, rightScale-leftScale) <= types.WideDigits
}

func (g *generator) compareDecimals(op types.Comparison, left, right *exec.Operand, x, y []ptx.Reg) ptx.Reg {
	_, leftScale := left.Shape()
	if right.Col == nil {
		words := wordsFor(0, left.Type)
		op, bound := fitDigits(op, right, leftScale, words)
		return g.holds(op, strconv.Itoa(words), g.digits(x, left.Type, words), g.integer(bound, words))
	}
	_, rightScale := right.Shape()
	scale := max(leftScale, rightScale)
	words := wordsFor(scale-min(leftScale, rightScale), left.Type, right.Type)
	x, _ = g.shifted(g.digits(x, left.Type, words), scale-leftScale)
	y, _ = g.shifted(g.digits(y, right.Type, words), scale-rightScale)
	return g.holds(op, strconv.Itoa(words), x, y)
}

// fitDigits restates a comparison with any scalar as one with digits at a scale, which some words hold.
func fitDigits(op types.Comparison, scalar *exec.Operand, scale, words int) (types.Comparison, *big.Int) {
	decided := func(outcome types.Comparison) (types.Comparison, *big.Int) {
		return types.Always * types.Comparison(types.BitOf(op&outcome != 0)), new(big.Int)
	}
	exact := compare.TrueValue(scalar)
	if exact == nil {
		return decided(types.OutcomeOf(types.Number{}, scalar.Value))
	}
	exact.Mul(exact, types.RatOf(big.NewInt(1), -scale))
	bound := new(big.Int).Div(exact.Num(), exact.Denom()) // which rounds down
	switch {
	case exact.IsInt():
	case op == types.Equal || op == types.NotEqual:
		return decided(types.Less)
	case op == types.Less || op == types.GreaterEqual:
		bound.Add(bound, big.NewInt(1))
	}
	if bound.BitLen() >= 64*words {
		return decided(types.OutcomeFor(-bound.Sign()))
	}
	return op, bound
}

// canCastDecimals reports casts between decimals and integers, and of a decimal to float64.
func canCastDecimals(from, to arrow.DataType) bool {
	isExact := func(info types.Info) bool { return info.Family == types.Decimal || info.IsInteger() }
	if source := types.InfoOf(from); source.Family == types.Decimal && to.ID() == arrow.FLOAT64 {
		return hasRatio(from)
	} else if !isExact(source) || !isExact(types.InfoOf(to)) {
		return false
	}
	_, fromScale := shapeOf(from)
	_, toScale := shapeOf(to)
	return max(toScale-fromScale, fromScale-toScale) <= types.WideDigits
}

// hasRatio reports a decimal type whose values are their digits over a power of ten that four words hold.
func hasRatio(dtype arrow.DataType) bool { return uint(types.ScaleOf(dtype)) <= types.WideDigits }

func (g *generator) castDecimals(x []ptx.Reg, from, to arrow.DataType, round bool) (result []ptx.Reg, ok ptx.Reg) {
	fromDigits, scale := shapeOf(from)
	if to.ID() == arrow.FLOAT64 {
		digits := g.digits(x, from, wordsFor(scale, from))
		return g.Apply(inWords("ratio", digits), slices.Concat(digits, g.integer(powerOfTen(scale), len(digits)))...), ptx.True
	}
	_, toScale := shapeOf(to)
	digits := g.digits(x, from, wordsFor(max(toScale-scale, scale-toScale), from, to))
	if words := len(digits); toScale < scale {
		outs, _ := g.checked(inWords("divide", digits), digits, g.integer(powerOfTen(scale-toScale), words))
		digits, ok = outs[:words], g.Or(outs[words], ptx.Truth(round))
	} else {
		digits, ok = g.shifted(digits, toScale-scale)
	}
	result, isHeld := g.narrowed(digits, to)
	if toDigits, _ := shapeOf(to); types.InfoOf(from).IsInteger() && arrow.IsDecimal(to.ID()) && toScale >= 0 && fromDigits+toScale <= toDigits {
		return result, ptx.True
	}
	return result, g.And(ok, isHeld)
}
