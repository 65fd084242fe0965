// Operations on bitmaps, and the second launch of every reduction.
#include "reduce.cuh"

// combine_bits computes any function of up to four bitmaps: a row's result is bit
// a + 2b + 4c + 8d of table.
KERNEL combine_bits(uint32* dst, BITS(a), BITS(b), BITS(c), BITS(d), int64 rows, uint64 table) {
  for (int64 i = threadInGrid(); 32 * i < rows; i += threadsInGrid()) {
    const uint32 inputs[] = {AS_BITS(a).word(i, rows), AS_BITS(b).word(i, rows), AS_BITS(c).word(i, rows), AS_BITS(d).word(i, rows)};
    dst[i] = lookUp<4>(uint32(table), inputs) & Bits{}.word(i, rows);
  }
}

// count_bits counts the rows that are set in both bitmaps.
KERNEL count_bits(Partial* partials, BITS(a), BITS(b), int64 rows) {
  uint64 count = 0;
  for (int64 i = threadInGrid(); 32 * i < rows; i += threadsInGrid()) {
    count += __popc(AS_BITS(a).word(i, rows) & AS_BITS(b).word(i, rows));
  }
  reduceBlock<AddIntegers>(partials, {count, 0});
}

template <class Join> INLINE void joinPartials(Partial* total, const Partial* partials, int64 count) {
  Partial mine{};
#pragma unroll 4
  for (int64 i = threadIdx.x; i < count; i += THREADS) mine = Join::join(mine, partials[i]);
  reduceBlock<Join>(total, mine);
}

// These run as one block.
KERNEL join_integers(Partial* total, const Partial* partials, int64 count) { joinPartials<AddIntegers>(total, partials, count); }
KERNEL join_floats(Partial* total, const Partial* partials, int64 count) { joinPartials<AddFloats>(total, partials, count); }
KERNEL join_greatest(Partial* total, const Partial* partials, int64 count) { joinPartials<KeepGreatest>(total, partials, count); }
