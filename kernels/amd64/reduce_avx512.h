// The loops of sums, Min and Max. REDUCEn runs LOAD(k), which loads the k-th vector of
// n-bit lanes under K1, and STEP(A, first, second) on the valid rows. first and second
// are accumulators, rotated as in EACHn.
//
//	SI, CX  the values and their number
//	BX, DX  the validity bitmap and its length, which is zero if there is none
//	K1      the valid rows of a vector
//	K2      the valid rows of the last block
#define PLAIN_BLOCKS    \
	TESTQ   DX, DX;     \
	JNZ     nullable;   \
	KXNORQ  K0, K0, K1; \
	JMP     plainTest;  \
	PCALIGN $32;        \
plain:

#define MASKED_BLOCKS(SIZE) \
	ADDQ    $(64*SIZE), SI; \
plainTest:                  \
	SUBQ    $64, CX;        \
	JGE     plain;          \
	ADDQ    $64, CX;        \
	JZ      reduced;        \
	MOVQ    $-1, R13;       \
	BZHIQ   CX, R13, R13;   \
	KMOVQ   R13, K2;        \
	JMP     last;           \
nullable:                   \
	JMP     maskedTest;     \
	PCALIGN $32;            \
masked:

#define MASKED_BLOCKS_END(SIZE) \
	ADDQ $(64*SIZE), SI;        \
	ADDQ $8, BX;                \
maskedTest:                     \
	SUBQ $64, CX;               \
	JGE  masked;                \
	ADDQ $64, CX;               \
	JZ   reduced;

#define REDUCE8(LOAD, STEP, A)              \
	PLAIN_BLOCKS FETCH8                     \
	LOAD(0) STEP(A, Z0, Z4)                 \
	MASKED_BLOCKS(1) FETCH8                 \
	KMOVQ (BX), K1; LOAD(0) STEP(A, Z0, Z4) \
	MASKED_BLOCKS_END(1) LAST_WORD(CX)      \
last:                                       \
	ROWS(0) LOAD(0) STEP(A, Z0, Z4)         \
reduced:

#define REDUCE16(LOAD, STEP, A)                                                      \
	PLAIN_BLOCKS FETCH16                                                             \
	LOAD(0) STEP(A, Z0, Z4) LOAD(1) STEP(A, Z1, Z5)                                  \
	MASKED_BLOCKS(2) FETCH16                                                         \
	KMOVD (BX), K1; LOAD(0) STEP(A, Z0, Z4) KMOVD 4(BX), K1; LOAD(1) STEP(A, Z1, Z5) \
	MASKED_BLOCKS_END(2) LAST_WORD(CX)                                               \
last:                                                                                \
	ROWS(0) LOAD(0) STEP(A, Z0, Z4) ROWS(32) LOAD(1) STEP(A, Z1, Z5)                 \
reduced:

#define REDUCE32(LOAD, STEP, A)                                                                     \
	PLAIN_BLOCKS FETCH32                                                                            \
	LOAD(0) STEP(A, Z0, Z4) LOAD(1) STEP(A, Z1, Z5) LOAD(2) STEP(A, Z2, Z6) LOAD(3) STEP(A, Z3, Z7) \
	MASKED_BLOCKS(4) FETCH32                                                                        \
	KMOVW (BX), K1; LOAD(0) STEP(A, Z0, Z4) KMOVW 2(BX), K1; LOAD(1) STEP(A, Z1, Z5)                \
	KMOVW 4(BX), K1; LOAD(2) STEP(A, Z2, Z6) KMOVW 6(BX), K1; LOAD(3) STEP(A, Z3, Z7)               \
	MASKED_BLOCKS_END(4) LAST_WORD(CX)                                                              \
last:                                                                                               \
	ROWS(0) LOAD(0) STEP(A, Z0, Z4) ROWS(16) LOAD(1) STEP(A, Z1, Z5)                                \
	ROWS(32) LOAD(2) STEP(A, Z2, Z6) ROWS(48) LOAD(3) STEP(A, Z3, Z7)                               \
reduced:

// SIZE is 4 where LOAD widens float32, and otherwise 8.
#define REDUCE64(SIZE, LOAD, STEP, A)                                                               \
	PLAIN_BLOCKS FETCH64                                                                            \
	LOAD(0) STEP(A, Z0, Z4) LOAD(1) STEP(A, Z1, Z5) LOAD(2) STEP(A, Z2, Z6) LOAD(3) STEP(A, Z3, Z7) \
	LOAD(4) STEP(A, Z0, Z4) LOAD(5) STEP(A, Z1, Z5) LOAD(6) STEP(A, Z2, Z6) LOAD(7) STEP(A, Z3, Z7) \
	MASKED_BLOCKS(SIZE) FETCH64                                                                     \
	KMOVB (BX), K1; LOAD(0) STEP(A, Z0, Z4) KMOVB 1(BX), K1; LOAD(1) STEP(A, Z1, Z5)                \
	KMOVB 2(BX), K1; LOAD(2) STEP(A, Z2, Z6) KMOVB 3(BX), K1; LOAD(3) STEP(A, Z3, Z7)               \
	KMOVB 4(BX), K1; LOAD(4) STEP(A, Z0, Z4) KMOVB 5(BX), K1; LOAD(5) STEP(A, Z1, Z5)               \
	KMOVB 6(BX), K1; LOAD(6) STEP(A, Z2, Z6) KMOVB 7(BX), K1; LOAD(7) STEP(A, Z3, Z7)               \
	MASKED_BLOCKS_END(SIZE) LAST_WORD(CX)                                                           \
last:                                                                                               \
	ROWS(0) LOAD(0) STEP(A, Z0, Z4) ROWS(8) LOAD(1) STEP(A, Z1, Z5)                                 \
	ROWS(16) LOAD(2) STEP(A, Z2, Z6) ROWS(24) LOAD(3) STEP(A, Z3, Z7)                               \
	ROWS(32) LOAD(4) STEP(A, Z0, Z4) ROWS(40) LOAD(5) STEP(A, Z1, Z5)                               \
	ROWS(48) LOAD(6) STEP(A, Z2, Z6) ROWS(56) LOAD(7) STEP(A, Z3, Z7)                               \
reduced:
