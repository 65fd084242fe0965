package bench

import (
	"context"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/pipeline"
)

// The shares of a copy's bandwidth that a GPU should reach, and its speedups over CuPy and PyTorch.
var operationTargets = map[Op]Target{
	Sum: {CopyShare: 0.9}, Greater: {CopyShare: 0.9}, Equal: {CopyShare: 0.9}, Add: {CopyShare: 0.9}, Multiply: {CopyShare: 0.9},
	Cast: {CopyShare: 0.9, Speedup: 1}, Filter: {CopyShare: 0.8, Speedup: 2}, Take: {Speedup: 1},
}

// asManyBytes returns the length at which a case's input is at least as large as so many rows of int32.
func asManyBytes(rows, rowBytes int) int {
	return int((4*int64(rows) + int64(rowBytes) - 1) / int64(rowBytes))
}

// GeneratedTargetsForGPU returns the cases of [GeneratedForGPU], each with its [Target]. Wider
// values get fewer rows, so that every input is as large as so many rows of int32.
func GeneratedTargetsForGPU(rows int) []Case {
	cases := operationsForGPU(func(rowBytes int) int { return asManyBytes(rows, rowBytes) })
	for i, c := range cases {
		cases[i] = withTarget(c, func(Input) Target { return operationTargets[c.Op] })
	}
	return cases
}

// GeneratedPipelineTargetsForGPU returns Q6 and Q1, on floats and on decimals, and a sum by a million
// keys, each with its [Target]. Their lengths are as for [GeneratedTargetsForGPU].
func GeneratedPipelineTargetsForGPU(rows int) (cases []Case) {
	const compile = 200 * time.Millisecond
	q6 := func(in Input) Target {
		return Target{CopyShare: 0.8, LiveBytes: liveBytes(in.Query.Table, q6Steps), Speedup: 4, Compile: compile}
	}
	q1 := func(Input) Target { return Target{CopyShare: 0.5, Compile: compile} }
	groups := func(Input) Target { return Target{Speedup: 2, Compile: compile} }
	targets := map[string]func(Input) Target{"q6": q6, "q6 decimal": q6, "q1": q1, "q1 decimal": q1, millionKeys: groups}
	for _, generate := range []func(int) []Case{GeneratedPipelinesForGPU, GeneratedDecimalPipelines} {
		for i, oneRow := range generate(1) {
			if target := targets[oneRow.Name]; target != nil {
				cases = append(cases, withTarget(generate(asManyBytes(rows, int(oneRow.Make().bytes())))[i], target))
			}
		}
	}
	return cases
}

func withTarget(c Case, targetOf func(Input) Target) Case {
	return Case{c.Op, c.Name, c.Rows, func() Input {
		in := c.Make()
		in.Target = new(targetOf(in))
		return in
	}}
}

// A queryStep is a column, in the order in which a query first reads it, and any filter on it.
type queryStep struct{ column, filter string }

func filterOf(steps []queryStep) string {
	var filters []string
	for _, step := range steps {
		if step.filter != "" {
			filters = append(filters, step.filter)
		}
	}
	return strings.Join(filters, " && ")
}

// sectorBytes is the least that a GPU fetches from its memory.
const sectorBytes = 32

// liveBytes counts the first step's column, and of each later one the sectors that hold a row which the steps before it keep.
func liveBytes(table arrow.RecordBatch, steps []queryStep) (bytes int64) {
	for i, step := range steps {
		column := table.Column(table.Schema().FieldIndices(step.column)[0])
		if i == 0 {
			bytes += bytesOf(column)
			continue
		}
		width, last := column.DataType().(arrow.FixedWidthDataType).Bytes(), int64(-1)
		forEachKeptRow(table, filterOf(steps[:i]), func(row int64) {
			if sector := row * int64(width) / sectorBytes; sector != last {
				bytes, last = bytes+sectorBytes, sector
			}
		})
	}
	return bytes
}

func forEachKeptRow(table arrow.RecordBatch, filter string, visit func(row int64)) {
	cpus := dispatch.CPUBackends()
	masks, err := pipeline.From(table).Select(pipeline.Parse(filter)).Collect(volley.WithBackend(context.Background(), cpus[len(cpus)-1]))
	if err != nil {
		panic(err) // the filter was written for this table
	}
	defer masks.Release()
	first := int64(0)
	for _, chunk := range masks.Column(0).Data().Chunks() {
		mask := chunk.(*array.Boolean)
		for row := range mask.Len() {
			if mask.Value(row) {
				visit(first + int64(row))
			}
		}
		first += int64(mask.Len())
	}
}
