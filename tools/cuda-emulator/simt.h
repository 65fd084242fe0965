// The part of CUDA C++ that Volley's kernels use, for an ordinary C++ compiler.
// Blocks run one after another. A block's threads are fibers, each of which runs
// until it reaches a barrier or a warp operation.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#ifdef WATCH_RACES
#define __shared__ static thread_local
#else
#define __shared__ static
#endif

using std::trunc;

struct __attribute__((aligned(8), may_alias)) uint2 { unsigned x, y; };
struct __attribute__((aligned(16), may_alias)) uint4 { unsigned x, y, z, w; };

struct Dimension { unsigned x; };
extern Dimension threadIdx, blockIdx, gridDim;

namespace simt {

// run executes a kernel's body on every thread of a grid. With backwards, blocks,
// warps and lanes take their turns in the opposite order, which exposes other races.
void run(unsigned blocks, unsigned threads, bool backwards, const std::function<void()>& body);

void blockBarrier();

// warpExchange waits for the whole warp and returns each lane's value.
const uint64_t* warpExchange(unsigned mask, uint64_t value);

template <class T> T fromLane(unsigned mask, T value, unsigned lane) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  std::memcpy(&value, warpExchange(mask, bits) + lane, sizeof value);
  return value;
}

// update replaces a value by a function of it, and returns the old one. One thread runs at
// a time, so the load and the store are atomic only for ThreadSanitizer to see.
template <class T, class Change> T update(T* at, Change change) {
  T before;
  __atomic_load(at, &before, __ATOMIC_RELAXED);
  T after = change(before);
  __atomic_store(at, &after, __ATOMIC_RELAXED);
  return before;
}

}  // namespace simt

inline void __syncthreads() { simt::blockBarrier(); }

template <class T> T __shfl_xor_sync(unsigned mask, T value, int distance) {
  return simt::fromLane(mask, value, (threadIdx.x ^ distance) % 32);
}

template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  const unsigned lane = threadIdx.x % 32;
  return simt::fromLane(mask, value, lane >= distance ? lane - distance : lane);
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  const uint64_t* votes = simt::warpExchange(mask, vote);
  unsigned ballot = 0;
  for (int lane = 0; lane < 32; lane++) ballot |= unsigned(votes[lane]) << lane;
  return ballot;
}

inline void* __cvta_global_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
inline int __popc(unsigned v) { return __builtin_popcount(v); }
inline int __ffs(int v) { return __builtin_ffs(v); }
inline long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }

template <class T> void atomicAnd(T* at, T v) { simt::update(at, [=](T old) { return old & v; }); }
template <class T> void atomicOr(T* at, T v) { simt::update(at, [=](T old) { return old | v; }); }
template <class T> void atomicMin(T* at, T v) { simt::update(at, [=](T old) { return v < old ? v : old; }); }
template <class T> void atomicMax(T* at, T v) { simt::update(at, [=](T old) { return v > old ? v : old; }); }
template <class T> T atomicAdd(T* at, T v) { return simt::update(at, [=](T old) { return old + v; }); }
template <class T> T atomicCAS(T* at, T expected, T v) { return simt::update(at, [=](T old) { return old == expected ? v : old; }); }
