package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/engine"
)

// An Explanation says how a pipeline runs.
type Explanation struct {
	Steps []Step
	// Time is how long the run took, or zero if there has been none.
	Time time.Duration
	// Choice says why the work is on the CPU or a GPU, and from which measured rates. It is zero in a build without the tag cuda.
	Choice dispatch.Choice
}

// A Step is one stage, several that are fused, or a transfer to or from a GPU.
type Step struct {
	Stages     []string
	Backend    volley.Backend
	IsTransfer bool
	Note       string // why the work is not on the GPU

	// After a run: the rows that the step gave, and the time that it took on all goroutines together.
	Rows int64
	Time time.Duration
}

// Explain returns the steps of the last run of this pipeline that succeeded, with their
// rows and times; or before that, those that Collect would take with this context, by the rates so far.
func (p *Pipeline) Explain(ctx context.Context) (*Explanation, error) {
	if last := p.lastRun.Load(); last != nil {
		return last, nil
	}
	r, err := p.placedRun(ctx, toExplain)
	if err != nil {
		return nil, err
	}
	return r.explain(0), nil
}

func (r run) explain(elapsed time.Duration) *Explanation {
	steps, cpu := make([]Step, len(r.Steps)), r.CPU()
	for i, s := range r.Steps {
		steps[i] = Step{Stages: s.Lines, Backend: cpu, IsTransfer: s.IsTransfer, Note: s.Note}
		if steps[i].Rows, steps[i].Time = r.Figures(i); s.OnGPU {
			steps[i].Backend = dispatch.CUDA
		}
	}
	choice := r.choice
	if choice.OnGPU && !slices.ContainsFunc(r.Steps, func(s *engine.Step) bool { return s.OnGPU }) {
		choice.OnGPU, choice.Reason = false, "the backend cuda is forced, but has no step to run"
	}
	return &Explanation{steps, elapsed, choice}
}

// String returns a table with a line for each stage, and then any choice of place.
func (e *Explanation) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	line := func(number, backend, rows, elapsed any, stage string) {
		figures := ""
		if e.Time > 0 {
			figures = fmt.Sprintf("%v\t%v\t", rows, elapsed)
		}
		_, _ = fmt.Fprintf(table, "%v\t%v\t%s%s\n", number, backend, figures, stage) // a Builder takes every write
	}
	line("step", "backend", "rows", "time", "stage")
	for i, s := range e.Steps {
		first := s.Stages[0]
		if s.Note != "" {
			first += " (" + s.Note + ")"
		}
		line(i+1, s.Backend, s.Rows, s.Time.Round(time.Microsecond), first)
		for _, fused := range s.Stages[1:] {
			line("", "fused", "", "", fused)
		}
	}
	if e.Time > 0 {
		line("", "", "", e.Time.Round(time.Microsecond), "from start to end")
	}
	if _ = table.Flush(); e.Choice.Reason != "" {
		out.WriteString("\n" + e.Choice.String() + "\n")
	}
	return out.String()
}
