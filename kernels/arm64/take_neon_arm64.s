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
// left to the portable version.
#define TAKE_BEGIN(lanes) \
	SUBS $1, R4;          \
	CSEL LT, ZR, R3, R3;  \
	MOVD $0xFFFFFFFF, R8; \
	CMP  R8, R4;          \
	CSEL HI, R8, R4, R4;  \
	VDUP R4, lanes;       \
	ZERO_0_TO_3           \
	BLOCKS

#define TAKE_END(SIZE, ISIZE) ADD $(64*ISIZE), R2; BLOCKS_END(SIZE)

#define GREATEST(k) LOAD_QUAD(k, R2) UMAX_4S(0, 0, 16) UMAX_4S(1, 1, 17) UMAX_4S(2, 2, 18) UMAX_4S(3, 3, 19)
#define STOP_IF_OUTSIDE UMAX_4S(16, 0, 1) UMAX_4S(17, 2, 3) UMAX_4S(16, 16, 17) CMHI_4S(16, 16, 30) UMAXP_4S(16, 16, 16) STOP_IF_SET

// PAIRn moves the j-th two rows. LOAD reads their indices, of ISIZE bytes each.
#define PAIR8(j, LOAD, ISIZE)        \
	LOAD (j*2*ISIZE)(R2), (R9, R10); \
	MOVBU (R1)(R9), R9; MOVBU (R1)(R10), R10; ORR R10<<8, R9; MOVH R9, (j*2)(R0);

#define PAIR16(j, LOAD, ISIZE)       \
	LOAD (j*2*ISIZE)(R2), (R9, R10); \
	MOVHU (R1)(R9<<1), R9; MOVHU (R1)(R10<<1), R10; ORR R10<<16, R9; MOVW R9, (j*4)(R0);

#define PAIR32(j, LOAD, ISIZE)       \
	LOAD (j*2*ISIZE)(R2), (R9, R10); \
	MOVWU (R1)(R9<<2), R9; MOVWU (R1)(R10<<2), R10; STPW (R9, R10), (j*8)(R0);

#define PAIR64(j, LOAD, ISIZE)       \
	LOAD (j*2*ISIZE)(R2), (R9, R10); \
	MOVD (R1)(R9<<3), R9; MOVD (R1)(R10<<3), R10; STP (R9, R10), (j*16)(R0);

#define PAIR128(j, LOAD, ISIZE)      \
	LOAD (j*2*ISIZE)(R2), (R9, R10); \
	ADD R9<<4, R1, R9; ADD R10<<4, R1, R10; FMOVQ (R9), F16; FMOVQ (R10), F17; FSTPQ (F16, F17), (j*32)(R0);

// TakeBits builds each word of the result in R11 and R13, even and odd rows apart.
// R4 is the offset of the bitmap at R1. EXTR would be shorter, but takes three cycles.
#define BITS_BEGIN \
	CBZ  R3, done; \
block:             \
	MOVD ZR, R11;  \
	MOVD ZR, R13;

#define TWO_BITS(j, LOAD, ISIZE)                                                                                   \
	LOAD (j*2*ISIZE)(R2), (R9, R10);                                                                               \
	ADD R4, R9; LSR $3, R9, R12; AND $7, R9; MOVBU (R1)(R12), R12; LSRW R9, R12; AND $1, R12; ADD R12<<(2*j), R11; \
	ADD R4, R10; LSR $3, R10, R12; AND $7, R10; MOVBU (R1)(R12), R12; LSRW R10, R12; AND $1, R12; ADD R12<<(2*j+1), R13;

#define BITS_END(ISIZE)     \
	ORR    R13, R11;        \
	MOVD.P R11, 8(R0);      \
	ADD    $(64*ISIZE), R2; \
	SUBS   $64, R3;         \
	BNE    block;           \
done:

// func Take8By32NEON(dst, src []uint8, indices []uint32) int
TEXT ·Take8By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.S4)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3)
	STOP_IF_OUTSIDE
	TIMES32(PAIR8, LDPW, 4)
	TAKE_END(1, 4)
	MOVD R6, ret+72(FP)
	RET

