package substrait

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/interop/arrowgo"
)

// predicate is a + b > 10 && a < 90.
var predicate = strings.NewReplacer(
	"$a", `{"value": {"selection": {"directReference": {"structField": {"field": 0}}, "rootReference": {}}}}`,
	"$b", `{"value": {"selection": {"directReference": {"structField": {"field": 1}}, "rootReference": {}}}}`,
	"$int", `{"i32": {"nullability": "NULLABILITY_NULLABLE"}}`,
	"$truth", `{"bool": {"nullability": "NULLABILITY_NULLABLE"}}`,
).Replace(`{
	"extensionUrns": [
		{"extensionUrnAnchor": 1, "urn": "extension:io.substrait:functions_arithmetic"},
		{"extensionUrnAnchor": 2, "urn": "extension:io.substrait:functions_comparison"},
		{"extensionUrnAnchor": 3, "urn": "extension:io.substrait:functions_boolean"}],
	"extensions": [
		{"extensionFunction": {"extensionUrnReference": 1, "functionAnchor": 1, "name": "add:i32_i32"}},
		{"extensionFunction": {"extensionUrnReference": 2, "functionAnchor": 2, "name": "gt:any_any"}},
		{"extensionFunction": {"extensionUrnReference": 2, "functionAnchor": 3, "name": "lt:any_any"}},
		{"extensionFunction": {"extensionUrnReference": 3, "functionAnchor": 4, "name": "and:bool"}}],
	"baseSchema": {"names": ["a", "b"], "struct": {"types": [$int, $int], "nullability": "NULLABILITY_REQUIRED"}},
	"referredExpr": [{"outputNames": ["wanted"], "expression": {"scalarFunction": {"functionReference": 4, "outputType": $truth, "arguments": [
		{"value": {"scalarFunction": {"functionReference": 2, "outputType": $truth, "arguments": [
			{"value": {"scalarFunction": {"functionReference": 1, "outputType": $int, "arguments": [$a, $b]}}},
			{"value": {"literal": {"i32": 10}}}]}}},
		{"value": {"scalarFunction": {"functionReference": 3, "outputType": $truth, "arguments": [$a, {"value": {"literal": {"i32": 90}}}]}}}]}}}]}`)

func TestExpressionsRunOnVolleysKernels(t *testing.T) {
	var expression substraitpb.ExtendedExpression
	if err := protojson.Unmarshal([]byte(predicate), &expression); err != nil {
		t.Fatal(err)
	}
	message, err := proto.Marshal(&expression)
	if err != nil {
		t.Fatal(err)
	}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: arrow.PrimitiveTypes.Int32, Nullable: true}, {Name: "b", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
	}, nil)
	builder, answers := array.NewRecordBuilder(memory.DefaultAllocator, schema), array.NewBooleanBuilder(memory.DefaultAllocator)
	for row := range int32(1001) {
		a, b, known := row%100, row%7, row%11 != 0
		builder.Field(0).(*array.Int32Builder).Append(a)
		builder.Field(1).(*array.Int32Builder).AppendValues([]int32{b}, []bool{known})
		answers.AppendValues([]bool{a+b > 10 && a < 90}, []bool{known || a >= 90})
	}
	batch, want := builder.NewRecordBatch(), answers.NewArray()

	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	ctx, trace := volley.WithTrace(arrowgo.WithVolley(compute.WithAllocator(t.Context(), mem)))
	result, err := Evaluate(ctx, message, batch)
	if err != nil {
		t.Fatal(err)
	}
	defer result.Release()
	got := result.(*compute.ArrayDatum).MakeArray()
	defer got.Release()
	if !array.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, family := range []string{"add/", "greater/", "and"} {
		if !slices.ContainsFunc(trace.Kernels(), func(k dispatch.Kernel) bool { return strings.HasPrefix(k.Name, family) }) {
			t.Errorf("no kernel %s in %v", family, trace.Kernels())
		}
	}
	for name, count := range arrowgo.Counts(ctx) {
		if count.PassedOn > 0 {
			t.Errorf("arrow-go answered %s", name)
		}
	}
}
