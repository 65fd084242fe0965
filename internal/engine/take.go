package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/view"
)

// Take keeps the rows at some indices. If those are dense, or its input costs nothing to hold, it holds the input.
// Otherwise it keeps the wanted rows as they pass, and at the end puts them in the order of the indices.
type Take struct {
	Indices volley.Column

	step    *StepRun
	schema  *arrow.Schema
	owned   []data.Data
	held    []arrow.RecordBatch
	onGPU   *gpu.Batch
	lastRow int64

	inPassing bool
	wanted    []int64  // the indices that are not null
	places    []int    // the row of each
	order     []uint32 // of wanted, ascending
	done      int      // of order
}

// heldPerTaken is the most rows of its input that a take holds for each index.
const heldPerTaken = 4

func (t *Take) Plan(s *Step) Traits {
	return Traits{Lines: []string{fmt.Sprintf("take %d rows", t.Indices.Len())}, Needs: s.Gives}
}

func (*Take) FitToGPU(_ *Step, isOneBatch bool) (string, *Step) {
	if isOneBatch {
		return "", nil
	}
	return "a take from several batches", nil
}

func (t *Take) Start(s *StepRun) (Stage, error) {
	t = &Take{Indices: t.Indices, step: s, schema: arrow.NewSchema(s.Carried(), nil), lastRow: math.MaxInt64}
	if s.OnGPU {
		return t, t.startOnGPU()
	}
	return t, t.startOnCPU()
}

func (t *Take) startOnGPU() error {
	if t.step.readsMemory() {
		return nil // no row can fail, so all may come
	}
	greatest, err := volley.Max(t.step.onCPU(), t.Indices)
	if err != nil {
		return err
	}
	if t.lastRow, _ = rowOf(greatest); !greatest.IsValid() { // Finish reports an index that is no row
		t.lastRow = -1
	}
	return nil
}

func (t *Take) startOnCPU() error {
	if err := t.downloadIndices(); err != nil {
		return err
	}
	greatest, err := volley.Max(t.step.onCPU(), t.Indices)
	if err != nil {
		return err
	}
	last, isRow := rowOf(greatest)
	if t.lastRow = last; isRow && (last/heldPerTaken <= int64(t.Indices.Len()) || t.step.readsMemory()) {
		return nil
	}
	if t.wanted, t.places, err = t.validIndices(); len(t.wanted) == 0 {
		t.lastRow = -1
	}
	t.inPassing, t.order = true, group.Order(t.wanted)
	return err
}

// rowOf gives the greatest int64 for an index past it, and zero for one that is negative or null.
func rowOf(index fmt.Stringer) (row int64, isRow bool) {
	parsed, err := strconv.ParseUint(index.String(), 10, 63)
	return int64(parsed), err == nil
}

func (t *Take) downloadIndices() (err error) {
	if resident, ok := t.Indices.(*gpu.Array); ok {
		if t.Indices, err = resident.Download(t.step.ctx); err == nil {
			t.owned = append(t.owned, t.Indices)
		}
	}
	return err
}

func (t *Take) LastRow() int64 { return t.lastRow }
func (t *Take) Bytes() int64   { return 0 } // its indices bound what it holds

func (t *Take) Close() {
	data.ReleaseAll(&t.held)
	data.ReleaseAll(&t.owned)
}

func (t *Take) Consume(m Morsel) (err error) {
	switch {
	case t.onGPU != nil:
		return data.Invalid("take: on a GPU, its input is limited to %d rows", cuda.MaxRows)
	case t.step.OnGPU:
		if t.onGPU, err = gpu.NewBatch(t.schema, data.AllAs[*gpu.Array](m.Batch.Columns), m.Batch.Rows); err == nil {
			t.owned = append(t.owned, t.onGPU)
		}
		return err
	case !t.inPassing:
		t.held = append(t.held, m.Batch.Record(t.schema))
		return nil
	}
	var rows []int64
	for ; t.done < len(t.order) && t.wanted[t.order[t.done]]-m.First < int64(m.Batch.Rows); t.done++ {
		rows = append(rows, t.wanted[t.order[t.done]]-m.First)
	}
	if len(rows) == 0 {
		return nil
	}
	batch := m.Batch.Record(t.schema)
	defer batch.Release()
	taken, err := volley.Take(t.step.onCPU(), batch, int64Array(rows, nil))
	if err == nil {
		t.held = append(t.held, taken)
	}
	return err
}

func (t *Take) Finish(emit Emit) error {
	switch s := t.step; {
	case t.onGPU != nil:
		taken, err := volley.Take(s.ctx, t.onGPU, t.Indices)
		if err != nil {
			return err
		}
		defer taken.Release()
		return emitResident(gpu.Batches{taken}, AllColumns(t.schema.Fields()), emit)
	case s.OnGPU: // there were no rows, from which only null indices can take
		if err := t.downloadIndices(); err != nil {
			return err
		}
		return t.emitTaken(t.Indices, func(b program.Batch) error { return s.upload([]program.Batch{b}, b.Rows, nil, emit) })
	case !t.inPassing:
		return t.emitTaken(t.Indices, emit)
	case t.done < len(t.order):
		i := slices.Min(t.order[t.done:])
		return fmt.Errorf("take: %w: row %d: index %d is out of range for %d rows", arrow.ErrIndex, t.places[i], t.wanted[i], s.seen)
	}
	ranks, valid := make([]int64, t.Indices.Len()), make([]byte, (t.Indices.Len()+7)/8)
	for rank, i := range t.order {
		ranks[t.places[i]] = int64(rank)
		valid[t.places[i]/8] |= 1 << (t.places[i] % 8)
	}
	return t.emitTaken(int64Array(ranks, valid), emit)
}

func (t *Take) emitTaken(indices volley.Column, emit Emit) error {
	table := TableOf(t.schema, t.held)
	defer table.Release()
	taken, err := volley.Take(t.step.onCPU(), table, indices)
	if err != nil {
		return fmt.Errorf("take: %w", errors.Unwrap(err))
	}
	defer taken.Release()
	return t.step.emitColumns(taken, t.schema.Fields(), AllColumns(t.schema.Fields()), emit)
}

func (t *Take) validIndices() (wanted []int64, places []int, err error) {
	wide, err := volley.Cast(t.step.onCPU(), t.Indices, arrow.PrimitiveTypes.Int64)
	if err != nil {
		return nil, nil, fmt.Errorf("take: %w: %w", arrow.ErrIndex, err)
	}
	defer wide.Release()
	var col data.Host
	if err := col.Open(wide); err != nil {
		return nil, nil, err
	}
	for _, ch := range col.Chunks {
		for i, index := range view.As[int64](ch.Values) {
			switch {
			case !ch.Valid.IsValid(i):
			case index < 0:
				return nil, nil, fmt.Errorf("take: %w: row %d: index %d is negative", arrow.ErrIndex, ch.Start+i, index)
			default:
				wanted, places = append(wanted, index), append(places, ch.Start+i)
			}
		}
	}
	return wanted, places, nil
}

// int64Array wraps memory that the collector frees. valid may be nil.
func int64Array(values []int64, valid []byte) arrow.Array {
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(view.Bytes(values))}
	return array.NewInt64Data(array.NewData(arrow.PrimitiveTypes.Int64, len(values), buffers, nil, array.UnknownNullCount, 0))
}
