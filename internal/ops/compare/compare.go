package compare

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// The comparisons.
var (
	Equal = register(types.Equal, function.Function{
		Doc: "returns left == right for each row.",
		Rules: "Strings compare by their bytes. Different numeric types, and different time units, compare by their true values. " +
			"A Go float beside a float32 column is first rounded to float32. NaN is unequal to everything, and -0 equals 0.",
		Examples: []function.Example{
			{Operands: []string{"int64 [1, 2, null]", "2"}, Want: "bool [false, true, null]"},
			{Operands: []string{`utf8 ["a", "b"]`, `"a"`}, Want: "bool [true, false]"},
		},
	})
	NotEqual = register(types.NotEqual, function.Function{
		Doc: "returns left != right for each row, by the rules of equal.",
		Examples: []function.Example{
			{Operands: []string{"int64 [1, 2]", "2"}, Want: "bool [true, false]"},
		},
	})
	Less = register(types.Less, function.Function{
		Doc:   "returns left < right for each row, by the rules of equal.",
		Rules: "An ordered dictionary compares by position, here and in the other three comparisons of order.",
		Examples: []function.Example{
			{Operands: []string{"int8 [1, 2]", "1.5"}, Want: "bool [true, false]"},
		},
	})
	LessEqual = register(types.LessEqual, function.Function{
		Doc: "returns left <= right for each row, by the rules of equal.",
		Examples: []function.Example{
			{Operands: []string{"int64 [1, 2, 3]", "2"}, Want: "bool [true, true, false]"},
		},
	})
	Greater = register(types.Greater, function.Function{
		Doc: "returns left > right for each row, by the rules of equal.",
		Examples: []function.Example{
			{Operands: []string{"uint64 [0]", "int64 [-1]"}, Want: "bool [true]"},
		},
	})
	GreaterEqual = register(types.GreaterEqual, function.Function{
		Doc: "returns left >= right for each row, by the rules of equal.",
		Examples: []function.Example{
			{Operands: []string{"2", "int64 [1, 2, 3]"}, Want: "bool [true, true, false]"},
		},
	})
)

// Entries has the function that makes each comparison.
var Entries [types.Always]*function.Function

// Of returns the comparison that a function makes, if it is one of those.
func Of(f *function.Function) (op types.Comparison, ok bool) {
	i := slices.Index(Entries[:], f)
	return types.Comparison(i), f != nil && i >= 0
}

func register(op types.Comparison, f function.Function) *function.Function {
	f.Name, f.Operands, f.Kind, f.Nulls, f.GPU = op.String(), []string{"left", "right"}, function.RowWise, function.PropagatesNulls, "compare"
	f.ArrowGo, f.Bind = []string{f.Name}, func(_ *exec.Context, b *function.Bound) error { return bind(b, op) }
	Entries[op] = function.Register(f)
	return Entries[op]
}

// Sides returns the operands with a column first.
func Sides(b *function.Bound) (left, right *exec.Operand) {
	if b.Args[0].Col == nil {
		return &b.Args[1], &b.Args[0]
	}
	return &b.Args[0], &b.Args[1]
}

// bind is the type rule of a comparison. It leaves as the State the one that holds between
// the Sides, which may also be types.Never or types.Always; or a types.ByPosition.
func bind(b *function.Bound, op types.Comparison) error {
	function.TypeNulls(b.Args, arrow.FixedWidthTypes.Boolean)
	left, right := Sides(b)
	if left != &b.Args[0] {
		op = op.Mirrored()
	}
	b.Result, b.Kernel = arrow.FixedWidthTypes.Boolean, compareNumbers
	if op != types.Equal && op != types.NotEqual && (types.Ordered(left.Given) != nil || types.Ordered(right.Given) != nil) {
		return bindPositions(b, op)
	}
	switch err := exec.CheckComparable(left, right); {
	case err != nil:
		return err
	case left.Family == types.Boolean:
		b.Kernel = compareBooleans
	case left.Family == types.String:
		b.Kernel = compareStrings
	case left.Family == types.Decimal || right.Family == types.Decimal:
		b.Kernel = decimalKernel(op, left, right)
	case right.Col == nil:
		op = fitScalar(op, left, right)
	case left.Kind != right.Kind || left.Tick != right.Tick:
		unifyColumns(left, right)
	}
	b.State = op
	return nil
}

