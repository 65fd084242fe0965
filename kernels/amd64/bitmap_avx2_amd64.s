//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// BYTEWISE runs STEP on each 32 bytes; AX is the offset and CX the length.
#define BYTEWISE(STEP) \
	XORL    AX, AX;    \
	JMP     check;     \
	PCALIGN $32;       \
loop:                  \
	STEP               \
	ADDQ    $32, AX;   \
check:                 \
	CMPQ    AX, CX;    \
	JB      loop;

// ZIP stores OP of the bitmaps at SI and DX at DI.
#define ZIP(OP)                 \
	VMOVDQU (DX)(AX*1), Y0;     \
	OP      (SI)(AX*1), Y0, Y0; \
	VMOVDQU Y0, (DI)(AX*1);

// SHIFT moves the bits at SI down by Y1. A second load, one byte on and moved up
// by Y2, supplies those that cross into each 64-bit lane.
#define SHIFT                \
	VMOVDQU (SI)(AX*1), Y0;  \
	VMOVDQU 1(SI)(AX*1), Y3; \
	VPSRLVQ Y1, Y0, Y0;      \
	VPSLLVQ Y2, Y3, Y3;      \
	VPOR    Y3, Y0, Y0;      \
	VMOVDQU Y0, (DI)(AX*1);

// COUNT adds the set bits at SI to Y0, looking nibbles (mask Y13) up in Y14.
#define COUNT               \
	VMOVDQU (SI)(AX*1), Y1; \
	VPSRLW  $4, Y1, Y2;     \
	VPAND   Y13, Y1, Y1;    \
	VPAND   Y13, Y2, Y2;    \
	VPSHUFB Y1, Y14, Y1;    \
	VPSHUFB Y2, Y14, Y2;    \
	VPADDB  Y1, Y2, Y1;     \
	VPSADBW Y15, Y1, Y1;    \
	VPADDQ  Y1, Y0, Y0;

// The loop from FILL_BEGIN to FILL_END copies CX rows from SI, which is R8 long, to DI,
// with AX in the rows that are clear in the bitmap at BX.
#define FILL_BEGIN(SIZE, BROADCAST, SELECT) \
	VMOVQ     AX, X12;                      \
	BROADCAST X12, Y12;                     \
	VPXOR     Y15, Y15, Y15;                \
	STRIDE(R8, CX, SIZE)                    \
	JMP       check;                        \
block:                                      \
	SELECT

#define FILL(k, NULLS)         \
	NULLS(k)                   \
	VMOVDQU   (k*32)(SI), Y8;  \
	VPBLENDVB Y9, Y12, Y8, Y8; \
	VMOVDQU   Y8, (k*32)(DI);

#define FILL_END(SIZE)   \
	ADDQ R8, SI;         \
	ADDQ $(64*SIZE), DI; \
	ADDQ $8, BX;         \
check:                   \
	SUBQ $64, CX;        \
	JGE  block;          \
	VZEROUPPER

// func AndAVX2(dst, a, b []byte)
TEXT ·AndAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), DX
	BYTEWISE(ZIP(VPAND))
	VZEROUPPER
	RET

// func OrAVX2(dst, a, b []byte)
TEXT ·OrAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), DX
	BYTEWISE(ZIP(VPOR))
	VZEROUPPER
	RET

// func XorAVX2(dst, a, b []byte)
TEXT ·XorAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), DX
	BYTEWISE(ZIP(VPXOR))
	VZEROUPPER
	RET

// func AndNotAVX2(dst, a, b []byte)
TEXT ·AndNotAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), DX
	BYTEWISE(ZIP(VPANDN))
	VZEROUPPER
	RET

// func ShiftBitsAVX2(dst, src []byte, by int)
TEXT ·ShiftBitsAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         by+48(FP), BX
	VMOVQ        BX, X1
	VPBROADCASTQ X1, Y1
	SPLAT(8, Y2)
	VPSUBQ       Y1, Y2, Y2
	BYTEWISE(SHIFT)
	VZEROUPPER
	RET

// func CountBitsAVX2(bitmap []byte) int
TEXT ·CountBitsAVX2(SB), NOSPLIT, $0-32
	MOVQ           bitmap_base+0(FP), SI
	MOVQ           bitmap_len+8(FP), CX
	SPLAT(0x0F0F0F0F0F0F0F0F, Y13)
	VBROADCASTI128 ·nibbleCounts(SB), Y14
	VPXOR          Y15, Y15, Y15
	VPXOR          Y0, Y0, Y0
	BYTEWISE(COUNT)
	VEXTRACTI128   $1, Y0, X1
	VPADDQ         X1, X0, X0
	VPSHUFD        $0x4E, X0, X1
	VPADDQ         X1, X0, X0
	VMOVQ          X0, AX
	VZEROUPPER
	MOVQ           AX, ret+24(FP)
	RET

// func FillNulls8AVX2(dst, src []uint8, valid []byte, fill uint8)
TEXT ·FillNulls8AVX2(SB), NOSPLIT, $0-73
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ valid_base+48(FP), BX
	MOVB fill+72(FP), AX
	FILL_BEGIN(1, VPBROADCASTB, SELECT8)
	FILL(0, NULLS8) FILL(1, NULLS8)
	FILL_END(1)
	RET

// func FillNulls16AVX2(dst, src []uint16, valid []byte, fill uint16)
TEXT ·FillNulls16AVX2(SB), NOSPLIT, $0-74
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ valid_base+48(FP), BX
	MOVW fill+72(FP), AX
	FILL_BEGIN(2, VPBROADCASTW, SELECT16)
	FILL(0, NULLS16) FILL(1, NULLS16) FILL(2, NULLS16) FILL(3, NULLS16)
	FILL_END(2)
	RET

// func FillNulls32AVX2(dst, src []uint32, valid []byte, fill uint32)
TEXT ·FillNulls32AVX2(SB), NOSPLIT, $0-76
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ valid_base+48(FP), BX
	MOVL fill+72(FP), AX
	FILL_BEGIN(4, VPBROADCASTD, SELECT32)
	FILL(0, NULLS32) FILL(1, NULLS32) FILL(2, NULLS32) FILL(3, NULLS32)
	FILL(4, NULLS32) FILL(5, NULLS32) FILL(6, NULLS32) FILL(7, NULLS32)
	FILL_END(4)
	RET

// func FillNulls64AVX2(dst, src []uint64, valid []byte, fill uint64)
TEXT ·FillNulls64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ valid_base+48(FP), BX
	MOVQ fill+72(FP), AX
	FILL_BEGIN(8, VPBROADCASTQ, SELECT64)
	FILL(0, NULLS64) FILL(1, NULLS64) FILL(2, NULLS64) FILL(3, NULLS64)
	FILL(4, NULLS64) FILL(5, NULLS64) FILL(6, NULLS64) FILL(7, NULLS64)
	FILL(8, NULLS64) FILL(9, NULLS64) FILL(10, NULLS64) FILL(11, NULLS64)
	FILL(12, NULLS64) FILL(13, NULLS64) FILL(14, NULLS64) FILL(15, NULLS64)
	FILL_END(8)
	RET
