package engine

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
)

// Limit keeps so many rows.
type Limit int64

func (l Limit) Plan(s *Step) Traits {
	return Traits{Lines: []string{fmt.Sprint("limit ", int64(l))}, Needs: s.Gives}
}

func (l Limit) Start(*StepRun) (Stage, error)      { return l, nil }
func (l Limit) LastRow() int64                     { return int64(l) - 1 }
func (Limit) FitToGPU(*Step, bool) (string, *Step) { return "", nil }
func (Limit) Close()                               {}

func (l Limit) Push(m Morsel, emit Emit) error {
	first, err := m.Batch.Slice(0, int(min(int64(l)-m.First, int64(m.Batch.Rows))))
	return handOn(emit, first, err)
}

// Map calls a user's function with each batch.
type Map struct {
	Func  func(context.Context, arrow.RecordBatch) (arrow.RecordBatch, error)
	Given *arrow.Schema
	step  *StepRun
}

func (Map) Plan(s *Step) Traits                  { return Traits{Lines: []string{"map"}, Needs: AllColumns(s.In)} }
func (f Map) Start(s *StepRun) (Stage, error)    { return Map{f.Func, f.Given, s}, nil }
func (Map) FitToGPU(*Step, bool) (string, *Step) { return "Go functions", nil }
func (Map) Close()                               {}

func (f Map) Push(m Morsel, emit Emit) error {
	batch, err := f.step.RecordOf(f.Given, m.Batch)
	if err != nil {
		return err
	}
	defer batch.Release()
	var result arrow.RecordBatch
	err = recovering(func() error { result, err = f.Func(f.step.ctx, batch); return err })
	if !data.IsNil(result) && result != batch {
		defer result.Release()
	}
	switch {
	case err != nil:
		return fmt.Errorf("map: %w", err)
	case data.IsNil(result):
		return nil
	}
	return f.step.emitColumns(result, f.step.Out, f.step.Gives, emit)
}