// fitScalar restates a comparison with any scalar as one with Bits of the
// column's own type, so that the column is never converted.
func fitScalar(op types.Comparison, column, scalar *exec.Operand) types.Comparison {
	value, exact := scalar.Value, true
	if scalar.Literal && value.IsFloat && column.Kind == kernels.Float32 {
		if rounded := float64(float32(value.Float)); !math.IsInf(rounded, 0) {
			value.Float = rounded
		}
	}
	if column.IsTemporal() {
		value.Integer, exact = value.Integer.Times(uint64(scalar.Tick)).Over(uint64(column.Tick))
	}
	order := 0
	if !value.IsNaN() {
		if scalar.Bits, order = value.Neighbour(column.Kind); order == 0 && !exact {
			order = -1
		}
	}
	switch {
	case op == types.NotEqual && (order != 0 || value.IsNaN()):
		return types.Always
	case value.IsNaN():
		return types.Never
	case order < 0 && op&types.Less != 0, order > 0 && op&types.Greater != 0:
		return op | types.Equal // a row equal to the neighbour is on the wanted side of the scalar
	case order != 0:
		return op &^ types.Equal
	}
	return op
}

// unifyColumns stages both as the narrowest kind that holds their values, or else most of them.
// Rows that do not convert are compared by their true values.
func unifyColumns(l, r *exec.Operand) {
	kind := types.Promote(l.Kind, r.Kind)
	if kind == kernels.Float32 && (!kind.Holds(l.Kind) || !kind.Holds(r.Kind)) {
		kind = kernels.Float64
	}
	target := types.OfKind[kind]
	if l.IsTemporal() {
		target = types.Durations[types.UnitOf(min(l.Tick, r.Tick))]
	}
	l.Conversion, r.Conversion = exec.ConversionTo(l.Info, target, exec.CastOptions{}), exec.ConversionTo(r.Info, target, exec.CastOptions{})
}

func compareBooleans(c *exec.Context, b *function.Bound, r function.Rows) error {
	left, right := Sides(b)
	c.CompareBits(exec.BitRange(r.Values, r.Start, r.End), b.State.(types.Comparison), c.OperandBits(left, r.Start, r.End), c.OperandBits(right, r.Start, r.End))
	return nil
}

func compareNumbers(c *exec.Context, b *function.Bound, r function.Rows) error {
	left, right := Sides(b)
	op, kind := b.State.(types.Comparison), left.StagedKind()
	if op == types.Never || op == types.Always {
		copy(exec.BitRange(r.Values, r.Start, r.End), exec.ConstantBits(op == types.Always, r.End-r.Start))
		return nil
	}
	block := c.ScalarBlock(right, kind)
	for p := c.Spans(r.Start, r.End, exec.StagedIf(left.Converts() || right.Converts()), left.Col, right.Col); p.Next(); {
		dst, live, rows := exec.BitRange(r.Values, p.Start, p.End), r.LiveIn(p.Start, p.End), p.End-p.Start
		x, xDone := c.Stage(left, nil, live, p.Start, p.End)
		y, yDone := c.Stage(right, block, live, p.Start, p.End)
		if min(xDone, yDone) == rows {
			c.CompareValues(dst, op, kind, x, y, rows)
			continue
		}
		x, y = c.Values(left.Col, p.Start, p.End), c.Values(right.Col, p.Start, p.End)
		for row := range rows {
			outcome := types.OutcomeOf(types.LoadNumber(left.Kind, x, row).Times(left.Tick), types.LoadNumber(right.Kind, y, row).Times(right.Tick))
			bitutil.SetBitTo(dst, row, op&outcome != 0)
		}
	}
	return nil
}
