package device

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Download copies an array to host memory from mem.
func (w *Work) Download(a *Array, mem memory.Allocator) (arrow.Array, error) {
	d := w.download(a, mem)
	defer d.Release()
	if w.err != nil {
		return nil, w.err
	}
	return array.MakeFromData(d), nil
}

// download returns data to release even if the work has failed.
func (w *Work) download(a *Array, mem memory.Allocator) *array.Data {
	buffers, nulls := []*memory.Buffer{nil}, 0
	switch layout, _ := data.LayoutOf(a.dtype); {
	case w.err != nil:
		return array.NewData(arrow.Null, 0, nil, nil, 0, 0)
	case layout == data.LayoutBits:
		buffers = append(buffers, w.readBits(a.Bits(), a.rows, mem))
	case layout == data.LayoutFixed || a.parts.Dictionary != nil:
		buffers = append(buffers, w.readBuffer(a.Values(), a.rows*ValueWidth(a.dtype), mem))
	case !IsText(a.dtype):
	case ValueWidth(a.dtype) == 4:
		buffers = append(buffers, readStrings[int32](w, a, mem)...)
	default:
		buffers = append(buffers, readStrings[int64](w, a, mem)...)
	}
	for _, buffer := range buffers[1:] {
		defer buffer.Release()
	}
	if valid := a.Validity(); valid != (Bits{}) {
		bitmap := w.readBits(valid, a.rows, mem)
		defer bitmap.Release()
		if nulls = a.rows - bitutil.CountSetBits(bitmap.Bytes(), 0, a.rows); nulls > 0 {
			buffers[0] = bitmap
		}
	}
	var children []arrow.ArrayData
	for _, child := range a.parts.Children {
		d := w.download(child, mem)
		defer d.Release()
		children = append(children, d)
	}
	d := array.NewData(a.dtype, a.rows, buffers, children, nulls, 0)
	if a.parts.Dictionary != nil {
		dictionary := w.download(a.parts.Dictionary, mem)
		defer dictionary.Release()
		d.SetDictionary(dictionary)
	}
	return d
}

func (w *Work) readBuffer(src Ptr, size int, mem memory.Allocator) *memory.Buffer {
	buffer := pool.NewPaddedBuffer(mem, size)
	w.Read(buffer.Bytes(), src)
	return buffer
}

// readStrings returns the offsets, from zero, and only the bytes of the array's own rows.
func readStrings[O kernels.Offset](w *Work, a *Array, mem memory.Allocator) []*memory.Buffer {
	buffer := w.readBuffer(a.Values(), (a.rows+1)*ValueWidth(a.dtype), mem)
	offsets := view.As[O](buffer.Bytes())
	if w.err != nil {
		clear(offsets)
	}
	first := offsets[0]
	for i := range offsets {
		offsets[i] -= first
	}
	return []*memory.Buffer{buffer, w.readBuffer(a.parts.Text.Plus(int(first)), int(offsets[a.rows]), mem)}
}

func (w *Work) readBits(b Bits, rows int, mem memory.Allocator) *memory.Buffer {
	buffer := pool.NewPaddedBuffer(mem, kernels.BitmapBytes(rows))
	dst, src, shift := buffer.Bytes(), b.Ptr.Plus(b.Offset/8), b.Offset%8
	if shift == 0 || rows == 0 {
		w.Read(dst, src)
	} else {
		unshifted := make([]byte, kernels.BitmapBytes(shift+rows))
		w.Read(unshifted, src)
		kernels.ShiftBits(dst, unshifted, shift)
	}
	kernels.ClearTrailingBits(dst, rows)
	return buffer
}
