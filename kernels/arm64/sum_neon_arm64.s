//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// ALL loads the k-th four vectors, and VALID does so with zero for their nulls. The step
// that follows either adds them up.
#define ALL(k) LOAD_QUAD(k, R1)
#define VALID(k, VALID_N) LOAD_QUAD(k, R1) VALID_N AND_16B(16, 16, 20) AND_16B(17, 17, 21) AND_16B(18, 18, 22) AND_16B(19, 19, 23)

// Integer sums. Registers are those of a reduction, and:
//
//	0-3     running sums, in lanes twice as wide as the values, up to 64 bits
//	4-7     for 8 bits, a block's sum; for 64 bits, running sums of upper halves
//	R9, R10 the result, low and high
#define SUM_BEGIN ZERO_0_TO_3 ZERO_4_TO_7 REDUCE_PLAIN

// Bytes would soon overflow 16-bit lanes, so each block's sum is widened again.
#define ADD_INT8 SADDLP_16B(4, 16) SADALP_16B(4, 17) SADALP_16B(4, 18) SADALP_16B(4, 19) SADALP_8H(0, 4)
#define ADD_UINT8 UADDLP_16B(4, 16) UADALP_16B(4, 17) UADALP_16B(4, 18) UADALP_16B(4, 19) UADALP_8H(0, 4)

#define ADD_INT16 SADALP_8H(0, 16) SADALP_8H(1, 17) SADALP_8H(2, 18) SADALP_8H(3, 19)
#define ADD_UINT16 UADALP_8H(0, 16) UADALP_8H(1, 17) UADALP_8H(2, 18) UADALP_8H(3, 19)
#define ADD_INT32 SADALP_4S(0, 16) SADALP_4S(1, 17) SADALP_4S(2, 18) SADALP_4S(3, 19)
#define ADD_UINT32 UADALP_4S(0, 16) UADALP_4S(1, 17) UADALP_4S(2, 18) UADALP_4S(3, 19)

// 64-bit sums are left to wrap; the upper halves tell how often.
#define ADD_INT64                                                       \
	ADD_2D(0, 0, 16) ADD_2D(1, 1, 17) ADD_2D(2, 2, 18) ADD_2D(3, 3, 19) \
	SSRA32_2D(4, 16) SSRA32_2D(5, 17) SSRA32_2D(6, 18) SSRA32_2D(7, 19)

#define ADD_UINT64                                                      \
	ADD_2D(0, 0, 16) ADD_2D(1, 1, 17) ADD_2D(2, 2, 18) ADD_2D(3, 3, 19) \
	USRA32_2D(4, 16) USRA32_2D(5, 17) USRA32_2D(6, 18) USRA32_2D(7, 19)

// With at most 2^15 rows, sums of 8 and 16 bits are below 2^31.
#define TOTAL16 ADD_4S(0, 0, 1) ADD_4S(2, 2, 3) ADD_4S(0, 0, 2) SADDLP_4S(0, 0) ADDP_2D(0, 0, 0) FMOVD F0, R9; ASR $63, R9, R10;
#define TOTAL32 ADD_2D(0, 0, 1) ADD_2D(2, 2, 3) ADD_2D(0, 0, 2) ADDP_2D(0, 0, 0) FMOVD F0, R9; ASR $63, R9, R10;

// The total is the upper halves' sum, plus what the wrapped sum exceeds it by.
#define TOTAL64                                     \
	ADD_2D(0, 0, 1) ADD_2D(2, 2, 3) ADD_2D(0, 0, 2) \
	ADD_2D(4, 4, 5) ADD_2D(6, 6, 7) ADD_2D(4, 4, 6) \
	ADDP_2D(0, 0, 4)                                \
	FMOVD F0, R9;                                   \
	VMOV  V0.D[1], R10;                             \
	CMP   R10<<32, R9;                              \
	ASR   $32, R10;                                 \
	CINC  LO, R10, R10;

