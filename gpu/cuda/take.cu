// Take. Indices are read as unsigned, and must be below reach. The row of a null
// or faulty index gets zero.
#include "common.cuh"

template <class I> struct Indices {
  const I* values;
  uint64 reach;
  Faults faults;

  // usable returns which of a pack's indices are valid and in range, and reports the faulty.
  template <int N> INLINE uint32 usable(int64 row, const Pack<I, N>& pack) const {
    uint32 outside = 0;
#pragma unroll
    for (int i = 0; i < N; i++) outside |= uint32(pack.at[i] >= reach) << i;
    faults.report(row, outside, N);
    return faults.valid.at(row, N) & ~outside;
  }
};

#define INDICES(I) const I *indices, BITS(valid), int64 rows, uint64 reach, uint64 *fault
#define AS_INDICES(I) Indices<I>{indices, reach, {AS_BITS(valid), fault, nullptr}}

template <class T, class I> struct TakeValues {
  T* dst;
  const T* src;
  Indices<I> indices;

  // The gather is part of the load, so that a thread has all of its own in flight at once.
  template <int N> INLINE Pack<T, N> load(int64 row) const {
    const Pack<I, N> pack = loadPack<N>(indices.values, row);
    const uint32 usable = indices.usable(row, pack);
    Pack<T, N> out;
#pragma unroll
    for (int i = 0; i < N; i++) out.at[i] = usable >> i & 1 ? src[pack.at[i]] : T{};
    return out;
  }
  template <int N> INLINE void apply(int64 row, const Pack<T, N>& out, bool live) const {
    if (live) storePack(dst, row, out);
  }
};

template <class I> struct TakeBits {
  uint32* dst;
  Bits src;
  Indices<I> indices;

  template <int N> INLINE uint32 load(int64 row) const {
    const Pack<I, N> pack = loadPack<N>(indices.values, row);
    const uint32 usable = indices.usable(row, pack);
    uint32 bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bits |= (usable >> i & 1 ? src.at(int64(pack.at[i]), 1) : 0) << i;
    return bits;
  }
  template <int N> INLINE void apply(int64 row, uint32 bits, bool live) const { storeBits<N>(dst, row, bits, live); }
};

// takeUnits moves values of any width, as so many units each.
template <class Unit, class I> INLINE void takeUnits(Unit* dst, const Unit* src, int64 units, Indices<I> indices, int64 rows) {
  for (int64 i = threadInGrid(); i < rows * units; i += threadsInGrid()) {
    const int64 row = i / units;
    const Pack<I, 1> index = loadPack<1>(indices.values, row);
    dst[i] = indices.usable(row, index) ? src[int64(index.at[0]) * units + (i - row * units)] : Unit{};
  }
}

// takeElements stores the indices of each list's elements, or ones that are out of reach.
template <class I> INLINE void takeElements(int64* dst, int64 size, Indices<I> indices, int64 rows) {
  for (int64 i = threadInGrid(); i < rows * size; i += threadsInGrid()) {
    const int64 row = i / size;
    const Pack<I, 1> index = loadPack<1>(indices.values, row);
    dst[i] = indices.usable(row, index) ? int64(index.at[0]) * size + (i - row * size) : -1;
  }
}

#define TAKE(width, T, by)                                                   \
  KERNEL take_##width##_by##by(T* dst, const T* src, INDICES(uint##by)) {    \
    constexpr int N = packRows<T, uint##by>;                                 \
    TakeValues<T, uint##by> body{dst, src, AS_INDICES(uint##by)};            \
    sweep<N, 2>(rows, isAligned<N>(indices), body);                          \
  }

#define TAKE_UNITS(width, by)                                                                                          \
  KERNEL take_units##width##_by##by(uint##width* dst, const uint##width* src, int64 units, INDICES(uint##by)) {        \
    takeUnits(dst, src, units, AS_INDICES(uint##by), rows);                                                            \
  }

#define TAKES(by)                                                                                             \
  TAKE(8, uint8, by) TAKE(16, uint16, by) TAKE(32, uint32, by) TAKE(64, uint64, by) TAKE(128, Word16, by)     \
  TAKE_UNITS(8, by) TAKE_UNITS(64, by)                                                                        \
  KERNEL take_elements_by##by(int64* dst, int64 size, INDICES(uint##by)) {                                    \
    takeElements(dst, size, AS_INDICES(uint##by), rows);                                                      \
  }                                                                                                           \
  KERNEL take_bits_by##by(uint32* dst, BITS(src), INDICES(uint##by)) {                                        \
    constexpr int N = packRows<uint##by>;                                                                     \
    TakeBits<uint##by> body{dst, AS_BITS(src), AS_INDICES(uint##by)};                                         \
    sweep<N, 2>(rows, isAligned<N>(indices), body);                                                           \
  }
TAKES(32) TAKES(64)
