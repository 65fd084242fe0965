//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Checked arithmetic. LOOP_BEGIN and LOOP_END, or their CHECKED versions, loop over the
// block between them.
//
//	DI      dst
//	SI, DX  a, b
//	R8, R9  their lengths on entry, then their strides
//	CX      rows
//	AX      rows done
//	Y0-Y3   evidence of overflow: any bit of Y15
//	Y14     the bias that makes a double-width product's range start at zero
#define FIRST_BLOCK \
	XORL    AX, AX; \
	JMP     check;  \
	PCALIGN $32;    \
block:

#define LOOP_BEGIN(SIZE) STRIDE(R8, CX, SIZE) STRIDE(R9, CX, SIZE) FIRST_BLOCK

#define LOOP_END(SIZE)   \
	ADDQ R8, SI;         \
	ADDQ R9, DX;         \
	ADDQ $(64*SIZE), DI; \
	ADDQ $64, AX;        \
check:                   \
	CMPQ AX, CX;         \
	JB   block;          \
stop:                    \
	VZEROUPPER

#define CHECKED_BEGIN(SIZE, OVERFLOW) SPLAT(OVERFLOW, Y15) ZERO_ACCUMULATORS STRIDE(R8, CX, SIZE) STRIDE(R9, CX, SIZE) FIRST_BLOCK
#define CHECKED_END(SIZE) VPOR Y0, Y1, Y8; VPOR Y2, Y3, Y9; VPOR Y8, Y9, Y8; VPTEST Y15, Y8; JNZ stop; LOOP_END(SIZE)

// BLOCKn unrolls a block of n-bit lanes. STEP(OP, bad) computes Y10 from a in Y8 and b
// in Y9, and ORs its evidence of overflow into bad.
#define LOAD(k) VMOVDQU (k*32)(SI), Y8; VMOVDQU (k*32)(DX), Y9;
#define STORE(k) VMOVDQU Y10, (k*32)(DI);

#define BLOCK8(STEP, OP) LOAD(0) STEP(OP, Y0) STORE(0) LOAD(1) STEP(OP, Y1) STORE(1)

#define BLOCK16(STEP, OP)                                       \
	LOAD(0) STEP(OP, Y0) STORE(0) LOAD(1) STEP(OP, Y1) STORE(1) \
	LOAD(2) STEP(OP, Y2) STORE(2) LOAD(3) STEP(OP, Y3) STORE(3)

#define BLOCK32(STEP, OP)                                       \
	LOAD(0) STEP(OP, Y0) STORE(0) LOAD(1) STEP(OP, Y1) STORE(1) \
	LOAD(2) STEP(OP, Y2) STORE(2) LOAD(3) STEP(OP, Y3) STORE(3) \
	LOAD(4) STEP(OP, Y0) STORE(4) LOAD(5) STEP(OP, Y1) STORE(5) \
	LOAD(6) STEP(OP, Y2) STORE(6) LOAD(7) STEP(OP, Y3) STORE(7)

#define BLOCK64(STEP, OP)                                           \
	LOAD(0) STEP(OP, Y0) STORE(0) LOAD(1) STEP(OP, Y1) STORE(1)     \
	LOAD(2) STEP(OP, Y2) STORE(2) LOAD(3) STEP(OP, Y3) STORE(3)     \
	LOAD(4) STEP(OP, Y0) STORE(4) LOAD(5) STEP(OP, Y1) STORE(5)     \
	LOAD(6) STEP(OP, Y2) STORE(6) LOAD(7) STEP(OP, Y3) STORE(7)     \
	LOAD(8) STEP(OP, Y0) STORE(8) LOAD(9) STEP(OP, Y1) STORE(9)     \
	LOAD(10) STEP(OP, Y2) STORE(10) LOAD(11) STEP(OP, Y3) STORE(11) \
	LOAD(12) STEP(OP, Y0) STORE(12) LOAD(13) STEP(OP, Y1) STORE(13) \
	LOAD(14) STEP(OP, Y2) STORE(14) LOAD(15) STEP(OP, Y3) STORE(15)

#define FLOAT(OP, bad) OP Y9, Y8, Y10;

// Sums and differences leave the overflow, or the carry, in each sign bit.
// (a^sum) & (b^sum)
#define ADD_SIGNED(OP, bad) OP Y9, Y8, Y10; VPXOR Y10, Y8, Y8; VPXOR Y10, Y9, Y9; VPAND Y8, Y9, Y8; VPOR Y8, bad, bad;

