package dispatch

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/guard"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// These tests hold every assembly kernel that this machine can run to its
// portable portable. Each buffer is exactly as long as it must be, and touches an
// unreadable page at one end or the other.

const mostRows = 5*kernels.Block + 3

var arena guard.Arena

// A trial is one comparison of a kernel with its portable version.
type trial struct {
	*testing.T
	sample.Source
	rows   int
	side   guard.Side
	inputs [][2][]byte // each beside its original
}

func (tr *trial) input(b []byte) []byte {
	guarded := arena.Copy(b, tr.side)
	tr.inputs = append(tr.inputs, [2][]byte{guarded, b})
	return guarded
}

func (tr *trial) output(size int) (got, want []byte) {
	return arena.Bytes(size, tr.side), arena.Bytes(size, tr.side)
}

func (tr *trial) validity() []byte {
	if tr.IntN(3) == 0 {
		return nil
	}
	return tr.input(tr.Bits(tr.rows))
}

// operand is a column or, now and then, a scalar that repeats.
func (tr *trial) operand(kind kernels.Kind) []byte {
	if tr.IntN(4) == 0 {
		return tr.input(bytes.Repeat(tr.Values(kind, 1), kernels.Block))
	}
	return tr.input(tr.Values(kind, tr.rows))
}

func (tr *trial) same(what string, got, want any) {
	tr.Helper()
	if got != want {
		tr.Fatalf("%d rows: %s is %v, but the portable version's is %v", tr.rows, what, got, want)
	}
}

// sameValues takes any NaN for any other.
func (tr *trial) sameValues(kind kernels.Kind, got, want []byte, rows int) {
	tr.Helper()
	for row := range rows {
		a, b := types.LoadBits(kind, got, row), types.LoadBits(kind, want, row)
		if x, y := types.NumberOf(kind, a), types.NumberOf(kind, b); a != b && (!x.IsNaN() || !y.IsNaN()) {
			tr.Fatalf("%d rows: row %d is %s, but the portable version's is %s", tr.rows, row, x, y)
		}
	}
}

func (tr *trial) sameBytes(got, want []byte) {
	tr.Helper()
	if !bytes.Equal(got, want) {
		tr.Fatalf("%d rows: got\n%x, but the portable version gives\n%x", tr.rows, got, want)
	}
}

// conform runs check on each version of k but the portable one.
func conform[F any](t *testing.T, k *isa.Loop[F], check func(tr *trial, fast, portable F)) {
	for owner := isa.Portable + 1; owner < isa.CUDA; owner++ {
		if k.Served[owner] != owner {
			continue
		}
		t.Run(Kernel{k.Name, backends[owner].name}.String(), func(t *testing.T) {
			if missing := backends[owner].missing; missing != "" {
				sample.Lacks(t, string(backends[owner].name), missing)
			}
			source := sample.New(t)
			for round := range sample.Rounds(mostRows + 100) {
				tr := &trial{T: t, Source: source, rows: round, side: source.IntN(3) > 0}
				if testing.Short() || round > mostRows {
					tr.rows = source.Rows(mostRows)
				}
				check(tr, k.Versions[owner], k.Portable())
				for _, input := range tr.inputs {
					if !bytes.Equal(input[0], input[1]) {
						t.Fatalf("%d rows: an input was changed", tr.rows)
					}
				}
				arena.Reset()
			}
		})
	}
}

