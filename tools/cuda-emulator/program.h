// PTX in the form that the interpreter runs.
#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

constexpr unsigned warpSize = 32;

// Lanes has a bit for each thread of a warp.
using Lanes = uint32_t;
constexpr Lanes allLanes = ~Lanes(0);

// A Row is one register in every lane. The bits above the register's width mean nothing, so
// that most instructions need not know it. A predicate is one bit wide.
struct alignas(64) Row {
  uint64_t lanes[warpSize];

  uint64_t& operator[](unsigned lane) { return lanes[lane]; }
  uint64_t operator[](unsigned lane) const { return lanes[lane]; }
  void fill(uint64_t value) {
    for (uint64_t& lane : lanes) lane = value;
  }
};

// An Operand is the number of a register, or the complement of the number of a constant.
using Operand = int32_t;

enum class Flow : uint8_t {
  next,
  pause,       // other threads may run here
  branch,      // to target
  exit,
  collective,  // waits for the lanes that sources[0] names
  barrier,     // waits for the block
};

enum class Space : uint8_t { generic, global, shared };

struct Warp;
struct Instruction;
using Execute = void (*)(Warp&, const Instruction&, Lanes active);

// A statement of PTX becomes one Instruction or a few.
struct Instruction {
  Execute execute = nullptr;
  Flow flow = Flow::next;
  bool guarded = false, guardNegated = false;
  uint8_t resultCount = 0, sourceCount = 0;
  Operand guard = 0, results[4] = {}, sources[5] = {};
  uint32_t target = 0, line = 0;

  // An access is to (sources[0] + offset) & addressMask.
  Space space = Space::generic;
  bool atomic = false;
  uint64_t offset = 0, addressMask = 0;
};

// Shared arrays lie far apart, so that an access past one does not reach the next.
constexpr uint64_t sharedSpacing = 1 << 22;

// In the generic address space, shared memory starts here and device memory at twice that.
// The host can read neither.
constexpr uint64_t sharedWindow = uint64_t(1) << 47, deviceMemoryStart = 2 * sharedWindow;

constexpr size_t mostStaticSharedBytes = 48 << 10;

struct SharedArray {
  std::string name;
  uint64_t address;
  size_t bytes;
};

struct Parameter {
  size_t offset, bytes;
};

// Where a thread is in its launch, from which a special register follows.
struct Position {
  unsigned thread, threads, block, blocks;
};

struct SpecialRegister {
  Operand operand;
  uint32_t (*value)(Position);
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  size_t parameterBytes = 0;
  unsigned mostThreads = 1024, requiredThreads = 0;

  std::vector<Instruction> code;
  std::vector<Row> constants;
  std::vector<SpecialRegister> specials;
  int registerCount = 0;

  // The first array is the dynamic one, whose size each launch gives.
  std::vector<SharedArray> shared = {{"dynamic shared memory", sharedSpacing + 16, 0}};
  size_t staticSharedBytes = 0;
};

using Kernels = std::map<std::string, Kernel>;

struct LoadError {
  unsigned line;
  std::string what;
};

// parseModule throws a LoadError over PTX that is wrong, or that the emulator lacks.
Kernels parseModule(std::string_view ptx);

// allocateRegisters renumbers a kernel's registers, so that those which are never live together
// share a row. nvcc names thousands, which would fit no cache.
void allocateRegisters(Kernel&);
