package arith

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// The operators.
var (
	Add = register(types.Add, function.Function{
		Doc: "returns left + right for each row.",
		Rules: "A Go number takes the column's type if it fits (a float never fits an integer column); otherwise types promote as in arrow-go. " +
			"Integer overflow is an error, and floats follow IEEE 754. A duration can be added to any temporal value. " +
			"Decimals are exact; docs/semantics.md has the rule for their result's type.",
		ArrowGo: []string{"add", "add_unchecked"},
		Examples: []function.Example{
			{Operands: []string{"int32 [1, null]", "2"}, Want: "int32 [3, null]"},
			{Operands: []string{"int8 [127]", "1"}, Err: "row 0: 127 + 1 overflows int8"},
		},
	})
	Subtract = register(types.Subtract, function.Function{
		Doc: "returns left - right, by the rules of add.", Rules: "The difference of two timestamps, dates or times is a duration.",
		ArrowGo: []string{"subtract", "subtract_unchecked", "sub", "sub_unchecked"},
		Examples: []function.Example{
			{Operands: []string{"10", "int64 [1, 12]"}, Want: "int64 [9, -2]"},
		},
	})
	Multiply = register(types.Multiply, function.Function{
		Doc: "returns left * right, by the rules of add.", Rules: "A duration can be multiplied by an integer.",
		ArrowGo: []string{"multiply", "multiply_unchecked"},
		Examples: []function.Example{
			{Operands: []string{"int16 [3, -4]", "float64 [0.5, 2]"}, Want: "float64 [1.5, -8]"},
		},
	})
	Divide = register(types.Divide, function.Function{
		Doc: "returns left / right, by the rules of add.", Rules: "Integer division truncates, and by zero is an error. A duration can be divided by an integer.",
		ArrowGo: []string{"divide", "divide_unchecked"},
		Examples: []function.Example{
			{Operands: []string{"int64 [7, -7]", "2"}, Want: "int64 [3, -3]"},
			{Operands: []string{"int64 [1]", "0"}, Err: "divides by zero"},
		},
	})
	TrueDivide = register(types.Divide, function.Function{
		Name: "true_divide", Bind: bindTrueDivide,
		Doc: "is an expression's left / right: divide, but the quotient of two integers is float64.",
		Examples: []function.Example{
			{Operands: []string{"int64 [7, -7]", "2"}, Want: "float64 [3.5, -3.5]"},
		},
	})
)

func register(op types.Operator, f function.Function) *function.Function {
	f.Name, f.Operands, f.Kind, f.Nulls, f.GPU = cmp.Or(f.Name, op.String()), []string{"left", "right"}, function.RowWise, function.PropagatesNulls, "arithmetic"
	if f.Bind == nil {
		f.Bind = func(_ *exec.Context, b *function.Bound) error { return bind(b, op) }
	}
	return function.Register(f)
}

// bindTrueDivide stages each integer as the nearest float64, if the other operand is an integer or a float64 too.
func bindTrueDivide(_ *exec.Context, b *function.Bound) error {
	typeNulls(b, types.Divide)
	if slices.ContainsFunc(b.Args, func(o exec.Operand) bool { return !o.IsInteger() && o.Type.ID() != arrow.FLOAT64 }) {
		return bind(b, types.Divide)
	}
	b.State, b.Kernel, b.Result = types.Divide, computeNumbers, arrow.PrimitiveTypes.Float64
	for i := range b.Args {
		o := &b.Args[i]
		o.Conversion, o.Bits = exec.ConversionTo(o.Info, b.Result, exec.CastOptions{AllowRounding: true}), types.Nearest(kernels.Float64, o.Value)
	}
	return nil
}

