// An emulator of libcuda.so.1 that interprets PTX on the CPU. It is a test tool: it says
// nothing about speed, and it is as unkind as the API allows.
//
//   - Queued work runs only when something waits for it, so a missing dependency
//     between streams, or a staging buffer reused too soon, gives wrong data.
//   - Device memory starts as junk. Its addresses mean nothing to the host, lie
//     far apart, and are never used twice.
//
// docs/emulator.md describes the variables that it reads.
#include <cuda.h>

#include <charconv>
#include <chrono>
#include <cstring>
#include <deque>
#include <fstream>
#include <memory>
#include <mutex>
#include <utility>

#include "machine.h"
#include "recording.h"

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

struct CUfunc_st {
  CUmodule module;
  const Kernel* kernel;
  size_t mostDynamicSharedBytes;
};

// Unloading frees the code but keeps the handles, so that late use of one is caught.
struct CUmod_st {
  CUcontext context;
  uint64_t number;
  Kernels kernels;
  std::string unrecordedText;
  std::map<std::string, CUfunc_st> functions = {};
  size_t queuedLaunches = 0;
  bool unloaded = false;
};

namespace {

std::deque<CUstream> streams;

constexpr int deviceCount = 2;
constexpr size_t deviceBytes = size_t(12) << 30;
constexpr size_t mostSharedBytes = 163 << 10;  // of a block, at compute capability 8.0

struct Allocation {
  int device;
  size_t size;
  std::unique_ptr<char[]> contents;
};

std::mutex lock;
CUctx_st contexts[deviceCount] = {{0}, {1}};
thread_local std::vector<CUcontext> current;
std::map<uintptr_t, Allocation> allocations;
std::map<uintptr_t, size_t> pinned;
size_t allocated[deviceCount];
uint64_t nextAddress = deviceMemoryStart, modulesLoaded;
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

// regionOf returns the device's allocation that holds size bytes from address, or an empty region.
Region regionOf(int device, uintptr_t address, size_t size) {
  auto* entry = allocationOf(address, size);
  if (!entry || entry->second.device != device) return {};
  return {entry->first, entry->second.size, entry->second.contents.get()};
}

// contentsAt is for work that is running on a stream.
char* contentsAt(CUstream stream, uintptr_t address, size_t size) {
  const Region region = regionOf(stream->context->device, address, size);
  if (region.size == 0) misuse("work was given memory that is not this device's, or was freed");
  return region.at(address);
}

CUresult enqueue(CUstream stream, std::function<void()> work) {
  if (!stream || stream->context != current.back()) return CUDA_ERROR_INVALID_HANDLE;
  return stream->queue.push_back(std::move(work)), CUDA_SUCCESS;
}

CUresult enqueueCopy(CUstream stream, std::initializer_list<uintptr_t> onDevice, size_t size, std::function<void()> copy) {
  for (uintptr_t address : onDevice) {
    if (!allocationOf(address, size)) return CUDA_ERROR_INVALID_VALUE;
  }
  return injected("copy") ? CUDA_ERROR_UNKNOWN : enqueue(stream, std::move(copy));
}

CUresult waitFor(CUstream stream, uint64_t position) {
  if (injected("lost")) return lost = true, CUDA_ERROR_ILLEGAL_ADDRESS;
  if (stream) stream->runUntil(position);
  return CUDA_SUCCESS;
}

// schedule numbers the launches from the last change of the seed, so that a test which sets
// one gets the same schedules whatever ran before it.
void schedule(Launch& launch) {
  static uint64_t lastSeed, launches;
  const char* setting = std::getenv("VOLLEY_EMULATOR_SEED");
  const std::string_view text = setting && *setting ? setting : "0";
  const auto [end, error] = std::from_chars(text.begin(), text.end(), launch.seed);
  if (error != std::errc() || end != text.end()) misuse("VOLLEY_EMULATOR_SEED is not a number");
  if (std::exchange(lastSeed, launch.seed) != launch.seed) launches = 0;
  launch.number = launches++;
}

void run(int device, CUmodule module, const Launch& launch) {
  if (!recordingPath) return runGrid(launch, [=](uint64_t address) { return regionOf(device, address, 1); });
  static std::FILE* const file = std::fopen(recordingPath, "wb");
  if (!file) misuse(std::string("cannot write ") + recordingPath);
  RecordedLaunch recorded{module->number, std::exchange(module->unrecordedText, ""), launch.kernel->name, launch, {}};
  runGrid(launch, [&](uint64_t address) {
    const Region region = regionOf(device, address, 1);
    if (region.size > 0) recorded.allocations[region.start].assign(region.contents, region.size);
    return region;
  });
  recorded.write(file);
}

// keep saves a module under the hash of its text, so that several processes can share the folder.
void keep(std::string_view ptx) {
  const char* folder = std::getenv("VOLLEY_EMULATOR_KEEP");
  if (!folder || !*folder) return;
  char name[32];
  std::snprintf(name, sizeof name, "/%016zx.ptx", std::hash<std::string_view>()(ptx));
  if (!(std::ofstream(folder + std::string(name)) << ptx << std::flush)) misuse(std::string("cannot write in ") + folder);
}

const Kernel& kernelOf(CUfunction function) {
  if (function->module->unloaded) misuse("a kernel was used after its module was unloaded");
  return *function->kernel;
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
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return *value = mostStaticSharedBytes, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return *value = mostSharedBytes, CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  IN_CONTEXT;
  return *blocks = residentBlocks, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  IN_CONTEXT;
  const int device = current.back()->device;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (injected("alloc") || size > deviceBytes - allocated[device]) return CUDA_ERROR_OUT_OF_MEMORY;
  const size_t paddedBytes = (size + 15) / 16 * 16;
  std::unique_ptr<char[]> contents(new (std::nothrow) char[paddedBytes]);
  if (!contents) return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(contents.get(), junk, paddedBytes);
  // A real driver aligns to 256; 16 is all that kernels may rely on.
  constexpr uint64_t gap = (uint64_t(5) << 30) + 16;
  *address = nextAddress + gap;
  nextAddress = *address + paddedBytes;
  allocations[*address] = {device, size, std::move(contents)};
  allocated[device] += size;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  IN_CONTEXT;
  const auto found = allocations.find(address);
  if (found == allocations.end()) misuse("cuMemFree of an address that is not allocated");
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
  return enqueueCopy(stream, {dst}, size, [=] { std::memcpy(contentsAt(stream, dst, size), src, size); });
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t size, CUstream stream) {
  IN_CONTEXT;
  if (!isPinned(dst, size)) misuse("a download to memory that is not pinned");
  return enqueueCopy(stream, {src}, size, [=] { std::memcpy(dst, contentsAt(stream, src, size), size); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream) {
  IN_CONTEXT;
  return enqueueCopy(stream, {dst, src}, size, [=] { std::memcpy(contentsAt(stream, dst, size), contentsAt(stream, src, size), size); });
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t size, CUstream stream) {
  IN_CONTEXT;
  if (!allocationOf(dst, size)) return CUDA_ERROR_INVALID_VALUE;
  return enqueue(stream, [=] { std::memset(contentsAt(stream, dst, size), value, size); });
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
  return enqueue(stream, [recorded = *event] {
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
  const CUresult result = enqueue(stream, [event] { event->reached = std::chrono::steady_clock::now(); });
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
  auto log = [&](CUjit_option buffer, CUjit_option size, const std::string& text) {
    if (given[buffer]) std::snprintf(static_cast<char*>(given[buffer]), reinterpret_cast<size_t>(given[size]), "%s\n", text.c_str());
  };
  auto refuse = [&](const std::string& why) {
    return log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, "emulator error: " + why), CUDA_ERROR_INVALID_PTX;
  };
  if (injected("module")) return refuse("told to fail");
  const std::string_view ptx = static_cast<const char*>(image);
  keep(ptx);
  Kernels kernels;
  try {
    kernels = parseModule(ptx);
  } catch (const LoadError& error) {
    return refuse("line " + std::to_string(error.line) + ": " + error.what);
  }
  if (given[CU_JIT_LOG_VERBOSE]) {
    log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "emulator info: kernels decoded: " + std::to_string(kernels.size()));
  }
  return *module = new CUmod_st{current.back(), modulesLoaded++, std::move(kernels), std::string(recordingPath ? ptx : "")}, CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  IN_CONTEXT;
  if (!module || module->context != current.back()) return CUDA_ERROR_INVALID_HANDLE;
  if (std::exchange(module->unloaded, true)) misuse("a module was unloaded twice");
  if (module->queuedLaunches > 0) misuse("a module was unloaded while a launch of it was queued");
  return module->kernels.clear(), CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  IN_CONTEXT;
  if (module->unloaded) misuse("a module was used after it was unloaded");
  const auto found = module->kernels.find(name);
  if (found == module->kernels.end()) return CUDA_ERROR_NOT_FOUND;
  const Kernel& kernel = found->second;
  *function = &module->functions.try_emplace(name, CUfunc_st{module, &kernel, mostStaticSharedBytes - kernel.staticSharedBytes}).first->second;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  IN_CONTEXT;
  const size_t room = mostSharedBytes - kernelOf(function).staticSharedBytes;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || size_t(value) > room) return CUDA_ERROR_INVALID_VALUE;
  return function->mostDynamicSharedBytes = value, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments, void**) {
  IN_CONTEXT;
  const Kernel& kernel = kernelOf(function);
  const CUmodule module = function->module;
  if (module->context != current.back()) return CUDA_ERROR_INVALID_HANDLE;
  const bool threadsFit = threads > 0 && threads % warpSize == 0 && threads <= kernel.mostThreads && (!kernel.requiredThreads || threads == kernel.requiredThreads);
  if (blocks == 0 || blocks >> 31 || !threadsFit || gridY * gridZ * blockY * blockZ != 1 || sharedBytes > function->mostDynamicSharedBytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (injected("launch")) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  Launch launch{&kernel, blocks, threads, sharedBytes, std::string(kernel.parameterBytes, 0), 0, 0};
  for (const Parameter& parameter : kernel.parameters) std::memcpy(&launch.arguments[parameter.offset], *arguments++, parameter.bytes);
  schedule(launch);
  const CUresult result = enqueue(stream, [=] {
    run(stream->context->device, module, launch);
    module->queuedLaunches--;
  });
  module->queuedLaunches += result == CUDA_SUCCESS;
  return result;
}

#pragma GCC visibility pop
