package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/engine"
	"github.com/volley/volley/internal/ops/logic"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// A step is the draft of an engine.Step: one stage, or several that are fused.
type step struct {
	out   []arrow.Field
	stage engine.Stage // nil while stages may still be fused into it

	// See engine.Fused.
	program      *program.Program
	stages       []string
	filtersAfter []int
}

// A planner builds a plan, stage by stage.
type planner struct {
	ctx      context.Context
	steps    []*step
	metadata arrow.Metadata

	// The step that later stages may fuse with, if any, and its columns so far.
	open  *step
	scope *scope

	parameters map[string]*program.Node
	doubts     map[string]error // of the source's columns, by name; see Scanner

	aggregation *aggregation // if the last stage was one
}

func (p *Pipeline) plan(ctx context.Context, declared []parameter) (*engine.Plan, error) {
	switch {
	case p.source == nil:
		return nil, data.Invalid("a pipeline starts with From")
	case p.source.Err != nil:
		return nil, p.source.Err
	case p.memoryLimit <= 0:
		return nil, data.Invalid("the memory limit must be positive, not %d", p.memoryLimit)
	}
	parameters, err := p.parameterNodes(declared)
	if err != nil {
		return nil, err
	}
	pl := &planner{ctx: ctx, parameters: parameters, metadata: p.source.Schema.Metadata()}
	if doubter, ok := p.source.Data.(interface{ Doubt(int) error }); ok {
		pl.doubts = map[string]error{}
		for i, field := range p.source.Schema.Fields() {
			pl.doubts[field.Name] = doubter.Doubt(i)
		}
	}
	pl.steps = []*step{{out: p.source.Schema.Fields()}}
	for _, s := range p.stages {
		if s.name != "partial" {
			pl.aggregation = nil
		}
		if err := s.add(pl); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return pl.finish(p.memoryLimit), nil
}

// finish works back from the result, to find the columns that each step must carry.
func (pl *planner) finish(memoryLimit int64) *engine.Plan {
	plan := &engine.Plan{Steps: make([]*engine.Step, len(pl.steps)), Schema: arrow.NewSchema(pl.fields(), &pl.metadata), MemoryLimit: memoryLimit}
	wanted := engine.AllColumns(pl.fields())
	for i, draft := range slices.Backward(pl.steps) {
		s := &engine.Step{Stage: draft.stage, Out: draft.out, Gives: wanted}
		if plan.Steps[i] = s; i == 0 {
			s.Lines = []string{"read " + columnList(s)}
			break
		}
		if s.In = pl.steps[i-1].out; s.Stage == nil {
			s.Stage = engine.Fused{Program: draft.program, Lines: draft.stages, FiltersAfter: draft.filtersAfter}.Stage()
		}
		s.Traits = s.Stage.Plan(s)
		wanted = s.Needs
	}
	if len(pl.steps) > 1 && pl.steps[1].program != nil && len(pl.steps[1].program.Filters) > 0 {
		filters := pl.steps[1].program.Filters
		plan.MayMatch = func(ctx context.Context, bounds func(int) Bounds) bool {
			judge := newPruner(ctx, bounds)
			return !slices.ContainsFunc(filters, func(n *program.Node) bool { return !judge.mayBe(n, true) })
		}
	}
	return plan
}

// fuse returns the scope of the open step, which it starts if need be.
func (pl *planner) fuse(stage string) *scope {
	if pl.open == nil {
		pl.open = pl.add(nil)
		pl.open.program, pl.scope = new(program.Program), newScope(pl.ctx, pl.open.out)
		pl.scope.parameters = pl.parameters
		for i, field := range pl.open.out {
			if doubt := pl.doubts[field.Name]; doubt != nil && field.Type.ID() == arrow.STRING {
				pl.scope.doubts[pl.scope.nodes[i]] = doubt
			}
		}
	}
	pl.open.stages, pl.open.filtersAfter = append(pl.open.stages, stage), append(pl.open.filtersAfter, 0)
	return pl.scope
}

// fields ends the open step, and returns the columns so far.
func (pl *planner) fields() []arrow.Field {
	if pl.open != nil {
		pl.open.out, pl.open.program.Columns = pl.scope.fields, pl.scope.nodes
		pl.open, pl.scope = nil, nil
	}
	return pl.steps[len(pl.steps)-1].out
}

// current returns the columns so far.
func (pl *planner) current() []arrow.Field {
	if pl.open != nil {
		return pl.scope.fields
	}
	return pl.fields()
}

// add appends a step that, so far, keeps its columns.
func (pl *planner) add(stage engine.Stage) *step {
	s := &step{out: pl.fields(), stage: stage}
	pl.steps = append(pl.steps, s)
	return s
}

func (pl *planner) limit(rows int64) error {
	if rows < 0 {
		return data.Invalid("%d is negative", rows)
	}
	pl.add(engine.Limit(rows))
	return nil
}

func (pl *planner) mapBatches(schema *arrow.Schema, f MapFunc) error {
	if f == nil {
		return data.Invalid("the function is nil")
	}
	if s := pl.add(engine.Map{Func: f, Given: arrow.NewSchema(pl.fields(), &pl.metadata)}); schema != nil {
		s.out, pl.metadata = schema.Fields(), schema.Metadata()
	}
	return nil
}

func (pl *planner) take(indices volley.Column) error {
	if data.IsNil(indices) || !arrow.IsInteger(indices.DataType().ID()) {
		return fmt.Errorf("%w: the indices must be a column of integers", arrow.ErrType)
	}
	s := pl.add(&engine.Take{Indices: indices})
	s.out = mapped(s.out, func(f arrow.Field) arrow.Field { f.Nullable = true; return f }) // an index may be null
	return nil
}

// filter makes each side of && a filter, so that the second reads only where the first keeps.
func (pl *planner) filter(predicate Expr) error {
	s := pl.fuse("filter " + brief(predicate).String())
	var add func(e Expr) error
	add = func(e Expr) error {
		if e.function == logic.And {
			if err := add(e.args[0]); err != nil {
				return err
			}
			return add(e.args[1])
		}
		n, err := s.column(e)
		if err != nil {
			return err
		}
		n = s.typedNulls(n, arrow.FixedWidthTypes.Boolean)
		if types.Decoded(n.Type).ID() != arrow.BOOL {
			return fmt.Errorf("%w: %s is %s, not boolean", arrow.ErrType, e, n.Type)
		}
		pl.open.program.Filters = append(pl.open.program.Filters, n)
		pl.open.filtersAfter[len(pl.open.stages)-1] = len(pl.open.program.Filters)
		return nil
	}
	return add(predicate)
}

func (pl *planner) project(name string, exprs []Expr, keepOthers bool) error {
	s := pl.fuse(name + " " + formatList(exprs))
	if err := checkNames(exprs); err != nil {
		return err
	}
	fields, nodes := make([]arrow.Field, len(exprs)), make([]*program.Node, len(exprs))
	for i, e := range exprs {
		var err error
		if fields[i], nodes[i], err = s.field(e); err != nil {
			return err
		}
	}
	pl.metadata = arrow.Metadata{} // it may describe the old columns
	if !keepOthers {
		s.define(fields, nodes)
		return nil
	}
	for i, field := range fields {
		if err := s.put(field, nodes[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkNames(exprs []Expr) error {
	taken := map[string]bool{}
	for _, e := range exprs {
		if err := e.Err(); err != nil {
			return err
		}
		name := e.Name()
		if taken[name] {
			return data.Invalid("two columns would be named %q", name)
		}
		taken[name] = true
	}
	return nil
}

func columnList(s *engine.Step) string {
	if len(s.Gives) == 0 {
		return "no columns"
	}
	return strings.Join(mapped(s.Carried(), func(f arrow.Field) string { return formatColumn(f.Name) }), ", ")
}
