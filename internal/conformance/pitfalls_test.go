package conformance

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

// Each test here is a kind of fault that another Arrow library shipped.

var (
	int8Type    = arrow.PrimitiveTypes.Int8
	int32Type   = arrow.PrimitiveTypes.Int32
	float32Type = arrow.PrimitiveTypes.Float32
)

// many returns a JSON array that repeats its items, to reach the vector loops.
func many(items string, times int) string {
	return "[" + strings.Repeat(items+",", times-1) + items + "]"
}

// masked returns values with the given rows null, and their bytes left in place.
func (s *suite) masked(values arrow.Array, isNull func(row int) bool) arrow.Array {
	valid := make([]byte, (values.Len()+7)/8)
	for row := range values.Len() {
		if !isNull(row) {
			valid[row/8] |= 1 << (row % 8)
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid), values.Data().Buffers()[1]}
	return hold(s, array.MakeFromData(hold(s, array.NewData(values.DataType(), values.Len(), buffers, nil, -1, 0))))
}

func TestOperandsAtEveryPairOfBitOffsets(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		const rows = 330
		a, b := repeat(boolean, nil, rows+65), repeat(boolean, nil, rows+65)
		for i := range a.rows {
			a.rows[i] = sample.Pick(s.Source, nil, boolRow(true), boolRow(false))
			b.rows[i] = sample.Pick(s.Source, nil, boolRow(true), boolRow(false))
		}
		left, right := s.array(a), s.array(b)
		for pair := 0; pair < 66*66; pair += 13 / sample.Rounds(13) {
			i, j := int64(pair/66), int64(pair%66)
			l, r := model{boolean, a.rows[i : i+rows]}, model{boolean, b.rows[j : j+rows]}
			x, y := hold(s, array.NewSlice(left, i, i+rows)), hold(s, array.NewSlice(right, j, j+rows))
			s.checkBinary(volley.NotEqual, x, y, l, r, boolean, func(p, q []byte) ([]byte, bool) { return boolRow(p[0] != q[0]), true })
			got, err := volley.Filter(s.ctx, x, y)
			s.expect(expectation{model: filtered(l, r, false)}, nil, got, err)
		}
	})
}

func TestValidityAcrossAWordBoundary(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		whole := s.json(int32Type, "["+strings.Repeat("7,", 34)+"null,null,null]")
		sliced := hold(s, array.NewSlice(whole, 19, 37))
		s.is(int64Type, "["+strings.Repeat("7,", 15)+"null,null,null]")(volley.Cast(s.ctx, sliced, int64Type))
		s.yields(int64Type, "15")(volley.Count(s.ctx, sliced))

		values, mask := s.json(int32Type, many("1,null", 129)), s.json(boolean, many("true,false", 129))
		s.is(int32Type, many("1", 129))(volley.Filter(s.ctx, values, mask))
	})
}

func TestJunkUnderNulls(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, times := range []int{1, 100} {
			third := func(dtype arrow.DataType, items string) arrow.Array {
				return s.masked(s.json(dtype, many(items, times)), func(row int) bool { return row%3 == 2 })
			}
			values := s.json(int64Type, many("1,2,3", times))
			s.is(int64Type, many("1,2", times))(volley.Filter(s.ctx, values, third(boolean, "true,true,true")))
			s.is(int64Type, many("23,4,null", times))(volley.Take(s.ctx, s.json(int64Type, "[1,23,4,5]"), third(int32Type, "1,2,400")))
			huge := third(int64Type, "0,1,9223372036854775807")
			s.is(int8Type, many("0,1,null", times))(volley.Cast(s.ctx, huge, int8Type))
			s.is(int64Type, many("1,3,null", times))(volley.Add(s.ctx, values, huge))
			s.is(int64Type, many("1,1,null", times))(volley.Divide(s.ctx, values, third(int64Type, "1,2,0")))
			s.yields(int64Type, "1")(volley.Max(s.ctx, huge))
			s.yields(float64Type, "0")(volley.Sum(s.ctx, third(float64Type, `1,-1,"NaN"`)))
		}
	})
}

