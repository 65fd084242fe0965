package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/pipeline"
)

// Single operations, done as a pipeline on a table of their operands: x, and y.

var expressions = map[Op]string{
	Equal: "x == y", Greater: "x > y", And: "x && y", Or: "x || y", Not: "!x", IsNull: "isnull(x)",
	Add: "x + y", Subtract: "x - y", Multiply: "x * y", Divide: "x / y",
}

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

var stageOperators = map[Op]func(pipeline.Expr, any) pipeline.Expr{Equal: pipeline.Expr.Equal, Greater: pipeline.Expr.Greater, Subtract: pipeline.Expr.Subtract}

func withStage(p *pipeline.Pipeline, in Input, names []string) *pipeline.Pipeline {
	switch x := pipeline.Col("x"); {
	case in.Op == Filter:
		return p.Filter(pipeline.Col("y")).Select(pipeline.Cols(names...)...)
	case in.Op == Take:
		return p.Take(in.Other)
	case in.Op == Cast:
		return p.Select(x.Cast(in.To))
	case in.Op == IsIn:
		return p.Select(x.In(in.Other))
	case in.Scalar != nil:
		return p.Select(stageOperators[in.Op](x, in.Scalar))
	case volleyAggregates[in.Op] != nil:
		return p.Aggregate(pipeline.Parse(string(in.Op) + "(x)"))
	}
	return p.Select(pipeline.Parse(expressions[in.Op]))
}

// Command returns `volley query` as a new process for each call, from one Arrow file
// in the page cache to another. It races the operations on numbers that the command can spell.
func Command(executable string) Contestant { return command(executable) }

type command string

func (command) Name() string { return "volley-command" }

func queryFlags(in Input) []string {
	switch {
	case in.Query != nil || in.Shape != Shape{} || in.Scalar != nil || !slices.Contains(numberTypes, in.Values.DataType()):
	case in.Op == Filter:
		return []string{"--where", "y", "--select", "x"}
	case in.Op == Cast && slices.Contains(numberTypes, in.To):
		return []string{"--select", in.To.Name() + "(x)"}
	case volleyAggregates[in.Op] != nil:
		return []string{"--agg", string(in.Op) + "(x)"}
	case expressions[in.Op] != "":
		return []string{"--select", expressions[in.Op]}
	}
	return nil
}

func (c command) Prepare(ctx context.Context, in Input) (_ *Entry, err error) {
	flags := queryFlags(in)
	if flags == nil {
		return nil, errors.ErrUnsupported
	}
	folder, err := os.MkdirTemp("", "volley-bench-")
	if err != nil {
		return nil, err
	}
	input, output := filepath.Join(folder, "in.arrow"), filepath.Join(folder, "out.arrow")
	args := append([]string{"query", input, "-o", output, "--threads", strconv.Itoa(dispatch.ConfigOf(ctx).Threads)}, flags...)
	run := Call(func() (any, error) {
		if said, err := exec.CommandContext(ctx, string(c), args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(said))
		}
		return nil, nil
	})
	entry := &Entry{Time: run.time, Close: func() { _ = os.RemoveAll(folder) }}
	table, _ := tableOf(in)
	rows := array.NewTableReader(table, 0)
	if rows.Next() {
		err = writeBatch(input, rows.RecordBatch())
	}
	if err == nil {
		_, err = run()
	}
	if err == nil {
		entry.Answer, err = readAnswer(ctx, output)
	}
	if err != nil {
		entry.Close()
	}
	return entry, err
}
