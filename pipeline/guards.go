package pipeline

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
)

// A use is a node in the place of an expression that a guard covers. The guard may be nil.
type use struct {
	node  *program.Node
	guard *program.Node
}

// guard returns the rows within an outer guard, or all, where a condition has none of some values.
func (s *scope) guard(condition *program.Node, skipped function.Truth, outer *program.Node) *program.Node {
	g := &program.Node{Op: program.Guard, Args: []*program.Node{condition}, Detail: skipped, Type: arrow.FixedWidthTypes.Boolean, Text: condition.Text}
	if outer != nil {
		g.Args = append(g.Args, outer)
	}
	return remembered(s.guards, keyOf(g, skipped), func() *program.Node { return g })
}

// guardOf returns the guard of a call's next operand.
func (s *scope) guardOf(n, guard *program.Node) (*program.Node, error) {
	if n.Function.Skips == nil {
		return guard, nil
	}
	for _, skip := range n.Function.Skips(len(n.Args)) {
		condition, err := repeated(n.Args[skip.Operand])
		if err != nil {
			return nil, err
		}
		guard = s.guard(s.typedNulls(condition, arrow.FixedWidthTypes.Boolean), skip.Where, guard)
	}
	return guard, nil
}

// guarded returns the node that a name stands for, as if its expression were written under a
// guard: it raises no error in the rows that the guard spares.
func (s *scope) guarded(n *program.Node, guard *program.Node) *program.Node {
	if len(n.Args) == 0 {
		return n
	}
	// What this expression already computes on these rows, or more, cannot fail anew.
	for g := guard; ; g = g.Outer() {
		if known := s.uses[use{n, g}]; known != nil {
			return known
		}
		if g == nil {
			break
		}
	}
	result := n
	// Names that each use the last one twice would double the copies without end.
	const copiesPerNode = 16
	if guard != nil && s.copies < MaxTerms+copiesPerNode*len(s.known) {
		copied := *n
		s.copies++
		copied.Args = mapped(n.Args, func(arg *program.Node) *program.Node { return s.guarded(arg, guard) })
		if n.CanFail {
			copied.Guard = s.within(n.Guard, guard)
		}
		if copied.Guard != n.Guard || !slices.Equal(copied.Args, n.Args) {
			result = &copied
		}
	}
	s.uses[use{n, guard}] = result
	return result
}

// within returns a guard that spares what either does.
func (s *scope) within(inner, outer *program.Node) *program.Node {
	if inner == nil {
		return outer
	}
	return s.guard(s.guarded(inner.Args[0], outer), inner.Detail.(function.Truth), s.within(inner.Outer(), outer))
}
