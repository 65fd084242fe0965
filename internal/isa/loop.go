package isa

// A Set is an instruction set.
type Set uint8

// The sets. Those of a CPU are in order of speed.
const (
	Portable Set = iota
	NEON
	AVX2
	AVX512
	CUDA
	SetCount
)

// A Target is the instruction set that serves a call.
type Target struct {
	Set Set
	// Record, if not nil, is told of each loop that is used, and whose version that is.
	Record func(name string, served Set)
}

// A Slot is a Loop, less its type.
type Slot struct {
	Name   string
	Served [SetCount]Set // whose version each set runs
}

// Slots lists every loop.
var Slots []*Slot

// A Loop is a function of type F, in each set's version. Loops take their values as bytes
// and accept any number of rows, so the code that calls them is written once for all types.
type Loop[F any] struct {
	Slot
	Versions [SetCount]F
}

// Define gives every set the portable version.
func (k *Loop[F]) Define(name string, portable F) {
	k.Name, Slots = name, append(Slots, &k.Slot)
	for set := range k.Versions {
		k.Versions[set] = portable
	}
}

// Register gives a version to a set. AVX2's also serves AVX-512, until that gets its own.
func (k *Loop[F]) Register(owner Set, version F) {
	if k.Versions[owner], k.Served[owner] = version, owner; owner == AVX2 {
		k.Versions[AVX512], k.Served[AVX512] = version, owner
	}
}

func (k *Loop[F]) Portable() F { return k.Versions[Portable] }

// For returns the version that serves a call.
func (k *Loop[F]) For(t Target) F {
	if t.Record != nil {
		t.Record(k.Name, k.Served[t.Set])
	}
	return k.Versions[t.Set]
}

// OnHandBack lets tests see assembly leave a block to its portable version, which no result shows.
var OnHandBack func()
