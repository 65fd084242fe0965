package kernels

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Int256 is a two's-complement integer: the digits of any Arrow decimal. Its words
// are fields, least significant first, so that the compiler keeps them in registers.
type Int256 struct{ w0, w1, w2, w3 uint64 }

// MaxDigits is the most decimal digits that an Int256 always holds.
const MaxDigits = 76

// PowersOfTen holds those that fit in a uint64.
var PowersOfTen = func() (powers [20]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

var digitLimits = func() (limits [MaxDigits + 1]Int256) {
	for i := range limits {
		limits[i], _, _ = Int256From(Widen(int8(1))).Shift(i)
	}
	return limits
}()

// Int256From widens an Int128.
func Int256From(x Int128) Int256 {
	sign := uint64(x.Hi >> 63)
	return Int256{x.Lo, uint64(x.Hi), sign, sign}
}

// LoadInt256 reads a little-endian integer of 4, 8, 16 or 32 bytes.
func LoadInt256(b []byte) Int256 {
	le := binary.LittleEndian
	switch len(b) {
	case 16:
		return Int256From(Int128{le.Uint64(b), int64(le.Uint64(b[8:]))})
	case 8:
		return Int256From(Widen(int64(le.Uint64(b))))
	case 4:
		return Int256From(Widen(int32(le.Uint32(b))))
	}
	return Int256{le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:]), le.Uint64(b[24:])}
}

// Store is the inverse of LoadInt256. x fits.
func (x Int256) Store(b []byte) {
	le := binary.LittleEndian
	switch len(b) {
	case 32:
		le.PutUint64(b[24:], x.w3)
		le.PutUint64(b[16:], x.w2)
		fallthrough
	case 16:
		le.PutUint64(b[8:], x.w1)
		fallthrough
	case 8:
		le.PutUint64(b, x.w0)
	default:
		le.PutUint32(b, uint32(x.w0))
	}
}

// Int128 returns x and whether it fits.
func (x Int256) Int128() (Int128, bool) {
	low := Int128{x.w0, int64(x.w1)}
	return low, Int256From(low) == x
}

// Int64 returns x and whether it fits.
func (x Int256) Int64() (int64, bool) {
	sign := uint64(int64(x.w0) >> 63)
	return int64(x.w0), (x.w1^sign)|(x.w2^sign)|(x.w3^sign) == 0
}

// IsNegative reports whether x < 0.
func (x Int256) IsNegative() bool { return int64(x.w3) < 0 }

// Add returns x+y and whether it fits.
func (x Int256) Add(y Int256) (sum Int256, ok bool) {
	var carry uint64
	sum.w0, carry = bits.Add64(x.w0, y.w0, 0)
	sum.w1, carry = bits.Add64(x.w1, y.w1, carry)
	sum.w2, carry = bits.Add64(x.w2, y.w2, carry)
	sum.w3 = x.w3 + y.w3 + carry
	return sum, int64((x.w3^sum.w3)&(y.w3^sum.w3)) >= 0
}

// NegateIf returns -x or x.
func (x Int256) NegateIf(negate bool) Int256 {
	flip := -bit(negate)
	negated, _ := Int256{x.w0 ^ flip, x.w1 ^ flip, x.w2 ^ flip, x.w3 ^ flip}.Add(Int256{w0: flip & 1})
	return negated
}

// Abs returns |x|.
func (x Int256) Abs() Int256 { return x.NegateIf(x.IsNegative()) }

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int256) Compare(y Int256) int { return int(bit(y.less(x))) - int(bit(x.less(y))) }

func (x Int256) less(y Int256) bool {
	_, borrow := bits.Sub64(x.w0, y.w0, 0)
	_, borrow = bits.Sub64(x.w1, y.w1, borrow)
	_, borrow = bits.Sub64(x.w2, y.w2, borrow)
	_, borrow = bits.Sub64(x.w3^1<<63, y.w3^1<<63, borrow)
	return borrow != 0
}

// Fits reports whether x has at most that many digits.
func (x Int256) Fits(digits int) bool {
	magnitude := x.Abs()
	return !magnitude.IsNegative() && magnitude.less(digitLimits[max(min(digits, MaxDigits), 0)])
}

// MulAdd returns x*factor+addend and whether it fits, for x that is not negative.
func (x Int256) MulAdd(factor, addend uint64) (result Int256, ok bool) {
	step := func(word, carry uint64) (low, high uint64) {
		high, low = bits.Mul64(word, factor)
		low, carry = bits.Add64(low, carry, 0)
		return low, high + carry
	}
	result.w0, addend = step(x.w0, addend)
	result.w1, addend = step(x.w1, addend)
	result.w2, addend = step(x.w2, addend)
	result.w3, addend = step(x.w3, addend)
	return result, addend == 0 && !result.IsNegative()
}

