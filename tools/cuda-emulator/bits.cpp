// Logic, shifts and bit fields.
#include "lanewise.h"

namespace {

uint64_t lowBits(unsigned count) { return count >= 64 ? ~uint64_t(0) : ~(~uint64_t(0) << count); }

// A shift by more than the width is one by the width.
template <class T> uint64_t shiftRight(T a, uint32_t count) {
  if constexpr (std::is_signed_v<T>) return int64_t(a) >> std::min(count, 63u);
  else return count < 64 ? uint64_t(a) >> count : 0;
}

// A signed field is extended by its top bit, or by the value's if it reaches past that.
template <class T> uint64_t extractField(T a, uint8_t position, uint8_t length) {
  const uint64_t field = shiftRight(a, position) & lowBits(length);
  const bool negative = std::is_signed_v<T> && length > 0 && shiftRight(a, position + length - 1) & 1;
  return negative ? field | ~lowBits(length) : field;
}

uint64_t insertField(uint64_t field, uint64_t base, uint8_t position, uint8_t length) {
  if (position >= 64) return base;
  const uint64_t mask = lowBits(length) << position;
  return (base & ~mask) | (field << position & mask);
}

uint32_t permuteBytes(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
    const int8_t byte = (uint64_t(high) << 32 | low) >> 8 * (selectors & 7);
    result |= uint32_t(uint8_t(selectors & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return result;
}

uint64_t lookUp(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 8; i++) result |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

uint64_t reverse(uint64_t a, unsigned width) {
  uint64_t result = 0;
  for (unsigned i = 0; i < width; i++) result = result << 1 | (a >> i & 1);
  return result;
}

// findTopBit looks for the highest bit that is not a copy of the sign.
template <class T> uint32_t findTopBit(T a, bool asShift) {
  const std::make_unsigned_t<T> bits = a < 0 ? ~a : a;
  return bits == 0 ? ~0u : asShift ? std::countl_zero(bits) : std::bit_width(bits) - 1;
}

void funnelShift(Statement& s) {
  const bool right = s.choice({"l", "r"}), clamps = s.choice({"wrap", "clamp"});
  const Execute shift = lanewise([](uint32_t low, uint32_t high, uint32_t count, bool right, bool clamps) {
    const uint64_t both = uint64_t(high) << 32 | low;
    count = clamps ? std::min(count, 32u) : count % 32;
    return both >> (right ? count : 32 - count);
  });
  s.compute(shift, s.type("b32"), {b32, b32, u32}, {right, clamps});
}

bool decodeLogic(Statement& s) {
  const Execute execute = s.opcode == "and"   ? lanewise([](uint64_t a, uint64_t b) { return a & b; })
                          : s.opcode == "or"  ? lanewise([](uint64_t a, uint64_t b) { return a | b; })
                          : s.opcode == "xor" ? lanewise([](uint64_t a, uint64_t b) { return a ^ b; })
                          : s.opcode == "not" ? lanewise([](uint64_t a) { return ~a; })
                                              : nullptr;
  if (!execute) return false;
  const Type type = s.type("pred b16 b32 b64");
  if (s.opcode == "not") s.compute(execute, type, {type});
  else s.compute(execute, type, {type, type});
  return true;
}

}  // namespace

bool decodeBits(Statement& s) {
  if (s.opcode == "shl") {
    const Type type = s.type("b16 b32 b64");
    s.compute(lanewise([](uint64_t a, uint32_t count) { return count < 64 ? a << count : 0; }), type, {type, u32});
  } else if (s.opcode == "shr") {
    const Type type = s.type("b16 b32 b64 u16 u32 u64 s16 s32 s64");
    s.compute(LANEWISE(forInteger, type, (T a, uint32_t count) { return shiftRight(a, count); }), type, {type, u32});
  } else if (s.opcode == "shf") {
    funnelShift(s);
  } else if (s.opcode == "bfe") {
    const Type type = s.type("u32 u64 s32 s64");
    s.compute(LANEWISE(forWord, type, (T a, uint8_t position, uint8_t length) { return extractField(a, position, length); }), type, {type, u32, u32});
  } else if (s.opcode == "bfi") {
    const Type type = s.type("b32 b64");
    s.compute(lanewise([](uint64_t a, uint64_t b, uint8_t position, uint8_t length) { return insertField(a, b, position, length); }), type, {type, type, u32, u32});
  } else if (s.opcode == "prmt") {
    s.compute(lanewise([](uint32_t a, uint32_t b, uint32_t c) { return permuteBytes(a, b, c); }), s.type("b32"), {b32, b32, b32});
  } else if (s.opcode == "lop3") {
    if (s.argument(4).kind != Argument::integer) s.fail("the table is not a constant");
    s.compute(lanewise([](uint64_t a, uint64_t b, uint64_t c, uint64_t table) { return lookUp(a, b, c, table); }), s.type("b32"), {b32, b32, b32, b32});
  } else if (s.opcode == "popc") {
    const Type type = s.type("b32 b64");
    s.compute(LANEWISE(forWord, type, (T a) { return std::popcount(std::make_unsigned_t<T>(a)); }), u32, {type});
  } else if (s.opcode == "clz") {
    const Type type = s.type("b32 b64");
    s.compute(LANEWISE(forWord, type, (T a) { return std::countl_zero(std::make_unsigned_t<T>(a)); }), u32, {type});
  } else if (s.opcode == "brev") {
    const Type type = s.type("b32 b64");
    s.compute(lanewise([](uint64_t a, unsigned width) { return reverse(a, width); }), type, {type}, {type.bits});
  } else if (s.opcode == "bfind") {
    const Type type = s.type("u32 u64 s32 s64");
    s.compute(LANEWISE(forWord, type, (T a, bool asShift) { return findTopBit(a, asShift); }), u32, {type}, {s.has("shiftamt")});
  } else {
    return decodeLogic(s);
  }
  return true;
}
