package device

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
)

// mostCopiedBytes bounds the dictionaries that an upload also keeps on the host. Beside
// a larger one's transfer, a wait costs little.
const mostCopiedBytes = 16 << 20

// goHeap is memory that the collector frees, whatever build tags make of Arrow's default.
var goHeap = memory.NewGoAllocator()

// OnHost returns a dictionary's values in memory that the collector frees, so the result
// needs no release; or nil if the work has failed. Unless its upload kept a copy, the
// first call for a dictionary downloads it.
func (w *Work) OnHost(dictionary *Array) arrow.Array {
	if w.err != nil {
		return nil
	}
	if dictionary.onHost.Load() == nil {
		downloaded, err := w.Download(dictionary, goHeap)
		if err != nil {
			return nil
		}
		dictionary.onHost.Store(downloaded.Data().(*array.Data))
	}
	values, err := data.ArrayOf(dictionary.onHost.Load())
	w.Fail(err)
	return values
}

// bufferBytes returns the size of every buffer in d, at any depth.
func bufferBytes(d arrow.ArrayData) (size int) {
	if data.IsNil(d) {
		return 0
	}
	for _, buffer := range d.Buffers() {
		if buffer != nil {
			size += buffer.Len()
		}
	}
	for _, child := range d.Children() {
		size += bufferBytes(child)
	}
	return size + bufferBytes(d.Dictionary())
}

// privateCopy copies uploaded data to the Go heap. It counts the nulls, since an array
// that did so later would write to data that goroutines share.
func privateCopy(d arrow.ArrayData) *array.Data {
	buffers := make([]*memory.Buffer, len(d.Buffers()))
	for i, buffer := range d.Buffers() {
		if buffer != nil {
			buffers[i] = memory.NewBufferBytes(goHeap.Allocate(buffer.Len()))
			copy(buffers[i].Bytes(), buffer.Bytes())
		}
	}
	var children []arrow.ArrayData
	for _, child := range d.Children() {
		if !data.IsNil(child) {
			children = append(children, privateCopy(child))
		}
	}
	nulls := 0
	if d.NullN() != 0 && len(buffers) > 0 && buffers[0] != nil {
		if valid := (data.Bitmap{Bytes: buffers[0].Bytes(), Offset: d.Offset()}); valid.Covers(d.Len()) {
			nulls = d.Len() - bitutil.CountSetBits(valid.Bytes, valid.Offset, d.Len())
		}
	}
	own := array.NewData(d.DataType(), d.Len(), buffers, children, nulls, d.Offset())
	if !data.IsNil(d.Dictionary()) {
		own.SetDictionary(privateCopy(d.Dictionary()))
	}
	return own
}
