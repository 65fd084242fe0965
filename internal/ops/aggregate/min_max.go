package aggregate

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// The least and the greatest value. The State of each is whether it is the greatest.
var (
	Min = registerMinOrMax(false, function.Function{
		Name: "min", ArrowGo: []string{"min"}, Doc: "returns the least valid value of a column of numbers, decimals, booleans, strings or temporal values, or null if there is none.",
		Rules: "It is NaN only if every valid value is. Of an ordered dictionary it is the first by position.",
		Examples: []function.Example{
			{Operands: []string{"int64 [2, null, 1]"}, Want: "int64 [1]"},
		},
	})
	Max = registerMinOrMax(true, function.Function{
		Name: "max", ArrowGo: []string{"max"}, Doc: "returns the greatest valid value, by the rules of min.",
		Examples: []function.Example{
			{Operands: []string{`utf8 ["a", "b", null]`}, Want: `utf8 ["b"]`},
		},
	})
)

// byPosition is the detail of the partial state of an ordered dictionary, so that a merge
// notices if the column has lost its order on the way.
const byPosition = "ordered"

func registerMinOrMax(greatest bool, f function.Function) *function.Function {
	f.Kind, f.Operands, f.Nulls, f.GPU, f.Roles = function.Aggregate, []string{"x"}, function.SkipsNulls, "min_max", []string{f.Name}
	plain, ordered := &function.Accumulation{Name: f.Name, New: newMinOrMax}, &function.Accumulation{Name: f.Name + " by position", New: newPositions, Serial: true}
	bind := func(b *function.Bound, dictionary *arrow.DictionaryType) error {
		x := &b.Args[0]
		if function.TypeNulls(b.Args, arrow.PrimitiveTypes.Float64); x.Family == types.Other {
			return types.Unsupported(x.Type)
		}
		if b.Accumulation = plain; dictionary != nil {
			b.Accumulation = ordered
			x.SetType(dictionary)
		}
		b.Result, b.Form, b.State, b.Reduce = x.Type, FormValue, greatest, reduceOnCPU
		return nil
	}
	f.Bind = func(_ *exec.Context, b *function.Bound) error { return bind(b, types.Ordered(b.Args[0].Given)) }
	f.Partial = func(b *function.Bound) []function.Output {
		state := asItIs(b)
		if b.Accumulation == ordered {
			state[0].Detail = byPosition
		}
		return state
	}
	f.BindMerge = func(b *function.Bound, detail string) error {
		switch state := b.Args[0].Given; {
		case detail != byPosition:
			return bind(b, nil)
		case types.Ordered(state) == nil:
			return fmt.Errorf("%w: it was an ordered dictionary, and as %s it has lost the order that the merge needs", arrow.ErrType, state)
		default:
			return bind(b, types.Ordered(state))
		}
	}
	return function.Register(f)
}

func newMinOrMax(b *function.Bound) function.Accumulator {
	x, greatest := &b.Args[0], b.State.(bool)
	if x.IsWord() {
		return &bestWords{Info: x.Info, greatest: greatest}
	}
	return &bestRows{order: types.OrdererOf(x.Type, x.Type), greatest: greatest}
}

// bestWords is the minimum or maximum of numbers, times or booleans.
type bestWords struct {
	totals
	types.Info
	greatest bool
}

func (a *bestWords) Update(c *exec.Context, in function.Input, group uint32) error {
	var best partial
	if a.Family == types.Boolean {
		best = partial{bestBoolean(sumOf(c, in.Args[0], 0, in.Rows, in.Live), in.Count, a.greatest), in.Count > 0}
	} else {
		best = minOrMaxOf(c, in.Args[0], 0, in.Rows, in.Live, a.greatest)
	}
	if a.all[group].Count += int64(in.Count); best.found {
		key, _ := kernels.OrderKey(uint64(types.Nearest(a.WideKind(), best.Number)), a.WideKind(), a.greatest)
		a.all[group].JoinExtremes(kernels.Total{Low: key, High: 1})
	}
	return nil
}

func bestBoolean(trues types.Number, count int, greatest bool) types.Number {
	return types.BoolNumber(trues == types.IntNumber(int64(count)) || greatest && trues != types.Number{})
}

func (a *bestWords) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	groups, values := liveWords(c, in, groups)
	a.inCache(groups, func(start, end int) {
		kernels.ExtremeOfEach(a.all, groups[start:end], values[start:end], a.WideKind(), a.greatest)
	})
	return nil
}

func (a *bestWords) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*bestWords).all
	return eachGroup(c, into, func(from int, to uint32) { a.all[to].JoinExtremes(theirs[from]) })
}

func (a *bestWords) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	return a.finish(c, out, groups, func(room []byte, group uint32) ([]byte, error) {
		wide := math.Float64bits(math.NaN())
		if total := &a.all[group]; total.High != 0 {
			wide = kernels.FromOrderKey(total.Low, a.WideKind(), a.greatest)
		}
		types.Store(room, a.Narrowed(wide))
		return room, nil
	})
}
