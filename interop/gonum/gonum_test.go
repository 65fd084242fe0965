package gonum_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"gonum.org/v1/gonum/mat"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/gonum"
	"github.com/volley/volley/interop/tensor"
)

var float = arrow.PrimitiveTypes.Float64

func must[T any](result T, err error) T { return sample.Must(result, err) }

func Example() {
	rows, _ := gonum.FromMatrix(mat.NewDense(2, 2, []float64{1, 2, 3, 4}))
	defer rows.Release()
	matrix, _ := gonum.Matrix(rows)
	fmt.Println(rows.Storage(), mat.Det(matrix) < 0)
	// Output: [[1 2] [3 4]] true
}

func TestVectorsShareTheirColumnsMemory(t *testing.T) {
	col := array.NewSlice(sample.FromJSON(float, "[null, 1, 2, 3]"), 1, 3).(*array.Float64)
	vector := must(gonum.Vector(col))
	back := must(gonum.FromVector(vector))
	if data := vector.RawVector().Data; &data[0] != &col.Float64Values()[0] || cap(data) != 2 || &back.Float64Values()[0] != &data[0] || !array.Equal(back, col) {
		t.Error(vector, back)
	}
	if empty := must(gonum.FromVector(must(gonum.Vector(sample.FromJSON(float, "[]"))))); empty.Len() != 0 {
		t.Error(empty)
	}
}

func TestMatricesShareTheirColumnsMemory(t *testing.T) {
	values := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}
	whole := mat.NewDense(3, 6, values)
	col := array.NewSlice(must(gonum.FromMatrix(whole, 2, 3)), 1, 3).(*tensor.FixedShapeArray)
	if m := must(gonum.Matrix(col)); &m.RawMatrix().Data[0] != &values[6] || !mat.Equal(m, whole.Slice(1, 3, 0, 6)) {
		t.Error(m)
	}
	if m := must(gonum.MatrixAt(col, 1)).(*mat.Dense); &m.RawMatrix().Data[0] != &values[12] || !mat.Equal(m, mat.NewDense(2, 3, values[12:])) {
		t.Error(m)
	}

	dtype := must(tensor.NewVariableShapeType(float, []int32{tensor.Varies, 3}, tensor.Dims{Permutation: []int64{1, 0}}))
	ragged := must(tensor.NewVariableShapeArray(dtype, must(gonum.FromVector(mat.NewVecDense(18, values))), [][]int32{{4, 3}, nil, {2, 3}}))
	m := must(gonum.MatrixAt(array.NewSlice(ragged, 1, 3), 1))
	if &m.T().(*mat.Dense).RawMatrix().Data[0] != &values[12] || !mat.Equal(m, mat.NewDense(3, 2, []float64{12, 15, 13, 16, 14, 17})) {
		t.Error(m)
	}
}

func TestRefusals(t *testing.T) {
	pairs := func(dims tensor.Dims, text string) *tensor.FixedShapeArray {
		return sample.FromJSON(must(tensor.NewFixedShapeType(float, []int64{1, 2}, dims)), text).(*tensor.FixedShapeArray)
	}
	square, plain := mat.NewDense(3, 3, nil), tensor.Dims{}
	for name, c := range map[string][2]error{
		"a null value":   {sample.ErrorOf(gonum.Vector(sample.FromJSON(float, "[1, null]"))), arrow.ErrInvalid},
		"integers":       {sample.ErrorOf(gonum.Vector(sample.FromJSON(arrow.PrimitiveTypes.Int64, "[1]"))), arrow.ErrType},
		"no column":      {sample.ErrorOf(gonum.Vector(nil)), arrow.ErrType},
		"a null tensor":  {sample.ErrorOf(gonum.Matrix(pairs(plain, "[[1, 2], null]"))), arrow.ErrInvalid},
		"a null element": {sample.ErrorOf(gonum.Matrix(pairs(plain, "[[1, null]]"))), arrow.ErrInvalid},
		"a null row":     {sample.ErrorOf(gonum.MatrixAt(pairs(plain, "[null]"), 0)), arrow.ErrInvalid},
		"no such row":    {sample.ErrorOf(gonum.MatrixAt(pairs(plain, "[[1, 2]]"), 1)), arrow.ErrIndex},
		"permuted":       {sample.ErrorOf(gonum.Matrix(pairs(tensor.Dims{Permutation: []int64{1, 0}}, "[[1, 2]]"))), arrow.ErrInvalid},
		"a column":       {sample.ErrorOf(gonum.FromVector(square.ColView(0).(*mat.VecDense))), arrow.ErrInvalid},
		"some columns":   {sample.ErrorOf(gonum.FromMatrix(square.Slice(0, 3, 0, 2).(*mat.Dense))), arrow.ErrInvalid},
		"another shape":  {sample.ErrorOf(gonum.FromMatrix(square, 1)), arrow.ErrInvalid},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