// DivMod divides x, read as unsigned.
func (x Int256) DivMod(divisor uint64) (quotient Int256, remainder uint64) {
	if x.w1|x.w2|x.w3 != 0 {
		quotient.w3, remainder = bits.Div64(0, x.w3, divisor)
		quotient.w2, remainder = bits.Div64(remainder, x.w2, divisor)
		quotient.w1, remainder = bits.Div64(remainder, x.w1, divisor)
	}
	quotient.w0, remainder = bits.Div64(remainder, x.w0, divisor)
	return quotient, remainder
}

// Shift returns x * 10^digits, rounded toward zero; whether that lost nothing; and
// whether it fits.
func (x Int256) Shift(digits int) (result Int256, exact, ok bool) {
	if digits == 0 {
		return x, true, true
	}
	const most = len(PowersOfTen) - 1
	result, exact, ok = x.Abs(), true, true
	for ; digits > 0 && ok && result != (Int256{}); digits -= min(digits, most) {
		result, ok = result.MulAdd(PowersOfTen[min(digits, most)], 0)
	}
	for ; digits < 0 && result != (Int256{}); digits += min(-digits, most) {
		var remainder uint64
		result, remainder = result.DivMod(PowersOfTen[min(-digits, most)])
		exact = exact && remainder == 0
	}
	return result.NegateIf(x.IsNegative()), exact, ok
}

// Mul returns x*y and whether it fits.
func (x Int256) Mul(y Int256) (Int256, bool) {
	a, b := x.Abs(), y.Abs()
	if b.w1|b.w2|b.w3 != 0 {
		a, b = b, a
	}
	if b.w1|b.w2|b.w3 != 0 {
		return Int256FromBig(new(big.Int).Mul(x.Big(), y.Big()))
	}
	product, ok := a.MulAdd(b.w0, 0)
	return product.NegateIf(x.IsNegative() != y.IsNegative()), ok
}

// Big returns x as a big.Int.
func (x Int256) Big() *big.Int {
	var bytes [32]byte
	magnitude := x.Abs()
	for i, word := range [...]uint64{magnitude.w3, magnitude.w2, magnitude.w1, magnitude.w0} {
		binary.BigEndian.PutUint64(bytes[8*i:], word)
	}
	v := new(big.Int).SetBytes(bytes[:])
	if x.IsNegative() {
		v.Neg(v)
	}
	return v
}

// Int256FromBig returns v and whether it fits.
func Int256FromBig(v *big.Int) (Int256, bool) {
	if v.BitLen() > 255 {
		return Int256{}, false
	}
	b, be := v.FillBytes(make([]byte, 32)), binary.BigEndian
	return Int256{be.Uint64(b[24:]), be.Uint64(b[16:]), be.Uint64(b[8:]), be.Uint64(b)}.NegateIf(v.Sign() < 0), true
}

// CompareShifted compares x * 10^digits with y, exactly. digits is not negative.
func (x Int256) CompareShifted(digits int, y Int256) int {
	shifted, _, ok := x.Shift(digits)
	if !ok {
		return x.Compare(Int256{})
	}
	return shifted.Compare(y)
}

// A DecimalSum is an exact total. Its zero value is zero.
type DecimalSum struct {
	wrapped Int256
	wraps   int64
}

// Add adds the valid values, each of the given width.
func (s *DecimalSum) Add(values, valid []byte, width int) {
	total := s.wrapped
	for row := range len(values) / width {
		v, keep := LoadInt256(values[row*width:][:width]), -bit(len(valid) == 0 || Bit(valid, row))
		var ok bool
		if total, ok = total.Add(Int256{v.w0 & keep, v.w1 & keep, v.w2 & keep, v.w3 & keep}); !ok {
			s.wraps += int64(v.Compare(Int256{}))
		}
	}
	s.wrapped = total
}

// Big returns the total.
func (s *DecimalSum) Big() *big.Int {
	total := big.NewInt(s.wraps)
	return total.Lsh(total, 256).Add(total, s.wrapped.Big())
}

// Join adds another total.
func (s *DecimalSum) Join(other DecimalSum) {
	var ok bool
	if s.wrapped, ok = s.wrapped.Add(other.wrapped); !ok {
		s.wraps += int64(other.wrapped.Compare(Int256{}))
	}
	s.wraps += other.wraps
}

// Int256 returns the total and whether it fits.
func (s *DecimalSum) Int256() (Int256, bool) { return s.wrapped, s.wraps == 0 }
