package scan

import (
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
	var checked arrow.ArrayData = d
	retype := func(dtype arrow.DataType, buffers []*memory.Buffer) {
		checked = array.NewData(dtype, d.Len(), buffers, nil, d.NullN(), d.Offset())
	}
	switch t := d.DataType().(type) {
	case *arrow.StringType:
		if isText[int32](d) {
			retype(arrow.FixedWidthTypes.Boolean, d.Buffers()[:2]) // which leaves the null count
		}
	case *arrow.LargeStringType:
		if isText[int64](d) {
			retype(arrow.FixedWidthTypes.Boolean, d.Buffers()[:2])
		}
	case *arrow.DictionaryType: // whose values were checked when they came
		retype(&arrow.DictionaryType{IndexType: t.IndexType, ValueType: arrow.Null}, d.Buffers())
		checked.(*array.Data).SetDictionary(array.NewNull(d.Dictionary().Len()).Data())
	}
	if checked != d {
		defer checked.Release()
	}
	values := array.MakeFromData(checked)
	defer values.Release()
	if err := array.ValidateFull(values); err != nil {
		return Invalid("%.300v", err)
	}
	return nil
}

// isText reports offsets in order, each at the start of a character of valid UTF-8.
func isText[O kernels.Offset](d *array.Data) bool {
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
