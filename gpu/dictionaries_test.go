package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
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

func TestUploadJoinsDictionariesByTheirBytes(t *testing.T) {
	f := newFixture(t)
	chunksOf := func(values arrow.DataType, dictionaries ...string) *arrow.Chunked {
		dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: values}
		var chunks []arrow.Array
		for _, dictionary := range dictionaries {
			indices := sample.FromJSON(dtype.IndexType, "[1, null, 0]")
			indices.Data().Buffers()[1].Bytes()[1] = 99 // under the null
			chunks = append(chunks, array.NewDictionaryArray(dtype, indices, sample.FromJSON(values, dictionary)))
		}
		return arrow.NewChunked(dtype, chunks)
	}
	pairs := arrow.FixedSizeListOf(2, int32Type)
	for _, c := range []struct {
		chunks              *arrow.Chunked
		dictionary, indices string
	}{
		{chunksOf(arrow.BinaryTypes.String, `["a", "a"]`, `["", null]`, `[null, "a"]`), `["a" "a" "" (null)]`, "[1 (null) 0 3 (null) 2 0 (null) 3]"},
		{chunksOf(arrow.BinaryTypes.LargeString, `["a", "b"]`, `["a", "b", "c"]`, `["c", "d"]`), `["a" "b" "c" "d"]`, "[1 (null) 0 1 (null) 0 3 (null) 2]"},
		{chunksOf(arrow.PrimitiveTypes.Float64, `[0.0, 1]`, `[-0.0, 1]`, `[null, 2]`), "[0 1 -0 (null) 2]", "[1 (null) 0 1 (null) 2 4 (null) 3]"},
		{chunksOf(boolType, `[false, null]`, `[true, false]`), "[false (null) true]", "[1 (null) 0 0 (null) 2]"},
		{chunksOf(pairs, `[[1, 2], [3, 4]]`, `[[1, 2], [3, 4]]`), "[[1 2] [3 4]]", "[1 (null) 0 1 (null) 0]"},
	} {
		got := keep(f, must(f.upload(c.chunks).Download(f.ctx))).(*array.Dictionary)
		if got.Dictionary().String() != c.dictionary || got.Indices().String() != c.indices {
			t.Errorf("got %v, want %s at %s", got, c.dictionary, c.indices)
		}
	}

	numbers := func(first, count int) string {
		return strings.ReplaceAll(array.NewSlice(counting(first+count, 0), int64(first), int64(first+count)).String(), " ", ",")
	}
	f.upload(chunksOf(int64Type, numbers(0, 100), numbers(28, 100))) // just as many as int8 can number
	malformed := chunksOf(arrow.BinaryTypes.String, `["a", "b"]`, `["c", "d"]`)
	malformed.Chunk(1).Data().Dictionary().Buffers()[1].Bytes()[4] = 77
	for mention, chunks := range map[string]*arrow.Chunked{
		"more values": chunksOf(int64Type, numbers(0, 100), numbers(29, 100)),
		"nested":      chunksOf(pairs, `[[1, 2], [3, 4]]`, `[[1, 2], [3, 5]]`),
		"malformed":   malformed,
	} {
		if _, err := gpu.Upload(f.ctx, chunks); !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want a mention of %q", err, mention)
		}
	}
}
