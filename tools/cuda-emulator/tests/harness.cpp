// With no arguments, runs the tests. With KERNEL 0 or KERNEL 1, makes one launch for tools/kernel-races to record.
#include "harness.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>

CUstream stream;

namespace {
int checks, failures;
}

void expect(bool ok, const std::string& description) {
  checks++;
  if (!ok) failures++, std::fprintf(stderr, "FAIL: %s\n", description.c_str());
}

void expectAbort(const std::string& pattern, const std::function<void()>& steps) {
  if (fork() == 0) {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    if (std::freopen("message", "w", stderr)) std::setbuf(stderr, nullptr), steps();
    _exit(0);
  }
  int status;
  wait(&status);
  const std::string message = readFile("message");
  const bool aborted = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
  expect(aborted && std::regex_search(message, std::regex(pattern)), "wanted an abort with: " + pattern + "\n  got: " + message);
}

void must(CUresult result) {
  if (result != CUDA_SUCCESS) std::fprintf(stderr, "FAIL: CUDA error %d\n", result), std::exit(1);
}

std::string readFile(const std::string& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

bool assembles(const std::string& ptx) {
  std::ofstream("assembled.ptx") << ptx;
  return std::system("./ptxas -arch=sm_80 assembled.ptx -o assembled.cubin >assembled.log 2>&1") == 0;
}

CUmodule load(const std::string& ptx, std::string* log) {
  char errors[1000] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {errors, reinterpret_cast<void*>(sizeof errors)};
  CUmodule module = nullptr;
  const CUresult result = cuModuleLoadDataEx(&module, ptx.c_str(), 2, options, values);
  if (log) *log = errors;
  else std::fputs(errors, stderr), must(result);
  return module;
}

CUfunction functionOf(CUmodule module, const std::string& name) {
  CUfunction function;
  must(cuModuleGetFunction(&function, module, name.c_str()));
  return function;
}

CUresult launch(CUfunction function, Shape shape, std::vector<uint64_t> arguments) {
  std::vector<void*> addresses;
  for (uint64_t& argument : arguments) addresses.push_back(&argument);
  return cuLaunchKernel(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.sharedBytes, stream, addresses.data(), nullptr);
}

std::string run(CUfunction function, Shape shape, size_t bytes, uint64_t argument) {
  CUdeviceptr memory;
  void* host;
  must(cuMemAlloc(&memory, bytes));
  must(cuMemHostAlloc(&host, bytes, 0));
  must(cuMemsetD8Async(memory, 0, bytes, stream));
  must(launch(function, shape, {memory, argument}));
  must(cuMemcpyDtoHAsync(host, memory, bytes, stream));
  must(cuStreamSynchronize(stream));
  const std::string result(static_cast<char*>(host), bytes);
  must(cuMemFreeHost(host));
  must(cuMemFree(memory));
  return result;
}

int main(int count, char** arguments) {
  CUcontext context;
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxPushCurrent(context));
  must(cuStreamCreate(&stream, 0));
  if (count == 3) {
    runPlantedRace(arguments[1], arguments[2][0] == '1');
  } else {
    testInstructions(), testModules(), testPlantedBugs();
    std::printf("the emulator passes %d of %d checks\n", checks - failures, checks);
  }
  return failures > 0;
}
