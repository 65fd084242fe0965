package ipcfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/semaphore"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/mapping"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/selection"
)

// A job takes several small batches, up to these.
const jobBatches, jobBytes = 8, 8 << 20

// busyBytes is the most memory that running jobs take between them, unless one alone takes more.
const busyBytes = 256 << 20

// residentBytes is about the most of a large mapped file that counts as the process's memory.
const residentBytes = 128 << 20

// hugeBytes is the size from which a batch of a mapped file is given in slices, and decompressed into a [spill]. Tests lower it.
var hugeBytes int64 = busyBytes

// Scan reads only the buffers, and the dictionaries, of the wanted columns.
func (f *File) Scan(s *scan.Scan) error {
	r := &reading{File: f, scan: s, fields: f.Schema.Fields(), encoded: map[int64]*dictionary{}, current: dictionaries{}, busy: semaphore.NewWeighted(busyBytes)}
	defer r.release()
	if f.mapped != nil && f.mapped.Len() > 2*residentBytes {
		mapping.Trim(s.Ctx, f.mapped, residentBytes)
	}
	for place, column := range s.Columns {
		r.findDictionaries(r.fields[column].Type, f.ids[column])
		r.places = append(r.places, place)
	}
	slices.SortFunc(r.places, func(a, b int) int { return s.Columns[a] - s.Columns[b] })
	for {
		m, err := f.next(s.Mem)
		if scan.IsEnd(err) {
			return r.flush()
		}
		if err == nil {
			err = r.add(m)
		}
		if err != nil {
			return cmp.Or(r.flush(), err)
		}
	}
}

// A reading is the state of one scan.
type reading struct {
	*File
	scan   *scan.Scan
	fields []arrow.Field
	places []int // among the wanted columns, in the file's order

	encoded map[int64]*dictionary // those that are needed
	order   []int64               // of their ids, with each after those inside its values
	current dictionaries

	waiting []*message
	bytes   int64 // of the file, in those that are waiting
	memory  int64 // that they will take
	busy    *semaphore.Weighted
}

// A dictionary is decoded when the next batch comes, since those inside it may follow it.
type dictionary struct {
	values  arrow.DataType
	ids     idTree
	pending []*message
}

type dictionaries map[int64]arrow.Array

func (d dictionaries) release() {
	for _, values := range d {
		values.Release()
	}
}

func releaseAll(messages []*message) {
	for _, m := range messages {
		m.release()
	}
}

func (r *reading) release() {
	r.current.release()
	releaseAll(r.waiting)
	for _, d := range r.encoded {
		releaseAll(d.pending)
	}
}

func (r *reading) findDictionaries(dtype arrow.DataType, ids idTree) {
	switch t := data.StorageOf(dtype).(type) {
	case *arrow.DictionaryType:
		if r.findDictionaries(t.ValueType, ids); r.encoded[ids.id] == nil {
			r.encoded[ids.id], r.order = &dictionary{values: t.ValueType, ids: ids}, append(r.order, ids.id)
		}
	case arrow.NestedType:
		for i, field := range t.Fields() {
			r.findDictionaries(field.Type, ids.children[i])
		}
	}
}

func (r *reading) add(m *message) error {
	switch kind := m.byteAt(messageKind); kind {
	case kindDictionary:
		if d := r.encoded[m.tableAt(messageHeader).int64At(dictionaryID)]; d != nil {
			d.pending = append(d.pending, m)
			return r.flush()
		}
		m.release()
		return nil
	case kindBatch:
		r.waiting, r.bytes = append(r.waiting, m), r.bytes+m.size
		r.memory += r.memoryFor(m)
	default:
		m.release()
		return data.Invalid("it has a message of kind %d among its batches", kind)
	}
	for _, id := range r.order {
		if err := r.update(id); err != nil {
			releaseAll(r.waiting) // only this one is, since a dictionary flushes
			r.waiting = nil
			return err
		}
	}
	if r.isLive || len(r.waiting) == jobBatches || max(r.bytes, r.memory) >= jobBytes {
		return r.flush()
	}
	return r.scan.Ctx.Err()
}

// memoryFor returns about what a batch takes while it is decoded, up to busyBytes.
func (r *reading) memoryFor(m *message) (total int64) {
	l := r.newLoader(nil)
	if m.isOwn {
		total = min(m.size, busyBytes)
	}
	if err := l.start(m, m.tableAt(messageHeader)); err != nil || l.decompress == nil && m.store.Mapped != nil && !r.isBigEndian {
		return total
	}
	m.plainBytes = l.wantedBytes()
	return min(total+m.plainBytes, busyBytes)
}

