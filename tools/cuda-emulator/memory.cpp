// Loads, stores, atomics and fences. Every access is checked for its bounds and alignment.
#include <cinttypes>
#include <cmath>
#include <cstring>

#include "lanewise.h"

namespace {

std::string hex(uint64_t value) {
  char text[20];
  std::snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

// An Access finds the memory that each lane of one instruction names.
class Access {
 public:
  Access(Warp& warp, const Instruction& in, size_t size, bool writes)
      : warp(warp), in(in), bases(warp.source(in, 0)), observer(warp.grid->observer), size(size), writes(writes) {}

  char* of(unsigned lane) {
    const uint64_t address = (bases[lane] + in.offset) & in.addressMask;
    if (address & (size - 1) || !region.holds(address, size)) [[unlikely]] region = find(lane, address);
    if (observer) [[unlikely]] observer->access(warp, lane, in, region.at(address), size, writes);
    return region.at(address);
  }

 private:
  [[gnu::noinline]] Region find(unsigned lane, uint64_t address) const {
    if (address & (size - 1)) fail(lane, "misaligned", "at " + hex(address));
    if (in.space == Space::shared) return findShared(lane, address);
    if (in.space == Space::global || (address - sharedWindow) >> 32) return findGlobal(lane, address);
    Region array = findShared(lane, address - sharedWindow);
    array.start += sharedWindow;
    return array;
  }

  Region findShared(unsigned lane, uint64_t address) const {
    const std::vector<Region>& arrays = warp.block->shared;
    const uint64_t nearest = (address + sharedSpacing / 2) / sharedSpacing - 1;
    if (nearest >= arrays.size()) fail(lane, "out-of-bounds shared", "at " + hex(address) + ", which is in no array");
    if (!arrays[nearest].holds(address, size)) {
      fail(lane, "out-of-bounds shared", within(arrays[nearest], address, warp.grid->launch.kernel->shared[nearest].name));
    }
    return arrays[nearest];
  }

  Region findGlobal(unsigned lane, uint64_t address) const {
    const Region allocation = allocationOf(address);
    if (allocation.size == 0) {
      for (const Region& near : warp.grid->touched) {
        constexpr size_t reach = 1 << 20;
        if (address - near.start + reach < near.size + 2 * reach) fail(lane, "out-of-bounds global", within(near, address, "an allocation"));
      }
      fail(lane, "out-of-bounds global", "at " + hex(address) + ", which is in no allocation of this device");
    }
    // Bitmaps are read in aligned words, and another library's may end inside its last word.
    const bool mayBeBitmap = size == 4 && !writes;
    if (!allocation.holds(address, size) && !mayBeBitmap) fail(lane, "out-of-bounds global", within(allocation, address, "an allocation"));
    return allocation;
  }

  Region allocationOf(uint64_t address) const {
    for (const Region& allocation : warp.grid->touched) {
      if (allocation.holds(address, 1)) return allocation;
    }
    const Region found = warp.grid->findRegion(address);
    if (found.size > 0) warp.grid->touched.push_back(found);
    return found;
  }

  static std::string within(const Region& region, uint64_t address, const std::string& name) {
    return "at offset " + std::to_string(int64_t(address - region.start)) + " of " + name + ", which has " + std::to_string(region.size);
  }

  [[noreturn]] void fail(unsigned lane, const std::string& fault, const std::string& where) const {
    warp.fail(in, lane, fault + (writes ? " write of " : " read of ") + std::to_string(size) + " bytes " + where);
  }

  Warp& warp;
  const Instruction& in;
  const Row& bases;
  Observer* const observer;
  const size_t size;
  const bool writes;
  Region region;  // the last lane's, which is most often the next one's
};

// Lanes that write one address do so in no fixed order.
template <class Visit> void inAnyOrder(Warp& warp, Lanes active, Visit visit) {
  const unsigned choice = warp.grid->random.next(), stride = choice >> 5 | 1;
  for (unsigned turn = 0; turn < warpSize; turn++) {
    if (const unsigned lane = (choice + turn * stride) % warpSize; active >> lane & 1) visit(lane);
  }
}

template <class T> T read(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T> void write(char* bytes, T value) { std::memcpy(bytes, &value, sizeof value); }

template <class T, unsigned count> void load(Warp& warp, const Instruction& in, Lanes active) {
  Access access(warp, in, count * sizeof(T), false);
  Row* results[count];
  for (unsigned i = 0; i < count; i++) results[i] = &warp.result(in, i);
  for (unsigned lane : each{active}) {
    const char* bytes = access.of(lane);
    for (unsigned i = 0; i < count; i++) (*results[i])[lane] = read<T>(bytes + i * sizeof(T));
  }
}

template <class T, unsigned count> void store(Warp& warp, const Instruction& in, Lanes active) {
  Access access(warp, in, count * sizeof(T), true);
  const Row* values[count];
  for (unsigned i = 0; i < count; i++) values[i] = &warp.source(in, 1 + i);
  inAnyOrder(warp, active, [&](unsigned lane) {
    char* bytes = access.of(lane);
    for (unsigned i = 0; i < count; i++) write<T>(bytes + i * sizeof(T), (*values[i])[lane]);
  });
}

template <class T> void loadParameter(Warp& warp, const Instruction& in, Lanes active) {
  const uint64_t value = read<T>(&warp.grid->launch.arguments[in.offset]);
  Row& result = warp.result(in, 0);
  if (active == allLanes) return result.fill(value);
  for (unsigned lane : each{active}) result[lane] = value;
}

// atomic makes the instruction that replaces a T by change(old, first operand, second operand).
template <class T, class Change> Execute atomic(Change) {
  return [](Warp& warp, const Instruction& in, Lanes active) {
    Access access(warp, in, sizeof(T), true);
    inAnyOrder(warp, active, [&](unsigned lane) {
      char* bytes = access.of(lane);
      const T old = read<T>(bytes);
      write<T>(bytes, Change()(old, fromBits<T>(warp.source(in, 1)[lane]), fromBits<T>(warp.source(in, 2)[lane])));
      warp.result(in, 0)[lane] = toBits(old);
    });
  };
}

// An atomic sum of float32 may treat subnormal numbers as zeros.
float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0f, value) : canonical(value); }
double flushed(double value) { return value; }

// Memory here is sequentially consistent, so a fence matters only to the observer.
void fence(Warp& warp, const Instruction&, Lanes active) {
  if (warp.grid->observer) warp.grid->observer->fence(warp, active);
}

enum Order { weak = -1, isVolatile, relaxed, acquire, release, acquireAndRelease };

// emitAccess completes an instruction whose first source is to be the address. Around one that
// other threads may watch, those get a chance to run.
void emitAccess(Statement& s, Execute execute, const Argument& address, const std::vector<Operand>& results, std::vector<Operand> sources, Order order) {
  if (address.kind != Argument::address) s.fail(std::string(address.text) + " is not an address");
  const Space space = Space(1 + s.oneOf({"global", "shared"}));
  const Argument& base = address.parts[0];
  const bool isShort = space == Space::shared && base.type.bits == 32;
  if (base.kind == Argument::sharedArray && space != Space::global) {
    sources.insert(sources.begin(), s.constant(base.value + (space == Space::generic ? sharedWindow : 0)));
  } else {
    sources.insert(sources.begin(), s.source(base, isShort ? u32 : u64));
  }
  if (int64_t(address.value) != int32_t(address.value)) s.fail("the offset has more than 32 bits");

  if (order == release || order == acquireAndRelease) s.emit(fence, {}, {});
  if (order != weak) s.emit(nullptr, {}, {}, Flow::pause);
  Instruction& in = s.emit(execute, results, sources);
  in.space = space, in.atomic = order != weak, in.offset = address.value, in.addressMask = isShort ? ~uint32_t(0) : ~uint64_t(0);
  if (order != weak) s.emit(nullptr, {}, {}, Flow::pause);
  if (order == acquire || order == acquireAndRelease) s.emit(fence, {}, {});
}

constexpr std::string_view storableTypes = "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";

void decodeParameterLoad(Statement& s) {
  const Type type = s.type(storableTypes);
  const Argument& address = s.argument(1);
  if (address.kind != Argument::address || address.parts[0].kind != Argument::parameter) s.fail("that is no parameter of this kernel");
  const Parameter parameter = s.builder.kernel.parameters[address.parts[0].value];
  const size_t size = type.bits / 8;
  if (!Region{0, parameter.bytes}.holds(address.value, size) || address.value % size) s.fail("the load does not fit its parameter");
  const Execute execute = forIntegerOrByte(type, []<class T>(T) { return loadParameter<T>; });
  s.emit(execute, {s.result(0, type, Fit::orWider)}, {}).offset = parameter.offset + address.value;
}

void decodeLoadOrStore(Statement& s, bool stores) {
  const Order order = Order(s.oneOf({"volatile", "relaxed", "acquire", "release"}));
  if (order == (stores ? acquire : release)) s.fail("only loads acquire, and only stores release");
  if (order > isVolatile) s.choice({"cta", "gpu", "sys"});
  if (order == weak) {  // hints for the caches
    s.has("weak");
    if (stores) s.oneOf({"wb", "cg", "cs", "wt"});
    else s.has("nc"), s.oneOf({"ca", "cg", "cs", "lu", "cv"}), s.oneOf({"L2::64B", "L2::128B"});
    s.oneOf({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  }
  const unsigned count = s.has("v2") ? 2 : s.has("v4") ? 4 : 1;
  const Type type = s.type(storableTypes);
  if (count * type.bits > 128) s.fail("a vector has at most 128 bits");

  const Argument& data = s.argument(stores);
  const std::vector<Argument> elements = data.kind == Argument::vector ? data.parts : std::vector{data};
  if (elements.size() != count) s.fail("the vector has the wrong length");
  std::vector<Operand> results, sources;
  for (const Argument& element : elements) {
    if (stores) sources.push_back(s.source(element, type, Fit::orWider));
    else results.push_back(s.result(element, type, Fit::orWider));
  }
  const Execute execute = forIntegerOrByte(type, [&]<class T>(T) -> Execute {
    using Bits = std::make_unsigned_t<T>;
    if (stores) return count == 1 ? store<Bits, 1> : count == 2 ? store<Bits, 2> : store<Bits, 4>;
    return count == 1 ? load<T, 1> : count == 2 ? load<T, 2> : load<T, 4>;
  });
  emitAccess(s, execute, s.argument(!stores), results, sources, order);
}

void decodeAtomic(Statement& s, bool returns) {
  const int named = returns ? s.oneOf({"relaxed", "acquire", "release", "acq_rel"}) : 2 * s.oneOf({"relaxed", "release"});
  const Order order = Order(relaxed + std::max(named, 0));
  s.oneOf({"cta", "gpu", "sys"});

  Type type;
  Execute execute;
  bool compares = false;
#define ATOMIC(types, change) \
  type = s.type(types), execute = forWord(type, []<class T>(T) { return atomic<T>([](T old, T a, [[maybe_unused]] T b) -> T { return change; }); })
  if (s.peekType().kind == 'f' && s.has("add")) {
    type = s.type("f32 f64"), execute = forFloat(type, []<class T>(T) { return atomic<T>([](T old, T a, T) { return flushed(flushed(old) + flushed(a)); }); });
  } else if (s.has("add")) ATOMIC("u32 s32 u64", uint64_t(old) + uint64_t(a));
  else if (s.has("min")) ATOMIC("u32 s32 u64 s64", std::min(old, a));
  else if (s.has("max")) ATOMIC("u32 s32 u64 s64", std::max(old, a));
  else if (s.has("and")) ATOMIC("b32 b64", old & a);
  else if (s.has("or")) ATOMIC("b32 b64", old | a);
  else if (s.has("xor")) ATOMIC("b32 b64", old ^ a);
  else if (s.has("inc")) ATOMIC("u32", old >= a ? 0 : old + 1);
  else if (s.has("dec")) ATOMIC("u32", old == 0 || old > a ? a : old - 1);
  else if (returns && s.has("exch")) ATOMIC("b32 b64", (void(old), a));
  else if (returns && (compares = s.has("cas"))) ATOMIC("b32 b64", old == a ? b : old);
  else s.fail("unknown operation");
#undef ATOMIC

  const size_t address = returns ? 1 : 0;
  const std::vector<Operand> sources = {s.source(address + 1, type), compares ? s.source(address + 2, type) : s.constant(0)};
  emitAccess(s, execute, s.argument(address), {returns ? s.result(0, type) : s.builder.temporary()}, sources, order);
}

}  // namespace

bool decodeMemory(Statement& s) {
  if (s.opcode == "ld" && s.has("param")) {
    decodeParameterLoad(s);
  } else if (s.opcode == "ld" || s.opcode == "st") {
    decodeLoadOrStore(s, s.opcode == "st");
  } else if (s.opcode == "atom" || s.opcode == "red") {
    decodeAtomic(s, s.opcode == "atom");
  } else if (s.opcode == "membar") {
    s.choice({"cta", "gl", "sys"});
    s.emit(fence, {}, {});
  } else if (s.opcode == "fence") {
    s.oneOf({"sc", "acq_rel"}), s.choice({"cta", "gpu", "sys"});
    s.emit(fence, {}, {});
  } else {
    return false;
  }
  return true;
}
