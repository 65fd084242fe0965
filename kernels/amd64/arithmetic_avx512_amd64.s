//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// 64-bit multiplication, which AVX2 lacks. The same product in float64 tells
// whether it could have overflowed: from 2^62 on, the portable twin decides.
// Registers are CHECKED's, and:
//
//	DI      dst
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	Z13     2^-61, which brings 2^62 to the least float with the top exponent bit
#define PRODUCT(k, bad, unused, TO_FLOAT, unused2) \
	VMOVDQU64.Z (k*64)(SI), K1, Z8;                \
	VMOVDQU64.Z (k*64)(DX), K1, Z9;                \
	VPXORQ      Z12, Z12, Z12;                     \
	VPMULLQ     Z8, Z9, Z12;                       \
	VMOVDQU64   Z12, K1, (k*64)(DI);               \
	TO_FLOAT    Z8, Z8;                            \
	TO_FLOAT    Z9, Z9;                            \
	VMULPD      Z13, Z8, Z8;                       \
	VMULPD      Z9, Z8, Z8;                        \
	VPORQ       Z8, bad, bad;

#define ADVANCE ADDQ R8, SI; ADDQ R9, DX; ADDQ $512, DI;

// PRODUCT clears Z12 first because, on recent Intel cores, VPMULLQ waits for its destination.
#define MULTIPLY(TO_FLOAT)            \
	STRIDE(R8, CX, 8)                 \
	STRIDE(R9, CX, 8)                 \
	SPLAT512(0x4000000000000000, Z10) \
	SPLAT512(0, Z11)                  \
	SPLAT512(0x3C20000000000000, Z13) \
	CHECKED(ZMM64, PRODUCT, TO_FLOAT, 0, ADVANCE)

// func MultiplyInt64AVX512(dst, a, b []int64) int
TEXT ·MultiplyInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MULTIPLY(VCVTQQ2PD)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint64AVX512(dst, a, b []uint64) int
TEXT ·MultiplyUint64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MULTIPLY(VCVTUQQ2PD)
	MOVQ AX, ret+72(FP)
	RET
