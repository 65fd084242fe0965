package volley_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fromJSON(dtype arrow.DataType, text string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(text))
	return must(values, err)
}

func Example() {
	ctx := context.Background()
	prices := fromJSON(arrow.PrimitiveTypes.Float64, "[9.5, 120, null, 480]")
	defer prices.Release()

	mask := must(volley.Greater(ctx, prices, 100))
	defer mask.Release()
	dear := must(volley.Filter(ctx, prices, mask))
	defer dear.Release()

	fmt.Println(dear, must(volley.Sum(ctx, dear)))
	// Output: [120 480] 600
}

func ExampleTake() {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int32, Nullable: true}}, nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{fromJSON(arrow.PrimitiveTypes.Int32, "[10, 20, 30]")}, 3)

	taken := must(volley.Take(context.Background(), batch, fromJSON(arrow.PrimitiveTypes.Int8, "[2, null, 0]")))
	defer taken.Release()
	fmt.Println(taken.Column(0))
	// Output: [30 (null) 10]
}

func ExampleCast() {
	ctx := context.Background()
	readings := fromJSON(arrow.PrimitiveTypes.Float64, "[1, 2.5, 300]")

	_, err := volley.Cast(ctx, readings, arrow.PrimitiveTypes.Int8)
	fmt.Println(errors.Is(err, arrow.ErrInvalid), err)

	loose := must(volley.Cast(ctx, readings, arrow.PrimitiveTypes.Int8, volley.AllowRounding(), volley.NullOnError()))
	defer loose.Release()
	fmt.Println(loose)
	// Output:
	// true volley: cast: invalid: row 1: value 2.5 cannot be held exactly by int8
	// [1 2 (null)]
}

func ExampleAdd() {
	ctx := context.Background()
	small := fromJSON(arrow.PrimitiveTypes.Int8, "[1, 127]")

	_, err := volley.Add(ctx, small, 1) // 1 fits int8, so the sum is int8
	fmt.Println(err)

	wide := must(volley.Add(ctx, small, 1000))
	defer wide.Release()
	fmt.Println(wide.DataType(), wide)
	// Output:
	// volley: add: invalid: row 1: 127 + 1 overflows int8
	// int64 [1001 1127]
}

func ExampleNewPool() {
	pool := volley.NewPool()
	ctx := compute.WithAllocator(context.Background(), pool)
	values := fromJSON(arrow.PrimitiveTypes.Int32, "[1, 2, 3]")

	for range 1000 {
		must(volley.Multiply(ctx, values, 2)).Release() // the next call reuses this buffer
	}
	fmt.Println(pool.Idle(), "bytes")
	// Output: 64 bytes
}

func ExampleWithTrace() {
	ctx, trace := volley.WithTrace(volley.WithBackend(context.Background(), "go"))
	must(volley.Sum(ctx, fromJSON(arrow.PrimitiveTypes.Float64, "[1, 2]")))
	fmt.Println(trace.Kernels())
	// Output: [sum/float64@go]
}
