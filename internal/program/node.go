package program

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/types"
)

// An Op is a kind of Node.
type Op uint8

// The ops.
const (
	Input     Op = iota + 1 // the column number Detail
	Literal                 // Detail, as a scalar operand
	Parameter               // the run's Argument number Detail, as a scalar operand
	Constant                // a Literal or Parameter in every row; see Node.Row
	Call                    // of Function; for the merge of partial aggregates, Detail is their function.Output.Detail
	// Guard is true in the rows that are needed: where Args[0] is none of the function.Truth in Detail, and any Args[1] is true.
	Guard
)

// A Node is an expression. Equal ones are one Node, so that they are computed once.
type Node struct {
	Op     Op
	Args   []*Node // of a Call, at least one is a column
	Detail any
	Type   arrow.DataType // nil for a Literal
	Text   fmt.Stringer   // for errors

	Function *function.Function
	Settings []any // among which may be Parameter nodes
	State    any   // as the plan's Bind has left it
	CanFail  bool
	Guard    *Node // of a Call that can fail: the other rows raise no error
}

// IsScalar reports a Literal or a Parameter.
func (n *Node) IsScalar() bool { return n.Op == Literal || n.Op == Parameter }

// ComparesPositions reports a comparison that goes by the positions in an ordered dictionary.
func (n *Node) ComparesPositions() bool {
	_, ok := n.State.(types.ByPosition)
	return ok
}

// ReadsParameter reports a Call that must be bound anew for other arguments.
func (n *Node) ReadsParameter() bool {
	return slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Op == Parameter }) ||
		slices.ContainsFunc(n.Settings, func(setting any) bool { _, is := setting.(*Node); return is })
}

// An Argument is a Parameter's value in one run.
type Argument struct {
	Setting any          // as the user gave it
	Operand exec.Operand // in the declared type
}

// Open describes a scalar node. While planning there are no arguments, and a Parameter is null.
func (n *Node) Open(c *exec.Context, o *exec.Operand, arguments []Argument) error {
	switch {
	case n.Op == Literal:
		return c.OpenOperand(o, n.Detail)
	case arguments == nil:
		o.SetRow(n.Type, nil)
	default:
		*o = arguments[n.Detail.(int)].Operand
	}
	return nil
}

// Row returns a Constant's value, as an array that the collector frees.
func (n *Node) Row(arguments []Argument) (arrow.Array, error) {
	if parameter, ok := n.Detail.(*Node); ok {
		var o exec.Operand
		_ = parameter.Open(nil, &o, arguments) // only a Literal can fail
		return cast.OneRow(&o)
	}
	return n.Detail.(arrow.Array), nil
}

// Bind binds a Call. Columns that b already has stay in place.
func (n *Node) Bind(c *exec.Context, b *function.Bound, arguments []Argument) error {
	if b.Function == nil {
		b.Function, b.Args, b.Settings = n.Function, make([]exec.Operand, len(n.Args)), slices.Clip(n.Settings)
	}
	b.State = n.State
	for i, setting := range n.Settings {
		if parameter, ok := setting.(*Node); ok {
			if &b.Settings[0] == &n.Settings[0] {
				b.Settings = slices.Clone(n.Settings)
			}
			if b.Settings[i], b.State = scalar.ScalarNull, nil; arguments != nil {
				b.Settings[i] = arguments[parameter.Detail.(int)].Setting
			}
		}
	}
	for i, arg := range n.Args {
		if !arg.IsScalar() {
			function.Declare(&b.Args[i], arg.Type)
		} else if err := arg.Open(c, &b.Args[i], arguments); err != nil {
			return err
		}
	}
	if detail, merges := n.Detail.(string); merges {
		return b.BindMerge(detail)
	}
	return b.Bind(c)
}

// Evaluate makes a row-wise Call on whole columns of one chunk, and returns another.
func (n *Node) Evaluate(c *exec.Context, arguments []Argument, columnOf func(arg *Node) (*exec.Column, error)) (*exec.Column, error) {
	call, columns := *n, make([]*exec.Column, len(n.Args))
	call.Args = slices.Clone(n.Args)
	for i, arg := range n.Args {
		if arg.IsScalar() {
			continue
		}
		var err error
		if columns[i], err = columnOf(arg); err != nil {
			return nil, err
		}
		call.Args[i] = &Node{Op: Input, Type: columns[i].Type} // a dictionary's values may stand for it
	}
	var b function.Bound
	if err := call.Bind(c, &b, arguments); err != nil {
		return nil, err
	}
	for i, col := range columns {
		b.Args[i].Col = col
	}
	result, err := b.Run(c)
	if err != nil {
		return nil, err
	}
	return c.Open(result)
}

// Fold returns the value of a Call, given one row of each column. It is nil if a scalar cannot hold it.
func (n *Node) Fold(rowOf func(arg *Node) arrow.Array) (scalar.Scalar, error) {
	c := exec.New(exec.Planning)
	defer c.End()
	row, err := n.Evaluate(c, nil, func(arg *Node) (*exec.Column, error) { return c.Open(rowOf(arg)) })
	if err != nil || row.Family == types.Other {
		return nil, err
	}
	return c.ScalarOf(row)
}

// OneRow returns a literal as an array that the collector frees.
func OneRow(literal any) (arrow.Array, error) {
	c, o := exec.New(exec.Planning), exec.Operand{}
	defer c.End()
	if err := c.OpenOperand(&o, literal); err != nil {
		return nil, err
	}
	return cast.OneRow(&o)
}

// CastOf returns a column in another type.
func CastOf(n *Node, to arrow.DataType, options exec.CastOptions) *Node {
	return &Node{Op: Call, Function: convert.Cast, Args: []*Node{n}, Settings: convert.Settings(nil, to, options), Type: to, Text: n.Text}
}

// Outer returns the Guard that a Guard lies within, or nil.
func (n *Node) Outer() *Node {
	if len(n.Args) < 2 {
		return nil
	}
	return n.Args[1]
}
