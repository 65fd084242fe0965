package pipeline

import (
	"errors"
	"fmt"
	"go/token"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/ops/arith"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/logic"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// node returns the node of an expression, which raises no error in the rows that a guard spares.
func (s *scope) node(e Expr, guard *program.Node) (*program.Node, error) {
	switch err := e.Err(); {
	case err != nil:
		return nil, err
	case e.kind == columnExpr:
		place, err := s.place(e.name)
		if err != nil {
			return nil, err
		}
		return s.guarded(s.nodes[place], guard), nil
	case e.kind == parameterExpr && s.parameters[e.name] == nil:
		return nil, data.Invalid("the parameter %s has no value or type", e)
	case e.kind == parameterExpr:
		return s.parameters[e.name], nil
	case e.kind == literalExpr:
		n := &program.Node{Op: program.Literal, Detail: operandOf(e.value), Text: brief(e)}
		return s.intern(n, identityOf(e.value, n)), nil
	case e.isAggregate():
		return nil, data.Invalid("%s is an aggregate, which belongs in Aggregate, and not inside another", e)
	}
	text, e := brief(e), e.simplified()
	n, err := s.newCall(e, text)
	if err != nil {
		return nil, err
	}
	guards := make([]*program.Node, len(e.args))
	for i, arg := range e.args {
		if guards[i], err = s.guardOf(n, guard); err == nil {
			n.Args = n.Args[:i+1]
			n.Args[i], err = s.node(arg, guards[i])
		}
		if err != nil {
			return nil, err
		}
	}
	restoreDigits(n, e)
	if n, err = s.typed(n, guard, guards); err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	return n, nil
}

// newCall returns a call's node, with its settings and room for its operands.
func (s *scope) newCall(e Expr, text fmt.Stringer) (*program.Node, error) {
	n := &program.Node{Op: program.Call, Function: e.function, Args: make([]*program.Node, 0, len(e.args)), Settings: mapped(e.settings, operandOf), Text: text}
	for i, setting := range n.Settings {
		if given, ok := setting.(Expr); ok {
			value, err := s.node(given, nil)
			if err != nil {
				return nil, err
			} else if !value.IsScalar() {
				return nil, data.Invalid("%s: %s is not known when planning; give it as a parameter of its own", text, given)
			}
			if n.Settings[i] = value; value.Op == program.Literal {
				n.Settings[i] = value.Detail
			}
		}
	}
	return n, nil
}

func (e Expr) isNil() bool { return e.kind == literalExpr && e.value == nil }

// simplified restates the operators that have no function of their own.
func (e Expr) simplified() Expr {
	switch null := slices.IndexFunc(e.args, Expr.isNil); {
	case e.token == token.SUB && len(e.args) == 1:
		e.function, e.args = arith.Multiply, []Expr{e.args[0], Lit(-1)}
	case e.token == token.EQL && null >= 0:
		e.function, e.args = logic.IsNull, e.args[1-null:][:1]
	case e.token == token.NEQ && null >= 0:
		e.token = token.EQL
		return Expr{kind: callExpr, function: logic.Not, token: token.NOT, args: []Expr{e}}
	}
	return e
}

// typed checks a row-wise call under a guard, and those of its operands. One on literals alone is made now.
func (s *scope) typed(n, guard *program.Node, guards []*program.Node) (_ *program.Node, err error) {
	isConstant := !n.ReadsParameter() && !slices.ContainsFunc(n.Args, func(arg *program.Node) bool { return arg.Op != program.Literal })
	if !slices.ContainsFunc(n.Args, func(arg *program.Node) bool { return !arg.IsScalar() }) {
		if n.Args[0], err = repeated(n.Args[0]); err != nil {
			return nil, err
		}
	}
	if row, _ := n.Args[0].Detail.(arrow.Array); isConstant {
		value, err := n.Fold(func(*program.Node) arrow.Array { return row })
		_, failsInRow := errors.AsType[*types.RowError](err)
		if maySpare := failsInRow && guard != nil; value != nil || err != nil && !maySpare {
			return &program.Node{Op: program.Literal, Detail: value, Text: n.Text}, s.withHint(n, err)
		}
	}
	switch b, err := s.bind(n, guards); {
	case err != nil:
		return nil, err
	case b.IsIdentity:
		return n.Args[0], nil
	case n.CanFail:
		n.Guard = guard
	}
	var settings any
	for _, setting := range n.Settings {
		if settings = (chain{settings, identityOf(setting, n)}); len(n.Settings) > mostSharedSettings {
			return n, nil
		}
	}
	return s.intern(n, settings), nil
}

// mostSharedSettings keeps a long list of values from being hashed.
const mostSharedSettings = 8

// bind applies a call's type rule. It casts the columns that need more than decoding, each under its guard.
func (s *scope) bind(n *program.Node, guards []*program.Node) (*function.Bound, error) {
	c, b := exec.New(exec.Planning), new(function.Bound)
	defer c.End()
	c.Ctx = s.ctx
	if err := s.withHint(n, n.Bind(c, b, nil)); err != nil {
		return nil, err
	}
	n.Type, n.State, n.CanFail = b.Result, b.State, b.CanFail
	for i, arg := range n.Args {
		if o := &b.Args[i]; o.Col != nil && o.Type != arg.Type && o.Type != types.Decoded(arg.Type) {
			cast := program.CastOf(arg, o.Type, exec.CastOptions{AllowRounding: o.Rounds})
			var err error
			if n.Args[i], err = s.typed(cast, guards[i], guards[i:i+1]); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// typedNulls gives a type to a column that has none because all its rows are null,
// such as an empty one of a CSV file.
func (s *scope) typedNulls(n *program.Node, dtype arrow.DataType) *program.Node {
	if types.Decoded(n.Type).ID() != arrow.NULL {
		return n
	}
	return s.converted(n, dtype)
}

// converted returns a column in another type, to which every value converts.
func (s *scope) converted(n *program.Node, dtype arrow.DataType) *program.Node {
	return s.intern(program.CastOf(n, dtype, exec.CastOptions{}), chain{nil, dtype})
}

// repeated returns a scalar as a column, and any other node as it is.
func repeated(n *program.Node) (*program.Node, error) {
	switch n.Op {
	case program.Parameter:
		return &program.Node{Op: program.Constant, Detail: n, Type: n.Type, Text: n.Text}, nil
	case program.Literal:
		row, err := program.OneRow(n.Detail)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.Text, err)
		}
		return &program.Node{Op: program.Constant, Detail: row, Type: row.DataType(), Text: n.Text}, nil
	}
	return n, nil
}

// A nodeKey is what equal nodes share.
type nodeKey struct {
	op           program.Op
	function     *function.Function
	args, detail any
	guard        *program.Node
}

// A chain is a list that can be compared.
type chain struct{ earlier, last any }

func chainOf(nodes []*program.Node) (all any) {
	for _, n := range nodes {
		all = chain{all, n}
	}
	return all
}

// identityOf returns what equal literals or settings share, or else the node itself.
func identityOf(value any, n *program.Node) any {
	switch value.(type) {
	case int, int64, string, bool, arrow.DataType, *program.Node:
		return value
	case float64:
		return [1]string{fmt.Sprint(value)} // which tells -0 from 0
	}
	return n
}

func keyOf(n *program.Node, identity any) nodeKey {
	return nodeKey{n.Op, n.Function, chainOf(n.Args), identity, n.Guard}
}

func (s *scope) intern(n *program.Node, identity any) *program.Node {
	return remembered(s.known, keyOf(n, identity), func() *program.Node { return n })
}

// withHint adds to the error of a call's type rule. A column of text that may have been meant as
// numbers is the likely cause, and is refused anyway where its order would matter.
func (s *scope) withHint(n *program.Node, err error) error {
	op, compares := compare.Of(n.Function)
	orders := compares && op != types.Equal && op != types.NotEqual || n.Function.Kind == function.Aggregate && n.Function != aggregate.Count && n.Detail == nil
	for _, arg := range n.Args {
		if s.doubts[arg] != nil && (err != nil || orders) {
			return s.doubts[arg]
		}
	}
	for i, arg := range n.Args { // someone has written a date, or a column's name, as plain text
		text, isText := arg.Detail.(string)
		if other := n.Args[len(n.Args)-1-i].Type; isText && other != nil && err != nil {
			function := map[arrow.Type]string{
				arrow.DATE32: "date", arrow.DATE64: "date", arrow.TIMESTAMP: "timestamp", arrow.TIME32: "time", arrow.TIME64: "time", arrow.DURATION: "duration",
			}[other.ID()]
			if parameter, ok := arg.Text.(Expr); ok { // whose value is not to be pasted in
				return fmt.Errorf("%w; write cast(%s, %q)", err, parameter, types.Decoded(other))
			} else if _, isColumn := s.places[text]; isColumn {
				function = "col"
			}
			if function != "" {
				return fmt.Errorf("%w; write %s(%q)", err, function, text)
			}
		}
	}
	return err
}

// keyType returns the type of a column's values, if they can be group keys.
func keyType(dtype arrow.DataType) (arrow.DataType, error) {
	if !types.IsHashable(types.Decoded(dtype)) {
		return nil, fmt.Errorf("%w: grouping by %s", arrow.ErrNotImplemented, dtype)
	}
	return types.Decoded(dtype), nil
}
