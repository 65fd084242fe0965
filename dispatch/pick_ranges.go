package dispatch

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

func isListView(dtype arrow.DataType) bool {
	return dtype.ID() == arrow.LIST_VIEW || dtype.ID() == arrow.LARGE_LIST_VIEW
}

// ranges are the picked rows of strings or lists: where each one's contents lie,
// in its chunk's bytes or child. A null row's range is empty.
type ranges[O kernels.Offset] struct {
	starts, ends []O
	chunks       chunkMap
	totals       []int // where each task's contents start in the result; then their end
}

func (r *ranges[O]) total() int { return r.totals[len(r.totals)-1] }

// pickVariable picks strings, binary values, lists, list views and maps.
func pickVariable[O kernels.Offset](c *call, col *column, p picker) (arrow.ArrayData, error) {
	storage, width := data.StorageOf(col.Type), sizeOf[O]()
	second := bufferRef{1, width, 1}
	if isListView(storage) {
		second = bufferRef{2, width, 0}
	}
	first, err := c.bufferOf(col, bufferRef{1, width, 0}, true)
	if err != nil {
		return nil, err
	}
	last, err := c.bufferOf(col, second, false)
	if err != nil {
		return nil, err
	}
	if isListView(storage) && len(col.Chunks) == 1 {
		return pickListViews[O](c, col, first, last, p)
	}

	out, err := c.newOffsets(p.rows, width)
	if err != nil {
		return nil, err
	}
	if col.Nullable || p.addsNulls() {
		c.allocateValidity(&out)
	}
	bounds := []output{c.temporaryOutput(p.rows, p.rows*width, false), c.temporaryOutput(p.rows, p.rows*width, false)}
	bounds[0].valid = out.valid
	if err := c.move(p, col.Rows, []*column{first, last}, bounds); err != nil {
		return nil, err
	}
	r := ranges[O]{starts: view.As[O](bounds[0].values), ends: view.As[O](bounds[1].values)}
	if isListView(storage) {
		for i, start := range r.starts {
			r.ends[i] += start
		}
	}
	c.zeroNulls(bounds[0].values, out.valid, width)
	c.zeroNulls(bounds[1].values, out.valid, width)
	if r.chunks, err = c.chunksOf(col, p); err != nil {
		return nil, err
	}
	if list, ok := storage.(arrow.ListLikeType); ok {
		return r.pickElements(c, col, list, &out)
	}
	// Where few rows were dropped, most ranges follow each other.
	return r.copyBytes(c, col, &out, p.indices == nil && p.rows > col.Rows-col.Rows/16 && !col.Nullable)
}

// pickListViews shares the child of a column's one chunk, since views may point anywhere in it.
func pickListViews[O kernels.Offset](c *call, col, offsets, sizes *column, p picker) (arrow.ArrayData, error) {
	child, _, err := c.childOf(col, data.StorageOf(col.Type).(arrow.ListLikeType).Elem(), nthChild(0))
	if err != nil {
		return nil, err
	}
	outputs, err := c.pickBuffers(p, offsets, sizes)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		c.zeroNulls(outputs[i].values, outputs[0].valid, sizeOf[O]())
	}
	lengths, limit := view.As[O](outputs[1].values), uint64(child.Rows)
	for row, start := range view.As[O](outputs[0].values) {
		if start|lengths[row] < 0 || uint64(start)+uint64(lengths[row]) > limit {
			return nil, data.Malformed(col.Type, "a row has %d values from offset %d, of %d", lengths[row], start, limit)
		}
	}
	return c.assemble(&outputs[0], col.Type, col.Chunks[0].Data.Children(), outputs[1].valuesBuffer), nil
}

// eachRun visits, task by task, the rows that come from one chunk.
func (r *ranges[O]) eachRun(c *call, visit func(task, chunk, start, end int) error) error {
	return c.eachTask(len(r.starts), func(_ *call, task, start, limit int) error {
		for start < limit {
			end := r.chunks.run(start, limit)
			if err := visit(task, r.chunks.of(start), start, end); err != nil {
				return err
			}
			start = end
		}
		return nil
	})
}

