//go:build (amd64 || arm64) && !purego && !noasm

package dispatch

import (
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Each function here enters an assembly loop in the table: it gets the whole
// blocks of an input, and the portable twin gets the rest.

// wholeBlocks returns how many of the rows the tier's loops take.
func (t tier) wholeBlocks(rows int) int {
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
// block: it finds the fault, or finishes what fast would not attempt.
func (t tier) alternate(rows int, fast, exact func(start, end int) int) int {
	done := 0
	for whole := t.wholeBlocks(rows); done < rows; {
		if done < whole {
			if done += fast(done, whole); done == rows {
				break
			}
			if done < whole && onHandBack != nil {
				onHandBack()
			}
		}
		end := min(done+kernels.Block, rows)
		if done += exact(done, end); done < end {
			break
		}
	}
	return done
}

func registerSumInts[T kernels.Integer](t tier, loop func([]T, []byte) (uint64, int64)) {
	kernelsOf[T]().sumInts.register(t, func(bytes, valid []byte) (sum kernels.Int128) {
		values := view.As[T](bytes)
		whole := t.wholeBlocks(len(values))
		sum.Lo, sum.Hi = loop(values[:whole], valid)
		if whole < len(values) {
			sum = sum.Add(kernels.SumInts(values[whole:], after(valid, whole)))
		}
		return sum
	})
}

func registerSumFloats[T kernels.Float](t tier, loop func(*kernels.Lanes, []T, []byte)) {
	kernelsOf[T]().sumFloats.register(t, func(lanes *kernels.Lanes, bytes, valid []byte) {
		values := view.As[T](bytes)
		whole := t.wholeBlocks(len(values))
		loop(lanes, values[:whole], valid)
		if whole < len(values) {
			kernels.SumFloats(lanes, values[whole:], after(valid, whole))
		}
	})
}

func registerExtremes[T kernels.Number](t tier, least, greatest func(T, []T, []byte) T) {
	register := func(k *kernel[extremeFunc], loop, twin func(T, []T, []byte) T) {
		k.register(t, func(best cell, bytes, valid []byte) cell {
			values := view.As[T](bytes)
			whole := t.wholeBlocks(len(values))
			return pack(twin(loop(unpack[T](best), values[:whole], valid), values[whole:], after(valid, whole)))
		})
	}
	register(&kernelsOf[T]().min, least, kernels.Min[T])
	register(&kernelsOf[T]().max, greatest, kernels.Max[T])
}

func registerCompare[T kernels.Number](t tier, k *kernel[compareFunc], loop func(dst []byte, a, b []T, rows int)) {
	twin := k.portable()
	k.register(t, func(dst, aBytes, bBytes []byte, rows int) {
		a, b, whole := view.As[T](aBytes), view.As[T](bBytes), t.wholeBlocks(rows)
		loop(dst, a, b, whole)
		if whole < rows {
			twin(dst[whole/8:], view.Bytes(from(a, whole, rows)), view.Bytes(from(b, whole, rows)), rows-whole)
		}
	})
}

// registerIntCompares takes one equality loop for both kinds of a width.
func registerIntCompares[S, U kernels.Integer](t tier, equal func([]byte, []U, []U, int), signed func([]byte, []S, []S, int), unsigned func([]byte, []U, []U, int)) {
	registerCompare(t, &kernelsOf[S]().equal, equal)
	registerCompare(t, &kernelsOf[U]().equal, equal)
	registerCompare(t, &kernelsOf[S]().greater, signed)
	registerCompare(t, &kernelsOf[U]().greater, unsigned)
}

func registerFloatCompares[T kernels.Float](t tier, equal, greater, greaterEqual func([]byte, []T, []T, int)) {
	registerCompare(t, &kernelsOf[T]().equal, equal)
	registerCompare(t, &kernelsOf[T]().greater, greater)
	registerCompare(t, &kernelsOf[T]().greaterEqual, greaterEqual)
}

// registerArithmetic takes a loop for each of the first Operators.
func registerArithmetic[T kernels.Number](t tier, loops ...func(dst, a, b []T) int) {
	for op, loop := range loops {
		k := &kernelsOf[T]().arithmetic[op]
		twin := k.portable()
		k.register(t, func(dstBytes, aBytes, bBytes []byte) int {
			dst, a, b := view.As[T](dstBytes), view.As[T](aBytes), view.As[T](bBytes)
			rows := len(dst)
			return t.alternate(rows, func(start, end int) int {
				return loop(dst[start:end], from(a, start, rows), from(b, start, rows))
			}, func(start, end int) int {
				return twin(view.Bytes(dst[start:end]), view.Bytes(from(a, start, rows)), view.Bytes(from(b, start, rows)))
			})
		})
	}
}

// registerCasts asks loopFor about every pair of kinds; it may answer nil.
func registerCasts(t tier, loopFor func(from, to kernels.Kind, round bool) func(dst, src []byte, rows int) int) {
	for source := range kernels.KindCount {
		for target := range kernels.KindCount {
			for _, round := range [...]bool{false, true} {
				if loop := loopFor(source, target, round); loop != nil {
					registerCast(t, &byKind[source].cast[target][bitOf(round)], source.Size(), target.Size(), loop)
				}
			}
		}
	}
}

func registerCast(t tier, k *kernel[castFunc], srcSize, dstSize int, loop castFunc) {
	twin := k.portable()
	k.register(t, func(dst, src []byte, rows int) int {
		dst, src = dst[:rows*dstSize], src[:rows*srcSize]
		return t.alternate(rows,
			func(start, end int) int { return loop(dst[start*dstSize:], src[start*srcSize:], end-start) },
			func(start, end int) int { return twin(dst[start*dstSize:], src[start*srcSize:], end-start) })
	})
}

func registerFill[T kernels.Integer](t tier, loop func(dst, src []T, valid []byte, fill T)) {
	kernelsOfWidth(sizeOf[T]()).fill.register(t, func(dstBytes, srcBytes, valid []byte, fill cell) {
		dst, src := view.As[T](dstBytes), view.As[T](srcBytes)
		whole := t.wholeBlocks(len(dst))
		loop(dst[:whole], src, valid, unpack[T](fill))
		if whole < len(dst) {
			kernels.FillNulls(dst[whole:], from(src, whole, len(dst)), valid[whole/8:], unpack[T](fill))
		}
	})
}

func registerFilter[T any](t tier, loop func(dst, src []T, mask []byte) int) {
	kernelsOfWidth(sizeOf[T]()).filter.register(t, func(dstBytes, srcBytes, mask []byte) int {
		dst, src := view.As[T](dstBytes), view.As[T](srcBytes)
		whole := t.wholeBlocks(len(src))
		kept := loop(dst, src[:whole], mask)
		if whole < len(src) {
			kept += kernels.Filter(dst[kept:], src[whole:], mask[whole/8:])
		}
		return kept
	})
}

func registerFilterBits(t tier, loop filterBitsFunc) {
	bitmaps.filter.register(t, func(dst []byte, at int, src, mask []byte, rows int) int {
		whole := t.wholeBlocks(rows)
		return kernels.FilterBits(dst, loop(dst, at, src, mask, whole), src[whole/8:], mask[whole/8:], rows-whole)
	})
}

func registerTake[T any, I kernels.Index](t tier, loop func(dst, src []T, indices []I) int) {
	kernelsOfWidth(sizeOf[T]()).take[indexSlot(sizeOf[I]())].register(t, func(dstBytes, srcBytes, indexBytes []byte) int {
		dst, src, indices := view.As[T](dstBytes), view.As[T](srcBytes), view.As[I](indexBytes)
		return t.alternate(len(indices),
			func(start, end int) int { return loop(dst[start:end], src, indices[start:end]) },
			func(start, end int) int { return kernels.Take(dst[start:end], src, indices[start:end]) })
	})
}

func registerCopyRanges[O kernels.Offset](t tier, loop func(dst []byte, at int, offsets []O, src []byte, starts, ends []O) int) {
	copyRanges[indexSlot(sizeOf[O]())].register(t, func(dst []byte, at int, offsetBytes, src, startBytes, endBytes []byte) int {
		offsets, starts, ends := view.As[O](offsetBytes), view.As[O](startBytes), view.As[O](endBytes)
		for len(starts) > 0 {
			done := loop(dst, at, offsets, src, starts[:min(len(starts), inPlace)], ends)
			if done == 0 {
				done = 1
				kernels.CopyRanges(dst, at, offsets, src, starts[:1], ends)
			}
			at, offsets, starts, ends = int(offsets[done-1]), offsets[done:], starts[done:], ends[done:]
		}
		return at
	})
}

func registerTakeBits[I kernels.Index](t tier, loop func(dst, src []byte, offset int, indices []I)) {
	bitmaps.take[indexSlot(sizeOf[I]())].register(t, func(dst, src []byte, offset int, indexBytes []byte) {
		indices := view.As[I](indexBytes)
		whole := t.wholeBlocks(len(indices))
		loop(dst, src, offset, indices[:whole])
		kernels.TakeBits(dst[whole/8:], src, offset, indices[whole:])
	})
}

// wholeVectors is wholeBlocks for the bitmap kernels, which take 32 bytes at a time.
func (t tier) wholeVectors(bytes int) int { return t.wholeBlocks(2*bytes) / 2 }

//nolint:unparam // arm64 has only one tier
func registerBitwise(t tier, k *kernel[bitwiseFunc], loop bitwiseFunc) {
	twin := k.portable()
	k.register(t, func(dst, a, b []byte) {
		whole := t.wholeVectors(len(dst))
		loop(dst[:whole], a[:whole], b[:whole])
		twin(dst[whole:], a[whole:], b[whole:])
	})
}

func registerShift(t tier, loop shiftFunc) {
	bitmaps.shift.register(t, func(dst, src []byte, by int) {
		whole := t.wholeVectors(max(min(len(dst), len(src)-1), 0))
		loop(dst[:whole], src, by)
		kernels.ShiftBits(dst[whole:], src[whole:], by)
	})
}

func registerCount(t tier, loop countFunc) {
	bitmaps.count.register(t, func(bitmap []byte) int {
		whole := t.wholeVectors(len(bitmap))
		return loop(bitmap[:whole]) + kernels.CountBits(bitmap[whole:])
	})
}
