// Branches, barriers and the collectives of a warp. A collective is executed once for each
// member mask, with those lanes active, and a barrier once for each warp.
#include "lanewise.h"

namespace {

enum Shuffle { up, down, butterfly, indexed };

// The sources are the member mask, the value, the lane or distance, and the segments with their bound.
template <Shuffle mode> void shuffle(Warp& warp, const Instruction& in, Lanes members) {
  const Row values = warp.source(in, 1);
  for (int lane : each{members}) {
    const int given = warp.source(in, 2)[lane] & 31, shape = warp.source(in, 3)[lane], segment = shape >> 8 & 31;
    const int bound = (lane & segment) | (shape & 31 & ~segment);
    const int from = mode == up ? lane - given : mode == down ? lane + given : mode == butterfly ? lane ^ given : (lane & segment) | (given & ~segment);
    const bool inRange = mode == up ? from >= bound : from <= bound;
    // A lane outside the mask gives an undefined value, which is harmless unless it is used.
    warp.result(in, 0)[lane] = !inRange ? values[lane] : members >> from & 1 ? values[from] : 0x01010101u * junk;
    warp.result(in, 1)[lane] = inRange;
  }
}

void broadcast(Row& result, Lanes lanes, uint64_t value) {
  for (unsigned lane : each{lanes}) result[lane] = value;
}

enum Vote { ballot, any, all, uniform };

template <Vote mode> void vote(Warp& warp, const Instruction& in, Lanes members) {
  const Lanes ayes = whereTrue(warp.source(in, 1)) & members;
  broadcast(warp.result(in, 0), members, mode == ballot ? ayes : mode == any ? ayes != 0 : ayes == members || (mode == uniform && ayes == 0));
}

template <class T, bool needsAll> void match(Warp& warp, const Instruction& in, Lanes members) {
  const Row values = warp.source(in, 1);
  for (Lanes left = members; left;) {
    Lanes same = 0;
    for (unsigned lane : each{left}) same |= Lanes(T(values[lane]) == T(values[*each{left}])) << lane;
    broadcast(warp.result(in, 0), same, needsAll && same != members ? 0 : same);
    broadcast(warp.result(in, 1), same, same == members);
    left &= ~same;
  }
}

void warpBarrier(Warp& warp, const Instruction&, Lanes members) {
  if (warp.grid->observer) warp.grid->observer->warpBarrier(warp, members);
}

// The first warp's call does the work of bar.red for the block, since a result may replace its source.
template <Vote mode> void reduceBlock(Warp& first, const Instruction& in, Lanes) {
  if (first.firstThread != 0) return;
  unsigned ayes = 0;
  for (const Warp& warp : first.block->warps) ayes += std::popcount(whereTrue(warp.source(in, 0)));
  for (Warp& warp : first.block->warps) warp.result(in, 0).fill(mode == ballot ? ayes : mode == any ? ayes != 0 : ayes == first.grid->launch.threads);
}

// valueAndFlag returns the results of the form d or d|p.
std::vector<Operand> valueAndFlag(Statement& s) {
  const Argument& given = s.argument(0);
  if (given.kind == Argument::pair) return {s.result(given.parts[0], b32), s.result(given.parts[1], predicate)};
  return {s.result(given, b32), s.builder.temporary()};
}

void decodeBarrier(Statement& s) {
  if (s.opcode == "bar" && s.has("warp")) {
    s.choice({"sync"});
    s.emit(warpBarrier, {}, {s.source(0, b32)}, Flow::collective);
    return;
  }
  s.has("cta");
  if (s.opcode == "barrier") s.has("aligned");
  const bool reduces = s.choice({"sync", "red"});
  if (const Argument& number = s.argument(reduces); number.kind != Argument::integer || number.value > 15) s.fail("a barrier's number is 0 to 15");
  if (!reduces) {
    s.emit(nullptr, {}, {}, Flow::barrier);
    return;
  }
  const int mode = s.choice({"popc", "or", "and"});
  constexpr Execute modes[] = {reduceBlock<ballot>, reduceBlock<any>, reduceBlock<all>};
  s.emit(modes[mode], {s.result(0, s.type(mode == ballot ? "u32" : "pred"))}, {s.source(2, predicate)}, Flow::barrier);
}

}  // namespace

bool decodeControl(Statement& s) {
  if (s.opcode == "bra") {
    s.has("uni"), s.argument(0);  // the parser finds the label
    s.emit(nullptr, {}, {}, Flow::branch);
  } else if (s.opcode == "ret" || s.opcode == "exit") {
    s.has("uni");
    s.emit(nullptr, {}, {}, Flow::exit);
  } else if (s.opcode == "trap") {
    s.emit([](Warp& warp, const Instruction& in, Lanes active) { warp.fail(in, *each{active}, "trap"); }, {}, {});
  } else if (s.opcode == "nanosleep") {
    s.source(0, s.type("u32"));
    s.emit(nullptr, {}, {}, Flow::pause);
  } else if (s.opcode == "bar" || s.opcode == "barrier") {
    decodeBarrier(s);
  } else if (s.opcode == "activemask") {
    s.emit([](Warp& warp, const Instruction& in, Lanes active) { broadcast(warp.result(in, 0), active, active); }, {s.result(0, s.type("b32"))}, {});
  } else if (s.opcode == "shfl") {
    s.choice({"sync"}), s.type("b32");
    constexpr Execute modes[] = {shuffle<up>, shuffle<down>, shuffle<butterfly>, shuffle<indexed>};
    s.emit(modes[s.choice({"up", "down", "bfly", "idx"})], valueAndFlag(s), {s.source(4, u32), s.source(1, b32), s.source(2, b32), s.source(3, b32)},
           Flow::collective);
  } else if (s.opcode == "vote") {
    s.choice({"sync"});
    const int mode = s.choice({"ballot", "any", "all", "uni"});
    constexpr Execute modes[] = {vote<ballot>, vote<any>, vote<all>, vote<uniform>};
    s.emit(modes[mode], {s.result(0, s.type(mode == ballot ? "b32" : "pred"))}, {s.source(2, u32), s.source(1, predicate)}, Flow::collective);
  } else if (s.opcode == "match") {
    s.choice({"sync"});
    const Type type = s.type("b32 b64");
    constexpr Execute modes[2][2] = {{match<uint32_t, false>, match<uint64_t, false>}, {match<uint32_t, true>, match<uint64_t, true>}};
    s.emit(modes[s.choice({"any", "all"})][type.bits == 64], valueAndFlag(s), {s.source(2, u32), s.source(1, type)}, Flow::collective);
  } else {
    return false;
  }
  return true;
}
