// Package tensor has Arrow's two canonical tensor types, in which each row of a
// column is one tensor. Importing it registers them, so that IPC and Parquet
// readers give a [FixedShapeArray] or a [VariableShapeArray].
//
// volley.Filter and volley.Take work on both. volley.Cast changes their elements,
// given the type that WithElement returns.
package tensor

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

func init() {
	// This fails only if the program has registered a type of its own, which then stays.
	_ = arrow.RegisterExtensionType(&FixedShapeType{})
	_ = arrow.RegisterExtensionType(&VariableShapeType{})
}

// Dims describes a tensor's dimensions. Each field is empty or has one entry for
// each of them. Shapes and names are in the order of storage, which is row-major.
type Dims struct {
	Names []string `json:"dim_names,omitempty"`
	// Permutation[i] is the stored dimension that is meant as dimension i.
	Permutation []int64 `json:"permutation,omitempty"`
}

// IsPermuted reports whether the dimensions are meant in another order than they are stored.
func (d Dims) IsPermuted() bool { return !slices.IsSorted(d.Permutation) }

func (d Dims) clone() Dims { return Dims{slices.Clone(d.Names), slices.Clone(d.Permutation)} }

func (d Dims) equal(other Dims) bool {
	return slices.Equal(d.Names, other.Names) && (slices.Equal(d.Permutation, other.Permutation) || !d.IsPermuted() && !other.IsPermuted())
}

func (d Dims) check(rank int) error {
	if len(d.Names) != 0 && len(d.Names) != rank {
		return invalid("%d names for %d dimensions", len(d.Names), rank)
	}
	for i, dimension := range slices.Sorted(slices.Values(d.Permutation)) {
		if len(d.Permutation) != rank || dimension != int64(i) {
			return invalid("%v is not a permutation of %d dimensions", d.Permutation, rank)
		}
	}
	return nil
}

// sizeOf returns the number of elements in a tensor, which Arrow counts in 32 bits.
func sizeOf[T int32 | int64](shape []T) (int32, error) {
	size := int64(1)
	for _, extent := range shape {
		if extent < 0 {
			return 0, invalid("the shape %v has a negative extent", shape)
		}
		size = min(size*min(int64(extent), 1<<31), 1<<31)
	}
	if size > math.MaxInt32 {
		return 0, invalid("the shape %v has more than %d elements", shape, math.MaxInt32)
	}
	return int32(size), nil
}

func serialize(parameters any) string {
	text, _ := json.Marshal(parameters) // numbers and strings always marshal
	return string(text)
}

func deserialize(text string, parameters any) error {
	if err := json.Unmarshal([]byte(text), parameters); err != nil {
		return invalid("metadata: %v", err)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("tensor: %w: %s", arrow.ErrInvalid, fmt.Sprintf(format, args...))
}

func checkElements(want arrow.DataType, elements arrow.Array) error {
	if !arrow.TypeEqual(want, elements.DataType()) {
		return fmt.Errorf("tensor: %w: the elements are %s, not %s", arrow.ErrType, elements.DataType(), want)
	}
	return nil
}
