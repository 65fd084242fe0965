//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// Checked integer arithmetic. ARITHMETICn is the loop for n-bit lanes, and stops after a
// block that overflowed. Its STEP(OP) computes Z12 from a in Z8 and b in Z9, and ORs into
// Z0 something that has a bit of OVERFLOW set if a lane overflowed.
//
//	DI      dst
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	R10     dst's stride
//	CX      rows left
//	AX      rows done
//	Z10     OVERFLOW
//	Z13     CONSTANT, which is the step's
#define LOAD(k, MOVE) MOVE.Z (k*64)(SI), K1, Z8; MOVE.Z (k*64)(DX), K1, Z9;
#define STORE(k, MOVE) MOVE Z12, K1, (k*64)(DI);
#define STOP_IF_OVERFLOWED VPTESTMQ Z10, Z0, K3; KORTESTB K3, K3; JNZ stop;
#define ADVANCE ADDQ R8, SI; ADDQ R9, DX; ADDQ R10, DI; ADDQ $64, AX;

#define ARITHMETIC8(STEP, OP, OVERFLOW, CONSTANT)                     \
	STRIDE(R8, CX, 1) STRIDE(R9, CX, 1) MOVL $(64*1), R10;            \
	SPLAT512(OVERFLOW, Z10) SPLAT512(CONSTANT, Z13) ZERO_ACCUMULATORS \
	CHECKED_BEGIN BLOCKS FETCH8                                       \
	LOAD(0, VMOVDQU8) STEP(OP) STORE(0, VMOVDQU8)                     \
	STOP_IF_OVERFLOWED ADVANCE BLOCKS_END(stop) FIRST(CX, K2)         \
	ROWS(0) LOAD(0, VMOVDQU8) STEP(OP) STORE(0, VMOVDQU8)             \
	STOP_IF_OVERFLOWED CHECKED_END

#define ARITHMETIC16(STEP, OP, OVERFLOW, CONSTANT)                                                                   \
	STRIDE(R8, CX, 2) STRIDE(R9, CX, 2) MOVL $(64*2), R10;                                                           \
	SPLAT512(OVERFLOW, Z10) SPLAT512(CONSTANT, Z13) ZERO_ACCUMULATORS                                                \
	CHECKED_BEGIN BLOCKS FETCH16                                                                                     \
	LOAD(0, VMOVDQU16) STEP(OP) STORE(0, VMOVDQU16) LOAD(1, VMOVDQU16) STEP(OP) STORE(1, VMOVDQU16)                  \
	STOP_IF_OVERFLOWED ADVANCE BLOCKS_END(stop) FIRST(CX, K2)                                                        \
	ROWS(0) LOAD(0, VMOVDQU16) STEP(OP) STORE(0, VMOVDQU16) ROWS(32) LOAD(1, VMOVDQU16) STEP(OP) STORE(1, VMOVDQU16) \
	STOP_IF_OVERFLOWED CHECKED_END

#define ARITHMETIC32(STEP, OP, OVERFLOW, CONSTANT)                                                                    \
	STRIDE(R8, CX, 4) STRIDE(R9, CX, 4) MOVL $(64*4), R10;                                                            \
	SPLAT512(OVERFLOW, Z10) SPLAT512(CONSTANT, Z13) ZERO_ACCUMULATORS                                                 \
	CHECKED_BEGIN BLOCKS FETCH32                                                                                      \
	LOAD(0, VMOVDQU32) STEP(OP) STORE(0, VMOVDQU32) LOAD(1, VMOVDQU32) STEP(OP) STORE(1, VMOVDQU32)                   \
	LOAD(2, VMOVDQU32) STEP(OP) STORE(2, VMOVDQU32) LOAD(3, VMOVDQU32) STEP(OP) STORE(3, VMOVDQU32)                   \
	STOP_IF_OVERFLOWED ADVANCE BLOCKS_END(stop) FIRST(CX, K2)                                                         \
	ROWS(0) LOAD(0, VMOVDQU32) STEP(OP) STORE(0, VMOVDQU32) ROWS(16) LOAD(1, VMOVDQU32) STEP(OP) STORE(1, VMOVDQU32)  \
	ROWS(32) LOAD(2, VMOVDQU32) STEP(OP) STORE(2, VMOVDQU32) ROWS(48) LOAD(3, VMOVDQU32) STEP(OP) STORE(3, VMOVDQU32) \
	STOP_IF_OVERFLOWED CHECKED_END

