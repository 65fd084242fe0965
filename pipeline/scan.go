package pipeline

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/scan"
)

// A Scanner is a source that can leave out what a pipeline does not need, as those of
// package source do. It is scanned once for each run.
//
// If it also has a method Doubt(column int) error, that says why a column of text may
// have been meant as numbers or dates. Comparing such a column's order is then an error.
type Scanner interface {
	volley.Data
	Schema() *arrow.Schema
	// Scan returns batches that have exactly the requested columns. The run asks for the
	// reader's Err again when it has finished with them all.
	Scan(ctx context.Context, request Scan) (array.RecordReader, error)
}

// Scan says what a run needs: its Columns, by number, and if MayMatch is not nil, only the
// parts of the table for whose [Bounds] that returns true.
type Scan = scan.Request

// Bounds are what is known of a column in a part of a table: NoNulls, AllNull, and a Range
// of two rows, at or below and at or above every value that is not null or NaN.
type Bounds = scan.Bounds

func (src *source) scan(r *run, s *step, scanner Scanner, emit func(program.Batch) error) error {
	request := Scan{Columns: s.gives}
	if next := slices.IndexFunc(r.steps[1:], func(s *step) bool { return s.kind != transferStep }); next >= 0 {
		if p := r.steps[1+next].program; p != nil && len(p.Filters) > 0 {
			request.MayMatch = func(bounds func(int) Bounds) bool {
				return !slices.ContainsFunc(p.Filters, func(n *program.Node) bool { return !pruner{r.cpuCtx, bounds}.mayBeTrue(n) })
			}
		}
	}
	reader, err := scanner.Scan(r.cpuCtx, request)
	if err != nil {
		return err
	}
	r.scanned = reader
	return readStream(r, s, reader, s.carried(), numbers(len(s.gives)), emit)
}

// A pruner judges filters by the bounds of their columns.
type pruner struct {
	ctx    context.Context
	bounds func(column int) Bounds
}

func (p pruner) mayBeTrue(n *program.Node) bool {
	isInput := func(n *program.Node) bool { return n.Op == program.Input }
	switch {
	case n.Op == program.And:
		return p.mayBeTrue(n.Args[0]) && p.mayBeTrue(n.Args[1])
	case n.Op == program.Or:
		return p.mayBeTrue(n.Args[0]) || p.mayBeTrue(n.Args[1])
	case n.Op == program.Not && n.Args[0].Op == program.IsNull && isInput(n.Args[0].Args[0]):
		return !p.bounds(n.Args[0].Args[0].Detail.(int)).AllNull
	case !slices.ContainsFunc(n.Args, isInput):
		return true
	}
	side := slices.IndexFunc(n.Args, isInput)
	b, other := p.bounds(n.Args[side].Detail.(int)), n.Args[len(n.Args)-1-side]
	switch n.Op {
	case program.IsNull:
		return !b.NoNulls
	case program.IsIn:
		return slices.ContainsFunc(n.Detail.([]any), func(value any) bool { return p.mayCompare(b, dispatch.Equal, value) })
	case program.Compare:
		op := n.Detail.(dispatch.Comparison)
		if side == 1 && op&(dispatch.Less|dispatch.Greater) != dispatch.Less|dispatch.Greater && op != dispatch.Equal {
			op ^= dispatch.Less | dispatch.Greater
		}
		return other.Op != program.Literal || p.mayCompare(b, op, other.Detail)
	}
	return true
}

// mayCompare reports whether some value within the bounds could compare so with a literal.
func (p pruner) mayCompare(b Bounds, op dispatch.Comparison, literal any) bool {
	const least, most = 0, 1
	holds := func(end int, op dispatch.Comparison) bool {
		result, err := dispatch.Compare(p.ctx, op, b.Range, literal)
		if err != nil {
			return true
		}
		defer result.Release()
		return result.(*array.Boolean).Value(end)
	}
	switch _, isList := literal.(volley.Column); {
	case b.AllNull:
		return false
	case b.Range == nil || isList:
		return true
	case op == dispatch.Equal:
		return holds(least, dispatch.LessEqual) && holds(most, dispatch.GreaterEqual)
	case op == dispatch.NotEqual: // NaN is outside the bounds, and unequal to everything
		return arrow.IsFloating(b.Range.DataType().ID()) || holds(least, op) || holds(most, op)
	case op&dispatch.Less != 0:
		return holds(least, op)
	}
	return holds(most, op)
}