func TestSumKernels(t *testing.T) {
	for kind := range kernels.KindCount {
		conform(t, &isa.ByKind[kind].SumInts, func(tr *trial, fast, portable isa.SumIntsFunc) {
			values := tr.Values(kind, tr.rows)
			if tr.rows%50 == 3 { // the longest input, all of one extreme, strains the narrow lanes
				tr.rows = kernels.MaxSumRows
				extreme := sample.Pick[uint64](tr.Source, 0, math.MaxUint64, math.MaxInt64, 1<<63)
				values = bytes.Repeat(binary.LittleEndian.AppendUint64(nil, extreme)[8-kind.Size():], tr.rows)
			}
			values, valid := tr.input(values), tr.validity()
			tr.same("the sum", fast(values, valid), portable(values, valid))
		})
		conform(t, &isa.ByKind[kind].SumFloats, func(tr *trial, fast, portable isa.SumFloatsFunc) {
			var got, want kernels.Lanes
			for range 2 {
				values, valid := tr.input(tr.Values(kind, tr.rows)), tr.validity()
				fast(&got, values, valid)
				portable(&want, values, valid)
			}
			for lane := range got {
				tr.same("a lane", types.FloatNumber(got[lane]).String(), types.FloatNumber(want[lane]).String())
			}
		})
	}
}

func TestExtremeKernels(t *testing.T) {
	for kind := range kernels.KindCount {
		k := &isa.ByKind[kind]
		check := func(tr *trial, fast, portable isa.MinMaxFunc) {
			values, valid := tr.input(tr.Values(kind, tr.rows)), tr.validity()
			if row := k.FirstNumber(values, valid); row >= 0 {
				start := types.LoadBits(kind, values, row)
				tr.same("the result", types.NumberOf(kind, fast(start, values, valid)), types.NumberOf(kind, portable(start, values, valid)))
			}
		}
		conform(t, &k.Min, check)
		conform(t, &k.Max, check)
	}
}

func TestCompareKernels(t *testing.T) {
	for kind := range kernels.KindCount {
		check := func(tr *trial, fast, portable isa.CompareFunc) {
			a, b := tr.operand(kind), tr.operand(kind)
			if len(a) == len(b) { // make many rows equal, and many differ in one byte only
				near := bytes.Clone(a)
				for i := range near {
					if tr.IntN(2*kind.Size()) == 0 {
						near[i] = b[i]
					}
				}
				b = tr.input(near)
			}
			got, want := tr.output(kernels.BitmapBytes(tr.rows))
			fast(got, a, b, tr.rows)
			portable(want, a, b, tr.rows)
			tr.sameBytes(got, want)
		}
		conform(t, &isa.ByKind[kind].Equal, check)
		conform(t, &isa.ByKind[kind].Greater, check)
		conform(t, &isa.ByKind[kind].GreaterEqual, check)
	}
}

func TestArithmeticKernels(t *testing.T) {
	for kind := range kernels.KindCount {
		for op := range types.OperatorCount {
			conform(t, &isa.ByKind[kind].Arithmetic[op], func(tr *trial, fast, portable isa.ArithmeticFunc) {
				for range 4 {
					a, b := tr.operand(kind), tr.operand(kind)
					got, want := tr.output(tr.rows * kind.Size())
					done := portable(want, a, b)
					tr.same("the number of rows done", fast(got, a, b), done)
					tr.sameValues(kind, got, want, done)
				}
			})
		}
	}
}

func TestCastKernels(t *testing.T) {
	for from := range kernels.KindCount {
		for to := range kernels.KindCount {
			for round := range 2 {
				conform(t, &isa.ByKind[from].Cast[to][round], func(tr *trial, fast, portable isa.CastFunc) {
					// One hard value among easy ones shows whether each check works by itself.
					easy := make([]byte, tr.rows*from.Size())
					if tr.rows > 0 {
						copy(easy[tr.IntN(tr.rows)*from.Size():], tr.Hard(from))
					}
					for _, src := range [][]byte{tr.input(tr.Values(from, tr.rows)), tr.input(easy)} {
						got, want := tr.output(tr.rows * to.Size())
						done := portable(want, src, tr.rows)
						tr.same("the number of rows done", fast(got, src, tr.rows), done)
						tr.sameValues(to, got, want, done)
					}
				})
			}
		}
	}
}

