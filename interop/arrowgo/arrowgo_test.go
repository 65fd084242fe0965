package arrowgo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/interop/arrowgo"
)

var boolean, int32Type = arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int32

func fromJSON(dtype arrow.DataType, text string) arrow.Array {
	result, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(text))
	if err != nil {
		panic(err)
	}
	return result
}

func Example() {
	ctx := arrowgo.WithVolley(context.Background()) // or, for the whole process, arrowgo.Install()
	kept, _ := compute.FilterArray(ctx, fromJSON(int32Type, "[1, 2, 3]"), fromJSON(boolean, "[true, false, true]"), compute.FilterOptions{})
	defer kept.Release()
	fmt.Printf("%v %+v\n", kept, arrowgo.Counts(ctx))
	// Output: [1 3] map[filter:{Served:1 PassedOn:0}]
}

func TestAContextChangesNothingElse(t *testing.T) {
	values := compute.NewDatum(fromJSON(int32Type, "[1]"))
	ctx := arrowgo.WithVolley(arrowgo.WithVolley(t.Context()))
	if _, err := compute.CallFunction(ctx, "mean", nil, values); err != nil || arrowgo.Counts(ctx)["mean"].Served != 1 {
		t.Error(err, arrowgo.Counts(ctx))
	}
	if _, err := compute.CallFunction(t.Context(), "mean", nil, values); !errors.Is(err, arrow.ErrKey) {
		t.Errorf("outside the context, mean gave %v", err)
	}
}

func TestAProgramsOwnFunctionStays(t *testing.T) {
	settings, own := compute.DefaultExecCtx(), errors.New("the program's own")
	settings.Registry = compute.NewChildRegistry(settings.Registry)
	settings.Registry.AddFunction(compute.NewMetaFunction("sum", compute.Unary(), compute.EmptyFuncDoc,
		func(context.Context, compute.FunctionOptions, ...compute.Datum) (compute.Datum, error) {
			return nil, own
		}), true)
	ctx := arrowgo.WithVolley(compute.SetExecCtx(t.Context(), settings))
	if _, err := compute.CallFunction(ctx, "sum", nil, compute.NewDatum(fromJSON(int32Type, "[1]"))); !errors.Is(err, own) {
		t.Error(err)
	}
}

func TestFloatSumsStayArrowGos(t *testing.T) {
	ctx := arrowgo.WithVolley(t.Context())
	_, err := compute.CallFunction(ctx, "sum", nil, compute.NewDatum(fromJSON(arrow.PrimitiveTypes.Float64, "[0.1, 0.2]")))
	if count := arrowgo.Counts(ctx)["sum"]; err != nil || count != (arrowgo.Count{PassedOn: 1}) {
		t.Error(count, err)
	}
}

func TestAddedFunctions(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	ctx := arrowgo.WithVolley(compute.WithAllocator(t.Context(), mem))
	numbers, words := fromJSON(int32Type, "[4, null, 1]"), fromJSON(arrow.BinaryTypes.String, `["pear", "fig"]`)
	for _, c := range []struct {
		name    string
		options compute.FunctionOptions
		input   any
		want    string
	}{
		{"mean", nil, numbers, "float64 2.5"},
		{"mean", &compute.ScalarAggregateOptions{SkipNulls: false}, numbers, "float64 null"},
		{"min", &compute.ScalarAggregateOptions{SkipNulls: true, MinCount: 2}, numbers, "int32 1"},
		{"min", &compute.ScalarAggregateOptions{SkipNulls: true, MinCount: 3}, words, "utf8 null"},
		{"max", nil, arrow.NewChunked(int32Type, []arrow.Array{numbers, numbers}), "int32 4"},
		{"max", nil, scalar.NewInt32Scalar(7), "int32 7"},
		{"max", nil, scalar.MakeNullScalar(int32Type), "int32 null"},
		{"variance", nil, numbers, "float64 2.25"},
		{"variance", &arrowgo.VarianceOptions{DDof: 1}, numbers, "float64 4.5"},
		{"variance", &arrowgo.VarianceOptions{DDof: 2}, numbers, "float64 null"},
		{"variance", &arrowgo.VarianceOptions{DDof: 2}, arrow.NewChunked(int32Type, []arrow.Array{numbers, numbers}), "float64 4.5"},
		{"variance", &arrowgo.VarianceOptions{MinCount: 3}, numbers, "float64 null"},
		{"variance", &arrowgo.VarianceOptions{PropagateNulls: true}, numbers, "float64 null"},
		{"variance", nil, fromJSON(int32Type, "[null, 7]"), "float64 0"},
		{"variance", nil, scalar.NewFloat64Scalar(math.Inf(1)), "float64 NaN"},
		{"variance", nil, fromJSON(int32Type, "[]"), "float64 null"},
		{"min_max", nil, words, "struct<min: utf8 nullable, max: utf8 nullable> {min:utf8 = fig, max:utf8 = pear}"},
	} {
		result, err := compute.CallFunction(ctx, c.name, c.options, compute.NewDatum(c.input))
		if err != nil {
			t.Fatal(c.name, err)
		}
		if value := result.(*compute.ScalarDatum).Value; fmt.Sprint(value.DataType(), " ", value) != c.want {
			t.Errorf("%s: got %s %s, want %s", c.name, value.DataType(), value, c.want)
		}
		result.Release()
	}
	for _, name := range []string{"mean", "variance"} {
		if _, err := compute.CallFunction(ctx, name, nil, compute.NewDatum(words)); !errors.Is(err, arrow.ErrNotImplemented) {
			t.Errorf("the %s of strings gave %v", name, err)
		}
		if _, err := compute.CallFunction(ctx, name, &compute.CountOptions{}, compute.NewDatum(numbers)); !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("%s with another function's options gave %v", name, err)
		}
	}
	for want, condition := range map[string]any{`[["yes" (null)]]`: fromJSON(boolean, "[true, null]"), "no": false} {
		result, err := compute.CallFunction(ctx, "if_else", nil, compute.NewDatum(condition), compute.NewDatum("yes"), compute.NewDatum("no"))
		if err != nil {
			t.Fatal(err)
		}
		got := result.String()
		if result.Kind() == compute.KindArray {
			chunks := result.(*compute.ArrayDatum).Chunks()
			got = fmt.Sprint(chunks)
			chunks[0].Release()
		}
		if result.Release(); got != want {
			t.Errorf("if_else: got %s, want %s", got, want)
		}
	}
}

