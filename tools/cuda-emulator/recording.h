// Launches as the emulator saves them, for replay.cpp to run again. A recording is a
// sequence of RecordedLaunch; the first launch from each module carries that module's text.
#pragma once
#include "machine.h"

struct RecordedLaunch {
  uint64_t module;
  std::string ptx, kernel;
  Launch launch;
  std::map<uint64_t, std::string> allocations;  // those that it touches, by address, as they were before

  void write(std::FILE*) const;
  // read returns false at the end of the file.
  bool read(std::FILE*);
};
