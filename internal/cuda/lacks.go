package cuda

import (
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// mostNodes bounds the time that the driver takes to compile a program.
const mostNodes = 2000

// Lacks returns what a GPU lacks to run a program, or nothing.
func Lacks(p *program.Program) string {
	s := survey{c: exec.New(exec.Planning), lookedUp: newLookedUp(), seen: map[*program.Node]bool{}}
	defer s.c.End()
	for _, n := range p.Filters {
		s.need(s.visit(n) && isBoolean(types.Decoded(n.Type)), "filtering by ", n)
	}
	for _, n := range p.Columns {
		s.need(n.Op == program.Input || s.visit(n) && isComputable(n.Type), "", n)
	}
	for _, n := range p.Keys {
		s.need(s.isEncoded(n) || s.visit(n) && isComputable(n.Type), "grouping by ", n)
	}
	for _, n := range p.Accumulators {
		s.visit(n)
	}
	switch {
	case s.lacks != "":
		return s.lacks
	case keyWordsOf(p.Keys) < 0:
		return "grouping by keys of more than 1,008 bits"
	case len(s.seen) > mostNodes:
		return "a step of more than 2,000 operations"
	}
	return ""
}

// A survey remembers the first thing that a GPU lacks.
type survey struct {
	c *exec.Context
	lookedUp
	seen  map[*program.Node]bool
	lacks string
}

func (s *survey) need(has bool, what string, n *program.Node) {
	if !has && s.lacks == "" {
		s.lacks = what + n.Text.String()
	}
}

// visit returns whether nothing is lacking so far.
func (s *survey) visit(n *program.Node) bool {
	if n == nil || s.seen[n] || s.lacks != "" {
		return s.lacks == ""
	}
	if s.seen[n] = true; s.isLookedUp(n) {
		return true
	}
	s.visit(n.Guard)
	for _, arg := range n.Args {
		s.visit(arg)
	}
	switch n.Op {
	case program.Parameter:
		s.need(false, "", n)
	case program.Constant:
		s.need(isComputable(n.Type), "", n)
	case program.Call:
		s.need(s.hasOperator(n), "", n)
	}
	return s.lacks == ""
}

func (s *survey) hasOperator(n *program.Node) bool {
	var b function.Bound
	if n.Bind(s.c, &b, nil) != nil {
		return false
	}
	for i, arg := range n.Args {
		if o := &b.Args[i]; s.isLookedUp(arg) { // the kernel gets its values
			if o.Given = types.Decoded(arg.Type); n.Function == aggregate.Count {
				o.SetType(o.Given)
			}
		}
	}
	return Check(&b) == nil && (b.Function.Kind == function.Aggregate || isComputable(n.Type))
}
