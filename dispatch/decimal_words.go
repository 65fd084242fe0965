package dispatch

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// The digits of nearly every decimal fit in an int64, a word, for which there are vector
// kernels. The shortcuts here work on words, and give up on a piece where a value or a
// result does not fit, even under a null. So they raise no error of their own.

// wordDigits is the most digits that a word always holds.
const wordDigits = 18

var wordKernels = &byKind[kernels.Int64]

// words returns a piece of an integer or decimal column's digits, times 10^shift.
func (c *call) words(col *column, start, end, shift int) (words []byte, fit bool) {
	rows, kind := end-start, col.kind
	if col.class == classDecimal {
		kind = signedKind(col.Width)
	}
	words, fit = c.values(col, start, end), true
	if values := words; col.Width != 8 || kind != kernels.Int64 {
		switch words = c.scratch(8 * rows); col.Width {
		case 16:
			fit = narrow128.pick(c)(view.As[int64](words), view.As[[2]uint64](values))
		case 32:
			fit = kernels.Narrow(view.As[int64](words), view.As[[4]uint64](values))
		default:
			fit = byKind[kind].cast[kernels.Int64][0].pick(c)(words, values, rows) == rows
		}
	}
	if shift == 0 || !fit {
		return words, fit
	}
	if max(shift, -shift) > wordDigits {
		return nil, false
	}
	scale := kernels.Scale{Divide: int64(kernels.PowersOfTen[max(-shift, 0)]), Multiply: int64(kernels.PowersOfTen[max(shift, 0)]), Min: math.MinInt64, Max: math.MaxInt64}
	shifted := c.scratch(8 * rows)
	return shifted, c.rescale(&conversion{from: wordInfo, to: wordInfo, scale: scale}, shifted, words, rows) == rows
}

var wordInfo = typeInfos[arrow.INT64]

// magnitude returns the greatest absolute value among words.
func (c *call) magnitude(words []byte) uint64 {
	return max(uint64(wordKernels.max.pick(c)(0, words, nil)), -uint64(wordKernels.min.pick(c)(0, words, nil)))
}

// storeWords writes words as an integer or decimal type, from row start of dst, if all fit it.
func (c *call) storeWords(dst, words []byte, start int, to arrow.DataType) bool {
	_, width := data.LayoutOf(to)
	rows, info := len(words)/8, infoOf(to)
	if info.class == classDecimal {
		if digits := precisionOf(to); digits <= wordDigits && c.magnitude(words) >= kernels.PowersOfTen[max(digits, 0)] {
			return false
		}
		info.kind = signedKind(width)
	}
	switch dst = dst[start*width:][:rows*width]; width {
	case 16:
		kernels.Extend(view.As[[2]uint64](dst), view.As[int64](words))
	case 32:
		kernels.Extend(view.As[[4]uint64](dst), view.As[int64](words))
	default:
		return wordKernels.cast[info.kind][0].pick(c)(dst, words, rows) == rows
	}
	return true
}

// A wordSource gives a piece of an operand as words, or a block that repeats.
type wordSource func(c *call, start, end int) ([]byte, bool)

// wordsAt returns an operand's digits at a scale that is not below its own, or nil if it has none.
func (o *operand) wordsAt(scale int) wordSource {
	if o.isFloat() || o.null {
		return nil
	}
	_, own := o.shape()
	if o.col != nil {
		return func(c *call, start, end int) ([]byte, bool) { return c.words(o.col, start, end, scale-own) }
	}
	value, _ := decimalLoaderOf(o.dtype)(o.scalarBytes())
	digits, exact, fits := value.At(scale)
	word, isWord := digits.Int64()
	if !exact || !fits || !isWord {
		return nil
	}
	return func(c *call, _, _ int) ([]byte, bool) { return c.repeated(cell(word), 8), true }
}

// onWords returns a shortcut that works on both operands' words, or nil.
func onWords(left, right wordSource, work func(c *call, dst, a, b []byte, start, end int) bool) shortcut {
	if left == nil || right == nil {
		return nil
	}
	return func(c *call, dst, _ []byte, start, end int) bool {
		a, fit := left(c, start, end)
		if !fit {
			return false
		}
		b, fit := right(c, start, end)
		return fit && work(c, dst, a, b, start, end)
	}
}

