package cuda

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
)

// A table is the groups of an aggregate with keys. It stays on the device between batches; gpu/cuda/groups.cuh describes it.
//
// Rows go in pieces, each as long as the table should have room for if new groups keep coming at the rate of the last.
// So few groups take up to three launches, and many a launch or two for each doubling, with no row read twice.
type table struct {
	*layout
	records       kept
	slots, groups int
	seed          uint64           // so that no input is slow in every run
	encoders      []*group.Encoder // for each key that isEncoded

	rate      float64 // new groups for each row
	firstsEnd int64   // no group's first row is this late
}

const (
	leastPiece = 4096
	mostSlots  = 2 * program.MaxGroups
)

func newTable(l *layout, keys []*program.Node, lookedUp lookedUp) *table {
	t := &table{layout: l, seed: rand.Uint64(), encoders: make([]*group.Encoder, len(keys)), rate: 1}
	for i, n := range keys {
		if lookedUp.isEncoded(n) {
			t.encoders[i] = group.NewEncoder(n.Type)
		}
	}
	return t
}

// add takes the rows of a pass that a bitmap has.
func (t *table) add(p *pass, rows device.Bits) {
	for start := 0; start < p.inputs.Rows && p.Work.Err() == nil; {
		piece, own := p.slice(start, start+t.makeRoom(p.Context, p.inputs.Rows-start)), rows
		if own != (device.Bits{}) {
			own.Offset += start
		}
		start += piece.inputs.Rows
		postponed := t.addPiece(piece, own)
		if p.worker.CheckMemory != nil {
			p.Work.Fail(p.worker.CheckMemory())
		}
		if postponed != (device.Bits{}) {
			t.rate = 1
			t.resize(p.Context, 2*int64(t.slots))
			t.add(piece, postponed)
		}
	}
}

// makeRoom returns how many of some rows to take next. It keeps the table at most half full.
func (t *table) makeRoom(c *exec.Context, rows int) int {
	expected := t.rate * float64(rows)
	if needed := int(min(expected, max(leastPiece/2, float64(t.groups/4)))); t.slots == 0 || t.slots/2-t.groups < needed {
		growth := int64(2)
		if t.rate > 0.5 && expected > 3*float64(t.groups) {
			growth = 4
		}
		t.resize(c, max(growth*int64(t.slots), 2*int64(t.groups+max(needed, leastPiece))))
	}
	if room := float64(t.slots/2 - t.groups); expected > max(room, 0) {
		return min(max(int(room/t.rate)&^(leastPiece-1), leastPiece), rows)
	}
	return rows
}

func (t *table) resize(c *exec.Context, wanted int64) {
	slots := int(min(wanted, mostSlots, math.MaxInt))
	if slots == t.slots {
		return
	}
	larger := c.Work.Filled(c.Work.Size(slots, 8*t.stride), 0)
	c.Work.Launch("group", "group_move", device.ForEach(t.slots), larger, slots, t.records.at(), t.slots, t.stride, t.keyWords, t.seed)
	t.records.replace(c, larger)
	t.slots = slots
}

// sharedWords leaves room for several blocks in each multiprocessor.
const sharedWords = 40 << 10 / 8

// A blockTable is how a block lays out its shared memory, as gpu/cuda/groups.cuh describes.
type blockTable struct {
	room, slots, copies int
	cellsStart          int
}

// blockTableFor gives each group as many copies of its cells as leave room for the known groups.
func (t *table) blockTableFor(cellWords int) blockTable {
	const slotsPerGroup, spareSlots = 3, 32
	b := blockTable{copies: 64}
	for b.copies > 1 && (b.room < t.groups+2 || t.groups == 0) {
		b.copies /= 2
		b.room = (sharedWords - 1 - spareSlots*(t.keyWords+1)) / (1 + slotsPerGroup*(t.keyWords+1) + b.copies*cellWords)
	}
	b.slots = slotsPerGroup*b.room + spareSlots
	b.cellsStart = 1 + b.room + b.slots*(t.keyWords+1)
	return b
}

