// Macros shared by the AVX2 kernels, whose loops take one 64-row block a step.
//
// A function calls macros, and those may call others, which call none. So a loop whose
// body is unrolled by EACHn comes in two parts, and the function calls all three.

// EACHn unrolls a block of n-bit lanes: it calls DO(k, first, second, A, B) for
// each vector k. first and second are accumulators, rotated through Y0-Y3 and
// Y4-Y7 so that neighbouring vectors do not wait for each other.
#define EACH8(DO, A, B) DO(0, Y0, Y4, A, B) DO(1, Y1, Y5, A, B)

#define EACH16(DO, A, B) \
	DO(0, Y0, Y4, A, B) DO(1, Y1, Y5, A, B) DO(2, Y2, Y6, A, B) DO(3, Y3, Y7, A, B)

#define EACH32(DO, A, B)                                                            \
	DO(0, Y0, Y4, A, B) DO(1, Y1, Y5, A, B) DO(2, Y2, Y6, A, B) DO(3, Y3, Y7, A, B) \
	DO(4, Y0, Y4, A, B) DO(5, Y1, Y5, A, B) DO(6, Y2, Y6, A, B) DO(7, Y3, Y7, A, B)

#define EACH64(DO, A, B)                                                              \
	DO(0, Y0, Y4, A, B) DO(1, Y1, Y5, A, B) DO(2, Y2, Y6, A, B) DO(3, Y3, Y7, A, B)   \
	DO(4, Y0, Y4, A, B) DO(5, Y1, Y5, A, B) DO(6, Y2, Y6, A, B) DO(7, Y3, Y7, A, B)   \
	DO(8, Y0, Y4, A, B) DO(9, Y1, Y5, A, B) DO(10, Y2, Y6, A, B) DO(11, Y3, Y7, A, B) \
	DO(12, Y0, Y4, A, B) DO(13, Y1, Y5, A, B) DO(14, Y2, Y6, A, B) DO(15, Y3, Y7, A, B)

#define ZERO_ACCUMULATORS \
	VPXOR Y0, Y0, Y0;     \
	VPXOR Y1, Y1, Y1;     \
	VPXOR Y2, Y2, Y2;     \
	VPXOR Y3, Y3, Y3;     \
	VPXOR Y4, Y4, Y4;     \
	VPXOR Y5, Y5, Y5;     \
	VPXOR Y6, Y6, Y6;     \
	VPXOR Y7, Y7, Y7;

// FOLD combines four accumulators into a.
#define FOLD(OP, a, b, c, d) \
	OP b, a, a;              \
	OP d, c, c;              \
	OP c, a, a;

// SPLAT fills y with a 64-bit pattern. It clobbers AX and X8.
#define SPLAT(pattern, y)      \
	MOVQ         $pattern, AX; \
	VMOVQ        AX, X8;       \
	VPBROADCASTQ X8, y;

#define SIGN8  0x8080808080808080
#define SIGN16 0x8000800080008000
#define SIGN32 0x8000000080000000
#define SIGN64 0x8000000000000000

// STRIDE turns an input's length into the bytes that it advances by per block:
// none if it repeats. It clobbers AX.
#define STRIDE(length, rows, SIZE) \
	XORL    AX, AX;                \
	CMPQ    length, rows;          \
	MOVL    $(64*SIZE), length;    \
	CMOVQLT AX, length;

// NULLSn(k) sets the null lanes of Y9 for vector k of the block whose validity
// word is at BX. It needs Y15 zero and Y14 from SELECTn, which runs once a block.
#define SELECT8 VPBROADCASTQ ·laneBits8(SB), Y14;
#define NULLS8(k)                          \
	VPBROADCASTD (k*4)(BX), Y9;            \
	VPSHUFB      ·spreadBytes(SB), Y9, Y9; \
	VPAND        Y14, Y9, Y9;              \
	VPCMPEQB     Y15, Y9, Y9;

#define SELECT16 VMOVDQU ·laneBits16(SB), Y14;
#define NULLS16(k)              \
	VPBROADCASTW (k*2)(BX), Y9; \
	VPAND        Y14, Y9, Y9;   \
	VPCMPEQW     Y15, Y9, Y9;

#define SELECT32 VMOVDQU ·laneBits32(SB), Y14;
#define NULLS32(k)              \
	VPBROADCASTB (k*1)(BX), Y9; \
	VPAND        Y14, Y9, Y9;   \
	VPCMPEQD     Y15, Y9, Y9;

#define SELECT64 VPBROADCASTQ (BX), Y14;
#define NULLS64(k)                            \
	VPAND    ·laneBits64+(k*32)(SB), Y14, Y9; \
	VPCMPEQQ Y15, Y9, Y9;

// A reduction has two loops over CX rows at SI. Its plain block goes between REDUCE_PLAIN
// and REDUCE_MASKED. The block after that runs instead where there is a validity
// bitmap: BX points at it and DX is its length. All four are clobbered.
#define REDUCE_PLAIN       \
	VPXOR   Y15, Y15, Y15; \
	SHRQ    $6, CX;        \
	JZ      reduced;       \
	TESTQ   DX, DX;        \
	JNZ     masked;        \
	PCALIGN $32;           \
plain:

#define REDUCE_MASKED(SIZE) \
	ADDQ    $(64*SIZE), SI; \
	DECQ    CX;             \
	JNZ     plain;          \
	JMP     reduced;        \
	PCALIGN $32;            \
masked:

#define REDUCE_END(SIZE) \
	ADDQ $(64*SIZE), SI; \
	ADDQ $8, BX;         \
	DECQ CX;             \
	JNZ  masked;         \
reduced:
