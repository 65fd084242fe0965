package tensor_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/tensor"
)

var (
	float, small = arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int8
	transposed   = tensor.Dims{Names: []string{"x", "y"}, Permutation: []int64{1, 0}}
	fixed        = must(tensor.NewFixedShapeType(float, []int64{1, 2}, transposed))
	variable     = must(tensor.NewVariableShapeType(float, []int32{tensor.Varies, 2}, transposed))
)

func must[T any](result T, err error) T { return sample.Must(result, err) }

func TestVariableShapesAreSelectedAndCast(t *testing.T) {
	tensors := func(dtype *tensor.VariableShapeType, elements string, shapes ...[]int32) arrow.Array {
		return must(tensor.NewVariableShapeArray(dtype, sample.FromJSON(dtype.Element(), elements), shapes))
	}
	col := tensors(variable, "[1, 2, 3, 4, 5, 600]", []int32{2, 2}, nil, []int32{0, 2}, []int32{1, 2})
	kept := must(volley.Filter(t.Context(), col, sample.FromJSON(arrow.FixedWidthTypes.Boolean, "[true, true, true, false]")))
	cast := must(volley.Cast(t.Context(), kept, variable.WithElement(small))).(arrow.Array)
	if want := tensors(variable.WithElement(small), "[1, 2, 3, 4]", []int32{2, 2}, nil, []int32{0, 2}); !array.Equal(cast, want) {
		t.Errorf("got %v, want %v", cast, want)
	}
	taken := must(volley.Take(t.Context(), col, sample.FromJSON(small, "[3, null]")))
	if want := tensors(variable, "[5, 600]", []int32{1, 2}, nil); !array.Equal(taken, want) {
		t.Errorf("got %v, want %v", taken, want)
	}
	if err := sample.ErrorOf(volley.Cast(t.Context(), col, variable.WithElement(small))); !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), "row 3") {
		t.Errorf("600 as int8: %v", err)
	}
}

func TestACastKeepsShapeAndOrder(t *testing.T) {
	for _, to := range []arrow.DataType{
		must(tensor.NewFixedShapeType(small, []int64{2, 1}, transposed)),
		must(tensor.NewFixedShapeType(small, []int64{1, 2}, tensor.Dims{Names: transposed.Names})),
		variable,
	} {
		if volley.CanCast(fixed, to) {
			t.Errorf("%s casts to %s", fixed, to)
		}
	}
	if volley.CanCast(variable, must(tensor.NewVariableShapeType(small, []int32{tensor.Varies, 3}, transposed))) {
		t.Error("a uniform extent changed")
	}
}

func TestBadParametersAreErrors(t *testing.T) {
	pair := arrow.FixedSizeListOf(2, float)
	for i, err := range []error{
		sample.ErrorOf(tensor.NewFixedShapeType(float, []int64{-1, -2}, tensor.Dims{})),
		sample.ErrorOf(tensor.NewFixedShapeType(float, []int64{1 << 32, 1 << 32}, tensor.Dims{})),
		sample.ErrorOf(tensor.NewFixedShapeType(float, []int64{0}, tensor.Dims{})),
		sample.ErrorOf(tensor.NewFixedShapeType(float, []int64{2}, transposed)),
		sample.ErrorOf(tensor.NewFixedShapeType(float, []int64{2, 2}, tensor.Dims{Permutation: []int64{1, 1}})),
		sample.ErrorOf(tensor.NewVariableShapeType(float, []int32{-2}, tensor.Dims{})),
		sample.ErrorOf(tensor.NewFixedShapeArray(fixed, sample.FromJSON(float, "[1, 2, 3]"))),
		sample.ErrorOf(tensor.NewVariableShapeArray(variable, sample.FromJSON(float, "[1, 2, 3]"), [][]int32{{1, 3}})),
		sample.ErrorOf(tensor.NewVariableShapeArray(variable, sample.FromJSON(float, "[1, 2, 3]"), [][]int32{{1, 2}})),
		sample.ErrorOf(tensor.NewVariableShapeArray(variable, sample.FromJSON(float, "[1]"), [][]int32{{1}})),
		sample.ErrorOf(fixed.Deserialize(pair, `{"shape": [3]}`)),
		sample.ErrorOf(fixed.Deserialize(arrow.FixedSizeListOf(1, float), `{}`)),
		sample.ErrorOf(fixed.Deserialize(pair, `[`)),
		sample.ErrorOf(fixed.Deserialize(float, `{"shape": [1]}`)),
		sample.ErrorOf(variable.Deserialize(pair, "")),
		sample.ErrorOf(variable.Deserialize(variable.StorageType(), `{"uniform_shape": [null]}`)),
	} {
		if !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("case %d: %v", i, err)
		}
	}
	lying := sample.FromJSON(variable, `[{"data": [1], "shape": [5, 2]}]`).(*tensor.VariableShapeArray)
	if _, _, err := lying.Tensor(0); !errors.Is(err, arrow.ErrInvalid) {
		t.Errorf("a shape that is not its elements': %v", err)
	}
}
