//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "avx512.h"

// Conversions between integers and floats, which AVX-512 does natively at 64 bits.
// Other casts gain only width, and stay with AVX2. Registers are CHECKED's, and:
//
//	DI, SI  dst, src
//	R10     the castrule.Rule
//	Z13     Rule.Bias
#define ADVANCE(FROM_SIZE, TO_SIZE) NEXT(FROM_SIZE) ADDQ $(64*TO_SIZE), DI;

#define CAST(FROM_SIZE, TO_SIZE, EACH, STEP, STORE) \
	VPBROADCASTQ rule_Outside(R10), Z10;            \
	VPBROADCASTQ rule_Inexact(R10), Z11;            \
	VPBROADCASTQ rule_Bias(R10), Z13;               \
	CHECKED(EACH, STEP, STORE, TO_SIZE, ADVANCE(FROM_SIZE, TO_SIZE))

// TRUNCATE converts the floats in Z8. What that takes off is below 1, unless the
// float was out of the lane's range: then it is at least 2, or NaN.
#define TRUNCATE(at, bad, inexact, STORE, TO_INT, TO_FLOAT, SUB, ADD) \
	TO_INT   Z8, Z9;                                                  \
	STORE    Z9, K1, (at)(DI);                                        \
	TO_FLOAT Z9, Z12;                                                 \
	SUB      Z12, Z8, Z8;                                             \
	VPORQ    Z8, inexact, inexact;                                    \
	ADD      Z13, Z9, Z9;                                             \
	VPORQ    Z9, bad, bad;

#define FLOAT32(k, bad, inexact, STORE, SIZE) \
	VMOVUPS.Z (k*64)(SI), K1, Z8;             \
	TRUNCATE(k*16*SIZE, bad, inexact, STORE, VCVTTPS2DQ, VCVTDQ2PS, VSUBPS, VPADDD)

#define FLOAT64(k, bad, inexact, STORE, SIZE) \
	VMOVUPD.Z (k*64)(SI), K1, Z8;             \
	TRUNCATE(k*8*SIZE, bad, inexact, STORE, VCVTTPD2QQ, VCVTQQ2PD, VSUBPD, VPADDQ)

#define WIDE_FLOAT32(k, bad, inexact, STORE, SIZE) \
	WIDEN_FLOAT32(k, Z8)                           \
	TRUNCATE(k*8*SIZE, bad, inexact, STORE, VCVTTPD2QQ, VCVTQQ2PD, VSUBPD, VPADDQ)

// ROUND_TRIP converts integers as signed, by way of float. The rule keeps out unsigned
// ones that have the sign bit.
#define ROUND_TRIP(k, at, bad, inexact, LOAD, TO_FLOAT, float, STORE, TO_INT) \
	LOAD       (k*64)(SI), K1, Z8;                                            \
	TO_FLOAT   Z8, float;                                                     \
	STORE      float, K1, (at)(DI);                                           \
	TO_INT     float, Z12;                                                    \
	VPTERNLOGQ $0xF6, Z8, Z12, inexact;                                       \
	VPORQ      Z8, bad, bad;

#define INT32_TO_FLOAT32(k, bad, inexact, STORE, SIZE) ROUND_TRIP(k, k*64, bad, inexact, VMOVDQU32.Z, VCVTDQ2PS, Z9, STORE, VCVTTPS2DQ)
#define INT64_TO_FLOAT32(k, bad, inexact, STORE, SIZE) ROUND_TRIP(k, k*32, bad, inexact, VMOVDQU64.Z, VCVTQQ2PS, Y9, STORE, VCVTTPS2QQ)
#define INT64_TO_FLOAT64(k, bad, inexact, STORE, SIZE) ROUND_TRIP(k, k*64, bad, inexact, VMOVDQU64.Z, VCVTQQ2PD, Z9, STORE, VCVTTPD2QQ)

// func castFloat32To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To8AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(4, 1, ZMM32, FLOAT32, VPMOVDB)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To16AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(4, 2, ZMM32, FLOAT32, VPMOVDW)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(4, 4, ZMM32, FLOAT32, VMOVDQU32)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat32To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat32To64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(4, 8, ZMM64, WIDE_FLOAT32, VMOVDQU64)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To8AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To8AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 1, ZMM64, FLOAT64, VPMOVQB)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To16AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To16AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 2, ZMM64, FLOAT64, VPMOVQW)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 4, ZMM64, FLOAT64, VPMOVQD)
	MOVQ AX, ret+32(FP)
	RET

// func castFloat64To64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·castFloat64To64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 8, ZMM64, FLOAT64, VMOVDQU64)
	MOVQ AX, ret+32(FP)
	RET

// func cast32ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast32ToFloat32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(4, 4, ZMM32, INT32_TO_FLOAT32, VMOVUPS)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat32AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat32AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 4, ZMM64, INT64_TO_FLOAT32, VMOVUPS)
	MOVQ AX, ret+32(FP)
	RET

// func cast64ToFloat64AVX512(dst, src *byte, rows int, rule *castrule.Rule) int
TEXT ·cast64ToFloat64AVX512(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), CX
	MOVQ rule+24(FP), R10
	CAST(8, 8, ZMM64, INT64_TO_FLOAT64, VMOVUPD)
	MOVQ AX, ret+32(FP)
	RET
