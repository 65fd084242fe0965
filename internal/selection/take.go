package selection

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

func IndexError(row int, index types.Number, rows int) error {
	return &types.RowError{Sentinel: arrow.ErrIndex, Row: row, Text: fmt.Sprintf("index %s is out of range for %d rows", index, rows)}
}

// copiedPerTaken is the most rows that are worth copying, for each that is taken, so as
// not to look for its chunk. It also bounds the memory of the copy.
const copiedPerTaken = 4

func Take(c *exec.Context, cols []*exec.Column, rows int, indices *exec.Column) ([]data.Column, error) {
	for _, col := range cols {
		if len(col.Chunks) > 1 && indices.Rows >= rows/copiedPerTaken {
			if err := concatenateInPlace(c, col); err != nil {
				return nil, err
			}
		}
	}
	return gatherAll(c, cols, Selector{Rows: indices.Rows, Indices: indices}, rows)
}

// RunTake fills the outputs. With no columns it still checks the indices.
func RunTake(c *exec.Context, cols []*exec.Column, outputs []exec.Output, rows int, indices *exec.Column) error {
	j := takeJob{cols: cols, outputs: outputs, indices: indices, rows: rows, reach: rows, kind: kernels.Uint64}
	if indices.Width <= 4 {
		// Kernels read indices as unsigned, which makes the negative ones 2^31 or more.
		if j.kind = kernels.Uint32; indices.Kind.IsSigned() {
			j.reach = int(min(int64(rows), math.MaxInt32+1))
		}
	}
	for _, col := range cols {
		if len(col.Chunks) > 1 && col.Layout != data.LayoutOther && col.Locator.Starts == nil {
			col.Locator = exec.NewLocator(col)
		}
	}
	const cacheLine = 64
	lanes := max(len(cols), 1)
	return exec.RunJob(c, j, exec.MorselCount(indices.Rows)*lanes, exec.TrafficOf(indices.Rows, cacheLine*lanes))
}

type takeJob struct {
	cols    []*exec.Column
	outputs []exec.Output
	indices *exec.Column
	rows    int          // in each column
	reach   int          // the rows that an index can name
	kind    kernels.Kind // of the indices that kernels get
}

func (j takeJob) Run(c *exec.Context, morsel int) error {
	var col *exec.Column
	out := &exec.Output{}
	if each := exec.MorselCount(j.indices.Rows); len(j.cols) > 0 { // one column after another, so that each stays in cache
		i := morsel / each
		if morsel %= each; j.cols[i].Layout != data.LayoutOther {
			col, out = j.cols[i], &j.outputs[i]
		}
	}
	start, end := exec.MorselRange(morsel, j.indices.Rows)
	morselValid := c.Validity(j.indices, start, end)
	for p := c.Spans(start, end, exec.Staged, j.indices, nil); p.Next(); {
		valid, rows := exec.BitRange(morselValid, p.Start-start, p.End-start), p.End-p.Start
		indices := j.unsigned(c, p.Start, p.End, valid)
		var done int
		switch {
		case j.rows == 0:
			done = takeNothing(col, out, indices, valid, j.kind, p.Start, p.End)
		case col == nil:
			done = j.inRange(c, indices)
		default:
			done = j.gather(c, col, out, indices, p.Start, p.End)
		}
		if done < rows {
			return IndexError(p.Start+done, j.indices.NumberAt(p.Start+done), j.rows)
		}
		if dst := exec.BitRange(out.Valid, p.Start, p.End); dst != nil && valid != nil {
			if col.Nullable {
				isa.Bitmaps.And.For(c.ISA)(dst, dst, valid)
			} else {
				copy(dst, valid)
			}
		}
	}
	return nil
}

// unsigned returns a span of the indices as j.kind, with row 0 for the nulls.
func (j takeJob) unsigned(c *exec.Context, start, end int, valid []byte) []byte {
	indices, rows := c.Values(j.indices, start, end), end-start
	if valid != nil {
		indices = c.WithoutNulls(indices, valid, rows, j.indices.Width, 0)
	}
	if j.indices.Width < 4 {
		wide := c.Scratch(4 * rows)
		isa.ByKind[j.indices.Kind].Cast[kernels.Int32][0].For(c.ISA)(wide, indices, rows)
		return wide
	}
	return indices
}

// inRange returns the number of indices before the first that is out of range.
func (j takeJob) inRange(c *exec.Context, indices []byte) int {
	k, rows := &isa.ByKind[j.kind], len(indices)/j.kind.Size()
	if types.NumberOf(j.kind, k.Max.For(c.ISA)(0, indices, nil)).Integer.Lo < uint64(j.reach) {
		return rows
	}
	row := 0
	for types.LoadNumber(j.kind, indices, row).Integer.Lo < uint64(j.reach) {
		row++
	}
	return row
}

// takeNothing takes from an empty column, which only null indices can do.
func takeNothing(col *exec.Column, out *exec.Output, indices, valid []byte, kind kernels.Kind, start, end int) int {
	if row := isa.ByKind[kind].FirstNumber(indices, valid); row >= 0 {
		return row
	}
	if out.IsBitmap {
		clear(exec.BitRange(out.Values, start, end))
	} else if col != nil {
		clear(out.Values[start*col.Width : end*col.Width])
	}
	return end - start
}

// gather is a checked kernel that writes rows [start, end) of out.
func (j takeJob) gather(c *exec.Context, col *exec.Column, out *exec.Output, indices []byte, start, end int) int {
	rows, slot := end-start, isa.IndexSlot(j.kind.Size())
	ch, k := &col.Chunks[0], isa.OfWidth(col.Width)
	dst := out.Values[start*col.Width : end*col.Width]

	var done int
	if len(col.Chunks) == 1 && k != nil {
		done = k.Take[slot].For(c.ISA)(dst, ch.Values[:j.reach*col.Width], indices)
	} else {
		done = j.inRange(c, indices)
	}
	switch {
	case done < rows:
		return done
	case len(col.Chunks) > 1:
		gatherChunks(c, col, out, indices, j.kind, start, end)
		return rows
	case col.Layout == data.LayoutBits:
		isa.Bitmaps.Take[slot].For(c.ISA)(exec.BitRange(out.Values, start, end), ch.Bits.Bytes, ch.Bits.Offset, indices)
	case k != nil || col.Width == 0:
	case j.kind == kernels.Uint32:
		kernels.TakeBytes(dst, ch.Values, view.As[uint32](indices), col.Width)
	default:
		kernels.TakeBytes(dst, ch.Values, view.As[uint64](indices), col.Width)
	}
	if col.Nullable {
		isa.Bitmaps.Take[slot].For(c.ISA)(exec.BitRange(out.Valid, start, end), ch.Valid.Bytes, ch.Valid.Offset, indices)
	}
	return rows
}
