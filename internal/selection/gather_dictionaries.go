package selection

import (
	"fmt"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

func dictionaryOf(ch *exec.Chunk) arrow.ArrayData { return ch.Data.Dictionary() }

// gatherAcrossDictionaries takes from chunks that have different dictionaries. Unless
// they are ordered, the result's holds the distinct values that it uses.
func gatherAcrossDictionaries(c *exec.Context, col *exec.Column, t *arrow.DictionaryType, p Selector) (arrow.ArrayData, error) {
	values, bases, err := ChildOf(c, col, t.ValueType, dictionaryOf)
	if err != nil {
		return nil, err
	}
	picked, err := gatherBuffer(c, col, BufferRef{1, types.InfoOf(t.IndexType).Kind.Size(), 0}, p)
	if err != nil {
		return nil, err
	}
	chunks, err := chunksOf(c, col, p)
	if err != nil {
		return nil, err
	}
	indices, wide, err := RowNumbers(c, Selector{Rows: p.Rows, Indices: c.AsColumn(picked, t.IndexType)})
	if err != nil {
		return nil, err
	}

	for row, index := range indices {
		if chunk := chunks.of(row); wide.IsValid(row) && (index < 0 || index >= int64(bases[chunk+1]-bases[chunk])) {
			return nil, data.Malformed(col.Type, "a row has index %d", index)
		}
	}
	if t.Ordered && len(col.Chunks) > 1 {
		return gatherInOrder(c, col, t, indices, &wide, chunks)
	}

	used := make([]uint64, values.Rows/64+1)
	for row := range indices {
		if wide.IsValid(row) {
			indices[row] += int64(bases[chunks.of(row)])
			used[indices[row]/64] |= 1 << (indices[row] % 64)
		}
	}
	s := MaskOver(c, exec.Bitmap{Bytes: view.Bytes(used)}, exec.Bitmap{}, values.Rows)
	dictionary, err := TakeRows(c, values, SelectedRows(c, &s))
	var codes []int64
	if err == nil && types.IsHashable(t.ValueType) {
		dictionary, codes, err = distinct(c, dictionary)
	}
	if err != nil {
		return nil, err
	}

	before := make([]int, len(used))
	for i := 1; i < len(used); i++ {
		before[i] = before[i-1] + bits.OnesCount64(used[i-1])
	}
	for row, index := range indices {
		if wide.IsValid(row) {
			if indices[row] = int64(before[index/64] + bits.OnesCount64(used[index/64]&(1<<(index%64)-1))); codes != nil {
				indices[row] = codes[indices[row]]
			}
		}
	}
	return Encoded(c, &wide, col.Type, dictionary)
}

// gatherInOrder is gatherAcrossDictionaries for ordered ones, given each selected row's checked index
// into its own chunk's dictionary. The result's dictionary has the values of them all.
func gatherInOrder(c *exec.Context, col *exec.Column, t *arrow.DictionaryType, indices []int64, wide *exec.Output, chunks chunkMap) (arrow.ArrayData, error) {
	if !types.IsHashable(t.ValueType) {
		dictionary, err := commonDictionary(c, col)
		if err != nil {
			return nil, err
		}
		return Encoded(c, wide, col.Type, dictionary)
	}
	order, known := NewOrder(t, nil), make([]entries, len(col.Chunks))
	for i := range col.Chunks {
		var err error
		if known[i], err = order.Learn(c, dictionaryOf(&col.Chunks[i])); err != nil {
			return nil, err
		}
	}
	codes := make([]uint32, len(indices))
	for row, index := range indices {
		if codes[row] = NoCode; wide.IsValid(row) {
			codes[row] = known[chunks.of(row)].codes[index]
		}
	}
	return order.Encode(c, codes, col.Type)
}

// commonDictionary returns the dictionary that those of all chunks equal.
func commonDictionary(c *exec.Context, col *exec.Column) (arrow.ArrayData, error) {
	first, err := c.ArrayOf(dictionaryOf(&col.Chunks[0]), nil)
	for i := 1; i < len(col.Chunks) && err == nil; i++ {
		if dictionaryOf(&col.Chunks[i]) == dictionaryOf(&col.Chunks[i-1]) {
			continue
		}
		var other arrow.Array
		if other, err = c.ArrayOf(dictionaryOf(&col.Chunks[i]), nil); err != nil {
			break
		}
		var equal bool
		if err = data.Recovering(col.Type, func() { equal = array.Equal(first, other) }); err == nil && !equal {
			err = fmt.Errorf("%w: joining different ordered dictionaries of %s", arrow.ErrNotImplemented, first.DataType())
		}
	}
	if err != nil {
		return nil, err
	}
	return first.Data(), nil
}