// indices are anywhere below limit, or else each 16 lie close after the first, with a few that just do not.
func (tr *trial) indices(size, limit int) []byte {
	var indices []byte
	first, spread := 0, sample.Pick(tr.Source, 2, 25, 32, limit+1, limit+1)
	for row := range tr.rows {
		index := first + tr.IntN(spread)
		if row%16 == 0 {
			first = tr.IntN(limit + 1)
			index = first
		} else if tr.IntN(300) == 0 {
			index = first + sample.Pick(tr.Source, -1, 32)
		}
		if spread > limit {
			index = tr.IntN(limit + 1)
		}
		indices = binary.LittleEndian.AppendUint64(indices, uint64(max(min(index, limit-1), 0)))[:len(indices)+size]
	}
	return indices
}

func TestMoveKernels(t *testing.T) {
	for log2 := range isa.ByWidth {
		k, width := &isa.ByWidth[log2], 1<<log2
		conform(t, &k.Fill, func(tr *trial, fast, portable isa.FillFunc) {
			src, valid, fill := tr.operand(kernels.Uint8+kernels.Kind(log2)), tr.input(tr.Bits(tr.rows)), types.ScalarBits(tr.Uint64())
			got, want := tr.output(tr.rows * width)
			fast(got, src, valid, fill)
			portable(want, src, valid, fill)
			tr.sameBytes(got, want)
		})
		conform(t, &k.Filter, func(tr *trial, fast, portable isa.FilterFunc) {
			tr.rows *= 1 + tr.IntN(8) // a sparse mask reaches the fast walk only in a long input
			src, mask := tr.input(tr.Junk(tr.rows*width)), tr.input(tr.Bits(tr.rows))
			got, want := tr.output(new(exec.Context).CountBits(Bitmap{Bytes: mask}, tr.rows) * width)
			tr.same("the number kept", fast(got, src, mask), portable(want, src, mask))
			tr.sameBytes(got, want)
		})
		for slot, size := range [...]int{4, 8} {
			conform(t, &k.Take[slot], func(tr *trial, fast, portable isa.TakeFunc) {
				limit := sample.Pick(tr.Source, 0, 1, 2, 17, 32, 33, 100, 1000)
				src, indices := tr.input(tr.Junk(limit*width)), tr.indices(size, limit)
				if tr.rows > 0 && tr.IntN(2) == 0 {
					bad := sample.Pick(tr.Source, uint64(limit), 1<<31, 1<<32-1, 1<<(8*size-1), 1<<(8*size-2), math.MaxUint64)
					copy(indices[tr.IntN(tr.rows)*size:], binary.LittleEndian.AppendUint64(nil, bad)[:size])
				}
				indices = tr.input(indices)
				got, want := tr.output(tr.rows * width)
				done := portable(want, src, indices)
				tr.same("the number of rows done", fast(got, src, indices), done)
				tr.sameBytes(got[:done*width], want[:done*width])
			})
		}
	}
}

func TestRangeKernels(t *testing.T) {
	conform(t, &isa.CopyRanges[0], checkCopyRanges[int32])
	conform(t, &isa.CopyRanges[1], checkCopyRanges[int64])
}

func checkCopyRanges[O kernels.Offset](tr *trial, fast, portable isa.CopyRangesFunc) {
	src, at := tr.input(tr.Junk(tr.IntN(3000))), tr.IntN(40)
	starts, ends, size := make([]O, tr.rows), make([]O, tr.rows), at
	for i := range starts {
		start := tr.IntN(len(src) + 1)
		length := min(tr.IntN(sample.Pick(tr.Source, 2, 34, 34, 100, 2000)), len(src)-start)
		starts[i], ends[i], size = O(start), O(start+length), size+length
	}
	from, to := tr.input(view.Bytes(starts)), tr.input(view.Bytes(ends))
	got, want := tr.output(size)
	gotOffsets, wantOffsets := tr.output(len(from))
	tr.same("the end", fast(got, at, gotOffsets, src, from, to), portable(want, at, wantOffsets, src, from, to))
	tr.sameBytes(got[at:], want[at:])
	tr.sameBytes(gotOffsets, wantOffsets)
}

