// cvt.
#include <algorithm>
#include <cmath>
#include <limits>

#include "lanewise.h"

namespace {

enum Rounding { nearest, towardZero, down, up };

template <class T> T roundToInteger(T a, unsigned rounding) {
  return rounding == towardZero ? std::trunc(a) : rounding == nearest ? std::nearbyint(a) : rounding == down ? std::floor(a) : std::ceil(a);
}

// A long double holds every 64-bit integer and every double.
template <class To> To roundToFloat(long double exact, unsigned rounding) {
  constexpr To infinity = std::numeric_limits<To>::infinity();
  const To near = exact;
  if (rounding == towardZero) rounding = exact < 0 ? up : down;
  if (rounding == down && near > exact) return std::nextafter(near, -infinity);
  if (rounding == up && near < exact) return std::nextafter(near, infinity);
  return near;
}

// A float that is out of range saturates. A NaN gives zero, or only the top bit if either type has 64 bits.
template <class To, class From> To floatToInteger(From whole) {
  using Limits = std::numeric_limits<To>;
  if (whole != whole) return sizeof(From) == 8 || sizeof(To) == 8 ? To(uint64_t(1) << (widthOf<To> - 1)) : 0;
  return whole <= From(Limits::min()) ? Limits::min() : whole >= From(Limits::max()) ? Limits::max() : To(whole);
}

template <class From> Execute fromInteger(Type to) {
  return forIntegerOrByte(to, []<class To>(To) { return lanewise([](From a) { return To(a); }); });
}

template <class From> Execute fromFloat(Type to) {
  return forIntegerOrByte(to, []<class To>(To) { return lanewise([](From a) { return floatToInteger<To>(a); }); });
}

template <class From> Execute toFloat(Type to, unsigned rounding) {
  if (rounding == nearest) return forFloat(to, []<class To>(To) { return lanewise([](From a) { return To(a); }); });
  return forFloat(to, []<class To>(To) { return lanewise([](From a, unsigned rounding) { return roundToFloat<To>(a, rounding); }); });
}

Operand saturate(Statement& s, Operand value, Type from, Type to) {
  const uint64_t most = ~uint64_t(0) >> (64 - to.bits + (to.kind == 's')), least = to.kind == 's' ? ~most : 0;
  const Execute clamp = LANEWISE(forIntegerOrByte, from, (T a, int64_t least, uint64_t most) { return uint64_t(std::clamp<__int128>(a, least, most)); });
  return s.intermediate(clamp, {value, s.constant(least), s.constant(most)});
}

}  // namespace

bool decodeConvert(Statement& s) {
  if (s.opcode != "cvt") return false;
  constexpr std::string_view types = "u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
  const Type to = s.type(types), from = s.type(types);
  const Operand result = s.result(0, to, Fit::orWider), source = s.source(1, from, Fit::orWider);

  if (from.kind != 'f' && to.kind != 'f') {
    const Operand value = s.has("sat") ? saturate(s, source, from, to) : source;
    s.emit(forIntegerOrByte(from, [&]<class From>(From) { return fromInteger<From>(to); }), {result}, {value});
  } else if (from.kind == 'f' && (to.kind != 'f' || to.bits == from.bits)) {
    const std::vector<Operand> sources = {source, s.constant(s.choice({"rni", "rzi", "rmi", "rpi"}))};
    const Execute round = LANEWISE(forFloat, from, (T a, unsigned rounding) { return canonical(roundToInteger(a, rounding)); });
    if (to.kind == 'f') return s.emit(round, {result}, sources), true;
    s.has("sat");
    s.emit(forFloat(from, [&]<class From>(From) { return fromFloat<From>(to); }), {result}, {s.intermediate(round, sources)});
  } else {
    const bool widens = from.kind == 'f' && to.bits > from.bits;
    const unsigned rounding = widens ? nearest : s.choice({"rn", "rz", "rm", "rp"});
    const auto convertFrom = [&]<class From>(From) { return toFloat<From>(to, rounding); };
    s.emit(from.kind == 'f' ? forFloat(from, convertFrom) : forIntegerOrByte(from, convertFrom), {result}, {source, s.constant(rounding)});
  }
  return true;
}