// measure checks each range against its chunk's contents, and the total against the
// offsets' type, before anything is allocated for them.
func (r *ranges[O]) measure(c *call, dtype arrow.DataType, limitOf func(chunk int) int) error {
	sizes := make([]float64, taskCount(len(r.starts)))
	err := r.eachRun(c, func(task, chunk, start, end int) error {
		size, done := kernels.MeasureRanges(r.starts[start:end], r.ends[start:end], limitOf(chunk))
		if sizes[task] += size; start+done < end {
			return data.Malformed(dtype, "a row has offsets %d and %d, into %d values", r.starts[start+done], r.ends[start+done], limitOf(chunk))
		}
		return nil
	})
	if err == nil {
		r.totals, err = placeTasks(dtype, sizes)
	}
	return err
}

// fill writes the contents and the offsets, through a kernel that appends a run of ranges.
func (r *ranges[O]) fill(c *call, offsets []O, appendRun func(chunk, at, limit, start, end int) int) error {
	if r.total() == 0 {
		clear(offsets)
		return nil
	}
	next := append([]int(nil), r.totals...)
	return r.eachRun(c, func(task, chunk, start, end int) error {
		next[task] = appendRun(chunk, next[task], r.totals[task+1], start, end)
		return nil
	})
}

func (r *ranges[O]) copyBytes(c *call, col *column, out *output, mostlyAdjacent bool) (arrow.ArrayData, error) {
	sources := make([][]byte, max(len(col.Chunks), 1)) // nulls can be picked from no chunks
	for i := range col.Chunks {
		sources[i] = col.Chunks[i].Whole(2)
	}
	if err := r.measure(c, col.Type, func(chunk int) int { return len(sources[chunk]) }); err != nil {
		return nil, err
	}
	contents, offsets := c.allocate(r.total()), view.As[O](out.values)
	copyEach := copyRanges[indexSlot(sizeOf[O]())].pick(c)
	dst := contents.Bytes()
	err := r.fill(c, offsets, func(chunk, at, limit, start, end int) int {
		if mostlyAdjacent {
			return kernels.CopyRuns(dst[:limit], at, offsets[start+1:], sources[chunk], r.starts[start:end], r.ends[start:end])
		}
		return copyEach(dst[:limit], at, view.Bytes(offsets[start+1:]), sources[chunk], view.Bytes(r.starts[start:end]), view.Bytes(r.ends[start:end]))
	})
	return c.assemble(out, col.Type, nil, contents), err
}

func (r *ranges[O]) pickElements(c *call, col *column, list arrow.ListLikeType, out *output) (arrow.ArrayData, error) {
	child, bases, err := c.childOf(col, list.Elem(), nthChild(0))
	if err != nil {
		return nil, err
	}
	if err := r.measure(c, col.Type, func(chunk int) int { return bases[min(chunk+1, len(bases)-1)] - bases[chunk] }); err != nil {
		return nil, err
	}
	offsets := view.As[O](out.values)
	expand := expandRanges[O, uint64]
	if uint64(child.Rows) <= math.MaxUint32 {
		expand = expandRanges[O, uint32]
	}
	indices, err := expand(c, r, offsets, bases)
	if err != nil {
		return nil, err
	}
	elements, err := c.pickRows(child, indices)
	if err != nil {
		return nil, err
	}
	return c.assembleLists(out, col.Type, elements), nil
}

func expandRanges[O kernels.Offset, I uint32 | uint64](c *call, r *ranges[O], offsets []O, bases []int) (*column, error) {
	size, err := data.BytesFor(r.total(), sizeOf[I]())
	if err != nil {
		return nil, err
	}
	out := c.temporaryOutput(r.total(), size, false)
	indices := view.As[I](out.values)
	err = r.fill(c, offsets, func(chunk, at, limit, start, end int) int {
		return kernels.ExpandRanges(indices[:limit], at, offsets[start+1:], bases[chunk], r.starts[start:end], r.ends[start:end])
	})
	return c.asColumn(&out, kindTypes[kernels.KindOf[I]()]), err
}

// assembleLists makes any kind of variable-size list from an output that holds one
// more offset than it has rows.
func (c *call) assembleLists(out *output, dtype arrow.DataType, elements arrow.ArrayData) arrow.ArrayData {
	var more []*memory.Buffer
	if storage := data.StorageOf(dtype); isListView(storage) {
		width := data.OffsetWidth(storage)
		sizes, kind := c.allocate(out.rows*width), signedKind(width)
		byKind[kind].arithmetic[Subtract].portable()(sizes.Bytes(), out.values[width:], out.values[:out.rows*width])
		more = append(more, sizes)
	}
	return c.assemble(out, dtype, []arrow.ArrayData{elements}, more...)
}
