package engine

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/fused"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// Fused is neighbouring filters, projections and perhaps an aggregate, which run as one program.
type Fused struct {
	Program      *program.Program // until it is planned, it has all the step's columns
	Lines        []string
	FiltersAfter []int // for each line that is a filter, the program's filters up to its last; else zero

	passes []int // the places in a batch of the columns that it passes on
	step   *StepRun
	worker interface { // of package fused or cuda
		Select(Morsel) (program.Batch, error)
		Accumulate(Morsel) error
		Finish() (program.Batch, error)
		Bytes() int64
		Close()
	}
}

type (
	projection  struct{ Fused }
	aggregation struct{ Fused }
)

// Stage returns a Blocking stage if the program aggregates, and else a Streaming one.
func (f Fused) Stage() Stage {
	if f.Program.Aggregates {
		return &aggregation{f}
	}
	return &projection{f}
}

// Start makes no worker for a program that only passes columns on.
func (f Fused) Start(s *StepRun) (Stage, error) {
	if f.step = s; s.Parallel && s.OnGPU {
		w := cuda.NewWorker(s.settings, s.source.device, f.Program)
		f.worker, w.InputStays, w.CheckMemory = w, s.readsMemory(), func() error { return s.checkBytes(w.Bytes()) }
	} else if s.Parallel {
		w, err := fused.NewWorker(s.settings, f.Program, s.arguments)
		if err != nil {
			return nil, err
		}
		f.worker = w
	}
	return f.Stage(), nil
}

func (f *Fused) Stop() {
	if f.worker != nil {
		f.worker.(*fused.Worker).Stop()
	}
}

func (f *Fused) Restart() error {
	if f.worker == nil {
		return nil
	}
	return f.worker.(*fused.Worker).Start(f.step.settings, f.step.arguments)
}

func (f *Fused) Close() {
	if f.worker != nil {
		f.worker.Close()
	}
}

func (f *projection) Push(m Morsel, emit Emit) error {
	if f.worker == nil {
		return f.step.emitSome(m.Batch, f.passes, emit)
	}
	selected, err := f.worker.Select(m)
	return handOn(emit, selected, err)
}

func (f *aggregation) Consume(m Morsel) error { return f.worker.Accumulate(m) }
func (f *aggregation) Bytes() int64           { return f.worker.Bytes() }

func (f *aggregation) Merge(other Stage) error {
	return f.worker.(*fused.Worker).Merge(other.(*aggregation).worker.(*fused.Worker))
}

func (f *aggregation) Finish(emit Emit) error {
	all, err := f.worker.Finish()
	return handOn(func(b program.Batch) error { return f.step.emitSome(b, f.step.Gives, emit) }, all, err)
}

// emitSome passes on the columns in some places. One goroutine calls it at a time.
func (s *StepRun) emitSome(b program.Batch, places []int, emit Emit) error {
	defer func() { s.lent = exec.Emptied(s.lent) }()
	for _, place := range places {
		s.lent = append(s.lent, b.Columns[place])
	}
	return emit(program.Batch{Columns: s.lent, Rows: b.Rows})
}

// withOneOrder checks that the batches agree in the order of each ordered dictionary that is compared by
// position. It gives each the values of the earlier ones too, or for a table those of all its chunks.
func withOneOrder(s *StepRun, compared []int) (Adapter, error) {
	orders := map[int]*selection.Order{}
	for _, number := range compared {
		orders[number] = selection.NewOrder(types.Ordered(s.In[number].Type), cast.To)
		if table, ok := s.source.Data.(arrow.Table); ok && s.readsMemory() {
			c := exec.New(s.settings)
			col, err := c.Open(table.Column(number))
			if err == nil {
				err = orders[number].LearnChunks(c, col)
			}
			if c.End(); err != nil {
				return nil, data.InColumn(s.In[number].Name, err)
			}
		}
	}
	return func(b program.Batch) (program.Batch, error) {
		return program.Build(len(b.Columns), b.Rows, func(place int) (data.Column, error) {
			number := s.Needs[place]
			if !slices.Contains(compared, number) {
				return program.Slice(b.Columns[place], 0, b.Rows)
			}
			col, err := exec.Retained(s.settings, func(c *exec.Context) (arrow.ArrayData, error) {
				return orders[number].Widen(c, b.Columns[place].(arrow.Array).Data())
			})
			if err != nil {
				return nil, data.InColumn(s.In[number].Name, err)
			}
			return col, nil
		})
	}, nil
}

