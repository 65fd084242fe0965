package group

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"unsafe"

	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Strings is a Table that also numbers runs of bytes. A short one is its own key, with
// its length in the top byte. A long one's key is a hash, or the next free one after it.
type Strings struct {
	Table
	spans []span // by number, up to the last long text
	long  []byte
}

type span struct{ start, end int }

const (
	shortBytes = 7
	longKey    = uint64(0xFF) << (8 * shortBytes)
)

var textSeed = maphash.MakeSeed()

// hashString is a variable so that tests can make strings collide.
var hashString = func(text []byte) uint64 { return maphash.Bytes(textSeed, text) }

// Bytes returns the memory that the table holds.
func (t *Strings) Bytes() int64 { return t.Table.Bytes() + 16*int64(cap(t.spans)) + int64(cap(t.long)) }

// Free gives the table's memory back. Nothing may use it afterwards.
func (t *Strings) Free() {
	t.Table.Free()
	pool.Recycle(t.spans)
	pool.Recycle(t.long)
}

// shortKey takes eight bytes from the start of a short text.
func shortKey(word, length uint64) uint64 { return word&firstBytes[length%8] | length<<(8*shortBytes) }

// firstBytes is quicker than a shift by a variable, which baseline amd64 does badly.
var firstBytes = [8]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1}

// ShortKeys stores the keys of the selected rows of a string column, and stops at one
// that is not short, is malformed, or is near the end of the text.
func ShortKeys[O kernels.Offset](keys []uint64, offsets []O, text []byte, selected []uint32) int {
	if len(text) < 8 {
		return 0
	}
	keys, starts, ends := keys[:len(selected)], offsets[:len(offsets)-1], offsets[1:]
	base, last := unsafe.Pointer(&text[0]), uint64(len(text)-8)
	for i, row := range selected {
		start := uint64(starts[row])
		length := uint64(ends[:len(starts)][row]) - start
		if length > shortBytes || start > last {
			return i
		}
		keys[i] = shortKey(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, start))[:]), length)
	}
	return len(selected)
}

func keyOf(text []byte) uint64 {
	switch {
	case len(text) > shortBytes:
		return hashString(text) | longKey
	case cap(text) >= 8:
		return shortKey(binary.LittleEndian.Uint64(text[:8]), uint64(len(text)))
	}
	var padded [8]byte
	copy(padded[:], text)
	return shortKey(binary.LittleEndian.Uint64(padded[:]), uint64(len(text)))
}

// FindStrings stores the number of each text; nil is null. keys is scratch, as long as strings.
func (t *Strings) FindStrings(numbers []uint32, texts [][]byte, keys []uint64) {
	const nullKey = longKey - 1 // no text has it
	var all uint64
	for i, text := range texts {
		if keys[i] = nullKey; text != nil {
			keys[i] = keyOf(text)
		}
		all |= keys[i]
	}
	if t.Find(numbers, keys[:len(texts)]); all < 1<<63 {
		return
	}
	for i, text := range texts {
		for key := keys[i]; key >= longKey && !t.claim(numbers[i], text); {
			key = (key + 1) | longKey
			numbers[i] = t.FindOne(key)
		}
	}
}

// claim gives a number to a long text, unless another has it.
func (t *Strings) claim(number uint32, text []byte) bool {
	if int(number) >= len(t.spans) {
		t.spans = pool.Grown(t.spans, int(number)+1)
	}
	s := &t.spans[number]
	if s.end != 0 {
		return bytes.Equal(t.long[s.start:s.end], text)
	}
	*s = span{len(t.long), len(t.long) + len(text)}
	t.long = pool.Grown(t.long, s.end)
	copy(t.long[s.start:], text)
	return true
}

// Text returns the text that has a number, or nil for null.
func (t *Strings) Text(number uint32) []byte {
	switch length := t.Keys[number] >> (8 * shortBytes); {
	case length <= shortBytes:
		return view.Bytes(t.Keys[number : number+1])[:length]
	case t.Keys[number] < longKey:
		return nil
	}
	return t.long[t.spans[number].start:t.spans[number].end]
}

// MergeStrings is Merge for tables of strings.
func (t *Strings) MergeStrings(other *Strings) []uint32 {
	var texts [512][]byte
	var keys [len(texts)]uint64
	numbers := make([]uint32, len(other.Keys))
	for first := 0; first < len(numbers) && !isClosed(t.Stop); first += len(texts) {
		some := texts[:min(len(texts), len(numbers)-first)]
		for i := range some {
			some[i] = other.Text(uint32(first + i))
		}
		t.FindStrings(numbers[first:], some, keys[:])
	}
	return numbers
}
