package compatibility_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley/volley/pipeline"
)

func stored(name string) *pipeline.Pipeline {
	return pipeline.From(must(ipc.NewReader(bytes.NewReader(must(os.ReadFile("testdata/" + name + ".arrows"))))))
}

// NAME-partial has the partial aggregates of four shards, one of them empty, and NAME-whole the
// aggregates of all their rows at once. They have every aggregate of integers, floats, decimals,
// booleans, durations, text and times, with nulls, NaN, and a sum that overflows within a shard.
func TestStoredPartialsMergeToTheWhole(t *testing.T) {
	for _, name := range []string{"ungrouped", "grouped"} {
		want := must(stored(name + "-whole").Collect(t.Context()))
		for _, merged := range []*pipeline.Pipeline{stored(name + "-partial").Merge(), stored(name + "-partial").Merge().Partial().Merge()} {
			got := must(merged.Collect(t.Context()))
			if !got.Schema().Equal(want.Schema()) {
				t.Fatalf("%s: got %s, want %s", name, got.Schema(), want.Schema())
			}
			for i, field := range want.Schema().Fields() {
				got, want := got.Column(i).Data(), want.Column(i).Data()
				if !array.ChunkedApproxEqual(got, want, array.WithAbsTolerance(0), array.WithNaNsEqual(true)) {
					t.Errorf("%s: %s is %v, want %v", name, field.Name, got.Chunks(), want.Chunks())
				}
			}
		}
	}
}