// bind is the type rule of an operator, which it leaves as the State.
func bind(b *function.Bound, op types.Operator) (err error) {
	left, right := &b.Args[0], &b.Args[1]
	b.State, b.Kernel = op, computeNumbers
	if left.Family == types.Other || right.Family == types.Other {
		typeNulls(b, op)
	}
	if left.Family == types.Decimal || right.Family == types.Decimal {
		if isExact, err := bindDecimals(b, op); isExact || err != nil {
			return err
		}
	}
	if left.Family != types.Numeric || right.Family != types.Numeric {
		return bindTemporal(b, op)
	}
	left.AdoptIfFits(right)
	right.AdoptIfFits(left)
	kind := types.Promote(left.Kind, right.Kind)
	b.Result = types.OfKind[kind]
	err = stage(b, b.Result, b.Result)
	b.CanFail = !kind.IsFloat() || left.Converts() && left.Conversion.CanFail() || right.Converts() && right.Conversion.CanFail()
	return err
}

// typeNulls gives a null of no type one that the operator takes beside the other operand.
func typeNulls(b *function.Bound, op types.Operator) {
	for i := range b.Args {
		switch o, other := &b.Args[i], &b.Args[1-i]; {
		case !o.IsUntyped():
		case other.Family == types.Duration && (op == types.Multiply || op == types.Divide):
			o.SetType(arrow.PrimitiveTypes.Int64)
		case other.IsTemporal() && other.Family != types.Duration && op == types.Add:
			o.SetType(arrow.FixedWidthTypes.Duration_s)
		}
	}
	function.TypeNulls(b.Args, arrow.PrimitiveTypes.Float64)
}

// stage plans each operand's way to a type; both types have one kind.
func stage(b *function.Bound, left, right arrow.DataType) error {
	if err := b.Args[0].StageAs(left); err != nil {
		return err
	}
	return b.Args[1].StageAs(right)
}

func computeNumbers(c *exec.Context, b *function.Bound, r function.Rows) error {
	return compute(c, b, r, nil)
}

// compute takes the results on through a last conversion, unless that is nil.
func compute(c *exec.Context, b *function.Bound, r function.Rows, last *exec.Conversion) error {
	left, right := &b.Args[0], &b.Args[1]
	kind := left.Conversion.To.Kind
	size, loop := kind.Size(), isa.ByKind[kind].Arithmetic[b.State.(types.Operator)].For(c.ISA)
	leftBlock, rightBlock := c.ScalarBlock(left, kind), c.ScalarBlock(right, kind)
	for p := c.Spans(r.Start, r.End, exec.StagedIf(r.Live != nil || last != nil || left.Converts() || right.Converts()), left.Col, right.Col); p.Next(); {
		live := r.LiveIn(p.Start, p.End)
		x, xDone := c.Stage(left, leftBlock, live, p.Start, p.End)
		y, yDone := c.Stage(right, rightBlock, live, p.Start, p.End)
		rows := min(xDone, yDone)
		var dst []byte
		if last == nil {
			dst = r.Values[p.Start*size:][:rows*size]
		} else {
			dst = c.Scratch(rows * size)
		}
		done := loop(dst, x, y)
		if done < rows && live != nil && !kernels.Bit(live, done) {
			one := types.Nearest(kind, types.BoolNumber(true)) // no operator fails on two ones
			done = loop(dst, c.WithoutNulls(x, live, rows, size, one), c.WithoutNulls(y, live, rows, size, one))
		}
		if last != nil {
			if converted := c.Convert(last, r.Values[p.Start*last.To.Kind.Size():], dst, live, done); converted < done {
				return last.ErrorAt(p.Start+converted, types.LoadNumber(kind, dst, converted))
			}
		}
		if row := p.Start + done; row < p.End {
			return ErrorAt(b, row, left.NumberAt(row), right.NumberAt(row))
		}
	}
	return nil
}

// ErrorAt returns the error for a row with no result. x and y are its operands as they are stored.
func ErrorAt(b *function.Bound, row int, x, y types.Number) error {
	switch left, right, op := &b.Args[0], &b.Args[1], b.State.(types.Operator); {
	case left.Converts() && !left.Conversion.Accepts(x):
		return left.Conversion.ErrorAt(row, x)
	case right.Converts() && !right.Conversion.Accepts(y):
		return right.Conversion.ErrorAt(row, y)
	case op == types.Divide && y == types.Number{}:
		return types.ErrorAt(row, "%s / 0 divides by zero", x)
	default:
		return types.ErrorAt(row, "%s %c %s overflows %s", x, "+-*/"[op], y, b.Result)
	}
}
