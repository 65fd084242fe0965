//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Integer sums. Registers are REDUCE's, and:
//
//	0-3     running sums, in lanes twice as wide as the values, up to 64 bits
//	4-7     for 8 bits, a block's sum; for 64 bits, running sums of upper halves
//	R9, R10 the result, low and high
#define PAIRS(ADALP) ADALP(0, 16) ADALP(1, 17) ADALP(2, 18) ADALP(3, 19)

// Bytes would soon overflow 16-bit lanes, so each block's sum is widened again.
#define BYTES(ADDLP, ADALP, WIDEN) ADDLP(4, 16) ADALP(4, 17) ADALP(4, 18) ADALP(4, 19) WIDEN(0, 4)

// 64-bit sums are left to wrap; the upper halves tell how often.
#define WIDE(SRA) EACH(ADD_2D, 0, 0, 16) SRA(4, 16) SRA(5, 17) SRA(6, 18) SRA(7, 19)

#define ALL(k, PLUS, unused) LOAD_QUAD(k, R1) PLUS
#define VALID(k, PLUS, VALID_N) LOAD_QUAD(k, R1) VALID_N EACH(AND_16B, 16, 16, 20) PLUS

#define ADD_INT8 BYTES(SADDLP_16B, SADALP_16B, SADALP_8H)
#define ADD_UINT8 BYTES(UADDLP_16B, UADALP_16B, UADALP_8H)
#define ADD_INT16 PAIRS(SADALP_8H)
#define ADD_UINT16 PAIRS(UADALP_8H)
#define ADD_INT32 PAIRS(SADALP_4S)
#define ADD_UINT32 PAIRS(UADALP_4S)
#define ADD_INT64 WIDE(SSRA32_2D)
#define ADD_UINT64 WIDE(USRA32_2D)

#define SUM(SIZE, QUADS, SELECT_N, VALID_N, PLUS) \
	ZERO_ACCUMULATORS                             \
	REDUCE(SIZE, SELECT_N, QUADS(ALL, PLUS, 0), QUADS(VALID, PLUS, VALID_N))

#define FOLD(PLUS, a) PLUS(a, a, a+1) PLUS(a+2, a+2, a+3) PLUS(a, a, a+2)

// With at most 2^15 rows, sums of 8 and 16 bits are below 2^31.
#define TOTAL16 FOLD(ADD_4S, 0) SADDLP_4S(0, 0) ADDP_2D(0, 0, 0) FMOVD F0, R9; ASR $63, R9, R10;
#define TOTAL32 FOLD(ADD_2D, 0) ADDP_2D(0, 0, 0) FMOVD F0, R9; ASR $63, R9, R10;

// The total is the upper halves' sum, plus what the wrapped sum exceeds it by.
#define TOTAL64                                      \
	FOLD(ADD_2D, 0) FOLD(ADD_2D, 4) ADDP_2D(0, 0, 4) \
	FMOVD F0, R9;                                    \
	VMOV  V0.D[1], R10;                              \
	CMP   R10<<32, R9;                               \
	ASR   $32, R10;                                  \
	CINC  LO, R10, R10;

// Float sums. Registers 0-15 are the 32 lanes, loaded from and stored to R0.
#define ADD_FLOAT64(k) EACH(FADD_2D, (k&3)*4, (k&3)*4, 16)
#define ADD_WIDENED(lanes, v) FCVTL(28, v) FCVTL2(29, v) FADD_2D(lanes, lanes, 28) FADD_2D(lanes+1, lanes+1, 29)
#define ADD_FLOAT32(k) ADD_WIDENED((k&1)*8, 16) ADD_WIDENED((k&1)*8+2, 17) ADD_WIDENED((k&1)*8+4, 18) ADD_WIDENED((k&1)*8+6, 19)

#define ALL_FLOATS(k, PLUS, unused) ALL(k, PLUS(k), 0)
#define VALID_FLOATS(k, PLUS, VALID_N) VALID(k, PLUS(k), VALID_N)

#define SUM_FLOATS(SIZE, QUADS, SELECT_N, VALID_N, PLUS)                                                      \
	FLDPQ (R0), (F0, F1); FLDPQ 32(R0), (F2, F3); FLDPQ 64(R0), (F4, F5); FLDPQ 96(R0), (F6, F7);             \
	FLDPQ 128(R0), (F8, F9); FLDPQ 160(R0), (F10, F11); FLDPQ 192(R0), (F12, F13); FLDPQ 224(R0), (F14, F15); \
	REDUCE(SIZE, SELECT_N, QUADS(ALL_FLOATS, PLUS, 0), QUADS(VALID_FLOATS, PLUS, VALID_N))                    \
	FSTPQ (F0, F1), (R0); FSTPQ (F2, F3), 32(R0); FSTPQ (F4, F5), 64(R0); FSTPQ (F6, F7), 96(R0);             \
	FSTPQ (F8, F9), 128(R0); FSTPQ (F10, F11), 160(R0); FSTPQ (F12, F13), 192(R0); FSTPQ (F14, F15), 224(R0)

// func SumInt8NEON(values []int8, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt8NEON(SB), NOSPLIT, $0-64
	MOVD values_base+0(FP), R1
	MOVD values_len+8(FP), R3
	MOVD valid_base+24(FP), R2
	MOVD valid_len+32(FP), R4
	SUM(1, QUADS8, SELECT8, VALID8, ADD_INT8)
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
	SUM(2, QUADS16, SELECT16, VALID16, ADD_INT16)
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
	SUM(4, QUADS32, SELECT32, VALID32, ADD_INT32)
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
	SUM(8, QUADS64, SELECT64, VALID64, ADD_INT64)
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
	SUM(1, QUADS8, SELECT8, VALID8, ADD_UINT8)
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
	SUM(2, QUADS16, SELECT16, VALID16, ADD_UINT16)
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
	SUM(4, QUADS32, SELECT32, VALID32, ADD_UINT32)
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
	SUM(8, QUADS64, SELECT64, VALID64, ADD_UINT64)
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
	SUM_FLOATS(4, QUADS32, SELECT32, VALID32, ADD_FLOAT32)
	RET

// func SumFloat64NEON(lanes *kernels.Lanes, values []float64, valid []byte)
TEXT ·SumFloat64NEON(SB), NOSPLIT, $0-56
	MOVD lanes+0(FP), R0
	MOVD values_base+8(FP), R1
	MOVD values_len+16(FP), R3
	MOVD valid_base+32(FP), R2
	MOVD valid_len+40(FP), R4
	SUM_FLOATS(8, QUADS64, SELECT64, VALID64, ADD_FLOAT64)
	RET
