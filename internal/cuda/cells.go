package cuda

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// A cell is one running aggregate in a group's record, as gpu/cuda/totals.cuh describes.
type cell struct {
	tally         string // how the names of its operators end
	words, stored int    // of its state, and in a record
	offset        int    // in words
}

func sumCell(words int) cell { return cell{"sum_" + strconv.Itoa(words), words, words, 0} }

func greatestCell(words int) cell {
	return cell{"greatest_" + strconv.Itoa(words), words, words + 2*types.BitOf(words > 1), 0}
}

// A layout says where things are in a record. It depends only on types, so it serves every batch.
type layout struct {
	keyWords, stride int
	first            *cell // the complement of the group's first row, if there are keys
	rows             *cell
	measures         []measure // for each accumulator
}

// A measure is an accumulator. It counts its nulls, and not its values, so that a batch without any costs nothing.
type measure struct {
	operand      *program.Node // nil for count()
	dtype        arrow.DataType
	nulls, total *cell // a count has no total
	isMinOrMax   bool
	greatest     bool
}

// aggregates reports a call of sum, mean, min or max that has cells.
func aggregates(b *function.Bound) bool {
	_, isMinOrMax := b.State.(bool)
	return computes(b) && (isMinOrMax || b.Accumulation == &aggregate.Summing && (!hasDecimals(b) || hasRatio(b.Args[0].Type)))
}

func layoutOf(p *program.Program) *layout {
	l := &layout{keyWords: keyWordsOf(p.Keys)}
	if l.stride = l.keyWords; len(p.Keys) > 0 {
		l.first = l.add(greatestCell(1))
	}
	l.rows = l.add(sumCell(1))
	c := exec.New(exec.Planning)
	defer c.End()
	for _, n := range p.Accumulators {
		var m measure
		var b function.Bound
		if _ = n.Bind(c, &b, nil); len(n.Args) > 0 { // Lacks has bound it
			m.operand, m.dtype = n.Args[0], b.Args[0].Type
			m.greatest, m.isMinOrMax = b.State.(bool)
		}
		if b.Accumulation != &aggregate.Counting {
			m.total = l.add(m.totalCell())
		}
		l.measures = append(l.measures, m)
	}
	nulls := map[*program.Node]*cell{} // last, since most batches never touch them
	for i := range l.measures {
		if m := &l.measures[i]; m.operand != nil {
			if nulls[m.operand] == nil {
				nulls[m.operand] = l.add(sumCell(1))
			}
			m.nulls = nulls[m.operand]
		}
	}
	return l
}

func (l *layout) add(c cell) *cell {
	c.offset, l.stride = l.stride, l.stride+c.stored
	return &c
}

func isFloat(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.FLOAT32 || dtype.ID() == arrow.FLOAT64
}

// totalCell gives an exact sum a word more than its values have, which 2^63 of them cannot fill.
func (m *measure) totalCell() cell {
	words := max(device.ValueWidth(m.dtype)/8, 1)
	switch {
	case m.isMinOrMax:
		return greatestCell(words)
	case isFloat(m.dtype):
		return cell{"float_sum", 2, 2, 0}
	}
	return sumCell(words + 1)
}

// An addition is what a row gives a cell. It has a short form, in which a thread's few rows of one turn are joined more cheaply.
type addition struct {
	*cell
	short    []ptx.Reg
	counts   ptx.Reg // otherwise the row gives nothing
	join     string  // the operator on the short form
	isSigned bool    // that is extended to the cell's words
}

func (g *generator) lengthen(a addition, short []ptx.Reg) []ptx.Reg {
	return g.extend(append([]ptx.Reg{g.Widen(short[0])}, short[1:]...), a.isSigned, a.words)
}

func (g *generator) counting(c *cell, counts ptx.Reg) addition {
	return addition{c, []ptx.Reg{g.Small(1)}, counts, "add_uint32", false}
}

// additions returns those of a row, but for the number of its group's first.
func (f *fusion) additions(l *layout) []addition {
	all := []addition{f.counting(l.rows, ptx.True)}
	for i := range l.measures {
		m := &l.measures[i]
		if m.operand == nil {
			continue
		}
		v := f.value(m.operand)
		if v.valid != ptx.True && !slices.ContainsFunc(all, func(a addition) bool { return a.cell == m.nulls }) {
			all = append(all, f.counting(m.nulls, f.Not(v.valid)))
		}
		if m.total != nil {
			all = append(all, f.totalOf(m, v))
		}
	}
	return all
}

func (g *generator) totalOf(m *measure, v value) addition {
	a := addition{m.total, nil, v.valid, "join_" + m.total.tally, true}
	switch {
	case m.isMinOrMax:
		if a.short = g.orderKey(m, v.regs); isFloat(m.dtype) { // NaN counts only if there is nothing else
			a.counts = g.And(v.valid, g.holds(types.Equal, suffixOf(m.dtype), v.regs, v.regs))
		}
	case isBoolean(m.dtype):
		return g.counting(m.total, g.And(v.valid, v.regs[0]))
	case isFloat(m.dtype):
		a.short, a.join, a.isSigned = []ptx.Reg{g.as(v.regs[0], kindOf(m.dtype), kernels.Float64)}, "add_float64", false
	case device.ValueWidth(m.dtype) < 8:
		a.short, a.join = g.digits(v.regs, m.dtype, 1), "add_int64"
	default:
		a.short = g.digits(v.regs, m.dtype, m.total.words)
	}
	return a
}

// orderKey maps a value to an unsigned number that is greatest for the one wanted. No float maps to zero.
func (g *generator) orderKey(m *measure, x []ptx.Reg) []ptx.Reg {
	switch {
	case isBoolean(m.dtype):
		x = []ptx.Reg{g.Widen(x[0])}
	case isFloat(m.dtype):
		x = g.Apply("order_float64", g.as(x[0], kindOf(m.dtype), kernels.Float64))
	default:
		x = g.digits(x, m.dtype, 1)
	}
	return g.flipped(m, x)
}

func (g *generator) fromOrderKey(m *measure, key []ptx.Reg) []ptx.Reg {
	const nan = 0x7FF8000000000001
	switch x := g.flipped(m, key); {
	case isBoolean(m.dtype):
		return []ptx.Reg{g.IsSet(x[0])}
	case isFloat(m.dtype):
		return []ptx.Reg{g.as(g.Select(g.IsSet(key[0]), g.Apply("order_float64", x[0])[0], g.Constant(nan)), kernels.Float64, kindOf(m.dtype))}
	case device.ValueWidth(m.dtype) < 8:
		return []ptx.Reg{g.Low(x[0])}
	default:
		return x
	}
}

// flipped turns signed order into unsigned, and reverses it for a minimum. It is its own inverse.
func (g *generator) flipped(m *measure, x []ptx.Reg) []ptx.Reg {
	info, result := types.InfoOf(m.dtype), make([]ptx.Reg, len(x))
	for i := range x {
		flip := uint64(types.BitOf(m.greatest)) - 1
		if i == len(x)-1 && (!info.IsWord() || info.WideKind() != kernels.Uint64) {
			flip ^= 1 << 63
		}
		result[i] = g.Xor(x[i], g.Constant(flip))
	}
	return result
}
