package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Nested casts never see what lies under a null or outside a slice: children are
// first cut down to the values of valid rows, so only those can raise an error.

// planStructs matches fields by name, or by position if the names are the same or
// do not matter. No field may be dropped or made up.
func planStructs(from, to *arrow.StructType, byPosition bool) (castPlan, error) {
	sources, targets := from.Fields(), to.Fields()
	if len(sources) != len(targets) {
		return castPlan{}, cannotCast(from, to)
	}
	byPosition = byPosition || slices.EqualFunc(sources, targets, func(a, b arrow.Field) bool { return a.Name == b.Name })
	plans, origins := make([]castPlan, len(targets)), make([]int, len(targets))
	for i, target := range targets {
		if origins[i] = i; !byPosition {
			matches := from.FieldIndices(target.Name)
			if len(matches) != 1 || len(to.FieldIndices(target.Name)) != 1 {
				return castPlan{}, fmt.Errorf("%w: field %q has no one match", cannotCast(from, to), target.Name)
			}
			origins[i] = matches[0]
		}
		var err error
		if plans[i], err = planCast(sources[origins[i]].Type, target.Type); err != nil {
			return castPlan{}, err
		}
	}

	return castPlan{to, func(c *call, col *column, options CastOptions) (arrow.ArrayData, error) {
		out := &output{rows: col.Rows}
		var validRows *column
		if col.Nullable {
			c.allocateValidity(out)
			c.copyValidity(out.valid, col)
			all := output{rows: col.Rows, values: c.temporary(8 * col.Rows), valid: out.valid}
			for row, numbers := 0, view.As[int64](all.values); row < col.Rows; row++ {
				numbers[row] = int64(row)
			}
			validRows = c.asColumn(&all, arrow.PrimitiveTypes.Int64)
		}
		children := make([]arrow.ArrayData, len(plans))
		for i, plan := range plans {
			child, err := c.alignedChild(col, origins[i], sources[origins[i]].Type, 1)
			if err == nil && validRows != nil {
				child, err = c.reopen(c.pickRows(child, validRows))
			}
			if err == nil {
				children[i], err = c.castField(child, plan, targets[i], options, out.isValid)
			}
			if err != nil {
				return nil, err
			}
		}
		return c.assemble(out, to, children), nil
	}}, nil
}

// castField also refuses a null, in a row that counts, where the field allows none.
func (c *call) castField(child *column, plan castPlan, field arrow.Field, options CastOptions, counts func(row int) bool) (arrow.ArrayData, error) {
	d, err := plan.apply(c, child, options)
	if err != nil || field.Nullable || d.NullN() == 0 {
		return d, err
	}
	result, err := c.reopen(d, nil)
	for row := 0; err == nil && row < result.Rows; row++ {
		if !result.Chunks[0].Valid.IsValid(row) && counts(row) {
			err = faultAt(row, "field %q is null, which the target type does not allow", field.Name)
		}
	}
	return d, err
}

