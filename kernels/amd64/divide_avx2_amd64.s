//go:build !purego && !noasm

#include "textflag.h"
#include "go_asm.h"
#include "avx2.h"
#include "convert_avx2.h"

// Integer division goes through float64, where the truncated quotient of two
// numbers below 2^51 is exact. The result is checked like a cast, which catches
// both a zero divisor and an overflow. Larger 64-bit operands stop the kernel.
//
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
#define STRIDES(SIZE) STRIDE(R8, CX, SIZE) STRIDE(R9, CX, SIZE)
#define DIVIDE_END(SIZE) ADDQ R8, SI; ADDQ R9, DX; CONVERT_END(SIZE)

// The loads leave the j-th four rows of a in y, and those of b in Y12.
#define INT8(j, y, bad) VPMOVSXBQ (j*4)(SI), y; VPMOVSXBQ (j*4)(DX), Y12;
#define INT16(j, y, bad) VPMOVSXWQ (j*8)(SI), y; VPMOVSXWQ (j*8)(DX), Y12;
#define INT32(j, y, bad) VPMOVSXDQ (j*16)(SI), y; VPMOVSXDQ (j*16)(DX), Y12;
#define UINT8(j, y, bad) VPMOVZXBQ (j*4)(SI), y; VPMOVZXBQ (j*4)(DX), Y12;
#define UINT16(j, y, bad) VPMOVZXWQ (j*8)(SI), y; VPMOVZXWQ (j*8)(DX), Y12;
#define UINT32(j, y, bad) VPMOVZXDQ (j*16)(SI), y; VPMOVZXDQ (j*16)(DX), Y12;

#define WIDE(j, y, bad)           \
	VPADDQ  (j*32)(SI), Y13, y;   \
	VPADDQ  (j*32)(DX), Y13, Y12; \
	VPOR    y, Y12, y;            \
	VPOR    y, bad, bad;          \
	VMOVDQU (j*32)(SI), y;        \
	VMOVDQU (j*32)(DX), Y12;

// QUOTIENT goes to floats and back by MAGIC.
#define QUOTIENT(y, bad, inexact) \
	VPADDQ   Y15, y, y;           \
	VSUBPD   Y15, y, y;           \
	VPADDQ   Y15, Y12, Y12;       \
	VSUBPD   Y15, Y12, Y12;       \
	VDIVPD   Y12, y, y;           \
	VROUNDPD $11, y, y;           \
	VADDPD   Y15, y, y;           \
	VPSUBQ   Y15, y, y;           \
	VPADDQ   Y13, y, y;           \
	VPOR     y, bad, bad;

// func divideInt8AVX2(dst, a, b []int8, rule *castrule.Rule) int
TEXT ·divideInt8AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(1)
	CONVERT_BEGIN
	FROM64_TO8(INT8, QUOTIENT)
	DIVIDE_END(1)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt16AVX2(dst, a, b []int16, rule *castrule.Rule) int
TEXT ·divideInt16AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(2)
	CONVERT_BEGIN
	FROM64_TO16(INT16, QUOTIENT)
	DIVIDE_END(2)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt32AVX2(dst, a, b []int32, rule *castrule.Rule) int
TEXT ·divideInt32AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(4)
	CONVERT_BEGIN
	FROM64_TO32(INT32, QUOTIENT)
	DIVIDE_END(4)
	MOVQ AX, ret+80(FP)
	RET

// func divideInt64AVX2(dst, a, b []int64, rule *castrule.Rule) int
TEXT ·divideInt64AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(8)
	CONVERT_BEGIN
	FROM64_TO64(WIDE, QUOTIENT)
	DIVIDE_END(8)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint8AVX2(dst, a, b []uint8, rule *castrule.Rule) int
TEXT ·divideUint8AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(1)
	CONVERT_BEGIN
	FROM64_TO8(UINT8, QUOTIENT)
	DIVIDE_END(1)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint16AVX2(dst, a, b []uint16, rule *castrule.Rule) int
TEXT ·divideUint16AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(2)
	CONVERT_BEGIN
	FROM64_TO16(UINT16, QUOTIENT)
	DIVIDE_END(2)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint32AVX2(dst, a, b []uint32, rule *castrule.Rule) int
TEXT ·divideUint32AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(4)
	CONVERT_BEGIN
	FROM64_TO32(UINT32, QUOTIENT)
	DIVIDE_END(4)
	MOVQ AX, ret+80(FP)
	RET

// func divideUint64AVX2(dst, a, b []uint64, rule *castrule.Rule) int
TEXT ·divideUint64AVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rule+72(FP), R10
	STRIDES(8)
	CONVERT_BEGIN
	FROM64_TO64(WIDE, QUOTIENT)
	DIVIDE_END(8)
	MOVQ AX, ret+80(FP)
	RET
