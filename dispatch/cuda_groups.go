package dispatch

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// deviceGroups is the state of a GPUWorker that aggregates, all of it on the device
// but the values of dictionaries. gpu/cuda/group.cu describes how rows find their groups.
type deviceGroups struct {
	groups, slots int
	keys          kept   // a Total for each key of each group
	totals        []kept // of each measure; nil until a row comes
	dictionaries  []deviceDictionary
}

// kept is device memory that outlasts a call.
type kept struct{ array *device.Array }

func (k *kept) at() (at device.Ptr) {
	if k.array != nil {
		at = k.array.Values()
	}
	return at
}

func (k *kept) replace(c *call, at device.Ptr) {
	if a, err := c.work.NewArray(arrow.PrimitiveTypes.Uint8, 0, at, device.Ptr{}, device.Parts{}); err == nil {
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
	coder        *keyCoder // nil for a key that is not a dictionary
	known, codes kept
}

var totalBytes = sizeOf[kernels.Total]()

func (g *deviceGroups) init(p *program.Program) {
	g.totals, g.dictionaries, g.groups = make([]kept, len(p.Measures)), make([]deviceDictionary, len(p.Keys)), bitOf(len(p.Keys) == 0)
	for i, n := range p.Keys {
		if isPlainDictionary(n.Type) {
			g.dictionaries[i].coder = newKeyCoder(n.Type)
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

// Accumulate is Worker.Accumulate.
func (w *GPUWorker) Accumulate(m Morsel) error {
	_, err := w.do(m, func(p *pass) (program.Batch, error) {
		known, groups := w.groups, noOperand
		var a *assembler
		if len(w.program.Keys) == 0 {
			a = p.assemble(w.program.Filters)
		} else {
			keys, mask := p.columns(w.program.Keys)
			groups, a = w.findGroups(p, keys, device.Bits{Ptr: mask}), p.assemble(nil)
			a.logic(p.columnOperand(typeInfo{class: classBoolean}, resident{bits: device.Bits{Ptr: mask}}), inputB, allTrue).thenFilter = true
		}
		if w.groups > 0 && len(w.totals) > 0 {
			w.addRows(p, a, groups, known)
		}
		return program.Batch{}, p.work.Err()
	})
	return err
}

// addRows accumulates into fresh copies of the totals, and then joins those and the old totals.
func (w *GPUWorker) addRows(p *pass, a *assembler, groups instruction, known int) {
	const mostCopies, cachedTotals = 1 << 12, 1 << 17
	copies := 1 << bits.Len(uint(min(mostCopies, cachedTotals/w.groups, p.inputs.Rows/32)/2))
	fresh, size := make([]device.Ptr, len(w.totals)), p.work.Size(w.groups*copies, totalBytes)
	for i, m := range w.program.Measures {
		t, in := measureTypeOf(m), groups
		if fresh[i] = p.work.Filled(size, 0); m.Arg != nil {
			a.loadNumber(m.Arg)
		}
		in.kind, in.option, in.extra = t.wideKind(), uint8(t.tally), uint8(bitOf(t.greatest))
		in.b, in.d, in.scale = p.work.Address(fresh[i]), uint64(copies), uint64(w.groups)
		a.emit(opAccumulate, in)
	}
	p.run(a)
	for i, m := range w.program.Measures {
		join := func(from device.Ptr, count int) {
			p.work.Launch("group", "group_join", device.ForEach(count), fresh[i], from, count, w.groups, int(measureTypeOf(m).tally))
		}
		if join(fresh[i].Plus(w.groups*totalBytes), w.groups*(copies-1)); w.totals[i].array != nil {
			join(w.totals[i].at(), known)
		}
		w.totals[i].replace(p.call, fresh[i])
	}
}

// findGroups adds the new groups of the rows that mask keeps, and returns the operand that is each row's group.
func (w *GPUWorker) findGroups(p *pass, keys []*device.Array, mask device.Bits) instruction {
	work, rows, columns := p.work, p.inputs.Rows, make([]instruction, len(keys))
	for i := 0; i < len(keys) && work.Err() == nil; i++ {
		if d := &w.dictionaries[i]; d.coder != nil {
			columns[i] = p.columnOperand(infoOf(arrow.PrimitiveTypes.Uint32), d.codesOf(p.call, keys[i]))
		} else {
			columns[i] = p.columnOperand(infoOf(keys[i].DataType()), residentOf(keys[i]))
		}
	}
	described, places := work.Write(view.Bytes(columns)), p.deviceValues(rows, 4)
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
		if groups = int(p.readWord(used)); groups > MaxGroups {
			work.Fail(errTooManyGroups)
		} else if groups <= w.slots/2 {
			break
		}
	}
	if added := groups - w.groups; added > 0 && work.Err() == nil {
		marks := device.Bits{Ptr: work.Filled(4*device.Words(rows), 0)}
		work.Launch("group", "group_mark", device.ForEach(w.slots), marks.Ptr, table, w.slots, w.groups)
		tiles, offsets := p.countTiles(marks, rows)
		firsts, grown := p.deviceValues(added, 8), p.deviceValues(groups, len(keys)*totalBytes)
		work.Launch("filter", "filter_rows", tiles, firsts, marks, offsets, rows)
		work.Copy(grown, w.keys.at(), w.groups*len(keys)*totalBytes)
		work.Launch("group", "group_adopt", device.ForEach(added), table, places, firsts, added, described, len(keys), grown, w.groups)
		w.keys.replace(p.call, grown)
		w.groups = groups
	}
	return instruction{source: fromGroups, a: work.Address(places), c: work.Address(table)}
}

func (d *deviceDictionary) codesOf(c *call, key *device.Array) (codes resident) {
	dictionary, indices := key.Parts().Dictionary, c.newColumn()
	if dictionary != d.known.array {
		c.work.Fail(d.learn(c, dictionary))
	}
	if c.work.Fail(c.openResident(indices, key)); c.work.Err() != nil {
		return codes
	}
	indices.typeInfo = infoOf(key.DataType().(*arrow.DictionaryType).IndexType)
	in := c.deviceIndicesOf(indices, dictionary.Len())
	codes.values, codes.valid.Ptr = in.takeValues(c, d.codes.at(), 4), in.takeBits(c, dictionary.Validity())
	c.checkFault(in.faults, func(row int) error { return data.Malformed(key.DataType(), "an index is out of range") })
	return codes
}

func (d *deviceDictionary) learn(c *call, dictionary *device.Array) error {
	values, err := c.work.Download(dictionary, temporaries)
	if err != nil {
		return err
	}
	c.own(values)
	codes, err := c.reopen(values.Data(), nil)
	if err == nil {
		codes, err = d.coder.codeAll(c, codes)
	}
	if err != nil {
		return err
	}
	dictionary.Retain()
	d.known.hold(dictionary)
	d.codes.replace(c, c.resident(codes).values)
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

func finishOf(r program.Result, t measureType) finish {
	isFloat := finish(bitOf(t.tally == tallyFloats))
	switch {
	case r.Form == program.Rows:
		return finishCount
	case r.Form == program.Mean:
		return finishMeanOfIntegers + isFloat
	case t.tally == tallyExtremes:
		return finishLeast + finish(bitOf(t.greatest))
	case t.tally == tallyFloats:
		return finishSumOfFloats
	case infoOf(r.Type).class == classDecimal:
		return finishWideSum
	}
	return finishSumOfIntegers
}

// Finish is Worker.Finish.
func (w *GPUWorker) Finish() (program.Batch, error) {
	return w.do(Morsel{}, func(p *pass) (program.Batch, error) {
		var arrays []*device.Array
		for i, n := range w.program.Keys {
			column := finishing{totals: w.keys.at().Plus(i * totalBytes), stride: len(w.program.Keys), dtype: n.Type, nullable: true}
			if coder := w.dictionaries[i].coder; coder != nil {
				column.dtype = arrow.PrimitiveTypes.Uint32
				arrays = append(arrays, p.decodeKeys(coder, p.finishGroups(column, w.groups)))
			} else {
				arrays = append(arrays, p.finishGroups(column, w.groups))
			}
		}
		for _, r := range w.program.Results {
			totals := &w.totals[r.Measure]
			if totals.array == nil {
				totals.replace(p.call, p.work.Filled(totalBytes, 0))
			}
			how, nullable := finishOf(r, measureTypeOf(w.program.Measures[r.Measure])), r.Form == program.Value || r.Form == program.Mean
			arrays = append(arrays, p.finishGroups(finishing{totals.at(), 1, how, r.Type, nullable, r.Name}, w.groups))
		}
		return p.batchOf(arrays, w.groups)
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

func (c *call) finishGroups(f finishing, groups int) *device.Array {
	info, valid, faults := infoOf(f.dtype), device.Ptr{}, c.faultSlotIf(f.how == finishSumOfIntegers)
	if info.class == classBoolean {
		info.kind = kernels.Uint8
	}
	if f.nullable {
		valid = c.deviceBitmap(groups)
	}
	values := c.deviceValues(groups, max(device.ValueWidth(f.dtype), 1))
	c.work.Launch("group", "group_finish", device.ForEach(groups), values, valid, f.totals, f.stride, groups, int(f.how), int(info.kind), faults.Ptr)
	c.checkFault(faults, func(group int) error {
		var total [1]kernels.Total
		c.work.Read(view.Bytes(total[:]), f.totals.Plus(group*totalBytes))
		return fmt.Errorf("%s: %w", f.name, totalOverflows(total[0].Integer(), f.dtype))
	})
	if info.class == classBoolean {
		values = c.deviceCompare(NotEqual, info.kind, info.kind, values, device.Ptr{}, 0, groups)
	}
	return c.deviceArray(f.dtype, groups, values, valid, device.Parts{})
}

// decodeKeys returns the values that have the codes.
func (c *call) decodeKeys(coder *keyCoder, codes *device.Array) *device.Array {
	all := make([]uint32, len(coder.values.Keys))
	for i := range all {
		all[i] = uint32(i)
	}
	values, err := coder.column(c, all)
	if c.work.Fail(err); c.work.Err() != nil {
		return nil
	}
	col, err := c.open(values)
	indices, indicesErr := c.open((*gpu.Array)(codes))
	if c.work.Fail(cmp.Or(err, indicesErr)); c.work.Err() != nil {
		return nil
	}
	c.resident(col)
	return c.deviceIndicesOf(indices, len(all)).pick(c, col.device)
}
