//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Comparisons. COMPARE_BEGIN and COMPARE_END loop over the block between them.
//
//	R0      dst
//	R1, R2  a, b
//	R4, R5  their lengths on entry, then their strides
//	R3      rows
//	0-3     a byte for each row: its bit of the bitmap, or zero. COMPARE_END adds them up.
//	28      laneBits8
#define COMPARE_BEGIN(SIZE)    \
	CBZ   R3, done;            \
	STRIDE(R4, R3, SIZE)       \
	STRIDE(R5, R3, SIZE)       \
	MOVD  $·laneBits8(SB), R8; \
	FMOVQ (R8), F28;           \
block:

#define COMPARE_END                                                         \
	ADDP_16B(0, 0, 1) ADDP_16B(2, 2, 3) ADDP_16B(0, 0, 2) ADDP_16B(0, 0, 0) \
	FMOVD.P F0, 8(R0);                                                      \
	ADD     R4, R1;                                                         \
	ADD     R5, R2;                                                         \
	SUBS    $64, R3;                                                        \
	BNE     block;                                                          \
done:

// TESTn compares the j-th sixteen rows, of n bits, and narrows the answers into register j.
#define LOAD_PAIRS(i) FLDPQ ((i)*32)(R1), (F20, F21); FLDPQ ((i)*32)(R2), (F22, F23);

#define TEST8(j, OP) FMOVQ (j*16)(R1), F20; FMOVQ (j*16)(R2), F22; OP(j, 20, 22) AND_16B(j, j, 28)
#define TEST16(j, OP) LOAD_PAIRS(j) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(j, 20, 21) AND_16B(j, j, 28)

#define TEST32(j, OP)                                                                       \
	LOAD_PAIRS(2*j) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(j, 20, 21)                       \
	LOAD_PAIRS(2*j+1) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(16, 20, 21) UZP1_16B(j, j, 16) \
	AND_16B(j, j, 28)

#define TEST64(j, OP)                                                                         \
	LOAD_PAIRS(4*j) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(j, 20, 21)                         \
	LOAD_PAIRS(4*j+1) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(16, 20, 21) UZP1_16B(j, j, 16)   \
	LOAD_PAIRS(4*j+2) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(17, 20, 21)                      \
	LOAD_PAIRS(4*j+3) OP(20, 20, 22) OP(21, 21, 23) UZP1_16B(16, 20, 21) UZP1_16B(17, 17, 16) \
	UZP1_16B(j, j, 17) AND_16B(j, j, 28)

// func Equal8NEON(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(1)
	TEST8(0, CMEQ_16B) TEST8(1, CMEQ_16B) TEST8(2, CMEQ_16B) TEST8(3, CMEQ_16B)
	COMPARE_END
	RET

// func Equal16NEON(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(2)
	TEST16(0, CMEQ_8H) TEST16(1, CMEQ_8H) TEST16(2, CMEQ_8H) TEST16(3, CMEQ_8H)
	COMPARE_END
	RET

// func Equal32NEON(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, CMEQ_4S) TEST32(1, CMEQ_4S) TEST32(2, CMEQ_4S) TEST32(3, CMEQ_4S)
	COMPARE_END
	RET

// func Equal64NEON(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, CMEQ_2D) TEST64(1, CMEQ_2D) TEST64(2, CMEQ_2D) TEST64(3, CMEQ_2D)
	COMPARE_END
	RET

// func GreaterInt8NEON(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(1)
	TEST8(0, CMGT_16B) TEST8(1, CMGT_16B) TEST8(2, CMGT_16B) TEST8(3, CMGT_16B)
	COMPARE_END
	RET

// func GreaterInt16NEON(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(2)
	TEST16(0, CMGT_8H) TEST16(1, CMGT_8H) TEST16(2, CMGT_8H) TEST16(3, CMGT_8H)
	COMPARE_END
	RET

// func GreaterInt32NEON(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, CMGT_4S) TEST32(1, CMGT_4S) TEST32(2, CMGT_4S) TEST32(3, CMGT_4S)
	COMPARE_END
	RET

// func GreaterInt64NEON(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, CMGT_2D) TEST64(1, CMGT_2D) TEST64(2, CMGT_2D) TEST64(3, CMGT_2D)
	COMPARE_END
	RET

// func GreaterUint8NEON(dst []byte, a, b []uint8, rows int)
TEXT ·GreaterUint8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(1)
	TEST8(0, CMHI_16B) TEST8(1, CMHI_16B) TEST8(2, CMHI_16B) TEST8(3, CMHI_16B)
	COMPARE_END
	RET

// func GreaterUint16NEON(dst []byte, a, b []uint16, rows int)
TEXT ·GreaterUint16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(2)
	TEST16(0, CMHI_8H) TEST16(1, CMHI_8H) TEST16(2, CMHI_8H) TEST16(3, CMHI_8H)
	COMPARE_END
	RET

// func GreaterUint32NEON(dst []byte, a, b []uint32, rows int)
TEXT ·GreaterUint32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, CMHI_4S) TEST32(1, CMHI_4S) TEST32(2, CMHI_4S) TEST32(3, CMHI_4S)
	COMPARE_END
	RET

// func GreaterUint64NEON(dst []byte, a, b []uint64, rows int)
TEXT ·GreaterUint64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, CMHI_2D) TEST64(1, CMHI_2D) TEST64(2, CMHI_2D) TEST64(3, CMHI_2D)
	COMPARE_END
	RET

// func EqualFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, FCMEQ_4S) TEST32(1, FCMEQ_4S) TEST32(2, FCMEQ_4S) TEST32(3, FCMEQ_4S)
	COMPARE_END
	RET

// func GreaterFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, FCMGT_4S) TEST32(1, FCMGT_4S) TEST32(2, FCMGT_4S) TEST32(3, FCMGT_4S)
	COMPARE_END
	RET

// func GreaterEqualFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(4)
	TEST32(0, FCMGE_4S) TEST32(1, FCMGE_4S) TEST32(2, FCMGE_4S) TEST32(3, FCMGE_4S)
	COMPARE_END
	RET

// func EqualFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, FCMEQ_2D) TEST64(1, FCMEQ_2D) TEST64(2, FCMEQ_2D) TEST64(3, FCMEQ_2D)
	COMPARE_END
	RET

// func GreaterFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, FCMGT_2D) TEST64(1, FCMGT_2D) TEST64(2, FCMGT_2D) TEST64(3, FCMGT_2D)
	COMPARE_END
	RET

// func GreaterEqualFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE_BEGIN(8)
	TEST64(0, FCMGE_2D) TEST64(1, FCMGE_2D) TEST64(2, FCMGE_2D) TEST64(3, FCMGE_2D)
	COMPARE_END
	RET
