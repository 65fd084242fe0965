// Order-preserving filter, in three launches: count the kept rows of each tile,
// turn the counts into offsets, then pack each tile at its offset. No block waits
// for another. Text is packed in the same three steps, by its bytes.
#include "scan.cuh"

// A tile has one mask word for each thread.
constexpr int TILE_ROWS = 32 * THREADS;

KERNEL filter_count(int64* offsets, BITS(mask), int64 rows) {
  for (int64 tile = blockIdx.x; tile * TILE_ROWS < rows; tile += gridDim.x) {
    int kept;
    scanBlock(__popc(AS_BITS(mask).word(tile * THREADS + threadIdx.x, rows)), kept);
    if (threadIdx.x == 0) offsets[tile] = kept;
  }
}

// filter_scan replaces each count by the sum of those before it, and stores the
// total after the last. It runs as one block.
KERNEL filter_scan(int64* offsets, int64 tiles) {
  constexpr int EACH = 16;
  int64 done = 0;
  for (int64 start = 0; start < tiles; start += EACH * THREADS) {
    const int64 first = start + EACH * threadIdx.x;
    int64 counts[EACH], mine = 0, total;
#pragma unroll
    for (int i = 0; i < EACH; i++) mine += counts[i] = first + i < tiles ? offsets[first + i] : 0;
    int64 offset = done + scanBlock(mine, total);
#pragma unroll
    for (int i = 0; i < EACH; i++) {
      if (first + i < tiles) offsets[first + i] = offset;
      offset += counts[i];
    }
    done += total;
  }
  if (threadIdx.x == 0) offsets[tiles] = done;
}

template <class T> struct FromValues {
  const T* values;

  // fetch needs only the rows in keep, and skips memory that holds none.
  template <int N> INLINE Pack<T, N> fetch(int64 row, uint32 keep, int64 rows) const {
    Pack<T, N> pack{};
    if (keep == 0) return pack;
    if (isAligned<N>(values) && row + N <= rows) return loadPack<N>(values, row);
#pragma unroll
    for (int i = 0; i < N; i++) {
      if (keep >> i & 1) pack.at[i] = values[row + i];
    }
    return pack;
  }
};

struct FromRowNumbers {
  template <int N> INLINE Pack<int64, N> fetch(int64 row, uint32, int64) const {
    Pack<int64, N> pack;
#pragma unroll
    for (int i = 0; i < N; i++) pack.at[i] = row + i;
    return pack;
  }
};

// pack gathers a part of a tile in shared memory, then writes it out in order, so
// that both the loads and the stores of a warp are contiguous.
template <class T, class Source> INLINE void pack(T* dst, Source source, Bits mask, const int64* offsets, int64 rows) {
  constexpr int N = packRows<T>, DEPTH = N == 16 ? 2 : 4, PART_ROWS = THREADS * N * DEPTH;
  __shared__ uint32 words[THREADS];
  __shared__ int starts[THREADS + 1];  // where each word's rows go, within the tile
  __shared__ T staged[PART_ROWS];

  for (int64 tile = blockIdx.x; tile * TILE_ROWS < rows; tile += gridDim.x) {
    const uint32 word = mask.word(tile * THREADS + threadIdx.x, rows);
    T* const out = dst + offsets[tile];
    int kept;
    const int start = scanBlock(__popc(word), kept);
    words[threadIdx.x] = word;
    starts[threadIdx.x] = start;
    if (threadIdx.x == 0) starts[THREADS] = kept;
    __syncthreads();

#pragma unroll 1
    for (int part = 0; part < TILE_ROWS; part += PART_ROWS) {
      const int first = starts[part / 32], count = starts[(part + PART_ROWS) / 32] - first;
      if (count == 0) continue;
      Pack<T, N> fetched[DEPTH];
#pragma unroll
      for (int d = 0; d < DEPTH; d++) {
        const int row = part + (d * THREADS + threadIdx.x) * N;
        fetched[d] = source.template fetch<N>(tile * TILE_ROWS + row, words[row / 32] >> row % 32 & ((1u << N) - 1), rows);
      }
#pragma unroll
      for (int d = 0; d < DEPTH; d++) {
        const int row = part + (d * THREADS + threadIdx.x) * N;
        const uint32 keep = words[row / 32];
        int at = starts[row / 32] - first + __popc(keep & ((1u << row % 32) - 1));
#pragma unroll
        for (int i = 0; i < N; i++) {
          if (keep >> (row % 32 + i) & 1) staged[at++] = fetched[d].at[i];
        }
      }
      __syncthreads();
      for (int i = threadIdx.x; i < count; i += THREADS) out[first + i] = staged[i];
      __syncthreads();
    }
  }
}

