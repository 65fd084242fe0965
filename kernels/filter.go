package kernels

import (
	"encoding/binary"
	"math/bits"
)

// Filter copies the values whose mask bit is set to the front of dst, in order,
// and returns their number. dst has room for them; what it holds past them is
// unspecified afterwards.
func Filter[T any](dst, src []T, mask []byte) int {
	kept := 0
	for start := 0; start < len(src); start += Block {
		end := min(start+Block, len(src))
		word, block := Word(mask, start, end), src[start:end]
		if word == ^uint64(0) {
			kept += copy(dst[kept:kept+Block], block)
			continue
		}
		for ; word != 0; word &= word - 1 {
			dst[kept] = block[bits.TrailingZeros64(word)]
			kept++
		}
	}
	return kept
}

// FilterBytes is Filter for values of any width, in bytes.
func FilterBytes(dst, src, mask []byte, width int) int {
	kept, rows := 0, len(src)/width
	for start := 0; start < rows; start += Block {
		for word := Word(mask, start, min(start+Block, rows)); word != 0; {
			first := bits.TrailingZeros64(word)
			run := bits.TrailingZeros64(^(word >> first))
			copy(dst[kept*width:(kept+run)*width], src[(start+first)*width:])
			kept += run
			word &= ^uint64(0) << (first + run)
		}
	}
	return kept
}

// FilterBits appends to the first at bits of dst those bits of src whose mask
// bit is set, and returns the new number of bits. It reads and writes dst in
// whole words, up to the one that would hold one more bit.
func FilterBits(dst []byte, at int, src, mask []byte, rows int) int {
	pending := binary.LittleEndian.Uint64(dst[at>>6*8:]) & (1<<(at&63) - 1)
	for start := 0; start < rows; start += Block {
		end := min(start+Block, rows)
		keep := Word(mask, start, end)
		picked, count, used := extract(Word(src, start, end), keep), bits.OnesCount64(keep), at&63
		pending |= picked << used
		if used+count >= 64 {
			binary.LittleEndian.PutUint64(dst[at>>6*8:], pending)
			pending = picked >> (64 - used)
		}
		at += count
	}
	binary.LittleEndian.PutUint64(dst[at>>6*8:], pending)
	return at
}

// extract packs the bits of word that keep selects. It visits only the rarer
// bit value, and validity bitmaps are mostly ones.
func extract(word, keep uint64) uint64 {
	var packed uint64
	rare, count := word&keep, bits.OnesCount64(keep)
	if 2*bits.OnesCount64(rare) > count {
		rare, packed = keep&^word, 1<<count-1
	}
	for ; rare != 0; rare &= rare - 1 {
		packed ^= 1 << (bits.OnesCount64(keep&(rare-1)&^rare) & 63)
	}
	return packed
}