// The rest is all that the engine knows of the inside of a program.

func (f *Fused) Plan(s *Step) Traits {
	if !f.Program.Aggregates {
		f.Program.Columns = picked(f.Program.Columns, s.Gives)
	}
	t, _ := f.inspect()
	return t
}

// inspect gives each input its place in a batch, and returns their nodes by number.
func (f *Fused) inspect() (t Traits, inputs map[int]*program.Node) {
	p, inputs := f.Program, map[int]*program.Node{}
	var compared []int
	p.Walk(func(n *program.Node) {
		if n.Op == program.Input {
			inputs[n.Detail.(int)] = n
		}
		for _, arg := range n.Args {
			if n.ComparesPositions() && arg.Op == program.Input && types.Ordered(arg.Type) != nil {
				compared = append(compared, arg.Detail.(int))
			}
		}
	})
	t = Traits{Lines: f.Lines, Needs: slices.Sorted(maps.Keys(inputs)), Holds: "the groups"}
	p.Inputs, f.passes = make(map[int]int, len(inputs)), nil
	for place, number := range t.Needs {
		p.Inputs[number] = place
	}
	for _, n := range p.Columns {
		const madeText = 16 // most are numbers or dates, written out
		switch n.Op {
		case program.Input:
			f.passes = append(f.passes, p.Inputs[n.Detail.(int)])
		case program.Constant:
			if row, err := n.Row(nil); err == nil {
				t.MadeBytes += bytesPerValue(row.Data())
			}
		default:
			t.MadeBytes += float64(bytesOfType(n.Type, madeText))
		}
	}
	t.Parallel = p.Aggregates || len(p.Filters) > 0 || len(f.passes) < len(p.Columns)
	if t.WorthUpload = t.Parallel; len(compared) > 0 {
		t.NewAdapter = func(s *StepRun) (Adapter, error) { return withOneOrder(s, compared) }
	}
	return t, inputs
}

func (f *Fused) lacksOnGPU(fields []arrow.Field) string {
	if i := slices.IndexFunc(fields, func(f arrow.Field) bool { return device.CheckType(f.Type) != nil }); i >= 0 {
		return "columns of " + fields[i].Type.String()
	}
	return cuda.Lacks(f.Program)
}

// FitToGPU moves as many leading filters as a GPU has to the head, so that fewer rows come down.
func (f *Fused) FitToGPU(s *Step, _ bool) (string, *Step) {
	lacks := f.lacksOnGPU(s.readAndCarried(s.In))
	if lacks == "" {
		return "", nil
	}
	head, filters := Fused{Program: new(program.Program)}, f.Program.Filters
	for _, n := range filters {
		if head.Program.Filters = filters[:len(head.Lines)+1]; head.lacksOnGPU(picked(s.In, s.Needs)) != "" {
			break
		}
		head.Lines = append(head.Lines, "filter "+n.Text.String())
	}
	moved := len(head.Lines)
	if moved == 0 {
		return lacks, nil
	}
	for line, filtersSoFar := range slices.Backward(f.FiltersAfter) {
		if filtersSoFar > 0 && filtersSoFar <= moved {
			f.Lines = slices.Delete(f.Lines, line, line+1)
		}
	}
	head.Program.Filters, f.Program.Filters = filters[:moved], filters[moved:]
	traits, inputs := f.inspect()
	for _, number := range traits.Needs {
		head.Program.Columns = append(head.Program.Columns, inputs[number])
	}
	s.Traits = traits
	traits, _ = head.inspect()
	return lacks, &Step{Stage: head.Stage(), In: s.In, Out: s.In, Gives: s.Needs, Traits: traits}
}
