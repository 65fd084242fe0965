package scan

import (
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Validate checks all that reading an array relies on. arrow-go does that, except where
// it would take longer than most pipelines.
func Validate(d *array.Data) error {
	var host data.Host
	host.SetType(d.DataType())
	if err := host.Add(d, 0, d.Len()); err != nil {
		return err
	}
	dtype, buffers, dictionary := d.DataType(), d.Buffers(), d.Dictionary()
	if t, ok := dtype.(*arrow.DictionaryType); ok { // whose values have been checked by themselves
		dtype, dictionary = &arrow.DictionaryType{IndexType: t.IndexType, ValueType: arrow.Null}, array.NewNull(dictionary.Len()).Data()
	} else if dtype.ID() == arrow.STRING && isUTF8[int32](d) || dtype.ID() == arrow.LARGE_STRING && isUTF8[int64](d) {
		dtype, buffers = arrow.FixedWidthTypes.Boolean, buffers[:2] // which leaves the null count to check
	}
	if err := array.ValidateFull(array.MakeFromData(borrowed(d, dtype, buffers, dictionary))); err != nil {
		return data.Invalid("%.300v", err)
	}
	return nil
}

// borrowed returns data that holds no reference to the memory that it describes. arrow-go
// panics on some damage after it has taken one, which would keep a file mapped for good.
func borrowed(d arrow.ArrayData, dtype arrow.DataType, buffers []*memory.Buffer, dictionary arrow.ArrayData) *array.Data {
	whole := func(d arrow.ArrayData) arrow.ArrayData { return borrowed(d, d.DataType(), d.Buffers(), d.Dictionary()) }
	buffers, children := slices.Clone(buffers), slices.Clone(d.Children())
	for i, buffer := range buffers {
		if buffer != nil {
			buffers[i] = memory.NewBufferBytes(buffer.Bytes()[:buffer.Len():buffer.Len()])
		}
	}
	for i, child := range children {
		children[i] = whole(child)
	}
	copied := array.NewData(dtype, d.Len(), buffers, children, d.NullN(), d.Offset())
	if !data.IsNil(dictionary) {
		copied.SetDictionary(whole(dictionary))
	}
	return copied
}

// isUTF8 reports offsets in order, each at the start of a character of valid UTF-8.
func isUTF8[O kernels.Offset](d *array.Data) bool {
	if d.Offset() != 0 || d.Buffers()[1] == nil || d.Buffers()[2] == nil {
		return false
	}
	offsets, text := view.As[O](d.Buffers()[1].Bytes()), d.Buffers()[2].Bytes()
	if len(offsets) <= d.Len() {
		return false
	}
	last := O(0)
	for _, offset := range offsets[:d.Len()+1] {
		if offset < last || int64(offset) < int64(len(text)) && !utf8.RuneStart(text[offset]) {
			return false
		}
		last = offset
	}
	return int64(last) <= int64(len(text)) && utf8.Valid(text[offsets[0]:last])
}