func compareWords(op Comparison, left, right *operand) shortcut {
	_, leftScale := left.shape()
	_, rightScale := right.shape()
	scale := max(leftScale, rightScale)
	return onWords(left.wordsAt(scale), right.wordsAt(scale), func(c *call, dst, a, b []byte, start, end int) bool {
		c.compareValues(bitRange(dst, start, end), op, kernels.Int64, a, b, end-start)
		return true
	})
}

func wordArithmetic(op Operator, left, right *operand, result arrow.DataType) shortcut {
	switch op {
	case Multiply:
		return multiplyWords(left, right, result)
	case Divide: // its numerator is seldom a word
		return nil
	}
	return onWords(left.wordsAt(scaleOf(result)), right.wordsAt(scaleOf(result)), func(c *call, dst, a, b []byte, start, end int) bool {
		words := c.scratch(8 * (end - start))
		return wordKernels.arithmetic[op].pick(c)(words, a, b) == end-start && c.storeWords(dst, words, start, result)
	})
}

func multiplyWords(left, right *operand, result arrow.DataType) shortcut {
	_, leftScale := left.shape()
	_, rightScale := right.shape()
	precision, isWidest := precisionOf(result), result.ID() == arrow.DECIMAL256
	return onWords(left.wordsAt(leftScale), right.wordsAt(rightScale), func(c *call, dst, a, b []byte, start, end int) bool {
		switch x, y := view.As[int64](a), view.As[int64](b); {
		case !kernels.Int256From(kernels.Widen(c.magnitude(a)).Times(c.magnitude(b))).Fits(precision):
			return false
		case isWidest:
			kernels.MultiplyWide(view.As[[4]uint64](dst)[start:end], x, y)
		default:
			kernels.MultiplyWide(view.As[[2]uint64](dst)[start:end], x, y)
		}
		return true
	})
}

// castWords returns the shortcut for a cast of a column to or from decimals, or nil.
func castWords(col *column, to arrow.DataType) shortcut {
	scaleOrZero := func(dtype arrow.DataType) (int, bool) {
		if infoOf(dtype).class == classDecimal {
			return scaleOf(dtype), true
		}
		return 0, infoOf(dtype).isInteger()
	}
	from, hasDigits := scaleOrZero(col.Type)
	switch scale, takesDigits := scaleOrZero(to); {
	case hasDigits && takesDigits:
		return func(c *call, dst, _ []byte, start, end int) bool {
			words, fit := c.words(col, start, end, scale-from)
			return fit && c.storeWords(dst, words, start, to)
		}
	case hasDigits && to.ID() == arrow.FLOAT64 && from >= 0 && from <= wordDigits:
		// Both sides of the division are exact, so it rounds only once.
		return func(c *call, dst, _ []byte, start, end int) bool {
			words, fit := c.words(col, start, end, 0)
			floats, power := c.scratch(8*(end-start)), c.repeated(pack(float64(kernels.PowersOfTen[from])), 8)
			return fit && wordKernels.cast[kernels.Float64][0].pick(c)(floats, words, end-start) == end-start &&
				byKind[kernels.Float64].arithmetic[Divide].pick(c)(dst[8*start:8*end], floats, power) == end-start
		}
	}
	return nil
}

// addDecimals adds the valid values among rows [start, end), at most a task.
func (c *call) addDecimals(sum *kernels.DecimalSum, col *column, start, end int) {
	taskValid := c.validity(col, start, end)
	for p := c.pieces(start, end, shortcutRows, col, nil); p.next(); {
		valid := bitRange(taskValid, p.start-start, p.end-start)
		if words, fit := c.words(col, p.start, p.end, 0); fit {
			total := [1]kernels.Int128{wordKernels.sumInts.pick(c)(words, valid)}
			sum.Add(view.Bytes(total[:]), nil, sizeOf[kernels.Int128]())
		} else {
			sum.Add(c.values(col, p.start, p.end), valid, col.Width)
		}
	}
}
