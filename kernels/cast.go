package kernels

// Cast converts each value to T. It is checked: it stops at a value that would
// change. A float becomes the nearest narrower float, but may not overflow.
//
// With round, a float may lose its fraction, toward zero, and an integer may
// become the nearest float; the range is still checked.
func Cast[F, T Number](dst []T, src []F, round bool) int {
	dst = dst[:len(src)]
	from, to := KindOf[F](), KindOf[T]()
	switch {
	case to.Holds(from), to.IsFloat() && !from.IsFloat() && round:
		convert(dst, src)
	case from.IsFloat() && to.IsFloat():
		for i, v := range src {
			// x-x is zero if x is finite, and NaN otherwise.
			converted := T(v)
			if dst[i] = converted; converted-converted != 0 && v-v == 0 { //nolint:staticcheck
				return i
			}
		}
	case from.IsFloat():
		below, above := outerBounds(to)
		for i, v := range src {
			if inRange := float64(v) > below && float64(v) < above; !inRange {
				return i
			}
			if dst[i] = T(v); F(dst[i]) != v && !round {
				return i
			}
		}
	case to.IsFloat():
		_, above := outerBounds(from)
		for i, v := range src {
			if dst[i] = T(v); float64(dst[i]) >= above || F(dst[i]) != v {
				return i
			}
		}
	default:
		for i, v := range src {
			if dst[i] = T(v); F(dst[i]) != v || (dst[i] < 0) != (v < 0) {
				return i
			}
		}
	}
	return len(src)
}

func convert[F, T Number](dst []T, src []F) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = T(src[0]), T(src[1]), T(src[2]), T(src[3])
	}
	for i, v := range src {
		dst[i] = T(v)
	}
}

// outerBounds returns the floats nearest to an integer type's range that do not
// truncate into it.
func outerBounds(kind Kind) (below, above float64) {
	above = 2 * float64(uint64(1)<<(kind.MagnitudeBits()-1))
	switch {
	case kind == Int64:
		return -0x1p63 - 0x1p11, above
	case kind.IsSigned():
		return -above - 1, above
	}
	return -1, above
}

// Scale is a change of time unit: divide, rounding down, then multiply.
type Scale struct {
	Divide, Multiply int64 // both positive
	Min, Max         int64 // the range of results
}

// Rescale applies scale to each value. It is checked: it stops at a result out
// of range and, without round, at a division that leaves a remainder.
func Rescale[F, T ~int32 | ~int64](dst []T, src []F, scale Scale, round bool) int {
	dst = dst[:len(src)]
	least, most := scale.Min/scale.Multiply, scale.Max/scale.Multiply
	for i, value := range src {
		v := int64(value)
		if scale.Divide != 1 {
			remainder := v % scale.Divide
			if remainder != 0 && !round {
				return i
			}
			v = v/scale.Divide + remainder>>63
		}
		if v < least || v > most {
			return i
		}
		dst[i] = T(v * scale.Multiply)
	}
	return len(src)
}