// Float sums. Registers 0-15 are the 32 lanes, loaded from and stored to R0.
#define LOAD_LANES                                                                                \
	FLDPQ (R0), (F0, F1); FLDPQ 32(R0), (F2, F3); FLDPQ 64(R0), (F4, F5); FLDPQ 96(R0), (F6, F7); \
	FLDPQ 128(R0), (F8, F9); FLDPQ 160(R0), (F10, F11); FLDPQ 192(R0), (F12, F13); FLDPQ 224(R0), (F14, F15);

#define STORE_LANES                                                                               \
	FSTPQ (F0, F1), (R0); FSTPQ (F2, F3), 32(R0); FSTPQ (F4, F5), 64(R0); FSTPQ (F6, F7), 96(R0); \
	FSTPQ (F8, F9), 128(R0); FSTPQ (F10, F11), 160(R0); FSTPQ (F12, F13), 192(R0); FSTPQ (F14, F15), 224(R0)

// These add to the lanes in the registers from first on.
#define ADD_FLOAT64(first)                                  \
	FADD_2D(first, first, 16) FADD_2D(first+1, first+1, 17) \
	FADD_2D(first+2, first+2, 18) FADD_2D(first+3, first+3, 19)

#define ADD_FLOAT32(first)                                                                   \
	FCVTL(28, 16) FCVTL2(29, 16) FADD_2D(first, first, 28) FADD_2D(first+1, first+1, 29)     \
	FCVTL(28, 17) FCVTL2(29, 17) FADD_2D(first+2, first+2, 28) FADD_2D(first+3, first+3, 29) \
	FCVTL(28, 18) FCVTL2(29, 18) FADD_2D(first+4, first+4, 28) FADD_2D(first+5, first+5, 29) \
	FCVTL(28, 19) FCVTL2(29, 19) FADD_2D(first+6, first+6, 28) FADD_2D(first+7, first+7, 29)

