package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/arrowgo"
)

// A twin makes each call of arrow-go's with and without Volley behind it.
type twin struct {
	*testing.T
	sample.Source
	withVolley context.Context
	mem        *memory.CheckedAllocator
}

var twinTypes = []arrow.DataType{
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Boolean, arrow.BinaryTypes.String,
	arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_s, arrow.FixedWidthTypes.Timestamp_ms,
	&arrow.TimestampType{Unit: arrow.Microsecond}, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ns,
}

// anyType copies a type that has a unit, since arrow-go's arithmetic overwrites that.
func (w *twin) anyType() arrow.DataType {
	switch dtype := sample.Pick(w.Source, twinTypes...).(type) {
	case *arrow.TimestampType:
		return &arrow.TimestampType{Unit: dtype.Unit, TimeZone: dtype.TimeZone}
	case *arrow.DurationType:
		return &arrow.DurationType{Unit: dtype.Unit}
	default:
		return dtype
	}
}

func newTwin(t *testing.T) *twin {
	if strconv.IntSize == 32 {
		sample.Lacks(t, "64-bit", "with 32 bits, arrow-go refuses some integers that fit their wider type")
	}
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	return &twin{t, sample.New(t), arrowgo.WithVolley(compute.WithAllocator(t.Context(), mem)), mem}
}

// array draws whole numbers below a bound, so that checked calls succeed, or any
// values if the bound is zero.
func (w *twin) array(dtype arrow.DataType, rows int, nullable bool, below int) arrow.Array {
	offset := sample.Pick(w.Source, 0, 0, w.IntN(20))
	buffers, nulls := []*memory.Buffer{nil, nil}, 0
	switch total := offset + rows; {
	case dtype.ID() == arrow.BOOL:
		buffers[1] = memory.NewBufferBytes(w.Bits(total))
	case dtype.ID() == arrow.STRING:
		offsets, text := []int32{0}, []byte{}
		for range total {
			text = fmt.Append(text, w.IntN(12))
			offsets = append(offsets, int32(len(text)))
		}
		buffers = []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(text)}
	case below == 0:
		buffers[1] = memory.NewBufferBytes(w.Values(kindOf(dtype), total))
	default:
		var values []byte
		for range total {
			row, _ := encode(twinTypes[slices.IndexFunc(twinTypes[:10], func(t arrow.DataType) bool { return kindOf(t) == kindOf(dtype) })], exact().SetInt64(int64(w.IntN(below))))
			values = append(values, row...)
		}
		buffers[1] = memory.NewBufferBytes(values)
	}
	if nullable {
		buffers[0], nulls = memory.NewBufferBytes(w.Bits(offset+rows)), array.UnknownNullCount
	} else if dtype.ID() == arrow.BOOL || dtype.ID() == arrow.STRING { // arrow-go's filter can panic if these have no bitmap
		buffers[0] = memory.NewBufferBytes(slices.Repeat([]byte{0xff}, (offset+rows)/8+1))
	}
	return array.MakeFromData(array.NewData(dtype, rows, buffers, nil, nulls, offset))
}

func (w *twin) datum(dtype arrow.DataType, rows int, nullable bool, below int) compute.Datum {
	whole := w.array(dtype, rows, nullable, below)
	if w.IntN(4) > 0 {
		return compute.NewDatum(whole)
	}
	cut := int64(w.IntN(rows + 1))
	if cut == 0 || cut == int64(rows) { // arrow-go panics on some empty chunks
		return compute.NewDatum(arrow.NewChunked(dtype, []arrow.Array{whole}))
	}
	return compute.NewDatum(arrow.NewChunked(dtype, []arrow.Array{array.NewSlice(whole, 0, cut), array.NewSlice(whole, cut, int64(rows))}))
}

func (w *twin) operand(dtype arrow.DataType, rows int) compute.Datum {
	return w.datum(dtype, rows, w.IntN(2) == 0, sample.Pick(w.Source, 0, 11))
}

func hasNulls(d compute.Datum) bool { return d.(compute.ArrayLikeDatum).NullN() != 0 }

// spell shows all that a caller can tell about a call's outcome.
func spell(result compute.Datum, err error) string {
	if err != nil {
		kinds := []error{arrow.ErrInvalid, arrow.ErrIndex, arrow.ErrType, arrow.ErrNotImplemented}
		return fmt.Sprint("error ", slices.IndexFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }))
	}
	if result == nil {
		return "no result"
	}
	defer result.Release()
	switch result := result.(type) {
	case *compute.ScalarDatum:
		return fmt.Sprint("scalar ", result.Type(), result.Value)
	case *compute.RecordDatum:
		return fmt.Sprint(result.Value)
	case *compute.ChunkedDatum:
		chunks := slices.DeleteFunc(slices.Clone(result.Chunks()), func(a arrow.Array) bool { return a.Len() == 0 })
		return fmt.Sprint("chunked ", result.Type(), result.Value.NullN(), chunks)
	}
	values := result.(*compute.ArrayDatum).MakeArray()
	defer values.Release()
	return fmt.Sprint("array ", values.DataType(), values.NullN(), values)
}

