package kernels

import (
	"math"
	"math/bits"
)

// A Total is one group's running aggregate over Count valid rows. Its words are
//
//   - for a sum of integers, an [Int128];
//   - for a sum of floats, the sum and what rounding has taken from it;
//   - for a min or max, the greatest [OrderKey], and whether any value was not NaN.
//
// The zero value is that of no rows. gpu/cuda/totals.cuh has the same.
type Total struct {
	Low, High uint64
	Count     int64
}

// Integer returns a sum of integers.
func (t *Total) Integer() Int128 { return Int128{t.Low, int64(t.High)} }

// Float returns a sum of floats.
func (t *Total) Float() float64 {
	sum, lost := math.Float64frombits(t.Low), math.Float64frombits(t.High)
	if lost-lost != 0 { // once the sum is infinite, what it lost is NaN
		return sum
	}
	return sum + lost
}

// JoinIntegers adds another sum of integers.
func (t *Total) JoinIntegers(other Total) {
	low, carry := bits.Add64(t.Low, other.Low, 0)
	high, _ := bits.Add64(t.High, other.High, carry)
	t.Low, t.High, t.Count = low, high, t.Count+other.Count
}

// JoinFloats adds another sum of floats.
func (t *Total) JoinFloats(other Total) {
	sum, lost := twoSum(math.Float64frombits(t.Low), math.Float64frombits(other.Low))
	lost += math.Float64frombits(t.High) + math.Float64frombits(other.High)
	t.Low, t.High, t.Count = math.Float64bits(sum), math.Float64bits(lost), t.Count+other.Count
}

// JoinExtremes takes in another min or max.
func (t *Total) JoinExtremes(other Total) {
	t.Low, t.High, t.Count = max(t.Low, other.Low), t.High|other.High, t.Count+other.Count
}

// twoSum returns a+b and its rounding error, exactly.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// CountEach counts a row for each of the groups.
func CountEach(totals []Total, groups []uint32) {
	for _, group := range groups {
		totals[group].Count++
	}
}

// SumEachInteger adds each value to its group's total.
func SumEachInteger[T int64 | uint64](totals []Total, groups []uint32, values []T) {
	for i, v := range values[:len(groups)] {
		totals[groups[i]].JoinIntegers(Total{uint64(v), uint64(v >> 63 >> 1), 1})
	}
}

// SumEachSmall is SumEachInteger for fewer than 2^15 values of at most 32 bits. A group's
// sum and count then share one word of packed, which is scratch as long as totals.
func SumEachSmall(totals []Total, groups []uint32, values, packed []int64) {
	clear(packed)
	for i, v := range values[:len(groups)] {
		packed[groups[i]] += v<<16 + 1
	}
	for group, both := range packed {
		totals[group].JoinIntegers(Total{uint64(both >> 16), uint64(both >> 63), both & (1<<16 - 1)})
	}
}

// SumEachFloat adds each value to its group's total.
func SumEachFloat(totals []Total, groups []uint32, values []float64) {
	for i, v := range values[:len(groups)] {
		t := &totals[groups[i]]
		sum, lost := twoSum(math.Float64frombits(t.Low), v)
		t.Low, t.High = math.Float64bits(sum), math.Float64bits(math.Float64frombits(t.High)+lost)
		t.Count++
	}
}

// ExtremeOfEach takes each value, of a 64-bit type, into its group's min or max.
func ExtremeOfEach(totals []Total, groups []uint32, values []uint64, kind Kind, greatest bool) {
	for i, v := range values[:len(groups)] {
		key, isNumber := OrderKey(v, kind, greatest)
		totals[groups[i]].JoinExtremes(Total{key & -bit(isNumber), bit(isNumber), 1})
	}
}

const signBit, infinity = 1 << 63, 0x7FF << 52

// OrderKey maps a value of a 64-bit type to a number that is greatest for the min or max.
func OrderKey(v uint64, kind Kind, greatest bool) (key uint64, isNumber bool) {
	flip, isFloat := bit(greatest)-1, -bit(kind == Float64)
	return v ^ flip ^ bit(kind != Uint64)<<63 ^ uint64(int64(v)>>63)>>1&isFloat, v&isFloat&^signBit <= infinity
}

// FromOrderKey is the inverse of OrderKey.
func FromOrderKey(key uint64, kind Kind, greatest bool) uint64 {
	v := key ^ (bit(greatest) - 1) ^ bit(kind != Uint64)<<63
	return v ^ uint64(int64(v)>>63)>>1&-bit(kind == Float64)
}

// CanonicalFloats copies the bits of float64s, with every NaN as one and -0 as 0.
func CanonicalFloats(dst, src []uint64) {
	nan := math.Float64bits(math.NaN())
	for i, v := range src[:len(dst)] {
		if dst[i] = v & -bit(v != signBit); v&^signBit > infinity {
			dst[i] = nan
		}
	}
}