// The conformance tests check the answers.
func TestVolleyIsBehindEveryNameInTheTable(t *testing.T) {
	for _, f := range function.All() {
		for _, name := range f.ArrowGo {
			ctx := arrowgo.WithVolley(t.Context())
			if _, err := compute.CallFunction(ctx, name, nil); !errors.Is(err, arrow.ErrInvalid) || arrowgo.Counts(ctx)[name].PassedOn != 1 {
				t.Errorf("%s lists %s, which without operands gave %v, and the counts %v", f.Name, name, err, arrowgo.Counts(ctx))
			}
		}
	}
}

func TestSelectionsThatArrowGoGetsWrongOrRefuses(t *testing.T) {
	ctx := arrowgo.WithVolley(t.Context())
	long := `"` + strings.Repeat("x", 40_000) + `"` // each takes a data buffer of its own
	for dtype, rows := range map[arrow.DataType][3]string{
		boolean:                                     {"null", "false", "true"},
		arrow.BinaryTypes.StringView:                {long, long, `"c"`},
		arrow.ListViewOf(int32Type):                 {"[1]", "[]", "[2, 3]"},
		arrow.MapOf(int32Type, int32Type):           {`[{"key": 1, "value": 2}]`, "null", "[]"},
		arrow.RunEndEncodedOf(int32Type, int32Type): {"1", "1", "2"},
		arrow.SparseUnionOf([]arrow.Field{{Name: "i", Type: int32Type}}, []arrow.UnionTypeCode{0}): {"[0, 1]", "[0, 2]", "[0, 3]"},
	} {
		values, want := fromJSON(dtype, "["+strings.Join(rows[:], ",")+"]"), fromJSON(dtype, "["+rows[0]+","+rows[2]+"]")
		if got, err := compute.FilterArray(ctx, values, fromJSON(boolean, "[true, false, true]"), compute.FilterOptions{}); err != nil || !array.Equal(got, want) {
			t.Errorf("filter of %s: %v", dtype, err)
		}
		if got, err := compute.TakeArray(ctx, values, fromJSON(int32Type, "[0, 2]")); err != nil || !array.Equal(got, want) {
			t.Errorf("take of %s: %v", dtype, err)
		}
		for _, checked := range []bool{true, false} {
			if _, err := compute.TakeArrayOpts(ctx, values, fromJSON(int32Type, "[3]"), compute.TakeOptions{BoundsCheck: checked}); !errors.Is(err, arrow.ErrIndex) {
				t.Errorf("take past the end of %s: %v", dtype, err)
			}
		}
		batch := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: dtype}}, nil), []arrow.Array{values}, 3)
		if _, err := compute.Filter(ctx, compute.NewDatum(batch), compute.NewDatum(fromJSON(boolean, "[true]")), compute.FilterOptions{}); !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("a short mask for %s: %v", dtype, err)
		}
	}
}

func TestOtherCallsThatArrowGoGetsWrong(t *testing.T) {
	ctx := arrowgo.WithVolley(t.Context())
	chunked := func(dtype arrow.DataType, first, second string) compute.Datum {
		return compute.NewDatum(arrow.NewChunked(dtype, []arrow.Array{fromJSON(dtype, first), fromJSON(dtype, second)}))
	}
	gives := func(want, name string, options compute.FunctionOptions, args ...compute.Datum) {
		t.Helper()
		result, err := compute.CallFunction(ctx, name, options, args...)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(result.(compute.ArrayLikeDatum).Chunks()); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	gives("[[0 1]]", "cast", compute.SafeCastOptions(int32Type), compute.NewDatum(array.NewSlice(fromJSON(boolean, "[true, false, true]"), 1, 3)))
	gives("[[false true]]", "cast", compute.SafeCastOptions(boolean), chunked(int32Type, "[0]", "[5]"))
	gives("[[(null)] [8]]", "take", nil, chunked(int32Type, "[7]", "[8]"), chunked(int32Type, "[null]", "[1]"))

	nullOverLarge := array.NewData(int32Type, 1, []*memory.Buffer{memory.NewBufferBytes([]byte{0}), memory.NewBufferBytes(arrow.GetBytes([]int32{1 << 30}))}, nil, 1, 0)
	gives("[[(null)]]", "multiply", nil, compute.NewDatum(nullOverLarge), compute.NewDatum(int32(4)))
}
