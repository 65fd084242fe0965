package conformance

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

// plain rebuilds a model in ordinary padded memory, which arrow-go's kernels need.
func (s *suite) plain(m model) arrow.Array {
	result, err := array.Concatenate([]arrow.Array{s.array(m), s.json(m.dtype, "[]")}, memory.DefaultAllocator)
	s.ok(err)
	return hold(s, result)
}

func TestAgreesWithArrowGo(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		agree := func(theirs arrow.Array, err error) func(volley.Column, error) {
			s.ok(err)
			return func(ours volley.Column, err error) {
				s.Helper()
				s.expect(expectation{model: read(hold(s, theirs))}, nil, ours, err)
			}
		}
		call := func(name string, left, right arrow.Array) (arrow.Array, error) {
			result, err := compute.CallFunction(s.Context(), name, nil, compute.NewDatumWithoutOwning(left), compute.NewDatumWithoutOwning(right))
			if err != nil {
				return nil, err
			}
			defer result.Release()
			return result.(*compute.ArrayDatum).MakeArray(), nil
		}
		s.rounds(200, func() {
			dtype, rows := sample.Pick(s.Source, numberTypes...), 1+s.length()
			a, b := s.plain(s.model(dtype, rows)), s.plain(s.model(dtype, rows))
			p, q := s.plain(s.model(boolean, rows)), s.plain(s.model(boolean, rows))
			indices := s.plain(s.indices(int32Type, rows, rows, false))

			agree(compute.FilterArray(s.Context(), a, p, compute.FilterOptions{}))(volley.Filter(s.ctx, a, p))
			agree(compute.FilterArray(s.Context(), a, p, compute.FilterOptions{NullSelection: compute.SelectionEmitNulls}))(
				volley.Filter(s.ctx, a, p, volley.KeepNulls()))
			agree(compute.TakeArray(s.Context(), a, indices))(volley.Take(s.ctx, a, indices))
			agree(call("equal", a, b))(volley.Equal(s.ctx, a, b))
			agree(call("less_equal", a, b))(volley.LessEqual(s.ctx, a, b))
			agree(call("and_kleene", p, q))(volley.And(s.ctx, p, q))
			agree(call("or_kleene", p, q))(volley.Or(s.ctx, p, q))
			agree(compute.CastToType(s.Context(), p, dtype))(volley.Cast(s.ctx, p, dtype))
			agree(compute.CastToType(s.Context(), indices, float64Type))(volley.Cast(s.ctx, indices, float64Type))
		})
	})
}

func TestOtherLayouts(t *testing.T) {
	text := arrow.BinaryTypes.String
	onEachBackend(t, func(s *suite) {
		for _, dtype := range []arrow.DataType{text, &arrow.DictionaryType{IndexType: int8Type, ValueType: text}} {
			same := func(want string) func(volley.Column, error) {
				return func(got volley.Column, err error) {
					s.Helper()
					s.ok(err)
					row, expected := 0, s.json(dtype, want)
					for _, chunk := range chunksOf(hold(s, got)) {
						for i := range chunk.Len() {
							if chunk.ValueStr(i) != expected.ValueStr(row) {
								s.Fatalf("got %v, want %s", chunksOf(got), want)
							}
							row++
						}
					}
					if row != expected.Len() {
						s.Fatalf("got %d rows, want %s", row, want)
					}
				}
			}
			whole := s.json(dtype, `["a", null, "c", "d"]`)
			chunked := hold(s, arrow.NewChunked(dtype, []arrow.Array{s.json(dtype, `["a", null]`), s.json(dtype, `["c", "d"]`)}))
			for _, col := range []volley.Column{whole, chunked} {
				mask := s.json(boolean, "[true, true, null, true]")
				same(`["a", null, "d"]`)(volley.Filter(s.ctx, col, mask))
				same(`["a", null, null, "d"]`)(volley.Filter(s.ctx, col, mask, volley.KeepNulls()))
				same(`["d", null, "a"]`)(volley.Take(s.ctx, col, s.json(int8Type, "[3, null, 0]")))
				s.fails(errorOf(volley.Take(s.ctx, col, s.json(int8Type, "[4]"))), arrow.ErrIndex)
				s.yields(int64Type, "3")(volley.Count(s.ctx, col))
			}
			same("[null]")(volley.Take(s.ctx, hold(s, arrow.NewChunked(dtype, nil)), s.json(int8Type, "[null]")))
		}
	})
}

func TestNullsThatAreNotInABitmap(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		values := s.json(int32Type, "[1, null]")
		dictionary := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: int8Type, ValueType: int32Type}, s.json(int8Type, "[0, 1, null]"), values)
		runs := array.NewRunEndEncodedArray(s.json(int32Type, "[1, 3]"), values, 3, 0)
		union, err := array.NewDenseUnionFromArrays(s.json(int8Type, "[0, 0, 0]"), s.json(int32Type, "[0, 1, 1]"), []arrow.Array{values})
		s.ok(err)
		for _, col := range []arrow.Array{dictionary, runs, union} {
			s.is(boolean, "[false, true, true]")(volley.IsNull(s.ctx, hold(s, col)))
			s.yields(int64Type, "1")(volley.Count(s.ctx, col))
		}
		s.yields(int64Type, "0")(volley.Count(s.ctx, array.NewNull(3)))
	})
}
