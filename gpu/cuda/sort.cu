// One pass of a stable radix sort, by the byte of each key from bit shift on. The keys are in parts of
// equal length. sort_count counts each digit in each part, filter_scan makes offsets of those, and
// sort_scatter moves the keys and their values.
#include "common.cuh"

constexpr int DIGITS = 256;
static_assert(DIGITS == THREADS, "each thread looks after one digit");

#define PARTS const uint64 *keys, int64 count, int64 parts, int64 partLength, int64 shift

KERNEL sort_count(int64* counts, PARTS) {
  __shared__ uint32 ofDigit[DIGITS];
  for (int64 part = blockIdx.x; part < parts; part += gridDim.x) {
    ofDigit[threadIdx.x] = 0;
    __syncthreads();
    const int64 end = min((part + 1) * partLength, count);
#pragma unroll 1
    for (int64 i = part * partLength + threadIdx.x; i < end; i += THREADS) atomicAdd(&ofDigit[(keys[i] >> shift) % DIGITS], 1u);
    __syncthreads();
    counts[threadIdx.x * parts + part] = ofDigit[threadIdx.x];
  }
}

KERNEL sort_scatter(uint64* sortedKeys, uint32* sortedValues, const uint32* values, const int64* offsets, PARTS) {
  __shared__ uint32 ofWarp[THREADS / 32][DIGITS];  // first its keys with each digit, and then where those go
  const uint32 warp = threadIdx.x / 32, earlierLanes = (1u << threadIdx.x % 32) - 1;
  for (int64 part = blockIdx.x; part < parts; part += gridDim.x) {
    const int64 end = min((part + 1) * partLength, count);
    uint32 next = uint32(offsets[threadIdx.x * parts + part]);
#pragma unroll 1
    for (int64 first = part * partLength; first < end; first += THREADS) {
      const int64 i = first + threadIdx.x;
      const uint64 key = i < end ? keys[i] : 0;
      const uint32 digit = i < end ? (key >> shift) % DIGITS : DIGITS, peers = __match_any_sync(ALL, digit);
      for (auto& counts : ofWarp) counts[threadIdx.x] = 0;
      __syncthreads();
      if (i < end && (peers & earlierLanes) == 0) ofWarp[warp][digit] = __popc(peers);
      __syncthreads();
      for (auto& counts : ofWarp) {
        const uint32 own = counts[threadIdx.x];
        counts[threadIdx.x] = next, next += own;
      }
      __syncthreads();
      if (i < end) {
        const uint32 place = ofWarp[warp][digit] + __popc(peers & earlierLanes);
        sortedKeys[place] = key, sortedValues[place] = values[i];
      }
      __syncthreads();
    }
  }
}
