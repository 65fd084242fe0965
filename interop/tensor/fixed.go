package tensor

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley/internal/data"
)

// FixedShapeType is arrow.fixed_shape_tensor: every row has the same shape, and is
// stored as a fixed-size list.
type FixedShapeType struct {
	arrow.ExtensionBase
	parameters fixedParameters
}

type fixedParameters struct {
	Shape []int64 `json:"shape"`
	Dims
}

// NewFixedShapeType returns the type of tensors with that element type and shape.
func NewFixedShapeType(element arrow.DataType, shape []int64, dims Dims) (*FixedShapeType, error) {
	size, err := sizeOf(shape)
	if err != nil {
		return nil, err
	}
	if element == nil || size == 0 {
		return nil, invalid("a fixed shape needs an element type and at least one element")
	}
	return newFixedShapeType(arrow.FixedSizeListOf(size, element), fixedParameters{append([]int64{}, shape...), dims.clone()})
}

func newFixedShapeType(storage arrow.DataType, parameters fixedParameters) (*FixedShapeType, error) {
	size, err := sizeOf(parameters.Shape)
	if err != nil {
		return nil, err
	}
	if list, ok := storage.(*arrow.FixedSizeListType); !ok || list.Len() != size || parameters.Shape == nil {
		return nil, invalid("%s does not hold tensors of shape %v", storage, parameters.Shape)
	}
	if err := parameters.check(len(parameters.Shape)); err != nil {
		return nil, err
	}
	return &FixedShapeType{arrow.ExtensionBase{Storage: storage}, parameters}, nil
}

func (t *FixedShapeType) list() *arrow.FixedSizeListType { return t.Storage.(*arrow.FixedSizeListType) }

// Element returns the type of the elements.
func (t *FixedShapeType) Element() arrow.DataType { return t.list().Elem() }

// Shape returns the extent of each stored dimension.
func (t *FixedShapeType) Shape() []int64 { return slices.Clone(t.parameters.Shape) }

// Dims returns the names and the order of the dimensions.
func (t *FixedShapeType) Dims() Dims { return t.parameters.clone() }

// WithElement returns the same tensors with another element type: a target for volley.Cast.
func (t *FixedShapeType) WithElement(element arrow.DataType) *FixedShapeType {
	return &FixedShapeType{arrow.ExtensionBase{Storage: arrow.FixedSizeListOf(t.list().Len(), element)}, t.parameters}
}

// CastsTo reports whether another type differs from this one only in its elements.
func (t *FixedShapeType) CastsTo(other arrow.ExtensionType) bool {
	o, ok := other.(*FixedShapeType)
	return ok && slices.Equal(t.parameters.Shape, o.parameters.Shape) && t.parameters.equal(o.parameters.Dims)
}

// ExtensionEquals implements arrow.ExtensionType.
func (t *FixedShapeType) ExtensionEquals(other arrow.ExtensionType) bool {
	return t.CastsTo(other) && arrow.TypeEqual(t.Element(), other.(*FixedShapeType).Element())
}

// ExtensionName implements arrow.ExtensionType.
func (*FixedShapeType) ExtensionName() string { return "arrow.fixed_shape_tensor" }

// ArrayType implements arrow.ExtensionType.
func (*FixedShapeType) ArrayType() reflect.Type { return reflect.TypeFor[FixedShapeArray]() }

// Serialize implements arrow.ExtensionType.
func (t *FixedShapeType) Serialize() string { return serialize(t.parameters) }

// Deserialize implements arrow.ExtensionType.
func (*FixedShapeType) Deserialize(storage arrow.DataType, metadata string) (arrow.ExtensionType, error) {
	var parameters fixedParameters
	if err := deserialize(metadata, &parameters); err != nil {
		return nil, err
	}
	return newFixedShapeType(storage, parameters)
}

func (t *FixedShapeType) String() string {
	return fmt.Sprintf("fixed_shape_tensor<%s, %s>", t.Element(), t.Serialize())
}

// FixedShapeArray is a column of [FixedShapeType].
type FixedShapeArray struct{ array.ExtensionArrayBase }

// NewFixedShapeArray returns tensors that share the memory of their elements, which
// come one tensor after another. For null rows, use array.NewExtensionBuilder.
func NewFixedShapeArray(dtype *FixedShapeType, elements arrow.Array) (*FixedShapeArray, error) {
	if err := checkElements(dtype.Element(), elements); err != nil {
		return nil, err
	}
	size := int(dtype.list().Len())
	if elements.Len()%size != 0 {
		return nil, invalid("%d elements are not a whole number of tensors of shape %v", elements.Len(), dtype.Shape())
	}
	return data.NewArray(dtype, elements.Len()/size, 0, []*memory.Buffer{nil}, elements.Data()).(*FixedShapeArray), nil
}

// Type returns the array's type.
func (a *FixedShapeArray) Type() *FixedShapeType { return a.DataType().(*FixedShapeType) }

// Elements returns the elements of rows [start, end), without a copy. The caller releases them.
func (a *FixedShapeArray) Elements(start, end int) arrow.Array {
	rows := array.NewSlice(a.Storage(), int64(start), int64(end)).(*array.FixedSizeList)
	defer rows.Release()
	size, first := int64(a.Type().list().Len()), int64(rows.Offset())
	return array.NewSlice(rows.ListValues(), first*size, (first+int64(rows.Len()))*size)
}
