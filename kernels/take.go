package kernels

// Index is a row number. A negative signed index, seen as one of these, is
// larger than any source that the signed type can address.
type Index interface{ ~uint32 | ~uint64 }

// Take stores src[indices[i]] in dst[i]. It is checked: it stops at an index
// that is out of range.
func Take[T any, I Index](dst, src []T, indices []I) int {
	dst = dst[:len(indices)]
	for i, index := range indices {
		if uint64(index) >= uint64(len(src)) {
			return i
		}
		dst[i] = src[index]
	}
	return len(indices)
}

// TakeBytes is Take for values of any width, in bytes.
func TakeBytes[I Index](dst, src []byte, indices []I, width int) int {
	dst = dst[:len(indices)*width]
	rows := uint64(len(src) / width)
	for i, index := range indices {
		if uint64(index) >= rows {
			return i
		}
		moveValue(dst, i*width, src, int(index)*width, width)
	}
	return len(indices)
}

// TakeBits stores bit offset+indices[i] of src in bit i of dst.
// Every index is in range.
func TakeBits[I Index](dst, src []byte, offset int, indices []I) {
	for start := 0; start < len(indices); start += Block {
		end := min(start+Block, len(indices))
		var word uint64
		for _, index := range indices[start:end] {
			row := uint(offset) + uint(index)
			word = word>>1 | uint64(src[row>>3]>>(row&7))<<63
		}
		putWord(dst, start, end, word>>(Block-(end-start)))
	}
}