// func Take16By32NEON(dst, src []uint16, indices []uint32) int
TEXT ·Take16By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.S4)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3)
	STOP_IF_OUTSIDE
	TIMES32(PAIR16, LDPW, 4)
	TAKE_END(2, 4)
	MOVD R6, ret+72(FP)
	RET

// func Take32By32NEON(dst, src []uint32, indices []uint32) int
TEXT ·Take32By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.S4)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3)
	STOP_IF_OUTSIDE
	TIMES32(PAIR32, LDPW, 4)
	TAKE_END(4, 4)
	MOVD R6, ret+72(FP)
	RET

// func Take64By32NEON(dst, src []uint64, indices []uint32) int
TEXT ·Take64By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.S4)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3)
	STOP_IF_OUTSIDE
	TIMES32(PAIR64, LDPW, 4)
	TAKE_END(8, 4)
	MOVD R6, ret+72(FP)
	RET

// func Take8By64NEON(dst, src []uint8, indices []uint64) int
TEXT ·Take8By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.D2)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3) GREATEST(4) GREATEST(5) GREATEST(6) GREATEST(7)
	STOP_IF_OUTSIDE
	TIMES32(PAIR8, LDP, 8)
	TAKE_END(1, 8)
	MOVD R6, ret+72(FP)
	RET

// func Take16By64NEON(dst, src []uint16, indices []uint64) int
TEXT ·Take16By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.D2)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3) GREATEST(4) GREATEST(5) GREATEST(6) GREATEST(7)
	STOP_IF_OUTSIDE
	TIMES32(PAIR16, LDP, 8)
	TAKE_END(2, 8)
	MOVD R6, ret+72(FP)
	RET

// func Take32By64NEON(dst, src []uint32, indices []uint64) int
TEXT ·Take32By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.D2)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3) GREATEST(4) GREATEST(5) GREATEST(6) GREATEST(7)
	STOP_IF_OUTSIDE
	TIMES32(PAIR32, LDP, 8)
	TAKE_END(4, 8)
	MOVD R6, ret+72(FP)
	RET

// func Take64By64NEON(dst, src []uint64, indices []uint64) int
TEXT ·Take64By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.D2)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3) GREATEST(4) GREATEST(5) GREATEST(6) GREATEST(7)
	STOP_IF_OUTSIDE
	TIMES32(PAIR64, LDP, 8)
	TAKE_END(8, 8)
	MOVD R6, ret+72(FP)
	RET

// func TakeBitsBy32NEON(dst, src []byte, offset int, indices []uint32)
TEXT ·TakeBitsBy32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD offset+48(FP), R4
	MOVD indices_base+56(FP), R2
	MOVD indices_len+64(FP), R3
	BITS_BEGIN
	TIMES32(TWO_BITS, LDPW, 4)
	BITS_END(4)
	RET

// func TakeBitsBy64NEON(dst, src []byte, offset int, indices []uint64)
TEXT ·TakeBitsBy64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD offset+48(FP), R4
	MOVD indices_base+56(FP), R2
	MOVD indices_len+64(FP), R3
	BITS_BEGIN
	TIMES32(TWO_BITS, LDP, 8)
	BITS_END(8)
	RET

// func Take128By32NEON(dst, src [][2]uint64, indices []uint32) int
TEXT ·Take128By32NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.S4)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3)
	STOP_IF_OUTSIDE
	TIMES32(PAIR128, LDPW, 4)
	TAKE_END(16, 4)
	MOVD R6, ret+72(FP)
	RET

// func Take128By64NEON(dst, src [][2]uint64, indices []uint64) int
TEXT ·Take128By64NEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R1
	MOVD src_len+32(FP), R4
	MOVD indices_base+48(FP), R2
	MOVD indices_len+56(FP), R3
	TAKE_BEGIN(V30.D2)
	GREATEST(0) GREATEST(1) GREATEST(2) GREATEST(3) GREATEST(4) GREATEST(5) GREATEST(6) GREATEST(7)
	STOP_IF_OUTSIDE
	TIMES32(PAIR128, LDP, 8)
	TAKE_END(16, 8)
	MOVD R6, ret+72(FP)
	RET
