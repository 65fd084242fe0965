// The loop of a checked conversion. A row that does not convert gets zero.
#pragma once
#include "common.cuh"

// A Rule is called as rule(value, result) and returns whether the value converts.
template <class F, class T, class Rule> struct Convert {
  T* dst;
  const F* src;
  Rule rule;
  Faults faults;

  template <int N> INLINE Pack<F, N> load(int64 row) const { return loadPack<N>(src, row); }
  template <int N> INLINE void apply(int64 row, const Pack<F, N>& in, bool live) const {
    if (!live) return;
    Pack<T, N> out;
    uint32 bad = 0;
#pragma unroll
    for (int i = 0; i < N; i++) {
      T result;
      const bool ok = rule(in.at[i], result);
      out.at[i] = ok ? result : T(0);
      bad |= uint32(!ok) << i;
    }
    storePack(dst, row, out);
    faults.report(row, bad, N);
  }
};

#define CONVERSION(F, T) T *dst, const F *src, BITS(valid), int64 rows, uint64 *fault, uint32 *nullify, int64 round
#define CONVERT(rule) convert(dst, src, rows, rule, Faults{AS_BITS(valid), fault, nullify})

template <class F, class T, class Rule> INLINE void convert(T* dst, const F* src, int64 rows, Rule rule, Faults faults) {
  constexpr int N = packRows<F, T>;
  Convert<F, T, Rule> body{dst, src, rule, faults};
  sweep<N, 2>(rows, isAligned<N>(src), body);
}
