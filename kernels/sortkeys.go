package kernels

import (
	"encoding/binary"
	"unsafe"
)

// A Keying sums up a string in 64 bits: its first Prefix bytes, most significant first,
// above its length, which stops counting at Longest. Strings with different keys are
// different, and strings with one key are equal unless they are longer than Prefix.
type Keying struct{ Prefix, Longest uint64 }

// OrderKeying gives keys that are in the order of their strings. prefix is at most 7.
func OrderKeying(prefix int) Keying { return Keying{uint64(prefix), uint64(prefix) + 1} }

// EqualityKeying gives keys that tell more strings apart, in no useful order.
func EqualityKeying(prefix int) Keying { return Keying{uint64(prefix), ^uint64(0) >> (8 * prefix)} }

// Key takes the eight bytes at a string's start, as a big-endian word.
func (k Keying) Key(word, length uint64) uint64 {
	return word&^(^uint64(0)>>(8*min(length, k.Prefix)&63)) | min(length, k.Longest)
}

// KeyOf returns the key of one string.
func (k Keying) KeyOf(text []byte) uint64 {
	var padded [8]byte
	copy(padded[:], text)
	return k.Key(binary.BigEndian.Uint64(padded[:]), uint64(len(text)))
}

// IsWhole reports a key that holds all of its string.
func (k Keying) IsWhole(key uint64) bool { return key<<(8*k.Prefix)>>(8*k.Prefix) <= k.Prefix }

// OffsetKeys stores the key of each string that two neighbouring offsets bound. It is
// checked: it stops at offsets that run backwards or leave text.
func OffsetKeys[O Offset](keys []uint64, offsets []O, text []byte, k Keying) int {
	done := 0
	if len(text) >= 8 {
		done = offsetKeysInside(keys, offsets, text, k)
	}
	for ; done < len(keys); done++ {
		start, end := uint64(offsets[done]), uint64(offsets[done+1])
		if start > end || end > uint64(len(text)) {
			break
		}
		keys[done] = k.KeyOf(text[start:end])
	}
	return done
}

// offsetKeysInside also stops at a string that ends within a word of the last byte.
func offsetKeysInside[O Offset](keys []uint64, offsets []O, text []byte, k Keying) int {
	base, last, start, ends := unsafe.Pointer(&text[0]), uint64(len(text)-8), uint64(offsets[0]), offsets[1:][:len(keys)]
	for i := range keys {
		end := uint64(ends[i])
		if start > end || end > last {
			return i
		}
		keys[i] = k.Key(binary.BigEndian.Uint64((*[8]byte)(unsafe.Add(base, start))[:]), end-start)
		start = end
	}
	return len(keys)
}
