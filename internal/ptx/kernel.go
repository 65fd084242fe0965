// Package ptx generates GPU kernels. Its caller describes the work on one row, as steps on registers.
// It then writes the loops, loads and stores around those, and pastes in the operators of gpu/cuda/operators.cu.
package ptx

import "slices"

// A class is a register's size, by the letter that operators have for it.
type class byte

const predicate, narrow, wide class = 'p', 'r', 'd'

// A Reg is a predicate, or 32 or 64 bits.
type Reg struct {
	id     int32
	class  class
	varies variation
}

// A variation is how often a register's value changes.
type variation uint8

const (
	fixed   variation = iota // for the whole kernel
	perTurn                  // of the thread's loop
	perRow                   // so there is one for each of a turn's rows
)

func variationOf(regs []Reg) (most variation) {
	for _, r := range regs {
		most = max(most, r.varies)
	}
	return most
}

// The registers that every kernel has.
var (
	False = Reg{0, predicate, fixed}
	True  = Reg{1, predicate, fixed}
	// Row is the number of the row, in 64 bits.
	Row = Reg{2, wide, perRow}
	// exists is false past the last row, where threads go on so that warps stay whole.
	exists = Reg{3, predicate, perRow}
)

type stepKind uint8

const (
	stepConstant stepKind = iota
	stepArgument
	stepApply
	stepFold
	stepLoad
	stepLoadBit
	stepStore
	stepStoreBit
	stepCheck
)

type step struct {
	kind      stepKind
	template  *template
	ins, outs []Reg
	number    uint64 // the constant, or the place of the argument or column
}

// A column is values that the kernel loads or stores.
type column struct {
	address  uint64
	width    int
	isStored bool
}

// A Kernel is being described. A step whose operands are all fixed runs only once in each thread.
type Kernel struct {
	name      string
	regs      []Reg
	arguments []uint64
	columns   []column
	constants map[constant]Reg

	before, eachRow, after []step
	isAfter                bool
	loadsEnd               int // in eachRow, of the loads that follow the last Keep
	rolledFrom             int // see OneRowAtATime; negative if it was not called

	live        Reg
	stores      bool
	isRare      bool
	sharedWords int
}

type constant struct {
	class class
	value uint64
}

// New returns a kernel that does nothing yet.
func New(name string) *Kernel {
	return &Kernel{name: name, regs: []Reg{False, True, Row, exists}, constants: map[constant]Reg{}, rolledFrom: -1, live: exists}
}

func (k *Kernel) newReg(c class, varies variation) Reg {
	k.regs = append(k.regs, Reg{int32(len(k.regs)), c, varies})
	return k.regs[len(k.regs)-1]
}

func (k *Kernel) constant(c class, value uint64) Reg {
	r, known := k.constants[constant{c, value}]
	if !known {
		r = k.newReg(c, fixed)
		k.constants[constant{c, value}], k.before = r, append(k.before, step{kind: stepConstant, outs: []Reg{r}, number: value})
	}
	return r
}

// Constant returns 64 bits that are part of the kernel's text, so another value needs another kernel.
func (k *Kernel) Constant(value uint64) Reg { return k.constant(wide, value) }

// Small is Constant for 32 bits.
func (k *Kernel) Small(value int) Reg { return k.constant(narrow, uint64(uint32(value))) }

// Truth returns True or False.
func Truth(value bool) Reg {
	if value {
		return True
	}
	return False
}

// Argument returns 64 bits that are given at the launch.
func (k *Kernel) Argument(value uint64) Reg {
	r := k.newReg(wide, fixed)
	k.before = append(k.before, step{kind: stepArgument, outs: []Reg{r}, number: uint64(len(k.arguments))})
	k.arguments = append(k.arguments, value)
	return r
}

// SmallArgument is Argument for 32 bits.
func (k *Kernel) SmallArgument(value int) Reg { return k.Low(k.Argument(uint64(value))) }

// Apply runs an operator, and returns its results.
func (k *Kernel) Apply(operator string, ins ...Reg) []Reg {
	t := templateOf(operator)
	t.check(ins)
	outs, varies, section := make([]Reg, len(t.outs)), variationOf(ins), &k.eachRow
	if k.isAfter {
		section = &k.after
	} else if varies == fixed {
		section = &k.before
	}
	for i, c := range t.outs {
		outs[i] = k.newReg(c, varies)
	}
	*section = append(*section, step{kind: stepApply, template: t, ins: slices.Clone(ins), outs: slices.Clone(outs)})
	return outs
}

// After says that every thread runs the later steps once, after its rows.
func (k *Kernel) After() { k.isAfter = true }

