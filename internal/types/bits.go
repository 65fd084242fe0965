package types

import (
	"unsafe"

	"github.com/volley/volley/kernels"
)

// A ScalarBits holds one number of any kind, in its first bytes.
type ScalarBits uint64

func Pack[T kernels.Number](v T) (c ScalarBits) {
	*(*T)(unsafe.Pointer(&c)) = v
	return c
}

func Unpack[T kernels.Number](c ScalarBits) T { return *(*T)(unsafe.Pointer(&c)) }

func (c *ScalarBits) Bytes() []byte { return (*[8]byte)(unsafe.Pointer(c))[:] }

// LoadBits returns one of the values of a kind.
func LoadBits(kind kernels.Kind, values []byte, row int) (value ScalarBits) {
	copy(value.Bytes(), values[row*kind.Size():][:kind.Size()])
	return value
}

func Store[T kernels.Number](dst []byte, v T) { *(*T)(unsafe.Pointer(&dst[0])) = v }

func Load[T kernels.Number](src []byte) T { return *(*T)(unsafe.Pointer(&src[0])) }

func SizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

func BitOf(set bool) int {
	if set {
		return 1
	}
	return 0
}
