package dispatch

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// SumInts returns the exact sum of the valid values.
func SumInts[T kernels.Integer](config Config, values []T, valid Bitmap) (kernels.Int128, error) {
	total, err := sumSlice(config, values, valid)
	return total.integer, err
}

// SumFloats returns the sum of the valid values, with the same bits as volley.Sum.
func SumFloats[T kernels.Float](config Config, values []T, valid Bitmap) (float64, error) {
	total, err := sumSlice(config, values, valid)
	return total.float, err
}

func sumSlice[T kernels.Number](config Config, values []T, valid Bitmap) (total number, err error) {
	err = onSlices(config, "sum", func(c *call) error {
		col, err := openSlice(c, values, valid)
		if err == nil {
			total, err = cpu{}.sum(c, col)
		}
		return err
	})
	return total.canonical(), err
}

// MinValues returns the least valid value that is not NaN, if there is one.
func MinValues[T kernels.Number](config Config, values []T, valid Bitmap) (least T, found bool, err error) {
	return extremeOfSlice(config, "min", values, valid, false)
}

// MaxValues returns the greatest valid value that is not NaN, if there is one.
func MaxValues[T kernels.Number](config Config, values []T, valid Bitmap) (greatest T, found bool, err error) {
	return extremeOfSlice(config, "max", values, valid, true)
}

func extremeOfSlice[T kernels.Number](config Config, name string, values []T, valid Bitmap, greatest bool) (_ T, found bool, err error) {
	var best number
	err = onSlices(config, name, func(c *call) error {
		col, err := openSlice(c, values, valid)
		if err == nil {
			best, found, err = cpu{}.extreme(c, col, greatest)
		}
		return err
	})
	return unpack[T](kernelsOf[T]().nearest(best)), found, err
}

// CountBits returns how many of the first rows bits are set.
func CountBits(config Config, bits Bitmap, rows int) (count int, err error) {
	err = onSlices(config, "count", func(c *call) error {
		err := checkBitmap(bits, rows)
		if err == nil {
			count = c.countBits(bits, rows)
		}
		return err
	})
	return count, err
}

// FilterValues copies the values whose mask bit is set to the front of dst, and
// returns their number. dst has room for them and does not overlap an input, as
// in every slice-level call; the rest of it is left alone.
func FilterValues[T kernels.Number](config Config, dst, values []T, mask Bitmap) (kept int, err error) {
	err = onSlices(config, "filter", func(c *call) error {
		col, err := openSlice(c, values, Bitmap{})
		if err == nil {
			kept, err = c.filterInto(view.Bytes(dst), col, mask)
		}
		return err
	})
	return kept, err
}

// FilterBits is FilterValues for the first rows bits of a bitmap.
func FilterBits(config Config, dst []byte, bits, mask Bitmap, rows int) (kept int, err error) {
	err = onSlices(config, "filter", func(c *call) error {
		col, err := c.openBits(bits, rows)
		if err == nil {
			kept, err = c.filterInto(dst, col, mask)
		}
		return err
	})
	return kept, err
}

func (c *call) filterInto(dst []byte, col *column, mask Bitmap) (int, error) {
	selector, err := c.openBits(mask, col.Rows)
	if err != nil {
		return 0, err
	}
	s := c.selectionOf(selector, false)
	if err := c.selectInto(dst, col, s.kept(), func(cols []*column) error { return c.runFilter(cols, c.outputs, s) }); err != nil {
		return 0, err
	}
	return s.kept(), nil
}

// selectInto makes dst the output for col, the call's first column, and runs a selection.
func (c *call) selectInto(dst []byte, col *column, rows int, run func(cols []*column) error) (err error) {
	out, size := output{rows: rows, isBitmap: col.Layout == data.LayoutBits}, rows*col.Width
	if out.isBitmap {
		size = kernels.BitmapBytes(rows)
	}
	if out.values, err = c.outputFor(dst, size); err != nil {
		return err
	}
	c.outputs = append(c.outputs, out)
	if err = run(c.columns[:1]); out.isBitmap {
		kernels.ClearTrailingBits(out.values, rows)
	}
	return err
}

// TakeValues stores values[indices[i]] in dst[i]. valid is the validity of the
// indices: a null one may hold anything, and its place in dst gets any value.
func TakeValues[T kernels.Number, I kernels.Integer](config Config, dst, values []T, indices []I, valid Bitmap) error {
	return onSlices(config, "take", func(c *call) error {
		col, err := openSlice(c, values, Bitmap{})
		if err != nil {
			return err
		}
		return takeInto(c, view.Bytes(dst), col, indices, valid)
	})
}

// TakeBits is TakeValues for the first rows bits of a bitmap.
func TakeBits[I kernels.Integer](config Config, dst []byte, bits Bitmap, rows int, indices []I, valid Bitmap) error {
	return onSlices(config, "take", func(c *call) error {
		col, err := c.openBits(bits, rows)
		if err != nil {
			return err
		}
		return takeInto(c, dst, col, indices, valid)
	})
}

func takeInto[I kernels.Integer](c *call, dst []byte, col *column, indices []I, valid Bitmap) error {
	selector, err := openSlice(c, indices, valid)
	if err != nil {
		return err
	}
	return c.selectInto(dst, col, len(indices), func(cols []*column) error { return c.runTake(cols, c.outputs, col.Rows, selector) })
}

