package dispatch

import (
	"cmp"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/ops/arith"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// SumInts returns the exact sum of the valid values.
func SumInts[T kernels.Integer](config Config, values []T, valid Bitmap) (kernels.Int128, error) {
	total, err := sumSlice(config, values, valid)
	return total.Integer, err
}

// SumFloats returns the sum of the valid values, with the same bits as volley.Sum.
func SumFloats[T kernels.Float](config Config, values []T, valid Bitmap) (float64, error) {
	total, err := sumSlice(config, values, valid)
	return total.Float, err
}

func sumSlice[T kernels.Number](config Config, values []T, valid Bitmap) (total types.Number, err error) {
	err = onSlices(config, "sum", func(c *exec.Context) error {
		col, err := openSlice(c, values, valid)
		if err == nil {
			total, err = aggregate.CPU{}.Sum(c, col)
		}
		return err
	})
	return total.Canonical(), err
}

// MinValues returns the least valid value that is not NaN, if there is one.
func MinValues[T kernels.Number](config Config, values []T, valid Bitmap) (least T, found bool, err error) {
	return minOrMax(config, "min", values, valid, false)
}

// MaxValues returns the greatest valid value that is not NaN, if there is one.
func MaxValues[T kernels.Number](config Config, values []T, valid Bitmap) (greatest T, found bool, err error) {
	return minOrMax(config, "max", values, valid, true)
}

func minOrMax[T kernels.Number](config Config, name string, values []T, valid Bitmap, greatest bool) (_ T, found bool, err error) {
	var best types.Number
	err = onSlices(config, name, func(c *exec.Context) error {
		col, err := openSlice(c, values, valid)
		if err == nil {
			best, found, err = aggregate.CPU{}.MinOrMax(c, col, greatest)
		}
		return err
	})
	return types.Unpack[T](types.Nearest(kernels.KindOf[T](), best)), found, err
}

// CountBits returns how many of the first rows bits are set.
func CountBits(config Config, bits Bitmap, rows int) (count int, err error) {
	err = onSlices(config, "count", func(c *exec.Context) error {
		err := checkBitmap(bits, rows)
		if err == nil {
			count = c.CountBits(bits, rows)
		}
		return err
	})
	return count, err
}

// FilterValues copies the values whose mask bit is set to the front of dst, and
// returns their number. dst has room for them and does not overlap an input, as
// in every slice-level call; the rest of it is left alone.
func FilterValues[T kernels.Number](config Config, dst, values []T, mask Bitmap) (kept int, err error) {
	err = onSlices(config, "filter", func(c *exec.Context) error {
		col, err := openSlice(c, values, Bitmap{})
		if err == nil {
			kept, err = filterInto(c, view.Bytes(dst), col, mask)
		}
		return err
	})
	return kept, err
}

// FilterBits is FilterValues for the first rows bits of a bitmap.
func FilterBits(config Config, dst []byte, bits, mask Bitmap, rows int) (kept int, err error) {
	err = onSlices(config, "filter", func(c *exec.Context) error {
		col, err := openBits(c, bits, rows)
		if err == nil {
			kept, err = filterInto(c, dst, col, mask)
		}
		return err
	})
	return kept, err
}

func filterInto(c *exec.Context, dst []byte, col *exec.Column, mask Bitmap) (int, error) {
	selector, err := openBits(c, mask, col.Rows)
	if err != nil {
		return 0, err
	}
	s := selection.MaskOf(c, selector, false)
	if err := selectInto(c, dst, col, s.Kept(), func(cols []*exec.Column) error { return selection.RunFilter(c, cols, c.Outputs, s) }); err != nil {
		return 0, err
	}
	return s.Kept(), nil
}

// selectInto makes dst the output for col, the call's first column, and runs a selection.
func selectInto(c *exec.Context, dst []byte, col *exec.Column, rows int, run func(cols []*exec.Column) error) (err error) {
	out, size := exec.Output{Rows: rows, IsBitmap: col.Layout == data.LayoutBits}, rows*col.Width
	if out.IsBitmap {
		size = kernels.BitmapBytes(rows)
	}
	if out.Values, err = outputFor(c, dst, size); err != nil {
		return err
	}
	c.Outputs = append(c.Outputs, out)
	if err = run(c.Opened()[:1]); out.IsBitmap {
		kernels.ClearTrailingBits(out.Values, rows)
	}
	return err
}

// TakeValues stores values[indices[i]] in dst[i]. valid is the validity of the
// indices: a null one may hold anything, and its place in dst gets any value.
func TakeValues[T kernels.Number, I kernels.Integer](config Config, dst, values []T, indices []I, valid Bitmap) error {
	return onSlices(config, "take", func(c *exec.Context) error {
		col, err := openSlice(c, values, Bitmap{})
		if err != nil {
			return err
		}
		return takeInto(c, view.Bytes(dst), col, indices, valid)
	})
}

// TakeBits is TakeValues for the first rows bits of a bitmap.
func TakeBits[I kernels.Integer](config Config, dst []byte, bits Bitmap, rows int, indices []I, valid Bitmap) error {
	return onSlices(config, "take", func(c *exec.Context) error {
		col, err := openBits(c, bits, rows)
		if err != nil {
			return err
		}
		return takeInto(c, dst, col, indices, valid)
	})
}

func takeInto[I kernels.Integer](c *exec.Context, dst []byte, col *exec.Column, indices []I, valid Bitmap) error {
	selector, err := openSlice(c, indices, valid)
	if err != nil {
		return err
	}
	return selectInto(c, dst, col, len(indices), func(cols []*exec.Column) error { return selection.RunTake(c, cols, c.Outputs, col.Rows, selector) })
}

// CastValues converts each valid value as volley.Cast does, with or without
// AllowRounding.
func CastValues[F, T kernels.Number](config Config, dst []T, values []F, valid Bitmap, allowRounding bool) error {
	return onSlices(config, "cast", func(c *exec.Context) error {
		col, err := openSlice(c, values, valid)
		out, outErr := outputFor(c, view.Bytes(dst), len(values)*types.SizeOf[T]())
		if err := cmp.Or(err, outErr); err != nil {
			return err
		}
		target := types.OfKind[kernels.KindOf[T]()]
		return c.RunCast(out, nil, col, exec.ConversionTo(col.Info, target, exec.CastOptions{AllowRounding: allowRounding}))
	})
}

// CompareValues sets bit i of dst to the comparison of a[i] with b[i].
func CompareValues[T kernels.Number](config Config, dst []byte, op Comparison, a, b []T) error {
	return compareInto(config, dst, op, a, b, nil)
}

// CompareScalar sets bit i of dst to the comparison of a[i] with b.
func CompareScalar[T kernels.Number](config Config, dst []byte, op Comparison, a []T, b T) error {
	return compareInto(config, dst, op, a, nil, &b)
}

func compareInto[T kernels.Number](config Config, dst []byte, op Comparison, a, b []T, scalar *T) error {
	return onSlices(config, op.String(), func(c *exec.Context) error {
		err := op.Check()
		if err == nil {
			err = rowWise(c, compare.Entries[op], dst, kernels.BitmapBytes(len(a)), a, b, scalar, Bitmap{})
		}
		if err == nil {
			kernels.ClearTrailingBits(dst[:kernels.BitmapBytes(len(a))], len(a))
		}
		return err
	})
}

// ArithmeticValues stores a[i] op b[i] in dst[i]. Rows that are clear in valid
// raise no error, and get any value.
func ArithmeticValues[T kernels.Number](config Config, dst []T, op Operator, a, b []T, valid Bitmap) error {
	return arithmeticInto(config, dst, op, a, b, nil, valid)
}

// ArithmeticScalar is ArithmeticValues with one value on the right.
func ArithmeticScalar[T kernels.Number](config Config, dst []T, op Operator, a []T, b T, valid Bitmap) error {
	return arithmeticInto(config, dst, op, a, nil, &b, valid)
}

func arithmeticInto[T kernels.Number](config Config, dst []T, op Operator, a, b []T, scalar *T, valid Bitmap) error {
	return onSlices(config, op.String(), func(c *exec.Context) error {
		if err := op.Check(); err != nil {
			return err
		}
		f := [...]*function.Function{Add: arith.Add, Subtract: arith.Subtract, Multiply: arith.Multiply, Divide: arith.Divide}[op]
		return rowWise(c, f, view.Bytes(dst), len(a)*types.SizeOf[T](), a, b, scalar, valid)
	})
}

// AndBits stores the intersection of the first rows bits of a and b in dst.
func AndBits(config Config, dst []byte, a, b Bitmap, rows int) error {
	return onSlices(config, "and", func(c *exec.Context) error { return bitwiseInto(c, dst, &isa.Bitmaps.And, a, b, rows) })
}

// OrBits stores the union of the first rows bits of a and b in dst.
func OrBits(config Config, dst []byte, a, b Bitmap, rows int) error {
	return onSlices(config, "or", func(c *exec.Context) error { return bitwiseInto(c, dst, &isa.Bitmaps.Or, a, b, rows) })
}

// NotBits stores the complement of the first rows bits of a in dst.
func NotBits(config Config, dst []byte, a Bitmap, rows int) error {
	return onSlices(config, "not", func(c *exec.Context) error { return bitwiseInto(c, dst, nil, a, a, rows) })
}

// bitwiseInto complements a if k is nil.
func bitwiseInto(c *exec.Context, dst []byte, k *isa.Loop[isa.BitwiseFunc], a, b Bitmap, rows int) error {
	left, leftErr := openBits(c, a, rows)
	right, rightErr := openBits(c, b, rows)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return err
	}
	dst, err := outputFor(c, dst, kernels.BitmapBytes(rows))
	if err != nil {
		return err
	}
	for p := c.Spans(0, rows, exec.InPlace, nil, nil); p.Next(); {
		if out, bits := exec.BitRange(dst, p.Start, p.End), c.Bits(left, p.Start, p.End); k == nil {
			c.Not(out, bits)
		} else {
			k.For(c.ISA)(out, bits, c.Bits(right, p.Start, p.End))
		}
	}
	kernels.ClearTrailingBits(dst, rows)
	return nil
}
