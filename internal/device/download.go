package device

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// mostSpareText is the most text that comes down unseen, in the hope of sparing a wait
// for its offsets. The bus moves about that much during a wait.
const mostSpareText = 64 << 10

// Download copies an array to host memory from mem.
func (w *Work) Download(a *Array, mem memory.Allocator) (arrow.Array, error) {
	results, err := w.DownloadAll([]*Array{a}, mem)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// DownloadAll is Download for several arrays, with one wait. A second is needed only for text
// whose size the offsets must tell: a slice of a long array, or another library's memory.
func (w *Work) DownloadAll(arrays []*Array, mem memory.Allocator) ([]arrow.Array, error) {
	if w.err != nil {
		return nil, w.err
	}
	d := download{mem: mem}
	defer data.ReleaseAll(&d.buffers)
	arrivals := make([]*arrival, len(arrays))
	for i, a := range arrays {
		arrivals[i] = d.expect(a)
	}
	for len(d.readings) > 0 {
		readings, steps := d.readings, d.steps
		d.readings, d.steps = nil, nil
		if w.ReadAll(readings...); w.err != nil {
			return nil, w.err
		}
		for _, step := range steps {
			step()
		}
	}
	results := make([]arrow.Array, len(arrays))
	for i, a := range arrivals {
		whole := a.data()
		results[i] = array.MakeFromData(whole)
		whole.Release()
	}
	return results, nil
}

// DownloadAll copies arrays of one device to the context's allocator, as a Work of its own.
func DownloadAll(ctx context.Context, arrays []*Array) ([]arrow.Array, error) {
	for _, a := range arrays {
		if err := a.Check(); err != nil {
			return nil, err
		}
	}
	if len(arrays) == 0 {
		return nil, nil
	}
	return Do(ctx, arrays[0].device, func(w *Work) ([]arrow.Array, error) { return w.DownloadAll(arrays, exec.GetAllocator(ctx)) })
}

// A download collects what the next wait is to read, and the steps that follow it.
type download struct {
	mem      memory.Allocator
	buffers  []*memory.Buffer
	readings []Reading
	steps    []func()
}

// An arrival is the host's buffers for an array.
type arrival struct {
	source     *Array
	buffers    []*memory.Buffer
	children   []*arrival
	dictionary *arrival
}

func (d *download) expect(a *Array) *arrival {
	to := &arrival{source: a, buffers: []*memory.Buffer{nil}}
	switch layout, _ := data.LayoutOf(a.dtype); {
	case layout == data.LayoutBits:
		to.buffers = append(to.buffers, d.readBits(a.Bits(), a.rows))
	case layout == data.LayoutFixed || a.parts.Dictionary != nil:
		to.buffers = append(to.buffers, d.read(a.Values(), a.rows*ValueWidth(a.dtype)))
	case !IsText(a.dtype):
	case ValueWidth(a.dtype) == 4:
		readStrings[int32](d, to)
	default:
		readStrings[int64](d, to)
	}
	if valid := a.Validity(); valid != (Bits{}) {
		to.buffers[0] = d.readBits(valid, a.rows)
	}
	for _, child := range a.parts.Children {
		to.children = append(to.children, d.expect(child))
	}
	if a.parts.Dictionary != nil {
		to.dictionary = d.expect(a.parts.Dictionary)
	}
	return to
}

func (a *arrival) data() *array.Data {
	rows, nulls := a.source.rows, 0
	if valid := a.buffers[0]; valid != nil {
		if nulls = rows - bitutil.CountSetBits(valid.Bytes(), 0, rows); nulls == 0 {
			a.buffers[0] = nil
		}
	}
	children := make([]arrow.ArrayData, len(a.children))
	for i, child := range a.children {
		children[i] = child.data()
		defer children[i].Release()
	}
	whole := array.NewData(a.source.dtype, rows, a.buffers, children, nulls, 0)
	if a.dictionary != nil {
		dictionary := a.dictionary.data()
		defer dictionary.Release()
		whole.SetDictionary(dictionary)
	}
	return whole
}

func (d *download) newBuffer(size int) *memory.Buffer {
	buffer := pool.NewPaddedBuffer(d.mem, size)
	d.buffers = append(d.buffers, buffer)
	return buffer
}

func (d *download) read(src Ptr, size int) *memory.Buffer {
	buffer := d.newBuffer(size)
	d.readings = append(d.readings, Reading{buffer.Bytes(), src})
	return buffer
}

func (d *download) readBits(b Bits, rows int) *memory.Buffer {
	buffer, shift := d.newBuffer(kernels.BitmapBytes(rows)), b.Offset%8
	if rows == 0 {
		return buffer
	}
	unshifted := buffer.Bytes()
	if shift != 0 {
		unshifted = make([]byte, kernels.BitmapBytes(shift+rows))
	}
	d.readings = append(d.readings, Reading{unshifted, b.Ptr.Plus(b.Offset / 8)})
	d.steps = append(d.steps, func() {
		if shift != 0 {
			kernels.ShiftBits(buffer.Bytes(), unshifted, shift)
		}
		kernels.ClearTrailingBits(buffer.Bytes(), rows)
	})
	return buffer
}

// readStrings gives an arrival its offsets, from zero, and only the bytes of its own rows.
func readStrings[O kernels.Offset](d *download, to *arrival) {
	a, text := to.source, to.source.parts.Text
	to.buffers = append(to.buffers, d.read(a.Values(), (a.rows+1)*ValueWidth(a.dtype)), nil)
	isWhole := a.values.length() == to.buffers[1].Len()
	if size := text.buffer.length(); size > 0 && (isWhole || size <= mostSpareText) {
		to.buffers[2] = d.read(text, size)
	}
	d.steps = append(d.steps, func() {
		offsets := view.As[O](to.buffers[1].Bytes())
		first := offsets[0]
		for i := range offsets {
			offsets[i] -= first
		}
		switch size, all := int(offsets[a.rows]), to.buffers[2]; {
		case all == nil:
			to.buffers[2] = d.read(text.Plus(int(first)), size)
		case isWhole: // only padding follows the rows
			all.ResizeNoShrink(size)
		default:
			to.buffers[2] = d.newBuffer(size)
			copy(to.buffers[2].Bytes(), all.Bytes()[first:])
		}
	})
}