func typeIDOf(d compute.Datum) arrow.Type { return d.(compute.ArrayLikeDatum).Type().ID() }

// hasWrapped reports a wrong result of checked arithmetic, since arrow-go misses some overflows.
func hasWrapped(name string, args []compute.Datum, result compute.Datum) bool {
	if name != "add" && name != "subtract" && name != "divide" {
		return false
	}
	if id := typeIDOf(result); arrow.IsFloating(id) || arrow.IsDecimal(id) {
		return false
	}
	for row := range int(result.Len()) {
		got := exactAt(result, row)
		if got == nil {
			continue
		}
		a, b := exactAt(args[0], row), exactAt(args[1], row)
		if name == "add" && got.Cmp(exact().Add(a, b)) != 0 || name == "subtract" && got.Cmp(exact().Sub(a, b)) != 0 || name == "divide" && got.Sign()*a.Sign()*b.Sign() < 0 {
			return true
		}
	}
	return false
}

// exactAt returns an integer, or a temporal value in one unit for all; or nil for null.
func exactAt(d compute.Datum, row int) *big.Float {
	var value scalar.Scalar
	if one, isScalar := d.(*compute.ScalarDatum); isScalar {
		value = one.Value
	} else {
		chunks := d.(compute.ArrayLikeDatum).Chunks()
		if _, isMade := d.(*compute.ArrayDatum); isMade {
			defer chunks[0].Release()
		}
		for ; row >= chunks[0].Len(); chunks = chunks[1:] {
			row -= chunks[0].Len()
		}
		value, _ = scalar.GetScalar(chunks[0], row) // the row is in range
	}
	if !value.IsValid() {
		return nil
	}
	return exact().Mul(decode(value.DataType(), value.(scalar.PrimitiveScalar).Data()), tickOf(value.DataType()))
}

func (w *twin) agrees(name string, options compute.FunctionOptions, args ...compute.Datum) {
	w.Helper()
	stock := memory.NewCheckedAllocator(memory.DefaultAllocator)
	original := name
	if name == "subtract_unchecked" && typeIDOf(args[0]) == arrow.DATE32 && typeIDOf(args[1]) == arrow.DATE32 {
		original = "subtract" // the other counts its seconds in 32 bits
	}
	result, err := compute.CallFunction(compute.WithAllocator(w.Context(), stock), original, options, args...)
	if err == nil && hasWrapped(name, args, result) {
		result.Release()
		err = arrow.ErrInvalid
	}
	want := spell(result, err)
	before := w.mem.CurrentAlloc()
	if got := spell(compute.CallFunction(w.withVolley, name, options, args...)); got != want {
		for _, arg := range args {
			w.Log(spell(compute.NewDatum(arg), nil))
		}
		w.Fatalf("%s %+v:\n got %s\nwant %s", name, options, got, want)
	}
	if leaked := w.mem.CurrentAlloc() - before; leaked > stock.CurrentAlloc() { // arrow-go leaks in some calls
		w.Fatalf("%s %+v leaked %d bytes", name, options, leaked)
	}
}

// served keeps a test from passing because every call went to arrow-go.
func (w *twin) served(names ...string) {
	counts := arrowgo.Counts(w.withVolley)
	for _, name := range names {
		if counts[name].Served == 0 {
			w.Errorf("%s: %+v", name, counts[name])
		}
	}
}

func TestDropInSelectsAsArrowGoDoes(t *testing.T) {
	w := newTwin(t)
	for range sample.Rounds(1500) {
		dtype, rows := w.anyType(), 1+w.Rows(150)                                     // arrow-go returns nil for no chunks
		values := w.datum(dtype, rows, dtype.ID() != arrow.BOOL && w.IntN(2) == 0, 0) // arrow-go filters nullable booleans wrongly
		options := &compute.FilterOptions{NullSelection: sample.Pick(w.Source, compute.SelectionDropNulls, compute.SelectionEmitNulls)}
		mask := w.datum(arrow.FixedWidthTypes.Boolean, rows+w.IntN(40)/39, dtype.ID() != arrow.BOOL && w.IntN(2) == 0, 0)
		w.agrees("filter", options, values, mask)
		indices := w.datum(sample.Pick(w.Source, twinTypes[:8]...), 1+w.Rows(150), w.IntN(2) == 0, min(rows+1, 100))
		if values.Kind() != compute.KindChunked || !hasNulls(indices) { // arrow-go gives nulls for a chunk of indices that has none
			w.agrees("take", nil, values, indices)
		}
		batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: dtype, Nullable: true}}, nil), []arrow.Array{w.array(dtype, rows, true, 0)}, -1)
		w.agrees("filter", options, compute.NewDatum(batch), mask)
	}
	w.served("filter", "array_take")
}

