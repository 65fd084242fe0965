package function

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// A Bound is a function with its operands, ready to run on one goroutine or, by morsels, on several.
type Bound struct {
	Function *Function
	// Args are the operands. Bind sees encoded columns in the type of their values. It may
	// change an operand's type with Convert or Keep, and reads no rows of any.
	Args     []exec.Operand
	Settings []any
	// Table has the columns of a Selection's first operand, which is not among Args.
	Table []*exec.Column
	Rows  int // of the operands of one call

	// State is what Bind leaves for the kernel. A pipeline binds once to plan, and then for
	// each worker with the plan's State already here, so that a costly one is made only once.
	State any
	Binding

	converts bool           // some column is given in another type than Bind wants
	columns  []*exec.Column // room for those of Args, which are the context's
	first    any            // the first operand, as the caller gave it
}

// A Binding is what Bind sets: the result's type, and how the CPU computes it.
type Binding struct {
	Result arrow.DataType

	// A RowWise function has a Kernel, whose result is of a fixed width or strings; or else Whole,
	// which returns an array or chunked array that the call owns. That costs a pipeline a copy.
	Kernel Kernel
	Whole  func(c *exec.Context, b *Bound) (data.Column, error)
	// CanFail says that some values raise an error. Only then is the kernel told which rows are not needed.
	CanFail bool
	// AddsNulls says that valid operands may give null, and NeverNull that none do.
	AddsNulls, NeverNull bool
	// IsIdentity says that the result is the first operand as it is given.
	IsIdentity bool
	// RowBytes is the memory traffic that a row counts as, if the widths of its values do not tell.
	RowBytes int

	// An Aggregate has an Accumulation, which finishes in some Form.
	Accumulation *Accumulation
	Form         string
	// Reduce, if set, serves the one call instead. It gets the columns as they are given.
	Reduce func(c *exec.Context, b *Bound) (scalar.Scalar, error)

	// Select is the kernel of a Selection. It returns a column that the call owns for each of Table.
	Select func(c *exec.Context, b *Bound) (columns []data.Column, rows int, err error)
}

// Bind applies the function's type rule to Args and Settings.
func (b *Bound) Bind(c *exec.Context) error {
	b.reset()
	return b.complete(b.Function.Bind(c, b))
}

// BindMerge is Bind for an aggregate whose operands are the columns of its partial state.
func (b *Bound) BindMerge(detail string) error {
	b.reset()
	return b.complete(b.Function.BindMerge(b, detail))
}

func (b *Bound) reset() {
	b.Binding = Binding{}
	for i := range b.Args {
		if o := &b.Args[i]; o.Col != nil && o.Family == types.Other {
			o.SetType(types.Decoded(o.Type))
		}
	}
}

func (b *Bound) complete(err error) error {
	b.converts = false
	for i := range b.Args {
		b.converts = b.converts || b.Args[i].Col != nil && b.Args[i].Type != b.Args[i].Given
	}
	var hasKernel bool
	switch b.Function.Kind {
	case RowWise:
		hasKernel = b.Result != nil && (b.Kernel != nil || b.Whole != nil)
	case Aggregate:
		hasKernel = b.Result != nil && b.Accumulation != nil
	case Selection:
		hasKernel = b.Select != nil
	}
	if err == nil && !hasKernel {
		return fmt.Errorf("%w: the entry of %s gave no result type or no kernel", arrow.ErrNotImplemented, b.Function.Name)
	}
	return err
}

// noRows stands for a column whose rows are yet to come.
var noRows exec.Column

// Declare makes an operand a column of a type. It keeps any Col that it has.
func Declare(o *exec.Operand, dtype arrow.DataType) {
	*o = exec.Operand{Col: cmp.Or(o.Col, &noRows), Given: dtype}
	o.SetType(dtype)
}

// ResultType is the type rule by itself. An arrow.DataType among the operands stands for a column.
func (f *Function) ResultType(operands ...any) (arrow.DataType, error) {
	count, err := f.Split(len(operands))
	if err != nil {
		return nil, err
	}
	c, b := exec.New(exec.Planning), &Bound{Function: f, Args: make([]exec.Operand, count), Settings: operands[count:]}
	defer c.End()
	for i, operand := range operands[:count] {
		if dtype, isColumn := operand.(arrow.DataType); isColumn {
			Declare(&b.Args[i], dtype)
		} else if err := c.OpenOperand(&b.Args[i], operand); err != nil {
			return nil, err
		}
	}
	if f.Kind == Selection {
		given := b.Args[0].Type
		b.Args = b.Args[1:]
		return given, b.Bind(c)
	}
	err = b.Bind(c)
	return b.Result, err
}
