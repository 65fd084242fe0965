// An emulator of libcuda.so.1 that runs Volley's .cu sources on the CPU. It is a
// test tool: it says nothing about speed, and it is as unkind as the API allows.
//
//   - Queued work runs only when something waits for it, so a missing dependency
//     between streams, or a staging buffer reused too soon, gives wrong data.
//   - Device memory starts as junk, ends at an unreadable page, and is readable
//     only by the kernel or copy that was given it.
//   - Launches alternate between two orders of blocks, warps and lanes.
//
// VOLLEY_EMULATOR_FAIL=KIND:N makes the N-th call of a kind, and all after it, fail,
// until the variable changes. The kinds are init, alloc, pinned, module, launch,
// copy and event; and lost, which counts waits and then fails every call.
//
// VOLLEY_EMULATOR_RECORD=FILE saves each launch with its memory, for replay.cpp.
#include <cuda.h>
#include <sys/mman.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "recording.h"
#include "simt.h"
#include "emulator.h"

struct CUctx_st {
  int device;
};

struct CUstream_st {
  CUcontext context;
  std::deque<std::function<void()>> queue;
  uint64_t finished = 0;

  uint64_t queued() const { return finished + queue.size(); }
  void runUntil(uint64_t count) {
    for (; finished < count; finished++, queue.pop_front()) queue.front()();
  }
};

// Streams and events are never freed, so that late use of one is harmless here.
struct CUevent_st {
  CUstream stream = nullptr;
  uint64_t position = 0;
  std::chrono::steady_clock::time_point reached;
};

struct CUmod_st {
  std::string ptx;
};

namespace {

std::deque<CUstream> streams;

constexpr int deviceCount = 2;
constexpr size_t page = 4096, deviceBytes = size_t(12) << 30;

struct Allocation {
  int device;
  size_t size;
  char* pages;
  size_t pageBytes;

  void protect(int protection) const { mprotect(pages, pageBytes, protection); }
};

std::mutex lock;
CUctx_st contexts[deviceCount] = {{0}, {1}};
thread_local std::vector<CUcontext> current;
std::map<uintptr_t, Allocation> allocations;
std::map<uintptr_t, size_t> pinned;
size_t allocated[deviceCount];
uint64_t launches;
const char* const recordingPath = std::getenv("VOLLEY_EMULATOR_RECORD");

std::string faultPlan;
int callsOfKind;
bool lost;

bool injected(const std::string& kind) {
  const char* setting = std::getenv("VOLLEY_EMULATOR_FAIL");
  if (const std::string plan = setting ? setting : ""; plan != faultPlan) faultPlan = plan, callsOfKind = 0, lost = false;
  return faultPlan.rfind(kind + ":", 0) == 0 && ++callsOfKind >= std::atoi(faultPlan.c_str() + kind.size() + 1);
}

// holder returns the entry that covers size bytes from address, or null.
template <class Map, class Size> auto* holder(Map& map, uintptr_t address, size_t size, Size sizeOf) {
  auto after = map.upper_bound(address);
  auto* entry = after == map.begin() ? nullptr : &*std::prev(after);
  return entry && address + size <= entry->first + sizeOf(entry->second) ? entry : nullptr;
}

auto* allocationOf(uintptr_t address, size_t size) {
  return holder(allocations, address, size, [](const Allocation& a) { return a.size; });
}

bool isPinned(const void* host, size_t size) {
  return holder(pinned, reinterpret_cast<uintptr_t>(host), size, [](size_t bytes) { return bytes; });
}

// reachable returns the allocations that hold the given addresses, some perhaps twice.
std::vector<const Allocation*> reachable(int device, const std::vector<uintptr_t>& addresses) {
  std::vector<const Allocation*> found;
  for (uintptr_t address : addresses) {
    if (address == anyAddress) {
      for (const auto& [start, allocation] : allocations) {
        if (allocation.device == device) found.push_back(&allocation);
      }
    }
    if (address <= anyAddress) continue;
    auto* entry = allocationOf(address, 0);
    if (!entry || entry->second.device != device) misuse("work was given memory that is not this device's, or was freed");
    found.push_back(&entry->second);
  }
  return found;
}

// enqueue adds work that may touch the allocations that hold the given addresses.
CUresult enqueue(CUstream stream, std::vector<uintptr_t> addresses, std::function<void()> work) {
  if (!stream || stream->context != current.back()) return CUDA_ERROR_INVALID_HANDLE;
  stream->queue.push_back([=] {
    const std::vector<const Allocation*> opened = reachable(stream->context->device, addresses);
    for (auto* allocation : opened) allocation->protect(PROT_READ | PROT_WRITE);
    work();
    for (auto* allocation : opened) allocation->protect(PROT_NONE);
  });
  return CUDA_SUCCESS;
}

CUresult enqueueCopy(CUstream stream, std::vector<uintptr_t> onDevice, void* dst, const void* src, size_t size) {
  for (uintptr_t address : onDevice) {
    if (!allocationOf(address, size)) return CUDA_ERROR_INVALID_VALUE;
  }
  if (injected("copy")) return CUDA_ERROR_UNKNOWN;
  return enqueue(stream, onDevice, [=] { std::memcpy(dst, src, size); });
}

CUresult waitFor(CUstream stream, uint64_t position) {
  if (injected("lost")) return lost = true, CUDA_ERROR_ILLEGAL_ADDRESS;
  if (stream) stream->runUntil(position);
  return CUDA_SUCCESS;
}

// placeFor returns where to ask for new pages, or null for anywhere.
void* placeFor(size_t bytes) {
  static uintptr_t next = recordedMemoryStart;
  return recordingPath ? reinterpret_cast<void*>(std::exchange(next, next + bytes)) : nullptr;
}

// enqueueRecording saves a launch that is about to be queued, with the memory that it will find.
void enqueueRecording(CUstream stream, RecordedLaunch recorded, const Launch& launch, void** arguments) {
  if (launch.argumentCount > std::size(recorded.arguments)) misuse("too many arguments to record");
  for (size_t i = 0; i < launch.argumentCount; i++) std::memcpy(&recorded.arguments[i], arguments[i], sizeof(uint64_t));
  enqueue(stream, launch.pointers, [=]() mutable {
    static std::FILE* const file = std::fopen(recordingPath, "wb");
    const std::vector<const Allocation*> given = reachable(stream->context->device, launch.pointers);
    const std::set<const Allocation*> distinct(given.begin(), given.end());
    if (distinct.size() > std::size(recorded.regions)) misuse("too many allocations to record");
    for (auto* allocation : distinct) recorded.regions[recorded.regionCount++] = {allocation->pages, allocation->pageBytes};
    bool written = file && std::fwrite(&recorded, sizeof recorded, 1, file);
    for (auto* allocation : distinct) written = written && std::fwrite(allocation->pages, allocation->pageBytes, 1, file);
    if (!written || std::fflush(file) != 0) misuse(std::string("cannot write ") + recordingPath);
  });
}

}  // namespace