// (a^b) & (a^difference)
#define SUB_SIGNED(OP, bad) OP Y9, Y8, Y10; VPXOR Y8, Y9, Y9; VPXOR Y10, Y8, Y8; VPAND Y8, Y9, Y8; VPOR Y8, bad, bad;

// a&b | (a|b)&^sum
#define ADD_UNSIGNED(OP, bad) \
	OP     Y9, Y8, Y10;       \
	VPAND  Y8, Y9, Y11;       \
	VPOR   Y8, Y9, Y12;       \
	VPANDN Y12, Y10, Y12;     \
	VPOR   Y11, Y12, Y11;     \
	VPOR   Y11, bad, bad;

// The carry of adding b back: difference&b | (difference|b)&^a
#define SUB_UNSIGNED(OP, bad) \
	OP     Y9, Y8, Y10;       \
	VPAND  Y10, Y9, Y11;      \
	VPOR   Y10, Y9, Y12;      \
	VPANDN Y12, Y8, Y12;      \
	VPOR   Y11, Y12, Y11;     \
	VPOR   Y11, bad, bad;

// 8 and 32 bits multiply their even and odd lanes apart, at double width.
#define MUL8(EXTEND, bad)  \
	EXTEND  $8, Y8, Y11;   \
	EXTEND  $8, Y9, Y12;   \
	VPMULLW Y11, Y12, Y11; \
	VPSLLW  $8, Y8, Y8;    \
	VPSLLW  $8, Y9, Y9;    \
	EXTEND  $8, Y8, Y8;    \
	EXTEND  $8, Y9, Y9;    \
	VPMULLW Y8, Y9, Y10;   \
	VPADDW  Y14, Y10, Y8;  \
	VPADDW  Y14, Y11, Y9;  \
	VPOR    Y8, Y9, Y8;    \
	VPOR    Y8, bad, bad;  \
	VPSLLW  $8, Y11, Y11;  \
	VPANDN  Y10, Y15, Y10; \
	VPOR    Y11, Y10, Y10;

#define MUL32(OP, bad)      \
	OP       Y8, Y9, Y10;   \
	VPSRLQ   $32, Y8, Y8;   \
	VPSRLQ   $32, Y9, Y9;   \
	OP       Y8, Y9, Y11;   \
	VPADDQ   Y14, Y10, Y8;  \
	VPADDQ   Y14, Y11, Y9;  \
	VPOR     Y8, Y9, Y8;    \
	VPOR     Y8, bad, bad;  \
	VPSLLQ   $32, Y11, Y11; \
	VPBLENDD $0xAA, Y11, Y10, Y10;

// The high half of a product must be the extension of the low half.
#define MUL_INT16(OP, bad) VPMULLW Y8, Y9, Y10; OP Y8, Y9, Y8; VPSRAW $15, Y10, Y9; VPXOR Y8, Y9, Y8; VPOR Y8, bad, bad;
#define MUL_UINT16(OP, bad) VPMULLW Y8, Y9, Y10; OP Y8, Y9, Y8; VPOR Y8, bad, bad;

// AVX2 has no 64-bit multiply; the scalar one sets the overflow flag for free.
// MULX takes one factor from DX, so around MUL_UINT64 b moves to R12.
#define MUL_INT64(i) MOVQ (i*8)(SI), R10; IMULQ (i*8)(DX), R10; JOS stop; MOVQ R10, (i*8)(DI);
#define MUL_UINT64(i) MOVQ (i*8)(R12), DX; MULXQ (i*8)(SI), R10, R11; TESTQ R11, R11; JNZ stop; MOVQ R10, (i*8)(DI);

#define EACH_ROW(DO)                                                                                                \
	DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15)           \
	DO(16) DO(17) DO(18) DO(19) DO(20) DO(21) DO(22) DO(23) DO(24) DO(25) DO(26) DO(27) DO(28) DO(29) DO(30) DO(31) \
	DO(32) DO(33) DO(34) DO(35) DO(36) DO(37) DO(38) DO(39) DO(40) DO(41) DO(42) DO(43) DO(44) DO(45) DO(46) DO(47) \
	DO(48) DO(49) DO(50) DO(51) DO(52) DO(53) DO(54) DO(55) DO(56) DO(57) DO(58) DO(59) DO(60) DO(61) DO(62) DO(63)

