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

// A function stores each whole block's masks, and gathers those of the last block.
#define COMPARE_BEGIN(SIZE) STRIDE(R8, CX, SIZE) STRIDE(R9, CX, SIZE) BLOCKS

#define STORE(k, SIZE, KMOV, MOVE, OP, PREDICATE) \
	VMOVDQU64 (k*64)(SI), Z8;                     \
	OP        $PREDICATE, (k*64)(DX), Z8, K4;     \
	KMOV      K4, (k*8/SIZE)(DI);

#define LAST_BLOCK   \
	ADDQ R8, SI;     \
	ADDQ R9, DX;     \
	ADDQ $8, DI;     \
	BLOCKS_END(done) \
	FIRST(CX, K2)    \
	XORL R10, R10;

#define GATHER(k, SIZE, KMOV, MOVE, OP, PREDICATE) \
	KSHIFTRQ $(k*64/SIZE), K2, K1;                 \
	MOVE.Z   (k*64)(SI), K1, Z8;                   \
	OP       $PREDICATE, (k*64)(DX), Z8, K1, K4;   \
	KMOVQ    K4, AX;                               \
	SHLQ     $(k*64/SIZE), AX;                     \
	ORQ      AX, R10;

#define COMPARE_END        \
	LEAQ     7(CX), R12;   \
	SHRQ     $3, R12;      \
	FIRST(R12, K3)         \
	VMOVQ    R10, X8;      \
	VMOVDQU8 X8, K3, (DI); \
done:                      \
	VZEROUPPER

// func Equal8AVX512(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(1)
	ZMM8(STORE, VPCMPB, EQ)
	LAST_BLOCK
	ZMM8(GATHER, VPCMPB, EQ)
	COMPARE_END
	RET

// func Equal16AVX512(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(2)
	ZMM16(STORE, VPCMPW, EQ)
	LAST_BLOCK
	ZMM16(GATHER, VPCMPW, EQ)
	COMPARE_END
	RET

// func Equal32AVX512(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VPCMPD, EQ)
	LAST_BLOCK
	ZMM32(GATHER, VPCMPD, EQ)
	COMPARE_END
	RET

// func Equal64AVX512(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VPCMPQ, EQ)
	LAST_BLOCK
	ZMM64(GATHER, VPCMPQ, EQ)
	COMPARE_END
	RET

// func GreaterInt8AVX512(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(1)
	ZMM8(STORE, VPCMPB, GT)
	LAST_BLOCK
	ZMM8(GATHER, VPCMPB, GT)
	COMPARE_END
	RET

// func GreaterInt16AVX512(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(2)
	ZMM16(STORE, VPCMPW, GT)
	LAST_BLOCK
	ZMM16(GATHER, VPCMPW, GT)
	COMPARE_END
	RET

// func GreaterInt32AVX512(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VPCMPD, GT)
	LAST_BLOCK
	ZMM32(GATHER, VPCMPD, GT)
	COMPARE_END
	RET

// func GreaterInt64AVX512(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VPCMPQ, GT)
	LAST_BLOCK
	ZMM64(GATHER, VPCMPQ, GT)
	COMPARE_END
	RET

// func GreaterUint8AVX512(dst []byte, a, b []uint8, rows int)
TEXT ·GreaterUint8AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(1)
	ZMM8(STORE, VPCMPUB, GT)
	LAST_BLOCK
	ZMM8(GATHER, VPCMPUB, GT)
	COMPARE_END
	RET

// func GreaterUint16AVX512(dst []byte, a, b []uint16, rows int)
TEXT ·GreaterUint16AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(2)
	ZMM16(STORE, VPCMPUW, GT)
	LAST_BLOCK
	ZMM16(GATHER, VPCMPUW, GT)
	COMPARE_END
	RET

// func GreaterUint32AVX512(dst []byte, a, b []uint32, rows int)
TEXT ·GreaterUint32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VPCMPUD, GT)
	LAST_BLOCK
	ZMM32(GATHER, VPCMPUD, GT)
	COMPARE_END
	RET

// func GreaterUint64AVX512(dst []byte, a, b []uint64, rows int)
TEXT ·GreaterUint64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VPCMPUQ, GT)
	LAST_BLOCK
	ZMM64(GATHER, VPCMPUQ, GT)
	COMPARE_END
	RET

// func EqualFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VCMPPS, EQ)
	LAST_BLOCK
	ZMM32(GATHER, VCMPPS, EQ)
	COMPARE_END
	RET

// func GreaterFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VCMPPS, FLOAT_GT)
	LAST_BLOCK
	ZMM32(GATHER, VCMPPS, FLOAT_GT)
	COMPARE_END
	RET

// func GreaterEqualFloat32AVX512(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	ZMM32(STORE, VCMPPS, FLOAT_GE)
	LAST_BLOCK
	ZMM32(GATHER, VCMPPS, FLOAT_GE)
	COMPARE_END
	RET

// func EqualFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VCMPPD, EQ)
	LAST_BLOCK
	ZMM64(GATHER, VCMPPD, EQ)
	COMPARE_END
	RET

// func GreaterFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VCMPPD, FLOAT_GT)
	LAST_BLOCK
	ZMM64(GATHER, VCMPPD, FLOAT_GT)
	COMPARE_END
	RET

// func GreaterEqualFloat64AVX512(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	ZMM64(STORE, VCMPPD, FLOAT_GE)
	LAST_BLOCK
	ZMM64(GATHER, VCMPPD, FLOAT_GE)
	COMPARE_END
	RET
