//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"
#include "filter.h"

// Filter by compress. Each vector is compressed in place in its register and then
// stored whole: compressing to memory is very slow on Zen 4, and zeroing there
// waits on the register's old value.
//
//	DI   next output
//	R8   length of dst on entry; then the last address with room for a vector, which
//	     is negative if dst is nil
//	SI   the block
//	R9   rows left
//	BX   the block's mask word
//	AX   its value; at the end, the number of rows kept
//	R10  the end of this block's output
//	R11  the start of dst
#define COMPRESSED(k, LANES, KMOV, SIZE, MASK_BITS, COMPRESS) \
	MASK_BITS (k*LANES/8)(BX), CX;                            \
	KMOV      (k*LANES/8)(BX), K1;                            \
	VMOVDQU64 (k*64)(SI), Z8;                                 \
	COMPRESS  Z8, K1, Z8;                                     \
	VMOVDQU64 Z8, (DI);                                       \
	POPCNTQ   CX, CX;                                         \
	LEAQ      (DI)(CX*SIZE), DI;

#define PACK8 COMPRESSED(0, 64, KMOVQ, 1, MOVQ, VPCOMPRESSB)
#define PACK16 COMPRESSED(0, 32, KMOVD, 2, MOVL, VPCOMPRESSW) COMPRESSED(1, 32, KMOVD, 2, MOVL, VPCOMPRESSW)
#define KEEP32(k) COMPRESSED(k, 16, KMOVW, 4, MOVWLZX, VPCOMPRESSD)
#define PACK32 KEEP32(0) KEEP32(1) KEEP32(2) KEEP32(3)
#define KEEP64(k) COMPRESSED(k, 8, KMOVB, 8, MOVBLZX, VPCOMPRESSQ)
#define PACK64 KEEP64(0) KEEP64(1) KEEP64(2) KEEP64(3) KEEP64(4) KEEP64(5) KEEP64(6) KEEP64(7)

// Near the end of dst, and in the last block, only the kept rows are read and written.
#define EXACTLY(k, SIZE, KMOV, MOVE, COMPRESS) \
	KMOV     K1, CX;                           \
	POPCNTQ  CX, CX;                           \
	FIRST(CX, K3)                              \
	MOVE     (k*64)(SI), K1, Z8;               \
	COMPRESS Z8, K1, Z8;                       \
	MOVE     Z8, K3, (DI);                     \
	LEAQ     (DI)(CX*SIZE), DI;

#define EXACT8(k, unused, unused2, unused3, unused4) EXACTLY(k, 1, KMOVQ, VMOVDQU8, VPCOMPRESSB)
#define EXACT16(k, unused, unused2, unused3, unused4) EXACTLY(k, 2, KMOVD, VMOVDQU16, VPCOMPRESSW)
#define EXACT32(k, unused, unused2, unused3, unused4) EXACTLY(k, 4, KMOVW, VMOVDQU32, VPCOMPRESSD)
#define EXACT64(k, unused, unused2, unused3, unused4) EXACTLY(k, 8, KMOVB, VMOVDQU64, VPCOMPRESSQ)

// Narrow blocks compress faster than a branch mispredicts. Wide ones that keep few
// rows are walked, which also leaves the other rows' cache lines alone.
#define NEVER_WALK
#define WALK(SIZE, LOAD, STORE, SPARSE) \
	CMPL  CX, $SPARSE;                  \
	JA    dense;                        \
	TESTQ AX, AX;                       \
	JZ    next;                         \
walk:                                   \
	PICK(0, SIZE, LOAD, STORE)          \
	PICK(1, SIZE, LOAD, STORE)          \
	ADDQ  $(2*SIZE), DI;                \
	TESTQ AX, AX;                       \
	JNZ   walk;                         \
	JMP   advance;                      \
dense:

#define FILTER(SIZE, SHIFT, SPARSE, PACK, EACH, EXACT) \
	MOVQ    DI, R11;                                   \
	LEAQ    -64(DI)(R8*SIZE), R8;                      \
	JMP     check;                                     \
	PCALIGN $32;                                       \
block:                                                 \
	MOVQ    (BX), AX;                                  \
	POPCNTQ AX, CX;                                    \
	LEAQ    (DI)(CX*SIZE), R10;                        \
	CMPQ    R10, R8;                                   \
	JGT     nearEnd;                                   \
	SPARSE                                             \
	PACK                                               \
advance:                                               \
	MOVQ    R10, DI;                                   \
next:                                                  \
	NEXT(SIZE)                                         \
	NEXT_WORD                                          \
check:                                                 \
	SUBQ    $64, R9;                                   \
	JGE     block;                                     \
	ADDQ    $64, R9;                                   \
	JLE     done;                                      \
	LAST_WORD(R9)                                      \
	XORL    R9, R9;                                    \
	JMP     exact;                                     \
nearEnd:                                               \
	KMOVQ   AX, K2;                                    \
exact:                                                 \
	KORTESTQ K2, K2;                                   \
	JZ      next;                                      \
	EACH(FROM_K2, EXACT, 0, 0)                         \
	JMP     next;                                      \
done:                                                  \
	MOVQ    DI, AX;                                    \
	SUBQ    R11, AX;                                   \
	SHRQ    $SHIFT, AX;                                \
	VZEROUPPER

// func Filter8AVX512VBMI2(dst, src []uint8, mask []byte) int
TEXT ·Filter8AVX512VBMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER(1, 0, NEVER_WALK, PACK8, ZMM8, EXACT8)
	MOVQ AX, ret+72(FP)
	RET

// func Filter16AVX512VBMI2(dst, src []uint16, mask []byte) int
TEXT ·Filter16AVX512VBMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER(2, 1, NEVER_WALK, PACK16, ZMM16, EXACT16)
	MOVQ AX, ret+72(FP)
	RET

// func Filter32AVX512(dst, src []uint32, mask []byte) int
TEXT ·Filter32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER(4, 2, WALK(4, MOVL, MOVL, 2), PACK32, ZMM32, EXACT32)
	MOVQ AX, ret+72(FP)
	RET

// func Filter64AVX512(dst, src []uint64, mask []byte) int
TEXT ·Filter64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER(8, 3, WALK(8, MOVQ, MOVQ, 6), PACK64, ZMM64, EXACT64)
	MOVQ AX, ret+72(FP)
	RET
