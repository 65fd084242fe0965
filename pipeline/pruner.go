package pipeline

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/logic"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// A pruner judges filters by the bounds of their columns, in one part of a table.
// Whatever it cannot prove, an error included, may happen.
type pruner struct {
	ctx    context.Context
	bounds func(column int) Bounds

	// Nodes are shared, so each is judged once.
	columns  map[*program.Node]Bounds
	values   map[*program.Node]arrow.Array
	verdicts map[outcome]bool
}

// An outcome is a node's being true, or its being false. Null is neither.
type outcome struct {
	node  *program.Node
	value bool
}

func newPruner(ctx context.Context, bounds func(int) Bounds) *pruner {
	return &pruner{ctx, bounds, map[*program.Node]Bounds{}, map[*program.Node]arrow.Array{}, map[outcome]bool{}}
}

func remembered[K comparable, V any](known map[K]V, key K, find func() V) V {
	value, ok := known[key]
	if !ok {
		value = find()
		known[key] = value
	}
	return value
}

// mayBe reports whether a boolean node could have a value in some row.
func (p *pruner) mayBe(n *program.Node, want bool) bool {
	return remembered(p.verdicts, outcome{n, want}, func() bool {
		if only, ok := p.onlyValue(n).(*array.Boolean); ok {
			return only.IsValid(0) && only.Value(0) == want
		}
		switch _, compares := compare.Of(n.Function); {
		case n.Function == logic.And || n.Function == logic.Or:
			if want == (n.Function == logic.And) {
				return p.mayBe(n.Args[0], want) && p.mayBe(n.Args[1], want)
			}
			return p.mayBe(n.Args[0], want) || p.mayBe(n.Args[1], want)
		case n.Function == logic.Not:
			return p.mayBe(n.Args[0], !want)
		case n.Function == logic.IsNull:
			b := p.boundsOf(n.Args[0])
			return want && !b.NoNulls || !want && !b.AllNull
		case n.Op == program.Input:
			return p.mayEqual(p.boundsOf(n), want)
		case n.Function == compare.IsIn:
			return inAnyRange(p.boundsOf(n.Args[0]), func(b Bounds) bool { return p.mayBeIn(n, b, want) })
		case compares:
			column, other := n.Args[0], n.Args[1]
			if column.Op == program.Literal {
				column, other = other, column
			}
			return inAnyRange(p.boundsOf(column), func(b Bounds) bool { return p.mayCompare(n, column, other, b, want) })
		}
		return true
	})
}

// inAnyRange judges a column's Range, and empty text if that may be outside it.
func inAnyRange(b Bounds, may func(Bounds) bool) bool {
	if !b.MayBeEmpty || b.Range == nil || !holdsBytes(b.Range.DataType()) {
		return may(b)
	}
	empty := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	empty.AppendEmptyValues(2)
	return may(b) || may(Bounds{Range: empty.NewArray()})
}

// boundsOf returns nothing unless a node is a column. A Range is text, or of the column's decoded type.
func (p *pruner) boundsOf(n *program.Node) Bounds {
	if n.Op != program.Input {
		return Bounds{}
	}
	return remembered(p.columns, n, func() Bounds {
		b := p.bounds(n.Detail.(int))
		switch plain, err := keyType(n.Type); {
		case b.Range == nil:
		case err != nil || b.Range.Len() != 2 || b.Range.NullN() > 0 || holdsBytes(plain) != holdsBytes(b.Range.DataType()):
			b.Range = nil
		case !holdsBytes(plain): // a literal may be rounded to the type that it meets
			b.Range = converted(b.Range, plain)
		}
		return b
	})
}

func holdsBytes(dtype arrow.DataType) bool {
	_, isBinary := dtype.(arrow.BinaryDataType)
	return isBinary || dtype.ID() == arrow.FIXED_SIZE_BINARY
}

// converted returns nil if a value would change. The collector frees the result.
func converted(values arrow.Array, to arrow.DataType) arrow.Array {
	if arrow.TypeEqual(values.DataType(), to) {
		return values
	}
	cast, _ := volley.Cast(volley.WithBackend(context.Background(), dispatch.Go), values, to)
	result, _ := cast.(arrow.Array)
	return result
}

