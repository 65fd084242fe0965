// How rows find their groups. A table in device memory has a record for each group: its key, and then
// its cells. Each block also keeps the first groups that it meets in shared memory, so that few groups,
// or a few hot ones among many, cost no traffic until the block ends.
#pragma once
#include "totals.cuh"

// hashOf takes a key, whose every word has its top bit set. An empty record has zeros.
INLINE uint32 hashOf(const uint64* key, int words, uint64 seed) {
  EACH_WORD(words) seed = (seed ^ key[i]) * 0x9E3779B97F4A7C15, seed ^= seed >> 32;
  return uint32(seed * 0xD6E8FEB86659FD93 >> 32);
}

// A Table has open addressing and linear probing. A record has stride words.
struct Table {
  uint64* records;
  uint32 slots, stride;

  INLINE uint32 home(uint32 hash) const { return __umulhi(hash, slots); }
  INLINE uint32 after(uint32 slot) const { return slot + 1 == slots ? 0 : slot + 1; }
  INLINE uint64* record(uint32 slot) const { return records + uint64(slot) * stride; }

  // find returns a key's record, or null. No thread waits for another: a key is claimed word by word,
  // and whoever loses a word goes on to the next slot. The one who sets the last word has added the key.
  // The whole warp calls it and loops together, from which the compiler knows that it stays whole.
  template <int K, class MayAdd> INLINE uint64* find(bool seeks, Wide<K> key, uint32 hash, int probes, MayAdd mayAdd, bool& isAdded) const {
    uint64* found = nullptr;
    isAdded = false;
#pragma unroll 1
    for (uint32 slot = home(hash); __any_sync(ALL, seeks) && probes > 0; probes--, slot = after(slot)) {
      if (!seeks) continue;
      Wide<K> held;
      EACH_WORD(K) held.at[i] = peek(record(slot) + i);
      bool matches = true, hasClaimed = false;
      EACH_WORD(K) {
        if (hasClaimed = false; matches && held.at[i] == 0) {
          if (seeks = mayAdd(); seeks) hasClaimed = (held.at[i] = atomicCAS(record(slot) + i, 0, key.at[i])) == 0;
        }
        matches &= hasClaimed || held.at[i] == key.at[i];
      }
      if (matches) found = record(slot), isAdded = hasClaimed, seeks = false;
      else if (probes % 8 == 1) seeks &= mayAdd();  // a full table is not searched to its end
    }
    return found;
  }
};

// A block's scratch starts with these two counts. Then come the address of each of its groups' records;
// its own Table, in which a key is followed by its group's number plus one; and its cells. There each
// group has copies, a power of two, so that the lanes of a warp seldom meet in one.
INLINE uint32* groupsKept() { return reinterpret_cast<uint32*>(scratch); }
INLINE uint32* groupsAdded() { return groupsKept() + 1; }
INLINE uint64* recordsKept() { return scratch + 1; }

// What a launch tells the host. Once the table is full, no key is added.
struct Progress {
  uint64 added, isFull;
};

INLINE void startGroups(uint32 words) {
#pragma unroll 1
  for (uint32 i = threadIdx.x; i < words; i += THREADS) scratch[i] = 0;
  __syncthreads();
}

// findGroup says where a row's measures go: to a copy in the block's cells, or else to a record. Lanes that
// have the same place are peers, of which only the first is told it. hasPeers says that any lane has some.
// A row for which the table has no room is marked in postponed. The whole warp calls it.
template <int K>
INLINE void findGroup(Wide<K> key, bool live, uint64 row, uint64 seed, uint64 records, uint32 slots, uint32 stride, uint64 progressAt, uint64 postponed,
                      uint32 room, uint32 ownSlots, uint32 copies, uint32& copy, uint64& record, uint32& peers, bool& hasPeers) {
  constexpr int PROBES = 128, OWN_PROBES = 8;  // a table that is half full all but never needs so many
  const Table table{inGlobal<uint64>(records), slots, stride}, own{recordsKept() + room, ownSlots, K + 1};
  const uint32 hash = hashOf(key.at, K, seed), lane = threadIdx.x % 32;
  bool isAdded;
  const uint64* const known = own.find(live, key, hash, OWN_PROBES, [] { return false; }, isAdded);
  const uint32 number = known ? uint32(peek(known + K)) : 0;
  copy = number != 0 ? (number - 1) * copies + (lane & (copies - 1)) : ALL, record = 0;

  if (const bool isMissed = live && number == 0; __any_sync(ALL, isMissed)) {
    Progress* const progress = inGlobal<Progress>(progressAt);
    const uint64* const found = table.find(isMissed, key, hash, PROBES, [=] { return peek(&progress->isFull) == 0; }, isAdded);
    if (isAdded) atomicAdd(groupsAdded(), 1);
    if (found) {
      record = __cvta_generic_to_global(found);
    } else if (isMissed) {
      atomicOr(inGlobal<uint32>(postponed) + row / 32, 1u << row % 32);
      if (peek(&progress->isFull) == 0) atomicOr(&progress->isFull, uint64(1));
    }
    uint64* const kept = own.find(found && peek(groupsKept()) < room, key, hash, OWN_PROBES, [] { return true; }, isAdded);
    if (const uint32 next = isAdded ? atomicAdd(groupsKept(), 1) : room; next < room) {
      recordsKept()[next] = record;
      *static_cast<volatile uint64*>(kept + K) = next + 1;
    }
  }

  peers = 0, hasPeers = false;
  if (__any_sync(ALL, record != 0 || copies < 32)) {
    // A record's address is even, and a lane with no place is its own peer.
    peers = __match_any_sync(ALL, record != 0 ? record : 2 * (copy != ALL ? copy : ALL / 2 - lane) + 1);
    if (peers & ((1u << lane) - 1)) copy = ALL, record = 0;
    hasPeers = __any_sync(ALL, peers & (peers - 1));
  }
}

// addToGroup takes what findGroup gives. The cell starts at word ownCell of scratch, and at word cell of a record.
template <class Tally>
INLINE void addToGroup(uint32 copy, uint64 record, uint32 peers, bool hasPeers, uint32 ownCell, uint32 step, uint32 cell, typename Tally::State v) {
  if (hasPeers) v = joinPeers<Tally>(peers, v);
  if (copy != ALL) Tally::template addTo<uint32>({scratch + ownCell + copy, step}, v);
  if (record != 0) Tally::template addTo<uint64>({inGlobal<uint64>(record) + cell, 1}, v);
}

// endGroups returns how many groups the block has kept.
INLINE uint32 endGroups(uint64 progress, uint32 room) {
  __syncthreads();
  if (threadIdx.x == 0 && *groupsAdded() != 0) atomicAdd(&inGlobal<Progress>(progress)->added, uint64(*groupsAdded()));
  return min(*groupsKept(), room);
}

// flushGroups adds one of the cells of the block's groups to their records.
template <class Tally> INLINE void flushGroups(uint32 kept, uint32 copies, uint32 ownCell, uint32 step, uint32 cell) {
#pragma unroll 1
  for (uint32 group = threadIdx.x; group < kept; group += THREADS) {
    typename Tally::State total{};
#pragma unroll 1
    for (uint32 i = 0; i < copies; i++) total = Tally::join(total, Tally::read({scratch + ownCell + group * copies + i, step}));
    uint64 record = recordsKept()[group];
    asm("" : "+l"(record));  // nvcc 12.0 never finishes if inGlobal is given a loaded address
    Tally::template addTo<uint64>({inGlobal<uint64>(record) + cell, 1}, total);
  }
}
