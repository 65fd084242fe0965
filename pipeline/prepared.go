package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/engine"
	"github.com/volley/volley/internal/program"
)

// For starts a pipeline that has a schema and no data, for [Pipeline.Prepare].
func For(schema *arrow.Schema) *Pipeline {
	return &Pipeline{source: engine.SourceFor(schema), memoryLimit: DefaultMemoryLimit}
}

// A Prepared pipeline has been checked and planned once, for any data of one schema. Any number of goroutines
// may run it at once, each with its own parameters and context. It keeps nothing of a run, and needs no release.
type Prepared struct {
	stages     *Pipeline // with no data
	parameters []parameter
	runner     *engine.Runner
}

// Prepare plans the pipeline for its source's schema, and leaves the source's data alone. Each parameter that has no
// value from [Pipeline.Bind] needs a type; if there is none, declared may be nil. Keep the indices of any Take while the result is in use.
func (p *Pipeline) Prepare(declared Types) (*Prepared, error) {
	prepared, nulls := &Prepared{stages: p.clone()}, Params{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		parameter, err := newParameter(name, declared[name])
		if err != nil {
			return nil, named(wrapParameter(name, err))
		}
		prepared.parameters, nulls[name] = append(prepared.parameters, parameter), scalar.MakeNullScalar(parameter.Type)
	}
	plan, err := p.plan(context.Background(), prepared.parameters)
	if err == nil && len(nulls) > 0 { // a plan does not see the types of parameters that are settings
		_, err = p.Bind(nulls).Schema()
	}
	if err == nil {
		prepared.stages.source = engine.SourceFor(p.source.Schema)
		prepared.runner, err = engine.NewRunner(plan, len(declared))
	}
	if err != nil {
		return nil, named(err)
	}
	return prepared, nil
}

// Schema returns the schema of every result.
func (p *Prepared) Schema() *arrow.Schema { return p.runner.Schema }

// Run returns the result for one batch, as one batch that the caller releases. On the CPU it plans nothing,
// and a filter and projection allocate only that result. Each value must convert exactly to its declared type, or be nil.
func (p *Prepared) Run(ctx context.Context, batch arrow.RecordBatch, params Params) (result arrow.RecordBatch, err error) {
	if data.IsNil(batch) {
		return nil, named(fmt.Errorf("%w: the batch is nil", arrow.ErrType))
	}
	if backend, _ := dispatch.ConfigOf(ctx).Backend.Resolve(); backend == dispatch.CUDA { // the run reports any error
		return p.runOnGPU(ctx, batch, params)
	}
	if err = p.checkSchema(batch.Schema()); err == nil {
		result, err = p.runner.Run(ctx, batch, func(arguments []program.Argument) error { return p.open(arguments, params) })
	}
	return result, named(err)
}

func (p *Prepared) runOnGPU(ctx context.Context, batch arrow.RecordBatch, params Params) (arrow.RecordBatch, error) {
	r, err := p.From(batch, params).newRun(ctx, toEndOnHost)
	if err != nil {
		return nil, err
	}
	parts, err := collect(r, r.RecordOf)
	if err != nil {
		return nil, err
	}
	defer data.ReleaseAll(&parts)
	result, err := r.Concatenate(parts)
	return result, named(err)
}

// From returns the pipeline on any source that the function [From] takes, with values as for Run. That is planned
// anew with the values, so that a Scanner can skip the parts that they rule out. More stages may follow.
func (p *Prepared) From(source volley.Data, params Params) *Pipeline {
	literals, err := p.literals(params)
	bound := p.stages.Bind(literals)
	if bound.source = engine.NewSource(source); bound.source.Err == nil {
		if bound.source.Err = p.checkSchema(bound.source.Schema); bound.source.Err == nil {
			bound.source.Err, bound.source.Schema = err, p.stages.source.Schema
		}
	}
	return bound
}

func (p *Prepared) literals(params Params) (Params, error) {
	arguments, literals := make([]program.Argument, len(p.parameters)), Params{}
	err := p.open(arguments, params)
	for i := 0; i < len(arguments) && err == nil; i++ {
		literals[p.parameters[i].name], err = p.parameters[i].literal(&arguments[i])
	}
	return literals, err
}

// open converts the value of each parameter.
func (p *Prepared) open(arguments []program.Argument, params Params) error {
	for i := range p.parameters {
		parameter := &p.parameters[i]
		value, isGiven := params[parameter.name]
		if !isGiven {
			return p.mismatch(params, parameter.name)
		}
		if err := parameter.open(&arguments[i], value); err != nil {
			return wrapParameter(parameter.name, err)
		}
	}
	if len(params) > len(p.parameters) {
		return p.mismatch(params, "")
	}
	return nil
}

// mismatch names an unknown parameter before a missing one, which it may be meant for.
func (p *Prepared) mismatch(params Params, missing string) error {
	known := mapped(p.parameters, func(p parameter) string { return p.name })
	for name := range params {
		if !slices.Contains(known, name) {
			return unknownParameter(name, known)
		}
	}
	return data.Invalid("the parameter $%s has no value; give it nil for null", missing)
}

// checkSchema ignores metadata.
func (p *Prepared) checkSchema(given *arrow.Schema) error {
	switch want := p.stages.source.Schema; {
	case given == want:
	case given == nil || given.NumFields() != want.NumFields():
		return fmt.Errorf("%w: it was prepared for other columns: %s", arrow.ErrType, mapped(want.Fields(), func(f arrow.Field) string { return f.Name }))
	default:
		for i := range want.NumFields() {
			switch got, want := given.Field(i), want.Field(i); {
			case got.Name != want.Name || !arrow.TypeEqual(got.Type, want.Type):
				return fmt.Errorf("%w: it was prepared for %q of %s as column %d, not %q of %s", arrow.ErrType, want.Name, want.Type, i, got.Name, got.Type)
			case got.Nullable && !want.Nullable:
				return fmt.Errorf("%w: it was prepared for a column %q that is not nullable", arrow.ErrType, want.Name)
			}
		}
	}
	return nil
}
