package pool

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/volley/volley/internal/view"
)

// spare holds blocks of each power of two until the collector next wants them. Touching
// fresh pages can take longer than all the work that is then done in them.
var spare [bits.UintSize]sync.Pool

const leastSpare = 64 << 10

// Grown lengthens a slice of pointer-free values with zeros. The slice is nil or came
// from Grown, has never been shortened, and must not be used again.
func Grown[T any](s []T, length int) []T {
	if length <= cap(s) {
		return s[:length]
	}
	return moved(s, length)
}

func moved[T any](s []T, length int) (larger []T) {
	room := max(length, 2*cap(s))
	if size := room * int(unsafe.Sizeof(s[0])); size < leastSpare {
		larger = make([]T, room)
	} else {
		larger = view.As[T](zeroedBlock(bits.Len(uint(size - 1))))
	}
	copy(larger, s)
	Recycle(s)
	return larger[:length]
}

func zeroedBlock(log2 int) []byte {
	if start, ok := spare[log2].Get().(*byte); ok {
		block := unsafe.Slice(start, 1<<log2)
		clear(block)
		return block
	}
	block := make([]byte, 1<<log2)
	adviseHugePages(block)
	return block
}

// Recycle takes back a slice from Grown.
func Recycle[T any](s []T) {
	if block := view.Bytes(s[:cap(s)]); len(block) >= leastSpare {
		spare[bits.Len(uint(len(block)-1))].Put(&block[0])
	}
}
