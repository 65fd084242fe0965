package cuda

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// deviceGroups is the state of a Worker that aggregates, all of it on the device
// but the values of dictionaries. gpu/cuda/group.cu describes how rows find their groups.
type deviceGroups struct {
	groups, slots int
	keys          kept   // a Total for each key of each group
	totals        []kept // of each accumulator; nil until a row comes
	tallies       []tally
	dictionaries  []deviceDictionary
}

// A tally is how an accumulator keeps its Totals, as in gpu/cuda/totals.cuh.
type tally struct {
	way      uint8
	kind     kernels.Kind
	greatest bool
	counts   bool // it sums whether its operand is valid
}

const (
	tallyRows uint8 = iota
	tallyIntegers
	tallyFloats
	tallyMinOrMax
)

// tallyOf returns false for an accumulator that a GPU lacks.
func tallyOf(c *exec.Context, n *program.Node) (t tally, ok bool) {
	var b function.Bound
	if n.Bind(c, &b, nil) != nil || Check(&b) != nil || len(b.Args) > 1 {
		return t, false
	}
	switch greatest, isMinOrMax := b.State.(bool); {
	case b.Accumulation == &aggregate.Counting && len(b.Args) == 0:
		return tally{way: tallyRows}, true
	case b.Accumulation == &aggregate.Counting:
		return tally{way: tallyIntegers, kind: kernels.Uint64, counts: true}, true
	case b.Accumulation == &aggregate.Summing:
		return tally{way: tallyIntegers + uint8(types.BitOf(b.Args[0].IsFloat())), kind: b.Args[0].WideKind()}, true
	default:
		return tally{way: tallyMinOrMax, kind: b.Args[0].WideKind(), greatest: greatest}, isMinOrMax
	}
}

// kept is device memory that outlasts a call.
type kept struct{ array *device.Array }

func (k *kept) at() (at device.Ptr) {
	if k.array != nil {
		at = k.array.Values()
	}
	return at
}

func (k *kept) replace(c *exec.Context, at device.Ptr) {
	if a, err := c.Work.NewArray(arrow.PrimitiveTypes.Uint8, 0, at, device.Ptr{}, device.Parts{}); err == nil {
		k.hold(a)
	}
}

// hold takes over a reference, or nil.
func (k *kept) hold(a *device.Array) {
	if k.array != nil {
		k.array.Release()
	}
	k.array = a
}

// A deviceDictionary turns the indices of a key into codes that are the same for
// equal values, in whichever dictionary. The CPU finds those, once for each dictionary.
type deviceDictionary struct {
	encoder      *group.Encoder // nil for a key that is not a dictionary
	known, codes kept
}

var totalBytes = types.SizeOf[kernels.Total]()

func (g *deviceGroups) init(p *program.Program) {
	g.totals, g.dictionaries, g.groups = make([]kept, len(p.Accumulators)), make([]deviceDictionary, len(p.Keys)), types.BitOf(len(p.Keys) == 0)
	c := exec.New(exec.Planning)
	defer c.End()
	for _, n := range p.Accumulators {
		t, _ := tallyOf(c, n)
		g.tallies = append(g.tallies, t)
	}
	for i, n := range p.Keys {
		if types.IsPlainDictionary(n.Type) {
			g.dictionaries[i].encoder = group.NewEncoder(n.Type)
		}
	}
}

// Close frees the worker's memory.
func (g *deviceGroups) Close() {
	g.keys.hold(nil)
	for i := range g.totals {
		g.totals[i].hold(nil)
	}
	for i := range g.dictionaries {
		g.dictionaries[i].known.hold(nil)
		g.dictionaries[i].codes.hold(nil)
	}
}

// Bytes returns the memory that the worker's groups take.
func (g *deviceGroups) Bytes() int64 {
	return int64(g.groups) * int64(totalBytes*(len(g.totals)+len(g.dictionaries))+8)
}

// Accumulate is fused.Worker.Accumulate.
func (w *Worker) Accumulate(m program.Morsel) error {
	_, err := w.do(m, func(p *pass) (program.Batch, error) {
		known, groups := w.groups, noOperand
		var a *assembler
		if len(w.program.Keys) == 0 {
			a = p.assemble(w.program.Filters)
		} else {
			keys, mask := p.columns(w.program.Keys)
			groups, a = w.findGroups(p, keys, device.Bits{Ptr: mask}), p.assemble(nil)
			a.logic(columnOperand(p.Context, types.Info{Family: types.Boolean}, resident{bits: device.Bits{Ptr: mask}}), inputB, allTrue).thenFilter = true
		}
		if w.groups > 0 && len(w.totals) > 0 {
			w.addRows(p, a, groups, known)
		}
		return program.Batch{}, p.Work.Err()
	})
	return err
}

