// Comparisons. A row's bit is set if its outcome is among the accepted ones.
#include "order.cuh"

template <class A, class B, class Order> struct Compare {
  uint32* dst;
  const A* left;
  Operand<B> right;
  Order order;
  uint32 accepted;

  template <int N> INLINE Pair<Pack<A, N>, Pack<B, N>> load(int64 row) const {
    return {loadPack<N>(left, row), right.template load<N>(row)};
  }
  template <int N> INLINE void apply(int64 row, const Pair<Pack<A, N>, Pack<B, N>>& in, bool live) const {
    uint32 bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bits |= uint32((order(in.left.at[i], in.right.at[i]) & accepted) != 0) << i;
    storeBits<N>(dst, row, bits, live);
  }
};

template <class A, class B, class Order>
INLINE void compare(uint32* dst, const A* left, Operand<B> right, int64 rows, uint64 accepted, Order order) {
  constexpr int N = packRows<A, B>;
  Compare<A, B, Order> body{dst, left, right, order, uint32(accepted)};
  sweep<N, 2>(rows, isAligned<N>(left) && isAligned<N>(right.values), body);
}

#define COMPARISON(A, B) uint32 *dst, const A *left, const B *right, uint64 scalar, int64 rows, uint64 accepted

#define COMPARE(A, B) \
  KERNEL compare_##A##_##B(COMPARISON(A, B)) { compare(dst, left, Operand<B>{right, scalar}, rows, accepted, TrueValues{}); }
#define COMPARE_ALIKE(T) COMPARE(T, T)

KINDS(COMPARE_ALIKE)
COMPARE(int64, uint64) COMPARE(int64, float64) COMPARE(uint64, float64)

KERNEL compare_scaled(COMPARISON(int64, int64), int64 factor) {
  compare(dst, left, Operand<int64>{right, scalar}, rows, accepted, Scaled{factor});
}
