package device

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Upload concatenates a host column's chunks in one device array.
func (w *Work) Upload(col *data.Host) (*Array, error) {
	l := newLoaderForOne()
	defer l.Close()
	return l.Upload(w, col)
}

// Upload is Work.Upload for the next load, whose chunks the loader has admitted.
func (l *Loader) Upload(w *Work, col *data.Host) (*Array, error) {
	if w.Fail(CheckType(col.Type)); w.err != nil {
		return nil, w.err
	}
	var values, valid Ptr
	var parts Parts
	defer func() { parts.ReleaseArrays() }()
	switch dictionary, encoded := data.StorageOf(col.Type).(*arrow.DictionaryType); {
	case encoded:
		values, parts.Dictionary = l.uploadEncoded(w, col, dictionary)
	case col.Layout == data.LayoutFixed:
		chunkBytes := make([][]byte, len(col.Chunks))
		for i := range col.Chunks {
			chunkBytes[i] = col.Chunks[i].Values
		}
		values = w.Write(chunkBytes...)
	case col.Layout == data.LayoutBits:
		values = w.Write(concatenateBits(col, func(ch *data.Chunk) data.Bitmap { return ch.Bits }))
	case !IsText(col.Type):
		parts.Children = l.uploadChildren(w, col)
	case ValueWidth(col.Type) == 4:
		values, parts.Text = uploadStrings[int32](w, col)
	default:
		values, parts.Text = uploadStrings[int64](w, col)
	}
	nulls := 0
	if col.Nullable {
		whole := concatenateBits(col, func(ch *data.Chunk) data.Bitmap { return ch.Valid })
		if nulls = col.Rows - bitutil.CountSetBits(whole, 0, col.Rows); nulls > 0 {
			valid = w.Write(whole)
		}
	}
	a, err := w.NewArray(col.Type, col.Rows, values, valid, parts)
	if err == nil {
		a.nulls.Store(int64(nulls))
	}
	return a, err
}

// checkedIndices holds a chunk's indices to its dictionary, so that no device array is malformed.
func checkedIndices(ch *data.Chunk, indexType arrow.DataType) ([]byte, error) {
	width := ValueWidth(indexType)
	indices, err := ch.Buffer(1, width, ch.Rows)
	if err != nil {
		return nil, err
	}
	if data.IsNil(ch.Data.Dictionary()) {
		return nil, data.Malformed(ch.Data.DataType(), "it has no dictionary")
	}
	limit := min(uint64(ch.Data.Dictionary().Len()), uint64(mostIndex(indexType))+1)
	find := map[int]func([]byte, data.Bitmap, uint64) int{1: firstPast[uint8], 2: firstPast[uint16], 4: firstPast[uint32], 8: firstPast[uint64]}[width]
	if row := find(indices, ch.Valid, limit); row >= 0 {
		return nil, data.Malformed(ch.Data.DataType(), "the index of row %d is out of range", ch.Start+row)
	}
	return indices, nil
}

func firstPast[T kernels.Integer](indices []byte, valid data.Bitmap, limit uint64) int {
	for row, index := range view.As[T](indices) {
		if uint64(index) >= limit && valid.IsValid(row) {
			return row
		}
	}
	return -1
}

func (w *Work) uploadDictionary(dtype arrow.DataType, d arrow.ArrayData) *Array {
	var values data.Host
	if values.SetType(dtype); d != nil {
		w.Fail(values.Add(d, 0, d.Len()))
	}
	a, err := w.Upload(&values) // the work keeps the error
	if err == nil && d != nil && bufferBytes(d) <= mostCopiedBytes {
		a.onHost.Store(privateCopy(d))
	}
	return a
}

func (l *Loader) uploadChildren(w *Work, col *data.Host) (children []*Array) {
	for i, field := range data.ChildrenOf(col.Type) {
		var child data.Host
		child.SetType(field.Type)
		w.Fail(child.AddChildren(col, i, ChildRows(col.Type)))
		if a, err := l.child(i).Upload(w, &child); err == nil {
			children = append(children, a)
		}
	}
	return children
}

// uploadStrings checks every offset, since kernels trust them.
func uploadStrings[O kernels.Offset](w *Work, col *data.Host) (offsets, text Ptr) {
	width := ValueWidth(col.Type)
	whole, chunkBytes := make([]O, 1, col.Rows+1), make([][]byte, len(col.Chunks))
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		buffer, err := ch.Buffer(1, width, ch.Rows+1)
		if w.Fail(err); err != nil {
			return Ptr{}, Ptr{}
		}
		own, base := view.As[O](buffer), whole[len(whole)-1]
		first, last := own[0], own[ch.Rows]
		switch {
		case first < 0 || !slices.IsSorted(own) || int64(last) > int64(len(ch.Whole(2))):
			w.Fail(fmt.Errorf("%w: the offsets of an array of %s are out of order, or past its text", arrow.ErrInvalid, col.Type))
		case base+(last-first) < 0:
			w.Fail(fmt.Errorf("%w: the chunks together overflow the offsets of %s; cast to its large form", arrow.ErrInvalid, col.Type))
		}
		if w.err != nil {
			return Ptr{}, Ptr{}
		}
		for _, offset := range own[1:] {
			whole = append(whole, offset-first+base)
		}
		chunkBytes[i] = ch.Whole(2)[first:last]
	}
	return w.Write(view.Bytes(whole)), w.Write(chunkBytes...)
}

// concatenateBits returns one of each chunk's bitmaps as one, from bit 0. An absent one is all set.
func concatenateBits(col *data.Host, of func(*data.Chunk) data.Bitmap) []byte {
	size := kernels.BitmapBytes(col.Rows)
	if len(col.Chunks) == 1 {
		if b := of(&col.Chunks[0]); b.Offset%8 == 0 && len(b.Bytes) > 0 {
			return b.Bytes[b.Offset/8:][:size]
		}
	}
	whole := make([]byte, size)
	for i := range col.Chunks {
		if ch, b := &col.Chunks[i], of(&col.Chunks[i]); len(b.Bytes) == 0 {
			bitutil.SetBitsTo(whole, int64(ch.Start), int64(ch.Rows), true)
		} else {
			bitutil.CopyBitmap(b.Bytes, b.Offset, ch.Rows, whole, ch.Start)
		}
	}
	return whole
}
