// Integer arithmetic.
#include "lanewise.h"

namespace {

constexpr std::string_view integers = "u16 u32 u64 s16 s32 s64";

template <class T> uint64_t highProduct(T a, T b) {
  if constexpr (sizeof(T) < 8) return uint64_t(a) * uint64_t(b) >> widthOf<T>;
  else return (unsigned __int128)a * (unsigned __int128)b >> 64;
}

// A GPU gives an unspecified value for a division by zero, and goes on.
constexpr uint64_t unspecified = 0x0101010101010101u * junk;

template <class T> uint64_t quotient(T a, T b) {
  if (b == 0) return unspecified;
  return std::is_signed_v<T> && b == T(-1) ? -uint64_t(a) : uint64_t(a / b);
}

template <class T> uint64_t remainder(T a, T b) {
  if (b == 0) return unspecified;
  return std::is_signed_v<T> && b == T(-1) ? 0 : uint64_t(a % b);
}

// The third source is the carry that comes in, and the second result the one that goes out.
// A subtraction adds the complement, so it carries unless it borrows. The ISA's text has the flag
// the other way round, but nvcc's 128-bit division reads it with addc and relies on this.
template <class T, bool subtracts> void addWithCarry(Warp& warp, const Instruction& in, Lanes active) {
  for (unsigned lane : each{active}) {
    const unsigned __int128 a = T(warp.source(in, 0)[lane]), b = T(warp.source(in, 1)[lane]);
    const unsigned __int128 total = a + T(subtracts ? ~b : b) + (warp.source(in, 2)[lane] & 1);
    warp.result(in, 0)[lane] = total;
    warp.result(in, 1)[lane] = total >> widthOf<T>;
  }
}

// emitSum ends add, sub and mad, and their forms with a carry.
void emitSum(Statement& s, Type type, Operand a, Operand b) {
  const bool subtracts = s.opcode.starts_with("sub"), carriesIn = s.opcode.ends_with('c'), carriesOut = s.has("cc");
  const Operand result = s.result(0, type);
  if (!carriesIn && !carriesOut) {
    s.emit(subtracts ? lanewise([](uint64_t a, uint64_t b) { return a - b; }) : lanewise([](uint64_t a, uint64_t b) { return a + b; }), {result}, {a, b});
    return;
  }
  if (type.bits < 32) s.fail("a carry needs 32 or 64 bits");
  const Execute execute = type.bits == 32 ? (subtracts ? addWithCarry<uint32_t, true> : addWithCarry<uint32_t, false>)
                                          : (subtracts ? addWithCarry<uint64_t, true> : addWithCarry<uint64_t, false>);
  s.emit(execute, {result, carriesOut ? s.builder.carry : s.builder.temporary()}, {a, b, carriesIn ? s.builder.carry : s.constant(subtracts)});
}

void multiply(Statement& s) {
  enum { low, high, wide };
  const int part = s.choice({"lo", "hi", "wide"});
  const Type type = s.type(part == wide ? "u16 u32 s16 s32" : integers), product{type.kind, part == wide ? 2 * type.bits : type.bits};
  const Execute execute = part == low    ? lanewise([](uint64_t a, uint64_t b) { return a * b; })
                          : part == high ? LANEWISE(forInteger, type, (T a, T b) { return highProduct(a, b); })
                                         : LANEWISE(forInteger, type, (T a, T b) { return uint64_t(a) * uint64_t(b); });
  if (s.opcode == "mul") s.compute(execute, product, {type, type});
  else emitSum(s, product, s.intermediate(execute, {s.source(1, type), s.source(2, type)}), s.source(3, product));
}

}  // namespace

bool decodeInteger(Statement& s) {
  if (s.opcode == "add" || s.opcode == "addc" || s.opcode == "sub" || s.opcode == "subc") {
    const Type type = s.type(integers);
    emitSum(s, type, s.source(1, type), s.source(2, type));
  } else if (s.opcode == "mul" || s.opcode == "mad" || s.opcode == "madc") {
    multiply(s);
  } else if (s.opcode == "div" || s.opcode == "rem" || s.opcode == "min" || s.opcode == "max") {
    const Type type = s.type(integers);
    const Execute execute = s.opcode == "div"   ? LANEWISE(forInteger, type, (T a, T b) { return quotient(a, b); })
                            : s.opcode == "rem" ? LANEWISE(forInteger, type, (T a, T b) { return remainder(a, b); })
                            : s.opcode == "min" ? LANEWISE(forInteger, type, (T a, T b) { return a < b ? a : b; })
                                                : LANEWISE(forInteger, type, (T a, T b) { return a > b ? a : b; });
    s.compute(execute, type, {type, type});
  } else if (s.opcode == "neg") {
    const Type type = s.type("s16 s32 s64");
    s.compute(lanewise([](uint64_t a) { return -a; }), type, {type});
  } else if (s.opcode == "abs") {
    const Type type = s.type("s16 s32 s64");
    s.compute(LANEWISE(forInteger, type, (T a) { return a < 0 ? -uint64_t(a) : uint64_t(a); }), type, {type});
  } else {
    return false;
  }
  return true;
}
