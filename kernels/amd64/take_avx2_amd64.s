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
//	R8, R9  scratch
//
// 64-bit indices are checked as pairs of 32-bit halves, so those from 2^32 up
// are left to the portable twin.
#define GREATEST(k, most, unused, unused2, unused3) VPMAXUD (k*32)(BX), most, most;

#define MOVE(i, index, SIZE, LOAD, STORE) LOAD (SI)(index*SIZE), index; STORE index, ((i)*SIZE)(DI);

// TWOn moves rows i and i+1. Loads bound the loop, so 32-bit indices share one.
#define TWO32(i, SIZE, LOAD, STORE) \
	MOVQ ((i)*4)(BX), R9;           \
	MOVL R9, R8;                    \
	SHRQ $32, R9;                   \
	MOVE(i, R8, SIZE, LOAD, STORE)  \
	MOVE(i+1, R9, SIZE, LOAD, STORE)

#define TWO64(i, SIZE, LOAD, STORE) \
	MOVQ ((i)*8)(BX), R8;           \
	MOVQ ((i)*8+8)(BX), R9;         \
	MOVE(i, R8, SIZE, LOAD, STORE)  \
	MOVE(i+1, R9, SIZE, LOAD, STORE)

#define EIGHT(i, TWO, SIZE, LOAD, STORE) \
	TWO(i+0, SIZE, LOAD, STORE) TWO(i+2, SIZE, LOAD, STORE) TWO(i+4, SIZE, LOAD, STORE) TWO(i+6, SIZE, LOAD, STORE)

#define TAKE(SIZE, LOAD, STORE, ISIZE, BROADCAST, EACH, TWO) \
	XORL      AX, AX;                                        \
	DECQ      DX;                                            \
	JL        stop;                                          \
	MOVL      $0xFFFFFFFF, R8;                               \
	CMPQ      DX, R8;                                        \
	CMOVQHI   R8, DX;                                        \
	VMOVQ     DX, X12;                                       \
	BROADCAST X12, Y12;                                      \
	ZERO_ACCUMULATORS                                        \
	JMP       check;                                         \
block:                                                       \
	EACH(GREATEST, 0, 0)                                     \
	FOLD(VPMAXUD, Y0, Y1, Y2, Y3)                            \
	VPMAXUD   Y12, Y0, Y8;                                   \
	VPXOR     Y12, Y8, Y8;                                   \
	VPTEST    Y8, Y8;                                        \
	JNZ       stop;                                          \
	PCALIGN   $32;                                           \
move:                                                        \
	EIGHT(0, TWO, SIZE, LOAD, STORE)                         \
	EIGHT(8, TWO, SIZE, LOAD, STORE)                         \
	ADDQ      $(16*ISIZE), BX;                               \
	ADDQ      $(16*SIZE), DI;                                \
	ADDQ      $16, AX;                                       \
	TESTB     $63, AX;                                       \
	JNZ       move;                                          \
check:                                                       \
	CMPQ      AX, CX;                                        \
	JB        block;                                         \
stop:                                                        \
	VZEROUPPER

#define TAKE_BY32(SIZE, LOAD, STORE) TAKE(SIZE, LOAD, STORE, 4, VPBROADCASTD, EACH32, TWO32)
#define TAKE_BY64(SIZE, LOAD, STORE) TAKE(SIZE, LOAD, STORE, 8, VPBROADCASTQ, EACH64, TWO64)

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

// A 16-byte row moves through a vector, and its size is no scale of an address.
#undef MOVE
#define MOVE(i, index, SIZE, LOAD, STORE) SHLQ $4, index; LOAD (SI)(index*1), X9; STORE X9, ((i)*SIZE)(DI);

// func Take128By32AVX2(dst, src [][2]uint64, indices []uint32) int
TEXT ·Take128By32AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY32(16, VMOVDQU, VMOVDQU)
	MOVQ AX, ret+72(FP)
	RET

// func Take128By64AVX2(dst, src [][2]uint64, indices []uint64) int
TEXT ·Take128By64AVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), DX
	MOVQ indices_base+48(FP), BX
	MOVQ indices_len+56(FP), CX
	TAKE_BY64(16, VMOVDQU, VMOVDQU)
	MOVQ AX, ret+72(FP)
	RET
