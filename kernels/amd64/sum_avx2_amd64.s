//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"
#include "sum.h"

#define SCRATCH Y8
#define ONES    Y12
#define SIGNS   Y13
#define ZEROS   Y15
#define XOR     VPXOR
#define MOVE    VMOVDQU

// VALID loads the k-th vector with zero for its nulls.
#define VALID(k) VPANDN (k*32)(SI), Y9, Y8;

#define SUM8(ADD)                                                         \
	ZERO_ACCUMULATORS                                                     \
	MOVQ CX, R8;                                                          \
	REDUCE_PLAIN                                                          \
	ADD((SI), Y0, Y4) ADD(32(SI), Y1, Y5)                                 \
	REDUCE_MASKED(1)                                                      \
	SELECT8                                                               \
	NULLS8(0) VALID(0) ADD(Y8, Y0, Y4) NULLS8(1) VALID(1) ADD(Y8, Y1, Y5) \
	REDUCE_END(1)

#define SUM16(ADD)                                                                \
	ZERO_ACCUMULATORS                                                             \
	MOVQ CX, R8;                                                                  \
	REDUCE_PLAIN                                                                  \
	ADD((SI), Y0, Y4) ADD(32(SI), Y1, Y5) ADD(64(SI), Y2, Y6) ADD(96(SI), Y3, Y7) \
	REDUCE_MASKED(2)                                                              \
	SELECT16                                                                      \
	NULLS16(0) VALID(0) ADD(Y8, Y0, Y4) NULLS16(1) VALID(1) ADD(Y8, Y1, Y5)       \
	NULLS16(2) VALID(2) ADD(Y8, Y2, Y6) NULLS16(3) VALID(3) ADD(Y8, Y3, Y7)       \
	REDUCE_END(2)

#define SUM32(ADD)                                                                      \
	ZERO_ACCUMULATORS                                                                   \
	MOVQ CX, R8;                                                                        \
	REDUCE_PLAIN                                                                        \
	ADD((SI), Y0, Y4) ADD(32(SI), Y1, Y5) ADD(64(SI), Y2, Y6) ADD(96(SI), Y3, Y7)       \
	ADD(128(SI), Y0, Y4) ADD(160(SI), Y1, Y5) ADD(192(SI), Y2, Y6) ADD(224(SI), Y3, Y7) \
	REDUCE_MASKED(4)                                                                    \
	SELECT32                                                                            \
	NULLS32(0) VALID(0) ADD(Y8, Y0, Y4) NULLS32(1) VALID(1) ADD(Y8, Y1, Y5)             \
	NULLS32(2) VALID(2) ADD(Y8, Y2, Y6) NULLS32(3) VALID(3) ADD(Y8, Y3, Y7)             \
	NULLS32(4) VALID(4) ADD(Y8, Y0, Y4) NULLS32(5) VALID(5) ADD(Y8, Y1, Y5)             \
	NULLS32(6) VALID(6) ADD(Y8, Y2, Y6) NULLS32(7) VALID(7) ADD(Y8, Y3, Y7)             \
	REDUCE_END(4)

#define SUM64(ADD)                                                                      \
	ZERO_ACCUMULATORS                                                                   \
	MOVQ CX, R8;                                                                        \
	REDUCE_PLAIN                                                                        \
	ADD((SI), Y0, Y4) ADD(32(SI), Y1, Y5) ADD(64(SI), Y2, Y6) ADD(96(SI), Y3, Y7)       \
	ADD(128(SI), Y0, Y4) ADD(160(SI), Y1, Y5) ADD(192(SI), Y2, Y6) ADD(224(SI), Y3, Y7) \
	ADD(256(SI), Y0, Y4) ADD(288(SI), Y1, Y5) ADD(320(SI), Y2, Y6) ADD(352(SI), Y3, Y7) \
	ADD(384(SI), Y0, Y4) ADD(416(SI), Y1, Y5) ADD(448(SI), Y2, Y6) ADD(480(SI), Y3, Y7) \
	REDUCE_MASKED(8)                                                                    \
	SELECT64                                                                            \
	NULLS64(0) VALID(0) ADD(Y8, Y0, Y4) NULLS64(1) VALID(1) ADD(Y8, Y1, Y5)             \
	NULLS64(2) VALID(2) ADD(Y8, Y2, Y6) NULLS64(3) VALID(3) ADD(Y8, Y3, Y7)             \
	NULLS64(4) VALID(4) ADD(Y8, Y0, Y4) NULLS64(5) VALID(5) ADD(Y8, Y1, Y5)             \
	NULLS64(6) VALID(6) ADD(Y8, Y2, Y6) NULLS64(7) VALID(7) ADD(Y8, Y3, Y7)             \
	NULLS64(8) VALID(8) ADD(Y8, Y0, Y4) NULLS64(9) VALID(9) ADD(Y8, Y1, Y5)             \
	NULLS64(10) VALID(10) ADD(Y8, Y2, Y6) NULLS64(11) VALID(11) ADD(Y8, Y3, Y7)         \
	NULLS64(12) VALID(12) ADD(Y8, Y0, Y4) NULLS64(13) VALID(13) ADD(Y8, Y1, Y5)         \
	NULLS64(14) VALID(14) ADD(Y8, Y2, Y6) NULLS64(15) VALID(15) ADD(Y8, Y3, Y7)         \
	REDUCE_END(8)

