// Instructions at their edges, with the results that NVIDIA's PTX ISA gives them, or else its compiler.
#include <regex>

#include "harness.h"

namespace {

// The code leaves its result in %p, %h, %r or %d, of 1, 16, 32 and 64 bits. Those with a digit are spare.
struct Case {
  const char* code;
  uint64_t result;
};

const Case cases[] = {
    // Literals, and bits that overflow a register.
    {"mov.u32 %r, -1;", 0xFFFFFFFF},
    {"mov.u32 %r1, 010; add.u32 %r, %r1, 0b11U;", 11},
    {"mov.f32 %r, -1.5;", 0xBFC00000},
    {"mov.pred %p1, -1; mov.pred %p2, 1; xor.pred %p, %p1, %p2;", 0},
    {"mov.pred %p1, 1; not.pred %p, %p1;", 0},
    {"mov.pred %p1, 0; mov.u32 %r, 1; @%p1 mov.u32 %r, 2; @!%p1 add.u32 %r, %r, 4;", 5},
    {"add.u16 %h1, 0xFFFF, 1; setp.eq.u16 %p, %h1, 0;", 1},
    {"add.u32 %r1, 0xFFFFFFFF, 3; shr.u32 %r, %r1, 1;", 1},
    {"not.b32 %r1, 0; cvt.u64.u32 %d, %r1;", 0xFFFFFFFF},
    {"mov.u32 %r1, -1; mov.u32 %r2, 2; mov.b64 %d, {%r1, %r2};", 0x2FFFFFFFF},
    {"mov.b64 %d1, 0x1111222233334444; mov.b64 {%h1, %h2, %h, %h3}, %d1;", 0x2222},
    {"mov.b64 %d1, 0x1111222233334444; mov.b64 {_, %r}, %d1;", 0x11112222},

    // Shifts and fields.
    {"shl.b32 %r, 1, 32;", 0},
    {"shl.b64 %d, 1, 64;", 0},
    {"shl.b16 %h, 1, 65;", 0},
    {"shr.u32 %r, 0x80000000, 32;", 0},
    {"shr.b32 %r, 0x80000000, 31;", 1},
    {"shr.s32 %r, 0x80000000, 256;", 0xFFFFFFFF},
    {"shr.s16 %h, 0x8000, 3;", 0xF000},
    {"shr.u64 %d, -1, 64;", 0},
    {"shr.s64 %d, -2, -1;", ~0ull},
    {"shf.l.wrap.b32 %r, 0x12345678, 0x9ABCDEF0, 36;", 0xABCDEF01},
    {"shf.l.wrap.b32 %r, 0x12345678, 0x9ABCDEF0, 32;", 0x9ABCDEF0},
    {"shf.l.clamp.b32 %r, 0x12345678, 0x9ABCDEF0, 36;", 0x12345678},
    {"shf.r.wrap.b32 %r, 0x12345678, 0x9ABCDEF0, 40;", 0xF0123456},
    {"shf.r.clamp.b32 %r, 0x12345678, 0x9ABCDEF0, 40;", 0x9ABCDEF0},
    {"bfe.u32 %r, 0xABCD1234, 28, 8;", 0xA},
    {"bfe.s32 %r, 0xABCD1234, 28, 8;", 0xFFFFFFFA},
    {"bfe.s32 %r, 0x00000800, 8, 4;", 0xFFFFFFF8},
    {"bfe.s32 %r, -1, 4, 0;", 0},
    {"bfe.s32 %r, 0x80000000, 40, 1;", 0xFFFFFFFF},
    {"bfe.u64 %d, -1, 0, 64;", ~0ull},
    {"bfi.b32 %r, 0xFF, 0x12345678, 28, 8;", 0xF2345678},
    {"bfi.b32 %r, 0xFF, 0x12345678, 32, 8;", 0x12345678},
    {"bfi.b64 %d, -1, 1, 32, 16;", 0xFFFF00000001},
    {"prmt.b32 %r, 0x33221100, 0x77665584, 0x7C41;", 0x77FF8411},
    {"lop3.b32 %r, 0xFF00FF00, 0x12345678, 0x9ABCDEF0, 0xCA;", 0x12BC56F0},
    {"popc.b32 %r, -1;", 32},
    {"popc.b64 %r, -1;", 64},
    {"clz.b32 %r, 0;", 32},
    {"clz.b64 %r, 1;", 63},
    {"brev.b32 %r, 6;", 0x60000000},
    {"brev.b64 %d, 1;", 1ull << 63},
    {"bfind.u32 %r, 0;", 0xFFFFFFFF},
    {"bfind.s32 %r, -1;", 0xFFFFFFFF},
    {"bfind.s32 %r, -5;", 2},
    {"bfind.shiftamt.u64 %r, 4;", 61},

    // Integers.
    {"mul.hi.s16 %h, -2, 3;", 0xFFFF},
    {"mul.hi.u32 %r, -1, -1;", 0xFFFFFFFE},
    {"mul.hi.s32 %r, -1, -1;", 0},
    {"mul.hi.u64 %d, -1, -1;", ~1ull},
    {"mul.hi.s64 %d, 0x8000000000000000, 2;", ~0ull},
    {"mul.wide.s32 %d, -2, 3;", -6ull},
    {"mul.wide.u32 %d, -1, 2;", 0x1FFFFFFFE},
    {"mul.wide.u16 %r, 0xFFFF, 0xFFFF;", 0xFFFE0001},
    {"mad.wide.s32 %d, -2, 3, 0x100000000;", 0xFFFFFFFA},
    {"mad.lo.s32 %r, 0x10000, 0x10001, 5;", 0x10005},
    {"mad.hi.u32 %r, -1, -1, 3;", 1},
    {"div.s32 %r, -7, 2;", uint32_t(-3)},
    {"rem.s32 %r, -7, 2;", uint32_t(-1)},
    {"div.u32 %r, 7, -1;", 0},
    {"div.s64 %d, 0x8000000000000000, -1;", 1ull << 63},
    {"rem.s64 %d, 0x8000000000000000, -1;", 0},
    {"mov.u64 %d1, 0; div.u64 %d2, 1, %d1; rem.u64 %d2, 1, %d1; mov.u32 %r, 1;", 1},
    {"min.s32 %r, -1, 1;", 0xFFFFFFFF},
    {"min.u32 %r, -1, 1;", 1},
    {"max.s16 %h, 0x8000, 1;", 1},
    {"abs.s32 %r, 0x80000000;", 0x80000000},
    {"abs.s64 %d, -3;", 3},
    {"neg.s16 %h, 1;", 0xFFFF},

    // Carries.
    {"add.cc.u32 %r1, -1, 1; addc.u32 %r, 0, 0;", 1},
    {"add.cc.s32 %r1, -2, 1; addc.s32 %r, 0, 0;", 0},
    {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d, 5, 0;", 6},
    {"add.cc.u64 %d1, -1, 1; addc.u64 %d1, 0, 0; add.u64 %d1, 0, 0; addc.u64 %d, 0, 0;", 1},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r, 5, 0;", 4},
    {"sub.cc.u32 %r1, 1, 1; subc.u32 %r, 5, 0;", 5},
    {"sub.cc.u64 %d1, 0, 1; subc.cc.u64 %d1, -1, -1; subc.u64 %d, 0, 0;", ~0ull},
    {"sub.cc.u32 %r1, 1, 1; addc.u32 %r, 0, 0;", 1},
    {"mad.lo.cc.u64 %d1, -1, -1, -1; madc.hi.u64 %d, -1, -1, 0;", ~0ull},
    {"mad.hi.cc.u32 %r1, -1, -1, 2; madc.lo.u32 %r, 2, 3, 4;", 11},

    // Comparisons.
    {"setp.lt.s32 %p, -1, 0;", 1},
    {"setp.lt.u32 %p, -1, 0;", 0},
    {"setp.hs.u64 %p, 3, 3;", 1},
    {"setp.lo.u64 %p, 3, 3;", 0},
    {"setp.ne.f32 %p, 0f7FC00000, 1.0;", 0},
    {"setp.neu.f32 %p, 0f7FC00000, 1.0;", 1},
    {"setp.ge.f64 %p, 0d7FF8000000000000, 1.0;", 0},
    {"setp.geu.f64 %p, 0d7FF8000000000000, 1.0;", 1},
    {"setp.ltu.f64 %p, 2.0, 1.0;", 0},
    {"setp.eq.f64 %p, 0d8000000000000000, 0.0;", 1},
    {"setp.nan.f32 %p, 1.0, 0f7FC00000;", 1},
    {"setp.num.f32 %p, 1.0, 0f7F800000;", 1},
    {"mov.pred %p1, 1; setp.eq.and.s32 %p, 1, 1, !%p1;", 0},
    {"set.gt.u32.s32 %r, 1, -1;", 0xFFFFFFFF},

    // Floats.
    {"add.rn.f32 %r, 0f4B800000, 1.0;", 0x4B800000},
    {"add.rp.f32 %r, 0f4B800000, 1.0;", 0x4B800001},
    {"add.rz.f64 %d, 1.0, 0dB000000000000000;", 0x3FEFFFFFFFFFFFFF},
    {"div.rm.f32 %r1, 1.0, 3.0; div.rn.f32 %r2, 1.0, 3.0; sub.u32 %r, %r2, %r1;", 1},
    {"mul.ftz.f32 %r, 0f00800000, 0.5;", 0},
    {"rcp.approx.f32 %r, 4.0;", 0x3E800000},
    {"mul.rn.f32 %r, 0f00800000, 0.5;", 0x00400000},
    {"sub.rn.f32 %r, 0f7F800000, 0f7F800000;", 0x7FFFFFFF},
    {"fma.rn.f64 %d, 0d3FF0000000000001, 0d3FEFFFFFFFFFFFFE, -1.0;", 0xB970000000000000},
    {"div.rn.f32 %r, 1.0, 3.0;", 0x3EAAAAAB},
    {"rcp.rn.f64 %d, 0d8000000000000000;", 0xFFF0000000000000},
    {"sqrt.rn.f64 %d, 2.0;", 0x3FF6A09E667F3BCD},
    {"min.f32 %r, 0f7FC00000, 2.0;", 0x40000000},
    {"max.f64 %d, 2.0, 0d7FF8000000000000;", 0x4000000000000000},
    {"min.f32 %r, 0f00000000, 0f80000000;", 0x80000000},
    {"max.f32 %r, 0f00000000, 0f80000000;", 0},
    {"neg.f64 %d, 0.0;", 1ull << 63},
    {"abs.f32 %r, -2.0;", 0x40000000},
    {"copysign.f32 %r, -1.0, 2.0;", 0xC0000000},

    // Conversions.
    {"mov.u32 %r1, 0x180; cvt.s32.s8 %r, %r1;", 0xFFFFFF80},
    {"mov.u32 %r1, 0x180; cvt.u16.s8 %r, %r1;", 0xFF80},
    {"mov.u32 %r1, 0x180; cvt.s8.u32 %r, %r1;", 0xFFFFFF80},
    {"cvt.u64.s32 %d, -1;", ~0ull},
    {"cvt.s64.u32 %d, -1;", 0xFFFFFFFF},
    {"cvt.sat.u8.s32 %r, -1;", 0},
    {"cvt.sat.s16.u64 %h, -1;", 0x7FFF},
    {"cvt.rzi.s32.f32 %r, 0f4F000000;", 0x7FFFFFFF},
    {"cvt.rzi.s32.f64 %r, -3000000000.0;", 0x80000000},
    {"cvt.rzi.u32.f32 %r, -1.5;", 0},
    {"cvt.rzi.u16.f32 %h, 70000.0;", 0xFFFF},
    {"cvt.rzi.u64.f64 %d, 0d43F0000000000000;", ~0ull},
    {"cvt.rzi.u64.f64 %d, 0d43EFFFFFFFFFFFFF;", 0xFFFFFFFFFFFFF800},
    {"cvt.rzi.s64.f32 %d, 0f7F800000;", ~0ull >> 1},
    {"cvt.rzi.s32.f32 %r, 0f7FC00000;", 0},
    {"cvt.rzi.s32.f64 %r, 0d7FF8000000000000;", 0x80000000},
    {"cvt.rzi.u64.f32 %d, 0f7FC00000;", 1ull << 63},
    {"cvt.rni.s32.f32 %r, 2.5;", 2},
    {"cvt.rmi.s32.f64 %r, -0.5;", 0xFFFFFFFF},
    {"cvt.rpi.f32.f32 %r, -0.5;", 0x80000000},
    {"cvt.rzi.f64.f64 %d, -1.75;", 0xBFF0000000000000},
    {"cvt.rn.f32.u64 %r, 0x8000008000000001;", 0x5F000001},
    {"cvt.rn.f32.s32 %r, 16777217;", 0x4B800000},
    {"cvt.rp.f32.s32 %r, 16777217;", 0x4B800001},
    {"cvt.rz.f64.u64 %d, -1;", 0x43EFFFFFFFFFFFFF},
    {"cvt.rn.f32.f64 %r, 0d7FE0000000000000;", 0x7F800000},
    {"cvt.rz.f32.f64 %r, 0dFFE0000000000000;", 0xFF7FFFFF},
    {"cvt.f64.f32 %d, 0f00000001;", 0x36A0000000000000},

    // Memory. %own is the address of 16 shared bytes that belong to the thread.
    {"st.shared.u32 [%own], 0x8081; ld.shared.s8 %d, [%own+1];", 0xFFFFFFFFFFFFFF80},
    {"st.shared.u32 [%own], 0x8081; ld.shared.u8 %r, [%own+1];", 0x80},
    {"st.shared.v4.u16 [%own], {1, 2, 3, 4}; add.u32 %r1, %own, 8; ld.volatile.shared.v2.u32 {%r2, %r}, [%r1+-8];", 0x40003},
    {"cvt.u64.u32 %d1, %own; cvta.shared.u64 %d1, %d1; st.u64 [%d1], 7; ld.shared.u64 %d, [%own];", 7},
    {"st.shared.u32 [%own], 5; atom.shared.add.u32 %r, [%own], 1;", 5},
    {"st.shared.u32 [%own], 5; red.shared.min.s32 [%own], -1; red.shared.max.u32 [%own], 9; ld.shared.u32 %r, [%own];", 0xFFFFFFFF},
    {"st.shared.u64 [%own], 5; atom.shared.cas.b64 %d1, [%own], 4, 8; atom.shared.cas.b64 %d1, [%own], %d1, 9; ld.shared.u64 %d, [%own];", 9},
    {"st.shared.u32 [%own], 6; red.shared.and.b32 [%own], 3; red.shared.or.b32 [%own], 10; atom.shared.exch.b32 %r, [%own], 0;", 10},
    {"st.shared.u32 [%own], 5; red.shared.inc.u32 [%own], 5; red.shared.dec.u32 [%own], 8; ld.shared.u32 %r, [%own];", 8},
    {"st.global.f32 [%out], 0f00000001; red.global.add.f32 [%out], 0f00800000; ld.global.u32 %r, [%out];", 0x00800000},
    {"st.global.f64 [%out], 1.0; red.global.add.f64 [%out], 0.5; membar.gl; ld.relaxed.gpu.global.u64 %d, [%out];", 0x3FF8000000000000},

    // Scopes, and what nothing has written.
    {"mov.u32 %r1, 1; { .reg .b32 %r<2>, %v1_2; mov.u32 %r1, 2; mov.u32 %v1_2, %r1; } mov.u32 %r, %r1;", 1},
    {"mov.u32 %r, 0; { bra L; add.u32 %r, %r, 1; L: } add.u32 %r, %r, 2; { { bra L; } add.u32 %r, %r, 4; L: }", 2},
    {"mov.u32 %r1, 3; mov.u32 %r, 0; L: add.u32 %r, %r, %r1; add.u32 %r2, %r, 1; setp.lt.u32 %p1, %r2, 10; @%p1 bra L;", 9},
    {"mov.u32 %r, %r3;", 0xA5A5A5A5},
    {"ld.shared.u32 %r, [%own];", 0xA5A5A5A5},
};

// In these, all of a block of two warps runs, and %thread has the thread's number.
struct BlockCase {
  const char* code;
  uint32_t (*result)(uint32_t thread);
};

const BlockCase blockCases[] = {
    {"mov.u32 %r, %lanemask_lt;", [](uint32_t t) { return (1u << t % 32) - 1; }},
    {"mov.u32 %r1, %laneid; mov.u32 %r2, %ntid.x; add.u32 %r, %r1, %r2;", [](uint32_t t) { return t % 32 + 64; }},
    {"mov.u32 %r, %thread; shfl.sync.up.b32 %r, %r, 3, 0, -1;", [](uint32_t t) { return t % 32 < 3 ? t : t - 3; }},
    {"shfl.sync.down.b32 %r, %thread, 3, 0x181F, -1;", [](uint32_t t) { return t % 8 < 5 ? t + 3 : t; }},
    {"shfl.sync.up.b32 %r1|%p, %thread, 1, 0x1000, -1;", [](uint32_t t) -> uint32_t { return t % 16 != 0; }},
    {"shfl.sync.bfly.b32 %r, %thread, 5, 31, -1;", [](uint32_t t) { return t ^ 5; }},
    {"shfl.sync.idx.b32 %r, %thread, 34, 0x101F, -1;", [](uint32_t t) { return t / 16 * 16 + 2; }},
    {"setp.lt.u32 %p1, %thread, 35; vote.sync.ballot.b32 %r, !%p1, -1;", [](uint32_t t) { return t < 32 ? 0 : ~7u; }},
    {"setp.lt.u32 %p1, %thread, 35; vote.sync.all.pred %p, %p1, -1;", [](uint32_t t) -> uint32_t { return t < 32; }},
    {"setp.eq.u32 %p1, %thread, 35; vote.sync.any.pred %p, %p1, -1;", [](uint32_t t) -> uint32_t { return t >= 32; }},
    {"setp.gt.u32 %p1, %thread, 35; vote.sync.uni.pred %p, %p1, -1;", [](uint32_t t) -> uint32_t { return t < 32; }},
    {"and.b32 %r1, %thread, 16; shl.b32 %r1, 0xFFFF, %r1; mov.pred %p1, 1; vote.sync.ballot.b32 %r, %p1, %r1;", [](uint32_t t) { return 0xFFFFu << (t & 16); }},
    {"shl.b32 %r1, %thread, 30; match.any.sync.b32 %r, %r1, -1;", [](uint32_t t) { return 0x11111111u << t % 4; }},
    {"cvt.u64.u32 %d1, %thread; shl.b64 %d1, %d1, 63; match.any.sync.b64 %r, %d1, -1;", [](uint32_t t) { return 0x55555555u << t % 2; }},
    {"min.u32 %r1, %thread, 32; match.all.sync.b32 %r, %r1, -1;", [](uint32_t t) { return t < 32 ? 0 : ~0u; }},
    {"mov.u32 %r, 0; setp.ge.u32 %p1, %thread, 4; @%p1 bra L; activemask.b32 %r1; match.any.sync.b32 %r, 0, %r1; L:", [](uint32_t t) { return t < 4 ? 15u : 0; }},
    // Each lane leaves the loop at its own time, and they meet again at the shuffle.
    {"mov.u32 %r1, 0; bra M; N: shfl.sync.bfly.b32 %r, %r1, 1, 31, -1; bra E; L: add.u32 %r1, %r1, 1; M: setp.lt.u32 %p1, %r1, %thread; @%p1 bra L; bra N; E:",
     [](uint32_t t) { return t ^ 1; }},
    {"st.shared.u32 [%own], %thread; bar.sync 0; ld.shared.u32 %r, [owned+1008];", [](uint32_t) { return 63u; }},
    {"setp.lt.u32 %p1, %thread, 35; bar.red.popc.u32 %r, 0, %p1;", [](uint32_t) { return 35u; }},
    {"setp.lt.u32 %p, %thread, 35; bar.red.and.pred %p, 0, %p;", [](uint32_t) { return 0u; }},
    {"setp.eq.u32 %p, %thread, 35; bar.red.or.pred %p, 0, %p;", [](uint32_t) { return 1u; }},
};

constexpr unsigned threads = 64;

// entry wraps code in a kernel. Threads whose number shares a bit with the second argument pass over it.
std::string entry(const std::string& name, const std::string& code) {
  static const std::regex resultName("%([phrd])\\b");
  std::smatch found;
  std::regex_search(code, found, resultName);
  const std::string widen = found[1] == "p"   ? "selp.u64 %d, 1, 0, %p;"
                            : found[1] == "h" ? "cvt.u64.u16 %d, %h;"
                            : found[1] == "r" ? "cvt.u64.u32 %d, %r;"
                                              : "";
  return ".visible .entry " + name + R"((.param .u64 results, .param .u64 skipped) {
    .reg .pred %p, %p<4>, %skips;
    .reg .b16 %h, %h<4>;
    .reg .b32 %r, %r<4>, %thread, %own, %bits;
    .reg .b64 %d, %d<4>, %out;
    .shared .align 16 .b8 owned[1024];
    mov.u32 %thread, %tid.x;
    mov.u32 %own, owned;
    mad.lo.u32 %own, %thread, 16, %own;
    ld.param.u64 %out, [results];
    mad.wide.u32 %out, %thread, 8, %out;
    ld.param.u32 %bits, [skipped];
    and.b32 %bits, %bits, %thread;
    setp.ne.u32 %skips, %bits, 0;
    mov.u64 %d, 77;
    @%skips bra END;
  )" + code + "\n" + widen + "\nEND: st.global.u64 [%out], %d;\n}\n";
}

