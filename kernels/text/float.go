package text

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/volley/volley/kernels"
)

// ParseFloat reads a decimal number with an optional exponent, or inf, infinity or
// nan in any case, and returns the nearest T. A number too large for T is not ok.
func ParseFloat[T kernels.Float](s []byte) (T, bool) {
	if len(s) == 0 {
		return 0, false
	}
	rest, negative := cutSign(s)
	digits, whole := scanDigits(0, rest)
	end, places := whole, 0
	if end < len(rest) && rest[end] == '.' {
		digits, places = scanDigits(digits, rest[end+1:])
		end += 1 + places
	}
	if count := whole + places; end != len(rest) || count == 0 || count > 19 {
		return parseAnyFloat[T](s)
	}
	v := math.Float64bits(quotient(digits, places))
	if unsafe.Sizeof(T(0)) == 4 && v&(1<<29-1) == 1<<28 {
		return parseAnyFloat[T](s) // halfway between two float32s, rounding twice could differ from rounding once
	}
	if negative {
		v |= 1 << 63
	}
	return T(math.Float64frombits(v)), true
}

// quotient returns the float nearest to digits / 10^places, for at most 19 places.
func quotient(digits uint64, places int) float64 {
	divisor := kernels.PowersOfTen[places]
	if digits < 1<<53 {
		return float64(int64(digits)) / exactTens[places] // both are exact, so this rounds once
	}
	// Find 62 or 63 bits; the lowest then stands for the remainder in rounding. A product
	// is less than 2 short of twice those, which matters only beside a multiple of 512.
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits <<= up
	product, _ := bits.Mul64(digits, reciprocals[places])
	scaled, remainder := product>>1, uint64(1)
	if (product+1)&511 <= 1 {
		scaled, remainder = bits.Div64(digits>>2, digits<<62, divisor<<down)
	}
	return float64(int64(scaled|min(remainder, 1))) * math.Float64frombits(uint64(1023-62-up+down)<<52)
}

// reciprocals holds (2^127 - 1) over each power of ten, when that is shifted to fill 64 bits.
var reciprocals = func() (table [20]uint64) {
	for i := range table {
		divisor := kernels.PowersOfTen[i]
		table[i], _ = bits.Div64(math.MaxInt64, math.MaxUint64, divisor<<bits.LeadingZeros64(divisor))
	}
	return table
}()

var exactTens = [20]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func parseAnyFloat[T kernels.Float](s []byte) (T, bool) {
	if bytes.ContainsAny(s, "_xX") { // Go's own spellings
		return 0, false
	}
	v, err := strconv.ParseFloat(unsafe.String(&s[0], len(s)), 8*int(unsafe.Sizeof(T(0))))
	return T(v), err == nil
}

// AppendFloat appends the fewest digits that read back as v: with an exponent if
// its magnitude is below 1e-6 or from 1e21, and otherwise without. The special
// values are nan, inf and -inf.
func AppendFloat[T kernels.Float](dst []byte, v T) []byte {
	magnitude := math.Abs(float64(v))
	if magnitude >= 1e-3 && (magnitude < 8e6 || unsafe.Sizeof(v) == 8 && magnitude < 1e15) {
		if digits, places, ok := shortest[T](magnitude); ok {
			return appendFixed(dst, v < 0, digits, places)
		}
	}
	switch size := 8 * int(unsafe.Sizeof(v)); {
	case math.IsNaN(magnitude):
		return append(dst, "nan"...)
	case math.IsInf(float64(v), 1):
		return append(dst, "inf"...)
	case math.IsInf(float64(v), -1):
		return append(dst, "-inf"...)
	case magnitude != 0 && (T(magnitude) < 1e-6 || T(magnitude) >= 1e21):
		return strconv.AppendFloat(dst, float64(v), 'e', -1, size)
	default:
		return strconv.AppendFloat(dst, float64(v), 'f', -1, size)
	}
}

