package pipeline_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/pipeline"
)

// endings are pipelines that read without end, unless something stops them.
func endings(from *pipeline.Pipeline) []*pipeline.Pipeline {
	return []*pipeline.Pipeline{
		from, from.Filter(parse("n > 5")).Select(parse("n + 1")), from.Aggregate(parse("sum(n)")),
		from.Filter(parse("n > 5")).Map(nil, unchanged).GroupBy(parse("divide(n, 1000)")).Aggregate(parse("count()")),
		from.Filter(parse("n > 5")).Take(batchOf("i int64", "[7, 1000000000000]").Column(0)),
	}
}

func TestARunEndsCleanly(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		for i := range endings(pipeline.From(orders)) {
			run := func(before func(cancel func()) error, check func(context.Context, *pipeline.Pipeline)) {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				source, _ := endless(ctx, 30_000, func(batch int) error {
					if batch == 12 {
						return before(cancel)
					}
					return nil
				})
				defer source.Release()
				check(ctx, endings(pipeline.From(source))[i])
			}
			run(func(cancel func()) error { cancel(); return nil }, func(ctx context.Context, p *pipeline.Pipeline) { fails(t, ctx, p, context.Canceled) })
			run(func(func()) error { return io.ErrUnexpectedEOF }, func(ctx context.Context, p *pipeline.Pipeline) {
				fails(t, ctx, p, io.ErrUnexpectedEOF)
				fails(t, ctx, p, arrow.ErrInvalid, "an earlier run")
			})
			run(func(func()) error { panic(io.ErrNoProgress) }, func(ctx context.Context, p *pipeline.Pipeline) { fails(t, ctx, p, io.ErrNoProgress, "panic") })
		}
	})
}

func TestAFunctionThatFailsEndsTheRun(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		for name, misbehave := range map[string]func() error{
			"map: EOF": func() error { return io.EOF }, "map: panic: oops": func() error { panic("oops") },
			"made to exit": func() error { runtime.Goexit(); return nil },
		} {
			source, _ := endless(ctx, 30_000, nil)
			calls := 0
			reader := must(pipeline.From(source).Filter(parse("n > 5")).Map(nil, func(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
				if calls++; calls == 8 {
					return nil, misbehave()
				}
				return batch, nil
			}).Reader(ctx))
			source.Release()
			batches := 0
			for reader.Next() {
				batches++
			}
			if err := reader.Err(); err == nil || !strings.HasSuffix(err.Error(), name) || batches != 7 || calls != 8 {
				t.Errorf("got %v after %d batches and %d calls, want %s", err, batches, calls, name)
			}
			if cause, ok := errors.AsType[*pipeline.PanicError](reader.Err()); ok && !strings.Contains(string(cause.Stack), "run_test.go") {
				t.Errorf("the stack is %s", cause.Stack)
			}
			reader.Release()
		}
	})
}

func TestALimitStopsReading(t *testing.T) {
	onEachBackend(t, func(t *testing.T, ctx context.Context) {
		source, _ := endless(ctx, 30_000, nil)
		defer source.Release()
		gives(t, ctx, pipeline.From(source).Filter(parse("n >= 500000")).Limit(2), "n: 500000 500001")
	})
}

func TestAReaderHoldsTheSourceBack(t *testing.T) {
	ctx := volley.WithBackend(checked(t), dispatch.Go)
	synctest.Test(t, func(t *testing.T) {
		source, made := endless(ctx, 30_000, nil)
		reader := must(pipeline.From(source).Filter(parse("n > 5")).Reader(context.WithoutCancel(ctx)))
		defer reader.Release()
		source.Release()
		for read := range int64(30) {
			synctest.Wait() // until the run can go no further
			if ahead := made.Load() - read; ahead > 16 || read == 0 && ahead > 0 {
				t.Fatalf("after %d batches, the source is %d ahead", read, ahead)
			}
			if !reader.Next() {
				t.Fatal(reader.Err())
			}
		}
	})
}

func TestMemoryDoesNotGrowWithTheInput(t *testing.T) {
	ctx := volley.WithBackend(checked(t), dispatch.CPUBackends()[len(dispatch.CPUBackends())-1])
	var heaps []int64
	source, _ := endless(ctx, 50_000, func(batch int) error {
		if batch%100 == 20 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heaps = append(heaps, int64(stats.HeapAlloc))
		}
		return nil
	})
	defer source.Release()
	gives(t, ctx, pipeline.From(source).Filter(parse("n > 0")).Limit(12_000_000).GroupBy(parse("n > 5")).Aggregate(parse("count()")), "n > 5: false true; count(): 5 11999995")
	if grown := heaps[2] - heaps[0]; grown > 20<<20 {
		t.Errorf("over 80 MB of input, the heap grew by %d bytes", grown)
	}
}

// Under the race detector, this shows that nothing writes to the batch.
func TestGoroutinesShareAColumnOfTypeNull(t *testing.T) {
	ctx, nulls := checked(t), array.NewNull(2)
	batch := named("a", nulls, "nested", must(array.NewStructArray([]arrow.Array{nulls}, []string{"a"})))
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			gives(t, ctx, pipeline.From(batch).Select(list("a: isnull(a), b: isnull(nested)")...), "a: true true; b: false false")
		})
	}
	running.Wait()
}

func TestACastToAValueIsAnError(t *testing.T) {
	fails(t, checked(t), pipeline.From(orders).Select(parse("cast(quantity, 3)")), arrow.ErrType, "must be a type")
	if _, err := volley.Call(checked(t), "cast", orders.Column(0), 3); !errors.Is(err, arrow.ErrType) {
		t.Errorf("got %v", err)
	}
}
