package engine

import (
	"cmp"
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
		if b.Rows == 0 {
			return nil
		}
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
		r.steps[0].lent = exec.Emptied(r.steps[0].lent)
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
		err = r.execute(batch)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.results) == 0:
		return p.emptyResult()
	}
	return r.Concatenate(r.results)
}

// execute has nothing to schedule if the batch is one span, for one stage that only streams.
func (r *batchRun) execute(batch arrow.RecordBatch) error {
	rows, source, last := int(batch.NumRows()), &r.steps[0], &r.steps[len(r.steps)-1]
	source.lend(batch)
	if _, streams := last.Stage.(Streaming); !streams || last.previous != source || last.NewAdapter != nil || len(source.lent) == 0 || rows == 0 || rows > exec.VectorRows {
		return r.Execute(r.collect)
	}
	return recovering(func() error {
		defer last.close()
		w := last.workers[0]
		if err := cmp.Or(r.ctx.Err(), w.start()); err != nil {
			return err
		}
		return w.stage.(Streaming).Push(Morsel{Batch: program.Batch{Columns: source.lent, Rows: rows}, End: rows}, r.collect)
	})
}

// lend has the source give the arrays of a batch as they are, to a Parallel step, whose workers check their
// buffers. It lends none unless they have the planned types and the batch's length.
func (s *StepRun) lend(batch arrow.RecordBatch) {
	rows, columns := int(batch.NumRows()), batch.Columns()
	if s.next == nil || !s.next.Parallel || len(columns) != len(s.Out) {
		return
	}
	for _, number := range s.Gives {
		var d *array.Data
		if !data.IsNil(columns[number]) {
			d, _ = columns[number].Data().(*array.Data)
		}
		if want := s.Out[number].Type; d == nil || d.Len() != rows || d.DataType() != want && !arrow.TypeEqual(d.DataType(), want) {
			s.lent = exec.Emptied(s.lent)
			return
		}
		s.lent = append(s.lent, columns[number])
	}
}

// emptyResult shares no arrays between results, since reading one may write to it.
func (p *Runner) emptyResult() (_ arrow.RecordBatch, err error) {
	columns := make([]arrow.Array, p.noRows.NumCols())
	for i, col := range p.noRows.Columns() {
		if columns[i], err = data.ArrayOf(col.Data()); err != nil {
			return nil, err
		}
		defer columns[i].Release()
	}
	return array.NewRecordBatch(p.Schema, columns, 0), nil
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