// shortest returns a T, from 1e-3 up to where its step reaches 1, as digits / 10^places,
// with the fewest significant digits that read back as v, then zeros to make 17 or 18. It gives up on the few hard cases: a tie,
// or a power of two with many digits, whose neighbours are at different distances.
func shortest[T kernels.Float](v float64) (digits uint64, places int, ok bool) {
	stored, spare := 52, 0 // T's bits of fraction, and the digits that it needs fewer than 17
	if unsafe.Sizeof(T(0)) == 4 {
		stored, spare = 23, 8
	}
	raw, pad := math.Float64bits(v), kernels.PowersOfTen[spare]
	mantissa, exponent := (raw&(1<<52-1)|1<<52)>>(52-stored), int(raw>>52)-1023
	// Scale to that many digits or one more, exactly: v * 10^places is whole + fraction/2^64.
	places = 16 - spare - exponent*1233>>12
	shift := uint(stored-exponent) & 63
	if places >= len(kernels.PowersOfTen) {
		return 0, 0, false
	}
	scale := kernels.PowersOfTen[places]
	high, low := bits.Mul64(mantissa, scale)
	whole, fraction := high<<(64-shift)|low>>shift, low<<(64-shift)

	// The integers that read back as v lie within half a step of it.
	halfWhole, halfFraction := scale>>(shift+1), scale<<(63-shift)
	above, carry := bits.Add64(fraction, halfFraction, 0)
	below, borrow := bits.Sub64(fraction, halfFraction, 0)
	most, under := whole+halfWhole+carry, whole-halfWhole-borrow // they are those in (under, most]
	if above == 0 || below == 0 {
		return 0, 0, false
	}

	// Take the roundest step that has a multiple in the range: the one nearest to v is
	// in it too. The range is under 1,000 wide, so it has at most one multiple of 1,000.
	// All are worked out first, since which it will be cannot be predicted.
	twice := 2*whole + fraction>>63
	digits, step := (twice+1)/2, uint64(1)
	tens, hundreds, thousands := (twice+10)/20*10, (twice+100)/200*100, most/1000*1000
	if most/10*10 > under {
		digits, step = tens, 10
	}
	if most/100*100 > under {
		digits, step = hundreds, 100
	}
	if thousands > under {
		digits, step = thousands, 1000
	}
	isTie := fraction<<1|(twice+step-2*digits) == 0
	return digits * pad, places + spare, !isTie && (mantissa != 1<<stored || whole == thousands)
}

// appendFixed appends digits / 10^places, without trailing zeros in the fraction.
func appendFixed(dst []byte, negative bool, digits uint64, places int) []byte {
	const eight = 100_000_000
	var padded [64]byte // 24 digits, then room to copy fixed-size blocks
	last, middle, first := spreadDigits(digits%eight), spreadDigits(digits/eight%eight), spreadDigits(digits/eight/eight)
	binary.LittleEndian.PutUint64(padded[0:], first|zeros)
	binary.LittleEndian.PutUint64(padded[8:], middle|zeros)
	binary.LittleEndian.PutUint64(padded[16:], last|zeros)

	end := 24 - bits.LeadingZeros64(last)/8
	if last == 0 {
		if end = 16 - bits.LeadingZeros64(middle)/8; middle == 0 {
			end = 8 - bits.LeadingZeros64(first)/8
		}
	}
	point := 24 - places
	start := min(bits.TrailingZeros64(first)/8, point-1)

	dst, room := roomAfter(dst, 64)
	n := 0
	if room[0] = '-'; negative {
		n = 1
	}
	*(*[16]byte)(room[n:]) = [16]byte(padded[start:])
	if n += point - start; end > point {
		room[n] = '.'
		*(*[24]byte)(room[n+1:]) = [24]byte(padded[point:])
		n += 1 + end - point
	}
	return dst[:len(dst)+n]
}
