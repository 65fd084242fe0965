// Loading, launching and unloading modules.
#include <filesystem>

#include "harness.h"

namespace {

// moduleWith puts code on line 7 of a kernel named test.
std::string moduleWith(const std::string& code) {
  return moduleHeader + ".extern .shared .align 16 .b8 dynamic[];\n.visible .entry test(.param .u64 memory, .param .u64 more) .maxntid 64 {\n" +
         ".reg .pred %p; .reg .b32 %r<4>; .reg .b64 %d<4>; .reg .f32 %f; ld.param.u64 %d0, [memory]; ld.param.u64 %d1, [more];\n" + code + "\n}\n";
}

CUfunction kernelWith(const std::string& code) { return functionOf(load(moduleWith(code)), "test"); }

void testLoadErrors() {
  const std::pair<const char*, const char*> errors[] = {
      {"frob.u32 %r1, %r2;", "unknown instruction"},
      {"add.u32.fast %r1, %r2, %r3;", "unknown modifier .fast"},
      {"add.u32 %r1, %r2;", "too few operands"},
      {"add.u32 %r1, %r2, %r3, %r3;", "too many operands"},
      {"add.u32 %r1, %r2, %r4;", "%r4 is not declared"},
      {"{ .reg .b32 %v; } mov.u32 %v, 1;", "%v is not declared"},
      {".reg .b32 %v, %v;", "%v is declared twice"},
      {"add.u32 %r1, %r2, %d1;", "%d1 is .b64, where .u32 is needed"},
      {"add.u32 %r1, %r2, %f;", "%f is .f32"},
      {"shl.b64 %d1, %d1, %d2;", "%d2 is .b64, where .u32 is needed"},
      {"mul.wide.u32 %r1, %r2, %r3;", "%r1 is .b32, where .u64 is needed"},
      {"ld.global.u64 %r1, [%d0];", "%r1 is .b32, where .u64 is needed"},
      {"@%r1 ret;", "where .pred is needed"},
      {"add.f32 %f, %f, 1;", "is no float"},
      {"add.b32 %r1, %r2, %r3;", "needs one of the types"},
      {"and.u32 %r1, %r2, %r3;", "needs one of the types"},
      {"atom.global.add.s64 %d1, [%d0], 1;", "needs one of the types"},
      {"mul.u32 %r1, %r2, %r3;", "needs one of .lo .hi .wide"},
      {"setp.lt.b32 %p, %r1, %r2;", "needs one of .eq .ne"},
      {"cvt.f32.s32 %f, %r1;", "needs one of .rn"},
      {"cvt.rn.s32.f32 %r1, %f;", "needs one of .rni"},
      {"add.u32 %r1, %tid.x, 1;", "only mov and cvt read %tid.x"},
      {"ld.global.v4.u64 {%d0, %d1, %d2, %d3}, [%d0];", "at most 128 bits"},
      {"ld.global.v4.u32 {%r0, %r1}, [%d0];", "the wrong length"},
      {"ld.relaxed.global.u32 %r1, [%d0];", "needs one of .cta"},
      {"{ L: ret; } bra L;", "no label L in scope"},
      {"L: L: ret;", "L is declared twice"},
      {".shared .b8 a[49152]; .shared .b8 b[1]; ld.volatile.shared.u8 %r1, [a]; st.volatile.shared.u8 [b], %r1;", "more than 48 KiB"},
  };
  for (const auto& [code, complaint] : errors) {
    std::string log;
    const bool refused = !load(moduleWith(code), &log);
    expect(refused && log.find("line 7: ") != log.npos && log.find(complaint) != log.npos, code + (" has the log: " + log));
    expect(!assembles(moduleWith(code)), code + std::string(" is good enough for ptxas"));
  }
  const std::string sound = moduleWith(".shared .b8 a[49152]; st.shared.u8 [a+49151], 1;");
  expect(load(sound) && assembles(sound), "ptxas refuses the module that the errors are put in");

  int loaded = 0;
  std::string log;
  for (size_t length = moduleHeader.size(); length < sound.rfind('}'); length++) loaded += load(sound.substr(0, length), &log) != nullptr;
  expect(loaded == 3, "a module that is cut short loads, though not between directives");
}

void testParameters() {
  const auto summing = [](int count) {
    std::string parameters, sums;
    for (int i = 1; i < count; i++) {
      parameters += ", .param .u64 p" + std::to_string(i);
      sums += "ld.param.u64 %a, [p" + std::to_string(i) + "]; add.u64 %sum, %sum, %a;\n";
    }
    return moduleHeader + ".entry test(.param .u64 p0" + parameters + ") { .reg .b64 %a, %sum; .reg .pred %p; mov.u64 %sum, 0;\n" + sums +
           "setp.eq.u64 %p, %sum, 1533; @%p trap; }";
  };
  std::string log;
  expect(!load(summing(513), &log), "513 parameters are accepted");
  expectAbort("trap", [&] {
    must(launch(functionOf(load(summing(512)), "test"), {1, 32}, std::vector<uint64_t>(512, 3)));
    cuStreamSynchronize(stream);
  });
}

void testLaunchLimits() {
  const CUfunction store = kernelWith("mov.u64 %d2, dynamic; add.u64 %d2, %d2, %d1; st.shared.u32 [%d2], 9; ld.shared.u32 %r1, [%d2]; st.global.u32 [%d0], %r1;");
  constexpr unsigned large = 72 << 10;
  expect(launch(store, {1, 96, 4}, {0, 0}) == CUDA_ERROR_INVALID_VALUE, "a block may exceed .maxntid");
  expect(launch(store, {1, 32, large}, {0, 0}) == CUDA_ERROR_INVALID_VALUE, "a launch gets 72 KiB of shared memory without asking");
  must(cuFuncSetAttribute(store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, large));
  expect(element<uint32_t>(run(store, {1, 32, large}, 4, large - 4), 0) == 9, "dynamic shared memory loses a value");
  expectAbort("out-of-bounds shared write .* dynamic shared memory", [&] { run(store, {1, 32, large}, 4, large); });
}

void testWhoseMemory() {
  const CUfunction readWord = kernelWith("ld.global.u32 %r1, [%d1];");
  expectAbort("out-of-bounds global read of 4 bytes at 0x0, .*PTX line 7", [&] { run(readWord, {1, 32}, 4, 0); });
  expectAbort("in no allocation of this device", [&] {
    CUdeviceptr freed, later;
    must(cuMemAlloc(&freed, 64));
    must(launch(readWord, {1, 32}, {0, freed}));
    must(cuMemFree(freed));
    must(cuMemAlloc(&later, 64));
    cuStreamSynchronize(stream);
  });
  expectAbort("in no allocation of this device", [&] {
    CUcontext other;
    CUdeviceptr elsewhere;
    must(cuDevicePrimaryCtxRetain(&other, 1));
    must(cuCtxPushCurrent(other));
    must(cuMemAlloc(&elsewhere, 64));
    must(cuCtxPopCurrent(&other));
    run(readWord, {1, 32}, 4, elsewhere);
  });

  // Only the read of a word may pass the end of an allocation.
  expect(run(kernelWith("ld.global.u32 %r1, [%d0+4]; st.global.u8 [%d0], 1;"), {1, 32}, 5)[0] == 1, "the last word of a bitmap cannot be read");
  for (const char* access : {"st.global.u32 [%d0+4], 0;", "ld.global.u64 %d1, [%d0];", "ld.global.u8 %r1, [%d0+5];", "ld.global.u32 %r1, [%d0+8];"}) {
    expectAbort("out-of-bounds global", [&] { run(kernelWith(access), {1, 32}, 5); });
  }
}

void testMeetings() {
  const std::string thirdLane = "mov.u32 %r0, %laneid; setp.eq.u32 %p, %r0, 2; ";
  expectAbort("does not reach a barrier", [&] { run(kernelWith(thirdLane + "@%p bar.sync 0; @!%p bar.sync 0;"), {1, 32}, 4); });
  expectAbort("not in its own member mask.*thread 31", [&] { run(kernelWith("bar.warp.sync 0x7FFFFFFF;"), {1, 32}, 4); });
  expectAbort("different member masks", [&] { run(kernelWith(thirdLane + "selp.b32 %r1, 5, -1, %p; bar.warp.sync %r1;"), {1, 32}, 4); });
}

void testUnloading() {
  const CUmodule module = load(moduleWith("ret;"));
  const CUfunction function = functionOf(module, "test");
  must(launch(function, {1, 32}, {0, 0}));
  expectAbort("unloaded while a launch of it was queued", [&] { cuModuleUnload(module); });
  must(cuStreamSynchronize(stream));
  must(cuModuleUnload(module));
  expectAbort("after its module was unloaded", [&] { launch(function, {1, 32}, {0, 0}); });
  expectAbort("unloaded twice", [&] { cuModuleUnload(module); });
}

void testKeeping() {
  std::filesystem::create_directory("kept");
  setenv("VOLLEY_EMULATOR_KEEP", "kept", true);
  for (const char* code : {"ret;", "exit;", "ret;"}) load(moduleWith(code));
  unsetenv("VOLLEY_EMULATOR_KEEP");
  std::string kept;
  for (const auto& file : std::filesystem::directory_iterator("kept")) kept += readFile(file.path());
  expect(kept == moduleWith("ret;") + moduleWith("exit;") || kept == moduleWith("exit;") + moduleWith("ret;"), "the folder has:\n" + kept);
}

}  // namespace

void testModules() { testLoadErrors(), testParameters(), testLaunchLimits(), testWhoseMemory(), testMeetings(), testUnloading(), testKeeping(); }
