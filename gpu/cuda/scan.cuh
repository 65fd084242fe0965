// Prefix sums within a block.
#pragma once
#include "common.cuh"

// scanBlock returns the sum of the values of the threads before this one, and of all.
template <class T> INLINE T scanBlock(T mine, T& total) {
  __shared__ T ofWarp[THREADS / 32];
  T through = mine;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const T below = __shfl_up_sync(ALL, through, distance);
    if (int(threadIdx.x % 32) >= distance) through += below;
  }
  __syncthreads();  // the last call's readers are done
  if (threadIdx.x % 32 == 31) ofWarp[threadIdx.x / 32] = through;
  __syncthreads();
  T before = through - mine;
  total = 0;
#pragma unroll
  for (int warp = 0; warp < THREADS / 32; warp++) {
    total += ofWarp[warp];
    if (warp < int(threadIdx.x / 32)) before += ofWarp[warp];
  }
  return before;
}
