//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"
#include "reduce_avx512.h"
#include "sum.h"

#define SCRATCH Z8
#define ONES    Z12
#define SIGNS   Z13
#define ZEROS   Z15
#define XOR     VPXORQ
#define MOVE    VMOVDQA64

#define SUM_BEGIN        \
	ZERO_ACCUMULATORS    \
	VPXOR Y15, Y15, Y15; \
	LEAQ  63(CX), R8;    \
	ANDQ  $-64, R8;

// A row that is null, or past the end, loads as zero.
#define LOAD8(k) VMOVDQU8.Z (k*64)(SI), K1, Z9;
#define LOAD16(k) VMOVDQU16.Z (k*64)(SI), K1, Z9;
#define LOAD32(k) VMOVDQU32.Z (k*64)(SI), K1, Z9;
#define LOAD64(k) VMOVDQU64.Z (k*64)(SI), K1, Z9;

// NARROW adds the upper half of z to its lower half, y. NARROW_ALL does so for each accumulator.
#define NARROW(ADD, z, y) VEXTRACTI64X4 $1, z, Y8; ADD Y8, y, y;
#define NARROW_ALL(ADD)                                                             \
	NARROW(ADD, Z0, Y0) NARROW(ADD, Z1, Y1) NARROW(ADD, Z2, Y2) NARROW(ADD, Z3, Y3) \
	NARROW(VPADDD, Z4, Y4) NARROW(VPADDD, Z5, Y5) NARROW(VPADDD, Z6, Y6) NARROW(VPADDD, Z7, Y7)

// Float sums. Z0-Z3 are the 32 lanes, loaded from and stored to DI.
#define LOAD_LANES VMOVUPD (DI), Z0; VMOVUPD 64(DI), Z1; VMOVUPD 128(DI), Z2; VMOVUPD 192(DI), Z3;
#define ADD_FLOATS(v, lanes, unused) VADDPD v, lanes, lanes;
#define STORE_LANES VMOVUPD Z0, (DI); VMOVUPD Z1, 64(DI); VMOVUPD Z2, 128(DI); VMOVUPD Z3, 192(DI); VZEROUPPER

// func SumInt8AVX512(values []int8, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt8AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT512(SIGN8, Z13)
	SUM_BEGIN
	REDUCE8(LOAD8, ADD_INT8, Z9)
	NARROW_ALL(VPADDQ)
	TOTAL8(-128)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt16AVX512(values []int16, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt16AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT512(0x0001000100010001, Z12)
	SUM_BEGIN
	REDUCE16(LOAD16, ADD_INT16, Z9)
	NARROW_ALL(VPADDD)
	TOTAL16(0)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt32AVX512(values []int32, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt32AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM_BEGIN
	REDUCE32(LOAD32, ADD_INT32, Z9)
	NARROW_ALL(VPADDD)
	TOTAL32
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumInt64AVX512(values []int64, valid []byte) (lo uint64, hi int64)
TEXT ·SumInt64AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM_BEGIN
	REDUCE64(8, LOAD64, ADD_INT64, Z9)
	NARROW_ALL(VPADDQ)
	TOTAL64
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint8AVX512(values []uint8, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint8AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM_BEGIN
	REDUCE8(LOAD8, ADD_UINT8, Z9)
	NARROW_ALL(VPADDQ)
	TOTAL8(0)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint16AVX512(values []uint16, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint16AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SPLAT512(0x0001000100010001, Z12)
	SPLAT512(SIGN16, Z13)
	SUM_BEGIN
	REDUCE16(LOAD16, ADD_UINT16, Z9)
	NARROW_ALL(VPADDD)
	TOTAL16(32768)
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint32AVX512(values []uint32, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint32AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM_BEGIN
	REDUCE32(LOAD32, ADD_UINT32, Z9)
	NARROW_ALL(VPADDD)
	TOTAL32
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumUint64AVX512(values []uint64, valid []byte) (lo uint64, hi int64)
TEXT ·SumUint64AVX512(SB), NOSPLIT, $0-64
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ valid_base+24(FP), BX
	MOVQ valid_len+32(FP), DX
	SUM_BEGIN
	REDUCE64(8, LOAD64, ADD_UINT64, Z9)
	NARROW_ALL(VPADDQ)
	TOTAL64
	MOVQ AX, lo+48(FP)
	MOVQ DX, hi+56(FP)
	RET

// func SumFloat32AVX512(lanes *kernels.Lanes, values []float32, valid []byte)
TEXT ·SumFloat32AVX512(SB), NOSPLIT, $0-56
	MOVQ lanes+0(FP), DI
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	LOAD_LANES
	REDUCE64(4, WIDEN_FLOAT32, ADD_FLOATS, Z8)
	STORE_LANES
	RET

// func SumFloat64AVX512(lanes *kernels.Lanes, values []float64, valid []byte)
TEXT ·SumFloat64AVX512(SB), NOSPLIT, $0-56
	MOVQ lanes+0(FP), DI
	MOVQ values_base+8(FP), SI
	MOVQ values_len+16(FP), CX
	MOVQ valid_base+32(FP), BX
	MOVQ valid_len+40(FP), DX
	LOAD_LANES
	REDUCE64(8, LOAD_FLOAT64, ADD_FLOATS, Z8)
	STORE_LANES
	RET
