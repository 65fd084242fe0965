//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Comparisons. TEST(a, b, y, OP) leaves all ones in the lanes of y where a and b
// compare true; HALFn packs 32 rows of those into the bitmap at DI.
//
//	SI, DX    a, b
//	R8, R9    their lengths
//	CX        rows
//	Y10, Y11  a or b, if it repeats
//	Y13       the sign bit of each lane
//	Y14       packOrder
#define SIGNED(a, b, y, OP) VMOVDQU a, y; OP b, y, y;
#define UNSIGNED(a, b, y, OP) VPXOR a, Y13, y; VPXOR b, Y13, Y8; OP Y8, y, y;

// The predicates are the quiet, ordered ones: false for NaN.
#define FLOAT_EQ(a, b, y, OP) VMOVDQU a, y; OP $0x00, b, y, y;
#define FLOAT_GE(a, b, y, OP) VMOVDQU a, y; OP $0x1D, b, y, y;
#define FLOAT_GT(a, b, y, OP) VMOVDQU a, y; OP $0x1E, b, y, y;

// Loads bound these loops, so a scalar gets loops that keep it in a register.
#define COLUMNS(k, y, TEST, OP) TEST((k*32)(SI), (k*32)(DX), y, OP)
#define LEFT_SCALAR(k, y, TEST, OP) TEST(Y10, (k*32)(DX), y, OP)
#define RIGHT_SCALAR(k, y, TEST, OP) TEST((k*32)(SI), Y11, y, OP)

#define STORE(half, y) VPMOVMSKB y, AX; MOVL AX, (half*4)(DI);

// PAIR and QUAD narrow two and four vectors into y.
#define PAIR(k, y, FORM, TEST, OP) FORM((k+0), y, TEST, OP) FORM((k+1), Y7, TEST, OP) VPACKSSWB Y7, y, y;
#define QUAD(k, y, FORM, TEST, OP)  \
	PAIR(k, y, FORM, TEST, OP)      \
	PAIR((k+2), Y6, FORM, TEST, OP) \
	VPACKSSWB Y6, y, y;             \
	VPERMD    y, Y14, y;

#define HALF8(half, FORM, TEST, OP) FORM(half, Y0, TEST, OP) STORE(half, Y0)
#define HALF16(half, FORM, TEST, OP) PAIR((half*2), Y0, FORM, TEST, OP) VPERMQ $0xD8, Y0, Y0; STORE(half, Y0)
#define HALF32(half, FORM, TEST, OP) QUAD((half*4), Y0, FORM, TEST, OP) STORE(half, Y0)
#define HALF64(half, FORM, TEST, OP)     \
	QUAD((half*8), Y0, FORM, TEST, OP)   \
	QUAD((half*8+4), Y1, FORM, TEST, OP) \
	VPACKSSWB Y1, Y0, Y0;                \
	VPERMQ    $0xD8, Y0, Y0;             \
	STORE(half, Y0)

#define LOOP(label, HALF, FORM, TEST, OP) \
	PCALIGN $32;                          \
label:                                    \
	HALF(0, FORM, TEST, OP)               \
	HALF(1, FORM, TEST, OP)               \
	ADDQ    R8, SI;                       \
	ADDQ    R9, DX;                       \
	ADDQ    $8, DI;                       \
	SUBQ    $64, CX;                      \
	JNZ     label;                        \
	JMP     done;

#define COMPARE(SIZE, HALF, TEST, OP)         \
	TESTQ   CX, CX;                           \
	JZ      done;                             \
	STRIDE(R8, CX, SIZE)                      \
	STRIDE(R9, CX, SIZE)                      \
	VMOVDQU ·packOrder(SB), Y14;              \
	VMOVDQU (SI), Y10;                        \
	VMOVDQU (DX), Y11;                        \
	TESTQ   R8, R8;                           \
	JZ      left;                             \
	TESTQ   R9, R9;                           \
	JZ      right;                            \
	LOOP(columns, HALF, COLUMNS, TEST, OP)    \
	LOOP(left, HALF, LEFT_SCALAR, TEST, OP)   \
	LOOP(right, HALF, RIGHT_SCALAR, TEST, OP) \
done:                                         \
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
