package bench

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/pipeline"
)

// Single operations, done as a pipeline on a table of their operands: x, y, and so on.

// tableOf returns the values' columns, and then any mask or right operand as y.
func tableOf(in Input) (table arrow.Table, valueNames []string) {
	values, other := in.Operands()
	var fields []arrow.Field
	var columns [][]arrow.Array
	add := func(name string, col volley.Column) {
		chunks := []arrow.Array{}
		if chunked, ok := col.(*arrow.Chunked); ok {
			chunks = chunked.Chunks()
		} else {
			chunks = append(chunks, col.(arrow.Array))
		}
		fields, columns = append(fields, arrow.Field{Name: name, Type: col.DataType(), Nullable: true}), append(columns, chunks)
	}
	if batch, ok := values.(arrow.RecordBatch); ok {
		for i, col := range batch.Columns() {
			add(batch.ColumnName(i), col)
		}
	} else {
		add("x", values.(volley.Column))
	}
	for _, field := range fields {
		valueNames = append(valueNames, field.Name)
	}
	if in.Other != nil && in.Op != Take && in.Op != IsIn {
		add("y", other)
	}
	for i, argument := range in.Rest {
		if col, ok := argument.(arrow.Array); ok {
			add(fmt.Sprint("z", i), col)
		}
	}
	return array.NewTableFromSlice(arrow.NewSchema(fields, nil), columns), valueNames
}

// OneStage returns each operation as a pipeline of its own, which is built for each call.
func OneStage() Contestant { return Func("volley-pipeline", stageCall) }

func stageCall(ctx context.Context, in Input) Call {
	if in.Query != nil {
		return nil
	}
	table, names := tableOf(in)
	return func() (any, error) {
		result, err := withStage(pipeline.From(table), in, names).Collect(ctx)
		if err != nil || in.Shape.Columns > 0 {
			return result, err
		}
		defer result.Release()
		column := result.Column(0).Data()
		column.Retain()
		return column, nil
	}
}

// preparedStageCall sits out chunks, which are not one batch.
func preparedStageCall(ctx context.Context, in Input) Call {
	table, names := tableOf(in)
	reader := array.NewTableReader(table, -1)
	if !reader.Next() || reader.RecordBatch().NumRows() != table.NumRows() {
		return nil
	}
	batch := reader.RecordBatch()
	prepared, err := withStage(pipeline.For(batch.Schema()), in, names).Prepare(nil)
	return func() (any, error) {
		if err != nil {
			return nil, err
		}
		result, err := prepared.Run(ctx, batch, nil)
		if err != nil || in.Shape.Columns > 0 {
			return result, err
		}
		defer result.Release()
		result.Column(0).Retain()
		return result.Column(0), nil
	}
}

func withStage(p *pipeline.Pipeline, in Input, names []string) *pipeline.Pipeline {
	switch in.Op {
	case Filter:
		return p.Filter(pipeline.Col("y")).Select(pipeline.Cols(names...)...)
	case Take:
		return p.Take(in.Other)
	case IsIn:
		return p.Select(pipeline.Col("x").In(in.Other))
	}
	operands := in.arguments(pipeline.Col("x"), pipeline.Col("y"))
	for i, argument := range in.Rest {
		if _, isColumn := argument.(arrow.Array); isColumn {
			operands[len(operands)-len(in.Rest)+i] = pipeline.Col(fmt.Sprint("z", i))
		}
	}
	if volleyAggregates[in.Op] != nil {
		return p.Aggregate(pipeline.Call(string(in.Op), operands...))
	}
	return p.Select(pipeline.Call(string(in.Op), operands...))
}
