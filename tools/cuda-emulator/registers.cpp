// Register allocation by linear scan. A register that may be read before it is written is live
// from the kernel's start, so it keeps the junk that it begins with.
#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include "program.h"

namespace {

template <class In, class Visit> void forEachRead(In& in, Visit visit) {
  if (in.guarded) visit(in.guard);
  for (int i = 0; i < in.sourceCount; i++) {
    if (in.sources[i] >= 0) visit(in.sources[i]);
  }
}

template <class In, class Visit> void forEachWrite(In& in, Visit visit) {
  for (int i = 0; i < in.resultCount; i++) visit(in.results[i]);
}

struct BasicBlock {
  uint32_t first, last;
  std::vector<uint32_t> predecessors = {};
};

std::vector<BasicBlock> basicBlocks(const std::vector<Instruction>& code) {
  std::vector<bool> leads(code.size() + 1);
  leads[0] = true;
  for (size_t pc = 0; pc < code.size(); pc++) {
    if (code[pc].flow == Flow::branch) leads[code[pc].target] = true;
    if (code[pc].flow == Flow::branch || code[pc].flow == Flow::exit) leads[pc + 1] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<uint32_t> blockOf;
  for (uint32_t pc = 0; pc < code.size(); pc++) {
    if (leads[pc]) blocks.push_back({pc, pc});
    blocks.back().last = pc;
    blockOf.push_back(blocks.size() - 1);
  }
  for (uint32_t b = 0; b < blocks.size(); b++) {
    const Instruction& last = code[blocks[b].last];
    if (last.flow == Flow::branch) blocks[blockOf[last.target]].predecessors.push_back(b);
    if (last.guarded || (last.flow != Flow::branch && last.flow != Flow::exit)) blocks[b + 1].predecessors.push_back(b);
  }
  return blocks;
}

// An Interval covers every instruction at which a register is live or written.
struct Interval {
  uint32_t first = ~0u, last = 0;

  void cover(uint32_t pc) { first = std::min(first, pc), last = std::max(last, pc); }
};

std::vector<Interval> liveIntervals(const Kernel& kernel) {
  const std::vector<BasicBlock> blocks = basicBlocks(kernel.code);
  std::vector<Interval> intervals(kernel.registerCount);
  // For each register, the blocks that surely write it, and those that read it before they do.
  std::vector<std::vector<uint32_t>> writers(kernel.registerCount), readers(kernel.registerCount);
  for (uint32_t b = 0; b < blocks.size(); b++) {
    for (uint32_t pc = blocks[b].first; pc <= blocks[b].last; pc++) {
      const Instruction& in = kernel.code[pc];
      forEachRead(in, [&](Operand r) {
        intervals[r].cover(pc);
        if (writers[r].empty() || writers[r].back() != b) readers[r].push_back(b);
      });
      forEachWrite(in, [&](Operand r) {
        intervals[r].cover(pc);
        if (!in.guarded) writers[r].push_back(b);
      });
    }
  }
  std::vector<Operand> writes(blocks.size(), -1), visited(blocks.size(), -1);
  for (Operand r = 0; r < kernel.registerCount; r++) {
    for (uint32_t b : writers[r]) writes[b] = r;
    for (std::vector<uint32_t>& liveOnEntry = readers[r]; !liveOnEntry.empty();) {
      const uint32_t b = liveOnEntry.back();
      liveOnEntry.pop_back();
      if (std::exchange(visited[b], r) == r) continue;
      intervals[r].cover(blocks[b].first);
      for (uint32_t before : blocks[b].predecessors) {
        intervals[r].cover(blocks[before].last);
        if (writes[before] != r) liveOnEntry.push_back(before);
      }
    }
  }
  for (const SpecialRegister& special : kernel.specials) intervals[special.operand].cover(0);
  return intervals;
}

}  // namespace

void allocateRegisters(Kernel& kernel) {
  const std::vector<Interval> intervals = liveIntervals(kernel);
  std::vector<Operand> order(kernel.registerCount), rowOf(kernel.registerCount);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Operand a, Operand b) { return intervals[a].first < intervals[b].first; });

  using Tenancy = std::pair<uint32_t, Operand>;  // until when a row is taken
  std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> rows;
  for (Operand r : order) {
    rowOf[r] = rows.size();
    if (!rows.empty() && rows.top().first < intervals[r].first) rowOf[r] = rows.top().second, rows.pop();
    rows.push({intervals[r].last, rowOf[r]});
  }

  kernel.registerCount = rows.size();
  const auto renumber = [&](Operand& r) { r = rowOf[r]; };
  for (Instruction& in : kernel.code) forEachRead(in, renumber), forEachWrite(in, renumber);
  for (SpecialRegister& special : kernel.specials) renumber(special.operand);
}
