package selection

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Ranges are the selected rows of strings or lists: where each one's contents lie,
// in its chunk's bytes or child. A null row's range is empty.
type Ranges[O kernels.Offset] struct {
	Starts, Ends []O
	chunks       chunkMap
	totals       []int // where each morsel's contents start in the result; then their end
}

func (r *Ranges[O]) total() int { return r.totals[len(r.totals)-1] }

// gatherVariable gathers strings, binary values, lists, list views and maps.
func gatherVariable[O kernels.Offset](c *exec.Context, col *exec.Column, p Selector) (arrow.ArrayData, error) {
	storage, width := data.StorageOf(col.Type), types.SizeOf[O]()
	second := BufferRef{1, width, 1}
	if types.IsListView(storage) {
		second = BufferRef{2, width, 0}
	}
	first, err := BufferOf(c, col, BufferRef{1, width, 0}, true)
	if err != nil {
		return nil, err
	}
	last, err := BufferOf(c, col, second, false)
	if err != nil {
		return nil, err
	}
	if types.IsListView(storage) && len(col.Chunks) == 1 {
		return gatherListViews[O](c, col, first, last, p)
	}

	out, err := c.NewOffsets(p.Rows, width)
	if err != nil {
		return nil, err
	}
	if col.Nullable || p.AddsNulls() {
		c.AllocateValidity(&out)
	}
	bounds := []exec.Output{c.TemporaryOutput(p.Rows, p.Rows*width, false), c.TemporaryOutput(p.Rows, p.Rows*width, false)}
	bounds[0].Valid = out.Valid
	if err := Move(c, p, col.Rows, []*exec.Column{first, last}, bounds); err != nil {
		return nil, err
	}
	r := Ranges[O]{Starts: view.As[O](bounds[0].Values), Ends: view.As[O](bounds[1].Values)}
	if types.IsListView(storage) {
		for i, start := range r.Starts {
			r.Ends[i] += start
		}
	}
	c.ZeroNulls(bounds[0].Values, out.Valid, width)
	c.ZeroNulls(bounds[1].Values, out.Valid, width)
	if r.chunks, err = chunksOf(c, col, p); err != nil {
		return nil, err
	}
	if list, ok := storage.(arrow.ListLikeType); ok {
		return r.gatherElements(c, col, list, &out)
	}
	// Where few rows were dropped, most ranges follow each other.
	return r.copyBytes(c, col, &out, p.Indices == nil && p.Rows > col.Rows-col.Rows/16 && !col.Nullable)
}

// gatherListViews shares the child of a column's one chunk, since views may point anywhere in it.
func gatherListViews[O kernels.Offset](c *exec.Context, col, offsets, sizes *exec.Column, p Selector) (arrow.ArrayData, error) {
	child, _, err := ChildOf(c, col, data.StorageOf(col.Type).(arrow.ListLikeType).Elem(), NthChild(0))
	if err != nil {
		return nil, err
	}
	outputs, err := gatherBuffers(c, p, offsets, sizes)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		c.ZeroNulls(outputs[i].Values, outputs[0].Valid, types.SizeOf[O]())
	}
	lengths, limit := view.As[O](outputs[1].Values), uint64(child.Rows)
	for row, start := range view.As[O](outputs[0].Values) {
		if start|lengths[row] < 0 || uint64(start)+uint64(lengths[row]) > limit {
			return nil, data.Malformed(col.Type, "a row has %d values from offset %d, of %d", lengths[row], start, limit)
		}
	}
	return c.Assemble(&outputs[0], col.Type, col.Chunks[0].Data.Children(), outputs[1].ValuesBuffer), nil
}

// eachRun visits, morsel by morsel, the rows that come from one chunk.
func (r *Ranges[O]) eachRun(c *exec.Context, visit func(morsel, chunk, start, end int) error) error {
	return c.EachMorsel(len(r.Starts), func(_ *exec.Context, morsel, start, limit int) error {
		for start < limit {
			end := r.chunks.run(start, limit)
			if err := visit(morsel, r.chunks.of(start), start, end); err != nil {
				return err
			}
			start = end
		}
		return nil
	})
}

// Measure checks each range against its chunk's contents, and the total against the
// offsets' type, before anything is allocated for them.
func (r *Ranges[O]) Measure(c *exec.Context, dtype arrow.DataType, limitOf func(chunk int) int) error {
	sizes := make([]float64, exec.MorselCount(len(r.Starts)))
	err := r.eachRun(c, func(morsel, chunk, start, end int) error {
		size, done := kernels.MeasureRanges(r.Starts[start:end], r.Ends[start:end], limitOf(chunk))
		if sizes[morsel] += size; start+done < end {
			return data.Malformed(dtype, "a row has offsets %d and %d, into %d values", r.Starts[start+done], r.Ends[start+done], limitOf(chunk))
		}
		return nil
	})
	if err == nil {
		r.totals, err = exec.PlaceMorsels(dtype, sizes)
	}
	return err
}