#define ARITHMETIC64(STEP, OP, OVERFLOW, CONSTANT)                                                                    \
	STRIDE(R8, CX, 8) STRIDE(R9, CX, 8) MOVL $(64*8), R10;                                                            \
	SPLAT512(OVERFLOW, Z10) SPLAT512(CONSTANT, Z13) ZERO_ACCUMULATORS                                                 \
	CHECKED_BEGIN BLOCKS FETCH64                                                                                      \
	LOAD(0, VMOVDQU64) STEP(OP) STORE(0, VMOVDQU64) LOAD(1, VMOVDQU64) STEP(OP) STORE(1, VMOVDQU64)                   \
	LOAD(2, VMOVDQU64) STEP(OP) STORE(2, VMOVDQU64) LOAD(3, VMOVDQU64) STEP(OP) STORE(3, VMOVDQU64)                   \
	LOAD(4, VMOVDQU64) STEP(OP) STORE(4, VMOVDQU64) LOAD(5, VMOVDQU64) STEP(OP) STORE(5, VMOVDQU64)                   \
	LOAD(6, VMOVDQU64) STEP(OP) STORE(6, VMOVDQU64) LOAD(7, VMOVDQU64) STEP(OP) STORE(7, VMOVDQU64)                   \
	STOP_IF_OVERFLOWED ADVANCE BLOCKS_END(stop) FIRST(CX, K2)                                                         \
	ROWS(0) LOAD(0, VMOVDQU64) STEP(OP) STORE(0, VMOVDQU64) ROWS(8) LOAD(1, VMOVDQU64) STEP(OP) STORE(1, VMOVDQU64)   \
	ROWS(16) LOAD(2, VMOVDQU64) STEP(OP) STORE(2, VMOVDQU64) ROWS(24) LOAD(3, VMOVDQU64) STEP(OP) STORE(3, VMOVDQU64) \
	ROWS(32) LOAD(4, VMOVDQU64) STEP(OP) STORE(4, VMOVDQU64) ROWS(40) LOAD(5, VMOVDQU64) STEP(OP) STORE(5, VMOVDQU64) \
	ROWS(48) LOAD(6, VMOVDQU64) STEP(OP) STORE(6, VMOVDQU64) ROWS(56) LOAD(7, VMOVDQU64) STEP(OP) STORE(7, VMOVDQU64) \
	STOP_IF_OVERFLOWED CHECKED_END

// A sum or difference overflows for some of the eight patterns of a's, b's and its own
// top bits. VPTERNLOGQ's table has those set.
#define ADD_SIGNED(OP) OP Z9, Z8, Z12; VPTERNLOGQ $0x42, Z12, Z9, Z8; VPORQ Z8, Z0, Z0;
#define SUB_SIGNED(OP) OP Z9, Z8, Z12; VPTERNLOGQ $0x18, Z12, Z9, Z8; VPORQ Z8, Z0, Z0;
#define ADD_UNSIGNED(OP) OP Z9, Z8, Z12; VPTERNLOGQ $0xD4, Z12, Z9, Z8; VPORQ Z8, Z0, Z0;
#define SUB_UNSIGNED(OP) OP Z9, Z8, Z12; VPTERNLOGQ $0x8E, Z12, Z9, Z8; VPORQ Z8, Z0, Z0;

// 8 and 32 bits multiply their even and odd lanes apart, at double width. The bias in
// Z13 makes the range of such a product start at zero.
//
// With both bytes at the top of a word, the high half of the product is theirs. Z10 has the odd bytes.
#define MUL8(HIGH)                   \
	VPSLLW     $8, Z8, Z14;          \
	VPSLLW     $8, Z9, Z15;          \
	HIGH       Z14, Z15, Z14;        \
	VPANDQ     Z10, Z8, Z8;          \
	VPANDQ     Z10, Z9, Z9;          \
	HIGH       Z8, Z9, Z8;           \
	VPSLLW     $8, Z8, Z12;          \
	VPTERNLOGQ $0xF4, Z10, Z14, Z12; \
	VPADDW     Z13, Z14, Z14;        \
	VPADDW     Z13, Z8, Z8;          \
	VPTERNLOGQ $0xFE, Z14, Z8, Z0;

// The high half of a product must be the extension of the low half. Z13 is all ones if that has a sign.
#define MUL16(HIGH)                \
	VPMULLW    Z8, Z9, Z12;        \
	HIGH       Z8, Z9, Z8;         \
	VPSRAW     $15, Z12, Z9;       \
	VPTERNLOGQ $0x78, Z13, Z9, Z8; \
	VPORQ      Z8, Z0, Z0;

#define MUL32(WIDE)           \
	VPMULLD    Z8, Z9, Z12;   \
	WIDE       Z8, Z9, Z14;   \
	VPSRLQ     $32, Z8, Z8;   \
	VPSRLQ     $32, Z9, Z9;   \
	WIDE       Z8, Z9, Z8;    \
	VPADDQ     Z13, Z14, Z14; \
	VPADDQ     Z13, Z8, Z8;   \
	VPTERNLOGQ $0xFE, Z14, Z8, Z0;