// func AddInt8AVX2(dst, a, b []int8) int
TEXT ·AddInt8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R8
	MOVQ b_base+48(FP), DX
	MOVQ b_len+56(FP), R9
	CHECKED_BEGIN(1, SIGN8)
	BLOCK8(ADD_SIGNED, VPADDB)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, SIGN16)
	BLOCK16(ADD_SIGNED, VPADDW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, SIGN32)
	BLOCK32(ADD_SIGNED, VPADDD)
	CHECKED_END(4)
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
	CHECKED_BEGIN(8, SIGN64)
	BLOCK64(ADD_SIGNED, VPADDQ)
	CHECKED_END(8)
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
	CHECKED_BEGIN(1, SIGN8)
	BLOCK8(ADD_UNSIGNED, VPADDB)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, SIGN16)
	BLOCK16(ADD_UNSIGNED, VPADDW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, SIGN32)
	BLOCK32(ADD_UNSIGNED, VPADDD)
	CHECKED_END(4)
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
	CHECKED_BEGIN(8, SIGN64)
	BLOCK64(ADD_UNSIGNED, VPADDQ)
	CHECKED_END(8)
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
	CHECKED_BEGIN(1, SIGN8)
	BLOCK8(SUB_SIGNED, VPSUBB)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, SIGN16)
	BLOCK16(SUB_SIGNED, VPSUBW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, SIGN32)
	BLOCK32(SUB_SIGNED, VPSUBD)
	CHECKED_END(4)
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
	CHECKED_BEGIN(8, SIGN64)
	BLOCK64(SUB_SIGNED, VPSUBQ)
	CHECKED_END(8)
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
	CHECKED_BEGIN(1, SIGN8)
	BLOCK8(SUB_UNSIGNED, VPSUBB)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, SIGN16)
	BLOCK16(SUB_UNSIGNED, VPSUBW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, SIGN32)
	BLOCK32(SUB_UNSIGNED, VPSUBD)
	CHECKED_END(4)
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
	CHECKED_BEGIN(8, SIGN64)
	BLOCK64(SUB_UNSIGNED, VPSUBQ)
	CHECKED_END(8)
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
	CHECKED_BEGIN(1, 0xFF00FF00FF00FF00)
	BLOCK8(MUL8, VPSRAW)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, -1)
	BLOCK16(MUL_INT16, VPMULHW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, 0xFFFFFFFF00000000)
	BLOCK32(MUL32, VPMULDQ)
	CHECKED_END(4)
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
	LOOP_BEGIN(8)
	EACH_ROW(MUL_INT64)
	LOOP_END(8)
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
	CHECKED_BEGIN(1, 0xFF00FF00FF00FF00)
	BLOCK8(MUL8, VPSRLW)
	CHECKED_END(1)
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
	CHECKED_BEGIN(2, -1)
	BLOCK16(MUL_UINT16, VPMULHUW)
	CHECKED_END(2)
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
	CHECKED_BEGIN(4, 0xFFFFFFFF00000000)
	BLOCK32(MUL32, VPMULUDQ)
	CHECKED_END(4)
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
	LOOP_BEGIN(8)
	MOVQ DX, R12
	EACH_ROW(MUL_UINT64)
	MOVQ R12, DX
	LOOP_END(8)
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
	LOOP_BEGIN(4)
	BLOCK32(FLOAT, VADDPS)
	LOOP_END(4)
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
	LOOP_BEGIN(4)
	BLOCK32(FLOAT, VSUBPS)
	LOOP_END(4)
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
	LOOP_BEGIN(4)
	BLOCK32(FLOAT, VMULPS)
	LOOP_END(4)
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
	LOOP_BEGIN(4)
	BLOCK32(FLOAT, VDIVPS)
	LOOP_END(4)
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
	LOOP_BEGIN(8)
	BLOCK64(FLOAT, VADDPD)
	LOOP_END(8)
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
	LOOP_BEGIN(8)
	BLOCK64(FLOAT, VSUBPD)
	LOOP_END(8)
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
	LOOP_BEGIN(8)
	BLOCK64(FLOAT, VMULPD)
	LOOP_END(8)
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
	LOOP_BEGIN(8)
	BLOCK64(FLOAT, VDIVPD)
	LOOP_END(8)
	MOVQ AX, ret+72(FP)
	RET
