package dispatch

import (
	"math"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// joinedPerTaken is the most rows that are worth copying, for each that is taken, so as
// not to look for its chunk. It also bounds the memory of the copy.
const joinedPerTaken = 4

func (cpu) take(c *call, cols []*column, rows int, indices *column) ([]data.Column, error) {
	for _, col := range cols {
		if len(col.Chunks) > 1 && indices.Rows >= rows/joinedPerTaken {
			if err := c.join(col); err != nil {
				return nil, err
			}
		}
	}
	return c.pickAll(cols, picker{rows: indices.Rows, indices: indices}, rows)
}

// runTake fills the outputs. With no columns it still checks the indices.
func (c *call) runTake(cols []*column, outputs []output, rows int, indices *column) error {
	j := takeJob{cols: cols, outputs: outputs, indices: indices, rows: rows, reach: rows, kind: kernels.Uint64}
	if indices.Width <= 4 {
		// Kernels read indices as unsigned, which makes the negative ones 2^31 or more.
		if j.kind = kernels.Uint32; indices.kind.IsSigned() {
			j.reach = int(min(int64(rows), math.MaxInt32+1))
		}
	}
	for _, col := range cols {
		if len(col.Chunks) > 1 && col.Layout != data.LayoutOther && col.locator.starts == nil {
			col.locator = newLocator(col)
		}
	}
	const cacheLine = 64
	lanes := max(len(cols), 1)
	return runTasks(c, j, taskCount(indices.Rows)*lanes, trafficOf(indices.Rows, cacheLine*lanes))
}

type takeJob struct {
	cols    []*column
	outputs []output
	indices *column
	rows    int          // in each column
	reach   int          // the rows that an index can name
	kind    kernels.Kind // of the indices that kernels get
}

func (j takeJob) run(c *call, task int) error {
	var col *column
	out := &output{}
	if each := taskCount(j.indices.Rows); len(j.cols) > 0 { // one column after another, so that each stays in cache
		i := task / each
		if task %= each; j.cols[i].Layout != data.LayoutOther {
			col, out = j.cols[i], &j.outputs[i]
		}
	}
	start, end := taskRange(task, j.indices.Rows)
	taskValid := c.validity(j.indices, start, end)
	for p := c.pieces(start, end, staged, j.indices, nil); p.next(); {
		valid, rows := bitRange(taskValid, p.start-start, p.end-start), p.end-p.start
		indices := j.unsigned(c, p.start, p.end, valid)
		var done int
		switch {
		case j.rows == 0:
			done = takeNothing(col, out, indices, valid, j.kind, p.start, p.end)
		case col == nil:
			done = j.inRange(c, indices)
		default:
			done = j.gather(c, col, out, indices, p.start, p.end)
		}
		if done < rows {
			return indexFault(p.start+done, j.indices.numberAt(p.start+done), j.rows)
		}
		if dst := bitRange(out.valid, p.start, p.end); dst != nil && valid != nil {
			if col.Nullable {
				bitmaps.and.pick(c)(dst, dst, valid)
			} else {
				copy(dst, valid)
			}
		}
	}
	return nil
}

// unsigned returns a piece of the indices as j.kind, with row 0 for the nulls.
func (j takeJob) unsigned(c *call, start, end int, valid []byte) []byte {
	indices, rows := c.values(j.indices, start, end), end-start
	if valid != nil {
		indices = c.withoutNulls(indices, valid, rows, j.indices.Width, 0)
	}
	if j.indices.Width < 4 {
		wide := c.scratch(4 * rows)
		byKind[j.indices.kind].cast[kernels.Int32][0].pick(c)(wide, indices, rows)
		return wide
	}
	return indices
}

// inRange returns the number of indices before the first that is out of range.
func (j takeJob) inRange(c *call, indices []byte) int {
	k, rows := &byKind[j.kind], len(indices)/j.kind.Size()
	if k.number(k.max.pick(c)(0, indices, nil)).integer.Lo < uint64(j.reach) {
		return rows
	}
	row := 0
	for loadNumber(j.kind, indices, row).integer.Lo < uint64(j.reach) {
		row++
	}
	return row
}

// takeNothing takes from an empty column, which only null indices can do.
func takeNothing(col *column, out *output, indices, valid []byte, kind kernels.Kind, start, end int) int {
	if row := byKind[kind].firstNumber(indices, valid); row >= 0 {
		return row
	}
	if out.isBitmap {
		clear(bitRange(out.values, start, end))
	} else if col != nil {
		clear(out.values[start*col.Width : end*col.Width])
	}
	return end - start
}

// gather is a checked kernel that writes rows [start, end) of out.
func (j takeJob) gather(c *call, col *column, out *output, indices []byte, start, end int) int {
	rows, slot := end-start, indexSlot(j.kind.Size())
	ch, k := &col.Chunks[0], kernelsOfWidth(col.Width)
	dst := out.values[start*col.Width : end*col.Width]

	var done int
	if len(col.Chunks) == 1 && k != nil {
		done = k.take[slot].pick(c)(dst, ch.Values[:j.reach*col.Width], indices)
	} else {
		done = j.inRange(c, indices)
	}
	switch {
	case done < rows:
		return done
	case len(col.Chunks) > 1:
		c.gatherChunks(col, out, indices, j.kind, start, end)
		return rows
	case col.Layout == data.LayoutBits:
		bitmaps.take[slot].pick(c)(bitRange(out.values, start, end), ch.Bits.Bytes, ch.Bits.Offset, indices)
	case k != nil || col.Width == 0:
	case j.kind == kernels.Uint32:
		kernels.TakeBytes(dst, ch.Values, view.As[uint32](indices), col.Width)
	default:
		kernels.TakeBytes(dst, ch.Values, view.As[uint64](indices), col.Width)
	}
	if col.Nullable {
		bitmaps.take[slot].pick(c)(bitRange(out.valid, start, end), ch.Valid.Bytes, ch.Valid.Offset, indices)
	}
	return rows
}
