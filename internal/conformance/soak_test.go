package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

// A chore is one call on shared inputs.
type chore func(ctx context.Context) (any, error)

func (s *suite) chores(rows int) []chore {
	// Slices leave their null counts unknown, so -race shows any call that would write one.
	shared := func(col volley.Column, err error) arrow.Array {
		s.ok(err)
		return hold(s, array.NewSlice(hold(s, col).(arrow.Array), 1, int64(rows+1)))
	}
	whole := s.array(s.model(arrow.PrimitiveTypes.Int16, rows+1))
	numbers, mask := shared(volley.Cast(s.Context(), whole, int64Type)), shared(volley.Greater(s.Context(), whole, 0))
	words, views, money := shared(volley.Cast(s.Context(), whole, text)), shared(volley.Cast(s.Context(), whole, textView)), shared(volley.Cast(s.Context(), whole, decimal(20, 2)))
	chunked, indices := s.chunked(read(numbers)), s.array(s.indices(int32Type, rows, rows, false))
	fields := []arrow.Field{{Name: "n", Type: int64Type, Nullable: true}, {Name: "s", Type: text, Nullable: true}}
	batch := hold(s, array.NewRecordBatch(arrow.NewSchema(fields, nil), []arrow.Array{numbers, words}, int64(rows)))
	positive := pipeline.From(batch).Filter(pipeline.Parse("n > 0"))
	groups, doubled := positive.GroupBy(pipeline.Col("s")).Aggregate(pipeline.ParseList("sum(n), count()")...), positive.With(pipeline.Parse("2*n"))
	return []chore{
		func(ctx context.Context) (any, error) { return volley.Sum(ctx, chunked) },
		func(ctx context.Context) (any, error) { return volley.Max(ctx, views) },
		func(ctx context.Context) (any, error) { return volley.Filter(ctx, batch, mask) },
		func(ctx context.Context) (any, error) { return volley.Filter(ctx, views, mask) },
		func(ctx context.Context) (any, error) { return volley.Take(ctx, chunked, indices) },
		func(ctx context.Context) (any, error) { return volley.Take(ctx, words, indices) },
		func(ctx context.Context) (any, error) { return volley.Cast(ctx, numbers, float64Type) },
		func(ctx context.Context) (any, error) { return volley.Cast(ctx, words, int32Type) },
		func(ctx context.Context) (any, error) { return volley.Multiply(ctx, numbers, chunked) },
		func(ctx context.Context) (any, error) { return volley.Add(ctx, money, money) },
		func(ctx context.Context) (any, error) { return volley.Less(ctx, words, "5") },
		func(ctx context.Context) (any, error) { return volley.Or(ctx, mask, mask) },
		func(ctx context.Context) (any, error) { return groups.Collect(ctx) },
		func(ctx context.Context) (any, error) { return doubled.Collect(ctx) },
	}
}

func sameResult(got, want any) bool {
	switch want := want.(type) {
	case scalar.Scalar:
		return got.(scalar.Scalar).String() == want.String()
	case arrow.Array:
		return array.Equal(got.(arrow.Array), want)
	case *arrow.Chunked:
		return array.ChunkedEqual(got.(*arrow.Chunked), want)
	case arrow.RecordBatch:
		return array.RecordEqual(got.(arrow.RecordBatch), want)
	}
	return array.TableEqual(got.(arrow.Table), want.(arrow.Table))
}

// TestSoak has many goroutines share inputs and one pool, with cancellations, under the
// tracer, the profiler and a busy collector. VOLLEY_TEST_SOAK is its length on each backend.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("VOLLEY_TEST_SOAK"), "0"))
	if err != nil {
		t.Fatal(err)
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	onEachBackend(t, func(s *suite) {
		chores := s.chores(3000)
		if length > 0 {
			chores = append(chores, s.chores(largeRows)...)
		}
		wants := make([]any, len(chores))
		for i, chore := range chores {
			wants[i], err = chore(volley.WithThreads(volley.WithBackend(s.Context(), "go"), 1))
			s.ok(err)
		}
		const poolLimit, phases = 32 << 20, 6
		pool := volley.NewPoolWithLimit(poolLimit)
		var heaps []int64
		var finished, cancelled atomic.Int64
		goroutines := runtime.NumGoroutine()
		for phase := range phases {
			var working sync.WaitGroup
			for worker, deadline := 0, time.Now().Add(length/phases); worker < 16; worker++ {
				working.Go(func() {
					random := rand.New(rand.NewPCG(uint64(phase), uint64(worker)))
					for turn := 0; turn < 2 || time.Now().Before(deadline) && !s.Failed(); turn++ {
						i, ctx := random.IntN(len(chores)), compute.WithAllocator(s.ctx, pool)
						if random.IntN(3) == 0 {
							ctx = &cancelling{Context: ctx, left: random.IntN(6)}
						}
						switch got, err := chores[i](ctx); {
						case errors.Is(err, context.Canceled):
							cancelled.Add(1)
						case err != nil || !sameResult(got, wants[i]):
							s.Errorf("chore %d gave another result, or the error %v", i, err)
						case finished.Add(1)%8 > 0: // forgetting to release must be harmless
							release(got)
						}
					}
				})
			}
			working.Wait()
			heaps = append(heaps, liveHeap()-pool.Idle())
		}
		summary := fmt.Sprintf("%d calls and %d cancellations; the live heap after each phase: %d", finished.Load(), cancelled.Load(), heaps)
		// The dispatcher's own scratch, of up to 64 MiB, fills early on.
		if s.Log(summary); length > 0 && slices.Max(heaps[phases/2:]) > slices.Max(heaps[:phases/2])+16<<20 {
			s.Error("memory grew")
		}
		if pool.Idle() > poolLimit || runtime.NumGoroutine() > goroutines+8 || cancelled.Load() == 0 {
			s.Errorf("the pool holds %d bytes, and %d goroutines have become %d", pool.Idle(), goroutines, runtime.NumGoroutine())
		}
	})
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // which empties every sync.Pool
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
