// Package flight feeds a Volley pipeline from an Arrow Flight stream.
package flight

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/volley/volley/pipeline"
)

// RevenueByRegion totals the orders behind a ticket as they arrive, in constant memory.
func RevenueByRegion(ctx context.Context, client flight.Client, ticket *flight.Ticket) (arrow.Table, error) {
	ctx, endStream := context.WithCancel(ctx)
	defer endStream()
	stream, err := client.DoGet(ctx, ticket)
	if err != nil {
		return nil, err
	}
	orders, err := flight.NewRecordReader(stream)
	if err != nil {
		return nil, err
	}
	defer orders.Release()
	return pipeline.From(orders).
		Filter(pipeline.Parse("quantity > 1")).
		GroupBy(pipeline.Col("region")).
		Aggregate(pipeline.Parse("sum(price * quantity)").As("revenue")).
		Collect(ctx)
}
