package cuda

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// compute leaves a Call's result in its register.
func (a *assembler) compute(n *program.Node) {
	eachGuard(n, func(condition *program.Node, _ bool) { a.operand(condition) })
	var b function.Bound
	if err := n.Bind(a.c, &b, nil); err != nil {
		a.c.Work.Fail(err)
		a.logic(noOperand, 0, 0)
		return
	}
	operators[n.Function.GPU].emit(a, n, &b)
}

// eachGuard visits the conditions that spare a node some rows, and the value with which each does.
func eachGuard(n *program.Node, visit func(condition *program.Node, value bool)) {
	for g := n.Guard; g != nil; g = g.Outer() {
		visit(g.Args[0], g.Detail == function.True)
	}
}

func (a *assembler) not(n *program.Node, _ *function.Bound) {
	a.load(n.Args[0])
	a.logic(noOperand, ^inputA, inputC)
}

func (a *assembler) isNull(n *program.Node, _ *function.Bound) {
	a.logic(a.operand(n.Args[0]), ^inputD, allTrue)
}

func (tables connective) emit(a *assembler, n *program.Node, b *function.Bound) {
	left, right := sidesOf(n, b)
	if left.Col == nil {
		left, right = right, left
	}
	in := a.operandOf(right, right.Kind)
	a.load(left.node)
	values, valid := tables(inputA, inputB, inputC, inputD)
	a.logic(in, values, valid)
}

// A side is an operand and its node.
type side struct {
	*exec.Operand
	node *program.Node
}

func sidesOf(n *program.Node, b *function.Bound) (left, right side) {
	return side{&b.Args[0], n.Args[0]}, side{&b.Args[1], n.Args[1]}
}

func (a *assembler) operandOf(s side, kind kernels.Kind) instruction {
	if s.Col == nil {
		return constantOperand(s.Operand, kind)
	}
	return a.operand(s.node)
}

func (a *assembler) comparison(n *program.Node, b *function.Bound) {
	op := b.State.(types.Comparison)
	left, right := sidesOf(n, b)
	if left.Col == nil {
		left, right = right, left
	}
	if right.Col == nil {
		right.Info = left.Info // as its Bits are
	} else if comesSecond(left.Info, right.Info) {
		op, left, right = op.Mirrored(), right, left
	}
	in := a.operandOf(right, right.Kind)
	if a.load(left.node); left.Family == types.Boolean {
		a.logic(in, comparisonTable(op, inputB), inputC&inputD)
		return
	}
	if in.kind, in.extra, in.option = types.Widest(left.Kind), uint8(types.Widest(right.Kind)), uint8(op); left.Tick != right.Tick {
		in.scale = uint64(left.Tick / right.Tick)
	}
	a.emit(opCompare, in)
}

func (a *assembler) arithmetic(n *program.Node, b *function.Bound) {
	left, right := sidesOf(n, b)
	kind := left.Conversion.To.Kind
	in := a.operandOf(right, kind)
	if right.Converts() && changesBits(&right.Conversion) {
		a.operandOf(left, kind) // now, since nothing may come between a postponed conversion and its arithmetic
		a.load(right.node)
		a.convert(nil, &right.Conversion, convertPostponed)
		in = a.save(false)
	}
	if left.Col == nil {
		a.emit(opLoad, a.operandOf(left, kind))
	} else {
		a.load(left.node)
		a.convert(nil, &left.Conversion, convertPostponed)
	}
	in.kind, in.option = kind, uint8(b.State.(types.Operator))
	a.checked(n, opArithmetic, in, !kind.IsFloat())
	if types.InfoOf(b.Result).Family == types.TimeOfDay {
		toTime := exec.ToTimeOfDay(left.Conversion.To)
		a.convert(n, &toTime, 0)
	}
}

// changesBits reports whether there is anything to do to a value that is held in 64 bits.
func changesBits(v *exec.Conversion) bool {
	return v.CanFail() || v.From.Kind.IsFloat() != v.To.Kind.IsFloat() || !v.To.Kind.Holds(v.From.Kind)
}

func (a *assembler) convert(n *program.Node, v *exec.Conversion, options uint8) {
	if !changesBits(v) {
		return
	}
	in, op := noOperand, opConvert
	in.kind, in.extra = v.To.Kind, uint8(types.Widest(v.From.Kind))
	in.option = options | uint8(types.BitOf(v.AllowRounding)*convertRounding|types.BitOf(v.NullOnError)*convertNullifying)
	if s := v.Scale; v.Rescales() {
		op, in.a, in.b, in.c, in.d = opRescale, uint64(s.Divide), uint64(s.Multiply), uint64(s.Min/s.Multiply), uint64(s.Max/s.Multiply)
	}
	a.checked(n, op, in, v.CanFail() && !v.NullOnError)
}

// checked emits an instruction that changes the number, under the guards of n if that is not nil.
func (a *assembler) checked(n *program.Node, op opcode, in instruction, canFail bool) {
	if a.canFail, a.number = a.canFail || canFail, nil; n != nil {
		eachGuard(n, func(condition *program.Node, value bool) {
			a.emit(opSpare, a.operand(condition)).option = uint8(types.BitOf(value))
		})
	}
	a.emit(op, in)
}

func (a *assembler) cast(n *program.Node, b *function.Bound) {
	from := types.InfoOf(n.Args[0].Type)
	if a.loadNumber(n.Args[0]); from.Family == types.Boolean {
		from = types.InfoOf(arrow.PrimitiveTypes.Uint8)
	}
	if isTruth(n) {
		kind := types.Widest(from.Kind)
		a.emit(opCompare, instruction{source: fromConstant, c: ^uint64(0), kind: kind, extra: uint8(kind), option: uint8(types.NotEqual)})
		return
	}
	plan := exec.ConversionTo(from, n.Type, b.Args[0].Conversion.CastOptions)
	a.convert(n, &plan, 0)
}
