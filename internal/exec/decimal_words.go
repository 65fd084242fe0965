package exec

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The digits of nearly every decimal fit in an int64, a word, for which there are vector
// kernels. The fast paths here work on words, and give up on a span where a value or a
// result does not fit, even under a null. So they raise no error of their own.

var WordLoops = &isa.ByKind[kernels.Int64]

// Words returns a span of an integer or decimal column's digits, times 10^shift.
func (c *Context) Words(col *Column, start, end, shift int) (words []byte, fit bool) {
	rows, kind := end-start, col.Kind
	if col.Family == types.Decimal {
		kind = types.SignedKind(col.Width)
	}
	words, fit = c.Values(col, start, end), true
	if values := words; col.Width != 8 || kind != kernels.Int64 {
		switch words = c.Scratch(8 * rows); col.Width {
		case 16:
			fit = isa.Narrow128.For(c.ISA)(view.As[int64](words), view.As[[2]uint64](values))
		case 32:
			fit = kernels.Narrow(view.As[int64](words), view.As[[4]uint64](values))
		default:
			fit = isa.ByKind[kind].Cast[kernels.Int64][0].For(c.ISA)(words, values, rows) == rows
		}
	}
	if shift == 0 || !fit {
		return words, fit
	}
	if max(shift, -shift) > types.WordDigits {
		return nil, false
	}
	scale := kernels.Scale{Divide: int64(kernels.PowersOfTen[max(-shift, 0)]), Multiply: int64(kernels.PowersOfTen[max(shift, 0)]), Min: math.MinInt64, Max: math.MaxInt64}
	shifted := c.Scratch(8 * rows)
	return shifted, c.rescale(&Conversion{From: wordInfo, To: wordInfo, Scale: scale}, shifted, words, rows) == rows
}

var wordInfo = types.Infos[arrow.INT64]

// Magnitude returns the greatest absolute value among words.
func (c *Context) Magnitude(words []byte) uint64 {
	return max(uint64(WordLoops.Max.For(c.ISA)(0, words, nil)), -uint64(WordLoops.Min.For(c.ISA)(0, words, nil)))
}

// StoreWords writes words as an integer or decimal type, from row start of dst, if all fit it.
func (c *Context) StoreWords(dst, words []byte, start int, to arrow.DataType) bool {
	_, width := data.LayoutOf(to)
	rows, info := len(words)/8, types.InfoOf(to)
	if info.Family == types.Decimal {
		if digits := types.PrecisionOf(to); digits <= types.WordDigits && c.Magnitude(words) >= kernels.PowersOfTen[max(digits, 0)] {
			return false
		}
		info.Kind = types.SignedKind(width)
	}
	switch dst = dst[start*width:][:rows*width]; width {
	case 16:
		kernels.Extend(view.As[[2]uint64](dst), view.As[int64](words))
	case 32:
		kernels.Extend(view.As[[4]uint64](dst), view.As[int64](words))
	default:
		return WordLoops.Cast[info.Kind][0].For(c.ISA)(dst, words, rows) == rows
	}
	return true
}

// A wordSource gives a span of an operand as words, or a block that repeats.
type wordSource func(c *Context, start, end int) ([]byte, bool)

// WordsAt returns an operand's digits at a scale that is not below its own, or nil if it has none.
func (o *Operand) WordsAt(scale int) wordSource {
	if o.IsFloat() || o.Null {
		return nil
	}
	_, own := o.Shape()
	if o.Col != nil {
		return func(c *Context, start, end int) ([]byte, bool) { return c.Words(o.Col, start, end, scale-own) }
	}
	value, _ := o.Digits()
	digits, exact, fits := value.At(scale)
	word, isWord := digits.Int64()
	if !exact || !fits || !isWord {
		return nil
	}
	return func(c *Context, _, _ int) ([]byte, bool) { return c.Repeated(types.ScalarBits(word), 8), true }
}

// OnWords returns a fast path that works on both operands' words, or nil.
func OnWords(left, right wordSource, work func(c *Context, dst, a, b []byte, start, end int) bool) FastPath {
	if left == nil || right == nil {
		return nil
	}
	return func(c *Context, dst, _ []byte, start, end int) bool {
		a, fit := left(c, start, end)
		if !fit {
			return false
		}
		b, fit := right(c, start, end)
		return fit && work(c, dst, a, b, start, end)
	}
}

// SpellLiteral makes a finite Go number the decimal of its shortest spelling.
func (o *Operand) SpellLiteral() {
	if !o.Literal || o.Family != types.Numeric {
		return
	}
	d, ok := o.Digits()
	if !ok || d.Truncated {
		return
	}
	precision := max(d.Scale, 1)
	for precision < types.WideDigits && !d.Digits.Fits(precision) {
		precision++
	}
	o.Type = types.DecimalType(precision, d.Scale)
	o.Info = types.InfoOf(o.Type)
	o.setDigits(d.Digits)
}

// Shape returns the digits that an integer or decimal operand can have before and after the point.
func (o *Operand) Shape() (whole, scale int) {
	if o.Family == types.Decimal {
		return types.PrecisionOf(o.Type) - types.ScaleOf(o.Type), types.ScaleOf(o.Type)
	}
	return int(math.Ceil(float64(o.Kind.MagnitudeBits()) * math.Log10(2))), 0
}
