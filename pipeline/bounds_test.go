package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/race"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/pipeline"
)

// thenWaits gives one batch, and then calls wait, whose error ends it.
func thenWaits(first arrow.RecordBatch, wait func() error) array.RecordReader {
	return array.ReaderFromIter(first.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
		if first.Retain(); yield(first, nil) {
			yield(nil, wait())
		}
	})
}

type scanner struct{ array.RecordReader }

func (s scanner) Scan(context.Context, pipeline.Scan) (array.RecordReader, error) {
	s.Retain()
	return s.RecordReader, nil
}

func TestARunEndsWhileItsSourceBlocks(t *testing.T) {
	ctx, first := volley.WithBackend(checked(t), dispatch.Go), counting(memory.DefaultAllocator, 0, 200_000)
	for _, wrap := range []func(array.RecordReader) volley.Data{
		func(r array.RecordReader) volley.Data { return r }, func(r array.RecordReader) volley.Data { return scanner{r} },
	} {
		synctest.Test(t, func(t *testing.T) { // whose clock moves only while everything waits
			ctx, stop := context.WithoutCancel(ctx), make(chan struct{})
			defer close(stop)
			ends := func(run func(*pipeline.Pipeline)) {
				source, started := thenWaits(first, func() error { <-stop; return io.EOF }), time.Now()
				defer source.Release()
				if run(pipeline.From(wrap(source)).Filter(parse("n >= 150000"))); time.Since(started) > time.Second {
					t.Errorf("it waited for %v", time.Since(started))
				}
			}
			ends(func(p *pipeline.Pipeline) { gives(t, ctx, p.Limit(1), "n: 150000") })
			ends(func(p *pipeline.Pipeline) { gives(t, ctx, p.Take(arrayOf("int8", "[2, 1]")), "n: 150002 150001") })
			ends(func(p *pipeline.Pipeline) { fails(t, ctx, p.Aggregate(parse("sum(divide(n, 0))")), arrow.ErrInvalid) })
			ends(func(p *pipeline.Pipeline) {
				short, cancel := context.WithTimeout(ctx, time.Millisecond)
				defer cancel()
				fails(t, short, p, context.DeadlineExceeded)
			})
			ends(func(p *pipeline.Pipeline) {
				reader := must(p.Reader(ctx))
				defer reader.Release()
				if !reader.Next() {
					t.Error(reader.Err())
				}
			})
			// A source that fails past the limit, before the limit is known to be met.
			source := thenWaits(first, func() error { return io.ErrUnexpectedEOF })
			defer source.Release()
			gives(t, ctx, pipeline.From(wrap(source)).Filter(parse("n >= 150000")).Map(nil, func(_ context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
				time.Sleep(time.Millisecond)
				return batch, nil
			}).Limit(1), "n: 150000")
		})
	}
}

// A countdown is a context that ends once it has been asked so often.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	if *c.left--; *c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestBuildingALargeSetHeedsTheContext(t *testing.T) {
	set := counting(memory.DefaultAllocator, 0, 100_000).Column(0).(*array.Int64).Int64Values()
	_, err := volley.IsIn(countdown{t.Context(), new(20)}, orders.Column(1), set)
	_, planErr := pipeline.From(orders).Filter(pipeline.Col("quantity").In(set)).Explain(countdown{t.Context(), new(20)})
	if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(planErr, context.DeadlineExceeded) || len(planErr.Error()) > 300 {
		t.Errorf("got %.400v and %.400v", err, planErr)
	}
}

func TestReadingAheadIsBoundedInBytes(t *testing.T) {
	const rows, width = 4096, 4000
	ctx := volley.WithBackend(checked(t), dispatch.Go)
	runtime.GOMAXPROCS(16)
	long := must(scalar.MakeArrayFromScalar(scalar.NewStringScalar(strings.Repeat("a", width)), rows, memory.DefaultAllocator))
	for _, dtype := range []arrow.DataType{long.DataType(), arrow.BinaryTypes.StringView} {
		batch, made := named("s", must(volley.Cast(t.Context(), long, dtype))), 0
		synctest.Test(t, func(t *testing.T) {
			source := array.ReaderFromIter(batch.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
				for batch.Retain(); yield(batch, nil); batch.Retain() {
					made++
				}
			})
			defer source.Release()
			reader := must(pipeline.From(source).Filter(parse(`s != ""`)).Reader(context.WithoutCancel(ctx)))
			defer reader.Release()
			const read = 40
			for range read {
				reader.Next()
			}
			if synctest.Wait(); (made-read)*rows*width > 160<<20 || made <= read {
				t.Errorf("the run is %d batches of %d bytes ahead", made-read, rows*width)
			}
		})
	}
}

