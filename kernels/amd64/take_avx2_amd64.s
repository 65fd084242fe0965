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
//	Y12  the last row of src
//	R8   scratch
#define LAST32 MOVL $0xFFFFFFFF, R8; CMPQ DX, R8; CMOVQHI R8, DX; VMOVQ DX, X12; VPBROADCASTD X12, Y12;
#define LAST64 VMOVQ DX, X12; VPBROADCASTQ X12, Y12;

#define GREATEST(k, most, unused, unused2, unused3) VPMAXUD (k*32)(BX), most, most;
#define CHECK32                   \
	EACH32(GREATEST, 0, 0)        \
	FOLD(VPMAXUD, Y0, Y1, Y2, Y3) \
	VPMAXUD   Y12, Y0, Y8;        \
	VPXOR     Y12, Y8, Y8;        \
	VPTEST    Y8, Y8;             \
	JNZ       stop;

// An index is out of range if it, or the last row less it, has the sign bit.
#define SIGNS(k, signs, more, unused, unused2) \
	VMOVDQU (k*32)(BX), Y8;                    \
	VPSUBQ  Y8, Y12, Y9;                       \
	VPOR    Y8, Y9, Y8;                        \
	VPOR    Y8, signs, signs;

#define CHECK64                \
	EACH64(SIGNS, 0, 0)        \
	FOLD(VPOR, Y0, Y1, Y2, Y3) \
	VTESTPD Y0, Y0;            \
	JNZ     stop;

#define MOVE(i, SIZE, LOAD, STORE, ISIZE, INDEX) \
	INDEX ((i)*ISIZE)(BX), R8;                   \
	LOAD  (SI)(R8*SIZE), R8;                     \
	STORE R8, ((i)*SIZE)(DI);

#define MOVE_FOUR(i, SIZE, LOAD, STORE, ISIZE, INDEX) \
	MOVE(i+0, SIZE, LOAD, STORE, ISIZE, INDEX)        \
	MOVE(i+1, SIZE, LOAD, STORE, ISIZE, INDEX)        \
	MOVE(i+2, SIZE, LOAD, STORE, ISIZE, INDEX)        \
	MOVE(i+3, SIZE, LOAD, STORE, ISIZE, INDEX)

#define TAKE(SIZE, LOAD, STORE, ISIZE, INDEX, LAST, CHECK) \
	XORL    AX, AX;                                        \
	DECQ    DX;                                            \
	JL      stop;                                          \
	LAST                                                   \
	ZERO_ACCUMULATORS                                      \
	JMP     check;                                         \
block:                                                     \
	CHECK                                                  \
	PCALIGN $32;                                           \
move:                                                      \
	MOVE_FOUR(0, SIZE, LOAD, STORE, ISIZE, INDEX)          \
	MOVE_FOUR(4, SIZE, LOAD, STORE, ISIZE, INDEX)          \
	MOVE_FOUR(8, SIZE, LOAD, STORE, ISIZE, INDEX)          \
	MOVE_FOUR(12, SIZE, LOAD, STORE, ISIZE, INDEX)         \
	ADDQ    $(16*ISIZE), BX;                               \
	ADDQ    $(16*SIZE), DI;                                \
	ADDQ    $16, AX;                                       \
	TESTB   $63, AX;                                       \
	JNZ     move;                                          \
check:                                                     \
	CMPQ    AX, CX;                                        \
	JB      block;                                         \
stop:                                                      \
	VZEROUPPER

#define TAKE_BY32(SIZE, LOAD, STORE) TAKE(SIZE, LOAD, STORE, 4, MOVL, LAST32, CHECK32)
#define TAKE_BY64(SIZE, LOAD, STORE) TAKE(SIZE, LOAD, STORE, 8, MOVQ, LAST64, CHECK64)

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
	TAKE_BY32(1, MOVBLZX, MOVB)
	MOVQ AX, ret+72(FP)
	RET

// func Take16By32AVX2(dst, src []uint16, indices []uint32) int
TEXT ·Take16By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY32(2, MOVWLZX, MOVW)
	MOVQ AX, ret+72(FP)
	RET

// func Take32By32AVX2(dst, src []uint32, indices []uint32) int
TEXT ·Take32By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY32(4, MOVL, MOVL)
	MOVQ AX, ret+72(FP)
	RET

// func Take64By32AVX2(dst, src []uint64, indices []uint32) int
TEXT ·Take64By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY32(8, MOVQ, MOVQ)
	MOVQ AX, ret+72(FP)
	RET

// func Take8By64AVX2(dst, src []uint8, indices []uint64) int
TEXT ·Take8By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY64(1, MOVBLZX, MOVB)
	MOVQ AX, ret+72(FP)
	RET

// func Take16By64AVX2(dst, src []uint16, indices []uint64) int
TEXT ·Take16By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY64(2, MOVWLZX, MOVW)
	MOVQ AX, ret+72(FP)
	RET

// func Take32By64AVX2(dst, src []uint32, indices []uint64) int
TEXT ·Take32By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY64(4, MOVL, MOVL)
	MOVQ AX, ret+72(FP)
	RET

// func Take64By64AVX2(dst, src []uint64, indices []uint64) int
TEXT ·Take64By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY64(8, MOVQ, MOVQ)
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
