//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// The loop from FILL_BEGIN to FILL_END copies CX rows from SI, which is R8 long, to DI,
// with Z12 in the rows that are clear in the bitmap at BX.
#define FILL_BEGIN(SIZE) STRIDE(R8, CX, SIZE) BLOCKS

#define FILL(k, SIZE, KMOV, MOVE, BLEND, unused) \
	KMOV      (k*8/SIZE)(BX), K1;                \
	BLEND     (k*64)(SI), Z12, K1, Z8;           \
	VMOVDQU64 Z8, (k*64)(DI);

// In the last block K2 is its rows, and K5 their validity.
#define LAST_BLOCK(SIZE)  \
	ADDQ  R8, SI;         \
	ADDQ  $(64*SIZE), DI; \
	ADDQ  $8, BX;         \
	BLOCKS_END(done)      \
	LAST_WORD(CX)         \
	KMOVQ K2, K5;         \
	FIRST(CX, K2)

#define FILL_LAST(k, SIZE, KMOV, MOVE, unused, unused2) \
	KSHIFTRQ  $(k*64/SIZE), K2, K1;                     \
	KSHIFTRQ  $(k*64/SIZE), K5, K3;                     \
	VMOVDQA64 Z12, Z8;                                  \
	MOVE      (k*64)(SI), K3, Z8;                       \
	MOVE      Z8, K1, (k*64)(DI);

#define FILL_END done: VZEROUPPER

// func FillNulls8AVX512(dst, src []uint8, valid []byte, fill uint8)
TEXT ·FillNulls8AVX512(SB), NOSPLIT, $0-73
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R8
	MOVQ         valid_base+48(FP), BX
	MOVB         fill+72(FP), AX
	VPBROADCASTB AX, Z12
	FILL_BEGIN(1)
	ZMM8(FILL, VPBLENDMB, 0)
	LAST_BLOCK(1)
	ZMM8(FILL_LAST, 0, 0)
	FILL_END
	RET

// func FillNulls16AVX512(dst, src []uint16, valid []byte, fill uint16)
TEXT ·FillNulls16AVX512(SB), NOSPLIT, $0-74
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R8
	MOVQ         valid_base+48(FP), BX
	MOVW         fill+72(FP), AX
	VPBROADCASTW AX, Z12
	FILL_BEGIN(2)
	ZMM16(FILL, VPBLENDMW, 0)
	LAST_BLOCK(2)
	ZMM16(FILL_LAST, 0, 0)
	FILL_END
	RET

// func FillNulls32AVX512(dst, src []uint32, valid []byte, fill uint32)
TEXT ·FillNulls32AVX512(SB), NOSPLIT, $0-76
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R8
	MOVQ         valid_base+48(FP), BX
	MOVL         fill+72(FP), AX
	VPBROADCASTD AX, Z12
	FILL_BEGIN(4)
	ZMM32(FILL, VPBLENDMD, 0)
	LAST_BLOCK(4)
	ZMM32(FILL_LAST, 0, 0)
	FILL_END
	RET

// func FillNulls64AVX512(dst, src []uint64, valid []byte, fill uint64)
TEXT ·FillNulls64AVX512(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R8
	MOVQ         valid_base+48(FP), BX
	MOVQ         fill+72(FP), AX
	VPBROADCASTQ AX, Z12
	FILL_BEGIN(8)
	ZMM64(FILL, VPBLENDMQ, 0)
	LAST_BLOCK(8)
	ZMM64(FILL_LAST, 0, 0)
	FILL_END
	RET

// func CountBitsAVX512VPOPCNTDQ(bitmap []byte) int
TEXT ·CountBitsAVX512VPOPCNTDQ(SB), NOSPLIT, $0-32
	MOVQ          bitmap_base+0(FP), SI
	MOVQ          bitmap_len+8(FP), CX
	VPXOR         Y0, Y0, Y0
	BLOCKS
	VPOPCNTQ      (SI), Z8
	VPADDQ        Z8, Z0, Z0
	ADDQ          $64, SI
	BLOCKS_END(total)
	FIRST(CX, K1)
	VMOVDQU8.Z    (SI), K1, Z8
	VPOPCNTQ      Z8, Z8
	VPADDQ        Z8, Z0, Z0
total:
	VEXTRACTI64X4 $1, Z0, Y8
	VPADDQ        Y8, Y0, Y0
	VEXTRACTI128  $1, Y0, X8
	VPADDQ        X8, X0, X0
	VPSHUFD       $0x4E, X0, X8
	VPADDQ        X8, X0, X0
	VMOVQ         X0, AX
	VZEROUPPER
	MOVQ          AX, ret+24(FP)
	RET
