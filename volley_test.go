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
	for _, backend := range dispatch.CPUBackends() {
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

func TestSmallCallsAllocateLittle(t *testing.T) {
	if race.Enabled {
		t.Skip("allocations cannot be counted under the race detector")
	}
	ctx := compute.WithAllocator(t.Context(), volley.NewPool())
	for name, call := range awkwardCalls() {
		if allocations := testing.AllocsPerRun(20, func() {
			if result, ok := must(call(ctx)).(volley.Data); ok {
				result.Release()
			}
		}); allocations > 8 {
			t.Errorf("%s: %v allocations, want at most 8", name, allocations)
		}
	}
}