#define FILTER(width, T)                                                                      \
  KERNEL filter_##width(T* dst, const T* src, BITS(mask), const int64* offsets, int64 rows) { \
    pack(dst, FromValues<T>{src}, AS_BITS(mask), offsets, rows);                              \
  }
FILTER(8, uint8) FILTER(16, uint16) FILTER(32, uint32) FILTER(64, uint64) FILTER(128, Word16)

// filter_rows stores the numbers of the kept rows, for a take of other widths.
KERNEL filter_rows(int64* dst, BITS(mask), const int64* offsets, int64 rows) {
  pack(dst, FromRowNumbers{}, AS_BITS(mask), offsets, rows);
}

// filter_bits packs the rows of a & b into dst, which starts as zeros.
KERNEL filter_bits(uint32* dst, BITS(a), BITS(b), BITS(mask), const int64* offsets, int64 rows) {
  for (int64 tile = blockIdx.x; tile * TILE_ROWS < rows; tile += gridDim.x) {
    const int64 i = tile * THREADS + threadIdx.x;
    const uint32 bits = AS_BITS(a).word(i, rows) & AS_BITS(b).word(i, rows);
    uint32 keep = AS_BITS(mask).word(i, rows);
    int kept;
    const int64 at = offsets[tile] + scanBlock(__popc(keep), kept);
    uint64 packed = 0;
    for (uint64 next = uint64(1) << (at & 31); keep; keep &= keep - 1, next <<= 1) {
      if (bits & keep & (0u - keep)) packed |= next;
    }
    if (uint32(packed)) atomicOr(&dst[at >> 5], uint32(packed));
    if (packed >> 32) atomicOr(&dst[(at >> 5) + 1], uint32(packed >> 32));
  }
}

// A tile of text has one row for each thread.
template <class O> INLINE int64 lengthOf(const O* starts, const O* ends, int64 row, int64 rows) {
  return row < rows ? int64(ends[row] - starts[row]) : 0;
}

template <class O> INLINE void countText(int64* totals, const O* starts, const O* ends, int64 rows) {
  for (int64 tile = blockIdx.x; tile * THREADS < rows; tile += gridDim.x) {
    int64 bytes;
    scanBlock(lengthOf(starts, ends, tile * THREADS + threadIdx.x, rows), bytes);
    if (threadIdx.x == 0) totals[tile] = bytes;
  }
}

// packText gives each thread bytes of the result, not rows, so that stores are
// contiguous and one long row is shared by the block.
template <class O>
INLINE void packText(O* offsets, uint8* dst, const uint8* src, const O* starts, const O* ends, const int64* totals, int64 rows) {
  __shared__ int64 to[THREADS], from[THREADS];
  if (threadInGrid() == 0) offsets[0] = 0;
  for (int64 tile = blockIdx.x; tile * THREADS < rows; tile += gridDim.x) {
    const int64 row = tile * THREADS + threadIdx.x, length = lengthOf(starts, ends, row, rows), base = totals[tile];
    int64 bytes;
    const int64 before = scanBlock(length, bytes);
    to[threadIdx.x] = before;
    if (row < rows) {
      from[threadIdx.x] = starts[row];
      offsets[row + 1] = O(base + before + length);
    }
    __syncthreads();
    for (int64 i = threadIdx.x; i < bytes; i += THREADS) {
      int owner = 0;  // the last row that starts at or before i
#pragma unroll
      for (int step = THREADS / 2; step > 0; step /= 2) {
        if (to[owner + step] <= i) owner += step;
      }
      dst[base + i] = src[from[owner] + (i - to[owner])];
    }
  }
}

#define TEXT(width, O)                                                                                              \
  KERNEL text_count_##width(int64* totals, const O* starts, const O* ends, int64 rows) {                            \
    countText(totals, starts, ends, rows);                                                                          \
  }                                                                                                                 \
  KERNEL text_pack_##width(O* offsets, uint8* dst, const uint8* src, const O* starts, const O* ends,                \
                           const int64* totals, int64 rows) {                                                       \
    packText(offsets, dst, src, starts, ends, totals, rows);                                                        \
  }
TEXT(32, int32) TEXT(64, int64)