func TestWideRowsMakeShortBatches(t *testing.T) {
	const columns = 2000
	part := counting(memory.DefaultAllocator, 0, 500).Column(0)
	fields, sums := make([]arrow.Field, columns), make([]pipeline.Expr, columns)
	for i := range fields {
		fields[i], sums[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: part.DataType()}, pipeline.Col("n").Add(i)
	}
	small := array.NewTableFromSlice(arrow.NewSchema(fields, nil), slices.Repeat([][]arrow.Array{slices.Repeat([]arrow.Array{part}, 20)}, columns))
	for _, p := range []*pipeline.Pipeline{pipeline.From(small), pipeline.From(counting(memory.DefaultAllocator, 0, 10_000)).Select(sums...)} {
		reader := must(p.Reader(volley.WithBackend(t.Context(), dispatch.Go)))
		if !reader.Next() || reader.RecordBatch().NumRows()*columns*8 > 32<<20 {
			t.Errorf("a batch has %d rows; the error is %v", reader.RecordBatch().NumRows(), reader.Err())
		}
		reader.Release()
	}
}

// allocatedBy returns the bytes that work allocates, the second time. A sync.Pool
// loses what it holds to a collection or to a change of processor, so there is neither.
func allocatedBy(work func()) uint64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var before, after runtime.MemStats
	work() // to fill the pools
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func onOneCore(t *testing.T) context.Context {
	if race.Enabled {
		sample.NotApplicable(t, "the race detector makes sync.Pool drop things")
	}
	return compute.WithAllocator(volley.WithThreads(volley.WithBackend(t.Context(), dispatch.Go), 1), memory.NewGoAllocator())
}

// growsLinearly compares the memory that work takes at two sizes.
func growsLinearly(t *testing.T, name string, size int, work func(size int) func()) {
	t.Helper()
	if small, large := allocatedBy(work(size)), allocatedBy(work(8*size)); large > 16*small {
		t.Errorf("%s: eight times the size takes %d times the memory", name, large/small)
	}
}

func TestPlanningIsLinearInTheColumns(t *testing.T) {
	ctx := onOneCore(t)
	growsLinearly(t, "With", 100, func(columns int) func() {
		p := pipeline.From(orders)
		for i := range columns {
			p = p.With(pipeline.Col("quantity").Add(i))
		}
		return func() { must(p.Explain(ctx)) }
	})
}

func slicesOf(whole arrow.Array, rows int) arrow.Table {
	var parts []arrow.Array
	for start := 0; start < whole.Len(); start += rows {
		parts = append(parts, array.NewSlice(whole, int64(start), int64(min(start+rows, whole.Len()))))
	}
	return tableOf("x", parts...)
}

