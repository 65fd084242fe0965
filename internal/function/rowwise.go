package function

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
)

// A Kernel computes some rows of a RowWise function from the same rows of b.Args.
type Kernel func(c *exec.Context, b *Bound, r Rows) error

// Rows is a kernel's share of the work, at most a morsel, and where its results go.
type Rows struct {
	Start, End int
	// Live has the rows whose results are used, from Start on, or is nil if all are. The others
	// must not fail, and may get any value. Under PropagatesNulls it lacks the null rows.
	Live []byte

	// Values is the whole of a fixed-width result, so the first to write is row Start. It is dirty.
	Values []byte
	// Strings is where a kernel whose result is strings appends each of these rows.
	Strings *exec.Strings
	// Valid is the validity of these rows, or nil if none can be null. Under HandlesNulls the kernel
	// writes it. Under PropagatesNulls it is written already, and a kernel that AddsNulls clears bits.
	Valid []byte
}

// LiveIn returns the part of Live for a span of the rows.
func (r *Rows) LiveIn(start, end int) []byte {
	return exec.BitRange(r.Live, start-r.Start, end-r.Start)
}

// Apply runs the kernel on some rows, under the function's null rule.
func (b *Bound) Apply(c *exec.Context, r Rows) error {
	if b.Function.Nulls == PropagatesNulls {
		r.Live = c.Both(c.IntersectValidity(r.Valid, b.Args, r.Start, r.End), r.Live)
	}
	return b.Kernel(c, b, r)
}

// Nullable reports whether the kernel's result needs validity, for the columns that are now in Args.
func (b *Bound) Nullable() bool {
	nullable := b.AddsNulls
	for i := range b.Args {
		nullable = nullable || b.Args[i].Nullable()
	}
	return nullable && !b.NeverNull
}

// Run computes all rows of a RowWise function, into an array or chunked array that the call owns.
func (b *Bound) Run(c *exec.Context) (data.Column, error) {
	if o := b.loneDictionary(); o != nil {
		return b.overDictionary(c, o)
	}
	return b.byRows(c)
}

// convertColumns brings each column to the type that Bind wants.
func (b *Bound) convertColumns(c *exec.Context) (err error) {
	for i := 0; i < len(b.Args) && err == nil; i++ {
		if col := b.Args[i].Col; col != nil {
			if b.Rows = col.Rows; !b.converts {
				continue
			}
			if err = cast.Operand(c, &b.Args[i]); err != nil && b.Function.Skips != nil {
				err = b.convertNeeded(c, i, col)
			}
		}
	}
	return err
}

func (b *Bound) byRows(c *exec.Context) (_ data.Column, err error) {
	if err := b.convertColumns(c); err != nil {
		return nil, err
	}
	if b.Whole != nil {
		return b.Whole(c, b)
	}
	out, j := exec.Output{Rows: b.Rows}, job{Bound: b}
	layout, width := data.LayoutOf(b.Result)
	switch layout {
	case data.LayoutBits:
		out = c.NewBitmapOutput(b.Rows, false)
	case data.LayoutFixed:
		if out, err = c.NewOutput(b.Rows, width, false); err != nil {
			return nil, err
		}
	default:
		j.parts, width = c.NewParts(b.Rows, 16), exec.SlowRowBytes
	}
	if b.Nullable() && !c.ShareValidity(&out, b.sourceOfNulls()) {
		c.AllocateValidity(&out)
	}
	j.values, j.valid = out.Values, out.Valid
	if err := j.runAll(c, width); err != nil {
		return nil, err
	}
	if layout == data.LayoutOther {
		return c.ArrayOf(c.AssembleStrings(&out, b.Result, j.parts...))
	}
	return c.Finish(&out, b.Result), nil
}

// Into runs the kernel on all rows, into memory of the caller's. It leaves validity to the caller.
func (b *Bound) Into(c *exec.Context, values []byte) error {
	return job{Bound: b, values: values}.runAll(c, 0)
}

// sourceOfNulls returns the one column whose validity is the result's, or nil.
func (b *Bound) sourceOfNulls() (source *exec.Column) {
	if b.AddsNulls || b.Function.Nulls != PropagatesNulls {
		return nil
	}
	for i := range b.Args {
		if o := &b.Args[i]; o.Null || o.Nullable() && source != nil {
			return nil
		} else if o.Nullable() {
			source = o.Col
		}
	}
	return source
}

// rowBytes estimates the memory traffic of a row, by which the cores are woken.
func (b *Bound) rowBytes(resultWidth int) int {
	widest := 0
	for i := range b.Args {
		if o := &b.Args[i]; o.Family == types.String || o.Family == types.Decimal {
			widest = exec.SlowRowBytes / len(b.Args)
		} else if o.Col != nil {
			widest = max(widest, o.Col.Width)
		}
	}
	return cmp.Or(b.RowBytes, resultWidth+widest*len(b.Args))
}

type job struct {
	*Bound
	values, valid []byte
	parts         []exec.Strings
}

func (j job) runAll(c *exec.Context, resultWidth int) error {
	if j.Rows > 0 && j.Rows <= exec.MorselRows {
		mark := c.Used
		err := j.Run(c, 0)
		c.Used = mark
		return err
	}
	return exec.RunRows(c, j, j.Rows, j.rowBytes(resultWidth))
}

func (j job) Run(c *exec.Context, morsel int) error {
	start, end := exec.MorselRange(morsel, j.Rows)
	r := Rows{Start: start, End: end, Values: j.values, Valid: exec.BitRange(j.valid, start, end)}
	if j.parts != nil {
		r.Strings = &j.parts[morsel]
	}
	return j.Apply(c, r)
}

// loneDictionary returns the only column, if that is a dictionary whose values can stand for its rows.
func (b *Bound) loneDictionary() (lone *exec.Operand) {
	for i := 0; i < len(b.Args) && b.converts && b.Function.Nulls == PropagatesNulls; i++ {
		if o := &b.Args[i]; o.Col != nil {
			if lone != nil || o.Given.ID() != arrow.DICTIONARY {
				return nil
			}
			lone = o
		}
	}
	return lone
}

// overDictionary computes on each chunk's dictionary, if that is the shorter, and looks each row's
// result up. If that fails, perhaps on a value that no row has, it computes on the rows.
func (b *Bound) overDictionary(c *exec.Context, o *exec.Operand) (data.Column, error) {
	compute := func(col *exec.Column) (arrow.Array, error) {
		o.Col = col
		result, err := b.byRows(c)
		computed, _ := result.(arrow.Array)
		return computed, err
	}
	var known arrow.ArrayData // the last chunk's dictionary, and what it gave
	var results *exec.Column
	return c.EachChunk(o.Col, b.Result, func(part *exec.Column, _ int) (arrow.ArrayData, error) {
		if part.Dictionary != nil && (part.Dictionary == known || part.Dictionary.Len() <= part.Rows) {
			values, indices, err := selection.CheckedEncoding(c, part)
			if err != nil {
				return nil, err
			}
			if part.Dictionary != known {
				known, results = part.Dictionary, nil
				if computed, err := compute(values); err == nil {
					results, _ = c.Open(computed) // it is our own
				}
			}
			if results != nil {
				return selection.TakeRows(c, results, indices)
			}
		}
		computed, err := compute(part)
		if err != nil {
			return nil, err
		}
		return computed.Data(), nil
	})
}
