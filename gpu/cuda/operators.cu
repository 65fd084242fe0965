// The operators of generated kernels. A name ends in the kinds of its operands, or in their words.
#include "arithmetic.cuh"
#include "cast.cuh"
#include "decimal.cuh"
#include "groups.cuh"
#include "operator.cuh"
#include "order.cuh"

#define COMPARISONS(suffix, T) \
  OPERATOR(less_##suffix, isLess<T>) OPERATOR(less_equal_##suffix, isAtMost<T>) OPERATOR(equal_##suffix, isEqual<T>)

#define CAST(F, T) OPERATOR(cast_##F##_##T, cast<F, T>)

#define NUMBERS(T)                                                                                                    \
  OPERATOR(add_##T, Add::apply<T>) OPERATOR(subtract_##T, Subtract::apply<T>) OPERATOR(multiply_##T, Multiply::apply<T>) \
  OPERATOR(divide_##T, Divide::apply<T>) OPERATOR(abs_##T, Abs::apply<T>) COMPARISONS(T, T)                           \
  CAST(T, int8) CAST(T, int16) CAST(T, int32) CAST(T, int64) CAST(T, uint8) CAST(T, uint16) CAST(T, uint32) CAST(T, uint64) \
  CAST(T, float32) CAST(T, float64)
KINDS(NUMBERS)

template <int N> INLINE void storePackOfBits(uint64 dst, int64 row, uint32 bits, bool exists) {
  storeBits<N>(inGlobal<uint32>(dst), row, bits, exists);
}
#define PACKS(N) OPERATOR(store_bits_##N, storePackOfBits<N>)
PACKS(1) PACKS(2) PACKS(4) PACKS(8) PACKS(16)

OPERATOR(rescale_int64, rescale)
OPERATOR(outcome_int64_uint64, outcomeWithUnsigned)
OPERATOR(outcome_int64_float64, outcomeWithFloat<int64>)
OPERATOR(outcome_uint64_float64, outcomeWithFloat<uint64>)
OPERATOR(outcome_scaled, outcomeScaled)
OPERATOR(order_float64, floatOrder)
OPERATOR(canonical_float32, canonical<float32>)
OPERATOR(canonical_float64, canonical<float64>)

#define DIGITS(W)                                                                                                     \
  OPERATOR(add_##W, addDigits<W>) OPERATOR(subtract_##W, subtractDigits<W>) OPERATOR(multiply_##W, multiplyDigits<W>) \
  OPERATOR(divide_##W, divideDigits<W>) OPERATOR(abs_##W, absDigits<W>) COMPARISONS(W, Wide<W>)
DIGITS(2) DIGITS(4)

OPERATOR(is_member_1, isMember<1>) OPERATOR(is_member_2, isMember<2>) OPERATOR(is_member_4, isMember<4>)

#define TOTALS_OF(W) OPERATOR(is_within_##W, isWithin<W>) OPERATOR(ratio_##W, ratio<W>)
TOTALS_OF(2) TOTALS_OF(3) TOTALS_OF(4) TOTALS_OF(5)
OPERATOR(multiply_3, multiplyDigits<3>) OPERATOR(multiply_5, multiplyDigits<5>)
OPERATOR(total_float_sum, FloatSum::total)

#define TALLY(name, T)                                                                                                \
  OPERATOR(join_##name, T::join) OPERATOR(add_block_##name, addBlock<T>) OPERATOR(join_records_##name, joinRecords<T>) \
  OPERATOR(add_to_group_##name, addToGroup<T>) OPERATOR(flush_groups_##name, flushGroups<T>) OPERATOR(read_##name, readCell<T>)
TALLY(sum_1, Sum<1>) TALLY(sum_2, Sum<2>) TALLY(sum_3, Sum<3>) TALLY(sum_5, Sum<5>) TALLY(float_sum, FloatSum)
TALLY(greatest_1, Greatest<1>) TALLY(greatest_2, Greatest<2>) TALLY(greatest_4, Greatest<4>)

OPERATOR(start_groups, startGroups)
OPERATOR(end_groups, endGroups)
#define KEYS(K) OPERATOR(find_group_##K, findGroup<K>)
KEYS(1) KEYS(2) KEYS(3) KEYS(4) KEYS(6) KEYS(8) KEYS(16)
