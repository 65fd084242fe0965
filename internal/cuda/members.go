package cuda

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/view"
)

// A memberSet is the values of an is_in, as unsigned numbers of some words, in ascending order.
type memberSet struct {
	words    []uint64
	onDevice kept // once it has been needed there
}

// memberSets are kept by the State of their calls, so that a pipeline sorts and uploads each only once.
type memberSets map[any]*memberSet

func (sets memberSets) close() {
	for _, set := range sets {
		set.onDevice.hold(nil)
	}
}

func (sets memberSets) of(b *function.Bound, words int) *memberSet {
	if set := sets[b.State]; set != nil {
		return set
	}
	var members [][4]uint64 // with the most significant word first
	for row := range compare.Members(b) {
		var padded [32]byte
		copy(padded[:], row)
		var member [4]uint64
		for i := range member {
			member[3-i] = binary.LittleEndian.Uint64(padded[8*i:])
		}
		members = append(members, member)
	}
	slices.SortFunc(members, func(a, b [4]uint64) int { return slices.Compare(a[:], b[:]) })
	set := new(memberSet)
	for _, member := range members {
		slices.Reverse(member[:])
		set.words = append(set.words, member[:words]...)
	}
	sets[b.State] = set
	return set
}

// fewMembers is the most that are arguments, and are each compared with the row. More are searched in memory.
const fewMembers = 8

func (g *generator) isIn(b *function.Bound, args []value) (value, ptx.Reg) {
	x, suffix := args[0].regs, "uint64"
	if len(x) > 1 {
		suffix = strconv.Itoa(len(x))
	} else {
		x = []ptx.Reg{g.Extract(g.Widen(x[0]), 0, bitsOf(b.Args[0].Type))}
	}
	set, found := g.sets.of(b, len(x)), ptx.False
	count := len(set.words) / len(x)
	if count > fewMembers {
		if set.onDevice.array == nil {
			set.onDevice.replace(g.c, g.c.Work.Write(view.Bytes(set.words)))
		}
		return valueOf(g.Apply(inWords("is_member", x), append(slices.Clip(x), g.address(set.onDevice.at()), g.SmallArgument(count))...)...), ptx.True
	}
	for i := 0; count > 0 && i < 1<<bits.Len(uint(count-1)); i++ { // some come twice, so that lists of like length share a kernel
		member := slices.Clone(x)
		for word := range member {
			member[word] = g.Argument(set.words[i%count*len(x)+word])
		}
		found = g.Or(found, g.Apply("equal_"+suffix, slices.Concat(x, member)...)[0])
	}
	return valueOf(found), ptx.True
}
