//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Checked arithmetic. LOOP_BEGIN and LOOP_END, or their CHECKED and WIDE versions, loop over
// the block between them. Registers are BLOCKS', and:
//
//	R1, R2  a, b
//	R4, R5  their lengths on entry, then their strides
//	0-3     not zero if a lane overflowed
//	16-19   four vectors of a, then of the result
//	20-23   those of b
//	24, 25  scratch
#define LOOP_BEGIN(SIZE) STRIDE(R4, R3, SIZE) STRIDE(R5, R3, SIZE) BLOCKS
#define LOOP_END(SIZE) ADD R4, R1; ADD R5, R2; BLOCKS_END(SIZE)

#define CHECKED_BEGIN(SIZE) STRIDE(R4, R3, SIZE) STRIDE(R5, R3, SIZE) ZERO_0_TO_3 BLOCKS
#define CHECKED_END(SIZE)                                                                    \
	ORR_16B(16, 0, 1) ORR_16B(17, 2, 3) ORR_16B(16, 16, 17) UMAXP_4S(16, 16, 16) STOP_IF_SET \
	ADD R4, R1; ADD R5, R2; BLOCKS_END(SIZE)

// A step does the k-th four vectors of the block.
#define LOAD_B(k) FLDPQ (k*64)(R2), (F20, F21); FLDPQ (k*64+32)(R2), (F22, F23);

#define FLOAT(k, OP)                                            \
	LOAD_QUAD(k, R1) LOAD_B(k)                                  \
	OP(16, 16, 20) OP(17, 17, 21) OP(18, 18, 22) OP(19, 19, 23) \
	STORE_QUAD(k, R0)

// A sum or difference overflowed where saturating gives something else.
#define SUM(k, OP, SATURATING)                                                  \
	LOAD_QUAD(k, R1) LOAD_B(k)                                                  \
	SATURATING(24, 16, 20) OP(16, 16, 20) EOR_16B(24, 24, 16) ORR_16B(0, 0, 24) \
	SATURATING(24, 17, 21) OP(17, 17, 21) EOR_16B(24, 24, 17) ORR_16B(1, 1, 24) \
	SATURATING(24, 18, 22) OP(18, 18, 22) EOR_16B(24, 24, 18) ORR_16B(2, 2, 24) \
	SATURATING(24, 19, 23) OP(19, 19, 23) EOR_16B(24, 24, 19) ORR_16B(3, 3, 24) \
	STORE_QUAD(k, R0)

// The high half of a product must be the extension of the low half.
#define MUL_SIGNED(k, MULL, MULL2, LOW, HIGH, NEGATIVE)                                                                        \
	LOAD_QUAD(k, R1) LOAD_B(k)                                                                                                 \
	MULL(24, 16, 20) MULL2(25, 16, 20) LOW(16, 24, 25) HIGH(24, 24, 25) NEGATIVE(25, 16) EOR_16B(24, 24, 25) ORR_16B(0, 0, 24) \
	MULL(24, 17, 21) MULL2(25, 17, 21) LOW(17, 24, 25) HIGH(24, 24, 25) NEGATIVE(25, 17) EOR_16B(24, 24, 25) ORR_16B(1, 1, 24) \
	MULL(24, 18, 22) MULL2(25, 18, 22) LOW(18, 24, 25) HIGH(24, 24, 25) NEGATIVE(25, 18) EOR_16B(24, 24, 25) ORR_16B(2, 2, 24) \
	MULL(24, 19, 23) MULL2(25, 19, 23) LOW(19, 24, 25) HIGH(24, 24, 25) NEGATIVE(25, 19) EOR_16B(24, 24, 25) ORR_16B(3, 3, 24) \
	STORE_QUAD(k, R0)

#define MUL_UNSIGNED(k, MULL, MULL2, LOW, HIGH)                                           \
	LOAD_QUAD(k, R1) LOAD_B(k)                                                            \
	MULL(24, 16, 20) MULL2(25, 16, 20) LOW(16, 24, 25) HIGH(24, 24, 25) ORR_16B(0, 0, 24) \
	MULL(24, 17, 21) MULL2(25, 17, 21) LOW(17, 24, 25) HIGH(24, 24, 25) ORR_16B(1, 1, 24) \
	MULL(24, 18, 22) MULL2(25, 18, 22) LOW(18, 24, 25) HIGH(24, 24, 25) ORR_16B(2, 2, 24) \
	MULL(24, 19, 23) MULL2(25, 19, 23) LOW(19, 24, 25) HIGH(24, 24, 25) ORR_16B(3, 3, 24) \
	STORE_QUAD(k, R0)

