package pipeline_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/bench"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// BenchmarkQueries is for profiling; `volley bench --pipelines` races the same queries.
func BenchmarkQueries(b *testing.B) {
	for _, rows := range []int{1000, 65536, 50_000_000} {
		for _, c := range bench.GeneratedPipelines(rows) {
			b.Run(fmt.Sprint(c.Name, "/", rows), func(b *testing.B) {
				q := c.Make().Query
				b.ReportAllocs()
				for b.Loop() {
					result, err := q.On(q.Table).Collect(b.Context())
					if err != nil {
						b.Fatal(err)
					}
					result.Release()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/row")
			})
		}
	}
}

// BenchmarkPrepared takes a prepared filter and projection apart. Its overhead is the time
// of the run, less those of the bare kernels and of a result that is built by hand.
func BenchmarkPrepared(b *testing.B) {
	const rows = 1024
	cases := bench.GeneratedPipelines(rows)
	in := cases[len(cases)-1].Make()
	q, prepared := in.Query, must(in.Query.Prepare())
	like := must(prepared.Run(b.Context(), q.Table, q.Params))
	for name, mem := range map[string]memory.Allocator{"default": memory.DefaultAllocator, "pool": volley.NewPool()} {
		ctx := compute.WithAllocator(context.Background(), mem)
		each := func(part string, work func()) (nanoseconds float64) {
			b.Run(name+"/"+part, func(b *testing.B) {
				for b.ReportAllocs(); b.Loop(); {
					work()
				}
				nanoseconds = float64(b.Elapsed()) / float64(b.N)
			})
			return nanoseconds
		}
		parts := each("kernels", kernelsOf(q.Table, q.Params["least"].(float64))) + each("result", func() { byHand(mem, like).Release() })
		b.Run(name+"/run", func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				must(prepared.Run(ctx, q.Table, q.Params)).Release()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)-parts, "overhead-ns/op")
		})
		unprepared := q.On(q.Table)
		each("unprepared", func() { must(unprepared.Collect(ctx)).Release() })
		b.Run(name+"/arrow-go", func(b *testing.B) { must(must(bench.ArrowGoSteps().Prepare(ctx, in)).Time(b.N)) })
	}
}

// kernelsOf returns the bare loops of the query that BenchmarkPrepared runs.
func kernelsOf(t arrow.RecordBatch, least float64) func() {
	c, rows := exec.New(must(dispatch.Settings(context.Background()))), int(t.NumRows())
	values := func(i int) []byte { return t.Column(i).Data().Buffers()[1].Bytes() }
	quantity, store, price, discount := values(0), values(1), values(2), values(3)
	bound, one, mask := c.Repeated(types.Pack(least), 8), c.Repeated(types.Pack(1.0), 8), c.Scratch(rows/8)
	a, b, net := c.Scratch(8*rows), c.Scratch(8*rows), c.Scratch(8*rows)
	loops := &isa.Of[float64]().Arithmetic
	return func() {
		c.CompareValues(mask, types.Greater, kernels.Float64, quantity, bound, rows)
		size := 8 * c.CountBits(exec.Bitmap{Bytes: mask}, rows)
		isa.OfWidth(4).Filter.For(c.ISA)(net, store, mask)
		isa.OfWidth(8).Filter.For(c.ISA)(a, price, mask)
		isa.OfWidth(8).Filter.For(c.ISA)(b, discount, mask)
		loops[types.Subtract].For(c.ISA)(b[:size], one, b[:size])
		loops[types.Multiply].For(c.ISA)(net[:size], a[:size], b[:size])
	}
}
