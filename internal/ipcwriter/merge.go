package ipcwriter

import (
	"cmp"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/rowkey"
)

var (
	codeType  = arrow.PrimitiveTypes.Int32
	orderType = &arrow.DictionaryType{IndexType: codeType, ValueType: arrow.PrimitiveTypes.Int64, Ordered: true}
)

// A merger makes one dictionary of all those of a field. The first is kept whole, and
// a value's code is its place among those and the ones that later dictionaries add.
type merger struct {
	dtype  *arrow.DictionaryType
	parts  []arrow.Array // the values, by code
	count  int64
	codes  map[string]int64 // by key; nil while there has been one dictionary
	orders []arrow.Array    // for each ordered dictionary, a null whose own dictionary is those codes

	latest, latestCodes arrow.Array

	values, indices arrow.Array // once it is settled: the dictionary, and the index of each code
}

func (m *merger) release() {
	if data.ReleaseAll(&m.parts); m.latest != nil {
		m.latest.Release()
		m.latestCodes.Release()
	}
}

// encode returns the code of each row of a dictionary array.
func (m *merger) encode(e *editor, d arrow.ArrayData) (arrow.ArrayData, error) {
	if values := e.arrayOf(d.Dictionary()); !rowkey.Same(m.latest, values) {
		if err := m.add(e, values); err != nil {
			return nil, err
		}
	} else {
		values.Retain() // so that the next batch is known by its address
		m.latest.Release()
		m.latest = values
	}
	codes, err := e.take(m.latestCodes, e.arrayOf(e.newData(m.dtype.IndexType, d, nil)))
	if err != nil {
		return nil, err
	}
	return codes.Data(), nil
}

func (m *merger) add(e *editor, values arrow.Array) (err error) {
	fresh, codes := values, data.Sequence[int64](0, values.Len())
	if m.latest == nil {
		m.count = int64(values.Len())
	} else {
		if m.codes == nil {
			m.codes, m.count = map[string]int64{}, 0
			m.number(m.parts[0], true)
		}
		var rows []int64
		codes, rows = m.number(values, false)
		if fresh, err = e.take(values, integers(rows)); err != nil {
			return err
		}
	}
	narrow, err := volley.Cast(e.ctx, integers(codes), codeType)
	if err != nil {
		return data.Invalid("its dictionaries have more than %d values: %w", math.MaxInt32, err)
	}
	if m.latest != nil {
		m.latest.Release()
		m.latestCodes.Release()
	}
	if m.dtype.Ordered {
		null := array.MakeArrayOfNull(memory.DefaultAllocator, codeType, 1)
		m.orders = append(m.orders, array.NewDictionaryArray(orderType, null, integers(codes)))
	}
	values.Retain()
	fresh.Retain()
	m.latest, m.latestCodes, m.parts = values, narrow.(arrow.Array), append(m.parts, fresh)
	return nil
}

// number returns the code of each value, and the rows of those that have new ones.
// In the first dictionary, a repeated value uses up a code too.
func (m *merger) number(values arrow.Array, isFirst bool) (codes, freshRows []int64) {
	var key []byte
	for row := range values.Len() {
		key = rowkey.Append(key[:0], values, row)
		code, known := m.codes[string(key)]
		if !known {
			code, m.codes[string(key)] = m.count, m.count
		}
		if isFirst {
			code = m.count
		}
		if code == m.count {
			m.count, freshRows = m.count+1, append(freshRows, int64(row))
		}
		codes = append(codes, code)
	}
	return codes, freshRows
}

// order returns the codes in an order that suits every dictionary, as a take from their chunks finds one.
func (m *merger) order(e *editor) (codes []int64, err error) {
	if len(m.orders) < 2 {
		return data.Sequence[int64](0, int(m.count)), nil
	}
	taken, err := volley.Take(e.ctx, arrow.NewChunked(orderType, m.orders), integers([]int64{0}))
	if err != nil {
		return nil, cmp.Or(e.ctx.Err(), data.Invalid("its dictionaries disagree on their order, and an Arrow file has only one; write an Arrow stream or Parquet, or cast it to %s", m.dtype.ValueType))
	}
	e.held = append(e.held, taken)
	return taken.Chunk(0).(*array.Dictionary).Dictionary().(*array.Int64).Int64Values(), nil
}

// settle makes the dictionary, which the editor holds. The indices get wider if they must.
func (m *merger) settle(e *editor) error {
	if len(m.parts) == 0 {
		return nil
	}
	order, err := m.order(e)
	if err != nil {
		return err
	}
	values := m.parts[0]
	if m.codes = nil; len(m.parts) > 1 {
		parts := arrow.NewChunked(values.DataType(), m.parts)
		defer parts.Release()
		ordered, err := volley.Take(e.ctx, parts, integers(order))
		if err != nil {
			return err
		}
		e.held, values = append(e.held, ordered), ordered.Chunk(0)
	}
	compact, err := e.compact(values.Data())
	if err != nil {
		return err
	}
	indices := make([]int64, len(order))
	for index, code := range order {
		indices[code] = int64(index)
	}
	for _, indexType := range []arrow.DataType{m.dtype.IndexType, arrow.PrimitiveTypes.Int16, codeType} {
		var narrow volley.Column
		if narrow, err = volley.Cast(e.ctx, integers(indices), indexType); err == nil {
			m.dtype = &arrow.DictionaryType{IndexType: indexType, ValueType: m.dtype.ValueType, Ordered: m.dtype.Ordered}
			m.values, m.indices = array.MakeFromData(compact), narrow.(arrow.Array)
			e.held = append(e.held, m.values, m.indices)
			break
		}
	}
	return err
}

// decode returns the dictionary array that some codes stand for.
func (m *merger) decode(e *editor, codes arrow.ArrayData) (arrow.ArrayData, error) {
	indices, err := e.take(m.indices, e.arrayOf(codes))
	if err != nil {
		return nil, err
	}
	return e.encoded(m.dtype, indices.Data(), m.values), nil
}