func TestUnknownNullCountWithoutABitmap(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		buffers := []*memory.Buffer{nil, s.json(int64Type, "[1,2,3]").Data().Buffers()[1]}
		col := hold(s, array.MakeFromData(hold(s, array.NewData(int64Type, 3, buffers, nil, -1, 0))))
		s.yields(int64Type, "3")(volley.Count(s.ctx, col))
		s.yields(int64Type, "6")(volley.Sum(s.ctx, col))
		s.is(int64Type, "[1,3]")(volley.Filter(s.ctx, col, s.json(boolean, "[true,false,true]")))
		s.is(int64Type, "[1,2,3]")(volley.Cast(s.ctx, col, int64Type))
	})
}

func TestAggregateEdges(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.yields(float64Type, "NaN")(volley.Min(s.ctx, s.json(float64Type, many(`"NaN"`, 200))))
		s.yields(float64Type, "+Inf")(volley.Min(s.ctx, s.json(float64Type, many(`"NaN","+Inf"`, 100))))
		s.yields(float64Type, "null")(volley.Min(s.ctx, s.json(float64Type, "[]")))
		s.yields(float64Type, "null")(volley.Max(s.ctx, s.json(float64Type, "[null,null]")))
		s.yields(float64Type, "+Inf")(volley.Sum(s.ctx, s.json(float64Type, `[10,"+Inf",10,10]`)))

		s.fails(errorOf(volley.Sum(s.ctx, s.json(int64Type, many("4611686018427387904", 2)))), arrow.ErrInvalid, "9223372036854775808")
		there, back := strings.Repeat("9223372036854775807,", 100), strings.Repeat("-9223372036854775807,", 100)
		s.yields(int64Type, "5")(volley.Sum(s.ctx, s.json(int64Type, "["+there+back+"5]")))
		s.yields(float64Type, "4.611686018427388e+18")(volley.Mean(s.ctx, s.json(int64Type, "[9223372036854775807,1]")))

		rows := sample.Rounds(1 << 21)
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(bytes.Repeat(floatRow(float32Type, 255), rows))}
		s.yields(float64Type, "255")(volley.Mean(s.ctx, array.MakeFromData(array.NewData(float32Type, rows, buffers, nil, 0, 0))))
	})
}

func TestCastEdges(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, times := range []int{1, 128} {
			cast := func(from arrow.DataType, item string, to arrow.DataType, opts ...volley.CastOption) (volley.Column, error) {
				return volley.Cast(s.ctx, s.json(from, many(item, times)), to, opts...)
			}
			s.fails(errorOf(cast(float64Type, "1e308", int32Type, volley.AllowRounding())), arrow.ErrInvalid, "row 0", "1e+308", "out of range")
			s.fails(errorOf(cast(float64Type, "1e300", float32Type)), arrow.ErrInvalid, "out of range")
			s.fails(errorOf(cast(float64Type, "9223372036854775808", int64Type)), arrow.ErrInvalid)
			s.is(int64Type, many("-9223372036854775808", times))(cast(float64Type, "-9223372036854775808", int64Type))
			s.is(float64Type, many("18014398509481984", times))(cast(int64Type, "18014398509481984", float64Type))
			s.fails(errorOf(cast(int64Type, "9007199254740993", float64Type)), arrow.ErrInvalid, "9007199254740993", "exactly")
			s.is(arrow.FixedWidthTypes.Date32, many("-1", times))(
				cast(&arrow.TimestampType{Unit: arrow.Millisecond}, "-5", arrow.FixedWidthTypes.Date32, volley.AllowRounding()))
		}
	})
}

func TestTakeDoesNotJoinChunks(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		if s.device != nil {
			sample.NotApplicable(s, "a forced upload makes one array")
		}
		values := make([]int64, 1<<20)
		values[7] = 42
		chunked := hold(s, arrow.NewChunked(int64Type, []arrow.Array{int64Array(values), int64Array(values)}))
		indices := s.json(int32Type, "[1048583]")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.is(int64Type, "[42]")(volley.Take(s.ctx, chunked, indices))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			s.Fatalf("taking one row allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
	})
}