// func SumInt8NEON(values []int8, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt8NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_INT8
	REDUCE_MASKED(1, SELECT8)
	VALID(0, VALID8) ADD_INT8
	REDUCE_END(1)
	TOTAL16
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumInt16NEON(values []int16, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt16NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_INT16 ALL(1) ADD_INT16
	REDUCE_MASKED(2, SELECT16)
	VALID(0, VALID16) ADD_INT16 VALID(1, VALID16) ADD_INT16
	REDUCE_END(2)
	TOTAL16
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumInt32NEON(values []int32, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt32NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_INT32 ALL(1) ADD_INT32 ALL(2) ADD_INT32 ALL(3) ADD_INT32
	REDUCE_MASKED(4, SELECT32)
	VALID(0, VALID32) ADD_INT32 VALID(1, VALID32) ADD_INT32 VALID(2, VALID32) ADD_INT32 VALID(3, VALID32) ADD_INT32
	REDUCE_END(4)
	TOTAL32
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumInt64NEON(values []int64, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt64NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_INT64 ALL(1) ADD_INT64 ALL(2) ADD_INT64 ALL(3) ADD_INT64
	ALL(4) ADD_INT64 ALL(5) ADD_INT64 ALL(6) ADD_INT64 ALL(7) ADD_INT64
	REDUCE_MASKED(8, SELECT64)
	VALID(0, VALID64) ADD_INT64 VALID(1, VALID64) ADD_INT64 VALID(2, VALID64) ADD_INT64 VALID(3, VALID64) ADD_INT64
	VALID(4, VALID64) ADD_INT64 VALID(5, VALID64) ADD_INT64 VALID(6, VALID64) ADD_INT64 VALID(7, VALID64) ADD_INT64
	REDUCE_END(8)
	TOTAL64
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumUint8NEON(values []uint8, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint8NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_UINT8
	REDUCE_MASKED(1, SELECT8)
	VALID(0, VALID8) ADD_UINT8
	REDUCE_END(1)
	TOTAL16
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumUint16NEON(values []uint16, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint16NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_UINT16 ALL(1) ADD_UINT16
	REDUCE_MASKED(2, SELECT16)
	VALID(0, VALID16) ADD_UINT16 VALID(1, VALID16) ADD_UINT16
	REDUCE_END(2)
	TOTAL16
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumUint32NEON(values []uint32, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint32NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_UINT32 ALL(1) ADD_UINT32 ALL(2) ADD_UINT32 ALL(3) ADD_UINT32
	REDUCE_MASKED(4, SELECT32)
	VALID(0, VALID32) ADD_UINT32 VALID(1, VALID32) ADD_UINT32 VALID(2, VALID32) ADD_UINT32 VALID(3, VALID32) ADD_UINT32
	REDUCE_END(4)
	TOTAL32
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumUint64NEON(values []uint64, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint64NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM_BEGIN
	ALL(0) ADD_UINT64 ALL(1) ADD_UINT64 ALL(2) ADD_UINT64 ALL(3) ADD_UINT64
	ALL(4) ADD_UINT64 ALL(5) ADD_UINT64 ALL(6) ADD_UINT64 ALL(7) ADD_UINT64
	REDUCE_MASKED(8, SELECT64)
	VALID(0, VALID64) ADD_UINT64 VALID(1, VALID64) ADD_UINT64 VALID(2, VALID64) ADD_UINT64 VALID(3, VALID64) ADD_UINT64
	VALID(4, VALID64) ADD_UINT64 VALID(5, VALID64) ADD_UINT64 VALID(6, VALID64) ADD_UINT64 VALID(7, VALID64) ADD_UINT64
	REDUCE_END(8)
	TOTAL64
	MOVD R9, lo+48(FP)
	MOVD R10, hi+56(FP)
	RET

// func SumFloat32NEON(lanes *kernels.Lanes, values []float32, valid []byte)
TEXT ·SumFloat32NEON(SB), NOSPLIT, $0-56
	MOVD lanes+0(FP), R0
	MOVD values_base+8(FP), R1
	MOVD values_len+16(FP), R3
	MOVD valid_base+32(FP), R2
	MOVD valid_len+40(FP), R4
	LOAD_LANES
	REDUCE_PLAIN
	ALL(0) ADD_FLOAT32(0) ALL(1) ADD_FLOAT32(8) ALL(2) ADD_FLOAT32(0) ALL(3) ADD_FLOAT32(8)
	REDUCE_MASKED(4, SELECT32)
	VALID(0, VALID32) ADD_FLOAT32(0) VALID(1, VALID32) ADD_FLOAT32(8)
	VALID(2, VALID32) ADD_FLOAT32(0) VALID(3, VALID32) ADD_FLOAT32(8)
	REDUCE_END(4)
	STORE_LANES
	RET

// func SumFloat64NEON(lanes *kernels.Lanes, values []float64, valid []byte)
TEXT ·SumFloat64NEON(SB), NOSPLIT, $0-56
	MOVD lanes+0(FP), R0
	MOVD values_base+8(FP), R1
	MOVD values_len+16(FP), R3
	MOVD valid_base+32(FP), R2
	MOVD valid_len+40(FP), R4
	LOAD_LANES
	REDUCE_PLAIN
	ALL(0) ADD_FLOAT64(0) ALL(1) ADD_FLOAT64(4) ALL(2) ADD_FLOAT64(8) ALL(3) ADD_FLOAT64(12)
	ALL(4) ADD_FLOAT64(0) ALL(5) ADD_FLOAT64(4) ALL(6) ADD_FLOAT64(8) ALL(7) ADD_FLOAT64(12)
	REDUCE_MASKED(8, SELECT64)
	VALID(0, VALID64) ADD_FLOAT64(0) VALID(1, VALID64) ADD_FLOAT64(4)
	VALID(2, VALID64) ADD_FLOAT64(8) VALID(3, VALID64) ADD_FLOAT64(12)
	VALID(4, VALID64) ADD_FLOAT64(0) VALID(5, VALID64) ADD_FLOAT64(4)
	VALID(6, VALID64) ADD_FLOAT64(8) VALID(7, VALID64) ADD_FLOAT64(12)
	REDUCE_END(8)
	STORE_LANES
	RET
