// Macros shared by the NEON kernels, whose loops take one 64-row block a step.
// Vector registers go by number; see instructions.h.
#include "instructions.h"

// VECTORSn calls DO(j, A, B) for each vector of a block of n-bit lanes, and QUADSn
// for each four vectors.
#define TWO(j, DO, A, B) DO((j+0), A, B) DO((j+1), A, B)
#define FOUR(j, DO, A, B) TWO(j, DO, A, B) TWO(j+2, DO, A, B)
#define EIGHT(j, DO, A, B) FOUR(j, DO, A, B) FOUR(j+4, DO, A, B)
#define SIXTEEN(j, DO, A, B) EIGHT(j, DO, A, B) EIGHT(j+8, DO, A, B)

#define VECTORS8(DO, A, B) FOUR(0, DO, A, B)
#define VECTORS16(DO, A, B) EIGHT(0, DO, A, B)
#define VECTORS32(DO, A, B) SIXTEEN(0, DO, A, B)
#define VECTORS64(DO, A, B) SIXTEEN(0, DO, A, B) SIXTEEN(16, DO, A, B)

#define QUADS8(DO, A, B) DO(0, A, B)
#define QUADS16(DO, A, B) TWO(0, DO, A, B)
#define QUADS32(DO, A, B) FOUR(0, DO, A, B)
#define QUADS64(DO, A, B) EIGHT(0, DO, A, B)

// LOAD_QUAD and STORE_QUAD move the k-th four vectors at base, in registers 16-19.
#define LOAD_QUAD(k, base) FLDPQ (k*64)(base), (F16, F17); FLDPQ (k*64+32)(base), (F18, F19);
#define STORE_QUAD(k, base) FSTPQ (F16, F17), (k*64)(base); FSTPQ (F18, F19), (k*64+32)(base);

// EACH applies OP to four neighbouring registers of each operand.
#define EACH(OP, d, n, m) OP(d, n, m) OP(d+1, n+1, m+1) OP(d+2, n+2, m+2) OP(d+3, n+3, m+3)

#define ZERO_ACCUMULATORS EACH(EOR_16B, 0, 0, 0) EACH(EOR_16B, 4, 4, 4)

// STRIDE turns an input's length into the bytes that it advances by per block:
// none if it repeats. It clobbers R8.
#define STRIDE(length, rows, SIZE) \
	MOVD $(64*SIZE), R8;           \
	CMP  rows, length;             \
	CSEL LT, ZR, R8, length;

// VALIDn sets the valid lanes of registers 20-23 for the next four vectors, from
// the bitmap at R2, which it advances. SELECTn loads what it needs in 24-28.
#define SELECT(table) MOVD $table(SB), R8; VLD1 (R8), [V24.B16, V25.B16, V26.B16, V27.B16];

#define SELECT8 SELECT(·spreadBytes) MOVD $·laneBits8(SB), R8; FMOVQ (R8), F28;
#define VALID8                                                      \
	FMOVD.P 8(R2), F23;                                             \
	TBL(20, 23, 24) TBL(21, 23, 25) TBL(22, 23, 26) TBL(23, 23, 27) \
	CMTST_16B(20, 20, 28) CMTST_16B(21, 21, 28) CMTST_16B(22, 22, 28) CMTST_16B(23, 23, 28)

#define SELECT16 SELECT(·laneBits16)
#define VALID16              \
	VLD1R.P 2(R2), [V21.H8]; \
	VLD1R.P 2(R2), [V23.H8]; \
	CMTST_8H(20, 21, 24) CMTST_8H(21, 21, 25) CMTST_8H(22, 23, 26) CMTST_8H(23, 23, 27)

#define SELECT32 SELECT(·laneBits32)
#define VALID32              \
	VLD1R.P 2(R2), [V23.H8]; \
	CMTST_4S(20, 23, 24) CMTST_4S(21, 23, 25) CMTST_4S(22, 23, 26) CMTST_4S(23, 23, 27)

#define SELECT64 SELECT(·laneBits64)
#define VALID64               \
	VLD1R.P 1(R2), [V23.B16]; \
	CMTST_2D(20, 23, 24) CMTST_2D(21, 23, 25) CMTST_2D(22, 23, 26) CMTST_2D(23, 23, 27)

// REDUCE runs PLAIN over R3 rows at R1, or MASKED where there is a validity
// bitmap: R2 points at it and R4 is its length.
#define REDUCE(SIZE, SELECT_N, PLAIN, MASKED) \
	CBZ  R3, reduced;                         \
	CBNZ R4, nullable;                        \
plain:                                        \
	PLAIN                                     \
	ADD  $(64*SIZE), R1;                      \
	SUBS $64, R3;                             \
	BNE  plain;                               \
	B    reduced;                             \
nullable:                                     \
	SELECT_N                                  \
masked:                                       \
	MASKED                                    \
	ADD  $(64*SIZE), R1;                      \
	SUBS $64, R3;                             \
	BNE  masked;                              \
reduced:

// STOP_IF_ANY leaves the loop if register 16 has a bit set. It clobbers R8.
#define STOP_IF_ANY UMAXP_4S(16, 16, 16) FMOVD F16, R8; CBNZ R8, stop;

// BLOCKS runs BLOCK, which may stop and which advances the inputs, on R3 rows of a
// result at R0. R6 is the number of rows done.
#define BLOCKS(SIZE, BLOCK) \
	MOVD ZR, R6;            \
	CBZ  R3, stop;          \
block:                      \
	BLOCK                   \
	ADD  $(64*SIZE), R0;    \
	ADD  $64, R6;           \
	CMP  R3, R6;            \
	BNE  block;             \
stop:

// NARROW makes a source of vectors with half as wide lanes: SOURCE(j, v) leaves its
// j-th vector in register v. Each level has its own spare register.
#define NARROW(SOURCE, UZP1, spare, j, v) SOURCE((2*j), v) SOURCE((2*j+1), spare) UZP1(v, v, spare)
#define NARROW_TO32(SOURCE, j, v) NARROW(SOURCE, UZP1_4S, 17, j, v)
#define NARROW_TO16(SOURCE, j, v) NARROW(SOURCE, UZP1_8H, 18, j, v)
#define NARROW_TO8(SOURCE, j, v) NARROW(SOURCE, UZP1_16B, 19, j, v)
