package selection

import (
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// A runFinder finds the value of each row of a run-end encoded column. It reads only the runs
// near each chunk's rows, since the slices of one array all have every run of it.
type runFinder struct {
	col    *exec.Column
	Values *exec.Column   // of those runs
	bases  []int          // where each chunk's start in values
	stored []*exec.Column // the ends of each chunk's
	ends   [][]int64      // the same, once they are needed
	last   int            // the run that was found last
}

func NewRunFinder(c *exec.Context, col *exec.Column, t *arrow.RunEndEncodedType) (f runFinder, err error) {
	f.col, f.Values, f.ends = col, c.NewColumnOf(t.Encoded()), make([][]int64, len(col.Chunks))
	for i := range col.Chunks {
		ch := &col.Chunks[i]
		ends, values := ch.Child(0), ch.Child(1)
		if data.IsNil(ends) || data.IsNil(values) || !types.InfoOf(ends.DataType()).IsInteger() {
			return f, data.Malformed(col.Type, "a child is missing")
		}
		all, err := c.Reopen(ends, nil)
		if err != nil {
			return f, err
		}
		runOf := func(row int) int {
			return sort.Search(all.Rows, func(run int) bool { return all.NumberAt(run).Compare(types.IntNumber(int64(row))) > 0 })
		}
		// The run before the first is read too, to check that it ends after row 0.
		first, last := max(runOf(ch.Offset)-1, 0), runOf(ch.Offset+ch.Rows-1)
		if last < first || last == all.Rows || all.Rows > values.Len() {
			return f, f.badEnds()
		}
		stored, err := c.OpenWindow(ends, first, last+1-first)
		if err != nil {
			return f, err
		}
		f.stored, f.bases = append(f.stored, stored), append(f.bases, f.Values.Rows)
		if err := f.Values.Add(values, first, stored.Rows); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *runFinder) badEnds() error {
	return data.Malformed(f.col.Type, "the run ends are out of order, or do not cover the rows")
}

// checkedEnds returns the ends of a chunk's runs, as int64.
func (f *runFinder) checkedEnds(c *exec.Context, i int) ([]int64, error) {
	ends, _, err := RowNumbers(c, Selector{Rows: f.stored[i].Rows, Indices: f.stored[i]})
	if ch := &f.col.Chunks[i]; err == nil && (ends[0] <= 0 || ends[len(ends)-1] < int64(ch.Offset+ch.Rows) || !slices.IsSorted(ends)) {
		err = f.badEnds()
	}
	return ends, err
}

// Find returns the index in f.values of a row's value, and the rows [start, end) that share it.
func (f *runFinder) Find(c *exec.Context, row int) (index, start, end int, err error) {
	i := f.col.ChunkAt(row)
	ch := &f.col.Chunks[i]
	if f.ends[i] == nil {
		if f.ends[i], err = f.checkedEnds(c, i); err != nil {
			return 0, 0, 0, err
		}
	}
	ends, shift := f.ends[i], int64(ch.Start-ch.Offset)
	run, stored := f.last+1, int64(row)-shift
	if run >= len(ends) || stored != ends[f.last] || stored == ends[run] { // not the start of the next run
		run = 0
		for size := len(ends); size > 1; size -= size / 2 { // no branch depends on the row
			run += size / 2 & int((ends[run+size/2-1]-1-stored)>>63)
		}
	}
	f.last = run
	if start = ch.Start; run > 0 {
		start = int(max(ends[run-1]+shift, int64(start)))
	}
	return f.bases[i] + run, start, int(min(ends[run]+shift, int64(ch.End()))), nil
}

// A runList collects the runs of a result.
type runList struct {
	ends, indices []int64 // an index of -1 is null
}

func (l *runList) add(index, rows int) {
	last := len(l.ends) - 1
	switch {
	case rows == 0:
	case last < 0:
		l.ends, l.indices = append(l.ends, int64(rows)), append(l.indices, int64(index))
	case l.indices[last] == int64(index):
		l.ends[last] += int64(rows)
	default:
		l.ends, l.indices = append(l.ends, l.ends[last]+int64(rows)), append(l.indices, int64(index))
	}
}

// gatherRuns joins neighbouring rows that come from one run.
func gatherRuns(c *exec.Context, col *exec.Column, t *arrow.RunEndEncodedType, p Selector) (arrow.ArrayData, error) {
	if endKind := types.InfoOf(t.RunEnds()).Kind; uint64(p.Rows)>>endKind.MagnitudeBits() != 0 {
		return nil, fmt.Errorf("%w: %d rows overflow the run ends of %s", arrow.ErrInvalid, p.Rows, t)
	}
	f, err := NewRunFinder(c, col, t)
	if err != nil {
		return nil, err
	}
	var runs runList
	if p.Indices == nil && !p.AddsNulls() {
		for row := 0; row < col.Rows; {
			index, _, end, err := f.Find(c, row)
			if err != nil {
				return nil, err
			}
			runs.add(index, c.CountBits(p.Mask.Bits.Skip(row), end-row))
			row = end
		}
	} else if runs, err = f.runsOf(c, p); err != nil {
		return nil, err
	}

	indices := c.TemporaryOutput(len(runs.indices), 0, p.AddsNulls())
	indices.Values = view.Bytes(runs.indices)
	for i := 0; indices.Valid != nil && i < indices.Rows; i++ {
		bitutil.SetBitTo(indices.Valid, i, runs.indices[i] >= 0)
	}
	values, err := TakeRows(c, f.Values, c.AsColumn(&indices, arrow.PrimitiveTypes.Int64))
	if err != nil {
		return nil, err
	}
	ends, err := c.Narrowed(&exec.Output{Rows: len(runs.ends), Values: view.Bytes(runs.ends)}, t.RunEnds())
	if err != nil {
		return nil, err
	}
	return c.Assemble(&exec.Output{Rows: p.Rows}, col.Type, []arrow.ArrayData{c.Assemble(ends, t.RunEnds(), nil), values}), nil
}

func (f *runFinder) runsOf(c *exec.Context, p Selector) (runs runList, err error) {
	rows, numbers, err := RowNumbers(c, p)
	if err != nil {
		return runs, err
	}
	runs = runList{view.As[int64](c.Temporary(8 * p.Rows))[:0], view.As[int64](c.Temporary(8 * p.Rows))[:0]}
	var index, start, end int
	for i, row := range rows {
		if !numbers.IsValid(i) {
			runs.add(-1, 1)
			continue
		}
		if int(row) < start || int(row) >= end {
			if index, start, end, err = f.Find(c, int(row)); err != nil {
				return runs, err
			}
		}
		runs.add(index, 1)
	}
	return runs, nil
}
