// Package custom makes entries of the table from users' functions over Go slices.
package custom

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// A userFunction is a Go function whose parameters are the result's slice, and then each operand's.
type userFunction struct {
	f          reflect.Value
	parameters []parameter
	frames     sync.Pool
}

// Register implements volley.Register.
func Register(name, doc string, f any) error {
	u := &userFunction{f: reflect.ValueOf(f)}
	if u.f.Kind() != reflect.Func || u.f.IsNil() {
		return fmt.Errorf("%w: want a function, not nil or %T", arrow.ErrType, f)
	}
	t := u.f.Type()
	if t.NumIn() < 2 || t.IsVariadic() || t.NumOut() > 1 || t.NumOut() == 1 && t.Out(0) != reflect.TypeFor[error]() {
		return fmt.Errorf("%w: want a function like func(dst, x []float64), which may return an error, not %s", arrow.ErrType, t)
	}
	var names []string
	for slice := range t.Ins() {
		p, err := parameterOf(slice)
		if err != nil {
			return err
		}
		u.parameters, names = append(u.parameters, p), append(names, p.dtype.Name())
	}
	u.frames.New = func() any { return u.newFrame() }
	return function.Add(&function.Function{
		Name: name, Doc: doc, Kind: function.RowWise, Operands: names[1:], Nulls: function.PropagatesNulls, GPU: function.CPUOnly, Custom: true,
		Bind: u.bind,
	})
}

// bind says that every call can fail, so that f is spared the rows that are not needed.
func (u *userFunction) bind(_ *exec.Context, b *function.Bound) error {
	b.Result, b.Kernel, b.CanFail, b.RowBytes = u.parameters[0].dtype, u.compute, true, exec.SlowRowBytes
	for i, p := range u.parameters[1:] {
		if err := bindOperand(&b.Args[i], p.dtype); err != nil {
			return fmt.Errorf("operand %d: %w", i+1, err)
		}
	}
	return nil
}

func bindOperand(o *exec.Operand, dtype arrow.DataType) error {
	switch family := types.InfoOf(dtype).Family; {
	case o.IsUntyped():
		o.SetType(dtype)
	case o.Family == types.Decimal && family == types.Numeric:
		if err := function.Convert(o, dtype, exec.CastOptions{}); err != nil {
			return err
		}
	case o.Family != family:
		return fmt.Errorf("%w: want %s, not %s", arrow.ErrType, dtype, o.Type)
	}
	switch {
	case !o.HasKind() || o.Family == types.Instant: // read in any layout or unit
		return nil
	case o.Col == nil:
		return cast.Scalar(o, dtype, exec.CastOptions{})
	}
	return o.StageAs(dtype)
}

// A frame is the slices that one goroutine passes to the function.
type frame struct {
	slices    []slice
	arguments []reflect.Value // the same, in the types that the function declares
}

func (u *userFunction) newFrame() *frame {
	fr := new(frame)
	for _, p := range u.parameters {
		s := p.newSlice()
		fr.slices, fr.arguments = append(fr.slices, s), append(fr.arguments, reflect.NewAt(p.declared, s.address()).Elem())
	}
	return fr
}

func (u *userFunction) compute(c *exec.Context, b *function.Bound, r function.Rows) error {
	fr := u.frames.Get().(*frame)
	defer u.frames.Put(fr)
	for p := c.Spans(r.Start, r.End, exec.FastPathRows, nil, nil); p.Next(); {
		s := span{start: p.Start, end: p.End, live: r.LiveIn(p.Start, p.End), rows: exec.Counting[:p.End-p.Start]}
		if s.live != nil {
			s.rows = c.SetRows(s.live, p.End-p.Start)
		}
		if fr.slices[0].zero(len(s.rows)); len(s.rows) > 0 {
			if err := u.computeSpan(c, b, fr, s); err != nil {
				return err
			}
		}
		if err := cmp.Or(fr.slices[0].store(b, r, s), c.Ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (u *userFunction) computeSpan(c *exec.Context, b *function.Bound, fr *frame, s span) error {
	for i := range b.Args {
		if err := fr.slices[1+i].load(c, &b.Args[i], s); err != nil {
			return err
		}
	}
	err := u.call(fr.arguments)
	if err == nil {
		return nil
	}
	// The function is pure, so one row at a time shows which has failed.
	one := make([]reflect.Value, len(fr.arguments))
	fr.slices[0].zero(len(s.rows))
	for i, row := range s.rows {
		for j, argument := range fr.arguments {
			one[j] = argument.Slice3(i, i+1, i+1)
		}
		if own := u.call(one); own != nil {
			return &types.RowError{Sentinel: failure{own}, Row: s.start + int(row), Text: own.Error()}
		}
	}
	return fmt.Errorf("%w: %s", failure{err}, err.Error())
}

func (u *userFunction) call(arguments []reflect.Value) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the function panicked: %v", cause)
		}
	}()
	if results := u.f.Call(arguments); len(results) > 0 && !results[0].IsNil() {
		return results[0].Interface().(error)
	}
	return nil
}

// A failure reads as arrow.ErrInvalid, and is also the user's error.
type failure struct{ cause error }

func (failure) Error() string { return arrow.ErrInvalid.Error() }

func (f failure) Unwrap() []error { return []error{arrow.ErrInvalid, f.cause} }
