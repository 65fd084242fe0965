//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Comparisons. A test TEST(k, y, OP) leaves all ones in the lanes of y where
// vector k compares true; HALFn packs 32 rows of those into the bitmap at DI.
//
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	CX      rows
//	Y13     the sign bit of each lane
//	Y14     packOrder
#define SIGNED(k, y, OP) VMOVDQU (k*32)(SI), y; OP (k*32)(DX), y, y;
#define UNSIGNED(k, y, OP) VPXOR (k*32)(SI), Y13, y; VPXOR (k*32)(DX), Y13, Y8; OP Y8, y, y;

// The predicates are the quiet, ordered ones: false for NaN.
#define FLOAT_EQ(k, y, OP) VMOVDQU (k*32)(SI), y; OP $0x00, (k*32)(DX), y, y;
#define FLOAT_GE(k, y, OP) VMOVDQU (k*32)(SI), y; OP $0x1D, (k*32)(DX), y, y;
#define FLOAT_GT(k, y, OP) VMOVDQU (k*32)(SI), y; OP $0x1E, (k*32)(DX), y, y;

#define STORE(half, y) VPMOVMSKB y, AX; MOVL AX, (half*4)(DI);

// PAIR and QUAD narrow two and four vectors into y, in-lane.
#define PAIR(k, y, TEST, OP) TEST((k+0), y, OP) TEST((k+1), Y7, OP) VPACKSSWB Y7, y, y;
#define QUAD(k, y, TEST, OP) PAIR(k, y, TEST, OP) PAIR((k+2), Y6, TEST, OP) VPACKSSWB Y6, y, y; VPERMD y, Y14, y;

#define HALF8(half, TEST, OP) TEST(half, Y0, OP) STORE(half, Y0)
#define HALF16(half, TEST, OP) PAIR((half*2), Y0, TEST, OP) VPERMQ $0xD8, Y0, Y0; STORE(half, Y0)
#define HALF32(half, TEST, OP) QUAD((half*4), Y0, TEST, OP) STORE(half, Y0)
#define HALF64(half, TEST, OP)     \
	QUAD((half*8), Y0, TEST, OP)   \
	QUAD((half*8+4), Y1, TEST, OP) \
	VPACKSSWB Y1, Y0, Y0;          \
	VPERMQ    $0xD8, Y0, Y0;       \
	STORE(half, Y0)

#define COMPARE(SIZE, HALF, TEST, OP) \
	STRIDE(R8, CX, SIZE)              \
	STRIDE(R9, CX, SIZE)              \
	VMOVDQU ·packOrder(SB), Y14;      \
	JMP     check;                    \
	PCALIGN $32;                      \
block:                                \
	HALF(0, TEST, OP)                 \
	HALF(1, TEST, OP)                 \
	ADDQ    R8, SI;                   \
	ADDQ    R9, DX;                   \
	ADDQ    $8, DI;                   \
check:                                \
	SUBQ    $64, CX;                  \
	JGE     block;                    \
	VZEROUPPER

// func Equal8AVX2(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(1, HALF8, SIGNED, VPCMPEQB)
	RET

// func Equal16AVX2(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(2, HALF16, SIGNED, VPCMPEQW)
	RET

// func Equal32AVX2(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, HALF32, SIGNED, VPCMPEQD)
	RET

// func Equal64AVX2(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, HALF64, SIGNED, VPCMPEQQ)
	RET

// func GreaterInt8AVX2(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(1, HALF8, SIGNED, VPCMPGTB)
	RET

// func GreaterInt16AVX2(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(2, HALF16, SIGNED, VPCMPGTW)
	RET

// func GreaterInt32AVX2(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, HALF32, SIGNED, VPCMPGTD)
	RET

// func GreaterInt64AVX2(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, HALF64, SIGNED, VPCMPGTQ)
	RET

// func GreaterUint8AVX2(dst []byte, a, b []uint8, rows int)
TEXT ·GreaterUint8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	SPLAT(SIGN8, Y13)
	COMPARE(1, HALF8, UNSIGNED, VPCMPGTB)
	RET

// func GreaterUint16AVX2(dst []byte, a, b []uint16, rows int)
TEXT ·GreaterUint16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	SPLAT(SIGN16, Y13)
	COMPARE(2, HALF16, UNSIGNED, VPCMPGTW)
	RET

// func GreaterUint32AVX2(dst []byte, a, b []uint32, rows int)
TEXT ·GreaterUint32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	SPLAT(SIGN32, Y13)
	COMPARE(4, HALF32, UNSIGNED, VPCMPGTD)
	RET

// func GreaterUint64AVX2(dst []byte, a, b []uint64, rows int)
TEXT ·GreaterUint64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	SPLAT(SIGN64, Y13)
	COMPARE(8, HALF64, UNSIGNED, VPCMPGTQ)
	RET

// func EqualFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, HALF32, FLOAT_EQ, VCMPPS)
	RET

// func GreaterFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, HALF32, FLOAT_GT, VCMPPS)
	RET

// func GreaterEqualFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(4, HALF32, FLOAT_GE, VCMPPS)
	RET

// func EqualFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, HALF64, FLOAT_EQ, VCMPPD)
	RET

// func GreaterFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, HALF64, FLOAT_GT, VCMPPD)
	RET

// func GreaterEqualFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE(8, HALF64, FLOAT_GE, VCMPPD)
	RET