#define IN_CONTEXT                                        \
  std::lock_guard<std::mutex> held(lock);                 \
  if (current.empty()) return CUDA_ERROR_INVALID_CONTEXT; \
  if (injected("nothing"), lost) return CUDA_ERROR_ILLEGAL_ADDRESS

#pragma GCC visibility push(default)

CUresult cuInit(unsigned) { return injected("init") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return *version = 12000, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = deviceCount, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int index) { return *device = index, index < deviceCount ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE; }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { return std::snprintf(name, size, "Volley emulator"), CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return *bytes = deviceBytes, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return *context = &contexts[device], CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { return current.push_back(context), CUDA_SUCCESS; }

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (current.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  *context = current.back();
  current.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 1, CUDA_SUCCESS;  // so that grids stride
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = 8, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = 0, CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  IN_CONTEXT;
  return *blocks = 3, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  IN_CONTEXT;
  const int device = current.back()->device;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (injected("alloc") || size > deviceBytes - allocated[device]) return CUDA_ERROR_OUT_OF_MEMORY;
  const size_t pageBytes = (size + page - 1) / page * page;
  const size_t guardedBytes = pageBytes + 2 * page;
  char* pages = static_cast<char*>(mmap(placeFor(guardedBytes), guardedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (pages == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  const Allocation allocation{device, size, pages + page, pageBytes};
  allocation.protect(PROT_READ | PROT_WRITE);
  std::memset(allocation.pages, 0xA5, pageBytes);
  allocation.protect(PROT_NONE);
  // A real driver aligns to 256; 16 is all that kernels need, and brings the guard page closer.
  *address = reinterpret_cast<uintptr_t>(allocation.pages) + pageBytes - (size + 15) / 16 * 16;
  allocations[*address] = allocation;
  allocated[device] += size;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  IN_CONTEXT;
  const auto found = allocations.find(address);
  if (found == allocations.end()) misuse("cuMemFree of an address that is not allocated");
  munmap(found->second.pages - page, found->second.pageBytes + 2 * page);
  allocated[found->second.device] -= found->second.size;
  allocations.erase(found);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  IN_CONTEXT;
  auto* entry = allocationOf(address, 1);
  if (!entry) return CUDA_ERROR_NOT_FOUND;
  return *base = entry->first, *size = entry->second.size, CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  IN_CONTEXT;
  auto* entry = allocationOf(address, 1);
  if (!entry || attribute != CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) return CUDA_ERROR_INVALID_VALUE;
  return *static_cast<int*>(value) = entry->second.device, CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** host, size_t size, unsigned) {
  IN_CONTEXT;
  if (injected("pinned") || !(*host = std::malloc(size))) return CUDA_ERROR_OUT_OF_MEMORY;
  return pinned[reinterpret_cast<uintptr_t>(*host)] = size, CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* host) {
  IN_CONTEXT;
  if (!pinned.erase(reinterpret_cast<uintptr_t>(host))) misuse("cuMemFreeHost of memory that is not pinned");
  return std::free(host), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t size, CUstream stream) {
  IN_CONTEXT;
  if (!isPinned(src, size)) misuse("an upload from memory that is not pinned");
  return enqueueCopy(stream, {dst}, reinterpret_cast<void*>(dst), src, size);
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t size, CUstream stream) {
  IN_CONTEXT;
  if (!isPinned(dst, size)) misuse("a download to memory that is not pinned");
  return enqueueCopy(stream, {src}, dst, reinterpret_cast<void*>(src), size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream) {
  IN_CONTEXT;
  return enqueueCopy(stream, {dst, src}, reinterpret_cast<void*>(dst), reinterpret_cast<void*>(src), size);
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t size, CUstream stream) {
  IN_CONTEXT;
  if (!allocationOf(dst, size)) return CUDA_ERROR_INVALID_VALUE;
  return enqueue(stream, {dst}, [=] { std::memset(reinterpret_cast<void*>(dst), value, size); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  IN_CONTEXT;
  return *stream = streams.emplace_back(new CUstream_st{current.back(), {}}), CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  IN_CONTEXT;
  for (CUstream stream : streams) {
    if (stream->context == current.back()) stream->runUntil(stream->queued());
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  IN_CONTEXT;
  return stream->runUntil(stream->queued()), stream->context = nullptr, CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  IN_CONTEXT;
  return stream && stream->context ? waitFor(stream, stream->queued()) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  IN_CONTEXT;
  return enqueue(stream, {}, [recorded = *event] {
    if (recorded.stream) recorded.stream->runUntil(recorded.position);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  IN_CONTEXT;
  return injected("event") ? CUDA_ERROR_OUT_OF_MEMORY : (*event = new CUevent_st, CUDA_SUCCESS);
}

CUresult cuEventDestroy(CUevent) {
  IN_CONTEXT;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  IN_CONTEXT;
  if (injected("event")) return CUDA_ERROR_UNKNOWN;
  const CUresult result = enqueue(stream, {}, [event] { event->reached = std::chrono::steady_clock::now(); });
  if (result == CUDA_SUCCESS) event->stream = stream, event->position = stream->queued();
  return result;
}

CUresult cuEventSynchronize(CUevent event) {
  IN_CONTEXT;
  return waitFor(event->stream, event->position);
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  IN_CONTEXT;
  for (CUevent event : {start, end}) {
    if (!event->stream || event->stream->finished < event->position) return CUDA_ERROR_NOT_READY;
  }
  return *milliseconds = std::chrono::duration<float, std::milli>(end->reached - start->reached).count(), CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  IN_CONTEXT;
  std::map<CUjit_option, void*> given;
  for (unsigned i = 0; i < count; i++) given[options[i]] = values[i];
  auto log = [&](CUjit_option buffer, CUjit_option size, const char* text) {
    if (given[buffer]) std::snprintf(static_cast<char*>(given[buffer]), reinterpret_cast<size_t>(given[size]), "%s\n", text);
  };
  if (injected("module")) {
    log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, "emulator error: told to fail");
    return CUDA_ERROR_INVALID_PTX;
  }
  if (given[CU_JIT_LOG_VERBOSE]) log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "emulator info: g++ compiled these beforehand");
  return *module = new CUmod_st{static_cast<const char*>(image)}, CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  IN_CONTEXT;
  const auto found = kernelsByName().find(name);
  if (found == kernelsByName().end() || module->ptx.find(".entry " + found->first + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  return *function = reinterpret_cast<CUfunction>(&*found), CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads, unsigned blockY,
                        unsigned blockZ, unsigned, CUstream stream, void** arguments, void**) {
  IN_CONTEXT;
  if (blocks == 0 || blocks >> 31 || threads == 0 || threads > 1024 || threads % 32 || gridY * gridZ * blockY * blockZ != 1) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (injected("launch")) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  const auto& [name, bind] = *reinterpret_cast<std::pair<const std::string, Binder>*>(function);
  const Launch launch = bind(arguments);
  // A hash, not a toggle, or a kernel that always runs second would see one order only.
  const bool backwards = ++launches * 0x9E3779B97F4A7C15 >> 63;
  if (recordingPath) {
    RecordedLaunch recorded{{}, blocks, threads, backwards};
    name.copy(recorded.kernel, sizeof recorded.kernel - 1);
    enqueueRecording(stream, recorded, launch, arguments);
  }
  return enqueue(stream, launch.pointers, [=] { simt::run(blocks, threads, backwards, launch.body); });
}

#pragma GCC visibility pop
