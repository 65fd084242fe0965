//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Integer sums. Registers are REDUCE's, and:
//
//	Y0-Y3  running sums
//	Y4-Y7  for 32 and 64 bits, running sums of each value's top 16 bits
//	Y12    ones, for 16 bits
//	Y13    the sign bit of each lane, for 8 and 16 bits
//	DX:AX  the result
//
// The instructions that widen as they add take only unsigned bytes and signed
// words. The other two types flip their sign bit, and take the bias off at the end.
#define ADD_UINT8(v, sum, top) VPSADBW v, Y15, Y8; VPADDQ Y8, sum, sum;
#define ADD_INT8(v, sum, top) VPXOR v, Y13, Y8; ADD_UINT8(Y8, sum, top)
#define ADD_INT16(v, sum, top) VPMADDWD v, Y12, Y8; VPADDD Y8, sum, sum;
#define ADD_UINT16(v, sum, top) VPXOR v, Y13, Y8; ADD_INT16(Y8, sum, top)

// Wider sums are left to wrap. The top bits give the total to within less than
// one wrap, because there are at most 2^15 rows.
#define ADD_WIDE(v, sum, top, ADD, SHIFT) \
	VMOVDQU v, Y8;                        \
	ADD     Y8, sum, sum;                 \
	SHIFT   $16, Y8, Y8;                  \
	VPADDD  Y8, top, top;

#define ADD_INT32(v, sum, top) ADD_WIDE(v, sum, top, VPADDD, VPSRAD)
#define ADD_UINT32(v, sum, top) ADD_WIDE(v, sum, top, VPADDD, VPSRLD)
#define ADD_INT64(v, sum, top) ADD_WIDE(v, sum, top, VPADDQ, VPSRAD)
#define ADD_UINT64(v, sum, top) ADD_WIDE(v, sum, top, VPADDQ, VPSRLD)

#define ALL(k, sum, top, ADD, NULLS) ADD((k*32)(SI), sum, top)
#define VALID(k, sum, top, ADD, NULLS) NULLS(k) VPANDN (k*32)(SI), Y9, Y8; ADD(Y8, sum, top)

#define SUM(SIZE, EACH, SELECT, NULLS, ADD) \
	ZERO_ACCUMULATORS                       \
	MOVQ CX, R8;                            \
	REDUCE(SIZE, EACH(ALL, ADD, NULLS), SELECT EACH(VALID, ADD, NULLS))

// ACROSS adds four accumulators, then their four 64-bit columns, into r.
#define ACROSS(ADD, a, b, c, d, x, r) \
	FOLD(ADD, a, b, c, d)             \
	VEXTRACTI128 $1, a, X8;           \
	ADD          X8, x, x;            \
	VPSHUFD      $0x4E, x, X8;        \
	ADD          X8, x, x;            \
	VMOVQ        x, r;

// HALVES adds the two 32-bit halves of r, as signed numbers.
#define HALVES(r)       \
	RORXQ   $32, r, CX; \
	ADDL    CX, r;      \
	MOVLQSX r, r;

// NARROW_TOTAL adds BIAS for each of the R8 rows to AX, and extends it into DX.
#define NARROW_TOTAL(BIAS) \
	IMUL3Q $BIAS, R8, R8;  \
	ADDQ   R8, AX;         \
	CQO;                   \
	VZEROUPPER

#define TOTAL8(BIAS) ACROSS(VPADDQ, Y0, Y1, Y2, Y3, X0, AX) NARROW_TOTAL(BIAS)
#define TOTAL16(BIAS) ACROSS(VPADDD, Y0, Y1, Y2, Y3, X0, AX) HALVES(AX) NARROW_TOTAL(BIAS)

// The total is the estimate from the top bits, plus what the wrapped sum exceeds it by.
#define TOTAL32                            \
	ACROSS(VPADDD, Y0, Y1, Y2, Y3, X0, AX) \
	ACROSS(VPADDD, Y4, Y5, Y6, Y7, X4, BX) \
	HALVES(AX)                             \
	HALVES(BX)                             \
	SHLQ $16, BX;                          \
	SUBL BX, AX;                           \
	ADDQ BX, AX;                           \
	CQO;                                   \
	VZEROUPPER

#define TOTAL64                            \
	ACROSS(VPADDQ, Y0, Y1, Y2, Y3, X0, AX) \
	ACROSS(VPADDD, Y4, Y5, Y6, Y7, X4, BX) \
	SARQ $32, BX;                          \
	MOVQ BX, DX;                           \
	SARQ $16, DX;                          \
	SHLQ $48, BX;                          \
	CMPQ AX, BX;                           \
	ADCQ $0, DX;                           \
	VZEROUPPER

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
