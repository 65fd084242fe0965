//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"
#include "filter.h"

// For each mask word, a filter skips the block, walks the set bits, copies the block if it is
// kept whole, or shuffles it with KEEP. The copy goes between FILTER_BEGIN and FILTER_END.
//
//	DI   next output
//	R8   length of dst on entry; then the last address with room for a vector
//	SI   the block
//	R9   length of src on entry; then its end
//	BX   the block's mask word
//	AX   the bits left to walk; at the end, the number of rows kept
//	R10  the end of this block's output
//	R11  the start of dst
//	R12  KEEP's table
//	CX, DX  scratch
//
// KEEP and the unrolled walk store up to a vector past what they keep. Near the
// end of dst the exact walk takes over, so nothing outside dst is touched.
#define FILTER_BEGIN(SIZE, LOAD, STORE, VECTOR, SPARSE) \
	MOVQ    DI, R11;                                    \
	LEAQ    -VECTOR(DI)(R8*SIZE), R8;                   \
	LEAQ    (SI)(R9*SIZE), R9;                          \
	JMP     check;                                      \
walk:                                                   \
	PICK(0, SIZE, LOAD, STORE)                          \
	PICK(1, SIZE, LOAD, STORE)                          \
	PICK(2, SIZE, LOAD, STORE)                          \
	ADDQ    $(3*SIZE), DI;                              \
	TESTQ   AX, AX;                                     \
	JNZ     walk;                                       \
	JMP     advance;                                    \
exact:                                                  \
	PICK(0, SIZE, LOAD, STORE)                          \
	ADDQ    $SIZE, DI;                                  \
	TESTQ   AX, AX;                                     \
	JNZ     exact;                                      \
	JMP     next;                                       \
	PCALIGN $32;                                        \
block:                                                  \
	MOVQ    (BX), AX;                                   \
	POPCNTQ AX, CX;                                     \
	JZ      next;                                       \
	LEAQ    (DI)(CX*SIZE), R10;                         \
	CMPQ    R10, R8;                                    \
	JA      exact;                                      \
	CMPL    CX, $SPARSE;                                \
	JBE     walk;                                       \
	CMPL    CX, $64;                                    \
	JNE     shuffle;

#define COPY(k, y, unused, unused2, unused3) VMOVDQU (k*32)(SI), y; VMOVDQU y, (k*32)(DI);

#define FILTER_END(SIZE, SHIFT, KEEP) \
	JMP  advance;                     \
shuffle:                              \
	KEEP(0) KEEP(1) KEEP(2) KEEP(3)   \
	KEEP(4) KEEP(5) KEEP(6) KEEP(7)   \
advance:                              \
	MOVQ R10, DI;                     \
next:                                 \
	ADDQ $(64*SIZE), SI;              \
	ADDQ $8, BX;                      \
check:                                \
	CMPQ SI, R9;                      \
	JB   block;                       \
	MOVQ DI, AX;                      \
	SUBQ R11, AX;                     \
	SHRQ $SHIFT, AX;                  \
	VZEROUPPER

// KEEPn(k) packs the k-th eight rows of the block with a shuffle from the table
// at R12, chosen by their mask byte.
#define KEEP8(k)                 \
	MOVBLZX k(BX), CX;           \
	VMOVQ   (k*8)(SI), X0;       \
	VPSHUFB (R12)(CX*8), X0, X0; \
	VMOVQ   X0, (DI);            \
	POPCNTL CX, CX;              \
	ADDQ    CX, DI;

#define KEEP16(k)                \
	MOVBLZX k(BX), CX;           \
	ADDL    CX, CX;              \
	VMOVDQU (k*16)(SI), X0;      \
	VPSHUFB (R12)(CX*8), X0, X0; \
	VMOVDQU X0, (DI);            \
	POPCNTL CX, CX;              \
	LEAQ    (DI)(CX*2), DI;

#define KEEP32(k)                 \
	MOVBLZX   k(BX), CX;          \
	VPMOVZXBD (R12)(CX*8), Y0;    \
	VPERMD    (k*32)(SI), Y0, Y0; \
	VMOVDQU   Y0, (DI);           \
	POPCNTL   CX, CX;             \
	LEAQ      (DI)(CX*4), DI;

