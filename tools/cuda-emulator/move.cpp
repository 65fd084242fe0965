// mov, selp and cvta.
#include "lanewise.h"

namespace {

Execute copy() {
  return lanewise([](uint64_t a) { return a; });
}

// The last source of pack and unpack is the width of a part.
void pack(Warp& warp, const Instruction& in, Lanes active) {
  const unsigned parts = in.sourceCount - 1, width = warp.source(in, parts)[0];
  for (unsigned lane : each{active}) {
    uint64_t whole = 0;
    for (unsigned i = 0; i < parts; i++) whole |= (warp.source(in, i)[lane] & ~(~uint64_t(0) << width)) << i * width;
    warp.result(in, 0)[lane] = whole;
  }
}

void unpack(Warp& warp, const Instruction& in, Lanes active) {
  const unsigned width = warp.source(in, 1)[0];
  for (unsigned lane : each{active}) {
    const uint64_t whole = warp.source(in, 0)[lane];
    for (unsigned i = 0; i < in.resultCount; i++) warp.result(in, i)[lane] = whole >> i * width;
  }
}

void moveVector(Statement& s, bool packs) {
  const Type whole = s.type("b16 b32 b64");
  const std::vector<Argument>& given = s.argument(packs).parts;
  if ((given.size() != 2 && given.size() != 4) || whole.bits / given.size() < 8) s.fail("the vector has the wrong length");
  const Type part{'b', unsigned(whole.bits / given.size())};
  std::vector<Operand> parts;
  for (const Argument& argument : given) parts.push_back(packs ? s.source(argument, part) : s.result(argument, part));
  if (packs) {
    parts.push_back(s.constant(part.bits));
    s.emit(pack, {s.result(0, whole)}, parts);
  } else {
    s.emit(unpack, parts, {s.source(1, whole), s.constant(part.bits)});
  }
}

Operand valueOrAddress(Statement& s, Type type) {
  const Argument& given = s.argument(1);
  if (given.kind != Argument::sharedArray) return s.source(given, type);
  if (type.bits < 32 || type.kind == 'f') s.fail("an address is no ." + type.name());
  return s.constant(given.value);
}

void convertAddress(Statement& s) {
  const bool toSpace = s.has("to"), shared = s.choice({"global", "shared"});
  const Type type = s.type("u64");
  const uint64_t window = shared ? sharedWindow : 0;
  s.emit(lanewise([](uint64_t a, uint64_t b) { return a + b; }), {s.result(0, type)}, {valueOrAddress(s, type), s.constant(toSpace ? -window : window)});
}

}  // namespace

bool decodeMove(Statement& s) {
  if (s.opcode == "mov") {
    const bool packs = s.argument(1).kind == Argument::vector;
    if (packs || s.argument(0).kind == Argument::vector) return moveVector(s, packs), true;
    const Type type = s.type("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
    s.emit(copy(), {s.result(0, type)}, {valueOrAddress(s, type)});
  } else if (s.opcode == "selp") {
    const Type type = s.type("b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
    s.compute(lanewise([](uint64_t a, uint64_t b, uint64_t first) { return first & 1 ? a : b; }), type, {type, type, predicate});
  } else if (s.opcode == "cvta") {
    convertAddress(s);
  } else {
    return false;
  }
  return true;
}