// The same product in float64 tells whether it could have overflowed: from 2^62 on, the
// portable version decides. Z13 is 2^-61, which brings 2^62 to the least float with the top
// exponent bit. Z12 is cleared because, on recent Intel cores, VPMULLQ waits for its destination.
#define MUL64(TO_FLOAT)     \
	VPXORQ   Z12, Z12, Z12; \
	VPMULLQ  Z8, Z9, Z12;   \
	TO_FLOAT Z8, Z8;        \
	TO_FLOAT Z9, Z9;        \
	VMULPD   Z13, Z8, Z8;   \
	VMULPD   Z9, Z8, Z8;    \
	VPORQ    Z8, Z0, Z0;

// func AddInt8AVX512(dst, a, b []int8) int
TEXT ·AddInt8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(ADD_SIGNED, VPADDB, SIGN8, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt16AVX512(dst, a, b []int16) int
TEXT ·AddInt16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(ADD_SIGNED, VPADDW, SIGN16, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt32AVX512(dst, a, b []int32) int
TEXT ·AddInt32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(ADD_SIGNED, VPADDD, SIGN32, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt64AVX512(dst, a, b []int64) int
TEXT ·AddInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC64(ADD_SIGNED, VPADDQ, SIGN64, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint8AVX512(dst, a, b []uint8) int
TEXT ·AddUint8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(ADD_UNSIGNED, VPADDB, SIGN8, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint16AVX512(dst, a, b []uint16) int
TEXT ·AddUint16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(ADD_UNSIGNED, VPADDW, SIGN16, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint32AVX512(dst, a, b []uint32) int
TEXT ·AddUint32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(ADD_UNSIGNED, VPADDD, SIGN32, 0)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint64AVX512(dst, a, b []uint64) int
TEXT ·AddUint64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC64(ADD_UNSIGNED, VPADDQ, SIGN64, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt8AVX512(dst, a, b []int8) int
TEXT ·SubtractInt8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(SUB_SIGNED, VPSUBB, SIGN8, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt16AVX512(dst, a, b []int16) int
TEXT ·SubtractInt16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(SUB_SIGNED, VPSUBW, SIGN16, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt32AVX512(dst, a, b []int32) int
TEXT ·SubtractInt32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(SUB_SIGNED, VPSUBD, SIGN32, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt64AVX512(dst, a, b []int64) int
TEXT ·SubtractInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC64(SUB_SIGNED, VPSUBQ, SIGN64, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint8AVX512(dst, a, b []uint8) int
TEXT ·SubtractUint8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(SUB_UNSIGNED, VPSUBB, SIGN8, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint16AVX512(dst, a, b []uint16) int
TEXT ·SubtractUint16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(SUB_UNSIGNED, VPSUBW, SIGN16, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint32AVX512(dst, a, b []uint32) int
TEXT ·SubtractUint32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(SUB_UNSIGNED, VPSUBD, SIGN32, 0)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint64AVX512(dst, a, b []uint64) int
TEXT ·SubtractUint64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC64(SUB_UNSIGNED, VPSUBQ, SIGN64, 0)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt8AVX512(dst, a, b []int8) int
TEXT ·MultiplyInt8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(MUL8, VPMULHW, 0xFF00FF00FF00FF00, 0x0080008000800080)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt16AVX512(dst, a, b []int16) int
TEXT ·MultiplyInt16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(MUL16, VPMULHW, -1, -1)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt32AVX512(dst, a, b []int32) int
TEXT ·MultiplyInt32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(MUL32, VPMULDQ, 0xFFFFFFFF00000000, 0x80000000)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt64AVX512(dst, a, b []int64) int
TEXT ·MultiplyInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC64(MUL64, VCVTQQ2PD, 0x4000000000000000, 0x3C20000000000000)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint8AVX512(dst, a, b []uint8) int
TEXT ·MultiplyUint8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC8(MUL8, VPMULHUW, 0xFF00FF00FF00FF00, 0)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint16AVX512(dst, a, b []uint16) int
TEXT ·MultiplyUint16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC16(MUL16, VPMULHUW, -1, 0)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint32AVX512(dst, a, b []uint32) int
TEXT ·MultiplyUint32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	ARITHMETIC32(MUL32, VPMULUDQ, 0xFFFFFFFF00000000, 0)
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
	ARITHMETIC64(MUL64, VCVTUQQ2PD, 0x4000000000000000, 0x3C20000000000000)
	MOVQ AX, ret+72(FP)
	RET
