//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "avx512.h"

// Conversions between integers and floats, which AVX-512 does natively at 64 bits.
// Other casts gain only width, and stay with AVX2.
//
// CASTn is the loop for n-bit lanes, and stops after a block that broke the rule. LOAD(k)
// leaves the k-th vector in Z8. STEP(at, bad, inexact, STORE) converts it, stores it at that
// offset, and ORs its evidence into two accumulators.
//
//	DI, SI  dst, src
//	CX      rows left
//	AX      rows done
//	R10     the castrule.Rule
//	Z0-Z3   bad, tested against Rule.Outside in Z10
//	Z4-Z7   inexact, tested against Rule.Inexact in Z11
//	Z13     Rule.Bias
#define LOAD_RULE                        \
	VPBROADCASTQ rule_Outside(R10), Z10; \
	VPBROADCASTQ rule_Inexact(R10), Z11; \
	VPBROADCASTQ rule_Bias(R10), Z13;

#define STOP_IF_BAD                                                                                  \
	VPORQ Z0, Z1, Z8; VPTERNLOGQ $0xFE, Z2, Z3, Z8; VPTESTMQ Z10, Z8, K3; KORTESTB K3, K3; JNZ stop; \
	VPORQ Z4, Z5, Z8; VPTERNLOGQ $0xFE, Z6, Z7, Z8; VPTESTMQ Z11, Z8, K3; KORTESTB K3, K3; JNZ stop;

#define ADVANCE(FROM_SIZE, TO_SIZE) ADDQ $(64*FROM_SIZE), SI; ADDQ $(64*TO_SIZE), DI; ADDQ $64, AX;

#define CAST32(FROM_SIZE, TO_SIZE, LOAD, STEP, STORE)                                                 \
	LOAD_RULE ZERO_ACCUMULATORS CHECKED_BEGIN BLOCKS FETCH32                                          \
	LOAD(0) STEP(0*TO_SIZE, Z0, Z4, STORE) LOAD(1) STEP(16*TO_SIZE, Z1, Z5, STORE)                    \
	LOAD(2) STEP(32*TO_SIZE, Z2, Z6, STORE) LOAD(3) STEP(48*TO_SIZE, Z3, Z7, STORE)                   \
	STOP_IF_BAD ADVANCE(FROM_SIZE, TO_SIZE) BLOCKS_END(stop) FIRST(CX, K2)                            \
	ROWS(0) LOAD(0) STEP(0*TO_SIZE, Z0, Z4, STORE) ROWS(16) LOAD(1) STEP(16*TO_SIZE, Z1, Z5, STORE)   \
	ROWS(32) LOAD(2) STEP(32*TO_SIZE, Z2, Z6, STORE) ROWS(48) LOAD(3) STEP(48*TO_SIZE, Z3, Z7, STORE) \
	STOP_IF_BAD CHECKED_END

#define CAST64(FROM_SIZE, TO_SIZE, LOAD, STEP, STORE)                                                 \
	LOAD_RULE ZERO_ACCUMULATORS CHECKED_BEGIN BLOCKS FETCH64                                          \
	LOAD(0) STEP(0*TO_SIZE, Z0, Z4, STORE) LOAD(1) STEP(8*TO_SIZE, Z1, Z5, STORE)                     \
	LOAD(2) STEP(16*TO_SIZE, Z2, Z6, STORE) LOAD(3) STEP(24*TO_SIZE, Z3, Z7, STORE)                   \
	LOAD(4) STEP(32*TO_SIZE, Z0, Z4, STORE) LOAD(5) STEP(40*TO_SIZE, Z1, Z5, STORE)                   \
	LOAD(6) STEP(48*TO_SIZE, Z2, Z6, STORE) LOAD(7) STEP(56*TO_SIZE, Z3, Z7, STORE)                   \
	STOP_IF_BAD ADVANCE(FROM_SIZE, TO_SIZE) BLOCKS_END(stop) FIRST(CX, K2)                            \
	ROWS(0) LOAD(0) STEP(0*TO_SIZE, Z0, Z4, STORE) ROWS(8) LOAD(1) STEP(8*TO_SIZE, Z1, Z5, STORE)     \
	ROWS(16) LOAD(2) STEP(16*TO_SIZE, Z2, Z6, STORE) ROWS(24) LOAD(3) STEP(24*TO_SIZE, Z3, Z7, STORE) \
	ROWS(32) LOAD(4) STEP(32*TO_SIZE, Z0, Z4, STORE) ROWS(40) LOAD(5) STEP(40*TO_SIZE, Z1, Z5, STORE) \
	ROWS(48) LOAD(6) STEP(48*TO_SIZE, Z2, Z6, STORE) ROWS(56) LOAD(7) STEP(56*TO_SIZE, Z3, Z7, STORE) \
	STOP_IF_BAD CHECKED_END

