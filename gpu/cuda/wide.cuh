// Integers of several words, which are the digits of decimals and the exact sums of any integer.
#pragma once
#include "common.cuh"

// A Wide is in two's complement, with the least significant word first.
template <int W> struct Wide {
  uint64 at[W];
};

#define EACH_WORD(W) _Pragma("unroll") for (int i = 0; i < (W); i++)

// The carry flag passes between these statements, which keep their order because they are volatile.
template <int W> INLINE Wide<W> operator+(Wide<W> a, Wide<W> b) {
  if constexpr (W == 1) return {a.at[0] + b.at[0]};
  asm volatile("add.cc.u64 %0, %0, %1;" : "+l"(a.at[0]) : "l"(b.at[0]));
  EACH_WORD(W - 1) asm volatile("addc.cc.u64 %0, %0, %1;" : "+l"(a.at[i + 1]) : "l"(b.at[i + 1]));
  return a;
}

template <int W> INLINE Wide<W> operator-(Wide<W> a, Wide<W> b) {
  if constexpr (W == 1) return {a.at[0] - b.at[0]};
  asm volatile("sub.cc.u64 %0, %0, %1;" : "+l"(a.at[0]) : "l"(b.at[0]));
  EACH_WORD(W - 1) asm volatile("subc.cc.u64 %0, %0, %1;" : "+l"(a.at[i + 1]) : "l"(b.at[i + 1]));
  return a;
}

template <int W> INLINE bool operator==(Wide<W> a, Wide<W> b) {
  bool same = true;
  EACH_WORD(W) same &= a.at[i] == b.at[i];
  return same;
}

// isBelow reads both as unsigned.
template <int W> INLINE bool isBelow(Wide<W> a, Wide<W> b) {
  if constexpr (W == 1) return a.at[0] < b.at[0];
  uint32 borrow;
  (void)(a - b);
  asm volatile("subc.u32 %0, 0, 0;" : "=r"(borrow));
  return borrow != 0;
}

template <int W> INLINE bool operator<(Wide<W> a, Wide<W> b) {
  a.at[W - 1] ^= uint64(1) << 63, b.at[W - 1] ^= uint64(1) << 63;
  return isBelow(a, b);
}
template <int W> INLINE bool operator<=(Wide<W> a, Wide<W> b) { return !(b < a); }

template <int W> INLINE bool isNegative(Wide<W> v) { return int64(v.at[W - 1]) < 0; }

template <int W> INLINE Wide<W> negatedIf(bool negate, Wide<W> v) {
  Wide<W> flip;
  EACH_WORD(W) v.at[i] ^= flip.at[i] = 0 - uint64(negate);
  return v - flip;
}

// The magnitude of the least value is right when read as unsigned.
template <int W> INLINE Wide<W> magnitude(Wide<W> v) { return negatedIf(isNegative(v), v); }

template <int W> INLINE Wide<W> widened(int64 v) {
  Wide<W> wide;
  EACH_WORD(W) wide.at[i] = uint64(i == 0 ? v : v >> 63);
  return wide;
}

template <int W> INLINE bool isOneWord(Wide<W> v) { return v == widened<W>(int64(v.at[0])); }

// isWithin reports that v is from least to least + span.
template <int W> INLINE bool isWithin(Wide<W> v, Wide<W> least, Wide<W> span) { return !isBelow(span, v - least); }

// shiftIn doubles v and adds a bit. It returns the bit that falls out.
template <int W> INLINE bool shiftIn(Wide<W>& v, bool bit) {
  EACH_WORD(W) {
    const bool top = int64(v.at[i]) < 0;
    v.at[i] = v.at[i] << 1 | bit;
    bit = top;
  }
  return bit;
}

// shiftWord multiplies by 2^64.
template <int W> INLINE void shiftWord(Wide<W>& v) {
  EACH_WORD(W - 1) v.at[W - 1 - i] = v.at[W - 2 - i];
  v.at[0] = 0;
}

// divisionStep brings a bit down to the remainder of a long division, and returns the quotient's next.
template <int W> INLINE bool divisionStep(Wide<W>& remainder, bool bit, Wide<W> divisor) {
  shiftIn(remainder, bit);
  const bool goes = !isBelow(remainder, divisor);
  if (goes) remainder = remainder - divisor;
  return goes;
}
