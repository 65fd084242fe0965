// Runs one warp. Lanes that branch apart become separate paths. The path with the lowest pc
// runs first and joins any that it reaches, so lanes come together again soon after a branch.
#include <algorithm>

#include "machine.h"

namespace {

// A warp gives way at one in so many of its pauses, and of its backward branches.
constexpr unsigned pausesPerTurn = 4, loopsPerTurn = 64;

void join(std::vector<Path>& paths, Path added) {
  if (!added.lanes) return;
  for (Path& path : paths) {
    if (path.pc == added.pc) return void(path.lanes |= added.lanes);
  }
  paths.push_back(added);
}

Path remove(std::vector<Path>& paths, std::vector<Path>::iterator which) {
  const Path removed = *which;
  *which = paths.back();
  paths.pop_back();
  return removed;
}

// meet executes a collective for each member mask whose lanes have all arrived. The others wait.
void meet(Warp& warp, const Instruction& in, Path arrived) {
  const auto earlier = std::find_if(warp.waiting.begin(), warp.waiting.end(), [&](Path path) { return path.pc == arrived.pc; });
  if (earlier != warp.waiting.end()) arrived.lanes |= remove(warp.waiting, earlier).lanes;
  const Row& masks = warp.source(in, 0);
  for (Lanes left = arrived.lanes; left;) {
    const Lanes members = masks[*each{left}];
    uint64_t agreeing = 0;
    for (uint64_t lane = 0; lane < warpSize; lane++) agreeing |= uint64_t(Lanes(masks[lane]) == members) << lane;
    const Lanes present = agreeing & left;
    if (present & ~members) warp.fail(in, *each{present & ~members}, "a thread is not in its own member mask");
    if (present == members) in.execute(warp, in, members);
    if (present == members) join(warp.ready, {arrived.pc + 1, present});
    else join(warp.waiting, {arrived.pc, present});
    left &= ~present;
  }
}

// follow runs a path until it ends, waits, divides or meets another. It returns whether the warp gives way.
bool follow(Warp& warp, Path path) {
  const Instruction* const code = warp.grid->launch.kernel->code.data();
  Random& random = warp.grid->random;
  uint32_t nextPath = ~0u;
  for (Path other : warp.ready) {
    if (other.pc > path.pc) nextPath = std::min(nextPath, other.pc);
  }
  while (path.pc != nextPath) {
    const uint32_t pc = path.pc++;
    const Instruction& in = code[pc];
    const Lanes active = !in.guarded ? path.lanes : path.lanes & (whereTrue(warp.registers[in.guard]) ^ (in.guardNegated ? allLanes : 0));
    if (!active) continue;
    if (in.flow == Flow::next) {
      in.execute(warp, in, active);
      continue;
    }
    if (in.flow == Flow::pause) {
      if (random.oneIn(pausesPerTurn)) return join(warp.ready, path), true;
      continue;
    }
    join(warp.ready, {path.pc, path.lanes & ~active});
    if (in.flow == Flow::collective) meet(warp, in, {pc, active});
    if (in.flow == Flow::barrier) join(warp.waiting, {pc, active});
    if (in.flow != Flow::branch) return false;
    join(warp.ready, {in.target, active});
    return in.target <= pc && random.oneIn(loopsPerTurn);
  }
  join(warp.ready, path);
  return false;
}

}  // namespace

void runWarp(Warp& warp) {
  // A turn starts with any path, so that lanes which spin cannot starve the one that holds their lock.
  auto next = warp.ready.begin() + warp.grid->random.below(warp.ready.size());
  while (!follow(warp, remove(warp.ready, next)) && !warp.ready.empty()) {
    next = std::min_element(warp.ready.begin(), warp.ready.end(), [](Path a, Path b) { return a.pc < b.pc; });
  }
}

void Warp::fail(const Instruction& in, unsigned lane, const std::string& what) const {
  const Launch& launch = grid->launch;
  misuse(what + ": kernel " + launch.kernel->name + ", PTX line " + std::to_string(in.line) + ", block " + std::to_string(block->number) +
         ", thread " + std::to_string(firstThread + lane) + ", VOLLEY_EMULATOR_SEED=" + std::to_string(launch.seed));
}
