package cuda

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/fused"
	"github.com/volley/volley/internal/program"
)

// MaxRows is the most rows in a morsel of a Worker.
const MaxRows = 1 << 30

// A Worker is a fused.Worker for batches on a GPU, and programs for which Lacks is empty.
type Worker struct {
	// InputStays says that the batches stay on the device anyway, so that holding them costs nothing.
	InputStays bool
	// CheckMemory, unless it is nil, is called as the groups grow. Its error ends the work.
	CheckMemory func() error

	settings exec.Settings
	device   *device.Device // nil for the context's
	program  *program.Program

	lookedUp
	lookups map[lookupKey]*lookup
	sets    memberSets

	totals    *totals // of an aggregate, which has this or the table
	table     *table
	seen      int64
	unchecked []unchecked
}

// unchecked is a batch that has been queued, and where its kernel records a row that fails.
type unchecked struct {
	inputs program.Batch
	first  int64
	slot   kept
}

// NewWorker returns a worker that the caller closes.
func NewWorker(settings exec.Settings, d *device.Device, p *program.Program) *Worker {
	w := &Worker{settings: settings, device: d, program: p, lookedUp: newLookedUp(), lookups: map[lookupKey]*lookup{}, sets: memberSets{}}
	if len(p.Keys) > 0 {
		w.table = newTable(layoutOf(p), p.Keys, w.lookedUp)
	} else if p.Aggregates {
		w.totals = &totals{layout: layoutOf(p)}
	}
	return w
}

// Close frees the worker's memory.
func (w *Worker) Close() {
	for _, l := range w.lookups {
		l.dictionary.hold(nil)
		l.table.hold(nil)
	}
	for _, u := range w.unchecked {
		u.inputs.Release()
		u.slot.hold(nil)
	}
	if w.sets.close(); w.table != nil {
		w.table.records.hold(nil)
	} else if w.totals != nil {
		w.totals.records.hold(nil)
	}
	w.unchecked = nil
}

// Bytes returns the memory that the records of the worker's groups take, and the values of their encoded keys on the host.
func (w *Worker) Bytes() int64 {
	if w.table == nil {
		return 0
	}
	bytes := 8 * int64(w.table.stride) * int64(w.table.groups)
	for _, encoder := range w.table.encoders {
		if encoder != nil {
			bytes += encoder.Values.Bytes()
		}
	}
	return bytes
}

// A pass is the work on some rows.
type pass struct {
	*exec.Context
	worker *Worker
	inputs program.Batch
	first  int64 // the number of its first row, among all that reach the program
}

// do runs steps as a call on the GPU.
func (w *Worker) do(m program.Morsel, steps func(p *pass) (program.Batch, error)) (program.Batch, error) {
	if err := w.settings.Ctx.Err(); err != nil {
		return program.Batch{}, err
	}
	c := exec.New(w.settings)
	defer c.End()
	c.Device = w.device
	Begin(c)
	p := (&pass{c, w, m.Batch, m.First - int64(m.Start)}).slice(m.Start, m.End)
	if err := c.Work.Err(); err != nil {
		return program.Batch{}, err
	}
	return steps(p)
}

func (p *pass) slice(start, end int) *pass {
	inputs, err := p.inputs.Slice(start, end)
	if p.Work.Fail(err); err != nil {
		return p
	}
	p.Own(inputs)
	return &pass{p.Context, p.worker, inputs, p.first + int64(start)}
}

func (p *pass) input(n *program.Node) *device.Array {
	return (*device.Array)(p.inputs.Columns[p.worker.program.Inputs[n.Detail.(int)]].(*gpu.Array))
}

// replay returns why a row has no result. The GPU tells only which row that is; the CPU then says why.
func (p *pass) replay(row int) error {
	m := program.Morsel{Batch: program.Batch{Rows: 1}, End: 1, First: p.first + int64(row)}
	for _, col := range p.inputs.Columns {
		one, err := downloadRow(p.Context, (*device.Array)(col.(*gpu.Array)), row)
		if err != nil {
			return err
		}
		m.Batch.Columns = append(m.Batch.Columns, one)
	}
	w, err := fused.NewWorker(p.Settings, p.worker.program, nil)
	if err != nil {
		return err
	}
	defer w.Close()
	if p.worker.program.Aggregates {
		err = w.Accumulate(m)
	} else {
		var selected program.Batch
		selected, err = w.Select(m)
		selected.Release()
	}
	return cmp.Or(err, onlyOnGPU(m.First))
}

