// The running aggregates of a group. Its record has a cell for each, whose words start as zeros.
// A tally says what a cell holds: its State, how two join, how threads add to one at once, and how to read it afterwards.
#pragma once
#include "wide.cuh"

// The shared memory of a generated kernel, which declares its size.
extern __shared__ uint64 scratch[];

// A Cell's words are step apart.
struct Cell {
  uint64* first;
  uint32 step;

  INLINE uint64* word(int i) const { return first + i * step; }

  template <int W> INLINE Wide<W> read() const {
    Wide<W> words;
    EACH_WORD(W) words.at[i] = *word(i);
    return words;
  }
};

// Sum is exact. Carries reach each word in some order, and the order does not matter.
template <int W> struct Sum {
  typedef Wide<W> State;

  static INLINE State join(State a, State b) { return a + b; }
  static INLINE State read(Cell cell) { return cell.read<W>(); }

  // Limb is the widest integer that the cell's memory adds in one instruction.
  template <class Limb> static INLINE void addTo(Cell cell, State v) {
    constexpr int PARTS = 8 / sizeof(Limb);
    bool carry = false;
    EACH_WORD(W * PARTS) {
      if (i == PARTS && W * PARTS > PARTS + 1) {  // mostly the upper words and the carry add up to nothing
        bool isDone = true;
        for (int word = 1; word < W; word++) isDone &= v.at[word] == 0 - uint64(carry);
        if (isDone) return;
      }
      const Limb addend = Limb(v.at[i / PARTS] >> 32 * (i % PARTS)) + carry;
      if (addend != 0) carry = Limb(atomicAdd(reinterpret_cast<Limb*>(cell.word(i / PARTS)) + i % PARTS, addend) + addend) < addend;
    }
  }
};

// FloatSum holds a float64, and what its additions have rounded away.
struct FloatSum {
  typedef Wide<2> State;

  static INLINE State read(Cell cell) { return cell.read<2>(); }
  static INLINE float64 part(State v, int i) { return reinterpret<float64>(v.at[i]); }

  static INLINE float64 lostBy(float64 a, float64 b) {
    const float64 sum = a + b, fromB = sum - a;
    return (a - (sum - fromB)) + (b - fromB);
  }

  static INLINE State join(State a, State b) {
    return {reinterpret<uint64>(part(a, 0) + part(b, 0)), reinterpret<uint64>(lostBy(part(a, 0), part(b, 0)) + (part(a, 1) + part(b, 1)))};
  }

  template <class> static INLINE void addTo(Cell cell, State v) {
    const float64 lost = lostBy(atomicAdd(reinterpret_cast<float64*>(cell.word(0)), part(v, 0)), part(v, 0)) + part(v, 1);
    if (lost != 0) atomicAdd(reinterpret_cast<float64*>(cell.word(1)), lost);
  }

  // Once the sum is infinite, what it has lost is NaN.
  static INLINE float64 total(State v) { return part(v, 0) + (part(v, 1) - part(v, 1) == 0 ? part(v, 1) : 0); }
};

