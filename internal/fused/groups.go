package fused

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// fewGroups is the number up to which a vector pass under each group's mask beats
// one scalar pass that indexes the accumulators.
const fewGroups = 12

// grouping is the state of a worker that aggregates.
type grouping struct {
	keys       []*key
	firsts     []int64 // the first row of each group
	aggregates []*aggregate

	groupRoom []uint32
	maskRoom  []byte
}

// An aggregate is an accumulator, and what it reads.
type aggregate struct {
	function.Accumulator
	*call
	columns, windows []*exec.Column
}

func (w *Worker) prepareGroups() {
	for i, n := range w.program.Keys {
		w.keys = append(w.keys, w.newKey(n, i == 0))
	}
	for _, n := range w.program.Accumulators {
		a := &aggregate{call: w.newCall(n)}
		for _, v := range w.operandsOf(a.call) {
			a.columns, a.windows = append(a.columns, &v.Column), append(a.windows, &w.spareVector().Column)
		}
		w.aggregates = append(w.aggregates, a)
	}
	if len(w.keys) > 0 {
		w.groupRoom, w.maskRoom = view.As[uint32](w.c.Temporary(4*exec.VectorRows)), w.c.Temporary(fewGroups*exec.VectorRows/8)
	}
}

// startGroups readies a run that has no groups yet, or the only one.
func (w *Worker) startGroups() {
	for _, k := range w.keys {
		k.start(w.c.Ctx.Done())
	}
	for _, a := range w.aggregates {
		a.Accumulator = a.Accumulation.New(&a.Bound)
	}
	if w.program.Aggregates && len(w.keys) == 0 {
		w.grow(1)
	}
}

func (g *grouping) grow(groups int) {
	g.firsts = pool.Grown(g.firsts, groups)
	for _, a := range g.aggregates {
		a.Grow(groups)
	}
}

func (g *grouping) freeGroups() {
	pool.Recycle(g.firsts)
	g.firsts = nil
	for _, k := range g.keys {
		k.free()
	}
	for _, a := range g.aggregates {
		a.Close()
		a.Accumulator = nil
	}
}

// Bytes returns the memory that the worker's groups take.
func (g *grouping) Bytes() int64 {
	bytes := 8 * int64(cap(g.firsts))
	for _, k := range g.keys {
		bytes += k.encoder.Values.Bytes() + k.pairs.Bytes()
	}
	for _, a := range g.aggregates {
		bytes += a.Bytes()
	}
	return bytes
}

// Accumulate adds the rows of a morsel that pass the filters to the worker's groups.
// A worker takes its morsels in order.
func (w *Worker) Accumulate(m program.Morsel) error {
	if err := w.open(m); err != nil {
		return err
	}
	return w.eachSpan(func() error {
		if err := w.applyFilters(); err != nil || w.survivors == 0 {
			return err
		}
		if len(w.keys) > 0 {
			return w.accumulateGroups()
		}
		return w.eachAggregate(func(a *aggregate) error { return w.update(a, 0, a.columns, w.rows, w.live, w.survivors) })
	})
}

func (w *Worker) eachAggregate(update func(*aggregate) error) error {
	for _, a := range w.aggregates {
		w.c.Used = 0
		if err := w.eval(a.operands...); err != nil {
			return err
		}
		if err := update(a); err != nil {
			return w.wrap(a.node, err, w.inputRow)
		}
	}
	return nil
}

// update adds the count rows that mask has, or all if it is nil, to one group.
func (w *Worker) update(a *aggregate, group uint32, columns []*exec.Column, rows int, mask []byte, count int) error {
	w.c.Used = 0
	return a.Update(w.c, function.NewInput(w.c, columns, rows, mask, count), group)
}

func (w *Worker) accumulateGroups() error {
	w.compact()
	groups, err := w.findGroups()
	if err != nil {
		return err
	}
	if len(w.firsts) <= fewGroups {
		return w.updateByMasks(groups)
	}
	if lasts := w.runsOf(groups); lasts != nil {
		return w.eachAggregate(func(a *aggregate) error { return w.updateByRuns(a, groups, lasts) })
	}
	return w.eachAggregate(func(a *aggregate) error {
		return a.UpdateGroups(w.c, function.NewInput(w.c, a.columns, w.rows, nil, w.rows), groups)
	})
}

func (w *Worker) updateByMasks(groups []uint32) error {
	var counts [fewGroups]int
	maskOf := func(group int) []byte { return w.maskRoom[group*exec.VectorRows/8:][:kernels.BitmapBytes(w.rows)] }
	w.c.Used = 0
	narrow := w.c.Scratch(w.rows)
	isa.ByKind[kernels.Uint32].Cast[kernels.Uint8][0].For(w.c.ISA)(narrow, view.Bytes(groups), w.rows)
	for group := range w.firsts {
		w.c.CompareValues(maskOf(group), types.Equal, kernels.Uint8, narrow, w.c.Repeated(types.ScalarBits(group), 1), w.rows)
		counts[group] = w.c.CountBits(exec.Bitmap{Bytes: maskOf(group)}, w.rows)
	}
	return w.eachAggregate(func(a *aggregate) (err error) {
		for group := 0; group < len(w.firsts) && err == nil; group++ {
			if counts[group] > 0 {
				err = w.update(a, uint32(group), a.columns, w.rows, maskOf(group), counts[group])
			}
		}
		return err
	})
}