// Share gives the operators at least so many words of shared memory, as scratch.
func (k *Kernel) Share(words int) { k.sharedWords = max(k.sharedWords, words) }

// Live returns whether a row exists and has been kept so far.
func (k *Kernel) Live() Reg { return k.live }

// Keep drops the rows where a predicate is false. Later loads skip memory that has no live row.
func (k *Kernel) Keep(rows Reg) {
	if k.live = k.And(k.live, rows); k.live.varies != perRow {
		k.live = k.one("and.pred %out_p0, %in_p0, %in_p1;", exists, k.live)
	}
	k.loadsEnd = len(k.eachRow)
}

// OneRowAtATime makes a loop of the later steps, which are too long to repeat for each of a thread's rows.
// They may load, but not keep or store.
func (k *Kernel) OneRowAtATime() { k.rolledFrom = len(k.eachRow) }

// Rare says that there are too few rows to repay a longer kernel.
func (k *Kernel) Rare() { k.isRare = true }

// Fold joins the values of a thread's rows in this turn. The operator takes two, and its last results are their join.
func (k *Kernel) Fold(operator string, values ...Reg) []Reg {
	t := templateOf(operator)
	t.check(slices.Concat(values, values))
	outs := make([]Reg, len(t.outs))
	for i, c := range t.outs {
		outs[i] = k.newReg(c, perTurn)
	}
	k.eachRow = append(k.eachRow, step{kind: stepFold, template: t, ins: slices.Clone(values), outs: outs})
	return slices.Clone(outs[len(outs)-len(values):])
}

// Accumulate joins what Fold gave to a thread's total, which starts as zeros, and returns that for After.
func (k *Kernel) Accumulate(operator string, values ...Reg) []Reg {
	total := make([]Reg, len(values))
	for i, v := range values {
		total[i] = k.newReg(v.class, perTurn)
		k.before = append(k.before, step{kind: stepConstant, outs: total[i : i+1]})
	}
	t, ins := templateOf(operator), slices.Concat(total, values)
	t.check(ins)
	k.eachRow = append(k.eachRow, step{kind: stepApply, template: t, ins: ins, outs: total})
	return slices.Clone(total)
}

// Check lowers the word at an address to the number of each row that is bad.
func (k *Kernel) Check(address uint64, bad Reg) {
	k.eachRow = append(k.eachRow, step{kind: stepCheck, ins: []Reg{k.Argument(address), bad, Row}})
}

// Load returns a row's value: one register, or one for each word. Of a narrow value's register only its own bits count.
// The address is aligned for the width, or to 8 bytes. A row that is not live may get zero.
func (k *Kernel) Load(address uint64, width int) []Reg {
	outs := make([]Reg, max(width/8, 1))
	for i := range outs {
		outs[i] = k.newReg(classOf(width), perRow)
	}
	k.addLoad(step{kind: stepLoad, ins: []Reg{k.Argument(address), k.live}, outs: outs, number: uint64(len(k.columns))})
	k.columns = append(k.columns, column{address, width, false})
	return slices.Clone(outs)
}

// LoadBit is Load for a bitmap that starts at a bit of aligned 32-bit words.
func (k *Kernel) LoadBit(address, offset uint64) Reg {
	out := k.newReg(predicate, perRow)
	k.addLoad(step{kind: stepLoadBit, ins: []Reg{k.Argument(address), k.live, k.Argument(offset)}, outs: []Reg{out}})
	return out
}

// addLoad puts all the loads that need the same rows together, so that they are in flight at once.
func (k *Kernel) addLoad(s step) {
	k.eachRow = slices.Insert(k.eachRow, k.loadsEnd, s)
	if k.loadsEnd++; k.rolledFrom >= 0 {
		k.rolledFrom++
	}
}

// Store writes what Load gives, to memory that is aligned to 16 bytes. Rows that are not live may get anything.
func (k *Kernel) Store(address uint64, width int, value []Reg) {
	k.eachRow = append(k.eachRow, step{kind: stepStore, ins: append([]Reg{k.Argument(address), k.live}, value...), number: uint64(len(k.columns))})
	k.columns, k.stores = append(k.columns, column{address, width, true}), true
}

// StoreBit writes a bitmap, in whole words.
func (k *Kernel) StoreBit(address uint64, value Reg) {
	k.eachRow, k.stores = append(k.eachRow, step{kind: stepStoreBit, ins: []Reg{k.Argument(address), value}}), true
}

func classOf(width int) class {
	if width < 8 {
		return narrow
	}
	return wide
}