// addRows accumulates into fresh copies of the totals, and then joins those and the old totals.
func (w *Worker) addRows(p *pass, a *assembler, groups instruction, known int) {
	const mostCopies, cachedTotals = 1 << 12, 1 << 17
	copies := 1 << bits.Len(uint(min(mostCopies, cachedTotals/w.groups, p.inputs.Rows/32)/2))
	fresh, size := make([]device.Ptr, len(w.totals)), p.Work.Size(w.groups*copies, totalBytes)
	for i, n := range w.program.Accumulators {
		t, in := w.tallies[i], groups
		if fresh[i] = p.Work.Filled(size, 0); t.counts {
			a.logic(a.operand(n.Args[0]), inputD, allTrue)
			a.expand()
		} else if t.way != tallyRows {
			a.loadNumber(n.Args[0])
		}
		in.kind, in.option, in.extra = t.kind, t.way, uint8(types.BitOf(t.greatest))
		in.b, in.d, in.scale = p.Work.Address(fresh[i]), uint64(copies), uint64(w.groups)
		a.emit(opAccumulate, in)
	}
	p.run(a)
	for i, t := range w.tallies {
		join := func(from device.Ptr, count int) {
			p.Work.Launch("group", "group_join", device.ForEach(count), fresh[i], from, count, w.groups, int(t.way))
		}
		if join(fresh[i].Plus(w.groups*totalBytes), w.groups*(copies-1)); w.totals[i].array != nil {
			join(w.totals[i].at(), known)
		}
		w.totals[i].replace(p.Context, fresh[i])
	}
}

// findGroups adds the new groups of the rows that mask keeps, and returns the operand that is each row's group.
func (w *Worker) findGroups(p *pass, keys []*device.Array, mask device.Bits) instruction {
	work, rows, columns := p.Work, p.inputs.Rows, make([]instruction, len(keys))
	for i := 0; i < len(keys) && work.Err() == nil; i++ {
		if d := &w.dictionaries[i]; d.encoder != nil {
			columns[i] = columnOperand(p.Context, types.InfoOf(arrow.PrimitiveTypes.Uint32), d.codesOf(p.Context, keys[i]))
		} else {
			columns[i] = columnOperand(p.Context, types.InfoOf(keys[i].DataType()), residentOf(keys[i]))
		}
	}
	described, places := work.Write(view.Bytes(columns)), deviceValues(p.Context, rows, 4)
	const leastSlots, growth = 1 << 16, 32
	enough := int64(2) << bits.Len64(uint64(w.groups+rows-1))
	var table device.Ptr
	var groups int
	for slots := max(leastSlots, int64(w.slots)); work.Err() == nil; slots *= growth {
		w.slots = int(min(slots, enough))
		used := work.Filled(8, 0)
		table = work.Filled(work.Size(w.slots, 4), 0xFF)
		work.Launch("group", "group_find", device.ForEach(w.groups+rows), places, table, w.slots, used, rand.Uint64(),
			described, len(keys), w.keys.at(), w.groups, mask, rows)
		if groups = int(readWord(p.Context, used)); groups > program.MaxGroups {
			work.Fail(program.ErrTooManyGroups)
		} else if groups <= w.slots/2 {
			break
		}
	}
	if added := groups - w.groups; added > 0 && work.Err() == nil {
		marks := device.Bits{Ptr: work.Filled(4*device.Words(rows), 0)}
		work.Launch("group", "group_mark", device.ForEach(w.slots), marks.Ptr, table, w.slots, w.groups)
		tiles, offsets := countTiles(p.Context, marks, rows)
		firsts, grown := deviceValues(p.Context, added, 8), deviceValues(p.Context, groups, len(keys)*totalBytes)
		work.Launch("filter", "filter_rows", tiles, firsts, marks, offsets, rows)
		work.Copy(grown, w.keys.at(), w.groups*len(keys)*totalBytes)
		work.Launch("group", "group_adopt", device.ForEach(added), table, places, firsts, added, described, len(keys), grown, w.groups)
		w.keys.replace(p.Context, grown)
		w.groups = groups
	}
	return instruction{source: fromGroups, a: work.Address(places), c: work.Address(table)}
}

func (d *deviceDictionary) codesOf(c *exec.Context, key *device.Array) (codes resident) {
	dictionary, indices := key.Parts().Dictionary, c.NewColumn()
	if dictionary != d.known.array {
		c.Work.Fail(d.learn(c, dictionary))
	}
	if c.Work.Fail(c.OpenResident(indices, key)); c.Work.Err() != nil {
		return codes
	}
	indices.Info = types.InfoOf(key.DataType().(*arrow.DictionaryType).IndexType)
	in := deviceIndicesOf(c, indices, dictionary.Len())
	codes.values, codes.valid.Ptr = in.takeValues(c, d.codes.at(), 4), in.takeBits(c, dictionary.Validity())
	checkRows(c, in.errors, func(row int) error { return data.Malformed(key.DataType(), "an index is out of range") })
	return codes
}