func TestDecimalsAtAnAddressThatIsEightModSixteen(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		dtype := &arrow.Decimal128Type{Precision: 10}
		aligned := s.json(dtype, many("1,2", 100)).Data().Buffers()[1].Bytes()
		skewed := memory.DefaultAllocator.Allocate(len(aligned) + 8)[8:]
		if copy(skewed, aligned); uintptr(unsafe.Pointer(&skewed[0]))%16 != 8 {
			s.Fatal("the allocator does not align")
		}
		col := array.MakeFromData(array.NewData(dtype, 200, []*memory.Buffer{nil, memory.NewBufferBytes(skewed)}, nil, 0, 0))
		s.is(dtype, many("2", 100))(volley.Filter(s.ctx, col, s.json(boolean, many("false,true", 100))))
		s.is(dtype, many("2", 100))(volley.Take(s.ctx, col, s.json(int32Type, many("199", 100))))
	})
}

// everyOperation runs each family once, and returns the results.
func (s *suite) everyOperation(values, mask, indices volley.Column) []volley.Column {
	var results []volley.Column
	keep := func(result volley.Column, err error) {
		s.Helper()
		s.ok(err)
		results = append(results, result)
	}
	s.ok(errorOf(volley.Mean(s.ctx, values)))
	s.ok(errorOf(volley.Min(s.ctx, values)))
	keep(volley.Filter(s.ctx, values, mask, volley.KeepNulls()))
	keep(volley.Filter(s.ctx, mask, mask))
	keep(volley.Take(s.ctx, values, indices))
	keep(volley.Take(s.ctx, mask, indices))
	keep(volley.Take(s.ctx, s.json(int32Type, "[]"), s.json(int32Type, many("null", 77))))
	keep(volley.Cast(s.ctx, values, int8Type, volley.NullOnError()))
	keep(volley.Cast(s.ctx, values, boolean))
	keep(volley.Cast(s.ctx, mask, float32Type))
	keep(volley.LessEqual(s.ctx, values, 3))
	keep(volley.NotEqual(s.ctx, values, math.NaN()))
	keep(volley.Or(s.ctx, mask, false))
	keep(volley.Not(s.ctx, mask))
	keep(volley.IsNull(s.ctx, values))
	keep(volley.Divide(s.ctx, values, 7))
	return results
}

// A result must be the same, to the last byte of its capacity, whatever its
// memory held before.
func TestAPooledBufferShowsNoOldBytes(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(40, func() {
			rows := 1 + s.Rows(300)
			values, mask := s.column(s.model(int32Type, rows)), s.column(s.model(boolean, rows))
			indices := s.column(s.indices(int32Type, rows, rows, false))
			var contents [2][][]byte
			for i, poison := range []byte{0x00, 0xFF} {
				pool := volley.NewPool()
				var buffers [][]byte
				for size := 64; size < 2048; size += 8 {
					buffers = append(buffers, pool.Allocate(size))
				}
				for _, b := range buffers {
					copy(b[:cap(b)], bytes.Repeat([]byte{poison}, cap(b)))
					pool.Free(b)
				}
				pooled := *s
				pooled.ctx = compute.WithAllocator(s.ctx, pool)
				for _, result := range pooled.everyOperation(values, mask, indices) {
					for _, buffer := range chunksOf(hold(s, result))[0].Data().Buffers() {
						if buffer != nil {
							contents[i] = append(contents[i], buffer.Buf()[:cap(buffer.Buf())])
						}
					}
				}
			}
			if !slices.EqualFunc(contents[0], contents[1], bytes.Equal) {
				s.Fatalf("with %d rows, a result depends on what the pool's memory held", rows)
			}
		})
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

func TestATakeOfNullsFromNoChunks(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		for _, dtype := range []arrow.DataType{text, dictionaryOf(text)} {
			s.gives(dtype, "[null]")(volley.Take(s.ctx, hold(s, arrow.NewChunked(dtype, nil)), s.json(int8Type, "[null]")))
		}
	})
}
