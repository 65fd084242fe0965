package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
)

// PartialFormat is the version of the columns that [Pipeline.Partial] gives.
// docs/pipelines.md describes them.
const PartialFormat = 1

// A state's column is named for its result, the format and its role. Names survive
// engines that drop metadata.
var stateName = regexp.MustCompile(`(?s)^(.*)@volley(\d+):(\w+)(?::(.+))?$`)

func nameOfState(result, role string) string {
	return fmt.Sprintf("%s@volley%d:%s", result, PartialFormat, role)
}

func (pl *planner) partial() error {
	a := pl.aggregation
	if a == nil {
		return data.Invalid("it must come straight after Merge, or after an Aggregate of plain calls such as sum(x)")
	}
	p, results := a.program, a.program.Results
	pl.aggregation, p.Results, a.out, a.stages = nil, nil, a.out[:len(p.Keys)], append(a.stages, "partial")
	for _, key := range a.out {
		if stateName.MatchString(key.Name) {
			return data.Invalid("the key %q is named like the state of an aggregate", key.Name)
		}
	}
	for i, r := range results {
		f := a.bounds[i].Function
		if f.Partial == nil {
			return data.Invalid("%s has no partial form", f.Name)
		}
		for j, state := range f.Partial(a.bounds[i]) {
			role := strings.TrimSuffix(f.Roles[j]+":"+state.Detail, ":")
			a.addResult(program.Result{Output: state, Accumulator: r.Accumulator, Name: nameOfState(r.Name, role)})
		}
	}
	return nil
}

func (pl *planner) merge() error {
	fields := pl.current()
	keys := slices.IndexFunc(fields, func(f arrow.Field) bool { return stateName.MatchString(f.Name) })
	if keys < 0 {
		keys = len(fields)
	}
	if len(fields) == 0 {
		return data.Invalid("there are no columns")
	}
	a, s, err := pl.startAggregation("merge", mapped(fields[:keys], func(f arrow.Field) Expr { return Col(f.Name) }))
	if err != nil {
		return err
	}
	for i := keys; i < len(fields); i++ {
		used, err := a.mergeState(s, fields[i:], s.nodes[i:])
		if err != nil {
			return data.InColumn(fields[i].Name, err)
		}
		i += used - 1
	}
	return nil
}

// mergeState adds the result whose state starts at the first field, and returns how many fields that has.
func (a *aggregation) mergeState(s *scope, fields []arrow.Field, nodes []*program.Node) (used int, err error) {
	parts := stateName.FindStringSubmatch(fields[0].Name)
	switch {
	case parts == nil:
		return 0, data.Invalid("it follows the state of an aggregate, but is not one")
	case parts[2] != strconv.Itoa(PartialFormat):
		return 0, data.Invalid("it is in format %s, and this version of Volley reads format %d", parts[2], PartialFormat)
	}
	f, err := function.Lookup(parts[3])
	if err != nil || f.Partial == nil {
		return 0, data.Invalid("%s is not an aggregate", parts[3])
	}
	for i, role := range f.Roles[1:] {
		if len(fields) <= i+1 || fields[i+1].Name != nameOfState(parts[1], role) {
			return 0, data.Invalid("the column of its %s does not follow it", role)
		}
	}
	n := &program.Node{Op: program.Call, Function: f, Args: slices.Clone(nodes[:len(f.Roles)]), Detail: parts[4], Text: Col(parts[1])}
	return len(f.Roles), a.add(s, n, parts[1])
}
