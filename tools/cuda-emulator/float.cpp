// Floating-point arithmetic, rounded to nearest. The approximate and flushing forms are left
// out, since their results could not equal the CPU's.
#include <cmath>

#include "lanewise.h"

namespace {

// min and max pass over a NaN, and put -0 below +0.
template <class T> T extreme(T a, T b, bool greatest) {
  if (a != a || b != b) return canonical(a != a ? b : a);
  const bool aIsLess = a < b || (a == b && std::signbit(a));
  return aIsLess != greatest ? a : b;
}

}  // namespace

bool decodeFloat(Statement& s) {
  const Type type = s.type("f32 f64");
  if (s.opcode == "add" || s.opcode == "sub" || s.opcode == "mul") {
    s.has("rn");
    const Execute execute = s.opcode == "add"   ? LANEWISE(forFloat, type, (T a, T b) { return canonical(a + b); })
                            : s.opcode == "sub" ? LANEWISE(forFloat, type, (T a, T b) { return canonical(a - b); })
                                                : LANEWISE(forFloat, type, (T a, T b) { return canonical(a * b); });
    s.compute(execute, type, {type, type});
  } else if (s.opcode == "div") {
    s.choice({"rn"});
    s.compute(LANEWISE(forFloat, type, (T a, T b) { return canonical(a / b); }), type, {type, type});
  } else if (s.opcode == "fma" || s.opcode == "mad") {
    s.choice({"rn"});
    s.compute(LANEWISE(forFloat, type, (T a, T b, T c) { return canonical(std::fma(a, b, c)); }), type, {type, type, type});
  } else if (s.opcode == "rcp") {
    s.choice({"rn"});
    s.compute(LANEWISE(forFloat, type, (T a) { return canonical(1 / a); }), type, {type});
  } else if (s.opcode == "sqrt") {
    s.choice({"rn"});
    s.compute(LANEWISE(forFloat, type, (T a) { return canonical(std::sqrt(a)); }), type, {type});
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
