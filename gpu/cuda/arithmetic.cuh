// Checked arithmetic. An operator stores its result and returns whether that is right.
#pragma once
#include "common.cuh"

// Sums and differences of integers are taken unsigned, where wrapping is defined.
struct Add {
  template <class T> static INLINE bool apply(T a, T b, T& result) {
    if constexpr (Kind<T>::isFloat) return result = a + b, true;
    else return result = T(uint64(a) + uint64(b)), (result < a) == negative(b);
  }
};

struct Subtract {
  template <class T> static INLINE bool apply(T a, T b, T& result) {
    if constexpr (Kind<T>::isFloat) return result = a - b, true;
    else return result = T(uint64(a) - uint64(b)), (result > a) == negative(b);
  }
};

struct Multiply {
  template <class T> static INLINE bool apply(T a, T b, T& result) {
    if constexpr (Kind<T>::isFloat) {
      result = a * b;
      return true;
    } else if constexpr (sizeof(T) < 8) {
      typedef typename Either<sizeof(T) == 4, int64, int32>::type Signed;
      typedef typename Either<sizeof(T) == 4, uint64, uint32>::type Unsigned;
      typedef typename Either<Kind<T>::isSigned, Signed, Unsigned>::type Wide;
      const Wide product = Wide(a) * Wide(b);
      result = T(product);
      return Wide(result) == product;
    } else {
      result = T(uint64(a) * uint64(b));
      if constexpr (Kind<T>::isSigned) return __mul64hi(a, b) == result >> 63;
      else return __umul64hi(a, b) == 0;
    }
  }
};

struct Divide {
  template <class T> static INLINE bool apply(T a, T b, T& result) {
    bool defined = true;
    if constexpr (!Kind<T>::isFloat) {
      constexpr T least = T(uint64(1) << (8 * sizeof(T) - 1));
      defined = b != T(0) && !(Kind<T>::isSigned && a == least && b == T(-1));
    }
    result = T(a / (defined ? b : T(1)));
    return defined;
  }
};

struct Abs {
  template <class T> static INLINE bool apply(T v, T& result) {
    if constexpr (Kind<T>::isFloat) return result = fabs(v), true;
    else return result = negative(v) ? T(0 - uint64(v)) : v, !negative(result);
  }
};
