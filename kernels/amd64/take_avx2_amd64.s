//go:build !purego && !noasm

#include "textflag.h"
#include "avx2.h"

// Take checks a block of indices with vectors, then moves its rows one by one:
// on Zen and on Intel with the Downfall microcode, hardware gather is slower.
//
//	DI   next output
//	SI   src
//	DX   length of src
//	BX   next index
//	CX   number of indices
//	AX   rows done
//	Y12  the last row of src, in each index's lane
//	Y0-Y3  the greatest index so far
//	R8, R9  scratch
//
// 64-bit indices are checked as pairs of 32-bit halves, so those from 2^32 up
// are left to the portable version.
#define TAKE(SIZE, MOVE, ISIZE, BROADCAST, GREATEST, INDICES) \
	XORL      AX, AX;                                         \
	DECQ      DX;                                             \
	JL        stop;                                           \
	MOVL      $0xFFFFFFFF, R8;                                \
	CMPQ      DX, R8;                                         \
	CMOVQHI   R8, DX;                                         \
	VMOVQ     DX, X12;                                        \
	BROADCAST X12, Y12;                                       \
	ZERO_ACCUMULATORS                                         \
	JMP       check;                                          \
block:                                                        \
	GREATEST                                                  \
	FOLD(VPMAXUD, Y0, Y1, Y2, Y3)                             \
	VPMAXUD   Y12, Y0, Y8;                                    \
	VPXOR     Y12, Y8, Y8;                                    \
	VPTEST    Y8, Y8;                                         \
	JNZ       stop;                                           \
	PCALIGN   $32;                                            \
move:                                                         \
	INDICES(0) MOVE(0) INDICES(2) MOVE(2)                     \
	INDICES(4) MOVE(4) INDICES(6) MOVE(6)                     \
	INDICES(8) MOVE(8) INDICES(10) MOVE(10)                   \
	INDICES(12) MOVE(12) INDICES(14) MOVE(14)                 \
	ADDQ      $(16*ISIZE), BX;                                \
	ADDQ      $(16*SIZE), DI;                                 \
	ADDQ      $16, AX;                                        \
	TESTB     $63, AX;                                        \
	JNZ       move;                                           \
check:                                                        \
	CMPQ      AX, CX;                                         \
	JB        block;                                          \
stop:                                                         \
	VZEROUPPER

#define GREATEST32                                                                                \
	VPMAXUD (BX), Y0, Y0; VPMAXUD 32(BX), Y1, Y1; VPMAXUD 64(BX), Y2, Y2; VPMAXUD 96(BX), Y3, Y3; \
	VPMAXUD 128(BX), Y0, Y0; VPMAXUD 160(BX), Y1, Y1; VPMAXUD 192(BX), Y2, Y2; VPMAXUD 224(BX), Y3, Y3;

#define GREATEST64                                                                                      \
	VPMAXUD (BX), Y0, Y0; VPMAXUD 32(BX), Y1, Y1; VPMAXUD 64(BX), Y2, Y2; VPMAXUD 96(BX), Y3, Y3;       \
	VPMAXUD 128(BX), Y0, Y0; VPMAXUD 160(BX), Y1, Y1; VPMAXUD 192(BX), Y2, Y2; VPMAXUD 224(BX), Y3, Y3; \
	VPMAXUD 256(BX), Y0, Y0; VPMAXUD 288(BX), Y1, Y1; VPMAXUD 320(BX), Y2, Y2; VPMAXUD 352(BX), Y3, Y3; \
	VPMAXUD 384(BX), Y0, Y0; VPMAXUD 416(BX), Y1, Y1; VPMAXUD 448(BX), Y2, Y2; VPMAXUD 480(BX), Y3, Y3;

// INDICESn loads indices i and i+1 into R8 and R9. Loads bound the loop, so 32-bit
// indices share one.
#define INDICES32(i) MOVQ (i*4)(BX), R9; MOVL R9, R8; SHRQ $32, R9;
#define INDICES64(i) MOVQ (i*8)(BX), R8; MOVQ (i*8+8)(BX), R9;

// MOVEn moves those two rows.
#define MOVE8(i) MOVBLZX (SI)(R8*1), R8; MOVB R8, (i*1)(DI); MOVBLZX (SI)(R9*1), R9; MOVB R9, (i*1+1)(DI);
#define MOVE16(i) MOVWLZX (SI)(R8*2), R8; MOVW R8, (i*2)(DI); MOVWLZX (SI)(R9*2), R9; MOVW R9, (i*2+2)(DI);
#define MOVE32(i) MOVL (SI)(R8*4), R8; MOVL R8, (i*4)(DI); MOVL (SI)(R9*4), R9; MOVL R9, (i*4+4)(DI);
#define MOVE64(i) MOVQ (SI)(R8*8), R8; MOVQ R8, (i*8)(DI); MOVQ (SI)(R9*8), R9; MOVQ R9, (i*8+8)(DI);

