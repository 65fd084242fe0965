// Turns a function of one thread's values into an instruction for a warp.
#pragma once
#include <bit>
#include <utility>

#include "machine.h"
#include "statement.h"

template <class T> T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) return std::bit_cast<float>(uint32_t(bits));
  else if constexpr (std::is_same_v<T, double>) return std::bit_cast<double>(bits);
  else if constexpr (std::is_same_v<T, bool>) return bits & 1;
  else return T(bits);
}

// toBits extends a signed integer by its sign, as ld and cvt must for a wider register.
template <class T> uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, float>) return std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>) return std::bit_cast<uint64_t>(value);
  else return uint64_t(value);
}

template <class T> constexpr unsigned widthOf = 8 * sizeof(T);

template <class F, class... Sources, size_t... i> Execute lanewiseOver(std::index_sequence<i...>) {
  return [](Warp& warp, const Instruction& in, Lanes active) {
    uint64_t* const result = warp.result(in, 0).lanes;
    const uint64_t* const sources[] = {warp.source(in, i).lanes...};
    if (active == allLanes) {
#pragma GCC ivdep
      for (unsigned lane = 0; lane < warpSize; lane++) result[lane] = toBits(F()(fromBits<Sources>(sources[i][lane])...));
    } else {
      for (unsigned lane : each{active}) result[lane] = toBits(F()(fromBits<Sources>(sources[i][lane])...));
    }
  };
}

template <class F, class Result, class... Sources> Execute lanewiseOf(Result (F::*)(Sources...) const) {
  return lanewiseOver<F, Sources...>(std::index_sequence_for<Sources...>());
}

// lanewise takes a lambda without captures. Its parameters' types say how to read the sources.
template <class F> Execute lanewise(F) { return lanewiseOf(&F::operator()); }

// Each of these calls choose with a value of the C++ type that stands for a PTX type.
// Untyped bits count as unsigned.
template <class Choose> Execute forWord(Type type, Choose choose) {
  if (type.bits == 32) return type.kind == 's' ? choose(int32_t()) : choose(uint32_t());
  return type.kind == 's' ? choose(int64_t()) : choose(uint64_t());
}

template <class Choose> Execute forInteger(Type type, Choose choose) {
  if (type.bits == 16) return type.kind == 's' ? choose(int16_t()) : choose(uint16_t());
  return forWord(type, choose);
}

template <class Choose> Execute forIntegerOrByte(Type type, Choose choose) {
  if (type.bits == 8) return type.kind == 's' ? choose(int8_t()) : choose(uint8_t());
  return forInteger(type, choose);
}

template <class Choose> Execute forFloat(Type type, Choose choose) { return type.bits == 32 ? choose(float()) : choose(double()); }

// LANEWISE(forWord, type, (T a, T b) { ... }) makes the instruction for the T that stands for type.
#define LANEWISE(forTypes, type, ...) forTypes(type, []<class T>(T) { return lanewise([] __VA_ARGS__); })

// A GPU's float32 arithmetic has one NaN, whatever its operands were.
inline float canonical(float value) { return value != value ? fromBits<float>(0x7FFFFFFF) : value; }
inline double canonical(double value) { return value; }
