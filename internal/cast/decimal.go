package cast

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// decimalStorer returns nil for a type that a decimal cannot become.
func decimalStorer(to arrow.DataType) func(dst []byte, d text.Decimal, round bool) types.Problem {
	switch info := types.InfoOf(to); {
	case info.Family == types.Decimal:
		precision, scale := types.PrecisionOf(to), types.ScaleOf(to)
		return func(dst []byte, d text.Decimal, round bool) types.Problem {
			digits, exact, ok := d.At(scale)
			digits.Store(dst)
			return problemOf(ok && digits.Fits(precision), exact || round)
		}
	case info.IsInteger():
		return func(dst []byte, d text.Decimal, round bool) types.Problem {
			digits, exact, ok := d.At(0)
			whole, fits := digits.Int128()
			return problemOf(ok && fits && storeInteger(dst, info.Kind, whole), exact || round)
		}
	case to.ID() == arrow.FLOAT32:
		return storeAsFloat[float32]
	case to.ID() == arrow.FLOAT64:
		return storeAsFloat[float64]
	case info.Family == types.Boolean:
		return func(dst []byte, d text.Decimal, _ bool) types.Problem {
			dst[0] = byte(types.BitOf(d.Digits != kernels.Int256{}))
			return types.Converts
		}
	}
	return nil
}

func storeAsFloat[T kernels.Float](dst []byte, d text.Decimal, _ bool) types.Problem {
	v, ok := text.FloatOf[T](d)
	types.Store(dst, v)
	return problemOf(ok, true)
}

func DecimalCast(from, to arrow.DataType) rowCast {
	get, put := types.DecimalLoaderOf(from), decimalStorer(to)
	if get == nil || put == nil {
		return nil
	}
	return func(dst, src []byte, round bool) types.Problem {
		d, ok := get(src)
		if !ok {
			return types.OutOfRange
		}
		return put(dst, d, round)
	}
}

// castWords is the fast path of a cast to or from decimals. It returns false for any other.
func castWords(c *exec.Context, dst []byte, col *exec.Column, start, end int, to arrow.DataType) bool {
	scaleOrZero := func(dtype arrow.DataType) (int, bool) {
		if types.InfoOf(dtype).Family == types.Decimal {
			return types.ScaleOf(dtype), true
		}
		return 0, types.InfoOf(dtype).IsInteger()
	}
	from, hasDigits := scaleOrZero(col.Type)
	switch scale, takesDigits := scaleOrZero(to); {
	case hasDigits && takesDigits:
		words, fit := c.Words(col, start, end, scale-from)
		return fit && c.StoreWords(dst, words, start, to)
	case hasDigits && to.ID() == arrow.FLOAT64 && from >= 0 && from <= types.WordDigits:
		// Both sides of the division are exact, so it rounds only once.
		words, fit := c.Words(col, start, end, 0)
		floats, power := c.Scratch(8*(end-start)), c.Repeated(types.Pack(float64(kernels.PowersOfTen[from])), 8)
		return fit && exec.WordLoops.Cast[kernels.Float64][0].For(c.ISA)(floats, words, end-start) == end-start &&
			isa.ByKind[kernels.Float64].Arithmetic[types.Divide].For(c.ISA)(dst[8*start:8*end], floats, power) == end-start
	}
	return false
}
