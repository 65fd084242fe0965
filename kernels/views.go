package kernels

import (
	"math"
	"math/bits"
)

// A View is one row of a string or binary view column. A string longer than InlineBytes
// is in a data buffer, and the view keeps its first bytes.
type View struct {
	Length, Prefix uint32
	Buffer, Offset uint32
}

// InlineBytes is the length of the longest string that lies in its view, from Prefix on.
const InlineBytes = 12

// Place returns where a view's string starts, without a branch that its length would
// mispredict: in one of the data buffers, counted from 1, or else at inline in buffer 0.
// A negative field makes one of the two too large.
func (v *View) Place(inline uint64) (buffer, start uint64) {
	isLong := uint64((InlineBytes - int64(v.Length)) >> 63)
	return (uint64(v.Buffer) + 1) & isLong, inline ^ (inline^(uint64(v.Offset)|uint64((v.Offset|v.Length)>>31)<<62))&isLong
}

// MinSizes is the least length of the sizes that CheckViews takes.
const MinSizes = 32

// CheckViews is checked: it stops at a view whose string is not within its data buffer.
// sizes has the length of each of those, and then any number of zeros.
func CheckViews(views []View, sizes []uint32) int {
	for i := range views {
		v := &views[i]
		isLong := uint32((InlineBytes - int64(v.Length)) >> 63)
		buffer, offset, length := v.Buffer&isLong, v.Offset&isLong, v.Length&isLong
		if uint(buffer) >= uint(len(sizes)) || offset|length > math.MaxInt32 || offset+length > sizes[buffer] {
			return i
		}
	}
	return len(views)
}

// ViewKeys stores the key of each view's string. k's prefix is at most 4.
func ViewKeys(keys []uint64, views []View, k Keying) {
	keys = keys[:len(views)]
	for i := range views {
		keys[i] = k.Key(bits.ReverseBytes64(uint64(views[i].Prefix)), uint64(views[i].Length))
	}
}
