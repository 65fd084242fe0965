// Runs a launch. Blocks start in a random order, a few are resident at once, and their warps
// take turns at random.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "machine.h"

namespace {

void allocateShared(Block& block, const Launch& launch) {
  constexpr size_t widestAccess = 16;
  const std::vector<SharedArray>& arrays = launch.kernel->shared;
  block.sharedContents = std::vector<char>(launch.dynamicSharedBytes + launch.kernel->staticSharedBytes + widestAccess * arrays.size(), junk);
  block.shared.clear();
  char* next = block.sharedContents.data();
  for (const SharedArray& array : arrays) {
    next += (array.address - reinterpret_cast<uintptr_t>(next)) % widestAccess;  // aligned as its address is
    block.shared.push_back({array.address, block.shared.empty() ? launch.dynamicSharedBytes : array.bytes, next});
    next += block.shared.back().size;
  }
}

class Scheduler {
 public:
  explicit Scheduler(Grid& grid) : grid(grid), launch(grid.launch), kernel(*launch.kernel) {
    nextBlock = grid.random.below(launch.blocks);
    do blockStride = 1 + grid.random.below(launch.blocks);
    while (std::gcd(blockStride, launch.blocks) != 1);
  }

  void run() {
    Block blocks[residentBlocks];
    // These outlast the launch, because allocating them would cost more than a small one does.
    static std::vector<Row> registers;
    const size_t warps = launch.threads / warpSize;
    registers.resize(std::max(registers.size(), residentBlocks * warps * kernel.registerCount));
    Row* nextRow = registers.data();
    for (Block& block : blocks) {
      block.warps.resize(warps);
      for (size_t i = 0; i < warps; i++, nextRow += kernel.registerCount) {
        Warp& warp = block.warps[i];
        warp.grid = &grid, warp.block = &block, warp.firstThread = i * warpSize, warp.registers = nextRow, warp.constants = kernel.constants.data();
      }
      startNext(block);
    }
    while (!ready.empty()) {
      Warp*& chosen = ready[grid.random.below(ready.size())];
      Warp& warp = *chosen;
      runWarp(warp);
      if (!warp.ready.empty()) continue;
      chosen = ready.back();
      ready.pop_back();
      if (--warp.block->readyWarps == 0) settle(*warp.block);
    }
  }

 private:
  void resume(Block& block, uint32_t pc) {
    block.readyWarps = block.warps.size();
    for (Warp& warp : block.warps) {
      warp.waiting.clear();
      warp.ready.push_back({pc, allLanes});
      ready.push_back(&warp);
    }
  }

  // startNext puts the next block, if there is one, in the place of one that has ended.
  void startNext(Block& block) {
    if (blocksStarted++ >= launch.blocks) return;
    block.number = nextBlock;
    nextBlock = (nextBlock + blockStride) % launch.blocks;
    allocateShared(block, launch);
    for (Warp& warp : block.warps) {
      std::memset(warp.registers, junk, kernel.registerCount * sizeof(Row));
      for (const SpecialRegister& special : kernel.specials) {
        for (unsigned lane = 0; lane < warpSize; lane++) {
          warp.registers[special.operand][lane] = special.value({warp.firstThread + lane, launch.threads, block.number, launch.blocks});
        }
      }
    }
    if (grid.observer) grid.observer->start(block);
    resume(block, 0);
  }

  // settle deals with a block in which no thread can run: all have ended, or all must be at one barrier.
  void settle(Block& block) {
    const auto waiter = std::find_if(block.warps.begin(), block.warps.end(), [](const Warp& warp) { return !warp.waiting.empty(); });
    if (waiter == block.warps.end()) return startNext(block);
    for (const Warp& warp : block.warps) checkCollectives(warp);
    const uint32_t pc = waiter->waiting[0].pc;
    const Instruction& barrier = kernel.code[pc];
    for (const Warp& warp : block.warps) {
      Lanes absent = allLanes;
      for (Path path : warp.waiting) absent &= path.pc == pc ? ~path.lanes : allLanes;
      if (absent) warp.fail(barrier, *each{absent}, "a thread does not reach a barrier at which others wait");
    }
    if (barrier.execute) {
      for (Warp& warp : block.warps) barrier.execute(warp, barrier, allLanes);
    }
    if (grid.observer) grid.observer->blockBarrier(block);
    resume(block, pc + 1);
  }

  void checkCollectives(const Warp& warp) const {
    for (Path path : warp.waiting) {
      const Instruction& in = kernel.code[path.pc];
      if (in.flow != Flow::collective) continue;
      const Row& masks = warp.source(in, 0);
      const Lanes members = masks[*each{path.lanes}];
      for (unsigned lane : each{members}) {
        if (!(path.lanes >> lane & 1)) warp.fail(in, lane, "a thread does not reach a warp collective that names it");
        if (Lanes(masks[lane]) != members) warp.fail(in, lane, "the threads of a warp collective have different member masks");
      }
    }
  }

  Grid& grid;
  const Launch& launch;
  const Kernel& kernel;
  std::vector<Warp*> ready;
  unsigned nextBlock, blockStride, blocksStarted = 0;
};

}  // namespace

void runGrid(const Launch& launch, const FindRegion& findRegion, Observer* observer) {
  Grid grid{launch, findRegion, observer, {Random{Random{launch.seed}.next() + launch.number}.next()}, {}};
  Scheduler(grid).run();
}