func TestSlicesOfAnEncodedArrayCostOnlyTheirRows(t *testing.T) {
	ctx := onOneCore(t)
	cast := func(col volley.Column, to arrow.DataType) volley.Column { return must(volley.Cast(ctx, col, to)) }
	numbers := func(first, rows int) arrow.Array { return counting(memory.DefaultAllocator, first, rows).Column(0) }
	texts := func(rows int) arrow.Array { return cast(numbers(0, rows), arrow.BinaryTypes.String).(arrow.Array) }
	dictionaryOf := func(values arrow.DataType, isOrdered bool) arrow.DataType {
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values, Ordered: isOrdered}
	}
	for encoding, encode := range map[string]func(rows int) volley.Column{
		"dictionary": func(rows int) volley.Column { return cast(texts(rows), dictionaryOf(arrow.BinaryTypes.String, false)) },
		"ordered":    func(rows int) volley.Column { return cast(texts(rows), dictionaryOf(arrow.BinaryTypes.String, true)) },
		"runs": func(rows int) volley.Column {
			return array.NewRunEndEncodedArray(numbers(1, rows), texts(rows), rows, 0)
		},
	} {
		for name, call := range map[string]func(table arrow.Table, col *arrow.Chunked){
			"min": func(_ arrow.Table, col *arrow.Chunked) { must(volley.Min(ctx, col)) },
			"compare": func(_ arrow.Table, col *arrow.Chunked) {
				must(volley.Equal(ctx, col, col))
				must(volley.Less(ctx, col, "5"))
			},
			"cast": func(_ arrow.Table, col *arrow.Chunked) {
				cast(col, dictionaryOf(arrow.PrimitiveTypes.Int64, encoding == "ordered"))
			},
			"take": func(_ arrow.Table, col *arrow.Chunked) { must(volley.Take(ctx, col, numbers(0, col.Len()))) },
			"pipeline": func(table arrow.Table, _ *arrow.Chunked) {
				must(streamOf(table).Select(list(`x, x == x, x < x, in(x, "5"), int64(x)`)...).Collect(ctx))
				must(streamOf(table).Filter(parse(`x > "5"`)).GroupBy(parse("x")).Aggregate(list("max(x), count(x)")...).Collect(ctx))
			},
		} {
			growsLinearly(t, encoding+" "+name, 4000, func(rows int) func() {
				table := slicesOf(encode(rows).(arrow.Array), 100)
				return func() { call(table, table.Column(0).Data()) }
			})
		}
	}
}

func TestARunBuildsItsSetOnce(t *testing.T) {
	ctx, set := onOneCore(t), make([]string, 20_000)
	for i := range set {
		set[i] = fmt.Sprint("member ", i)
	}
	allocated := func(batches int) uint64 {
		var parts []arrow.Array
		for range batches {
			parts = append(parts, arrayOf("dictionary string", `["member 5", "other"]`))
		}
		p := pipeline.From(tableOf("x", parts...))
		in := pipeline.Col("x").In(set)
		return allocatedBy(func() {
			gives(t, ctx, p.With(in.As("a")).Filter(in).Aggregate(parse("sum(a)")), fmt.Sprint("sum(a): ", batches))
		})
	}
	if one, many := allocated(1), allocated(50); many > 2*one {
		t.Errorf("one batch takes %d bytes, and fifty take %d", one, many)
	}
}

func TestAggregatesOfRunsAreThoseOfTheirRows(t *testing.T) {
	ctx := onOneCore(t)
	const rows = 1 << 20
	aggregates := []func(context.Context, volley.Column) (scalar.Scalar, error){volley.Sum, volley.Mean, volley.Min, volley.Max, volley.Count}
	ends := arrayOf("int32", fmt.Sprintf("[3, 200000, 200001, 900000, %d]", rows))
	for dtype, values := range map[string]string{
		"int16": "[99, -7, 5, null, 3]", "uint64": "[99, 7, 5, null, 3]", "bool": "[false, true, true, null, true]", "float64": "[99, 0.1, 1e9, null, -0.7]",
		"float32": "[99, 0.1, 1e9, 0.3, -0.7]", "decimal(9,2)": `["99", "-0.07", "5", null, "3.01"]`, "dictionary int64": "[99, 7, 5, null, 7]",
	} {
		runs := array.NewSlice(array.NewRunEndEncodedArray(ends, arrayOf(dtype, values), rows, 0), 5, rows-1)
		table, plain := slicesOf(runs, 700_000), must(volley.Cast(ctx, runs, types.Decoded(runs.DataType())))
		for i, aggregate := range aggregates {
			var got scalar.Scalar
			if used := allocatedBy(func() { got = must(aggregate(ctx, table.Column(0))) }); used > rows/4 {
				t.Errorf("aggregate %d of %s takes %d bytes", i, dtype, used)
			}
			if want := must(aggregate(ctx, plain)); !scalar.Equals(got, want) {
				t.Errorf("aggregate %d of %s is %s, want %s", i, dtype, got, want)
			}
		}
		p := pipeline.From(table).Aggregate(list("sum(x), mean(x), min(x), max(x), count(x)")...)
		if used := allocatedBy(func() { must(p.Collect(ctx)).Release() }); used > rows {
			t.Errorf("a pipeline on %s takes %d bytes", dtype, used)
		}
	}
}
