// Runs the recorded launches on standard input again, and tells ThreadSanitizer of each access
// as one by its GPU thread. It is a program of its own because a Go program cannot load that.
//
// Nothing is instrumented, and the interpreter's own accesses are ignored. Each launch and each
// block gets newly allocated memory, of which the sanitizer remembers nothing.
#include <sanitizer/tsan_interface.h>

#include <bit>
#include <memory>
#include <set>

#include "recording.h"

// The entry points that instrumented code calls.
extern "C" {
void __tsan_read1(void*), __tsan_read2(void*), __tsan_read4(void*), __tsan_read8(void*), __tsan_read16(void*);
void __tsan_write1(void*), __tsan_write2(void*), __tsan_write4(void*), __tsan_write8(void*), __tsan_write16(void*);
uint8_t __tsan_atomic8_load(const volatile void*, int order);
uint16_t __tsan_atomic16_load(const volatile void*, int order);
uint32_t __tsan_atomic32_load(const volatile void*, int order);
uint64_t __tsan_atomic64_load(const volatile void*, int order);
uint8_t __tsan_atomic8_fetch_or(volatile void*, uint8_t, int order);
uint16_t __tsan_atomic16_fetch_or(volatile void*, uint16_t, int order);
uint32_t __tsan_atomic32_fetch_or(volatile void*, uint32_t, int order);
uint64_t __tsan_atomic64_fetch_or(volatile void*, uint64_t, int order);
void __tsan_func_entry(void* caller);
void __tsan_func_exit();
void __tsan_ignore_thread_begin();
void __tsan_ignore_thread_end();
}

namespace {

// The sanitizer asks __tsan_symbolize_external about a code address with this bit. Here the
// rest is the number of a launch, and a line of its PTX.
constexpr uintptr_t externalAddress = uintptr_t(1) << 60;
constexpr unsigned kernelShift = 24;
std::vector<std::string> kernelNames;  // of each launch

// touch and touchAtomically report an access, and change nothing.
void touch(char* bytes, size_t size, bool writes) {
  constexpr void (*readers[])(void*) = {__tsan_read1, __tsan_read2, __tsan_read4, __tsan_read8, __tsan_read16};
  constexpr void (*writers[])(void*) = {__tsan_write1, __tsan_write2, __tsan_write4, __tsan_write8, __tsan_write16};
  (writes ? writers : readers)[std::countr_zero(size)](bytes);
}

void touchAtomically(char* bytes, size_t size, bool writes) {
  constexpr int order = __ATOMIC_RELAXED;
  switch (size) {
    case 1: return void(writes ? __tsan_atomic8_fetch_or(bytes, 0, order) : __tsan_atomic8_load(bytes, order));
    case 2: return void(writes ? __tsan_atomic16_fetch_or(bytes, 0, order) : __tsan_atomic16_load(bytes, order));
    case 4: return void(writes ? __tsan_atomic32_fetch_or(bytes, 0, order) : __tsan_atomic32_load(bytes, order));
    case 8: return void(writes ? __tsan_atomic64_fetch_or(bytes, 0, order) : __tsan_atomic64_load(bytes, order));
    default: touchAtomically(bytes, 8, writes), touchAtomically(bytes + 8, 8, writes);
  }
}

// The sanitizer does not know fences. So a thread that has passed one releases with each later
// atomic write, and at a fence it acquires from each address that it has accessed atomically.
class RaceDetector : public Observer {
 public:
  void start(const Block& block) override {
    std::vector<Thread>& ofBlock = threads[block.number % distinctBlocks];
    while (ofBlock.size() < block.warps.size() * warpSize) {
      const std::string name = (block.number % distinctBlocks ? "odd blocks, thread " : "even blocks, thread ") + std::to_string(ofBlock.size());
      ofBlock.push_back({__tsan_create_fiber(0)});
      __tsan_set_fiber_name(ofBlock.back().fiber, name.c_str());
    }
  }

  void endLaunch() {
    for (std::vector<Thread>& ofBlock : threads) {
      for (Thread& thread : ofBlock) thread.fenced = false, thread.watched.clear();
    }
  }

