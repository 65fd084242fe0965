//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Comparisons. Loads bound them, so besides its loop for two columns each function has
// one for a scalar on the left and one for a scalar on the right, which stays in a register.
//
//	DI        dst
//	SI, DX    a, b
//	R8, R9    their lengths on entry, then their strides
//	CX        rows
//	Y10, Y11  a or b, if it repeats
//	Y13       the sign bit of each lane
//	Y14       packOrder
#define COMPARE_BEGIN(SIZE)      \
	TESTQ   CX, CX;              \
	JZ      done;                \
	STRIDE(R8, CX, SIZE)         \
	STRIDE(R9, CX, SIZE)         \
	VMOVDQU ·packOrder(SB), Y14; \
	VMOVDQU (SI), Y10;           \
	VMOVDQU (DX), Y11;           \
	TESTQ   R8, R8;              \
	JZ      left;                \
	TESTQ   R9, R9;              \
	JZ      right;

#define COMPARE_END done: VZEROUPPER

// A test leaves all ones in the lanes of y where the k-th vectors compare true.
#define SIGNED(k, y, OP) VMOVDQU (k*32)(SI), y; OP (k*32)(DX), y, y;
#define SIGNED_LEFT(k, y, OP) VMOVDQU Y10, y; OP (k*32)(DX), y, y;
#define SIGNED_RIGHT(k, y, OP) VMOVDQU (k*32)(SI), y; OP Y11, y, y;

#define UNSIGNED(k, y, OP) VPXOR (k*32)(SI), Y13, y; VPXOR (k*32)(DX), Y13, Y8; OP Y8, y, y;
#define UNSIGNED_LEFT(k, y, OP) VPXOR Y10, Y13, y; VPXOR (k*32)(DX), Y13, Y8; OP Y8, y, y;
#define UNSIGNED_RIGHT(k, y, OP) VPXOR (k*32)(SI), Y13, y; VPXOR Y11, Y13, Y8; OP Y8, y, y;

// For floats, OP includes a predicate. These are the quiet, ordered ones: false for NaN.
#define EQ 0x00
#define GE 0x1D
#define GT 0x1E

#define FLOAT(k, y, OP) VMOVDQU (k*32)(SI), y; OP, (k*32)(DX), y, y;
#define FLOAT_LEFT(k, y, OP) VMOVDQU Y10, y; OP, (k*32)(DX), y, y;
#define FLOAT_RIGHT(k, y, OP) VMOVDQU (k*32)(SI), y; OP, Y11, y, y;

// PACK narrows y and Y7 into y, and PACK_FOUR adds Y6 and the next Y7 to those two.
// STORE writes the 32 rows of Y0 to the bitmap.
#define PACK(y) VPACKSSWB Y7, y, y;
#define PACK_FOUR(y) VPACKSSWB Y7, Y6, Y6; VPACKSSWB Y6, y, y; VPERMD y, Y14, y;
#define STORE(half) VPMOVMSKB Y0, AX; MOVL AX, (half*4)(DI);

#define NEXT(label) \
	ADDQ R8, SI;    \
	ADDQ R9, DX;    \
	ADDQ $8, DI;    \
	SUBQ $64, CX;   \
	JNZ  label;     \
	JMP  done;

// LOOPn runs TEST on n-bit lanes.
#define LOOP8(label, TEST, OP) \
	PCALIGN $32;               \
label:                         \
	TEST(0, Y0, OP) STORE(0)   \
	TEST(1, Y0, OP) STORE(1)   \
	NEXT(label)

#define LOOP16(label, TEST, OP)                                             \
	PCALIGN $32;                                                            \
label:                                                                      \
	TEST(0, Y0, OP) TEST(1, Y7, OP) PACK(Y0) VPERMQ $0xD8, Y0, Y0; STORE(0) \
	TEST(2, Y0, OP) TEST(3, Y7, OP) PACK(Y0) VPERMQ $0xD8, Y0, Y0; STORE(1) \
	NEXT(label)

