package cuda

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// An instruction is one step of the machine in gpu/cuda/fused.cu, which has a register
// for a number and one for a truth value. Each step first reads its operand, if any.
type instruction struct {
	op                opcode
	source            uint8 // a kernels.Kind for a column of numbers, or as below
	kind              kernels.Kind
	option, extra     uint8
	thenFilter        bool // drop the rows where the truth value is not true
	_                 [2]byte
	scale, a, b, c, d uint64
}

type opcode uint8

const (
	opLoad       opcode = iota // the operand becomes the number
	opLogic                    // the truth value becomes a function of itself and the operand
	opCompare                  // the number with the operand
	opArithmetic               // on the number and the operand
	opConvert
	opRescale
	opExpand // the truth value becomes the number
	opSpare  // the next step does not fail where the operand is option
	opSave
	opSaveTruth
	opStore
	opStoreTruth
	opAccumulate
)

const (
	fromBooleans = uint8(kernels.KindCount) + iota
	fromConstant
	fromSaved
	fromGroups
	fromNothing
)

// The options of a conversion.
const (
	convertRounding = 1 << iota
	convertNullifying
	convertPostponed // its failures count only where the next arithmetic has both operands
)

// The rows that a thread has, and the words of a saved value.
const (
	threadRows = 8
	savedWords = threadRows + 1
)

// An assembler writes the instructions of one pass over a batch. The call's work keeps any error.
type assembler struct {
	c       *exec.Context
	inputs  func(*program.Node) *device.Array
	code    []instruction
	uses    map[*program.Node]int
	saved   map[*program.Node]instruction // as an operand
	slots   int
	canFail bool

	number, truth *program.Node // what the registers hold, if known
}

func newAssembler(c *exec.Context, p *program.Program, inputs func(*program.Node) *device.Array) *assembler {
	a := &assembler{c: c, inputs: inputs, uses: map[*program.Node]int{}, saved: map[*program.Node]instruction{}}
	p.Walk(func(n *program.Node) {
		for _, arg := range n.Args {
			a.uses[arg] += types.BitOf(n.Op == program.Call && n.Function.Kind == function.RowWise)
		}
	})
	return a
}

func (a *assembler) emit(op opcode, in instruction) *instruction {
	in.op = op
	a.code = append(a.code, in)
	return &a.code[len(a.code)-1]
}

var noOperand = instruction{source: fromNothing}

func isTruth(n *program.Node) bool { return !types.InfoOf(n.Type).HasKind() }

// columnOperand reads a column. Of a type that is not computed on, it reads only the validity.
func columnOperand(c *exec.Context, info types.Info, at resident) (in instruction) {
	in.source = fromBooleans
	in.c, in.d = c.Work.Bitmap(at.valid)
	if info.HasKind() {
		in.source, in.a = uint8(info.Kind), c.Work.Address(at.values)
	} else if info.Family == types.Boolean {
		in.a, in.b = c.Work.Bitmap(at.bits)
	}
	return in
}

// constantOperand takes a scalar whose Bits have been set, in a kind.
func constantOperand(o *exec.Operand, kind kernels.Kind) instruction {
	in := instruction{source: fromConstant, a: -uint64(types.BitOf(o.Value != types.Number{})), c: -uint64(types.BitOf(!o.Null))}
	if o.Family != types.Boolean {
		in.a = uint64(types.Nearest(types.Widest(kind), types.NumberOf(kind, o.Bits)))
	}
	return in
}

