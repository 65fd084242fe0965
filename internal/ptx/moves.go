package ptx

import (
	"fmt"
	"strconv"
	"strings"
)

// guardFor returns the prefix of an instruction that runs only if any of count rows is live. It is empty if all are.
func (w *writer) guardFor(live Reg, first, count int) string {
	if live == exists && w.isTile {
		return ""
	}
	w.line("mov.pred %%any, %s;", name(live, first))
	for row := first + 1; row < first+count; row++ {
		w.line("or.pred %%any, %%any, %s;", name(live, row))
	}
	return "@%any "
}

// move loads or stores a column, up to 16 bytes at a time.
func (w *writer) move(s step) {
	c, value := w.columns[s.number], s.outs
	if c.isStored {
		value = s.ins[2:]
	}
	size := min(c.width, 8) // of one move
	if w.isAligned[s.number] {
		size = min(w.packRows*c.width, 16)
	}
	w.line("mad.lo.s64 %%at, %s, %d, %s;", name(Row, 0), c.width, name(s.ins[0], 0))
	for start := 0; start < w.rows()*c.width; start += size {
		row := start / c.width
		var regs []string
		for at := start; at < start+size; at += min(c.width, 8) {
			regs = append(regs, name(value[at%c.width/8], at/c.width))
		}
		place := fmt.Sprintf("[%%at+%d]", w.offsetOf(row)*c.width+start%c.width)
		if guard := w.guardFor(s.ins[1], row, max(size/c.width, 1)); c.isStored {
			w.store(guard, place, regs, min(c.width, 8))
		} else {
			w.load(guard, place, regs, min(c.width, 8))
		}
	}
}

// unitsOf returns the type and the operand of a move of some registers, each of which holds width bytes.
// Narrow values that share a move go through the 32-bit registers in parts.
func unitsOf(regs []string, width int) (kind, operand string, parts []string) {
	size := len(regs) * width
	if width < 4 && len(regs) > 1 {
		for i := 0; 4*i < size; i++ {
			parts = append(parts, "%part"+strconv.Itoa(i))
		}
		regs = parts
	}
	if kind = ".u" + strconv.Itoa(8*size/len(regs)); len(regs) == 1 {
		return kind, regs[0], parts
	}
	return ".v" + strconv.Itoa(len(regs)) + kind, "{" + strings.Join(regs, ", ") + "}", parts
}

func (w *writer) load(guard, place string, regs []string, width int) {
	kind, operand, parts := unitsOf(regs, width)
	loaded := regs
	if parts != nil {
		loaded = parts
	}
	for i := 0; i < len(loaded) && guard != ""; i++ {
		w.line("mov.%s %s, 0;", classOf(width), loaded[i])
	}
	w.line("%sld.global.nc%s %s, %s;", guard, kind, operand, place)
	for i := 0; i < len(regs) && parts != nil; i++ {
		w.line("shr.u32 %s, %s, %d;", regs[i], parts[i*width/4], i*width%4*8)
	}
}

func (w *writer) store(guard, place string, regs []string, width int) {
	kind, operand, parts := unitsOf(regs, width)
	for i := 0; i < len(regs) && parts != nil; i++ {
		if part := parts[i*width/4]; i*width%4 == 0 {
			w.line("mov.b32 %s, %s;", part, regs[i])
		} else {
			w.line("bfi.b32 %s, %s, %[1]s, %[3]d, %d;", part, regs[i], i*width%4*8, 8*width)
		}
	}
	w.line("%sst.global%s %s, %s;", guard, kind, place, operand)
}

// loadBits reads only the words that hold a pack's bits. A thread's packs are whole words apart.
func (w *writer) loadBits(s step) {
	w.line("add.s64 %%bit, %s, %s;\ncvt.u32.u64 %%shift, %%bit;\nand.b32 %%shift, %%shift, 31;", name(Row, 0), name(s.ins[2], 0))
	w.line("shr.u64 %%at, %%bit, 5;\nmad.lo.s64 %%at, %%at, 4, %s;", name(s.ins[0], 0))
	for first := 0; first < w.rows(); first += w.packRows {
		guard := w.guardFor(s.ins[1], first, w.packRows)
		w.line("mov.b32 %%low, 0;\nmov.b32 %%high, 0;\n%sld.global.nc.u32 %%low, [%%at+%d];", guard, w.offsetOf(first)/8)
		if w.packRows > 1 {
			if w.line("setp.gt.u32 %%also, %%shift, %d;", 32-w.packRows); guard != "" {
				w.line("and.pred %%also, %%also, %%any;")
			}
			w.line("@%%also ld.global.nc.u32 %%high, [%%at+%d];", w.offsetOf(first)/8+4)
		}
		w.line("shf.r.wrap.b32 %%low, %%low, %%high, %%shift;")
		for i := range w.packRows {
			w.line("and.b32 %%high, %%low, %d;\nsetp.ne.b32 %s, %%high, 0;", 1<<i, name(s.outs[0], first+i))
		}
	}
}

func (w *writer) storeBits(s step) {
	for first := 0; first < w.rows(); first += w.packRows {
		w.line("mov.b32 %%low, 0;")
		for i := range w.packRows {
			w.line("@%s or.b32 %%low, %%low, %d;", name(s.ins[1], first+i), 1<<i)
		}
		templateOf("store_bits_"+strconv.Itoa(w.packRows)).paste(&w.out, []string{name(s.ins[0], 0), name(Row, first), "%low", name(exists, first)}, nil)
	}
}
