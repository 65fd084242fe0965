package gpu_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

func drawDecimalType(s sample.Source) arrow.DataType {
	shape := func(most int) (precision, scale int32) {
		precision = int32(sample.Pick(s, most, most-1, 1+s.IntN(most)))
		return precision, sample.Pick(s, 0, min(2, precision), s.Int32N(precision+1))
	}
	switch s.IntN(6) {
	case 0:
		precision, scale := shape(9)
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case 1:
		precision, scale := shape(18)
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case 2:
		precision, scale := shape(76)
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	precision, scale := shape(38)
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

// drawDecimals returns values of up to some digits, many of them next to a power of two or of ten.
func drawDecimals(s sample.Source, dtype arrow.DataType, rows int) arrow.Array {
	precision, width := types.PrecisionOf(dtype), dtype.(arrow.FixedWidthDataType).Bytes()
	power := func(base, exponent int) *big.Int {
		return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
	}
	digits, values := sample.Pick(s, precision, precision, 1+s.IntN(precision)), make([]byte, rows*width)
	for row := range rows {
		n := sample.Pick(s, new(big.Int).SetBytes(s.Junk(1+s.IntN(32))), power(10, s.IntN(digits+1)), power(2, sample.Pick(s, 31, 32, 53, 63, 64, 127, 128, 192)))
		n.Mod(n.Add(n, big.NewInt(s.Int64N(3)-1)), power(10, digits))
		value, _ := kernels.Int256FromBig(n)
		value.NegateIf(s.IntN(2) == 0).Store(values[row*width:][:width])
	}
	var valid *memory.Buffer
	if s.IntN(2) == 0 {
		valid = memory.NewBufferBytes(s.Bits(rows))
	}
	return array.MakeFromData(array.NewData(dtype, rows, []*memory.Buffer{valid, memory.NewBufferBytes(values)}, nil, array.UnknownNullCount, 0))
}

func TestDecimalsAgreeWithTheCPU(t *testing.T) {
	f, s := newFixture(t), sample.New(t)
	answered, failed := map[int]int{}, 0
	var queries []query
	for range sample.Rounds(150) {
		rows := sample.Pick(s, 1, 3, 40, 40, 40, 2100)
		left, right, to := drawDecimalType(s), drawDecimalType(s), drawDecimalType(s)
		host := named(drawDecimals(s, left, rows), drawDecimals(s, right, rows), filled(sample.Pick(s, types.OfKind[:kernels.Float32]...), rows, func(int) int64 { return s.Int64N(6) - 1 }))
		literal := sample.Pick(s, "0", "1", "-3", "0.05", "-12.345", "1e30", "1e-30", "1e200", "9223372036854775807")
		queries = []query{
			{list: "a + b"}, {list: "a - b"}, {list: "a * b"}, {filter: "b != 0", list: "a / b"}, {list: "c / a"}, {list: "c - a"}, {list: "a * c"}, {list: "abs(a), a * float64(c)"},
			{list: "a < b, a <= b, a == b, a != b, a > c, c >= a"}, {list: fmt.Sprintf("a < %s, a <= %[1]s, a == %[1]s, a != %[1]s, a > %[1]s, %[1]s <= a", literal)},
			{list: "1 - a"}, {list: "a * 1.5"}, {list: "if_else(c > 2, a, b)"},
			{list: fmt.Sprintf("cast(a, %q)", to)}, {list: fmt.Sprintf(`cast(a, %q, "null"), cast(b, %[1]q, "round", "null"), cast(c, %[1]q, "null")`, to)},
			{list: `cast(a, "int16", "null"), cast(a, "uint64", "round", "null"), cast(b, "int64", "round", "null"), float64(b)`},
			{"", "", "sum(a)", true}, {"", "", "mean(a), min(a), max(b), count(b)", true}, {"", "c", "sum(a)", true}, {"", "c", "mean(b), min(a), max(a)", true}, {"", "a", "count()", true},
		}
		resident := f.resident(host)
		for i, q := range queries {
			if explained, err := q.on(resident).Explain(f.ctx); err != nil || strings.Contains(explained.String(), "lacks") {
				continue // the result or an operand would need more than 76 digits
			}
			if f.agrees(q, host, resident) == nil {
				answered[i]++
			} else {
				failed++
			}
		}
	}
	if len(answered) < len(queries) || failed == 0 {
		t.Errorf("%d failed, and the queries were answered so often: %v", failed, answered)
	}
}

func TestSingleCallsOnResidentDecimals(t *testing.T) {
	f, s := newFixture(t), sample.New(t)
	for range sample.Rounds(40) {
		host := drawDecimals(s, drawDecimalType(s), sample.Pick(s, 0, 5, 3000))
		resident := f.upload(host)
		for _, call := range [][]any{{"sum"}, {"mean"}, {"min"}, {"max"}, {"abs"}, {"multiply", 3}, {"less", 2.5}, {"is_in", 1, 0}, {"cast", "int64"}} {
			want, wantErr := volley.Call(volley.WithBackend(background, dispatch.Go), call[0].(string), slices.Concat([]any{host}, call[1:])...)
			got, err := volley.Call(f.ctx, call[0].(string), slices.Concat([]any{resident}, call[1:])...)
			if err == nil {
				keep(f, got)
			}
			if col, ok := got.(*gpu.Array); ok && wantErr == nil {
				f.holds(col, want.(arrow.Array))
			} else if fmt.Sprint(got, err) != fmt.Sprint(want, wantErr) {
				t.Fatalf("%v of %s: got %v and %v, want %v and %v", call, host.DataType(), got, err, want, wantErr)
			}
		}
	}
}

func TestASumThatOverflowsIsTheCPUsError(t *testing.T) {
	f := newFixture(t)
	nines := `"` + strings.Repeat("9", 76) + `"`
	for _, c := range []struct {
		dtype arrow.DataType
		most  string
	}{{int64Type, "9223372036854775807"}, {int64Type, "-9223372036854775807"}, {arrow.PrimitiveTypes.Uint64, `"18446744073709551615"`}, {types.DecimalType(76, 0), nines}} {
		values := sample.FromJSON(c.dtype, "[0"+strings.Repeat(", "+c.most, 2999)+"]")
		host := named(values, filled(int32Type, 3000, func(row int) int64 { return int64(min(row, 2)) }))
		resident := f.resident(host)
		for _, keys := range []string{"", "b"} {
			if f.mustAgree(host, resident, query{"", keys, "mean(a)", true}); f.agrees(query{"", keys, "count(), sum(a)", true}, host, resident) == nil {
				t.Errorf("the sum of %s by %q fits", c.most, keys)
			}
		}
	}
}

func TestScalarsThatNoDecimalEquals(t *testing.T) {
	f, host := newFixture(t), sample.FromJSON(types.DecimalType(20, 2), `["-0.11", "-0.10", null, "0.10", "0.11"]`)
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0.1, -0.1, 1e300} {
		for _, name := range []string{"less", "less_equal", "equal", "not_equal", "greater", "greater_equal"} {
			want := must(volley.Call(volley.WithBackend(background, dispatch.Go), name, host, scalar.NewFloat64Scalar(v)))
			f.holds(keep(f, must(volley.Call(f.ctx, name, f.upload(host), scalar.NewFloat64Scalar(v)))), want.(arrow.Array))
		}
	}
}

func TestAnUnchosenSideNeedNotConvert(t *testing.T) {
	f := newFixture(t)
	signed, huge := f.upload(sample.FromJSON(arrow.PrimitiveTypes.Int8, "[-1, -2]")), f.upload(sample.FromJSON(arrow.PrimitiveTypes.Uint64, `["18446744073709551615", 7]`))
	f.holds(keep(f, must(volley.IfElse(f.ctx, sample.FromJSON(boolType, "[true, false]"), signed, huge))), sample.FromJSON(int64Type, "[-1, 7]"))
	if _, err := volley.IfElse(f.ctx, sample.FromJSON(boolType, "[false, true]"), signed, huge); err == nil || !strings.Contains(err.Error(), "row 0: value 18446744073709551615") {
		t.Errorf("got %v", err)
	}
}

func TestDecimalsAtAnyAddressAndBeyondTheirPrecision(t *testing.T) {
	const rows = 3000
	f, s := newFixture(t), sample.New(t)
	values := drawDecimals(s, types.DecimalType(30, 2), rows).Data().Buffers()[1]
	dtype := types.DecimalType(3, 2)
	host := named(array.MakeFromData(array.NewData(dtype, rows, []*memory.Buffer{nil, values}, nil, 0, 0)), filled(types.DecimalType(38, 4), rows, func(int) int64 { return 1 << 62 }))
	for _, shift := range []int{0, 1, 4, 8} {
		padded := memory.NewBufferBytes(append(make([]byte, shift), values.Bytes()...))
		bytes := f.upload(array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Uint8, padded.Len(), []*memory.Buffer{nil, padded}, nil, 0, 0)))
		wrapped := keep(f, must(gpu.Wrap(f.ctx, dtype, rows, gpu.Pointers{Values: must(bytes.Pointers(f.ctx)).Values + uintptr(shift)}, nil)))
		resident := keep(f, must(gpu.NewBatch(host.Schema(), []*gpu.Array{wrapped, f.upload(host.Column(1))}, rows)))
		f.mustAgree(host, resident, query{list: "a / b, a + b, a < b"}, query{"a > 0", "", "sum(a), max(a)", true})
	}
}

func TestACastThatCannotFailDoesNotWait(t *testing.T) {
	f := newFixture(t)
	integers := f.upload(sample.FromJSON(int32Type, "[-2147483648, 2147483647]"))
	if c := f.during(func() { keep(f, must(volley.Cast(f.ctx, integers, types.DecimalType(12, 2)))) }); c.Waits != 0 {
		t.Errorf("it took %+v", c)
	}
	if _, err := volley.Cast(f.ctx, integers, types.DecimalType(11, 2)); err == nil {
		t.Error("eleven digits hold them")
	}
}
