package text

import (
	"bytes"

	"github.com/volley/volley/kernels"
)

// ParseInt reads an optional sign and decimal digits, and reports whether they
// are a value of T.
func ParseInt[T kernels.Integer](s []byte) (T, bool) {
	if len(s) == 0 {
		return 0, false
	}
	digits, negative := cutSign(s)
	magnitude, count := leadingDigits(nextEight(digits))
	if len(digits) > 8 && count == 8 {
		var more int
		magnitude, more = scanDigits(magnitude, digits[8:])
		if count += more; count > 19 && !fitsUint64(digits[:count]) {
			return 0, false
		}
	}
	var flip uint64
	if negative {
		flip = ^flip
	}
	wide := magnitude ^ flip - flip
	v := T(wide)
	return v, count == len(digits) && count > 0 && uint64(v) == wide && ((v < 0) == negative || magnitude == 0)
}

func fitsUint64(digits []byte) bool {
	digits = bytes.TrimLeft(digits, "0")
	return len(digits) < 20 || len(digits) == 20 && string(digits) <= "18446744073709551615"
}

// AppendInt appends v in decimal.
func AppendInt[T kernels.Integer](dst []byte, v T) []byte {
	dst, room := roomAfter(dst, 32)
	var flip uint64
	if v < 0 {
		flip = ^flip
	}
	sign := int(flip & 1)
	room[0] = '-'
	return dst[:len(dst)+sign+putUint(room[sign:], uint64(v)^flip-flip)]
}

// ParseBool reads true, false, 1 or 0, in any case.
func ParseBool(s []byte) (value, ok bool) {
	value = string(s) == "1" || len(s) == 4 && bytes.EqualFold(s, []byte("true"))
	return value, value || string(s) == "0" || len(s) == 5 && bytes.EqualFold(s, []byte("false"))
}