// batchOf returns new references to arrays that the call owns, or the work's error.
func batchOf(c *exec.Context, arrays []*device.Array, rows int) (program.Batch, error) {
	if err := c.Work.Err(); err != nil {
		return program.Batch{}, err
	}
	return program.Build(len(arrays), rows, func(i int) (data.Column, error) {
		arrays[i].Retain()
		return (*gpu.Array)(arrays[i]), nil
	})
}

// Select is fused.Worker.Select. One kernel stores which rows pass, and the computed columns at full length; then those are filtered.
func (w *Worker) Select(m program.Morsel) (program.Batch, error) {
	return w.do(m, func(p *pass) (program.Batch, error) {
		f := p.fuse("rows")
		f.applyFilters()
		var arrays []*device.Array
		for _, n := range w.program.Columns {
			if n.Op == program.Input {
				arrays = append(arrays, p.input(n))
			} else {
				arrays = append(arrays, f.store(n.Type, f.value(n)))
			}
		}
		checks := []rowCheck{{f.check(), p.replay}}
		if len(w.program.Filters) == 0 {
			f.run()
			readSizes(p.Context, checks)
			return batchOf(p.Context, arrays, p.inputs.Rows)
		}
		mask := deviceArray(p.Context, arrow.FixedWidthTypes.Boolean, p.inputs.Rows, f.storeBit(f.Live()), device.Ptr{}, device.Parts{})
		f.run()
		return p.filter(arrays, mask, checks)
	})
}

func (p *pass) filter(arrays []*device.Array, mask *device.Array, checks []rowCheck) (program.Batch, error) {
	cols := make([]*exec.Column, len(arrays)+1)
	for i, a := range append(arrays, mask) {
		if cols[i] = p.NewColumn(); p.Work.Err() != nil {
			return program.Batch{}, p.Work.Err()
		} else if err := p.OpenResident(cols[i], a); err != nil {
			return program.Batch{}, err
		}
	}
	results, kept, _ := filter(p.Context, cols[:len(arrays)], cols[len(arrays)], false, checks...) // the work keeps the error
	for i, result := range results {
		arrays[i] = (*device.Array)(result.(*gpu.Array))
	}
	return batchOf(p.Context, arrays, kept)
}

// Accumulate is fused.Worker.Accumulate.
func (w *Worker) Accumulate(m program.Morsel) error {
	_, err := w.do(m, func(p *pass) (program.Batch, error) {
		if w.seen += int64(p.inputs.Rows); w.table != nil {
			w.table.add(p, device.Bits{})
		} else if failures := w.totals.add(p); w.InputStays && failures != (errorSlot{}) {
			p.inputs.Retain()
			w.unchecked = append(w.unchecked, unchecked{inputs: p.inputs, first: p.first})
			w.unchecked[len(w.unchecked)-1].slot.replace(p.Context, failures.Ptr)
		} else {
			checkRows(p.Context, failures, p.replay)
		}
		return program.Batch{}, p.Work.Err()
	})
	return err
}

// Finish is fused.Worker.Finish.
func (w *Worker) Finish() (program.Batch, error) {
	return w.do(program.Morsel{}, func(p *pass) (program.Batch, error) {
		var checks []rowCheck
		for _, u := range w.unchecked {
			checks = append(checks, rowCheck{errorSlot{u.slot.at()}, (&pass{p.Context, w, u.inputs, u.first}).replay})
		}
		finish, groups := w.totals.finish, 1
		if w.table != nil {
			finish, groups = w.table.finish, w.table.groups
		}
		arrays, overflows := finish(p.Context, w.program, w.seen)
		readSizes(p.Context, append(checks, overflows...))
		return batchOf(p.Context, arrays, groups)
	})
}
