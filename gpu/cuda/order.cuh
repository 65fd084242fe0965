// How two values compare.
#pragma once
#include "wide.cuh"

// The values of types.Comparison.
constexpr uint32 LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8;

template <class T> INLINE bool isLess(T a, T b) { return a < b; }
template <class T> INLINE bool isAtMost(T a, T b) { return a <= b; }
template <class T> INLINE bool isEqual(T a, T b) { return a == b; }

template <class T> INLINE uint32 outcome(T a, T b) { return a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED; }

INLINE uint32 outcomeWithUnsigned(int64 a, uint64 b) { return a < 0 ? LESS : outcome(uint64(a), b); }

// Rounding keeps order, so the floats decide unless they tie; then b is whole.
template <class I> INLINE uint32 outcomeWithFloat(I a, float64 b) {
  if (float64(a) != b) return outcome(float64(a), b);
  return b == (Kind<I>::isSigned ? 0x1p63 : 0x1p64) ? LESS : outcome(a, I(b));
}

// outcomeScaled orders a * factor and b, also where the product overflows.
INLINE uint32 outcomeScaled(int64 a, int64 factor, int64 b) {
  const int64 low = int64(uint64(a) * uint64(factor));
  return __mul64hi(a, factor) == low >> 63 ? outcome(low, b) : a < 0 ? LESS : GREATER;
}

// The order key of a float64 is a signed integer that orders as it does, with -0 below 0. The function is its own inverse.
INLINE uint64 floatOrder(uint64 bits) { return bits ^ uint64(int64(bits) >> 63) >> 1; }

// canonical makes floats that are one key have the same bits.
template <class T> INLINE T canonical(T v) { return v == 0 ? T(0) : v != v ? T(reinterpret<float64>(uint64(0x7FF8000000000001))) : v; }

// isMember searches count values, at least one, that ascend as unsigned numbers.
template <int W> INLINE bool isMember(Wide<W> v, uint64 members, uint32 count) {
  const Wide<W>* last = inGlobal<const Wide<W>>(members);  // that is not above v, or else the first
#pragma unroll 1
  for (; count > 1; count -= count / 2) {
    if (!isBelow(v, last[count / 2])) last += count / 2;
  }
  return *last == v;
}
