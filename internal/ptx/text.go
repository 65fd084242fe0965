package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A writer writes a launch's text.
type writer struct {
	*Launch
	out strings.Builder

	// The rows of the steps being written.
	packRows, packs int
	isTile          bool
}

func (w *writer) line(format string, args ...any) {
	_, _ = fmt.Fprintf(&w.out, format, args...) // a Builder takes every write
	w.out.WriteByte('\n')
}

func (w *writer) rows() int { return w.packRows * w.packs }

// offsetOf returns how far one of a thread's rows is from its first.
func (w *writer) offsetOf(row int) int { return row/w.packRows*Threads*w.packRows + row%w.packRows }

func name(r Reg, row int) string {
	if r.varies == perRow {
		return "%v" + strconv.Itoa(int(r.id)) + "_" + strconv.Itoa(row)
	}
	return "%v" + strconv.Itoa(int(r.id))
}

func names(regs []Reg, row int) []string {
	all := make([]string, len(regs))
	for i, r := range regs {
		all[i] = name(r, row)
	}
	return all
}

func (c class) String() string {
	return map[class]string{predicate: "pred", narrow: "b32", wide: "b64"}[c]
}

// Text returns a module whose one entry is the kernel.
func (l *Launch) Text() string {
	w := &writer{Launch: l, packRows: 1, packs: 1}
	w.declare()
	w.steps(l.before)
	w.loop()
	w.steps(l.after)
	w.line("ret;\n}")
	return w.out.String()
}

func (w *writer) declare() {
	w.line("// A thread takes %d rows in a turn.", w.threadRows())
	w.line(".version 8.0\n.target sm_75\n.address_size 64")
	if w.sharedWords > 0 {
		w.line(".shared .align 16 .b8 scratch[%d];", 8*w.sharedWords)
	}
	parameters := make([]string, len(w.Parameters)+min(len(w.Spilled), 1))
	for i := range parameters {
		parameters[i] = fmt.Sprint(".param .u64 parameter", i)
	}
	w.line(".visible .entry %s(\n%s\n)\n.maxntid %d, 1, 1", w.name, strings.Join(parameters, ",\n"), Threads)
	if w.rolledFrom >= 0 { // or the compiler spills registers, to fit more blocks
		w.line(".minnctapersm 1")
	}
	w.line("{")
	for _, r := range w.regs {
		all := []string{name(r, 0)}
		for row := 1; row < w.threadRows() && r.varies == perRow; row++ {
			all = append(all, name(r, row))
		}
		w.line(".reg .%s %s;", r.class, strings.Join(all, ", "))
	}
	w.line(".reg .pred %%done, %%any, %%also;\n.reg .b32 %%thread, %%block, %%blocks, %%tile, %%tileCount, %%left, %%shift, %%low, %%high, %%part<4>;")
	w.line(".reg .b64 %%rows, %%head, %%tiles, %%first, %%single, %%singles, %%at, %%bit;")
	w.line("mov.pred %s, 0;\nmov.pred %s, -1;", name(False, 0), name(True, 0))
	w.line("ld.param.u64 %%rows, [parameter0];\nld.param.u64 %%head, [parameter1];\nld.param.u64 %%tiles, [parameter2];")
	w.line("mov.u32 %%thread, %%tid.x;\nmov.u32 %%block, %%ctaid.x;\nmov.u32 %%blocks, %%nctaid.x;")
}

