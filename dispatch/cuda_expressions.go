package dispatch

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/kernels"
)

// compute leaves a node's result in its register, by the plan that its one call makes.
func (a *assembler) compute(n *program.Node) {
	for g := n.Guard; g != nil; g = g.Outer {
		a.operand(g.Left)
	}
	switch n.Op {
	case program.Not:
		a.load(n.Args[0])
		a.logic(noOperand, ^inputA, inputC)
	case program.IsNull:
		a.logic(a.operand(n.Args[0]), ^inputD, allTrue)
	case program.Cast:
		a.cast(n)
	default:
		var columns [2]*column
		for i, arg := range n.Args {
			if arg.Op != program.Literal {
				columns[i] = a.c.newColumnOf(arg.Type)
			}
		}
		left, right, err := a.c.operandsOf(n, columns)
		if a.c.work.Fail(err); err != nil {
			a.logic(noOperand, 0, 0)
		} else if l, r := (side{left, n.Args[0]}), (side{right, n.Args[1]}); n.Op == program.Arithmetic {
			a.arithmetic(n, l, r)
		} else {
			a.predicate(n, l, r)
		}
	}
}

// A side is an operand and its node.
type side struct {
	*operand
	node *program.Node
}

func (a *assembler) operandOf(s side, kind kernels.Kind) instruction {
	if s.col == nil {
		return constantOperand(s.operand, kind)
	}
	return a.operand(s.node)
}

func (a *assembler) predicate(n *program.Node, left, right side) {
	op, isComparison := n.Detail.(Comparison)
	if left.col == nil || right.col != nil && comesSecond(left.typeInfo, right.typeInfo) {
		op, left, right = op.mirrored(), right, left
	}
	if right.col == nil && left.class != classBoolean {
		op = new(comparisonPlan).resolve(op, left.operand, right.operand).op
		right.typeInfo = left.typeInfo
	}
	in := a.operandOf(right, right.kind)
	switch a.load(left.node); {
	case !isComparison:
		values, valid := logicTables(logicOp(n.Op-program.And), inputA, inputB, inputC, inputD)
		a.logic(in, values, valid)
	case left.class == classBoolean:
		a.logic(in, comparisonTable(op, inputB), inputC&inputD)
	default:
		if in.kind, in.extra, in.option = widest(left.kind), uint8(widest(right.kind)), uint8(op); left.tick != right.tick {
			in.scale = uint64(left.tick / right.tick)
		}
		a.emit(opCompare, in)
	}
}

func (a *assembler) arithmetic(n *program.Node, left, right side) {
	var plan arithmeticPlan
	a.c.work.Fail(plan.resolve(n.Detail.(Operator), left.operand, right.operand))
	in := a.operandOf(right, plan.kind)
	if right.converts() && right.conversion.changesBits() {
		a.operandOf(left, plan.kind) // now, since nothing may come between a postponed conversion and its arithmetic
		a.load(right.node)
		a.convert(nil, &right.conversion, convertPostponed)
		in = a.save(false)
	}
	if left.col == nil {
		a.emit(opLoad, a.operandOf(left, plan.kind))
	} else {
		a.load(left.node)
		a.convert(nil, &left.conversion, convertPostponed)
	}
	in.kind, in.option = plan.kind, uint8(plan.op)
	a.checked(n, opArithmetic, in, !plan.kind.IsFloat())
	if plan.isTimeOfDay {
		toTime := toTimeOfDay(infoOf(plan.result))
		a.convert(n, &toTime, 0)
	}
}

// changesBits reports whether there is anything to do to a value that is held in 64 bits.
func (v *conversion) changesBits() bool {
	return v.canFail() || v.from.kind.IsFloat() != v.to.kind.IsFloat() || !v.to.kind.Holds(v.from.kind)
}

func (a *assembler) convert(n *program.Node, v *conversion, options uint8) {
	if !v.changesBits() {
		return
	}
	in, op := noOperand, opConvert
	in.kind, in.extra = v.to.kind, uint8(widest(v.from.kind))
	in.option = options | uint8(bitOf(v.AllowRounding)*convertRounding|bitOf(v.NullOnError)*convertNullifying)
	if s := v.scale; v.rescales() {
		op, in.a, in.b, in.c, in.d = opRescale, uint64(s.Divide), uint64(s.Multiply), uint64(s.Min/s.Multiply), uint64(s.Max/s.Multiply)
	}
	a.checked(n, op, in, v.canFail() && !v.NullOnError)
}

// checked emits an instruction that changes the number, under the guards of n if that is not nil.
func (a *assembler) checked(n *program.Node, op opcode, in instruction, canFail bool) {
	if a.canFail, a.number = a.canFail || canFail, nil; n != nil {
		for g := n.Guard; g != nil; g = g.Outer {
			a.emit(opSpare, a.operand(g.Left)).option = uint8(bitOf(g.Decides))
		}
	}
	a.emit(op, in)
}

func (a *assembler) cast(n *program.Node) {
	from := infoOf(n.Args[0].Type)
	if a.loadNumber(n.Args[0]); from.class == classBoolean {
		from = infoOf(arrow.PrimitiveTypes.Uint8)
	}
	if isTruth(n) {
		kind := widest(from.kind)
		a.emit(opCompare, instruction{source: fromConstant, c: ^uint64(0), kind: kind, extra: uint8(kind), option: uint8(NotEqual)})
		return
	}
	plan := conversionTo(from, n.Type, n.Detail.(CastOptions))
	a.convert(n, &plan, 0)
}
