package kernels

import "unsafe"

// Offset is the type of a position in the bytes of a string column, or in the
// child of a list column. The kernels here take row i to be [starts[i], ends[i]).
type Offset interface{ ~int32 | ~int64 }

// MeasureRanges returns the ranges' total length, as a float so that it cannot
// wrap; it is exact below 2^53. It is checked: it stops at a range that runs
// backwards or leaves [0, limit].
func MeasureRanges[O Offset](starts, ends []O, limit int) (total float64, done int) {
	ends = ends[:len(starts)]
	var low, high uint64
	for i, start := range starts {
		end := uint64(ends[i])
		if end > uint64(limit) || uint64(start) > end {
			return 0, i
		}
		if length := end - uint64(start); unsafe.Sizeof(start) == 4 {
			low += length
		} else {
			low, high = low+length&(1<<32-1), high+length>>32
		}
	}
	return float64(low) + float64(high)*(1<<32), len(starts)
}

// A short range moves as one fixed-size block, wherever both sides have room for that.
const short = 32

// JoinTexts is CopyRanges for strings that may be read up to their capacity.
func JoinTexts[O Offset](dst []byte, at int, offsets []O, strings [][]byte) int {
	offsets = offsets[:len(strings)]
	for i, text := range strings {
		if rest := dst[at:]; len(text) <= short && cap(text) >= short && len(rest) >= short {
			block := [short]byte(text[:short])
			*(*[short]byte)(rest) = block
		} else {
			copy(rest, text)
		}
		at += len(text)
		offsets[i] = O(at)
	}
	return at
}

// CopyRanges appends measured ranges of src to dst, which has room for them, from
// position at. It stores where each ends in offsets, and returns the last end.
// dst past that is unspecified afterwards.
func CopyRanges[O Offset](dst []byte, at int, offsets []O, src []byte, starts, ends []O) int {
	lastTo, lastFrom := len(dst)-short, len(src)-short
	to, from := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	ends, offsets = ends[:len(starts)], offsets[:len(starts)]
	for i := range starts {
		start, length := int(starts[i]), int(ends[i]-starts[i])
		if (short-length)|(lastTo-at)|(lastFrom-start)|start|at >= 0 {
			block := *(*[short]byte)(unsafe.Add(from, start))
			*(*[short]byte)(unsafe.Add(to, at)) = block
		} else {
			copy(dst[at:at+length], src[start:])
		}
		at += length
		offsets[i] = O(at)
	}
	return at
}

// CopyRuns is CopyRanges for ranges that mostly follow each other in src.
func CopyRuns[O Offset](dst []byte, at int, offsets []O, src []byte, starts, ends []O) int {
	ends, offsets = ends[:len(starts)], offsets[:len(starts)]
	for i := 0; i < len(starts); {
		first, end := starts[i], starts[i]
		for shift := O(at) - first; i < len(starts) && starts[i] == end; i++ {
			end = ends[i]
			offsets[i] = end + shift
		}
		at += copy(dst[at:], src[first:end])
	}
	return at
}

// ExpandRanges is CopyRanges for a source whose value at each position is base
// plus that position.
func ExpandRanges[O Offset, I Index](dst []I, at int, offsets []O, base int, starts, ends []O) int {
	ends, offsets = ends[:len(starts)], offsets[:len(starts)]
	for i := range starts {
		first, length := I(base)+I(starts[i]), int(ends[i]-starts[i])
		if length <= 8 && at+8 <= len(dst) {
			block := (*[8]I)(dst[at:])
			block[0], block[1], block[2], block[3] = first, first+1, first+2, first+3
			block[4], block[5], block[6], block[7] = first+4, first+5, first+6, first+7
		} else {
			for j := range dst[at : at+length] {
				dst[at+j] = first + I(j)
			}
		}
		at += length
		offsets[i] = O(at)
	}
	return at
}
