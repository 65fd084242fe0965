#include "recording.h"

namespace {

void put(std::FILE* file, uint64_t number) { std::fwrite(&number, sizeof number, 1, file); }

void put(std::FILE* file, const std::string& bytes) {
  put(file, bytes.size());
  std::fwrite(bytes.data(), 1, bytes.size(), file);
}

void get(std::FILE* file, void* bytes, size_t size) {
  if (std::fread(bytes, 1, size, file) != size) misuse("the recording is cut short");
}

uint64_t getNumber(std::FILE* file) {
  uint64_t number;
  get(file, &number, sizeof number);
  return number;
}

std::string getBytes(std::FILE* file) {
  const size_t size = getNumber(file);
  std::string bytes;
  bytes.reserve(size + 16);  // on the heap, and with the room that a Region has after it
  bytes.resize(size);
  get(file, bytes.data(), size);
  return bytes;
}

}  // namespace

void RecordedLaunch::write(std::FILE* file) const {
  put(file, module), put(file, ptx), put(file, kernel);
  put(file, launch.blocks), put(file, launch.threads), put(file, launch.dynamicSharedBytes);
  put(file, launch.arguments), put(file, launch.seed), put(file, launch.number);
  put(file, allocations.size());
  for (const auto& [address, contents] : allocations) put(file, address), put(file, contents);
  if (std::fflush(file) != 0 || std::ferror(file)) misuse("cannot write the recording");
}

bool RecordedLaunch::read(std::FILE* file) {
  if (std::ungetc(std::getc(file), file) == EOF) return false;
  module = getNumber(file), ptx = getBytes(file), kernel = getBytes(file);
  launch.blocks = getNumber(file), launch.threads = getNumber(file), launch.dynamicSharedBytes = getNumber(file);
  launch.arguments = getBytes(file), launch.seed = getNumber(file), launch.number = getNumber(file);
  allocations.clear();
  for (uint64_t left = getNumber(file); left > 0; left--) {
    const uint64_t address = getNumber(file);
    allocations[address] = getBytes(file);
  }
  return true;
}
