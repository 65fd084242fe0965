// Sum, minimum and maximum.
#include "reduce.cuh"

// Accumulate feeds each valid value to an accumulator, a pack at a time.
template <class T, class Accumulator> struct Accumulate {
  const T* values;
  Bits valid;
  Accumulator accumulator;

  template <int N> INLINE Pair<Pack<T, N>, uint32> load(int64 row) const {
    return {loadPack<N>(values, row), valid.at(row, N)};
  }
  template <int N> INLINE void apply(int64, const Pair<Pack<T, N>, uint32>& fetched, bool live) {
    accumulator.add(fetched.left, live ? fetched.right : 0);
  }
};

template <class T> struct IntegerSum {
  typedef AddIntegers Join;
  // wrapped is the sum modulo 2^64. Only 64-bit values can wrap it; for them, the
  // sum of their upper halves tells how often. A thread sees far fewer than 2^31 rows.
  uint64 wrapped = 0;
  int64 upper = 0;

  template <int N> INLINE void add(const Pack<T, N>& pack, uint32 valid) {
    typename Either<sizeof(T) <= 2, int32, uint64>::type sum = 0;
#pragma unroll
    for (int i = 0; i < N; i++) {
      const T v = valid >> i & 1 ? pack.at[i] : T(0);
      sum += v;
      if constexpr (sizeof(T) == 8) upper += int64(v >> 32);
    }
    wrapped += sum;
  }
  INLINE Partial partial() const {
    if constexpr (sizeof(T) < 8) return {wrapped, uint64(int64(wrapped) >> 63)};
    else return {wrapped, uint64(upper >> 32) + (wrapped < uint64(upper) << 32)};
  }
};

template <class T> struct FloatSum {
  typedef AddFloats Join;
  float64 total = 0;

  template <int N> INLINE void add(const Pack<T, N>& pack, uint32 valid) {
    float64 sum = 0;
#pragma unroll
    for (int i = 0; i < N; i++) sum += valid >> i & 1 ? float64(pack.at[i]) : 0.0;
    total += sum;
  }
  INLINE Partial partial() const { return {reinterpret<uint64>(total), 0}; }
};

// Extreme works on keys: unsigned numbers of T's size that order as the values do.
// For a minimum, flip complements them.
template <class T> struct Extreme {
  typedef KeepGreatest Join;
  typedef typename Either<sizeof(T) == 8, uint64, uint32>::type Key;
  static constexpr Key sign = Key(1) << (8 * sizeof(T) - 1), all = sign | (sign - 1);
  Key flip, best = 0;
  bool found = false;

  static INLINE Key keyOf(T v) {
    if constexpr (Kind<T>::isFloat) return reinterpret<Key>(v) ^ (reinterpret<Key>(v) & sign ? all : sign);
    else return (Key(v) & all) ^ (Kind<T>::isSigned ? sign : 0);
  }
  template <int N> INLINE void add(const Pack<T, N>& pack, uint32 valid) {
#pragma unroll
    for (int i = 0; i < N; i++) {
      const bool counts = (valid >> i & 1) && pack.at[i] == pack.at[i];
      const Key key = counts ? keyOf(pack.at[i]) ^ (flip & all) : 0;
      best = key > best ? key : best;
      found |= counts;
    }
  }
  INLINE Partial partial() const { return {best, found}; }
};

template <class T, class Accumulator>
INLINE void aggregate(Partial* partials, const T* values, Bits valid, int64 rows, Accumulator start) {
  constexpr int N = packRows<T>;
  Accumulate<T, Accumulator> body{values, valid, start};
  // The rows before the first 16-byte boundary go alone, so that a slice's others go in packs.
  const int64 head = min(rows, int64((0 - reinterpret_cast<uint64>(values)) % 16 / sizeof(T)));
  if (threadInGrid() < head) body.template apply<1>(threadInGrid(), body.template load<1>(threadInGrid()), true);
  body.values += head;
  body.valid.offset += head;
  sweep<N, sizeof(T) < 4 ? 2 : 4>(rows - head, true, body);
  reduceBlock<typename Accumulator::Join>(partials, body.accumulator.partial());
}

#define AGGREGATES(T)                                                                                     \
  KERNEL sum_##T(Partial* partials, const T* values, BITS(valid), int64 rows) {                           \
    aggregate(partials, values, AS_BITS(valid), rows,                                                     \
              Either<Kind<T>::isFloat, FloatSum<T>, IntegerSum<T>>::type());                              \
  }                                                                                                       \
  KERNEL extreme_##T(Partial* partials, const T* values, BITS(valid), int64 rows, uint64 flip) {          \
    aggregate(partials, values, AS_BITS(valid), rows, Extreme<T>{Extreme<T>::Key(flip)});                 \
  }
KINDS(AGGREGATES)
