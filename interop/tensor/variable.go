package tensor

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
)

// Varies is the extent of a dimension that differs from row to row.
const Varies = -1

// VariableShapeType is arrow.variable_shape_tensor: every row has the same number of
// dimensions, and is stored as a struct of its elements and its own shape.
type VariableShapeType struct {
	arrow.ExtensionBase
	parameters variableParameters
}

type variableParameters struct {
	Dims
	Uniform []*int32 `json:"uniform_shape,omitempty"`
}

// NewVariableShapeType returns the type of tensors with that element type. shape
// has each dimension's extent, or [Varies].
func NewVariableShapeType(element arrow.DataType, shape []int32, dims Dims) (*VariableShapeType, error) {
	if element == nil || len(shape) == 0 {
		return nil, invalid("a variable shape needs an element type and at least one dimension")
	}
	parameters := variableParameters{Dims: dims.clone()}
	for i, extent := range shape {
		if extent != Varies {
			if parameters.Uniform == nil {
				parameters.Uniform = make([]*int32, len(shape))
			}
			parameters.Uniform[i] = &extent
		}
	}
	return newVariableShapeType(variableStorage(element, len(shape)), parameters)
}

func variableStorage(element arrow.DataType, rank int) arrow.DataType {
	return arrow.StructOf(
		arrow.Field{Name: "data", Type: arrow.ListOf(element), Nullable: true},
		arrow.Field{Name: "shape", Type: arrow.FixedSizeListOf(int32(rank), arrow.PrimitiveTypes.Int32), Nullable: true})
}

func newVariableShapeType(storage arrow.DataType, parameters variableParameters) (*VariableShapeType, error) {
	var shapes *arrow.FixedSizeListType
	if fields, ok := storage.(*arrow.StructType); ok && fields.NumFields() == 2 && fields.Field(0).Type.ID() == arrow.LIST {
		shapes, _ = fields.Field(1).Type.(*arrow.FixedSizeListType)
	}
	if shapes == nil || shapes.Elem().ID() != arrow.INT32 {
		return nil, invalid("%s is not a struct of a list of elements and a fixed-size list of int32", storage)
	}
	rank := int(shapes.Len())
	isNegative := func(extent *int32) bool { return extent != nil && *extent < 0 }
	if uniform := parameters.Uniform; len(uniform) != 0 && len(uniform) != rank || slices.ContainsFunc(uniform, isNegative) {
		return nil, invalid("%s is not a shape of %d dimensions", serialize(uniform), rank)
	}
	if err := parameters.check(rank); err != nil {
		return nil, err
	}
	return &VariableShapeType{arrow.ExtensionBase{Storage: storage}, parameters}, nil
}

func (t *VariableShapeType) field(i int) arrow.DataType {
	return t.Storage.(*arrow.StructType).Field(i).Type
}

func (t *VariableShapeType) rank() int { return int(t.field(1).(*arrow.FixedSizeListType).Len()) }

// Element returns the type of the elements.
func (t *VariableShapeType) Element() arrow.DataType { return t.field(0).(*arrow.ListType).Elem() }

// Shape returns the extent of each stored dimension, or [Varies].
func (t *VariableShapeType) Shape() []int32 {
	shape := slices.Repeat([]int32{Varies}, t.rank())
	for i, extent := range t.parameters.Uniform {
		if extent != nil {
			shape[i] = *extent
		}
	}
	return shape
}

// Dims returns the names and the order of the dimensions.
func (t *VariableShapeType) Dims() Dims { return t.parameters.clone() }

// WithElement returns the same tensors with another element type: a target for volley.Cast.
func (t *VariableShapeType) WithElement(element arrow.DataType) *VariableShapeType {
	fields := t.Storage.(*arrow.StructType).Fields()
	fields[0].Type = arrow.ListOf(element)
	return &VariableShapeType{arrow.ExtensionBase{Storage: arrow.StructOf(fields...)}, t.parameters}
}

// CastsTo reports whether another type differs from this one only in its elements.
func (t *VariableShapeType) CastsTo(other arrow.ExtensionType) bool {
	o, ok := other.(*VariableShapeType)
	return ok && t.rank() == o.rank() && t.parameters.equal(o.parameters.Dims) &&
		(t.parameters.Uniform == nil && o.parameters.Uniform == nil || slices.Equal(t.Shape(), o.Shape()))
}

// ExtensionEquals implements arrow.ExtensionType.
func (t *VariableShapeType) ExtensionEquals(other arrow.ExtensionType) bool {
	return t.CastsTo(other) && arrow.TypeEqual(t.Element(), other.(*VariableShapeType).Element())
}

// ExtensionName implements arrow.ExtensionType.
func (*VariableShapeType) ExtensionName() string { return "arrow.variable_shape_tensor" }

