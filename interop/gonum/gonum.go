// Package gonum lets gonum's vectors and matrices share memory with float64
// columns and tensors. Nothing is copied, so three rules hold:
//
//   - A vector or matrix made from a column is read-only. Arrow arrays never change,
//     other arrays may share the buffer, and writing to a mapped file's ends the process.
//   - It lasts only until the column is released.
//   - A vector or matrix that a column was made from must not be written until that
//     column, and every result that shares its buffer, is released.
//
// gonum has no nulls, so a null is an error.
package gonum

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/interop/tensor"
)

// Vector returns a float64 column as a vector.
func Vector(col arrow.Array) (*mat.VecDense, error) {
	values, err := valuesOf(col)
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return &mat.VecDense{}, nil
	}
	return mat.NewVecDense(len(values), values), nil
}

// FromVector returns a vector as a column. It fails if the elements have gaps
// between them, as those of a matrix's column do.
func FromVector(v *mat.VecDense) (*array.Float64, error) {
	raw := v.RawVector()
	if raw.N > 1 && raw.Inc != 1 {
		return nil, invalid("the vector's elements are %d apart; copy it first, with mat.VecDenseCopyOf", raw.Inc)
	}
	return columnOf(raw.Data[:raw.N]), nil
}

// Matrix returns a column of float64 tensors as a matrix, each tensor as one row.
func Matrix(col *tensor.FixedShapeArray) (*mat.Dense, error) {
	if col.Type().Dims().IsPermuted() {
		return nil, invalid("the tensors are permuted, so a row would have their elements in another order")
	}
	if err := checkNoNulls(col); err != nil {
		return nil, err
	}
	elements := col.Elements(0, col.Len())
	defer elements.Release()
	return denseOf(elements, col.Len())
}

// FromMatrix returns a matrix as a column with one tensor for each row. The tensors
// have the given shape, or else one dimension. It fails if the rows have gaps
// between them, as those of a slice of some columns do.
func FromMatrix(m *mat.Dense, shape ...int64) (*tensor.FixedShapeArray, error) {
	raw := m.RawMatrix()
	if raw.Rows > 1 && raw.Stride != raw.Cols {
		return nil, invalid("the matrix has gaps between its rows; copy it first, with mat.DenseCopyOf")
	}
	if len(shape) == 0 {
		shape = []int64{int64(raw.Cols)}
	}
	dtype, err := tensor.NewFixedShapeType(arrow.PrimitiveTypes.Float64, shape, tensor.Dims{})
	if err != nil {
		return nil, err
	}
	if int(dtype.StorageType().(*arrow.FixedSizeListType).Len()) != raw.Cols {
		return nil, invalid("a row of %d values does not have the shape %v", raw.Cols, shape)
	}
	elements := columnOf(raw.Data[:raw.Rows*raw.Cols])
	defer elements.Release()
	return tensor.NewFixedShapeArray(dtype, elements)
}

// MatrixAt returns one row of a column of two-dimensional float64 tensors, of fixed
// or variable shape. The result is a *mat.Dense or, if the type permutes the
// dimensions, the transpose of one.
func MatrixAt(col arrow.Array, row int) (mat.Matrix, error) {
	elements, shape, dims, err := tensorAt(col, row)
	if err != nil {
		return nil, err
	}
	defer elements.Release()
	if len(shape) != 2 {
		return nil, invalid("a tensor of shape %v is not a matrix", shape)
	}
	dense, err := denseOf(elements, int(shape[0]))
	switch {
	case err != nil:
		return nil, err
	case dims.IsPermuted():
		return dense.T(), nil
	}
	return dense, nil
}

func tensorAt(col arrow.Array, row int) (elements arrow.Array, shape []int64, dims tensor.Dims, err error) {
	switch col := col.(type) {
	case *tensor.FixedShapeArray:
		if row < 0 || row >= col.Len() {
			return nil, nil, dims, fmt.Errorf("gonum: %w: row %d of %d", arrow.ErrIndex, row, col.Len())
		}
		if col.IsNull(row) {
			return nil, nil, dims, invalid("row %d is null", row)
		}
		return col.Elements(row, row+1), col.Type().Shape(), col.Type().Dims(), nil
	case *tensor.VariableShapeArray:
		elements, extents, err := col.Tensor(row)
		for _, extent := range extents {
			shape = append(shape, int64(extent))
		}
		return elements, shape, col.Type().Dims(), err
	}
	return nil, nil, dims, fmt.Errorf("gonum: %w: a %T does not hold tensors", arrow.ErrType, col)
}

// denseOf gives gonum's empty matrix if there are no elements.
func denseOf(elements arrow.Array, rows int) (*mat.Dense, error) {
	values, err := valuesOf(elements)
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return &mat.Dense{}, nil
	}
	return mat.NewDense(rows, len(values)/rows, values), nil
}

// valuesOf leaves no spare capacity, which gonum's Grow and ReuseAs would write to.
func valuesOf(col arrow.Array) ([]float64, error) {
	if err := checkNoNulls(col); err != nil {
		return nil, err
	}
	floats, ok := col.(*array.Float64)
	if !ok {
		return nil, fmt.Errorf("gonum: %w: the values are %s; cast them to float64 first", arrow.ErrType, col.DataType())
	}
	return floats.Float64Values()[:col.Len():col.Len()], nil
}

func checkNoNulls(col arrow.Array) error {
	valid, err := volley.Count(context.Background(), col)
	if err != nil {
		return err
	}
	if nulls := int64(col.Len()) - valid.(*scalar.Int64).Value; nulls > 0 {
		return invalid("%d of %d values are null", nulls, col.Len())
	}
	return nil
}

func columnOf(values []float64) *array.Float64 {
	return data.ArrayOver(arrow.PrimitiveTypes.Float64, values).(*array.Float64)
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("gonum: %w: %s", arrow.ErrInvalid, fmt.Sprintf(format, args...))
}