  void access(const Warp& warp, unsigned lane, const Instruction& in, char* bytes, size_t size, bool writes) override {
    Thread& thread = threadOf(warp, lane);
    if (in.atomic && (thread.watched.empty() || thread.watched.back() != bytes)) thread.watched.push_back(bytes);
    as(thread, [&] {
      __tsan_func_entry(reinterpret_cast<void*>(externalAddress | (kernelNames.size() - 1) << kernelShift | in.line));
      if (in.atomic) touchAtomically(bytes, size, writes);
      else touch(bytes, size, writes);
      if (in.atomic && writes && thread.fenced) __tsan_release(bytes);
      __tsan_func_exit();
    });
  }

  void fence(const Warp& warp, Lanes lanes) override {
    for (unsigned lane : each{lanes}) {
      Thread& thread = threadOf(warp, lane);
      as(thread, [&] {
        for (char* bytes : thread.watched) __tsan_acquire(bytes);
      });
      thread.fenced = true, thread.watched.clear();
    }
  }

  void warpBarrier(const Warp& warp, Lanes lanes) override {
    std::vector<Thread*> members;
    for (unsigned lane : each{lanes}) members.push_back(&threadOf(warp, lane));
    order(members);
  }

  void blockBarrier(const Block& block) override {
    std::vector<Thread*> members;
    for (const Warp& warp : block.warps) {
      for (unsigned lane = 0; lane < warpSize; lane++) members.push_back(&threadOf(warp, lane));
    }
    order(members);
  }

 private:
  // A fiber takes much memory, so blocks whose numbers are equal modulo this count as the same threads.
  static constexpr unsigned distinctBlocks = 2;

  struct Thread {
    void* fiber;
    bool fenced = false;
    std::vector<char*> watched = {};
  };

  Thread& threadOf(const Warp& warp, unsigned lane) { return threads[warp.block->number % distinctBlocks][warp.firstThread + lane]; }

  template <class Act> void as(const Thread& thread, Act act) {
    __tsan_switch_to_fiber(thread.fiber, __tsan_switch_to_fiber_no_sync);
    act();
    __tsan_switch_to_fiber(interpreter, __tsan_switch_to_fiber_no_sync);
  }

  // order puts what each member has done before what any does next.
  void order(const std::vector<Thread*>& members) {
    const auto meeting = std::make_unique<uint64_t>();
    for (const Thread* member : members) as(*member, [&] { __tsan_release(meeting.get()); });
    for (const Thread* member : members) as(*member, [&] { __tsan_acquire(meeting.get()); });
  }

  void* const interpreter = __tsan_get_current_fiber();
  std::vector<Thread> threads[distinctBlocks];
};

Region regionOf(RecordedLaunch& recorded, uint64_t address) {
  const auto after = recorded.allocations.upper_bound(address);
  if (after == recorded.allocations.begin()) return {};
  auto& [start, contents] = *std::prev(after);
  return {start, contents.size(), contents.data()};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] bool __tsan_symbolize_external(uintptr_t address, char* function, size_t functionSize, char* file,
                                                                          size_t fileSize, int* line, int* column) {
  address &= ~externalAddress;
  std::snprintf(function, functionSize, "%s", kernelNames[address >> kernelShift].c_str());
  std::snprintf(file, fileSize, "PTX");
  *line = address % (1 << kernelShift), *column = 0;
  return true;
}

int main() {
  __tsan_ignore_thread_begin();
  RaceDetector detector;
  std::map<uint64_t, Kernels> modules;
  std::set<const Kernel*> replayed;
  for (RecordedLaunch recorded; recorded.read(stdin);) {
    if (!recorded.ptx.empty()) modules[recorded.module] = parseModule(recorded.ptx);
    recorded.launch.kernel = &modules.at(recorded.module).at(recorded.kernel);
    kernelNames.push_back(recorded.kernel);
    runGrid(recorded.launch, [&](uint64_t address) { return regionOf(recorded, address); }, &detector);
    detector.endLaunch();
    replayed.insert(recorded.launch.kernel);
  }
  if (replayed.empty()) misuse("the recording has no launch");
  std::printf("replayed %zu launches of %zu kernels\n", kernelNames.size(), replayed.size());
  __tsan_ignore_thread_end();
}
