#include "simt.h"

#include "races.h"
#include "emulator.h"

Dimension threadIdx, blockIdx, gridDim;

// switchStack saves the x86-64 callee-saved registers on this stack, stores its
// pointer in *from, and resumes the stack at to. ucontext is ten times slower.
extern "C" void switchStack(void** from, void* to);
asm(R"(
	.text
	.hidden switchStack
	.globl switchStack
switchStack:
	.irp r, rbx, rbp, r12, r13, r14, r15
	push %\r
	.endr
	mov %rsp, (%rdi)
	mov %rsi, %rsp
	.irp r, r15, r14, r13, r12, rbp, rbx
	pop %\r
	.endr
	pop %rax
	jmp *%rax
)");

namespace simt {
namespace {

enum class Waiting { nothing, warp, block, finished };

struct Fiber {
  void* stack;
  Waiting waiting;
  uint64_t offered;
};

// The odd size spreads the stacks' tops over the cache.
constexpr size_t stackBytes = (32 << 10) + 320, mostThreads = 1024, savedRegisters = 6;

Fiber fibers[mostThreads];
alignas(64) char stacks[races::distinctBlocks][mostThreads][stackBytes];
uint64_t exchanged[mostThreads];
void* scheduler;
const std::function<void()>* kernel;

void yield(Waiting reason) {
  Fiber& self = fibers[threadIdx.x];
  self.waiting = reason;
  races::leaveThread();
  switchStack(&self.stack, scheduler);
}

void start() {
  races::startThread();
  (*kernel)();
  races::finishThread();
  yield(Waiting::finished);
}

// runWarp runs a warp until all of it is at a block barrier or has finished.
void runWarp(unsigned first, bool backwards) {
  for (;;) {
    int exchanging = 0;
    for (unsigned turn = 0; turn < 32; turn++) {
      threadIdx.x = first + (backwards ? 31 - turn : turn);
      Fiber& fiber = fibers[threadIdx.x];
      if (fiber.waiting == Waiting::nothing) {
        races::enterThread();
        switchStack(&scheduler, fiber.stack);
      }
      exchanging += fiber.waiting == Waiting::warp;
    }
    if (exchanging == 0) return;
    if (exchanging != 32) misuse("only part of a warp reached a warp operation");
    for (unsigned thread = first; thread < first + 32; thread++) {
      exchanged[thread] = fibers[thread].offered;
      fibers[thread].waiting = Waiting::nothing;
    }
  }
}

void runBlock(unsigned threads, bool backwards) {
  for (unsigned thread = 0; thread < threads; thread++) {
    void** top = reinterpret_cast<void**>(stacks[blockIdx.x % races::distinctBlocks][thread] + stackBytes) - 2;  // aligned as after a call
    *top = reinterpret_cast<void*>(start);
    fibers[thread] = {top - savedRegisters, Waiting::nothing, 0};
  }
  for (;;) {
    for (unsigned turn = 0; turn < threads; turn += 32) runWarp(backwards ? threads - 32 - turn : turn, backwards);
    unsigned atBarrier = 0;
    for (unsigned thread = 0; thread < threads; thread++) {
      if (fibers[thread].waiting == Waiting::block) fibers[thread].waiting = Waiting::nothing, atBarrier++;
    }
    if (atBarrier == 0) return;
    if (atBarrier != threads) misuse("only part of a block reached __syncthreads");
    races::openBarrier();
  }
}

}  // namespace

void blockBarrier() {
  races::reachBarrier();
  yield(Waiting::block);
  races::leaveBarrier();
}

const uint64_t* warpExchange(unsigned mask, uint64_t value) {
  if (mask != ~0u) misuse("only whole-warp operations are modelled");
  fibers[threadIdx.x].offered = value;
  yield(Waiting::warp);
  return exchanged + threadIdx.x / 32 * 32;
}

void run(unsigned blocks, unsigned threads, bool backwards, const std::function<void()>& body) {
  kernel = &body;
  gridDim.x = blocks;
  for (unsigned turn = 0; turn < blocks; turn++) {
    blockIdx.x = backwards ? blocks - 1 - turn : turn;
    races::asBlock([=] { runBlock(threads, backwards); });
  }
  races::finishGrid();
}

}  // namespace simt
