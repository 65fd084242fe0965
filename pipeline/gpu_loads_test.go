package pipeline_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/pipeline"
)

// encodedBatches has 64 batches, each with a dictionary of its own, of ten words. They are in
// column d, and again within the struct in column r.
func encodedBatches(mem memory.Allocator, ordered bool, word func(batch, i int) int) arrow.Table {
	const batches, rows, words = 64, 20, 10
	dtype := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: ordered}
	var all []arrow.RecordBatch
	for batch := range batches {
		values, indices := array.NewStringBuilder(mem), array.NewInt8Builder(memory.DefaultAllocator)
		for i := range words {
			values.Append(fmt.Sprint("word ", word(batch, i)))
		}
		for row := range rows {
			indices.AppendValues([]int8{int8(row * 7 % words)}, []bool{row%9 != 0})
		}
		dictionary := values.NewArray()
		d := array.NewDictionaryArray(dtype, indices.NewArray(), dictionary)
		r, n := must(array.NewStructArray([]arrow.Array{d}, []string{"d"})), counting(memory.DefaultAllocator, batch*rows, rows).Column(0)
		schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: n.DataType()}, {Name: "d", Type: dtype, Nullable: true}, {Name: "r", Type: r.DataType()}}, nil)
		all = append(all, array.NewRecordBatch(schema, []arrow.Array{n, d, r}, rows))
		for _, made := range []volley.Data{dictionary, d, r} {
			made.Release()
		}
		defer all[batch].Release()
	}
	return array.NewTableFromRecords(all[0].Schema(), all)
}

func TestANewDictionaryNeedNotEndALoad(t *testing.T) {
	same, shuffled := func(_, i int) int { return i }, func(batch, i int) int { return (batch + i) % 11 }
	// With nothing to end them early, loads double in size, so there are seven.
	for name, c := range map[string]struct {
		ordered             bool
		word                func(batch, i int) int
		memoryLimit         int64
		loads, dictionaries int
	}{
		"equal":                  {false, same, 1 << 30, 7, 1},
		"shuffled":               {false, shuffled, 1 << 30, 7, 3},
		"too many for int8":      {false, func(batch, i int) int { return 10*batch + i }, 1 << 30, 9, 9},
		"too large for the load": {false, shuffled, 16 << 10, 64, 64},
		"ordered and equal":      {true, same, 1 << 30, 7, 1},
		"ordered and different":  {true, func(batch, i int) int { return batch/2 + i }, 1 << 30, 33, 32},
	} {
		t.Run(name, func(t *testing.T) {
			d, ctx, mem := sample.GPU(t), checked(t), memory.NewCheckedAllocator(memory.DefaultAllocator)
			onGPU, onCPU := volley.WithBackend(ctx, dispatch.CUDA), volley.WithBackend(ctx, dispatch.Go)
			table := encodedBatches(mem, c.ordered, c.word)
			kept := pipeline.From(table).Filter(parse("n != 77")).MemoryLimit(c.memoryLimit)

			loads := gpu.Batches(must(kept.CollectOnGPU(onGPU)))
			var outer, inner []*device.Array
			for _, load := range loads {
				outer = append(outer, (*device.Array)(load.Column(1)).Parts().Dictionary)
				inner = append(inner, (*device.Array)(load.Column(2)).Parts().Children[0].Parts().Dictionary)
			}
			if got := [3]int{len(loads), len(slices.Compact(outer)), len(slices.Compact(inner))}; got != [3]int{c.loads, c.dictionaries, c.dictionaries} {
				t.Errorf("the loads, and their dictionaries in each column, number %v", got)
			}
			loads.Release()

			for _, p := range []*pipeline.Pipeline{kept, kept.GroupBy(parse("d")).Aggregate(parse("sum(n)")).MemoryLimit(1 << 30)} {
				want, wantErr := p.Collect(onCPU)
				got, err := p.Collect(onGPU)
				if err != nil || wantErr != nil {
					t.Fatalf("on the GPU: %v; on the CPU: %v", err, wantErr)
				}
				if show(got) != show(want) {
					t.Errorf("got %.300s, want %.300s", show(got), show(want))
				}
				got.Release()
				want.Release()
			}
			table.Release()
			if mem.AssertSize(t, 0); d.Counters().BytesInUse != 0 {
				t.Error("device memory leaked")
			}
		})
	}
}

func TestTheMemoryLimitCountsTheTextOfKeysOnAGPU(t *testing.T) {
	sample.GPU(t)
	const keys, keyBytes = 501, 4000
	words := make([]string, keys)
	for i := range words {
		words[i] = fmt.Sprintf(`"%0*d"`, keyBytes, i)
	}
	p := pipeline.From(batchOf("s utf8", "["+strings.Join(words, ",")+"]")).GroupBy(parse("s")).Aggregate(parse("count()"))
	ctx, trace := volley.WithTrace(volley.WithBackend(checked(t), dispatch.CUDA))
	if _, err := p.MemoryLimit(keys * keyBytes / 2).Collect(ctx); !errors.Is(err, pipeline.ErrMemoryLimit) {
		t.Errorf("with half the memory that the keys take: %v", err)
	}
	groups := must(p.MemoryLimit(8 * keys * keyBytes).Collect(ctx))
	defer groups.Release()
	if used := fmt.Sprint(trace.Kernels()); groups.NumRows() != keys || !strings.Contains(used, "groups@cuda") {
		t.Errorf("got %d groups from %s", groups.NumRows(), used)
	}
}
