package kernels

import (
	"encoding/binary"
	"math/bits"
)

// BitmapBytes returns the length of a bitmap of the given number of rows.
func BitmapBytes(rows int) int { return int((uint(rows) + 7) / 8) }

// Bit reports whether a row's bit is set.
func Bit(bitmap []byte, row int) bool { return bitmap[row>>3]>>(row&7)&1 != 0 }

// Word returns the bits of rows [start, end), at most a block of them.
// start is a multiple of 8.
func Word(bitmap []byte, start, end int) uint64 {
	if end-start == Block {
		return binary.LittleEndian.Uint64(bitmap[start>>3:])
	}
	return partialWord(bitmap[start>>3:], end-start)
}

// validWord is Word for a validity bitmap, which may be empty.
func validWord(valid []byte, start, end int) uint64 {
	if len(valid) == 0 {
		return ^uint64(0) >> (Block - (end - start))
	}
	return Word(valid, start, end)
}

func partialWord(bitmap []byte, rows int) uint64 {
	var word uint64
	for i, b := range bitmap[:BitmapBytes(rows)] {
		word |= uint64(b) << (8 * i)
	}
	return word & (1<<rows - 1)
}

// putWord is the inverse of Word. It writes whole bytes.
func putWord(bitmap []byte, start, end int, word uint64) {
	if end-start == Block {
		binary.LittleEndian.PutUint64(bitmap[start>>3:], word)
		return
	}
	for i := start >> 3; i < BitmapBytes(end); i++ {
		bitmap[i] = byte(word)
		word >>= 8
	}
}

// zipBits is small enough to inline, and its op with it.
func zipBits(dst, a, b []byte, op func(x, y uint64) uint64) {
	for len(dst) >= 8 {
		binary.LittleEndian.PutUint64(dst, op(binary.LittleEndian.Uint64(a), binary.LittleEndian.Uint64(b)))
		dst, a, b = dst[8:], a[8:], b[8:]
	}
	for i := range dst {
		dst[i] = byte(op(uint64(a[i]), uint64(b[i])))
	}
}

// And stores a&b in dst, which may be exactly a or b.
func And(dst, a, b []byte) { zipBits(dst, a, b, func(x, y uint64) uint64 { return x & y }) }

// Or stores a|b in dst, which may be exactly a or b.
func Or(dst, a, b []byte) { zipBits(dst, a, b, func(x, y uint64) uint64 { return x | y }) }

// Xor stores a^b in dst, which may be exactly a or b.
func Xor(dst, a, b []byte) { zipBits(dst, a, b, func(x, y uint64) uint64 { return x ^ y }) }

// AndNot stores a&^b in dst, which may be exactly a or b.
func AndNot(dst, a, b []byte) { zipBits(dst, a, b, func(x, y uint64) uint64 { return x &^ y }) }

// ShiftBits fills dst with src's bits from bit number by on, where by is 1 to 7.
// src is at least as long as dst; bits past its end read as zero.
func ShiftBits(dst, src []byte, by int) {
	down, up := uint(by)&7, uint(8-by)&7
	for len(dst) >= 8 && len(src) > 8 {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(src)>>down|binary.LittleEndian.Uint64(src[1:])<<up)
		dst, src = dst[8:], src[8:]
	}
	for i := range dst {
		dst[i] = src[i] >> down
		if i+1 < len(src) {
			dst[i] |= src[i+1] << up
		}
	}
}

// AppendBits copies rows bits of src, from bit number from, after the first at bits of
// dst. dst has eight bytes to spare, and what it holds after the copy is unspecified.
func AppendBits(dst []byte, at int, src []byte, from, rows int) {
	const step = 56 // bits, which a word holds at any shift
	to, down, up := at>>3, uint(from)&7, uint(at)&7
	pending := uint64(dst[to]) & (1<<up - 1)
	for next := from >> 3; rows > 0; next, to, rows = next+step/8, to+step/8, rows-step {
		var word uint64
		if last := len(src) - 8; last >= 0 {
			word = binary.LittleEndian.Uint64(src[min(next, last):]) >> (8 * max(next-last, 0) & 63)
		} else {
			word = partialWord(src[next:], 8*(len(src)-next))
		}
		pending |= word >> down & (1<<step - 1) << up
		binary.LittleEndian.PutUint64(dst[to:], pending)
		pending >>= step
	}
}

// CountBits returns the number of set bits in all of bitmap's bytes.
func CountBits(bitmap []byte) int {
	count := 0
	for ; len(bitmap) >= 8; bitmap = bitmap[8:] {
		count += bits.OnesCount64(binary.LittleEndian.Uint64(bitmap))
	}
	for _, b := range bitmap {
		count += bits.OnesCount8(b)
	}
	return count
}

// FillNulls copies src to dst, with fill in the rows whose bit in valid is clear.
// valid is not empty; src may repeat, or be exactly dst.
func FillNulls[T Integer](dst, src []T, valid []byte, fill T) {
	for start := 0; start < len(dst); start += Block {
		end := min(start+Block, len(dst))
		word, out := Word(valid, start, end), dst[start:end]
		for i, v := range Rows(src, start, end, len(dst))[:len(out)] {
			out[i] = fill ^ (fill^v)&-T(word&1)
			word >>= 1
		}
	}
}

// ClearTrailingBits zeroes the bits after the last row, in its byte.
func ClearTrailingBits(bitmap []byte, rows int) {
	if rows&7 != 0 {
		bitmap[rows>>3] &= 1<<(rows&7) - 1
	}
}
