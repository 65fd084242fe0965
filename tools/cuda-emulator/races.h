// Tells ThreadSanitizer what orders a grid's threads: the start and end of a launch, and
// __syncthreads within a block. Warp operations order no memory, as in CUDA.
// Without WATCH_RACES all of this compiles to nothing.
#pragma once
#include "simt.h"
#include "emulator.h"

#ifdef WATCH_RACES
#include <sanitizer/tsan_interface.h>

#include <thread>

namespace races {

// Blocks whose numbers are equal modulo this count as the same threads.
constexpr unsigned distinctBlocks = 2;

// A barrier is two objects in turn, or a thread that has run on to the next would
// pass its later accesses to those that are still to leave this one.
inline char started, finished, barriers[distinctBlocks][2];
inline unsigned barriersPassed;
inline void* scheduler;

inline void enterThread() {
  static std::vector<void*> fibers[distinctBlocks];
  std::vector<void*>& ofBlock = fibers[blockIdx.x % distinctBlocks];
  while (ofBlock.size() <= threadIdx.x) ofBlock.push_back(__tsan_create_fiber(0));
  __tsan_switch_to_fiber(ofBlock[threadIdx.x], __tsan_switch_to_fiber_no_sync);
}
inline void leaveThread() { __tsan_switch_to_fiber(scheduler, __tsan_switch_to_fiber_no_sync); }

inline void startThread() { __tsan_acquire(&started); }
inline void finishThread() { __tsan_release(&finished); }
inline void finishGrid() { __tsan_acquire(&finished); }

inline void reachBarrier() { __tsan_release(&barriers[blockIdx.x % distinctBlocks][barriersPassed % 2]); }
inline void openBarrier() { barriersPassed++; }
inline void leaveBarrier() { __tsan_acquire(&barriers[blockIdx.x % distinctBlocks][(barriersPassed - 1) % 2]); }

// A new thread gives a block shared memory of its own, since that is thread_local here.
template <class Run> void asBlock(Run run) {
  std::thread([&] {
    scheduler = __tsan_get_current_fiber();
    __tsan_release(&started);
    run();
  }).join();
}

}  // namespace races

#else

namespace races {

constexpr unsigned distinctBlocks = 1;

inline void enterThread() {}
inline void leaveThread() {}
inline void startThread() {}
inline void finishThread() {}
inline void finishGrid() {}
inline void reachBarrier() {}
inline void openBarrier() {}
inline void leaveBarrier() {}
template <class Run> void asBlock(Run run) { run(); }

}  // namespace races

#endif
