// Package adbc feeds a Volley pipeline from a database, through an ADBC driver.
package adbc

import (
	"context"
	"errors"

	"github.com/apache/arrow-adbc/go/adbc"
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/pipeline"
)

// RevenueByRegion totals the table orders as the driver hands its rows over.
func RevenueByRegion(ctx context.Context, connection adbc.Connection) (_ arrow.Table, err error) {
	statement, err := connection.NewStatement()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, statement.Close()) }()
	if err := statement.SetSqlQuery("SELECT region, price, quantity FROM orders"); err != nil {
		return nil, err
	}
	orders, _, err := statement.ExecuteQuery(ctx)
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