// Float sums. Y0-Y7 are the 32 lanes, loaded from and stored to DI.
#define LOAD_FLOAT32(k) VCVTPS2PD (k*16)(SI), Y8;
#define LOAD_FLOAT64(k) VMOVUPD (k*32)(SI), Y8;
#define ADD_ALL(lanes) VADDPD Y8, lanes, lanes;
#define ADD_VALID(lanes) VPANDN Y8, Y9, Y8; VADDPD Y8, lanes, lanes;

#define SUM_FLOATS(SIZE, LOAD)                                                          \
	VMOVUPD (DI), Y0; VMOVUPD 32(DI), Y1; VMOVUPD 64(DI), Y2; VMOVUPD 96(DI), Y3;       \
	VMOVUPD 128(DI), Y4; VMOVUPD 160(DI), Y5; VMOVUPD 192(DI), Y6; VMOVUPD 224(DI), Y7; \
	REDUCE_PLAIN                                                                        \
	LOAD(0) ADD_ALL(Y0) LOAD(1) ADD_ALL(Y1) LOAD(2) ADD_ALL(Y2) LOAD(3) ADD_ALL(Y3)     \
	LOAD(4) ADD_ALL(Y4) LOAD(5) ADD_ALL(Y5) LOAD(6) ADD_ALL(Y6) LOAD(7) ADD_ALL(Y7)     \
	LOAD(8) ADD_ALL(Y0) LOAD(9) ADD_ALL(Y1) LOAD(10) ADD_ALL(Y2) LOAD(11) ADD_ALL(Y3)   \
	LOAD(12) ADD_ALL(Y4) LOAD(13) ADD_ALL(Y5) LOAD(14) ADD_ALL(Y6) LOAD(15) ADD_ALL(Y7) \
	REDUCE_MASKED(SIZE)                                                                 \
	SELECT64                                                                            \
	LOAD(0) NULLS64(0) ADD_VALID(Y0) LOAD(1) NULLS64(1) ADD_VALID(Y1)                   \
	LOAD(2) NULLS64(2) ADD_VALID(Y2) LOAD(3) NULLS64(3) ADD_VALID(Y3)                   \
	LOAD(4) NULLS64(4) ADD_VALID(Y4) LOAD(5) NULLS64(5) ADD_VALID(Y5)                   \
	LOAD(6) NULLS64(6) ADD_VALID(Y6) LOAD(7) NULLS64(7) ADD_VALID(Y7)                   \
	LOAD(8) NULLS64(8) ADD_VALID(Y0) LOAD(9) NULLS64(9) ADD_VALID(Y1)                   \
	LOAD(10) NULLS64(10) ADD_VALID(Y2) LOAD(11) NULLS64(11) ADD_VALID(Y3)               \
	LOAD(12) NULLS64(12) ADD_VALID(Y4) LOAD(13) NULLS64(13) ADD_VALID(Y5)               \
	LOAD(14) NULLS64(14) ADD_VALID(Y6) LOAD(15) NULLS64(15) ADD_VALID(Y7)               \
	REDUCE_END(SIZE)                                                                    \
	VMOVUPD Y0, (DI); VMOVUPD Y1, 32(DI); VMOVUPD Y2, 64(DI); VMOVUPD Y3, 96(DI);       \
	VMOVUPD Y4, 128(DI); VMOVUPD Y5, 160(DI); VMOVUPD Y6, 192(DI); VMOVUPD Y7, 224(DI); \
	VZEROUPPER

// func SumInt8AVX2(values []int8, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt8AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT(SIGN8, Y13)
	SUM8(ADD_INT8)
	TOTAL8(-128)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt16AVX2(values []int16, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt16AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT(0x0001000100010001, Y12)
	SUM16(ADD_INT16)
	TOTAL16(0)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt32AVX2(values []int32, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt32AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM32(ADD_INT32)
	TOTAL32
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt64AVX2(values []int64, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt64AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM64(ADD_INT64)
	TOTAL64
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint8AVX2(values []uint8, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint8AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM8(ADD_UINT8)
	TOTAL8(0)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint16AVX2(values []uint16, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint16AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT(0x0001000100010001, Y12)
	SPLAT(SIGN16, Y13)
	SUM16(ADD_UINT16)
	TOTAL16(32768)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint32AVX2(values []uint32, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint32AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM32(ADD_UINT32)
	TOTAL32
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint64AVX2(values []uint64, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint64AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM64(ADD_UINT64)
	TOTAL64
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumFloat32AVX2(lanes *kernels.Lanes, values []float32, valid []byte)
TEXT ·SumFloat32AVX2(SB), NOSPLIT, $0-56
	MOVQ lanes+0(FP), DI
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	SUM_FLOATS(4, LOAD_FLOAT32)
	RET

// func SumFloat64AVX2(lanes *kernels.Lanes, values []float64, valid []byte)
TEXT ·SumFloat64AVX2(SB), NOSPLIT, $0-56
	MOVQ lanes+0(FP), DI
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	SUM_FLOATS(8, LOAD_FLOAT64)
	RET