// A vector holds four of these rows. CX and DX are the two mask nibbles, times 32.
#define KEEP64(k)                  \
	MOVBLZX k(BX), CX;             \
	LEAL    (CX)(CX*1), DX;        \
	SHLL    $5, CX;                \
	ANDL    $0x1E0, CX;            \
	VMOVDQU (R12)(CX*1), Y0;       \
	VPERMD  (k*64)(SI), Y0, Y0;    \
	VMOVDQU Y0, (DI);              \
	POPCNTL CX, CX;                \
	LEAQ    (DI)(CX*8), DI;        \
	ANDL    $0x1E0, DX;            \
	VMOVDQU (R12)(DX*1), Y0;       \
	VPERMD  (k*64+32)(SI), Y0, Y0; \
	VMOVDQU Y0, (DI);              \
	POPCNTL DX, DX;                \
	LEAQ    (DI)(DX*8), DI;

// func Filter8AVX2(dst, src []uint8, mask []byte) int
TEXT ·Filter8AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	LEAQ ·keep8(SB), R12
	FILTER_BEGIN(1, MOVBLZX, MOVB, 8, 3)
	EACH8(COPY, 0, 0)
	FILTER_END(1, 0, KEEP8)
	MOVQ AX, ret+72(FP)
	RET

// func Filter16AVX2(dst, src []uint16, mask []byte) int
TEXT ·Filter16AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	LEAQ ·keep16(SB), R12
	FILTER_BEGIN(2, MOVWLZX, MOVW, 16, 6)
	EACH16(COPY, 0, 0)
	FILTER_END(2, 1, KEEP16)
	MOVQ AX, ret+72(FP)
	RET

// func Filter32AVX2(dst, src []uint32, mask []byte) int
TEXT ·Filter32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	LEAQ ·keep8(SB), R12
	FILTER_BEGIN(4, MOVL, MOVL, 32, 6)
	EACH32(COPY, 0, 0)
	FILTER_END(4, 2, KEEP32)
	MOVQ AX, ret+72(FP)
	RET

// func Filter64AVX2(dst, src []uint64, mask []byte) int
TEXT ·Filter64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R8
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R9
	MOVQ mask_base+48(FP), BX
	LEAQ ·keep64(SB), R12
	FILTER_BEGIN(8, MOVQ, MOVQ, 32, 12)
	EACH64(COPY, 0, 0)
	FILTER_END(8, 3, KEEP64)
	MOVQ AX, ret+72(FP)
	RET

// func FilterBitsBMI2(dst []byte, at int, src, mask []byte, rows int) int
TEXT ·FilterBitsBMI2(SB), NOSPLIT, $0-96
	MOVQ    dst_base+0(FP), R11
	MOVQ    at+24(FP), R8
	MOVQ    src_base+32(FP), SI
	MOVQ    mask_base+56(FP), BX
	MOVQ    rows+80(FP), R9
	MOVQ    R8, AX
	SHRQ    $6, AX
	LEAQ    (R11)(AX*8), DI // the word being filled
	ANDL    $63, R8 // its bits in use
	BZHIQ   R8, (DI), R10 // their value
	SHRQ    $6, R9
	JZ      done
	XORL    R12, R12
	PCALIGN $32
word:
	MOVQ    (BX)(R12*8), CX
	MOVQ    (SI)(R12*8), AX
	PEXTQ   CX, AX, AX
	POPCNTQ CX, CX
	SHLXQ   R8, AX, DX
	ORQ     DX, R10
	MOVQ    R10, (DI)
	MOVL    R8, DX
	NOTL    DX
	SHRQ    $1, AX
	SHRXQ   DX, AX, AX // picked >> (64-used), also for used == 0
	ADDL    CX, R8
	LEAQ    8(DI), DX
	CMPL    R8, $64
	CMOVQCC AX, R10
	CMOVQCC DX, DI
	ANDL    $63, R8
	INCQ    R12
	CMPQ    R12, R9
	JB      word
done:
	MOVQ    R10, (DI)
	SUBQ    R11, DI
	LEAQ    (R8)(DI*8), AX
	MOVQ    AX, ret+88(FP)
	RET
