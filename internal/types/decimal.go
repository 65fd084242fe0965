package types

import (
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// The precisions of decimal128 and decimal256.
const (
	NarrowDigits = 38
	WideDigits   = kernels.MaxDigits
)

func ScaleOf(dtype arrow.DataType) int { return int(dtype.(arrow.DecimalType).GetScale()) }

// PrecisionOf goes by the width too, so that no value is stored where it does not fit.
func PrecisionOf(dtype arrow.DataType) int {
	t := dtype.(arrow.DecimalType)
	return min(int(t.GetPrecision()), [...]int{1: 9, 2: WordDigits, 4: NarrowDigits, 8: WideDigits}[t.BitWidth()/32])
}

func DecimalType(precision, scale int) arrow.DataType {
	if precision <= NarrowDigits {
		return &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
	}
	return &arrow.Decimal256Type{Precision: int32(precision), Scale: int32(scale)}
}

// A decimalLoader reads a row as a decimal, unless it is NaN or infinite.
type decimalLoader func(src []byte) (text.Decimal, bool)

// DecimalLoaderOf returns nil for a type that is not numeric. A float reads as its
// shortest spelling.
func DecimalLoaderOf(dtype arrow.DataType) decimalLoader {
	switch info := InfoOf(dtype); {
	case info.Family == Decimal:
		scale := ScaleOf(dtype)
		return func(src []byte) (text.Decimal, bool) {
			return text.Decimal{Digits: kernels.LoadInt256(src), Scale: scale}, true
		}
	case info.IsInteger():
		return func(src []byte) (text.Decimal, bool) {
			return text.Decimal{Digits: kernels.Int256From(LoadNumber(info.Kind, src, 0).Integer)}, true
		}
	case dtype.ID() == arrow.FLOAT32:
		return func(src []byte) (text.Decimal, bool) { return text.DecimalOf(Load[float32](src)) }
	case dtype.ID() == arrow.FLOAT64:
		return func(src []byte) (text.Decimal, bool) { return text.DecimalOf(Load[float64](src)) }
	}
	return nil
}

// MaxExactScale keeps a scale from making exact arithmetic take unbounded time.
const MaxExactScale = 1 << 12

// RatOf returns digits / 10^scale.
func RatOf(digits *big.Int, scale int) *big.Rat {
	scale = max(min(scale, MaxExactScale), -MaxExactScale) // beyond any float either way
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale, -scale))), nil)
	if scale < 0 {
		return new(big.Rat).SetInt(power.Mul(power, digits))
	}
	return new(big.Rat).SetFrac(digits, power)
}

// WordDigits is the most digits that a word always holds.
const WordDigits = 18

// SumType returns nil for a type that has no sum.
func SumType(dtype arrow.DataType) arrow.DataType {
	switch info := InfoOf(dtype); {
	case info.Family == Duration:
		return dtype
	case info.Family == Decimal && (PrecisionOf(dtype) >= NarrowDigits || dtype.ID() == arrow.DECIMAL256):
		return DecimalType(WideDigits, ScaleOf(dtype))
	case info.Family == Decimal:
		return DecimalType(NarrowDigits, ScaleOf(dtype))
	case info.Family == Numeric:
		return OfKind[Widest(info.Kind)]
	case info.Family == Boolean:
		return arrow.PrimitiveTypes.Uint64
	}
	return nil
}
