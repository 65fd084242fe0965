// The instructions of a fused program, as internal/cuda/instructions.go lists them,
// and how they read their operands.
#pragma once
#include "totals.cuh"

enum Op { LOAD, LOGIC, COMPARE, ARITHMETIC, CONVERT_KIND, RESCALE, EXPAND, SPARE, SAVE, SAVE_TRUTH, STORE, STORE_TRUTH, ACCUMULATE };

// A source up to FLOAT64 is a column of that kind.
enum Source { BOOLEANS = FLOAT64 + 1, CONSTANT, SAVED, GROUPS, NOTHING };

struct alignas(16) Instruction {
  typedef void HoldsAddresses;  // tells the emulator

  uint8 op, source, kind, option, extra, thenFilter;
  uint64 scale;
  uint64 a, b, c, d;
};

// Values are N rows, 32 apart, widened to 64 bits. Booleans are instead the bits of at[0].
template <int N> struct Values {
  uint64 at[N];
  uint32 valid;
};

#define EACH_ROW(N) _Pragma("unroll") for (int i = 0; i < N; i++)

// These loads do without inGlobal: with it, nvcc 12.0 does not finish group.cu.
template <class T, int N> INLINE void fetchNumbers(Values<N>& to, uint64 address, int64 row, uint32 live) {
  const T* values = reinterpret_cast<const T*>(address) + row;
  T fetched[N];
  EACH_ROW(N) fetched[i] = live >> i & 1 ? values[32 * i] : T(0);
  EACH_ROW(N) {
    if constexpr (Kind<T>::isFloat) to.at[i] = asWord(fetched[i]);
    else to.at[i] = uint64(fetched[i]);
  }
}

template <int N> INLINE uint32 fetchBits(uint64 address, int64 first, uint32 live) {
  if (address == 0) return ALL;
  const uint32* words = reinterpret_cast<const uint32*>(address) + (first >> 5);
  uint32 bits = 0;
  EACH_ROW(N) bits |= (live >> i & 1 ? words[i] >> (first & 31) & 1 : 0) << i;
  return bits;
}

// fetchColumn reads only the live rows. a and b are the values, and c and d the validity.
template <int N> INLINE void fetchColumn(Values<N>& to, const Instruction& in, int64 row, uint32 live) {
  to.valid = fetchBits<N>(in.c, in.d + row, live);
  switch (in.source) {
    case INT8: return fetchNumbers<int8>(to, in.a, row, live);
    case INT16: return fetchNumbers<int16>(to, in.a, row, live);
    case INT32: return fetchNumbers<int32>(to, in.a, row, live);
    case UINT8: return fetchNumbers<uint8>(to, in.a, row, live);
    case UINT16: return fetchNumbers<uint16>(to, in.a, row, live);
    case UINT32: return fetchNumbers<uint32>(to, in.a, row, live);
    case FLOAT32: return fetchNumbers<float32>(to, in.a, row, live);
    case BOOLEANS: to.at[0] = fetchBits<N>(in.a, in.b + row, live); return;
    default: return fetchNumbers<uint64>(to, in.a, row, live);
  }
}
