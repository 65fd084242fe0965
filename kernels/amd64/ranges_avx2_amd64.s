//go:build !purego && !noasm

#include "textflag.h"

// COPY_RANGES moves each range in blocks of 32 bytes. It stops at a range that is
// long enough for memmove, or whose last block would pass the end of either side.
//
//	DI, SI    dst, src
//	R10, R11  the last place in each where a range may end
//	R12, R13  starts, ends
//	BX        offsets
//	DX        where the next range goes
//	AX, CX    rows done, and in all
//	R8, R9    the range's start and end; then its next byte, and its length
//	R14       where the range will end
#define COPY_RANGES(SIZE, LOAD, STORE) \
	SUBQ    $32, R10;              \
	SUBQ    $32, R11;              \
	XORL    AX, AX;                \
	TESTQ   CX, CX;                \
	JZ      done;                  \
row:                               \
	LOAD    (R12)(AX*SIZE), R8;    \
	LOAD    (R13)(AX*SIZE), R9;    \
	CMPQ    R9, R11;               \
	JGT     done;                  \
	SUBQ    R8, R9;                \
	LEAQ    (DX)(R9*1), R14;       \
	CMPQ    R14, R10;              \
	JGT     done;                  \
	CMPQ    R9, $32;               \
	JGT     long;                  \
last:                              \
	VMOVDQU (SI)(R8*1), Y0;        \
	VMOVDQU Y0, (DI)(DX*1);        \
	STORE   R14, (BX)(AX*SIZE);    \
	MOVQ    R14, DX;               \
	INCQ    AX;                    \
	CMPQ    AX, CX;                \
	JLT     row;                   \
	JMP     done;                  \
long:                              \
	CMPQ    R9, $1024;             \
	JGT     done;                  \
block:                             \
	VMOVDQU (SI)(R8*1), Y0;        \
	VMOVDQU Y0, (DI)(DX*1);        \
	ADDQ    $32, R8;               \
	ADDQ    $32, DX;               \
	SUBQ    $32, R9;               \
	CMPQ    R9, $32;               \
	JGT     block;                 \
	JMP     last;                  \
done:                              \
	VZEROUPPER

TEXT ·CopyRanges32AVX2(SB), NOSPLIT, $0-136
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R10
	MOVQ at+24(FP), DX
	MOVQ offsets_base+32(FP), BX
	MOVQ src_base+56(FP), SI
	MOVQ src_len+64(FP), R11
	MOVQ starts_base+80(FP), R12
	MOVQ starts_len+88(FP), CX
	MOVQ ends_base+104(FP), R13
	COPY_RANGES(4, MOVL, MOVL)
	MOVQ AX, ret+128(FP)
	RET

TEXT ·CopyRanges64AVX2(SB), NOSPLIT, $0-136
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R10
	MOVQ at+24(FP), DX
	MOVQ offsets_base+32(FP), BX
	MOVQ src_base+56(FP), SI
	MOVQ src_len+64(FP), R11
	MOVQ starts_base+80(FP), R12
	MOVQ starts_len+88(FP), CX
	MOVQ ends_base+104(FP), R13
	COPY_RANGES(8, MOVQ, MOVQ)
	MOVQ AX, ret+128(FP)
	RET
