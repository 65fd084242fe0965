// What every kernel shares: types, bitmaps, 16-byte packs and the sweep over rows.
//
// Every kernel parameter is 64 bits wide, because that is what the launcher copies.
// Blocks have THREADS threads, and any number of blocks gives the right answer.
#pragma once

typedef signed char int8;
typedef short int16;
typedef int int32;
typedef long long int64;
typedef unsigned char uint8;
typedef unsigned short uint16;
typedef unsigned uint32;
typedef unsigned long long uint64;
typedef float float32;
typedef double float64;

#define INTEGER_KINDS(X) X(int8) X(int16) X(int32) X(int64) X(uint8) X(uint16) X(uint32) X(uint64)
#define FLOAT_KINDS(X) X(float32) X(float64)
#define KINDS(X) INTEGER_KINDS(X) FLOAT_KINDS(X)

constexpr int THREADS = 256;
constexpr uint32 ALL = 0xFFFFFFFFu;

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define INLINE __device__ __forceinline__

template <class T> struct Kind {
  static constexpr bool isFloat = T(1) / T(2) != T(0);
  static constexpr bool isSigned = T(-1) < T(1);
  // Every integer below 2^digits is a T.
  static constexpr int digits = isFloat ? (sizeof(T) == 4 ? 24 : 53) : 8 * int(sizeof(T)) - isSigned;
};

template <bool first, class A, class B> struct Either { typedef A type; };
template <class A, class B> struct Either<false, A, B> { typedef B type; };

template <class T> INLINE bool negative(T v) {
  if constexpr (Kind<T>::isSigned) return v < T(0);
  else return false;
}


