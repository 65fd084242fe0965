// The state of a running launch.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "program.h"

// misuse ends the process over something that a real GPU might get wrong in silence.
[[noreturn]] inline void misuse(const std::string& what) {
  std::fprintf(stderr, "CUDA emulator: %s\n", what.c_str());
  std::abort();
}

// Registers and memory start with this in every byte.
constexpr unsigned char junk = 0xA5;

// So many blocks run at once.
constexpr unsigned residentBlocks = 3;

struct Launch {
  const Kernel* kernel;
  unsigned blocks, threads;
  size_t dynamicSharedBytes;
  std::string arguments;  // laid out as Kernel::parameters says
  uint64_t seed, number;  // together they choose the schedule
};

// A Region is an allocation or a shared array, with the host memory that holds its contents.
// That memory goes on to a multiple of four bytes.
struct Region {
  uint64_t start = 0;
  size_t size = 0;
  char* contents = nullptr;

  bool holds(uint64_t address, size_t bytes) const { return address - start < size && size - (address - start) >= bytes; }
  char* at(uint64_t address) const { return contents + (address - start); }
};

// FindRegion returns the allocation that holds an address, or an empty region. A launch
// asks once for each allocation, before it first touches that.
using FindRegion = std::function<Region(uint64_t address)>;

struct Block;

// An Observer hears of each access to memory, and of all that orders accesses.
struct Observer {
  virtual void start(const Block&) = 0;
  virtual void access(const Warp&, unsigned lane, const Instruction&, char* bytes, size_t size, bool writes) = 0;
  virtual void fence(const Warp&, Lanes) = 0;
  virtual void warpBarrier(const Warp&, Lanes) = 0;
  virtual void blockBarrier(const Block&) = 0;
};

// Random is the SplitMix64 generator.
struct Random {
  uint64_t state;

  uint64_t next() {
    uint64_t mixed = state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
  }
  uint32_t below(uint32_t bound) { return (next() >> 32) * bound >> 32; }
  bool oneIn(uint32_t chances) { return below(chances) == 0; }
};

struct Grid {
  const Launch& launch;
  const FindRegion& findRegion;
  Observer* observer;  // or null
  Random random;
  std::vector<Region> touched;
};

// A Path is the lanes of a warp that are at one instruction.
struct Path {
  uint32_t pc;
  Lanes lanes;
};

struct Warp {
  Grid* grid;
  Block* block;
  unsigned firstThread;
  Row* registers;
  const Row* constants;
  std::vector<Path> ready, waiting;  // the second at a barrier or a collective

  const Row& row(Operand operand) const { return operand < 0 ? constants[~operand] : registers[operand]; }
  const Row& source(const Instruction& in, size_t index) const { return row(in.sources[index]); }
  Row& result(const Instruction& in, size_t index) { return registers[in.results[index]]; }

  // fail is misuse, with the place and the seed.
  [[noreturn]] void fail(const Instruction&, unsigned lane, const std::string& what) const;
};

struct Block {
  unsigned number;
  std::vector<Warp> warps;
  std::vector<char> sharedContents;
  std::vector<Region> shared;  // one for each of Kernel::shared
  unsigned readyWarps;
};

// A loop over `each(lanes)` visits the lanes in rising order.
struct each {
  Lanes left;

  each begin() const { return *this; }
  each end() const { return {0}; }
  bool operator==(const each&) const = default;
  unsigned operator*() const { return __builtin_ctz(left); }
  void operator++() { left &= left - 1; }
};

// whereTrue returns the lanes in which a predicate is set.
inline Lanes whereTrue(const Row& predicate) {
  uint64_t lanes = 0;
  for (uint64_t lane = 0; lane < warpSize; lane++) lanes |= (predicate[lane] & 1) << lane;
  return lanes;
}

// runGrid runs a launch to its end.
void runGrid(const Launch&, const FindRegion&, Observer* = nullptr);

// runWarp runs a warp until it has no ready path, or gives way to others.
void runWarp(Warp&);