// listBounds returns where each row of one chunk of any kind of list starts in its
// child, and its length; and that child.
func (c *call) listBounds(col *column, t arrow.ListLikeType) (starts, lengths []int64, child *column, err error) {
	if child, _, err = c.childOf(col, t.Elem(), nthChild(0)); err != nil {
		return nil, nil, nil, err
	}
	read := func(ref bufferRef) (values []int64) {
		buffer, bufferErr := c.bufferOf(col, ref, false)
		if err = cmp.Or(err, bufferErr); err == nil {
			buffer.typeInfo = infoOf(kindTypes[kernels.Int32+kernels.Kind(ref.width/8)])
			values, _, err = c.rowNumbers(picker{rows: col.Rows, indices: buffer})
		}
		return values
	}
	ch, width := &col.Chunks[0], data.OffsetWidth(t)
	switch fixed, isFixed := t.(*arrow.FixedSizeListType); {
	case isFixed:
		starts, lengths = view.As[int64](c.temporary(8*col.Rows)), view.As[int64](c.temporary(8*col.Rows))
		for row := range starts {
			starts[row], lengths[row] = int64(ch.Offset+row)*int64(fixed.Len()), int64(fixed.Len())
		}
	case isListView(t):
		starts, lengths = read(bufferRef{1, width, 0}), read(bufferRef{2, width, 0})
	default:
		starts, lengths = read(bufferRef{1, width, 0}), read(bufferRef{1, width, 1})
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
func planLists(from, to arrow.ListLikeType) (castPlan, error) {
	elements, err := planElements(from, to)
	if err != nil {
		return elements, err
	}
	fixed, isFixed := to.(*arrow.FixedSizeListType)
	return castPlan{to, func(c *call, col *column, options CastOptions) (arrow.ArrayData, error) {
		starts, lengths, child, err := c.listBounds(col, from)
		if err != nil {
			return nil, err
		}
		out := &output{rows: col.Rows}
		if col.Nullable || isFixed && options.NullOnError {
			c.allocateValidity(out)
			c.copyValidity(out.valid, col)
		}
		if isFixed {
			return c.castToFixedSizeLists(out, fixed, starts, lengths, child, elements, options)
		}
		return c.castToVariableLists(out, to, starts, lengths, child, elements, options)
	}}, nil
}

func planElements(from, to arrow.ListLikeType) (castPlan, error) {
	source, isFixed := from.(*arrow.FixedSizeListType)
	if target, ok := to.(*arrow.FixedSizeListType); ok && isFixed && source.Len() != target.Len() {
		return castPlan{}, cannotCast(from, to)
	}
	target, toMap := to.(*arrow.MapType)
	if !toMap {
		return planCast(from.Elem(), to.Elem())
	}
	// Nothing here sorts keys, and a cast can change their order.
	sorted, isMap := from.(*arrow.MapType)
	keepsOrder := isMap && sorted.KeysSorted && arrow.TypeEqual(sorted.KeyType(), target.KeyType())
	entries, isStruct := from.Elem().(*arrow.StructType)
	if !isStruct || target.KeysSorted && !keepsOrder {
		return castPlan{}, cannotCast(from, to)
	}
	return planStructs(entries, target.Elem().(*arrow.StructType), true)
}

func (c *call) castToFixedSizeLists(out *output, to *arrow.FixedSizeListType, starts, lengths []int64, child *column, elements castPlan, options CastOptions) (arrow.ArrayData, error) {
	size := int(to.Len())
	for row, length := range lengths {
		if length == int64(size) || !out.isValid(row) {
			continue
		}
		if !options.NullOnError {
			return nil, faultAt(row, "a list of %d values does not fit %s", length, to)
		}
		bitutil.ClearBit(out.valid, row)
	}
	child, err := c.reopen(c.pickGroups(child, size, starts, out.valid, func(start int64) int64 { return start }))
	if err != nil {
		return nil, err
	}
	cast, err := c.castField(child, elements, to.ElemField(), options, func(i int) bool { return out.isValid(i / size) })
	if err != nil {
		return nil, moveFault(err, func(i int) int { return i / size })
	}
	return c.assemble(out, to, []arrow.ArrayData{cast}), nil
}

func (c *call) castToVariableLists(out *output, to arrow.ListLikeType, starts, lengths []int64, child *column, elements castPlan, options CastOptions) (arrow.ArrayData, error) {
	r := ranges[int64]{starts: starts, ends: lengths}
	for row := range lengths {
		r.ends[row] += starts[row]
	}
	if err := r.measure(c, to, func(int) int { return child.Rows }); err != nil {
		return nil, err
	}
	wide := c.temporaryOutput(out.rows+1, 8*(out.rows+1), false)
	offsets := view.As[int64](wide.values)
	offsets[0] = 0
	indices, err := expandRanges[int64, uint64](c, &r, offsets, []int{0})
	if err == nil {
		child, err = c.reopen(c.pickRows(child, indices))
	}
	if err != nil {
		return nil, err
	}
	cast, err := c.castField(child, elements, to.ElemField(), options, func(int) bool { return true })
	if err != nil {
		return nil, moveFault(err, func(i int) int { return sort.Search(out.rows, func(row int) bool { return offsets[row+1] > int64(i) }) })
	}
	narrow, err := c.narrowed(&wide, kindTypes[kernels.Int32+kernels.Kind(data.OffsetWidth(to)/8)])
	out.values, out.valuesBuffer = narrow.values, narrow.valuesBuffer
	return c.assembleLists(out, to, cast), err
}