// loop takes the tiles, and then the other rows. Any number of blocks gives the right answer. Its branches
// depend only on the block, from which the compiler knows that warps are whole.
func (w *writer) loop() {
	tileRows, isRolled := Threads*w.threadRows(), w.rolledFrom >= 0
	w.line("mad.lo.s64 %%singles, %%tiles, %d, %%rows;", -tileRows)
	w.line("mad.wide.u32 %%first, %%thread, %d, %%head;\nmad.wide.u32 %%first, %%block, %d, %%first;", w.Launch.packRows, tileRows)
	w.line("mov.u32 %%tile, %%block;\ncvt.u32.u64 %%tileCount, %%tiles;\nmul.wide.u32 %%single, %%block, %d;", Threads)

	if w.line("$tiles:\n.pragma \"nounroll\";"); w.threadRows() > 1 {
		w.packRows, w.packs, w.isTile = w.Launch.packRows, w.Launch.packs, true
		w.line("setp.ge.u32 %%done, %%tile, %%tileCount;\n@%%done bra.uni $singles;")
		for row := range w.rows() {
			w.line("add.s64 %s, %%first, %d;\nmov.pred %s, -1;", name(Row, row), w.offsetOf(row), name(exists, row))
		}
		w.steps(w.unrolled())
		if w.line("add.u32 %%tile, %%tile, %%blocks;\nmad.wide.u32 %%first, %%blocks, %d, %%first;", tileRows); isRolled {
			w.line("mov.u32 %%left, %d;\nbra.uni $rolled;", w.rows())
		} else {
			w.line("bra.uni $tiles;")
		}
	}

	w.packRows, w.packs, w.isTile = 1, 1, false
	w.line("$singles:\n.pragma \"nounroll\";")
	w.line("setp.ge.s64 %%done, %%single, %%singles;\n@%%done bra.uni $finished;")
	w.line("mad.wide.u32 %s, %%thread, 1, %%single;\nsetp.lt.s64 %s, %[1]s, %%singles;", name(Row, 0), name(exists, 0))
	w.line("setp.ge.s64 %%done, %s, %%head;\n@%%done mad.lo.s64 %[1]s, %%tiles, %[2]d, %[1]s;", name(Row, 0), tileRows)
	w.steps(w.unrolled())
	if w.line("mad.wide.u32 %%single, %%blocks, %d, %%single;", Threads); isRolled {
		w.rolled()
	} else {
		w.line("bra.uni $singles;")
	}
	w.line("$finished:")
}

// rolled runs the later steps on a thread's first row, and moves its other rows up until none is left.
func (w *writer) rolled() {
	later := w.eachRow[w.rolledFrom:]
	w.line("mov.u32 %%left, 1;\n$rolled:\n.pragma \"nounroll\";")
	w.steps(later)
	made, moved := map[Reg]bool{}, []Reg{}
	for _, s := range later {
		for _, r := range s.ins {
			if r.varies == perRow && !made[r] && !slices.Contains(moved, r) {
				moved = append(moved, r)
			}
		}
		for _, r := range s.outs {
			made[r] = true
		}
	}
	for _, r := range moved {
		for row := 1; row < w.threadRows(); row++ {
			w.line("mov.%s %s, %s;", r.class, name(r, row-1), name(r, row))
		}
	}
	w.line("sub.u32 %%left, %%left, 1;\nsetp.ne.u32 %%done, %%left, 0;\n@%%done bra.uni $rolled;\nbra.uni $tiles;")
}

func (w *writer) steps(steps []step) {
	for _, s := range steps {
		switch s.kind {
		case stepConstant:
			w.line("mov.%s %s, %#x;", s.outs[0].class, name(s.outs[0], 0), s.number)
		case stepArgument:
			w.argument(s)
		case stepApply:
			for row := 0; row == 0 || row < w.rows() && variationOf(s.ins) == perRow; row++ {
				s.template.paste(&w.out, names(s.ins, row), names(s.outs, row))
			}
		case stepFold:
			w.fold(s)
		case stepLoad, stepStore:
			w.move(s)
		case stepLoadBit:
			w.loadBits(s)
		case stepStoreBit:
			w.storeBits(s)
		case stepCheck:
			w.check(s)
		}
	}
}

func (w *writer) argument(s step) {
	if place := fixedParameters + int(s.number); place < len(w.Parameters) {
		w.line("ld.param.u64 %s, [parameter%d];", name(s.outs[0], 0), place)
	} else {
		w.line("ld.param.u64 %%at, [parameter%d];", len(w.Parameters))
		w.line("ld.global.nc.u64 %s, [%%at+%d];", name(s.outs[0], 0), 8*(place-len(w.Parameters)))
	}
}

func (w *writer) fold(s step) {
	total := s.outs[len(s.outs)-len(s.ins):]
	for i, r := range total {
		w.line("mov.%s %s, %s;", r.class, name(r, 0), name(s.ins[i], 0))
	}
	for row := 1; row < w.rows(); row++ {
		s.template.paste(&w.out, append(names(total, 0), names(s.ins, row)...), names(s.outs, 0))
	}
}

func (w *writer) check(s step) {
	w.line("mov.u32 %%low, -1;")
	for row := w.rows() - 1; row >= 0; row-- {
		w.line("selp.b32 %%low, %d, %%low, %s;", w.offsetOf(row), name(s.ins[1], row))
	}
	w.line("setp.ne.u32 %%any, %%low, -1;\nmad.wide.u32 %%at, %%low, 1, %s;", name(Row, 0))
	w.line("@%%any red.global.min.u64 [%s], %%at;", name(s.ins[0], 0))
}
