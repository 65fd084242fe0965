package fused

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// An expression of one dictionary column is computed on the dictionary's values, once
// for each dictionary, and each row looks its result up.

// A lookup is the state of overDictionary.
type lookup struct {
	w          *Worker
	node, root *program.Node // what is computed, and the dictionary that it is computed from
	byRow      *vector
	then       func(*exec.Context, *exec.Column) (*exec.Column, error)

	held           *holder // has table, and the dictionary that it is for
	table, indices *vector
	// serves is false if some value has failed, which may be one that no row has or needs.
	// servesNulls is false if a null row has a result.
	serves, servesNulls bool
}

// overDictionary returns the vector of a node that is computed from one dictionary. then, unless nil, goes on from
// the node's results. byRow gives the same answers, and serves where a dictionary cannot or is much
// longer than the rows. It is nil if there is nothing to compute.
func (w *Worker) overDictionary(n *program.Node, byRow *vector, then func(*exec.Context, *exec.Column) (*exec.Column, error)) *vector {
	l := &lookup{w: w, node: n, root: w.dictionaries.Of(n), byRow: byRow, then: then, held: w.newHolder(), table: w.spareVector(), indices: w.spareVector()}
	encoded, dtype, selected := w.vectorOf(l.root), l.root.Type.(*arrow.DictionaryType), w.spareVector()
	selected.SetType(arrow.PrimitiveTypes.Uint32)
	narrowing, result := exec.ConversionTo(types.InfoOf(dtype.IndexType), selected.Type, exec.CastOptions{}), dtype.ValueType
	if byRow != nil {
		result = byRow.Type
	}
	return w.newVector(n, result, func(v *vector) (err error) {
		dictionary := encoded.Dictionary
		if dictionary == nil {
			return data.Malformed(dtype, "it has no dictionary")
		}
		if dictionary != l.held.of && (byRow == nil || dictionary.Len() <= 2*w.inputRows) {
			if err := l.learn(dictionary); err != nil {
				return err
			}
		}
		if dictionary != l.held.of || !l.serves || encoded.Nullable && !l.servesNulls {
			if err = w.eval(byRow); err == nil {
				v.alias(&byRow.Column)
			}
			return err
		}
		l.indices.alias(&encoded.Column)
		if l.indices.Info = narrowing.From; dictionary.Len() == 0 {
			err = selection.RunTake(w.c, nil, nil, 0, &l.indices.Column)
		}
		if err = cmp.Or(err, w.gather(v, l.table, &selection.Selector{Rows: w.rows, Indices: &l.indices.Column})); err != nil {
			return data.Malformed(dtype, "%v", err)
		}
		if v.Layout == data.LayoutOther {
			dst, _ := w.room(selected, false)
			valid := w.c.Validity(&l.indices.Column, 0, w.rows)
			w.c.Convert(&narrowing, dst, l.indices.Chunks[0].Values, valid, w.rows)
			w.c.ZeroNulls(dst, valid, kernels.Uint32.Size())
			v.Selected = view.As[uint32](dst)
		}
		return nil
	}, encoded)
}

// learn makes the table for a dictionary.
func (l *lookup) learn(dictionary arrow.ArrayData) error {
	c := l.held.renew(l.w)
	dictionary.Retain()
	c.Own(dictionary)
	values, err := c.Reopen(dictionary, nil)
	if err == nil && values.Rows == 0 {
		values, err = c.Reopen(selection.AllNull(c, values.Type, 1)) // for null rows to take
	}
	if err != nil {
		return err
	}
	results, err := l.node.EvaluateFrom(c, l.w.arguments, l.root, values)
	if err == nil && l.then != nil {
		results, err = l.then(c, results)
	}
	if l.held.of, l.serves = dictionary, err == nil; l.serves {
		l.table.alias(results)
		l.servesNulls = propagatesNulls(l.node, l.root) || l.keepsNull(c, values.Type)
	}
	return c.Ctx.Err()
}

// keepsNull reports whether the node is null in a null row.
func (l *lookup) keepsNull(c *exec.Context, dtype arrow.DataType) bool {
	row, err := c.Reopen(selection.AllNull(c, dtype, 1))
	if err == nil {
		row, err = l.node.EvaluateFrom(c, l.w.arguments, l.root, row)
	}
	return err == nil && c.CountValid(row) == 0
}

// propagatesNulls reports that a node is null wherever root is, by its functions' null rules alone.
func propagatesNulls(n, root *program.Node) bool {
	return n == root || n.Op == program.Call && n.Function.Nulls == function.PropagatesNulls &&
		propagatesNulls(n.Args[slices.IndexFunc(n.Args, func(arg *program.Node) bool { return !arg.IsScalar() })], root)
}