// wantedBytes skips through a batch, and returns the size that the wanted columns claim.
func (l *loader) wantedBytes() (total int64) {
	const most = 1 << 44
	next := 0
	for _, place := range l.places {
		for ; next < l.scan.Columns[place]; next++ {
			l.skip(l.fields[next].Type)
		}
		total += l.plainBytes(l.fields[next].Type, most-total)
		next++
	}
	return total
}

// update applies a dictionary's pending messages. One that has had none is empty.
func (r *reading) update(id int64) error {
	d, old := r.encoded[id], r.current[id]
	if len(d.pending) == 0 && old != nil {
		return nil
	}
	l := r.newLoader(r.current)
	defer l.release()
	if old == nil {
		empty, err := exec.Retained(exec.Planning, func(c *exec.Context) (arrow.ArrayData, error) { return selection.AllNull(c, d.values, 0) })
		if err != nil {
			return err
		}
		old, r.current[id] = empty, empty
	}
	parts := []arrow.Array{old}
	for _, m := range d.pending {
		header := m.tableAt(messageHeader)
		if header.byteAt(dictionaryIsDelta) == 0 {
			parts = parts[:0]
		}
		if err := l.start(m, header.tableAt(dictionaryBatch)); err != nil {
			return err
		}
		values, err := l.column(d.values, d.ids)
		if err != nil {
			return err
		}
		parts = append(parts, values)
	}
	whole := parts[0]
	if whole.Retain(); len(parts) > 1 {
		whole.Release()
		var err error
		if whole, err = array.Concatenate(parts, r.scan.Mem); err != nil {
			return err
		}
	}
	old.Release()
	releaseAll(d.pending)
	d.pending, r.current[id] = nil, whole
	return nil
}

// flush starts a job on the batches that are waiting.
func (r *reading) flush() error {
	if len(r.waiting) == 0 {
		return nil
	}
	memory := min(r.memory, busyBytes)
	if err := r.busy.Acquire(r.scan.Ctx, memory); err != nil {
		return err
	}
	batches, bytes, known := r.waiting, r.bytes, maps.Clone(r.current)
	r.waiting, r.bytes, r.memory = nil, 0, 0
	for _, values := range known {
		values.Retain()
	}
	return r.scan.Start(bytes, func(emit func([]arrow.Array, int) error) error {
		defer r.busy.Release(memory)
		defer known.release()
		defer releaseAll(batches)
		for _, m := range batches {
			if err := r.decode(m, known, emit); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reading) decode(m *message, known dictionaries, emit func([]arrow.Array, int) error) error {
	l := r.newLoader(known)
	defer l.release()
	header := m.tableAt(messageHeader)
	if r.mapped != nil && !r.isBigEndian && m.plainBytes >= hugeBytes && mapping.HasRoom() {
		padding := pool.Alignment * int64(len(header.bytesAt(batchBuffers, 16))/16)
		l.spill = newSpill(r.scan.Ctx, m.plainBytes+padding)
	}
	if err := cmp.Or(r.scan.Ctx.Err(), l.start(m, header)); err != nil {
		return err
	}
	columns, wanted := make([]arrow.Array, len(r.scan.Columns)), 0
	for i, field := range r.fields {
		if wanted == len(r.places) || r.scan.Columns[r.places[wanted]] != i {
			l.skip(field.Type)
			continue
		}
		var err error
		if columns[r.places[wanted]], err = l.column(field.Type, r.ids[i]); err != nil {
			return data.InColumn(field.Name, err)
		}
		wanted++
	}
	if bytes := max(m.plainBytes, m.size); r.mapped != nil && bytes >= hugeBytes && len(columns) > 0 {
		return emitSlices(columns, l.rows, l.rows/(4*bytes/hugeBytes)+1, emit)
	}
	return emit(columns, int(l.rows))
}

// emitSlices keeps the scan going, and so trimming its pages, until nearly all of a batch has been used.
func emitSlices(columns []arrow.Array, rows, step int64, emit func([]arrow.Array, int) error) error {
	for start := int64(0); start < rows; start += step {
		end, sliced := min(start+step, rows), make([]arrow.Array, len(columns))
		for i, column := range columns {
			sliced[i] = array.NewSlice(column, start, end)
		}
		err := emit(sliced, int(end-start))
		if data.ReleaseAll(&sliced); err != nil {
			return err
		}
	}
	return nil
}
