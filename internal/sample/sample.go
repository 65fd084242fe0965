// Package sample draws seeded test values that lean toward the hard cases.
package sample

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/volley/volley/kernels"
)

// Source is a seeded generator.
type Source struct{ *rand.Rand }

// New returns the generator of a test, seeded by the test's name.
func New(t testing.TB) Source {
	var seed [32]byte
	for i, b := range []byte(t.Name()) {
		seed[i%len(seed)] = seed[i%len(seed)]*31 + b
	}
	return Source{rand.New(rand.NewChaCha8(seed))}
}

// Rounds returns how often a property test repeats: a tenth as often with -short.
func Rounds(full int) int {
	if testing.Short() {
		return (full + 9) / 10
	}
	return full
}

// Pick returns one of the choices.
func Pick[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// Rows returns a length on or near a block boundary, or anywhere up to most.
func (s Source) Rows(most int) int {
	if s.IntN(2) == 0 {
		return s.IntN(most + 1)
	}
	return min(max(s.IntN(most/kernels.Block+1)*kernels.Block+s.IntN(3)-1, 0), most)
}

// Bits returns a bitmap that is empty, full, sparse, dense, even or in runs.
// The bits after the last row are junk.
func (s Source) Bits(rows int) []byte {
	bitmap := s.Junk(kernels.BitmapBytes(rows))
	density, run := Pick(s, 0, 0.01, 0.05, 0.15, 0.5, 0.5, 0.9, 0.99, 1), Pick(s, 1, 1, 1, 150)
	set := false
	for row := range rows {
		if row%run == 0 {
			set = s.Float64() < density
		}
		bitmap[row/8] &^= 1 << (row % 8)
		if set {
			bitmap[row/8] |= 1 << (row % 8)
		}
	}
	return bitmap
}

// Junk returns random bytes.
func (s Source) Junk(size int) []byte {
	b := make([]byte, 0, size+8)
	for len(b) < size {
		b = binary.LittleEndian.AppendUint64(b, s.Uint64())
	}
	return b[:size]
}

// Values returns numbers of a kind. Most columns are whole numbers within some
// power of two, which pass checks, with a few hard values among them.
func (s Source) Values(kind kernels.Kind, rows int) []byte {
	magnitude := Pick(s, 1, 3, 6, 7, 8, 15, 16, 24, 31, 32, 50, 51, 53, 63)
	if !kind.IsFloat() {
		magnitude = min(magnitude, kind.MagnitudeBits())
	}
	negatives := (kind.IsSigned() || kind.IsFloat()) && s.IntN(2) == 0
	least := Pick[uint64](s, 0, 1)
	hard := Pick(s, 0, 0, 1/float64(rows+1), 3/float64(rows+1), 0.5, 1)
	values := make([]byte, 0, rows*kind.Size())
	for range rows {
		if s.Float64() < hard {
			values = append(values, s.Hard(kind)...)
			continue
		}
		v := int64(max(s.Uint64()>>(64-magnitude), least))
		if negatives && s.IntN(2) == 0 {
			v = -v
		}
		values = appendNumber(values, kind, v, float64(v))
	}
	return values
}

// Hard returns one value at or beside a limit of some type, a special float, or junk.
func (s Source) Hard(kind kernels.Kind) []byte {
	if s.IntN(8) == 0 {
		return s.Junk(kind.Size())
	}
	power := Pick(s, 0, 1, 7, 8, 15, 16, 24, 31, 32, 51, 52, 53, 62, 63, 64, 8*kind.Size()-1)
	sign, step := Pick[int64](s, 1, -1), Pick[int64](s, -1, 0, 0, 1)
	float := math.Ldexp(float64(sign), power)
	switch s.IntN(4) {
	case 0:
		float = Pick(s, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.5, -0.5, 1e300, -1e300,
			math.MaxFloat32, 0x1.ffffffp127, 0x1.fffffefffffffp127, math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat32)
	case 1:
		float = math.Nextafter(float, float+float64(step)*math.Abs(float))
	default:
		float += float64(step) * Pick(s, 1, 0.5)
	}
	return appendNumber(nil, kind, sign<<power+step, float)
}

func appendNumber(values []byte, kind kernels.Kind, integer int64, float float64) []byte {
	bits := uint64(integer)
	switch kind {
	case kernels.Float32:
		bits = uint64(math.Float32bits(float32(float)))
	case kernels.Float64:
		bits = math.Float64bits(float)
	}
	return binary.LittleEndian.AppendUint64(values, bits)[:len(values)+kind.Size()]
}
