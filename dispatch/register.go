//go:build (amd64 || arm64) && !purego && !noasm

package dispatch

import (
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Each function here enters an assembly loop in the table: it gets the whole
// blocks of an input, and the portable version gets the rest.

// wholeBlocks returns how many of the rows the instruction set's loops take.
func wholeBlocks(t isa.Set, rows int) int {
	if backends[t].masksTails {
		return rows
	}
	return rows &^ (kernels.Block - 1)
}

// after returns the validity of the rows from a block boundary on.
func after(valid []byte, row int) []byte { return valid[min(row/8, len(valid)):] }

// from returns an input that may repeat, from a block boundary on.
func from[T any](input []T, row, total int) []T { return kernels.Rows(input, row, total, total) }

// alternate runs a checked loop over rows. Where fast stops, exact takes one
// block: it finds the row error, or finishes what fast would not attempt.
func alternate(t isa.Set, rows int, fast, exact func(start, end int) int) int {
	done := 0
	for whole := wholeBlocks(t, rows); done < rows; {
		if done < whole {
			if done += fast(done, whole); done == rows {
				break
			}
			if done < whole && isa.OnHandBack != nil {
				isa.OnHandBack()
			}
		}
		end := min(done+kernels.Block, rows)
		if done += exact(done, end); done < end {
			break
		}
	}
	return done
}

func registerSumInts[T kernels.Integer](t isa.Set, loop func([]T, []byte) (uint64, int64)) {
	isa.Of[T]().SumInts.Register(t, func(bytes, valid []byte) (sum kernels.Int128) {
		values := view.As[T](bytes)
		whole := wholeBlocks(t, len(values))
		sum.Lo, sum.Hi = loop(values[:whole], valid)
		if whole < len(values) {
			sum = sum.Add(kernels.SumInts(values[whole:], after(valid, whole)))
		}
		return sum
	})
}

func registerSumFloats[T kernels.Float](t isa.Set, loop func(*kernels.Lanes, []T, []byte)) {
	isa.Of[T]().SumFloats.Register(t, func(lanes *kernels.Lanes, bytes, valid []byte) {
		values := view.As[T](bytes)
		whole := wholeBlocks(t, len(values))
		loop(lanes, values[:whole], valid)
		if whole < len(values) {
			kernels.SumFloats(lanes, values[whole:], after(valid, whole))
		}
	})
}

func registerMinMax[T kernels.Number](t isa.Set, least, greatest func(T, []T, []byte) T) {
	register := func(k *isa.Loop[isa.MinMaxFunc], loop, portable func(T, []T, []byte) T) {
		k.Register(t, func(best types.ScalarBits, bytes, valid []byte) types.ScalarBits {
			values := view.As[T](bytes)
			whole := wholeBlocks(t, len(values))
			return types.Pack(portable(loop(types.Unpack[T](best), values[:whole], valid), values[whole:], after(valid, whole)))
		})
	}
	register(&isa.Of[T]().Min, least, kernels.Min[T])
	register(&isa.Of[T]().Max, greatest, kernels.Max[T])
}

func registerCompare[T kernels.Number](t isa.Set, k *isa.Loop[isa.CompareFunc], loop func(dst []byte, a, b []T, rows int)) {
	portable := k.Portable()
	k.Register(t, func(dst, aBytes, bBytes []byte, rows int) {
		a, b, whole := view.As[T](aBytes), view.As[T](bBytes), wholeBlocks(t, rows)
		loop(dst, a, b, whole)
		if whole < rows {
			portable(dst[whole/8:], view.Bytes(from(a, whole, rows)), view.Bytes(from(b, whole, rows)), rows-whole)
		}
	})
}

// registerIntCompares takes one equality loop for both kinds of a width.
func registerIntCompares[S, U kernels.Integer](t isa.Set, equal func([]byte, []U, []U, int), signed func([]byte, []S, []S, int), unsigned func([]byte, []U, []U, int)) {
	registerCompare(t, &isa.Of[S]().Equal, equal)
	registerCompare(t, &isa.Of[U]().Equal, equal)
	registerCompare(t, &isa.Of[S]().Greater, signed)
	registerCompare(t, &isa.Of[U]().Greater, unsigned)
}

func registerFloatCompares[T kernels.Float](t isa.Set, equal, greater, greaterEqual func([]byte, []T, []T, int)) {
	registerCompare(t, &isa.Of[T]().Equal, equal)
	registerCompare(t, &isa.Of[T]().Greater, greater)
	registerCompare(t, &isa.Of[T]().GreaterEqual, greaterEqual)
}

// registerArithmetic takes a loop for each of the first Operators.
func registerArithmetic[T kernels.Number](t isa.Set, loops ...func(dst, a, b []T) int) {
	for op, loop := range loops {
		k := &isa.Of[T]().Arithmetic[op]
		portable := k.Portable()
		k.Register(t, func(dstBytes, aBytes, bBytes []byte) int {
			dst, a, b := view.As[T](dstBytes), view.As[T](aBytes), view.As[T](bBytes)
			rows := len(dst)
			return alternate(t, rows, func(start, end int) int {
				return loop(dst[start:end], from(a, start, rows), from(b, start, rows))
			}, func(start, end int) int {
				return portable(view.Bytes(dst[start:end]), view.Bytes(from(a, start, rows)), view.Bytes(from(b, start, rows)))
			})
		})
	}
}

// registerCasts asks loopFor about every pair of kinds; it may answer nil.
func registerCasts(t isa.Set, loopFor func(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int) {
	for source := range kernels.KindCount {
		for target := range kernels.KindCount {
			for _, round := range [...]bool{false, true} {
				if loop := loopFor(source, target, round); loop != nil {
					registerCast(t, &isa.ByKind[source].Cast[target][types.BitOf(round)], source.Size(), target.Size(), loop)
				}
			}
		}
	}
}

func registerCast(t isa.Set, k *isa.Loop[isa.CastFunc], srcSize, dstSize int, loop isa.CastFunc) {
	portable := k.Portable()
	k.Register(t, func(dst, src []byte, rows int) int {
		dst, src = dst[:rows*dstSize], src[:rows*srcSize]
		return alternate(t, rows,
			func(start, end int) int { return loop(dst[start*dstSize:], src[start*srcSize:], end-start) },
			func(start, end int) int { return portable(dst[start*dstSize:], src[start*srcSize:], end-start) })
	})
}

func registerFill[T kernels.Integer](t isa.Set, loop func(dst, src []T, valid []byte, fill T)) {
	isa.OfWidth(types.SizeOf[T]()).Fill.Register(t, func(dstBytes, srcBytes, valid []byte, fill types.ScalarBits) {
		dst, src := view.As[T](dstBytes), view.As[T](srcBytes)
		whole := wholeBlocks(t, len(dst))
		loop(dst[:whole], src, valid, types.Unpack[T](fill))
		if whole < len(dst) {
			kernels.FillNulls(dst[whole:], from(src, whole, len(dst)), valid[whole/8:], types.Unpack[T](fill))
		}
	})
}

func registerFilter[T any](t isa.Set, loop func(dst, src []T, mask []byte) int) {
	isa.OfWidth(types.SizeOf[T]()).Filter.Register(t, func(dstBytes, srcBytes, mask []byte) int {
		dst, src := view.As[T](dstBytes), view.As[T](srcBytes)
		whole := wholeBlocks(t, len(src))
		kept := loop(dst, src[:whole], mask)
		if whole < len(src) {
			kept += kernels.Filter(dst[kept:], src[whole:], mask[whole/8:])
		}
		return kept
	})
}

func registerFilterBits(t isa.Set, loop isa.FilterBitsFunc) {
	isa.Bitmaps.Filter.Register(t, func(dst []byte, at int, src, mask []byte, rows int) int {
		whole := wholeBlocks(t, rows)
		return kernels.FilterBits(dst, loop(dst, at, src, mask, whole), src[whole/8:], mask[whole/8:], rows-whole)
	})
}

func registerTake[T any, I kernels.Index](t isa.Set, loop func(dst, src []T, indices []I) int) {
	isa.OfWidth(types.SizeOf[T]()).Take[isa.IndexSlot(types.SizeOf[I]())].Register(t, func(dstBytes, srcBytes, indexBytes []byte) int {
		dst, src, indices := view.As[T](dstBytes), view.As[T](srcBytes), view.As[I](indexBytes)
		return alternate(t, len(indices),
			func(start, end int) int { return loop(dst[start:end], src, indices[start:end]) },
			func(start, end int) int { return kernels.Take(dst[start:end], src, indices[start:end]) })
	})
}

func registerCopyRanges[O kernels.Offset](t isa.Set, loop func(dst []byte, at int, offsets []O, src []byte, starts, ends []O) int) {
	isa.CopyRanges[isa.IndexSlot(types.SizeOf[O]())].Register(t, func(dst []byte, at int, offsetBytes, src, startBytes, endBytes []byte) int {
		offsets, starts, ends := view.As[O](offsetBytes), view.As[O](startBytes), view.As[O](endBytes)
		for len(starts) > 0 {
			done := loop(dst, at, offsets, src, starts[:min(len(starts), exec.InPlace)], ends)
			if done == 0 {
				done = 1
				kernels.CopyRanges(dst, at, offsets, src, starts[:1], ends)
			}
			at, offsets, starts, ends = int(offsets[done-1]), offsets[done:], starts[done:], ends[done:]
		}
		return at
	})
}

func registerTakeBits[I kernels.Index](t isa.Set, loop func(dst, src []byte, offset int, indices []I)) {
	isa.Bitmaps.Take[isa.IndexSlot(types.SizeOf[I]())].Register(t, func(dst, src []byte, offset int, indexBytes []byte) {
		indices := view.As[I](indexBytes)
		whole := wholeBlocks(t, len(indices))
		loop(dst, src, offset, indices[:whole])
		kernels.TakeBits(dst[whole/8:], src, offset, indices[whole:])
	})
}

// wholeVectors is wholeBlocks for the bitmap kernels, which take 32 bytes at a time.
func wholeVectors(t isa.Set, bytes int) int { return wholeBlocks(t, 2*bytes) / 2 }

//nolint:unparam // arm64 has only one instruction set
func registerBitwise(t isa.Set, k *isa.Loop[isa.BitwiseFunc], loop isa.BitwiseFunc) {
	portable := k.Portable()
	k.Register(t, func(dst, a, b []byte) {
		whole := wholeVectors(t, len(dst))
		loop(dst[:whole], a[:whole], b[:whole])
		portable(dst[whole:], a[whole:], b[whole:])
	})
}

func registerShift(t isa.Set, loop isa.ShiftFunc) {
	isa.Bitmaps.Shift.Register(t, func(dst, src []byte, by int) {
		whole := wholeVectors(t, max(min(len(dst), len(src)-1), 0))
		loop(dst[:whole], src, by)
		kernels.ShiftBits(dst[whole:], src[whole:], by)
	})
}

func registerCount(t isa.Set, loop isa.CountFunc) {
	isa.Bitmaps.Count.Register(t, func(bitmap []byte) int {
		whole := wholeVectors(t, len(bitmap))
		return loop(bitmap[:whole]) + kernels.CountBits(bitmap[whole:])
	})
}
