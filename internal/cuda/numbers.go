package cuda

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// The operators on numbers and times. Each returns its result, and whether that is right.

func valueOf(regs ...ptx.Reg) value { return value{regs: regs} }

// checked runs an operator that returns whether its result is right.
func (g *generator) checked(operator string, operands ...[]ptx.Reg) (result []ptx.Reg, ok ptx.Reg) {
	outs := g.Apply(operator, slices.Concat(operands...)...)
	return outs[1:], outs[0]
}

// as returns a number in a kind that holds it, or else its low bits.
func (g *generator) as(x ptx.Reg, from, to kernels.Kind) ptx.Reg {
	converted, _ := g.castKind(x, from, to, true)
	return converted
}

func (g *generator) castKind(x ptx.Reg, from, to kernels.Kind, round bool) (result, ok ptx.Reg) {
	if from == to {
		return x, ptx.True
	}
	outs := g.Apply("cast_"+from.String()+"_"+to.String(), x, ptx.Truth(round))
	return outs[1], outs[0]
}

func (g *generator) convert(x ptx.Reg, v *exec.Conversion) (result, ok ptx.Reg) {
	from, to := v.From.Kind, v.To.Kind
	switch s := v.Scale; {
	case v.From.Family == types.Boolean && v.To.Family == types.Boolean:
		return x, ptx.True
	case v.From.Family == types.Boolean:
		return g.as(g.Select(x, g.Small(1), g.Small(0)), kernels.Uint8, to), ptx.True
	case v.To.Family == types.Boolean:
		return g.holds(types.NotEqual, from.String(), []ptx.Reg{x}, []ptx.Reg{g.Zero(x)}), ptx.True
	case v.Rescales():
		outs := g.Apply("rescale_int64", g.as(x, from, kernels.Int64), g.Constant(uint64(s.Divide)), g.Constant(uint64(s.Multiply)),
			g.Constant(uint64(s.Min/s.Multiply)), g.Constant(uint64(s.Max/s.Multiply)), ptx.Truth(v.AllowRounding))
		return g.as(outs[1], kernels.Int64, to), outs[0]
	}
	if result, ok = g.castKind(x, from, to, v.AllowRounding); !v.CanFail() {
		ok = ptx.True
	}
	return result, ok
}

// canCast reports the casts that cast has.
func canCast(from, to arrow.DataType) bool {
	return cast.IsNumberCast(from, to) || canCastDecimals(from, to)
}

func (g *generator) cast(x []ptx.Reg, from, to arrow.DataType, round bool) (result []ptx.Reg, ok ptx.Reg) {
	if !cast.IsNumberCast(from, to) {
		return g.castDecimals(x, from, to, round)
	}
	plan := exec.ConversionTo(types.InfoOf(from), to, exec.CastOptions{AllowRounding: round})
	converted, ok := g.convert(x[0], &plan)
	return []ptx.Reg{converted}, ok
}

func (g *generator) castCall(b *function.Bound, args []value) (value, ptx.Reg) {
	_, options, _ := convert.ReadSettings(b.Settings) // Bind has read them
	result, ok := g.cast(args[0].regs, b.Args[0].Type, b.Result, options.AllowRounding)
	return valueOf(result...), ok
}

func hasDecimals(b *function.Bound) bool {
	return slices.ContainsFunc(b.Args, func(o exec.Operand) bool { return o.Family == types.Decimal })
}

func (g *generator) arithmetic(b *function.Bound, args []value) (value, ptx.Reg) {
	if hasDecimals(b) {
		return g.decimalArithmetic(b, args)
	}
	kind, ok := b.Args[0].Conversion.To.Kind, ptx.True
	var staged [2]ptx.Reg
	for i := range staged {
		switch o := &b.Args[i]; {
		case o.Col == nil:
			staged[i] = g.number(kind, o.Bits)
		case o.Converts():
			var converts ptx.Reg
			staged[i], converts = g.convert(args[i].regs[0], &o.Conversion)
			ok = g.And(ok, converts)
		default:
			staged[i] = args[i].regs[0]
		}
	}
	result, fits := g.checked(b.State.(types.Operator).String()+"_"+kind.String(), staged[:])
	if !kind.IsFloat() {
		ok = g.And(ok, fits)
	}
	if types.InfoOf(b.Result).Family == types.TimeOfDay {
		toTime := exec.ToTimeOfDay(b.Args[0].Conversion.To)
		result[0], fits = g.convert(result[0], &toTime)
		ok = g.And(ok, fits)
	}
	return valueOf(result...), ok
}

func (g *generator) abs(b *function.Bound, args []value) (value, ptx.Reg) {
	result, ok := g.checked("abs_"+suffixOf(b.Args[0].Type), args[0].regs)
	return valueOf(result...), ok
}

// holds compares two values that the operators with a suffix take.
func (g *generator) holds(op types.Comparison, suffix string, x, y []ptx.Reg) ptx.Reg {
	switch op {
	case types.Never, types.Always:
		return ptx.Truth(op == types.Always)
	case types.NotEqual:
		return g.Not(g.holds(types.Equal, suffix, x, y))
	case types.Greater, types.GreaterEqual:
		return g.holds(op.Mirrored(), suffix, y, x)
	}
	return g.Apply(op.String()+"_"+suffix, slices.Concat(x, y)...)[0]
}

func compares(b *function.Bound) bool {
	_, byValue := b.State.(types.Comparison)
	return byValue && computes(b) && (!hasDecimals(b) || comparesDecimals(b))
}

func (g *generator) comparison(b *function.Bound, args []value) (value, ptx.Reg) {
	left, right := compare.Sides(b)
	op, x, y := b.State.(types.Comparison), args[0], args[1]
	if left != &b.Args[0] {
		x, y = y, x
	}
	var holds ptx.Reg
	switch kind := left.StagedKind(); {
	case hasDecimals(b):
		holds = g.compareDecimals(op, left, right, x.regs, y.regs)
	case left.Family == types.Boolean:
		holds = g.Logic(uint16(comparisonTable(op)), x.regs[0], g.operand(right, y).regs[0])
	case right.Col == nil:
		holds = g.holds(op, kind.String(), x.regs, []ptx.Reg{g.number(kind, right.Bits)})
	case left.Tick == right.Tick && kind.Holds(left.Kind) && kind.Holds(right.Kind):
		holds = g.holds(op, kind.String(), []ptx.Reg{g.as(x.regs[0], left.Kind, kind)}, []ptx.Reg{g.as(y.regs[0], right.Kind, kind)})
	default:
		holds = g.compareTrueValues(op, left.Info, right.Info, x.regs[0], y.regs[0])
	}
	return valueOf(holds), ptx.True
}

// compareTrueValues is for columns that no one type holds. Each is widened within its family.
func (g *generator) compareTrueValues(op types.Comparison, left, right types.Info, x, y ptx.Reg) ptx.Reg {
	if left.Tick < right.Tick || left.Tick == right.Tick && left.Kind > right.Kind { // the operators go only the other way round
		return g.compareTrueValues(op.Mirrored(), right, left, y, x)
	}
	x, y = g.as(x, left.Kind, left.WideKind()), g.as(y, right.Kind, right.WideKind())
	if left.Tick != right.Tick {
		return g.Has(g.Apply("outcome_scaled", x, g.Constant(uint64(left.Tick/right.Tick)), y)[0], int(op))
	}
	return g.Has(g.Apply("outcome_"+left.WideKind().String()+"_"+right.WideKind().String(), x, y)[0], int(op))
}
