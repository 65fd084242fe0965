// Reductions. Each block stores a Partial, and a second launch of one block joins
// them, so the order of a float sum is fixed for a given device.
#pragma once
#include "common.cuh"

typedef Word16 Partial;

// A 128-bit integer.
struct AddIntegers {
  static INLINE Partial join(Partial a, Partial b) {
    const uint64 low = a.low + b.low;
    return {low, a.high + b.high + (low < a.low)};
  }
};

// A float64 in low.
struct AddFloats {
  static INLINE Partial join(Partial a, Partial b) {
    return {reinterpret<uint64>(reinterpret<float64>(a.low) + reinterpret<float64>(b.low)), 0};
  }
};

// The greatest key in low, and in high whether there was one.
struct KeepGreatest {
  static INLINE Partial join(Partial a, Partial b) { return {a.low > b.low ? a.low : b.low, a.high | b.high}; }
};

// reduceBlock stores the join of every thread's partial at the block's place.
// All zeros is the identity of each Join.
template <class Join> INLINE void reduceBlock(Partial* partials, Partial mine) {
  __shared__ Partial ofWarp[THREADS / 32];
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) {
    mine = Join::join(mine, {__shfl_xor_sync(ALL, mine.low, distance), __shfl_xor_sync(ALL, mine.high, distance)});
  }
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = mine;
  __syncthreads();
  if (threadIdx.x == 0) {
#pragma unroll 1
    for (int warp = 1; warp < THREADS / 32; warp++) mine = Join::join(mine, ofWarp[warp]);
    partials[blockIdx.x] = mine;
  }
}