// A 16-byte row moves through a vector, and its size is no scale of an address.
#define MOVE128(i)                                               \
	SHLQ $4, R8; VMOVDQU (SI)(R8*1), X9; VMOVDQU X9, (i*16)(DI); \
	SHLQ $4, R9; VMOVDQU (SI)(R9*1), X9; VMOVDQU X9, (i*16+16)(DI);

// TAKE_BITS builds each byte of the result in AX, from its last row to its first.
// DX is the offset of the bitmap at SI.
#define SHIFT_IN(i, ISIZE, INDEX) \
	INDEX   (i*ISIZE)(BX), R8;    \
	ADDQ    DX, R8;               \
	SHRXQ   R10, R8, R9;          \
	MOVBLZX (SI)(R9*1), R9;       \
	ANDL    $7, R8;               \
	BTL     R8, R9;               \
	ADCL    AX, AX;

#define TAKE_BITS(ISIZE, INDEX)                                                                             \
	MOVL    $3, R10;                                                                                        \
	JMP     check;                                                                                          \
	PCALIGN $32;                                                                                            \
eight:                                                                                                      \
	XORL    AX, AX;                                                                                         \
	SHIFT_IN(7, ISIZE, INDEX) SHIFT_IN(6, ISIZE, INDEX) SHIFT_IN(5, ISIZE, INDEX) SHIFT_IN(4, ISIZE, INDEX) \
	SHIFT_IN(3, ISIZE, INDEX) SHIFT_IN(2, ISIZE, INDEX) SHIFT_IN(1, ISIZE, INDEX) SHIFT_IN(0, ISIZE, INDEX) \
	MOVB    AX, (DI);                                                                                       \
	INCQ    DI;                                                                                             \
	ADDQ    $(8*ISIZE), BX;                                                                                 \
check:                                                                                                      \
	SUBQ    $8, CX;                                                                                         \
	JGE     eight

// func Take8By32AVX2(dst, src []uint8, indices []uint32) int
TEXT ·Take8By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(1, MOVE8, 4, VPBROADCASTD, GREATEST32, INDICES32)
	MOVQ AX, ret+72(FP)
	RET

// func Take16By32AVX2(dst, src []uint16, indices []uint32) int
TEXT ·Take16By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(2, MOVE16, 4, VPBROADCASTD, GREATEST32, INDICES32)
	MOVQ AX, ret+72(FP)
	RET

// func Take32By32AVX2(dst, src []uint32, indices []uint32) int
TEXT ·Take32By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(4, MOVE32, 4, VPBROADCASTD, GREATEST32, INDICES32)
	MOVQ AX, ret+72(FP)
	RET

// func Take64By32AVX2(dst, src []uint64, indices []uint32) int
TEXT ·Take64By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(8, MOVE64, 4, VPBROADCASTD, GREATEST32, INDICES32)
	MOVQ AX, ret+72(FP)
	RET

// func Take8By64AVX2(dst, src []uint8, indices []uint64) int
TEXT ·Take8By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(1, MOVE8, 8, VPBROADCASTQ, GREATEST64, INDICES64)
	MOVQ AX, ret+72(FP)
	RET

// func Take16By64AVX2(dst, src []uint16, indices []uint64) int
TEXT ·Take16By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(2, MOVE16, 8, VPBROADCASTQ, GREATEST64, INDICES64)
	MOVQ AX, ret+72(FP)
	RET

// func Take32By64AVX2(dst, src []uint32, indices []uint64) int
TEXT ·Take32By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(4, MOVE32, 8, VPBROADCASTQ, GREATEST64, INDICES64)
	MOVQ AX, ret+72(FP)
	RET

// func Take64By64AVX2(dst, src []uint64, indices []uint64) int
TEXT ·Take64By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(8, MOVE64, 8, VPBROADCASTQ, GREATEST64, INDICES64)
	MOVQ AX, ret+72(FP)
	RET

// func TakeBitsBy32BMI2(dst, src []byte, offset int, indices []uint32)
TEXT ·TakeBitsBy32BMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ offset+48(FP), DX
	MOVQ indices_base+56(FP), BX
	MOVQ indices_len+64(FP), CX
	TAKE_BITS(4, MOVL)
	RET

// func TakeBitsBy64BMI2(dst, src []byte, offset int, indices []uint64)
TEXT ·TakeBitsBy64BMI2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ offset+48(FP), DX
	MOVQ indices_base+56(FP), BX
	MOVQ indices_len+64(FP), CX
	TAKE_BITS(8, MOVQ)
	RET

// func Take128By32AVX2(dst, src [][2]uint64, indices []uint32) int
TEXT ·Take128By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(16, MOVE128, 4, VPBROADCASTD, GREATEST32, INDICES32)
	MOVQ AX, ret+72(FP)
	RET

// func Take128By64AVX2(dst, src [][2]uint64, indices []uint64) int
TEXT ·Take128By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE(16, MOVE128, 8, VPBROADCASTQ, GREATEST64, INDICES64)
	MOVQ AX, ret+72(FP)
	RET
