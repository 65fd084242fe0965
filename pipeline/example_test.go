package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

func sales() arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "region", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: arrow.PrimitiveTypes.Float64},
		{Name: "quantity", Type: arrow.PrimitiveTypes.Int32},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"region": "east", "price": 2.5, "quantity": 4}, {"region": "west", "price": 8, "quantity": 1},
		{"region": "west", "price": 3, "quantity": 2}, {"region": "east", "price": 1, "quantity": 6}]`))
	if err != nil {
		log.Fatal(err)
	}
	return batch
}

func Example() {
	totals, err := pipeline.From(sales()).
		Filter(pipeline.Parse("quantity > 1")).
		GroupBy(pipeline.Col("region")).
		Aggregate(pipeline.Sum(pipeline.Col("price").Multiply(pipeline.Col("quantity"))).As("revenue")).
		Reader(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer totals.Release()
	for totals.Next() {
		fmt.Println(totals.RecordBatch().Columns())
	}
	if err := totals.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: [["east" "west"] [16 6]]
}

func ExamplePipeline_Explain() {
	ctx := volley.WithBackend(context.Background(), "go")
	p := pipeline.From(sales()).Filter(pipeline.Parse("quantity > 1")).Select(pipeline.Parse("twice: 2*price")).Limit(2)
	plan, err := p.Explain(ctx)
	if err != nil {
		log.Fatal(err)
	}
	plan.Choice.Reason = "" // a build with the GPU would add why the work is on the CPU
	fmt.Print(plan)

	result, err := p.Collect(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	run, _ := p.Explain(ctx)
	fmt.Println(run.Steps[0].Rows, run.Steps[1].Rows, run.Steps[2].Rows, strings.Fields(run.String())[:5])
	// Output:
	// step  backend  stage
	// 1     go       read price, quantity
	// 2     go       filter quantity > 1
	//       fused    select twice: 2 * price
	// 3     go       limit 2
	// 4 3 2 [step backend rows time stage]
}

func ExamplePipeline_Prepare() {
	batch := sales()
	prepared, err := pipeline.For(batch.Schema()).
		Filter(pipeline.Parse("quantity >= $least && in(region, $regions)")).
		Select(pipeline.ParseList("region, total: price*quantity")...).
		Prepare(pipeline.Types{"least": arrow.PrimitiveTypes.Int64, "regions": arrow.ListOf(arrow.BinaryTypes.String)})
	if err != nil {
		log.Fatal(err)
	}
	for _, params := range []pipeline.Params{
		{"least": 2, "regions": []string{"east", "west"}},
		{"least": 1, "regions": []string{"west"}},
		{"least": 1.5, "regions": nil},
	} {
		result, err := prepared.Run(context.Background(), batch, params)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(result.Columns())
		result.Release()
	}
	// Output:
	// [["east" "west" "east"] [10 6 6]]
	// [["west" "west"] [8 6]]
	// volley: pipeline: the parameter $least: invalid: value 1.5 cannot be held exactly by int64
}
