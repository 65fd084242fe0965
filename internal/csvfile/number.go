package csvfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels/text"
)

const (
	maxDecimalDigits = types.NarrowDigits
	// Any number of sureDigits survives a float64, and a float printer needs no more than printedDigits.
	sureDigits, printedDigits = 15, 17
	// The digits of a telephone number, with its country's.
	fewestPhoneDigits, mostPhoneDigits = 8, 15
)

// A width is the digits that a decimal needs, before and after its point.
type width struct{ whole, places int }

func (w width) merge(other width) width {
	return width{max(w.whole, other.whole), max(w.places, other.places)}
}

func (w width) fitsDecimal() bool { return w.whole+w.places <= maxDecimalDigits }

// A numeral is a number as it is spelled.
type numeral struct {
	text, whole, fraction []byte
	exponent              int
	hasExponent           bool
}

func unsigned(value []byte) []byte {
	if len(value) > 0 && (value[0] == '-' || value[0] == '+') {
		return value[1:]
	}
	return value
}

func cutDigits(s []byte) (digits, rest []byte) {
	const highHalves, threes = 0xF0F0F0F0F0F0F0F0, 0x3030303030303030
	count := 0
	for ; count+8 <= len(s); count += 8 {
		word := binary.LittleEndian.Uint64(s[count:])
		if others := (word&highHalves ^ threes) | ((word+0x0606060606060606)&highHalves ^ threes); others != 0 {
			count += bits.TrailingZeros64(others) / 8
			return s[:count], s[count:]
		}
	}
	for count < len(s) && s[count]-'0' < 10 {
		count++
	}
	return s[:count], s[count:]
}

// read reports whether a cell is a number. n is the zero value.
func (n *numeral) read(value []byte) bool {
	var rest []byte
	n.text = value
	if n.whole, rest = cutDigits(unsigned(value)); len(rest) > 0 && rest[0] == '.' {
		n.fraction, rest = cutDigits(rest[1:])
	}
	if len(rest) > 0 && rest[0]|0x20 == 'e' {
		var exponent int16
		exponent, n.hasExponent = text.ParseInt[int16](rest[1:])
		n.exponent = int(exponent)
	}
	return len(n.whole)+len(n.fraction) > 0 && (len(rest) == 0 || n.hasExponent)
}

// startsPlainly rules out what kind finds at a number's start: a plus sign, or a zero that says more than the value.
func startsPlainly(value []byte) bool {
	digits := value
	if value[0] == '-' {
		digits = value[1:]
	}
	return len(digits) > 0 && digits[0]-'1' < 9 || len(digits) > 1 && digits[0] == '0' && digits[1] == '.' || string(value) == "0"
}

func (n *numeral) width() width {
	whole := len(n.whole)
	if whole == 1 && n.whole[0] == '0' {
		whole = 0
	}
	return width{max(whole+n.exponent, 0), max(len(n.fraction)-n.exponent, 0)}
}

func (n *numeral) kind(known kind) (k kind) {
	sign, isInteger := n.text[0], len(n.whole) == len(unsigned(n.text))
	switch {
	case len(n.whole) > 1 && n.whole[0] == '0', isInteger && sign == '+' && len(n.whole) >= fewestPhoneDigits && len(n.whole) <= mostPhoneDigits:
		return kindText // a code such as 007, or a telephone number
	case string(n.text) == "-0":
		k = kindFloat
	case isInteger:
		if k = kindInt; len(n.whole) > 18 {
			if _, fits := text.ParseInt[int64](n.text); !fits {
				k = kindLongInt
			}
		}
		if sign == '+' {
			k |= kindPlus
		}
	case len(n.fraction) == 3 && !n.hasExponent && len(n.whole) > 0 && len(n.whole) <= 3 && n.whole[0] != '0':
		k = kindFloat | kindGrouped
	default:
		k = kindFloat | kindPoint
	}
	if sign == '-' {
		k |= kindNegative
	}
	if known&kindInexact != 0 || len(n.whole)+len(n.fraction) <= sureDigits && !n.hasExponent {
		return k
	}
	v, ok := text.ParseFloat[float64](n.text)
	if !ok {
		return k | kindInexact
	}
	return k | n.fidelity(v)
}

// fidelity says how well v, the nearest float, stands for the number: kindInexact, kindPrecise, or 0 if it is an ordinary float.
func (n *numeral) fidelity(v float64) kind {
	// The significant digits are whole and then fraction, times a power of ten.
	whole, fraction, power := n.whole, withoutLastZeros(n.fraction), n.exponent
	if power -= len(fraction); len(fraction) == 0 {
		whole = withoutLastZeros(whole)
		power += len(n.whole) - len(whole)
	}
	if len(whole) == 0 || len(whole) == 1 && whole[0] == '0' {
		for whole = nil; len(fraction) > 0 && fraction[0] == '0'; {
			fraction = fraction[1:]
		}
	}
	count, isInteger := len(whole)+len(fraction), len(n.whole) == len(unsigned(n.text))
	if v = math.Abs(v); (count > sureDigits || count > 0 && v < leastNormal) && !roundsTo(v, whole, fraction, power) && !printsAs(v, whole, fraction) {
		return kindInexact
	}
	if count > printedDigits && !n.hasExponent || isInteger && v > 1<<53 {
		return kindPrecise
	}
	return 0
}

const leastNormal = 0x1p-1022

func withoutLastZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}

var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := range powers[1:] {
		powers[i+1] = 5 * powers[i]
	}
	return powers
}()

// roundsTo is a quick proof that v, the float nearest to some digits, rounds to them again.
// Up to 19 digits are then off by less than 5,000 in the last place, so the last four decide.
func roundsTo(v float64, whole, fraction []byte, power int) bool {
	raw := math.Float64bits(v)
	shift := 1075 - int(raw>>52) + power // v / 10^power is mantissa * 5^-power / 2^shift
	if len(fraction) < 4 || len(whole)+len(fraction) > 19 || uint(-power) >= uint(len(powersOfFive)) || shift < 1 || shift > 63 {
		return false
	}
	high, low := bits.Mul64(raw&(1<<52-1)|1<<52, powersOfFive[-power])
	rounded := (high<<(64-shift) | low>>shift) + low>>(shift-1)&1
	last := fraction[len(fraction)-4:]
	return rounded%10_000 == uint64(last[0]-'0')*1000+uint64(last[1]-'0')*100+uint64(last[2]-'0')*10+uint64(last[3]-'0')
}

// printsAs reports whether v has these significant digits, when it is printed with the fewest or with just so many.
func printsAs(v float64, whole, fraction []byte) bool {
	const longestFloat = 767 // in significant digits
	count := len(whole) + len(fraction)
	if count > longestFloat {
		return false
	}
	var room [32]byte
	for _, places := range []int{-1, count - 1} {
		printed, _, _ := bytes.Cut(strconv.AppendFloat(room[:0], v, 'e', places, 64), []byte{'e'})
		if len(printed) > 1 {
			printed[1] = printed[0] // in place of the point
			printed = printed[1:]
		}
		if len(printed) == count && bytes.HasPrefix(printed, whole) && bytes.HasSuffix(printed, fraction) {
			return true
		}
	}
	return false
}

// isOrdinaryFloat reports a cell, which has been read as v, that any column of floats can take.
func isOrdinaryFloat(value []byte, v float64) bool {
	if !startsPlainly(value) {
		return false
	}
	if len(value) <= sureDigits && math.Abs(v) >= leastNormal {
		return true
	}
	var n numeral
	return n.read(value) && n.fidelity(v) == 0
}
