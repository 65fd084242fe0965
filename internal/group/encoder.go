package group

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// An Encoder gives each distinct value of one key a code. Numbers, times and
// booleans are widened to 64 bits; any other value is a run of bytes.
type Encoder struct {
	dtype arrow.DataType
	types.Info
	Values Strings
}

// NewEncoder returns an encoder that knows no values.
func NewEncoder(key arrow.DataType) *Encoder {
	return &Encoder{dtype: types.Decoded(key), Info: types.InfoOf(types.Decoded(key))}
}

// Encode stores the codes of rows [start, start+len(codes)), at most a vector, of a column of one chunk.
func (k *Encoder) Encode(c *exec.Context, codes []uint32, col *exec.Column, start int) error {
	defer func(mark int) { c.Used = mark }(c.Used)
	if k.IsWord() {
		k.encodeWords(c, codes, col, start)
		return nil
	}
	keys := view.As[uint64](c.Scratch(8 * len(codes)))
	done, err := shortKeys(keys, col, start)
	if err != nil {
		return err
	}
	k.Values.Find(codes, keys[:done])
	for ; done < len(codes); done += exec.RowsAtOnce {
		rows, err := c.RowBytes(0, col, start+done, start+min(done+exec.RowsAtOnce, len(codes)))
		if err != nil {
			return err
		}
		k.Values.FindStrings(codes[done:], rows, keys)
	}
	return nil
}

// shortKeys is ShortKeys for a string column without nulls. Of any other it does no rows.
func shortKeys(keys []uint64, col *exec.Column, start int) (int, error) {
	if col.Nullable || !arrow.IsBaseBinary(col.Type.ID()) {
		return 0, nil
	}
	ch, selected, width := &col.Chunks[0], exec.Counting[:len(keys)], data.OffsetWidth(col.Type)
	if col.Source != nil {
		ch, selected, start = &col.Source.Chunks[0], col.Selected[start:][:len(keys)], 0
	}
	offsets, err := ch.Buffer(1, width, ch.Rows+1)
	switch {
	case err != nil:
		return 0, err
	case width == 4:
		return ShortKeys(keys, view.As[int32](offsets)[start:], ch.Whole(2), selected), nil
	}
	return ShortKeys(keys, view.As[int64](offsets)[start:], ch.Whole(2), selected), nil
}

func (k *Encoder) encodeWords(c *exec.Context, codes []uint32, col *exec.Column, start int) {
	rows := len(codes)
	words, valid := c.Widened(col, start, start+rows), c.Validity(col, start, start+rows)
	if k.WideKind() == kernels.Float64 {
		floats := words
		words = view.As[uint64](c.Scratch(8 * rows))
		kernels.CanonicalFloats(words, floats)
	}
	if valid == nil || c.CountBits(exec.Bitmap{Bytes: valid}, rows) == rows {
		k.Values.Find(codes, words)
		return
	}
	// Null rows borrow a valid row's value, so that their junk makes no
	if row := kernels.FirstNumber(words, valid); row >= 0 {
		k.Values.Find(codes, view.As[uint64](c.WithoutNulls(view.Bytes(words), valid, rows, 8, types.ScalarBits(words[row]))))
	}
	k.FillNulls(c, codes, valid)
}

// FillNulls gives the null rows their code.
func (k *Encoder) FillNulls(c *exec.Context, codes []uint32, valid []byte) {
	var null [1]uint32
	if k.IsWord() {
		null[0] = k.Values.Null()
	} else {
		k.Values.FindStrings(null[:], [][]byte{nil}, []uint64{0})
	}
	isa.OfWidth(4).Fill.For(c.ISA)(view.Bytes(codes), view.Bytes(codes), valid, types.ScalarBits(null[0]))
}

// EncodeAll returns the codes of a whole column of one chunk, as a column that c owns.
func (k *Encoder) EncodeAll(c *exec.Context, col *exec.Column) (*exec.Column, error) {
	col, err := cast.Decoded(c, col)
	if err != nil {
		return nil, err
	}
	out := c.TemporaryOutput(col.Rows, 4*col.Rows, false)
	for start, codes := 0, view.As[uint32](out.Values); start < col.Rows && err == nil; start += exec.VectorRows {
		err = k.Encode(c, codes[start:min(start+exec.VectorRows, col.Rows)], col, start)
	}
	return c.AsColumn(&out, arrow.PrimitiveTypes.Uint32), err
}

// Merge returns the code here of each of another encoder's.
func (k *Encoder) Merge(other *Encoder) []uint32 {
	if k.IsWord() {
		return k.Values.Merge(&other.Values.Table)
	}
	return k.Values.MergeStrings(&other.Values)
}

// All returns the value of each code, in order, as an array that c owns.
func (k *Encoder) All(c *exec.Context) (arrow.ArrayData, error) {
	codes := make([]uint32, len(k.Values.Keys))
	for i := range codes {
		codes[i] = uint32(i)
	}
	return k.Column(c, codes)
}

// Column returns the values that have these codes, as an array that c owns.
func (k *Encoder) Column(c *exec.Context, codes []uint32) (arrow.ArrayData, error) {
	var value types.ScalarBits
	return c.ArrayOfRows(k.dtype, len(codes), func(i int) ([]byte, error) {
		switch {
		case !k.IsWord():
			return k.Values.Text(codes[i]), nil
		case k.Values.IsNull(codes[i]):
			return nil, nil
		}
		value = k.Narrowed(k.Values.Keys[codes[i]])
		return value.Bytes(), nil
	})
}
