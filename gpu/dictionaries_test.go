package gpu_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/device"
)

func texts(values ...string) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

func TestADictionaryComesDownAtMostOnce(t *testing.T) {
	f := newFixture(t)
	for waits, word := range map[bool]string{false: "short", true: strings.Repeat("long", 5<<20)} {
		given := texts("skipped", word, "b")
		dtype := &arrow.DictionaryType{IndexType: int64Type, ValueType: given.DataType()}
		dictionary := (*device.Array)(f.upload(array.NewDictionaryArray(dtype, counting(2, 0), array.NewSlice(given, 1, 3)))).Parts().Dictionary
		clear(given.Data().Buffers()[2].Bytes()) // the caller's memory is its own again

		w := device.Begin(f.ctx, nil)
		for call := range 2 {
			var values arrow.Array
			cost := f.during(func() { values = w.OnHost(dictionary) })
			if !array.Equal(values, texts(word, "b")) || (cost.Waits > 0) != (waits && call == 0) {
				t.Errorf("call %d on %d bytes gave %.40v for %+v", call, len(word), values.String(), cost)
			}
			values.Release()
		}
		if w.Fail(arrow.ErrInvalid); w.OnHost(dictionary) != nil {
			t.Error("failed work gave values")
		}
		w.End()
	}
}
