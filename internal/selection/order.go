package selection

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// An Order is what the dictionaries of an ordered column say together: each puts every one of
// its values before the next. Values have codes, in the order in which they were met.
type Order struct {
	Type  *arrow.DictionaryType
	cast  Cast
	plain arrow.DataType // of the values, as they are compared

	Codes   map[string]uint32
	Values  []string
	follows [][]uint32             // the values that come straight after each, in some dictionary
	pairs   map[[2]uint32]struct{} // the same, as a set
	learnt  map[arrow.ArrayData]entries

	ranking *Ranking // nil if there is news since it was made
	Certain []uint32 // the positions of the first codes, whose order no later dictionary can change
}

// entries describe one dictionary.
type entries struct {
	codes    []uint32 // of each entry
	distinct int
}

// NoCode stands for null.
const NoCode = math.MaxUint32

// A Ranking is the values in an order that suits all the dictionaries. It never changes.
type Ranking struct {
	Positions []uint32 // by code
	Values    []string // by position
	undecided error    // names two values whose order no dictionary gives; nil if it is total

	dictionary func() (arrow.Array, error)
}

// A Cast converts a column. It is cast.To, which this package cannot import.
type Cast func(c *exec.Context, col *exec.Column, to arrow.DataType) (*exec.Column, error)

// NewOrder returns an Order that knows no values. Without a cast it compares them as they are stored.
func NewOrder(dtype *arrow.DictionaryType, cast Cast) *Order {
	o := &Order{Type: dtype, cast: cast, plain: dtype.ValueType, Codes: map[string]uint32{}, pairs: map[[2]uint32]struct{}{}, learnt: map[arrow.ArrayData]entries{}}
	if cast != nil {
		o.plain = types.Decoded(dtype)
	}
	return o
}

// Merge takes in what another Order knows, and returns the code here of each of its codes.
func (o *Order) Merge(other *Order) []uint32 {
	codes := make([]uint32, len(other.Values))
	for i, value := range other.Values {
		codes[i] = o.add(append(exec.EmptyRow, value...))
	}
	for pair := range other.pairs {
		o.link(codes[pair[0]], codes[pair[1]])
	}
	return codes
}

// Learn takes in a dictionary. A repeated value counts where it first is.
func (o *Order) Learn(c *exec.Context, dictionary arrow.ArrayData) (entries, error) {
	const mostRemembered = 64
	if data.IsNil(dictionary) {
		return entries{}, data.Malformed(o.Type, "it has no dictionary")
	}
	if known, ok := o.learnt[dictionary]; ok {
		return known, nil
	}
	values := c.NewColumnOf(o.Type.ValueType)
	err := values.Add(dictionary, 0, dictionary.Len())
	if err == nil && o.plain != o.Type.ValueType {
		values, err = o.cast(c, values, o.plain)
	}
	if err != nil {
		return entries{}, err
	}
	codes, seen, previous := make([]uint32, 0, values.Rows), map[uint32]bool{}, uint32(NoCode)
	if err := c.EachRows(values, 0, values.Rows, func(_ int, rows [][]byte) error {
		for _, value := range rows {
			code := o.add(value)
			if codes = append(codes, code); code != NoCode && !seen[code] {
				o.link(previous, code)
				seen[code], previous = true, code
			}
		}
		return c.Ctx.Err()
	}); err != nil {
		return entries{}, err
	}
	if len(o.learnt) == mostRemembered {
		clear(o.learnt)
	}
	o.learnt[dictionary] = entries{codes, len(seen)}
	return o.learnt[dictionary], nil
}

func (o *Order) add(value []byte) uint32 {
	if value == nil {
		return NoCode
	}
	code, known := o.Codes[string(value)]
	if !known {
		code, o.ranking = uint32(len(o.Values)), nil
		o.Values, o.follows = append(o.Values, string(value)), append(o.follows, nil)
		o.Codes[o.Values[code]] = code
	}
	return code
}

func (o *Order) link(earlier, later uint32) {
	if _, known := o.pairs[[2]uint32{earlier, later}]; !known && earlier != NoCode {
		o.pairs[[2]uint32{earlier, later}], o.follows[earlier], o.ranking = struct{}{}, append(o.follows[earlier], later), nil
	}
}

// LearnChunks takes in the dictionaries of a column, and fails if they conflict.
func (o *Order) LearnChunks(c *exec.Context, col *exec.Column) error {
	for i := range col.Chunks {
		if _, err := o.Learn(c, dictionaryOf(&col.Chunks[i])); err != nil {
			return err
		}
	}
	_, err := o.Ranked()
	return err
}

// Ranked sorts the values topologically, and fails if the dictionaries conflict.
// The result does not depend on the order in which they were learnt.
func (o *Order) Ranked() (*Ranking, error) {
	if o.ranking != nil {
		return o.ranking, nil
	}
	r, waitsFor := &Ranking{Positions: make([]uint32, len(o.Values))}, make([]int, len(o.Values))
	for pair := range o.pairs {
		waitsFor[pair[1]]++
	}
	var ready []uint32
	for code, count := range waitsFor {
		if count == 0 {
			ready = append(ready, uint32(code))
		}
	}
	for fresh := ready; len(ready) > 0; {
		slices.SortFunc(fresh, func(a, b uint32) int { return cmp.Compare(o.Values[b], o.Values[a]) })
		rest, code := ready[:len(ready)-1], ready[len(ready)-1]
		if len(rest) > 0 && r.undecided == nil {
			r.undecided = data.Invalid("the ordered dictionaries do not say whether %s or %s comes first", o.show(o.Values[code]), o.show(o.Values[rest[0]]))
		}
		r.Positions[code], r.Values, ready = uint32(len(r.Values)), append(r.Values, o.Values[code]), rest
		for _, later := range o.follows[code] {
			if waitsFor[later]--; waitsFor[later] == 0 {
				ready = append(ready, later)
			}
		}
		fresh = ready[len(rest):]
	}
	if stuck := slices.IndexFunc(waitsFor, func(count int) bool { return count > 0 }); stuck >= 0 {
		return nil, data.Invalid("the ordered dictionaries have conflicting orders, at or before %s", o.show(o.Values[stuck]))
	}
	r.dictionary = sync.OnceValues(func() (arrow.Array, error) { return o.stored(r.Values) })
	if o.ranking = r; r.undecided == nil {
		o.Certain = r.Positions
	}
	return r, nil
}