// updateByRuns is for rows whose group changes only after the given ones.
func (w *Worker) updateByRuns(a *aggregate, groups, lasts []uint32) (err error) {
	for i, start := 0, 0; i < len(lasts) && err == nil; i++ {
		end := int(lasts[i]) + 1
		for j, col := range a.columns {
			a.windows[j].Window(col, start, end)
		}
		err, start = w.update(a, groups[start], a.windows, end-start, nil, end-start), end
	}
	return err
}

// longRun is the mean length from which vector passes over each run of one group beat a
// scalar pass, in which each row would wait for the one before.
const longRun = 48

// runsOf returns the last row of each run of one group, if the runs are long.
func (w *Worker) runsOf(groups []uint32) []uint32 {
	last := len(groups) - 1
	if last < longRun || groups[0] != groups[1] && groups[last-1] != groups[last] {
		return nil
	}
	w.c.Used = 0
	changes := w.c.Scratch(kernels.BitmapBytes(last))
	w.c.CompareValues(changes, types.NotEqual, kernels.Uint32, view.Bytes(groups[:last]), view.Bytes(groups[1:]), last)
	if w.c.CountBits(exec.Bitmap{Bytes: changes}, last) >= last/longRun {
		return nil
	}
	return append(append(view.As[uint32](w.maskRoom)[:0], w.c.SetRows(changes, last)...), uint32(last))
}

// findGroups returns each row's group, and makes room for the new ones.
func (w *Worker) findGroups() (groups []uint32, err error) {
	groups = zeros[:]
	for _, k := range w.keys {
		w.c.Used = 0
		if err := w.eval(k.codes); err != nil {
			return nil, err
		}
		codes := view.As[uint32](k.codes.Chunks[0].Values)
		if !k.isPairs {
			groups = codes
			continue
		}
		pairs := view.As[uint64](w.c.Scratch(8 * w.rows))
		group.Pair(pairs, groups, codes)
		groups = w.groupRoom[:w.rows]
		k.pairs.Find(groups, pairs)
	}
	known, count := len(w.firsts), w.keys[len(w.keys)-1].groups()
	if count > program.MaxGroups {
		return nil, program.ErrTooManyGroups
	}
	if count > known {
		w.grow(count)
		for row := len(groups) - 1; row >= 0; row-- {
			if int(groups[row]) >= known {
				w.firsts[groups[row]] = w.firstRow + int64(w.inputRow(row))
			}
		}
	}
	return groups, nil
}

// Merge adds the groups of another worker of the same program.
func (w *Worker) Merge(other *Worker) error {
	groups := []uint32{0}
	for i, k := range w.keys {
		if groups = k.merge(other.keys[i], groups); w.c.Ctx.Err() != nil {
			return w.c.Ctx.Err()
		}
	}
	if known := len(w.firsts); len(w.keys) > 0 {
		if w.grow(w.keys[len(w.keys)-1].groups()); len(w.firsts) > program.MaxGroups {
			return program.ErrTooManyGroups
		}
		for i, group := range groups {
			if int(group) >= known || other.firsts[i] < w.firsts[group] {
				w.firsts[group] = other.firsts[i]
			}
		}
	}
	for i, a := range w.aggregates {
		if err := a.Merge(w.c, other.aggregates[i].Accumulator, groups); err != nil {
			return w.wrap(a.node, err, nil)
		}
	}
	return nil
}

// Finish returns the keys and results, with groups in order of their first rows.
// The caller releases them.
func (w *Worker) Finish() (program.Batch, error) {
	order, keys := group.OrderUntil(w.c.Ctx.Done(), w.firsts), len(w.keys)
	if err := w.c.Ctx.Err(); err != nil {
		return program.Batch{}, err
	}
	codes, groups := make([][]uint32, keys), order
	for i, k := range slices.Backward(w.keys) {
		if codes[i] = groups; k.isPairs {
			groups, codes[i] = k.pairs.Unpair(groups)
		}
	}
	finish := func(c *exec.Context, i int) (arrow.ArrayData, error) {
		if i < keys {
			return w.keys[i].column(c, codes[i])
		}
		r := w.program.Results[i-keys]
		result, err := w.aggregates[r.Accumulator].Finish(c, r.Output, order)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		}
		return result, nil
	}
	c, columns := exec.New(w.c.Settings), make([]data.Column, keys+len(w.program.Results))
	defer c.End()
	c.Threads = w.threads
	err := exec.RunJob(c, exec.FuncJob(func(i int) (err error) {
		columns[i], err = exec.Retained(w.c.Settings, func(c *exec.Context) (arrow.ArrayData, error) { return finish(c, i) })
		return err
	}), len(columns), exec.TrafficOf(len(order), exec.SlowRowBytes*len(columns)))
	finished := program.Batch{Columns: slices.DeleteFunc(columns, func(col data.Column) bool { return col == nil }), Rows: len(order)}
	if err != nil {
		finished.Release()
		return program.Batch{}, err
	}
	return finished, nil
}
