package ipcwriter

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/rowkey"
	"github.com/volley/volley/internal/view"
)

// An editor makes changed forms of arrays, and holds them until it is released.
type editor struct {
	ctx  context.Context
	held []data.Data
}

func (e *editor) release() { data.ReleaseAll(&e.held) }

func (e *editor) arrayOf(d arrow.ArrayData) arrow.Array {
	a := array.MakeFromData(d)
	e.held = append(e.held, a)
	return a
}

func (e *editor) newData(dtype arrow.DataType, like arrow.ArrayData, children []arrow.ArrayData) *array.Data {
	d := array.NewData(dtype, like.Len(), like.Buffers(), children, like.NullN(), like.Offset())
	e.held = append(e.held, d)
	return d
}

// encoded returns a dictionary array that has the indices of another array, or of integers.
func (e *editor) encoded(dtype arrow.DataType, indices arrow.ArrayData, values arrow.Array) arrow.ArrayData {
	d := e.newData(dtype, indices, nil)
	d.SetDictionary(values.Data())
	return d
}

func (e *editor) take(values, indices arrow.Array) (arrow.Array, error) {
	taken, err := volley.Take(e.ctx, values, indices)
	if err == nil {
		e.held = append(e.held, taken)
	}
	return taken, err
}

func integers(values []int64) arrow.Array { return data.ArrayOver(arrow.PrimitiveTypes.Int64, values) }

// A replacer returns new data of a type for one array in a tree, or nil to go on to its children.
type replacer func(d arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error)

// rebuilt returns an array as a type that has the same layout, except where it is replaced.
func (e *editor) rebuilt(d arrow.ArrayData, dtype arrow.DataType, replace replacer) (arrow.ArrayData, error) {
	if replaced, err := replace(d, dtype); replaced != nil || err != nil {
		return replaced, err
	}
	children := slices.Clone(d.Children())
	for i, field := range data.ChildrenOf(dtype) {
		var err error
		if children[i], err = e.rebuilt(children[i], field.Type, replace); err != nil {
			return nil, err
		}
	}
	if isDictionary(dtype) {
		return e.encoded(dtype, d, e.arrayOf(d.Dictionary())), nil
	}
	return e.newData(dtype, d, children), nil
}

// batch returns a batch of the columns that edit makes, as the types of a schema.
func (e *editor) batch(from arrow.RecordBatch, schema *arrow.Schema, edit replacer) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, from.NumCols())
	for i, column := range from.Columns() {
		d, err := edit(column.Data(), schema.Field(i).Type)
		if err != nil {
			return nil, data.InColumn(schema.Field(i).Name, err)
		}
		columns[i] = e.arrayOf(d)
	}
	batch := array.NewRecordBatch(schema, columns, from.NumRows())
	e.held = append(e.held, batch)
	return batch, nil
}

// trimmed returns an array whose children have no rows outside it, list views aside.
func (e *editor) trimmed(d arrow.ArrayData) (arrow.ArrayData, error) {
	if len(d.Children()) == 0 {
		return d, nil
	}
	return e.copied(d, 0, int64(d.Len()))
}

func (e *editor) copied(d arrow.ArrayData, start, end int64) (arrow.ArrayData, error) {
	rows, err := e.take(e.arrayOf(d), integers(data.Sequence(start, int(end-start))))
	if err != nil {
		return nil, err
	}
	return rows.Data(), nil
}

var viewLayouts = []arrow.Type{arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW}

// compact returns an array whose views, at any depth, point into little else than their values.
// arrow-go would write all that they share again for each batch, and cannot slice a list view.
func (e *editor) compact(d arrow.ArrayData) (_ arrow.ArrayData, err error) {
	if !data.Holds(d.DataType(), viewLayouts...) {
		return d, nil
	}
	if d, err = e.trimmed(d); err != nil {
		return nil, err
	}
	return e.rebuilt(d, d.DataType(), e.compactView)
}

func (e *editor) compactView(d arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error) {
	storage := data.StorageOf(dtype)
	switch storage.ID() {
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return e.compactStrings(e.arrayOf(e.newData(storage, d, nil)), dtype), nil
	case arrow.LIST_VIEW:
		return compactLists[int32](e, d, dtype)
	case arrow.LARGE_LIST_VIEW:
		return compactLists[int64](e, d, dtype)
	}
	return nil, nil
}

// compactStrings returns nil if a copy would be no smaller.
func (e *editor) compactStrings(views arrow.Array, dtype arrow.DataType) arrow.ArrayData {
	var spare int64
	for _, buffer := range views.Data().Buffers()[2:] {
		spare += int64(buffer.Len())
	}
	for row := 0; row < views.Len() && spare > 0; row++ {
		if views.IsValid(row) && !views.(array.ViewLike).ValueHeader(row).IsInline() {
			spare -= int64(len(rowkey.Stored(views, row)))
		}
	}
	if spare <= 0 {
		return nil
	}
	b := array.NewBinaryViewBuilder(memory.DefaultAllocator)
	b.SetBlockSize(1 << 20)
	for row := range views.Len() {
		if views.IsValid(row) {
			b.Append(rowkey.Stored(views, row))
		} else {
			b.AppendNull()
		}
	}
	return e.newData(dtype, b.NewArray().Data(), nil)
}

func compactLists[Offset int32 | int64](e *editor, d arrow.ArrayData, dtype arrow.DataType) (arrow.ArrayData, error) {
	lists := e.arrayOf(e.newData(data.StorageOf(dtype), d, d.Children())).(array.ListLike)
	first, last := int64(math.MaxInt64), int64(0)
	for row := range lists.Len() {
		if start, end := lists.ValueOffsets(row); lists.IsValid(row) && start < end {
			first, last = min(first, start), max(last, end)
		}
	}
	valid, starts, sizes := make([]byte, bitutil.BytesForBits(int64(d.Len()))), make([]Offset, d.Len()), make([]Offset, d.Len())
	for row := range lists.Len() {
		bitutil.SetBitTo(valid, row, lists.IsValid(row))
		if start, end := lists.ValueOffsets(row); lists.IsValid(row) && start < end {
			starts[row], sizes[row] = Offset(start-first), Offset(end-start)
		}
	}
	child, err := e.copied(d.Children()[0], min(first, last), last)
	if err == nil {
		child, err = e.rebuilt(child, child.DataType(), e.compactView)
	}
	if err != nil {
		return nil, err
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(view.Bytes(starts)), memory.NewBufferBytes(view.Bytes(sizes))}
	return e.newData(dtype, array.NewData(dtype, d.Len(), buffers, nil, lists.NullN(), 0), []arrow.ArrayData{child}), nil
}