// ArrayType implements arrow.ExtensionType.
func (*VariableShapeType) ArrayType() reflect.Type { return reflect.TypeFor[VariableShapeArray]() }

// Serialize implements arrow.ExtensionType.
func (t *VariableShapeType) Serialize() string { return serialize(t.parameters) }

// Deserialize implements arrow.ExtensionType.
func (*VariableShapeType) Deserialize(storage arrow.DataType, metadata string) (arrow.ExtensionType, error) {
	var parameters variableParameters
	if metadata != "" {
		if err := deserialize(metadata, &parameters); err != nil {
			return nil, err
		}
	}
	return newVariableShapeType(storage, parameters)
}

func (t *VariableShapeType) String() string {
	return fmt.Sprintf("variable_shape_tensor<%s, %d dimensions, %s>", t.Element(), t.rank(), t.Serialize())
}

// sizeOf returns the number of elements in a row of that shape, if the type allows it.
func (t *VariableShapeType) sizeOf(shape []int32) (int32, error) {
	fits := len(shape) == t.rank()
	for i, extent := range t.parameters.Uniform {
		fits = fits && (extent == nil || *extent == shape[i])
	}
	if !fits {
		return 0, invalid("the shape %v does not fit %v", shape, t.Shape())
	}
	return sizeOf(shape)
}

// VariableShapeArray is a column of [VariableShapeType].
type VariableShapeArray struct{ array.ExtensionArrayBase }

// NewVariableShapeArray returns a tensor for each shape, and a null row for a nil one.
// They share the memory of their elements, which come one tensor after another.
func NewVariableShapeArray(dtype *VariableShapeType, elements arrow.Array, shapes [][]int32) (*VariableShapeArray, error) {
	if err := checkElements(dtype.Element(), elements); err != nil {
		return nil, err
	}
	rows, rank, nulls, total := len(shapes), dtype.rank(), 0, int64(0)
	offsets, extents, valid := make([]int32, rows+1), make([]int32, rows*rank), make([]byte, (rows+7)/8)
	for row, shape := range shapes {
		if shape == nil {
			nulls++
		} else {
			size, err := dtype.sizeOf(shape)
			if err != nil {
				return nil, fmt.Errorf("%w, in row %d", err, row)
			}
			total += int64(size)
			valid[row/8] |= 1 << (row % 8)
			copy(extents[row*rank:], shape)
		}
		offsets[row+1] = int32(total)
	}
	if total != int64(elements.Len()) || total > math.MaxInt32 {
		return nil, invalid("the shapes need %d elements; there are %d, and the limit is %d", total, elements.Len(), math.MaxInt32)
	}
	validity, bufferOf := memory.NewBufferBytes(valid), func(values []int32) *memory.Buffer { return memory.NewBufferBytes(arrow.GetBytes(values)) }
	lists := array.NewData(dtype.field(0), rows, []*memory.Buffer{validity, bufferOf(offsets)}, []arrow.ArrayData{elements.Data()}, nulls, 0)
	defer lists.Release()
	flatShapes := array.NewData(arrow.PrimitiveTypes.Int32, len(extents), []*memory.Buffer{nil, bufferOf(extents)}, nil, 0, 0)
	shapeLists := array.NewData(dtype.field(1), rows, []*memory.Buffer{validity}, []arrow.ArrayData{flatShapes}, nulls, 0)
	return data.NewArray(dtype, rows, nulls, []*memory.Buffer{validity}, lists, shapeLists).(*VariableShapeArray), nil
}

// Type returns the array's type.
func (a *VariableShapeArray) Type() *VariableShapeType { return a.DataType().(*VariableShapeType) }

// Tensor returns one row's shape, and its elements without a copy. The caller
// releases those. It fails for a null row, and for one whose shape does not
// match its elements or its type.
func (a *VariableShapeArray) Tensor(row int) (elements arrow.Array, shape []int32, err error) {
	if row < 0 || row >= a.Len() {
		return nil, nil, fmt.Errorf("tensor: %w: row %d of %d", arrow.ErrIndex, row, a.Len())
	}
	fields := a.Storage().(*array.Struct)
	lists, shapes := fields.Field(0).(*array.List), fields.Field(1).(*array.FixedSizeList)
	if fields.IsNull(row) || lists.IsNull(row) || shapes.IsNull(row) {
		return nil, nil, invalid("row %d is null", row)
	}
	start, end := shapes.ValueOffsets(row)
	shape = slices.Clone(shapes.ListValues().(*array.Int32).Int32Values()[start:end])
	size, err := a.Type().sizeOf(shape)
	if err != nil {
		return nil, nil, fmt.Errorf("%w, in row %d", err, row)
	}
	if start, end = lists.ValueOffsets(row); end-start != int64(size) {
		return nil, nil, invalid("row %d has the shape %v but %d elements", row, shape, end-start)
	}
	return array.NewSlice(lists.ListValues(), start, end), shape, nil
}
