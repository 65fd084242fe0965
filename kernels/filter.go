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
		if dropped, first := ^word, 0; bits.OnesCount64(dropped) <= 3 && len(block) == Block { // copy the runs between those
			for ; first <= Block; dropped &= dropped - 1 {
				last := bits.TrailingZeros64(dropped)
				kept, first = kept+copy(dst[kept:kept+last-first], block[first:]), last+1
			}
			continue
		}
		for ; word != 0; word &= word - 1 {
			dst[kept] = block[bits.TrailingZeros64(word)]
			kept++
		}
	}
	return kept
}

// SetRows stores first plus the number of each row whose mask bit is set. dst has room for them.
func SetRows(dst []int64, first int64, mask []byte, rows int) {
	const span = 4 * Block
	for start := 0; start < rows; start += Block {
		for ; rows-start > span; start += span {
			le, some := binary.LittleEndian, mask[start>>3:][:span/8]
			if le.Uint64(some)|le.Uint64(some[8:])|le.Uint64(some[16:])|le.Uint64(some[24:]) != 0 {
				break
			}
		}
		for word := Word(mask, start, min(start+Block, rows)); word != 0; word &= word - 1 {
			dst[0], dst = first+int64(start+bits.TrailingZeros64(word)), dst[1:]
		}
	}
}

// FilterBytes is Filter for values of any width, in bytes.
func FilterBytes(dst, src, mask []byte, width int) int {
	kept, rows := 0, len(src)/width
	for start := 0; start < rows; start += Block {
		word := Word(mask, start, min(start+Block, rows))
		if runs := bits.OnesCount64(word &^ (word << 1)); width <= shortValue && 4*runs > bits.OnesCount64(word) {
			for ; word != 0; word &= word - 1 {
				moveValue(dst, kept*width, src, (start+bits.TrailingZeros64(word))*width, width)
				kept++
			}
		}
		for word != 0 {
			first := bits.TrailingZeros64(word)
			run := bits.TrailingZeros64(^(word >> first))
			copy(dst[kept*width:(kept+run)*width], src[(start+first)*width:])
			kept += run
			word &= ^uint64(0) << (first + run)
		}
	}
	return kept
}

// shortValue is the size of the block that moves a value no wider, in one step.
const shortValue = 16

// moveValue copies a value. It may overwrite the rest of dst.
func moveValue(dst []byte, to int, src []byte, from, width int) {
	if dst, src = dst[to:], src[from:]; width <= shortValue && len(dst) >= shortValue && len(src) >= shortValue {
		*(*[shortValue]byte)(dst) = [shortValue]byte(src)
	} else {
		copy(dst[:width], src)
	}
}

// DoubleBits stores each bit of src twice, in order. dst is twice as long.
func DoubleBits(dst, src []byte) {
	for ; len(src) >= 4 && len(dst) >= 8; dst, src = dst[8:], src[4:] {
		binary.LittleEndian.PutUint64(dst, uint64(doubled[src[0]])|uint64(doubled[src[1]])<<16|uint64(doubled[src[2]])<<32|uint64(doubled[src[3]])<<48)
	}
	for i, b := range src {
		binary.LittleEndian.PutUint16(dst[2*i:], doubled[b])
	}
}

var doubled = func() (table [256]uint16) {
	for b := 1; b < len(table); b++ {
		table[b] = table[b>>1]<<2 | uint16(b&1*3)
	}
	return table
}()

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

// extract packs the bits of word that keep selects. It visits only the dropped bits, or
// else the rarer value among the kept ones: validity bitmaps are mostly ones.
func extract(word, keep uint64) uint64 {
	var packed uint64
	rare, count := word&keep, bits.OnesCount64(keep)
	if 2*bits.OnesCount64(rare) > count {
		rare, packed = keep&^word, 1<<count-1
	}
	if Block-count < bits.OnesCount64(rare) {
		for dropped := ^keep; dropped != 0; dropped = dropped & (dropped - 1) >> 1 {
			below := (dropped - 1) &^ dropped
			word = word&below | word>>1&^below
		}
		return word
	}
	for ; rare != 0; rare &= rare - 1 {
		packed ^= 1 << (bits.OnesCount64(keep&(rare-1)&^rare) & 63)
	}
	return packed
}
