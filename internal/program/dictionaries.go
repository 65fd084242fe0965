package program

import (
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// Dictionaries finds the expressions that can be computed on a dictionary's values in place of its rows.
type Dictionaries map[*Node]*Node

// Of returns the dictionary node that n is, or that is the only column in it; or else nil.
func (d Dictionaries) Of(n *Node) *Node {
	only, known := d[n]
	switch {
	case known:
		return only
	case types.IsPlainDictionary(n.Type):
		only = n
	case n.Op == Call && n.Function.Kind == function.RowWise && types.InfoOf(n.Type).Family != types.Other && !n.ComparesPositions():
		for _, arg := range n.Args {
			if arg.IsScalar() {
				continue
			}
			own := d.Of(arg)
			if own == nil || only != nil && own != only {
				only = nil
				break
			}
			only = own
		}
	}
	d[n] = only
	return only
}

// EvaluateFrom computes such an expression from a column that stands for its dictionary.
func (n *Node) EvaluateFrom(c *exec.Context, arguments []Argument, dictionary *Node, values *exec.Column) (*exec.Column, error) {
	known := map[*Node]*exec.Column{dictionary: values}
	var columnOf func(n *Node) (*exec.Column, error)
	columnOf = func(n *Node) (_ *exec.Column, err error) {
		if known[n] == nil {
			known[n], err = n.Evaluate(c, arguments, columnOf)
		}
		return known[n], err
	}
	return columnOf(n)
}
