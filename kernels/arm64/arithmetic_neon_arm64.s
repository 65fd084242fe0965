//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Checked arithmetic. STEP(a, b, bad, X, Y) replaces register a by the result, and ORs
// into bad something that is not zero if a lane overflowed. X and Y are its
// instructions; it may clobber 24 and 25. Registers are BLOCKS', and:
//
//	R1, R2  a, b
//	R4, R5  their lengths on entry, then their strides
//	0-3     bad
#define QUAD(k, STEP, X, Y)                                                                 \
	LOAD_QUAD(k, R1)                                                                        \
	FLDPQ (k*64)(R2), (F20, F21);                                                           \
	FLDPQ (k*64+32)(R2), (F22, F23);                                                        \
	STEP(16, 20, 0, X, Y) STEP(17, 21, 1, X, Y) STEP(18, 22, 2, X, Y) STEP(19, 23, 3, X, Y) \
	STORE_QUAD(k, R0)

#define PLAIN(a, b, bad, OP, unused) OP(a, a, b)

// A sum or difference overflowed where saturating gives something else.
#define AGAINST_SATURATED(a, b, bad, OP, SATURATING) SATURATING(24, a, b) OP(a, a, b) EOR_16B(24, 24, a) ORR_16B(bad, bad, 24)

// The high half of a product must be the extension of the low half.
#define HALVES(a, b, MULL, MULL2, LOW, HIGH) MULL(24, a, b) MULL2(25, a, b) LOW(a, 24, 25) HIGH(24, 24, 25)
#define SIGNED(a, bad, NEGATIVE) NEGATIVE(25, a) EOR_16B(24, 24, 25) ORR_16B(bad, bad, 24)
#define MUL_INT8(a, b, bad, X, Y) HALVES(a, b, SMULL_8B, SMULL2_16B, UZP1_16B, UZP2_16B) SIGNED(a, bad, CMLTZ_16B)
#define MUL_INT16(a, b, bad, X, Y) HALVES(a, b, SMULL_4H, SMULL2_8H, UZP1_8H, UZP2_8H) SIGNED(a, bad, CMLTZ_8H)
#define MUL_INT32(a, b, bad, X, Y) HALVES(a, b, SMULL_2S, SMULL2_4S, UZP1_4S, UZP2_4S) SIGNED(a, bad, CMLTZ_4S)
#define MUL_UINT8(a, b, bad, X, Y) HALVES(a, b, UMULL_8B, UMULL2_16B, UZP1_16B, UZP2_16B) ORR_16B(bad, bad, 24)
#define MUL_UINT16(a, b, bad, X, Y) HALVES(a, b, UMULL_4H, UMULL2_8H, UZP1_8H, UZP2_8H) ORR_16B(bad, bad, 24)
#define MUL_UINT32(a, b, bad, X, Y) HALVES(a, b, UMULL_2S, UMULL2_4S, UZP1_4S, UZP2_4S) ORR_16B(bad, bad, 24)

// NEON has no 64-bit multiply. R13 collects the high halves that are wrong.
#define MUL_INT64(a, b) SMULH a, b, R8; MUL b, a; EOR a->63, R8; ORR R8, R13;
#define MUL_UINT64(a, b) UMULH a, b, R8; MUL b, a; ORR R8, R13;
#define SCALARS(j, MUL_PAIR, unused)     \
	LDP (j*16)(R1), (R9, R10);           \
	LDP (j*16)(R2), (R11, R12);          \
	MUL_PAIR(R9, R11) MUL_PAIR(R10, R12) \
	STP (R9, R10), (j*16)(R0);

#define STRIDES(SIZE) STRIDE(R4, R3, SIZE) STRIDE(R5, R3, SIZE)
#define ADVANCE ADD R4, R1; ADD R5, R2;
#define STOP_IF_BAD ORR_16B(16, 0, 1) ORR_16B(17, 2, 3) ORR_16B(16, 16, 17) STOP_IF_ANY
#define STOP_IF_HIGH CBNZ R13, stop;

