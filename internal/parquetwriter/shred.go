package parquetwriter

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/rowkey"
	"github.com/volley/volley/internal/types"
)

// slots are the places that some rows have in a field, with their levels as Parquet defines them.
// A slot is open if its definition level is the highest so far: none of its parents is null or
// empty. The slices are shared, and never changed.
type slots struct {
	definition, repetition []int16
	defined, repeated      int16 // the highest levels so far
	listed                 int16 // the definition level of an element of the innermost list
	rows                   []int // of each open slot, in the field's array; negative for a null
}

// slotBytes is what a slot counts for in the size of a row group, beside its value.
const slotBytes = 4

func slotsOf(start, end int) slots {
	return slots{definition: make([]int16, end-start), repetition: make([]int16, end-start), rows: data.Sequence(start, end-start)}
}

// A leafRows is what some rows have in one leaf.
type leafRows struct {
	column int
	slots
	values     arrow.Array
	dictionary arrow.Array // the values of its field's, if it has one
}

// A shredder takes some rows apart into those of each leaf, in order.
type shredder struct {
	leaves      []leafRows
	column      int
	bytes, most int64
}

var errTooLarge = errors.New("the rows take too much memory")

func (sh *shredder) spend(bytes int64) error {
	if sh.bytes += bytes; sh.bytes > sh.most {
		return errTooLarge
	}
	return nil
}

func (sh *shredder) shred(n *node, a arrow.Array, s slots) (err error) {
	var dictionary arrow.Array
	a, s.rows, dictionary = decoded(a, s.rows)
	if s, err = s.withoutNulls(n); err != nil {
		return err
	}
	switch {
	case n.leaf != nil:
		sh.leaves = append(sh.leaves, leafRows{sh.column, s, a, dictionary})
		return sh.spend(slotBytes*int64(len(s.definition)) + sizeOf(a, s.rows))
	case n.isList:
		lists := a.(array.ListLike)
		if a.DataType().ID() == arrow.FIXED_SIZE_LIST && !n.isNullFixedList {
			n.isNullFixedList = slices.ContainsFunc(s.definition, func(level int16) bool { return s.listed <= level && level < s.defined })
		}
		if s, err = sh.elements(lists, s); err != nil {
			return err
		}
		return sh.shred(n.children[0], lists.ListValues(), s)
	}
	for i, child := range n.children {
		if err := sh.shred(child, a.(*array.Struct).Field(i), s); err != nil {
			return err
		}
	}
	return nil
}

// decoded follows rows through extensions and encodings to the array that has their values,
// and marks those that are null. It also returns the values of the outermost dictionary.
func decoded(a arrow.Array, rows []int) (_ arrow.Array, _ []int, dictionary arrow.Array) {
	move := func(to func(row int) int) {
		rows = slices.Clone(rows)
		for i, row := range rows {
			if row >= 0 {
				rows[i] = to(row)
			}
		}
	}
	if a.DataType().ID() == arrow.NULL {
		move(func(int) int { return -1 })
	} else if data.HasValidityBitmap(a.DataType()) && a.Data().NullN() != 0 {
		move(func(row int) int {
			if a.IsNull(row) {
				return -1
			}
			return row
		})
	}
	switch t := a.(type) {
	case array.ExtensionArray:
		return decoded(t.Storage(), rows)
	case *array.RunEndEncoded:
		move(t.GetPhysicalIndex)
		return decoded(t.Values(), rows)
	case *array.Dictionary:
		move(t.GetValueIndex)
		a, rows, _ = decoded(t.Dictionary(), rows)
		return a, rows, t.Dictionary()
	}
	return a, rows, nil
}

func isNull(row int) bool { return row < 0 }

// withoutNulls closes the slots that are null.
func (s slots) withoutNulls(n *node) (slots, error) {
	hasNulls := slices.ContainsFunc(s.rows, isNull)
	if !n.isOptional {
		if hasNulls {
			return s, data.Invalid("field %q has a null, which its schema does not allow", n.stored.Name())
		}
		return s, nil
	}
	definition, open := slices.Clone(s.definition), s.rows
	for i, level := range definition {
		if level == s.defined {
			if !isNull(open[0]) {
				definition[i]++
			}
			open = open[1:]
		}
	}
	if s.definition, s.defined = definition, s.defined+1; hasNulls {
		s.rows = slices.DeleteFunc(slices.Clone(s.rows), isNull)
	}
	return s, nil
}

// elements gives each element of a list a slot, and closes those of the empty lists.
func (sh *shredder) elements(lists array.ListLike, s slots) (slots, error) {
	var count int64
	for _, row := range s.rows {
		start, end := lists.ValueOffsets(row)
		if count += end - start; sh.bytes+slotBytes*count > sh.most {
			return s, errTooLarge
		}
	}
	most := int(count) + len(s.definition)
	inner := slots{make([]int16, 0, most), make([]int16, 0, most), s.defined + 1, s.repeated + 1, s.defined + 1, make([]int, 0, count)}
	for i, level := range s.definition {
		var start, end int64
		if level == s.defined {
			start, end = lists.ValueOffsets(s.rows[0])
			s.rows = s.rows[1:]
		}
		if inner.repetition = append(inner.repetition, s.repetition[i]); start == end {
			inner.definition = append(inner.definition, level)
		}
		for row := start; row < end; row++ {
			if inner.definition, inner.rows = append(inner.definition, inner.defined), append(inner.rows, int(row)); row > start {
				inner.repetition = append(inner.repetition, inner.repeated)
			}
		}
	}
	return inner, nil
}

func sizeOf(a arrow.Array, rows []int) (bytes int64) {
	if !types.IsStrings(a.DataType()) {
		_, width := data.LayoutOf(a.DataType())
		return int64(width) * int64(len(rows))
	}
	for _, row := range rows {
		bytes += int64(len(rowkey.Stored(a, row)))
	}
	return bytes
}
