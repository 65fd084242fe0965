//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Checked arithmetic. A step computes Y10 from a in Y8 and b in Y9, and ORs into
// bad something that has a bit of Y15 set if a lane overflowed.
//
//	DI      dst
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	CX      rows
//	AX      rows done
//	Y14     the bias that makes a double-width product's range start at zero
#define VECTOR(k, bad, unused, STEP, OP) \
	VMOVDQU (k*32)(SI), Y8;              \
	VMOVDQU (k*32)(DX), Y9;              \
	STEP(OP, bad)                        \
	VMOVDQU Y10, (k*32)(DI);

#define BLOCKS(SIZE, BLOCK) \
	STRIDE(R8, CX, SIZE)    \
	STRIDE(R9, CX, SIZE)    \
	XORL    AX, AX;         \
	JMP     check;          \
	PCALIGN $32;            \
block:                      \
	BLOCK                   \
	ADDQ    R8, SI;         \
	ADDQ    R9, DX;         \
	ADDQ    $(64*SIZE), DI; \
	ADDQ    $64, AX;        \
check:                      \
	CMPQ    AX, CX;         \
	JB      block;          \
stop:                       \
	VZEROUPPER

#define STOP_IF_BAD VPOR Y0, Y1, Y8; VPOR Y2, Y3, Y9; VPOR Y8, Y9, Y8; VPTEST Y15, Y8; JNZ stop;

#define CHECKED(SIZE, EACH, STEP, OP, OVERFLOW) \
	SPLAT(OVERFLOW, Y15)                        \
	ZERO_ACCUMULATORS                           \
	BLOCKS(SIZE, EACH(VECTOR, STEP, OP) STOP_IF_BAD)

#define PLAIN(OP, bad) OP Y9, Y8, Y10;
#define FLOATS(SIZE, EACH, OP) BLOCKS(SIZE, EACH(VECTOR, PLAIN, OP))

// Sums and differences leave the overflow, or the carry, in each sign bit.
// (a^sum) & (b^sum)
#define ADD_SIGNED(OP, bad) OP Y9, Y8, Y10; VPXOR Y10, Y8, Y8; VPXOR Y10, Y9, Y9; VPAND Y8, Y9, Y8; VPOR Y8, bad, bad;

// (a^b) & (a^difference)
#define SUB_SIGNED(OP, bad) OP Y9, Y8, Y10; VPXOR Y8, Y9, Y9; VPXOR Y10, Y8, Y8; VPAND Y8, Y9, Y8; VPOR Y8, bad, bad;

// CARRY is x&y | (x|y)&^sum, for x + y == sum. A difference is checked by adding b back.
#define CARRY(x, y, sum, bad) \
	VPAND  x, y, Y11;         \
	VPOR   x, y, Y12;         \
	VPANDN Y12, sum, Y12;     \
	VPOR   Y11, Y12, Y11;     \
	VPOR   Y11, bad, bad;

#define ADD_UNSIGNED(OP, bad) OP Y9, Y8, Y10; CARRY(Y8, Y9, Y10, bad)
#define SUB_UNSIGNED(OP, bad) OP Y9, Y8, Y10; CARRY(Y10, Y9, Y8, bad)

// 8 and 32 bits multiply their even and odd lanes apart, at double width.
#define WIDE_PRODUCTS(ADD, bad) \
	ADD  Y14, Y10, Y8;          \
	ADD  Y14, Y11, Y9;          \
	VPOR Y8, Y9, Y8;            \
	VPOR Y8, bad, bad;

#define MUL8(EXTEND, bad)      \
	EXTEND  $8, Y8, Y11;       \
	EXTEND  $8, Y9, Y12;       \
	VPMULLW Y11, Y12, Y11;     \
	VPSLLW  $8, Y8, Y8;        \
	VPSLLW  $8, Y9, Y9;        \
	EXTEND  $8, Y8, Y8;        \
	EXTEND  $8, Y9, Y9;        \
	VPMULLW Y8, Y9, Y10;       \
	WIDE_PRODUCTS(VPADDW, bad) \
	VPSLLW  $8, Y11, Y11;      \
	VPANDN  Y10, Y15, Y10;     \
	VPOR    Y11, Y10, Y10;