#define LOOP32(label, TEST, OP)                                                                     \
	PCALIGN $32;                                                                                    \
label:                                                                                              \
	TEST(0, Y0, OP) TEST(1, Y7, OP) PACK(Y0) TEST(2, Y6, OP) TEST(3, Y7, OP) PACK_FOUR(Y0) STORE(0) \
	TEST(4, Y0, OP) TEST(5, Y7, OP) PACK(Y0) TEST(6, Y6, OP) TEST(7, Y7, OP) PACK_FOUR(Y0) STORE(1) \
	NEXT(label)

#define LOOP64(label, TEST, OP)                                                                \
	PCALIGN $32;                                                                               \
label:                                                                                         \
	TEST(0, Y0, OP) TEST(1, Y7, OP) PACK(Y0) TEST(2, Y6, OP) TEST(3, Y7, OP) PACK_FOUR(Y0)     \
	TEST(4, Y1, OP) TEST(5, Y7, OP) PACK(Y1) TEST(6, Y6, OP) TEST(7, Y7, OP) PACK_FOUR(Y1)     \
	VPACKSSWB Y1, Y0, Y0; VPERMQ $0xD8, Y0, Y0; STORE(0)                                       \
	TEST(8, Y0, OP) TEST(9, Y7, OP) PACK(Y0) TEST(10, Y6, OP) TEST(11, Y7, OP) PACK_FOUR(Y0)   \
	TEST(12, Y1, OP) TEST(13, Y7, OP) PACK(Y1) TEST(14, Y6, OP) TEST(15, Y7, OP) PACK_FOUR(Y1) \
	VPACKSSWB Y1, Y0, Y0; VPERMQ $0xD8, Y0, Y0; STORE(1)                                       \
	NEXT(label)

// func Equal8AVX2(dst []byte, a, b []uint8, rows int)
TEXT ·Equal8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(1)
	LOOP8(columns, SIGNED, VPCMPEQB)
	LOOP8(left, SIGNED_LEFT, VPCMPEQB)
	LOOP8(right, SIGNED_RIGHT, VPCMPEQB)
	COMPARE_END
	RET

// func Equal16AVX2(dst []byte, a, b []uint16, rows int)
TEXT ·Equal16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(2)
	LOOP16(columns, SIGNED, VPCMPEQW)
	LOOP16(left, SIGNED_LEFT, VPCMPEQW)
	LOOP16(right, SIGNED_RIGHT, VPCMPEQW)
	COMPARE_END
	RET

// func Equal32AVX2(dst []byte, a, b []uint32, rows int)
TEXT ·Equal32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	LOOP32(columns, SIGNED, VPCMPEQD)
	LOOP32(left, SIGNED_LEFT, VPCMPEQD)
	LOOP32(right, SIGNED_RIGHT, VPCMPEQD)
	COMPARE_END
	RET

// func Equal64AVX2(dst []byte, a, b []uint64, rows int)
TEXT ·Equal64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	LOOP64(columns, SIGNED, VPCMPEQQ)
	LOOP64(left, SIGNED_LEFT, VPCMPEQQ)
	LOOP64(right, SIGNED_RIGHT, VPCMPEQQ)
	COMPARE_END
	RET

// func GreaterInt8AVX2(dst []byte, a, b []int8, rows int)
TEXT ·GreaterInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(1)
	LOOP8(columns, SIGNED, VPCMPGTB)
	LOOP8(left, SIGNED_LEFT, VPCMPGTB)
	LOOP8(right, SIGNED_RIGHT, VPCMPGTB)
	COMPARE_END
	RET

// func GreaterInt16AVX2(dst []byte, a, b []int16, rows int)
TEXT ·GreaterInt16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(2)
	LOOP16(columns, SIGNED, VPCMPGTW)
	LOOP16(left, SIGNED_LEFT, VPCMPGTW)
	LOOP16(right, SIGNED_RIGHT, VPCMPGTW)
	COMPARE_END
	RET

