// A launch as the emulator saves it, for replay.cpp to run again.
#pragma once
#include "emulator.h"

// A Region is whole pages of device memory.
struct Region {
  char* pages;
  size_t bytes;
};

// In a file, the contents of each region follow the RecordedLaunch, as they were before it ran.
struct RecordedLaunch {
  char kernel[64];
  unsigned blocks, threads, backwards, regionCount;
  uint64_t arguments[32];
  Region regions[128];
};

// Arguments and memory hold addresses, so a replay needs its memory where the recording had it.
// From here on is far from anything else in either process, and ThreadSanitizer allows it.
constexpr uintptr_t recordedMemoryStart = uintptr_t(64) << 30;