#define MUL32(OP, bad)         \
	OP       Y8, Y9, Y10;      \
	VPSRLQ   $32, Y8, Y8;      \
	VPSRLQ   $32, Y9, Y9;      \
	OP       Y8, Y9, Y11;      \
	WIDE_PRODUCTS(VPADDQ, bad) \
	VPSLLQ   $32, Y11, Y11;    \
	VPBLENDD $0xAA, Y11, Y10, Y10;

// The high half of a product must be the extension of the low half.
#define MUL_INT16(OP, bad) VPMULLW Y8, Y9, Y10; OP Y8, Y9, Y8; VPSRAW $15, Y10, Y9; VPXOR Y8, Y9, Y8; VPOR Y8, bad, bad;
#define MUL_UINT16(OP, bad) VPMULLW Y8, Y9, Y10; OP Y8, Y9, Y8; VPOR Y8, bad, bad;

// AVX2 has no 64-bit multiply; the scalar one sets the overflow flag for free.
#define MUL_INT64(at) MOVQ (at)(SI), R10; IMULQ (at)(DX), R10; JOS stop; MOVQ R10, (at)(DI);
#define MUL_UINT64(at) MOVQ (at)(R12), DX; MULXQ (at)(SI), R10, R11; TESTQ R11, R11; JNZ stop; MOVQ R10, (at)(DI);
#define SCALARS(k, unused, unused2, MUL, unused3) MUL(k*32) MUL(k*32+8) MUL(k*32+16) MUL(k*32+24)

// MULX takes one factor from DX, so b moves to R12 meanwhile.
#define MUL_UINT64_BLOCK MOVQ DX, R12; EACH64(SCALARS, MUL_UINT64, 0) MOVQ R12, DX;

// func AddInt8AVX2(dst, a, b []int8) int
TEXT ·AddInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(1, EACH8, ADD_SIGNED, VPADDB, SIGN8)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt16AVX2(dst, a, b []int16) int
TEXT ·AddInt16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, ADD_SIGNED, VPADDW, SIGN16)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt32AVX2(dst, a, b []int32) int
TEXT ·AddInt32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(4, EACH32, ADD_SIGNED, VPADDD, SIGN32)
	MOVQ AX, ret+72(FP)
	RET

// func AddInt64AVX2(dst, a, b []int64) int
TEXT ·AddInt64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(8, EACH64, ADD_SIGNED, VPADDQ, SIGN64)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint8AVX2(dst, a, b []uint8) int
TEXT ·AddUint8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(1, EACH8, ADD_UNSIGNED, VPADDB, SIGN8)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint16AVX2(dst, a, b []uint16) int
TEXT ·AddUint16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, ADD_UNSIGNED, VPADDW, SIGN16)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint32AVX2(dst, a, b []uint32) int
TEXT ·AddUint32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(4, EACH32, ADD_UNSIGNED, VPADDD, SIGN32)
	MOVQ AX, ret+72(FP)
	RET

