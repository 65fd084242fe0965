// Casts between numbers. Each stores its result and returns whether the value converts. No float
// outside an integer's range is ever converted to it: what that gives differs between processors.
#pragma once
#include "common.cuh"

// above returns 2^digits, the least float that is too large for the integer type I.
template <class Float, class I> INLINE Float above() { return Float(2) * Float(uint64(1) << (Kind<I>::digits - 1)); }

template <class F, class T> INLINE bool cast(F v, bool round, T& result) {
  if constexpr (Kind<F>::isFloat && Kind<T>::isFloat) {
    result = T(v);
    return sizeof(T) >= sizeof(F) || result - result == T(0) || v - v != F(0);  // x - x is zero if x is finite
  } else if constexpr (Kind<F>::isFloat) {
    const F whole = trunc(v), least = Kind<T>::isSigned ? -above<F, T>() : F(0);
    const bool inRange = whole >= least && whole < above<F, T>();
    result = T(inRange ? whole : F(0));
    return inRange && (round || whole == v);
  } else if constexpr (Kind<T>::isFloat) {
    result = T(v);
    if constexpr (Kind<F>::digits <= Kind<T>::digits) return true;
    else return round || (result < above<T, F>() && F(result) == v);
  } else {
    result = T(v);
    return F(result) == v && negative(result) == negative(v);
  }
}

// rescale changes a time unit: it divides, rounding down, and then multiplies. least and most bound the quotient.
INLINE bool rescale(int64 v, int64 divide, int64 multiply, int64 least, int64 most, bool round, int64& result) {
  int64 remainder = 0;
  if (divide != 1) {
    remainder = v % divide;
    v = v / divide - (remainder < 0);
  }
  result = int64(uint64(v) * uint64(multiply));
  return (round || remainder == 0) && v >= least && v <= most;
}