#define FLOAT_QUAD(k, OP, unused) QUAD(k, PLAIN, OP, 0)
#define SUM_QUAD(k, OP, SATURATING) QUAD(k, AGAINST_SATURATED, OP, SATURATING)
#define PRODUCT_QUAD(k, STEP, unused) QUAD(k, STEP, 0, 0)

#define FLOATS(SIZE, QUADS, OP) STRIDES(SIZE) BLOCKS(SIZE, QUADS(FLOAT_QUAD, OP, 0) ADVANCE)
#define CHECKED(SIZE, QUADS, DO, A, B) STRIDES(SIZE) EACH(EOR_16B, 0, 0, 0) BLOCKS(SIZE, QUADS(DO, A, B) STOP_IF_BAD ADVANCE)
#define WIDE_PRODUCTS(MUL_PAIR) STRIDES(8) MOVD ZR, R13; BLOCKS(8, VECTORS64(SCALARS, MUL_PAIR, 0) STOP_IF_HIGH ADVANCE)

// func AddInt8NEON(dst, a, b []int8) int
TEXT ·AddInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	CHECKED(1, QUADS8, SUM_QUAD, ADD_16B, SQADD_16B)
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
	CHECKED(2, QUADS16, SUM_QUAD, ADD_8H, SQADD_8H)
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
	CHECKED(4, QUADS32, SUM_QUAD, ADD_4S, SQADD_4S)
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
	CHECKED(8, QUADS64, SUM_QUAD, ADD_2D, SQADD_2D)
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
	CHECKED(1, QUADS8, SUM_QUAD, ADD_16B, UQADD_16B)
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
	CHECKED(2, QUADS16, SUM_QUAD, ADD_8H, UQADD_8H)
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
	CHECKED(4, QUADS32, SUM_QUAD, ADD_4S, UQADD_4S)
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
	CHECKED(8, QUADS64, SUM_QUAD, ADD_2D, UQADD_2D)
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
	CHECKED(1, QUADS8, SUM_QUAD, SUB_16B, SQSUB_16B)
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
	CHECKED(2, QUADS16, SUM_QUAD, SUB_8H, SQSUB_8H)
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
	CHECKED(4, QUADS32, SUM_QUAD, SUB_4S, SQSUB_4S)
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
	CHECKED(8, QUADS64, SUM_QUAD, SUB_2D, SQSUB_2D)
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
	CHECKED(1, QUADS8, SUM_QUAD, SUB_16B, UQSUB_16B)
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
	CHECKED(2, QUADS16, SUM_QUAD, SUB_8H, UQSUB_8H)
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
	CHECKED(4, QUADS32, SUM_QUAD, SUB_4S, UQSUB_4S)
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
	CHECKED(8, QUADS64, SUM_QUAD, SUB_2D, UQSUB_2D)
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
	CHECKED(1, QUADS8, PRODUCT_QUAD, MUL_INT8, 0)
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
	CHECKED(2, QUADS16, PRODUCT_QUAD, MUL_INT16, 0)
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
	CHECKED(4, QUADS32, PRODUCT_QUAD, MUL_INT32, 0)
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
	WIDE_PRODUCTS(MUL_INT64)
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
	CHECKED(1, QUADS8, PRODUCT_QUAD, MUL_UINT8, 0)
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
	CHECKED(2, QUADS16, PRODUCT_QUAD, MUL_UINT16, 0)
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
	CHECKED(4, QUADS32, PRODUCT_QUAD, MUL_UINT32, 0)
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
	WIDE_PRODUCTS(MUL_UINT64)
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
	FLOATS(4, QUADS32, FADD_4S)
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
	FLOATS(4, QUADS32, FSUB_4S)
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
	FLOATS(4, QUADS32, FMUL_4S)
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
	FLOATS(4, QUADS32, FDIV_4S)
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
	FLOATS(8, QUADS64, FADD_2D)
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
	FLOATS(8, QUADS64, FSUB_2D)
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
	FLOATS(8, QUADS64, FMUL_2D)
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
	FLOATS(8, QUADS64, FDIV_2D)
	MOVD R6, ret+72(FP)
	RET