// func AddUint64AVX2(dst, a, b []uint64) int
TEXT ·AddUint64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(8, EACH64, ADD_UNSIGNED, VPADDQ, SIGN64)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt8AVX2(dst, a, b []int8) int
TEXT ·SubtractInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(1, EACH8, SUB_SIGNED, VPSUBB, SIGN8)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt16AVX2(dst, a, b []int16) int
TEXT ·SubtractInt16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, SUB_SIGNED, VPSUBW, SIGN16)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt32AVX2(dst, a, b []int32) int
TEXT ·SubtractInt32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(4, EACH32, SUB_SIGNED, VPSUBD, SIGN32)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractInt64AVX2(dst, a, b []int64) int
TEXT ·SubtractInt64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(8, EACH64, SUB_SIGNED, VPSUBQ, SIGN64)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint8AVX2(dst, a, b []uint8) int
TEXT ·SubtractUint8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(1, EACH8, SUB_UNSIGNED, VPSUBB, SIGN8)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint16AVX2(dst, a, b []uint16) int
TEXT ·SubtractUint16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, SUB_UNSIGNED, VPSUBW, SIGN16)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint32AVX2(dst, a, b []uint32) int
TEXT ·SubtractUint32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(4, EACH32, SUB_UNSIGNED, VPSUBD, SIGN32)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractUint64AVX2(dst, a, b []uint64) int
TEXT ·SubtractUint64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(8, EACH64, SUB_UNSIGNED, VPSUBQ, SIGN64)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt8AVX2(dst, a, b []int8) int
TEXT ·MultiplyInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	SPLAT(0x0080008000800080, Y14)
	CHECKED(1, EACH8, MUL8, VPSRAW, 0xFF00FF00FF00FF00)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt16AVX2(dst, a, b []int16) int
TEXT ·MultiplyInt16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, MUL_INT16, VPMULHW, -1)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt32AVX2(dst, a, b []int32) int
TEXT ·MultiplyInt32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	SPLAT(0x80000000, Y14)
	CHECKED(4, EACH32, MUL32, VPMULDQ, 0xFFFFFFFF00000000)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyInt64AVX2(dst, a, b []int64) int
TEXT ·MultiplyInt64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	BLOCKS(8, EACH64(SCALARS, MUL_INT64, 0))
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint8AVX2(dst, a, b []uint8) int
TEXT ·MultiplyUint8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	SPLAT(0, Y14)
	CHECKED(1, EACH8, MUL8, VPSRLW, 0xFF00FF00FF00FF00)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint16AVX2(dst, a, b []uint16) int
TEXT ·MultiplyUint16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED(2, EACH16, MUL_UINT16, VPMULHUW, -1)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint32AVX2(dst, a, b []uint32) int
TEXT ·MultiplyUint32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	SPLAT(0, Y14)
	CHECKED(4, EACH32, MUL32, VPMULUDQ, 0xFFFFFFFF00000000)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyUint64AVX2(dst, a, b []uint64) int
TEXT ·MultiplyUint64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	BLOCKS(8, MUL_UINT64_BLOCK)
	MOVQ AX, ret+72(FP)
	RET

// func AddFloat32AVX2(dst, a, b []float32) int
TEXT ·AddFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(4, EACH32, VADDPS)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractFloat32AVX2(dst, a, b []float32) int
TEXT ·SubtractFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(4, EACH32, VSUBPS)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyFloat32AVX2(dst, a, b []float32) int
TEXT ·MultiplyFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(4, EACH32, VMULPS)
	MOVQ AX, ret+72(FP)
	RET

// func DivideFloat32AVX2(dst, a, b []float32) int
TEXT ·DivideFloat32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(4, EACH32, VDIVPS)
	MOVQ AX, ret+72(FP)
	RET

// func AddFloat64AVX2(dst, a, b []float64) int
TEXT ·AddFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(8, EACH64, VADDPD)
	MOVQ AX, ret+72(FP)
	RET

// func SubtractFloat64AVX2(dst, a, b []float64) int
TEXT ·SubtractFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(8, EACH64, VSUBPD)
	MOVQ AX, ret+72(FP)
	RET

// func MultiplyFloat64AVX2(dst, a, b []float64) int
TEXT ·MultiplyFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(8, EACH64, VMULPD)
	MOVQ AX, ret+72(FP)
	RET

// func DivideFloat64AVX2(dst, a, b []float64) int
TEXT ·DivideFloat64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	FLOATS(8, EACH64, VDIVPD)
	MOVQ AX, ret+72(FP)
	RET
