package device

import (
	"bytes"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A union is the values of several dictionaries, each once, in the order in which they came.
// Values are the same only if their bytes are, so zeros keep their signs and NaNs their payloads.
type union struct {
	dtype   arrow.DataType
	entries []entry
	codes   map[entry]int
	bytes   int // about what it takes on the host
}

type entry struct {
	value  string
	isNull bool
}

// An entryReader returns a dictionary's value at a row. It panics if the data is malformed.
type entryReader func(row int) (value []byte, isNull bool)

// hasEntries reports a type whose values are each a string of bytes.
func hasEntries(dtype arrow.DataType) bool {
	return IsFlat(dtype) || IsText(dtype)
}

func entriesOf(dtype arrow.DataType, d arrow.ArrayData) entryReader {
	var col data.Host
	col.SetType(dtype)
	if err := col.Add(d, 0, d.Len()); err != nil {
		panic(err)
	}
	width, isText := ValueWidth(dtype), IsText(dtype)
	return func(row int) ([]byte, bool) {
		switch ch := &col.Chunks[0]; {
		case !ch.Valid.IsValid(row):
			return nil, true
		case col.Layout == data.LayoutBits:
			return truthBytes[ch.Bits.IsValid(row)], false
		case !isText:
			return ch.Values[row*width:][:width], false
		case width == 4:
			return textAt[int32](ch, row), false
		default:
			return textAt[int64](ch, row), false
		}
	}
}

var truthBytes = map[bool][]byte{false: {0}, true: {1}}

func textAt[O kernels.Offset](ch *data.Chunk, row int) []byte {
	offsets, text := view.As[O](ch.Whole(1))[ch.Offset+row:], ch.Whole(2)
	return text[offsets[0]:offsets[1]:len(text)]
}

// startAlike reports that the shorter of two dictionaries is the start of the other.
func startAlike(dtype arrow.DataType, a, b arrow.ArrayData) bool {
	rows := min(a.Len(), b.Len())
	if !hasEntries(dtype) {
		left, right := array.MakeFromData(a), array.MakeFromData(b)
		defer left.Release()
		defer right.Release()
		return array.SliceEqual(left, 0, int64(rows), right, 0, int64(rows))
	}
	left, right := entriesOf(dtype, a), entriesOf(dtype, b)
	for row := range rows {
		x, xIsNull := left(row)
		if y, yIsNull := right(row); xIsNull != yIsNull || !bytes.Equal(x, y) {
			return false
		}
	}
	return true
}

// newUnion starts with a dictionary's values, repeated ones too, so that its indices stay right.
func newUnion(dtype arrow.DataType, first arrow.ArrayData) *union {
	u, at := &union{dtype: dtype, codes: make(map[entry]int, first.Len())}, entriesOf(dtype, first)
	for row := range first.Len() {
		u.append(at(row))
	}
	return u
}

// entryBytes is about what the list and the map take for a value, besides its bytes.
const entryBytes = 80

func (u *union) append(value []byte, isNull bool) {
	e := entry{string(value), isNull}
	if _, isRepeat := u.codes[e]; !isRepeat {
		u.codes[e] = len(u.entries)
	}
	u.entries, u.bytes = append(u.entries, e), u.bytes+entryBytes+len(value)
}

// add returns where each value of a dictionary is in the union. It gives up, having perhaps
// added some, if that would take an index above mostIndex, or more than mostBytes.
func (u *union) add(d arrow.ArrayData, mostIndex, mostBytes int) (codes []int, ok bool) {
	codes, at := make([]int, d.Len()), entriesOf(u.dtype, d)
	for row := range codes {
		value, isNull := at(row)
		code, isKnown := u.codes[entry{string(value), isNull}]
		if !isKnown {
			code = len(u.entries)
		}
		if code > mostIndex || !isKnown && u.bytes+entryBytes+len(value) > mostBytes {
			return nil, false
		}
		if codes[row] = code; !isKnown {
			u.append(value, isNull)
		}
	}
	return codes, true
}

// mostIndex returns the greatest value of an index type that an int holds.
func mostIndex(indexType arrow.DataType) int {
	bits := 8 * ValueWidth(indexType)
	if arrow.IsSignedInteger(indexType.ID()) {
		bits--
	}
	return int(min(uint64(math.MaxUint64)>>(64-bits), math.MaxInt))
}

// data returns the values as a dictionary. If they overflow its offsets, its upload says so.
func (u *union) data() arrow.ArrayData {
	layout, width := data.LayoutOf(u.dtype)
	valid, nulls := make([]byte, kernels.BitmapBytes(len(u.entries))), 0
	var values []byte
	if layout == data.LayoutBits {
		values = make([]byte, len(valid))
	}
	for row, e := range u.entries {
		switch bitutil.SetBitTo(valid, row, !e.isNull); {
		case e.isNull:
			values, nulls = append(values, make([]byte, width)...), nulls+1
		case layout == data.LayoutBits:
			bitutil.SetBitTo(values, row, e.value[0] != 0)
		default:
			values = append(values, e.value...)
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid)}
	if IsText(u.dtype) {
		offsets := map[int]func([]entry) []byte{4: offsetsOf[int32], 8: offsetsOf[int64]}[ValueWidth(u.dtype)](u.entries)
		buffers = append(buffers, memory.NewBufferBytes(offsets))
	}
	return array.NewData(u.dtype, len(u.entries), append(buffers, memory.NewBufferBytes(values)), nil, nulls, 0)
}

func offsetsOf[O kernels.Offset](entries []entry) []byte {
	offsets := make([]O, len(entries)+1)
	for row, e := range entries {
		offsets[row+1] = offsets[row] + O(len(e.value))
	}
	return view.Bytes(offsets)
}