// Greatest holds an unsigned number. No instruction can raise several words at once, so a longer one has two more: a lock, and
// a word for the numbers near the middle of the range. Those are the keys of decimals that fit in 64 bits, and need no lock.
template <int W> struct Greatest {
  typedef Wide<W> State;
  static constexpr int LOCK = W, NEAR = W + 1;

  static INLINE State join(State a, State b) { return isBelow(a, b) ? b : a; }

  // nearStart is what zero stands for in that word, where it also means that there was none.
  static INLINE State nearStart() {
    State start = widened<W>(int64(uint64(1) << 63));
    return start.at[W - 1] >>= 1, start;
  }

  static INLINE State read(Cell cell) {
    if constexpr (W > 1) {
      if (const uint64 near = *cell.word(NEAR)) return join(cell.read<W>(), nearStart() + State{near});
    }
    return cell.read<W>();
  }

  static INLINE void raise(uint64* word, uint64 v) {
    if (v > peek(word)) atomicMax(word, v);
  }

  template <class Limb> static INLINE void addTo(Cell cell, State v) {
    if constexpr (W == 1) {
      raise(cell.word(0), v.at[0]);
    } else if (const State near = v - nearStart(); near == State{near.at[0]} && near.at[0] != 0) {
      raise(cell.word(NEAR), near.at[0]);
    } else if (!(v == State{}) && v.at[W - 1] >= peek(cell.word(W - 1))) {  // the top word never falls
      uint32* const lock = reinterpret_cast<uint32*>(cell.word(LOCK));
      const auto fence = [] { sizeof(Limb) == 4 ? __threadfence_block() : __threadfence(); };
#pragma unroll 1
      for (bool done = false; !done;) {  // the lane that has the lock gives it up before any waits again
        if ((done = atomicCAS(lock, 0, 1) == 0)) {
          fence();
          State held;
          EACH_WORD(W) held.at[i] = peek(cell.word(i));
          if (isBelow(held, v)) EACH_WORD(W) *static_cast<volatile uint64*>(cell.word(i)) = v.at[i];
          fence();
          atomicExch(lock, 0);
        }
      }
    }
  }
};

template <class Tally> INLINE typename Tally::State readCell(uint64 cell) { return Tally::read({inGlobal<uint64>(cell), 1}); }

template <int W> INLINE Wide<W> fromLane(Wide<W> v, int lane) {
  EACH_WORD(W) v.at[i] = __shfl_sync(ALL, v.at[i], lane);
  return v;
}

// joinPeers gives the first of some lanes the join of them all. The whole warp calls it, each lane with its own peers.
template <class Tally> INLINE typename Tally::State joinPeers(uint32 peers, typename Tally::State mine) {
  const uint32 self = 1u << threadIdx.x % 32;
  uint32 rank = __popc(peers & (self - 1)), later = peers & ~(self | (self - 1));
#pragma unroll 1
  for (; __any_sync(ALL, later); rank /= 2) {  // each takes in its next, and those of odd rank drop out
    const typename Tally::State next = fromLane(mine, __ffs(int(later)) - 1);
    if (later) mine = Tally::join(mine, next);
    later &= __ballot_sync(ALL, rank % 2 == 0);
  }
  return mine;
}

// joinBlock gives thread 0 the join of the block's states, in a fixed order.
template <class Tally> INLINE typename Tally::State joinBlock(typename Tally::State mine) {
  auto* const ofWarp = reinterpret_cast<typename Tally::State*>(scratch);
  mine = joinPeers<Tally>(ALL, mine);
  __syncthreads();  // the last call's reader is done
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = mine;
  __syncthreads();
#pragma unroll 1
  for (int warp = 1; threadIdx.x == 0 && warp < THREADS / 32; warp++) mine = Tally::join(mine, ofWarp[warp]);
  return mine;
}

// An aggregate with no keys has a record for each block, so that a sum of floats has a fixed order.
// cell is in the first, and stride is a record's words.

template <class Tally> INLINE void addBlock(uint64 cell, uint32 stride, typename Tally::State mine) {
  mine = joinBlock<Tally>(mine);
  if (threadIdx.x == 0) Tally::template addTo<uint64>({inGlobal<uint64>(cell) + blockIdx.x * stride, 1}, mine);
}

// joinRecords runs in one block.
template <class Tally> INLINE typename Tally::State joinRecords(uint64 cell, uint32 stride, uint32 records) {
  typename Tally::State mine{};
#pragma unroll 1
  for (uint32 i = threadIdx.x; i < records; i += THREADS) {
    mine = Tally::join(mine, Tally::read({inGlobal<uint64>(cell) + i * stride, 1}));
  }
  return joinBlock<Tally>(mine);
}
