//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// Comparisons, straight to a bitmap.
//
//	DI      dst
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	CX      rows
//	R10     the last block's bits

// The predicates. Those for floats are the quiet, ordered ones: false for NaN.
#define EQ       0x00
#define GT       0x06
#define FLOAT_GE 0x1D
#define FLOAT_GT 0x1E

#define STORED(k, LANES, KMOV, LOAD, OP, PREDICATE) \
	VMOVDQU64 (k*64)(SI), Z8;                       \
	OP        $PREDICATE, (k*64)(DX), Z8, K4;       \
	KMOV      K4, (k*LANES/8)(DI);

#define GATHERED(k, LANES, KMOV, LOAD, OP, PREDICATE) \
	FROM_K2(k, LANES, KMOV)                           \
	LOAD  (k*64)(SI), K1, Z8;                         \
	OP    $PREDICATE, (k*64)(DX), Z8, K1, K4;         \
	KMOVQ K4, AX;                                     \
	SHLQ  $(k*LANES), AX;                             \
	ORQ   AX, R10;

// VECTORSn calls DO for each vector of a block of n-bit lanes.
#define TWO(k, DO, LANES, KMOV, LOAD, OP, P) DO((k+0), LANES, KMOV, LOAD, OP, P) DO((k+1), LANES, KMOV, LOAD, OP, P)
#define TWICE_TWO(k, DO, LANES, KMOV, LOAD, OP, P) TWO(k, DO, LANES, KMOV, LOAD, OP, P) TWO(k+2, DO, LANES, KMOV, LOAD, OP, P)
#define VECTORS8(DO, OP, P) DO(0, 64, KMOVQ, VMOVDQU8.Z, OP, P)
#define VECTORS16(DO, OP, P) TWO(0, DO, 32, KMOVD, VMOVDQU16.Z, OP, P)
#define VECTORS32(DO, OP, P) TWICE_TWO(0, DO, 16, KMOVW, VMOVDQU32.Z, OP, P)
#define VECTORS64(DO, OP, P) TWICE_TWO(0, DO, 8, KMOVB, VMOVDQU64.Z, OP, P) TWICE_TWO(4, DO, 8, KMOVB, VMOVDQU64.Z, OP, P)

#define ADVANCE ADDQ R8, SI; ADDQ R9, DX; ADDQ $8, DI;

#define COMPARE(SIZE, VECTORS, OP, PREDICATE)                   \
	STRIDE(R8, CX, SIZE)                                        \
	STRIDE(R9, CX, SIZE)                                        \
	BLOCKS(block, test, VECTORS(STORED, OP, PREDICATE) ADVANCE) \
	JZ       done;                                              \
	FIRST(CX, K2)                                               \
	XORL     R10, R10;                                          \
	VECTORS(GATHERED, OP, PREDICATE)                            \
	BITMAP_BYTES(CX)                                            \
	VMOVQ    R10, X8;                                           \
	VMOVDQU8 X8, K3, (DI);                                      \
done:                                                           \
	VZEROUPPER

// func Equal8AVX512(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(1, VECTORS8, VPCMPB, EQ)
	RET

// func Equal16AVX512(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(2, VECTORS16, VPCMPW, EQ)
	RET

// func Equal32AVX512(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VPCMPD, EQ)
	RET

// func Equal64AVX512(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VPCMPQ, EQ)
	RET

// func GreaterInt8AVX512(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(1, VECTORS8, VPCMPB, GT)
	RET

// func GreaterInt16AVX512(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(2, VECTORS16, VPCMPW, GT)
	RET

// func GreaterInt32AVX512(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VPCMPD, GT)
	RET

// func GreaterInt64AVX512(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VPCMPQ, GT)
	RET

// func GreaterUint8AVX512(dst []byte, a, b []uint8, rows int)
TEXT ·GreaterUint8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(1, VECTORS8, VPCMPUB, GT)
	RET

// func GreaterUint16AVX512(dst []byte, a, b []uint16, rows int)
TEXT ·GreaterUint16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(2, VECTORS16, VPCMPUW, GT)
	RET

// func GreaterUint32AVX512(dst []byte, a, b []uint32, rows int)
TEXT ·GreaterUint32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VPCMPUD, GT)
	RET

// func GreaterUint64AVX512(dst []byte, a, b []uint64, rows int)
TEXT ·GreaterUint64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VPCMPUQ, GT)
	RET

// func EqualFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VCMPPS, EQ)
	RET

// func GreaterFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VCMPPS, FLOAT_GT)
	RET

// func GreaterEqualFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, VECTORS32, VCMPPS, FLOAT_GE)
	RET

// func EqualFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VCMPPD, EQ)
	RET

// func GreaterFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VCMPPD, FLOAT_GT)
	RET

// func GreaterEqualFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, VECTORS64, VCMPPD, FLOAT_GE)
	RET
