// Runs the recorded launches on standard input again, under ThreadSanitizer, which a Go
// program cannot load. It skips kernels that are not linked in, and fails unless it ran all that are.
#include <sys/mman.h>

#include <set>

#include "recording.h"
#include "simt.h"

// g++ calls these before each volatile load, which on a GPU is a relaxed atomic one.
extern "C" {
uint32_t __tsan_atomic32_load(const volatile void*, int order);
uint64_t __tsan_atomic64_load(const volatile void*, int order);
void __tsan_volatile_read4(void* address) { __tsan_atomic32_load(address, __ATOMIC_RELAXED); }
void __tsan_volatile_read8(void* address) { __tsan_atomic64_load(address, __ATOMIC_RELAXED); }
}

namespace {

void restore(Region region) {
  if (mmap(region.pages, region.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != region.pages) {
    misuse("the recorded addresses are not free");
  }
  if (!std::fread(region.pages, region.bytes, 1, stdin)) misuse("the recording is cut short");
}

void replay(RecordedLaunch& recorded, const Binder& bind) {
  std::vector<void*> arguments;
  for (uint64_t& argument : recorded.arguments) arguments.push_back(&argument);
  simt::run(recorded.blocks, recorded.threads, recorded.backwards, bind(arguments.data()).body);
}

}  // namespace

int main() {
  std::set<std::string> replayed;
  int launches = 0;
  for (RecordedLaunch recorded; std::fread(&recorded, sizeof recorded, 1, stdin);) {
    const std::vector<Region> regions(recorded.regions, recorded.regions + recorded.regionCount);
    for (Region region : regions) restore(region);
    if (const auto found = kernelsByName().find(recorded.kernel); found != kernelsByName().end()) {
      replay(recorded, found->second);
      replayed.insert(found->first), launches++;
    }
    for (Region region : regions) munmap(region.pages, region.bytes);
  }
  for (const auto& [name, bind] : kernelsByName()) {
    if (!replayed.count(name)) misuse("the recording has no launch of " + name);
  }
  std::printf("replayed %d launches of %zu kernels\n", launches, replayed.size());
}
