package cast

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Nested casts never see what lies under a null or outside a slice: children are
// first cut down to the values of valid rows, so only those can raise an error.

// planStructs matches fields by name, or by position if the names are the same or
// do not matter. No field may be dropped or made up.
func planStructs(from, to *arrow.StructType, byPosition bool) (Plan, error) {
	sources, targets := from.Fields(), to.Fields()
	if len(sources) != len(targets) {
		return Plan{}, cannotCast(from, to)
	}
	byPosition = byPosition || slices.EqualFunc(sources, targets, func(a, b arrow.Field) bool { return a.Name == b.Name })
	plans, origins := make([]Plan, len(targets)), make([]int, len(targets))
	for i, target := range targets {
		if origins[i] = i; !byPosition {
			matches := from.FieldIndices(target.Name)
			if len(matches) != 1 || len(to.FieldIndices(target.Name)) != 1 {
				return Plan{}, fmt.Errorf("%w: field %q has no one match", cannotCast(from, to), target.Name)
			}
			origins[i] = matches[0]
		}
		var err error
		if plans[i], err = NewPlan(sources[origins[i]].Type, target.Type); err != nil {
			return Plan{}, err
		}
	}

	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		out := &exec.Output{Rows: col.Rows}
		var validRows *exec.Column
		if col.Nullable {
			c.AllocateValidity(out)
			c.CopyValidity(out.Valid, col)
			all := exec.Output{Rows: col.Rows, Values: c.Temporary(8 * col.Rows), Valid: out.Valid}
			for row, numbers := 0, view.As[int64](all.Values); row < col.Rows; row++ {
				numbers[row] = int64(row)
			}
			validRows = c.AsColumn(&all, arrow.PrimitiveTypes.Int64)
		}
		children := make([]arrow.ArrayData, len(plans))
		for i, plan := range plans {
			child, err := selection.AlignedChild(c, col, origins[i], sources[origins[i]].Type, 1)
			if err == nil && validRows != nil {
				child, err = c.Reopen(selection.TakeRows(c, child, validRows))
			}
			if err == nil {
				children[i], err = castField(c, child, plan, targets[i], options, out.IsValid)
			}
			if err != nil {
				return nil, err
			}
		}
		return c.Assemble(out, to, children), nil
	}}, nil
}

// castField also refuses a null, in a row that counts, where the field allows none.
func castField(c *exec.Context, child *exec.Column, plan Plan, field arrow.Field, options exec.CastOptions, counts func(row int) bool) (arrow.ArrayData, error) {
	d, err := plan.Apply(c, child, options)
	if err != nil || field.Nullable || d.NullN() == 0 {
		return d, err
	}
	result, err := c.Reopen(d, nil)
	for row := 0; err == nil && row < result.Rows; row++ {
		if !result.Chunks[0].Valid.IsValid(row) && counts(row) {
			err = types.ErrorAt(row, "field %q is null, which the target type does not allow", field.Name)
		}
	}
	return d, err
}

// listBounds returns where each row of one chunk of any kind of list starts in its
// child, and its length; and that child.
func listBounds(c *exec.Context, col *exec.Column, t arrow.ListLikeType) (starts, lengths []int64, child *exec.Column, err error) {
	if child, _, err = selection.ChildOf(c, col, t.Elem(), selection.NthChild(0)); err != nil {
		return nil, nil, nil, err
	}
	read := func(ref selection.BufferRef) (values []int64) {
		buffer, bufferErr := selection.BufferOf(c, col, ref, false)
		if err = cmp.Or(err, bufferErr); err == nil {
			buffer.Info = types.InfoOf(types.OfKind[kernels.Int32+kernels.Kind(ref.Width/8)])
			values, _, err = selection.RowNumbers(c, selection.Selector{Rows: col.Rows, Indices: buffer})
		}
		return values
	}
	ch, width := &col.Chunks[0], data.OffsetWidth(t)
	switch fixed, isFixed := t.(*arrow.FixedSizeListType); {
	case isFixed:
		starts, lengths = view.As[int64](c.Temporary(8*col.Rows)), view.As[int64](c.Temporary(8*col.Rows))
		for row := range starts {
			starts[row], lengths[row] = int64(ch.Offset+row)*int64(fixed.Len()), int64(fixed.Len())
		}
	case types.IsListView(t):
		starts, lengths = read(selection.BufferRef{Index: 1, Width: width}), read(selection.BufferRef{Index: 2, Width: width})
	default:
		starts, lengths = read(selection.BufferRef{Index: 1, Width: width}), read(selection.BufferRef{Index: 1, Width: width, Skip: 1})
		for row := range lengths {
			lengths[row] -= starts[row]
		}
	}
	for row := 0; err == nil && row < col.Rows; row++ {
		if !ch.Valid.IsValid(row) {
			starts[row], lengths[row] = 0, 0
		} else if starts[row] < 0 || lengths[row] < 0 || lengths[row] > int64(child.Rows)-starts[row] {
			err = data.Malformed(t, "a row has %d values from offset %d, of %d", lengths[row], starts[row], child.Rows)
		}
	}
	return starts, lengths, child, err
}

