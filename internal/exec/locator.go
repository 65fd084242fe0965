package exec

import (
	"math/bits"

	"github.com/volley/volley/kernels"
)

// A locator finds the chunk of a row without concatenating the chunks. It divides the
// rows into equal buckets, enough of them that most lie within one chunk.
type locator struct {
	shift  int     // a bucket has 1<<shift rows
	first  []int32 // the chunk of each bucket's first row, then the last chunk
	Starts []int   // of each chunk, then the number of rows
}

func NewLocator(col *Column) locator {
	const bucketsPerChunk = 8
	l := locator{shift: bits.Len(uint(col.Rows / bucketsPerChunk / len(col.Chunks)))}
	l.Starts = make([]int, 0, len(col.Chunks)+1)
	l.first = make([]int32, 0, col.Rows>>l.shift+2)
	for i := range col.Chunks {
		l.Starts = append(l.Starts, col.Chunks[i].Start)
		for len(l.first) <= (col.Chunks[i].End()-1)>>l.shift {
			l.first = append(l.first, int32(i))
		}
	}
	l.Starts, l.first = append(l.Starts, col.Rows), append(l.first, int32(len(col.Chunks)-1))
	return l
}

// A Place is a row of one chunk.
type Place struct{ Chunk, Row int }

func Locate[I kernels.Index](l *locator, places []Place, indices []I) {
	first, starts, shift := l.first, l.Starts, uint(l.shift)&63
	for i, index := range indices {
		row := int(index)
		low, high := int(first[row>>shift]), int(first[row>>shift+1])
		for high-low > 1 {
			if middle := (low + high + 1) / 2; starts[middle] <= row {
				low = middle
			} else {
				high = middle - 1
			}
		}
		low -= (starts[low+1] - 1 - row) >> (bits.UintSize - 1) // one more if row is past this chunk, without a branch
		places[i] = Place{low, row - starts[low]}
	}
}