// operand returns how to read a node. It computes and saves one that is not at hand.
func (a *assembler) operand(n *program.Node) instruction {
	switch n.Op {
	case program.Input:
		return columnOperand(a.c, types.InfoOf(n.Type), residentOf(a.inputs(n)))
	case program.Constant:
		col, err := a.c.Reopen(n.Detail.(arrow.Array).Data(), nil)
		a.c.Work.Fail(err)
		ch := &col.Chunks[0]
		o := exec.Operand{Info: col.Info, Null: !ch.Valid.IsValid(0), Value: types.BoolNumber(ch.Bits.IsValid(0))}
		copy(o.Bits.Bytes(), ch.Values)
		return constantOperand(&o, col.Kind)
	}
	if _, ok := a.saved[n]; !ok {
		if a.load(n); a.saved[n] == (instruction{}) {
			a.saved[n] = a.save(isTruth(n))
		}
	}
	return a.saved[n]
}

func (a *assembler) save(truth bool) instruction {
	op, saved := opSave, instruction{source: fromSaved, a: uint64(a.slots), b: threadRows}
	if truth {
		op, saved.b = opSaveTruth, 1
	}
	a.emit(op, noOperand).a = saved.a
	a.slots++
	return saved
}

// load puts a node in the register for its type.
func (a *assembler) load(n *program.Node) {
	register := &a.number
	if isTruth(n) {
		register = &a.truth
	}
	switch _, isSaved := a.saved[n]; {
	case *register == n:
	case !isSaved && len(n.Args) > 0:
		if a.compute(n); a.uses[n] > 1 {
			a.saved[n] = a.save(isTruth(n))
		}
	case isTruth(n):
		a.logic(a.operand(n), inputB, inputD)
	default:
		a.emit(opLoad, a.operand(n))
	}
	*register = n
}

// loadNumber is load, with a truth value as 0 or 1.
func (a *assembler) loadNumber(n *program.Node) {
	if a.load(n); isTruth(n) {
		a.expand()
	}
}

// expand makes the truth value the number.
func (a *assembler) expand() {
	a.emit(opExpand, noOperand)
	a.number = nil
}

// logic takes tables whose inputs are the truth value, the operand, and the validity of each.
func (a *assembler) logic(operand instruction, values, valid truthTable) *instruction {
	operand.scale, a.truth = uint64(valid)<<16|uint64(values), nil
	return a.emit(opLogic, operand)
}

func (a *assembler) filter(n *program.Node) {
	a.load(n)
	a.code[len(a.code)-1].thenFilter = true
}

// store writes a node's live rows to new memory.
func (a *assembler) store(n *program.Node, rows int) (at resident) {
	a.load(n)
	in, op, info := noOperand, opStoreTruth, types.InfoOf(n.Type)
	if at.valid.Ptr = deviceBitmap(a.c, rows); isTruth(n) {
		at.values = deviceBitmap(a.c, rows)
	} else {
		op, at.values = opStore, deviceValues(a.c, rows, info.Kind.Size())
	}
	in.kind, in.a, in.c, at.bits.Ptr = info.Kind, a.c.Work.Address(at.values), a.c.Work.Address(at.valid.Ptr), at.values
	a.emit(op, in)
	return at
}

// storeLive writes a bitmap of the rows that have passed the filters.
func (a *assembler) storeLive(rows int) device.Ptr {
	dst := deviceBitmap(a.c, rows)
	a.logic(noOperand, allTrue, allTrue)
	a.emit(opStoreTruth, noOperand).a = a.c.Work.Address(dst)
	return dst
}

// launch runs the instructions on some rows.
func (a *assembler) launch(rows int) errorSlot {
	const family, name, mostSavedBytes = "fused", "fused_program", 64 << 20
	w, grid, blockBytes := a.c.Work, device.ForEach((rows+threadRows-1)/threadRows), a.slots*savedWords*8*device.Threads
	grid.Wanted = w.Blocks(family, name, device.Grid{Wanted: min(grid.Wanted, mostSavedBytes/(blockBytes+1)+1)})
	failures := errorSlotIf(a.c, a.canFail)
	w.Launch(family, name, grid, w.Write(view.Bytes(a.code)), len(a.code), rows, w.Alloc(grid.Wanted*blockBytes), failures.Ptr)
	return failures
}
