package dispatch

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A keyCoder gives each distinct value of one key a code. Numbers, times and
// booleans are widened to 64 bits; any other value is a run of bytes.
type keyCoder struct {
	dtype arrow.DataType
	typeInfo
	values group.Texts
}

func newKeyCoder(key arrow.DataType) *keyCoder {
	return &keyCoder{dtype: decodedType(key), typeInfo: infoOf(decodedType(key))}
}

// isWord reports a type whose values can be widened.
func (t typeInfo) isWord() bool { return t.hasKind() || t.class == classBoolean }

// wideKind returns the kind of what widened returns.
func (t typeInfo) wideKind() kernels.Kind {
	if t.class == classBoolean {
		return kernels.Uint64
	}
	return widest(t.kind)
}

// widened returns rows [start, end), at most a frame, of a column that hasKind or is boolean.
func (c *call) widened(col *column, start, end int) []uint64 {
	rows, kind := end-start, col.wideKind()
	if col.Width == 8 {
		return view.As[uint64](c.values(col, start, end))
	}
	dst := c.scratch(8 * rows)
	if col.class == classBoolean {
		kernelsOfWidth(8).fill.pick(c)(dst, c.repeated(1, 8), c.bits(col, start, end), 0)
	} else {
		byKind[col.kind].cast[kind][0].pick(c)(dst, c.values(col, start, end), rows)
	}
	return view.As[uint64](dst)
}

// narrowed is the inverse of widened for one value, in its first bytes.
func (t typeInfo) narrowed(wide uint64) cell {
	if t.hasKind() && t.kind == kernels.Float32 {
		return pack(float32(math.Float64frombits(wide)))
	}
	return cell(wide)
}

// code stores the codes of rows [start, start+len(codes)), at most a frame, of a column of one chunk.
func (k *keyCoder) code(c *call, codes []uint32, col *column, start int) error {
	defer func(mark int) { c.used = mark }(c.used)
	if k.isWord() {
		k.codeWords(c, codes, col, start)
		return nil
	}
	keys := view.As[uint64](c.scratch(8 * len(codes)))
	done, err := shortKeys(keys, col, start)
	if err != nil {
		return err
	}
	k.values.Find(codes, keys[:done])
	for ; done < len(codes); done += rowsAtOnce {
		rows, err := c.rowBytes(0, col, start+done, start+min(done+rowsAtOnce, len(codes)))
		if err != nil {
			return err
		}
		k.values.FindTexts(codes[done:], rows, keys)
	}
	return nil
}

// shortKeys is group.ShortKeys for a string column without nulls. Of any other it does no rows.
func shortKeys(keys []uint64, col *column, start int) (int, error) {
	if col.Nullable || !arrow.IsBaseBinary(col.Type.ID()) {
		return 0, nil
	}
	ch, picks, width := &col.Chunks[0], counting[:len(keys)], data.OffsetWidth(col.Type)
	if col.source != nil {
		ch, picks, start = &col.source.Chunks[0], col.picks[start:][:len(keys)], 0
	}
	offsets, err := ch.Buffer(1, width, ch.Rows+1)
	switch {
	case err != nil:
		return 0, err
	case width == 4:
		return group.ShortKeys(keys, view.As[int32](offsets)[start:], ch.Whole(2), picks), nil
	}
	return group.ShortKeys(keys, view.As[int64](offsets)[start:], ch.Whole(2), picks), nil
}

func (k *keyCoder) codeWords(c *call, codes []uint32, col *column, start int) {
	rows := len(codes)
	words, valid := c.widened(col, start, start+rows), c.validity(col, start, start+rows)
	if k.wideKind() == kernels.Float64 {
		floats := words
		words = view.As[uint64](c.scratch(8 * rows))
		kernels.CanonicalFloats(words, floats)
	}
	if valid == nil || c.countBits(Bitmap{Bytes: valid}, rows) == rows {
		k.values.Find(codes, words)
		return
	}
	// Null rows borrow a valid row's value, so that their junk makes no group.
	if row := kernels.FirstNumber(words, valid); row >= 0 {
		k.values.Find(codes, view.As[uint64](c.withoutNulls(view.Bytes(words), valid, rows, 8, cell(words[row]))))
	}
	k.fillNulls(c, codes, valid)
}

// fillNulls gives the null rows their code.
func (k *keyCoder) fillNulls(c *call, codes []uint32, valid []byte) {
	var null [1]uint32
	if k.isWord() {
		null[0] = k.values.Null()
	} else {
		k.values.FindTexts(null[:], [][]byte{nil}, []uint64{0})
	}
	kernelsOfWidth(4).fill.pick(c)(view.Bytes(codes), view.Bytes(codes), valid, cell(null[0]))
}

// codeAll returns the codes of a whole column of one chunk, as a column that c owns.
func (k *keyCoder) codeAll(c *call, col *column) (*column, error) {
	col, err := c.decoded(col)
	if err != nil {
		return nil, err
	}
	out := c.temporaryOutput(col.Rows, 4*col.Rows, false)
	for start, codes := 0, view.As[uint32](out.values); start < col.Rows && err == nil; start += frameRows {
		err = k.code(c, codes[start:min(start+frameRows, col.Rows)], col, start)
	}
	return c.asColumn(&out, arrow.PrimitiveTypes.Uint32), err
}

// absorb returns the code here of each of another coder's.
func (k *keyCoder) absorb(other *keyCoder) []uint32 {
	if k.isWord() {
		return k.values.Absorb(&other.values.Table)
	}
	return k.values.AbsorbTexts(&other.values)
}

// column returns the values that have these codes, as an array that c owns.
func (k *keyCoder) column(c *call, codes []uint32) (data.Column, error) {
	var value cell
	return c.arrayOfRows(k.dtype, len(codes), func(i int) ([]byte, error) {
		switch {
		case !k.isWord():
			return k.values.Text(codes[i]), nil
		case k.values.IsNull(codes[i]):
			return nil, nil
		}
		value = k.narrowed(k.values.Keys[codes[i]])
		return value.bytes(), nil
	})
}

// codesOf returns the vector of a key's codes, which has no nulls.
func (w *Worker) codesOf(n *program.Node, k *keyCoder) *vector {
	plain, codes := w.decoded(n), arrow.PrimitiveTypes.Uint32
	byRow := w.newVector(n, codes, func(v *vector) error {
		dst, _ := w.room(v, false)
		return k.code(w.c, view.As[uint32](dst), &plain.column, 0)
	}, plain)
	if !isPlainDictionary(n.Type) {
		return byRow
	}
	byValue := w.overDictionary(n, byRow, k.codeAll)
	return w.newVector(n, codes, func(v *vector) error {
		values := byValue.Chunks[0].Values
		if valid := w.c.validity(&byValue.column, 0, w.rows); valid != nil {
			k.fillNulls(w.c, view.As[uint32](values), valid)
		}
		v.set(w.rows, values, nil)
		return nil
	}, byValue)
}
