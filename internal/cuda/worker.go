package cuda

import (
	"fmt"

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
	settings exec.Settings
	device   *device.Device // nil for the context's
	program  *program.Program
	deviceGroups
}

// NewWorker returns a worker that the caller closes.
func NewWorker(settings exec.Settings, d *device.Device, p *program.Program) *Worker {
	w := &Worker{settings: settings, device: d, program: p}
	w.init(p)
	return w
}

// A pass is the work on one morsel.
type pass struct {
	*exec.Context
	worker *Worker
	inputs program.Batch
	first  int64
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
	inputs, err := m.Batch.Slice(m.Start, m.End)
	if err != nil {
		return inputs, err
	}
	c.Own(inputs)
	return steps(&pass{c, w, inputs, m.First})
}

func (p *pass) input(n *program.Node) *device.Array {
	return (*device.Array)(p.inputs.Columns[p.worker.program.Inputs[n.Detail.(int)]].(*gpu.Array))
}

func (p *pass) assemble(filters []*program.Node) *assembler {
	a := newAssembler(p.Context, p.worker.program, p.input)
	for _, n := range filters {
		a.filter(n)
	}
	return a
}

// run launches the instructions. The GPU tells only which row has no result; the CPU then says why.
func (p *pass) run(a *assembler) {
	if len(a.code) > 0 {
		checkRows(p.Context, a.launch(p.inputs.Rows), p.replay)
	}
}

func (p *pass) replay(row int) error {
	onHost, err := program.Build(len(p.inputs.Columns), 1, func(i int) (data.Column, error) {
		one, err := p.inputs.Columns[i].(*gpu.Array).Slice(row, row+1)
		if err != nil {
			return nil, err
		}
		defer one.Release()
		return one.Download(p.Ctx)
	})
	if err != nil {
		return err
	}
	defer onHost.Release()
	w, err := fused.NewWorker(p.Settings, p.worker.program, nil)
	if err != nil {
		return err
	}
	defer w.Close()
	if m := (program.Morsel{Batch: onHost, End: 1, First: p.first + int64(row)}); p.worker.program.Aggregates {
		err = w.Accumulate(m)
	} else {
		var selected program.Batch
		selected, err = w.Select(m)
		selected.Release()
	}
	if err == nil {
		err = fmt.Errorf("%w: row %d fails on the GPU, but not on the CPU", gpu.ErrDevice, p.first+int64(row))
	}
	return err
}

// columns runs the filters, and returns the nodes at full length, and which rows
// pass. Computed ones have values only in those rows.
func (p *pass) columns(nodes []*program.Node) (columns []*device.Array, mask device.Ptr) {
	a, rows := p.assemble(p.worker.program.Filters), p.inputs.Rows
	for _, n := range nodes {
		if n.Op == program.Input {
			columns = append(columns, p.input(n))
		} else {
			at := a.store(n, rows)
			columns = append(columns, deviceArray(p.Context, n.Type, rows, at.values, at.valid.Ptr, device.Parts{}))
		}
	}
	if len(p.worker.program.Filters) > 0 {
		mask = a.storeLive(rows)
	}
	p.run(a)
	return columns, mask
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

// Select is fused.Worker.Select.
func (w *Worker) Select(m program.Morsel) (program.Batch, error) {
	return w.do(m, func(p *pass) (program.Batch, error) {
		arrays, mask := p.columns(w.program.Columns)
		if mask == (device.Ptr{}) || p.Work.Err() != nil {
			return batchOf(p.Context, arrays, p.inputs.Rows)
		}
		cols := make([]*exec.Column, len(arrays)+1)
		for i, a := range append(arrays, deviceArray(p.Context, arrow.FixedWidthTypes.Boolean, p.inputs.Rows, mask, device.Ptr{}, device.Parts{})) {
			cols[i] = p.NewColumn()
			if err := p.OpenResident(cols[i], a); err != nil {
				return program.Batch{}, err
			}
		}
		results, kept, _ := filter(p.Context, cols[:len(arrays)], cols[len(arrays)], false) // the work keeps the error
		for i, result := range results {
			arrays[i] = (*device.Array)(result.(*gpu.Array))
		}
		return batchOf(p.Context, arrays, kept)
	})
}