func TestBitmapKernels(t *testing.T) {
	for _, k := range []*isa.Loop[isa.BitwiseFunc]{&isa.Bitmaps.And, &isa.Bitmaps.Or, &isa.Bitmaps.Xor, &isa.Bitmaps.AndNot} {
		conform(t, k, func(tr *trial, fast, portable isa.BitwiseFunc) {
			a, b := tr.input(tr.Junk(tr.rows)), tr.input(tr.Junk(tr.rows))
			got, want := tr.output(tr.rows)
			portable(want, a, b)
			fast(got, a, b)
			tr.sameBytes(got, want)
			copy(got, a)
			fast(got, got, b)
			tr.sameBytes(got, want)
		})
	}
	conform(t, &isa.Bitmaps.Shift, func(tr *trial, fast, portable isa.ShiftFunc) {
		src, by := tr.input(tr.Junk(tr.rows+tr.IntN(2))), 1+tr.IntN(7)
		got, want := tr.output(tr.rows)
		fast(got, src, by)
		portable(want, src, by)
		tr.sameBytes(got, want)
	})
	conform(t, &isa.Bitmaps.Count, func(tr *trial, fast, portable isa.CountFunc) {
		if tr.rows%50 == 3 {
			tr.rows = exec.SpanBytes
		}
		bitmap := tr.input(tr.Bits(8 * tr.rows))
		tr.same("the count", fast(bitmap), portable(bitmap))
	})
	conform(t, &isa.Bitmaps.Filter, func(tr *trial, fast, portable isa.FilterBitsFunc) {
		src, mask, at := tr.input(tr.Bits(tr.rows)), tr.input(tr.Bits(tr.rows)), tr.IntN(130)
		got, want := tr.output((at+new(exec.Context).CountBits(Bitmap{Bytes: mask}, tr.rows))/64*8 + 8)
		tr.same("the number of bits", fast(got, at, src, mask, tr.rows), portable(want, at, src, mask, tr.rows))
		tr.sameBytes(got, want)
	})
	for slot, size := range [...]int{4, 8} {
		conform(t, &isa.Bitmaps.Take[slot], func(tr *trial, fast, portable isa.TakeBitsFunc) {
			offset, limit := tr.IntN(70), 1+tr.IntN(300)
			src, indices := tr.input(tr.Junk(kernels.BitmapBytes(offset+limit))), tr.input(tr.indices(size, limit))
			got, want := tr.output(kernels.BitmapBytes(tr.rows))
			fast(got, src, offset, indices)
			portable(want, src, offset, indices)
			tr.sameBytes(got, want)
		})
	}
}

