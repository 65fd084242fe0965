package text

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/volley/volley/kernels"
)

// A Decimal is Digits / 10^Scale.
type Decimal struct {
	Digits kernels.Int256
	Scale  int
	// Truncated says that digits other than zero were dropped, after the first 76.
	Truncated bool
}

// ParseDecimal reads an optional sign, digits with an optional point, and an optional exponent.
func ParseDecimal(s []byte) (d Decimal, ok bool) {
	if len(s) == 0 {
		return d, false
	}
	s, negative := cutSign(s)
	for afterPoint := false; len(s) > 0; {
		if s[0] == '.' && !afterPoint {
			s, afterPoint = s[1:], true
			continue
		}
		more, count := leadingDigits(nextEight(s))
		if count == 0 {
			break
		}
		s, ok = s[count:], true
		if afterPoint {
			d.Scale += count
		}
		d.extend(more, count)
	}
	if len(s) > 0 {
		exponent, isInt := ParseInt[int32](s[1:])
		// The bound is far beyond any decimal's range, and keeps the arithmetic within 32 bits.
		d.Scale, ok = d.Scale-int(max(min(exponent, 1<<30), -1<<30)), ok && isInt && s[0]|0x20 == 'e'
	}
	d.Digits = d.Digits.NegateIf(negative)
	return d, ok
}

// extend appends up to eight digits, or as many of them as fit.
func (d *Decimal) extend(more uint64, count int) {
	for ; count > 0; count, more = count-1, more/10 {
		if longer, ok := d.Digits.MulAdd(kernels.PowersOfTen[count], more); ok && longer.Fits(kernels.MaxDigits) {
			d.Digits = longer
			return
		}
		d.Scale, d.Truncated = d.Scale-1, d.Truncated || more%10 != 0
	}
}

// At returns the digits at another scale, rounded toward zero; whether that lost
// nothing; and whether they fit.
func (d Decimal) At(scale int) (digits kernels.Int256, exact, ok bool) {
	digits, exact, ok = d.Digits.Shift(scale - d.Scale)
	return digits, exact && !d.Truncated, ok
}

// DecimalOf returns a finite float's shortest spelling, or its exact value if it
// is a whole number.
func DecimalOf[T kernels.Float](v T) (Decimal, bool) {
	var spelling [32]byte
	if wide := float64(v); wide == math.Trunc(wide) && math.Abs(wide) >= 1<<24 {
		return ParseDecimal(strconv.AppendFloat(spelling[:0], wide, 'f', 0, 64))
	}
	return ParseDecimal(AppendFloat(spelling[:0], v))
}

// FloatOf returns the T nearest to d, and whether that did not overflow.
func FloatOf[T kernels.Float](d Decimal) (T, bool) {
	if digits, ok := d.Digits.Int64(); ok && unsafe.Sizeof(T(0)) == 8 && uint(d.Scale) < uint(len(exactTens)) {
		return T(math.Copysign(quotient(uint64(max(digits, -digits)), d.Scale), float64(digits))), true
	}
	var spelling [96]byte
	return ParseFloat[T](AppendDecimal(spelling[:0], d))
}

// AppendDecimal appends d with exactly Scale digits after the point. A scale that is
// negative, or above 76, is written as an exponent.
func AppendDecimal(dst []byte, d Decimal) []byte {
	if d.Digits.IsNegative() {
		dst = append(dst, '-')
	}
	switch {
	case d.Scale < 0:
		return AppendInt(append(appendMagnitude(dst, d.Digits.Abs(), 1), "E+"...), -int64(d.Scale))
	case d.Scale > kernels.MaxDigits:
		return AppendInt(append(appendMagnitude(dst, d.Digits.Abs(), 1), "E-"...), int64(d.Scale))
	}
	if dst = appendMagnitude(dst, d.Digits.Abs(), d.Scale+1); d.Scale > 0 {
		point := len(dst) - d.Scale
		dst = append(dst, 0)
		copy(dst[point+1:], dst[point:])
		dst[point] = '.'
	}
	return dst
}

func appendMagnitude(dst []byte, magnitude kernels.Int256, width int) []byte {
	if small, ok := magnitude.Int64(); ok && small >= 0 {
		return appendPadded(dst, uint64(small), width)
	}
	const group = 18
	upper, lower := magnitude.DivMod(kernels.PowersOfTen[group])
	return appendPadded(appendMagnitude(dst, upper, width-group), lower, group)
}
