package kernels

import "unsafe"

// Integer is any fixed-size integer type.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Number is any of the ten numeric types.
type Number interface{ Integer | Float }

// Kind is the physical type of a [Number], at run time.
type Kind uint8

// The physical types. Within each type family the size doubles from one to the next.
const (
	Int8 Kind = iota
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	KindCount
)

var kindNames = [KindCount]string{
	"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
}

var kindSizes = [KindCount]uint8{1, 2, 4, 8, 1, 2, 4, 8, 4, 8}

// KindOf returns T's physical type.
func KindOf[T Number]() Kind {
	size := unsafe.Sizeof(T(0))
	log2 := Kind(size/2 - size/8)
	switch {
	case T(1)/2 != 0:
		return Float32 + log2 - 2
	case T(0)-1 < 0:
		return Int8 + log2
	}
	return Uint8 + log2
}

func (k Kind) String() string { return kindNames[k] }

// Size returns the bytes in one value.
func (k Kind) Size() int { return int(kindSizes[k]) }

// IsFloat reports whether k is a floating-point type.
func (k Kind) IsFloat() bool { return k >= Float32 }

// IsSigned reports whether k is a signed integer type.
func (k Kind) IsSigned() bool { return k <= Int64 }

// MagnitudeBits returns how many bits hold the magnitude of an integer: every
// integer from 0 up to, but not including, 1<<bits is a value of the type.
func (k Kind) MagnitudeBits() int {
	switch {
	case k == Float32:
		return 24
	case k == Float64:
		return 53
	case k.IsSigned():
		return 8*k.Size() - 1
	}
	return 8 * k.Size()
}

// Holds reports whether every value of another type is a value of k.
func (k Kind) Holds(other Kind) bool {
	if other.IsFloat() && !k.IsFloat() || other.IsSigned() && !k.IsSigned() && !k.IsFloat() {
		return false
	}
	return k.MagnitudeBits() >= other.MagnitudeBits()
}
