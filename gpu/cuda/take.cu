// Take. Indices are read as unsigned, and must be below reach. The row of a null
// or faulty index gets zero.
#include "common.cuh"

// Picks are N indices, with a bit for each that is valid and in range, and for each out of range.
template <class I, int N> struct Picks {
  Pack<I, N> pack;
  uint32 usable, outside;
};

template <class I> struct Indices {
  const I* values;
  uint64 reach;
  Faults faults;

  // pick only loads. An atomic here would keep a thread's next loads waiting for this one.
  template <int N> INLINE Picks<I, N> pick(int64 row) const {
    const Pack<I, N> pack = loadPack<N>(values, row);
    uint32 outside = 0;
#pragma unroll
    for (int i = 0; i < N; i++) outside |= uint32(pack.at[i] >= reach) << i;
    return {pack, faults.valid.at(row, N) & ~outside, outside};
  }
};

#define INDICES(I) const I *indices, BITS(valid), int64 rows, uint64 reach, uint64 *fault
#define AS_INDICES(I) Indices<I>{indices, reach, {AS_BITS(valid), fault}}

template <class T, class I> struct TakeValues {
  T* dst;
  const T* src;
  Indices<I> indices;

  // The gather is part of the load, so that a thread has all of its own in flight at once.
  template <int N> INLINE Pair<Pack<T, N>, uint32> load(int64 row) const {
    const Picks<I, N> picks = indices.template pick<N>(row);
    Pack<T, N> out;
#pragma unroll
    for (int i = 0; i < N; i++) out.at[i] = loadPackIf<1>(picks.usable >> i & 1, src, int64(picks.pack.at[i])).at[0];
    return {out, picks.outside};
  }
  template <int N> INLINE void apply(int64 row, const Pair<Pack<T, N>, uint32>& fetched, bool live) const {
    if (!live) return;
    storePack(dst, row, fetched.left);
    indices.faults.report(row, fetched.right, N);
  }
};

template <class I> struct TakeBits {
  uint32* dst;
  Bits src;
  Indices<I> indices;

  template <int N> INLINE Pair<uint32, uint32> load(int64 row) const {
    const Picks<I, N> picks = indices.template pick<N>(row);
    uint32 bits = 0;
#pragma unroll
    for (int i = 0; i < N; i++) bits |= (picks.usable >> i & 1 ? src.at(int64(picks.pack.at[i]), 1) : 0) << i;
    return {bits, picks.outside};
  }
  template <int N> INLINE void apply(int64 row, Pair<uint32, uint32> fetched, bool live) const {
    storeBits<N>(dst, row, fetched.left, live);
    if (live) indices.faults.report(row, fetched.right, N);
  }
};

// A Cursor walks a result whose rows have so many items each, by a fixed stride. It
// divides only at the start.
struct Cursor {
  int64 each, row, item, rowStep, itemStep;

  INLINE Cursor(int64 each, int64 start, int64 stride)
      : each(each), row(start / each), item(start - row * each), rowStep(stride / each), itemStep(stride - rowStep * each) {}

  INLINE void advance() {
    row += rowStep;
    item += itemStep;
    if (item >= each) item -= each, row++;
  }
};

// takeUnits moves values of any width, as so many units each. Neighbouring threads have
// neighbouring units of the result, so narrow rows fill a warp and a wide one is shared by all blocks.
template <class Unit, class I> INLINE void takeUnits(Unit* dst, const Unit* src, int64 units, Indices<I> indices, int64 rows) {
  constexpr int DEPTH = 4;
  Cursor next(units, threadInGrid(), threadsInGrid());
#pragma unroll 1
  for (int64 first = threadInGrid(); next.row < rows; first += DEPTH * threadsInGrid()) {
    int64 row[DEPTH], unit[DEPTH];
    Picks<I, 1> picks[DEPTH];
    Pack<Unit, 1> fetched[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++, next.advance()) {
      row[d] = next.row, unit[d] = next.item;
      picks[d] = indices.template pick<1>(min(row[d], rows - 1));
    }
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
      fetched[d] = loadPackIf<1>(row[d] < rows && picks[d].usable, src, int64(uint64(picks[d].pack.at[0]) * units + unit[d]));
    }
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
      if (row[d] >= rows) break;
      storePack(dst, first + d * threadsInGrid(), fetched[d]);
      if (unit[d] == 0) indices.faults.report(row[d], picks[d].outside, 1);
    }
  }
}

// takeRuns moves a run of so many bits for each row. A thread fills a word of the result.
template <class I> INLINE void takeRuns(uint32* dst, Bits src, int64 length, Indices<I> indices, int64 rows) {
  Cursor next(length, 32 * threadInGrid(), 32 * threadsInGrid());
  for (int64 word = threadInGrid(); next.row < rows; word += threadsInGrid(), next.advance()) {
    uint32 bits = 0;
    int64 skipped = next.item;
    for (int64 row = next.row, filled = 0; filled < 32 && row < rows; row++, skipped = 0) {
      const Picks<I, 1> picks = indices.template pick<1>(row);
      const int count = int(min(32 - filled, length - skipped));
      if (picks.usable) bits |= src.at(int64(picks.pack.at[0]) * length + skipped, count) << filled;
      indices.faults.report(row, picks.outside, 1);
      filled += count;
    }
    dst[word] = bits;
  }
}

#define TAKE(width, T, by)                                                                  \
  KERNEL take_##width##_by##by(T* dst, const T* src, INDICES(uint##by)) {                   \
    constexpr int N = packRows<T, uint##by>;                                                \
    TakeValues<T, uint##by> body{dst, src, AS_INDICES(uint##by)};                           \
    sweep<N, N == 1 ? 4 : 2>(rows, isAligned<N>(indices), body);                            \
  }                                                                                         \
  KERNEL take_units##width##_by##by(T* dst, const T* src, int64 units, INDICES(uint##by)) { \
    takeUnits(dst, src, units, AS_INDICES(uint##by), rows);                                 \
  }

#define TAKES(by)                                                                                             \
  TAKE(8, uint8, by) TAKE(16, uint16, by) TAKE(32, uint32, by) TAKE(64, uint64, by) TAKE(128, Word16, by)     \
  KERNEL take_runs_by##by(uint32* dst, BITS(src), int64 length, INDICES(uint##by)) {                          \
    takeRuns(dst, AS_BITS(src), length, AS_INDICES(uint##by), rows);                                          \
  }                                                                                                           \
  KERNEL take_bits_by##by(uint32* dst, BITS(src), INDICES(uint##by)) {                                        \
    constexpr int N = packRows<uint##by>;                                                                     \
    TakeBits<uint##by> body{dst, AS_BITS(src), AS_INDICES(uint##by)};                                         \
    sweep<N, 2>(rows, isAligned<N>(indices), body);                                                           \
  }
TAKES(32) TAKES(64)