func TestDropInCastsAsArrowGoDoes(t *testing.T) {
	w := newTwin(t)
	for range sample.Rounds(6000) {
		to := w.anyType()
		options := sample.Pick(w.Source, compute.SafeCastOptions(to), compute.UnsafeCastOptions(to), &compute.CastOptions{ToType: to, AllowFloatTruncate: true})
		from, rows := w.anyType(), sample.Pick(w.Source, 1, 2, 1+w.Rows(150))
		values := w.operand(from, rows)
		if from.ID() == arrow.BOOL { // arrow-go misreads sliced booleans
			values = compute.NewDatum(array.MakeFromData(array.NewData(from, rows, []*memory.Buffer{nil, memory.NewBufferBytes(w.Bits(rows))}, nil, 0, 0)))
		}
		if to.ID() != arrow.BOOL || values.Kind() != compute.KindChunked { // and writes each chunk's booleans over the first's
			w.agrees("cast", options, values)
		}
	}
	w.served("cast")
}

func TestDropInOnDecimalsAndSets(t *testing.T) {
	w := newTwin(t)
	names := []string{"equal", "less", "greater_equal", "add", "subtract_unchecked", "multiply"}
	for range sample.Rounds(1500) {
		rows := 1 + w.Rows(150)
		types := []arrow.DataType{decimal(5, 2), decimal(18, 0), decimal(19, 4), decimal(38, 2), &arrow.Decimal256Type{Precision: 40, Scale: 3}}
		dtype := sample.Pick(w.Source, types...)
		decimals := func(dtype arrow.DataType) compute.Datum {
			digits := w.array(arrow.PrimitiveTypes.Int8, rows, w.IntN(2) == 0, 0)
			col, err := volley.Cast(t.Context(), digits, dtype)
			if err != nil {
				t.Fatal(err)
			}
			return compute.NewDatum(col)
		}
		w.agrees(sample.Pick(w.Source, names...), nil, decimals(dtype), decimals(sample.Pick(w.Source, dtype, dtype, sample.Pick(w.Source, types...))))

		dtype = sample.Pick(w.Source, int32Type, int64Type, float64Type, arrow.DataType(arrow.BinaryTypes.String))
		set := compute.NewDatum(w.array(dtype, w.IntN(6), w.IntN(3) == 0, 11))
		w.agrees("is_in", &compute.SetOptions{ValueSet: set, NullBehavior: compute.NullMatchingBehavior(w.IntN(4))}, compute.NewDatum(w.array(dtype, rows, w.IntN(2) == 0, 11)))
	}
	w.served(append(names, "is_in")...)
}

func TestDropInComputesAsArrowGoDoes(t *testing.T) {
	w := newTwin(t)
	binary := []string{
		"equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "add", "add_unchecked",
		"subtract", "subtract_unchecked", "multiply", "multiply_unchecked", "divide", "divide_unchecked",
	}
	for range sample.Rounds(6000) {
		dtype, rows := w.anyType(), sample.Pick(w.Source, 1, 2, 1+w.Rows(150))
		second := func(dtype arrow.DataType) compute.Datum {
			if w.IntN(3) > 0 {
				return w.operand(dtype, rows)
			}
			value, err := scalar.GetScalar(w.array(dtype, 1, w.IntN(8) == 0, sample.Pick(w.Source, 0, 11)), 0)
			if err != nil {
				t.Fatal(err)
			}
			return compute.NewDatum(value)
		}
		args := []compute.Datum{w.operand(dtype, rows), second(sample.Pick(w.Source, dtype, dtype, w.anyType()))}
		w.Shuffle(2, func(i, j int) { args[i], args[j] = args[j], args[i] })
		// arrow-go's checked arithmetic fails on the bytes under a null.
		if name := sample.Pick(w.Source, binary...); !slices.Contains([]string{"add", "subtract", "multiply"}, name) || !slices.ContainsFunc(args, hasNulls) {
			w.agrees(name, nil, args...)
		}

		boolean := arrow.FixedWidthTypes.Boolean
		w.agrees(sample.Pick(w.Source, "and_kleene", "or_kleene"), nil, w.operand(boolean, rows), second(boolean))
		w.agrees("not", nil, w.operand(boolean, rows))
		w.agrees("is_null", &compute.NullOptions{NanIsNull: w.IntN(4) == 0}, w.operand(dtype, rows))
		w.agrees("sum", &compute.ScalarAggregateOptions{SkipNulls: w.IntN(3) > 0, MinCount: uint32(w.IntN(3))}, w.operand(dtype, rows))
		w.agrees("count", &compute.CountOptions{Mode: compute.CountMode(w.IntN(3))}, w.operand(dtype, rows))
	}
	w.served(append(binary, "and_kleene", "or_kleene", "not", "is_null", "sum", "count")...)
}
