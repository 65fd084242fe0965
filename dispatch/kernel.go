package dispatch

import (
	"unsafe"

	"github.com/volley/volley/kernels"
)

// A kernel is one entry of the dispatch table: a loop of type F, in each tier's
// version. Loops take their values as bytes and accept any number of rows, so the
// code that calls them is written once for all types.
type kernel[F any] struct {
	name   string
	served [tierCount]tier // whose version each tier runs
	run    [tierCount]F
}

// define gives every tier the portable version.
func (k *kernel[F]) define(name string, portable F) {
	k.name = name
	for t := range k.run {
		k.run[t] = portable
	}
}

// register gives a version to a tier, and to the tiers that build on it.
// Tiers register slowest first.
func (k *kernel[F]) register(owner tier, version F) {
	k.run[owner], k.served[owner] = version, owner
	for t := owner + 1; t < tierCount; t++ {
		if backends[t].base == owner {
			k.run[t], k.served[t] = version, owner
		}
	}
}

func (k *kernel[F]) portable() F { return k.run[tierGo] }

// pick returns the version that serves a call.
func (k *kernel[F]) pick(c *call) F {
	if c.trace != nil {
		c.trace.record(k.name, k.served[c.tier])
	}
	return k.run[c.tier]
}

// onHandBack lets tests see assembly leave a block to its twin, which no result shows.
var onHandBack func()

// A cell holds one number of any kind, in its first bytes.
type cell uint64

func pack[T kernels.Number](v T) (c cell) {
	*(*T)(unsafe.Pointer(&c)) = v
	return c
}

func unpack[T kernels.Number](c cell) T { return *(*T)(unsafe.Pointer(&c)) }

func (c *cell) bytes() []byte { return (*[8]byte)(unsafe.Pointer(c))[:] }

func sizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}
