// Macros shared by the NEON kernels, whose loops take one 64-row block a step.
//
// A function calls macros, and those may call others, which call none. The instructions
// of instructions.h are macros too. So a function opens its loop, lists the steps of a block
// and closes the loop, and a macro that other macros call keeps to Go's own mnemonics.
// Those begin with V and put the destination last; the macros put it first.
#include "instructions.h"

// TIMESn calls DO(j, A, B) for each j below n.
#define TIMES8(DO, A, B) \
	DO(0, A, B) DO(1, A, B) DO(2, A, B) DO(3, A, B) DO(4, A, B) DO(5, A, B) DO(6, A, B) DO(7, A, B)

#define TIMES16(DO, A, B)                                                                           \
	DO(0, A, B) DO(1, A, B) DO(2, A, B) DO(3, A, B) DO(4, A, B) DO(5, A, B) DO(6, A, B) DO(7, A, B) \
	DO(8, A, B) DO(9, A, B) DO(10, A, B) DO(11, A, B) DO(12, A, B) DO(13, A, B) DO(14, A, B) DO(15, A, B)

#define TIMES32(DO, A, B)                                                                                   \
	DO(0, A, B) DO(1, A, B) DO(2, A, B) DO(3, A, B) DO(4, A, B) DO(5, A, B) DO(6, A, B) DO(7, A, B)         \
	DO(8, A, B) DO(9, A, B) DO(10, A, B) DO(11, A, B) DO(12, A, B) DO(13, A, B) DO(14, A, B) DO(15, A, B)   \
	DO(16, A, B) DO(17, A, B) DO(18, A, B) DO(19, A, B) DO(20, A, B) DO(21, A, B) DO(22, A, B) DO(23, A, B) \
	DO(24, A, B) DO(25, A, B) DO(26, A, B) DO(27, A, B) DO(28, A, B) DO(29, A, B) DO(30, A, B) DO(31, A, B)

// LOAD_QUAD and STORE_QUAD move the k-th four vectors at base, in registers 16-19.
#define LOAD_QUAD(k, base) FLDPQ (k*64)(base), (F16, F17); FLDPQ (k*64+32)(base), (F18, F19);
#define STORE_QUAD(k, base) FSTPQ (F16, F17), (k*64)(base); FSTPQ (F18, F19), (k*64+32)(base);

// These clear four accumulators.
#define ZERO_0_TO_3 VEOR V0.B16, V0.B16, V0.B16; VEOR V1.B16, V1.B16, V1.B16; VEOR V2.B16, V2.B16, V2.B16; VEOR V3.B16, V3.B16, V3.B16;
#define ZERO_4_TO_7 VEOR V4.B16, V4.B16, V4.B16; VEOR V5.B16, V5.B16, V5.B16; VEOR V6.B16, V6.B16, V6.B16; VEOR V7.B16, V7.B16, V7.B16;

// STRIDE turns an input's length into the bytes that it advances by per block:
// none if it repeats. It clobbers R8.
#define STRIDE(length, rows, SIZE) \
	MOVD $(64*SIZE), R8;           \
	CMP  rows, length;             \
	CSEL LT, ZR, R8, length;

// VALIDn sets the valid lanes of registers 20-23 for the next four vectors, from
// the bitmap at R2, which it advances. SELECTn loads what it needs in 24-28.
#define SELECT8                                                                  \
	MOVD $·spreadBytes(SB), R8; VLD1 (R8), [V24.B16, V25.B16, V26.B16, V27.B16]; \
	MOVD $·laneBits8(SB), R8; FMOVQ (R8), F28;

#define VALID8                                                          \
	FMOVD.P 8(R2), F23;                                                 \
	VTBL V24.B16, [V23.B16], V20.B16; VTBL V25.B16, [V23.B16], V21.B16; \
	VTBL V26.B16, [V23.B16], V22.B16; VTBL V27.B16, [V23.B16], V23.B16; \
	VCMTST V28.B16, V20.B16, V20.B16; VCMTST V28.B16, V21.B16, V21.B16; \
	VCMTST V28.B16, V22.B16, V22.B16; VCMTST V28.B16, V23.B16, V23.B16;

#define SELECT16 MOVD $·laneBits16(SB), R8; VLD1 (R8), [V24.B16, V25.B16, V26.B16, V27.B16];
#define VALID16                                                   \
	VLD1R.P 2(R2), [V21.H8];                                      \
	VLD1R.P 2(R2), [V23.H8];                                      \
	VCMTST V24.H8, V21.H8, V20.H8; VCMTST V25.H8, V21.H8, V21.H8; \
	VCMTST V26.H8, V23.H8, V22.H8; VCMTST V27.H8, V23.H8, V23.H8;

#define SELECT32 MOVD $·laneBits32(SB), R8; VLD1 (R8), [V24.B16, V25.B16, V26.B16, V27.B16];
#define VALID32                                                   \
	VLD1R.P 2(R2), [V23.H8];                                      \
	VCMTST V24.S4, V23.S4, V20.S4; VCMTST V25.S4, V23.S4, V21.S4; \
	VCMTST V26.S4, V23.S4, V22.S4; VCMTST V27.S4, V23.S4, V23.S4;

#define SELECT64 MOVD $·laneBits64(SB), R8; VLD1 (R8), [V24.B16, V25.B16, V26.B16, V27.B16];
#define VALID64                                                   \
	VLD1R.P 1(R2), [V23.B16];                                     \
	VCMTST V24.D2, V23.D2, V20.D2; VCMTST V25.D2, V23.D2, V21.D2; \
	VCMTST V26.D2, V23.D2, V22.D2; VCMTST V27.D2, V23.D2, V23.D2;

// A reduction has two loops over R3 rows at R1. Its plain block goes between REDUCE_PLAIN
// and REDUCE_MASKED. The block after that runs instead where there is a validity
// bitmap: R2 points at it and R4 is its length.
#define REDUCE_PLAIN   \
	CBZ  R3, reduced;  \
	CBNZ R4, nullable; \
plain:

#define REDUCE_MASKED(SIZE, SELECT) \
	ADD  $(64*SIZE), R1;            \
	SUBS $64, R3;                   \
	BNE  plain;                     \
	B    reduced;                   \
nullable:                           \
	SELECT                          \
masked:

#define REDUCE_END(SIZE) \
	ADD  $(64*SIZE), R1; \
	SUBS $64, R3;        \
	BNE  masked;         \
reduced:

// What lies between BLOCKS and BLOCKS_END, which may jump to stop and which advances the
// inputs, runs on R3 rows of a result at R0. R6 is the number of rows done.
#define BLOCKS     \
	MOVD ZR, R6;   \
	CBZ  R3, stop; \
block:

#define BLOCKS_END(SIZE) \
	ADD $(64*SIZE), R0;  \
	ADD $64, R6;         \
	CMP R3, R6;          \
	BNE block;           \
stop:

// STOP_IF_SET leaves that loop if the lower half of register 16 has a bit set. It clobbers R8.
#define STOP_IF_SET FMOVD F16, R8; CBNZ R8, stop;
