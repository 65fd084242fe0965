package dispatch

import (
	"math/bits"
	"slices"
)

// A partial is one task's share of an aggregate.
type partial struct {
	number
	found bool
}

func (c *call) partialsFor(rows int) []partial {
	tasks := taskCount(rows)
	c.partials = slices.Grow(c.partials[:0], tasks)[:tasks]
	return c.partials
}

func (cpu) countValid(c *call, col *column) (int, error) {
	count := col.Rows
	for i := range col.Chunks {
		if ch := &col.Chunks[i]; ch.Nulls >= 0 {
			count -= ch.Nulls
		} else if !ch.Valid.Absent() {
			count -= ch.Rows - c.countBits(ch.Valid, ch.Rows)
		}
	}
	return count, nil
}

func (cpu) sum(c *call, col *column) (total number, err error) {
	partials := c.partialsFor(col.Rows)
	if err := runRows(c, sumJob{col, partials}, col.Rows, col.Width); err != nil {
		return total, err
	}
	if col.class == classNumber && col.kind.IsFloat() {
		return floatNumber(sumPairwise(partials)), nil
	}
	for _, p := range partials {
		total.integer = total.integer.Add(p.integer)
	}
	return total, nil
}

type sumJob struct {
	col      *column
	partials []partial
}

func (j sumJob) run(c *call, task int) error {
	start, end := taskRange(task, j.col.Rows)
	j.partials[task].number = c.sumOf(j.col, start, end)
	return nil
}

// sumOf adds rows [start, end), at most a task.
func (c *call) sumOf(col *column, start, end int) (total number) {
	valid := c.validity(col, start, end)
	switch {
	case col.class == classBoolean:
		trues := c.both(c.bits(col, start, end), valid)
		total = intNumber(int64(c.countBits(Bitmap{Bytes: trues}, end-start)))
	case col.kind.IsFloat():
		total = floatNumber(c.sumFloats(col, start, end, valid))
	default:
		sum := byKind[col.kind].sumInts.pick(c)
		for p := c.pieces(start, end, inPlace, col, nil); p.next(); {
			total.integer = total.integer.Add(sum(c.values(col, p.start, p.end), bitRange(valid, p.start-start, p.end-start)))
		}
	}
	return total
}

// A float sum is a fixed tree over the logical rows, so its bits do not depend on
// chunks, offsets, threads or the CPU: each leaf of leafRows rows is summed in 32
// lanes, and the leaves are summed pairwise. A task is a whole subtree.
const (
	taskLeavesLog2 = 5
	leafRows       = taskRows >> taskLeavesLog2
)

func (c *call) sumFloats(col *column, start, end int, valid []byte) float64 {
	sum := byKind[col.kind].sumFloats.pick(c)
	var pending [taskLeavesLog2 + 1]float64 // a subtree of 1<<i leaves, if bit i of leaves is set
	leaves := uint(0)
	for p := c.pieces(start, end, leafRows, col, nil); p.next(); {
		sum(&c.lanes, c.values(col, p.start, p.end), bitRange(valid, p.start-start, p.end-start))
		if p.end%leafRows == 0 || p.end == end {
			subtree, height := c.lanes.Drain(), bits.TrailingZeros(^leaves)
			for _, sibling := range pending[:height] {
				subtree += sibling
			}
			pending[height] = subtree
			leaves++
		}
	}
	total := 0.0
	for ; leaves != 0; leaves &= leaves - 1 {
		total += pending[bits.TrailingZeros(leaves)]
	}
	return total
}

func sumPairwise(partials []partial) float64 {
	switch len(partials) {
	case 0:
		return 0
	case 1:
		return partials[0].float
	}
	half := 1 << (bits.Len(uint(len(partials)-1)) - 1)
	return sumPairwise(partials[:half]) + sumPairwise(partials[half:])
}

func (cpu) extreme(c *call, col *column, greatest bool) (best number, found bool, err error) {
	partials := c.partialsFor(col.Rows)
	if err := runRows(c, extremeJob{col, partials, greatest}, col.Rows, col.Width); err != nil {
		return best, false, err
	}
	for _, p := range partials {
		if p.found && (!found || p.compare(best) > 0 == greatest) {
			best, found = p.number, true
		}
	}
	return best, found, nil
}

type extremeJob struct {
	col      *column
	partials []partial
	greatest bool
}

func (j extremeJob) run(c *call, task int) error {
	start, end := taskRange(task, j.col.Rows)
	j.partials[task] = c.extremeOf(j.col, start, end, j.greatest)
	return nil
}

// extremeOf takes rows [start, end), at most a task.
func (c *call) extremeOf(col *column, start, end int, greatest bool) partial {
	k := &byKind[col.kind]
	taskValid := c.validity(col, start, end)
	var best cell
	found := false
	for p := c.pieces(start, end, inPlace, col, nil); p.next(); {
		values, valid := c.values(col, p.start, p.end), bitRange(taskValid, p.start-start, p.end-start)
		if !found {
			// Starting from a real value means that no stand-in can leak into the result.
			row := k.firstNumber(values, valid)
			if found = row >= 0; !found {
				continue
			}
			best = k.load(values, row)
		}
		best = k.extreme(greatest).pick(c)(best, values, valid)
	}
	return partial{k.number(best), found}
}
