// Package text reads and writes numbers, booleans and times, in the forms that
// casts accept and produce. A parser takes the whole text or nothing: no spaces,
// separators or prefixes of other bases. It may read, but never uses, the bytes
// between the text's length and its capacity.
package text

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/volley/volley/kernels"
)

const zeros = 0x3030303030303030

// nextEight returns the first bytes of s as a word, with zero bytes after its end.
func nextEight(s []byte) (word uint64) {
	if cap(s) >= 8 {
		return binary.LittleEndian.Uint64(s[:8]) & (1<<(8*uint(min(len(s), 8))) - 1)
	}
	for i, b := range s {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// leadingDigits returns the number that the digits at the start of a word spell, and how many there are.
func leadingDigits(word uint64) (value uint64, count int) {
	word ^= zeros
	count = bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080) / 8
	return eightDigits(word << (64 - 8*uint(count))), count
}

// eightDigits joins eight digit values, the first in the lowest byte: in pairs, fours, then all.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// scanDigits continues a number with the digits at the start of s, and counts them.
// The value wraps if there are more than 19 in all.
func scanDigits(value uint64, s []byte) (_ uint64, count int) {
	for {
		more, n := leadingDigits(nextEight(s[count:]))
		if value, count = value*kernels.PowersOfTen[n]+more, count+n; n < 8 {
			return value, count
		}
	}
}

// cutSign does not branch on the sign, which is unpredictable. s is not empty.
func cutSign(s []byte) (rest []byte, negative bool) {
	skip := 0
	if (s[0]-'+')&^2 == 0 { // '+' or '-'
		skip = 1
	}
	return s[skip:], s[0] == '-'
}

// spreadDigits is the inverse of eightDigits, for a value below 10^8.
func spreadDigits(v uint64) uint64 {
	upper := v / 10000
	fours := upper | (v-upper*10000)<<32
	upper = fours * 10486 >> 20 & 0x0000007F0000007F
	pairs := upper | (fours-upper*100)<<16
	upper = pairs * 103 >> 10 & 0x000F000F000F000F
	return upper | (pairs-upper*10)<<8
}

// putUint writes v at the start of room, which has 24 bytes, and returns its length.
func putUint(room []byte, v uint64) int {
	const eight = 100_000_000
	if v >= eight {
		n := putUint(room, v/eight)
		binary.LittleEndian.PutUint64(room[n:], spreadDigits(v%eight)|zeros)
		return n + 8
	}
	digits := spreadDigits(v)
	leading := uint(bits.TrailingZeros64(digits|1<<56)) & 56
	binary.LittleEndian.PutUint64(room, (digits|zeros)>>leading)
	return 8 - int(leading/8)
}

// roomAfter returns dst, grown if need be, and at least size bytes that follow it.
func roomAfter(dst []byte, size int) (_, room []byte) {
	if cap(dst)-len(dst) < size {
		dst = slices.Grow(dst, size)
	}
	return dst, dst[len(dst):cap(dst)]
}

// appendPadded appends v with leading zeros up to a width.
func appendPadded(dst []byte, v uint64, width int) []byte {
	var digits [24]byte
	n := putUint(digits[:], v)
	for range width - n {
		dst = append(dst, '0')
	}
	return append(dst, digits[:n]...)
}
