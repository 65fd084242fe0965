// Macros shared by the AVX-512 kernels. Every load and store is under the mask K1,
// so one step serves whole blocks, validity and the last, partial block.
#include "avx2.h"

// ZMMn unrolls a block of n-bit lanes: for each vector k it calls MASK(k, lanes, KMOV),
// which sets K1, then DO(k, first, second, A, B), as EACHn does.
#define ZMM(k, first, second, LANES, KMOV, MASK, DO, A, B) MASK(k, LANES, KMOV) DO(k, first, second, A, B)
#define ZMM_FOUR(k, LANES, KMOV, MASK, DO, A, B)    \
	ZMM((k+0), Z0, Z4, LANES, KMOV, MASK, DO, A, B) \
	ZMM((k+1), Z1, Z5, LANES, KMOV, MASK, DO, A, B) \
	ZMM((k+2), Z2, Z6, LANES, KMOV, MASK, DO, A, B) \
	ZMM((k+3), Z3, Z7, LANES, KMOV, MASK, DO, A, B)

#define ZMM8(MASK, DO, A, B) ZMM(0, Z0, Z4, 64, KMOVQ, MASK, DO, A, B)
#define ZMM16(MASK, DO, A, B) ZMM(0, Z0, Z4, 32, KMOVD, MASK, DO, A, B) ZMM(1, Z1, Z5, 32, KMOVD, MASK, DO, A, B)
#define ZMM32(MASK, DO, A, B) ZMM_FOUR(0, 16, KMOVW, MASK, DO, A, B)
#define ZMM64(MASK, DO, A, B) ZMM_FOUR(0, 8, KMOVB, MASK, DO, A, B) ZMM_FOUR(4, 8, KMOVB, MASK, DO, A, B)

// The masks: every row, as ALL_ROWS left K1; the bitmap at BX; the rows in K2.
#define ALL_ROWS KXNORQ K0, K0, K1;
#define WHOLE_BLOCK(k, LANES, KMOV)
#define FROM_BITMAP(k, LANES, KMOV) KMOV (k*LANES/8)(BX), K1;
#define FROM_K2(k, LANES, KMOV) KSHIFTRQ $(k*LANES), K2, K1;

// FIRST sets the first count bits of k, up to 64. It clobbers R13.
#define FIRST(count, k) MOVQ $-1, R13; BZHIQ count, R13, R13; KMOVQ R13, k;

// BITMAP_BYTES sets in K3 the bytes of a bitmap of so many rows.
#define BITMAP_BYTES(rows) LEAQ 7(rows), R12; SHRQ $3, R12; FIRST(R12, K3)

// LAST_WORD sets K2 to the last rows, fewer than 64, of the bitmap at BX. It clobbers X9 and R12.
#define LAST_WORD(rows)        \
	BITMAP_BYTES(rows)         \
	VMOVDQU8.Z (BX), K3, X9;   \
	VMOVQ      X9, R12;        \
	BZHIQ      rows, R12, R12; \
	KMOVQ      R12, K2;

// WIDEN_FLOAT32 loads the k-th eight floats as float64. The load is apart because
// Bochs reads 64 bytes for a masked VCVTPS2PD. It clobbers Y8.
#define WIDEN_FLOAT32(k, z) VMOVUPS.Z (k*32)(SI), K1, Y8; VCVTPS2PD Y8, z;

#define SPLAT512(pattern, z) MOVQ $pattern, AX; VPBROADCASTQ AX, z;

// BLOCKS runs STEP on each whole block of CX rows, and leaves the rest in CX.
#define BLOCKS(label, test, STEP) \
	JMP     test;                 \
	PCALIGN $32;                  \
label:                            \
	STEP                          \
test:                             \
	SUBQ    $64, CX;              \
	JGE     label;                \
	ADDQ    $64, CX;

#define NEXT(SIZE) ADDQ $(64*SIZE), SI;
#define NEXT_WORD ADDQ $8, BX;

// FETCH_AHEAD is a step that prefetches: masked loads alone read memory a third slower on Zen 5.
#define FETCH_AHEAD(k, unused, unused2, unused3, unused4) PREFETCHT0 (k*64+2048)(SI);

// REDUCE512 runs DO on the valid rows among CX at SI. BX is the validity bitmap,
// and DX its length.
#define REDUCE512(SIZE, EACH, DO, A, B)                                                                               \
	TESTQ DX, DX;                                                                                                     \
	JNZ   nullable;                                                                                                   \
	ALL_ROWS                                                                                                          \
	BLOCKS(plain, plainTest, EACH(WHOLE_BLOCK, FETCH_AHEAD, 0, 0) EACH(WHOLE_BLOCK, DO, A, B) NEXT(SIZE))             \
	JZ    reduced;                                                                                                    \
	FIRST(CX, K2)                                                                                                     \
	JMP   last;                                                                                                       \
nullable:                                                                                                             \
	BLOCKS(masked, maskedTest, EACH(WHOLE_BLOCK, FETCH_AHEAD, 0, 0) EACH(FROM_BITMAP, DO, A, B) NEXT(SIZE) NEXT_WORD) \
	JZ    reduced;                                                                                                    \
	LAST_WORD(CX)                                                                                                     \
last:                                                                                                                 \
	EACH(FROM_K2, DO, A, B)                                                                                           \
reduced:

// CHECKED runs a step on each vector of CX rows, and stops after a block that left
// a bit of Z10 in Z0-Z3 or a bit of Z11 in Z4-Z7. AX is the number of rows done.
#define ANY(mask, a, b, c, d) VPORQ a, b, Z8; VPTERNLOGQ $0xFE, c, d, Z8; VPTESTMQ mask, Z8, K3; KORTESTB K3, K3; JNZ stop;
#define STOP_IF_BAD ANY(Z10, Z0, Z1, Z2, Z3) ANY(Z11, Z4, Z5, Z6, Z7)
#define COUNT_BLOCK ADDQ $64, AX;

#define CHECKED(EACH, STEP, A, B, ADVANCE) CHECKED_BY(STOP_IF_BAD, EACH, STEP, A, B, ADVANCE)
#define CHECKED_BY(STOP, EACH, STEP, A, B, ADVANCE)                                                                  \
	ZERO_ACCUMULATORS                                                                                                \
	ALL_ROWS                                                                                                         \
	XORL AX, AX;                                                                                                     \
	BLOCKS(block, test, EACH(WHOLE_BLOCK, FETCH_AHEAD, 0, 0) EACH(WHOLE_BLOCK, STEP, A, B) STOP ADVANCE COUNT_BLOCK) \
	JZ   stop;                                                                                                       \
	FIRST(CX, K2)                                                                                                    \
	EACH(FROM_K2, STEP, A, B)                                                                                        \
	STOP                                                                                                             \
	ADDQ CX, AX;                                                                                                     \
stop:                                                                                                                \
	VZEROUPPER
