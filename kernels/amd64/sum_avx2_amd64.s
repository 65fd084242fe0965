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

#define ALL(k, sum, top, ADD, NULLS) ADD((k*32)(SI), sum, top)
#define VALID(k, sum, top, ADD, NULLS) NULLS(k) VPANDN (k*32)(SI), Y9, Y8; ADD(Y8, sum, top)

#define SUM(SIZE, EACH, SELECT, NULLS, ADD) \
	ZERO_ACCUMULATORS                       \
	MOVQ CX, R8;                            \
	REDUCE(SIZE, EACH(ALL, ADD, NULLS), SELECT EACH(VALID, ADD, NULLS))

// Float sums. Y0-Y7 are the 32 lanes, loaded from and stored to DI.
#define LOAD_FLOAT32(k) VCVTPS2PD (k*16)(SI), Y8;
#define LOAD_FLOAT64(k) VMOVUPD (k*32)(SI), Y8;
#define ALL_FLOATS(k, lanes, LOAD) LOAD(k) VADDPD Y8, lanes, lanes;
#define VALID_FLOATS(k, lanes, LOAD) LOAD(k) NULLS64(k) VPANDN Y8, Y9, Y8; VADDPD Y8, lanes, lanes;
#define LOAD_LANES(k, lanes, unused) VMOVUPD (k*32)(DI), lanes;
#define STORE_LANES(k, lanes, unused) VMOVUPD lanes, (k*32)(DI);

#define LANES(k, DO, A)                                                 \
	DO((k+0), Y0, A) DO((k+1), Y1, A) DO((k+2), Y2, A) DO((k+3), Y3, A) \
	DO((k+4), Y4, A) DO((k+5), Y5, A) DO((k+6), Y6, A) DO((k+7), Y7, A)

#define FLOAT_BLOCK(DO, LOAD) LANES(0, DO, LOAD) LANES(8, DO, LOAD)

#define SUM_FLOATS(SIZE, LOAD)                                                            \
	LANES(0, LOAD_LANES, 0)                                                               \
	REDUCE(SIZE, FLOAT_BLOCK(ALL_FLOATS, LOAD), SELECT64 FLOAT_BLOCK(VALID_FLOATS, LOAD)) \
	LANES(0, STORE_LANES, 0)                                                              \
	VZEROUPPER

// func SumInt8AVX2(values []int8, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt8AVX2(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT(SIGN8, Y13)
	SUM(1, EACH8, SELECT8, NULLS8, ADD_INT8)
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
	SUM(2, EACH16, SELECT16, NULLS16, ADD_INT16)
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
	SUM(4, EACH32, SELECT32, NULLS32, ADD_INT32)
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
	SUM(8, EACH64, SELECT64, NULLS64, ADD_INT64)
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
	SUM(1, EACH8, SELECT8, NULLS8, ADD_UINT8)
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
	SUM(2, EACH16, SELECT16, NULLS16, ADD_UINT16)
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
	SUM(4, EACH32, SELECT32, NULLS32, ADD_UINT32)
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
	SUM(8, EACH64, SELECT64, NULLS64, ADD_UINT64)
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
