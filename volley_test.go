package volley_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/race"
	"github.com/volley/volley/internal/sample"
)

// awkward returns 1,021 rows with nulls, at a bit offset.
func awkward(dtype arrow.DataType, items string) arrow.Array {
	return array.NewSlice(fromJSON(dtype, "["+strings.Repeat(items+",null,", 400)+items+"]"), 3, 1024)
}

// awkwardCalls maps the kernel that should serve each call to the call.
func awkwardCalls() map[string]func(context.Context) (any, error) {
	ints, floats := awkward(arrow.PrimitiveTypes.Int32, "1,2"), awkward(arrow.PrimitiveTypes.Float64, "1,2")
	mask := awkward(arrow.FixedWidthTypes.Boolean, "true,false")
	return map[string]func(context.Context) (any, error){
		"sum/int32":          func(ctx context.Context) (any, error) { return volley.Sum(ctx, ints) },
		"sum/float64":        func(ctx context.Context) (any, error) { return volley.Mean(ctx, floats) },
		"max/float64":        func(ctx context.Context) (any, error) { return volley.Max(ctx, floats) },
		"filter/32":          func(ctx context.Context) (any, error) { return volley.Filter(ctx, ints, mask) },
		"take/64/32":         func(ctx context.Context) (any, error) { return volley.Take(ctx, floats, ints) },
		"cast/float64/int32": func(ctx context.Context) (any, error) { return volley.Cast(ctx, floats, ints.DataType()) },
		"greater/int32":      func(ctx context.Context) (any, error) { return volley.Greater(ctx, ints, 1.5) },
		"add/float64":        func(ctx context.Context) (any, error) { return volley.Add(ctx, ints, floats) },
		"or":                 func(ctx context.Context) (any, error) { return volley.Or(ctx, mask, mask) },
	}
}

func TestNullsSlicesAndOddLengthsStayOnTheVectorPath(t *testing.T) {
	for _, backend := range sample.CPUBackends(t, dispatch.Statuses()) {
		for name, call := range awkwardCalls() {
			ctx, trace := volley.WithTrace(volley.WithBackend(t.Context(), backend))
			must(call(ctx))
			if !slices.ContainsFunc(trace.Kernels(), func(k dispatch.Kernel) bool {
				return k.Name == name && (k.Backend == dispatch.Go) == (backend == dispatch.Go)
			}) {
				t.Errorf("on %s, want %s but the call used %v", backend, name, trace.Kernels())
			}
		}
	}
}

// Each of these gives the same answer without its fast path, so only the trace shows that it was taken.
func TestNullsSlicesAndOddLengthsTakeTheFastPaths(t *testing.T) {
	const items = `"a","longer than a view holds","bb","ccc","dddd","eeeee","ffffff","ggggggg"`
	words, views := awkward(arrow.BinaryTypes.String, items), awkward(arrow.BinaryTypes.StringView, items)
	money, ints := awkward(&arrow.Decimal128Type{Precision: 9, Scale: 2}, `"1.5","-2"`), awkward(arrow.PrimitiveTypes.Int32, "1,2")
	rare := awkward(arrow.FixedWidthTypes.Boolean, strings.Repeat("false,", 600)+"true")
	chunked := arrow.NewChunked(ints.DataType(), []arrow.Array{ints, ints})
	backends := sample.CPUBackends(t, dispatch.Statuses())
	for _, c := range []struct {
		kernel string
		call   func(context.Context) (any, error)
	}{
		{"greater/int64", func(ctx context.Context) (any, error) { return volley.Greater(ctx, money, 0.5) }},
		{"add/int64", func(ctx context.Context) (any, error) { return volley.Add(ctx, money, money) }},
		{"min/int64", func(ctx context.Context) (any, error) { return volley.Multiply(ctx, money, money) }},
		{"sum/int64", func(ctx context.Context) (any, error) { return volley.Sum(ctx, money) }},
		{"max/int64", func(ctx context.Context) (any, error) { return volley.Max(ctx, money) }},
		{"divide/float64", func(ctx context.Context) (any, error) { return volley.Cast(ctx, money, arrow.PrimitiveTypes.Float64) }},
		{"equal/uint32", func(ctx context.Context) (any, error) { return volley.Equal(ctx, words, "bb") }},
		{"greater/uint64", func(ctx context.Context) (any, error) { return volley.Less(ctx, words, "bb") }},
		{"max/uint64", func(ctx context.Context) (any, error) { return volley.Max(ctx, words) }},
		{"equal/uint64", func(ctx context.Context) (any, error) { return volley.IsIn(ctx, words, "a", "bb") }},
		{"view-keys", func(ctx context.Context) (any, error) { return volley.Equal(ctx, views, views) }},
		{"cast/int32/int64", func(ctx context.Context) (any, error) { return volley.Cast(ctx, words, arrow.BinaryTypes.LargeString) }},
		{"take/32/64", func(ctx context.Context) (any, error) { return volley.Filter(ctx, ints, rare) }},
		{"take/32/32", func(ctx context.Context) (any, error) { return volley.Take(ctx, chunked, ints) }},
	} {
		for _, backend := range backends {
			ctx, trace := volley.WithTrace(volley.WithBackend(t.Context(), backend))
			must(c.call(ctx))
			if !slices.ContainsFunc(trace.Kernels(), func(k dispatch.Kernel) bool { return k.Name == c.kernel }) {
				t.Errorf("on %s, want %s but the call used %v", backend, c.kernel, trace.Kernels())
			}
		}
	}
}

func TestSmallCallsAllocateLittle(t *testing.T) {
	if race.Enabled {
		sample.NotApplicable(t, "allocations cannot be counted under the race detector")
	}
	ctx := compute.WithAllocator(t.Context(), volley.NewPool())
	for name, call := range awkwardCalls() {
		if allocations := sample.Allocations(20, func() {
			if result, ok := must(call(ctx)).(volley.Data); ok {
				result.Release()
			}
		}); allocations > 6 {
			t.Errorf("%s: %v allocations, want at most 6", name, allocations)
		}
	}
}
