package pipeline

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/program"
)

// A scope turns expressions into nodes over the input of one fused step. A
// projection only changes which node each name stands for.
type scope struct {
	ctx    context.Context
	fields []arrow.Field
	nodes  []*program.Node // of each field
	places map[string]int  // of each name among the fields; negative if it has several

	doubts map[*program.Node]error
	// parameters has a Parameter or a Literal for each name.
	parameters    map[string]*program.Node
	known, guards map[nodeKey]*program.Node
	uses          map[use]*program.Node // within one expression; see guarded
	copies        int                   // that guarded has made
}

func newScope(ctx context.Context, fields []arrow.Field) *scope {
	s := &scope{ctx: ctx, doubts: map[*program.Node]error{}, known: map[nodeKey]*program.Node{}, guards: map[nodeKey]*program.Node{}}
	s.define(slices.Clone(fields), inputNodes(fields))
	return s
}

func inputNodes(fields []arrow.Field) []*program.Node {
	nodes := make([]*program.Node, len(fields))
	for i, field := range fields {
		nodes[i] = &program.Node{Op: program.Input, Detail: i, Type: field.Type, Text: Col(field.Name)}
	}
	return nodes
}

func (s *scope) define(fields []arrow.Field, nodes []*program.Node) {
	s.fields, s.nodes, s.places = fields, nodes, make(map[string]int, len(fields))
	for i, field := range fields {
		if _, taken := s.places[field.Name]; taken {
			i = -1
		}
		s.places[field.Name] = i
	}
}

// put adds a column, or replaces the one that has its name.
func (s *scope) put(field arrow.Field, n *program.Node) error {
	if _, exists := s.places[field.Name]; !exists {
		s.places[field.Name], s.fields, s.nodes = len(s.fields), append(s.fields, field), append(s.nodes, n)
		return nil
	}
	place, err := s.place(field.Name)
	if err == nil {
		s.fields[place], s.nodes[place] = field, n
	}
	return err
}

func (s *scope) place(name string) (int, error) {
	switch place, ok := s.places[name]; {
	case !ok && len(s.fields) == 0:
		return 0, data.Invalid("there is no column %q, nor any other", name)
	case !ok:
		return 0, data.Invalid("there is no column %q; did you mean %q?", name, data.Nearest(name, mapped(s.fields, func(f arrow.Field) string { return f.Name })))
	case place < 0:
		return 0, data.Invalid("several columns are named %q", name)
	default:
		return place, nil
	}
}

// field returns the column that an expression makes, and its node.
func (s *scope) field(e Expr) (field arrow.Field, n *program.Node, err error) {
	if n, err = s.column(e); err != nil {
		return field, nil, err
	}
	if field = (arrow.Field{Type: n.Type, Nullable: true}); e.kind == columnExpr {
		field = s.fields[s.places[e.name]]
	}
	field.Name = e.Name()
	return field, n, nil
}

// column returns the node of a whole expression, with a literal repeated for every row.
func (s *scope) column(e Expr) (*program.Node, error) {
	if err := s.checkConstants(e, true); err != nil {
		return nil, err
	}
	if s.uses = map[use]*program.Node{}; len(s.parameters) > 0 {
		e = s.withExactArithmetic(e)
	}
	n, err := s.node(e, nil)
	if err != nil {
		return nil, err
	}
	return repeated(n)
}