// addPiece returns the rows that found no room, if any did. That is rare: new groups must come far faster than they have.
func (t *table) addPiece(p *pass, rows device.Bits) (postponed device.Bits) {
	progress, marks, f := p.Work.Filled(16, 0), p.Work.Filled(4*device.Words(p.inputs.Rows), 0), p.fuse("groups")
	f.Keep(f.loadBit(rows))
	f.applyFilters()
	f.OneRowAtATime()
	key, additions := f.packKeys(t.keyWords, t.encoders), f.additions(t.layout)
	additions = append(additions, addition{cell: t.first, short: []ptx.Reg{f.Offset(f.Argument(^uint64(p.first)), ptx.Row, -1)}, counts: ptx.True})
	failures := f.check()

	cellWords := 0
	for _, a := range additions {
		cellWords += a.stored
	}
	own := t.blockTableFor(cellWords)
	room, copies, step, progressAt := f.SmallArgument(own.room), f.SmallArgument(own.copies), f.SmallArgument(own.room*own.copies), f.address(progress)
	f.Share(sharedWords)
	f.Apply("start_groups", f.Small(sharedWords))
	place := f.Apply(inWords("find_group", key), slices.Concat(key, []ptx.Reg{
		f.Live(), ptx.Row, f.Argument(t.seed), f.address(t.records.at()), f.SmallArgument(t.slots), f.Small(t.stride), progressAt, f.address(marks),
		room, f.SmallArgument(own.slots), copies,
	})...)
	cells := make([][]ptx.Reg, len(additions))
	for i, a := range additions {
		cells[i] = []ptx.Reg{f.SmallArgument(own.cellsStart), step, f.Small(a.offset)}
		own.cellsStart += a.stored * own.room * own.copies
		f.Apply("add_to_group_"+a.tally, slices.Concat(place, cells[i], f.lengthen(a, f.choose(a.counts, a.short, nil)))...)
	}
	f.After()
	inBlock := f.Apply("end_groups", progressAt, room)[0]
	for i, a := range additions {
		f.Apply("flush_groups_"+a.tally, append([]ptx.Reg{inBlock, copies}, cells[i]...)...)
	}
	f.run()

	told := readSizes(p.Context, []rowCheck{{failures, p.replay}}, progress, progress.Plus(8))
	added, isFull := told[0], told[1] != 0
	if added > program.MaxGroups-t.groups {
		p.Work.Fail(program.ErrTooManyGroups)
	} else if t.groups += added; added > 0 {
		t.firstsEnd = max(t.firstsEnd, p.first+int64(p.inputs.Rows))
	}
	if t.rate = min(float64(added+1)/float64(p.inputs.Rows), 1); !isFull { // never zero, since a filter may have kept no row yet
		return device.Bits{}
	}
	return device.Bits{Ptr: marks}
}

// inOrder returns the slot of each group, in order of their first rows.
func (t *table) inOrder(c *exec.Context) device.Ptr {
	firsts, slots := deviceValues(c, t.groups, 8), deviceValues(c, t.groups, 4)
	if t.groups > 0 {
		c.Work.Launch("group", "group_list", device.ForEach(t.slots), firsts, slots, c.Work.Filled(8, 0), t.records.at(), t.slots, t.stride, t.keyWords)
	}
	if t.groups < 2 {
		return slots
	}
	return sortedValues(c, firsts, slots, t.groups, bits.Len64(uint64(t.firstsEnd-1)))
}

// sortedValues returns 32-bit values in the order of their 64-bit keys, which have so many bits. It overwrites both.
func sortedValues(c *exec.Context, keys, values device.Ptr, count, keyBits int) device.Ptr {
	const digits, mostParts, leastPart = 256, 1024, 8 * device.Threads
	partLength := max((count+mostParts-1)/mostParts, leastPart)
	parts := device.Grid{Wanted: (count + partLength - 1) / partLength}
	otherKeys, otherValues, offsets := deviceValues(c, count, 8), deviceValues(c, count, 4), deviceValues(c, digits*parts.Wanted+1, 8)
	for shift := 0; shift < keyBits; shift += 8 {
		c.Work.Launch("sort", "sort_count", parts, offsets, keys, count, parts.Wanted, partLength, shift)
		scanTiles(c, offsets, device.Grid{Wanted: digits * parts.Wanted})
		c.Work.Launch("sort", "sort_scatter", parts, otherKeys, otherValues, values, offsets, keys, count, parts.Wanted, partLength, shift)
		keys, otherKeys, values, otherValues = otherKeys, keys, otherValues, values
	}
	return values
}
