// Floating-point arithmetic.
#include <pmmintrin.h>

#include <cmath>

#include "lanewise.h"

namespace {

// min and max pass over a NaN, and put -0 below +0.
template <class T> T extreme(T a, T b, bool greatest) {
  if (a != a || b != b) return canonical(a != a ? b : a);
  const bool aIsLess = a < b || (a == b && std::signbit(a));
  return aIsLess != greatest ? a : b;
}

// The source has the rounding and flushing bits for the CPU's control register.
void setMode(Warp& warp, const Instruction& in, Lanes) { _mm_setcsr(_MM_MASK_MASK | warp.source(in, 0)[0]); }

// rounded emits an operation in the mode that the statement asks for. An approximate one is
// rounded to nearest, which is within the error that it may have.
void rounded(Statement& s, Execute execute, Type type, std::initializer_list<Type> sources) {
  constexpr unsigned roundings[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN, _MM_ROUND_UP};
  const bool approximate = (s.opcode == "rcp" || (type.bits == 32 && (s.opcode == "div" || s.opcode == "sqrt"))) && s.has("approx");
  const bool hasDefault = s.opcode == "add" || s.opcode == "sub" || s.opcode == "mul";
  const auto names = std::initializer_list<std::string_view>{"rn", "rz", "rm", "rp"};
  unsigned mode = roundings[approximate ? 0 : hasDefault ? std::max(s.oneOf(names), 0) : s.choice(names)];
  if ((type.bits == 32 || approximate) && s.has("ftz")) mode |= _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  if (mode) s.emit(setMode, {}, {s.constant(mode)});
  s.compute(execute, type, sources);
  if (mode) s.emit(setMode, {}, {s.constant(0)});
}

}  // namespace

bool decodeFloat(Statement& s) {
  const Type type = s.type("f32 f64");
  if (s.opcode == "add") {
    rounded(s, LANEWISE(forFloat, type, (T a, T b) { return canonical(a + b); }), type, {type, type});
  } else if (s.opcode == "sub") {
    rounded(s, LANEWISE(forFloat, type, (T a, T b) { return canonical(a - b); }), type, {type, type});
  } else if (s.opcode == "mul") {
    rounded(s, LANEWISE(forFloat, type, (T a, T b) { return canonical(a * b); }), type, {type, type});
  } else if (s.opcode == "div") {
    rounded(s, LANEWISE(forFloat, type, (T a, T b) { return canonical(a / b); }), type, {type, type});
  } else if (s.opcode == "fma" || s.opcode == "mad") {
    rounded(s, LANEWISE(forFloat, type, (T a, T b, T c) { return canonical(std::fma(a, b, c)); }), type, {type, type, type});
  } else if (s.opcode == "rcp") {
    rounded(s, LANEWISE(forFloat, type, (T a) { return canonical(1 / a); }), type, {type});
  } else if (s.opcode == "sqrt") {
    rounded(s, LANEWISE(forFloat, type, (T a) { return canonical(std::sqrt(a)); }), type, {type});
  } else if (s.opcode == "min" || s.opcode == "max") {
    s.compute(LANEWISE(forFloat, type, (T a, T b, bool greatest) { return extreme(a, b, greatest); }), type, {type, type}, {s.opcode == "max"});
  } else if (s.opcode == "neg") {
    s.compute(LANEWISE(forFloat, type, (T a) { return canonical(-a); }), type, {type});
  } else if (s.opcode == "abs") {
    s.compute(LANEWISE(forFloat, type, (T a) { return canonical(std::fabs(a)); }), type, {type});
  } else if (s.opcode == "copysign") {
    s.compute(LANEWISE(forFloat, type, (T sign, T magnitude) { return std::copysign(magnitude, sign); }), type, {type, type});
  } else {
    return false;
  }
  return true;
}