func (d *deviceDictionary) learn(c *exec.Context, dictionary *device.Array) error {
	values, err := c.Work.Download(dictionary, exec.Temporaries)
	if err != nil {
		return err
	}
	c.Own(values)
	codes, err := c.Reopen(values.Data(), nil)
	if err == nil {
		codes, err = d.encoder.EncodeAll(c, codes)
	}
	if err != nil {
		return err
	}
	dictionary.Retain()
	d.known.hold(dictionary)
	d.codes.replace(c, onDevice(c, codes).values)
	return nil
}

// A finish is how group_finish makes a value of a Total.
type finish int

const (
	finishAsItIs finish = iota
	finishCount
	finishSumOfIntegers
	finishWideSum
	finishSumOfFloats
	finishMeanOfIntegers
	finishMeanOfFloats
	finishLeast
	finishGreatest
)

func finishOf(r program.Result, t tally) finish {
	switch {
	case r.Form == aggregate.FormRows && !t.counts:
		return finishCount
	case r.Form == aggregate.FormMean:
		return finishMeanOfIntegers + finish(types.BitOf(t.way == tallyFloats))
	case t.way == tallyMinOrMax:
		return finishLeast + finish(types.BitOf(t.greatest))
	case t.way == tallyFloats:
		return finishSumOfFloats
	case types.InfoOf(r.Type).Family == types.Decimal:
		return finishWideSum
	}
	return finishSumOfIntegers
}

// Finish is fused.Worker.Finish.
func (w *Worker) Finish() (program.Batch, error) {
	return w.do(program.Morsel{}, func(p *pass) (program.Batch, error) {
		var arrays []*device.Array
		for i, n := range w.program.Keys {
			column := finishing{totals: w.keys.at().Plus(i * totalBytes), stride: len(w.program.Keys), dtype: n.Type, nullable: true}
			if encoder := w.dictionaries[i].encoder; encoder != nil {
				column.dtype = arrow.PrimitiveTypes.Uint32
				arrays = append(arrays, decodeKeys(p.Context, encoder, finishGroups(p.Context, column, w.groups)))
			} else {
				arrays = append(arrays, finishGroups(p.Context, column, w.groups))
			}
		}
		for _, r := range w.program.Results {
			totals := &w.totals[r.Accumulator]
			if totals.array == nil {
				totals.replace(p.Context, p.Work.Filled(totalBytes, 0))
			}
			how := finishOf(r, w.tallies[r.Accumulator])
			arrays = append(arrays, finishGroups(p.Context, finishing{totals.at(), 1, how, r.Type, !r.NeverNull, r.Name}, w.groups))
		}
		return batchOf(p.Context, arrays, w.groups)
	})
}

// A finishing describes one column of the result.
type finishing struct {
	totals   device.Ptr
	stride   int
	how      finish
	dtype    arrow.DataType
	nullable bool
	name     string
}

func finishGroups(c *exec.Context, f finishing, groups int) *device.Array {
	info, valid, failures := types.InfoOf(f.dtype), device.Ptr{}, errorSlotIf(c, f.how == finishSumOfIntegers)
	if info.Family == types.Boolean {
		info.Kind = kernels.Uint8
	}
	if f.nullable {
		valid = deviceBitmap(c, groups)
	}
	values := deviceValues(c, groups, max(device.ValueWidth(f.dtype), 1))
	c.Work.Launch("group", "group_finish", device.ForEach(groups), values, valid, f.totals, f.stride, groups, int(f.how), int(info.Kind), failures.Ptr)
	checkRows(c, failures, func(group int) error {
		var total [1]kernels.Total
		c.Work.Read(view.Bytes(total[:]), f.totals.Plus(group*totalBytes))
		return fmt.Errorf("%s: %w", f.name, aggregate.CheckTotal(total[0].Integer(), f.dtype, info.Kind))
	})
	if info.Family == types.Boolean {
		values = deviceCompare(c, types.NotEqual, info.Kind, info.Kind, values, device.Ptr{}, 0, groups)
	}
	return deviceArray(c, f.dtype, groups, values, valid, device.Parts{})
}

// decodeKeys returns the values that have the codes.
func decodeKeys(c *exec.Context, encoder *group.Encoder, codes *device.Array) *device.Array {
	all := make([]uint32, len(encoder.Values.Keys))
	for i := range all {
		all[i] = uint32(i)
	}
	col, err := c.Reopen(encoder.Column(c, all))
	indices, indicesErr := c.Open((*gpu.Array)(codes))
	if c.Work.Fail(cmp.Or(err, indicesErr)); c.Work.Err() != nil {
		return nil
	}
	onDevice(c, col)
	return deviceIndicesOf(c, indices, len(all)).gather(c, col.Device)
}
