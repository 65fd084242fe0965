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
#define FILTER_BEGIN(SIZE)        \
	MOVQ    DI, R11;              \
	LEAQ    -64(DI)(R8*SIZE), R8; \
	JMP     check;                \
	PCALIGN $32;                  \
block:                            \
	MOVQ    (BX), AX;             \
	POPCNTQ AX, CX;               \
	LEAQ    (DI)(CX*SIZE), R10;   \
	CMPQ    R10, R8;              \
	JGT     nearEnd;

// Narrow blocks compress faster than a branch mispredicts. Wide ones that keep few
// rows are walked, which also leaves the other rows' cache lines alone.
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

#define PACK(k, SIZE, KMOV, MOVE, COMPRESS, MASK_BITS) \
	MASK_BITS (k*8/SIZE)(BX), CX;                      \
	KMOV      (k*8/SIZE)(BX), K1;                      \
	VMOVDQU64 (k*64)(SI), Z8;                          \
	COMPRESS  Z8, K1, Z8;                              \
	VMOVDQU64 Z8, (DI);                                \
	POPCNTQ   CX, CX;                                  \
	LEAQ      (DI)(CX*SIZE), DI;

// FILTER_NEXT closes the loop. Near the end of dst, and in the last block, it goes on to
// EXACT, which reads and writes only the kept rows, those of K2.
#define FILTER_NEXT(SIZE)    \
advance:                     \
	MOVQ     R10, DI;        \
next:                        \
	ADDQ     $(64*SIZE), SI; \
	ADDQ     $8, BX;         \
check:                       \
	SUBQ     $64, R9;        \
	JGE      block;          \
	ADDQ     $64, R9;        \
	JLE      done;           \
	LAST_WORD(R9)            \
	XORL     R9, R9;         \
	JMP      exact;          \
nearEnd:                     \
	KMOVQ    AX, K2;         \
exact:                       \
	KORTESTQ K2, K2;         \
	JZ       next;

#define EXACT(k, SIZE, KMOV, MOVE, COMPRESS, unused) \
	KSHIFTRQ $(k*64/SIZE), K2, K1;                   \
	KMOV     K1, CX;                                 \
	POPCNTQ  CX, CX;                                 \
	MOVQ     $-1, R13;                               \
	BZHIQ    CX, R13, R13;                           \
	KMOVQ    R13, K3;                                \
	MOVE     (k*64)(SI), K1, Z8;                     \
	COMPRESS Z8, K1, Z8;                             \
	MOVE     Z8, K3, (DI);                           \
	LEAQ     (DI)(CX*SIZE), DI;

#define FILTER_END(SHIFT) \
	JMP  next;            \
done:                     \
	MOVQ DI, AX;          \
	SUBQ R11, AX;         \
	SHRQ $SHIFT, AX;      \
	VZEROUPPER

// func Filter8AVX512VBMI2(dst, src []uint8, mask []byte) int
TEXT ·Filter8AVX512VBMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER_BEGIN(1)
	ZMM8(PACK, VPCOMPRESSB, MOVQ)
	FILTER_NEXT(1)
	ZMM8(EXACT, VPCOMPRESSB, 0)
	FILTER_END(0)
	MOVQ AX, ret+72(FP)
	RET

// func Filter16AVX512VBMI2(dst, src []uint16, mask []byte) int
TEXT ·Filter16AVX512VBMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER_BEGIN(2)
	ZMM16(PACK, VPCOMPRESSW, MOVL)
	FILTER_NEXT(2)
	ZMM16(EXACT, VPCOMPRESSW, 0)
	FILTER_END(1)
	MOVQ AX, ret+72(FP)
	RET

// func Filter32AVX512(dst, src []uint32, mask []byte) int
TEXT ·Filter32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER_BEGIN(4)
	WALK(4, MOVL, MOVL, 2)
	ZMM32(PACK, VPCOMPRESSD, MOVWLZX)
	FILTER_NEXT(4)
	ZMM32(EXACT, VPCOMPRESSD, 0)
	FILTER_END(2)
	MOVQ AX, ret+72(FP)
	RET

// func Filter64AVX512(dst, src []uint64, mask []byte) int
TEXT ·Filter64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	FILTER_BEGIN(8)
	WALK(8, MOVQ, MOVQ, 6)
	ZMM64(PACK, VPCOMPRESSQ, MOVBLZX)
	FILTER_NEXT(8)
	ZMM64(EXACT, VPCOMPRESSQ, 0)
	FILTER_END(3)
	MOVQ AX, ret+72(FP)
	RET
