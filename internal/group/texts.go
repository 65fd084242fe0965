package group

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Texts is a Table that also numbers runs of bytes. A short one is its own key, with
// its length in the top byte. A long one's key is a hash, or the next free one after it.
type Texts struct {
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

// hashText is a variable so that tests can make texts collide.
var hashText = func(text []byte) uint64 { return maphash.Bytes(textSeed, text) }

// Bytes returns the memory that the table holds.
func (t *Texts) Bytes() int64 { return t.Table.Bytes() + 16*int64(cap(t.spans)) + int64(cap(t.long)) }

// shortKey takes eight bytes from the start of a short text.
func shortKey(word, length uint64) uint64 { return word&(1<<(8*length&63)-1) | length<<(8*shortBytes) }

// ShortKeys stores the keys of the picked rows of a string column, and stops at one
// that is not short, is malformed, or is near the end of the text.
func ShortKeys[O kernels.Offset](keys []uint64, offsets []O, text []byte, picks []uint32) int {
	keys = keys[:len(picks)]
	last := int64(len(text)) - 8
	for i, row := range picks {
		end, start := uint64(offsets[row+1]), uint64(offsets[row])
		if end-start > shortBytes || last < 0 || start > uint64(last) {
			return i
		}
		keys[i] = shortKey(binary.LittleEndian.Uint64(text[start:start+8]), end-start)
	}
	return len(picks)
}

func keyOf(text []byte) uint64 {
	switch {
	case len(text) > shortBytes:
		return hashText(text) | longKey
	case cap(text) >= 8:
		return shortKey(binary.LittleEndian.Uint64(text[:8]), uint64(len(text)))
	}
	var padded [8]byte
	copy(padded[:], text)
	return shortKey(binary.LittleEndian.Uint64(padded[:]), uint64(len(text)))
}

// FindTexts stores the number of each text; nil is null. keys is scratch, as long as texts.
func (t *Texts) FindTexts(numbers []uint32, texts [][]byte, keys []uint64) {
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
func (t *Texts) claim(number uint32, text []byte) bool {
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
func (t *Texts) Text(number uint32) []byte {
	switch length := t.Keys[number] >> (8 * shortBytes); {
	case length <= shortBytes:
		return view.Bytes(t.Keys[number : number+1])[:length]
	case t.Keys[number] < longKey:
		return nil
	}
	return t.long[t.spans[number].start:t.spans[number].end]
}

// AbsorbTexts is Absorb for tables of texts.
func (t *Texts) AbsorbTexts(other *Texts) []uint32 {
	var texts [512][]byte
	var keys [len(texts)]uint64
	numbers := make([]uint32, len(other.Keys))
	for first := 0; first < len(numbers); first += len(texts) {
		some := texts[:min(len(texts), len(numbers)-first)]
		for i := range some {
			some[i] = other.Text(uint32(first + i))
		}
		t.FindTexts(numbers[first:], some, keys[:])
	}
	return numbers
}
