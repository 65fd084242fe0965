package dispatch

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/program"
)

// MaxGPURows is the most rows in a morsel of a GPUWorker.
const MaxGPURows = 1 << 30

// A GPUWorker is a Worker for batches on a GPU, and programs for which LacksOnGPU is
// empty. Programs should use package pipeline.
type GPUWorker struct {
	ctx     context.Context
	device  *device.Device // nil for the context's
	program *program.Program

	deviceGroups
}

// NewGPUWorker returns a worker that the caller closes.
func NewGPUWorker(ctx context.Context, d *device.Device, p *program.Program) *GPUWorker {
	w := &GPUWorker{ctx: ctx, device: d, program: p}
	w.init(p)
	return w
}

// A pass is the work on one morsel.
type pass struct {
	*call
	worker *GPUWorker
	inputs program.Batch
	first  int64
}

// do runs steps as a call on the GPU.
func (w *GPUWorker) do(m Morsel, steps func(p *pass) (program.Batch, error)) (program.Batch, error) {
	c, err := begin(w.ctx)
	if err != nil {
		return program.Batch{}, err
	}
	defer c.end()
	c.device, c.placement = w.device, onGPU
	c.engine()
	inputs, err := m.Batch.Slice(m.Start, m.End)
	if err != nil {
		return inputs, err
	}
	c.own(inputs)
	return steps(&pass{c, w, inputs, m.First})
}

func (p *pass) input(n *program.Node) *device.Array {
	return (*device.Array)(p.inputs.Columns[p.worker.program.Inputs[n.Detail.(int)]].(*gpu.Array))
}

func (p *pass) assemble(filters []*program.Node) *assembler {
	a := newAssembler(p.call, p.worker.program, p.input)
	for _, n := range filters {
		a.filter(n)
	}
	return a
}

// run launches the instructions. The GPU tells only which row has no result; the CPU then says why.
func (p *pass) run(a *assembler) {
	if len(a.code) > 0 {
		p.checkFault(a.launch(p.inputs.Rows), p.replay)
	}
}

func (p *pass) replay(row int) error {
	onHost, err := program.Build(len(p.inputs.Columns), 1, func(i int) (data.Column, error) {
		one, err := p.inputs.Columns[i].(*gpu.Array).Slice(row, row+1)
		if err != nil {
			return nil, err
		}
		defer one.Release()
		return one.Download(p.ctx)
	})
	if err != nil {
		return err
	}
	defer onHost.Release()
	w, err := NewWorker(p.onOneCore(), p.worker.program)
	if err != nil {
		return err
	}
	defer w.Close()
	if m := (Morsel{onHost, 0, 1, p.first + int64(row)}); w.program.Aggregates {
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
			columns = append(columns, p.deviceArray(n.Type, rows, at.values, at.valid.Ptr, device.Parts{}))
		}
	}
	if len(p.worker.program.Filters) > 0 {
		mask = a.storeLive(rows)
	}
	p.run(a)
	return columns, mask
}

// batchOf returns new references to arrays that the call owns, or the work's error.
func (c *call) batchOf(arrays []*device.Array, rows int) (program.Batch, error) {
	if err := c.work.Err(); err != nil {
		return program.Batch{}, err
	}
	return program.Build(len(arrays), rows, func(i int) (data.Column, error) {
		arrays[i].Retain()
		return (*gpu.Array)(arrays[i]), nil
	})
}

// Select is Worker.Select.
func (w *GPUWorker) Select(m Morsel) (program.Batch, error) {
	return w.do(m, func(p *pass) (program.Batch, error) {
		arrays, mask := p.columns(w.program.Columns)
		if mask == (device.Ptr{}) || p.work.Err() != nil {
			return p.batchOf(arrays, p.inputs.Rows)
		}
		cols := make([]*column, len(arrays)+1)
		for i, a := range append(arrays, p.deviceArray(arrow.FixedWidthTypes.Boolean, p.inputs.Rows, mask, device.Ptr{}, device.Parts{})) {
			cols[i] = p.newColumn()
			if err := p.openResident(cols[i], a); err != nil {
				return program.Batch{}, err
			}
		}
		results, kept, _ := cuda{}.filter(p.call, cols[:len(arrays)], cols[len(arrays)], false) // the work keeps the error
		for i, result := range results {
			arrays[i] = (*device.Array)(result.(*gpu.Array))
		}
		return p.batchOf(arrays, kept)
	})
}