// CastValues converts each valid value as volley.Cast does, with or without
// AllowRounding.
func CastValues[F, T kernels.Number](config Config, dst []T, values []F, valid Bitmap, allowRounding bool) error {
	return onSlices(config, "cast", func(c *call) error {
		col, err := openSlice(c, values, valid)
		out, outErr := c.outputFor(view.Bytes(dst), len(values)*sizeOf[T]())
		if err := cmp.Or(err, outErr); err != nil {
			return err
		}
		target := kindTypes[kernels.KindOf[T]()]
		return c.runCast(out, nil, col, conversionTo(col.typeInfo, target, CastOptions{AllowRounding: allowRounding}))
	})
}

// CompareValues sets bit i of dst to the comparison of a[i] with b[i].
func CompareValues[T kernels.Number](config Config, dst []byte, op Comparison, a, b []T) error {
	return onSlices(config, op.String(), func(c *call) error {
		right, err := sameLength(c, a, b)
		if err != nil {
			return err
		}
		return compareInto(c, dst, op, a, right)
	})
}

// CompareScalar sets bit i of dst to the comparison of a[i] with b.
func CompareScalar[T kernels.Number](config Config, dst []byte, op Comparison, a []T, b T) error {
	return onSlices(config, op.String(), func(c *call) error {
		return compareInto(c, dst, op, a, scalarOperand(&c.operands[1], b))
	})
}

// sameLength returns b as the right operand.
func sameLength[T kernels.Number](c *call, a, b []T) (*operand, error) {
	if len(a) != len(b) {
		return nil, fmt.Errorf("%w: the operands have %d and %d rows", arrow.ErrInvalid, len(a), len(b))
	}
	col, err := openSlice(c, b, Bitmap{})
	return col.asOperand(&c.operands[1]), err
}

func compareInto[T kernels.Number](c *call, dst []byte, op Comparison, a []T, right *operand) error {
	col, err := openSlice(c, a, Bitmap{})
	out, outErr := c.outputFor(dst, kernels.BitmapBytes(len(a)))
	if err := cmp.Or(err, outErr, op.check()); err != nil {
		return err
	}
	err = c.runComparison(out, nil, c.comparison.resolve(op, col.asOperand(&c.operands[0]), right))
	kernels.ClearTrailingBits(out, len(a))
	return err
}

// ArithmeticValues stores a[i] op b[i] in dst[i]. Rows that are clear in valid
// raise no error, and get any value.
func ArithmeticValues[T kernels.Number](config Config, dst []T, op Operator, a, b []T, valid Bitmap) error {
	return onSlices(config, op.String(), func(c *call) error {
		right, err := sameLength(c, a, b)
		if err != nil {
			return err
		}
		return arithmeticInto(c, dst, op, a, right, valid)
	})
}

// ArithmeticScalar is ArithmeticValues with one value on the right.
func ArithmeticScalar[T kernels.Number](config Config, dst []T, op Operator, a []T, b T, valid Bitmap) error {
	return onSlices(config, op.String(), func(c *call) error {
		return arithmeticInto(c, dst, op, a, scalarOperand(&c.operands[1], b), valid)
	})
}

func arithmeticInto[T kernels.Number](c *call, dst []T, op Operator, a []T, right *operand, valid Bitmap) error {
	col, err := openSlice(c, a, valid)
	if err != nil {
		return err
	}
	out, err := c.outputFor(view.Bytes(dst), len(a)*sizeOf[T]())
	if err := cmp.Or(err, op.check()); err != nil {
		return err
	}
	c.arithmetic = arithmeticPlan{op: op, left: col.asOperand(&c.operands[0]), right: right, result: col.Type, kind: col.kind}
	return c.runArithmetic(out, nil, &c.arithmetic)
}

// AndBits stores the intersection of the first rows bits of a and b in dst.
func AndBits(config Config, dst []byte, a, b Bitmap, rows int) error {
	return onSlices(config, "and", func(c *call) error { return c.bitwiseInto(dst, &bitmaps.and, a, b, rows) })
}

// OrBits stores the union of the first rows bits of a and b in dst.
func OrBits(config Config, dst []byte, a, b Bitmap, rows int) error {
	return onSlices(config, "or", func(c *call) error { return c.bitwiseInto(dst, &bitmaps.or, a, b, rows) })
}

// NotBits stores the complement of the first rows bits of a in dst.
func NotBits(config Config, dst []byte, a Bitmap, rows int) error {
	return onSlices(config, "not", func(c *call) error { return c.bitwiseInto(dst, nil, a, a, rows) })
}

// bitwiseInto complements a if k is nil.
func (c *call) bitwiseInto(dst []byte, k *kernel[bitwiseFunc], a, b Bitmap, rows int) error {
	left, leftErr := c.openBits(a, rows)
	right, rightErr := c.openBits(b, rows)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return err
	}
	dst, err := c.outputFor(dst, kernels.BitmapBytes(rows))
	if err != nil {
		return err
	}
	for p := c.pieces(0, rows, inPlace, nil, nil); p.next(); {
		if out, bits := bitRange(dst, p.start, p.end), c.bits(left, p.start, p.end); k == nil {
			c.not(out, bits)
		} else {
			k.pick(c)(out, bits, c.bits(right, p.start, p.end))
		}
	}
	kernels.ClearTrailingBits(dst, rows)
	return nil
}