// planLists casts between lists of every kind, and maps, element by element.
func planLists(from, to arrow.ListLikeType) (Plan, error) {
	elements, err := planElements(from, to)
	if err != nil {
		return elements, err
	}
	fixed, isFixed := to.(*arrow.FixedSizeListType)
	return Plan{to, func(c *exec.Context, col *exec.Column, options exec.CastOptions) (arrow.ArrayData, error) {
		starts, lengths, child, err := listBounds(c, col, from)
		if err != nil {
			return nil, err
		}
		out := &exec.Output{Rows: col.Rows}
		if col.Nullable || isFixed && options.NullOnError {
			c.AllocateValidity(out)
			c.CopyValidity(out.Valid, col)
		}
		if isFixed {
			return castToFixedSizeLists(c, out, fixed, starts, lengths, child, elements, options)
		}
		return castToVariableLists(c, out, to, starts, lengths, child, elements, options)
	}}, nil
}

func planElements(from, to arrow.ListLikeType) (Plan, error) {
	source, isFixed := from.(*arrow.FixedSizeListType)
	if target, ok := to.(*arrow.FixedSizeListType); ok && isFixed && source.Len() != target.Len() {
		return Plan{}, cannotCast(from, to)
	}
	target, toMap := to.(*arrow.MapType)
	if !toMap {
		return NewPlan(from.Elem(), to.Elem())
	}
	// Nothing here sorts keys, and a cast can change their order.
	sorted, isMap := from.(*arrow.MapType)
	keepsOrder := isMap && sorted.KeysSorted && arrow.TypeEqual(sorted.KeyType(), target.KeyType())
	entries, isStruct := from.Elem().(*arrow.StructType)
	if !isStruct || target.KeysSorted && !keepsOrder {
		return Plan{}, cannotCast(from, to)
	}
	return planStructs(entries, target.Elem().(*arrow.StructType), true)
}

func castToFixedSizeLists(c *exec.Context, out *exec.Output, to *arrow.FixedSizeListType, starts, lengths []int64, child *exec.Column, elements Plan, options exec.CastOptions) (arrow.ArrayData, error) {
	size := int(to.Len())
	for row, length := range lengths {
		if length == int64(size) || !out.IsValid(row) {
			continue
		}
		if !options.NullOnError {
			return nil, types.ErrorAt(row, "a list of %d values does not fit %s", length, to)
		}
		bitutil.ClearBit(out.Valid, row)
	}
	child, err := c.Reopen(selection.TakeGroups(c, child, size, starts, out.Valid, func(start int64) int64 { return start }))
	if err != nil {
		return nil, err
	}
	cast, err := castField(c, child, elements, to.ElemField(), options, func(i int) bool { return out.IsValid(i / size) })
	if err != nil {
		return nil, types.MoveError(err, func(i int) int { return i / size })
	}
	return c.Assemble(out, to, []arrow.ArrayData{cast}), nil
}

func castToVariableLists(c *exec.Context, out *exec.Output, to arrow.ListLikeType, starts, lengths []int64, child *exec.Column, elements Plan, options exec.CastOptions) (arrow.ArrayData, error) {
	r := selection.Ranges[int64]{Starts: starts, Ends: lengths}
	for row := range lengths {
		r.Ends[row] += starts[row]
	}
	if err := r.Measure(c, to, func(int) int { return child.Rows }); err != nil {
		return nil, err
	}
	wide := c.TemporaryOutput(out.Rows+1, 8*(out.Rows+1), false)
	offsets := view.As[int64](wide.Values)
	offsets[0] = 0
	indices, err := selection.ExpandRanges[int64, uint64](c, &r, offsets, []int{0})
	if err == nil {
		child, err = c.Reopen(selection.TakeRows(c, child, indices))
	}
	if err != nil {
		return nil, err
	}
	cast, err := castField(c, child, elements, to.ElemField(), options, func(int) bool { return true })
	if err != nil {
		return nil, types.MoveError(err, func(i int) int { return sort.Search(out.Rows, func(row int) bool { return offsets[row+1] > int64(i) }) })
	}
	narrow, err := c.Narrowed(&wide, types.OfKind[kernels.Int32+kernels.Kind(data.OffsetWidth(to)/8)])
	out.Values, out.ValuesBuffer = narrow.Values, narrow.ValuesBuffer
	return selection.AssembleLists(c, out, to, cast), err
}
