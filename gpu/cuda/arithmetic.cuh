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

template <class Operator, class T> struct Arithmetic {
  T* dst;
  Operand<T> left, right;
  Faults faults;

  template <int N> INLINE Pair<Pack<T, N>, Pack<T, N>> load(int64 row) const {
    return {left.template load<N>(row), right.template load<N>(row)};
  }
  template <int N> INLINE void apply(int64 row, const Pair<Pack<T, N>, Pack<T, N>>& in, bool live) const {
    if (!live) return;
    Pack<T, N> out;
    uint32 bad = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bad |= uint32(!Operator::apply(in.left.at[i], in.right.at[i], out.at[i])) << i;
    storePack(dst, row, out);
    faults.report(row, bad, N);
  }
};

// Narrow types take one pack at a time, which keeps their unrolled code small.
#define ARITHMETIC(name, Operator, T)                                                                                     \
  KERNEL name##_##T(T* dst, const T* left, uint64 leftScalar, const T* right, uint64 rightScalar, BITS(valid), int64 rows, \
                    uint64* fault) {                                                                                      \
    constexpr int N = packRows<T>;                                                                                        \
    Arithmetic<Operator, T> body{dst, {left, leftScalar}, {right, rightScalar}, {AS_BITS(valid), fault, nullptr}};        \
    sweep<N, sizeof(T) < 4 ? 1 : 2>(rows, isAligned<N>(left) && isAligned<N>(right), body);                               \
  }
