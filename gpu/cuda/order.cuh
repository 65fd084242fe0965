// How two values compare.
#pragma once
#include "common.cuh"

// The values of dispatch.Comparison.
constexpr uint32 LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8;

template <class T> INLINE uint32 outcome(T a, T b) { return a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED; }

// TrueValues orders values of one type, or of two 64-bit types.
struct TrueValues {
  template <class T> INLINE uint32 operator()(T a, T b) const { return outcome(a, b); }

  INLINE uint32 operator()(int64 a, uint64 b) const { return a < 0 ? LESS : outcome(uint64(a), b); }
  INLINE uint32 operator()(int64 a, float64 b) const { return withFloat(a, b, 0x1p63); }
  INLINE uint32 operator()(uint64 a, float64 b) const { return withFloat(a, b, 0x1p64); }

  // Rounding keeps order, so the floats decide unless they tie; then b is whole.
  template <class I> static INLINE uint32 withFloat(I a, float64 b, float64 above) {
    if (float64(a) != b) return outcome(float64(a), b);
    return b == above ? LESS : outcome(a, I(b));
  }
};

// Scaled orders a * factor and b, also where the product overflows.
struct Scaled {
  int64 factor;

  INLINE uint32 operator()(int64 a, int64 b) const {
    const int64 low = int64(uint64(a) * uint64(factor));
    return __mul64hi(a, factor) == low >> 63 ? outcome(low, b) : a < 0 ? LESS : GREATER;
  }
};