// NEON has no 64-bit multiply, so these steps do the j-th two rows in general registers.
// R13 collects the high halves that are wrong.
#define WIDE_BEGIN STRIDE(R4, R3, 8) STRIDE(R5, R3, 8) MOVD ZR, R13; BLOCKS
#define WIDE_END CBNZ R13, stop; ADD R4, R1; ADD R5, R2; BLOCKS_END(8)

#define MUL_INT64(j, unused, unused2)                               \
	LDP (j*16)(R1), (R9, R10);                                      \
	LDP (j*16)(R2), (R11, R12);                                     \
	SMULH R9, R11, R8; MUL R11, R9; EOR R9->63, R8; ORR R8, R13;    \
	SMULH R10, R12, R8; MUL R12, R10; EOR R10->63, R8; ORR R8, R13; \
	STP (R9, R10), (j*16)(R0);

#define MUL_UINT64(j, unused, unused2)             \
	LDP (j*16)(R1), (R9, R10);                     \
	LDP (j*16)(R2), (R11, R12);                    \
	UMULH R9, R11, R8; MUL R11, R9; ORR R8, R13;   \
	UMULH R10, R12, R8; MUL R12, R10; ORR R8, R13; \
	STP (R9, R10), (j*16)(R0);

// func AddInt8NEON(dst, a, b []int8) int
TEXT ·AddInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	SUM(0, ADD_16B, SQADD_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func AddInt16NEON(dst, a, b []int16) int
TEXT ·AddInt16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	SUM(0, ADD_8H, SQADD_8H) SUM(1, ADD_8H, SQADD_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func AddInt32NEON(dst, a, b []int32) int
TEXT ·AddInt32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	SUM(0, ADD_4S, SQADD_4S) SUM(1, ADD_4S, SQADD_4S) SUM(2, ADD_4S, SQADD_4S) SUM(3, ADD_4S, SQADD_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func AddInt64NEON(dst, a, b []int64) int
TEXT ·AddInt64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(8)
	SUM(0, ADD_2D, SQADD_2D) SUM(1, ADD_2D, SQADD_2D) SUM(2, ADD_2D, SQADD_2D) SUM(3, ADD_2D, SQADD_2D)
	SUM(4, ADD_2D, SQADD_2D) SUM(5, ADD_2D, SQADD_2D) SUM(6, ADD_2D, SQADD_2D) SUM(7, ADD_2D, SQADD_2D)
	CHECKED_END(8)
	MOVD R6, ret+72(FP)
	RET

// func AddUint8NEON(dst, a, b []uint8) int
TEXT ·AddUint8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	SUM(0, ADD_16B, UQADD_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func AddUint16NEON(dst, a, b []uint16) int
TEXT ·AddUint16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	SUM(0, ADD_8H, UQADD_8H) SUM(1, ADD_8H, UQADD_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func AddUint32NEON(dst, a, b []uint32) int
TEXT ·AddUint32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	SUM(0, ADD_4S, UQADD_4S) SUM(1, ADD_4S, UQADD_4S) SUM(2, ADD_4S, UQADD_4S) SUM(3, ADD_4S, UQADD_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func AddUint64NEON(dst, a, b []uint64) int
TEXT ·AddUint64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(8)
	SUM(0, ADD_2D, UQADD_2D) SUM(1, ADD_2D, UQADD_2D) SUM(2, ADD_2D, UQADD_2D) SUM(3, ADD_2D, UQADD_2D)
	SUM(4, ADD_2D, UQADD_2D) SUM(5, ADD_2D, UQADD_2D) SUM(6, ADD_2D, UQADD_2D) SUM(7, ADD_2D, UQADD_2D)
	CHECKED_END(8)
	MOVD R6, ret+72(FP)
	RET

// func SubtractInt8NEON(dst, a, b []int8) int
TEXT ·SubtractInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	SUM(0, SUB_16B, SQSUB_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func SubtractInt16NEON(dst, a, b []int16) int
TEXT ·SubtractInt16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	SUM(0, SUB_8H, SQSUB_8H) SUM(1, SUB_8H, SQSUB_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func SubtractInt32NEON(dst, a, b []int32) int
TEXT ·SubtractInt32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	SUM(0, SUB_4S, SQSUB_4S) SUM(1, SUB_4S, SQSUB_4S) SUM(2, SUB_4S, SQSUB_4S) SUM(3, SUB_4S, SQSUB_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func SubtractInt64NEON(dst, a, b []int64) int
TEXT ·SubtractInt64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(8)
	SUM(0, SUB_2D, SQSUB_2D) SUM(1, SUB_2D, SQSUB_2D) SUM(2, SUB_2D, SQSUB_2D) SUM(3, SUB_2D, SQSUB_2D)
	SUM(4, SUB_2D, SQSUB_2D) SUM(5, SUB_2D, SQSUB_2D) SUM(6, SUB_2D, SQSUB_2D) SUM(7, SUB_2D, SQSUB_2D)
	CHECKED_END(8)
	MOVD R6, ret+72(FP)
	RET

// func SubtractUint8NEON(dst, a, b []uint8) int
TEXT ·SubtractUint8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	SUM(0, SUB_16B, UQSUB_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func SubtractUint16NEON(dst, a, b []uint16) int
TEXT ·SubtractUint16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	SUM(0, SUB_8H, UQSUB_8H) SUM(1, SUB_8H, UQSUB_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func SubtractUint32NEON(dst, a, b []uint32) int
TEXT ·SubtractUint32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	SUM(0, SUB_4S, UQSUB_4S) SUM(1, SUB_4S, UQSUB_4S) SUM(2, SUB_4S, UQSUB_4S) SUM(3, SUB_4S, UQSUB_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func SubtractUint64NEON(dst, a, b []uint64) int
TEXT ·SubtractUint64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(8)
	SUM(0, SUB_2D, UQSUB_2D) SUM(1, SUB_2D, UQSUB_2D) SUM(2, SUB_2D, UQSUB_2D) SUM(3, SUB_2D, UQSUB_2D)
	SUM(4, SUB_2D, UQSUB_2D) SUM(5, SUB_2D, UQSUB_2D) SUM(6, SUB_2D, UQSUB_2D) SUM(7, SUB_2D, UQSUB_2D)
	CHECKED_END(8)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyInt8NEON(dst, a, b []int8) int
TEXT ·MultiplyInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	MUL_SIGNED(0, SMULL_8B, SMULL2_16B, UZP1_16B, UZP2_16B, CMLTZ_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyInt16NEON(dst, a, b []int16) int
TEXT ·MultiplyInt16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	MUL_SIGNED(0, SMULL_4H, SMULL2_8H, UZP1_8H, UZP2_8H, CMLTZ_8H)
	MUL_SIGNED(1, SMULL_4H, SMULL2_8H, UZP1_8H, UZP2_8H, CMLTZ_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyInt32NEON(dst, a, b []int32) int
TEXT ·MultiplyInt32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	MUL_SIGNED(0, SMULL_2S, SMULL2_4S, UZP1_4S, UZP2_4S, CMLTZ_4S)
	MUL_SIGNED(1, SMULL_2S, SMULL2_4S, UZP1_4S, UZP2_4S, CMLTZ_4S)
	MUL_SIGNED(2, SMULL_2S, SMULL2_4S, UZP1_4S, UZP2_4S, CMLTZ_4S)
	MUL_SIGNED(3, SMULL_2S, SMULL2_4S, UZP1_4S, UZP2_4S, CMLTZ_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyInt64NEON(dst, a, b []int64) int
TEXT ·MultiplyInt64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	WIDE_BEGIN
	TIMES32(MUL_INT64, 0, 0)
	WIDE_END
	MOVD R6, ret+72(FP)
	RET

// func MultiplyUint8NEON(dst, a, b []uint8) int
TEXT ·MultiplyUint8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(1)
	MUL_UNSIGNED(0, UMULL_8B, UMULL2_16B, UZP1_16B, UZP2_16B)
	CHECKED_END(1)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyUint16NEON(dst, a, b []uint16) int
TEXT ·MultiplyUint16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(2)
	MUL_UNSIGNED(0, UMULL_4H, UMULL2_8H, UZP1_8H, UZP2_8H)
	MUL_UNSIGNED(1, UMULL_4H, UMULL2_8H, UZP1_8H, UZP2_8H)
	CHECKED_END(2)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyUint32NEON(dst, a, b []uint32) int
TEXT ·MultiplyUint32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED_BEGIN(4)
	MUL_UNSIGNED(0, UMULL_2S, UMULL2_4S, UZP1_4S, UZP2_4S)
	MUL_UNSIGNED(1, UMULL_2S, UMULL2_4S, UZP1_4S, UZP2_4S)
	MUL_UNSIGNED(2, UMULL_2S, UMULL2_4S, UZP1_4S, UZP2_4S)
	MUL_UNSIGNED(3, UMULL_2S, UMULL2_4S, UZP1_4S, UZP2_4S)
	CHECKED_END(4)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyUint64NEON(dst, a, b []uint64) int
TEXT ·MultiplyUint64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	WIDE_BEGIN
	TIMES32(MUL_UINT64, 0, 0)
	WIDE_END
	MOVD R6, ret+72(FP)
	RET

// func AddFloat32NEON(dst, a, b []float32) int
TEXT ·AddFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(4)
	FLOAT(0, FADD_4S) FLOAT(1, FADD_4S) FLOAT(2, FADD_4S) FLOAT(3, FADD_4S)
	LOOP_END(4)
	MOVD R6, ret+72(FP)
	RET

// func SubtractFloat32NEON(dst, a, b []float32) int
TEXT ·SubtractFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(4)
	FLOAT(0, FSUB_4S) FLOAT(1, FSUB_4S) FLOAT(2, FSUB_4S) FLOAT(3, FSUB_4S)
	LOOP_END(4)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyFloat32NEON(dst, a, b []float32) int
TEXT ·MultiplyFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(4)
	FLOAT(0, FMUL_4S) FLOAT(1, FMUL_4S) FLOAT(2, FMUL_4S) FLOAT(3, FMUL_4S)
	LOOP_END(4)
	MOVD R6, ret+72(FP)
	RET

// func DivideFloat32NEON(dst, a, b []float32) int
TEXT ·DivideFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(4)
	FLOAT(0, FDIV_4S) FLOAT(1, FDIV_4S) FLOAT(2, FDIV_4S) FLOAT(3, FDIV_4S)
	LOOP_END(4)
	MOVD R6, ret+72(FP)
	RET

// func AddFloat64NEON(dst, a, b []float64) int
TEXT ·AddFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(8)
	FLOAT(0, FADD_2D) FLOAT(1, FADD_2D) FLOAT(2, FADD_2D) FLOAT(3, FADD_2D)
	FLOAT(4, FADD_2D) FLOAT(5, FADD_2D) FLOAT(6, FADD_2D) FLOAT(7, FADD_2D)
	LOOP_END(8)
	MOVD R6, ret+72(FP)
	RET

// func SubtractFloat64NEON(dst, a, b []float64) int
TEXT ·SubtractFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(8)
	FLOAT(0, FSUB_2D) FLOAT(1, FSUB_2D) FLOAT(2, FSUB_2D) FLOAT(3, FSUB_2D)
	FLOAT(4, FSUB_2D) FLOAT(5, FSUB_2D) FLOAT(6, FSUB_2D) FLOAT(7, FSUB_2D)
	LOOP_END(8)
	MOVD R6, ret+72(FP)
	RET

// func MultiplyFloat64NEON(dst, a, b []float64) int
TEXT ·MultiplyFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(8)
	FLOAT(0, FMUL_2D) FLOAT(1, FMUL_2D) FLOAT(2, FMUL_2D) FLOAT(3, FMUL_2D)
	FLOAT(4, FMUL_2D) FLOAT(5, FMUL_2D) FLOAT(6, FMUL_2D) FLOAT(7, FMUL_2D)
	LOOP_END(8)
	MOVD R6, ret+72(FP)
	RET

// func DivideFloat64NEON(dst, a, b []float64) int
TEXT ·DivideFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	LOOP_BEGIN(8)
	FLOAT(0, FDIV_2D) FLOAT(1, FDIV_2D) FLOAT(2, FDIV_2D) FLOAT(3, FDIV_2D)
	FLOAT(4, FDIV_2D) FLOAT(5, FDIV_2D) FLOAT(6, FDIV_2D) FLOAT(7, FDIV_2D)
	LOOP_END(8)
	MOVD R6, ret+72(FP)
	RET