// reinterpret returns the value that the first bytes of from hold.
template <class T, class F> INLINE T reinterpret(F from) {
  static_assert(sizeof(T) <= sizeof(F), "reads past the value");
  T to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// inGlobal makes a pointer of an address in global memory. After a plain cast the
// compiler allows for shared memory too, and waits for every atomic.
template <class T> INLINE T* inGlobal(uint64 address) { return static_cast<T*>(__cvta_global_to_generic(address)); }

// peek reads a word that other threads may be changing with atomics, where a plain
// load would be a data race.
template <class T> INLINE T peek(const T* word) { return *static_cast<const volatile T*>(word); }

INLINE int64 threadInGrid() { return int64(blockIdx.x) * THREADS + threadIdx.x; }
INLINE int64 threadsInGrid() { return int64(gridDim.x) * THREADS; }

// Bits is a bitmap whose row 0 is bit offset of words. With no words, every bit is set.
struct Bits {
  const uint32* words;
  int64 offset;

  // at returns count bits, 1 to 32, from a row on. It reads only the words that hold them.
  INLINE uint32 at(int64 row, int count) const {
    const uint32 wanted = ALL >> (32 - count);
    if (!words) return wanted;
    const int64 bit = offset + row;
    const int shift = int(bit & 31);
    uint32 bits = words[bit >> 5] >> shift;
    if (shift + count > 32) bits |= words[(bit >> 5) + 1] << (32 - shift);
    return bits & wanted;
  }

  // word returns the index-th 32 bits of a bitmap that has the given rows, and zero past them.
  INLINE uint32 word(int64 index, int64 rows) const {
    const int64 left = rows - 32 * index;
    return left <= 0 ? 0 : at(32 * index, left < 32 ? int(left) : 32);
  }
};

// BITS(name) declares the two parameters of a bitmap, and AS_BITS(name) joins them.
#define BITS(name) const uint32 *name##Words, int64 name##Offset
#define AS_BITS(name) Bits{name##Words, name##Offset}

// A Pack is N neighbouring values, moved by one instruction.
template <class T, int N> struct alignas(sizeof(T) * N) Pack {
  T at[N];
};

// Word16 is a value of 16 bytes.
struct alignas(16) Word16 {
  uint64 low, high;
};

// Raw is the built-in type of a size. Packs are moved as these, since the compiler
// may split the move of a struct.
template <int size> struct Raw;
template <> struct Raw<1> { typedef uint8 type; };
template <> struct Raw<2> { typedef uint16 type; };
template <> struct Raw<4> { typedef uint32 type; };
template <> struct Raw<8> { typedef uint2 type; };
template <> struct Raw<16> { typedef uint4 type; };

// packRows is the N that makes the wider of two types a 16-byte pack.
template <class A, class B = A> constexpr int packRows = 16 / int(sizeof(A) > sizeof(B) ? sizeof(A) : sizeof(B));

template <int N, class T> INLINE bool isAligned(const T* values) {
  return reinterpret_cast<uint64>(values) % (N * sizeof(T)) == 0;
}

template <int N, class T> INLINE Pack<T, N> loadPack(const T* values, int64 row) {
  return reinterpret<Pack<T, N>>(*reinterpret_cast<const typename Raw<N * sizeof(T)>::type*>(values + row));
}

// loadPackIf gives zeros, and touches no memory, unless the pack is wanted. It chooses
// before it unpacks, so that the thread goes on without waiting for the load.
template <int N, class T> INLINE Pack<T, N> loadPackIf(bool wanted, const T* values, int64 row) {
  typedef typename Raw<N * sizeof(T)>::type R;
  R raw{};
  if (wanted) raw = *reinterpret_cast<const R*>(values + row);
  return reinterpret<Pack<T, N>>(raw);
}

template <int N, class T> INLINE void storePack(T* values, int64 row, const Pack<T, N>& pack) {
  typedef typename Raw<N * sizeof(T)>::type R;
  *reinterpret_cast<R*>(values + row) = reinterpret<R>(pack);
}

template <class A, class B> struct Pair {
  A left;
  B right;
};

// sweep runs a body over all rows: body.load<N>(row) fetches N rows, and
// body.apply<N>(row, fetched, live) works on them.
//
// Whole tiles go in packs of N, with DEPTH loads in flight for each thread. The
// rest, and everything if the buffers are not aligned for packs, go row by row,
// with SINGLES in flight. There a thread past the end gets the last row's values, with live
// false. So whole blocks stay together, which ptxas must see to make a vote one instruction.
template <int N, int DEPTH, class Body> INLINE void sweep(int64 rows, bool aligned, Body& body) {
  constexpr int64 tileRows = int64(THREADS) * N * DEPTH;
  const int64 tiles = aligned ? rows / tileRows : 0;
#pragma unroll 1
  for (int64 tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const int64 first = tile * tileRows + threadIdx.x * N;
    decltype(body.template load<N>(0)) fetched[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) fetched[d] = body.template load<N>(first + d * THREADS * N);
#pragma unroll
    for (int d = 0; d < DEPTH; d++) body.template apply<N>(first + d * THREADS * N, fetched[d], true);
  }
  constexpr int SINGLES = 4;
#pragma unroll 1
  for (int64 first = tiles * tileRows + int64(blockIdx.x) * THREADS; first < rows; first += SINGLES * threadsInGrid()) {
    decltype(body.template load<1>(0)) fetched[SINGLES];
#pragma unroll
    for (int d = 0; d < SINGLES; d++) fetched[d] = body.template load<1>(min(first + d * threadsInGrid() + threadIdx.x, rows - 1));
#pragma unroll
    for (int d = 0; d < SINGLES; d++) {
      const int64 row = first + d * threadsInGrid() + threadIdx.x;
      body.template apply<1>(row, fetched[d], row < rows);
    }
  }
}

// storeBits joins the N result bits of each thread of a warp into words of dst.
// The whole warp calls it.
template <int N> INLINE void storeBits(uint32* dst, int64 row, uint32 bits, bool live) {
  if constexpr (N == 1) {
    bits = __ballot_sync(ALL, live && bits);
  } else {
    bits <<= row & 31;
#pragma unroll
    for (int distance = 1; distance < 32 / N; distance *= 2) bits |= __shfl_xor_sync(ALL, bits, distance);
  }
  if ((row & 31) == 0 && live) dst[row >> 5] = bits;
}

// Faults keeps the first row that has no result. Those under a null do not count.
struct Faults {
  Bits valid;
  uint64* first;

  // bad has a bit for each of count rows.
  INLINE void report(int64 row, uint32 bad, int count) const {
    if (bad != 0 && (bad &= valid.at(row, count)) != 0) atomicMin(first, uint64(row + __ffs(int(bad)) - 1));
  }
};

INLINE uint32 choose(uint32 selector, uint32 ifSet, uint32 ifClear) { return (selector & ifSet) | (~selector & ifClear); }

// lookUp applies a truth table of INPUTS inputs to each of 32 rows.
template <int INPUTS> INLINE uint32 lookUp(uint32 table, const uint32* inputs) {
  if constexpr (INPUTS == 0) return 0u - (table & 1);
  else return choose(inputs[INPUTS - 1], lookUp<INPUTS - 1>(table >> (1 << (INPUTS - 1)), inputs), lookUp<INPUTS - 1>(table, inputs));
}
