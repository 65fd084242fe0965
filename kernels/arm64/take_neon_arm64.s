//go:build !purego && !noasm

#include "textflag.h"
#include "neon.h"

// Take checks a block of indices with vectors, then moves its rows in pairs.
// Registers are BLOCKS', and:
//
//	R1   src
//	R4   its length
//	R2   the block's indices
//	0-3  the greatest index so far
//	30   the last row of src, in each index's lane
//
// 64-bit indices are checked as pairs of 32-bit halves, so those from 2^32 up are
// left to the portable twin.
#define GREATEST(k, unused, unused2) LOAD_QUAD(k, R2) EACH(UMAX_4S, 0, 0, 16)
#define CHECK(QUADS) QUADS(GREATEST, 0, 0) UMAX_4S(16, 0, 1) UMAX_4S(17, 2, 3) UMAX_4S(16, 16, 17) CMHI_4S(16, 16, 30) STOP_IF_ANY

#define INDICES32(j) LDPW (j*8)(R2), (R9, R10);
#define INDICES64(j) LDP (j*16)(R2), (R9, R10);

#define PAIR8(j, INDICES, unused) INDICES(j) MOVBU (R1)(R9), R9; MOVBU (R1)(R10), R10; ORR R10<<8, R9; MOVH R9, (j*2)(R0);
#define PAIR16(j, INDICES, unused) INDICES(j) MOVHU (R1)(R9<<1), R9; MOVHU (R1)(R10<<1), R10; ORR R10<<16, R9; MOVW R9, (j*4)(R0);
#define PAIR32(j, INDICES, unused) INDICES(j) MOVWU (R1)(R9<<2), R9; MOVWU (R1)(R10<<2), R10; STPW (R9, R10), (j*8)(R0);
#define PAIR64(j, INDICES, unused) INDICES(j) MOVD (R1)(R9<<3), R9; MOVD (R1)(R10<<3), R10; STP (R9, R10), (j*16)(R0);
#define PAIR128(j, INDICES, unused) INDICES(j) ADD R9<<4, R1, R9; ADD R10<<4, R1, R10; FMOVQ (R9), F16; FMOVQ (R10), F17; FSTPQ (F16, F17), (j*32)(R0);

#define ADVANCE(ISIZE) ADD $(64*ISIZE), R2;

#define TAKE(SIZE, PAIR, ISIZE, LANES, QUADS, INDICES) \
	SUBS $1, R4;                                       \
	CSEL LT, ZR, R3, R3;                               \
	MOVD $0xFFFFFFFF, R8;                              \
	CMP  R8, R4;                                       \
	CSEL HI, R8, R4, R4;                               \
	VDUP R4, LANES;                                    \
	EACH(EOR_16B, 0, 0, 0)                             \
	BLOCKS(SIZE, CHECK(QUADS) VECTORS64(PAIR, INDICES, 0) ADVANCE(ISIZE))

#define TAKE_BY32(SIZE, PAIR) TAKE(SIZE, PAIR, 4, V30.S4, QUADS32, INDICES32)
#define TAKE_BY64(SIZE, PAIR) TAKE(SIZE, PAIR, 8, V30.D2, QUADS64, INDICES64)

// TAKE_BITS builds each word of the result in R11 and R13, even and odd rows apart.
// R4 is the offset of the bitmap at R1. EXTR would be shorter, but takes three cycles.
#define PLACE(row, index, word) \
	ADD   R4, index;            \
	LSR   $3, index, R12;       \
	AND   $7, index;            \
	MOVBU (R1)(R12), R12;       \
	LSRW  index, R12;           \
	AND   $1, R12;              \
	ADD   R12<<(row), word;

#define TWO_BITS(j, INDICES, unused) INDICES(j) PLACE(2*j, R9, R11) PLACE(2*j+1, R10, R13)

#define TAKE_BITS(ISIZE, INDICES)   \
	CBZ    R3, done;                \
block:                              \
	MOVD   ZR, R11;                 \
	MOVD   ZR, R13;                 \
	VECTORS64(TWO_BITS, INDICES, 0) \
	ORR    R13, R11;                \
	MOVD.P R11, 8(R0);              \
	ADVANCE(ISIZE)                  \
	SUBS   $64, R3;                 \
	BNE    block;                   \
done:

// func Take8By32NEON(dst, src []uint8, indices []uint32) int
TEXT ·Take8By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY32(1, PAIR8)
	MOVD R6, ret+72(FP)
	RET

// func Take16By32NEON(dst, src []uint16, indices []uint32) int
TEXT ·Take16By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY32(2, PAIR16)
	MOVD R6, ret+72(FP)
	RET

// func Take32By32NEON(dst, src []uint32, indices []uint32) int
TEXT ·Take32By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY32(4, PAIR32)
	MOVD R6, ret+72(FP)
	RET

// func Take64By32NEON(dst, src []uint64, indices []uint32) int
TEXT ·Take64By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY32(8, PAIR64)
	MOVD R6, ret+72(FP)
	RET

// func Take8By64NEON(dst, src []uint8, indices []uint64) int
TEXT ·Take8By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY64(1, PAIR8)
	MOVD R6, ret+72(FP)
	RET

// func Take16By64NEON(dst, src []uint16, indices []uint64) int
TEXT ·Take16By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY64(2, PAIR16)
	MOVD R6, ret+72(FP)
	RET

// func Take32By64NEON(dst, src []uint32, indices []uint64) int
TEXT ·Take32By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY64(4, PAIR32)
	MOVD R6, ret+72(FP)
	RET

// func Take64By64NEON(dst, src []uint64, indices []uint64) int
TEXT ·Take64By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY64(8, PAIR64)
	MOVD R6, ret+72(FP)
	RET

// func TakeBitsBy32NEON(dst, src []byte, offset int, indices []uint32)
TEXT ·TakeBitsBy32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD offset+48(FP), R4
	MOVD indices_base+56(FP), R2
	MOVD indices_len+64(FP), R3
	TAKE_BITS(4, INDICES32)
	RET

// func TakeBitsBy64NEON(dst, src []byte, offset int, indices []uint64)
TEXT ·TakeBitsBy64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD offset+48(FP), R4
	MOVD indices_base+56(FP), R2
	MOVD indices_len+64(FP), R3
	TAKE_BITS(8, INDICES64)
	RET

// func Take128By32NEON(dst, src [][2]uint64, indices []uint32) int
TEXT ·Take128By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY32(16, PAIR128)
	MOVD R6, ret+72(FP)
	RET

// func Take128By64NEON(dst, src [][2]uint64, indices []uint64) int
TEXT ·Take128By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BY64(16, PAIR128)
	MOVD R6, ret+72(FP)
	RET