// func GreaterInt32AVX2(dst []byte, a, b []int32, rows int)
TEXT ·GreaterInt32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	LOOP32(columns, SIGNED, VPCMPGTD)
	LOOP32(left, SIGNED_LEFT, VPCMPGTD)
	LOOP32(right, SIGNED_RIGHT, VPCMPGTD)
	COMPARE_END
	RET

// func GreaterInt64AVX2(dst []byte, a, b []int64, rows int)
TEXT ·GreaterInt64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	LOOP64(columns, SIGNED, VPCMPGTQ)
	LOOP64(left, SIGNED_LEFT, VPCMPGTQ)
	LOOP64(right, SIGNED_RIGHT, VPCMPGTQ)
	COMPARE_END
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
	COMPARE_BEGIN(1)
	LOOP8(columns, UNSIGNED, VPCMPGTB)
	LOOP8(left, UNSIGNED_LEFT, VPCMPGTB)
	LOOP8(right, UNSIGNED_RIGHT, VPCMPGTB)
	COMPARE_END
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
	COMPARE_BEGIN(2)
	LOOP16(columns, UNSIGNED, VPCMPGTW)
	LOOP16(left, UNSIGNED_LEFT, VPCMPGTW)
	LOOP16(right, UNSIGNED_RIGHT, VPCMPGTW)
	COMPARE_END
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
	COMPARE_BEGIN(4)
	LOOP32(columns, UNSIGNED, VPCMPGTD)
	LOOP32(left, UNSIGNED_LEFT, VPCMPGTD)
	LOOP32(right, UNSIGNED_RIGHT, VPCMPGTD)
	COMPARE_END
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
	COMPARE_BEGIN(8)
	LOOP64(columns, UNSIGNED, VPCMPGTQ)
	LOOP64(left, UNSIGNED_LEFT, VPCMPGTQ)
	LOOP64(right, UNSIGNED_RIGHT, VPCMPGTQ)
	COMPARE_END
	RET

// func EqualFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·EqualFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	LOOP32(columns, FLOAT, VCMPPS $EQ)
	LOOP32(left, FLOAT_LEFT, VCMPPS $EQ)
	LOOP32(right, FLOAT_RIGHT, VCMPPS $EQ)
	COMPARE_END
	RET

// func GreaterFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·GreaterFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	LOOP32(columns, FLOAT, VCMPPS $GT)
	LOOP32(left, FLOAT_LEFT, VCMPPS $GT)
	LOOP32(right, FLOAT_RIGHT, VCMPPS $GT)
	COMPARE_END
	RET

// func GreaterEqualFloat32AVX2(dst []byte, a, b []float32, rows int)
TEXT ·GreaterEqualFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(4)
	LOOP32(columns, FLOAT, VCMPPS $GE)
	LOOP32(left, FLOAT_LEFT, VCMPPS $GE)
	LOOP32(right, FLOAT_RIGHT, VCMPPS $GE)
	COMPARE_END
	RET

// func EqualFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·EqualFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	LOOP64(columns, FLOAT, VCMPPD $EQ)
	LOOP64(left, FLOAT_LEFT, VCMPPD $EQ)
	LOOP64(right, FLOAT_RIGHT, VCMPPD $EQ)
	COMPARE_END
	RET

// func GreaterFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·GreaterFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	LOOP64(columns, FLOAT, VCMPPD $GT)
	LOOP64(left, FLOAT_LEFT, VCMPPD $GT)
	LOOP64(right, FLOAT_RIGHT, VCMPPD $GT)
	COMPARE_END
	RET

// func GreaterEqualFloat64AVX2(dst []byte, a, b []float64, rows int)
TEXT ·GreaterEqualFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	MOVQ rows+72(FP), CX
	COMPARE_BEGIN(8)
	LOOP64(columns, FLOAT, VCMPPD $GE)
	LOOP64(left, FLOAT_LEFT, VCMPPD $GE)
	LOOP64(right, FLOAT_RIGHT, VCMPPD $GE)
	COMPARE_END
	RET
