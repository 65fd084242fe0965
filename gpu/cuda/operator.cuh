// An operator is a function of one row that package ptx pastes into the kernels that it writes.
// OPERATOR compiles one to an entry that is never loaded. Its body names its operands %in_K0, %in_K1
// and so on, and its results %out_K0 on, where K is p for a predicate, r for 32 bits and d for 64.
//
// The results are the returned value, and then the parameters that are references. A Wide takes a
// register for each word. Of a narrow integer's register only its own bits count.
#pragma once
#include "wide.cuh"

template <class T> constexpr int registers = 1;
template <int W> constexpr int registers<Wide<W>> = W;

template <int I> INLINE void receive(bool& v) {
  uint32 word;
  asm volatile("selp.u32 %0, 1, 0, %%in_p%1;" : "=r"(word) : "n"(I));
  v = word != 0;
}

template <int I, class T> INLINE void receive(T& v) {
  typename Either<sizeof(T) == 8, uint64, uint32>::type word;
  if constexpr (sizeof(T) == 8) asm volatile("mov.b64 %0, %%in_d%1;" : "=l"(word) : "n"(I));
  else asm volatile("mov.b32 %0, %%in_r%1;" : "=r"(word) : "n"(I));
  if constexpr (Kind<T>::isFloat) v = reinterpret<T>(word);
  else v = T(word);
}

template <int I, int Word = 0, int W> INLINE void receive(Wide<W>& v) {
  receive<I + Word>(v.at[Word]);
  if constexpr (Word + 1 < W) receive<I, Word + 1>(v);
}

template <int I> INLINE void give(bool v) { asm volatile("setp.ne.u32 %%out_p%1, %0, 0;" : : "r"(uint32(v)), "n"(I)); }

template <int I, class T> INLINE void give(T v) {
  if constexpr (sizeof(T) == 8) asm volatile("mov.b64 %%out_d%1, %0;" : : "l"(reinterpret<uint64>(v)), "n"(I));
  else if constexpr (sizeof(T) == 4) asm volatile("mov.b32 %%out_r%1, %0;" : : "r"(reinterpret<uint32>(v)), "n"(I));
  else give<I>(uint32(v));
}

template <int I, int Word = 0, int W> INLINE void give(Wide<W> v) {
  give<I + Word>(v.at[Word]);
  if constexpr (Word + 1 < W) give<I, Word + 1>(v);
}

// Parameters<In, Out, P...>::pass calls a function with a variable for each P, numbering their registers from In and Out.
template <int In, int Out, class... P> struct Parameters {
  template <class Call> static INLINE void pass(Call call) { call(); }
};

template <int In, int Out, class P, class... Rest> struct Parameters<In, Out, P, Rest...> {
  template <class Call> static INLINE void pass(Call call) {
    P operand;
    receive<In>(operand);
    Parameters<In + registers<P>, Out, Rest...>::pass([&](auto&... rest) { call(operand, rest...); });
  }
};

template <int In, int Out, class P, class... Rest> struct Parameters<In, Out, P&, Rest...> {
  template <class Call> static INLINE void pass(Call call) {
    P result;
    Parameters<In, Out + registers<P>, Rest...>::pass([&](auto&... rest) { call(result, rest...); });
    give<Out>(result);
  }
};

template <auto function, class... P> INLINE void expose(void (*)(P...)) {
  Parameters<0, 0, P...>::pass([](auto&... all) { function(all...); });
}

template <auto function, class Result, class... P> INLINE void expose(Result (*)(P...)) {
  Parameters<0, registers<Result>, P...>::pass([](auto&... all) { give<0>(function(all...)); });
}

#define OPERATOR(name, ...) KERNEL name() { expose<&__VA_ARGS__>(&__VA_ARGS__); }
