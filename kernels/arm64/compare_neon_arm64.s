//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Comparisons. BYTESn(j, v, OP) leaves in register v a byte of all ones or zeros for
// each of the j-th sixteen rows; those are weighted by their bit and added up.
//
//	R0      dst
//	R1, R2  a, b
//	R4, R5  their lengths on entry, then their strides
//	R3      rows
//	28      laneBits8
#define TEST_PAIR(j, v, UZP1, OP) \
	FLDPQ (j*32)(R1), (F20, F21); \
	FLDPQ (j*32)(R2), (F22, F23); \
	OP(20, 20, 22) OP(21, 21, 23) UZP1(v, 20, 21)

#define BYTES8(j, v, OP) FMOVQ (j*16)(R1), F20; FMOVQ (j*16)(R2), F22; OP(v, 20, 22)
#define BYTES16(j, v, OP) TEST_PAIR(j, v, UZP1_16B, OP)
#define BYTES32(j, v, OP) TEST_PAIR((2*j), v, UZP1_16B, OP) TEST_PAIR((2*j+1), 16, UZP1_16B, OP) UZP1_16B(v, v, 16)
#define BYTES64(j, v, OP) BYTES32((2*j), v, OP) BYTES32((2*j+1), 17, OP) UZP1_16B(v, v, 17)

#define WEIGHTED(j, BYTES, OP) BYTES(j, j, OP) AND_16B(j, j, 28)

#define COMPARE(SIZE, BYTES, OP)                                            \
	CBZ     R3, done;                                                       \
	STRIDE(R4, R3, SIZE)                                                    \
	STRIDE(R5, R3, SIZE)                                                    \
	MOVD    $·laneBits8(SB), R8;                                            \
	FMOVQ   (R8), F28;                                                      \
block:                                                                      \
	FOUR(0, WEIGHTED, BYTES, OP)                                            \
	ADDP_16B(0, 0, 1) ADDP_16B(2, 2, 3) ADDP_16B(0, 0, 2) ADDP_16B(0, 0, 0) \
	FMOVD.P F0, 8(R0);                                                      \
	ADD     R4, R1;                                                         \
	ADD     R5, R2;                                                         \
	SUBS    $64, R3;                                                        \
	BNE     block;                                                          \
done:

// func Equal8NEON(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(1, BYTES8, CMEQ_16B)
	RET

// func Equal16NEON(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(2, BYTES16, CMEQ_8H)
	RET

// func Equal32NEON(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, CMEQ_4S)
	RET

// func Equal64NEON(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, CMEQ_2D)
	RET

// func GreaterInt8NEON(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(1, BYTES8, CMGT_16B)
	RET

// func GreaterInt16NEON(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(2, BYTES16, CMGT_8H)
	RET

// func GreaterInt32NEON(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, CMGT_4S)
	RET

// func GreaterInt64NEON(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, CMGT_2D)
	RET

// func GreaterUint8NEON(dst []byte, a, b []uint8, rows int)
TEXT ·GreaterUint8NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(1, BYTES8, CMHI_16B)
	RET

// func GreaterUint16NEON(dst []byte, a, b []uint16, rows int)
TEXT ·GreaterUint16NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(2, BYTES16, CMHI_8H)
	RET

// func GreaterUint32NEON(dst []byte, a, b []uint32, rows int)
TEXT ·GreaterUint32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, CMHI_4S)
	RET

// func GreaterUint64NEON(dst []byte, a, b []uint64, rows int)
TEXT ·GreaterUint64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, CMHI_2D)
	RET

// func EqualFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, FCMEQ_4S)
	RET

// func GreaterFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, FCMGT_4S)
	RET

// func GreaterEqualFloat32NEON(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(4, BYTES32, FCMGE_4S)
	RET

// func EqualFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, FCMEQ_2D)
	RET

// func GreaterFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, FCMGT_2D)
	RET

// func GreaterEqualFloat64NEON(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R4
	MOVD b_base+48(FP), R2
	MOVD b_len+56(FP), R5
	MOVD rows+72(FP), R3
	COMPARE(8, BYTES64, FCMGE_2D)
	RET
