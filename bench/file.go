package bench

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
)

// FromFile returns cases on each numeric column of an Arrow, Parquet or CSV file,
// which it reads into memory: a sum, a filter of the rows above the mean, a take
// of all rows in random order, and a cast.
func FromFile(ctx context.Context, path string) ([]Case, error) {
	schema, columns, err := readColumns(ctx, path)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for i, field := range schema.Fields() {
		if id := field.Type.ID(); len(columns[i]) == 0 || !arrow.IsInteger(id) && id != arrow.FLOAT32 && id != arrow.FLOAT64 {
			continue
		}
		more, err := columnCases(ctx, field, columns[i])
		if err != nil {
			return nil, fmt.Errorf("%s: column %q: %w", path, field.Name, err)
		}
		cases = append(cases, more...)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no rows of an integer, float32 or float64 column", path)
	}
	return cases, nil
}

func columnCases(ctx context.Context, field arrow.Field, chunks []arrow.Array) ([]Case, error) {
	values, err := array.Concatenate(chunks, inputs)
	if err != nil || values.Len() == 0 {
		return nil, err
	}
	mean, err := volley.Mean(ctx, values)
	if err != nil {
		return nil, err
	}
	mask, err := volley.Greater(ctx, values, mean)
	if err != nil {
		return nil, err
	}
	name, rows := field.Name+" "+field.Type.String(), values.Len()
	newCase := func(op Op, detail string, other func() arrow.Array, to arrow.DataType) Case {
		return Case{op, name + detail, rows, func() Input { return Input{Op: op, Values: values, Other: other(), To: to} }}
	}
	none := func() arrow.Array { return nil }
	shuffled := func() arrow.Array {
		order := rand.New(rand.NewPCG(1, 1)).Perm(rows)
		return build(arrow.PrimitiveTypes.Int64, rows, func(row int) float64 { return float64(order[row]) }, nil)
	}
	to := arrow.PrimitiveTypes.Float64
	if field.Type.ID() == arrow.FLOAT64 {
		to = arrow.PrimitiveTypes.Float32
	}
	return []Case{
		newCase(Sum, "", none, nil),
		newCase(Filter, " above its mean", func() arrow.Array { return mask.(arrow.Array) }, nil),
		newCase(Take, " shuffled", shuffled, nil),
		newCase(Cast, " to "+to.String(), none, to),
	}, nil
}
