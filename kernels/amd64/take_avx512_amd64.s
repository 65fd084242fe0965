//go:build !purego && !noasm

#include "textflag.h"
#include "avx512.h"

// Take by permuting a window of the source, for as long as each 16 indices lie within
// one. A join's on sorted tables do, and so do all those of a small dictionary.
//
//	DI      dst
//	SI, DX  src and its length
//	BX, CX  indices and their number
//	AX      rows done
//	R8      the last start of a window
//	R9      a window's rows, at most 32; also in each lane of Z29
//	R10     the row at which this window starts
//	Z0      each index's distance from that
#define LIMIT32 VPBROADCASTD R9, Z29;
#define DISTANCES32               \
	VPBROADCASTD R10, Z1;         \
	VMOVDQU32    (BX), Z0;        \
	VPSUBD       Z1, Z0, Z0;      \
	VPCMPUD      $5, Z29, Z0, K2; \
	KORTESTW     K2, K2;          \
	JNZ          stop;            \
	ADDQ         $64, BX;

#define LIMIT64 VPBROADCASTQ R9, Z29; VPMOVZXBD ·evenLanes(SB), Z30;
#define DISTANCES64               \
	VPBROADCASTQ R10, Z1;         \
	VMOVDQU64    (BX), Z0;        \
	VMOVDQU64    64(BX), Z2;      \
	VPSUBQ       Z1, Z0, Z0;      \
	VPSUBQ       Z1, Z2, Z2;      \
	VPCMPUQ      $5, Z29, Z0, K2; \
	VPCMPUQ      $5, Z29, Z2, K3; \
	KORTESTB     K2, K3;          \
	JNZ          stop;            \
	VPERMT2D     Z2, Z30, Z0;     \
	ADDQ         $128, BX;

#define SIXTEENS    \
	XORL    AX, AX; \
	JMP     check;  \
	PCALIGN $32;    \
sixteen:

#define SIXTEENS_END \
	ADDQ $16, AX;    \
check:               \
	CMPQ AX, CX;     \
	JB   sixteen;    \
stop:                \
	VZEROUPPER

// The window's two halves are loaded under K5 and K6, and widened to 32 bits. Those steps
// are apart because Bochs reads the masked lanes of a widening load.
#define LOAD8(at, mask, x, y, z) VMOVDQU8.Z at, mask, x; VPMOVZXBD x, z;
#define LOAD16(at, mask, x, y, z) VMOVDQU16.Z at, mask, y; VPMOVZXWD y, z;
#define LOAD32(at, mask, x, y, z) VMOVDQU32.Z at, mask, z;

#define NEAR(SIZE, LOAD, STORE, FIRST_INDEX, LIMIT, DISTANCES) \
	MOVL        $32, R9;                                       \
	CMPQ        DX, R9;                                        \
	CMOVQLT     DX, R9;                                        \
	MOVQ        DX, R8;                                        \
	SUBQ        R9, R8;                                        \
	FIRST(R9, K5)                                              \
	KSHIFTRD    $16, K5, K6;                                   \
	LIMIT                                                      \
	SIXTEENS                                                   \
	FIRST_INDEX (BX), R10;                                     \
	CMPQ        R10, R8;                                       \
	CMOVQHI     R8, R10;                                       \
	DISTANCES                                                  \
	LOAD((SI)(R10*SIZE), K5, X1, Y1, Z1)                       \
	LOAD((16*SIZE)(SI)(R10*SIZE), K6, X2, Y2, Z2)              \
	VPERMT2D    Z2, Z0, Z1;                                    \
	STORE       Z1, (DI)(AX*SIZE);                             \
	SIXTEENS_END

// A window of bits is the four bytes from R11. R8 counts bytes, R12 is the offset, and Z28 has ones.
#define NEAR_BITS(FIRST_INDEX, LIMIT, DISTANCES) \
	MOVL         $32, R9;                        \
	LEAQ         -4(DX), R8;                     \
	SPLAT512(0x100000001, Z28)                   \
	LIMIT                                        \
	SIXTEENS                                     \
	FIRST_INDEX  (BX), R11;                      \
	ADDQ         R12, R11;                       \
	SHRQ         $3, R11;                        \
	CMPQ         R11, R8;                        \
	CMOVQHI      R8, R11;                        \
	LEAQ         (R11*8), R10;                   \
	SUBQ         R12, R10;                       \
	DISTANCES                                    \
	VPBROADCASTD (SI)(R11*1), Z1;                \
	VPSRLVD      Z0, Z1, Z1;                     \
	VPTESTMD     Z28, Z1, K2;                    \
	KMOVW        K2, (DI);                       \
	ADDQ         $2, DI;                         \
	SIXTEENS_END

// func TakeNear8By32AVX512(dst, src []uint8, indices []uint32) int
TEXT ·TakeNear8By32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(1, LOAD8, VPMOVDB, MOVL, LIMIT32, DISTANCES32)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNear16By32AVX512(dst, src []uint16, indices []uint32) int
TEXT ·TakeNear16By32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(2, LOAD16, VPMOVDW, MOVL, LIMIT32, DISTANCES32)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNear32By32AVX512(dst, src []uint32, indices []uint32) int
TEXT ·TakeNear32By32AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(4, LOAD32, VMOVDQU32, MOVL, LIMIT32, DISTANCES32)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNearBitsBy32AVX512(dst, src []byte, offset int, indices []uint32) int
TEXT ·TakeNearBitsBy32AVX512(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ offset+48(FP), R12
	MOVQ indices_base+56(FP), BX
	MOVQ indices_len+64(FP), CX
	NEAR_BITS(MOVL, LIMIT32, DISTANCES32)
	MOVQ AX, ret+80(FP)
	RET

// func TakeNear8By64AVX512(dst, src []uint8, indices []uint64) int
TEXT ·TakeNear8By64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(1, LOAD8, VPMOVDB, MOVQ, LIMIT64, DISTANCES64)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNear16By64AVX512(dst, src []uint16, indices []uint64) int
TEXT ·TakeNear16By64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(2, LOAD16, VPMOVDW, MOVQ, LIMIT64, DISTANCES64)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNear32By64AVX512(dst, src []uint32, indices []uint64) int
TEXT ·TakeNear32By64AVX512(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	NEAR(4, LOAD32, VMOVDQU32, MOVQ, LIMIT64, DISTANCES64)
	MOVQ AX, ret+72(FP)
	RET

// func TakeNearBitsBy64AVX512(dst, src []byte, offset int, indices []uint64) int
TEXT ·TakeNearBitsBy64AVX512(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ offset+48(FP), R12
	MOVQ indices_base+56(FP), BX
	MOVQ indices_len+64(FP), CX
	NEAR_BITS(MOVQ, LIMIT64, DISTANCES64)
	MOVQ AX, ret+80(FP)
	RET