#define LOAD_FLOAT32(k) VMOVUPS.Z (k*64)(SI), K1, Z8;
#define LOAD_INT32(k) VMOVDQU32.Z (k*64)(SI), K1, Z8;
#define LOAD_INT64(k) VMOVDQU64.Z (k*64)(SI), K1, Z8;

// What truncation takes off is below 1, unless the float was out of the lane's
// range: then it is at least 2, or NaN.
#define TRUNCATE32(at, bad, inexact, STORE) \
	VCVTTPS2DQ Z8, Z9;                      \
	STORE      Z9, K1, (at)(DI);            \
	VCVTDQ2PS  Z9, Z12;                     \
	VSUBPS     Z12, Z8, Z8;                 \
	VPORQ      Z8, inexact, inexact;        \
	VPADDD     Z13, Z9, Z9;                 \
	VPORQ      Z9, bad, bad;

#define TRUNCATE64(at, bad, inexact, STORE) \
	VCVTTPD2QQ Z8, Z9;                      \
	STORE      Z9, K1, (at)(DI);            \
	VCVTQQ2PD  Z9, Z12;                     \
	VSUBPD     Z12, Z8, Z8;                 \
	VPORQ      Z8, inexact, inexact;        \
	VPADDQ     Z13, Z9, Z9;                 \
	VPORQ      Z9, bad, bad;

// Integers become floats as signed numbers, and are converted back to see what was lost.
// The rule keeps out unsigned ones that have the sign bit.
#define INT32_TO_FLOAT32(at, bad, inexact, STORE) \
	VCVTDQ2PS  Z8, Z9;                            \
	STORE      Z9, K1, (at)(DI);                  \
	VCVTTPS2DQ Z9, Z12;                           \
	VPTERNLOGQ $0xF6, Z8, Z12, inexact;           \
	VPORQ      Z8, bad, bad;

#define INT64_TO_FLOAT32(at, bad, inexact, STORE) \
	VCVTQQ2PS  Z8, Y9;                            \
	STORE      Y9, K1, (at)(DI);                  \
	VCVTTPS2QQ Y9, Z12;                           \
	VPTERNLOGQ $0xF6, Z8, Z12, inexact;           \
	VPORQ      Z8, bad, bad;

#define INT64_TO_FLOAT64(at, bad, inexact, STORE) \
	VCVTQQ2PD  Z8, Z9;                            \
	STORE      Z9, K1, (at)(DI);                  \
	VCVTTPD2QQ Z9, Z12;                           \
	VPTERNLOGQ $0xF6, Z8, Z12, inexact;           \
	VPORQ      Z8, bad, bad;

// func castFloat32To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To8AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST32(4, 1, LOAD_FLOAT32, TRUNCATE32, VPMOVDB)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To16AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST32(4, 2, LOAD_FLOAT32, TRUNCATE32, VPMOVDW)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST32(4, 4, LOAD_FLOAT32, TRUNCATE32, VMOVDQU32)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(4, 8, WIDEN_FLOAT32, TRUNCATE64, VMOVDQU64)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To8AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 1, LOAD_FLOAT64, TRUNCATE64, VPMOVQB)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To16AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 2, LOAD_FLOAT64, TRUNCATE64, VPMOVQW)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 4, LOAD_FLOAT64, TRUNCATE64, VPMOVQD)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 8, LOAD_FLOAT64, TRUNCATE64, VMOVDQU64)
	MOVQ AX, ret+32(FP)
	RET

// func cast32ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32ToFloat32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST32(4, 4, LOAD_INT32, INT32_TO_FLOAT32, VMOVUPS)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 4, LOAD_INT64, INT64_TO_FLOAT32, VMOVUPS)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST64(8, 8, LOAD_INT64, INT64_TO_FLOAT64, VMOVUPD)
	MOVQ AX, ret+32(FP)
	RET
