// setp and set.
#include "lanewise.h"

namespace {

// A test is the set of outcomes that pass it.
enum : uint64_t { less = 1, equal = 2, greater = 4, unordered = 8 };

template <class T> uint64_t passes(T a, T b, uint64_t test) {
  const uint64_t outcome = a < b ? less : a == b ? equal : a > b ? greater : unordered;
  return test & outcome ? ~uint64_t(0) : 0;
}

uint64_t takeTest(Statement& s, Type type) {
  constexpr uint64_t tests[] = {equal, less | greater, less, less | equal, greater, greater | equal};
  if (type.kind == 'b') return tests[s.choice({"eq", "ne"})];
  if (type.kind == 'u') {
    if (const int test = s.oneOf({"lo", "ls", "hi", "hs"}); test >= 0) return tests[2 + test];
  }
  if (type.kind == 'f') {
    if (const int test = s.oneOf({"equ", "neu", "ltu", "leu", "gtu", "geu"}); test >= 0) return tests[test] | unordered;
    if (s.has("nan")) return unordered;
    if (s.has("num")) return less | equal | greater;
  }
  return tests[s.choice({"eq", "ne", "lt", "le", "gt", "ge"})];
}

}  // namespace

bool decodeCompare(Statement& s) {
  if (s.opcode != "setp" && s.opcode != "set") return false;
  const Operand result = s.result(0, s.opcode == "set" ? s.type("u32 s32") : predicate);
  const Type type = s.type("b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  const auto compareAs = []<class T>(T) { return lanewise([](T a, T b, uint64_t test) { return passes(a, b, test); }); };
  const Execute compare = type.kind == 'f' ? forFloat(type, compareAs) : forInteger(type, compareAs);
  const std::vector<Operand> sources = {s.source(1, type), s.source(2, type), s.constant(takeTest(s, type))};
  if (const int join = s.oneOf({"and", "or", "xor"}); join >= 0) {
    const Execute joins[] = {lanewise([](bool a, bool b) { return -(a & b); }), lanewise([](bool a, bool b) { return -(a | b); }),
                             lanewise([](bool a, bool b) { return -(a ^ b); })};
    s.emit(joins[join], {result}, {s.intermediate(compare, sources), s.source(3, predicate)});
  } else {
    s.emit(compare, {result}, sources);
  }
  return true;
}
