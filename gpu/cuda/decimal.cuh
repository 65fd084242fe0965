// Arithmetic on the digits of decimals. The caller lines up the scales, and holds a result to its
// precision. As in arithmetic.cuh, an operator stores its result and returns whether that is right.
#pragma once
#include "wide.cuh"

template <int W> INLINE bool addDigits(Wide<W> a, Wide<W> b, Wide<W>& sum) {
  sum = a + b;
  return isNegative(a) != isNegative(b) || isNegative(sum) == isNegative(a);
}

template <int W> INLINE bool subtractDigits(Wide<W> a, Wide<W> b, Wide<W>& difference) {
  difference = a - b;
  return isNegative(a) == isNegative(b) || isNegative(difference) == isNegative(a);
}

template <int W> INLINE bool absDigits(Wide<W> v, Wide<W>& result) { return result = magnitude(v), true; }

// A product that overflows is stored as the nearer end of the range, so that it still compares rightly.
template <int W> INLINE bool multiplyDigits(Wide<W> a, Wide<W> b, Wide<W>& product) {
  if (isOneWord(a) && isOneWord(b)) {
    const int64 high = __mul64hi(int64(a.at[0]), int64(b.at[0]));
    EACH_WORD(W) product.at[i] = i == 0 ? a.at[0] * b.at[0] : uint64(i == 1 ? high : high >> 63);
    return true;
  }
  const Wide<W> x = magnitude(a);
  Wide<W> y = magnitude(b), total{};
  bool fits = true;
#pragma unroll 1
  for (int word = 0; word < W; word++) {  // total = total * 2^64 + x * the top word of y
    unsigned __int128 carry = 0;
    uint64 below = 0;
    fits &= total.at[W - 1] == 0;
    EACH_WORD(W) {
      carry += (unsigned __int128)x.at[i] * y.at[W - 1] + below;
      below = total.at[i], total.at[i] = uint64(carry), carry >>= 64;
    }
    fits &= carry == 0;
    shiftWord(y);
  }
  if (!(fits &= !isNegative(total))) EACH_WORD(W) total.at[i] = ~uint64(0) >> (i == W - 1);
  product = negatedIf(isNegative(a) != isNegative(b), total);
  return fits;
}

// divideDigits rounds toward zero.
template <int W> INLINE bool divideDigits(Wide<W> a, Wide<W> b, Wide<W>& quotient, bool& isExact) {
  const Wide<W> divisor = magnitude(b), zero{};
  Wide<W> digits = magnitude(a), remainder{};
  if (isOneWord(digits) && isOneWord(divisor) && divisor.at[0] != 0) {
    remainder.at[0] = digits.at[0] % divisor.at[0];
    digits.at[0] /= divisor.at[0];
  } else {
    int bit = 0;
#pragma unroll 1
    for (; bit < 64 * W && digits.at[W - 1] == 0; bit += 64) shiftWord(digits);
#pragma unroll 1
    for (; bit < 64 * W; bit++) {
      const bool top = shiftIn(digits, false);
      digits.at[0] |= divisionStep(remainder, top, divisor);
    }
  }
  quotient = negatedIf(isNegative(a) != isNegative(b), digits), isExact = remainder == zero;
  return !(b == zero) && !isNegative(digits);
}

// ratio returns the float nearest to a / b, for a positive b.
template <int W> INLINE float64 ratio(Wide<W> a, Wide<W> b) {
  const Wide<W> exact = widened<W>(int64(1) << 53), zero{};
  Wide<W> digits = magnitude(a), remainder{};
  if (isBelow(digits, exact) && isBelow(b, exact)) return float64(int64(a.at[0])) / float64(b.at[0]);
  if (a == zero) return 0;
  uint64 quotient = 0, exponent = 1023 + 64 * W;
#pragma unroll 1
  for (; quotient >> 62 == 0; exponent--) quotient = quotient << 1 | divisionStep(remainder, shiftIn(digits, false), b);
  const bool isInexact = !(remainder == zero && digits == zero);  // which breaks a tie
  return float64(quotient | isInexact) * reinterpret<float64>(exponent << 52 | uint64(isNegative(a)) << 63);
}
