package fused

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// selecting is the state of a worker that makes columns.
type selecting struct {
	columns []*output                 // of the program
	outputs map[*program.Node]*output // those, and what they are made from
	all     []*output                 // the same
	carried []*exec.Column            // the inputs that are among the columns

	// Of one morsel.
	result   *exec.Context // owns the columns
	morsel   program.Morsel
	kept     selection.Mask
	keptRows selection.Selector
	keptBits []byte
	bySpans  []*output
	given    []data.Column
}

// An output is a column that a worker makes, once it is known how many of a morsel's rows pass the filters.
type output struct {
	node  *program.Node
	place int         // of an Input, in a batch
	like  exec.Column // of no rows
	made  data.Column

	// One that is fused is computed span by span. Any other is one call on the outputs of its operands.
	// One that is lone has nothing to be fused with, so that call is quicker if it need not filter first.
	isFused, isLone bool
	operands        []*output
	call            *call
	vector          *vector

	exec.Output
	strings exec.Strings
	parts   *exec.Column // the spans of a nested type
}

func (w *Worker) prepareOutputs() {
	w.outputs = map[*program.Node]*output{}
	for _, n := range w.program.Columns {
		if w.columns = append(w.columns, w.outputOf(n)); n.Op == program.Input {
			w.carried = append(w.carried, &w.wholeOf(n).Column)
		}
	}
}

// outputOf returns nil for a scalar.
func (w *Worker) outputOf(n *program.Node) *output {
	if w.outputs[n] != nil || n.IsScalar() {
		return w.outputs[n]
	}
	o := &output{node: n, isFused: n.Op == program.Constant}
	w.outputs[n], w.all = o, append(w.all, o)
	o.like.SetType(n.Type)
	if n.Op == program.Input {
		o.place = w.program.Inputs[n.Detail.(int)]
	}
	if n.Op != program.Call {
		return o
	}
	layout := o.like.Layout
	isComputed := func(arg *program.Node) bool { return arg.Op != program.Input && !arg.IsScalar() }
	onValues := w.dictionaries.Of(n) != nil && (layout != data.LayoutOther || n.Function != convert.Cast) // decoding computes nothing
	o.isLone = n.Guard == nil && !onValues && !n.ComparesPositions() && !slices.ContainsFunc(n.Args, isComputed)
	o.isFused = layout != data.LayoutOther || !o.isLone && (types.IsStrings(n.Type) || n.Function.Skips != nil)
	if o.isLone || !o.isFused {
		for _, arg := range n.Args {
			o.operands = append(o.operands, w.outputOf(arg))
		}
	}
	return o
}

// Select returns the program's columns for the rows of a morsel that pass its filters.
// They are never the worker's scratch. The caller releases them, but the slice that holds them serves the next morsel too.
func (w *Worker) Select(m program.Morsel) (program.Batch, error) {
	w.result, w.morsel, w.given = exec.New(w.c.Settings), m, exec.Emptied(w.given)
	defer w.endMorsel()
	if err := cmp.Or(w.open(m), w.err); err != nil {
		return program.Batch{}, err
	}
	if err := w.filter(); err != nil || w.kept.Kept() == 0 {
		return program.Batch{}, err
	}
	w.keptRows = selection.SelectorFor(w.result, w.kept, w.carried)
	if err := w.computeFused(); err != nil {
		return program.Batch{}, err
	}
	for _, o := range w.columns {
		col, err := w.column(o)
		if err != nil {
			return program.Batch{}, err
		}
		w.given = append(w.given, col)
	}
	selected := program.Batch{Columns: w.given, Rows: w.kept.Kept()}
	selected.Retain()
	return selected, nil
}

func (w *Worker) endMorsel() {
	w.result.End()
	w.result, w.morsel, w.kept, w.keptRows = nil, program.Morsel{}, selection.Mask{}, selection.Selector{}
	for _, o := range w.all {
		o.made, o.Output, o.strings, o.parts = nil, exec.Output{}, exec.Strings{}, nil
	}
}

// filter finds the rows of the morsel that are kept.
func (w *Worker) filter() error {
	size := kernels.BitmapBytes(w.inputRows)
	w.keptBits = slices.Grow(w.keptBits[:0], size)[:size]
	err := w.eachSpan(func() error {
		err := w.applyFilters()
		w.storeSurvivors(exec.BitRange(w.keptBits, w.start, w.start+w.length))
		return err
	})
	w.kept = selection.MaskOver(w.result, exec.Bitmap{Bytes: w.keptBits}, exec.Bitmap{}, w.inputRows)
	return err
}

