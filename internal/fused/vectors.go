package fused

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// spareVector returns a vector that its owner sets.
func (w *Worker) spareVector() *vector {
	w.allVectors = append(w.allVectors, new(vector))
	return w.allVectors[len(w.allVectors)-1]
}

// newVector returns a vector that computes its arguments, and then itself. Its errors name n.
func (w *Worker) newVector(n *program.Node, dtype arrow.DataType, compute func(v *vector) error, args ...*vector) *vector {
	v := w.spareVector()
	v.SetType(dtype)
	v.compute = func() error {
		if err := w.eval(args...); err != nil {
			return err
		}
		if err := compute(v); err != nil {
			return w.wrap(n, err, w.inputRow)
		}
		return nil
	}
	return v
}

// vectorOf returns nil for no node.
func (w *Worker) vectorOf(n *program.Node) *vector {
	v := w.vectors[n]
	if v != nil || n == nil {
		return v
	}
	switch n.Op {
	case program.Input:
		v = w.input(n)
	case program.Constant:
		v = w.constant(n)
	case program.Guard:
		v = w.guard(n)
	case program.Call:
		if v = w.callByRow(n); w.dictionaries.Of(n) != nil && w.dictionaries.Of(n) != n {
			v = w.overDictionary(n, v, nil)
		}
	default:
		panic("a scalar has no vector")
	}
	w.vectors[n] = v
	return v
}

// decoded is vectorOf in the node's types.Decoded.
func (w *Worker) decoded(n *program.Node) *vector {
	plain := types.Decoded(n.Type)
	switch {
	case plain == n.Type:
		return w.vectorOf(n)
	case w.decodings[n] != nil:
	case types.IsPlainDictionary(n.Type):
		w.decodings[n] = w.overDictionary(n, nil, nil)
	default:
		w.decodings[n] = w.vectorOf(program.CastOf(n, plain, exec.CastOptions{}))
	}
	return w.decodings[n]
}

// wholeOf returns the morsel's rows of an Input.
func (w *Worker) wholeOf(n *program.Node) *vector { return w.inputs[w.program.Inputs[n.Detail.(int)]] }

func (w *Worker) input(n *program.Node) *vector {
	whole, uncompacted := w.wholeOf(n), w.spareVector()
	return w.newVector(n, n.Type, func(v *vector) error {
		if !w.compacted {
			v.Window(&whole.Column, w.start, w.start+w.length)
			return nil
		}
		if v.Selected = w.selected; w.length == whole.Rows {
			return w.gather(v, whole, &w.selector)
		}
		uncompacted.Window(&whole.Column, w.start, w.start+w.length)
		return w.gather(v, uncompacted, &w.selector)
	})
}

var zeros [exec.VectorRows]uint32

func (w *Worker) constant(n *program.Node) *vector {
	row, indices := w.spareVector(), new(exec.Column)
	indices.SetType(arrow.PrimitiveTypes.Uint32)
	return w.newVector(n, n.Type, func(v *vector) error {
		if len(row.Chunks) == 0 { // in this run
			value, err := n.Row(w.arguments)
			if err != nil {
				return err
			}
			if err := row.open(value.Data(), 0, 1); err != nil {
				return err
			}
		}
		v.Selected = zeros[:w.rows]
		indices.Set(w.rows, view.Bytes(v.Selected), nil)
		return w.gather(v, row, &selection.Selector{Rows: w.rows, Indices: indices})
	})
}

func (w *Worker) guard(n *program.Node) *vector {
	condition, outer, skipped := w.decoded(n.Args[0]), w.vectorOf(n.Outer()), n.Detail.(function.Truth)
	return w.newVector(n, n.Type, func(v *vector) error {
		c := w.c
		needed, _ := w.room(v, false)
		skipped.Outside(c, needed, c.Bits(&condition.Column, 0, w.rows), c.Validity(&condition.Column, 0, w.rows))
		if outer != nil {
			isa.Bitmaps.And.For(c.ISA)(needed, needed, w.trues(outer))
		}
		return nil
	}, condition, outer)
}

// A call is a node, bound for this worker.
type call struct {
	function.Bound
	node     *program.Node
	operands []*vector // nil for scalars
}

func (w *Worker) newCall(n *program.Node) *call {
	call := &call{node: n}
	if w.bind(call); n.ReadsParameter() || n.ComparesPositions() {
		w.calls = append(w.calls, call)
	}
	return call
}

func (w *Worker) bind(call *call) {
	c := w.c.Inner()
	defer c.End()
	if err := call.node.Bind(c, &call.Bound, w.arguments); err != nil && w.err == nil {
		w.err = w.wrap(call.node, err, nil)
	}
}

// operandsOf points a call at the vectors of its columns. The plan has cast those that need more than decoding.
func (w *Worker) operandsOf(call *call) []*vector {
	call.operands = make([]*vector, len(call.Args))
	for i, arg := range call.node.Args {
		if arg.IsScalar() {
			continue
		}
		if call.operands[i] = w.vectorOf(arg); call.Args[i].Type != arg.Type {
			call.operands[i] = w.decoded(arg)
		}
		call.Args[i].Col = &call.operands[i].Column
	}
	return call.operands
}

// callByRow returns the vector of a Call that computes each of the span's rows.
func (w *Worker) callByRow(n *program.Node) *vector {
	call, guard := w.newCall(n), w.vectorOf(n.Guard)
	var held *holder
	if call.Kernel == nil {
		held = w.newHolder()
	}
	return w.newVector(n, n.Type, func(v *vector) error {
		r := function.Rows{End: w.rows}
		if call.CanFail {
			if r.Live = w.live; guard != nil {
				r.Live = w.c.Both(r.Live, w.trues(guard))
			}
		}
		if held != nil {
			return w.callWhole(v, call, held.renew(w), r.Live)
		}
		if v.Layout == data.LayoutOther {
			r.Strings = v.stringRoom()
			defer v.showStrings()
		}
		r.Values, r.Valid = w.room(v, call.Nullable())
		return call.Apply(w.c, r)
	}, append([]*vector{guard}, w.operandsOf(call)...)...)
}

// callWhole copies the operands to arrays, null in the rows that are not live, for a function that has no Kernel.
func (w *Worker) callWhole(v *vector, call *call, c *exec.Context, live []byte) (err error) {
	call.Rows = w.rows
	for i, operand := range call.operands {
		if o := &call.Args[i]; operand != nil {
			if o.Col, err = selection.Copy(c, &operand.Column, live); err == nil {
				err = cast.Operand(c, o)
			}
		}
		if err != nil {
			return err
		}
	}
	result, err := call.Whole(c, &call.Bound)
	if err != nil {
		return err
	}
	return v.open(result.(arrow.Array).Data(), 0, w.rows)
}
