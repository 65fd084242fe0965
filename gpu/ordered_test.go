package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

func TestUploadNeverReordersADictionary(t *testing.T) {
	f := newFixture(t)
	dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true}
	secondOfEach := func(dictionaries ...string) *arrow.Chunked {
		var chunks []arrow.Array
		for _, values := range dictionaries {
			chunks = append(chunks, must(array.DictArrayFromJSON(memory.DefaultAllocator, dtype, "[1]", values)))
		}
		return arrow.NewChunked(dtype, chunks)
	}
	const lower, upper, all = `["low", "medium"]`, `["medium", "high"]`, `["low", "medium", "high"]`
	isInOrder := func(col volley.Column, rows string) {
		t.Helper()
		got := keep(f, must(keep(f, must(gpu.Upload(f.ctx, col))).Download(f.ctx)))
		if want := must(array.DictArrayFromJSON(memory.DefaultAllocator, dtype, rows, all)); !array.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	isInOrder(secondOfEach(all, all), "[1, 1]")
	isInOrder(secondOfEach(lower, all, lower), "[1, 1, 1]")

	differing := secondOfEach(upper, lower)
	if _, err := gpu.Upload(f.ctx, differing); !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), "Take") {
		t.Errorf("dictionaries that differ gave %v", err)
	}
	everyRow := sample.FromJSON(arrow.PrimitiveTypes.Int8, "[0, 1]")
	isInOrder(keep(f, must(volley.Take(f.ctx, differing, everyRow))), "[2, 1]")
}