// computeFused makes all the fused outputs, in one pass.
func (w *Worker) computeFused() (err error) {
	c, rows := w.result, w.kept.Kept()
	w.bySpans = w.bySpans[:0]
	for _, o := range w.all {
		if !o.isFused || o.isLone && rows == w.inputRows {
			continue
		}
		if o.vector == nil {
			o.vector = w.vectorOf(o.node)
		}
		if err := cmp.Or(w.err, o.start(c, rows)); err != nil {
			return err
		}
		w.bySpans = append(w.bySpans, o)
	}
	if len(w.bySpans) == 0 {
		return nil
	}
	at := 0
	compute := func() error {
		w.compact()
		for _, o := range w.bySpans {
			if err := w.eval(o.vector); err != nil {
				return err
			}
			if err := o.append(c, at); err != nil {
				return err
			}
		}
		at += w.rows
		return nil
	}
	if w.inputRows <= exec.VectorRows { // the span is as the filters have left it
		err = compute()
	} else {
		err = w.eachSpan(func() error {
			if w.keep(exec.BitRange(w.keptBits, w.start, w.start+w.length)); w.survivors == 0 {
				return nil
			}
			return compute()
		})
	}
	for i := 0; i < len(w.bySpans) && err == nil; i++ {
		w.bySpans[i].made, err = w.bySpans[i].finish(c)
	}
	return err
}

func (o *output) start(c *exec.Context, rows int) error {
	switch {
	case o.like.Layout != data.LayoutOther:
		return c.StartOutput(&o.Output, &o.like, rows, false)
	case o.like.Family == types.String:
		o.Rows, o.strings = rows, c.NewStrings(rows, 16)
	default:
		o.parts = c.NewColumnOf(o.node.Type)
	}
	return nil
}

// append adds the vector's rows, from row at.
func (o *output) append(c *exec.Context, at int) error {
	v := &o.vector.Column
	if o.parts != nil {
		part, err := selection.Copy(c, v, nil)
		if err != nil {
			return err
		}
		return o.parts.Add(part.Chunks[0].Data, 0, part.Rows)
	}
	ch, valid := &v.Chunks[0], exec.Bitmap{Bytes: exec.AllSet}
	if v.Nullable && o.Valid == nil {
		c.AllocateValidity(&o.Output)
		bitutil.SetBitsTo(o.Valid, 0, int64(at), true)
	}
	if v.Nullable {
		valid = ch.Valid
	}
	if o.Valid != nil {
		c.CopyBits(exec.Bitmap{Bytes: o.Valid, Offset: at}, valid, v.Rows)
	}
	switch v.Layout {
	case data.LayoutFixed:
		copy(o.Values[at*v.Width:], ch.Values)
	case data.LayoutBits:
		c.CopyBits(exec.Bitmap{Bytes: o.Values, Offset: at}, ch.Bits, v.Rows)
	default:
		return c.EachRows(v, 0, v.Rows, func(_ int, rows [][]byte) error {
			for _, row := range rows {
				o.strings.Append(row)
			}
			return nil
		})
	}
	return nil
}

func (o *output) finish(c *exec.Context) (data.Column, error) {
	switch {
	case o.parts != nil:
		whole, err := selection.OneChunk(c, o.parts)
		if err != nil {
			return nil, err
		}
		return c.ArrayOf(whole.Chunks[0].Data, nil)
	case o.strings.Offsets != nil:
		return c.ArrayOf(c.AssembleStrings(&o.Output, o.node.Type, o.strings))
	}
	return c.Finish(&o.Output, o.node.Type), nil
}

// column returns an output's rows, which the morsel's result owns.
func (w *Worker) column(o *output) (_ data.Column, err error) {
	switch c, n := w.result, o.node; {
	case o.made != nil:
	case n.Op == program.Call:
		o.made, err = w.callOnOutputs(o)
	case w.kept.Kept() < w.inputRows:
		o.made, err = w.gatherInput(o)
	default:
		if o.made, err = program.Slice(w.morsel.Batch.Columns[o.place], w.morsel.Start, w.morsel.End); err == nil {
			c.Own(o.made)
		}
	}
	if err != nil {
		return nil, w.wrap(o.node, err, func(row int) int { return int(selection.SelectedRows(w.result, &w.kept).NumberAt(row).Integer.Lo) })
	}
	return o.made, nil
}

func (w *Worker) gatherInput(o *output) (_ data.Column, err error) {
	c, col := w.result, &w.inputs[o.place].Column
	if col.Layout == data.LayoutOther || col.Dictionary != nil {
		return c.ArrayOf(selection.Gather(c, col, w.keptRows))
	}
	if err = c.StartOutput(&o.Output, col, w.kept.Kept(), col.Nullable); err != nil {
		return nil, err
	}
	if err = w.move(&o.Output, col, &w.keptRows); err != nil {
		return nil, err
	}
	return c.Finish(&o.Output, col.Type), nil
}

func (w *Worker) callOnOutputs(o *output) (data.Column, error) {
	if o.call == nil {
		if o.call = w.newCall(o.node); w.err != nil {
			return nil, w.err
		}
	}
	for i, operand := range o.operands {
		if operand == nil {
			continue
		}
		col, err := w.column(operand)
		if err == nil {
			o.call.Args[i].Col, err = w.result.Open(col)
		}
		if err != nil {
			return nil, err
		}
	}
	return o.call.Run(w.result)
}
