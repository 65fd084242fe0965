package cuda

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
)

// A group's keys are packed end to end in the low 63 bits of some words, each as its bits and then whether it
// is valid. A key that comes from a dictionary is instead a code, which is the same for equal values in any dictionary.
const keyBitsPerWord, codeBits = 63, 31

// keySizes are the words for which there is an operator find_group.
var keySizes = []int{1, 2, 3, 4, 6, 8, 16}

// isEncoded reports a key that goes by codes.
func (l lookedUp) isEncoded(key *program.Node) bool {
	return l.isLookedUp(key) && types.Ordered(key.Type) == nil
}

func bitsOf(dtype arrow.DataType) int { return max(8*device.ValueWidth(dtype), 1) }

// keyWordsOf returns a negative number if the keys are too long.
func keyWordsOf(keys []*program.Node) int {
	l, bits := newLookedUp(), 0
	for _, key := range keys {
		if l.isEncoded(key) {
			bits += codeBits
		} else {
			bits += bitsOf(key.Type) + 1
		}
	}
	if i := slices.IndexFunc(keySizes, func(words int) bool { return words*keyBitsPerWord >= bits }); i >= 0 {
		return keySizes[i] * types.BitOf(bits > 0)
	}
	return -1
}

// A packedKey is written or read a field at a time.
type packedKey struct {
	*generator
	words []ptx.Reg
	done  int // bits
}

// eachPiece visits the parts of the next field that lie in one word.
func (k *packedKey) eachPiece(bits int, visit func(word *ptx.Reg, inWord, inField, count int)) {
	for inField := 0; inField < bits; {
		count := min(bits-inField, keyBitsPerWord-k.done%keyBitsPerWord)
		visit(&k.words[k.done/keyBitsPerWord], k.done%keyBitsPerWord, inField, count)
		inField, k.done = inField+count, k.done+count
	}
}

func (k *packedKey) put(field ptx.Reg, bits int) {
	field = k.Widen(field)
	k.eachPiece(bits, func(word *ptx.Reg, inWord, inField, count int) {
		*word = k.Insert(*word, k.Extract(field, inField, count), inWord, count)
	})
}

// get returns a field of one bit as a predicate.
func (k *packedKey) get(bits int) ptx.Reg {
	field := k.Constant(0)
	k.eachPiece(bits, func(word *ptx.Reg, inWord, inField, count int) {
		field = k.Insert(field, k.Extract(*word, inWord, count), inField, count)
	})
	switch {
	case bits == 1:
		return k.IsSet(field)
	case bits < 64:
		return k.Low(field)
	}
	return field
}

// packKeys returns the words of a row's keys.
func (f *fusion) packKeys(words int, encoders []*group.Encoder) []ptx.Reg {
	k := packedKey{generator: f.generator, words: slices.Repeat([]ptx.Reg{f.Constant(1 << keyBitsPerWord)}, words)}
	for i, n := range f.pass.worker.program.Keys {
		if encoders[i] != nil {
			k.put(f.lookUp(n, encoders[i]).regs[0], codeBits)
			continue
		}
		v := f.value(n)
		if isFloat(n.Type) {
			v.regs = f.Apply("canonical_"+suffixOf(n.Type), v.regs...)
		}
		for _, part := range f.choose(v.valid, v.regs, nil) {
			k.put(part, min(bitsOf(n.Type), 64))
		}
		k.put(v.valid, 1)
	}
	return k.words
}

// unpackKeys stores a column for each key: its values, or else its codes.
func (g *generator) unpackKeys(words []ptx.Reg, keys []*program.Node, encoders []*group.Encoder) (columns []*device.Array) {
	k := packedKey{generator: g, words: words}
	for i, n := range keys {
		if encoders[i] != nil {
			columns = append(columns, g.store(arrow.PrimitiveTypes.Uint32, value{[]ptx.Reg{k.get(codeBits)}, ptx.True}))
			continue
		}
		var v value
		for left := bitsOf(n.Type); left > 0; left -= 64 {
			v.regs = append(v.regs, k.get(min(left, 64)))
		}
		v.valid = k.get(1)
		columns = append(columns, g.store(n.Type, v))
	}
	return columns
}

// decodeKeys returns the values that have the codes.
func decodeKeys(c *exec.Context, encoder *group.Encoder, codes *device.Array) *device.Array {
	col, err := c.Reopen(encoder.All(c))
	if c.Work.Fail(err); c.Work.Err() != nil {
		return nil
	}
	onDevice(c, col)
	return deviceIndices{values: codes.Values(), count: codes.Len(), width: 4, reach: uint64(col.Rows)}.gather(c, col.Device)
}
