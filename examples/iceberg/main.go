// Command iceberg writes a local Iceberg table, and times the same filtered scan
// with and without Volley behind arrow-go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/volley/volley/interop/arrowgo"
)

func main() {
	rows := flag.Int("rows", 4_000_000, "rows in the table")
	flag.Parse()
	if err := run(context.Background(), *rows); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, rows int) (err error) {
	warehouse, err := os.MkdirTemp("", "volley-iceberg-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(warehouse)) }()
	orders, err := createOrders(ctx, warehouse, rows)
	if err != nil {
		return err
	}

	// A program that wants Volley everywhere calls arrowgo.Install() in place of this.
	contexts := [2]context.Context{ctx, arrowgo.WithVolley(ctx)}
	var times [2][]time.Duration
	var results [2]arrow.Table
	for range 9 {
		for i, ctx := range contexts {
			start := time.Now()
			if results[i], err = scan(ctx, orders); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(start))
		}
		kept, same := results[0].NumRows(), array.TableEqual(results[0], results[1])
		results[0].Release()
		results[1].Release()
		if !same {
			return fmt.Errorf("the %d rows differ", kept)
		}
	}
	for i, name := range [2]string{"arrow-go alone", "with Volley"} {
		slices.Sort(times[i])
		fmt.Printf("%-15s %v\n", name, times[i][len(times[i])/2].Round(100*time.Microsecond))
	}
	fmt.Printf("the same rows; calls: %+v\n", arrowgo.Counts(contexts[1]))
	return nil
}

func scan(ctx context.Context, orders *table.Table) (arrow.Table, error) {
	wanted := iceberg.NewAnd(iceberg.LessThan(iceberg.Reference("quantity"), int32(24)), iceberg.GreaterThan(iceberg.Reference("price"), 20.0))
	return orders.Scan(table.WithRowFilter(wanted)).ToArrowTable(ctx)
}

func createOrders(ctx context.Context, warehouse string, rows int) (*table.Table, error) {
	schema := iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "customer", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2, Name: "quantity", Type: iceberg.PrimitiveTypes.Int32},
		iceberg.NestedField{ID: 3, Name: "price", Type: iceberg.PrimitiveTypes.Float64})
	catalog, err := hadoop.NewCatalog("local", warehouse, nil)
	if err != nil {
		return nil, err
	}
	if err := catalog.CreateNamespace(ctx, table.Identifier{"shop"}, nil); err != nil {
		return nil, err
	}
	orders, err := catalog.CreateTable(ctx, table.Identifier{"shop", "orders"}, schema)
	if err != nil {
		return nil, err
	}
	arrowSchema, err := table.SchemaToArrowSchema(schema, nil, false, false)
	if err != nil {
		return nil, err
	}
	builder, random := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema), rand.New(rand.NewPCG(1, 2))
	defer builder.Release()
	for range rows {
		builder.Field(0).(*array.Int64Builder).Append(random.Int64N(10_000))
		builder.Field(1).(*array.Int32Builder).Append(1 + random.Int32N(50))
		builder.Field(2).(*array.Float64Builder).Append(float64(random.IntN(10_000)) / 100)
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	contents := array.NewTableFromRecords(arrowSchema, []arrow.RecordBatch{batch})
	defer contents.Release()
	return orders.AppendTable(ctx, contents, 1<<16, nil)
}