func TestKernelsOnWideValues(t *testing.T) {
	conform(t, &isa.Narrow128, func(tr *trial, fast, portable func([]int64, [][2]uint64) bool) {
		wide := make([][2]uint64, tr.rows)
		if kernels.Extend(wide, view.As[int64](tr.Values(kernels.Int64, tr.rows))); tr.rows > 0 && tr.IntN(2) == 0 {
			wide[tr.IntN(tr.rows)][tr.IntN(2)] ^= 1 << sample.Pick(tr.Source, 0, 63, tr.IntN(64))
		}
		src := view.As[[2]uint64](tr.input(view.Bytes(wide)))
		got, want := tr.output(8 * tr.rows)
		fit := portable(view.As[int64](want), src)
		if tr.same("whether all fit", fast(view.As[int64](got), src), fit); fit {
			tr.sameBytes(got, want)
		}
	})
	conform(t, &isa.Strings.ViewKeys, func(tr *trial, fast, portable func([]uint64, []kernels.View, kernels.Keying)) {
		views := view.As[kernels.View](tr.Junk(exec.ViewBytes * tr.rows))
		for i := range views {
			views[i].Length >>= sample.Pick(tr.Source, 1, 24, 29, 29)
		}
		views, k := view.As[kernels.View](tr.input(view.Bytes(views))), sample.Pick(tr.Source, kernels.OrderKeying, kernels.EqualityKeying)(exec.ViewPrefix)
		got, want := tr.output(8 * tr.rows)
		fast(view.As[uint64](got), views, k)
		portable(view.As[uint64](want), views, k)
		tr.sameBytes(got, want)
	})
	conform(t, &isa.Strings.CheckViews, func(tr *trial, fast, portable func([]kernels.View, []uint32) int) {
		sizes, views := make([]uint32, sample.Pick(tr.Source, kernels.MinSizes, 33, 200)), view.As[kernels.View](tr.Junk(exec.ViewBytes*tr.rows))
		for i := range sizes {
			sizes[i] = uint32(100 + tr.IntN(100))
		}
		first, spread := tr.IntN(len(sizes)), sample.Pick(tr.Source, 1, 32, 33, 200)
		for i := range views {
			if v := &views[i]; v.Length%25 <= kernels.InlineBytes {
				v.Length %= 25
			} else {
				v.Length, v.Buffer = v.Length%25, uint32((first+tr.IntN(spread))%len(sizes))
				v.Offset = sizes[v.Buffer] - v.Length // it only just fits
			}
		}
		if isa.OnHandBack = func() { tr.Error("it stopped at a view that is in range") }; tr.rows > 0 && tr.IntN(3) > 0 {
			v := &views[tr.IntN(tr.rows)]
			*sample.Pick(tr.Source, &v.Length, &v.Buffer, &v.Offset) += sample.Pick[uint32](tr.Source, 1, 32, 200, 1<<31, math.MaxUint32-200)
			isa.OnHandBack = nil
		}
		defer func() { isa.OnHandBack = nil }()
		views, sizes = view.As[kernels.View](tr.input(view.Bytes(views))), view.As[uint32](tr.input(view.Bytes(sizes)))
		tr.same("the rows in range", fast(views, sizes), portable(views, sizes))
	})
}

// A checked loop that always stopped would still give right answers, at the portable's speed.
func TestOrdinaryValuesStayInAssembly(t *testing.T) {
	const rows = 2 * kernels.Block
	ordinary := func(kind kernels.Kind, negative bool, fraction float64) []byte {
		var values []byte
		for row := range rows {
			v := float64(1+row%11) + fraction
			if negative && row%2 == 1 {
				v = -v
			}
			values = binary.NativeEndian.AppendUint64(values, uint64(types.Nearest(kind, types.FloatNumber(v))))[:len(values)+kind.Size()]
		}
		return values
	}
	hasNegatives := func(kind kernels.Kind) bool { return kind.IsSigned() || kind.IsFloat() }
	defer func() { isa.OnHandBack = nil }()
	for owner := isa.Portable + 1; owner < isa.CUDA; owner++ {
		if b := backends[owner]; b.missing != "" {
			t.Run(string(b.name), func(t *testing.T) { sample.Lacks(t, string(b.name), b.missing) })
			continue
		}
		dst := make([]byte, 8*rows)
		finishes := func(name string, loop func() int) {
			isa.OnHandBack = func() { t.Errorf("%s@%s stopped", name, backends[owner].name) }
			if done := loop(); done != rows {
				t.Errorf("%s@%s finished %d rows", name, backends[owner].name, done)
			}
		}
		for from := range kernels.KindCount {
			values := ordinary(from, hasNegatives(from), 0)
			for _, k := range isa.ByKind[from].Arithmetic {
				finishes(k.Name, func() int { return k.Versions[owner](dst[:len(values)], values, values) })
			}
			for to := range kernels.KindCount {
				for round, k := range isa.ByKind[from].Cast[to] {
					values := ordinary(from, hasNegatives(from) && hasNegatives(to), 0.5*float64(round))
					finishes(k.Name, func() int { return k.Versions[owner](dst, values, rows) })
				}
			}
		}
		for log2 := range isa.ByWidth {
			for slot, k := range isa.ByWidth[log2].Take {
				finishes(k.Name, func() int {
					return k.Versions[owner](make([]byte, rows<<log2), make([]byte, 12<<log2), ordinary(kernels.Uint32+kernels.Kind(slot), false, 0))
				})
			}
		}
	}
}
