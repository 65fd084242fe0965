package engine

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
)

// A Runner runs one plan on record batches, on the CPU. It keeps idle runs, each with its
// first workers, so that a small batch pays for neither. It does not time them.
type Runner struct {
	*Plan
	parameters int
	noRows     arrow.RecordBatch
	idle       sync.Pool
}

type batchRun struct {
	*Run
	input   Source
	results []arrow.RecordBatch
	collect Emit
}

// NewRunner takes a plan that has not been placed, whose programs have so many parameters.
func NewRunner(plan *Plan, parameters int) (*Runner, error) {
	noRows, err := concatenate(exec.Planning, plan.Schema, nil)
	return &Runner{Plan: plan, parameters: parameters, noRows: noRows}, err
}

func (p *Runner) newRun() *batchRun {
	r := &batchRun{Run: newRun(p.Plan)}
	r.isReused, r.arguments = true, make([]program.Argument, p.parameters)
	r.collect = func(b program.Batch) error {
		result, err := r.RecordOf(p.Schema, b)
		if err == nil {
			r.results = append(r.results, result)
		}
		return err
	}
	return r
}

// Run returns the result for a batch of the planned schema, which the caller releases. bind sets the arguments.
func (p *Runner) Run(ctx context.Context, batch arrow.RecordBatch, bind func([]program.Argument) error) (result arrow.RecordBatch, err error) {
	r, _ := p.idle.Get().(*batchRun)
	if r == nil {
		r = p.newRun()
	}
	defer func() {
		for _, part := range r.results {
			part.Release()
		}
		clear(r.arguments)
		r.results, r.input.record, r.ctx, r.settings = exec.Emptied(r.results), nil, nil, exec.Settings{}
		if result != nil { // after an error, its workers may be in any state
			p.idle.Put(r)
		} else {
			r.closeSpares()
		}
	}()
	r.input.record = batch
	if err = r.begin(ctx, &r.input); err == nil {
		err = bind(r.arguments)
	}
	if err == nil {
		err = r.Execute(r.collect)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.results) == 0:
		return p.emptyResult(), nil
	}
	return r.Concatenate(r.results)
}

// emptyResult shares no arrays between results, since reading one may write to it.
func (p *Runner) emptyResult() arrow.RecordBatch {
	columns := make([]arrow.Array, p.noRows.NumCols())
	for i, col := range p.noRows.Columns() {
		columns[i] = array.MakeFromData(col.Data())
		defer columns[i].Release()
	}
	return array.NewRecordBatch(p.Schema, columns, 0)
}

// Concatenate returns some batches of the run's result as one, which the caller releases.
func (r *Run) Concatenate(parts []arrow.RecordBatch) (arrow.RecordBatch, error) {
	if len(parts) == 1 {
		parts[0].Retain()
		return parts[0], nil
	}
	return concatenate(r.settings, r.plan.Schema, parts)
}

func concatenate(settings exec.Settings, schema *arrow.Schema, parts []arrow.RecordBatch) (arrow.RecordBatch, error) {
	c, table := exec.New(settings), TableOf(schema, parts)
	defer table.Release()
	defer c.End()
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		col, err := c.Open(table.Column(i))
		if err == nil {
			columns[i], err = c.ArrayOf(whole(c, col))
		}
		if err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, columns, table.NumRows()), nil
}

func whole(c *exec.Context, col *exec.Column) (arrow.ArrayData, error) {
	if col.Rows == 0 {
		return selection.AllNull(c, col.Type, 0)
	}
	if joined, err := selection.Concatenate(c, col); !data.IsNil(joined) || err != nil {
		return joined, err
	}
	col, err := selection.OneChunk(c, col)
	if err != nil {
		return nil, err
	}
	return col.Chunks[0].Data, nil
}
