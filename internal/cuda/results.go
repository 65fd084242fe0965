package cuda

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// A finisher generates the kernel that makes an aggregate's columns. Its rows are the groups.
type finisher struct {
	*generator
	*layout
	seen int64 // rows of input

	read      func(*cell) []ptx.Reg
	states    map[*cell][]ptx.Reg
	recordsOf func(group int) (first device.Ptr, count int) // that together are a group
	checks    []rowCheck
}

func newFinisher(c *exec.Context, l *layout, groups int, seen int64) *finisher {
	f := &finisher{generator: newGenerator(c, "results", groups), layout: l, seen: seen, states: map[*cell][]ptx.Reg{}}
	f.Rare()
	return f
}

// finish returns the columns, and the checks that must pass before they are used.
func (t *totals) finish(c *exec.Context, p *program.Program, seen int64) ([]*device.Array, []rowCheck) {
	f := newFinisher(c, t.layout, 1, seen)
	records, used := f.address(t.records.at()), f.SmallArgument(t.used)
	f.shareForJoins()
	f.read = func(of *cell) []ptx.Reg {
		return f.Apply("join_records_"+of.tally, f.wordAt(records, of.offset), f.Small(t.stride), used)
	}
	f.recordsOf = func(int) (device.Ptr, int) { return t.records.at(), t.used }
	columns := f.results(p) // which adds to the checks
	return columns, f.checks
}

func (t *table) finish(c *exec.Context, p *program.Program, seen int64) ([]*device.Array, []rowCheck) {
	f, slots := newFinisher(c, t.layout, t.groups, seen), t.inOrder(c)
	record := f.Offset(f.address(t.records.at()), f.Widen(f.Load(c.Work.Address(slots), 4)[0]), 8*t.stride)
	f.read = func(of *cell) []ptx.Reg { return f.Apply("read_"+of.tally, f.wordAt(record, of.offset)) }
	f.recordsOf = func(group int) (device.Ptr, int) {
		var slot [4]byte
		c.Work.Read(slot[:], slots.Plus(4*group))
		return t.records.at().Plus(8 * t.stride * int(binary.LittleEndian.Uint32(slot[:]))), 1
	}
	columns := f.unpackKeys(f.Gather(record, 8*t.keyWords), p.Keys, t.encoders)
	columns = append(columns, f.results(p)...)
	for i, encoder := range t.encoders {
		if encoder != nil {
			columns[i] = decodeKeys(c, encoder, columns[i])
		}
	}
	return columns, f.checks
}

func (f *finisher) state(of *cell) []ptx.Reg {
	if f.states[of] == nil {
		f.states[of] = f.read(of)
	}
	return f.states[of]
}

// results stores the program's, and runs the kernel.
func (f *finisher) results(p *program.Program) (columns []*device.Array) {
	for _, r := range p.Results {
		m, count := &f.measures[r.Accumulator], f.state(f.layout.rows)[0]
		if m.nulls != nil {
			count = f.Offset(count, f.state(m.nulls)[0], -1)
		}
		v := value{[]ptx.Reg{count}, ptx.True}
		if r.Form != aggregate.FormRows {
			v.valid = f.Or(f.IsSet(count), ptx.Truth(r.NeverNull))
			v.regs = f.choose(v.valid, f.result(r, m, count), nil)
		}
		columns = append(columns, f.store(r.Type, v))
	}
	f.run()
	return columns
}

func (f *finisher) result(r program.Result, m *measure, count ptx.Reg) []ptx.Reg {
	total := f.state(m.total)
	switch {
	case m.isMinOrMax:
		return f.fromOrderKey(m, total)
	case isFloat(m.dtype):
		if total = f.Apply("total_float_sum", total...); r.Form == aggregate.FormMean {
			total, _ = f.checked("divide_float64", total, []ptx.Reg{f.as(count, kernels.Int64, kernels.Float64)})
		}
		return total
	case r.Form == aggregate.FormMean:
		return f.exactMean(m, total, count)
	}
	result, ok := f.narrowed(total, r.Type)
	if _, most := rangeOf(r.Type); ok != ptx.True && bitsOf(m.dtype)+bits.Len64(uint64(f.seen)) >= most.BitLen() {
		f.bad = f.And(f.Not(ok), f.Live())
		f.checks = append(f.checks, rowCheck{f.check(), func(group int) error { return f.overflow(r, m, group) }})
	}
	return result
}

func (f *finisher) exactMean(m *measure, total []ptx.Reg, count ptx.Reg) []ptx.Reg {
	scale := 0
	if types.InfoOf(m.dtype).Family == types.Decimal {
		scale = types.ScaleOf(m.dtype)
	}
	total = f.extend(total, true, 1+(powerOfTen(scale).BitLen()+63)/64) // which hold any count times that power
	divisor, _ := f.shifted(f.extend([]ptx.Reg{count}, false, len(total)), scale)
	return f.Apply(inWords("ratio", total), slices.Concat(total, divisor)...)
}

// overflow returns the error for a sum that its type does not hold.
func (f *finisher) overflow(r program.Result, m *measure, group int) error {
	first, count := f.recordsOf(group)
	records, total := make([]byte, 8*f.stride*count), new(big.Int)
	f.c.Work.Read(records, first)
	for record := range slices.Chunk(records, 8*f.stride) {
		part := record[8*m.total.offset:][:8*m.total.words]
		slices.Reverse(part)
		total.Add(total, new(big.Int).SetBytes(part))
		total.Sub(total, new(big.Int).Lsh(big.NewInt(int64(part[0]>>7)), uint(8*len(part))))
	}
	err := aggregate.IntegerOverflow(total, r.Type)
	if arrow.IsDecimal(r.Type.ID()) {
		err = aggregate.DigitsOverflow(total, r.Type)
	}
	if r.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", r.Name, err)
}
