package device

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A Loader uploads one column in a series of loads. It gives the chunks of a load one
// dictionary at each place in the type that has one, and a load that brings no new value
// shares the last one's device array. It is not safe for concurrent use.
type Loader struct {
	mostBytes int  // of the dictionaries that wait for a load, and of their union
	isSeries  bool // a chunk that is refused can go in the next load
	children  []*Loader

	// The load's dictionary is the given one until another differs. Then it is a union that starts with those values.
	given    arrow.ArrayData
	union    *union
	resident *Array // as of the last load

	// admitted retains the dictionaries of the load's chunks. It has each one's new indices, or nil if they stay.
	admitted      map[arrow.ArrayData][]int
	admittedBytes int
}

// NewLoader returns a loader for loads of about that many bytes. The caller closes it.
func NewLoader(loadBytes int) *Loader { return &Loader{mostBytes: loadBytes / 8, isSeries: true} }

func newLoaderForOne() *Loader { return &Loader{mostBytes: math.MaxInt} }

// Close releases the dictionaries that the loader keeps.
func (l *Loader) Close() {
	l.endLoad()
	l.adopt(nil)
	for _, child := range l.children {
		child.Close()
	}
}

func (l *Loader) child(i int) *Loader {
	for len(l.children) <= i {
		l.children = append(l.children, &Loader{mostBytes: l.mostBytes, isSeries: l.isSeries})
	}
	return l.children[i]
}

// Admit reports whether a chunk can join those admitted since the last load. It is
// always true of the first.
func (l *Loader) Admit(chunk arrow.ArrayData) bool {
	if data.IsNil(chunk) {
		return true // and the upload says what is missing
	}
	if dtype, ok := data.StorageOf(chunk.DataType()).(*arrow.DictionaryType); ok {
		return data.IsNil(chunk.Dictionary()) || l.admit(dtype, chunk.Dictionary())
	}
	for i, child := range chunk.Children() {
		if !l.child(i).Admit(child) {
			return false
		}
	}
	return true
}

func (l *Loader) admit(dtype *arrow.DictionaryType, d arrow.ArrayData) (ok bool) {
	if _, ok = l.admitted[d]; ok {
		return true
	}
	isFirst, size := len(l.admitted) == 0, bufferBytes(d)+8*d.Len()
	if !isFirst && size > l.mostBytes-l.admittedBytes {
		return false
	}
	var codes []int
	// A malformed dictionary is refused. So it starts a load, whose upload reports it.
	_ = data.Recovering(dtype, func() { codes, ok = l.join(dtype, d, isFirst) })
	if !ok && !isFirst {
		return false
	} else if !ok {
		l.adopt(d)
	}
	if isFirst {
		l.admitted = map[arrow.ArrayData][]int{}
	}
	d.Retain()
	l.admitted[d], l.admittedBytes = codes, l.admittedBytes+size
	return true
}

// join makes the load's dictionary hold d's values, if it can, and returns where they are.
func (l *Loader) join(dtype *arrow.DictionaryType, d arrow.ArrayData, isFirst bool) (codes []int, ok bool) {
	values := dtype.ValueType
	switch {
	case d == l.given:
		return nil, true
	case l.given == nil:
		return nil, false
	case l.isSeries && !hasEntries(values):
		return nil, false // Arrow's comparison of these would take a negative zero for a positive one
	case d.Len() == l.given.Len() && startAlike(values, l.given, d):
		return nil, true
	case !l.isSeries && l.union == nil && startAlike(values, l.given, d):
		if d.Len() > l.given.Len() {
			l.adopt(d)
		}
		return nil, true
	case dtype.Ordered || !hasEntries(values):
		return nil, false
	case l.union == nil:
		if bufferBytes(l.given)+entryBytes*l.given.Len() > l.mostBytes {
			return nil, false
		}
		l.union = newUnion(values, l.given)
	}
	mostBytes := l.mostBytes
	if isFirst {
		mostBytes = 0 // rather than grow what the last load left, start again
	}
	return l.union.add(d, mostIndex(dtype.IndexType), mostBytes)
}

// adopt replaces the load's dictionary by d, which may be nil.
func (l *Loader) adopt(d arrow.ArrayData) {
	if d != nil {
		d.Retain()
	}
	if l.given != nil {
		l.given.Release()
	}
	l.given, l.union = d, nil
	l.keep(nil)
}

func (l *Loader) keep(resident *Array) {
	if l.resident != nil {
		l.resident.Release()
	}
	l.resident = resident
}

func (l *Loader) endLoad() {
	for d := range l.admitted {
		d.Release()
	}
	l.admitted, l.admittedBytes = nil, 0
}

// uploadEncoded returns a dictionary column's indices, and a new reference to its dictionary.
func (l *Loader) uploadEncoded(w *Work, col *data.Host, dtype *arrow.DictionaryType) (indices Ptr, dictionary *Array) {
	defer l.endLoad()
	if len(col.Chunks) == 0 {
		return Ptr{}, w.uploadDictionary(dtype.ValueType, col.Dictionary)
	}
	chunkBytes := make([][]byte, len(col.Chunks))
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		own, err := checkedIndices(ch, dtype.IndexType)
		if err == nil && !l.admit(dtype, ch.Data.Dictionary()) {
			err = fmt.Errorf("%w: joining the dictionaries of %s: %s", arrow.ErrInvalid, col.Type, whyRefused(dtype))
		}
		if w.Fail(err); err != nil {
			return Ptr{}, nil
		}
		chunkBytes[i] = renumber(own, ValueWidth(dtype), l.admitted[ch.Data.Dictionary()])
	}
	if l.resident == nil || l.union != nil && len(l.union.entries) > l.resident.Len() {
		values := l.given
		if l.union != nil {
			values = l.union.data()
		}
		l.keep(w.uploadDictionary(dtype.ValueType, values))
	}
	if l.resident != nil {
		l.resident.Retain()
	}
	return w.Write(chunkBytes...), l.resident
}

func whyRefused(dtype *arrow.DictionaryType) string {
	switch {
	case dtype.Ordered:
		return "they differ, and would lose their order; a Take of every row gives one dictionary that keeps it"
	case !hasEntries(dtype.ValueType):
		return "they differ, and their values are nested; a Take of every row gives one dictionary"
	}
	return "one is malformed, or together they have more values than the indices can number"
}

// renumber returns indices into a union, or the same ones if codes changes none.
func renumber(indices []byte, width int, codes []int) []byte {
	for index, code := range codes {
		if code != index {
			return map[int]func([]byte, []int) []byte{1: lookUp[uint8], 2: lookUp[uint16], 4: lookUp[uint32], 8: lookUp[uint64]}[width](indices, codes)
		}
	}
	return indices
}

// lookUp gives zero for an index out of range, which only a null has.
func lookUp[T kernels.Integer](indices []byte, codes []int) []byte {
	own := view.As[T](indices)
	renumbered := make([]T, len(own))
	for row, index := range own {
		if uint64(index) < uint64(len(codes)) {
			renumbered[row] = T(codes[index])
		}
	}
	return view.Bytes(renumbered)
}