// Total is ranked, and also fails if the order of two values is not known.
func (o *Order) Total() (*Ranking, error) {
	r, err := o.Ranked()
	if err != nil {
		return nil, err
	}
	return r, r.undecided
}

// show writes a value for an error.
func (o *Order) show(value string) string {
	row, err := o.stored([]string{value})
	if err != nil {
		return fmt.Sprintf("%.100q", value)
	}
	return fmt.Sprintf("%.100q", row.ValueStr(0))
}

// stored returns values as a dictionary has them, in an array that the collector frees.
func (o *Order) stored(values []string) (arrow.Array, error) {
	return exec.Retained(exec.Planning, func(c *exec.Context) (arrow.ArrayData, error) {
		plain, err := c.ArrayOfRows(o.plain, len(values), func(i int) ([]byte, error) { return append(exec.EmptyRow, values[i]...), nil })
		if err != nil || o.plain == o.Type.ValueType {
			return plain, err
		}
		if len(values) == 0 {
			return AllNull(c, o.Type.ValueType, 0)
		}
		col, err := c.Reopen(plain, nil)
		if err == nil {
			col, err = o.cast(c, col, o.Type.ValueType)
		}
		if err != nil {
			return nil, err
		}
		return col.Chunks[0].Data, nil
	})
}

// CodesOf returns the code of each row. It learns the dictionaries of an ordered
// column; the values of any other must be decoded, and known.
func (o *Order) CodesOf(c *exec.Context, col *exec.Column) ([]uint32, error) {
	codes := view.As[uint32](c.Temporary(4 * col.Rows))
	if types.Ordered(col.Type) == nil {
		return codes, o.findRows(c, codes, col)
	}
	for i := range col.Chunks {
		ch, part, err := &col.Chunks[i], col, error(nil)
		if len(col.Chunks) > 1 {
			part, err = c.OpenChunk(ch)
		}
		if err != nil {
			return nil, err
		}
		known, err := o.Learn(c, part.Dictionary)
		if err != nil {
			return nil, err
		}
		_, indices, err := CheckedEncoding(c, part)
		if err != nil {
			return nil, err
		}
		numbers, rows, err := RowNumbers(c, Selector{Rows: ch.Rows, Indices: indices})
		if err != nil {
			return nil, err
		}
		for row, index := range numbers {
			if codes[ch.Start+row] = NoCode; rows.IsValid(row) {
				codes[ch.Start+row] = known.codes[index]
			}
		}
	}
	return codes, nil
}

func (o *Order) findRows(c *exec.Context, codes []uint32, col *exec.Column) error {
	return c.EachRows(col, 0, col.Rows, func(first int, rows [][]byte) error {
		for i, value := range rows {
			code, known := o.Codes[string(value)]
			switch {
			case value == nil || len(o.Values) == 0: // then the ordered column is all null
				code = NoCode
			case !known:
				return types.ErrorAt(first+i, "%s %s", o.show(string(value)), HasNoPosition)
			}
			codes[first+i] = code
		}
		return c.Ctx.Err()
	})
}

const HasNoPosition = "is not in the ordered dictionary, so it is neither before nor after its values"

// PositionsOf returns the position of each code, as int64.
func (r *Ranking) PositionsOf(c *exec.Context, codes []uint32) *exec.Output {
	out := c.TemporaryOutput(len(codes), 8*len(codes), slices.Contains(codes, NoCode))
	clear(out.Valid)
	positions := view.As[int64](out.Values)
	for row, code := range codes {
		if positions[row] = 0; code == NoCode {
			continue
		}
		if positions[row] = int64(r.Positions[code]); out.Valid != nil {
			out.Valid[row>>3] |= 1 << (row & 7)
		}
	}
	return &out
}

// Encode returns the values that have these codes, with a dictionary of all that are known.
func (o *Order) Encode(c *exec.Context, codes []uint32, dtype arrow.DataType) (arrow.ArrayData, error) {
	r, err := o.Ranked()
	if err != nil {
		return nil, err
	}
	dictionary, err := r.dictionary()
	if err != nil {
		return nil, err
	}
	return Encoded(c, r.PositionsOf(c, codes), dtype, dictionary.Data())
}

// Widen learns an array's dictionary, and returns the same rows with a dictionary that also has
// the values of the earlier ones, if they all have a certain place.
func (o *Order) Widen(c *exec.Context, source arrow.ArrayData) (arrow.ArrayData, error) {
	own, err := o.Learn(c, source.Dictionary())
	if err != nil {
		return nil, err
	}
	r, err := o.Ranked()
	if err != nil || r.undecided != nil || own.distinct == len(r.Values) || uint64(len(r.Values)-1)>>types.InfoOf(o.Type.IndexType).Kind.MagnitudeBits() != 0 {
		return source, err
	}
	col, err := c.Reopen(source, nil)
	if err != nil {
		return nil, err
	}
	codes, err := o.CodesOf(c, col)
	if err != nil {
		return nil, err
	}
	return o.Encode(c, codes, o.Type)
}