void check(const std::string& code, unsigned skipped, const std::function<uint64_t(uint32_t)>& result) {
  std::string log;
  const CUmodule module = load(moduleHeader + entry("test", code), &log);
  if (!module) return expect(false, code + " is refused: " + log);
  const std::string results = run(functionOf(module, "test"), {1, threads}, 8 * threads, skipped);
  const auto wanted = [&](unsigned thread) { return thread & skipped ? 77 : result(thread); };
  unsigned thread = 0;
  while (thread < threads - 1 && element<uint64_t>(results, thread) == wanted(thread)) thread++;
  char difference[100];
  std::snprintf(difference, sizeof difference, " gives thread %u %#lx, not %#lx", thread, element<uint64_t>(results, thread), wanted(thread));
  expect(element<uint64_t>(results, thread) == wanted(thread), code + difference);
}

}  // namespace

void testInstructions() {
  std::string all = moduleHeader;
  for (const Case& c : cases) {
    for (unsigned skipped : {0, 1}) check(c.code, skipped, [&](uint32_t) { return c.result; });
    all += entry("case" + std::to_string(&c - cases), c.code);
  }
  for (const BlockCase& c : blockCases) {
    check(c.code, 0, c.result);
    all += entry("blockCase" + std::to_string(&c - blockCases), c.code);
  }
  const bool valid = assembles(all);
  expect(valid, "ptxas refuses a case:\n" + readFile("assembled.log"));
}
