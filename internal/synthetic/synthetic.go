// Package synthetic makes sample data of any length, a batch at a time.
package synthetic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
)

// batchRows is what pyarrow gives Feather files.
const batchRows = 1 << 16

type column struct {
	arrow.Field
	add func(b array.Builder, r *rand.PCG, row int64)
}

// below returns a number from 0 up to a limit.
func below(r *rand.PCG, limit uint64) uint64 { return r.Uint64() >> 32 * limit >> 32 }

var regions = []string{"north", "south", "east", "west", "central"}

var columns = []column{
	{arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64}, func(b array.Builder, _ *rand.PCG, row int64) {
		b.(*array.Int64Builder).UnsafeAppend(row)
	}},
	{arrow.Field{Name: "day", Type: arrow.FixedWidthTypes.Date32}, func(b array.Builder, r *rand.PCG, _ int64) {
		const start2024 = 19723
		b.(*array.Date32Builder).UnsafeAppend(arrow.Date32(start2024 + below(r, 366)))
	}},
	{arrow.Field{Name: "region", Type: arrow.BinaryTypes.String}, func(b array.Builder, r *rand.PCG, _ int64) {
		b.(*array.StringBuilder).Append(regions[below(r, uint64(len(regions)))])
	}},
	{arrow.Field{Name: "store", Type: arrow.PrimitiveTypes.Int8}, func(b array.Builder, r *rand.PCG, _ int64) {
		b.(*array.Int8Builder).UnsafeAppend(int8(below(r, 100)))
	}},
	{arrow.Field{Name: "quantity", Type: arrow.PrimitiveTypes.Int32}, func(b array.Builder, r *rand.PCG, _ int64) {
		b.(*array.Int32Builder).UnsafeAppend(int32(1 + below(r, 100)))
	}},
	{arrow.Field{Name: "price", Type: arrow.PrimitiveTypes.Float64}, func(b array.Builder, r *rand.PCG, _ int64) {
		b.(*array.Float64Builder).UnsafeAppend(float64(50+below(r, 99_950)) / 100)
	}},
}

// Names returns the names of the columns.
func Names() (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// Orders returns rows with the named columns. A column's values depend only on the seed.
func Orders(ctx context.Context, rows int64, names []string, seed uint64) (array.RecordReader, error) {
	var chosen []column
	var fields []arrow.Field
	var sources []*rand.PCG
	for _, name := range names {
		i := slices.Index(Names(), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no column %q; there are %s", name, strings.Join(Names(), ", "))
		}
		chosen, fields, sources = append(chosen, columns[i]), append(fields, columns[i].Field), append(sources, rand.NewPCG(seed, uint64(i)))
	}
	if rows < 0 || len(names) == 0 {
		return nil, fmt.Errorf("cannot make %d rows of %d columns", rows, len(names))
	}
	schema := arrow.NewSchema(fields, nil)
	return array.ReaderFromIter(schema, func(yield func(arrow.RecordBatch, error) bool) {
		b := array.NewRecordBuilder(exec.GetAllocator(ctx), schema)
		defer b.Release()
		for start := int64(0); start < rows; start += batchRows {
			if err := ctx.Err(); err != nil {
				yield(nil, err)
				return
			}
			end := min(start+batchRows, rows)
			b.Reserve(int(end - start))
			for i, c := range chosen {
				for row, builder := start, b.Field(i); row < end; row++ {
					c.add(builder, sources[i], row)
				}
			}
			if !yield(b.NewRecordBatch(), nil) {
				return
			}
		}
	}), nil
}
