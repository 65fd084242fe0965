// Macros shared by the AVX-512 kernels. A loop takes whole blocks of 64 rows, and then the
// last, partial block under masks. Where every load and store is under the mask K1,
// one step serves whole blocks, validity and the last block.
#include "avx2.h"

// ZMMn unrolls a block of n-bit lanes: it calls DO(k, SIZE, KMOV, MOVE, A, B) for each
// vector k. SIZE is a lane's bytes; KMOV moves a vector's mask, and MOVE its lanes.
#define ZMM8(DO, A, B) DO(0, 1, KMOVQ, VMOVDQU8, A, B)

#define ZMM16(DO, A, B) DO(0, 2, KMOVD, VMOVDQU16, A, B) DO(1, 2, KMOVD, VMOVDQU16, A, B)

#define ZMM32(DO, A, B)                                               \
	DO(0, 4, KMOVW, VMOVDQU32, A, B) DO(1, 4, KMOVW, VMOVDQU32, A, B) \
	DO(2, 4, KMOVW, VMOVDQU32, A, B) DO(3, 4, KMOVW, VMOVDQU32, A, B)

#define ZMM64(DO, A, B)                                               \
	DO(0, 8, KMOVB, VMOVDQU64, A, B) DO(1, 8, KMOVB, VMOVDQU64, A, B) \
	DO(2, 8, KMOVB, VMOVDQU64, A, B) DO(3, 8, KMOVB, VMOVDQU64, A, B) \
	DO(4, 8, KMOVB, VMOVDQU64, A, B) DO(5, 8, KMOVB, VMOVDQU64, A, B) \
	DO(6, 8, KMOVB, VMOVDQU64, A, B) DO(7, 8, KMOVB, VMOVDQU64, A, B)

// FETCHn prefetches as much as a block of n-bit lanes: masked loads alone read memory a third slower on Zen 5.
#define FETCH8 PREFETCHT0 2048(SI);
#define FETCH16 PREFETCHT0 2048(SI); PREFETCHT0 2112(SI);
#define FETCH32 PREFETCHT0 2048(SI); PREFETCHT0 2112(SI); PREFETCHT0 2176(SI); PREFETCHT0 2240(SI);
#define FETCH64                                                                         \
	PREFETCHT0 2048(SI); PREFETCHT0 2112(SI); PREFETCHT0 2176(SI); PREFETCHT0 2240(SI); \
	PREFETCHT0 2304(SI); PREFETCHT0 2368(SI); PREFETCHT0 2432(SI); PREFETCHT0 2496(SI);

// FIRST sets the first count bits of k, up to 64. It clobbers R13.
#define FIRST(count, k) MOVQ $-1, R13; BZHIQ count, R13, R13; KMOVQ R13, k;

// ROWS sets K1 for a vector of the last block, whose rows are in K2, given its first row.
#define ROWS(first) KSHIFTRQ $first, K2, K1;

// LAST_WORD sets K2 to the last rows, fewer than 64, of the bitmap at BX. It clobbers K3, X9, R12 and R13.
#define LAST_WORD(rows)        \
	LEAQ       7(rows), R12;   \
	SHRQ       $3, R12;        \
	MOVQ       $-1, R13;       \
	BZHIQ      R12, R13, R13;  \
	KMOVQ      R13, K3;        \
	VMOVDQU8.Z (BX), K3, X9;   \
	VMOVQ      X9, R12;        \
	BZHIQ      rows, R12, R12; \
	KMOVQ      R12, K2;

// These load the k-th eight floats into Z8 as float64. The load of float32 is apart
// from the conversion because Bochs reads 64 bytes for a masked VCVTPS2PD.
#define WIDEN_FLOAT32(k) VMOVUPS.Z (k*32)(SI), K1, Y8; VCVTPS2PD Y8, Z8;
#define LOAD_FLOAT64(k) VMOVUPD.Z (k*64)(SI), K1, Z8;

#define SPLAT512(pattern, z) MOVQ $pattern, AX; VPBROADCASTQ AX, z;

// What lies between BLOCKS and BLOCKS_END runs on each whole block of CX rows. The rest
// are left in CX; if there are none, BLOCKS_END jumps to done.
#define BLOCKS    \
	JMP     test; \
	PCALIGN $32;  \
block:

#define BLOCKS_END(done) \
test:                    \
	SUBQ $64, CX;        \
	JGE  block;          \
	ADDQ $64, CX;        \
	JZ   done;

// A checked loop counts its rows done in AX, and jumps to stop after a block with a row
// error. CHECKED_BEGIN also sets K1 to every row, and CHECKED_END counts the last block.
#define CHECKED_BEGIN KXNORQ K0, K0, K1; XORL AX, AX;
#define CHECKED_END ADDQ CX, AX; stop: VZEROUPPER
