package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// An aggregation is the fused step that ends in an aggregate.
type aggregation struct {
	*step
	bounds       []*function.Bound      // of each result
	accumulators map[accumulatorKey]int // the place of each in the program
}

// An accumulatorKey is what aggregates that share an accumulator have in common.
type accumulatorKey struct {
	accumulation *function.Accumulation
	args         any
}

// startAggregation ends the open step with a grouping by the keys.
func (pl *planner) startAggregation(stage string, keys []Expr) (*aggregation, *scope, error) {
	s, a := pl.fuse(stage), &aggregation{step: pl.open, accumulators: map[accumulatorKey]int{}}
	pl.open, pl.scope, pl.aggregation, pl.metadata = nil, nil, a, arrow.Metadata{}
	a.out, a.program.Aggregates = nil, true
	for _, key := range keys {
		field, n, err := s.field(key)
		if err != nil {
			return nil, nil, err
		}
		n = s.typedNulls(n, arrow.BinaryTypes.String)
		plain, err := keyType(n.Type)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", key, err)
		}
		field.Nullable = field.Nullable || plain != n.Type
		if field.Type = plain; types.Ordered(n.Type) != nil {
			if field.Type = types.Ordered(n.Type); field.Type != n.Type { // which has runs around it
				n = s.converted(n, field.Type)
			}
		}
		a.out, a.program.Keys = append(a.out, field), append(a.program.Keys, n)
	}
	return a, s, nil
}

func (a *aggregation) addResult(r program.Result) {
	a.program.Results, a.out = append(a.program.Results, r), append(a.out, arrow.Field{Name: r.Name, Type: r.Type, Nullable: !r.NeverNull})
}

// add binds an aggregate's node, and adds its result.
func (a *aggregation) add(s *scope, n *program.Node, name string) error {
	b, err := s.bind(n, make([]*program.Node, len(n.Args)))
	if err != nil {
		return err
	}
	key := accumulatorKey{b.Accumulation, chainOf(n.Args)}
	if _, known := a.accumulators[key]; !known || len(n.Settings) > 0 {
		a.accumulators[key], a.program.Accumulators = len(a.program.Accumulators), append(a.program.Accumulators, n)
	}
	a.bounds = append(a.bounds, b)
	a.addResult(program.Result{Output: b.Final(), Accumulator: a.accumulators[key], Name: name})
	return nil
}

// addCall adds the result of one aggregate function.
func (a *aggregation) addCall(s *scope, e Expr, name string) error {
	n, err := s.newCall(e, brief(e))
	for i := 0; i < len(e.args) && err == nil; i++ {
		n.Args = n.Args[:i+1]
		n.Args[i], err = s.column(e.args[i])
	}
	if err != nil {
		return err
	}
	if err := a.add(s, n, name); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	return nil
}

func (pl *planner) aggregate(keys, exprs []Expr) error {
	stage := "aggregate " + formatList(exprs)
	if len(keys) > 0 {
		stage = "group by " + formatList(keys) + "; " + stage
	} else if len(exprs) == 0 {
		return data.Invalid("there is neither a key nor an aggregate")
	}
	if err := checkNames(slices.Concat(keys, exprs)); err != nil {
		return err
	}
	a, s, err := pl.startAggregation(stage, keys)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(exprs, func(e Expr) bool { return !e.isAggregate() }) {
		return pl.aggregateThenProject(a, s, keys, exprs)
	}
	for _, e := range exprs {
		if err := a.addCall(s, e, e.Name()); err != nil {
			return err
		}
	}
	return nil
}

// aggregateThenProject is for expressions over aggregates, such as sum(a) / sum(b).
func (pl *planner) aggregateThenProject(a *aggregation, s *scope, keys, exprs []Expr) (err error) {
	keyNames := mapped(keys, Expr.Name)
	isKey := map[string]bool{}
	for _, name := range keyNames {
		isKey[name] = true
	}
	taken := maps.Clone(isKey)
	var outside func(e Expr) Expr
	outside = func(e Expr) Expr {
		switch {
		case err != nil:
		case e.isAggregate():
			name := e.String()
			if taken[name] {
				name += " #" + strconv.Itoa(len(taken))
			}
			taken[name], err = true, a.addCall(s, e, name)
			return Col(name)
		case e.kind == columnExpr && !isKey[e.name]:
			if _, err = s.place(e.name); err == nil {
				err = data.Invalid("%s is not a key, so it must be inside an aggregate such as sum(%s)", e, e)
			}
		default:
			e.args = mapped(e.args, outside)
		}
		return e
	}
	results := mapped(exprs, func(e Expr) Expr {
		err = cmp.Or(err, s.checkConstants(e, true))
		return outside(e).As(e.Name())
	})
	if pl.aggregation = nil; err != nil {
		return err
	}
	return pl.project("select", append(Cols(keyNames...), results...), false)
}