// onlyValue returns one decoded row if a node is the same in every row, or else nil.
func (p *pruner) onlyValue(n *program.Node) arrow.Array {
	return remembered(p.values, n, func() (row arrow.Array) {
		if n.Op == program.Literal {
			row, _ = program.OneRow(n.Detail)
			return row
		}
		plain, err := keyType(n.Type)
		if err != nil || types.Ordered(n.Type) != nil { // whose order a decoded row has lost
			return nil
		}
		switch b := p.boundsOf(n); {
		case n.Op == program.Constant:
			row, _ = n.Row(nil)
		case n.Op == program.Call:
			row = folded(n, p.onlyValue)
		case b.AllNull:
			row, _ = program.OneRow(scalar.MakeNullScalar(plain))
		case b.NoNulls && !b.MayBeEmpty:
			row = onlyValidValue(b, plain)
		}
		if row == nil || !arrow.TypeEqual(row.DataType(), plain) {
			return nil
		}
		return row
	})
}

// onlyValidValue returns one row if all that are not null are the same. Floats may be NaN besides.
func onlyValidValue(b Bounds, dtype arrow.DataType) arrow.Array {
	if b.Range == nil || arrow.IsFloating(dtype.ID()) || !array.SliceEqual(b.Range, 0, 1, b.Range, 1, 2) {
		return nil
	}
	first, err := scalar.GetScalar(b.Range, 0)
	if err != nil {
		return nil
	}
	if owned, ok := first.(scalar.Releasable); ok {
		defer owned.Release()
	}
	row, err := program.OneRow(first)
	if err != nil {
		return nil
	}
	return converted(row, dtype)
}

// folded computes a call from one row of each column. It returns nil if there is none, or on an error.
func folded(n *program.Node, rowOf func(*program.Node) arrow.Array) arrow.Array {
	if slices.ContainsFunc(n.Args, func(arg *program.Node) bool { return !arg.IsScalar() && rowOf(arg) == nil }) {
		return nil
	}
	value, _ := n.Fold(rowOf)
	row, _ := program.OneRow(value)
	return row
}

func (p *pruner) mayBeIn(n *program.Node, b Bounds, want bool) bool {
	if want {
		return slices.ContainsFunc(n.Settings, func(member any) bool { return p.mayEqual(b, member) })
	}
	plain, err := keyType(n.Args[0].Type)
	if err != nil {
		return true
	}
	isIn, known := folded(n, func(*program.Node) arrow.Array { return onlyValidValue(b, plain) }).(*array.Boolean)
	return !b.AllNull && (!known || !isIn.Value(0))
}

// mayCompare takes a comparison's two arguments again, with any literal last, and the first's bounds.
func (p *pruner) mayCompare(n, column, literal *program.Node, b Bounds, want bool) bool {
	op, _ := compare.Of(n.Function)
	isEquality := op == dispatch.Equal || op == dispatch.NotEqual
	switch {
	case b.AllNull || p.boundsOf(literal).AllNull:
		return false
	case b.Range == nil || literal.Op != program.Literal || !isEquality && types.Ordered(column.Type) != nil:
		return true
	case isEquality && want == (op == dispatch.Equal):
		return p.mayEqual(b, literal.Detail)
	case arrow.IsFloating(b.Range.DataType().ID()) && want == (op == dispatch.NotEqual):
		return true // as for NaN, which is outside the bounds
	}
	// Any other outcome of a value between the ends is also that of one of them.
	operands := [2]any{b.Range, literal.Detail}
	if column == n.Args[1] {
		operands = [2]any{literal.Detail, b.Range}
	}
	least, most := p.endsMayGive(want, op, operands[0], operands[1])
	return least || most
}

// mayEqual reports whether some value within the bounds could equal a literal.
func (p *pruner) mayEqual(b Bounds, literal any) bool {
	if _, isList := literal.(volley.Column); b.AllNull || b.Range == nil || isList {
		return !b.AllNull
	}
	startsBelow, _ := p.endsMayGive(true, dispatch.LessEqual, b.Range, literal)
	if !startsBelow {
		return false
	}
	_, endsAbove := p.endsMayGive(true, dispatch.GreaterEqual, b.Range, literal)
	return endsAbove
}

// endsMayGive compares a Range with a literal, in either order.
func (p *pruner) endsMayGive(want bool, op dispatch.Comparison, left, right any) (least, most bool) {
	result, err := dispatch.Call(p.ctx, compare.Entries[op], left, right)
	if err != nil {
		return true, true
	}
	ends := result.(*array.Boolean)
	defer ends.Release()
	return ends.IsValid(0) && ends.Value(0) == want, ends.IsValid(1) && ends.Value(1) == want
}
