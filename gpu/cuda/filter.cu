// Order-preserving filter, in three launches: count the kept rows of each tile,
// turn the counts into offsets, then pack each tile at its offset. No block waits
// for another.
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

  INLINE bool hasPacks() const { return isAligned<packRows<T>>(values); }
  template <int N> INLINE Pack<T, N> fetch(int64 row, bool wanted) const { return loadPackIf<N>(wanted, values, row); }
};

template <class T> struct FromRowNumbers {
  INLINE bool hasPacks() const { return true; }
  template <int N> INLINE Pack<T, N> fetch(int64 row, bool) const {
    Pack<T, N> pack;
#pragma unroll
    for (int i = 0; i < N; i++) pack.at[i] = T(row + i);
    return pack;
  }
};

// A Tile is what a block knows of the rows that it is packing.
struct Tile {
  int64 firstRow;
  const uint32* words;  // of the mask
  const int* starts;    // where each word's rows go, within the tile

  // stage moves the kept ones of THREADS * N * DEPTH rows to their places, less skipped.
  // A thread has DEPTH loads in flight, and makes none for a pack that has no kept row. The whole block calls it.
  template <int N, int DEPTH, class T, class Source> INLINE void stage(T* staged, int skipped, Source source, int from) const {
    Pack<T, N> fetched[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
      const uint32 row = from + (d * THREADS + threadIdx.x) * N;
      fetched[d] = source.template fetch<N>(firstRow + row, words[row / 32] >> row % 32 & ((1u << N) - 1));
    }
    // The last part has been written out. Here, the barrier also keeps ptxas from putting each load off until its use.
    __syncthreads();
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
      const uint32 row = from + (d * THREADS + threadIdx.x) * N, keep = words[row / 32];
      int at = starts[row / 32] - skipped + __popc(keep & ((1u << row % 32) - 1));
#pragma unroll
      for (int i = 0; i < N; i++) {
        if (keep >> (row % 32 + i) & 1) staged[at++] = fetched[d].at[i];
      }
    }
  }
};

// pack gathers a part of a tile in shared memory, then writes it out in order, so
// that both the loads and the stores of a warp are contiguous.
template <class T, class Source> INLINE void pack(T* dst, Source source, Bits mask, const int64* offsets, int64 rows) {
  constexpr int N = packRows<T>, DEPTH = N == 16 ? 2 : 4, PART_ROWS = THREADS * N * DEPTH, SINGLES = N == 1 ? DEPTH : 8;
  __shared__ uint32 words[THREADS];
  __shared__ int starts[THREADS + 1];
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
      const Tile here{tile * TILE_ROWS, words, starts};
      if (N == 1 || (source.hasPacks() && here.firstRow + part + PART_ROWS <= rows)) {
        here.stage<N, DEPTH>(staged, first, source, part);
      } else {
#pragma unroll 1
        for (int from = part; from < part + PART_ROWS; from += THREADS * SINGLES) here.stage<1, SINGLES>(staged, first, source, from);
      }
      __syncthreads();
      for (int i = threadIdx.x; i < count; i += THREADS) out[first + i] = staged[i];
    }
  }
}

#define FILTER(width, T)                                                                      \
  KERNEL filter_##width(T* dst, const T* src, BITS(mask), const int64* offsets, int64 rows) { \
    pack(dst, FromValues<T>{src}, AS_BITS(mask), offsets, rows);                              \
  }
FILTER(8, uint8) FILTER(16, uint16) FILTER(32, uint32) FILTER(64, uint64) FILTER(128, Word16)

// These store the numbers of the kept rows, for a take of other widths.
KERNEL filter_rows(int64* dst, BITS(mask), const int64* offsets, int64 rows) {
  pack(dst, FromRowNumbers<int64>{}, AS_BITS(mask), offsets, rows);
}
KERNEL filter_rows_32(uint32* dst, BITS(mask), const int64* offsets, int64 rows) {
  pack(dst, FromRowNumbers<uint32>{}, AS_BITS(mask), offsets, rows);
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