// fill writes the contents and the offsets, through a kernel that appends a run of ranges.
func (r *Ranges[O]) fill(c *exec.Context, offsets []O, appendRun func(chunk, at, limit, start, end int) int) error {
	if r.total() == 0 {
		clear(offsets)
		return nil
	}
	next := append([]int(nil), r.totals...)
	return r.eachRun(c, func(morsel, chunk, start, end int) error {
		next[morsel] = appendRun(chunk, next[morsel], r.totals[morsel+1], start, end)
		return nil
	})
}

func (r *Ranges[O]) copyBytes(c *exec.Context, col *exec.Column, out *exec.Output, mostlyAdjacent bool) (arrow.ArrayData, error) {
	sources := make([][]byte, max(len(col.Chunks), 1)) // nulls can be selected from no chunks
	for i := range col.Chunks {
		sources[i] = col.Chunks[i].Whole(2)
	}
	if err := r.Measure(c, col.Type, func(chunk int) int { return len(sources[chunk]) }); err != nil {
		return nil, err
	}
	contents, offsets := c.Allocate(r.total()), view.As[O](out.Values)
	copyEach := isa.CopyRanges[isa.IndexSlot(types.SizeOf[O]())].For(c.ISA)
	dst := contents.Bytes()
	err := r.fill(c, offsets, func(chunk, at, limit, start, end int) int {
		if mostlyAdjacent {
			return kernels.CopyRuns(dst[:limit], at, offsets[start+1:], sources[chunk], r.Starts[start:end], r.Ends[start:end])
		}
		return copyEach(dst[:limit], at, view.Bytes(offsets[start+1:]), sources[chunk], view.Bytes(r.Starts[start:end]), view.Bytes(r.Ends[start:end]))
	})
	return c.Assemble(out, col.Type, nil, contents), err
}

func (r *Ranges[O]) gatherElements(c *exec.Context, col *exec.Column, list arrow.ListLikeType, out *exec.Output) (arrow.ArrayData, error) {
	child, bases, err := ChildOf(c, col, list.Elem(), NthChild(0))
	if err != nil {
		return nil, err
	}
	if err := r.Measure(c, col.Type, func(chunk int) int { return bases[min(chunk+1, len(bases)-1)] - bases[chunk] }); err != nil {
		return nil, err
	}
	offsets := view.As[O](out.Values)
	expand := ExpandRanges[O, uint64]
	if uint64(child.Rows) <= math.MaxUint32 {
		expand = ExpandRanges[O, uint32]
	}
	indices, err := expand(c, r, offsets, bases)
	if err != nil {
		return nil, err
	}
	elements, err := TakeRows(c, child, indices)
	if err != nil {
		return nil, err
	}
	return AssembleLists(c, out, col.Type, elements), nil
}

func ExpandRanges[O kernels.Offset, I uint32 | uint64](c *exec.Context, r *Ranges[O], offsets []O, bases []int) (*exec.Column, error) {
	size, err := data.BytesFor(r.total(), types.SizeOf[I]())
	if err != nil {
		return nil, err
	}
	out := c.TemporaryOutput(r.total(), size, false)
	indices := view.As[I](out.Values)
	err = r.fill(c, offsets, func(chunk, at, limit, start, end int) int {
		return kernels.ExpandRanges(indices[:limit], at, offsets[start+1:], bases[chunk], r.Starts[start:end], r.Ends[start:end])
	})
	return c.AsColumn(&out, types.OfKind[kernels.KindOf[I]()]), err
}

// AssembleLists makes any kind of variable-size list from an output that holds one
// more offset than it has rows.
func AssembleLists(c *exec.Context, out *exec.Output, dtype arrow.DataType, elements arrow.ArrayData) arrow.ArrayData {
	var more []*memory.Buffer
	if storage := data.StorageOf(dtype); types.IsListView(storage) {
		width := data.OffsetWidth(storage)
		sizes, kind := c.Allocate(out.Rows*width), types.SignedKind(width)
		isa.ByKind[kind].Arithmetic[types.Subtract].Portable()(sizes.Bytes(), out.Values[width:], out.Values[:out.Rows*width])
		more = append(more, sizes)
	}
	return c.Assemble(out, dtype, []arrow.ArrayData{elements}, more...)
}
