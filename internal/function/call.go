package function

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
)

// BoundOf returns the context's own Bound, so that a call need not allocate one. The caller closes it.
func BoundOf(c *exec.Context, f *Function) *Bound {
	b, _ := c.Attached.(*Bound)
	if b == nil {
		b = new(Bound)
		c.Attached = b
	}
	b.Function = f
	return b
}

// Close forgets the caller's operands.
func (b *Bound) Close() {
	for i := range b.Args {
		b.Args[i].Bytes = nil
	}
	b.Args, b.Settings, b.State, b.Whole, b.first = b.Args[:0], exec.Emptied(b.Settings), nil, nil, nil
}

// NewArg adds an operand, which the caller sets whole.
func (b *Bound) NewArg() *exec.Operand {
	if len(b.Args) == cap(b.Args) {
		b.Args = slices.Grow(b.Args, 2)
	}
	b.Args = b.Args[:len(b.Args)+1]
	return &b.Args[len(b.Args)-1]
}

// Open checks the arguments of one call, and binds them.
func (b *Bound) Open(c *exec.Context, arguments []any) error {
	count, err := b.Function.Split(len(arguments))
	if err != nil {
		return err
	}
	if b.Rows = -1; count > 0 {
		b.first = arguments[0]
	}
	if count < len(arguments) {
		b.Settings = append(b.Settings, arguments[count:]...)
	}
	if b.Function.Kind == Selection {
		return b.openSelection(c, arguments[:count])
	}
	for _, argument := range arguments[:count] {
		o := b.NewArg()
		if argument == nil && b.Function.TakesNil && slices.ContainsFunc(arguments[1:count], func(other any) bool { return other != nil }) {
			argument = scalar.ScalarNull
		}
		switch err := c.OpenOperand(o, argument); {
		case err != nil:
			return err
		case o.Col == nil && b.Function.Kind == Aggregate:
			return fmt.Errorf("%w: an aggregate takes columns, not %T", arrow.ErrType, argument)
		case o.Col == nil:
		case b.Rows >= 0 && o.Col.Rows != b.Rows:
			return data.Invalid("the operands have %d and %d rows", b.Rows, o.Col.Rows)
		default:
			b.Rows = o.Col.Rows
		}
	}
	if b.Rows < 0 {
		return fmt.Errorf("%w: at least one operand must be a column", arrow.ErrType)
	}
	return b.Bind(c)
}

// Call returns the result of a call that has been opened, for the caller to keep. A column
// is on a GPU if any operand is, else chunked if any operand is.
func (b *Bound) Call(c *exec.Context) (any, error) {
	switch b.Function.Kind {
	case Selection:
		return b.callSelection(c)
	case Aggregate:
		if b.Reduce != nil {
			return b.Reduce(c, b)
		}
		return b.Accumulate(c)
	}
	chunked := false
	for i := range b.Args {
		chunked = chunked || b.Args[i].Col != nil && b.Args[i].Col.Chunked
	}
	run := (*Bound).Run
	if b.IsIdentity {
		run = (*Bound).unchanged
	}
	result, err := run(b, c)
	switch {
	case err != nil:
		return nil, err
	case chunked && c.Device == nil:
		return exec.AsChunked(result), nil
	}
	result.Retain()
	return result, nil
}

// unchanged returns a result that shares all of the first operand's buffers.
func (b *Bound) unchanged(c *exec.Context) (data.Column, error) {
	switch source := b.first.(type) {
	case *arrow.Column:
		return source.Data(), nil
	case arrow.Array:
		return c.Counted(source)
	}
	return b.first.(data.Column), nil
}
